//! An amend is made by `git commit`, so that its hooks run. This adds what a rewrite does beside: it names what the new
//! commit lacks, and takes along the branches that are stacked on the old one, in the same operation.

use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::wording::some_of;
use crate::change::history::checks::losses;
use crate::change::history::followers::Followers;
use crate::change::history::graph::{Graph, Node};
use crate::change::history::store::StoredCommits;
use crate::change::merging::Replay;
use crate::change::ops::commit::{Restack, try_commit};
use crate::change::ops::commit_target::{CommitPlan, CommitTarget};
use crate::change::ops::outcome::Outcome;
use crate::change::ops::preconditions::check_at_top;
use crate::change::ops::session::Session;
use crate::change::write::journal::Journal;
use crate::change::write::operation::{Operation, Successor};
use crate::change::write::step::BranchMove;
use crate::git::{CommitObject, Oid, Writer};
use crate::source::Workspace;

/// Makes the commits of `plan`. `stack` says whether other branches follow an amended commit.
pub(crate) fn commit_and_restack(
    session: &Session,
    plan: &CommitPlan,
    stack: Option<bool>,
) -> Result<Outcome> {
    session.run(|attempt| {
        let repo = attempt.repo;
        if plan.switch {
            let target = CommitTarget::find(repo, attempt.root, plan, repo.head()?)?;
            let warning = losses::of_switching(repo, &target)?;
            attempt.outcome.warnings.extend(warning);
        }
        if !plan.amend {
            return try_commit(attempt, plan, None);
        }
        let target = CommitTarget::find(repo, attempt.root, plan, repo.head()?)?;
        let Some(tip) = &target.start else {
            return try_commit(attempt, plan, None);
        };
        let old = repo.objects()?.commit(tip)?;
        if !plan.accept {
            check_not_anothers(attempt.workspace, &target.branch.name, &old)?;
        }
        // `git commit --amend` moves no other branch, whatever `rebase.updateRefs` says.
        let mut followers = Followers::find(
            repo,
            &target.branch.name,
            tip,
            &[&old],
            Some(stack == Some(true)),
        )?;
        followers.could_follow = stack.is_none() && followers.leaves_a_branch_behind();
        if followers.commits().next().is_some() {
            check_at_top(repo)?;
        }
        let outcome = &mut attempt.outcome;
        outcome.warnings.extend(losses::of_amending(repo, &old)?);
        outcome.warnings.extend(losses::of_rewriting(
            repo,
            &followers.commits().collect::<Vec<_>>(),
        )?);
        outcome.warnings.extend(followers.warning());
        outcome.notes.extend(followers.note());
        try_commit(attempt, plan, Some(&Amended { old, followers }))
    })
}

/// Refuses to amend a commit that another conversation has put on top of the caller's, which the caller likely means.
fn check_not_anothers(workspace: &Workspace, branch: &str, tip: &CommitObject) -> Result<()> {
    /// How many of the latest operations are searched for the two commits.
    const RECENT_OPERATIONS: usize = 20;
    let Some(caller) = workspace.conversation() else {
        return Ok(());
    };
    let journal = Journal::new(&workspace.repo()?);
    let mut newer = tip.oid.clone();
    for logged in journal.log().take(RECENT_OPERATIONS) {
        let Ok(operation) = journal.read(logged.number) else {
            continue;
        };
        let mut moves = operation.all::<BranchMove>();
        let made = moves.find(|step| step.name == branch && step.after.as_ref() == Some(&newer));
        let (Some(made), Some(author)) = (made, &operation.info.conversation) else {
            continue;
        };
        if logged.is_undone || operation.info.undo.is_some() {
            continue;
        }
        if caller.includes(author) && newer != tip.oid {
            let message = format!(
                "The last commit, {}, is another conversation's. This one's is {}.",
                tip.oid.short(),
                newer.short()
            );
            let hint = message!(
                "Nothing was changed. <git_absorb> with `into` adds to an earlier commit. To amend the last one all the same,"
            );
            return Err(ErrorKind::Conflict.error(message, hint).lifted_by("accept"));
        }
        match &made.before {
            Some(before) if !caller.includes(author) => newer = before.clone(),
            _ => break,
        }
    }
    Ok(())
}

struct Amended {
    old: CommitObject,
    followers: Followers,
}

impl Amended {
    /// Replays the followers on `new`. With an operation, stores their commits and adds their moves to it.
    fn replay(
        &self,
        replay: &mut Replay,
        new: &CommitObject,
        operation: Option<&mut Operation>,
    ) -> Result<()> {
        let mut graph = Graph::default();
        graph.place(std::slice::from_ref(&self.old.oid), &Node::old(new));
        let tips = self.followers.replay(replay, &mut graph)?;
        if !replay.is_settled() {
            let paths = some_of(replay.unsettled.files.iter().map(|file| &file.path));
            return Err(ErrorKind::Conflict.error(
                format!("A branch that is stacked on this commit conflicts with its new version, in {paths}."),
                message!("Leave out `stack`, and rebase that branch afterwards."),
            ));
        }
        if let Some(operation) = operation {
            let stored = StoredCommits::store(replay, &graph, &[])?;
            operation.add_all(stored.moves(&tips));
            operation.info.successors.extend(stored.successors(&graph));
        }
        Ok(())
    }
}

impl Restack for Amended {
    fn has_commits_to_replay(&self) -> bool {
        self.followers.commits().next().is_some()
    }

    fn try_on(&self, replay: &mut Replay, tree: &Oid) -> Result<()> {
        let new = replay.sandbox.builder.stand_in(tree, Vec::new())?;
        self.replay(replay, &new, None)
    }

    fn add_steps(
        &self,
        writer: &Writer,
        amended: &CommitObject,
        operation: &mut Operation,
    ) -> Result<()> {
        if amended.oid == self.old.oid {
            return Ok(());
        }
        operation.info.successors.push(Successor {
            old: self.old.oid.clone(),
            new: amended.oid.clone(),
        });
        if self.followers.moving.is_empty() {
            return Ok(());
        }
        self.replay(
            &mut Replay::new(writer.clone(), &[], false)?,
            amended,
            Some(operation),
        )
    }
}
