//! Finds the lines of a text that match a regex.

use grep_matcher::{LineMatchKind, Matcher as _};
use grep_searcher::{SearcherBuilder, sinks};
use memchr::{memchr, memrchr};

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

/// How many lines of a text match, and how much the likeliest of them looks like a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HitTally {
    pub lines: usize,
    pub declares: Declares,
}

impl HitTally {
    pub const NONE: Self = Self {
        lines: 0,
        declares: Declares::No,
    };

    pub fn add(&mut self, hit: Hit) {
        self.lines += 1;
        self.declares = self.declares.max(hit.declares);
    }
}

impl FileText {
    /// Counts the lines that [`Self::search`] reports. It is quicker, since it does not number them.
    pub fn tally(&self, matcher: &Matcher, control: &Control) -> Result<HitTally> {
        let mut tally = HitTally::NONE;
        let mut rest = match self.as_str() {
            Some(text) if !matcher.is_multiline() => text.as_bytes(),
            _ => {
                self.search(matcher, &(1..=usize::MAX), control, |hit| tally.add(hit))?;
                return Ok(tally);
            }
        };
        while let Ok(Some(LineMatchKind::Candidate(at) | LineMatchKind::Confirmed(at))) =
            matcher.candidates().find_candidate_line(rest)
        {
            let start = memrchr(b'\n', &rest[..at]).map_or(0, |newline| newline + 1);
            let end = memchr(b'\n', &rest[at..]).map_or(rest.len(), |newline| at + newline + 1);
            let line = &rest[start..end];
            // An empty pattern also matches after the last line end.
            if line.is_empty() {
                break;
            }
            if let Some(offset) = matcher.find(line) {
                tally.lines += 1;
                if tally.declares != Declares::Likely {
                    tally.declares = tally.declares.max(Declares::judging_by(line, offset));
                }
            }
            rest = &rest[end..];
            control.check()?;
        }
        Ok(tally)
    }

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
        if line.len() > LONG_LINE_BYTES {
            return Self::No;
        }
        let before = line[..offset].trim_ascii();
        let last_word = before
            .rsplit(|byte| *byte == b' ')
            .next()
            .unwrap_or_default();
        let follows_go_receiver = before.starts_with(b"func (") && before.ends_with(b")");
        let follows_keyword = matches!(
            last_word,
            b"fn"
                | b"def"
                | b"class"
                | b"function"
                | b"func"
                | b"fun"
                | b"struct"
                | b"interface"
                | b"type"
                | b"enum"
                | b"trait"
                | b"const"
                | b"module"
                | b"static"
                | b"object"
                | b"#define"
        );
        if follows_go_receiver || follows_keyword {
            return Self::Likely;
        }
        let ends_like_head = matches!(line.trim_ascii_end().last(), Some(b'{' | b'(' | b')'));
        let is_of_types = |byte: &u8| byte.is_ascii_alphanumeric() || b" _*&<>[],:".contains(byte);
        if ends_like_head && before.iter().all(is_of_types) && !before.starts_with(b"return") {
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

#[cfg(test)]
mod tests {
    use super::super::encoding::Decoding;
    use super::*;
    use crate::base::path::RelPath;

    #[test]
    fn a_tally_counts_the_lines_that_a_search_reports() {
        let path = RelPath::new("a.txt");
        let decoding = Decoding {
            path: &path,
            requested: None,
        };
        let control = Control::default();
        let mut random = fastrand::Rng::with_seed(1);
        for pattern in [
            "", "ab", "^", "$", "^$", "b$", r"\Aa", r"a\z", r"\s", r"\bab\b", "[^a]", r"\w+é",
        ] {
            let matcher = Matcher::new("pattern", pattern).unwrap();
            for _ in 0..200 {
                let pieces = ["a", "b", "ab", " ", "é", "\n", "\n", "\r\n", "\r"];
                let content: String = (0..random.usize(0..9))
                    .map(|_| pieces[random.usize(0..pieces.len())])
                    .collect();
                let text = FileText::in_memory(content.clone().into_bytes(), decoding);
                let mut reported = 0;
                text.search(&matcher, &(1..=usize::MAX), &control, |_| reported += 1)
                    .unwrap();
                assert_eq!(
                    text.tally(&matcher, &control).unwrap().lines,
                    reported,
                    "{pattern} in {content:?}"
                );
            }
        }
    }
}
