//! The overview of a change: every file, then the names in each, then a fair share of its hunks.

mod collect;
mod draft;
mod hunks;
mod inspect;
mod lockfile;
mod noise;
mod reply;
mod symbols;

pub(crate) use draft::{OverviewRequest, overview};
