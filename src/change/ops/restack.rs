//! Moves a branch to its new commits, together with the local branches that are stacked in it or on it.

use std::collections::HashMap;

use super::losses;
use super::replay::{Replay, Step};
use super::session::Attempt;
use super::stack::{MAX_COMMITS, Stack, name};
use crate::base::error::Result;
use crate::base::wording::some_of;
use crate::change::plan::resolution::Resolution;
use crate::change::write::operation::{Operation, Successor};
use crate::change::write::step::BranchMove;
use crate::git::{CommitObject, Oid, Repo, short_name};

/// What every way of rewriting takes.
#[derive(Default)]
pub(crate) struct HistoryOptions {
    /// Whether the other local branches follow. By default those inside the range do, if `rebase.updateRefs` is set.
    pub stack: Option<bool>,
    pub force: bool,
    pub resolutions: Vec<Resolution>,
}

struct Follower {
    name: String,
    tip: Oid,
    /// Its commits that the rewritten branch lacks, the oldest first.
    own: Vec<CommitObject>,
}

pub(super) struct Restack<'a> {
    stack: &'a Stack,
    replaced: &'a [CommitObject],
    followers: Vec<Follower>,
    pub signs: bool,
}

impl<'a> Restack<'a> {
    /// Checks that the commits from `first` on may be replaced, and warns of what they will lose.
    pub fn begin(
        attempt: &mut Attempt,
        stack: &'a Stack,
        first: usize,
        options: &HistoryOptions,
    ) -> Result<Self> {
        let (repo, replaced) = (attempt.repo, stack.commits.get(first..).unwrap_or_default());
        // Every follower has this commit, so the check holds for them too.
        if let Some(first) = replaced.first().filter(|_| !options.force)
            && let Some(pushed) = repo.pushed(&first.oid, Some(&stack.branch))?
        {
            return Err(pushed.refusal(&name(first)));
        }
        let (followers, left_behind) = followers(repo, stack, replaced, options.stack)?;
        let signs = repo.signs_commits()?;
        let warnings = &mut attempt.outcome.warnings;
        warnings.extend(losses::warnings(repo, replaced, signs)?);
        if !left_behind.is_empty() {
            let names = left_behind
                .iter()
                .map(|name| short_name(name).replacen("refs/tags/", "tag ", 1));
            let has_branch = left_behind
                .iter()
                .any(|name| name.starts_with("refs/heads/"));
            let way = if has_branch && options.stack.is_none() {
                " With `stack`, branches follow."
            } else {
                ""
            };
            warnings.push(format!(
                "Left behind on the old commits: {}.{way}",
                some_of(names)
            ));
        }
        if !followers.is_empty() {
            let names = some_of(followers.iter().map(|other| short_name(&other.name)));
            attempt.outcome.notes.push(format!("Moved along: {names}."));
        }
        Ok(Self {
            stack,
            replaced,
            followers,
            signs,
        })
    }

    /// Whether a branch has commits of its own to replay, which even a dry run must try.
    pub fn merges(&self) -> bool {
        self.followers
            .iter()
            .any(|follower| !follower.own.is_empty())
    }

    /// Moves every branch in one operation, unless `replay` has met a conflict. The new commits lead from `start` to `tip`.
    pub fn conclude(
        self,
        attempt: &mut Attempt,
        mut replay: Replay,
        [start, tip]: [Option<Oid>; 2],
        mut operation: Operation,
    ) -> Result<()> {
        let mut new_of: HashMap<_, _> = replay.places.drain(..).collect();
        // A branch at a commit that is gone goes where the commit before it went.
        let mut last = start.or(tip.clone());
        for old in self.replaced {
            last = new_of.get(&old.oid).cloned().or(last);
            new_of.extend(last.clone().map(|new| (old.oid.clone(), new)));
        }
        for Follower { name, tip, own } in self.followers {
            // Branches may share commits, and those are replayed once.
            let steps: Vec<_> = own
                .iter()
                .filter(|commit| !new_of.contains_key(&commit.oid))
                .map(Step::of)
                .collect();
            if let Some(fork) = steps
                .first()
                .and_then(|first| new_of.get(first.rebuilt.like.parents.first()?))
            {
                replay.commits(Some(fork), steps, self.signs)?;
                new_of.extend(replay.places.drain(..));
            }
            let (after, before) = (new_of.get(&tip).cloned(), Some(tip));
            operation.add(BranchMove {
                name,
                before,
                after,
                checked_out: false,
            });
        }
        let (writer, rewritten) = (replay.writer.clone(), std::mem::take(&mut replay.rewritten));
        if !replay.finish(&mut attempt.outcome)? {
            return Ok(());
        }
        let before = Some(self.stack.head.clone());
        operation.retain(|other: &BranchMove| other.after.is_some() && other.after != other.before);
        if tip != before {
            operation.add(BranchMove {
                name: self.stack.branch.clone(),
                before,
                after: tip,
                checked_out: true,
            });
        }
        for (old, new) in rewritten.iter().cloned() {
            operation.info.successors.push(Successor { old, new });
        }
        if let Some(transaction) = attempt.transaction.filter(|_| !operation.is_empty()) {
            attempt.outcome.operation = Some(transaction.perform(operation)?);
            if !rewritten.is_empty() {
                writer.uncancellable().announce_rewrite(&rewritten);
            }
        }
        Ok(())
    }
}

/// The branches that follow, and the full names of the branches and tags that stay on the `replaced` commits.
fn followers(
    repo: &Repo,
    stack: &Stack,
    replaced: &[CommitObject],
    asked: Option<bool>,
) -> Result<(Vec<Follower>, Vec<String>)> {
    let (mut followers, mut left_behind) = (Vec::new(), Vec::new());
    let mut refs = replaced
        .first()
        .map_or(Ok(Vec::new()), |first| repo.refs_with(&first.oid))?;
    refs.retain(|(name, _)| *name != stack.branch);
    let follows = !refs.is_empty() && asked.map_or_else(|| repo.updates_refs(), Ok)?;
    for (name, tip) in refs {
        let is_inside = replaced.iter().any(|commit| commit.oid == tip);
        if !follows || !name.starts_with("refs/heads/") || (!is_inside && asked.is_none()) {
            left_behind.push(name);
            continue;
        }
        let own = if is_inside {
            Vec::new()
        } else {
            repo.commits_after(Some(&stack.head), &tip, MAX_COMMITS + 1)?
        };
        // A branch that merged these commits is not built on them.
        if own.len() > MAX_COMMITS || own.iter().any(|commit| commit.parents.len() != 1) {
            left_behind.push(name);
            continue;
        }
        repo.check_movable(&name)?;
        followers.push(Follower { name, tip, own });
    }
    Ok((followers, left_behind))
}
