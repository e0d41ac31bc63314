//! Undoing and redoing. An undo is the reverse of a journalled operation, and is journalled in its turn.

mod choice;
mod guards;
mod later_edits;

use std::collections::HashSet;

use super::outcome::Outcome;
use super::select::Selected;
use super::session::{Attempt, Session};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{count, some_of};
use crate::change::write::check::Standing;
use crate::change::write::journal::{EntryState, Journal};
use crate::change::write::operation::Operation;
use crate::change::write::step::{BranchMove, EntrySwap, FileSwap, OperationStep};
use crate::change::write::transaction::Transaction;

pub(crate) struct UndoRequest {
    /// `None` takes the latest that is still in effect.
    pub operation: Option<u64>,
    /// If any are given, only the files at and below them are brought back.
    pub paths: Vec<RelPath>,
    /// Whether it may take a pushed commit off its branch.
    pub force: bool,
}

pub(crate) fn undo(session: &Session, request: &UndoRequest) -> Result<Outcome> {
    session.run(|attempt| match attempt.transaction {
        Some(transaction) => try_undo(attempt, transaction, request),
        None => Ok(()),
    })
}

fn try_undo(attempt: &mut Attempt, transaction: &Transaction, request: &UndoRequest) -> Result<()> {
    let (repo, root) = (attempt.repo, attempt.root);
    let journal = Journal::new(repo);
    let (number, done) = choice::choose(repo, attempt.workspace.conversation(), request.operation)?;
    let is_loss = journal.state_of_finished(number) != Some(EntryState::Write);
    let mut what = done.info.summary.clone();
    // Its refusal waits for those that `force` does not lift.
    let pushed = guards::check_not_pushed(repo, &done, request.force);
    let mut undoing = Operation {
        info: done.info.of_undoing(number),
        ..done.reversed()
    };
    let undone_already = guards::undone_already(&journal, number, &undoing);
    transaction.writer.unpack(&undoing.pack)?;
    later_edits::check_out_clean_files(transaction, &mut undoing)?;
    if !request.paths.is_empty() && keep_only(&mut undoing, number, &request.paths, is_loss)? {
        what = format!("only its {}", some_of(file_paths(&undoing).iter()));
    }
    guards::check_branches(repo, &undoing)?;
    guards::check_unmerged(repo, &undoing)?;
    if undone_already.is_none() {
        later_edits::merge_into_files(root, &mut undoing)?;
        if is_loss {
            later_edits::merge_into_index(transaction, &mut attempt.loader, &mut undoing)?;
        }
    }
    if undoing.is_empty() {
        return Err(ErrorKind::Conflict.error(
            format!("The files are as they were before operation {number} already."),
            message!("Name an earlier `operation`; `list` shows them."),
        ));
    }
    if let Some(mismatch) = Standing::of(repo, root, &undoing)?.chief_mismatch() {
        let overtaken = || guards::overtaken(&journal, number, &undoing, mismatch);
        return Err(undone_already.unwrap_or_else(overtaken));
    }
    guards::check_not_committed(repo, number, &undoing)?;
    guards::check_still_stored(repo, &undoing)?;

    let outcome = &mut attempt.outcome;
    if undoing.has::<BranchMove>() {
        outcome.warnings.extend(pushed?);
    }
    outcome.undone = Some((number, what));
    let entries = undoing.all::<EntrySwap>();
    outcome.paths = entries.map(|step| step.swap.path.clone()).collect();
    outcome.paths.extend(file_paths(&undoing));
    outcome.paths.sort();
    outcome.paths.dedup();
    for path in outcome.paths.iter().filter(|path| root.is_denied(path)) {
        let warning = format!("{path} is on the deny list, and is part of this write.");
        outcome.warnings.push(warning);
    }
    let selected = Selected::of_outcome(attempt)?;
    attempt.outcome.operation = Some(transaction.perform(undoing)?);
    selected.report_remaining(attempt);
    Ok(())
}

fn file_paths(operation: &Operation) -> Vec<RelPath> {
    let files = operation.all::<FileSwap>();
    files.map(|step| step.path.clone()).collect()
}

/// Narrows the undoing of a discard or a loss to the files at and below `paths`. Returns whether that leaves any step out.
///
/// Those are not undone, so the narrowed operation is a write of its own, and the original is still in effect.
fn keep_only(
    undoing: &mut Operation,
    number: u64,
    paths: &[RelPath],
    is_loss: bool,
) -> Result<bool> {
    let files = file_paths(undoing);
    let all_steps = undoing.steps.len();
    if files.len() < all_steps && !is_loss {
        return Err(Error::invalid(
            format!(
                "Operation {number} changed the index or a branch, and is taken back only whole."
            ),
            message!("`paths` is for a discard or a shell command. Leave it out."),
        ));
    }
    let covered: HashSet<_> = files.iter().flat_map(RelPath::and_folders).collect();
    if let Some(idle) = paths.iter().find(|path| !covered.contains(path)) {
        return Err(ErrorKind::NotFound.error(
            format!("Operation {number} did not change {idle}."),
            format!("It changed {}.", some_of(files.iter())),
        ));
    }
    let wanted = PathSet::new(paths);
    let is_wanted =
        |step: &OperationStep| matches!(step, OperationStep::File(file) if wanted.has(&file.path));
    undoing.steps.retain(is_wanted);
    if undoing.steps.len() == all_steps {
        return Ok(false);
    }
    let restored = count(undoing.steps.len(), "file");
    undoing.info.summary = format!("restore {restored} of operation {number}");
    undoing.info.undo = None;
    Ok(true)
}
