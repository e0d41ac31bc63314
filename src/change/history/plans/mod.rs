//! Each request that a history tool takes, turned into a plan for the pipeline.

pub(super) mod absorb;
pub(super) mod amend;
mod entries;
mod fixups;
pub(super) mod merge;
pub(super) mod picks;
pub(super) mod request;
pub(super) mod revert;
pub(super) mod rewrite;
