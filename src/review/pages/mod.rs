//! Pages of git's own diff: a window of its lines, or the regions around a pattern's matches.

mod collector;
mod frame;
mod matcher;
mod page;
mod regions;
mod search;
mod window;

pub(crate) use frame::{DiffPage, Limits};
pub(crate) use page::{PageRequest, page};
