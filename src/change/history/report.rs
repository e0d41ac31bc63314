//! What the reply of a history tool says: the new commits, and by its subject every commit that the branch loses.

use std::collections::HashSet;

use super::checks::definitions;
use super::graph::{Node, NodeId};
use super::plan::{Model, Plan, PlanKind};
use super::store::StoredCommits;
use super::trees::by_merging::NewBranch;
use crate::base::error::Result;
use crate::base::message::{Message, call, message};
use crate::base::wording::{clip, count};
use crate::change::merging::Replay;
use crate::change::ops::outcome::{MadeCommit, Outcome};
use crate::git::{CommitObject, Repo, commit_name};
use crate::patch::Change;
use crate::source::Root;

/// How many commits one list names. Of more, it says how to get the rest.
const MAX_NAMED: usize = 30;

/// Lists the new commits. `stored` is `None` in a dry run, where they have no SHAs.
pub(super) fn commits(
    replay: &mut Replay,
    root: &Root,
    outcome: &mut Outcome,
    plan: &Plan,
    branch: &NewBranch,
    stored: Option<&StoredCommits>,
) -> Result<()> {
    let mut listed = Vec::new();
    let mut trees = Vec::new();
    let mut before = replay.tree_of(plan.start())?;
    for (model, node) in &branch.line {
        // A plan that rewrites the branch in its place gets an entry for each of its commits.
        if plan.kind == PlanKind::Edit || matches!(node.id, NodeId::New(_)) {
            listed.push((model, node.clone()));
            let after = node.tree.clone();
            trees.push(Change { before, after });
        }
        before = node.tree.clone();
    }
    for (index, new) in branch.graph.commits.iter().enumerate() {
        if plan.side_messages.contains_key(&new.model.like.oid) {
            let id = NodeId::New(index);
            let tree = new.tree.clone();
            listed.push((&new.model, Node { id, tree }));
            let before = replay.tree_of(new.model.like.parents.first())?;
            let after = new.model.like.tree.clone();
            trees.push(Change { before, after });
        }
    }
    let pairs: Vec<_> = trees.iter().map(Change::as_ref).collect();
    let changes = replay.writer.swaps_between(&pairs)?;

    for ((model, node), swaps) in listed.iter().zip(&changes) {
        let mut made = described(model, node, stored);
        made.paths = swaps.iter().map(|swap| swap.path.clone()).collect();
        made.is_replayed |= plan.kind != PlanKind::Edit && plan.kind != PlanKind::Revert;
        let like = &model.like;
        let is_new = matches!(node.id, NodeId::New(_));
        if is_new
            && swaps.is_empty()
            && !like.is_merge()
            && replay.tree_of(like.parents.first())? != like.tree
        {
            let subject = clip(&made.subject, 60);
            outcome
                .warnings
                .push(format!("{subject:?} is left with no changes."));
        }
        outcome.commits.push(made);
    }
    if plan.moves_changes {
        let subjects: Vec<_> = outcome
            .commits
            .iter()
            .map(|made| made.subject.as_str())
            .collect();
        let warnings = definitions::used_too_early(replay, root, &subjects, &changes)?;
        outcome.warnings.extend(warnings);
    }
    Ok(())
}

fn described(model: &Model, node: &Node, stored: Option<&StoredCommits>) -> MadeCommit {
    let mut made = MadeCommit {
        subject: model.subject(),
        absorbed: model.absorbed.clone(),
        is_replayed: model.message.is_none() && model.replaces.len() == 1,
        ..MadeCommit::default()
    };
    if let NodeId::Old(oid) = &node.id {
        made.sha = Some(oid.clone());
    } else if let Some(commit) = stored.and_then(|stored| stored.get(node)) {
        made.sha = Some(commit.oid.clone());
        made.subject = commit.subject();
    }
    // In a dry run, the reply calls a commit by the SHA that it has now, unless the plan changes what it says.
    if model.replaces_only_its_like() && (stored.is_some() || model.message.is_none()) {
        made.was = Some(model.like.oid.clone());
    }
    made
}

/// Names every commit that the branch has now and that will have no new version.
pub(super) fn what_is_left_out(
    repo: &Repo,
    outcome: &mut Outcome,
    plan: &Plan,
    branch: &NewBranch,
) -> Result<()> {
    let stack = plan.stack;
    for twin in &plan.twins {
        let covered = stack
            .range
            .iter()
            .filter(|commit| twin.covers.contains(&commit.oid));
        outcome.notes.push(message!(
            "Left out, with nothing to add to {}: {}.",
            commit_name(&twin.commit),
            names(covered)
        ));
    }
    if !branch.emptied.is_empty() {
        let emptied = names(branch.emptied.iter());
        outcome
            .notes
            .push(message!("Left out, with nothing to add: {}.", emptied));
    }
    let mut merges = stack
        .merges()
        .filter(|merge| !plan.has_twin(&merge.oid))
        .peekable();
    if stack.is_flattened && merges.peek().is_some() {
        outcome
            .notes
            .push(message!("Flattened: {}.", names(merges)));
    }
    let planned: HashSet<_> = plan
        .drafts
        .iter()
        .flat_map(|draft| &draft.model.replaces)
        .collect();
    let mut gone = stack
        .commits
        .iter()
        .filter(|commit| !planned.contains(&commit.oid))
        .peekable();
    if gone.peek().is_some() {
        outcome
            .notes
            .push(message!("Taken off the branch: {}.", names(gone)));
    }
    outcome.warnings.extend(lost_below_the_base(repo, plan)?);

    if branch.line.is_empty() && !branch.tip.is(&stack.head.oid) {
        if let NodeId::Old(tip) = &branch.tip.id {
            let tip = repo.objects()?.commit(tip)?;
            outcome
                .notes
                .push(message!("The branch moves to {}.", commit_name(&tip)));
        }
    } else if let (PlanKind::Rebase { .. }, Some(onto)) = (&plan.kind, &plan.onto)
        && branch.tip.is(&stack.head.oid)
    {
        outcome
            .notes
            .push(message!("The branch is on top of {} already.", onto.name));
    }
    Ok(())
}

/// With both `base` and `onto`, the branch loses whatever it has up to the base that `onto` lacks.
fn lost_below_the_base(repo: &Repo, plan: &Plan) -> Result<Vec<Message>> {
    let (PlanKind::Rebase { .. }, Some(onto)) = (&plan.kind, &plan.onto) else {
        return Ok(Vec::new());
    };
    let stack = plan.stack;
    let Some(target) = &onto.commit else {
        return Ok(Vec::new());
    };
    if stack.named_base.as_ref() == Some(target) {
        return Ok(Vec::new());
    }
    let lost = repo.count_after(target, stack.head.oid.as_str())?;
    if lost == 0 {
        return Ok(Vec::new());
    }
    let mut commits =
        repo.commits_after(Some(target), &stack.head.oid, stack.range.len() + MAX_NAMED)?;
    let unread = lost.saturating_sub(commits.len());
    commits.retain(|commit| !stack.range.iter().any(|own| own.oid == commit.oid));
    // Warnings are short, so each commit has its own.
    let mut warnings: Vec<_> = commits
        .iter()
        .map(|commit| {
            message!(
                "The branch no longer has {}, which is before the base.",
                commit_name(commit)
            )
        })
        .collect();
    if unread > 0 {
        let range = format!("{}..{}", target.short(), stack.head.oid.short());
        let list = call("git_log").with("revision", range);
        warnings.push(message!(
            "It also loses {}; {} lists them.",
            count(unread, "earlier commit"),
            list
        ));
    }
    Ok(warnings)
}

fn names<'a>(commits: impl Iterator<Item = &'a CommitObject>) -> Message {
    let commits: Vec<_> = commits.collect();
    let named: Vec<_> = commits
        .iter()
        .take(MAX_NAMED)
        .map(|commit| commit_name(commit))
        .collect();
    let mut list = Message::from(named.join(", "));
    if let Some(last) = commits.last()
        && commits.len() > MAX_NAMED
    {
        let rest = call("git_log").with("revision", last.oid.short());
        list += message!(
            " and {} more, which {} lists",
            commits.len() - MAX_NAMED,
            rest
        );
    }
    list
}
