//! The plans of `git_rewrite`: reword, squash, reorder, split, drop, pick and rebase, in any mixture.
//!
//! Each new commit gets its tree in the cheapest way that is exact:
//!
//! | The entries | Trees |
//! |---|---|
//! | take whole commits in their order | are those that the commits have |
//! | take whole commits to another base, or pick | by merging each commit |
//! | do anything else | by lines. If commits that build on each other change places, by merging after all. |

use std::cell::Cell;

use super::entries::{EntrySource, PlanEntries, PlanEntry, leaves_out};
use super::request::RewriteRequest;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::wording::{count, some_of};
use crate::change::errors::not_writable;
use crate::change::history::base::Base;
use crate::change::history::checks::losses;
use crate::change::history::names::CommitNames;
use crate::change::history::pipeline;
use crate::change::history::plan::{Draft, DraftContent, MergedChange, Model, Plan, PlanKind};
use crate::change::history::stack::Stack;
use crate::change::history::trees::by_lines::{self, StackFiles};
use crate::change::history::trees::twins;
use crate::change::list::file::Patch;
use crate::change::merging::Replay;
use crate::change::ops::outcome::{self, Outcome};
use crate::change::ops::select::Selected;
use crate::change::ops::session::{Attempt, Session};
use crate::change::plan::timeline::{MisorderedChange, Timeline};
use crate::change::write::operation::Operation;
use crate::git::{Comparison, Oid, commit_name};
use crate::patch::{Change, Mark, Merge, Moment, Placement};

pub(crate) fn rewrite(session: &Session, request: &RewriteRequest) -> Result<Outcome> {
    session.run(|attempt| try_rewrite(attempt, request))
}

fn try_rewrite(attempt: &mut Attempt, request: &RewriteRequest) -> Result<()> {
    let repo = attempt.repo;
    let mut names = CommitNames::new(repo)?;
    let named = request.named(attempt, &mut names)?;
    let base = request.base(attempt, &mut names, &named)?;
    let stack = request.stack(attempt, &base, &named)?;
    attempt.outcome.notes.extend(names.note());
    let only_adds = request.partial && stack.commits.is_empty();
    if request.onto.is_none() && !only_adds {
        attempt
            .outcome
            .notes
            .extend(stack.check_in_place(repo, &base)?);
    }

    let mut replay = pipeline::replay(attempt, &request.options)?;
    let mut files = None;
    if request.entries().iter().any(|entry| !entry.ids.is_empty()) {
        files = Some(read_files(attempt, &mut replay, &stack)?);
    }
    let entries = if request.autosquash {
        let (entries, warning) = PlanEntries::autosquash(&stack);
        attempt.outcome.warnings.extend(warning);
        entries
    } else {
        PlanEntries::read(request, &named, &stack, files.as_ref())?
    };
    entries.check(&stack)?;
    let picked: Vec<_> = entries.picks().map(|pick| &pick.commit).collect();
    attempt
        .outcome
        .warnings
        .extend(losses::of_picking(repo, &picked)?);

    let rewrite = RewritePlanner {
        request,
        models: entries.models(&stack, &mut attempt.outcome.warnings)?,
        entries,
        stack: &stack,
        base,
    };
    let mut plan = rewrite.empty_plan(&mut replay)?;
    if !rewrite.entries.take_all_commits_whole(&stack) {
        return rewrite.by_lines(attempt, replay, plan, files);
    }
    if rewrite.merges() {
        if let Some(onto) = plan.onto.as_ref().and_then(|onto| onto.commit.as_ref()) {
            plan.twins = twins::find(&mut replay, &stack, onto)?;
        }
        plan.drafts = rewrite.merged_drafts(&mut replay, &plan, None)?;
        plan.keeps_content = plan.start() == stack.base.as_ref()
            && rewrite.entries.picks().next().is_none()
            && !stack.is_flattened;
    } else if rewrite.entries.keep_the_order() {
        let last_tree = |entry: &PlanEntry| Some(stack.commits[entry.own().last()?].tree.clone());
        plan.drafts =
            rewrite.drafts_with(rewrite.entries.kept.iter().filter_map(last_tree).collect());
    } else {
        return rewrite.by_lines(attempt, replay, plan, files);
    }
    pipeline::run(attempt, replay, plan, &request.options)
}

fn read_files(attempt: &mut Attempt, replay: &mut Replay, stack: &Stack) -> Result<StackFiles> {
    if let Some(merge) = stack.merges().next()
        && stack.is_flattened
    {
        return Err(ErrorKind::Conflict.error(
            format!(
                "{} is a merge, and a rebase that flattens one takes every commit, whole.",
                commit_name(merge)
            ),
            message!("Rebase with `onto` alone, and then give the plan."),
        ));
    }
    StackFiles::read(stack, &mut attempt.loader, replay)
}

struct RewritePlanner<'a> {
    request: &'a RewriteRequest,
    stack: &'a Stack,
    base: Base,
    entries: PlanEntries,
    /// One for each of the entries that are kept.
    models: Vec<Model>,
}

impl<'a> RewritePlanner<'a> {
    /// Whether anything comes from elsewhere or goes elsewhere.
    fn merges(&self) -> bool {
        self.request.onto.is_some() || self.entries.picks().next().is_some()
    }

    /// The plan, but for its drafts.
    fn empty_plan(&self, replay: &mut Replay) -> Result<Plan<'a>> {
        let stack = self.stack;
        let old = count(stack.commits.len(), "commit");
        let rebase = PlanKind::Rebase {
            upstream: self.base.name.clone(),
        };
        let mut plan = if let Some(onto) = &self.request.onto {
            let target = match &self.base.commit {
                Some(base) if self.request.base.is_none() => base.clone(),
                _ => replay.writer.commit(onto)?,
            };
            let onto = Base::named(onto, Some(target.clone()));
            replay.unsettled.current.name = onto.name.clone();
            replay.unsettled.commits = stack.base.as_ref().map(|base| Merge {
                base: base.clone(),
                current: target,
                incoming: base.clone(),
            });
            let mut plan = Plan::new(rebase, stack, format!("rebase {old} onto {}", onto.name));
            plan.onto = Some(onto);
            plan
        } else if stack.commits.is_empty() {
            let picks = count(self.entries.picks().count(), "commit");
            Plan::new(PlanKind::Pick, stack, format!("pick {picks}"))
        } else {
            let kind = if self.request.autosquash {
                rebase
            } else {
                PlanKind::Edit
            };
            Plan::new(
                kind,
                stack,
                format!("rewrite {old} as {}", self.models.len()),
            )
        };
        plan.side_messages = self.entries.side_messages.clone();
        plan.moves_changes =
            !self.entries.take_all_commits_whole(stack) || !self.entries.keep_the_order();
        Ok(plan)
    }

    fn drafts_with(&self, trees: Vec<Oid>) -> Vec<Draft> {
        let both = self.models.iter().cloned().zip(trees);
        both.map(|(model, tree)| Draft {
            model,
            content: DraftContent::Tree(tree),
        })
        .collect()
    }

    /// Drafts that merge each entry's commits. Where the branch's own changes were first cut by lines, `cut` has the tree
    /// before and after each entry, and that change stands for the entry's own commits.
    fn merged_drafts(
        &self,
        replay: &mut Replay,
        plan: &Plan,
        cut: Option<&[Oid]>,
    ) -> Result<Vec<Draft>> {
        let stack = self.stack;
        let mut drafts = Vec::new();
        for (number, (entry, model)) in self.entries.kept.iter().zip(&self.models).enumerate() {
            let mut own_part = cut.map(|trees| MergedChange {
                name: commit_name(&model.like),
                trees: Change {
                    before: trees[number].clone(),
                    after: trees[number + 1].clone(),
                },
            });
            let mut parts = Vec::new();
            for source in &entry.from {
                let commit = source.commit(stack);
                let parent = match source {
                    EntrySource::Own(_) if cut.is_some() => {
                        parts.extend(own_part.take());
                        continue;
                    }
                    EntrySource::Own(_) if plan.has_twin(&commit.oid) => continue,
                    EntrySource::Own(index) => stack.parent_of(*index),
                    EntrySource::Picked(pick) => pick.parent.as_ref(),
                };
                let trees = Change {
                    before: replay.tree_of(parent)?,
                    after: commit.tree.clone(),
                };
                parts.push(MergedChange {
                    name: commit_name(commit),
                    trees,
                });
            }
            parts.extend(own_part);
            drafts.push(Draft {
                model: model.clone(),
                content: DraftContent::Changes(parts),
            });
        }
        Ok(drafts)
    }

    fn by_lines(
        &self,
        attempt: &mut Attempt,
        mut replay: Replay,
        mut plan: Plan,
        files: Option<StackFiles>,
    ) -> Result<()> {
        let stack = self.stack;
        let mut files = match files {
            Some(files) => files,
            None => read_files(attempt, &mut replay, stack)?,
        };
        self.entries.mark(stack, &mut files)?;
        let left_out = leaves_out(stack, &files, &self.base);
        // What is staged may build on lines that are dropped.
        if self.entries.drops_anything() {
            let staged = Comparison::Staged {
                head: stack.head.oid.clone(),
            };
            let mut scan = attempt.loader.scan(&staged, &[]);
            files.files.extend(attempt.loader.finish(&mut scan)?);
            if let Some(path) = scan.conflicted.first() {
                return Err(not_writable(path, "has a merge conflict"));
            }
        }
        let times = RewriteTimes::after(self.models.len());
        let mut timeline = match self.timeline(&files, times) {
            Ok(timeline) => timeline,
            Err(TimelineFault::OutOfOrder(why)) if self.entries.take_all_commits_whole(stack) => {
                return self.reorder_by_merging(attempt, replay, plan, why);
            }
            Err(TimelineFault::OutOfOrder(why)) => {
                let hint = "Keep those two changes in their order, or in one commit.";
                return Err(left_out.unwrap_or(ErrorKind::Conflict.error(why, hint)));
            }
            Err(TimelineFault::Other(error)) => return Err(error),
        };
        // Changes that no entry takes may cancel out, and then nothing is lost.
        let [staged, dropped, forgotten] =
            [times.staged, times.dropped, times.forgotten].map(Moment::Time);
        if let Some(error) = left_out
            && !timeline.transitions(dropped, forgotten).is_empty()
        {
            return Err(error);
        }

        attempt.outcome.paths = outcome::paths(&timeline, staged, dropped);
        let selected = Selected::of_outcome(attempt)?;
        let mut trees = vec![replay.tree_of(stack.base.as_ref())?];
        trees.extend(by_lines::trees(
            &mut replay,
            stack,
            &mut timeline,
            &self.models,
        )?);
        plan.operation =
            Operation::of_index(&timeline, times.staged, plan.operation.info.summary.clone());
        plan.builds_on = trees[self.models.len()].clone();
        plan.drafts = if self.merges() {
            self.merged_drafts(&mut replay, &plan, Some(&trees))?
        } else {
            self.drafts_with(trees.split_off(1))
        };
        pipeline::run(attempt, replay, plan, &self.request.options)?;
        if attempt.outcome.operation.is_some() {
            selected.report_remaining(attempt);
        }
        if attempt.outcome.commits.is_empty() {
            attempt.outcome.object = Some(count(0, "commit"));
        }
        note_dropped(&mut attempt.outcome, &selected);
        Ok(())
    }

    fn timeline<'f>(
        &self,
        files: &'f StackFiles,
        times: RewriteTimes,
    ) -> Result<Timeline<'f>, TimelineFault> {
        let time_of = |entry: usize| {
            if entry == self.models.len() {
                times.dropped
            } else {
                entry + 1
            }
        };
        let mut schedule = |index: usize, patch: &Patch, _: &[Mark]| {
            let is_staged = files.files[index].change.is_staged();
            patch.times(
                time_of,
                if is_staged {
                    times.staged
                } else {
                    times.forgotten
                },
            )
        };
        let is_out_of_order = Cell::new(false);
        let explain = |MisorderedChange { early, needed }| {
            is_out_of_order.set(true);
            let why = format!(
                "In {}, {} builds on {}, which the plan puts later or drops.",
                files.files[early].change.path,
                files.source(self.stack, early),
                files.source(self.stack, needed)
            );
            ErrorKind::Conflict.error(why, "")
        };
        Timeline::new(&files.files, Placement::Strict, &mut schedule, &explain).map_err(|error| {
            if is_out_of_order.get() {
                TimelineFault::OutOfOrder(error.message)
            } else {
                TimelineFault::Other(error)
            }
        })
    }

    /// Whole commits that build on each other can still change places, if the caller settles their conflicts.
    fn reorder_by_merging(
        &self,
        attempt: &mut Attempt,
        mut replay: Replay,
        mut plan: Plan,
        why: Message,
    ) -> Result<()> {
        plan.drafts = self.merged_drafts(&mut replay, &plan, None)?;
        plan.keeps_content = true;
        pipeline::run(attempt, replay, plan, &self.request.options)?;
        if !attempt.outcome.conflicts.files.is_empty() {
            attempt.outcome.notes.push(why);
        }
        Ok(())
    }
}

/// The times on a timeline that come after those of the new commits.
#[derive(Clone, Copy)]
struct RewriteTimes {
    staged: usize,
    dropped: usize,
    /// That of the lines which the plan neither keeps nor drops.
    forgotten: usize,
}

impl RewriteTimes {
    fn after(commits: usize) -> Self {
        Self {
            staged: commits + 1,
            dropped: commits + 2,
            forgotten: commits + 3,
        }
    }
}

enum TimelineFault {
    /// A change would come before one that it builds on. The message names the two.
    OutOfOrder(Message),
    Other(Error),
}

/// Says where the dropped lines are now. In a file with uncommitted edits, those may have taken them out already.
fn note_dropped(outcome: &mut Outcome, selected: &Selected) {
    let (edited, kept): (Vec<_>, Vec<_>) = outcome
        .paths
        .iter()
        .partition(|path| selected.has_patches_in(path));
    if !kept.is_empty() {
        let files = count(kept.len(), "file");
        outcome.notes.push(message!(
            "The dropped changes stay in the work tree, unstaged, in {}.",
            files
        ));
    }
    if !edited.is_empty() {
        outcome.notes.push(message!(
            "Edited since, and left as on disk: {}.",
            some_of(edited.iter())
        ));
    }
}
