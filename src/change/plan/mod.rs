//! Works out what each file is to hold, from a selection. Pure.

pub(super) mod between;
pub(crate) mod lookup;
pub(super) mod resolution;
pub(crate) mod selection;
pub(super) mod syntax;
pub(crate) mod timeline;
