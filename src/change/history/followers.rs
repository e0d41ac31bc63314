//! The other local branches that are stacked in the rewritten commits or on them, and may follow them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::graph::{Graph, Node};
use super::stack::MAX_COMMITS;
use super::trees::by_merging::replay_commits;
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::wording::some_of;
use crate::change::merging::Replay;
use crate::git::{CommitObject, Oid, Repo, short_name};

pub(super) struct Follower {
    /// The branch's full name.
    pub name: String,
    pub tip: Oid,
    /// Its commits that the rewritten branch lacks, the oldest first.
    own: Vec<CommitObject>,
}

#[derive(Default)]
pub(super) struct Followers {
    pub moving: Vec<Follower>,
    /// The full names of the branches and tags that stay on the old commits.
    left_behind: Vec<String>,
    /// Whether to tell the caller that `stack` would have moved some of those.
    pub could_follow: bool,
}

/// Those of `commits` that have no parent among them. Whatever has one of `commits` has one of these.
pub(super) fn earliest<'a>(commits: &[&'a CommitObject]) -> Vec<&'a CommitObject> {
    let all: HashSet<_> = commits.iter().map(|commit| &commit.oid).collect();
    let is_earliest =
        |commit: &&CommitObject| !commit.parents.iter().any(|parent| all.contains(parent));
    commits.iter().copied().filter(is_earliest).collect()
}

impl Followers {
    /// Finds the refs other than `branch` that have any of the `replaced` commits, of which `head` is the last.
    /// `asked` is the caller's `stack`.
    pub fn find(
        repo: &Repo,
        branch: &str,
        head: &Oid,
        replaced: &[&CommitObject],
        asked: Option<bool>,
    ) -> Result<Self> {
        let mut refs = BTreeMap::new();
        for commit in earliest(replaced) {
            refs.extend(repo.refs_with(&commit.oid)?);
        }
        refs.remove(branch);
        let mut followers = Self::default();
        if refs.is_empty() {
            return Ok(followers);
        }
        let inner_ones_follow = match asked {
            Some(asked) => asked,
            None => repo.updates_refs()?,
        };
        for (name, tip) in refs {
            let is_branch = name.starts_with("refs/heads/");
            let is_inside = replaced.iter().any(|commit| commit.oid == tip);
            let follows = if is_inside {
                inner_ones_follow
            } else {
                asked == Some(true)
            };
            if !is_branch || !follows {
                followers.could_follow |= is_branch && asked.is_none();
                followers.left_behind.push(name);
                continue;
            }
            let own = repo.commits_after(Some(head), &tip, MAX_COMMITS + 1)?;
            // A branch that merged these commits is not built on them.
            if own.len() > MAX_COMMITS || own.iter().any(|commit| commit.parents.len() != 1) {
                followers.left_behind.push(name);
                continue;
            }
            repo.check_movable(&name)?;
            followers.moving.push(Follower { name, tip, own });
        }
        Ok(followers)
    }

    /// Adds their own commits to the graph, and returns the new tip of each branch that moves.
    pub fn replay(&self, replay: &mut Replay, graph: &mut Graph) -> Result<Vec<(&Follower, Node)>> {
        let mut tips = Vec::new();
        for follower in &self.moving {
            replay_commits(replay, graph, &follower.own, &HashMap::new())?;
            if let Some(tip) = graph.places.get(&follower.tip) {
                tips.push((follower, tip.clone()));
            }
        }
        Ok(tips)
    }

    /// Their commits that get new versions.
    pub fn commits(&self) -> impl Iterator<Item = &CommitObject> {
        self.moving.iter().flat_map(|follower| &follower.own)
    }

    pub fn leaves_a_branch_behind(&self) -> bool {
        self.left_behind
            .iter()
            .any(|name| name.starts_with("refs/heads/"))
    }

    pub fn note(&self) -> Option<Message> {
        if self.moving.is_empty() {
            return None;
        }
        let names = self
            .moving
            .iter()
            .map(|follower| short_name(&follower.name));
        Some(message!("Moved along: {}.", some_of(names)))
    }

    pub fn warning(&self) -> Option<Message> {
        if self.left_behind.is_empty() {
            return None;
        }
        let names = self
            .left_behind
            .iter()
            .map(|name| short_name(name).replacen("refs/tags/", "tag ", 1));
        let mut warning = message!("Left behind on the old commits: {}.", some_of(names));
        if self.could_follow {
            warning.push_sentence(message!("With `stack`, branches follow."));
        }
        Some(warning)
    }
}
