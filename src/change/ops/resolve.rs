//! Settles the conflicts that git has left, and takes git's own step after them.

use std::collections::BTreeSet;

use super::outcome::Outcome;
use super::session::{Attempt, Session};
use super::stack::name;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{count, some_of};
use crate::change::errors::{changed_meanwhile, not_writable};
use crate::change::list::conflicts::ConflictedFile;
use crate::change::list::stopped::Merge;
use crate::change::plan::resolution::{
    Choice, ConflictRef, Resolution, Resolutions, Resolved, Settlement, settle, unmarked,
};
use crate::change::write::operation::Operation;
use crate::change::write::step::{FileSwap, StageSwap};
use crate::change::write::transaction::Transaction;
use crate::change::write::work_tree::{checkouts, with_mode};
use crate::git::{Mode, SequenceStep, Stages, TreeEntry};
use crate::outline::{Language, parses_cleanly};
use crate::patch::MergeSide;
use crate::source::{RawFile, RawKind, decode};

/// The outcome has the conflicts that are there afterwards. In a dry run those are the present ones.
pub(crate) fn resolve(
    session: &Session,
    given: &[Resolution],
    then: Option<SequenceStep>,
) -> Result<Outcome> {
    session.run(|attempt| {
        let merge = Merge::read(attempt.repo, attempt.root)?;
        let settled = settlements(&merge, given)?;
        check_step(&merge, &settled, then)?;
        for (file, settlement) in &settled {
            attempt
                .outcome
                .applied
                .extend(settlement.settled.iter().cloned());
            attempt.outcome.paths.push(file.path.clone());
            attempt
                .outcome
                .warnings
                .extend(no_longer_parses(file, settlement));
        }
        let Some(transaction) = attempt.transaction else {
            attempt.outcome.conflicts = merge;
            return Ok(());
        };
        if !settled.is_empty() {
            attempt.outcome.operation =
                Some(transaction.perform(operation(transaction, &settled)?)?);
        }
        if let Some(step) = then {
            let kept = attempt
                .outcome
                .operation
                .map(|number| format!("The resolutions are in place, as operation {number}."));
            // Git's step must never be tried twice.
            take_step(attempt, transaction, &merge, step).map_err(|error| {
                Error {
                    race: None,
                    ..error
                }
                .with_notes(kept)
            })?;
        }
        let now = Merge::read(&attempt.repo.uninterruptible(), attempt.root)?;
        if merge.is_stash && now.files.is_empty() {
            attempt.outcome.notes.push(format!(
                "{} is still there; `git stash drop` removes it.",
                merge.incoming.name
            ));
        }
        attempt.outcome.conflicts = now;
        Ok(())
    })
}

/// Takes the unmerged files at and below `paths` as they were edited, as `git add` does. None if there are none.
pub(super) fn as_edited(attempt: &mut Attempt, paths: &[RelPath]) -> Result<Option<Operation>> {
    let (mut merge, within) = (
        Merge::read(attempt.repo, attempt.root)?,
        PathSet::new(paths),
    );
    merge
        .files
        .retain(|file| file.members.iter().any(|member| within.has(&member.path)));
    // Nothing shows that anyone has looked at a conflict which never had markers.
    let is_unseen = |file: &&ConflictedFile| {
        file.text.is_none()
            && !file
                .members
                .iter()
                .any(|member| paths.contains(&member.path))
    };
    if let Some(file) = merge.files.iter().find(is_unseen) {
        return Err(not_writable(&file.path, "has a merge conflict"));
    }
    if merge.files.is_empty() {
        return Ok(None);
    }
    let all = Resolution {
        of: ConflictRef::Path(RelPath::default()),
        choice: Choice::WorkTree,
    };
    let settled = settlements(&merge, &[all])?;
    for (file, _) in &settled {
        attempt.outcome.applied.push(file.id.clone());
        attempt.outcome.paths.push(file.path.clone());
    }
    let operation = attempt
        .transaction
        .map(|transaction| operation(transaction, &settled));
    Ok(Some(operation.transpose()?.unwrap_or_default()))
}

type Settled<'a> = (&'a ConflictedFile, Settlement);

fn settlements<'a>(merge: &'a Merge, given: &[Resolution]) -> Result<Vec<Settled<'a>>> {
    let (mut resolutions, mut settled) = (Resolutions::new(given)?, Vec::new());
    for file in &merge.files {
        settled.extend(
            settle(file, &resolutions.choose(file, true))?.map(|settlement| (file, settlement)),
        );
    }
    let unused = resolutions.unused();
    if !unused.is_empty() {
        let hint = match merge.files.is_empty() {
            true => "There is no conflict.".to_owned(),
            false => format!("The present ones are {}.", names(merge.files.iter())),
        };
        return Err(
            ErrorKind::Stale.error(format!("No conflict has {}.", some_of(unused.iter())), hint)
        );
    }
    Ok(settled)
}

fn names<'a>(files: impl Iterator<Item = &'a ConflictedFile>) -> String {
    let of_file = |file: &'a ConflictedFile| {
        let ready = file
            .is_ready
            .then(|| format!("{} (ready: take `worktree`)", file.path));
        file.ids()
            .iter()
            .map(move |id| format!("{id} in {}", file.path))
            .chain(ready)
    };
    some_of(files.flat_map(of_file).collect::<Vec<_>>().iter())
}

/// Refuses, before anything is written, a step that git could not take.
fn check_step(merge: &Merge, settled: &[Settled], then: Option<SequenceStep>) -> Result<()> {
    let Some(step) = then else { return Ok(()) };
    let Some(stopped) = &merge.stopped else {
        return Err(Error::invalid(
            format!("Git is in no operation to {}.", step.name()),
            "Leave out `then`.",
        ));
    };
    if step == SequenceStep::Skip && stopped.command == "merge" {
        return Err(Error::invalid(
            "A merge has no commit to skip.",
            "Continue or abort it.",
        ));
    }
    if merge.outside > 0 {
        let message = format!(
            "{} outside the root.",
            count(merge.outside, "unmerged file")
        );
        return Err(
            ErrorKind::OutsideRoot.error(message, "Run morsel from the top of the work tree.")
        );
    }
    let done: BTreeSet<_> = settled
        .iter()
        .filter(|(_, settlement)| settlement.is_complete)
        .map(|(file, _)| &file.path)
        .collect();
    let left: Vec<_> = merge
        .files
        .iter()
        .filter(|file| !done.contains(&file.path))
        .collect();
    if step == SequenceStep::Continue && !left.is_empty() {
        let message = format!("Conflicts would be left in {}.", count(left.len(), "file"));
        return Err(ErrorKind::Conflict.error(
            message,
            format!(
                "Nothing was changed. Resolve all of {}.",
                names(left.into_iter())
            ),
        ));
    }
    Ok(())
}

fn no_longer_parses(file: &ConflictedFile, settlement: &Settlement) -> Option<String> {
    let ([(path, Resolved::Text(bytes, _))], true) =
        (&settlement.changes[..], settlement.is_complete)
    else {
        return None;
    };
    let parses =
        |bytes: &[u8]| parses_cleanly(Language::detect(path.as_bytes(), bytes)?, &decode(bytes)?);
    (!parses(bytes)? && parses(file.text.as_ref()?.version(MergeSide::Current).bytes())?)
        .then(|| format!("{path} no longer parses."))
}

fn operation(transaction: &Transaction, settled: &[Settled]) -> Result<Operation> {
    let (writer, root) = (&transaction.writer, transaction.root);
    let conflicts = settled
        .iter()
        .map(|(_, settlement)| settlement.settled.len().max(1))
        .sum();
    let place = some_of(settled.iter().map(|(file, _)| &file.path));
    let mut operation = Operation::new(format!(
        "resolve {} in {place}",
        count(conflicts, "conflict")
    ));
    let paths: Vec<_> = settled
        .iter()
        .flat_map(|(_, settlement)| &settlement.changes)
        .map(|(path, _)| path.clone())
        .collect();
    let (index, during) = (writer.stages(&paths)?, writer.merge_identity()?);
    let mut converted = writer.are_converted(paths.iter())?.into_iter();
    for (file, settlement) in settled {
        for (path, resolved) in &settlement.changes {
            let (before, stages) = (
                root.raw(path)?,
                index.get(path).cloned().unwrap_or_default(),
            );
            let rewrite = Rewrite {
                transaction,
                file,
                path,
                before: before.as_ref(),
                is_converted: converted.next() == Some(true),
            };
            let (after, entry) = rewrite.result(resolved, settlement.is_complete)?;
            // A file that takes the place of a folder takes that of its files, which the journal then keeps.
            let below = index.range(path..).take_while(|(other, _)| {
                entry.is_some() && other.as_bytes().starts_with(path.as_bytes())
            });
            for (other, stages) in
                below.filter(|(other, _)| other.is_within(path) && !paths.contains(other))
            {
                let (path, before) = (other.clone(), root.raw(other)?);
                operation.add_all(before.is_some().then(|| FileSwap {
                    path: path.clone(),
                    before,
                    after: None,
                }));
                operation.add(StageSwap {
                    path,
                    before: stages.clone(),
                    after: Stages::default(),
                    during: during.clone(),
                });
            }
            if before != after {
                operation.add(FileSwap {
                    path: path.clone(),
                    before,
                    after,
                });
            }
            let after: Stages = if settlement.is_complete {
                [entry, None, None, None]
            } else {
                stages.clone()
            };
            operation.add(StageSwap {
                path: path.clone(),
                before: stages,
                after,
                during: during.clone(),
            });
        }
    }
    Ok(operation)
}

/// One path on its way to what was chosen for it.
struct Rewrite<'a> {
    transaction: &'a Transaction<'a>,
    file: &'a ConflictedFile,
    path: &'a RelPath,
    before: Option<&'a RawFile>,
    /// Whether its bytes on disk differ from git's in more than their line endings.
    is_converted: bool,
}

/// What is to be on disk, and in the index.
type Rewritten = Result<(Option<RawFile>, Option<TreeEntry>)>;

impl Rewrite<'_> {
    fn result(&self, resolved: &Resolved, is_staged: bool) -> Rewritten {
        let writer = &self.transaction.writer;
        let stored = |bytes: &[u8], mode| -> Result<_> {
            Ok(TreeEntry {
                mode,
                oid: writer.store_blobs(&[bytes])?.remove(0),
            })
        };
        match resolved {
            Resolved::Entry(None) => Ok((None, None)),
            Resolved::Entry(Some(entry)) => self.checked_out(entry.clone()),
            Resolved::Unmarked(entry, side) => self.checked_out(stored(
                &unmarked(writer.objects()?.read(&entry.oid)?, *side),
                entry.mode,
            )?),
            Resolved::Text(bytes, side) => {
                let mode = self.file.mode_for(*side);
                let (Some(text), Some(before), false) =
                    (&self.file.text, self.before, self.is_converted)
                else {
                    return self.checked_out(stored(bytes, mode)?);
                };
                if before.bytes != text.text.bytes() {
                    return Err(changed_meanwhile(self.path));
                }
                let oid = is_staged
                    .then(|| writer.store_as(self.path, bytes))
                    .transpose()?;
                Ok((
                    Some(RawFile {
                        kind: with_mode(before.kind, mode),
                        bytes: bytes.clone(),
                    }),
                    oid.map(|oid| TreeEntry { mode, oid }),
                ))
            }
            Resolved::AsItIs => {
                let entry = match self.before {
                    None if self.transaction.root.has(self.path) => {
                        return Err(Error::invalid(
                            format!("{} is a folder on disk.", self.path),
                            "Take `current` or `incoming`.",
                        ));
                    }
                    None => None,
                    Some(RawFile {
                        kind: RawKind::Symlink,
                        bytes,
                    }) => Some(stored(bytes, Mode::Symlink)?),
                    Some(raw) => Some(TreeEntry {
                        mode: self.file.mode_for(None),
                        oid: writer.store_as(self.path, &raw.bytes)?,
                    }),
                };
                Ok((self.before.cloned(), entry))
            }
        }
    }

    fn checked_out(&self, entry: TreeEntry) -> Rewritten {
        let raw = checkouts(
            &self.transaction.writer,
            &[(self.path, Some(&entry), self.before)],
        )?
        .remove(0);
        Ok((raw, Some(entry)))
    }
}

fn take_step(
    attempt: &mut Attempt,
    transaction: &Transaction,
    merge: &Merge,
    step: SequenceStep,
) -> Result<()> {
    let writer = &transaction.writer;
    let Some(stopped) = &merge.stopped else {
        return Ok(());
    };
    // Skipping and aborting destroy edits, so those are journalled.
    let at_risk = match step {
        SequenceStep::Continue => BTreeSet::new(),
        SequenceStep::Skip | SequenceStep::Abort => writer.edited_since_head()?,
    };
    let identity = writer.merge_identity()?;
    let summary = format!("{} the {}", step.name(), stopped.command);
    let run = transaction.observe(summary, at_risk, || {
        if step == SequenceStep::Continue
            && writer.commit_with_whole_message(stopped)?
            && writer.stopped()?.is_none()
        {
            return Ok(());
        }
        writer.take_step(stopped, step)
    })?;
    if let Some(number) = run.operation {
        attempt.outcome.notes.push(format!(
            "Undoing operation {number} brings back the files as they were, but not the {}.",
            stopped.command
        ));
    }
    let repo = writer.uninterruptible();
    let has_stopped_again = repo.merge_identity()? != identity && !repo.unmerged()?.is_empty();
    if !has_stopped_again {
        run.result?;
    }
    let head = repo.objects()?.commit(&repo.commit("HEAD")?)?;
    attempt.outcome.notes.push(format!(
        "Ran git's {} --{}, which undo cannot take back. HEAD is {}.",
        stopped.command,
        step.name(),
        name(&head)
    ));
    Ok(())
}
