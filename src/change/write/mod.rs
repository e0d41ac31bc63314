//! Carries a plan out: journals it, changes the index, refs and work tree, and recovers a write that was cut short.

pub(crate) mod blobs;
pub(crate) mod commits;
pub(crate) mod journal;
pub(crate) mod merging;
pub(crate) mod operation;
mod recovery;
pub(crate) mod transaction;
pub(crate) mod work_tree;
