//! Settles the conflicts that git has left, and takes git's own step after them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::commit::conclude_merge;
use super::outcome::Outcome;
use super::session::{Attempt, Session};
use super::settled_files::{SettledFile, operation};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{count, some_of};
use crate::change::errors::not_writable;
use crate::change::list::conflicts::ConflictedFile;
use crate::change::list::stopped::ConflictSet;
use crate::change::plan::resolution::{
    Choice, ConflictRef, Resolution, Resolutions, Resolved, settle, still_marked,
};
use crate::change::write::operation::Operation;
use crate::change::write::transaction::Transaction;
use crate::git::{CommitObject, Comparison, Repo, SequenceStep, Stopped, commit_name};
use crate::patch::{MarkedText, Merge, MergeSide, Text};

pub(crate) struct ResolveRequest {
    pub resolutions: Vec<Resolution>,
    /// Git's step to take afterwards.
    pub then: Option<SequenceStep>,
    /// Takes sides even if the file then no longer parses.
    pub accept: bool,
}

/// The outcome has the conflicts that are there afterwards. In a dry run those are the present ones.
pub(crate) fn resolve(session: &Session, request: &ResolveRequest) -> Result<Outcome> {
    session.run(|attempt| try_resolve(attempt, request))
}

fn try_resolve(attempt: &mut Attempt, request: &ResolveRequest) -> Result<()> {
    let conflicts = ConflictSet::read(attempt.repo, attempt.root)?;
    let settled = settlements(attempt, &conflicts, &request.resolutions)?;
    if let Some(step) = request.then {
        check_step(&conflicts, &settled, step)?;
        if step == SequenceStep::Continue && matches!(conflicts.stopped, Some(Stopped::Rebase(_))) {
            check_nothing_is_unstaged(attempt.repo, &settled)?;
        }
    }
    for SettledFile { file, settlement } in &settled {
        let outcome = &mut attempt.outcome;
        outcome.applied.extend(settlement.settled.iter().cloned());
        outcome.paths.push(file.path.clone());
        outcome
            .warnings
            .extend(settlement.check_syntax(file, request.accept)?);
        outcome.warnings.extend(settlement.doubling_warning(file));
    }
    let Some(transaction) = attempt.transaction else {
        attempt.outcome.conflicts = conflicts;
        return Ok(());
    };
    if !settled.is_empty() {
        attempt.outcome.operation = Some(transaction.perform(operation(transaction, &settled)?)?);
    }
    if let (Some(step), Some(stopped)) = (request.then, &conflicts.stopped) {
        let kept = attempt
            .outcome
            .operation
            .map(|number| format!("The resolutions are in place, as operation {number}."));
        // Git's step must never be tried twice.
        take_step(attempt, transaction, stopped, step, request.accept).map_err(|error| {
            Error {
                race: None,
                ..error
            }
            .with_notes(kept)
        })?;
    }
    let complete = settled
        .iter()
        .filter(|each| each.settlement.is_complete)
        .count();
    let stash = conflicts.is_stash.then(|| conflicts.incoming.name.clone());
    let now = if request.then.is_none() && complete == conflicts.files.len() {
        ConflictSet {
            files: Vec::new(),
            ..conflicts
        }
    } else {
        ConflictSet::read(&attempt.repo.uninterruptible(), attempt.root)?
    };
    if let Some(stash) = stash
        && now.files.is_empty()
    {
        attempt.outcome.notes.push(format!(
            "{stash} is still there; `git stash drop` removes it."
        ));
    }
    attempt.outcome.conflicts = now;
    Ok(())
}

/// Takes the unmerged files at and below `paths` as they were edited, as `git add` does. None if there are none.
pub(super) fn as_edited(attempt: &mut Attempt, paths: &[RelPath]) -> Result<Option<Operation>> {
    let mut conflicts = ConflictSet::read(attempt.repo, attempt.root)?;
    let within = PathSet::new(paths);
    conflicts
        .files
        .retain(|file| file.members.iter().any(|member| within.has(&member.path)));
    if conflicts.files.is_empty() {
        return Ok(None);
    }
    for file in &conflicts.files {
        // Nothing shows that anyone has looked at a conflict which never had markers, so a folder does not take it.
        if file.text.is_none()
            && !file
                .members
                .iter()
                .any(|member| paths.contains(&member.path))
        {
            return Err(not_writable(&file.path, "has a merge conflict"));
        }
    }
    let all = Resolution {
        of: ConflictRef::Path(RelPath::default()),
        choice: Choice::WorkTree,
    };
    let settled = settlements(attempt, &conflicts, &[all])?;
    for SettledFile { file, .. } in &settled {
        attempt.outcome.applied.push(file.id.clone());
        attempt.outcome.paths.push(file.path.clone());
    }
    match attempt.transaction {
        Some(transaction) => operation(transaction, &settled).map(Some),
        None => Ok(Some(Operation::default())),
    }
}

/// What each file becomes that has a resolution. Fails if a resolution meets no conflict.
fn settlements<'a>(
    attempt: &mut Attempt,
    conflicts: &'a ConflictSet,
    given: &[Resolution],
) -> Result<Vec<SettledFile<'a>>> {
    let mut resolutions = Resolutions::new(given)?;
    let mut settled = Vec::new();
    for file in &conflicts.files {
        let Some(settlement) = settle(file, &resolutions.choose(file, true))? else {
            continue;
        };
        for (path, resolved) in &settlement.changes {
            if file.text.is_none() && matches!(resolved, Resolved::AsItIs) {
                check_has_no_markers(attempt, file, path)?;
            }
        }
        settled.push(SettledFile { file, settlement });
    }
    let unused = resolutions.unused();
    if unused.is_empty() {
        attempt.outcome.warnings.extend(resolutions.warnings());
        return Ok(settled);
    }
    let hint = if conflicts.files.is_empty() {
        message!(
            "Git is stopped at no conflict. One that morsel's own rebase, merge, pick or revert listed is settled by \
             repeating that call with `resolutions`."
        )
    } else {
        message!("The present ones are {}.", names(conflicts.files.iter()))
    };
    Err(ErrorKind::Stale.error(format!("No conflict has {}.", some_of(unused.iter())), hint))
}

/// A conflict that is settled only whole may still have markers on disk: a Git LFS pointer, or a file renamed twice.
fn check_has_no_markers(
    attempt: &mut Attempt,
    file: &ConflictedFile,
    path: &RelPath,
) -> Result<()> {
    let Some(raw) = attempt
        .root
        .raw(path)?
        .filter(|raw| !raw.bytes.contains(&0))
    else {
        return Ok(());
    };
    let mut versions = Merge::<Arc<Text>>::default();
    for side in MergeSide::ALL {
        let entry = file
            .members
            .iter()
            .find_map(|member| member.stages[side].as_ref());
        if let Some(bytes) = &file.unmarked[side] {
            versions[side] = Arc::new(Text::new(bytes.as_slice()));
        } else if let Some(entry) = entry.filter(|entry| entry.mode.is_regular()) {
            versions[side] = attempt.loader.text(&entry.oid)?;
        }
    }
    match MarkedText::new(Text::new(raw.bytes), versions)
        .regions
        .first()
    {
        Some(region) => Err(still_marked(path, region.line_as_written)),
        None => Ok(()),
    }
}

/// "ID in a.rs, b.rs (ready: take `worktree`)".
fn names<'a>(files: impl Iterator<Item = &'a ConflictedFile>) -> String {
    let mut names = Vec::new();
    for file in files {
        names.extend(file.ids().iter().map(|id| format!("{id} in {}", file.path)));
        if file.is_ready {
            names.push(format!("{} (ready: take `worktree`)", file.path));
        }
    }
    some_of(names.iter())
}

/// Refuses, before anything is written, a step that git could not take.
fn check_step(conflicts: &ConflictSet, settled: &[SettledFile], step: SequenceStep) -> Result<()> {
    let Some(stopped) = &conflicts.stopped else {
        return Err(Error::invalid(
            format!("Git is in no operation to {}.", step.name()),
            message!("Leave out `then`."),
        ));
    };
    if step == SequenceStep::Skip && matches!(stopped, Stopped::Merge { .. }) {
        return Err(Error::invalid(
            "A merge has no commit to skip.",
            "Continue or abort it.",
        ));
    }
    if conflicts.outside > 0 {
        let message = format!(
            "{} outside the root.",
            count(conflicts.outside, "unmerged file")
        );
        return Err(
            ErrorKind::OutsideRoot.error(message, "Run morsel from the top of the work tree.")
        );
    }
    let complete = settled.iter().filter(|each| each.settlement.is_complete);
    let done: BTreeSet<_> = complete.map(|each| &each.file.path).collect();
    let left: Vec<_> = conflicts
        .files
        .iter()
        .filter(|file| !done.contains(&file.path))
        .collect();
    if step == SequenceStep::Continue && !left.is_empty() {
        let message = format!("Conflicts would be left in {}.", count(left.len(), "file"));
        let hint = format!(
            "Nothing was changed. Resolve all of {}.",
            names(left.into_iter())
        );
        return Err(ErrorKind::Conflict.error(message, hint));
    }
    Ok(())
}

/// Git does not continue a rebase while any file has unstaged edits, and then blames the conflicts.
fn check_nothing_is_unstaged(repo: &Repo, settled: &[SettledFile]) -> Result<()> {
    let changes = settled.iter().flat_map(|each| &each.settlement.changes);
    let settled: BTreeSet<_> = changes.map(|(path, _)| path).collect();
    let mut edited = repo.with_unstaged_edits()?;
    edited.retain(|path| !settled.contains(path));
    if edited.is_empty() {
        return Ok(());
    }
    Err(ErrorKind::Conflict.error(
        format!(
            "Git does not continue a rebase while there are unstaged edits, as in {}.",
            some_of(edited.iter())
        ),
        message!(
            "Nothing was changed. If they belong in this commit, stage them. If not, <git_discard> sets them aside, \
             and <git_undo> with its `operation` brings them back after the rebase."
        ),
    ))
}

fn take_step(
    attempt: &mut Attempt,
    transaction: &Transaction,
    stopped: &Stopped,
    step: SequenceStep,
    accept: bool,
) -> Result<()> {
    let writer = &transaction.writer;
    // To continue a merge is to commit, which can be journalled. Only git can bring back an autostash.
    let is_plain_merge = matches!(
        stopped,
        Stopped::Merge {
            autostash: None,
            ..
        }
    ) && writer.prefix().is_empty();
    if step == SequenceStep::Continue && is_plain_merge {
        return commit_merge(attempt, accept);
    }
    // Skipping and aborting destroy edits, so those are journalled.
    let mut at_risk = match step {
        SequenceStep::Continue => BTreeSet::new(),
        SequenceStep::Skip | SequenceStep::Abort => writer.edited_since_head()?,
    };
    let mut unstaged = Vec::new();
    if step != SequenceStep::Continue {
        unstaged = writer.with_unstaged_edits()?;
    }
    let untracked = writer.untracked_in_the_way()?;
    at_risk.extend(untracked.iter().cloned());
    let emptied = emptied_commit(writer, stopped, step)?;
    let written_before = transaction.written_files().len();
    let identity = writer.merge_identity()?;
    let command = stopped.command();
    let run = transaction.observe(format!("{} the {command}", step.name()), at_risk, || {
        writer.take_step(stopped, step)
    })?;
    if let Some(number) = run.operation {
        attempt.outcome.notes.push(format!(
            "Undoing operation {number} brings back the files as they were, but not the {command}."
        ));
    }
    let mut overwritten = transaction.written_files().split_off(written_before);
    unstaged.retain(|path| overwritten.contains(path));
    if !unstaged.is_empty() {
        let names = some_of(unstaged.iter());
        let warning = format!("Git also removed unstaged edits outside the conflicts: {names}.");
        attempt.outcome.warnings.push(warning);
    }
    overwritten.retain(|path| untracked.contains(path));
    if !overwritten.is_empty() {
        let names = some_of(overwritten.iter());
        let warning = format!("Git overwrote files that it did not track: {names}.");
        attempt.outcome.warnings.push(warning);
    }
    let repo = writer.uninterruptible();
    // Git also fails when it stops at the next conflict.
    let has_stopped_again = repo.merge_identity()? != identity && !repo.unmerged()?.is_empty();
    if !has_stopped_again {
        run.result?;
    }
    if let Some(commit) = emptied {
        let note = format!("Left out, with nothing to add: {}.", commit_name(&commit));
        attempt.outcome.notes.push(note);
    }
    let head = repo.objects()?.commit(&repo.commit("HEAD")?)?;
    let note = format!(
        "Ran git's {command} --{}, which undo cannot take back. HEAD is {}.",
        step.name(),
        commit_name(&head)
    );
    attempt.outcome.notes.push(note);
    Ok(())
}

/// The commit that a rebase is about to drop as it continues, since its resolution has left nothing staged.
fn emptied_commit(
    repo: &Repo,
    stopped: &Stopped,
    step: SequenceStep,
) -> Result<Option<CommitObject>> {
    let (SequenceStep::Continue, Some(commit)) = (step, stopped.replayed()) else {
        return Ok(None);
    };
    let head = repo.commit("HEAD")?;
    if !repo.swaps(&Comparison::Staged { head })?.is_empty() {
        return Ok(None);
    }
    repo.objects()?.commit(commit).map(Some)
}

/// The commit is an operation of its own, after that of the resolutions.
fn commit_merge(attempt: &mut Attempt, accept: bool) -> Result<()> {
    // The resolutions are in place by now, so only the step is to be repeated.
    let step_alone = serde_json::Map::from_iter([("then".to_owned(), "continue".into())]);
    let made = conclude_merge(attempt, accept)
        .map_err(|error| error.with_call_to_go_on("git_resolve", &step_alone))?;
    attempt.outcome.warnings.extend(made.warnings);
    attempt.outcome.merge_commit = made.operation;
    attempt.outcome.commits = made.commits;
    Ok(())
}
