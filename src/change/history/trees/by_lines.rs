//! Makes trees from a timeline of a branch's own lines. Nothing is merged, so no line can end up in a wrong place.

use std::collections::HashSet;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::change::history::plan::Model;
use crate::change::history::stack::Stack;
use crate::change::list::file::FilePatches;
use crate::change::list::loader::PatchLoader;
use crate::change::merging::Replay;
use crate::change::plan::timeline::Timeline;
use crate::change::write::blobs;
use crate::git::{Comparison, Oid, Swap, commit_name};
use crate::patch::Moment;

/// The changed files of each commit of a stack in turn.
pub(in crate::change::history) struct StackFiles {
    pub files: Vec<FilePatches>,
    /// For each of those files, the index of its commit.
    pub owners: Vec<usize>,
}

impl StackFiles {
    pub fn read(stack: &Stack, loader: &mut PatchLoader, replay: &mut Replay) -> Result<Self> {
        let mut commits = Vec::new();
        for (index, commit) in stack.commits.iter().enumerate() {
            // Git gives no diff for a merge, so a commit with its tree and one parent takes its place.
            if commit.is_merge() {
                let parent: Vec<_> = stack.parent_of(index).into_iter().cloned().collect();
                commits.push(replay.sandbox.builder.stand_in(&commit.tree, parent)?);
            } else {
                commits.push(commit.clone());
            }
        }
        let (owners, files) = loader.files_of_commits(&commits)?.into_iter().unzip();
        Ok(Self { files, owners })
    }

    /// What the change in the file at `index` belongs to. Files after the stack's own are uncommitted.
    pub fn source(&self, stack: &Stack, index: usize) -> String {
        match self.owners.get(index) {
            Some(owner) => commit_name(&stack.commits[*owner]),
            None => "uncommitted work".to_owned(),
        }
    }
}

/// The tree of each of the commits, which is the timeline at its position, counted from 1. The blobs of the index, which
/// comes one step later, are stored too.
pub(in crate::change::history) fn trees(
    replay: &mut Replay,
    stack: &Stack,
    timeline: &mut Timeline,
    models: &[Model],
) -> Result<Vec<Oid>> {
    let last = models.len();
    for time in 1..=last + 1 {
        timeline.check_paths(time).map_err(|error| {
            let place = models
                .get(time - 1)
                .map_or("the index".to_owned(), |model| commit_name(&model.like));
            Error {
                message: message!("In {}: {}", place, error.message),
                ..error
            }
        })?;
    }
    blobs::store(&replay.writer, timeline, last + 1)?;

    let mut tree = replay.tree_of(stack.base.as_ref())?;
    let mut trees = Vec::new();
    for time in 1..=last {
        replay
            .writer
            .control()
            .report(&format!("Building commit {time} of {last}"));
        tree = replay.tree_with(
            &tree,
            &timeline.swaps(Moment::Time(time - 1), Moment::Time(time)),
        )?;
        trees.push(tree.clone());
    }

    // The last guard: by git's own account, the new tip differs from the old one in just what was planned.
    let planned = timeline.swaps(timeline.old_head, Moment::Time(last));
    let found = replay
        .writer
        .swaps(&Comparison::of_trees(&stack.head.tree, &tree))?;
    let key = |swap: Swap| (swap.path, swap.before, swap.after);
    let planned: HashSet<_> = planned.into_iter().map(key).collect();
    if planned != found.into_iter().map(key).collect() {
        return Err(ErrorKind::Git.error(
            "The new commits do not hold what was planned.",
            "Nothing was changed. Report this.",
        ));
    }
    Ok(trees)
}
