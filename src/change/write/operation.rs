//! One write as data: each thing that it changes, before and after.

use serde::{Deserialize, Serialize};
use std::collections::HashSet;

use crate::base::path::RelPath;
use crate::change::plan::timeline::Timeline;
use crate::git::{Oid, Stages, Swap};
use crate::patch::{Moment, Time};
use crate::source::RawFile;

#[derive(Clone, Default)]
pub(crate) struct Operation {
    pub heading: OperationInfo,
    pub index: Vec<Swap>,
    /// Paths whose "no entry" in the index is the mark that `git add -N` leaves.
    pub intents: Vec<RelPath>,
    /// What the index was staged against, where no branch moves with it: HEAD, or the empty tree.
    pub head: Option<Oid>,
    pub files: Vec<FileSwap>,
    pub conflicts: Vec<StageSwap>,
    pub branch: Option<BranchMove>,
    /// The branches that move along with it.
    pub others: Vec<BranchMove>,
    pub switch: Option<Switch>,
    /// Paths of `index` that a sparse checkout leaves out, before and after.
    pub sparse: Vec<RelPath>,
    /// The files in which git keeps a merge under way, which a commit removes.
    pub merge: Vec<MergeFile>,
    /// Copies of the objects that only the state before reaches.
    pub pack: Vec<u8>,
    /// Objects that need no copy: HEAD reaches them, and must still do so for an undo to go ahead.
    pub reachable: HashSet<Oid>,
}

/// What a list of operations needs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct OperationInfo {
    pub summary: String,
    /// Seconds since 1970.
    pub time: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<UndoLink>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct UndoLink {
    /// The first operation of the chain of undos and redos.
    pub origin: u64,
    /// Whether this puts its changes back, rather than taking them away.
    pub redoes: bool,
}

/// The entries of a path that is unmerged before or after.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StageSwap<P = RelPath> {
    pub path: P,
    pub before: Stages,
    pub after: Stages,
    /// The stop at a conflict that it belongs to. At any other time its stages would mean nothing.
    pub during: String,
}

impl<P> StageSwap<P> {
    pub fn at<Q>(self, path: Q) -> StageSwap<Q> {
        StageSwap {
            path,
            before: self.before,
            after: self.after,
            during: self.during,
        }
    }
}

#[derive(Clone)]
pub(crate) struct FileSwap {
    pub path: RelPath,
    pub before: Option<RawFile>,
    pub after: Option<RawFile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BranchMove {
    pub name: String,
    pub before: Option<Oid>,
    pub after: Option<Oid>,
    /// Whether it is the branch of this work tree and its index.
    pub checked_out: bool,
    /// Set while `git commit` is moving the branch, when `after` is not known yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub committing: Option<Committing>,
}

/// A change of the branch that is checked out.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Switch {
    /// The branch that is left, or `HEAD` if that was detached, and its commit.
    pub from: String,
    pub at: Oid,
    pub to: String,
    /// Whether this is the way back.
    pub back: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Committing {
    /// Begins the reflog entry of each commit.
    pub marker: String,
    pub count: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MergeFile {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Operation {
    pub fn new(summary: String) -> Self {
        Self {
            heading: OperationInfo {
                summary,
                ..OperationInfo::default()
            },
            ..Self::default()
        }
    }

    /// The operation that makes the index what the files are at `index`.
    pub fn of_index(timeline: &Timeline, index: Time, summary: String) -> Self {
        let files = timeline.tracks.iter().flat_map(|track| &track.steps);

        let intents = files.filter(|file| file.change.intent_to_add);
        Self {
            index: timeline.swaps(timeline.old_index, Moment::Time(index)),
            intents: intents.map(|file| file.change.path.clone()).collect(),
            ..Self::new(summary)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parts() == 0
    }

    /// How many things it changes.
    pub fn parts(&self) -> usize {
        self.index.len()
            + self.others.len()
            + self.conflicts.len()
            + self.files.len()
            + self.branch.iter().count()
            + self.switch.iter().count()
    }

    pub fn reversed(mut self) -> Self {
        self.reachable.clear();
        self.switch
            .iter_mut()
            .for_each(|switch| switch.back = !switch.back);
        self.conflicts
            .iter_mut()
            .for_each(|swap| std::mem::swap(&mut swap.before, &mut swap.after));
        self.index
            .iter_mut()
            .for_each(|swap| std::mem::swap(&mut swap.before, &mut swap.after));
        self.files
            .iter_mut()
            .for_each(|swap| std::mem::swap(&mut swap.before, &mut swap.after));
        self.branch
            .iter_mut()
            .chain(&mut self.others)
            .for_each(|branch| std::mem::swap(&mut branch.before, &mut branch.after));
        self.merge
            .iter_mut()
            .for_each(|file| std::mem::swap(&mut file.before, &mut file.after));
        self
    }
}
