//! Pages of git's own diff: a window of its lines, or the regions around a pattern's matches.

mod frame;
mod page;
mod search;
mod window;

pub(crate) use frame::{DiffPage, Limits};
pub(crate) use page::{PageRequest, page};
