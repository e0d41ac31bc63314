//! Makes a series of commits with `git commit`, so that the user's hooks and signing run.
//!
//! Each is made from a copy of the index, and its parent and tree are checked afterwards. If a hook refuses, or another
//! commit gets in first, the commits made so far are taken off the branch again. The real index is changed last.

mod hook_changes;
pub(super) mod reflog;
mod unselected;

use std::collections::HashSet;
use std::time::SystemTime;

use self::hook_changes::HookChanges;
use self::reflog::{SeriesLog, branch_moved, find_made};
use self::unselected::WorkBeforeHooks;
use super::apply::waiting;
use super::operation::{Committing, OpenEnd, Operation};
use super::step::{BranchMove, EntrySwap, HeadMove, OperationStep, StopFileSwap};
use super::transaction::Transaction;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::some_of;
use crate::change::errors::after_a_change;
use crate::change::list::loader::PatchLoader;
use crate::git::{
    CommitObject, CommitRequest, Comparison, Credit, Oid, RefUpdate, Swap, Writer, short_name,
};

/// One commit of a series.
pub(crate) struct CommitStep<'a> {
    pub message: Option<&'a str>,
    /// Their paths count from the top of the work tree.
    pub changes: Vec<Swap>,
}

pub(crate) struct CommitSeries<'a> {
    pub branch: BranchMove,
    /// The commit that the first step changes: the tip, or HEAD for a new branch.
    pub start: Option<Oid>,
    pub amend: bool,
    /// The commit that a stopped rebase is replaying. The first step keeps its author, and by default its message.
    pub replays: Option<CommitObject>,
    pub steps: Vec<CommitStep<'a>>,
    pub credit: &'a Credit,
    /// Whether a hook may stage uncommitted work that was not selected.
    pub accept: bool,
}

#[derive(Default)]
pub(crate) struct MadeCommits {
    pub operation: u64,
    pub commits: Vec<CommitObject>,
    pub warnings: Vec<String>,
}

/// Is given the first commit once all are made, and adds the steps that depend on it. If it fails, they are taken back.
pub(crate) type GoAlong<'a> = &'a dyn Fn(&CommitObject, &mut Operation) -> Result<()>;

/// `operation` has what the index is to become.
pub(crate) fn commit(
    transaction: &Transaction,
    loader: &mut PatchLoader,
    series: CommitSeries,
    mut operation: Operation,
    go_along: Option<GoAlong>,
) -> Result<MadeCommits> {
    if series.amend {
        check_not_shallow(&transaction.writer, loader, series.start.as_ref())?;
    }
    let nanos = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.subsec_nanos());
    let committing = Committing {
        marker: format!("morsel commit {nanos:x}"),
        count: series.steps.len(),
        lacks_steps: go_along.is_some(),
    };
    // Recovery takes the first branch for the one that is committed to.
    operation.steps.insert(0, series.branch.clone().into());
    operation.open_end = Some(OpenEnd::Commits(committing.clone()));
    if operation.has::<EntrySwap>() {
        transaction.await_index()?;
    }
    let number = transaction.begin(&mut operation)?;
    let mut made = MadeCommits {
        operation: number,
        ..MadeCommits::default()
    };
    let mut hook_changes = HookChanges::default();
    let result = make_commits(
        transaction,
        loader,
        &series,
        &committing,
        &mut hook_changes,
        &mut made,
    );
    let transaction = transaction.uncancellable();
    let journalled = result.and_then(|()| {
        let first = made.commits.first();
        operation.open_end = None;
        operation.unpushed = Some(Vec::from_iter(first.map(|commit| commit.oid.clone())));
        operation.steps[0] = OperationStep::Branch(BranchMove {
            after: made.commits.last().map(|commit| commit.oid.clone()),
            ..series.branch.clone()
        });
        if let (Some(first), Some(go_along)) = (first, go_along) {
            go_along(first, &mut operation)?;
        }
        if series.branch.checked_out || operation.has::<HeadMove>() {
            let warnings =
                hook_changes.bring_index_along(loader, &transaction.writer, &mut operation)?;
            made.warnings.extend(warnings);
        }
        operation.pack = transaction.pack_for_undo(&operation)?;
        let journal = &transaction.journal;
        journal.put_pending(&transaction.writer, number, &operation)
    });
    if let Err(error) = journalled {
        return Err(give_up(
            &transaction,
            number,
            &series.branch,
            &committing,
            error,
        ));
    }
    // `git commit` has moved the branch, and removed the files of a merge that it concluded.
    let mut due = operation.clone();
    due.steps.remove(0);
    due.retain(|_: &StopFileSwap| false);
    transaction.complete(number, &operation, &due)?;
    Ok(made)
}

/// Refuses to amend the oldest commit of a shallow clone. Git would drop its parents, and so cut the history off.
fn check_not_shallow(writer: &Writer, loader: &mut PatchLoader, tip: Option<&Oid>) -> Result<()> {
    let shallow = writer.shallow_commits();
    let Some(tip) = tip.filter(|tip| shallow.contains(tip)) else {
        return Ok(());
    };
    if loader.objects()?.commit(tip)?.parents.is_empty() {
        return Ok(());
    }
    Err(Error::invalid(
        format!(
            "The history before {} is not in this shallow clone.",
            tip.short()
        ),
        "Nothing was changed. `git fetch --deepen=1` gets enough of it.",
    ))
}

/// Takes the commits made so far off the branch again. Returns `error`, with whatever had to stay.
fn give_up(
    transaction: &Transaction,
    number: u64,
    branch: &BranchMove,
    committing: &Committing,
    error: Error,
) -> Error {
    let name = short_name(&branch.name);
    match take_back(&transaction.writer, branch, committing) {
        Ok(true) => {
            transaction.journal.abandon(number);
            error
        }
        Ok(false) => {
            transaction.note_change();
            transaction.journal.abandon(number);
            let state = format!(
                "Some of the commits stay on {name}, since another was made on top of them."
            );
            Error {
                race: None,
                ..error
            }
            .with_notes([state])
        }
        Err(cause) => {
            transaction.note_change();
            transaction.journal.mark_failed(number);
            let state =
                format!("Rolling back failed too: {cause}\nLeft changed: the branch {name}.");
            after_a_change(error, &state)
        }
    }
}

/// Takes the series' commits off the branch, and off any other that was checked out while the hooks ran. Returns false
/// if some lie under another's commit, and so have to stay.
fn take_back(writer: &Writer, branch: &BranchMove, committing: &Committing) -> Result<bool> {
    let mut branches = vec![branch.clone()];
    let current = writer.current_ref()?;
    if branch.checked_out && current != branch.name {
        branches.push(BranchMove {
            name: current,
            ..branch.clone()
        });
    }
    let mut are_all_gone = true;
    for branch in &branches {
        are_all_gone &= SeriesLog::read(writer, branch, committing)?.take_off(writer)?;
    }
    Ok(are_all_gone)
}

/// Adds each commit to `made` as soon as it is made.
fn make_commits(
    transaction: &Transaction,
    loader: &mut PatchLoader,
    series: &CommitSeries,
    committing: &Committing,
    hook_changes: &mut HookChanges,
    made: &mut MadeCommits,
) -> Result<()> {
    let writer = &transaction.writer;
    let CommitSeries { branch, start, .. } = series;
    let Committing { marker, count, .. } = committing;
    if branch.before.is_none() && start.is_some() {
        let creation = RefUpdate {
            name: &branch.name,
            old: None,
            new: start.as_ref(),
        };
        let reason = format!("{marker}.0: created from HEAD");
        waiting(&branch.name, || writer.update_refs(&[creation], &reason))?;
    }
    let changes = series.steps.iter().flat_map(|step| &step.changes);
    let before_hooks = WorkBeforeHooks::read(writer, transaction.root, changes)?;
    let index = writer.copy_of_index()?;
    let mut tip = start.clone();
    for (number, step) in (1..).zip(&series.steps) {
        writer
            .control()
            .report(&format!("Committing {number} of {count}"));
        // This also drops whatever a hook staged after the commit before.
        index.reset(tip.as_ref().unwrap_or(&writer.empty_tree()))?;
        let mut entries = Vec::new();
        for Swap { path, after, .. } in &step.changes {
            entries.push((path, hook_changes.carry_into(loader, writer, path, after)?));
        }
        index.set(
            entries
                .iter()
                .map(|(path, entry)| (path.as_bytes().to_vec(), entry.as_ref())),
        )?;
        let planned = index.write_tree()?;
        check_only_selected(writer, tip.as_ref(), &planned, step)?;

        let is_first = number == 1;
        let request = CommitRequest {
            message: step.message,
            amend: series.amend && is_first,
            replays: if is_first {
                series.replays.as_ref()
            } else {
                None
            },
            other_branch: if branch.checked_out {
                None
            } else {
                Some(&branch.name)
            },
            marker: &format!("{marker}.{number}"),
            credit: series.credit,
        };
        if let Err(error) = index.commit(&request) {
            let moved = error.kind() == ErrorKind::Git && writer.find_commit(&branch.name)? != tip;
            return Err(if moved { branch_moved() } else { error });
        }
        let commit = find_made(
            writer,
            loader.objects()?,
            &branch.name,
            &request,
            tip.as_ref(),
        )?;
        let by_hook = writer.swaps(&Comparison::of_trees(&planned, &commit.tree))?;
        if !by_hook.is_empty() {
            if !series.accept {
                check_nothing_is_swept_in(loader, writer, &before_hooks, &by_hook)?;
            }
            made.warnings.push(format!(
                "A hook put changes that were not selected into {}: {}.",
                commit.oid.short(),
                some_of(by_hook.iter().map(|swap| &swap.path))
            ));
            hook_changes.note(by_hook);
        }
        if request.amend
            && let [parent] = &commit.parents[..]
            && loader
                .objects()?
                .commit(parent)
                .is_ok_and(|parent| parent.tree == commit.tree)
        {
            made.warnings
                .push("The amended commit has no changes.".to_owned());
        }
        tip = Some(commit.oid.clone());
        made.commits.push(commit);
    }
    Ok(())
}

/// Refuses a commit into which a hook has staged uncommitted work. Its own changes, such as a formatter's, pass.
fn check_nothing_is_swept_in(
    loader: &mut PatchLoader,
    writer: &Writer,
    before_hooks: &WorkBeforeHooks,
    by_hook: &[Swap],
) -> Result<()> {
    let swept = before_hooks.swept_in(loader, writer, by_hook)?;
    if swept.is_empty() {
        return Ok(());
    }
    let message = format!(
        "A hook staged uncommitted work that was not selected, in {}.",
        some_of(swept.iter())
    );
    let hint = "No commit was kept. Select that work too, or have the hook stage only its own changes. To let it in,";
    Err(ErrorKind::Conflict.error(message, hint).lifted_by("accept"))
}

/// The last guard: by git's own account, the tree differs from the tip in no file but those of the step.
fn check_only_selected(
    writer: &Writer,
    tip: Option<&Oid>,
    tree: &Oid,
    step: &CommitStep,
) -> Result<()> {
    let old = tip.cloned().unwrap_or_else(|| writer.empty_tree());
    let selected: HashSet<_> = step.changes.iter().map(|swap| &swap.path).collect();
    let changes = writer.swaps(&Comparison::Trees {
        old,
        new: tree.clone(),
    })?;
    let Some(Swap { path, .. }) = changes.iter().find(|swap| !selected.contains(&swap.path)) else {
        return Ok(());
    };
    let message = format!("The commit would also change {path}, which was not selected.");
    Err(ErrorKind::Conflict.error(message, "Select that too."))
}
