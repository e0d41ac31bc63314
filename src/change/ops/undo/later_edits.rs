//! Fits the steps of an undo to the files as they are now.

use std::collections::HashSet;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::list::loader::PatchLoader;
use crate::change::write::checkout::{Checkout, checkouts};
use crate::change::write::merging::{MergedEntry, merge_entries, merge_files};
use crate::change::write::operation::Operation;
use crate::change::write::respelling::FilesOfSteps;
use crate::change::write::step::{BranchMove, EntrySwap, FileSwap, HeadMove, HeadPlace};
use crate::change::write::transaction::Transaction;
use crate::git::{Attributes, Oid};
use crate::patch::Merge;
use crate::source::Root;

/// Gives the undo of a loss a step for each of its [clean files](Operation::clean_files), by checking them out.
pub(super) fn check_out_clean_files(
    transaction: &Transaction,
    undoing: &mut Operation,
) -> Result<()> {
    let Transaction { writer, root, .. } = transaction;
    let mut swaps = std::mem::take(&mut undoing.clean_files);
    if swaps.is_empty() {
        return Ok(());
    }
    let entries = undoing
        .all::<EntrySwap>()
        .map(|step| step.swap.path.clone());
    let absent = entries.filter(|path| !root.has(path));
    let mut sandbox = writer.overlay()?.sandbox()?;
    let sparse = HashSet::<_>::from_iter(sandbox.left_out_of_checkout(absent.collect())?);
    for step in undoing.all_mut::<EntrySwap>() {
        step.is_sparse = sparse.contains(&step.swap.path);
    }
    swaps.retain(|swap| !sparse.contains(&swap.path));

    let paths: Vec<RelPath> = swaps.iter().map(|swap| swap.path.clone()).collect();
    let index = writer.index_entries(&paths)?;
    let edited: HashSet<_> = writer.changed_files(&paths)?.into_iter().collect();
    let on_disk = paths.iter().map(|path| root.raw(path));
    let on_disk = on_disk.collect::<Result<Vec<_>>>()?;
    let mut is_untouched = Vec::new();
    let mut befores = Vec::new();
    let mut afters = Vec::new();
    for (swap, now) in swaps.iter().zip(&on_disk) {
        // Git's word that a file is clean holds even where a checkout would give other line endings.
        let indexed = index.get(&swap.path).filter(|found| found.hold.is_none());
        let is_clean = indexed.is_some_and(|found| Some(&found.entry) == swap.before.as_ref())
            && !edited.contains(&swap.path);
        is_untouched.push(is_clean);
        let base = if is_clean { None } else { swap.before.as_ref() };
        let checkout = |entry| Checkout {
            path: &swap.path,
            entry,
            replaces: now.as_ref(),
        };
        befores.push(checkout(base));
        afters.push(checkout(swap.after.as_ref()));
    }
    let befores = checkouts(writer, &befores, Attributes::OnDisk)?;
    let afters = match head_afterwards(undoing) {
        Some(commit) => {
            let tree = writer.objects()?.commit(commit)?.tree;
            checkouts(writer, &afters, Attributes::Of(&tree, &mut sandbox))?
        }
        None => checkouts(writer, &afters, Attributes::OnDisk)?,
    };
    let sides = befores.into_iter().zip(afters).zip(is_untouched);
    for ((path, now), ((before, after), is_untouched)) in paths.into_iter().zip(on_disk).zip(sides)
    {
        let before = if is_untouched { now } else { before };
        undoing.add(FileSwap {
            path,
            before,
            after,
        });
    }
    Ok(())
}

/// The commit that the operation takes HEAD to, if it moves HEAD.
fn head_afterwards(operation: &Operation) -> Option<&Oid> {
    let mut branches = operation.all::<BranchMove>();
    let branch = match operation.all::<HeadMove>().next().map(|step| &step.after) {
        Some(HeadPlace::MovedBranch { name }) => branches.find(|branch| branch.name == *name),
        Some(place) => return place.tip(),
        None => branches.find(|branch| branch.checked_out),
    };
    branch?.after.as_ref()
}

/// Lets each file keep the edits that it got after the operation, by a three-way merge.
///
/// Where they clash with the undo, the step stays as it is, and so fails its check.
pub(super) fn merge_into_files(root: &Root, undoing: &mut Operation) -> Result<()> {
    let files = FilesOfSteps::new(root, undoing);
    for step in undoing.all_mut::<FileSwap>() {
        let now = files.read(step)?;
        if now == step.after {
            step.before = now;
        } else if now != step.before
            && let (Some(base), Some(current), Some(incoming)) = (&step.before, &now, &step.after)
            && let Some(merged) = merge_files(Merge {
                base,
                current,
                incoming,
            })
        {
            step.before = now;
            step.after = Some(merged);
        }
    }
    undoing.retain(|step: &FileSwap| step.before != step.after);
    Ok(())
}

/// The same for what has been staged or committed since.
pub(super) fn merge_into_index(
    transaction: &Transaction,
    loader: &mut PatchLoader,
    undoing: &mut Operation,
) -> Result<()> {
    let paths: Vec<_> = undoing
        .index_swaps()
        .into_iter()
        .map(|swap| swap.path)
        .collect();
    if paths.is_empty() {
        return Ok(());
    }
    let entries = transaction.writer.index_entries(&paths)?;
    for step in undoing.all_mut::<EntrySwap>() {
        let swap = &mut step.swap;
        let now = entries.get(&swap.path).map(|found| found.entry.clone());
        let sides = Merge {
            base: swap.before.as_ref(),
            current: now.as_ref(),
            incoming: swap.after.as_ref(),
        };
        if now != swap.before
            && !step.is_intent_to_add
            && let MergedEntry::Clean(merged) = merge_entries(loader, &transaction.writer, sides)?
        {
            swap.before = now;
            swap.after = merged;
        }
    }
    undoing.retain(|step: &EntrySwap| step.is_intent_to_add || step.swap.before != step.swap.after);
    Ok(())
}
