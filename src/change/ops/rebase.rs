//! Makes a branch's new commits by merging. It is all worked out in memory, and then written as one operation, or not at all.

use super::carry::{carry, swaps};
use super::outcome::MadeCommit;
use super::replay::{Replay, Step};
use super::restack::{HistoryOptions, Restack};
use super::session::Attempt;
use super::stack::{Base, Stack, name};
use crate::base::error::{Error, Result};
use crate::base::wording::count;
use crate::change::write::operation::Operation;
use crate::git::Oid;
use crate::patch::Merge;

pub(super) struct Rebase<'a> {
    pub stack: &'a Stack,
    /// Where the commits go, if not where they are.
    pub onto: Option<&'a Base>,
    pub steps: Vec<Step>,
    /// The commit that the uncommitted work builds on, and the swaps that make the index do so.
    pub head: Oid,
    pub operation: Operation,
    /// Why the plan could not be done by lines. Only a resolution may then make the branch's content another.
    pub refusal: Option<Error>,
}

impl Rebase<'_> {
    pub fn perform(self, attempt: &mut Attempt, options: &HistoryOptions) -> Result<()> {
        let Self {
            stack,
            onto,
            mut steps,
            head,
            mut operation,
            refusal,
        } = self;
        let target = onto.map_or(&stack.base, |onto| &onto.commit);
        let is_as_it_was = |(step, old): &(&Step, _)| {
            *target == stack.base
                && step.rebuilt.message.is_none()
                && matches!(&step.parts[..], [(_, only)] if only.oid == *old)
        };
        let unchanged = steps
            .iter()
            .zip(stack.commits.iter().map(|old| old.oid.clone()))
            .take_while(is_as_it_was)
            .count();
        let start = if unchanged > 0 {
            stack.before(unchanged)
        } else {
            target.as_ref()
        };
        steps.drain(..unchanged);
        if steps.is_empty() && start == Some(&stack.head) {
            let note = onto.map(|onto| format!("The branch is on top of {} already.", onto.name));
            attempt.outcome.notes.extend(note);
            return Ok(());
        }

        let restack = Restack::begin(attempt, stack, unchanged, options)?;
        let mut replay = Replay::new(attempt, &options.resolutions)?;
        let writer = replay.writer.clone();

        if let (Some(onto), Some(target)) = (onto, target) {
            replay.unsettled.current.name = onto.name.clone();
            replay
                .known
                .extend(writer.commits_also_in(target, &stack.head)?);
            if let Some(base) = &stack.base {
                replay.unsettled.commits = Some(Merge {
                    base: base.clone(),
                    current: target.clone(),
                    incoming: base.clone(),
                });
                let lost = writer.count_after(target, base.as_str())?;
                let warning = format!(
                    "The branch no longer has {} up to the base.",
                    count(lost, "commit")
                );
                attempt
                    .outcome
                    .warnings
                    .extend((lost > 0).then_some(warning));
            }
        }
        let made = replay.commits(start, steps, restack.signs)?;
        if let Some(refusal) = refusal
            .clone()
            .filter(|_| replay.is_settled() && options.resolutions.is_empty())
        {
            return Err(refusal);
        }
        let mut objects = writer.objects()?;
        let Some(tip) = made.last().map(|last| &last.oid).or(start) else {
            return Err(Error::invalid(
                "The plan leaves the branch with no commit.",
                "Keep at least one.",
            ));
        };
        let tip = objects.commit(tip)?;
        carry(
            attempt,
            &mut replay,
            &objects.commit(&head)?,
            &tip.tree,
            &mut operation,
        )?;

        for commit in made.iter().filter(|_| replay.is_settled()) {
            let parent = commit
                .parents
                .first()
                .cloned()
                .unwrap_or_else(|| writer.empty_tree());
            attempt.outcome.commits.push(MadeCommit {
                sha: attempt.transaction.map(|_| commit.oid.clone()),
                subject: commit.subject(),
                is_replayed: true,
                paths: swaps(&writer, &parent, &commit.oid)?
                    .into_iter()
                    .map(|swap| swap.path)
                    .collect(),
                ..MadeCommit::default()
            });
        }
        if made.is_empty() && tip.oid != stack.head {
            attempt
                .outcome
                .notes
                .push(format!("The branch moves to {}.", name(&tip)));
        }
        restack.conclude(attempt, replay, [start.cloned(), Some(tip.oid)], operation)?;
        let is_unsettled = !attempt.outcome.conflicts.files.is_empty();
        attempt.outcome.notes.extend(
            refusal
                .filter(|_| is_unsettled)
                .map(|refusal| refusal.message().to_owned()),
        );
        Ok(())
    }
}
