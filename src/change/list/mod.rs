//! Finds the patches of a comparison, and gives each its ID.

pub(crate) mod cache;
pub(crate) mod cursor;
pub(crate) mod file;
pub(crate) mod former;
pub(crate) mod inventory;
pub(crate) mod view;
