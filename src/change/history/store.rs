//! Stores the commits of a graph, with their hooks and signatures. No ref moves yet.

use super::followers::Follower;
use super::graph::{Graph, Node, NodeId};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::change::merging::Replay;
use crate::change::write::operation::Successor;
use crate::change::write::step::BranchMove;
use crate::git::{CommitObject, MessageHook, Oid};

/// The stored form of each commit of a graph, at the same index.
pub(super) struct StoredCommits(Vec<CommitObject>);

impl StoredCommits {
    /// Each new message goes through `hooks`. An old one is kept as it is, as in `git rebase`.
    pub fn store(replay: &mut Replay, graph: &Graph, hooks: &[MessageHook]) -> Result<Self> {
        let mut stored = Self(Vec::new());
        if graph.commits.is_empty() {
            return Ok(stored);
        }
        let writer = replay.writer.clone();
        let committer = writer.identity("COMMITTER")?;
        let signs = writer.signs_commits()?;
        for new in &graph.commits {
            let mut commit = CommitObject {
                tree: new.tree.clone(),
                parents: new
                    .parents
                    .iter()
                    .map(|parent| stored.oid(parent))
                    .collect(),
                ..new.model.like.clone()
            };
            if let Some(message) = &new.model.message {
                commit.message = writer.message_after_hooks(message.as_bytes(), hooks)?;
                commit.encoding = None;
                if commit.message.trim_ascii().is_empty() && !message.trim().is_empty() {
                    return Err(Error::invalid(
                        "A hook left the commit's message empty.",
                        message!("Nothing was changed. Mend the hook, or give another `message`."),
                    ));
                }
            }
            // Only `commit-tree` signs. It also mends a message that says it is UTF-8 and is not, as a rebase does.
            let is_mislabelled =
                commit.encoding.is_none() && str::from_utf8(&commit.message).is_err();
            commit.oid = if signs || is_mislabelled {
                writer.commit_tree(&commit, signs)?
            } else {
                replay.sandbox.builder.commit(&commit, &committer)?
            };
            stored.0.push(commit);
        }
        Ok(stored)
    }

    pub fn get(&self, node: &Node) -> Option<&CommitObject> {
        match node.id {
            NodeId::Old(_) => None,
            NodeId::New(index) => self.0.get(index),
        }
    }

    pub fn oid(&self, node: &Node) -> Oid {
        match &node.id {
            NodeId::Old(oid) => oid.clone(),
            NodeId::New(index) => self.0[*index].oid.clone(),
        }
    }

    /// Each old commit with the one that takes its place, as `post-rewrite` is told them.
    pub fn rewritten(&self, graph: &Graph) -> Vec<(Oid, Oid)> {
        let mut pairs = Vec::new();
        for (new, stored) in graph.commits.iter().zip(&self.0) {
            for old in &new.model.replaces {
                pairs.push((old.clone(), stored.oid.clone()));
            }
        }
        pairs
    }

    /// The same, and each commit with what was split off it.
    pub fn successors(&self, graph: &Graph) -> Vec<Successor> {
        let mut pairs = self.rewritten(graph);
        for (new, stored) in graph.commits.iter().zip(&self.0) {
            if let Some(old) = &new.model.split_from {
                pairs.push((old.clone(), stored.oid.clone()));
            }
        }
        pairs
            .into_iter()
            .map(|(old, new)| Successor { old, new })
            .collect()
    }

    /// The steps that take the following branches to their new tips.
    pub fn moves(&self, followers: &[(&Follower, Node)]) -> Vec<BranchMove> {
        let moved = followers
            .iter()
            .filter(|(follower, tip)| !tip.is(&follower.tip));
        let moves = moved.map(|(follower, tip)| BranchMove {
            name: follower.name.clone(),
            before: Some(follower.tip.clone()),
            after: Some(self.oid(tip)),
            checked_out: false,
        });
        moves.collect()
    }
}
