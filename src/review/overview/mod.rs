//! The overview of a change: every file, then the names in each, then a share of its hunks.
//!
//! `draft` drives it. It streams git's diff through `collect`, has `inspect` read both versions of each file, has
//! `refactoring` fold away what is proven to be a move, a rename or layout, and lets `shares` divide the budget.
//!
//! A fold is a proof: a line leaves the hunks only where a claim accounts for every byte of its change. Whatever is not
//! understood is shown.

mod bindings;
mod claims;
mod collect;
mod draft;
mod evidence;
mod exchanges;
mod file;
mod formatting;
mod hunks;
mod inspect;
mod lockfile;
mod move_candidates;
mod moves;
mod noise;
mod rebound;
mod refactoring;
mod replacements;
mod reply;
mod residue;
mod resolutions;
mod runs;
mod shares;
mod sightings;
mod stretch;
mod symbols;
mod versions;

pub(crate) use draft::{OverviewRequest, overview};
pub(super) use moves::edits_of;
pub(crate) use reply::Overview;
