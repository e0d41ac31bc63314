//! Ranges of lines and places in them, as callers give them.

use std::ops::RangeInclusive;

use crate::base::error::{Error, Result};
use crate::base::message::{argument, message};
use crate::base::wording::count;

/// A place in a text, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const fn line(line: usize) -> Self {
        Self { line, column: 1 }
    }

    /// Where `text` ends, if it begins here.
    pub fn after(self, text: &str) -> Self {
        let line = self.line + memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let column = match text.rsplit_once('\n') {
            Some((_, open)) => 1 + open.chars().count(),
            None => self.column + text.chars().count(),
        };
        Self { line, column }
    }

    /// The `start_column` of a call that begins here.
    pub fn start_column(self) -> Option<usize> {
        (self.column > 1).then_some(self.column)
    }
}

/// A caller's `start_column`, or 1.
pub(crate) fn first_column(start_column: Option<usize>) -> Result<usize> {
    match start_column {
        Some(0) => Err(Error::invalid(
            message!("`start_column` is 0."),
            "Columns count from 1.",
        )),
        column => Ok(column.unwrap_or(1)),
    }
}

/// A caller's `start_line` and `end_line`: 1-based, inclusive, and in order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineRange {
    start: Option<usize>,
    end: Option<usize>,
}

impl LineRange {
    pub fn new(start: Option<usize>, end: Option<usize>) -> Result<Self> {
        for (name, line) in [("start_line", start), ("end_line", end)] {
            if line == Some(0) {
                return Err(Error::invalid(
                    message!("{} is 0.", argument(name)),
                    "Lines count from 1.",
                ));
            }
        }
        match (start, end) {
            (Some(start), Some(end)) if start > end => Err(Error::invalid(
                message!("`start_line` {} is after `end_line` {}.", start, end),
                message!("`end_line` is the number of the last line, not a count."),
            )),
            _ => Ok(Self { start, end }),
        }
    }

    /// Whether either bound was given.
    pub fn is_explicit(&self) -> bool {
        self.start.is_some() || self.end.is_some()
    }

    pub fn start(&self) -> usize {
        self.start.unwrap_or(1)
    }

    /// The last line wanted, before the total is known.
    pub fn end(&self) -> usize {
        self.end.unwrap_or(usize::MAX)
    }

    /// The lines meant in a text of `total` lines. Line 1 is never past the end, even of an empty text.
    pub fn within(&self, total: usize) -> Result<RangeInclusive<usize>> {
        if self.start() > total.max(1) {
            let message = message!(
                "`start_line` {} is past the end, after {}.",
                self.start(),
                count(total, "line")
            );
            return Err(Error::invalid(
                message,
                message!("Use a `start_line` from 1 to {}.", total.max(1)),
            ));
        }
        Ok(self.start()..=self.end().min(total))
    }
}
