//! Finds the lines of a text that match a regex.

use memchr::{memchr, memrchr};
use regex::bytes::{Match, Regex};

use super::cursor::{Cursor, count_newlines};
use super::{Span, Text};
use crate::base::control::Control;
use crate::base::error::Result;

/// A line that is too long to hold is searched in pieces that overlap by this much.
const OVERLAP_BYTES: usize = 16 << 10;

const FIRST_REACH_BYTES: usize = 512;

/// A matching line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub line: usize,
    /// Where in the line the first match begins, in bytes.
    pub(super) offset: usize,
}

impl Text {
    /// Reports each line of `span` that matches, and gives the text's number of lines. `regex` is multi-line.
    pub fn search(
        &self,
        regex: &Regex,
        span: &Span,
        control: &Control,
        mut report: impl FnMut(Hit),
    ) -> Result<usize> {
        let mut cursor = self.cursor(control)?;
        cursor.skip_to(*span.start())?;
        while cursor.line() <= *span.end() {
            let line = cursor.line();
            let block = cursor.block()?;
            match memrchr(b'\n', block) {
                Some(last) => {
                    let newlines = search_lines(
                        &block[..=last],
                        regex,
                        line..=*span.end(),
                        control,
                        &mut report,
                    )?;
                    cursor.advance(last + 1, newlines);
                }
                None if block.is_empty() => break,
                None => search_pieces(&mut cursor, regex)?
                    .into_iter()
                    .for_each(|offset| report(Hit { line, offset })),
            }
        }
        cursor.total_lines()
    }
}

/// Searches whole lines at once, which is far quicker than one by one. Gives their number.
fn search_lines(
    block: &[u8],
    regex: &Regex,
    span: Span,
    control: &Control,
    report: &mut impl FnMut(Hit),
) -> Result<usize> {
    let (mut at, mut line) = (0, *span.start());
    while let Some(found) = find_nearby(block, at, regex, control)? {
        let line_start =
            memrchr(b'\n', &block[at..found.start()]).map_or(at, |newline| at + newline + 1);
        line += count_newlines(&block[at..line_start]);
        at = line_start;
        // A match that runs over a line end counts for nothing, so each line that it touches is tried alone.
        while at <= found.end() && at < block.len() && line <= *span.end() {
            let end = at + memchr(b'\n', &block[at..]).unwrap_or(0);
            let offset = match at <= found.start() && found.end() <= end {
                true => Some(found.start() - at),
                false => regex.find(&block[at..end]).map(|found| found.start()),
            };
            offset
                .into_iter()
                .for_each(|offset| report(Hit { line, offset }));
            (at, line) = (end + 1, line + 1);
        }
        if line > *span.end() {
            break;
        }
    }
    Ok(line - span.start() + count_newlines(&block[at..]))
}

/// The first match from `at` on. A regex may look far past its match before it settles for it, as `a[^z]*z|a` does, so
/// it is shown few lines at first. That keeps the time linear however many lines match.
fn find_nearby<'a>(
    block: &'a [u8],
    mut at: usize,
    regex: &Regex,
    control: &Control,
) -> Result<Option<Match<'a>>> {
    let mut reach = FIRST_REACH_BYTES;
    while at < block.len() {
        control.check()?;
        let from = (at + reach).min(block.len() - 1);
        let end = from + memchr(b'\n', &block[from..]).unwrap_or(0) + 1;
        if let Some(found) = regex
            .find_at(&block[..end], at)
            .filter(|found| found.start() < end)
        {
            return Ok(Some(found));
        }
        (at, reach) = (end, 4 * reach);
    }
    Ok(None)
}

/// Searches one line that has no end in the cursor's block: the last of the text, or a very long one.
fn search_pieces(cursor: &mut Cursor, regex: &Regex) -> Result<Option<usize>> {
    let (mut held, mut dropped, mut offset) = (Vec::new(), 0, None);
    // The first bytes of an overlap only give `^` and `\b` their context.
    let from = |dropped: usize| if dropped == 0 { 0 } else { 4 };
    cursor.read_line(|piece| {
        if offset.is_none() && held.len() > 2 * OVERLAP_BYTES {
            let found = regex.find_at(&held, from(dropped));
            // A match at the end of what is held may owe itself to `$`; a real one is found again in the overlap.
            let found =
                found.filter(|found| found.end() < held.len() || found.len() >= OVERLAP_BYTES - 4);
            offset = found.map(|found| dropped + found.start());
            dropped += held.drain(..held.len() - OVERLAP_BYTES).len();
        }
        if offset.is_none() {
            held.extend_from_slice(piece.strip_suffix(b"\n").unwrap_or(piece));
        }
    })?;
    Ok(offset.or_else(|| {
        regex
            .find_at(&held, from(dropped))
            .map(|found| dropped + found.start())
    }))
}
