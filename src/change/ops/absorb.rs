//! Folds uncommitted patches into the commits that own their lines.
//!
//! A patch's owner is the earliest commit that it can go into: the last that changed its lines, or for an insertion,
//! the lines on either side.

use std::collections::HashSet;

use super::alignments::FinalTimes;
use super::outcome::{Outcome, SyntaxCheck};
use super::rebuild::Rebuild;
use super::replay::Rebuilt;
use super::restack::HistoryOptions;
use super::select::Selected;
use super::session::Session;
use super::stack::{Base, MAX_COMMITS, Stack};
use crate::base::error::{ErrorKind, Result};
use crate::change::list::file::Patch;
use crate::change::list::sides::Sides;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::{Dependency, Timeline};
use crate::git::{Comparison, Repo};
use crate::patch::{Mark, Moment, Placement};

const NO_OWNER: &str = "no commit after the base changed its lines";

pub(crate) struct AbsorbRequest {
    /// None takes what is staged.
    pub selection: Option<Selection>,
    pub base: Option<String>,
    pub into: Option<String>,
    pub options: HistoryOptions,
}

pub(crate) fn absorb(session: &Session, request: &AbsorbRequest) -> Result<Outcome> {
    session.run(|attempt| {
        let (base, upstream) = base_of(attempt.repo, request)?;
        let mut stack = Stack::open(attempt.repo, &base)?;
        stack.check_in_place(attempt, &base)?;
        let mut files = stack.read_files(attempt)?;
        let into = request
            .into
            .as_ref()
            .map(|into| stack.position(attempt.repo, into))
            .transpose()?
            .map(|index| index + 1);
        let staged = Comparison::Staged {
            head: stack.head.clone(),
        };
        let mut selected = match &request.selection {
            Some(selection) => Selected::take(attempt, &[selection], Sides::Either, Some(&staged))?,
            None => Selected::of_staged(attempt, &staged)?,
        };
        files.append(&mut selected.files);

        let last = stack.commits.len();
        let times = FinalTimes {
            head: last,
            index: last + 1,
            work_tree: last + 2,
        };
        let (mut absorbed, mut stayed) = (vec![Vec::new(); last], Vec::new());
        let mut ids = attempt.outcome.applied.iter().cloned();
        let any_new = files
            .iter()
            .any(|file| file.change.old.is_none() && file.is_chosen());
        let mut schedule = |at: usize, patch: &Patch, needs: &[Mark]| {
            let change = &files[at].change;
            let rest = stack.owners.get(at).map_or(
                if change.is_staged() {
                    times.index
                } else {
                    times.work_tree
                },
                |owner| owner + 1,
            );
            let chosen = needs
                .iter()
                .zip(&patch.chosen)
                .filter(|(_, chosen)| chosen.is_some());
            let Some((earliest, id)) = chosen
                .map(|(needed, _)| needed.time)
                .max()
                .and_then(|time| Some((time, ids.next()?)))
            else {
                return patch.times(|_| rest, rest);
            };
            let reason = match into.unwrap_or(earliest) {
                0 if change.old.is_none() => "it is a new file",
                0 => NO_OWNER,
                _ if change.new.is_none() && into.is_none() && any_new => {
                    "it may have been moved to a new file"
                }
                owner if owner > last => "it builds on a staged change that stays",
                owner => {
                    absorbed[owner - 1].push(id);
                    return patch.times(|_| owner, rest);
                }
            };
            stayed.push((id, change.path.clone(), reason));
            patch.times(|_| rest, rest)
        };
        let explain = |Dependency { early, needed }| {
            let message = format!(
                "The selected change to {} builds on {}, which comes later.",
                files[early].change.path,
                stack.source(needed)
            );
            ErrorKind::Conflict.error(
                message,
                "Leave out `into`, or name that commit or a later one.",
            )
        };
        // An insertion that is told where to go needs only one neighbour there.
        let placement = if into.is_some() {
            Placement::Loose
        } else {
            Placement::Strict
        };
        let mut timeline = Timeline::new(&files, placement, &mut schedule, &explain)?;

        let stays: HashSet<_> = stayed.iter().map(|(id, ..)| id).collect();
        attempt.outcome.applied.retain(|id| !stays.contains(id));
        if request.base.is_none() && stayed.iter().any(|(.., reason)| *reason == NO_OWNER) {
            attempt.outcome.notes.push(format!(
                "The base is {}; give an earlier `base`, or `into`.",
                base.name
            ));
        }
        attempt.outcome.stayed = stayed;
        let Some(unchanged) = absorbed.iter().position(|ids| !ids.is_empty()) else {
            return Ok(());
        };
        let check = SyntaxCheck::start(
            &timeline,
            [(
                timeline.old_head,
                Moment::Time(last),
                "the last commit".to_owned(),
            )],
        );
        if let Some(upstream) = upstream.filter(|(_, own)| unchanged + own < last) {
            attempt.outcome.notes.push(format!(
                "This went back past {}, to the fork from {}.",
                upstream.0, base.name
            ));
        }
        let (commits, summary) = (
            stack.commits.iter().map(Rebuilt::of).collect(),
            attempt.outcome.summary("absorb"),
        );
        Rebuild {
            stack: &stack,
            commits,
            unchanged,
        }
        .perform(attempt, &mut timeline, &request.options, summary)?;
        if !attempt.outcome.conflicts.files.is_empty() {
            return Ok(());
        }
        for ((made, ids), old) in attempt
            .outcome
            .commits
            .iter_mut()
            .zip(absorbed)
            .zip(&stack.commits)
        {
            made.absorbed = ids;
            made.was = Some(old.oid.clone());
        }
        attempt.outcome.commits.drain(..unchanged);
        if attempt.outcome.operation.is_some() {
            selected.keep_ids(attempt, &timeline, times);
        }
        attempt.outcome.warnings.extend(check.warnings());
        Ok(())
    })
}

/// Where the commits that may take a patch begin: never before the last merge. With `force` that may be before the
/// upstream, which is then given, with the number of commits after it.
fn base_of(repo: &Repo, request: &AbsorbRequest) -> Result<(Base, Option<(String, usize)>)> {
    let mut base = match (&request.base, &request.into) {
        (None, Some(into)) => return Ok((Base::parent_of(repo, into)?, None)),
        (base, _) => Base::find(repo, base.as_deref())?,
    };
    let mut upstream = None;
    if request.options.force
        && request.base.is_none()
        && let Some(fork) = Base::default_branch(repo)?
    {
        let [own, all] = [&base, &fork].map(|base| {
            base.commit
                .as_ref()
                .map_or(Ok(0), |commit| repo.count_after(commit, "HEAD"))
        });
        let (own, all) = (own?, all?);
        if own < all && all <= MAX_COMMITS {
            upstream = Some((std::mem::replace(&mut base, fork).name, own));
        }
    }
    if let Some(merge) = repo.last_merge(base.commit.as_ref())? {
        base = Base::named(&format!("the merge {}", merge.short()), Some(merge));
    }
    Ok((base, upstream))
}
