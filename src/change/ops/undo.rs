//! Undoing and redoing, each itself an operation of the journal.

use std::collections::HashSet;

use super::commit::merge_in_progress;
use super::outcome::Outcome;
use super::select::Selected;
use super::session::Session;
use crate::base::error::{Error, ErrorKind, Result};
use crate::change::write::journal::Journal;
use crate::change::write::operation::{Operation, OperationInfo, UndoLink};
use crate::git::{Comparison, Repo, short_name};

/// One line of the journal's list.
pub(crate) struct LoggedOperation {
    pub operation: u64,
    pub summary: String,
    /// Seconds since 1970.
    pub time: u64,
    pub undone: bool,
}

impl OperationInfo {
    /// Which change this is about, and whether it puts that change in place.
    fn effect(&self, number: u64) -> UndoLink {
        self.undo.unwrap_or(UndoLink {
            origin: number,
            redoes: true,
        })
    }
}

/// The operations that are kept, the newest first.
pub(crate) fn log(repo: &Repo) -> Result<Vec<LoggedOperation>> {
    let journal = Journal::new(repo);
    let mut in_place = std::collections::HashMap::new();
    let lines = journal.done().into_iter().map(|operation| {
        let heading = journal.heading(operation)?;
        let UndoLink { origin, redoes } = heading.effect(operation);
        let undone = *in_place.entry(origin).or_insert(redoes) != redoes;
        Ok(LoggedOperation {
            operation,
            summary: heading.summary,
            time: heading.time,
            undone,
        })
    });
    lines.collect()
}

/// Takes back an operation: the one named, or else the latest whose changes are in place.
pub(crate) fn undo(session: &Session, number: Option<u64>) -> Result<Outcome> {
    session.run(|attempt| {
        let journal = Journal::new(attempt.repo);
        let number = find(&journal, number)?;
        let done = journal.read(number)?;
        let UndoLink { origin, redoes } = done.heading.effect(number);
        attempt.outcome.undone = Some((number, done.heading.summary.clone()));
        let what = done
            .heading
            .undo
            .and_then(|_| done.heading.summary.split_once(": "))
            .map_or(&*done.heading.summary, |(_, what)| what);
        let summary = format!("{} {origin}: {what}", if redoes { "undo" } else { "redo" });
        let heading = OperationInfo {
            summary,
            time: 0,
            undo: Some(UndoLink {
                origin,
                redoes: !redoes,
            }),
        };
        let operation = Operation {
            heading,
            ..done.reversed()
        };
        let Some(transaction) = attempt.transaction else {
            return Ok(());
        };
        check_branch(attempt.repo, &operation)?;
        if let Some(part) = transaction.standing(operation.clone())?.other {
            return Err(overtaken(&journal, number, &operation, &part));
        }
        check_head(attempt.repo, number, &operation)?;
        if let Some(tip) = operation
            .branch
            .as_ref()
            .filter(|_| redoes)
            .and_then(|branch| branch.before.as_ref())
            && let Some(remote) = attempt.repo.published_on(tip)?
        {
            attempt
                .outcome
                .warnings
                .push(format!("{} is on {remote}, and stays there.", tip.short()));
        }
        transaction.writer.unpack(&operation.pack)?;
        let paths = operation
            .index
            .iter()
            .map(|swap| &swap.path)
            .chain(operation.files.iter().map(|swap| &swap.path));
        attempt.outcome.paths = paths.cloned().collect();
        let denied = attempt
            .outcome
            .paths
            .iter()
            .filter(|path| attempt.root.is_denied(path));
        attempt.outcome.warnings.extend(
            denied.map(|path| format!("{path} is on the deny list, and is part of this write.")),
        );
        let selected = Selected::of_outcome(attempt)?;
        attempt.outcome.operation = Some(transaction.perform(operation)?);
        selected.report_remaining(attempt);
        Ok(())
    })
}

fn find(journal: &Journal, number: Option<u64>) -> Result<u64> {
    let done = journal.done();
    if let Some(number) = number {
        let unknown = || {
            ErrorKind::NotFound.error(
                format!("The journal has no operation {number}."),
                "git_undo with `list` shows those it has.",
            )
        };
        return done.contains(&number).then_some(number).ok_or_else(unknown);
    }
    let mut seen = HashSet::new();
    for number in done {
        let UndoLink { origin, redoes } = journal.heading(number)?.effect(number);
        if seen.insert(origin) && redoes {
            return Ok(number);
        }
    }
    Err(ErrorKind::NotFound.error(
        "There is nothing left to undo.",
        "git_undo with `list` shows what can be redone.",
    ))
}

/// The error for an operation whose `part` is no longer as it left it. `undoing` is what would have been done.
fn overtaken(journal: &Journal, number: u64, undoing: &Operation, part: &str) -> Error {
    let wanted = undoing.heading.effect(number);
    let mut undos = journal
        .done()
        .into_iter()
        .filter_map(|later| Some((later, journal.heading(later).ok()?.undo?)));
    if let Some((later, latest)) = undos.find(|(_, undo)| undo.origin == wanted.origin)
        && latest.redoes == wanted.redoes
    {
        let message = format!("Operation {number} was undone already, by operation {later}.");
        return ErrorKind::Conflict.error(message, "Name that one to redo it.");
    }
    let mut hint =
        "If morsel made that change, undo it first; git_undo with `list` shows its writes."
            .to_owned();
    if !undoing.files.is_empty() {
        hint += &format!(
            " The earlier bytes are kept in {}.",
            journal.done_path(number).display()
        );
    }
    ErrorKind::Conflict.error(
        format!("{part} has changed since operation {number}, and undoing it would lose that."),
        hint,
    )
}

/// Taking back a staged change that has since been committed would stage its reverse.
fn check_head(repo: &Repo, number: u64, operation: &Operation) -> Result<()> {
    let Some(old) = operation.head.clone() else {
        return Ok(());
    };
    let new = repo.head()?.unwrap_or_else(|| repo.empty_tree());
    if new == old {
        return Ok(());
    }
    let paths: HashSet<_> = operation
        .index
        .iter()
        .map(|swap| repo.git_path(&swap.path))
        .collect();
    // If the old commit is gone, nothing shows that it is safe.
    let changed = repo.differing(&Comparison::Trees { old, new });
    if changed.is_ok_and(|changed| !changed.iter().any(|(path, _)| paths.contains(path))) {
        return Ok(());
    }
    let message = format!("The files of operation {number} have been committed since.");
    Err(ErrorKind::Conflict.error(message, "Take that commit back first."))
}

/// A branch moves together with the index that it had then, or with none.
fn check_branch(repo: &Repo, operation: &Operation) -> Result<()> {
    let Some(branch) = &operation.branch else {
        return Ok(());
    };
    let name = if branch.name == "HEAD" {
        "The detached HEAD"
    } else {
        short_name(&branch.name)
    };
    if branch.checked_out != (repo.current_ref()? == branch.name) {
        let (state, way) = if branch.checked_out {
            ("no longer", "back to")
        } else {
            ("now", "away from")
        };
        return Err(ErrorKind::Conflict.error(
            format!("{name} is {state} checked out."),
            format!("Switch {way} it, then undo."),
        ));
    }
    repo.check_movable(&branch.name)?;
    let concludes_it = operation.merge.iter().any(|file| file.before.is_some());
    match merge_in_progress(repo)?.filter(|_| branch.checked_out && !concludes_it) {
        Some(merge) => Err(ErrorKind::Conflict.error(
            format!("A {merge} is in progress."),
            "Finish or abort it first.",
        )),
        None => Ok(()),
    }
}
