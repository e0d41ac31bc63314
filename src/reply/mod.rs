//! What all replies share: the budget and paging.
//!
//! A tool selects the data that fits; its text and its JSON are two views of that. Rendered text is never cut.

mod budget;
mod described;
mod fold;
mod next;
mod output;
mod page;
mod pager;
mod range;
mod tokens;

pub(crate) use budget::{Budget, MAX_REPLY_BYTES};
pub(crate) use described::Described;
pub(crate) use fold::{Fold, HasPath, unfold};
pub(crate) use next::{Call, Next};
pub use output::Output;
pub(crate) use page::{Body, Image, Page, write_info};
pub(crate) use pager::{Brief, Entries, Lines, Pager, check_offset};
pub(crate) use range::{LineRange, Position, first_column};
