//! `git_commit`: works out what each commit holds and what the index is afterwards, and has the commits made.
//!
//! On the timeline, time 0 is HEAD and time N is commit N of the plan. What stays staged comes next, and last what stays
//! unstaged.

use std::collections::{BTreeSet, HashSet};

use super::alignments::FinalTimes;
use super::commit_guards::{CommitSpan, ContentGuards, check_amend};
use super::commit_target::{
    CommitPlan, CommitTarget, PlannedCommit, check_carried, prepare, tree_after,
};
use super::outcome::{self, MadeCommit, Outcome};
use super::select::{Selected, nothing_staged};
use super::session::Attempt;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{call, message};
use crate::base::wording::{clip, count, some_of};
use crate::change::errors::builds_on_unstaged;
use crate::change::list::file::FilePatches;
use crate::change::list::sides::Sides;
use crate::change::merging::{Carry, Replay};
use crate::change::plan::timeline::{MisorderedChange, Timeline};
use crate::change::write::operation::Operation;
use crate::change::write::step::StopFileSwap;
use crate::change::write::{blobs, commits};
use crate::git::{CommitObject, Comparison, Oid, Repo, Stopped, Writer};
use crate::patch::{Moment, Placement};

/// What goes along with an amend, in the same operation: the branches that are stacked on the old commit.
pub(crate) trait Restack {
    fn has_commits_to_replay(&self) -> bool;

    /// Fails if they would conflict with an amended commit that has `tree`. No hook has run yet.
    fn try_on(&self, replay: &mut Replay, tree: &Oid) -> Result<()>;

    /// Adds their moves to the operation, now that `git commit` has made `amended`.
    fn add_steps(
        &self,
        writer: &Writer,
        amended: &CommitObject,
        operation: &mut Operation,
    ) -> Result<()>;
}

/// Commits the merge that is in progress, with git's message, as one more operation of `attempt`.
pub(super) fn conclude_merge(attempt: &mut Attempt, accept: bool) -> Result<Outcome> {
    let plan = CommitPlan {
        commits: vec![PlannedCommit {
            message: None,
            selection: None,
        }],
        accept,
        ..CommitPlan::default()
    };
    let earlier = std::mem::take(&mut attempt.outcome);
    let result = try_commit(attempt, &plan, None);
    let made = std::mem::replace(&mut attempt.outcome, earlier);
    result.map(|()| made)
}

pub(crate) fn try_commit(
    attempt: &mut Attempt,
    plan: &CommitPlan,
    restack: Option<&dyn Restack>,
) -> Result<()> {
    let head = attempt.loader.objects()?.head()?;
    let target = CommitTarget::find(attempt.repo, attempt.root, plan, head)?;
    let outermost = attempt.repo.stopped()?;
    let stopped = outermost.as_ref().and_then(Stopped::innermost);
    check_plan(plan, &target, stopped)?;
    check_amend(attempt, plan, &target)?;
    let selected = select(attempt, plan, &target, stopped)?;
    attempt.outcome.place = target.description();

    let last = plan.commits.len();
    let times = FinalTimes {
        head: last,
        index: last + 1,
        work_tree: last + 2,
    };
    let timeline = timeline_of(&selected.files, &times)?;
    attempt.outcome.commits = describe(plan, &timeline, attempt.transaction.is_none())?;
    warn_of_changes_that_cancel(&selected.files, &mut attempt.outcome);
    let spans = (1..=last).map(|time| CommitSpan {
        from: Moment::Time(time - 1),
        to: Moment::Time(time),
        name: plan.name_of_commit(time),
    });
    let selections = plan.commits.iter().flat_map(|commit| &commit.selection);
    let guards = ContentGuards {
        timeline: &timeline,
        commits: spans.collect(),
        accept: plan.accept,
        has_own_texts: selections
            .flat_map(|selection| &selection.ids)
            .any(|id| id.text.is_some()),
        stopped,
    };
    let syntax = guards.check(attempt)?;
    // Only git can tell whether it merges. A dry run stores objects for that, but nothing comes to refer to them.
    let merges = target.is_elsewhere() || restack.is_some_and(Restack::has_commits_to_replay);
    if attempt.transaction.is_some() || merges {
        let planned = PlannedWrite {
            plan,
            restack,
            target,
            stopped,
            selected: &selected,
            timeline,
            times,
        };
        planned.carry_out(attempt)?;
    }
    attempt.outcome.warnings.extend(syntax.warnings());
    Ok(())
}

/// Refuses a plan that does not fit what git has stopped in, or that lacks a message.
fn check_plan(plan: &CommitPlan, target: &CommitTarget, stopped: Option<&Stopped>) -> Result<()> {
    let concluded = stopped.and_then(Stopped::concluded_by_commit);
    if let Some(command) = concluded {
        let takes_all = match plan.commits.as_slice() {
            [only] => only
                .selection
                .as_ref()
                .is_none_or(|selection| selection.is_all_tracked()),
            _ => false,
        };
        if !takes_all || plan.amend || !target.branch.checked_out {
            return Err(ErrorKind::Conflict.error(
                format!("A {command} is in progress, and its commit must hold all that is staged."),
                message!("Stage what belongs in it, then call <git_commit> with no selection."),
            ));
        }
    }
    if matches!(
        stopped,
        Some(Stopped::Merge {
            autostash: Some(_),
            ..
        })
    ) {
        return Err(ErrorKind::Conflict.error(
            "The merge has an autostash, which its commit would apply to the work tree.",
            message!(
                "{} has git conclude it.",
                call("git_resolve").with("then", "continue")
            ),
        ));
    }
    let is_replay = target.branch.checked_out && stopped.and_then(Stopped::replayed).is_some();
    let first_inherits_one = plan.amend || concluded.is_some() || is_replay;
    let mut needing_one = plan.commits.iter().skip(usize::from(first_inherits_one));
    if needing_one.any(|planned| planned.message.is_none()) {
        return Err(Error::invalid(
            message!("A commit needs a `message`."),
            "Say in a line what the change does.",
        ));
    }
    Ok(())
}

/// The files of the plan's selections, or without any, those that are staged.
fn select(
    attempt: &mut Attempt,
    plan: &CommitPlan,
    target: &CommitTarget,
    stopped: Option<&Stopped>,
) -> Result<Selected> {
    let head = target
        .head
        .clone()
        .unwrap_or_else(|| attempt.repo.empty_tree());
    let staged = Comparison::Staged { head };
    let selections: Vec<_> = plan
        .commits
        .iter()
        .flat_map(|planned| &planned.selection)
        .collect();
    if !selections.is_empty() {
        return Selected::take(attempt, &selections, Sides::Either, Some(&staged));
    }
    let changed = attempt.repo.swaps(&staged)?;
    if changed
        .iter()
        .any(|swap| attempt.repo.root_path(swap.path.as_bytes()).is_none())
    {
        return Err(ErrorKind::OutsideRoot.error(
            "Files outside the root are staged.",
            "Select what to commit.",
        ));
    }
    if !changed.is_empty() {
        return Selected::of_staged(attempt, &staged);
    }
    // A merge may change no file, and an amend only the message.
    if plan.amend || stopped.and_then(Stopped::concluded_by_commit).is_some() {
        return Ok(Selected::of_listed(&[]));
    }
    Err(nothing_staged())
}

fn timeline_of<'a>(files: &'a [FilePatches], times: &FinalTimes) -> Result<Timeline<'a>> {
    let time_of_unselected = |file: usize| {
        if files[file].change.is_staged() {
            times.index
        } else {
            times.work_tree
        }
    };
    let explain = |dependency: MisorderedChange| {
        let path = &files[dependency.early].change.path;
        if !files[dependency.needed].change.is_staged() {
            return builds_on_unstaged(path);
        }
        ErrorKind::Conflict.error(
            format!("The selected change to {path} builds on a staged change that does not go in with it or before it."),
            message!("Select that too ({} has it), or the whole file by `paths`.", call("git_list_patches").with("status", "staged")),
        )
    };
    let timeline = Timeline::new(
        files,
        Placement::Loose,
        &mut |file, patch, _| patch.times(|commit| commit + 1, time_of_unselected(file)),
        &explain,
    )?;
    for time in 1..=times.index {
        timeline.check_paths(time)?;
    }
    Ok(timeline)
}

/// Each commit as the reply has it, still without its ID.
fn describe(plan: &CommitPlan, timeline: &Timeline, is_dry_run: bool) -> Result<Vec<MadeCommit>> {
    let mut commits = Vec::new();
    for (time, planned) in (1..).zip(&plan.commits) {
        let (from, to) = (Moment::Time(time - 1), Moment::Time(time));
        let subject = planned
            .message
            .as_deref()
            .and_then(|message| message.trim().lines().next());
        let mut made = MadeCommit {
            subject: subject.unwrap_or_default().to_owned(),
            paths: outcome::paths(timeline, from, to),
            ..MadeCommit::default()
        };
        if made.paths.is_empty() && planned.selection.is_some() && !(plan.amend && time == 1) {
            let message = format!(
                "The staged and the unstaged changes selected for {} cancel out.",
                plan.name_of_commit(time)
            );
            return Err(Error::invalid(
                message,
                "Select one side by its IDs, or other patches.",
            ));
        }
        if is_dry_run {
            made.preview = outcome::preview(timeline, from, to);
        }
        commits.push(made);
    }
    Ok(commits)
}

/// Names the selected files that no commit changes, as after `git rm --cached FILE` where FILE is selected again.
fn warn_of_changes_that_cancel(files: &[FilePatches], outcome: &mut Outcome) {
    let committed: HashSet<_> = outcome
        .commits
        .iter()
        .flat_map(|made| &made.paths)
        .collect();
    let applied: HashSet<_> = outcome.applied.iter().collect();
    let mut cancelled = BTreeSet::new();
    for file in files.iter().filter(|file| file.change.is_unstaged()) {
        let is_selected = file.patches.iter().any(|patch| applied.contains(&patch.id));
        if is_selected && !committed.contains(&file.change.path) {
            cancelled.insert(&file.change.path);
        }
    }
    if !cancelled.is_empty() {
        outcome.warnings.push(format!(
            "The staged and the unstaged changes cancel out in {}, which the commit leaves as it was.",
            some_of(cancelled.into_iter())
        ));
    }
}

/// A plan that has passed its guards.
struct PlannedWrite<'a> {
    plan: &'a CommitPlan,
    restack: Option<&'a dyn Restack>,
    target: CommitTarget,
    stopped: Option<&'a Stopped>,
    selected: &'a Selected,
    timeline: Timeline<'a>,
    times: FinalTimes,
}

impl PlannedWrite<'_> {
    /// Stores the contents and, unless this is a dry run, makes the commits.
    fn carry_out(self, attempt: &mut Attempt) -> Result<()> {
        let Self {
            plan,
            restack,
            target,
            stopped,
            selected,
            mut timeline,
            times,
        } = self;
        let writer = attempt.writer()?;
        blobs::store(&writer, &mut timeline, times.index)?;
        let mut operation =
            Operation::of_index(&timeline, times.index, summary(plan, &attempt.outcome));
        let (mut series, last_tree) =
            prepare(&writer, plan, &timeline, &target, &mut attempt.outcome)?;
        if let (Some(restack), Some(start)) = (restack, &series.start)
            && restack.has_commits_to_replay()
        {
            let mut replay = Replay::new(writer.clone(), &[], false)?;
            let old = replay.commit(start)?.tree;
            let amended = tree_after(&mut replay.sandbox, &old, &series.steps[0])?;
            restack.try_on(&mut replay, &amended)?;
            attempt.outcome.warnings.extend(replay.warnings);
        }
        let ends_there = target.branch.checked_out || target.switch.is_some();
        if target.branch.checked_out {
            operation.add_all(removals_of_stop_files(attempt.repo)?);
            if !plan.amend {
                operation.reachable = timeline.blobs_of_head();
                operation.reachable.extend(target.head.clone());
                let replayed = stopped.and_then(Stopped::replayed);
                series.replays = replayed
                    .map(|oid| attempt.loader.objects()?.commit(oid))
                    .transpose()?;
            }
        } else if !ends_there {
            operation.set_index_swaps(Vec::new());
        } else if let Some(tree) = &last_tree {
            let mut replay = Replay::new(writer.clone(), &[], false)?;
            let carry = Carry {
                root: attempt.root,
                builds_on: &tree.on_head,
                route: &tree.route,
                is_dry_run: attempt.transaction.is_none(),
            };
            carry.add_steps(&mut replay, &mut operation)?;
            check_carried(&replay, &series.branch)?;
        }
        operation.add_all(target.switch);
        operation.add_all(target.tracking);
        let Some(transaction) = attempt.transaction else {
            return Ok(());
        };
        let has_followers = restack.is_some();
        let go_along = |first: &CommitObject, operation: &mut Operation| match restack {
            Some(restack) => restack.add_steps(&writer, first, operation),
            None => Ok(()),
        };
        let made = commits::commit(
            transaction,
            &mut attempt.loader,
            series,
            operation,
            if has_followers { Some(&go_along) } else { None },
        )?;
        for (planned, commit) in attempt.outcome.commits.iter_mut().zip(made.commits) {
            planned.subject = commit.subject();
            planned.sha = Some(commit.oid);
        }
        attempt.outcome.warnings.extend(made.warnings);
        attempt.outcome.operation = Some(made.operation);
        if !ends_there {
            let note = message!(
                "The edits are still uncommitted here; `switch` would have ended on that branch."
            );
            attempt.outcome.notes.push(note);
        } else if last_tree.is_some() {
            selected.report_remaining(attempt);
        } else {
            selected.keep_ids(attempt, &timeline, times);
        }
        Ok(())
    }
}

/// The operation's line in the journal.
fn summary(plan: &CommitPlan, outcome: &Outcome) -> String {
    let verb = if plan.amend { "amend" } else { "commit" };
    match outcome.commits.as_slice() {
        [one] if !one.subject.is_empty() => format!("{verb} {:?}", clip(&one.subject, 60)),
        [_] => verb.to_owned(),
        many => format!("make {}", count(many.len(), "commit")),
    }
}

/// `git commit` removes `MERGE_HEAD` and its like, so the journal keeps them for undo.
fn removals_of_stop_files(repo: &Repo) -> Result<Vec<StopFileSwap>> {
    let removal = |(name, content): (&str, Vec<u8>)| StopFileSwap {
        name: name.to_owned(),
        before: Some(content),
        after: None,
    };
    Ok(repo.operation_files()?.into_iter().map(removal).collect())
}
