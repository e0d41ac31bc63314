//! Takes the index and the work tree to another commit, with the uncommitted work in them.

use std::collections::{BTreeSet, HashSet};

use super::replay::{Change, Replay};
use super::session::Attempt;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::errors::not_writable;
use crate::change::write::operation::Operation;
use crate::change::write::step::FileSwap;
use crate::change::write::transaction::Transaction;
use crate::change::write::{blobs, work_tree};
use crate::git::{CommitObject, Comparison, Mode, Oid, Swap, Writer};

/// `operation` has the swaps that make the index build on `from`. It gets those, and the files, for the tree `to` instead.
/// A clash with uncommitted work is left in `replay`.
pub(super) fn carry(
    attempt: &Attempt,
    replay: &mut Replay,
    from: &CommitObject,
    to: &Oid,
    operation: &mut Operation,
) -> Result<()> {
    let writer = &replay.writer.clone();
    if from.tree == *to {
        return Ok(());
    }
    if let Some(entry) = writer.unmerged()?.first() {
        return Err(not_writable(&entry.path, "has a merge conflict"));
    }
    // What is staged follows as one more commit, and what is not as another.
    let [index, work_tree] = writer.uncommitted_trees()?;
    let planned = operation.index_swaps();
    let staged = if planned.is_empty() {
        index.clone()
    } else {
        writer.tree_with(&index, &planned)?
    };
    let new_index = replay.merge(Change::Uncommitted("the staged changes"), from, to, &staged)?;
    let staged = writer.stand_in(&staged, None)?;
    let new_work_tree = replay.merge(
        Change::Uncommitted("the unstaged changes"),
        &staged,
        &new_index,
        &work_tree,
    )?;
    if !replay.is_settled() {
        return Ok(());
    }
    let entries = swaps(writer, &index, &new_index)?;
    let mut changes = swaps(writer, &work_tree, &new_work_tree)?;
    let absent: BTreeSet<_> = entries
        .iter()
        .map(|swap| &swap.path)
        .filter(|path| !attempt.root.has(path))
        .cloned()
        .collect();
    let sparse = writer.left_out_of_checkout(absent.into_iter().collect())?;
    operation.set_index_swaps(entries);
    operation.mark_sparse(&sparse);
    let sparse: HashSet<_> = sparse.iter().collect();
    changes.retain(|swap| !sparse.contains(&swap.path));
    check_room(attempt, &changes)?;
    if let Some(transaction) = attempt.transaction {
        operation.add_all(file_swaps(transaction, changes)?);
    }
    Ok(())
}

/// Refuses a new file where one that git does not track is, is above it, or is below it.
fn check_room(attempt: &Attempt, changes: &[Swap]) -> Result<()> {
    let root = attempt.root;
    let leaving: HashSet<_> = changes
        .iter()
        .filter(|swap| swap.before.is_some())
        .map(|swap| &swap.path)
        .collect();
    let mut taken = BTreeSet::new();
    for Swap { path, after, .. } in changes.iter().filter(|swap| swap.before.is_none()) {
        let is_file =
            |path: &RelPath| !path.is_root() && root.raw(path).is_ok_and(|raw| raw.is_some());
        taken.extend(
            path.and_folders()
                .filter(|path| !leaving.contains(path) && is_file(path)),
        );
        if root.has(path)
            && after
                .as_ref()
                .is_some_and(|entry| entry.mode != Mode::Submodule)
        {
            taken.extend(attempt.repo.all_untracked(path)?);
        }
    }
    if taken.is_empty() {
        return Ok(());
    }
    let message = format!(
        "That would overwrite what git does not track: {}.",
        some_of(taken.iter())
    );
    Err(ErrorKind::Conflict.error(
        message,
        "Nothing was changed. Move it out of the way, or commit it.",
    ))
}

/// The root is the top of the work tree here, so git's paths are the root's.
pub(super) fn swaps(writer: &Writer, old: &Oid, new: &Oid) -> Result<Vec<Swap>> {
    let changes = writer.differing(&Comparison::Trees {
        old: old.clone(),
        new: new.clone(),
    })?;
    Ok(changes
        .into_iter()
        .map(|(path, [before, after])| Swap {
            path: RelPath::new(path),
            before,
            after,
        })
        .collect())
}

fn file_swaps(transaction: &Transaction, changes: Vec<Swap>) -> Result<Vec<FileSwap>> {
    let befores = changes
        .iter()
        .map(|swap| transaction.root.raw(&swap.path))
        .collect::<Result<Vec<_>>>()?;
    // The bytes that were just read must be the ones that were merged.
    let merged = changes.iter().filter_map(|swap| {
        Some((
            &swap.path,
            &swap
                .before
                .as_ref()
                .filter(|entry| entry.mode != Mode::Submodule)?
                .oid,
        ))
    });
    blobs::store_files(&transaction.writer, &merged.collect::<Vec<_>>())?;
    let wanted: Vec<_> = changes
        .iter()
        .zip(&befores)
        .map(|(swap, before)| (&swap.path, swap.after.as_ref(), before.as_ref()))
        .collect();
    let afters = work_tree::checkouts(&transaction.writer, &wanted)?;
    let files = changes
        .into_iter()
        .zip(befores)
        .zip(afters)
        .map(|((swap, before), after)| FileSwap {
            path: swap.path,
            before,
            after,
        });
    Ok(files.filter(|swap| swap.before != swap.after).collect())
}
