//! What the author of a merge did: how its result differs from git's own merge of its parents.

use serde::Serialize;
use std::collections::HashSet;

use super::collect::collect;
use crate::base::error::Result;
use crate::base::path::PathSet;
use crate::base::path::RelPath;
use crate::git::Unmerged;
use crate::git::{Comparison, Oid, Repo};
use crate::patch::Merge;
use crate::reply::Budget;
use crate::review::scan::DiffScan;
use crate::source::Workspace;

/// About what a file's heading and a few lines take.
const TOKENS_PER_FILE: usize = 60;

#[derive(Clone, Serialize)]
pub(crate) struct Resolution {
    pub path: RelPath,
    /// From git's merge, with its conflict markers, to the result.
    pub diff: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

impl Resolution {
    pub fn text(&self) -> String {
        format!(
            "=== {} (from git's own merge to the result{})\n{}",
            self.path,
            if self.cut { ", in part" } else { "" },
            self.diff
        )
    }
}

/// Those that fit `budget`, and a note on the rest or on there being none.
pub(super) fn of_merge(
    workspace: &Workspace,
    repo: &Repo,
    merge: &Oid,
    parents: &[Oid],
    paths: &[RelPath],
    budget: Budget,
) -> Result<(Vec<Resolution>, Option<String>)> {
    let overlay = repo.overlay()?;
    let Some((old, unmerged)) = (match parents {
        [one, other] => overlay.merged(one, other)?,
        _ => None,
    }) else {
        return Ok((
            Vec::new(),
            Some("Git cannot repeat this merge, so its resolutions are not known.".to_owned()),
        ));
    };
    let comparison = Comparison::Trees {
        old,
        new: merge.clone(),
    };
    let mut scan = DiffScan::start(workspace, &overlay.repo, &comparison, paths, None)?;
    let collected = collect(
        &mut scan,
        0..budget.room() / TOKENS_PER_FILE,
        2 * budget.most_bytes(),
    )?;
    let files = scan.finish(None)?.files;
    // Where git leaves no markers, keeping what it left is a choice too.
    let (wanted, mut result, mut unmarked) = (PathSet::new(paths), repo.tree(merge)?, Vec::new());
    let differing: HashSet<_> = files.iter().map(|file| &file.path).collect();
    for Unmerged {
        path,
        stages:
            Merge {
                current: first,
                incoming: second,
                ..
            },
    } in unmerged
    {
        let Some(path) = repo
            .root_path(path.as_bytes())
            .filter(|path| wanted.has(path) && !differing.contains(path))
        else {
            continue;
        };
        let (kept, lost) = match result.entry(&path)? {
            entry if entry == first => (
                "the first parent's",
                if second.is_none() {
                    "the second's deletion"
                } else {
                    "the second's"
                },
            ),
            entry if entry == second => (
                "the second parent's",
                if first.is_none() {
                    "the first's deletion"
                } else {
                    "the first's"
                },
            ),
            _ => ("what git left", "any other choice"),
        };
        unmarked.push(Resolution {
            path,
            diff: format!("It conflicted, and has {kept}, not {lost}.\n"),
            cut: false,
        });
    }
    let all = files.len() + unmarked.len();
    unmarked.truncate(budget.room() / TOKENS_PER_FILE / 2 + 1);
    let within = |share: usize| {
        let each = files.iter().zip(&collected).map(|(entry, file)| {
            let whole = file.hunks.whole(share);
            let diff = whole.map_or_else(|| file.hunks.sample(share, [0, 0]).0, str::to_owned);
            Resolution {
                path: entry.path.clone(),
                diff,
                cut: whole.is_none(),
            }
        });
        each.chain(unmarked.clone()).collect::<Vec<_>>()
    };
    let most = collected
        .iter()
        .map(|file| file.hunks.bytes)
        .max()
        .unwrap_or(0);
    let shown = within(budget.largest(most, |share| {
        within(share).iter().map(Resolution::text).collect()
    }));
    let lacking = all - shown.iter().filter(|each| !each.cut).count();
    let note = match lacking {
        _ if all == 0 => Some("The result is git's own merge.".to_owned()),
        0 => None,
        _ => Some(format!(
            "Resolutions are left out in {lacking} of {} files; fewer `paths` or more `max_tokens` give them.",
            all
        )),
    };
    Ok((shown, note))
}
