//! The writes that a caller can ask for. Each turns its request into a plan, and hands that to `write`.

pub(super) mod alignments;
pub(crate) mod checkpoint;
mod choose;
pub(crate) mod commit;
pub(super) mod commit_guards;
pub(super) mod commit_target;
pub(crate) mod discard;
pub(crate) mod discard_rules;
pub(crate) mod outcome;
pub(super) mod preconditions;
pub(crate) mod rescue;
pub(super) mod resolve;
pub(crate) mod restore;
mod reverse;
pub(crate) mod select;
pub(crate) mod session;
mod settled_files;
mod since;
pub(crate) mod stage;
pub(crate) mod start;
pub(crate) mod undo;
