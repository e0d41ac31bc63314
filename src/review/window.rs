//! A page without a pattern: consecutive lines of the diff, exactly as git printed them.

use bstr::ByteSlice;

use super::page::{Framer, Gauge, Limits, Page, Part, too_large};
use super::scan::Scan;
use crate::base::error::{Error, Result};
use crate::reply::{Budget, Reply};

pub(crate) const NOT_UTF8: &str =
    "Bytes that are not UTF-8 show as \u{fffd}; read_file decodes the file.";
/// No line is cut to use up less than this.
const SMALL_REST_TOKENS: usize = 100;

/// The start of the window: all of it, or more than a page can show.
#[derive(Default)]
pub(crate) struct Window {
    text: String,
    /// Where each whole line ends in `text`.
    ends: Vec<usize>,
    start_column: usize,
    /// Where in `text` the first piece that was not UTF-8 begins.
    first_invalid: Option<usize>,
}

impl Window {
    pub fn collect(scan: &mut Scan, start_column: usize, limits: Limits) -> Result<Self> {
        let mut skip = columns_before(start_column)?;
        let (mut window, mut gauge) = (
            Self {
                start_column,
                ..Self::default()
            },
            Gauge::new(limits.budget),
        );
        while scan.number() < limits.range.end()
            && window.ends.len() < limits.lines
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
                    window.ends.push(window.text.len());
                }
                if gauge.is_full(&window.text) {
                    return limits.budget.map(|_| window).ok_or_else(too_large);
                }
                has_piece = scan.next_piece()?;
            }
        }
        Ok(window)
    }

    pub fn select(&self, framer: &Framer) -> Result<Page> {
        let start = framer.limits.range.start();
        let page = |bytes: usize, lines: usize, next_column: Option<usize>| {
            let end_line = start + lines - 1;
            let mut notes = Vec::new();
            if self.first_invalid.is_some_and(|offset| offset < bytes) {
                notes.push(NOT_UTF8.to_owned());
            }
            if end_line < framer.last
                && framer
                    .limits
                    .budget
                    .is_some_and(|budget| budget.room() >= 1000)
            {
                notes.extend(
                    framer
                        .file_around(start)
                        .map(|file| format!("Line {start} is in {}.", file.path)),
                );
            }
            framer.page(Part {
                diff: self.text[..bytes].to_owned(),
                end_line,
                next_column,
                notes,
            })
        };
        let of_lines =
            |lines: usize| page(self.ends[..lines].last().copied().unwrap_or(0), lines, None);
        let Some(budget) = framer.limits.budget else {
            return Ok(of_lines(self.ends.len()));
        };
        let fits_all = budget.fits(&of_lines(self.ends.len()).text());
        let lines = if fits_all {
            self.ends.len()
        } else {
            budget.largest(self.ends.len(), |lines| of_lines(lines).text())
        };
        let from = self.ends[..lines].last().copied().unwrap_or(0);
        if lines > 0 && (from == self.text.len() || is_well_used(budget, &of_lines(lines))) {
            return Ok(of_lines(lines));
        }
        let line = &self.text[from..self.ends.get(lines).copied().unwrap_or(self.text.len())];
        let most = last_cut(line);
        let column = if lines == 0 { self.start_column } else { 1 };
        let cut = |bytes: usize| {
            let bytes = line.ceil_char_boundary(bytes);
            page(
                from + bytes,
                lines + 1,
                Some(column + line[..bytes].chars().count()),
            )
        };
        Ok(match budget.largest(most, |bytes| cut(bytes).text()) {
            0 if lines > 0 || most == 0 => of_lines(lines.max(1)),
            bytes => cut(bytes.max(1)),
        })
    }
}

/// Whether a page may end at a line end, rather than go on into the long line that follows.
pub(crate) fn is_well_used(budget: Budget, page: &impl Reply) -> bool {
    budget.room().saturating_sub(budget.cost(&page.text()))
        <= (budget.room() / 3).max(SMALL_REST_TOKENS)
}

/// The furthest byte at which to cut `line`. Its last character stays back, so that the next page has more than a
/// line end to show.
pub(crate) fn last_cut(line: &str) -> usize {
    line.trim_end_matches('\n')
        .char_indices()
        .last()
        .map_or(0, |(start, _)| start)
}

pub(crate) fn columns_before(start_column: usize) -> Result<usize> {
    start_column
        .checked_sub(1)
        .ok_or_else(|| Error::invalid("`start_column` is 0.", "Columns count from 1."))
}

fn column_past_end() -> Error {
    Error::invalid(
        "`start_column` is past the end of the line.",
        "Leave it out, or take it from `next`.",
    )
}

/// `text` without its first `skip` characters. `skip` is left at how many of them it did not have.
fn after_columns<'a>(text: &'a str, skip: &mut usize) -> &'a str {
    let mut rest = text.chars();
    *skip -= rest.by_ref().take(*skip).count();
    rest.as_str()
}
