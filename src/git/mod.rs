//! The only code that starts git.

mod activity;
mod attributes;
pub(crate) mod blame;
mod children;
mod command;
mod commits;
mod comparison;
mod deltas;
mod diff_drivers;
mod files;
mod finished;
mod index;
pub(crate) mod log;
mod objects;
mod operation_files;
mod refs;
mod repo;
pub(crate) mod revision;
mod scratch;
mod sequence;
mod snapshot;
mod stages;
pub(crate) mod status;
mod store;
mod tree;
mod writer;

use crate::patch::oid;

pub(crate) use crate::patch::{Mode, Oid, TreeEntry};
pub(crate) use activity::Activity;
pub(crate) use command::{Stream, allowed_variables};
pub(crate) use commits::{Changes, CommitObject, CommitRequest};
pub(crate) use comparison::{Comparison, Status};
pub(crate) use deltas::LargeFiles;
pub(crate) use finished::locked;
pub(crate) use index::{IndexEntry, Swap};
pub(crate) use objects::Objects;
pub(crate) use refs::{Move, short_name};
pub(crate) use repo::{Location, Repo};
pub(crate) use scratch::ScratchIndex;
pub(crate) use sequence::{SequenceStep, Stopped};
pub(crate) use snapshot::Overlay;
pub(crate) use stages::{Stages, Unmerged};
pub(crate) use tree::TreeReader;
pub(crate) use writer::{Attempt, Writer};
