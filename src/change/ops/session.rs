//! What every write goes through: the lock, the recovery of a write that was cut short, and a few more tries if another
//! program changes something meanwhile.

use super::outcome::Outcome;
use super::rescue::record_losses_in;
use crate::base::error::{Error, ErrorKind, Race, Result, retrying};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::change::list::loader::PatchLoader;
use crate::change::write::transaction::Transaction;
use crate::conversation::{Recording, ShellRun};
use crate::git::{Repo, Writer};
use crate::source::{Root, Workspace};

/// How the system and git word a full disk. Git gives its cause only as text.
const FULL_DISK: [&str; 4] = [
    "No space left on device",
    "Disk quota exceeded",
    "Out of diskspace",
    "not enough space on the disk",
];

/// A write as a tool asks for it.
pub(crate) struct Session<'a> {
    pub workspace: &'a Workspace,
    pub repo: Repo,
    pub root: &'a Root,
    pub dry_run: bool,
}

/// One try at a write.
pub(crate) struct Attempt<'a> {
    pub workspace: &'a Workspace,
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
        Ok(Self {
            workspace,
            repo: workspace.repo()?.needing_filters(),
            root: workspace.root(),
            dry_run,
        })
    }

    /// Calls `write`, and again if it loses a race with another program.
    pub(crate) fn run(&self, write: impl Fn(&mut Attempt) -> Result<()>) -> Result<Outcome> {
        if self.dry_run {
            return retrying(|| self.try_once(None, &write));
        }
        let writer = self.repo.writer();
        let writer = writer.map_err(|error| explain_full_disk(error, false))?;
        let transaction = Transaction::new(writer, self.workspace);
        let (recording, shell_runs) = Recording::begin(self.workspace);
        let result = self.run_locked(&transaction, &shell_runs, &write);
        recording.end(&transaction.written_files());
        result
    }

    /// `shell_runs` is what the caller's shell command has done before this write, as in `git reset --hard; morsel undo`.
    fn run_locked(
        &self,
        transaction: &Transaction,
        shell_runs: &[ShellRun],
        write: &impl Fn(&mut Attempt) -> Result<()>,
    ) -> Result<Outcome> {
        let losses = record_losses_in(self.workspace, &transaction.uncancellable(), shell_runs);
        let losses = losses.unwrap_or_else(|error| {
            log::debug!("a loss was not recorded: {error}");
            Vec::new()
        });
        let recovered = transaction.uncancellable().recover();
        let recovered = recovered.map_err(|error| explain_full_disk(error, true))?;
        match retrying(|| self.try_once(Some(transaction), write)) {
            Ok(mut outcome) => {
                let later = std::mem::take(&mut outcome.warnings);
                outcome.warnings.extend(recovered);
                if outcome.undone.is_none() {
                    outcome.warnings.extend(losses);
                }
                outcome.warnings.extend(later);
                Ok(outcome)
            }
            Err(error) => {
                let has_changed = transaction.has_changed() || recovered.is_some();
                let error = explain_full_disk(error, has_changed);
                Err(error.with_notes(recovered).with_notes(losses))
            }
        }
    }

    fn try_once(
        &self,
        transaction: Option<&Transaction>,
        write: &impl Fn(&mut Attempt) -> Result<()>,
    ) -> Result<Outcome> {
        let mut attempt = Attempt {
            workspace: self.workspace,
            repo: &self.repo,
            root: self.root,
            loader: PatchLoader::new(&self.repo, self.root),
            transaction,
            outcome: Outcome::default(),
        };
        attempt.loader.is_for_a_write = !self.dry_run;
        let Err(mut error) = write(&mut attempt) else {
            return Ok(attempt.outcome);
        };
        if let Some(transaction) = transaction {
            if transaction.has_changed() {
                // A second try would make that change twice.
                error.race = None;
            } else if let Some(Race::File(path)) = &error.race {
                error = varying_filter(transaction, &RelPath::new(path.clone())).unwrap_or(error);
            }
        }
        Err(self.repo.name_filter_that_hung_up(error))
    }
}

/// If a full disk caused `error`, says so first. Unless the write `has_changed` something, and so has said what, it
/// also says that all is as it was.
fn explain_full_disk(mut error: Error, has_changed: bool) -> Error {
    let is_full = FULL_DISK.iter().any(|words| error.message.contains(words));
    // A hook may print anything.
    if !is_full || !matches!(error.kind(), ErrorKind::Io | ErrorKind::Git) {
        return error;
    }
    if has_changed {
        error.message = message!("The disk is full. {}", error.message);
    } else {
        error.message = message!("The disk is full. Nothing was changed.\n{}", error.message);
        error.hint = "Free some space, then call again.".into();
    }
    error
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
