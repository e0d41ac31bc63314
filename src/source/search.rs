//! Finds the lines of a text that match a regex.

use grep_searcher::{SearcherBuilder, sinks};
use memchr::memrchr;

use super::cursor::{Cursor, count_newlines};
use super::{FileText, Span};
use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::matcher::{Matcher, without_line_end};
use crate::base::message::message;

/// A line that is too long to hold is searched in pieces that overlap by this much.
const OVERLAP_BYTES: usize = 16 << 10;

/// A shorter line is always shown whole, so its matches need no count.
const LONG_LINE_BYTES: usize = 240;

/// A matching line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub line: usize,
    /// Where in the line the first match begins, in bytes.
    pub(super) offset: usize,
    /// How many matches a long line has. 0 where they were not counted.
    pub count: usize,
    pub declares: Declares,
}

/// How much a line looks like the declaration of what matched in it. It is a guess, by which files are picked for parsing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Declares {
    No,
    /// Nothing but words and types come before the match, as in `public void run() {`.
    Perhaps,
    /// A keyword such as `def` comes right before it.
    Likely,
}

impl FileText {
    /// Reports each line of `span` that matches, and gives the text's number of lines.
    pub fn search(
        &self,
        matcher: &Matcher,
        span: &Span,
        control: &Control,
        mut report: impl FnMut(Hit),
    ) -> Result<usize> {
        if matcher.is_multiline() {
            return self.search_across_lines(matcher, span, report);
        }
        // The searcher only gets blocks of whole lines. As a reader it would hold a line of any length.
        let mut searcher = SearcherBuilder::new()
            .bom_sniffing(false)
            .heap_limit(Some(1))
            .build();
        let mut cursor = self.cursor(control)?;
        cursor.skip_to(*span.start())?;
        while cursor.line() <= *span.end() {
            let first_line = cursor.line();
            let block = cursor.block()?;
            if block.is_empty() {
                break;
            }
            let Some(last_newline) = memrchr(b'\n', block) else {
                let is_whole = self.as_str().is_some() && block.len() > LONG_LINE_BYTES;
                let count = if is_whole { matcher.count(block) } else { 0 };
                if let Some(offset) = search_pieces(&mut cursor, matcher)? {
                    report(Hit {
                        line: first_line,
                        offset,
                        count,
                        declares: Declares::Perhaps,
                    });
                }
                continue;
            };
            let lines = &block[..=last_newline];
            let confirm = sinks::Bytes(|number, text| {
                let line = first_line + number as usize - 1;
                if line <= *span.end()
                    && let Some(offset) = matcher.find(text)
                {
                    let count = if text.len() > LONG_LINE_BYTES {
                        matcher.count(text)
                    } else {
                        0
                    };
                    report(Hit {
                        line,
                        offset,
                        count,
                        declares: Declares::judging_by(text, offset),
                    });
                }
                Ok(line < *span.end() && control.check().is_ok())
            });
            searcher
                .search_slice(matcher.candidates(), lines, confirm)
                .map_err(|cause| Error::io("search the file", &cause))?;
            control.check()?;
            let newlines = count_newlines(lines);
            cursor.advance(last_newline + 1, newlines);
        }
        cursor.total_lines()
    }

    /// Reports each line that does not match.
    pub fn search_inverted(
        &self,
        matcher: &Matcher,
        control: &Control,
        mut report: impl FnMut(Hit),
    ) -> Result<()> {
        let mut next_line = 1;
        let mut report_before = |end: usize| {
            for line in next_line..end {
                report(Hit {
                    line,
                    offset: 0,
                    count: 0,
                    declares: Declares::No,
                });
            }
            next_line = end + 1;
        };
        let total_lines = self.search(matcher, &(1..=usize::MAX), control, |hit| {
            report_before(hit.line)
        })?;
        report_before(total_lines + 1);
        Ok(())
    }

    /// Reports each line that a match reaches into.
    fn search_across_lines(
        &self,
        matcher: &Matcher,
        span: &Span,
        mut report: impl FnMut(Hit),
    ) -> Result<usize> {
        let too_large = || {
            ErrorKind::TooLarge.error(
                message!("The file is too large for `multiline`."),
                "Search it by lines.",
            )
        };
        let text = self.as_str().ok_or_else(too_large)?.replace("\r\n", "\n");
        let bytes = text.as_bytes();
        // The line of the offset `counted`, and the last line that was reported.
        let mut line = 1;
        let mut counted = 0;
        let mut reported = 0;
        for found in matcher
            .across_lines(bytes)
            .filter(|found| found.start < bytes.len())
        {
            line += count_newlines(&bytes[counted..found.start]);
            counted = found.start;
            let last =
                line + count_newlines(&bytes[found.start..found.end.max(found.start + 1) - 1]);
            for reached in (line.max(reported + 1)..=last).filter(|line| span.contains(line)) {
                let start = if reached == line {
                    memrchr(b'\n', &bytes[..found.start]).map_or(0, |end| end + 1)
                } else {
                    found.start
                };
                report(Hit {
                    line: reached,
                    offset: found.start - start,
                    count: 0,
                    declares: Declares::No,
                });
            }
            reported = last;
        }
        Ok(text.lines().count())
    }
}

impl Declares {
    /// `offset` is where the match begins in `line`.
    fn judging_by(line: &[u8], offset: usize) -> Self {
        const KEYWORDS: [&str; 16] = [
            "fn",
            "def",
            "class",
            "function",
            "func",
            "fun",
            "struct",
            "interface",
            "type",
            "enum",
            "trait",
            "const",
            "module",
            "static",
            "object",
            "#define",
        ];
        if line.len() > LONG_LINE_BYTES {
            return Self::No;
        }
        let before = line[..offset].trim_ascii();
        let last_word = before
            .rsplit(|byte| *byte == b' ')
            .next()
            .unwrap_or_default();
        let follows_go_receiver = before.starts_with(b"func (") && before.ends_with(b")");
        if follows_go_receiver
            || KEYWORDS
                .iter()
                .any(|keyword| keyword.as_bytes() == last_word)
        {
            return Self::Likely;
        }
        let follows_types = before
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b" _*&<>[],:".contains(byte));
        let ends_like_head = matches!(line.trim_ascii_end().last(), Some(b'{' | b'(' | b')'));
        if follows_types && ends_like_head && !before.starts_with(b"return") {
            return Self::Perhaps;
        }
        Self::No
    }
}

/// Searches one line that has no end in the cursor's block: the last of the text, or a very long one.
fn search_pieces(cursor: &mut Cursor, matcher: &Matcher) -> Result<Option<usize>> {
    // The end of what was read, and how many bytes came before that.
    let mut held = Vec::new();
    let mut dropped = 0;
    let mut offset = None;
    // The first bytes of an overlap only give `^` and `\b` their context.
    let from = |dropped: usize| if dropped == 0 { 0 } else { 4 };
    cursor.read_line(|piece| {
        if offset.is_none() && held.len() > 2 * OVERLAP_BYTES {
            // A match at the end of what is held may owe itself to `$`; a real one is found again in the overlap.
            let found = matcher
                .find_in_piece(&held, from(dropped))
                .filter(|found| found.end < held.len() || found.len() >= OVERLAP_BYTES - 4);
            offset = found.map(|found| dropped + found.start);
            dropped += held.drain(..held.len() - OVERLAP_BYTES).len();
        }
        if offset.is_none() {
            held.extend_from_slice(piece);
        }
    })?;
    let last = || matcher.find_in_piece(without_line_end(&held), from(dropped));
    Ok(offset.or_else(|| Some(dropped + last()?.start)))
}
