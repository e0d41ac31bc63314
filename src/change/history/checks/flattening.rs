//! A rebase drops the branch's merges, and git drops with them whatever their authors added. This refuses that.
//!
//! A merge's *own changes* are those between git's merge of its parents and what was committed. How it settled a
//! conflict is not among them if the rebase meets a conflict in that file too, since the caller then settles it anew.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::history::plan::Plan;
use crate::change::merging::Replay;
use crate::git::{
    CommitObject, Comparison, Drivers, MergedTree, Oid, Swap, TreeEntry, Unmerged, commit_name,
};
use crate::patch::{Diff, Merge, Text};

pub(in crate::change::history) fn check_nothing_is_lost(
    replay: &mut Replay,
    plan: &Plan,
    new_tree: &Oid,
) -> Result<()> {
    let stack = plan.stack;
    if !stack.is_flattened {
        return Ok(());
    }
    for merge in stack.merges().filter(|merge| !plan.has_twin(&merge.oid)) {
        let lost = lost_paths(replay, merge, &stack.head.tree, new_tree)?;
        if lost.is_empty() {
            continue;
        }
        return Err(ErrorKind::Conflict.error(
            format!(
                "The merge {} has changes of its own in {}, which flattening it would lose.",
                commit_name(merge),
                some_of(lost.iter())
            ),
            message!("Nothing was changed. A merge instead of a rebase keeps them. If they may go, or you will make them again,"),
        ).lifted_by("accept"));
    }
    Ok(())
}

/// The paths in which `old_tree` has own changes of `merge` and `new_tree` lacks them.
fn lost_paths(
    replay: &mut Replay,
    merge: &CommitObject,
    old_tree: &Oid,
    new_tree: &Oid,
) -> Result<BTreeSet<RelPath>> {
    let automatic = merge_again(replay, merge)?;
    let mut lost = BTreeSet::new();
    // These lead from the merge's tree to that tree without its own changes.
    let mut taken_back = Vec::new();
    for mut swap in replay
        .writer
        .swaps(&Comparison::of_trees(&merge.tree, &automatic.tree))?
    {
        let Some(conflict) = automatic
            .unmerged
            .iter()
            .find(|entry| entry.path == swap.path)
        else {
            taken_back.push(swap);
            continue;
        };
        let (Some(committed), Some(marked)) =
            (text(replay, &swap.before)?, text(replay, &swap.after)?)
        else {
            continue;
        };
        if !replay.settled.contains(&swap.path)
            && loses_written_lines(replay, conflict, &committed, [old_tree, new_tree])?
        {
            lost.insert(swap.path.clone());
        }
        if let Some(entry) = &mut swap.after {
            entry.oid = replay
                .writer
                .store_blobs(&[only_resolutions(marked, committed).bytes()])?
                .remove(0);
            taken_back.push(swap);
        }
    }
    let plain = replay.tree_with(&merge.tree, &taken_back)?;
    if plain != merge.tree {
        let lacking_before = lacking(replay, &plain, &merge.tree, old_tree)?;
        let lacking_after = lacking(replay, &plain, &merge.tree, new_tree)?;
        lost.extend(lacking_after.difference(&lacking_before).cloned());
    }
    Ok(lost)
}

/// Git's own merge of the commit's parents. Those of an octopus are merged one after the other.
fn merge_again(replay: &mut Replay, merge: &CommitObject) -> Result<MergedTree> {
    let mut current = replay.commit(&merge.parents[0])?;
    let mut unmerged = Vec::new();
    for parent in &merge.parents[1..] {
        let merged =
            replay
                .sandbox
                .merge_commits(&current.oid, parent, &current.tree, Drivers::All)?;
        current = replay
            .sandbox
            .builder
            .stand_in(&merged.tree, vec![current.oid, parent.clone()])?;
        unmerged.extend(merged.unmerged);
    }
    Ok(MergedTree {
        tree: current.tree,
        unmerged,
        skipped_drivers: Vec::new(),
    })
}

/// The paths of `tree` that do not have the change from `before` to `after`.
fn lacking(
    replay: &mut Replay,
    before: &Oid,
    after: &Oid,
    tree: &Oid,
) -> Result<BTreeSet<RelPath>> {
    let trees = Merge {
        base: before,
        current: tree,
        incoming: after,
    };
    let merged = replay.sandbox.merge_trees(trees, tree, Drivers::None)?;
    let changed = replay
        .writer
        .swaps(&Comparison::of_trees(tree, &merged.tree))?
        .into_iter()
        .map(|swap: Swap| swap.path);
    Ok(changed
        .chain(merged.unmerged.into_iter().map(|entry| entry.path))
        .collect())
}

/// The text of a regular file.
fn text(replay: &mut Replay, entry: &Option<TreeEntry>) -> Result<Option<Arc<Text>>> {
    match entry {
        Some(entry) if entry.mode.is_regular() => {
            let bytes = replay.sandbox.builder.objects.read(&entry.oid)?;
            Ok(Some(Arc::new(Text::new(bytes))))
        }
        _ => Ok(None),
    }
}

/// Whether the merge's author wrote a line that neither side had, and that the first of the trees has and the second lacks.
fn loses_written_lines(
    replay: &mut Replay,
    conflict: &Unmerged,
    committed: &Text,
    trees: [&Oid; 2],
) -> Result<bool> {
    let lines = |replay: &mut Replay, entry: &Option<TreeEntry>| -> Result<HashSet<Vec<u8>>> {
        let text = text(replay, entry)?.unwrap_or_default();
        Ok(text.bytes().lines().map(<[u8]>::to_vec).collect())
    };
    let current = lines(replay, &conflict.stages.current)?;
    let incoming = lines(replay, &conflict.stages.incoming)?;
    let [old_tree, new_tree] = trees;
    let old = lines(
        replay,
        &replay.writer.bare_tree(old_tree)?.entry(&conflict.path)?,
    )?;
    let new = lines(
        replay,
        &replay.writer.bare_tree(new_tree)?.entry(&conflict.path)?,
    )?;
    let is_written = |line: &[u8]| !current.contains(line) && !incoming.contains(line);
    let mut committed = committed.bytes().lines();
    Ok(committed.any(|line| is_written(line) && old.contains(line) && !new.contains(line)))
}

/// `marked`, which is git's merge, with only those changes towards `committed` that touch one of its conflicts. Where it
/// has no markers, as in a binary file, every change is a resolution.
fn only_resolutions(marked: Arc<Text>, committed: Arc<Text>) -> Arc<Text> {
    let mut conflicts = Vec::new();
    let mut start = None;
    for (number, line) in marked.lines(0..marked.len()).enumerate() {
        if line.starts_with(b"<<<") {
            start.get_or_insert(number);
        } else if line.starts_with(b">>>")
            && let Some(start) = start.take()
        {
            conflicts.push(start..number + 1);
        }
    }
    if conflicts.is_empty() {
        return committed;
    }
    let diff = Diff::compute(Arc::clone(&marked), committed);
    let mut resolutions = Vec::new();
    for hunk in &diff.hunks {
        if conflicts
            .iter()
            .any(|lines| hunk.old.start <= lines.end && lines.start <= hunk.old.end)
        {
            resolutions.push((hunk.old.clone(), &*diff.new, hunk.new.clone()));
        }
    }
    Diff::replacing(marked, resolutions).new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_away_from_the_conflicts_is_no_resolution() {
        let text = |text: &str| Arc::new(Text::new(text));
        let marked = text("a\nb\nc\n<<<<<<< x\none\n=======\ntwo\n>>>>>>> y\nd\n");
        let resolved = only_resolutions(marked, text("edited\nb\nc\nboth\nd\n"));
        assert_eq!(resolved.bytes().as_bstr(), "a\nb\nc\nboth\nd\n");
    }
}
