//! What a folder or a file holds.
//!
//! `tree` lists files, and `outlines` their definitions, each of which is a row of `catalog`. Where a brief reply
//! cannot hold them all, `tree_summary` and `map` stand in for the two, and both go by `packages` if there are several.

pub(crate) mod catalog;
mod chief;
mod map;
pub(crate) mod outlines;
mod packages;
pub(crate) mod tree;
mod tree_rows;
mod tree_summary;
