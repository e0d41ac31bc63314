//! One pass over the lines of a file of any size, which keeps the first few and the last few.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::wording::{clip, put};
use crate::source::FileText;

/// A line is shown up to this many characters.
pub(super) const LINE_CHARS: usize = 200;

/// Of a longer line, the rest is passed over.
const MAX_LINE_BYTES: u64 = 1000;

/// So many lines of each end are kept.
pub(super) const KEPT_LINES: usize = 10;

#[derive(Default)]
pub(super) struct FileEnds {
    first: Vec<Vec<u8>>,
    last: VecDeque<Vec<u8>>,
    pub total_lines: usize,
}

impl FileEnds {
    /// `visit` gets the number and the start of each line, without colour codes.
    pub fn of(
        text: &FileText,
        control: &Control,
        mut visit: impl FnMut(usize, &[u8]),
    ) -> Result<Self> {
        let failed = |cause| Error::io("read the file", &cause);
        let mut reader = text.reader(control)?;
        let mut ends = Self::default();
        let mut line = Vec::new();
        while reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .map_err(failed)?
            > 0
        {
            if !line.ends_with(b"\n") {
                reader.skip_until(b'\n').map_err(failed)?;
            }
            if let Cow::Owned(plain) = without_colour(&line) {
                line = plain;
            }
            ends.total_lines += 1;
            visit(ends.total_lines, line.trim_ascii_end());
            if ends.first.len() < KEPT_LINES {
                ends.first.push(line.clone());
            }
            ends.last.push_back(line);
            // The buffer of the line that drops out serves for the next one.
            line = if ends.last.len() > KEPT_LINES {
                ends.last.pop_front().unwrap_or_default()
            } else {
                Vec::new()
            };
            line.clear();
        }
        Ok(ends)
    }

    /// So many `lines` of each end, numbered.
    pub fn text(&self, lines: usize) -> String {
        let mut out = String::new();
        let mut write = |number: usize, line: &[u8]| {
            put!(
                out,
                "{number}:{}",
                clip(String::from_utf8_lossy(line).trim_end(), LINE_CHARS)
            );
        };
        for (number, line) in (1..=lines).zip(&self.first) {
            write(number, line);
        }
        for (number, line) in (self.total_lines + 1 - self.last.len()..).zip(&self.last) {
            if number > lines && number + lines > self.total_lines {
                write(number, line);
            }
        }
        out
    }
}

/// The line without the sequences that colour text or move the cursor in a terminal.
fn without_colour(line: &[u8]) -> Cow<'_, [u8]> {
    static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([0-~])")
            .expect("the regex is valid")
    });
    if memchr::memchr(0x1b, line).is_none() {
        return line.into();
    }
    SEQUENCE.replace_all(line, b"")
}
