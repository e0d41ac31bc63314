//! The reasons to refuse an undo. Each function takes `undoing`, the operation that would be performed.

use std::collections::HashSet;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::change::ops::checkpoint::is_restorable;
use crate::change::ops::preconditions::check_idle;
use crate::change::write::check::Mismatch;
use crate::change::write::journal::{EntryState, Journal};
use crate::change::write::operation::Operation;
use crate::change::write::step::{
    BranchMove, CheckpointSwap, EntrySwap, FileSwap, HeadMove, HeadPlace, StageSwap, StepTarget,
    StopFileSwap,
};
use crate::git::{Comparison, Repo, short_name};

/// The error for the operation `number`, if the journal has taken it back already.
pub(super) fn undone_already(journal: &Journal, number: u64, undoing: &Operation) -> Option<Error> {
    let wanted = undoing.info.undo?;
    let later = journal
        .log()
        .take_while(|later| later.number > wanted.origin);
    let mut links = later.filter_map(|later| Some((later.number, later.info.ok()?.undo?)));
    let (latest, link) = links.find(|(_, link)| link.origin == wanted.origin)?;
    if link != wanted {
        return None;
    }
    Some(ErrorKind::Conflict.error(
        format!("Operation {number} was undone already, by operation {latest}."),
        "Name that one to redo it.",
    ))
}

/// The error for the operation `number`, when something is no longer as it left it.
pub(super) fn overtaken(
    journal: &Journal,
    number: u64,
    undoing: &Operation,
    mismatch: &Mismatch,
) -> Error {
    let mut error = match mismatch {
        Mismatch::StopHasEnded => ErrorKind::Conflict.error(
            format!(
                "Operation {number} was made while git was stopped. Git has gone on or given up since, and undo cannot take that back."
            ),
            "`git reflog` has the commit from before the merge or rebase.",
        ),
        Mismatch::Changed(target) => ErrorKind::Conflict.error(
            format!("Since operation {number}, {target} has changed, and undoing it would lose that."),
            message!("If morsel made that change, undo it first; <git_undo> with `list` shows its writes."),
        ),
    };
    let files = undoing.all::<FileSwap>().count();
    let state = journal
        .state_of_finished(number)
        .unwrap_or(EntryState::Write);
    let takes_paths = state != EntryState::Write || files == undoing.steps.len();
    if takes_paths && files > 0 && undoing.steps.len() > 1 {
        error.hint += message!(" Given `paths`, it brings back only those files.");
    }
    for step in undoing.all::<BranchMove>() {
        if *mismatch == Mismatch::Changed(StepTarget::Branch(step.name.clone()))
            && let Some(tip) = &step.after
        {
            error.hint += format!(
                " Before it, {} was at {}.",
                short_name(&step.name),
                tip.short()
            );
        }
    }
    if files > 0 {
        let entry = journal.path(number, state);
        error.hint += format!(" The earlier bytes are kept in {}.", entry.display());
    }
    error
}

/// Refuses to put older bytes into a file that git has left unmerged since: they would be taken for its resolution.
pub(super) fn check_unmerged(repo: &Repo, undoing: &Operation) -> Result<()> {
    if !undoing.has::<FileSwap>() || undoing.has::<StageSwap>() || repo.stopped()?.is_none() {
        return Ok(());
    }
    let mut unmerged = HashSet::new();
    for entry in repo.unmerged()? {
        unmerged.extend(repo.root_path(entry.path.as_bytes()));
    }
    for step in undoing.all::<FileSwap>() {
        if unmerged.contains(&step.path) {
            return Err(ErrorKind::Conflict.error(
                format!("{} has a new merge conflict.", step.path),
                message!("Settle it first. `paths` brings back the other files."),
            ));
        }
    }
    Ok(())
}

/// Refuses to take back a staged change that has been committed since: that would stage its reverse.
pub(super) fn check_not_committed(repo: &Repo, number: u64, undoing: &Operation) -> Result<()> {
    let Some(old) = undoing.staged_against.clone() else {
        return Ok(());
    };
    let new = repo.head()?.unwrap_or_else(|| repo.empty_tree());
    if new == old {
        return Ok(());
    }
    let entries = undoing.all::<EntrySwap>();
    let paths: HashSet<_> = entries.map(|step| repo.git_path(&step.swap.path)).collect();
    // If the old commit is gone, nothing shows that it is safe.
    let changed = repo.swaps(&Comparison::Trees { old, new });
    if changed.is_ok_and(|changed| {
        !changed
            .iter()
            .any(|swap| paths.contains(swap.path.as_bytes()))
    }) {
        return Ok(());
    }
    Err(ErrorKind::Conflict.error(
        format!("The files of operation {number} have been committed since."),
        "Take that commit back first.",
    ))
}

/// Refuses to move a branch that is in use elsewhere, or without the index that it moved with.
pub(super) fn check_branches(repo: &Repo, undoing: &Operation) -> Result<()> {
    for step in undoing.all::<HeadMove>() {
        check_idle(repo)?;
        if let HeadPlace::Branch { name, .. } = &step.after {
            repo.check_movable(name)?;
        }
    }
    for branch in undoing.all::<BranchMove>() {
        if !undoing.has::<HeadMove>() {
            check_checked_out_as_then(repo, branch)?;
        }
        repo.check_movable(&branch.name)?;
    }
    let moves_head = undoing.all::<BranchMove>().any(|branch| branch.checked_out);
    let concludes_it = undoing
        .all::<StopFileSwap>()
        .any(|file| file.before.is_some());
    if moves_head
        && !concludes_it
        && let Some(merge) = repo
            .stopped()?
            .and_then(|stopped| stopped.concluded_by_commit())
    {
        return Err(ErrorKind::Conflict.error(
            format!("A {merge} is in progress."),
            "Finish or abort it first.",
        ));
    }
    Ok(())
}

fn check_checked_out_as_then(repo: &Repo, branch: &BranchMove) -> Result<()> {
    if branch.checked_out == (repo.current_ref()? == branch.name) {
        return Ok(());
    }
    let name = if branch.name == "HEAD" {
        "The detached HEAD"
    } else {
        short_name(&branch.name)
    };
    Err(if branch.checked_out {
        let message = format!("{name} is no longer checked out.");
        ErrorKind::Conflict.error(message, "Switch back to it, then undo.")
    } else {
        let message = format!("{name} is now checked out.");
        ErrorKind::Conflict.error(message, "Switch away from it, then undo.")
    })
}

/// Refuses to put back a checkpoint whose files are gone, or a commit whose ancestors git has pruned.
pub(super) fn check_still_stored(repo: &Repo, undoing: &Operation) -> Result<()> {
    for step in undoing.all::<CheckpointSwap>() {
        if !is_restorable(repo, step) {
            return Err(ErrorKind::Conflict.error(
                format!(
                    "The files of the earlier checkpoint {:?} are no longer kept.",
                    step.name
                ),
                "Only the latest 20 replaced or deleted checkpoints can be brought back.",
            ));
        }
    }
    let branches = undoing.all::<BranchMove>().flat_map(|step| &step.after);
    let heads = undoing.all::<HeadMove>().flat_map(|step| step.after.tip());
    for tip in branches.chain(heads) {
        if !repo.is_connected(tip)? {
            let message = format!(
                "Git has collected commits that {} builds on, so it cannot be put back.",
                tip.short()
            );
            return Err(ErrorKind::Conflict.error(message, "Make the change again."));
        }
    }
    Ok(())
}

/// Refuses to take a commit that `done` made off its branch, if it has been pushed since. With `force`, returns a warning.
///
/// Commits that a remote had before, such as those that a rebase went onto, do not count.
pub(super) fn check_not_pushed(
    repo: &Repo,
    done: &Operation,
    force: bool,
) -> Result<Option<String>> {
    let tips = || {
        done.all::<BranchMove>()
            .flat_map(|step| step.after.clone())
            .collect()
    };
    for commit in done.unpushed.clone().unwrap_or_else(tips) {
        let Some(pushed) = repo.pushed(&commit, None)? else {
            continue;
        };
        if !force {
            return Err(pushed.refusal(commit.short()));
        }
        return Ok(Some(format!(
            "{} is {pushed}, and stays there.",
            commit.short()
        )));
    }
    Ok(None)
}
