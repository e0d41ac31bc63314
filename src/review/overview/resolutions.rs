//! What the author of a merge did: how its result differs from git's own merge of its parents.

use std::collections::HashSet;

use serde::Serialize;

use super::collect::{Collected, collect};
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::some_of;
use crate::git::{Comparison, Drivers, MergedTree, Oid, Overlay, Repo, TreeEntry};
use crate::patch::{Change, Merge};
use crate::reply::Budget;
use crate::review::scan::DiffScan;
use crate::source::Workspace;

/// About what a file's heading and a few lines take.
const TOKENS_PER_FILE: usize = 60;

#[derive(Clone, Serialize)]
pub(super) struct MergeResolution {
    path: RelPath,
    /// From git's merge, with its conflict markers, to the result.
    diff: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cut: bool,
}

impl MergeResolution {
    /// With its hunks, or as many of their lines as fit `share` bytes.
    fn of_hunks(path: &RelPath, file: &Collected, share: usize) -> Self {
        let whole = file.hunks.whole(share);
        Self {
            path: path.clone(),
            diff: match whole {
                Some(whole) => whole.to_owned(),
                None => file.hunks.sample(share, Change::default()).text,
            },
            cut: whole.is_none(),
        }
    }

    /// For a conflict without markers, such as an edit against a deletion. To keep what git left there is a choice too.
    fn of_choice(
        path: RelPath,
        stages: Merge<Option<TreeEntry>>,
        result: Option<TreeEntry>,
    ) -> Self {
        let deletion = |side: &Option<TreeEntry>| if side.is_none() { " deletion" } else { "" };
        let choice = if result == stages.current {
            format!(
                "the first parent's, not the second's{}",
                deletion(&stages.incoming)
            )
        } else if result == stages.incoming {
            format!(
                "the second parent's, not the first's{}",
                deletion(&stages.current)
            )
        } else {
            "what git left, not any other choice".to_owned()
        };
        Self {
            path,
            diff: format!("It conflicted, and has {choice}.\n"),
            cut: false,
        }
    }

    pub fn text(&self) -> String {
        let extent = if self.cut { ", in part" } else { "" };
        format!(
            "=== {} (from git's own merge to the result{extent})\n{}",
            self.path, self.diff
        )
    }
}

/// The resolutions that fit a budget, and a note on the rest or on there being none.
pub(super) struct MergeResolutions {
    pub shown: Vec<MergeResolution>,
    pub note: Message,
}

pub(super) fn of_merge(
    workspace: &Workspace,
    repo: &Repo,
    merge: &Oid,
    parents: &[Oid],
    paths: &[RelPath],
    budget: Budget,
) -> Result<MergeResolutions> {
    let overlay = repo.overlay()?;
    let merged = match parents {
        [first, second] => merge_again(&overlay, first, second).ok(),
        _ => None,
    };
    workspace.control.check()?;
    let Some(merged) = merged else {
        return Ok(MergeResolutions {
            shown: Vec::new(),
            note: "Git cannot repeat this merge, so its resolutions are not known.".into(),
        });
    };
    let comparison = Comparison::Trees {
        old: merged.tree,
        new: merge.clone(),
    };
    let mut scan = DiffScan::start(workspace, &overlay.repo, &comparison, paths, None)?;
    let most_files = budget.room() / TOKENS_PER_FILE;
    let collected = collect(&mut scan, |_| true, 0..most_files, 2 * budget.most_bytes())?;
    let files = scan.finish(None)?.files;

    let wanted = PathSet::new(paths);
    let differing: HashSet<_> = files.iter().map(|file| &file.path).collect();
    let mut result = repo.tree(merge)?;
    let mut choices = Vec::new();
    for conflict in merged.unmerged {
        if let Some(path) = repo.root_path(conflict.path.as_bytes())
            && wanted.has(&path)
            && !differing.contains(&path)
        {
            let kept = result.entry(&path)?;
            choices.push(MergeResolution::of_choice(path, conflict.stages, kept));
        }
    }
    let total = files.len() + choices.len();
    choices.truncate(most_files / 2 + 1);

    let within = |share: usize| {
        let both = files.iter().zip(&collected);
        let with_hunks =
            both.map(|(entry, file)| MergeResolution::of_hunks(&entry.path, file, share));
        with_hunks.chain(choices.clone()).collect::<Vec<_>>()
    };
    let most_bytes = collected.iter().map(|file| file.hunks.bytes).max();
    let shown = within(budget.largest(most_bytes.unwrap_or(0), |share| {
        within(share).iter().map(MergeResolution::text).collect()
    }));
    let lacking = total - shown.iter().filter(|each| !each.cut).count();
    let mut note = Message::default();
    if total == 0 {
        note.push_sentence("The result is git's own merge.");
    } else if lacking > 0 {
        note.push_sentence(message!(
            "Resolutions are left out in {} of {} files; fewer `paths` or more `max_tokens` give them.",
            lacking,
            total
        ));
    }
    if !merged.skipped_drivers.is_empty() {
        note.push_sentence(message!(
            "The parents were merged by lines here, where git would have run the merge driver {}.",
            some_of(merged.skipped_drivers.iter())
        ));
    }
    Ok(MergeResolutions { shown, note })
}

/// Git's own merge of two commits, with markers where they conflict. A read runs no merge driver.
fn merge_again(overlay: &Overlay, first: &Oid, second: &Oid) -> Result<MergedTree> {
    let mut sandbox = overlay.sandbox()?;
    let checked_out = sandbox.builder.objects.commit(first)?.tree;
    sandbox.merge_commits(first, second, &checked_out, Drivers::BuiltIn)
}
