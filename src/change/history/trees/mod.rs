//! The first stage of the pipeline: the tree of each new commit, made by lines or by merging.

pub(super) mod by_lines;
pub(super) mod by_merging;
pub(super) mod twins;
