//! Plans commits: what each holds, and what the index is afterwards.

use super::alignments::FinalTimes;
use super::carry::carry;
use super::commit_target::{CommitPlan, PlannedCommit, check_carried, prepare, switch_to, target};
use super::losses;
use super::outcome::{self, MadeCommit, Outcome, SyntaxCheck};
use super::replay::Replay;
use super::select::{Selected, nothing_staged};
use super::session::{Attempt, Session};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{clip, count};
use crate::change::errors::builds_on_unstaged;
use crate::change::list::sides::Sides;
use crate::change::plan::timeline::{Dependency, Timeline};
use crate::change::write::blobs;
use crate::change::write::commits::{self};
use crate::change::write::operation::Operation;
use crate::change::write::step::{BranchMove, StopFileSwap};
use crate::git::{Comparison, Oid, Repo, Stopped, short_name};
use crate::patch::{Moment, Placement, Time, added_markers};

pub(crate) fn commit(session: &Session, plan: &CommitPlan) -> Result<Outcome> {
    session.run(|attempt| try_commit(attempt, plan))
}

/// Commits the merge that is in progress, with git's message, as one more operation of `attempt`.
pub(super) fn conclude_merge(attempt: &mut Attempt) -> Result<Outcome> {
    let plan = CommitPlan {
        commits: vec![PlannedCommit {
            message: None,
            selection: None,
        }],
        ..CommitPlan::default()
    };
    let earlier = std::mem::take(&mut attempt.outcome);
    let result = try_commit(attempt, &plan);
    let made = std::mem::replace(&mut attempt.outcome, earlier);
    result.map(|()| made)
}

fn try_commit(attempt: &mut Attempt, plan: &CommitPlan) -> Result<()> {
    let head = attempt.loader.objects()?.head()?;
    let branch = target(attempt.repo, plan, head.as_ref())?;
    let switch = switch_to(attempt.repo, plan, &branch, head.as_ref())?;
    let selected = select(attempt, plan, &branch, head.as_ref())?;
    let new = if branch.before.is_none() {
        "the new branch "
    } else {
        ""
    };
    attempt.outcome.place = (!branch.checked_out).then(|| {
        format!(
            "{new}{}{}",
            short_name(&branch.name),
            if switch.is_some() {
                ", switching to it"
            } else {
                ""
            }
        )
    });
    let (files, last) = (&selected.files, plan.commits.len());
    let times = FinalTimes {
        head: last,
        index: last + 1,
        work_tree: last + 2,
    };
    let rest = |at: usize| {
        if files[at].change.is_staged() {
            times.index
        } else {
            times.work_tree
        }
    };
    let explain = |dependency: Dependency| {
        if !files[dependency.needed].change.is_staged() {
            return builds_on_unstaged(&files[dependency.early].change.path);
        }
        let hint =
            "Select that too (git_list_patches with status staged), or the whole file by `paths`.";
        let message = format!(
            "The selected change to {} builds on a staged change that does not go in with it or before it.",
            files[dependency.early].change.path
        );
        ErrorKind::Conflict.error(message, hint)
    };
    let mut timeline = Timeline::new(
        files,
        Placement::Loose,
        &mut |at, patch, _| patch.times(|number| number + 1, rest(at)),
        &explain,
    )?;
    (1..=times.index).try_for_each(|time| timeline.check_paths(time))?;
    let span = |time: Time| (Moment::Time(time - 1), Moment::Time(time));
    let place = |time: Time| {
        if last == 1 {
            "the commit".to_owned()
        } else {
            format!("commit {time}")
        }
    };
    let check = SyntaxCheck::start(
        &timeline,
        (1..=last).map(|time| (span(time).0, span(time).1, place(time))),
    );
    for (time, planned) in (1..).zip(&plan.commits) {
        let (from, to) = span(time);
        let made = MadeCommit {
            subject: planned
                .message
                .as_deref()
                .and_then(|message| message.trim().lines().next())
                .unwrap_or_default()
                .to_owned(),
            paths: outcome::paths(&timeline, from, to),
            preview: if attempt.transaction.is_none() {
                outcome::preview(&timeline, from, to)
            } else {
                Vec::new()
            },
            ..MadeCommit::default()
        };
        if made.paths.is_empty() && planned.selection.is_some() && !(plan.amend && time == 1) {
            let message = format!(
                "The staged and the unstaged changes selected for {} cancel out.",
                place(time)
            );
            return Err(Error::invalid(
                message,
                "Select one side by its IDs, or other patches.",
            ));
        }
        check_markers(attempt, &timeline, [from, to], plan.force)?;
        attempt.outcome.commits.push(made);
    }
    // Only git can tell whether it merges. A dry run stores objects for that, but nothing comes to refer to them.
    if attempt.transaction.is_some() || (!branch.checked_out && branch.before.is_some()) {
        let mut replay = Replay::new(attempt, &[])?;
        blobs::store(&replay.writer, &mut timeline, times.index)?;
        let ends_there = branch.checked_out || switch.is_some();
        let mut operation =
            Operation::of_index(&timeline, times.index, summary(plan, &attempt.outcome));
        let (series, trees) = prepare(
            &replay.writer,
            plan,
            &timeline,
            branch,
            head.as_ref(),
            &mut attempt.outcome,
        )?;
        if series.branch.checked_out {
            operation.add_all(merge_files(attempt.repo)?);
            if !plan.amend {
                operation.reachable = timeline
                    .blobs_of_head()
                    .into_iter()
                    .chain(head.clone())
                    .collect();
            }
        } else if !ends_there {
            operation.set_index_swaps(Vec::new());
        } else if let Some([here, there]) = &trees {
            let here = replay.writer.stand_in(here, None)?;
            carry(attempt, &mut replay, &here, there, &mut operation)?;
            check_carried(&replay, &series.branch)?;
        }
        operation.add_all(switch);
        if let Some(transaction) = attempt.transaction {
            let made = commits::commit(transaction, &mut attempt.loader, series, operation)?;
            for (planned, commit) in attempt.outcome.commits.iter_mut().zip(made.commits) {
                (planned.subject, planned.sha) = (commit.subject(), Some(commit.oid));
            }
            attempt.outcome.warnings.extend(made.warnings);
            attempt.outcome.operation = Some(made.operation);
            match trees {
                None if ends_there => selected.keep_ids(attempt, &timeline, times),
                Some(_) if ends_there => selected.report_remaining(attempt),
_ => attempt.outcome.notes.push("The edits are still uncommitted here; `switch` would have ended on that branch.".to_owned()),
            }
        }
    }
    attempt.outcome.warnings.extend(check.warnings());
    Ok(())
}

/// Conflict markers that neither side has are refused while git is stopped at a conflict, and named at any other time.
fn check_markers(
    attempt: &mut Attempt,
    timeline: &Timeline,
    [from, to]: [Moment; 2],
    force: bool,
) -> Result<()> {
    for transition in timeline.transitions(from, to) {
        let Some((path, text)) = transition
            .after
            .as_ref()
            .and_then(|after| Some((&after.path, after.text.as_ref()?.bytes())))
        else {
            continue;
        };
        let before = transition
            .before
            .as_ref()
            .and_then(|before| before.text.as_ref())
            .map_or(&[][..], |text| text.bytes());
        if added_markers(text, &[before]).is_none() {
            continue;
        }
        let stopped = attempt.repo.stopped()?;
        let incoming = stopped
            .as_ref()
            .and_then(|stopped| stopped.innermost()?.incoming());
        let theirs = incoming
            .map(|commit| attempt.repo.tree(commit)?.entry(path))
            .transpose()?
            .flatten()
            .filter(|entry| entry.mode.is_regular());
        let theirs = theirs
            .map(|entry| attempt.repo.objects()?.read(&entry.oid))
            .transpose()?
            .unwrap_or_default();
        let message = format!("The commit adds conflict markers to {path}.");
        match (
            added_markers(text, &[before, &theirs]).is_some(),
            stopped.is_some() && !force,
        ) {
            (false, _) => {}
            (true, true) => {
                return Err(ErrorKind::Conflict.error(
                    message,
                    "Edit them away, or pass `force` if they belong there.",
                ));
            }
            (true, false) => attempt.outcome.warnings.push(message),
        }
    }
    Ok(())
}

fn summary(plan: &CommitPlan, outcome: &Outcome) -> String {
    let verb = if plan.amend { "amend" } else { "commit" };
    match outcome.commits.as_slice() {
        [one] if !one.subject.is_empty() => format!("{verb} {:?}", clip(&one.subject, 60)),
        [_] => verb.to_owned(),
        many => format!("make {}", count(many.len(), "commit")),
    }
}

fn select(
    attempt: &mut Attempt,
    plan: &CommitPlan,
    branch: &BranchMove,
    head: Option<&Oid>,
) -> Result<Selected> {
    let staged = Comparison::Staged {
        head: head.cloned().unwrap_or_else(|| attempt.repo.empty_tree()),
    };
    let selections: Vec<_> = plan
        .commits
        .iter()
        .filter_map(|planned| planned.selection.as_ref())
        .collect();
    let stopped = attempt.repo.stopped()?;
    let merge = stopped.as_ref().and_then(Stopped::concluded_by_commit);
    if let Some(merge) = merge.filter(|_| {
        selections.len() > 1
            || selections
                .iter()
                .any(|selection| !selection.is_all_tracked())
            || plan.amend
            || !branch.checked_out
    }) {
        let message =
            format!("A {merge} is in progress, and its commit must hold all that is staged.");
        return Err(ErrorKind::Conflict.error(
            message,
            "Stage what belongs in it, then call git_commit with no selection.",
        ));
    }
    if merge.is_some() && attempt.repo.find_commit("MERGE_AUTOSTASH")?.is_some() {
        let message = "The merge has an autostash, which its commit would apply to the work tree.";
        return Err(ErrorKind::Conflict.error(message, "Conclude it with `git commit`."));
    }
    let first_has_one = plan.amend
        || merge.is_some()
        || (branch.checked_out && stopped.as_ref().and_then(Stopped::replayed).is_some());
    if plan
        .commits
        .iter()
        .skip(usize::from(first_has_one))
        .any(|planned| planned.message.is_none())
    {
        return Err(Error::invalid(
            "A commit needs a `message`.",
            "Say in a line what the change does.",
        ));
    }
    if let (true, Some(tip)) = (plan.amend, &branch.before)
        && let Some(pushed) = attempt.repo.pushed(tip, Some(&branch.name))?
    {
        if !branch.checked_out && !plan.force {
            return Err(pushed.refusal(tip.short()));
        }
        attempt.outcome.warnings.push(format!(
            "The amended commit is {pushed}, so a push will be refused."
        ));
    }
    if let (true, Some(tip)) = (plan.amend, &branch.before) {
        attempt
            .outcome
            .warnings
            .extend(losses::of_amending(attempt.repo, tip)?);
    }
    if !selections.is_empty() {
        return Selected::take(attempt, &selections, Sides::Either, Some(&staged));
    }
    let changed = attempt.repo.differing(&staged)?;
    if changed
        .iter()
        .any(|(path, _)| attempt.repo.root_path(path).is_none())
    {
        return Err(ErrorKind::OutsideRoot.error(
            "Files outside the root are staged.",
            "Select what to commit.",
        ));
    }
    if changed.is_empty() && merge.is_none() && !plan.amend {
        return Err(nothing_staged());
    }
    if changed.is_empty() {
        Ok(Selected::of_listed(&[]))
    } else {
        Selected::of_staged(attempt, &staged)
    }
}

fn merge_files(repo: &Repo) -> Result<Vec<StopFileSwap>> {
    let removed = |(name, content): (&str, Vec<u8>)| StopFileSwap {
        name: name.to_owned(),
        before: Some(content),
        after: None,
    };
    Ok(repo.operation_files()?.into_iter().map(removed).collect())
}
