//! What all replies share: the budget and paging.
//!
//! A tool selects the data that fits; its text and its JSON are two views of that. Rendered text is never cut.

#![allow(dead_code, unused_imports)] // Until every tool uses the pager.

mod budget;
mod fold;
mod next;
mod output;
mod page;
mod pager;
mod range;
mod tokens;

use serde::Serialize;

use crate::base::wording;

pub(crate) use budget::{Budget, MAX_REPLY_BYTES};
pub(crate) use fold::{Fold, HasPath, unfold};
pub(crate) use next::{Call, Next};
pub use output::Output;
pub(crate) use page::{Body, Image, Page, write_info};
pub(crate) use pager::{Brief, Entries, Lines, Pager, check_offset};
pub(crate) use range::{LineRange, Position, first_column};

/// A tool's reply. `Serialize` gives the JSON view, an object that has `next` as a field.
pub(crate) trait Reply: Serialize {
    /// Writes the text view, without `next`.
    fn write(&self, out: &mut String);

    fn next(&self) -> Option<&Next> {
        None
    }

    fn image(&self) -> Option<&Image> {
        None
    }

    /// The text view without `next`, in whole lines.
    fn body(&self) -> String {
        let mut out = String::new();
        self.write(&mut out);
        wording::end_line(&mut out);
        out
    }

    /// The whole text view, which is what the budget counts.
    fn text(&self) -> String {
        let mut out = self.body();
        out.extend(self.next().map(Next::line));
        out
    }
}

impl<B: Body> Reply for Page<B> {
    fn write(&self, out: &mut String) {
        out.push_str(&self.text_of_body());
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }

    fn image(&self) -> Option<&Image> {
        self.body.image()
    }
}
