//! A plan of commits, and the branch that they go on, which need not be the one that is checked out.

use std::collections::BTreeSet;

use super::outcome::Outcome;
use super::preconditions::{check_at_top, check_idle};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::merging::Replay;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::Timeline;
use crate::change::write::commits::{CommitSeries, CommitStep};
use crate::change::write::step::{BranchMove, HeadMove, UpstreamSwap};
use crate::git::{Comparison, Credit, Drivers, Oid, Repo, Sandbox, Swap, Writer, short_name};
use crate::patch::{Merge, Moment, Time};
use crate::source::{Root, folded};

pub(crate) struct PlannedCommit {
    /// None keeps the message of the commit that is amended, or of the merge.
    pub message: Option<String>,
    /// None, in a plan of one, takes what is staged.
    pub selection: Option<Selection>,
}

#[derive(Default)]
pub(crate) struct CommitPlan {
    pub commits: Vec<PlannedCommit>,
    /// The first commit takes the place of the tip.
    pub amend: bool,
    pub branch: Option<String>,
    /// Whether that branch is checked out afterwards.
    pub switch: bool,
    pub credit: Credit,
    /// Amends a commit even if it has been pushed.
    pub force: bool,
    /// Commits conflict markers, or a part of a file that does not parse.
    pub accept: bool,
}

impl CommitPlan {
    /// "the commit", or in a plan of several "commit 2".
    pub(super) fn name_of_commit(&self, number: Time) -> String {
        if self.commits.len() == 1 {
            "the commit".to_owned()
        } else {
            format!("commit {number}")
        }
    }
}

/// Where the commits go.
pub(crate) struct CommitTarget {
    /// HEAD's commit, which the selection is relative to.
    pub head: Option<Oid>,
    /// The branch as it is now.
    pub branch: BranchMove,
    /// The commit to build on: the branch's tip; for a new branch, that of its namesake on a remote, or else HEAD.
    pub start: Option<Oid>,
    /// Makes a new branch track that namesake.
    pub tracking: Option<UpstreamSwap>,
    pub switch: Option<HeadMove>,
}

impl CommitTarget {
    pub fn find(repo: &Repo, root: &Root, plan: &CommitPlan, head: Option<Oid>) -> Result<Self> {
        let current = repo.current_ref()?;
        let name = match &plan.branch {
            Some(name) => repo.branch_ref(name)?,
            None => current.clone(),
        };
        let checked_out = name == current;
        let before = if checked_out {
            head.clone()
        } else {
            repo.find_commit(&name)?
        };
        let mut target = Self {
            start: before.clone().or_else(|| head.clone()),
            head,
            branch: BranchMove {
                name,
                before,
                after: None,
                checked_out,
            },
            tracking: None,
            switch: None,
        };
        if !checked_out {
            if root.ignores_case() {
                check_no_namesake(repo, &target.branch.name)?;
            }
            repo.check_movable(&target.branch.name)?;
            if target.branch.before.is_none() {
                target.start_from_remote(repo)?;
            }
        }
        let has_tip = target.branch.before.is_some() || target.tracking.is_some();
        if (plan.amend && !has_tip) || (!checked_out && target.head.is_none()) {
            return Err(Error::invalid(
                "There is no commit yet to build on.",
                message!("Make a first commit without `amend` or `branch`."),
            ));
        }
        if let Some(head) = &target.head
            && plan.switch
            && !checked_out
        {
            check_idle(repo)?;
            if target.is_elsewhere() {
                check_at_top(repo)?;
            }
            target.switch = Some(HeadMove::onto(
                current,
                head.clone(),
                target.branch.name.clone(),
            ));
        }
        Ok(target)
    }

    /// As in `git switch`, a new branch whose name a remote has starts from that branch, and tracks it.
    fn start_from_remote(&mut self, repo: &Repo) -> Result<()> {
        let name = short_name(&self.branch.name);
        if repo.find_commit(&format!("refs/remotes/{name}"))?.is_some() {
            return Err(Error::invalid(
                format!("{name} is a remote branch."),
                "Give its name without the remote's.",
            ));
        }
        if let Some((tip, upstream)) = repo.remote_namesake(name)? {
            let branch = self.branch.name.clone();
            self.tracking = Some(UpstreamSwap {
                before: repo.upstream_of(&branch)?,
                after: Some(upstream),
                branch,
            });
            self.start = Some(tip);
        }
        Ok(())
    }

    /// Whether the commits build on another commit than HEAD, so that the selection has to be merged into it.
    pub fn is_elsewhere(&self) -> bool {
        self.start != self.head
    }

    /// "the new branch fix, switching to it". None for the branch that is checked out.
    pub fn description(&self) -> Option<String> {
        if self.branch.checked_out {
            return None;
        }
        let name = short_name(&self.branch.name);
        let mut words = match self.branch.before {
            Some(_) => name.to_owned(),
            None => format!("the new branch {name}"),
        };
        if let Some(UpstreamSwap {
            after: Some(upstream),
            ..
        }) = &self.tracking
        {
            words += &format!(", which tracks {}/{name}", upstream.remote);
        }
        if self.switch.is_some() {
            words += ", switching to it";
        }
        Some(words)
    }
}

pub(super) fn check_carried(replay: &Replay, branch: &BranchMove) -> Result<()> {
    if replay.is_settled() {
        return Ok(());
    }
    let paths = some_of(replay.unsettled.files.iter().map(|file| &file.path));
    let message = format!(
        "Uncommitted work in {paths} conflicts with {}.",
        short_name(&branch.name)
    );
    Err(ErrorKind::Conflict.error(
        message,
        message!("Leave out `switch`, or commit that work first."),
    ))
}

/// The tree of the last commit of a plan for a branch that is not at HEAD.
pub(super) struct LastTree {
    /// As it would be if the commits were made on HEAD.
    pub on_head: Oid,
    /// The trees that the work tree goes through on a switch: HEAD's, the branch's, and last the commit's own there.
    pub route: Vec<Oid>,
}

/// Each commit as changes to the one before. On a branch that is not at HEAD, they are merged into it.
pub(super) fn prepare<'a>(
    writer: &Writer,
    plan: &'a CommitPlan,
    timeline: &Timeline,
    target: &CommitTarget,
    outcome: &mut Outcome,
) -> Result<(CommitSeries<'a>, Option<LastTree>)> {
    let mut steps = Vec::new();
    for (time, planned) in (1..).zip(&plan.commits) {
        let swaps = timeline.swaps(Moment::Time(time - 1), Moment::Time(time));
        let mut changes = Vec::new();
        for swap in swaps {
            let path = RelPath::new(writer.git_path(&swap.path));
            changes.push(Swap { path, ..swap });
        }
        steps.push(CommitStep {
            message: planned.message.as_deref(),
            changes,
        });
    }
    let last_tree = merge_into_branch(writer, target, &mut steps, outcome)?;
    let series = CommitSeries {
        replays: None,
        start: target.start.clone(),
        branch: target.branch.clone(),
        amend: plan.amend,
        steps,
        credit: &plan.credit,
        accept: plan.accept,
    };
    Ok((series, last_tree))
}

/// Turns changes to HEAD into changes to the target's commit, if that is another.
fn merge_into_branch(
    writer: &Writer,
    target: &CommitTarget,
    steps: &mut [CommitStep],
    outcome: &mut Outcome,
) -> Result<Option<LastTree>> {
    let (Some(tip), Some(head), true) = (&target.start, &target.head, target.is_elsewhere()) else {
        return Ok(None);
    };
    let name = short_name(&target.branch.name);
    let mut sandbox = writer.sandbox()?;
    let base = sandbox.builder.objects.commit(head)?.tree;
    let onto = sandbox.builder.objects.commit(tip)?.tree;
    let mut on_head = base.clone();
    let mut on_branch = onto.clone();
    for (step, made) in steps.iter_mut().zip(&mut outcome.commits) {
        on_head = tree_after(&mut sandbox, &on_head, step)?;
        let trees = Merge {
            base: &base,
            current: &onto,
            incoming: &on_head,
        };
        // The selection is uncommitted work, of which a merge driver could drop lines.
        let merged = sandbox.merge_trees(trees, &onto, Drivers::None)?;
        if !merged.unmerged.is_empty() {
            let paths = some_of(merged.unmerged.iter().map(|entry| &entry.path));
            let message = format!(
                "The selection conflicts with {name} ({}) in {paths}.",
                tip.short()
            );
            return Err(ErrorKind::Conflict.error(message, "Commit it here, or on a new branch."));
        }
        step.changes = writer.swaps(&Comparison::Trees {
            old: on_branch,
            new: merged.tree.clone(),
        })?;
        if step.changes.is_empty() {
            return Err(Error::invalid(
                format!("{name} has the selected change already."),
                "Select other patches.",
            ));
        }
        let paths: BTreeSet<_> = step
            .changes
            .iter()
            .filter_map(|swap| writer.root_path(swap.path.as_bytes()))
            .collect();
        for path in made.paths.iter().filter(|path| !paths.contains(path)) {
            outcome.warnings.push(format!(
                "Merged into {name}, the selection does not change {path}."
            ));
        }
        made.paths = paths.into_iter().collect();
        on_branch = merged.tree;
    }
    let route = vec![base, onto, on_branch];
    Ok(Some(LastTree { on_head, route }))
}

/// `tree` with the changes of one commit.
pub(super) fn tree_after(sandbox: &mut Sandbox, tree: &Oid, step: &CommitStep) -> Result<Oid> {
    let entries = step
        .changes
        .iter()
        .map(|swap| (&swap.path, swap.after.as_ref()));
    sandbox.builder.tree_with(tree, entries)
}

/// Git keeps a branch in a file of its name. Where the file system ignores case, a commit on `MAIN` would move `main`.
fn check_no_namesake(repo: &Repo, branch: &str) -> Result<()> {
    let mut namesakes = repo.branch_names()?;
    namesakes.retain(|other| folded(other.as_bytes()) == folded(branch.as_bytes()));
    if namesakes.is_empty() || namesakes.iter().any(|other| other == branch) {
        return Ok(());
    }
    let (given, other) = (short_name(branch), short_name(&namesakes[0]));
    Err(Error::invalid(
        format!("This file system cannot tell {given} from the branch {other}."),
        format!("Write {other}, or choose another name."),
    ))
}
