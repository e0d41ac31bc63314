//! The state of the work tree: its branch and that branch's relatives, what git has stopped in, and the changed files.

use std::ops::Range;
use std::thread;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{most_common, put, some_of};
use crate::git::status::{BranchStatus, ChangedFile, ChangedFiles};
use crate::git::{DefaultBranchDistance, Repo, Stopped};
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::Workspace;

/// A summary counts the files by their folders down to this depth.
const SUMMARY_FOLDER_DEPTH: usize = 2;

#[derive(Serialize)]
pub(crate) struct StatusReply {
    #[serde(flatten)]
    branch: BranchStatus,
    #[serde(flatten)]
    relatives: Relatives,
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<&'static str>,
    #[serde(flatten)]
    files: ChangedFiles,
    total: usize,
}

#[derive(Clone, Default, Serialize)]
struct Relatives {
    /// None on the default branch itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    default_branch: Option<DefaultBranchDistance>,
    /// The local branches that build on this one's own commits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stacked: Vec<String>,
}

pub(crate) fn status(
    workspace: &Workspace,
    paths: &[RelPath],
    offset: usize,
    pager: &Pager,
) -> Result<Page<StatusReply>> {
    let repo = workspace.repo()?;
    let stopped = repo.stopped()?;
    // Looking at every file takes git far longer than comparing branches does, so both run at once.
    let (status, relatives) = thread::scope(|scope| {
        let relatives = scope.spawn(|| relatives(&repo));
        (repo.status(paths), relatives.join())
    });
    let (branch, all) = status?;
    let relatives = relatives.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    // Before the first commit there is nothing to compare, and git fails if it is asked to.
    let relatives = match branch.head {
        Some(_) => relatives?,
        None => Relatives::default(),
    };
    let total = all.len();

    let mut notes = notes_on_stop(stopped.as_ref().and_then(Stopped::innermost));
    let unknown: Vec<_> = paths
        .iter()
        .filter(|path| !workspace.root().has(path))
        .collect();
    if total == 0 && !unknown.is_empty() {
        notes.push(message!(
            "There is no {}; paths are literal.",
            some_of(unknown.iter())
        ));
    }
    let show = |range: Range<usize>| {
        let reply = StatusReply {
            branch: branch.clone(),
            relatives: relatives.clone(),
            operation: stopped.as_ref().map(Stopped::command),
            files: all.part(range),
            total,
        };
        Page::new(reply).notes(notes.clone())
    };
    let entries = Entries::new("Entries", offset, total).called(sizes(&all));
    pager.paged_or_summary(entries, show, || {
        format!(
            "{}, in {}.",
            sizes(&all),
            most_common(all.paths().map(top_folder))
        )
    })
}

fn relatives(repo: &Repo) -> Result<Relatives> {
    // A branch whose name is not UTF-8 still has a status.
    let Ok(branch) = repo.current_ref() else {
        return Ok(Relatives::default());
    };
    let mut relatives = Relatives {
        default_branch: repo.distance_from_default_branch(&branch)?,
        stacked: Vec::new(),
    };
    if let Some(default) = &relatives.default_branch
        && branch != "HEAD"
    {
        relatives.stacked = repo.stacked_on(&branch, default)?;
    }
    Ok(relatives)
}

fn notes_on_stop(stopped: Option<&Stopped>) -> Vec<Message> {
    let mut notes = Vec::new();
    let Some(stopped) = stopped else {
        return notes;
    };
    if let Some(commit) = stopped.incoming()
        && !matches!(stopped, Stopped::Merge { .. })
    {
        notes.push(message!(
            "Stopped at {} ({}).",
            commit.short(),
            stopped.progress()
        ));
    }
    if let Some(stash) = stopped.autostash() {
        notes.push(message!(
            "Uncommitted work waits in the autostash {}.",
            stash.short()
        ));
    }
    notes
}

/// "2 staged, 400 untracked".
fn sizes(files: &ChangedFiles) -> String {
    let lists = [
        (files.conflicted.len(), "conflicted"),
        (files.staged.len(), "staged"),
        (files.unstaged.len(), "unstaged"),
        (files.untracked.len(), "untracked"),
    ];
    let words: Vec<_> = lists
        .iter()
        .filter(|(size, _)| *size > 0)
        .map(|(size, name)| format!("{size} {name}"))
        .collect();
    words.join(", ")
}

/// `a/b/` for `a/b/c/d.rs`.
fn top_folder(path: &RelPath) -> String {
    // From the file's own folder up to the root.
    let folders: Vec<_> = path.and_folders().skip(1).collect();
    let index = folders.len().saturating_sub(SUMMARY_FOLDER_DEPTH + 1);
    format!("{}/", folders.get(index).cloned().unwrap_or_default())
}

impl Body for StatusReply {
    fn write(&self, out: &mut String) {
        put!(out, "{}", self.branch_line());
        if !self.relatives.stacked.is_empty() {
            put!(
                out,
                "Stacked on it: {}",
                some_of(self.relatives.stacked.iter())
            );
        }
        if let Some(operation) = self.operation {
            put!(out, "{operation} in progress");
        }
        let files = &self.files;
        write_list(out, "conflicted", &files.conflicted, |file| {
            format!("   {} ({})", file.path, file.change)
        });
        // As in git, the first column is the index's and the second the work tree's.
        write_list(out, "staged", &files.staged, |file| {
            format!("{}  {}", letter(file), names(file))
        });
        write_list(out, "unstaged", &files.unstaged, |file| {
            format!(" {} {}", letter(file), names(file))
        });
        write_list(out, "untracked", &files.untracked, |path| {
            format!("?? {path}")
        });
        if self.total == 0 {
            put!(out, "No changes.");
        }
    }
}

impl StatusReply {
    /// "On fix at 1a2b3c4d5e, even with origin/fix, 2 ahead and 5 behind main".
    fn branch_line(&self) -> String {
        let status = &self.branch;
        let mut line = match &status.branch {
            Some(name) => format!("On {name}"),
            None => "Detached HEAD".to_owned(),
        };
        match &status.head {
            Some(head) => line += &format!(" at {}", head.short()),
            None => line += ", no commit yet",
        }
        match (&status.upstream, status.ahead.zip(status.behind)) {
            (Some(name), Some((ahead, behind))) => line += &distance(name, ahead, behind),
            (Some(name), None) => line += &format!(", upstream {name} is gone"),
            (None, _) => {}
        }
        if let Some(default) = &self.relatives.default_branch
            && status.upstream.as_ref() != Some(&default.name)
        {
            line += &distance(&default.name, default.ahead, default.behind);
        }
        line
    }
}

fn distance(name: &str, ahead: usize, behind: usize) -> String {
    if ahead == 0 && behind == 0 {
        format!(", even with {name}")
    } else {
        format!(", {ahead} ahead and {behind} behind {name}")
    }
}

fn write_list<T>(out: &mut String, title: &str, entries: &[T], line: impl Fn(&T) -> String) {
    if !entries.is_empty() {
        put!(out, "{title}:");
    }
    for entry in entries {
        put!(out, "{}", line(entry));
    }
}

/// Git's letter for a change is the first of its name: `M`odified, `T`ype changed.
fn letter(file: &ChangedFile) -> String {
    file.change[..1].to_uppercase()
}

fn names(file: &ChangedFile) -> String {
    match &file.renamed_from {
        Some(source) => format!("{source} -> {}", file.path),
        None => file.path.to_string(),
    }
}
