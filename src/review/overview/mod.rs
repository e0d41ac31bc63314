//! The overview of a change: every file, then the names in each, then a fair share of its hunks.

pub(crate) mod collect;
pub(crate) mod hunks;
pub(crate) mod inspect;
pub(crate) mod lockfile;
pub(crate) mod noise;
pub(crate) mod reply;
pub(crate) mod symbols;
