//! Finds the patches of a comparison, and gives each its ID.

pub(super) mod authors;
pub(crate) mod cache;
pub(super) mod conflict_groups;
pub(super) mod conflicts;
pub(crate) mod cursor;
pub(crate) mod file;
pub(crate) mod loader;
pub(crate) mod sides;
pub(crate) mod since;
pub(crate) mod staged_ids;
pub(super) mod stopped;
pub(crate) mod view;
