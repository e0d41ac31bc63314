//! Takes and deletes checkpoints. They live beside git's objects and refs, and change none.
//!
//! Replacing or deleting one is an operation of the journal, which holds the old record. The pack with its files is not
//! copied there: it stays among the checkpoints' packs for as long as the operation is one of the latest.

use std::fs;

use super::outcome::Outcome;
use super::session::{Attempt, Session};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::write::journal::Journal;
use crate::change::write::operation::Operation;
use crate::change::write::step::CheckpointSwap;
use crate::change::write::transaction::Transaction;
use crate::git::{Repo, Writer};
use crate::source::checkpoint::{Checkpoint, TakenBy};

const MAX_CHECKPOINTS: usize = 50;
const MAX_NAME_CHARS: usize = 100;
/// So many of the latest replacements and deletions can be undone.
const MAX_UNDOABLE: usize = 20;

pub(crate) fn take(session: &Session, name: &str) -> Result<Outcome> {
    let is_odd = |c: char| c.is_control() || c == ':';
    if name.chars().count() > MAX_NAME_CHARS || name.contains(is_odd) {
        return Err(Error::invalid(
            "That cannot name a checkpoint.",
            "Give up to 100 characters, with no colon.",
        ));
    }
    session.run(|attempt| {
        let workspace = attempt.workspace;
        let stored_name = Checkpoint::stored_name(workspace, name);
        let mut step = removal(attempt.repo, name, &stored_name);
        // A conversation's own `start` does not count.
        let (mut counted, _) = Checkpoint::all(attempt.repo);
        counted.retain(|checkpoint| checkpoint.conversation().is_none());
        if step.before.is_none() && stored_name == name && counted.len() >= MAX_CHECKPOINTS {
            return Err(ErrorKind::TooLarge.error(
                "There are 50 checkpoints, which is the limit.",
                "Delete one, or take a name again.",
            ));
        }
        let Some(transaction) = attempt.transaction else {
            let left_out = Checkpoint::would_leave_out(workspace)?;
            note_left_out(attempt, &left_out);
            return Ok(());
        };
        let (checkpoint, left_out) =
            Checkpoint::make(workspace, &transaction.writer, &stored_name, TakenBy::Call)?;
        note_left_out(attempt, &left_out);
        step.after = Some(serde_json::json!(checkpoint).to_string());
        attempt.outcome.operation = swap(transaction, "replace", step)?;
        Ok(())
    })
}

pub(crate) fn delete(session: &Session, name: &str) -> Result<Outcome> {
    session.run(|attempt| {
        let stored_name = match Checkpoint::find(attempt.workspace, name) {
            Ok(Some(found)) => found.name,
            _ => Checkpoint::stored_name(attempt.workspace, name),
        };
        let step = removal(attempt.repo, name, &stored_name);
        if step.before.is_none() || name.contains(':') {
            return Err(Checkpoint::unknown(attempt.workspace, name, "checkpoint"));
        }
        if let Some(transaction) = attempt.transaction {
            attempt.outcome.operation = swap(transaction, "delete", step)?;
        }
        Ok(())
    })
}

/// Whether there is a checkpoint of that name, even a damaged one.
pub(crate) fn exists(session: &Session, name: &str) -> bool {
    let stored_name = Checkpoint::stored_name(session.workspace, name);
    Checkpoint::path(&session.repo, &stored_name).exists()
}

/// Whether the files of the checkpoint that `step` puts in place are still kept.
pub(super) fn is_restorable(repo: &Repo, step: &CheckpointSwap) -> bool {
    step.after.as_deref().and_then(pack_of).is_none_or(|pack| {
        let folder = repo.checkpoint_folder().join("pack");
        folder.join(format!("pack-{pack}.pack")).exists()
    })
}

/// The step that removes the checkpoint `name`, as it is stored now.
fn removal(repo: &Repo, name: &str, stored_name: &str) -> CheckpointSwap {
    let path = Checkpoint::path(repo, stored_name);
    let stored = fs::read(&path).ok();
    CheckpointSwap {
        name: name.to_owned(),
        file: path.strip_prefix(repo.own_folder()).unwrap_or(&path).into(),
        before: stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        after: None,
    }
}

fn note_left_out(attempt: &mut Attempt, left_out: &[RelPath]) {
    if !left_out.is_empty() {
        let names = some_of(left_out.iter());
        let note = format!("Left out, and never selected by it: {names}.");
        attempt.outcome.notes.push(note);
    }
}

/// Applies the step. If it does away with a checkpoint, it is journalled, and the operation's number is returned.
fn swap(transaction: &Transaction, verb: &str, step: CheckpointSwap) -> Result<Option<u64>> {
    let mut number = None;
    if step.before.is_none() {
        transaction.add_checkpoint(step)?;
    } else if step.before != step.after {
        let mut operation = Operation::new(format!("{verb} the checkpoint {:?}", step.name));
        let records = step.before.iter().chain(&step.after);
        operation.info.checkpoint_packs = records.filter_map(|record| pack_of(record)).collect();
        operation.add(step);
        number = Some(transaction.perform(operation)?);
    }
    prune(&transaction.writer);
    Ok(number)
}

fn pack_of(record: &str) -> Option<String> {
    let checkpoint: Checkpoint = serde_json::from_str(record).ok()?;
    Some(checkpoint.pack)
}

/// Removes the packs that neither a checkpoint nor the undo of a recent replacement or deletion needs.
pub(super) fn prune(writer: &Writer) {
    let (all, unreadable) = Checkpoint::all(writer);
    // Any pack may be the one that such a checkpoint needs.
    if unreadable > 0 {
        return;
    }
    let mut kept: Vec<_> = all.into_iter().map(|checkpoint| checkpoint.pack).collect();
    let journal = Journal::new(writer);
    let packs = journal.log().flat_map(|logged| logged.info);
    let packs = packs.map(|info| info.checkpoint_packs);
    kept.extend(
        packs
            .filter(|packs| !packs.is_empty())
            .take(MAX_UNDOABLE)
            .flatten(),
    );
    writer.prune_kept_trees(&kept.iter().map(String::as_str).collect::<Vec<_>>());
}
