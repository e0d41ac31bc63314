//! The only code that starts git.

mod attributes;
pub(crate) mod blame;
mod command;
mod commits;
mod comparison;
mod deltas;
pub(crate) mod diff;
mod diff_drivers;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod index;
pub(crate) mod log;
mod objects;
mod refs;
mod repo;
pub(crate) mod revision;
mod scratch;
pub(crate) mod status;
mod store;
mod tree;
mod writer;

pub(crate) use command::{Git, Stream};
pub(crate) use commits::{Changes, Commit, CommitRequest};
pub(crate) use comparison::{Comparison, Status};
pub(crate) use deltas::Delta;
pub(crate) use index::{Attempt, IndexEntry, Swap};
pub(crate) use objects::{Entry, Mode, Objects, Oid};
pub(crate) use refs::short_name;
pub(crate) use repo::{Location, Repo};
pub(crate) use scratch::ScratchIndex;
pub(crate) use tree::Tree;
pub(crate) use writer::Writer;
