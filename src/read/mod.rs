//! The engine of the reading tools: pages of a file, definitions, listings and searches.

pub(crate) mod catalog;
pub(crate) mod file_set;
pub(crate) mod grep;
pub(crate) mod matches;
pub(crate) mod notes;
pub(crate) mod outlines;
pub(crate) mod page;
pub(crate) mod reading;
pub(crate) mod symbol;
pub(crate) mod tree;
