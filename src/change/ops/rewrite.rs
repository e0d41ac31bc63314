//! Rewrites a branch by one plan. Its own commits are cut and joined by their lines; what comes from elsewhere is merged.

use std::cell::Cell;
use std::collections::HashSet;

use super::losses;
use super::outcome::{self, Outcome};
use super::rebase::Rebase;
use super::rebuild::Rebuild;
use super::replay::{Rebuilt, Step};
use super::rewrite_plan::{Entry, RewritePlan, Source, assign, leaves_out};
use super::select::Selected;
use super::session::{Attempt, Session};
use super::stack::{Base, Stack, name};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{count, some_of};
use crate::change::errors::not_writable;
use crate::change::list::file::FilePatches;
use crate::change::plan::timeline::{Dependency, Timeline};
use crate::change::write::operation::Operation;
use crate::git::{CommitObject, Comparison};
use crate::patch::{Moment, Placement};

pub(crate) fn rewrite(session: &Session, plan: &RewritePlan) -> Result<Outcome> {
    session.run(|attempt| {
        let repo = attempt.repo;
        let onto = plan
            .onto
            .as_deref()
            .map(|onto| {
                repo.commit(onto)
                    .map(|commit| Base::named(onto, Some(commit)))
            })
            .transpose()?;
        let base = plan.base(attempt)?;
        let mut stack = Stack::open(repo, &base)?;
        if onto.is_none() && !(plan.partial && stack.commits.is_empty()) {
            stack.check_in_place(attempt, &base)?;
        }
        let only_moves = plan.commits.is_none() && plan.drop.is_empty() && !plan.autosquash;
        let mut files = if only_moves {
            Vec::new()
        } else {
            stack.read_files(attempt)?
        };
        let mut entries = plan.entries(repo, &stack, &files, &mut attempt.outcome.warnings)?;
        assign(attempt, &stack, &mut files, &entries)?;
        entries.pop();
        let warnings = &mut attempt.outcome.warnings;
        let commits = entries
            .iter()
            .map(|entry| entry.rebuilt(&stack, warnings))
            .collect::<Result<_>>()?;
        let picked = entries
            .iter()
            .flat_map(|entry| &entry.from)
            .filter(|source| matches!(source, Source::Picked(_)));
        let picked: Vec<_> = picked.map(|source| source.commit(&stack).clone()).collect();
        if !picked.is_empty() {
            attempt.outcome.warnings.extend(losses::warnings(
                repo,
                &picked,
                repo.signs_commits()?,
            )?);
        }
        let left_out = leaves_out(&stack, &files, &base);
        let rewrite = Rewrite {
            plan,
            stack: &stack,
            onto,
            entries,
            commits,
            left_out,
        };
        if rewrite.merges() && rewrite.takes_whole_commits() {
            rewrite.left_out.clone().map_or(Ok(()), Err)?;
            return rewrite.rebase(None, None).perform(attempt, &plan.options);
        }
        rewrite.by_lines(attempt, files)
    })
}

struct Rewrite<'a> {
    plan: &'a RewritePlan,
    stack: &'a Stack,
    onto: Option<Base>,
    /// One of each for a new commit.
    entries: Vec<Entry>,
    commits: Vec<Rebuilt>,
    left_out: Option<Error>,
}

impl Rewrite<'_> {
    fn picks(&self) -> usize {
        self.entries
            .iter()
            .flat_map(|entry| &entry.from)
            .filter(|source| matches!(source, Source::Picked(_)))
            .count()
    }

    fn merges(&self) -> bool {
        self.onto.is_some() || self.picks() > 0
    }

    fn takes_whole_commits(&self) -> bool {
        self.plan.drop.is_empty()
            && self
                .entries
                .iter()
                .all(|entry| entry.selection.ids.is_empty())
    }

    fn summary(&self) -> String {
        let (old, new) = (
            count(self.stack.commits.len(), "commit"),
            self.commits.len(),
        );
        match &self.onto {
            Some(onto) => format!("rebase {old} onto {}", onto.name),
            None if self.stack.commits.is_empty() => {
                format!("pick {}", count(self.picks(), "commit"))
            }
            None => format!("rewrite {old} as {new}"),
        }
    }

    /// `drafts` have what each entry takes of the branch's own, where that is not just whole commits.
    fn rebase(&self, drafts: Option<&[CommitObject]>, refusal: Option<Error>) -> Rebase<'_> {
        let step = |(index, (entry, rebuilt)): (usize, (&Entry, &Rebuilt))| {
            let is_own = |source: &&Source| matches!(source, Source::Own(_));
            let whole = entry
                .from
                .iter()
                .filter(|source| drafts.is_none() || !is_own(source))
                .map(|source| source.commit(self.stack));
            let mut parts: Vec<_> = whole.map(|commit| (name(commit), commit.clone())).collect();
            if let Some(draft) = drafts.map(|drafts| &drafts[index]) {
                // A draft's own SHA is another in each call, and the IDs of its conflicts must not be.
                let label = name(&CommitObject {
                    oid: rebuilt.like.oid.clone(),
                    ..draft.clone()
                });
                parts.insert(
                    entry
                        .from
                        .iter()
                        .take_while(|source| !is_own(source))
                        .count(),
                    (label, draft.clone()),
                );
            }
            Step {
                rebuilt: rebuilt.clone(),
                parts,
            }
        };
        Rebase {
            stack: self.stack,
            onto: self.onto.as_ref(),
            steps: self
                .entries
                .iter()
                .zip(&self.commits)
                .enumerate()
                .map(step)
                .collect(),
            head: self.stack.head.clone(),
            operation: Operation::new(self.summary()),
            refusal,
        }
    }

    fn by_lines(&self, attempt: &mut Attempt, mut files: Vec<FilePatches>) -> Result<()> {
        let (stack, options, last) = (self.stack, &self.plan.options, self.commits.len());
        let unchanged = self.unchanged(&files);
        if !self.plan.drop.is_empty() {
            let mut scan = attempt.loader.scan(
                &Comparison::Staged {
                    head: stack.head.clone(),
                },
                &[],
            );
            files.extend(attempt.loader.finish(&mut scan)?);
            scan.conflicted.first().map_or(Ok(()), |path| {
                Err(not_writable(path, "has a merge conflict"))
            })?;
        }
        // After the new commits: what is staged, what is dropped, and what the plan forgot.
        let (staged, dropped, forgotten) = (last + 1, last + 2, last + 3);
        let time_of = |entry: usize| if entry == last { dropped } else { entry + 1 };
        let rest = |at: usize| {
            if files[at].change.is_staged() {
                staged
            } else {
                forgotten
            }
        };
        let is_out_of_order = Cell::new(false);
        let explain = |Dependency { early, needed }| {
            let (path, source, other) = (
                &files[early].change.path,
                stack.source(early),
                stack.source(needed),
            );
            let message = format!(
                "In {path}, {source} builds on {other}, which the plan puts later or drops."
            );
            is_out_of_order.set(self.left_out.is_none());
            self.left_out.clone().unwrap_or_else(|| {
                ErrorKind::Conflict.error(
                    message,
                    "Keep those two changes in their order, or in one commit.",
                )
            })
        };
        let mut timeline = match Timeline::new(
            &files,
            Placement::Strict,
            &mut |at, patch, _| patch.times(time_of, rest(at)),
            &explain,
        ) {
            Err(refusal) if is_out_of_order.get() && self.takes_whole_commits() => {
                return self.rebase(None, Some(refusal)).perform(attempt, options);
            }
            timeline => timeline?,
        };
        if let Some(error) = &self.left_out
            && !timeline
                .transitions(Moment::Time(dropped), Moment::Time(forgotten))
                .is_empty()
        {
            return Err(error.clone());
        }

        attempt.outcome.paths =
            outcome::paths(&timeline, Moment::Time(staged), Moment::Time(dropped));
        let selected = Selected::of_outcome(attempt)?;
        let rebuild = Rebuild {
            stack,
            commits: self.commits.clone(),
            unchanged,
        };
        if self.merges() {
            rebuild.check_paths(&timeline)?;
            let mut drafts = stack.commits[..unchanged].to_vec();
            drafts.extend(rebuild.store(&attempt.writer()?, &mut timeline, None)?);
            let head = drafts
                .last()
                .map(|last| &last.oid)
                .or(stack.base.as_ref())
                .unwrap_or(&stack.head)
                .clone();
            let operation = Operation::of_index(&timeline, staged, self.summary());
            Rebase {
                head,
                operation,
                ..self.rebase(Some(&drafts), None)
            }
            .perform(attempt, options)?;
        } else {
            rebuild.perform(attempt, &mut timeline, options, self.summary())?;
        }
        if attempt.outcome.operation.is_some() {
            selected.report_remaining(attempt);
        }
        note_dropped(&mut attempt.outcome, &selected);
        Ok(())
    }

    /// How many of the first commits the plan leaves just as they are.
    fn unchanged(&self, files: &[FilePatches]) -> usize {
        // Commits that lose a line, and entries that gain one.
        let mut disturbed = HashSet::<&usize>::new();
        for (file, owner) in files.iter().zip(&self.stack.owners) {
            let moved = file
                .patches
                .iter()
                .flat_map(|patch| &patch.chosen)
                .filter(|entry| **entry != Some(*owner));
            disturbed.extend(moved.flat_map(|entry| entry.iter().chain([owner])));
        }
        let is_unchanged = |index: &usize| {
            matches!(self.entries[*index].from[..], [Source::Own(own)] if own == *index)
                && self.commits[*index].message.is_none()
                && !disturbed.contains(index)
        };
        (0..self.commits.len()).take_while(is_unchanged).count()
    }
}

/// Where a file has uncommitted edits, they may have taken the dropped lines out already.
fn note_dropped(outcome: &mut Outcome, selected: &Selected) {
    let (edited, kept): (Vec<_>, Vec<_>) = outcome
        .paths
        .iter()
        .partition(|path| selected.has_patches_in(path));
    if !kept.is_empty() {
        outcome.notes.push(format!(
            "The dropped changes stay in the work tree, unstaged, in {}.",
            count(kept.len(), "file")
        ));
    }
    if !edited.is_empty() {
        outcome.notes.push(format!(
            "Edited since, and left as on disk: {}.",
            some_of(edited.iter())
        ));
    }
}
