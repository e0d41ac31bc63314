//! Applies an operation's steps. Nothing else in morsel changes the index, a ref or the work tree, except the git
//! commands that a transaction runs for their hooks.

use std::fs;
use std::thread;
use std::time::{Duration, Instant};

use super::check::check_index;
use super::operation::Operation;
use super::step::{
    BranchMove, CheckpointSwap, EmptyFolderSwap, EntrySwap, FileSwap, HeadMove, HeadPlace,
    StageSwap, StashSwap, StopFileSwap, UpstreamSwap,
};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::{changed_meanwhile, moved_meanwhile};
use crate::git::{LockOutcome, RefUpdate, Stages, Writer, locked};
use crate::source::Root;

const LOCK_WAIT: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(25);

/// Takes each step from its state before to its state after, and stops at the first that fails.
///
/// Steps of one kind share a git process. The kinds that another program is likeliest to get in the way of go first,
/// while there is least to roll back.
pub(super) fn apply(writer: &Writer, root: &Root, operation: &Operation) -> Result<()> {
    swap_entries(writer, root, operation)?;
    // HEAD leaves a branch before that is moved or deleted, and joins one only when all else is done.
    let leaves_early = |step: &&HeadMove| matches!(step.before, HeadPlace::MovedBranch { .. });
    let (early, late): (Vec<_>, Vec<_>) = operation.all::<HeadMove>().partition(leaves_early);
    for step in early {
        move_head(writer, step)?;
    }
    let branches: Vec<_> = operation.all::<BranchMove>().collect();
    move_branches(writer, &branches, &operation.info.summary)?;
    for step in operation.all::<UpstreamSwap>() {
        waiting("the configuration", || {
            writer.set_upstream(&step.branch, step.after.as_ref())
        })?;
    }
    for step in operation.all::<StopFileSwap>() {
        writer.put_operation_file(&step.name, step.after.as_deref())?;
    }
    swap_stash_entries(writer, operation)?;
    for step in operation.all::<CheckpointSwap>() {
        put_checkpoint(writer, step)?;
    }
    // A file may take the place of a submodule's folder, or the folder that of a file.
    let (added, removed): (Vec<_>, Vec<_>) = operation
        .all::<EmptyFolderSwap>()
        .partition(|step| step.is_added);
    for step in removed {
        root.remove_empty_folder(writer, &step.path);
    }
    swap_files(writer, root, operation)?;
    for step in added {
        root.make_folder(writer, &step.path)?;
    }
    writer.intend_to_add(&entry_paths(operation, |step| {
        step.is_intent_to_add && step.swap.after.is_none() && root.has(&step.swap.path)
    }));
    writer.refresh(&entry_paths(operation, |step| {
        step.swap.after.is_some() && !step.is_sparse
    }));
    // After the files, so that one which still has conflict markers is never taken for settled.
    swap_stages(writer, operation)?;
    for step in late {
        move_head(writer, step)?;
    }
    Ok(())
}

fn entry_paths(operation: &Operation, is_wanted: impl Fn(&EntrySwap) -> bool) -> Vec<RelPath> {
    let steps = operation.all::<EntrySwap>().filter(|step| is_wanted(step));
    steps.map(|step| step.swap.path.clone()).collect()
}

fn swap_entries(writer: &Writer, root: &Root, operation: &Operation) -> Result<()> {
    let (sparse, others): (Vec<_>, Vec<_>) = operation
        .all::<EntrySwap>()
        .partition(|step| step.is_sparse);
    // Removals go first and additions last, since a file may take the place of a folder.
    let (removals, additions): (Vec<_>, Vec<_>) = sparse
        .into_iter()
        .partition(|step| step.swap.after.is_none());
    set_sparse_entries(writer, &removals)?;
    let mut swaps: Vec<_> = others.iter().map(|step| step.swap.clone()).collect();
    // A step with no entry on either side only brings back the mark of `git add -N`.
    swaps.retain(|swap| swap.before.is_some() || swap.after.is_some());
    if !swaps.is_empty()
        && let Err(error) = waiting("the index", || writer.swap(&swaps))
    {
        // If an entry has changed, that is a better cause than git's "patch does not apply".
        if error.kind() == ErrorKind::Git {
            check_index(writer, root, operation)?;
        }
        return Err(error);
    }
    set_sparse_entries(writer, &additions)
}

/// Sets entries that a sparse checkout leaves out. `git apply` would read their blobs, which a partial clone lacks.
fn set_sparse_entries(writer: &Writer, steps: &[&EntrySwap]) -> Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    let paths: Vec<_> = steps.iter().map(|step| step.swap.path.clone()).collect();
    let stages = steps
        .iter()
        .map(|step| Stages::settled(step.swap.after.clone()));
    let stages: Vec<_> = stages.collect();
    waiting("the index", || writer.set_stages(paths.iter().zip(&stages)))?;
    waiting("the index", || writer.leave_out_of_checkout(&paths))
}

fn swap_stages(writer: &Writer, operation: &Operation) -> Result<()> {
    if !operation.has::<StageSwap>() {
        return Ok(());
    }
    waiting("the index", || {
        let steps = operation.all::<StageSwap>();
        writer.set_stages(steps.map(|step| (&step.path, &step.after)))
    })?;
    let steps = operation.all::<StageSwap>();
    let settled = steps.filter(|step| step.after.merged.is_some());
    writer.refresh(&settled.map(|step| step.path.clone()).collect::<Vec<_>>());
    Ok(())
}

fn swap_files(writer: &Writer, root: &Root, operation: &Operation) -> Result<()> {
    for step in files_in_order(operation) {
        if root.raw(&step.path)? != step.before {
            return Err(changed_meanwhile(&step.path));
        }
        root.put_raw(writer, &step.path, step.after.as_ref())?;
    }
    Ok(())
}

/// The order in which files are written. Removals go first, since a file may take the place of a folder.
pub(super) fn files_in_order(operation: &Operation) -> Vec<&FileSwap> {
    let mut files: Vec<_> = operation.all::<FileSwap>().collect();
    files.sort_by_key(|step| step.after.is_some());
    files
}

fn move_head(writer: &Writer, step: &HeadMove) -> Result<()> {
    waiting("HEAD", || {
        writer.point_head(step.before.name(), step.after.name())
    })
}

/// Moves all the branches or none. `summary` goes into their reflogs.
pub(super) fn move_branches(writer: &Writer, steps: &[&BranchMove], summary: &str) -> Result<()> {
    let Some(first) = steps.first() else {
        return Ok(());
    };
    let updates = steps.iter().map(|step| RefUpdate {
        name: &step.name,
        old: step.before.as_ref(),
        new: step.after.as_ref(),
    });
    let updates: Vec<_> = updates.collect();
    let reason = format!("morsel: {summary}");
    let what = if steps.len() == 1 {
        &first.name
    } else {
        "a branch"
    };
    let result = waiting(what, || writer.update_refs(&updates, &reason));
    if result.is_err() {
        for step in steps {
            if writer.find_commit(&step.name)? != step.before {
                return Err(moved_meanwhile(&step.name));
            }
        }
    }
    result
}

fn swap_stash_entries(writer: &Writer, operation: &Operation) -> Result<()> {
    // The oldest first, so that each finds the entries that belong below it.
    let mut steps: Vec<_> = operation.all::<StashSwap>().collect();
    steps.sort_by_key(|step| step.older);
    for step in steps {
        if step.is_added {
            writer.insert_stash_entry(&step.commit, &step.message, step.older)?;
        } else {
            writer.drop_stash_entry(&step.commit)?;
        }
    }
    Ok(())
}

fn put_checkpoint(writer: &Writer, step: &CheckpointSwap) -> Result<()> {
    let path = writer.own_folder().join(&step.file);
    let result = match &step.after {
        Some(record) => writer.put_own_file(&path, record.as_bytes()),
        None => fs::remove_file(path),
    };
    result.map_err(|cause| Error::io(format_args!("write the checkpoint {:?}", step.name), &cause))
}

/// Repeats `attempt` for a few seconds while another process holds git's lock on `what`.
pub(super) fn waiting(what: &str, mut attempt: impl FnMut() -> Result<LockOutcome>) -> Result<()> {
    let start = Instant::now();
    while let LockOutcome::HeldByAnother(lock) = attempt()? {
        if start.elapsed() >= LOCK_WAIT {
            return Err(locked(what, &lock));
        }
        thread::sleep(LOCK_POLL);
    }
    Ok(())
}
