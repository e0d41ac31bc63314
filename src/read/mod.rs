//! The engine of the reading tools: pages of a file, definitions, listings and searches.

pub(crate) mod catalog;
pub(crate) mod data;
pub(crate) mod definitions;
pub(crate) mod file_set;
pub(crate) mod find;
pub(crate) mod grep;
mod grep_summary;
mod json_shape;
mod manifests;
mod map;
pub(crate) mod matches;
pub(crate) mod notebook;
pub(crate) mod notes;
pub(crate) mod outlines;
pub(crate) mod page;
mod query;
pub(crate) mod reading;
pub(crate) mod references;
pub(crate) mod symbol;
pub(crate) mod tree;
