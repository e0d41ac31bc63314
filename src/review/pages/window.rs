//! A page without a pattern: consecutive lines of the diff, exactly as git printed them.

use bstr::ByteSlice;

use super::frame::{DiffPage, Gauge, Limits, PageFrame};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::reply::{Lines, Page, Position};
use crate::review::notes::{not_utf8, slack, too_large};
use crate::review::scan::DiffScan;

/// The start of the window: all of it, or more than a page can show.
#[derive(Default)]
pub(crate) struct DiffWindow {
    text: String,
    whole_lines: usize,
    start_column: usize,
    /// Where in `text` the first piece that was not UTF-8 begins.
    first_invalid: Option<usize>,
}

impl DiffWindow {
    pub fn collect(scan: &mut DiffScan, start_column: usize, limits: Limits) -> Result<Self> {
        let mut skip = start_column - 1;
        let mut window = Self {
            start_column,
            ..Self::default()
        };
        let mut gauge = Gauge::new(limits.budget);
        while scan.number() < limits.range.end()
            && window.whole_lines < limits.lines
            && scan.next_line()?.is_some()
        {
            let mut has_piece = scan.number() >= limits.range.start();
            while has_piece {
                let piece = scan.text().to_str_lossy();
                if matches!(piece, std::borrow::Cow::Owned(_)) {
                    window.first_invalid.get_or_insert(window.text.len());
                }
                window.text.push_str(after_columns(&piece, &mut skip));
                if piece.ends_with('\n') {
                    if window.text.is_empty() {
                        return Err(column_past_end());
                    }
                    window.whole_lines += 1;
                }
                if gauge.is_full(&window.text) {
                    return limits.budget.map(|_| window).ok_or_else(too_large);
                }
                has_piece = scan.next_piece()?;
            }
        }
        Ok(window)
    }

    pub fn select(&self, frame: &PageFrame) -> Page<DiffPage> {
        let (line, column) = (frame.limits.range.start(), self.start_column);
        let is_roomy = frame
            .limits
            .budget
            .is_some_and(|budget| budget.room() >= 1000);
        let page = |bytes: usize| {
            let end = Position { line, column }.after(&self.text[..bytes]);
            let has_invalid = self.first_invalid.is_some_and(|offset| offset < bytes);
            let file = if is_roomy && end.line <= frame.last {
                frame.file_around(line)
            } else {
                None
            };
            let notes = [
                has_invalid.then(not_utf8),
                file.map(|file| message!("Line {} is in {}.", line, file.path)),
            ];
            frame.page(self.text[..bytes].to_owned(), end, notes)
        };
        let whole = page(self.text.len());
        let is_cut = !self.text.ends_with('\n');
        match frame.limits.budget {
            Some(budget) if is_cut || !budget.fits(&whole.text()) => {
                let lines = Lines {
                    text: &self.text,
                    is_cut,
                    slack: slack(budget),
                };
                budget.fill_lines(lines, page)
            }
            _ => whole,
        }
    }
}

fn column_past_end() -> Error {
    Error::invalid(
        message!("`start_column` is past the end of the line."),
        "Leave it out, or take it from `next`.",
    )
}

/// `text` without its first `skip` characters. `skip` is left at how many of them it did not have.
fn after_columns<'a>(text: &'a str, skip: &mut usize) -> &'a str {
    let mut rest = text.chars();
    *skip -= rest.by_ref().take(*skip).count();
    rest.as_str()
}
