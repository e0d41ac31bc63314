//! The one way to change a repository. An operation is journalled first and then applied; if a step fails, those before
//! it are rolled back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::SystemTime;

use super::apply::{apply, waiting};
use super::check::{Standing, check_index};
use super::journal::Journal;
use super::operation::{OpenEnd, Operation};
use super::step::{BranchMove, CheckpointSwap, FileSwap, HeadMove, HeadPlace, OperationStep};
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::errors::after_a_change;
use crate::git::{Mode, Oid, TreeEntry, Writer};
use crate::source::{Root, Workspace};

pub(crate) struct Transaction<'a> {
    pub writer: Writer,
    pub root: &'a Root,
    pub(super) journal: Journal,
    workspace: &'a Workspace,
    effects: Arc<Mutex<Effects>>,
}

/// What a transaction has done so far.
#[derive(Default)]
struct Effects {
    /// Set once something has been changed for good, so that a later error cannot claim that nothing was.
    has_changed: bool,
    written_files: Vec<RelPath>,
}

/// What became of a git command that [`Transaction::observe`] ran.
pub(crate) struct ObservedRun<T> {
    pub result: Result<T>,
    /// The operation whose undo brings the files back. `None` if the command changed none of them.
    pub operation: Option<u64>,
}

impl<'a> Transaction<'a> {
    pub fn new(writer: Writer, workspace: &'a Workspace) -> Self {
        Self {
            journal: Journal::new(&writer),
            writer,
            root: workspace.root(),
            workspace,
            effects: Arc::default(),
        }
    }

    /// The same transaction, for work that must finish even if the call is cancelled.
    pub fn uncancellable(&self) -> Self {
        Self {
            effects: Arc::clone(&self.effects),
            ..Self::new(self.writer.uncancellable(), self.workspace)
        }
    }

    /// Whether this transaction may have left the repository changed.
    pub fn has_changed(&self) -> bool {
        self.effects().has_changed
    }

    pub(super) fn note_change(&self) {
        self.effects().has_changed = true;
    }

    /// The files of the work tree that it has changed.
    pub fn written_files(&self) -> Vec<RelPath> {
        self.effects().written_files.clone()
    }

    pub(super) fn note_files(&self, operation: &Operation) {
        let paths = operation.all::<FileSwap>().map(|step| step.path.clone());
        self.effects().written_files.extend(paths);
    }

    fn effects(&self) -> MutexGuard<'_, Effects> {
        self.effects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Journals what a shell command has done already. Returns its number.
    pub fn record_loss(&self, mut operation: Operation, is_told: bool) -> Result<u64> {
        operation.info.time = seconds_since_1970();
        operation.unpushed = Some(self.unpushed(&operation)?);
        // The same command may have had git prune some of the objects. The files' bytes are still worth having.
        operation.pack = self.pack_for_undo(&operation).unwrap_or_default();
        self.journal.put_loss(&self.writer, &operation, is_told)
    }

    /// Journals the operation and applies it, whole or not at all. Returns its number.
    pub fn perform(&self, mut operation: Operation) -> Result<u64> {
        let number = self.begin(&mut operation)?;
        self.uncancellable()
            .complete(number, &operation, &operation)?;
        Ok(number)
    }

    /// Applies a step that destroys nothing, and so has no place in the journal.
    pub fn add_checkpoint(&self, step: CheckpointSwap) -> Result<()> {
        let mut operation = Operation::default();
        operation.add(step);
        apply(&self.writer, self.root, &operation)
    }

    /// Runs a git command that may overwrite the files at `paths`, such as `git merge --abort`, and journals what it
    /// did to them. Their bytes are stored before it starts, so a kill loses none.
    pub fn observe<T>(
        &self,
        summary: String,
        paths: impl IntoIterator<Item = RelPath>,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<ObservedRun<T>> {
        let mut operation = Operation::new(summary);
        for path in paths {
            let before = self.root.raw(&path)?;
            if before.is_some() {
                operation.add(FileSwap {
                    path,
                    before,
                    after: None,
                });
            }
        }
        let head = self.writer.head()?;
        let mut pending = None;
        if !operation.is_empty() {
            operation.open_end = Some(OpenEnd::Files);
            pending = Some(self.begin(&mut operation)?);
        }
        self.note_change();
        let result = run();

        let transaction = self.uncancellable();
        let mut number = None;
        if let Some(pending) = pending {
            let closed = transaction.close_with_files(pending, operation);
            number = closed.map_err(|error| {
                after_a_change(
                    error,
                    "Git has run, and the next write journals what it did.",
                )
            })?;
        }
        let mut changes = Vec::new();
        if let Some(number) = number {
            changes.push(format!(
                "Git had changed files by then. Undoing operation {number} brings them back."
            ));
        }
        if result.is_err()
            && let Ok(Some(now)) = transaction.writer.head()
            && head.as_ref() != Some(&now)
        {
            changes.push(format!("Git had moved HEAD to {} by then.", now.short()));
        }
        Ok(ObservedRun {
            result: result.map_err(|error| error.with_notes(changes)),
            operation: number,
        })
    }

    /// Ends a pending operation whose files afterwards are whatever is on disk now. Returns its number if any changed.
    pub(super) fn close_with_files(
        &self,
        number: u64,
        mut operation: Operation,
    ) -> Result<Option<u64>> {
        operation.open_end = None;
        for step in operation.all_mut::<FileSwap>() {
            step.after = self.root.raw(&step.path)?;
        }
        operation.retain(|step: &FileSwap| step.before != step.after);
        if operation.is_empty() {
            self.journal.abandon(number);
            return Ok(None);
        }
        self.note_files(&operation);
        self.journal.put_pending(&self.writer, number, &operation)?;
        self.journal.finish(number);
        Ok(Some(number))
    }

    /// Checks the operation against the index, and journals it as pending. Returns its number.
    pub(super) fn begin(&self, operation: &mut Operation) -> Result<u64> {
        self.writer.control().report("Writing");
        let (unpushed, pack) = thread::scope(|scope| {
            let pack = scope.spawn(|| self.pack_for_undo(operation));
            let checked = check_index(&self.writer, self.root, operation);
            (checked.and_then(|()| self.unpushed(operation)), pack.join())
        });
        operation.unpushed = Some(unpushed?);
        operation.pack = pack.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        operation.info.time = seconds_since_1970();
        operation.info.conversation = self.workspace.conversation().cloned();
        let number = self.journal.next_number();
        self.writer.control().check()?;
        self.journal.put_pending(&self.writer, number, operation)?;
        Ok(number)
    }

    /// Applies the steps of a pending operation that are still `due`. If one fails, rolls the whole operation back.
    pub(super) fn complete(
        &self,
        number: u64,
        operation: &Operation,
        due: &Operation,
    ) -> Result<()> {
        let Err(error) = apply(&self.writer, self.root, due) else {
            self.journal.finish(number);
            self.note_change();
            self.note_files(operation);
            return Ok(());
        };
        let Err(cause) = self.roll_back(operation) else {
            self.journal.abandon(number);
            return Err(error);
        };
        self.journal.mark_failed(number);
        Err(self.left_half_done(operation, error, &cause))
    }

    /// Reverses those of the operation's steps that were applied.
    pub(super) fn roll_back(&self, operation: &Operation) -> Result<()> {
        let mut back = operation.clone().reversed();
        back.info.summary = format!("roll back {}", operation.info.summary);
        let standing = Standing::of(&self.writer, self.root, &back)?;
        apply(&self.writer, self.root, &standing.due_part(&back))
    }

    /// Adds to the `error` of a write what it has left changed, since rolling back failed with `cause`.
    fn left_half_done(&self, operation: &Operation, error: Error, cause: &Error) -> Error {
        let back = operation.clone().reversed();
        let (verb, changed) = match Standing::of(&self.writer, self.root, &back) {
            Ok(standing) => ("Left changed", standing.due_part(&back)),
            Err(_) => ("Perhaps left changed", back),
        };
        if changed.is_empty() {
            return error;
        }
        self.note_change();
        // The list may be cut, and a moved branch matters most.
        let mut steps: Vec<_> = changed.steps.iter().collect();
        steps
            .sort_by_key(|step| !matches!(step, OperationStep::Branch(_) | OperationStep::Head(_)));
        let targets = some_of(steps.into_iter().map(OperationStep::target));
        after_a_change(
            error,
            &format!("Rolling back failed too: {cause}\n{verb}: {targets}."),
        )
    }

    /// Waits until nobody holds the index, so that hooks do not run for a commit that cannot land.
    pub(super) fn await_index(&self) -> Result<()> {
        waiting("the index", || Ok(self.writer.try_index()))
    }

    /// The value of [`Operation::unpushed`].
    fn unpushed(&self, operation: &Operation) -> Result<Vec<Oid>> {
        let mut oldest = Vec::new();
        for step in operation.all::<BranchMove>() {
            if let Some(tip) = &step.after {
                oldest.extend(self.writer.oldest_unpushed(tip, step.before.as_ref())?);
            }
        }
        Ok(oldest)
    }

    /// Packs the objects that an undo will need, and that `git gc` may by then have pruned.
    pub(super) fn pack_for_undo(&self, operation: &Operation) -> Result<Vec<u8>> {
        // The entry is written again once the commits are known.
        if let Some(OpenEnd::Commits(_)) = operation.open_end {
            return Ok(Vec::new());
        }
        let mut wanted = Vec::new();
        let mut blobs: Vec<&TreeEntry> = Vec::new();
        for step in &operation.steps {
            match step {
                // A partial clone may lack the blob of an entry that is not checked out.
                OperationStep::Entry(step) if !step.is_sparse => blobs.extend(&step.swap.before),
                OperationStep::Stages(step) => blobs.extend(step.before.entries()),
                OperationStep::Branch(step) => wanted.extend(&step.before),
                OperationStep::Head(step) => wanted.extend(step.before.tip()),
                OperationStep::Stash(step) if !step.is_added => wanted.push(&step.commit),
                _ => {}
            }
        }
        let known = if wanted.is_empty() {
            Vec::new()
        } else {
            self.tips_afterwards(operation)?
        };
        blobs.retain(|entry| entry.mode != Mode::Submodule);
        wanted.extend(blobs.into_iter().map(|entry| &entry.oid));
        wanted.retain(|oid| !operation.reachable.contains(oid) && !known.contains(oid));
        self.writer.pack(&wanted, &known)
    }

    /// Commits that a branch or HEAD keeps alive after the operation. What they reach needs no copy.
    fn tips_afterwards(&self, operation: &Operation) -> Result<Vec<Oid>> {
        let mut tips = Vec::new();
        for step in operation.all::<BranchMove>() {
            tips.extend(step.after.clone());
        }
        for step in operation.all::<HeadMove>() {
            tips.extend(step.after.tip().cloned());
            if let HeadPlace::Branch { tip, .. } = &step.before {
                tips.push(tip.clone());
            }
        }
        let moves_head = operation.all::<BranchMove>().any(|step| step.checked_out);
        if tips.is_empty() && !moves_head {
            tips.extend(self.writer.head()?);
        }
        Ok(tips)
    }
}

fn seconds_since_1970() -> u64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed();
    elapsed.unwrap_or_default().as_secs()
}
