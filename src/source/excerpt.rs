//! Fetches matching lines with the lines around them, and shortens long ones around their match.

use bstr::ByteSlice;

use super::cursor::Cursor;
use super::text::{character_start, count_characters};
use super::{FileText, Hit, Span};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::matcher::without_line_end;
use crate::base::wording;

/// How much to fetch. It is used up as rows come, so one value can serve several files.
pub(crate) struct RowAllowance {
    /// The characters that a shortened line keeps.
    width: usize,
    /// The rows, and the bytes of their shortest forms, that may still be fetched.
    rows: usize,
    bytes: usize,
    /// The same for long lines at their full length.
    whole_bytes: usize,
}

/// How many lines to show on each side of a match.
#[derive(Clone, Copy, Default)]
pub(crate) struct Around {
    pub before: usize,
    pub after: usize,
}

impl Around {
    pub fn both(lines: usize) -> Self {
        Self {
            before: lines,
            after: lines,
        }
    }

    pub fn most(self) -> usize {
        self.before.max(self.after)
    }

    pub fn at_most(self, lines: usize) -> Self {
        Self {
            before: self.before.min(lines),
            after: self.after.min(lines),
        }
    }
}

/// One line, without its line ending.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub line: usize,
    pub is_match: bool,
    /// All of it, unless the allowance for that ran out.
    pub whole: Option<String>,
    /// Set for a line that is longer than the width.
    pub short: Option<ShortLine>,
}

/// A part of a long line, around its match.
#[derive(Clone, Debug)]
pub(crate) struct ShortLine {
    /// Where the part begins, counted in characters from 1.
    pub column: usize,
    /// With `…` for what is missing on either side.
    pub text: String,
}

impl Row {
    pub fn shortest_text(&self) -> &str {
        let short = self.short.as_ref().map(|short| short.text.as_str());
        short.or(self.whole.as_deref()).unwrap_or_default()
    }

    pub fn longest_text(&self) -> &str {
        self.whole
            .as_deref()
            .unwrap_or_else(|| self.shortest_text())
    }
}

impl RowAllowance {
    pub fn new(width: usize, rows: usize, bytes: usize) -> Self {
        Self {
            width,
            rows,
            bytes,
            whole_bytes: bytes,
        }
    }

    /// The same, keeping only the shortened form of a long line.
    pub fn without_long_lines(self) -> Self {
        Self {
            whole_bytes: 0,
            ..self
        }
    }

    pub fn is_spent(&self) -> bool {
        self.rows == 0 || self.bytes == 0
    }
}

impl FileText {
    /// Each hit with `context` lines each side, as far as they lie in the one of `spans` that holds the hit.
    pub fn rows(
        &self,
        hits: &[Hit],
        context: Around,
        spans: &[Span],
        allowance: &mut RowAllowance,
        control: &Control,
    ) -> Result<Vec<Row>> {
        let mut cursor = self.cursor(control)?;
        let mut rows = Vec::new();
        for (index, hit) in hits.iter().enumerate() {
            let span = &spans[spans.partition_point(|span| *span.end() < hit.line)];
            let before_next = hits.get(index + 1).map_or(usize::MAX, |next| next.line - 1);
            cursor.skip_to(hit.line.saturating_sub(context.before).max(*span.start()))?;
            while cursor.line() <= (hit.line + context.after).min(*span.end()).min(before_next) {
                if allowance.is_spent() {
                    return Ok(rows);
                }
                let offset = (cursor.line() == hit.line).then_some(hit.offset);
                let Some(row) = read_row(&mut cursor, offset, allowance)? else {
                    return Ok(rows);
                };
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

/// Reads the cursor's line, and takes it off the allowance. `match_offset` is where a match begins in it, in bytes.
fn read_row(
    cursor: &mut Cursor,
    match_offset: Option<usize>,
    allowance: &mut RowAllowance,
) -> Result<Option<Row>> {
    let line = cursor.line();
    let from = match_offset
        .unwrap_or(0)
        .saturating_sub(allowance.width / 3);
    // A character has up to four bytes, and one more than the width shows that the line goes on.
    let part_bytes = 4 * (allowance.width + 2);
    let most_whole = allowance.whole_bytes.max(part_bytes);
    let mut whole = Vec::new();
    let mut part = Vec::new();
    let mut length = 0;
    let mut column = 1;
    let found = cursor.read_line(|piece| {
        if length + piece.len() <= most_whole {
            whole.extend_from_slice(piece);
        }
        let (before, rest) = piece.split_at(character_start(piece, from.saturating_sub(length)));
        column += count_characters(before);
        part.extend_from_slice(
            &rest[..character_start(rest, part_bytes.saturating_sub(part.len()))],
        );
        length += piece.len();
    })?;
    let whole =
        (whole.len() == length).then(|| without_line_end(&whole).to_str_lossy().into_owned());
    let is_long = whole
        .as_ref()
        .is_none_or(|whole| whole.chars().nth(allowance.width).is_some());
    let short = is_long.then(|| {
        let lead = if column > 1 { "…" } else { "" };
        let part = without_line_end(&part).to_str_lossy();
        let text = format!("{lead}{}", wording::clip(&part, allowance.width));
        ShortLine { column, text }
    });
    allowance.rows -= 1;
    allowance.bytes = allowance
        .bytes
        .saturating_sub(short.as_ref().map_or(length, |short| short.text.len()));
    allowance.whole_bytes = allowance.whole_bytes.saturating_sub(length);
    Ok(found.then_some(Row {
        line,
        is_match: match_offset.is_some(),
        whole,
        short,
    }))
}
