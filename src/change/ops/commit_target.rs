//! The branch that commits go on, which need not be the one that is checked out.

use std::collections::BTreeSet;

use super::outcome::Outcome;
use super::replay::Replay;
use super::stack::{check_at_top, check_idle};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::Timeline;
use crate::change::write::commits::{CommitSeries, CommitStep};
use crate::change::write::step::{BranchMove, HeadMove};
use crate::git::{Comparison, Credit, Oid, Repo, Stopped, Writer, short_name};
use crate::patch::Moment;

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
    /// Amends another branch's tip even if a remote branch has it.
    pub force: bool,
}

/// The branch that the commits go on, as it is now.
pub(super) fn target(repo: &Repo, plan: &CommitPlan, head: Option<&Oid>) -> Result<BranchMove> {
    let current = repo.current_ref()?;
    let name = plan
        .branch
        .as_ref()
        .map_or(Ok(current.clone()), |name| repo.branch_ref(name))?;
    let checked_out = name == current;
    let before = if checked_out {
        head.cloned()
    } else {
        repo.find_commit(&name)?
    };
    if !checked_out {
        repo.check_movable(&name)?;
        let short = short_name(&name);
        if before.is_none()
            && repo
                .find_commit(&format!("refs/remotes/{short}"))?
                .is_some()
        {
            return Err(Error::invalid(
                format!("{short} is a remote branch."),
                "Name a local branch.",
            ));
        }
    }
    if (plan.amend && before.is_none()) || (!checked_out && head.is_none()) {
        return Err(Error::invalid(
            "There is no commit yet to build on.",
            "Make a first commit without `amend` or `branch`.",
        ));
    }
    Ok(BranchMove {
        name,
        before,
        after: None,
        checked_out,
    })
}

pub(super) fn switch_to(
    repo: &Repo,
    plan: &CommitPlan,
    branch: &BranchMove,
    head: Option<&Oid>,
) -> Result<Option<HeadMove>> {
    let Some(head) = head.filter(|_| plan.switch && !branch.checked_out) else {
        return Ok(None);
    };
    check_idle(repo)?;
    if branch.before.as_ref().is_some_and(|tip| tip != head) {
        check_at_top(repo)?;
    }
    Ok(Some(HeadMove::onto(
        repo.current_ref()?,
        head.clone(),
        branch.name.clone(),
    )))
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
    Err(ErrorKind::Conflict.error(message, "Leave out `switch`, or commit that work first."))
}

/// Each commit as changes to the one before. On a branch that is not at HEAD, they are merged into it, and
/// the last tree is given as it is here and there.
pub(super) fn prepare<'a>(
    writer: &Writer,
    plan: &'a CommitPlan,
    timeline: &Timeline,
    branch: BranchMove,
    head: Option<&Oid>,
    outcome: &mut Outcome,
) -> Result<(CommitSeries<'a>, Option<[Oid; 2]>)> {
    let steps = (1..).zip(&plan.commits).map(|(time, planned)| {
        let swaps = timeline.swaps(Moment::Time(time - 1), Moment::Time(time));
        let changes = swaps
            .into_iter()
            .map(|swap| (writer.git_path(&swap.path), [swap.before, swap.after]))
            .collect();
        CommitStep {
            message: planned.message.as_deref(),
            changes,
        }
    });
    let (mut steps, mut trees): (Vec<_>, _) = (steps.collect(), None);
    if let (Some(tip), Some(head)) = (&branch.before, head)
        && tip != head
    {
        let mut objects = writer.objects()?;
        let (base, onto, index) = (
            objects.commit(head)?,
            objects.commit(tip)?.tree,
            writer.empty_index()?,
        );
        index.reset(head)?;
        let (name, mut previous) = (short_name(&branch.name), onto.clone());
        for (step, made) in steps.iter_mut().zip(&mut outcome.commits) {
            index.set(
                step.changes
                    .iter()
                    .map(|(path, [_, after])| (path.clone(), after.as_ref())),
            )?;
            let here = index.write_tree()?;
            let merged = writer.merge_trees(&base, &onto, &here)?.map_err(|paths| {
                let paths: Vec<_> = paths
                    .into_iter()
                    .map(|path| RelPath::new(path).to_string())
                    .collect();
                let message = format!(
                    "The selection conflicts with {name} ({}) in {}.",
                    tip.short(),
                    paths.join(", ")
                );
                ErrorKind::Conflict.error(message, "Commit it here, or on a new branch.")
            })?;
            step.changes = writer.differing(&Comparison::Trees {
                old: previous,
                new: merged.clone(),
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
                .filter_map(|(path, _)| writer.root_path(path))
                .collect();
            let lost = made.paths.iter().filter(|path| !paths.contains(path));
            outcome.warnings.extend(
                lost.map(|path| {
                    format!("Merged into {name}, the selection does not change {path}.")
                }),
            );
            trees = Some([here, merged.clone()]);
            (made.paths, previous) = (paths.into_iter().collect(), merged);
        }
    }
    let replays = if branch.checked_out && !plan.amend {
        let stopped = writer.stopped()?;
        let replayed = stopped.as_ref().and_then(Stopped::replayed);
        replayed
            .map(|oid| writer.objects()?.commit(oid))
            .transpose()?
    } else {
        None
    };
    let start = branch.before.clone().or_else(|| head.cloned());
    Ok((
        CommitSeries {
            replays,
            start,
            branch,
            amend: plan.amend,
            steps,
            credit: &plan.credit,
        },
        trees,
    ))
}
