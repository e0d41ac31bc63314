//! The writes that a caller can ask for. Each turns its request into a plan, and hands that to `write`.

pub(crate) mod absorb;
mod alignments;
mod carry;
pub(crate) mod checkpoint;
mod choose;
pub(crate) mod commit;
mod commit_guards;
pub(super) mod commit_target;
pub(crate) mod discard;
pub(crate) mod discard_rules;
mod fixups;
pub(crate) mod lookup;
mod losses;
pub(crate) mod outcome;
mod rebase;
mod rebuild;
mod replay;
pub(super) mod resolve;
pub(super) mod restack;
pub(crate) mod rewrite;
pub(super) mod rewrite_plan;
pub(crate) mod select;
pub(crate) mod session;
mod settled_files;
pub(crate) mod stack;
pub(crate) mod stage;
pub(crate) mod undo;
