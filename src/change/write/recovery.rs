//! Deals with a write that a kill or a crash cut short.

use super::commits;
use super::transaction::{Transaction, pack};
use crate::base::error::{Error, Result};

impl Transaction<'_> {
    /// Puts right an operation that was cut short, and says what became of it.
    pub fn recover(&self) -> Result<Option<String>> {
        let Some(number) = self.journal.pending() else {
            return Ok(None);
        };
        let mut operation = self.journal.read(number)?;
        let name = format!("An interrupted write ({})", operation.heading.summary);
        let stuck = |error: Error| Error {
            message: format!("{name} could not be put right. {}", error.message),
            hint: format!(
                "{} To give it up, remove {}.",
                error.hint,
                self.journal.pending_path(number).display()
            ),
            ..error
        };
        operation
            .files
            .iter()
            .for_each(|swap| self.root.remove_leftover(&swap.path));
        let was_committed = commits::recover(self, &mut operation).map_err(stuck)?;
        let standing = self.standing(operation.clone())?;
        if was_committed == Some(true) || (was_committed.is_none() && standing.any_done) {
            operation.pack = pack(&self.writer, &operation).unwrap_or(operation.pack);
            self.journal.begin(number, &operation)?;
            if self.advance(&standing.due).is_ok() {
                self.journal.finish(number);
                return Ok(Some(format!(
                    "{name} was finished first, as operation {number}."
                )));
            }
            self.advance(&self.standing(operation.reversed())?.due)
                .map_err(stuck)?;
        } else if standing.due.files.len() < operation.files.len() {
            // A file was edited since, so the journal may have the only copy of what it was.
            self.journal.finish(number);
            return Ok(None);
        }
        self.journal.abandon(number);
        Ok(Some(format!("{name} was rolled back first.")))
    }
}
