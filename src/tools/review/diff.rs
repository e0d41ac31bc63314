//! `git_diff`: the shape of a change. Every file comes first, then the names in each, then a fair share of its hunks.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::git::{Comparison, Repo, Status};
use crate::reply::check_offset;
use crate::reply::{Budget, Reply};
use crate::review::notes::{why_empty, why_one_sided};
use crate::review::overview::inspect::{Findings, Subject};
use crate::review::overview::reply::{Detail, File, Heading, Overview};
use crate::review::overview::{collect, inspect, noise};
use crate::review::scan::{Scan, Summary};
use crate::review::window::NOT_UTF8;
use crate::tools::spec::{Context, Effect, Info, Tool};

/// A smaller share holds no more than a hunk header and a line or two.
const SMALL_SHARE_BYTES: usize = 280;

/// Gives the overview of a commit, a range or the uncommitted changes: the message, every file with its changed
/// definitions and its range of diff lines, and a fair share of each file's hunks.
///
/// The files share the whole budget, so for a first look at a large change set `hunks` to false. Lock files show the
/// packages that changed version. Generated, vendored, minified and binary files take one line. A new file that is too
/// long for its share shows its outline.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Diff {
    /// A commit, `A..B` or `A...B`. By default, the uncommitted changes.
    revision: Option<String>,
    /// Without a revision: `unstaged` (the default) or `staged`.
    status: Option<Status>,
    /// Files or folders to keep to. By default, all.
    #[serde(default)]
    paths: Vec<String>,
    /// Whether to show hunks. With false, only the message, the files and their changed definitions. True by default.
    hunks: Option<bool>,
    /// How many files to skip, as `next` gives it. 0 by default.
    #[serde(default)]
    offset: usize,
    /// The `snapshot` of an earlier reply. If the diff has changed since, the call fails as `stale`.
    snapshot: Option<String>,
    /// The budget of the reply, which the hunks then fill. By default, the setting.
    max_tokens: Option<usize>,
}

impl Tool for Diff {
    const INFO: Info = Info {
        name: "git_diff",
        aliases: &["git_show"],
        toolset: "review",
        effect: Effect::Reads,
        description: "Overview of uncommitted changes or a revision (commit, A..B, A...B): message, every file, its \
            #diff lines and changed definitions, then hunks up to the budget. Start reviews here; for a large change, \
            with hunks false.",
    };
    type Reply = Overview;

    fn run(self, cx: &Context) -> Result<Overview> {
        let (repo, budget) = (cx.repo()?, cx.budget(self.max_tokens));
        let comparison = match (&self.revision, self.status) {
            (Some(_), Some(Status::Staged)) => {
                return Err(Error::invalid(
                    "A revision has no staged changes.",
                    "Give `revision` or `status`.",
                ));
            }
            (Some(revision), _) => repo.compare_revision(revision)?,
            (None, status) => repo.compare_status(status.unwrap_or_default())?,
        };
        let paths = cx.root().resolve_all(&self.paths)?;
        let mut scan = Scan::start(cx, &repo, &comparison, &paths)?;
        // No file's line costs less than five tokens.
        let wanted = self.offset..self.offset + budget.room() / 5 + 1;
        let with_hunks = self.hunks.unwrap_or(true);
        let collected = collect::collect(
            &mut scan,
            wanted,
            if with_hunks {
                2 * budget.most_bytes()
            } else {
                0
            },
        )?;
        let summary = scan.finish(self.snapshot.as_deref())?;
        check_offset(self.offset, summary.files.len())?;
        let entries = &summary.files[self.offset..][..collected.len()];
        let attributes = repo.flags(noise::ATTRIBUTES, entries.iter().map(|entry| &entry.path))?;
        let subjects = entries.iter().zip(&collected).zip(attributes);
        let subjects: Vec<_> = subjects
            .map(|((entry, file), attributes)| Subject {
                entry,
                file,
                attributes,
            })
            .collect();

        let mut draft = Draft {
            cx,
            diff_tool: if self.revision.is_some() {
                "git_diff_commit"
            } else {
                "git_diff_file"
            },
            summary: &summary,
            offset: self.offset,
            findings: subjects.iter().map(Subject::at_a_glance).collect(),
            subjects: &subjects,
            inspected: false,
            with_hunks,
            commit: None,
            untracked: Vec::new(),
            notes: Vec::new(),
        };
        if self.offset == 0 {
            draft.introduce(&repo, self.revision.as_deref(), &paths, budget)?;
            draft.notes.extend(why_one_sided(
                &repo,
                &comparison,
                &paths,
                &summary,
                Some(budget),
            )?);
        }
        if summary.files.is_empty() && draft.untracked.is_empty() {
            draft.notes.push(why_empty(cx, &repo, &comparison, &paths)?);
        }
        let listed = budget.largest(subjects.len(), |files| {
            draft.reply(files, Detail::default()).text()
        });
        if listed == 0 || self.offset + listed < summary.files.len() {
            return Ok(draft.reply(listed.max(1).min(subjects.len()), Detail::default()));
        }
        draft.findings =
            inspect::inspect(cx, &repo, comparison == Comparison::Unstaged, &subjects)?;
        draft.inspected = true;
        Ok(draft.fill(budget))
    }
}

/// All that is known, from which replies of any size are made.
struct Draft<'a> {
    cx: &'a Context,
    diff_tool: &'static str,
    summary: &'a Summary,
    offset: usize,
    subjects: &'a [Subject<'a>],
    findings: Vec<Findings>,
    /// False where the list of files alone fills the page.
    inspected: bool,
    with_hunks: bool,
    commit: Option<Heading>,
    untracked: Vec<RelPath>,
    notes: Vec<String>,
}

impl Draft<'_> {
    /// Adds the commit's message or the untracked files, in at most a quarter of the budget.
    fn introduce(
        &mut self,
        repo: &Repo,
        revision: Option<&str>,
        paths: &[RelPath],
        budget: Budget,
    ) -> Result<()> {
        let quarter =
            budget.less(budget.room() - budget.room() / if budget.room() < 400 { 12 } else { 4 });
        let Some(revision) = revision else {
            let mut all = repo.untracked(paths)?;
            let named = quarter.largest(all.len(), |n| {
                all[..n].iter().map(|path| format!("{path}, ")).collect()
            });
            if named < all.len() {
                self.notes
                    .push(format!("git_status lists all {} untracked.", all.len()));
            }
            all.truncate(named);
            self.untracked = all;
            return Ok(());
        };
        let Some(sha) = repo.walk(revision)?.single() else {
            return Ok(());
        };
        let (commit, parents, mut message) = repo.describe(&sha)?;
        let kept = quarter.largest(message.len(), |bytes| {
            message[..message.floor_char_boundary(bytes)].to_owned()
        });
        if kept < message.len() {
            message.truncate(message.floor_char_boundary(kept));
            message.push('…');
            self.notes
                .push("git_log with count 1 has the whole message.".to_owned());
        }
        let byline = commit.byline();
        self.commit = Some(Heading {
            sha,
            byline,
            author: commit.author,
            date: commit.date,
            parents,
            message,
        });
        Ok(())
    }

    /// The most detail that fits.
    fn fill(&self, budget: Budget) -> Overview {
        let files = self.subjects.len();
        let fits = |reply: &Overview| budget.fits(&reply.text());
        let sources = self
            .subjects
            .iter()
            .zip(&self.findings)
            .filter(|(_, findings)| findings.kind.is_none());
        let sources: Vec<_> = sources.map(|(subject, _)| &subject.file.hunks).collect();
        if self.with_hunks {
            let whole = self.reply(
                files,
                Detail {
                    names: usize::MAX,
                    share: usize::MAX,
                },
            );
            if fits(&whole) && whole.files.iter().all(|file| !file.cut) {
                return whole;
            }
        }
        let bare = self.reply(files, Detail::default());
        if !fits(&bare) {
            return budget.page(files, |files| self.reply(files, Detail::default()));
        }

        // Names leave a quarter of what is free to the hunks, unless that is too little to be of use.
        let free = budget.room() - budget.cost(&bare.text());
        let kept_back = if self.with_hunks && !sources.is_empty() && free / 4 > 40 * sources.len() {
            free / 4
        } else {
            0
        };
        let most_names = self
            .findings
            .iter()
            .map(Findings::name_count)
            .max()
            .unwrap_or(0);
        let with_names = |names| {
            self.reply(
                files,
                Detail {
                    names,
                    ..Detail::default()
                },
            )
            .text()
        };
        let names = budget.less(kept_back).largest(most_names, with_names);
        if !self.with_hunks {
            return self.reply(
                files,
                Detail {
                    names,
                    ..Detail::default()
                },
            );
        }

        let allows = |share: usize| fits(&self.reply(files, Detail { names, share }));
        let (mut share, mut too_much) = (
            0,
            sources
                .iter()
                .map(|hunks| hunks.bytes + 1)
                .max()
                .unwrap_or(0),
        );
        while too_much > share + 1 {
            // Doubling first keeps the work in step with the answer.
            let middle = (share + (too_much - share) / 2).min(share * 2 + 64);
            if allows(middle) {
                share = middle
            } else {
                too_much = middle
            }
        }
        let reply = self.reply(files, Detail { names, share });
        // A share that only stray short lines fit into is no fair one.
        let showing = reply
            .files
            .iter()
            .filter(|file| file.shows_content())
            .count();
        if share < SMALL_SHARE_BYTES
            && showing * 2 < sources.iter().filter(|hunks| hunks.lines > 0).count()
        {
            return self.reply(
                files,
                Detail {
                    names,
                    ..Detail::default()
                },
            );
        }
        reply
    }

    fn reply(&self, files: usize, detail: Detail) -> Overview {
        let all = &self.summary.files;
        let shown = self.subjects.iter().zip(&self.findings).take(files);
        let shown: Vec<_> = shown
            .map(|(subject, findings)| File::new(subject, findings, detail))
            .collect();
        let end = self.offset + files;
        let mut notes = self.notes.clone();
        if end < all.len() {
            notes.push(format!("Files {}-{end} of {}.", self.offset + 1, all.len()));
        }
        let lacks_names =
            |(file, findings): (&File, &Findings)| file.more_names > 0 || findings.too_large;
        match shown
            .iter()
            .zip(&self.findings)
            .filter(|pair| lacks_names(*pair))
            .count()
        {
            _ if !self.inspected && files > 0 => {
                notes.push("Fewer `paths` give definitions and hunks.".to_owned())
            }
            0 => {}
            _ if files == 1 => notes.push("Not all changed names are listed.".to_owned()),
            some => notes.push(format!(
                "Names are left out in {}; fewer `paths` give more.",
                count(some, "file")
            )),
        }
        match shown.iter().filter(|file| file.cut || file.is_noise).count() {
            1.. if !self.with_hunks => notes.push(format!("{} has the hunks.", self.diff_tool)),
            some if some > 0 && self.inspected => notes.push(format!(
                "Hunks are left out in {}: read them with {}, by `paths` or by #lines as `start_line`/`end_line`.",
                count(some, "file"),
                self.diff_tool
            )),
            _ => {}
        }
        if shown
            .iter()
            .zip(self.subjects)
            .any(|(file, subject)| subject.file.has_invalid && file.shows_content())
        {
            notes.push(NOT_UTF8.to_owned());
        }
        Overview {
            commit: self.commit.clone(),
            total_files: all.len(),
            added: all.iter().map(|file| file.added).sum(),
            removed: all.iter().map(|file| file.removed).sum(),
            total_lines: self.summary.total_lines,
            snapshot: self.summary.snapshot.clone(),
            files: shown,
            untracked: self.untracked.clone(),
            info: notes.join(" "),
            next: (end < all.len()).then(|| {
                self.cx
                    .next(json!({"offset": end, "snapshot": self.summary.snapshot}))
            }),
        }
    }
}
