//! Undoing and redoing, each itself an operation of the journal.

use std::collections::HashSet;

use super::outcome::Outcome;
use super::select::Selected;
use super::session::Session;
use super::stack::check_idle;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{count, some_of};
use crate::change::write::journal::Journal;
use crate::change::write::merging::merge_files;
use crate::change::write::operation::{Operation, OperationInfo, UndoLink};
use crate::change::write::transaction::STOP;
use crate::git::{Comparison, Repo, short_name};
use crate::source::Root;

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
        let heading = journal
            .heading(operation)
            .unwrap_or_else(|_| OperationInfo {
                summary: "(damaged, or from a newer morsel)".to_owned(),
                ..OperationInfo::default()
            });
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

/// Takes back an operation: the one named, or else the latest whose changes are in place. With `paths`,
/// only those files of it.
pub(crate) fn undo(session: &Session, number: Option<u64>, paths: &[RelPath]) -> Result<Outcome> {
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
        let mut operation = Operation {
            heading,
            ..done.reversed()
        };
        let Some(transaction) = attempt.transaction else {
            return Ok(());
        };
        check_branch(attempt.repo, &operation)?;
        let undone_already = undone_already(&journal, number, &operation);
        if !paths.is_empty() {
            keep_only(&mut operation, number, paths)?;
            if operation.heading.undo.is_none() {
                attempt.outcome.undone = Some((
                    number,
                    format!(
                        "only its {}",
                        some_of(operation.files.iter().map(|swap| &swap.path))
                    ),
                ));
            }
        }
        check_unmerged(attempt.repo, &operation)?;
        if undone_already.is_none() {
            merge_later_edits(attempt.root, &mut operation)?;
        }
        if operation.is_empty() {
            let message = format!("The files are as they were before operation {number} already.");
            return Err(
                ErrorKind::Conflict.error(message, "Name an earlier operation; `list` shows them.")
            );
        }
        if let Some(part) = transaction.standing(operation.clone())?.other {
            return Err(
                undone_already.unwrap_or_else(|| overtaken(&journal, number, &operation, &part))
            );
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
        let branches = operation.branch.iter().chain(&operation.others);
        let left = operation.switch.iter().map(|switch| &switch.at);
        for tip in branches.flat_map(|branch| &branch.after).chain(left) {
            if !attempt.repo.is_connected(tip)? {
                let message = format!(
                    "Git has collected commits that {} builds on, so it cannot be put back.",
                    tip.short()
                );
                return Err(ErrorKind::Conflict.error(message, "Make the change again."));
            }
        }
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

/// Narrows the undoing of a discard to some files. The rest stay discarded, so it counts as a write of its own.
fn keep_only(undoing: &mut Operation, number: u64, paths: &[RelPath]) -> Result<()> {
    if undoing.parts() > undoing.files.len() {
        let message = format!(
            "Operation {number} changed the index or a branch, and is taken back only whole."
        );
        return Err(Error::invalid(
            message,
            "`paths` is for a discard. Leave it out.",
        ));
    }
    let covered: HashSet<_> = undoing
        .files
        .iter()
        .flat_map(|swap| swap.path.and_folders())
        .collect();
    if let Some(idle) = paths.iter().find(|path| !covered.contains(path)) {
        let hint = format!(
            "It changed {}.",
            some_of(undoing.files.iter().map(|swap| &swap.path))
        );
        return Err(
            ErrorKind::NotFound.error(format!("Operation {number} did not change {idle}."), hint)
        );
    }
    let (wanted, all) = (PathSet::new(paths), undoing.files.len());
    undoing.files.retain(|swap| wanted.has(&swap.path));
    if undoing.files.len() < all {
        undoing.heading.undo = None;
        undoing.heading.summary = format!(
            "restore {} of operation {number}",
            count(undoing.files.len(), "file")
        );
    }
    Ok(())
}

/// Has each file keep the edits that it got since, where they are to other lines. Those that clash stay as planned.
fn merge_later_edits(root: &Root, undoing: &mut Operation) -> Result<()> {
    for swap in &mut undoing.files {
        let now = root.raw(&swap.path)?;
        if now == swap.after {
            swap.before = now;
        } else if now != swap.before
            && let (Some(base), Some(edited), Some(restored)) = (&swap.before, &now, &swap.after)
            && let Some(merged) = merge_files([base, edited, restored])
        {
            (swap.before, swap.after) = (now, Some(merged));
        }
    }
    undoing.files.retain(|swap| swap.before != swap.after);
    Ok(())
}

/// The error for an operation that the journal has taken back before. `undoing` is what would have been done.
fn undone_already(journal: &Journal, number: u64, undoing: &Operation) -> Option<Error> {
    let wanted = undoing.heading.effect(number);
    let later = journal
        .done()
        .into_iter()
        .take_while(|later| *later > wanted.origin);
    let mut undos = later.filter_map(|later| Some((later, journal.heading(later).ok()?.undo?)));
    let (later, latest) = undos.find(|(_, undo)| undo.origin == wanted.origin)?;
    let message = format!("Operation {number} was undone already, by operation {later}.");
    (latest.redoes == wanted.redoes)
        .then(|| ErrorKind::Conflict.error(message, "Name that one to redo it."))
}

/// The error for an operation whose `part` is no longer as it left it.
fn overtaken(journal: &Journal, number: u64, undoing: &Operation, part: &str) -> Error {
    let (message, hint) = match part {
        STOP => (
            format!(
                "Operation {number} was made while git was stopped. Git has gone on or given up since, and undo cannot take that back."
            ),
            "`git reflog` has the commit from before the merge or rebase.",
        ),
        _ => (
            format!("{part} has changed since operation {number}, and undoing it would lose that."),
            "If morsel made that change, undo it first; git_undo with `list` shows its writes.",
        ),
    };
    let mut hint = hint.to_owned();
    if undoing.files.len() > 1 {
        hint += " Given `paths`, it brings back only those files.";
    }
    if !undoing.files.is_empty() {
        hint += &format!(
            " The earlier bytes are kept in {}.",
            journal.done_path(number).display()
        );
    }
    ErrorKind::Conflict.error(message, hint)
}

/// Older bytes in a file that git has left unmerged since would be taken for that conflict.
fn check_unmerged(repo: &Repo, undoing: &Operation) -> Result<()> {
    if undoing.files.is_empty()
        || !undoing.conflicts.is_empty()
        || repo.operation_in_progress()?.is_none()
    {
        return Ok(());
    }
    let unmerged: HashSet<_> = repo
        .unmerged()?
        .iter()
        .filter_map(|entry| repo.root_path(entry.path.as_bytes()))
        .collect();
    match undoing
        .files
        .iter()
        .find(|swap| unmerged.contains(&swap.path))
    {
        Some(swap) => Err(ErrorKind::Conflict.error(
            format!("{} has a new merge conflict.", swap.path),
            "Settle it first. `paths` brings back the other files.",
        )),
        None => Ok(()),
    }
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
    for other in &operation.others {
        repo.check_movable(&other.name)?;
    }
    let Some(branch) = &operation.branch else {
        return Ok(());
    };
    let name = if branch.name == "HEAD" {
        "The detached HEAD"
    } else {
        short_name(&branch.name)
    };
    if let Some(switch) = &operation.switch {
        repo.check_movable(&switch.from)?;
        check_idle(repo)?;
    } else if branch.checked_out != (repo.current_ref()? == branch.name) {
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
    match repo
        .merge_in_progress()?
        .filter(|_| branch.checked_out && !concludes_it)
    {
        Some(merge) => Err(ErrorKind::Conflict.error(
            format!("A {merge} is in progress."),
            "Finish or abort it first.",
        )),
        None => Ok(()),
    }
}
