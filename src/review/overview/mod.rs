//! The overview of a change: every file, then the names in each, then a fair share of its hunks.

mod collect;
mod draft;
mod formatting;
mod hunks;
mod inspect;
mod lockfile;
mod moves;
mod noise;
mod refactoring;
mod replacements;
mod reply;
mod resolutions;
mod runs;
mod signatures;
mod symbols;
mod versions;

pub(crate) use draft::{OverviewRequest, overview};
pub(super) use moves::edits_of;
