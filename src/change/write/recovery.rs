//! Deals with a write that a kill or a crash cut short, or that failed and could not be rolled back.
//!
//! It acts only on the state that the write left. If anything has moved since, it changes nothing, and journals the
//! steps that were applied, so that they can be undone.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::apply::{apply, files_in_order};
use super::check::Standing;
use super::commits::reflog::SeriesLog;
use super::journal::{EntryState, JournalEntry};
use super::operation::{Committing, OpenEnd, Operation};
use super::step::{BranchMove, EntrySwap, FileSwap, HeadMove};
use super::transaction::Transaction;
use crate::base::error::{ErrorKind, Result};
use crate::git::short_name;

/// An unfinished operation, divided by what the repository shows of each step.
struct Division {
    /// The steps that are in their state before.
    due: Operation,
    /// The steps that are in their state after.
    done: Operation,
    /// Whether some step is in neither, since another program has changed its target.
    has_moved_on: bool,
}

impl Transaction<'_> {
    /// Puts right the unfinished operation, if there is one, and returns a sentence on what became of it.
    pub fn recover(&self) -> Result<Option<String>> {
        let Some(unfinished) = self.journal.unfinished() else {
            return Ok(None);
        };
        let operation = match self.journal.read(unfinished.number) {
            Err(error) if error.kind() == ErrorKind::Io => {
                self.journal.finish(unfinished.number);
                let note = format!("An interrupted write was left as it was. {error}");
                return Ok(Some(note));
            }
            read => read?,
        };
        let name = format!("An interrupted write ({})", operation.info.summary);
        match self.put_right(unfinished, operation) {
            Ok(fate) => Ok(Some(format!("{name} {fate}."))),
            Err(error) => {
                let path = self.journal.path(unfinished.number, unfinished.state);
                Err(error.kind().error(
                    format!("{name} could not be put right. {error}"),
                    format!(
                        "Mend the cause, then call again. To give it up, remove {}.",
                        path.display()
                    ),
                ))
            }
        }
    }

    /// Returns the end of the sentence that begins "An interrupted write".
    fn put_right(&self, unfinished: JournalEntry, mut operation: Operation) -> Result<String> {
        for step in operation.all::<FileSwap>() {
            self.root.remove_leftover(&self.writer, &step.path);
        }
        match operation.open_end.take() {
            None => self.settle(unfinished, operation),
            Some(OpenEnd::Commits(committing)) => {
                self.recover_commits(unfinished, operation, &committing)
            }
            Some(OpenEnd::Files) => match self.close_with_files(unfinished.number, operation)? {
                Some(number) => Ok(format!(
                    "had started git. Undoing operation {number} brings back the files from before it"
                )),
                None => Ok("had changed no file".to_owned()),
            },
        }
    }

    /// Finds in the reflog how far a series of commits got. A complete series is finished, and any other rolled back.
    fn recover_commits(
        &self,
        unfinished: JournalEntry,
        mut operation: Operation,
        committing: &Committing,
    ) -> Result<String> {
        let number = unfinished.number;
        let Some(planned) = operation.all::<BranchMove>().next().cloned() else {
            return self.settle(unfinished, operation);
        };
        let log = SeriesLog::read(&self.writer, &planned, committing)?;
        let Some(last) = log.last_made() else {
            self.journal.abandon(number);
            return Ok("had made no commit".to_owned());
        };
        let mut branch = BranchMove {
            after: Some(last.clone()),
            ..planned.clone()
        };
        let name = short_name(&branch.name).to_owned();
        let tip = last.short();
        if self.writer.find_commit(&branch.name)? != branch.after {
            self.journal.abandon(number);
            return Ok(format!(
                "had made {tip}. {name} has moved since, so nothing was changed"
            ));
        }
        if log.is_complete() && !committing.lacks_steps && unfinished.state == EntryState::Pending {
            operation.retain(|step: &BranchMove| step.name != branch.name);
            operation.add(branch);
            return self.settle(unfinished, operation);
        }

        // The roll-back is an operation of its own, so that the commits can be had again.
        branch.before = log.start_of_last_run();
        let partial = Operation {
            info: operation.info,
            steps: vec![branch.into()],
            ..Operation::default()
        };
        let mut back = partial.clone().reversed();
        back.info = partial.info.of_undoing(number);
        let reason = self.why_branches_stay(&back)?;
        self.record(number, partial)?;
        if let Some(reason) = reason {
            return Ok(format!(
                "left {name} at {tip}, part of the way, as operation {number}. It stays there, since {reason}"
            ));
        }
        let back = self.perform(back)?;
        Ok(format!(
            "was rolled back first: {name} was at {tip}, and undoing operation {back} puts it there again"
        ))
    }

    /// Finishes an operation that was killed, and rolls back one whose caller was told that it failed.
    fn settle(&self, unfinished: JournalEntry, operation: Operation) -> Result<String> {
        let number = unfinished.number;
        let division = self.divide(&operation)?;
        if division.done.is_empty() && !division.has_moved_on {
            self.journal.abandon(number);
            return Ok("had changed nothing".to_owned());
        }
        if let Some(reason) = self.why_it_stays(unfinished, &operation, &division)? {
            let mut fate = format!("was left as it was, since {reason}");
            if let Some(number) = self.record_parts(number, &operation, division)? {
                fate += &format!(". Undoing operation {number} takes back what it had done");
            }
            return Ok(fate);
        }
        if unfinished.state == EntryState::Pending {
            self.store_again(number, operation.clone())?;
            if apply(&self.writer, self.root, &division.due).is_ok() {
                self.journal.finish(number);
                return Ok(format!("was finished first, as operation {number}"));
            }
        }
        self.writer.unpack(&operation.pack)?;
        self.roll_back(&operation)?;
        self.journal.abandon(number);
        Ok("was rolled back first".to_owned())
    }

    fn divide(&self, operation: &Operation) -> Result<Division> {
        let forwards = Standing::of(&self.writer, self.root, operation)?;
        let backwards = Standing::of(&self.writer, self.root, &operation.clone().reversed())?;
        let mut positions = 0..operation.steps.len();
        Ok(Division {
            due: forwards.due_part(operation),
            done: backwards.due_part(operation),
            has_moved_on: positions.any(|at| !forwards.is_due(at) && !backwards.is_due(at)),
        })
    }

    /// The reason, if there is one, why changing the repository any further could surprise its user.
    fn why_it_stays(
        &self,
        unfinished: JournalEntry,
        operation: &Operation,
        division: &Division,
    ) -> Result<Option<String>> {
        if division.has_moved_on {
            return Ok(Some("something that it concerns has changed".to_owned()));
        }
        let is_rolled_back = unfinished.state == EntryState::Failed;
        let to_apply = if is_rolled_back {
            &division.done.clone().reversed()
        } else {
            &division.due
        };
        if to_apply.is_empty() {
            return Ok(None);
        }
        // An operation that changes the index has made it newer itself.
        let entry = self.journal.path(unfinished.number, unfinished.state);
        if operation.has::<FileSwap>()
            && !operation.has::<EntrySwap>()
            && !is_rolled_back
            && is_newer(&self.writer.index_path(), &entry)
        {
            return Ok(Some("git has been used".to_owned()));
        }
        if !operation.has::<HeadMove>() && !self.has_same_branch_checked_out(operation)? {
            return Ok(Some("another branch is checked out".to_owned()));
        }
        self.why_branches_stay(to_apply)
    }

    /// The reason, if there is one, why the operation's branches must not be moved any more.
    fn why_branches_stay(&self, operation: &Operation) -> Result<Option<String>> {
        if !operation.has::<HeadMove>() && !self.has_same_branch_checked_out(operation)? {
            return Ok(Some("another branch is checked out".to_owned()));
        }
        for branch in operation.all::<BranchMove>() {
            if self.writer.check_movable(&branch.name).is_err() || self.writer.stopped()?.is_some()
            {
                return Ok(Some("the branch is in use".to_owned()));
            }
            if let Some(tip) = &branch.before
                && let Some(remote) = self.writer.published_on(tip)?
            {
                return Ok(Some(format!("{remote} has it")));
            }
            if let Some(tip) = &branch.after
                && !self.writer.is_connected(tip)?
            {
                return Ok(Some("git has collected its commits".to_owned()));
            }
        }
        Ok(None)
    }

    /// Whether each of the operation's branches is checked out now if and only if it was then.
    fn has_same_branch_checked_out(&self, operation: &Operation) -> Result<bool> {
        if !operation.has::<BranchMove>() {
            return Ok(true);
        }
        let current = self.writer.current_ref()?;
        let mut branches = operation.all::<BranchMove>();
        Ok(branches.all(|branch| branch.checked_out == (branch.name == current)))
    }

    /// Journals the steps that were applied, and returns the number of the operation that has them.
    ///
    /// A file that is in neither of its states was edited since. Files are written in order, so the write had reached
    /// it unless an earlier one is still due. Its earlier bytes may have no other copy, so such files are journalled
    /// too, as an operation of their own that does not block the undo of the rest.
    fn record_parts(
        &self,
        number: u64,
        operation: &Operation,
        division: Division,
    ) -> Result<Option<u64>> {
        let paths = |part: &Operation| -> HashSet<_> {
            let files = part.all::<FileSwap>();
            files.map(|step| step.path.clone()).collect()
        };
        let done_paths = paths(&division.done);
        let due_paths = paths(&division.due);
        let mut edited = Operation {
            info: operation.info.clone(),
            ..Operation::default()
        };
        for step in files_in_order(operation) {
            if due_paths.contains(&step.path) {
                break;
            }
            if !done_paths.contains(&step.path) {
                edited.add(step.clone());
            }
        }
        let mut last = None;
        for part in [edited, division.done] {
            if !part.is_empty() {
                let next = if last.is_none() {
                    number
                } else {
                    self.journal.next_number()
                };
                self.record(next, part)?;
                last = Some(next);
            }
        }
        self.journal.abandon(number);
        Ok(last)
    }

    /// Journals an operation that has been applied.
    fn record(&self, number: u64, operation: Operation) -> Result<()> {
        self.store_again(number, operation)?;
        self.journal.finish(number);
        Ok(())
    }

    /// Writes the pending entry anew, with the objects that an undo will need.
    fn store_again(&self, number: u64, mut operation: Operation) -> Result<()> {
        // If git has pruned some of them already, the old pack is the better one.
        if let Ok(pack) = self.pack_for_undo(&operation) {
            operation.pack = pack;
        }
        self.journal.put_pending(&self.writer, number, &operation)
    }
}

fn is_newer(file: &Path, than: &Path) -> bool {
    let written = |path| fs::metadata(path).and_then(|found| found.modified()).ok();
    written(file) > written(than)
}
