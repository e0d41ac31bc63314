//! What every write goes through: the lock, the recovery of a write that was cut short, and a few more tries if another
//! program changes something meanwhile.

use super::outcome::Outcome;
use crate::base::error::{Error, ErrorKind, Race, Result, retrying};
use crate::base::path::RelPath;
use crate::change::list::loader::PatchLoader;
use crate::change::write::transaction::Transaction;
use crate::git::{Repo, Writer};
use crate::source::{Root, Workspace};

pub(crate) struct Session<'a> {
    pub repo: Repo,
    pub root: &'a Root,
    pub dry_run: bool,
}

/// One try at a write.
pub(crate) struct Attempt<'a> {
    pub repo: &'a Repo,
    pub root: &'a Root,
    pub loader: PatchLoader<'a>,
    /// None in a dry run.
    pub transaction: Option<&'a Transaction<'a>>,
    pub outcome: Outcome,
}

impl Attempt<'_> {
    /// The right to store objects. A dry run that must merge takes the lock for it.
    pub fn writer(&self) -> Result<Writer> {
        self.transaction.map_or_else(
            || self.repo.writer(),
            |transaction| Ok(transaction.writer.clone()),
        )
    }
}

impl<'a> Session<'a> {
    pub(crate) fn new(workspace: &'a Workspace, dry_run: bool) -> Result<Self> {
        let (repo, root) = (workspace.repo()?, workspace.root());
        Ok(Self {
            repo,
            root,
            dry_run,
        })
    }

    pub(crate) fn run(&self, write: impl Fn(&mut Attempt) -> Result<()>) -> Result<Outcome> {
        let (mut transaction, mut recovered) = (None, None);
        if !self.dry_run {
            let locked = transaction.insert(Transaction::new(self.repo.writer()?, self.root));
            recovered = locked.uncancellable().recover()?;
        }
        let result = retrying(|| {
            let mut attempt = Attempt {
                repo: &self.repo,
                root: self.root,
                loader: PatchLoader::new(&self.repo, self.root),
                transaction: transaction.as_ref(),
                outcome: Outcome::default(),
            };
            attempt.outcome.warnings.extend(recovered.clone());
            attempt.loader.is_for_a_write = !self.dry_run;
            let Err(mut error) = write(&mut attempt) else {
                return Ok(attempt.outcome);
            };
            if let (Some(Race::File(path)), Some(transaction)) = (&error.race, &transaction) {
                error = varying_filter(transaction, &RelPath::new(path.clone())).unwrap_or(error);
            }
            Err(error)
        });
        result.map_err(|error| error.with_notes(recovered))
    }
}

/// The error for a file that seems to change only because its clean filter gives another result each time.
fn varying_filter(transaction: &Transaction, path: &RelPath) -> Option<Error> {
    let (writer, root) = (&transaction.writer, transaction.root);
    if writer.are_converted([path].into_iter()).ok()? != [true] {
        return None;
    }
    let before = root.raw(path).ok()?;
    let varies = writer.store_files(&[path]).ok()? != writer.store_files(&[path]).ok()?;
    if !varies || root.raw(path).ok()? != before {
        return None;
    }
    let message = format!("The clean filter of {path} gives another result each time it runs.");
    let hint = "Nothing was changed. Use git for this file, or make its filter repeatable.";
    Some(ErrorKind::Conflict.error(message, hint))
}
