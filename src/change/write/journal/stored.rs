//! An operation's steps as the second line of a journal entry has them.
//!
//! Paths are quoted as git quotes them, and start at the top of the work tree. A file's bytes follow the line.

use serde::{Deserialize, Serialize};

use crate::change::write::operation::OpenEnd;
use crate::change::write::step::{BranchMove, CheckpointSwap, HeadMove, StashSwap, UpstreamSwap};
use crate::git::{Oid, Stages, TreeEntry};
use crate::source::RawKind;

#[derive(Serialize, Deserialize)]
pub(super) struct StepsLine {
    pub steps: Vec<StoredStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clean_files: Vec<StoredSwap>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staged_against: Option<Oid>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open_end: Option<OpenEnd>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unpushed: Option<Vec<Oid>>,
    pub pack_length: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredStep {
    Entry {
        path: String,
        before: Option<TreeEntry>,
        after: Option<TreeEntry>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        intent_to_add: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        sparse: bool,
    },
    Stages(StoredStages),
    File(StoredFileSwap),
    EmptyFolder {
        path: String,
        is_added: bool,
    },
    Branch(BranchMove),
    Head(HeadMove),
    /// The contents are quoted like paths, since a message need not be UTF-8.
    StopFile {
        name: String,
        before: Option<String>,
        after: Option<String>,
    },
    Stash(StashSwap),
    Upstream(UpstreamSwap),
    Checkpoint(CheckpointSwap),
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSwap {
    pub path: String,
    pub before: Option<TreeEntry>,
    pub after: Option<TreeEntry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredStages {
    pub path: String,
    pub before: Stages,
    pub after: Stages,
    pub during: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFileSwap {
    pub path: String,
    pub before: Option<StoredFile>,
    pub after: Option<StoredFile>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFile {
    pub kind: RawKind,
    pub length: usize,
}
