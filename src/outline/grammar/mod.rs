//! Outlines from a tree-sitter grammar: shrink the text to its skeleton, parse it within limits, run the query.

mod buffers;
mod keep;
mod parser;
mod pattern;
mod query;
mod read;
mod skeleton;
mod walk;

pub(super) use buffers::has_shallow_indentation;
pub(super) use keep::Keep;
pub(super) use read::read;
pub(crate) use read::syntax_tree;
