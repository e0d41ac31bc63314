//! What a branch is to become. Every history tool makes one of these, and the pipeline carries it out.

use std::collections::HashMap;

use super::base::Base;
use super::stack::Stack;
use crate::change::plan::resolution::Resolution;
use crate::change::write::operation::Operation;
use crate::git::{CommitObject, Oid, subject_of};
use crate::patch::{Change, Id};

/// What every history tool takes.
#[derive(Default)]
pub(crate) struct HistoryOptions {
    /// Whether the other local branches follow. By default those inside the range do, if `rebase.updateRefs` is set.
    pub stack: Option<bool>,
    /// Lets commits be replaced that were pushed.
    pub force: bool,
    /// Lets doubtful content through, such as a file that no longer parses. It says nothing about pushed commits.
    pub accept: bool,
    pub resolutions: Vec<Resolution>,
}

/// The git command that a plan stands for. It decides which hooks run, and what the reply lists.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum PlanKind {
    /// Rewording, squashing, reordering, splitting or dropping.
    Edit,
    /// With the name of the base, which `pre-rebase` is told.
    Rebase {
        upstream: String,
    },
    Absorb,
    Pick,
    Merge,
    Revert,
}

pub(super) struct Plan<'a> {
    pub kind: PlanKind,
    /// The commits that may be replaced.
    pub stack: &'a Stack,
    /// The commit on which the drafts go, if not the stack's base.
    pub onto: Option<Base>,
    /// The commits that the branch is to have after that, the oldest first.
    pub drafts: Vec<Draft>,
    /// New messages for commits beside the stack's line.
    pub side_messages: HashMap<Oid, String>,
    /// Commits of the stack that `onto` has already.
    pub twins: Vec<Twin>,
    /// The summary, and the swaps that take absorbed or dropped lines out of what is staged.
    pub operation: Operation,
    /// The tree that the uncommitted work builds on, after those swaps.
    pub builds_on: Oid,
    /// Whether the branch must end with the content that it has, as after a reorder.
    pub keeps_content: bool,
    /// Whether changes go into other commits, or into another order, than they were made in.
    pub moves_changes: bool,
}

impl<'a> Plan<'a> {
    pub fn new(kind: PlanKind, stack: &'a Stack, summary: String) -> Self {
        Self {
            kind,
            stack,
            onto: None,
            drafts: Vec::new(),
            side_messages: HashMap::new(),
            twins: Vec::new(),
            operation: Operation::new(summary),
            builds_on: stack.head.tree.clone(),
            keeps_content: false,
            moves_changes: false,
        }
    }

    /// The commit before the first draft.
    pub fn start(&self) -> Option<&Oid> {
        match &self.onto {
            Some(onto) => onto.commit.as_ref(),
            None => self.stack.base.as_ref(),
        }
    }

    /// The changes that the drafts merge, in their order.
    pub fn changes(&self) -> impl Iterator<Item = &Change<Oid>> {
        let parts = self.drafts.iter().flat_map(|draft| match &draft.content {
            DraftContent::Changes(parts) => &parts[..],
            DraftContent::Tree(_) | DraftContent::MergeOf { .. } => &[],
        });
        parts.map(|part| &part.trees)
    }

    pub fn has_twin(&self, commit: &Oid) -> bool {
        self.twins.iter().any(|twin| twin.covers.contains(commit))
    }
}

/// A commit that is to be made.
pub(super) struct Draft {
    pub model: Model,
    pub content: DraftContent,
}

/// Whose a new commit is, what it says, and what it stands for.
#[derive(Clone)]
pub(super) struct Model {
    /// The commit whose author and message it has.
    pub like: CommitObject,
    /// A message to use instead, which the hooks for messages then see.
    pub message: Option<String>,
    /// The commits of the branch whose place it takes.
    pub replaces: Vec<Oid>,
    /// The commit that it was split off, if any. That one then has two successors.
    pub split_from: Option<Oid>,
    /// The uncommitted patches that were folded into it.
    pub absorbed: Vec<Id>,
}

impl Model {
    /// For a commit that replaces none.
    pub fn new(like: CommitObject, message: Option<String>) -> Self {
        Self {
            like,
            message,
            replaces: Vec::new(),
            split_from: None,
            absorbed: Vec::new(),
        }
    }

    /// For a new version of `commit`.
    pub fn replacing(commit: &CommitObject) -> Self {
        Self {
            replaces: vec![commit.oid.clone()],
            ..Self::new(commit.clone(), None)
        }
    }

    /// Whether it is a new version of `like`, and of nothing else.
    pub fn replaces_only_its_like(&self) -> bool {
        self.replaces == [self.like.oid.clone()]
    }

    pub fn subject(&self) -> String {
        match &self.message {
            Some(message) => subject_of(message),
            None => self.like.subject(),
        }
    }
}

/// How a draft gets its tree.
pub(super) enum DraftContent {
    /// It is known already.
    Tree(Oid),
    /// By merging these changes onto the commit before it, one after the other.
    Changes(Vec<MergedChange>),
    /// By merging this commit, which becomes its second parent. `base` is their merge base.
    MergeOf {
        commit: Oid,
        base: Oid,
        name: String,
    },
}

/// A change to merge: what leads from one tree to another.
pub(super) struct MergedChange {
    /// What its conflicts are listed under. It is part of their IDs, so it must be the same in each call.
    pub name: String,
    pub trees: Change<Oid>,
}

/// A commit of `onto` that has the combined change of some of the branch's commits.
pub(super) struct Twin {
    pub commit: CommitObject,
    pub covers: Vec<Oid>,
}
