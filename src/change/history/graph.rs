//! New commits whose trees are made, and which are not stored yet.
//!
//! They are stored only once everything has merged, since storing runs hooks and may ask for a signing key.

use std::collections::HashMap;

use super::plan::Model;
use crate::git::{CommitObject, Oid};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum NodeId {
    /// A commit that the repository has.
    Old(Oid),
    /// By its index in [`Graph::commits`].
    New(usize),
}

/// An old or a new commit, with its tree.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Node {
    pub id: NodeId,
    pub tree: Oid,
}

impl Node {
    pub fn old(commit: &CommitObject) -> Self {
        Self {
            id: NodeId::Old(commit.oid.clone()),
            tree: commit.tree.clone(),
        }
    }

    pub fn is(&self, commit: &Oid) -> bool {
        matches!(&self.id, NodeId::Old(old) if old == commit)
    }
}

pub(super) struct NewCommit {
    pub model: Model,
    pub tree: Oid,
    pub parents: Vec<Node>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// Each after its parents.
    pub commits: Vec<NewCommit>,
    /// For an old commit, the commit that its children and the branches at it go to.
    pub places: HashMap<Oid, Node>,
}

impl Graph {
    /// Adds a commit. If it would differ from the one that it replaces in nothing, that one stays, with its SHA.
    pub fn add(&mut self, model: Model, tree: Oid, parents: Vec<Node>) -> Node {
        let like = &model.like;
        let is_as_it_was = model.replaces_only_its_like()
            && model.message.is_none()
            && tree == like.tree
            && parents.len() == like.parents.len()
            && parents
                .iter()
                .zip(&like.parents)
                .all(|(new, old)| new.is(old));
        let node = if is_as_it_was {
            Node::old(like)
        } else {
            Node {
                id: NodeId::New(self.commits.len()),
                tree: tree.clone(),
            }
        };
        self.place(&model.replaces, &node);
        if !is_as_it_was {
            self.commits.push(NewCommit {
                model,
                tree,
                parents,
            });
        }
        node
    }

    pub fn place(&mut self, old: &[Oid], node: &Node) {
        for old in old {
            self.places.insert(old.clone(), node.clone());
        }
    }

    /// Whether the branch will no longer have this very commit.
    pub fn replaces(&self, old: &Oid) -> bool {
        self.places.get(old).is_none_or(|place| !place.is(old))
    }
}
