//! The engine of the reviewing tools: pages of a diff, the overview of a change, and history.

pub(crate) mod blame;
mod lineage;
pub(crate) mod log;
mod map;
mod notes;
pub(crate) mod overview;
pub(crate) mod pages;
mod previous;
mod scan;
pub(crate) mod sides;
mod since;
pub(crate) mod status;
pub(crate) mod to_do;
mod words;
