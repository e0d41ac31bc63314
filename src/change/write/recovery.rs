//! Deals with a write that a kill or a crash cut short.
//!
//! It acts only on the state that the write left. If anything has moved since, it changes nothing. Either way, what
//! was done is in the journal afterwards, and can be undone.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::commits;
use super::operation::{BranchMove, Committing, Operation, OperationInfo, UndoLink};
use super::transaction::{Transaction, pack};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::git::short_name;

impl Transaction<'_> {
    /// Puts right an operation that was cut short, and says what became of it.
    pub fn recover(&self) -> Result<Option<String>> {
        let Some(number) = self.journal.pending() else {
            return Ok(None);
        };
        let mut operation = match self.journal.read(number) {
            Err(error) if error.kind() == ErrorKind::Io => {
                self.journal.finish(number);
                return Ok(Some(format!(
                    "An interrupted write was left as it was. {error}"
                )));
            }
            read => read?,
        };
        let name = format!("An interrupted write ({})", operation.heading.summary);
        let stuck = |error: Error| Error {
            message: message!("{} could not be put right. {}", name, error.message),
            hint: message!(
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
        let committing = operation
            .branch
            .as_mut()
            .and_then(|branch| Some((branch.committing.take()?, branch.clone())));
        let fate = match committing {
            Some((committing, branch)) => {
                self.recover_commits(number, operation, branch, &committing)
            }
            None => self.finish_or_leave(number, operation),
        };
        Ok(Some(format!("{name} {}.", fate.map_err(stuck)?)))
    }

    fn recover_commits(
        &self,
        number: u64,
        mut operation: Operation,
        mut branch: BranchMove,
        committing: &Committing,
    ) -> Result<String> {
        let Some((made, is_complete)) = commits::last_made(&self.writer, &branch, committing)?
        else {
            self.journal.abandon(number);
            return Ok("had made no commit".to_owned());
        };
        let name = short_name(&branch.name).to_owned();
        if self.writer.find_commit(&branch.name)?.as_ref() != Some(&made) {
            self.journal.abandon(number);
            return Ok(format!(
                "had made {}. {name} has moved since, so nothing was changed",
                made.short()
            ));
        }
        branch.after = Some(made.clone());
        if is_complete {
            operation.branch = Some(branch);
            return self.finish_or_leave(number, operation);
        }
        branch.before = commits::start_of(&self.writer, &branch, committing)?;
        let mut partial = Operation {
            heading: operation.heading,
            ..Operation::default()
        };
        partial.branch = Some(branch.clone());
        let moved_on = self.why_branch_stays(&BranchMove {
            before: Some(made.clone()),
            after: branch.before.clone(),
            ..branch
        })?;
        self.record(number, partial.clone())?;
        if let Some(reason) = moved_on {
            return Ok(format!(
                "left {name} at {}, part of the way, as operation {number}. It stays there, since {reason}",
                made.short()
            ));
        }
        let summary = format!("undo {number}: {}", partial.heading.summary);
        let heading = OperationInfo {
            summary,
            time: 0,
            undo: Some(UndoLink {
                origin: number,
                redoes: false,
            }),
        };
        let back = self.perform(Operation {
            heading,
            ..partial.reversed()
        })?;
        Ok(format!(
            "was rolled back first: {name} was at {}, and undoing operation {back} puts it there again",
            made.short()
        ))
    }

    fn finish_or_leave(&self, number: u64, operation: Operation) -> Result<String> {
        let forwards = self.standing(operation.clone())?;
        let done = self.standing(operation.clone().reversed())?.due.reversed();
        if done.is_empty() && forwards.other.is_none() {
            self.journal.abandon(number);
            return Ok("had changed nothing".to_owned());
        }
        let is_accounted_for = forwards.due.parts() + done.parts() >= operation.parts();
        let moved_on = match &operation.branch {
            _ if !is_accounted_for => Some("something that it concerns has changed".to_owned()),
            _ if forwards.due.is_empty() => None,
            // A write that changes the index has made it newer itself.
            _ if !operation.files.is_empty()
                && operation.index.is_empty()
                && is_newer(
                    &self.writer.index_path(),
                    &self.journal.pending_path(number),
                ) =>
            {
                Some("git has been used".to_owned())
            }
            Some(branch) if forwards.due.branch.is_some() => self.why_branch_stays(branch)?,
            Some(branch) if !self.is_still_in_place(branch)? => {
                Some("another branch is checked out".to_owned())
            }
            _ => None,
        };
        if moved_on.is_none() {
            self.keep(number, operation.clone())?;
            if self.advance(&forwards.due).is_ok() {
                self.journal.finish(number);
                return Ok(format!("was finished first, as operation {number}"));
            }
            self.advance(&self.standing(operation.reversed())?.due)?;
            self.journal.abandon(number);
            return Ok("was rolled back first".to_owned());
        }
        let kept = self.record_parts(number, operation, done, &forwards.due)?;
        let kept =
            kept.map(|number| format!(". Undoing operation {number} takes back what it had done"));
        Ok(format!(
            "was left as it was, since {}{}",
            moved_on.unwrap_or_default(),
            kept.unwrap_or_default()
        ))
    }

    /// Journals the parts that were done. Files are written in order, so one that was edited since had been reached
    /// unless an earlier one is still due. Its earlier bytes may have no other copy, so they are kept, apart.
    fn record_parts(
        &self,
        number: u64,
        mut operation: Operation,
        done: Operation,
        due: &Operation,
    ) -> Result<Option<u64>> {
        let paths = |part: &Operation| {
            part.files
                .iter()
                .map(|swap| swap.path.clone())
                .collect::<HashSet<_>>()
        };
        let (done_paths, due_paths) = (paths(&done), paths(due));
        operation.files.sort_by_key(|swap| swap.after.is_some());
        let reached = operation
            .files
            .into_iter()
            .take_while(|swap| !due_paths.contains(&swap.path));
        let files = reached
            .filter(|swap| !done_paths.contains(&swap.path))
            .collect();
        let edited = Operation {
            heading: operation.heading,
            files,
            ..Operation::default()
        };
        let mut last = None;
        for (number, part) in
            (number..).zip([edited, done].into_iter().filter(|part| !part.is_empty()))
        {
            self.record(number, part)?;
            last = Some(number);
        }
        self.journal.abandon(number);
        Ok(last)
    }

    /// Why the branch must not be moved as planned any more.
    fn why_branch_stays(&self, branch: &BranchMove) -> Result<Option<String>> {
        if !self.is_still_in_place(branch)? {
            return Ok(Some("another branch is checked out".to_owned()));
        }
        if self.writer.check_movable(&branch.name).is_err()
            || self.writer.operation_in_progress()?.is_some()
        {
            return Ok(Some("the branch is in use".to_owned()));
        }
        if let Some(tip) = &branch.before
            && let Some(remote) = self.writer.published_on(tip)?
        {
            return Ok(Some(format!("{remote} has it")));
        }
        let is_whole = branch
            .after
            .as_ref()
            .map_or(Ok(true), |commit| self.writer.is_connected(commit))?;
        Ok((!is_whole).then(|| "git has collected its commits".to_owned()))
    }

    fn is_still_in_place(&self, branch: &BranchMove) -> Result<bool> {
        Ok(branch.checked_out == (self.writer.current_ref()? == branch.name))
    }

    fn record(&self, number: u64, operation: Operation) -> Result<()> {
        self.keep(number, operation)
            .map(|()| self.journal.finish(number))
    }

    /// Writes the pending entry anew, with the objects that an undo will need.
    fn keep(&self, number: u64, mut operation: Operation) -> Result<()> {
        operation.pack = pack(&self.writer, &operation).unwrap_or(operation.pack);
        self.journal.begin(number, &operation)
    }
}

fn is_newer(file: &Path, than: &Path) -> bool {
    let written = |path| {
        fs::metadata(path)
            .and_then(|metadata| metadata.modified())
            .ok()
    };
    written(file) > written(than)
}
