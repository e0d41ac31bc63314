//! Line ranges, and the call that gets the next page.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::text::count;

/// A call that is ready to send.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Next {
    pub tool: &'static str,
    pub arguments: Map<String, Value>,
}

impl Next {
    /// The last line of a reply's text.
    pub fn line(&self) -> String {
        format!("next: {}\n", serde_json::json!(self))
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
        if let Some((name, _)) = [("start_line", start), ("end_line", end)]
            .iter()
            .find(|(_, line)| *line == Some(0))
        {
            return Err(Error::invalid(
                format!("`{name}` is 0."),
                "Lines count from 1.",
            ));
        }
        match (start, end) {
            (Some(start), Some(end)) if start > end => Err(Error::invalid(
                format!("`start_line` {start} is after `end_line` {end}."),
                "`end_line` is the number of the last line, not a count.",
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
            let message = format!(
                "`start_line` {} is past the end, after {}.",
                self.start(),
                count(total, "line")
            );
            return Err(Error::invalid(
                message,
                format!("Use a `start_line` from 1 to {}.", total.max(1)),
            ));
        }
        Ok(self.start()..=self.end().min(total))
    }
}
