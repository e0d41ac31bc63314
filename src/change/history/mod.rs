//! Rewrites a branch, or adds commits to it that come from merging. All of it happens in memory, and then as one
//! operation, or not at all.
//!
//! Each request in `plans/` (rewrite, absorb, merge, revert) becomes a [`plan::Plan`]: the commits that the branch is to
//! have after some start. `pipeline.rs` takes every plan through the same stages:
//!
//! 1. **Make trees** (`trees/`). The branch's own changes are cut and joined by their lines, and whatever comes from
//!    elsewhere or goes elsewhere is merged. The result is a [`graph::Graph`] of commits that are not stored yet.
//! 2. **Check** (`checks/`) that nothing is lost, and carry the uncommitted work to the new tip.
//! 3. **Store** the commits, with their hooks and signatures (`store.rs`).
//! 4. **Move** the branch, the branches that follow it, the index and the files, in one transaction.

mod base;
mod checks;
mod fixup_subject;
mod followers;
mod graph;
mod names;
mod pipeline;
mod plan;
mod plans;
mod report;
mod stack;
mod store;
mod trees;

pub(crate) use fixup_subject::fixup_subject;
pub(crate) use plan::HistoryOptions;
pub(crate) use plans::absorb::{AbsorbRequest, absorb};
pub(crate) use plans::amend::commit_and_restack;
pub(crate) use plans::merge::{MergeRequest, merge};
pub(crate) use plans::picks::PickOptions;
pub(crate) use plans::request::{RequestedCommit, RewriteRequest};
pub(crate) use plans::revert::{RevertRequest, revert};
pub(crate) use plans::rewrite::rewrite;
