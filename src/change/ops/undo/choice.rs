//! Decides which operation an undo takes back.

use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::change::write::journal::Journal;
use crate::change::write::operation::Operation;

/// Reads the operation that the caller `named`, or else the latest whose changes are in place, with its number.
pub(super) fn choose(journal: &Journal, named: Option<u64>) -> Result<(u64, Operation)> {
    if let Some(number) = named {
        if !journal.log().any(|logged| logged.number == number) {
            return Err(ErrorKind::NotFound.error(
                format!("The journal has no operation {number}."),
                message!("<git_undo> with `list` shows those it has."),
            ));
        }
        return Ok((number, journal.read(number)?));
    }
    for logged in journal.log() {
        if logged.is_undone || !logged.info?.effect(logged.number).redoes {
            continue;
        }
        // Version 2 of the journal has empty entries, for aborts that changed no file.
        let operation = journal.read(logged.number)?;
        if !operation.is_empty() {
            return Ok((logged.number, operation));
        }
    }
    Err(ErrorKind::NotFound.error(
        "There is nothing left to undo.",
        message!("<git_undo> with `list` shows what can be redone."),
    ))
}
