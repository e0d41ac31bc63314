//! The steps of an operation. Each names one thing that a write changes, with its state before and after.
//!
//! To add a kind of step, give it a variant here, a check in `check.rs`, a place in the order of `apply.rs` and a
//! stored form in `journal/stored.rs`.

use std::fmt;
use std::mem::swap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::path::RelPath;
use crate::git::{Oid, Stages, Swap, Upstream, short_name};
use crate::source::RawFile;

#[derive(Clone)]
pub(crate) enum OperationStep {
    Entry(EntrySwap),
    Stages(StageSwap),
    File(FileSwap),
    EmptyFolder(EmptyFolderSwap),
    Branch(BranchMove),
    Head(HeadMove),
    StopFile(StopFileSwap),
    Stash(StashSwap),
    Upstream(UpstreamSwap),
    Checkpoint(CheckpointSwap),
}

/// The index entry of a path that has no merge conflict, before or after.
#[derive(Clone)]
pub(crate) struct EntrySwap {
    pub swap: Swap,
    /// Whether "no entry" stands for the placeholder that `git add -N` leaves.
    pub is_intent_to_add: bool,
    /// Whether a sparse checkout leaves the path out, before and after.
    pub is_sparse: bool,
}

/// The index entries of a path that is unmerged before or after.
#[derive(Clone)]
pub(crate) struct StageSwap {
    pub path: RelPath,
    pub before: Stages,
    pub after: Stages,
    /// Identifies the stop at a conflict that this belongs to. At any other time the stages would mean nothing.
    pub during: String,
}

/// A file or symlink of the work tree, as raw bytes. `None` means that there is none.
#[derive(Clone)]
pub(crate) struct FileSwap {
    pub path: RelPath,
    pub before: Option<RawFile>,
    pub after: Option<RawFile>,
}

/// The folder that stands for a submodule which is not checked out. Once it holds anything, it is left as it is.
#[derive(Clone)]
pub(crate) struct EmptyFolderSwap {
    pub path: RelPath,
    pub is_added: bool,
}

/// The commit that a branch is at. `None` means that the branch does not exist.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BranchMove {
    /// The full name, or `HEAD` if that is detached.
    pub name: String,
    pub before: Option<Oid>,
    pub after: Option<Oid>,
    /// Whether this work tree has the branch checked out, so that it must move together with the index.
    pub checked_out: bool,
}

/// Which branch is checked out. It changes no file: other steps do that.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HeadMove {
    pub before: HeadPlace,
    pub after: HeadPlace,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum HeadPlace {
    /// A branch that the same operation moves or creates.
    MovedBranch {
        name: String,
    },
    /// A branch that stays at `tip`. The operation's index and files fit only that commit.
    Branch {
        name: String,
        tip: Oid,
    },
    Detached {
        tip: Oid,
    },
}

/// One of the files in which git keeps a stopped merge, pick or revert, such as `MERGE_MSG`.
#[derive(Clone)]
pub(crate) struct StopFileSwap {
    pub name: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// An entry that joins the stash, or leaves it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StashSwap {
    pub commit: Oid,
    pub message: String,
    /// How many entries are older. Unlike the N of `stash@{N}`, this survives a later `git stash`.
    pub older: usize,
    pub is_added: bool,
}

/// The branch that a local branch tracks.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UpstreamSwap {
    /// The local branch's full name.
    pub branch: String,
    pub before: Option<Upstream>,
    pub after: Option<Upstream>,
}

/// The stored record of a checkpoint, as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CheckpointSwap {
    pub name: String,
    /// Where the record is, from morsel's own folder.
    pub file: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The thing that a step changes. It is displayed as the subject of a sentence.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum StepTarget {
    Entry(RelPath),
    File(RelPath),
    Branch(String),
    Head,
    StopFile(String),
    Stash,
    Upstream(String),
    Checkpoint(String),
}

impl OperationStep {
    /// Exchanges the states before and after.
    pub fn reverse(&mut self) {
        match self {
            Self::Entry(step) => swap(&mut step.swap.before, &mut step.swap.after),
            Self::Stages(step) => swap(&mut step.before, &mut step.after),
            Self::File(step) => swap(&mut step.before, &mut step.after),
            Self::Branch(step) => swap(&mut step.before, &mut step.after),
            Self::Head(step) => swap(&mut step.before, &mut step.after),
            Self::StopFile(step) => swap(&mut step.before, &mut step.after),
            Self::EmptyFolder(step) => step.is_added = !step.is_added,
            Self::Stash(step) => step.is_added = !step.is_added,
            Self::Upstream(step) => swap(&mut step.before, &mut step.after),
            Self::Checkpoint(step) => swap(&mut step.before, &mut step.after),
        }
    }

    pub fn target(&self) -> StepTarget {
        match self {
            Self::Entry(step) => StepTarget::Entry(step.swap.path.clone()),
            Self::Stages(step) => StepTarget::Entry(step.path.clone()),
            Self::File(step) => StepTarget::File(step.path.clone()),
            Self::EmptyFolder(step) => StepTarget::File(step.path.clone()),
            Self::Branch(step) => StepTarget::Branch(step.name.clone()),
            Self::Head(_) => StepTarget::Head,
            Self::StopFile(step) => StepTarget::StopFile(step.name.clone()),
            Self::Stash(_) => StepTarget::Stash,
            Self::Upstream(step) => StepTarget::Upstream(step.branch.clone()),
            Self::Checkpoint(step) => StepTarget::Checkpoint(step.name.clone()),
        }
    }
}

impl HeadMove {
    /// Leaves `current` (a branch's full name, or `HEAD` if detached), which stays at `tip`, for the branch `to`, which
    /// the same operation moves or creates.
    pub fn onto(current: String, tip: Oid, to: String) -> Self {
        Self {
            before: HeadPlace::unmoved(current, tip),
            after: HeadPlace::MovedBranch { name: to },
        }
    }
}

impl HeadPlace {
    /// HEAD on a branch that the operation does not move. `current` is its full name, or `HEAD` if detached.
    pub fn unmoved(current: String, tip: Oid) -> Self {
        if current == "HEAD" {
            Self::Detached { tip }
        } else {
            Self::Branch { name: current, tip }
        }
    }

    /// The branch's full name, or the commit's ID if detached.
    pub fn name(&self) -> &str {
        match self {
            Self::MovedBranch { name } | Self::Branch { name, .. } => name,
            Self::Detached { tip } => tip.as_str(),
        }
    }

    /// The commit, unless the operation moves the branch.
    pub fn tip(&self) -> Option<&Oid> {
        match self {
            Self::MovedBranch { .. } => None,
            Self::Branch { tip, .. } | Self::Detached { tip } => Some(tip),
        }
    }
}

impl fmt::Display for StepTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(path) => write!(f, "the index's {path}"),
            Self::File(path) => write!(f, "{path}"),
            Self::Branch(name) if name == "HEAD" => f.write_str("the detached HEAD"),
            Self::Branch(name) => write!(f, "the branch {}", short_name(name)),
            Self::Head => f.write_str("the choice of the branch that is checked out"),
            Self::StopFile(name) => write!(f, "git's {name}"),
            Self::Stash => f.write_str("the stash"),
            Self::Upstream(name) => write!(f, "the upstream of {}", short_name(name)),
            Self::Checkpoint(name) => write!(f, "the checkpoint {name:?}"),
        }
    }
}

/// The content of one variant of [`OperationStep`]. It lets an operation give all its steps of one kind.
pub(crate) trait StepVariant: Into<OperationStep> + 'static {
    fn of(step: &OperationStep) -> Option<&Self>;
    fn of_mut(step: &mut OperationStep) -> Option<&mut Self>;
}

macro_rules! step_kinds {
    ($($variant:ident($kind:ty)),*) => {$(
        impl From<$kind> for OperationStep {
            fn from(step: $kind) -> Self {
                Self::$variant(step)
            }
        }

        impl StepVariant for $kind {
            fn of(step: &OperationStep) -> Option<&Self> {
                match step {
                    OperationStep::$variant(step) => Some(step),
                    _ => None,
                }
            }

            fn of_mut(step: &mut OperationStep) -> Option<&mut Self> {
                match step {
                    OperationStep::$variant(step) => Some(step),
                    _ => None,
                }
            }
        }
    )*};
}

step_kinds!(
    Entry(EntrySwap),
    Stages(StageSwap),
    File(FileSwap),
    EmptyFolder(EmptyFolderSwap),
    Branch(BranchMove),
    Head(HeadMove),
    StopFile(StopFileSwap),
    Stash(StashSwap),
    Upstream(UpstreamSwap),
    Checkpoint(CheckpointSwap)
);
