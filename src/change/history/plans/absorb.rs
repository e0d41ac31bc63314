//! The plan that folds uncommitted patches into the commits that own their lines.
//!
//! A patch's owner is the earliest commit that it can go into: the last that changed its lines, or for an insertion,
//! the lines on either side. On the timeline, the commit at index `i` of the stack has the time `i + 1`.

use std::collections::HashSet;

use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::change::history::base::Base;
use crate::change::history::names::CommitNames;
use crate::change::history::pipeline;
use crate::change::history::plan::{Draft, DraftContent, HistoryOptions, Model, Plan, PlanKind};
use crate::change::history::stack::{MAX_COMMITS, MergeTreatment, Stack};
use crate::change::history::trees::by_lines::{self, StackFiles};
use crate::change::list::file::Patch;
use crate::change::list::sides::Sides;
use crate::change::ops::alignments::FinalTimes;
use crate::change::ops::commit_guards::{CommitSpan, ContentGuards};
use crate::change::ops::outcome::{self, Outcome};
use crate::change::ops::select::Selected;
use crate::change::ops::session::{Attempt, Session};
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::{MisorderedChange, Timeline};
use crate::change::write::operation::Operation;
use crate::git::{Comparison, Oid, Repo};
use crate::patch::{Id, Mark, Moment, Placement, Time};

pub(crate) struct AbsorbRequest {
    /// `None` takes what is staged.
    pub selection: Option<Selection>,
    pub base: Option<String>,
    pub into: Option<String>,
    pub options: HistoryOptions,
}

/// Why a selected patch goes into no commit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stays {
    NewFile,
    NoOwner,
    OwnedByMerge,
    MaybeMoved,
    BuildsOnStaged,
}

impl Stays {
    fn reason(self) -> &'static str {
        match self {
            Self::NewFile => "it is a new file",
            Self::NoOwner => "no commit after the base changed its lines",
            Self::OwnedByMerge => "its lines came in with a merge",
            Self::MaybeMoved => "it may have been moved to a new file",
            Self::BuildsOnStaged => "it builds on a staged change that stays",
        }
    }
}

pub(crate) fn absorb(session: &Session, request: &AbsorbRequest) -> Result<Outcome> {
    session.run(|attempt| try_absorb(attempt, request))
}

fn try_absorb(attempt: &mut Attempt, request: &AbsorbRequest) -> Result<()> {
    let repo = attempt.repo;
    let reach = OwnerRange::find(attempt, request)?;
    let through = reach.into.as_slice();
    let stack = Stack::open(
        repo,
        &reach.base,
        MergeTreatment::Kept { through, also: &[] },
    )?;
    stack.check_has_commits(&reach.base)?;
    let into = reach
        .into
        .as_ref()
        .map(|into| stack.position(into))
        .transpose()?;

    let mut replay = pipeline::replay(attempt, &request.options)?;
    let mut files = StackFiles::read(&stack, &mut attempt.loader, &mut replay)?;
    let staged = Comparison::Staged {
        head: stack.head.oid.clone(),
    };
    let mut selected = match &request.selection {
        Some(selection) => Selected::take(attempt, &[selection], Sides::Either, Some(&staged))?,
        None => Selected::of_staged(attempt, &staged)?,
    };
    files.files.append(&mut selected.files);

    let mut owners = Owners::new(&stack, &files, into, attempt.outcome.applied.clone());
    let mut timeline = owners.timeline()?;
    let times = owners.times;
    owners.report_those_that_stay(&mut attempt.outcome, request, &reach.base);
    let Some(first_changed) = owners.absorbed.iter().position(|ids| !ids.is_empty()) else {
        return Ok(());
    };
    if let Some(upstream) = &reach.upstream
        && let Some(commit) = &upstream.commit
        && repo.is_ancestor(&stack.commits[first_changed].oid, commit)?
    {
        let note = message!(
            "This went back past {}, to the fork from {}.",
            upstream.name,
            reach.base.name
        );
        attempt.outcome.notes.push(note);
    }
    let guards = ContentGuards {
        timeline: &timeline,
        commits: vec![CommitSpan {
            from: timeline.old_head,
            to: Moment::Time(times.head),
            name: "the last commit".to_owned(),
        }],
        accept: request.options.accept,
        has_own_texts: false,
        stopped: None,
    };
    let check = guards.check(attempt)?;

    let mut models: Vec<_> = stack.commits.iter().map(Model::replacing).collect();
    for (model, ids) in models.iter_mut().zip(owners.absorbed) {
        model.absorbed = ids;
    }
    let trees = by_lines::trees(&mut replay, &stack, &mut timeline, &models)?;
    // The outcome also has the files whose patches stay.
    let absorbed = Outcome {
        applied: attempt.outcome.applied.clone(),
        paths: outcome::paths(&timeline, timeline.old_head, Moment::Time(times.head)),
        ..Outcome::default()
    };
    let summary = absorbed.summary("absorb");
    let mut plan = Plan::new(PlanKind::Absorb, &stack, summary.clone());
    plan.operation = Operation::of_index(&timeline, times.index, summary);
    for (model, tree) in models.into_iter().zip(trees) {
        plan.builds_on = tree.clone();
        plan.drafts.push(Draft {
            model,
            content: DraftContent::Tree(tree),
        });
    }
    pipeline::run(attempt, replay, plan, &request.options)?;
    if attempt.outcome.operation.is_some() {
        selected.keep_ids(attempt, &timeline, times);
    }
    attempt.outcome.warnings.extend(check.warnings());
    Ok(())
}

/// How far back the commits go that may take a patch.
struct OwnerRange {
    base: Base,
    into: Option<Oid>,
    /// The usual base, where `force` reaches back past it to the fork from the default branch.
    upstream: Option<Base>,
}

impl OwnerRange {
    fn find(attempt: &mut Attempt, request: &AbsorbRequest) -> Result<Self> {
        let repo = attempt.repo;
        let mut names = CommitNames::new(repo)?;
        let into = match &request.into {
            Some(word) => names.on_branch(&[word])?.into_values().next(),
            None => None,
        };
        let mut base = match (&request.base, &into) {
            (Some(word), _) => names.base(word)?,
            (None, Some(into)) => Base::before(repo, std::slice::from_ref(into))?,
            (None, None) => Base::usual(repo)?,
        };
        attempt.outcome.notes.extend(names.note());
        let mut upstream = None;
        if request.options.force
            && request.base.is_none()
            && into.is_none()
            && let Some(fork) = Base::default_branch(repo)?
            && (distance(repo, &base)? + 1..=MAX_COMMITS).contains(&distance(repo, &fork)?)
        {
            upstream = Some(std::mem::replace(&mut base, fork));
        }
        Ok(Self {
            base,
            into,
            upstream,
        })
    }
}

/// How many commits the branch has after `base`.
fn distance(repo: &Repo, base: &Base) -> Result<usize> {
    match &base.commit {
        Some(commit) => repo.count_after(commit, "HEAD"),
        None => Ok(0),
    }
}

/// Gives each selected patch the time of its owner while the timeline is built.
struct Owners<'a> {
    stack: &'a Stack,
    files: &'a StackFiles,
    /// The index of the commit that takes everything, if the caller named one.
    into: Option<usize>,
    times: FinalTimes,
    /// The IDs of the selected patches that are still to come.
    ids: std::vec::IntoIter<Id>,
    selects_a_new_file: bool,
    /// For each commit, the patches that it takes.
    absorbed: Vec<Vec<Id>>,
    stayed: Vec<(Id, RelPath, Stays)>,
}

impl<'a> Owners<'a> {
    fn new(stack: &'a Stack, files: &'a StackFiles, into: Option<usize>, ids: Vec<Id>) -> Self {
        let last = stack.commits.len();
        Self {
            stack,
            files,
            into,
            times: FinalTimes {
                head: last,
                index: last + 1,
                work_tree: last + 2,
            },
            ids: ids.into_iter(),
            selects_a_new_file: files
                .files
                .iter()
                .any(|file| file.change.old.is_none() && file.is_chosen()),
            absorbed: vec![Vec::new(); last],
            stayed: Vec::new(),
        }
    }

    fn timeline(&mut self) -> Result<Timeline<'a>> {
        let (stack, files) = (self.stack, self.files);
        let explain = |MisorderedChange { early, needed }| {
            let message = format!(
                "The selected change to {} builds on {}, which comes later.",
                files.files[early].change.path,
                files.source(stack, needed)
            );
            ErrorKind::Conflict.error(
                message,
                message!("Leave out `into`, or name that commit or a later one."),
            )
        };
        // An insertion that is told where to go needs only one neighbour there.
        let placement = match self.into {
            Some(_) => Placement::Loose,
            None => Placement::Strict,
        };
        let mut schedule =
            |file: usize, patch: &Patch, needs: &[Mark]| self.schedule(file, patch, needs);
        Timeline::new(&files.files, placement, &mut schedule, &explain)
    }

    /// The time of each line of a patch of the file at `index`. `needs` has the change that each cannot come before.
    fn schedule(&mut self, index: usize, patch: &Patch, needs: &[Mark]) -> Vec<Time> {
        let change = &self.files.files[index].change;
        let own_time = match self.files.owners.get(index) {
            Some(owner) => owner + 1,
            None if change.is_staged() => self.times.index,
            None => self.times.work_tree,
        };
        let selected_lines = needs
            .iter()
            .zip(&patch.chosen)
            .filter(|(_, chosen)| chosen.is_some());
        let earliest = selected_lines.map(|(needed, _)| needed.time).max();
        let Some((earliest, id)) = earliest.and_then(|time| Some((time, self.ids.next()?))) else {
            return patch.times(|_| own_time, own_time);
        };
        let owner = match self.into {
            Some(into) => Ok(into),
            None if earliest == 0 && change.old.is_none() => Err(Stays::NewFile),
            None if earliest == 0 => Err(Stays::NoOwner),
            None if change.new.is_none() && self.selects_a_new_file => Err(Stays::MaybeMoved),
            None if earliest > self.times.head => Err(Stays::BuildsOnStaged),
            None if self.stack.commits[earliest - 1].is_merge() => Err(Stays::OwnedByMerge),
            None => Ok(earliest - 1),
        };
        match owner {
            Ok(owner) => {
                self.absorbed[owner].push(id);
                patch.times(|_| owner + 1, own_time)
            }
            Err(why) => {
                self.stayed.push((id, change.path.clone(), why));
                patch.times(|_| own_time, own_time)
            }
        }
    }

    fn report_those_that_stay(&self, outcome: &mut Outcome, request: &AbsorbRequest, base: &Base) {
        let staying: HashSet<_> = self.stayed.iter().map(|(id, ..)| id).collect();
        outcome.applied.retain(|id| !staying.contains(id));
        let any_stays = |wanted| self.stayed.iter().any(|(.., why)| *why == wanted);
        if request.base.is_none() && any_stays(Stays::NoOwner) {
            outcome.notes.push(message!(
                "The base is {}; give an earlier `base`, or `into`.",
                base.name
            ));
        } else if any_stays(Stays::OwnedByMerge) {
            outcome.notes.push(message!(
                "`into` names a commit for them, on either side of the merge."
            ));
        }
        for (id, path, why) in &self.stayed {
            outcome
                .stayed
                .push((id.clone(), path.clone(), why.reason()));
        }
    }
}
