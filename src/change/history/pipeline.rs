//! Takes a plan through its stages: make the trees, check them, store the commits, and move the branches.

use std::ffi::OsStr;

use super::checks::{content, definitions, flattening, losses};
use super::followers::{Followers, earliest};
use super::plan::{HistoryOptions, Plan, PlanKind};
use super::report;
use super::store::StoredCommits;
use super::trees::by_merging::{self, NewBranch};
use crate::base::error::Result;
use crate::change::list::stopped::ConflictSet;
use crate::change::merging::{Carry, Replay};
use crate::change::ops::outcome::Outcome;
use crate::change::ops::session::Attempt;
use crate::change::write::step::BranchMove;
use crate::git::{CommitObject, MessageHook, Repo, Writer, commit_name};

/// The merging machinery of one attempt. A plan that is made by lines needs it before the pipeline does.
pub(super) fn replay<'a>(attempt: &Attempt, options: &'a HistoryOptions) -> Result<Replay<'a>> {
    Replay::new(attempt.writer()?, &options.resolutions, options.accept)
}

/// Carries out `plan`, or in a dry run describes it. If a conflict is left, nothing changes and the outcome has only the
/// conflicts.
pub(super) fn run(
    attempt: &mut Attempt,
    mut replay: Replay,
    mut plan: Plan,
    options: &HistoryOptions,
) -> Result<()> {
    let repo = attempt.repo;
    let stack = plan.stack;
    let is_dry_run = attempt.transaction.is_none();

    if matches!(
        plan.kind,
        PlanKind::Pick | PlanKind::Merge | PlanKind::Revert
    ) {
        replay.mind_edited_attributes(&stack.head.tree)?;
    }
    let mut branch = by_merging::new_branch(&mut replay, &plan)?;
    let is_moved = !branch.tip.is(&stack.head.oid);
    let mut replaced: Vec<_> = stack.range.iter().collect();
    replaced.retain(|commit| branch.graph.replaces(&commit.oid));
    if !options.force {
        check_not_pushed(repo, &plan, &replaced)?;
    }
    let followers = Followers::find(
        repo,
        &stack.branch,
        &stack.head.oid,
        &replaced,
        options.stack,
    )?;
    let own_merges = replay.merges.len();
    let follower_tips = followers.replay(&mut replay, &mut branch.graph)?;
    if let PlanKind::Rebase { upstream } = &plan.kind
        && is_moved
        && !is_dry_run
    {
        replay
            .writer
            .run_hook("pre-rebase", &[OsStr::new(upstream)])?;
    }

    if replay.is_settled() && !options.accept {
        content::check_is_kept(&replay, &plan, &branch.tip.tree)?;
        flattening::check_nothing_is_lost(&mut replay, &plan, &branch.tip.tree)?;
    }
    carry_uncommitted_work(attempt, &mut replay, &mut plan, &branch)?;
    if !replay.is_settled() {
        return list_conflicts(attempt, replay.unsettled, &plan);
    }
    replay.conclude_resolutions()?;

    let outcome = &mut attempt.outcome;
    replaced.retain(|commit| !plan.has_twin(&commit.oid));
    replaced.extend(followers.commits());
    outcome
        .warnings
        .extend(losses::of_rewriting(repo, &replaced)?);
    outcome.warnings.extend(followers.warning());
    outcome.warnings.extend(replay.warnings.drain(..));
    outcome.warnings.extend(definitions::defined_twice(
        &mut replay,
        attempt.root,
        own_merges,
    )?);
    outcome.notes.extend(followers.note());
    report::what_is_left_out(repo, outcome, &plan, &branch)?;
    let Some(transaction) = attempt.transaction else {
        return report::commits(&mut replay, attempt.root, outcome, &plan, &branch, None);
    };

    run_hooks_on_content(&replay, &plan, &branch)?;
    let stored = StoredCommits::store(&mut replay, &branch.graph, message_hooks(&plan.kind))?;
    report::commits(
        &mut replay,
        attempt.root,
        outcome,
        &plan,
        &branch,
        Some(&stored),
    )?;

    let mut operation = std::mem::take(&mut plan.operation);
    if is_moved {
        operation.add(BranchMove {
            name: stack.branch.clone(),
            before: Some(stack.head.oid.clone()),
            after: Some(stored.oid(&branch.tip)),
            checked_out: true,
        });
    }
    operation.add_all(stored.moves(&follower_tips));
    operation.info.successors = stored.successors(&branch.graph);
    if !operation.is_empty() {
        outcome.operation = Some(transaction.perform(operation)?);
        announce(&replay.writer.uncancellable(), &plan, &branch, &stored);
    }
    Ok(())
}

fn carry_uncommitted_work(
    attempt: &Attempt,
    replay: &mut Replay,
    plan: &mut Plan,
    branch: &NewBranch,
) -> Result<()> {
    let head = &plan.stack.head;
    // Even where it ends with the same content, git's rebase writes the files that it passes through.
    let is_rebased = plan.onto.is_some() && !branch.tip.is(&head.oid);
    if branch.tip.tree == plan.builds_on && !is_rebased {
        return Ok(());
    }
    let mut route = vec![head.tree.clone()];
    route.extend(branch.route.iter().cloned());
    route.dedup();
    let carry = Carry {
        root: attempt.root,
        builds_on: &plan.builds_on,
        route: &route,
        is_dry_run: attempt.transaction.is_none(),
    };
    carry.add_steps(replay, &mut plan.operation)
}

fn list_conflicts(attempt: &mut Attempt, mut conflicts: ConflictSet, plan: &Plan) -> Result<()> {
    if let Some(base) = &plan.stack.base {
        for tip in [Some(&plan.stack.head.oid), plan.start()]
            .into_iter()
            .flatten()
        {
            conflicts.follow_denied_renames(attempt.repo, attempt.root, base, tip)?;
        }
    }
    // Picked and reverted commits lie outside the stack.
    let changes: Vec<_> = plan.changes().collect();
    if let [first, .., last] = changes[..] {
        conflicts.follow_denied_renames(attempt.repo, attempt.root, &first.before, &last.after)?;
    }
    attempt.outcome = Outcome {
        conflicts,
        ..Outcome::default()
    };
    Ok(())
}

/// Refuses to replace a pushed commit. One that has a twin does not count: it is on the target, in that form.
fn check_not_pushed(repo: &Repo, plan: &Plan, replaced: &[&CommitObject]) -> Result<()> {
    let mut rewritten = replaced.to_vec();
    rewritten.retain(|commit| !plan.has_twin(&commit.oid));
    for commit in earliest(&rewritten) {
        if let Some(pushed) = repo.pushed(&commit.oid, Some(&plan.stack.branch))? {
            return Err(pushed.refusal(&commit_name(commit)));
        }
    }
    Ok(())
}

/// Runs the hook that git would show the new content to. A replay of old commits has none.
fn run_hooks_on_content(replay: &Replay, plan: &Plan, branch: &NewBranch) -> Result<()> {
    let hook = match plan.kind {
        _ if branch.graph.commits.is_empty() => return Ok(()),
        PlanKind::Merge if replay.settled.is_empty() => "pre-merge-commit",
        // A merge that had conflicts is concluded by `git commit`.
        PlanKind::Absorb | PlanKind::Merge => "pre-commit",
        _ => return Ok(()),
    };
    replay.writer.run_hook_on_tree(hook, &branch.tip.tree)
}

fn message_hooks(kind: &PlanKind) -> &'static [MessageHook] {
    match kind {
        PlanKind::Merge => &[MessageHook::Prepare("merge"), MessageHook::Check],
        PlanKind::Revert => &[MessageHook::Prepare("message")],
        _ => &[MessageHook::Check],
    }
}

/// Runs the hooks that come after the write. As in git, none of them can refuse it.
fn announce(writer: &Writer, plan: &Plan, branch: &NewBranch, stored: &StoredCommits) {
    match plan.kind {
        PlanKind::Merge => writer.announce_merge(&plan.stack.head.oid),
        PlanKind::Revert => {
            for _ in &branch.graph.commits {
                _ = writer.run_hook("post-commit", &[]);
            }
        }
        _ => {
            let rewritten = stored.rewritten(&branch.graph);
            if !rewritten.is_empty() {
                writer.announce_rewrite(&rewritten);
            }
        }
    }
}
