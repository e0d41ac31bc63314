//! What every write begins with: the lock, the mending of a write that was cut short, and a retry if things move.

use std::time::{Duration, Instant};

use super::outcome::Outcome;
use crate::base::error::Result;
use crate::change::list::inventory::Inventory;
use crate::change::write::transaction::{Transaction, is_moved};
use crate::git::Repo;
use crate::source::Root;

const RETRY_FOR: Duration = Duration::from_secs(5);

pub(crate) struct Session<'a> {
    pub repo: Repo,
    pub root: &'a Root,
    pub dry_run: bool,
}

/// One try at a write.
pub(crate) struct Work<'a> {
    pub repo: &'a Repo,
    pub root: &'a Root,
    pub inventory: Inventory<'a>,
    /// None in a dry run.
    pub transaction: Option<&'a Transaction<'a>>,
    pub outcome: Outcome,
}

impl Session<'_> {
    pub(crate) fn run(&self, write: impl Fn(&mut Work) -> Result<()>) -> Result<Outcome> {
        let transaction = (!self.dry_run)
            .then(|| self.repo.writer())
            .transpose()?
            .map(|writer| Transaction::new(writer, self.root));
        let recovered = transaction
            .as_ref()
            .map(|transaction| transaction.committed().recover())
            .transpose()?
            .flatten();
        let start = Instant::now();
        loop {
            let outcome = Outcome {
                warnings: recovered.iter().cloned().collect(),
                ..Outcome::default()
            };
            let inventory = Inventory::new(&self.repo, self.root);
            let mut work = Work {
                repo: &self.repo,
                root: self.root,
                inventory,
                transaction: transaction.as_ref(),
                outcome,
            };
            match write(&mut work) {
                Ok(()) => return Ok(work.outcome),
                Err(error) if is_moved(&error) && start.elapsed() < RETRY_FOR => {}
                Err(error) => return Err(error.with_notes(recovered)),
            }
        }
    }
}
