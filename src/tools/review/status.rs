//! `git_status`: the branch, and which files have changed.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::base::wording::{most_common, put};
use crate::git::Stopped;
use crate::git::status::{Branch, Changed, ChangedFiles};
use crate::reply::{Body, Entries, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Shows the branch, its upstream, an operation in progress, and the files that are conflicted, staged, unstaged or
/// untracked.
///
/// The text has the notation of `git status --short`: `M`odified, `A`dded, `D`eleted, `R`enamed and `T`ype changed.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct GitStatus {
    /// Files or folders to keep to. By default, all.
    #[serde(default)]
    paths: Vec<String>,
    /// How many entries to skip, as `next` gives it. 0 by default.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. By default, the setting.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct StatusReply {
    #[serde(flatten)]
    branch: Branch,
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<&'static str>,
    #[serde(flatten)]
    files: ChangedFiles,
    total: usize,
}

impl Tool for GitStatus {
    const INFO: Info = Info {
        name: "git_status",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "Branch, and staged, unstaged, untracked and conflicted files.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let repo = cx.repo()?;
        let paths = cx.root().resolve_all(&self.paths)?;
        let (branch, all) = repo.status(&paths)?;
        let operation = repo.stopped()?;
        let stopped = operation.as_ref().and_then(Stopped::innermost);
        let operation = operation.as_ref().map(Stopped::command);
        let mut notes = stopped.map_or_else(Vec::new, |stopped| {
            let at = stopped
                .incoming()
                .filter(|_| stopped.command() != "merge")
                .map(|commit| format!("Stopped at {} ({}).", commit.short(), stopped.progress()));
            let stash = stopped
                .autostash()
                .map(|stash| format!("Uncommitted work waits in the autostash {}.", stash.short()));
            vec![at, stash]
        });
        let sizes = [
            all.conflicted.len(),
            all.staged.len(),
            all.unstaged.len(),
            all.untracked.len(),
        ];
        let total = sizes.iter().sum();
        let is_unknown = |path: &&RelPath| total == 0 && !cx.root().has(path);
        let unknown: Vec<_> = paths.iter().filter(is_unknown).collect();
        notes.push((!unknown.is_empty()).then(|| {
            format!(
                "There is no {}; paths are literal.",
                some_of(unknown.iter())
            )
        }));
        let lists = sizes
            .iter()
            .zip(["conflicted", "staged", "unstaged", "untracked"]);
        let lists: Vec<_> = lists
            .filter(|(size, _)| **size > 0)
            .map(|(size, name)| format!("{size} {name}"))
            .collect();
        let whole = format!("{}. `paths` narrows them", lists.join(", "));
        let entries = Entries {
            noun: "Entries",
            offset: self.offset,
            total,
            whole,
        };
        let pager = cx.pager(self.max_tokens, |offset| Self {
            offset,
            ..self.clone()
        });
        let show = |range: Range<usize>| {
            let part = |list: usize| {
                let before: usize = sizes[..list].iter().sum();
                let within = |position: usize| position.saturating_sub(before).min(sizes[list]);
                within(range.start)..within(range.end)
            };
            let files = ChangedFiles {
                conflicted: all.conflicted[part(0)].to_vec(),
                staged: all.staged[part(1)].to_vec(),
                unstaged: all.unstaged[part(2)].to_vec(),
                untracked: all.untracked[part(3)].to_vec(),
            };
            Page::new(StatusReply {
                branch: branch.clone(),
                operation,
                files,
                total,
            })
            .notes(notes.clone())
        };
        let page = pager.list(entries, &[()], |range, ()| show(range))?;
        if self.offset > 0 || pager.needs_no_summary(&page) {
            return Ok(page);
        }
        let changed = [&all.conflicted, &all.staged, &all.unstaged]
            .into_iter()
            .flatten()
            .map(|file| &file.path);
        let folders = changed.chain(&all.untracked).map(|path| {
            let mut above: Vec<_> = path.and_folders().skip(1).collect();
            format!("{}/", above.swap_remove(above.len().saturating_sub(3)))
        });
        let groups = format!("{}, in {}.", lists.join(", "), most_common(folders));
        Ok(pager.summary(0, total, |shown| {
            show(0..shown).notes([
                groups.clone(),
                format!("The first {shown} are shown; `paths` narrows them."),
            ])
        }))
    }
}

impl Body for StatusReply {
    fn write(&self, out: &mut String) {
        let Branch {
            branch,
            head,
            upstream,
            ahead,
            behind,
        } = &self.branch;
        let name = branch
            .as_ref()
            .map_or("Detached HEAD".to_owned(), |name| format!("On {name}"));
        let head = head.as_ref().map_or(", no commit yet".to_owned(), |head| {
            format!(" at {}", head.short())
        });
        let upstream = match (upstream, ahead.zip(*behind)) {
            (None, _) => String::new(),
            (Some(name), None) => format!(", upstream {name} is gone"),
            (Some(name), Some((0, 0))) => format!(", even with {name}"),
            (Some(name), Some((ahead, behind))) => {
                format!(", {ahead} ahead and {behind} behind {name}")
            }
        };
        put!(out, "{name}{head}{upstream}");
        if let Some(operation) = self.operation {
            put!(out, "{operation} in progress");
        }
        let ChangedFiles {
            conflicted,
            staged,
            unstaged,
            untracked,
        } = &self.files;
        write_list(out, "conflicted", conflicted, |file| {
            format!("   {} ({})", file.path, file.change)
        });
        write_list(out, "staged", staged, |file| short(file, true));
        write_list(out, "unstaged", unstaged, |file| short(file, false));
        write_list(out, "untracked", untracked, |path| format!("?? {path}"));
        if self.total == 0 {
            put!(out, "No changes.");
        }
    }
}

fn write_list<T>(out: &mut String, title: &str, entries: &[T], line: impl Fn(&T) -> String) {
    if !entries.is_empty() {
        put!(out, "{title}:");
    }
    entries
        .iter()
        .for_each(|entry| put!(out, "{}", line(entry)));
}

/// As in git, the first column is the index's and the second the work tree's.
fn short(file: &Changed, is_staged: bool) -> String {
    let source = file
        .renamed_from
        .as_ref()
        .map(|source| format!("{source} -> "))
        .unwrap_or_default();
    let letter = file.change[..1].to_uppercase();
    let columns = if is_staged {
        format!("{letter} ")
    } else {
        format!(" {letter}")
    };
    format!("{columns} {source}{}", file.path)
}
