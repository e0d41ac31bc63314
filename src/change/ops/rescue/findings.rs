//! What the search for a loss has found.

use super::work::{MissingWork, Work};
use crate::base::path::RelPath;
use crate::git::{Oid, Stash};

/// The things that a shell command did away with.
#[derive(Default)]
pub(super) struct LostThings {
    pub files: Vec<LostThing<RelPath>>,
    pub stashes: Vec<LostThing<Stash>>,
    pub tips: Vec<LostThing<LeftTip>>,
    /// The destroyed files of which a snapshot has only the name.
    pub unkept: Vec<RelPath>,
}

pub(super) struct LostThing<T> {
    pub thing: T,
    /// The work in it that is now nowhere. Empty if all of it is somewhere else too.
    pub gone: Vec<GoneWork>,
}

/// A commit that a branch, or a detached HEAD, has left, and that is now on no branch.
#[derive(Clone)]
pub(super) struct LeftTip {
    /// The branch's full name, or `HEAD`.
    pub name: String,
    pub commit: Oid,
}

/// Work in one file that is nowhere any more.
pub(super) struct GoneWork {
    pub path: RelPath,
    /// The version that had it.
    pub bytes: Vec<u8>,
    /// The indexes of the lines of `bytes` that are gone. Empty for work that added no line.
    pub lines: Vec<usize>,
    pub is_new_file: bool,
}

impl GoneWork {
    pub fn new(path: &RelPath, work: Work, missing: MissingWork) -> Self {
        Self {
            path: path.clone(),
            bytes: work.version.map(|file| file.bytes).unwrap_or_default(),
            lines: missing.lines,
            is_new_file: work.base.is_none(),
        }
    }
}

impl LostThings {
    /// Whether there is anything that an undo could bring back.
    pub fn is_a_loss(&self) -> bool {
        !self.files.is_empty() || !self.stashes.is_empty() || !self.tips.is_empty()
    }
}
