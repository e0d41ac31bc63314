//! Builds new commits in the place of a stack's from a timeline of their lines, without touching the work tree.

use std::collections::HashSet;

use super::outcome::{self, MadeCommit};
use super::replay::{Rebuilt, Replay};
use super::restack::{HistoryOptions, Restack};
use super::session::Attempt;
use super::stack::{Stack, name};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::wording::clip;
use crate::change::plan::timeline::Timeline;
use crate::change::write::blobs;
use crate::change::write::operation::Operation;
use crate::git::{CommitObject, Comparison, Oid, Repo, Swap, Writer};
use crate::patch::Moment;

pub(super) struct Rebuild<'a> {
    pub stack: &'a Stack,
    /// The content of each is the timeline at its position, counted from 1.
    pub commits: Vec<Rebuilt>,
    /// How many of the first commits stay as they are.
    pub unchanged: usize,
}

impl Rebuild<'_> {
    /// Builds the new commits, and moves the branches and the index to them in one operation.
    pub fn perform(
        &self,
        attempt: &mut Attempt,
        timeline: &mut Timeline,
        options: &HistoryOptions,
        summary: String,
    ) -> Result<()> {
        let (last, unchanged) = (self.commits.len(), self.unchanged);
        let restack = Restack::begin(attempt, self.stack, unchanged, options)?;
        self.check_paths(timeline)?;
        self.describe(attempt, timeline);
        let is_kept = attempt.transaction.is_some();
        if unchanged == last.max(self.stack.commits.len()) || !(is_kept || restack.merges()) {
            return Ok(());
        }
        let mut replay = Replay::new(attempt, &options.resolutions)?;
        let made = self.store(&replay.writer, timeline, is_kept.then_some(restack.signs))?;
        for (index, commit) in (unchanged..).zip(&made) {
            replay.note(&self.commits[index], &commit.oid);
            let told = &mut attempt.outcome.commits[index];
            (told.sha, told.subject) = (is_kept.then(|| commit.oid.clone()), commit.subject());
        }
        let start = self.stack.before(unchanged).cloned();
        let tip = made
            .last()
            .map(|commit| commit.oid.clone())
            .or(start.clone());
        restack.conclude(
            attempt,
            replay,
            [start, tip],
            Operation::of_index(timeline, last + 1, summary),
        )
    }

    pub fn check_paths(&self, timeline: &Timeline) -> Result<()> {
        for time in self.unchanged + 1..=self.commits.len() + 1 {
            timeline.check_paths(time).map_err(|error| {
                let place = self
                    .commits
                    .get(time - 1)
                    .map_or_else(|| "the index".to_owned(), |commit| name(&commit.like));
                Error {
                    message: message!("In {}: {}", place, error.message),
                    ..error
                }
            })?;
        }
        Ok(())
    }

    fn describe(&self, attempt: &mut Attempt, timeline: &Timeline) {
        let Stack {
            commits: old,
            owners,
            ..
        } = self.stack;
        let with_changes: HashSet<_> = owners.iter().map(|owner| &old[*owner].oid).collect();
        for (time, commit) in (1..).zip(&self.commits) {
            let (subject, is_new) = (commit.subject(), time > self.unchanged);
            let paths = outcome::paths(timeline, Moment::Time(time - 1), Moment::Time(time));
            if paths.is_empty() && is_new && with_changes.contains(&commit.like.oid) {
                attempt
                    .outcome
                    .warnings
                    .push(format!("{:?} is left with no changes.", clip(&subject, 60)));
            }
            let sha = (!is_new).then(|| commit.like.oid.clone());
            attempt.outcome.commits.push(MadeCommit {
                sha,
                subject,
                paths,
                is_replayed: commit.message.is_none() && commit.replaces.len() == 1,
                ..MadeCommit::default()
            });
        }
    }

    /// Stores the commits that change. `signs` is none for drafts, whose new messages no hook sees.
    pub fn store(
        &self,
        writer: &Writer,
        timeline: &mut Timeline,
        signs: Option<bool>,
    ) -> Result<Vec<CommitObject>> {
        let last = self.commits.len();
        blobs::store(writer, timeline, last + 1)?;
        let mut series = Vec::new();
        for (time, commit) in (1..).zip(&self.commits).skip(self.unchanged) {
            writer
                .control()
                .report(&format!("Building commit {time} of {last}"));
            series.push((
                commit.model(writer, signs.is_some())?,
                timeline.swaps(Moment::Time(time - 1), Moment::Time(time)),
            ));
        }
        let start = self.stack.before(self.unchanged);
        let made = writer.store_series(start, &series, signs == Some(true))?;
        let Some(tip) = made.last().map(|commit| &commit.oid).or(start) else {
            return Err(Error::invalid(
                "The plan leaves the branch with no commit.",
                "Keep at least one.",
            ));
        };
        self.check_tip(
            writer,
            timeline.swaps(timeline.old_head, Moment::Time(last)),
            tip.clone(),
        )?;
        Ok(made)
    }

    /// The last guard: by git's own account, the new tip differs from the old in just what was planned.
    fn check_tip(&self, repo: &Repo, planned: Vec<Swap>, new: Oid) -> Result<()> {
        let planned: HashSet<_> = planned
            .into_iter()
            .map(|swap| (repo.git_path(&swap.path), [swap.before, swap.after]))
            .collect();
        let found = repo.differing(&Comparison::Trees {
            old: self.stack.head.clone(),
            new,
        })?;
        if found.len() == planned.len() && found.iter().all(|change| planned.contains(change)) {
            return Ok(());
        }
        Err(ErrorKind::Git.error(
            "The new commits do not hold what was planned.",
            "Nothing was changed. Report this.",
        ))
    }
}
