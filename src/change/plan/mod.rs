//! Works out what each file is to hold, from a selection. Pure.

pub(crate) mod selection;
pub(crate) mod timeline;
