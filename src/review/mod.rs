//! The engine of the reviewing tools: pages of a diff, the overview of a change, and history.

pub(crate) mod map;
pub(crate) mod notes;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod scan;
pub(crate) mod search;
pub(crate) mod window;
