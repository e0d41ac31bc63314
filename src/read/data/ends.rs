//! One pass over the lines of a file of any size, which keeps the first few and the last few.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::wording::{clip, put};
use crate::source::FileText;

/// A line is shown up to this many characters.
pub(super) const LINE_CHARS: usize = 200;

/// A longer line is read in pieces of this size.
const PIECE_BYTES: usize = 1000;

/// So many lines of each end are kept.
pub(super) const KEPT_LINES: usize = 10;

#[derive(Default)]
pub(super) struct FileEnds {
    first: Vec<Vec<u8>>,
    last: VecDeque<Vec<u8>>,
    pub total_lines: usize,
}

/// Which parts of each line a pass looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Start,
    /// All of it, in pieces. A CR also ends a piece, since a progress bar writes each of its states after one.
    AllPieces,
}

/// What ended a piece of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PieceEnd {
    Line,
    CarriageReturn,
    Size,
    File,
}

impl FileEnds {
    /// `visit` gets the number and the start of each line, without colour codes.
    pub fn of(text: &FileText, control: &Control, visit: impl FnMut(usize, &[u8])) -> Result<Self> {
        Self::pass(text, control, Reach::Start, visit)
    }

    /// The same, but `visit` gets all of each line, in one piece or several. Of a line that was written over after a CR,
    /// the last state is kept, as a terminal shows it.
    pub fn of_log(
        text: &FileText,
        control: &Control,
        visit: impl FnMut(usize, &[u8]),
    ) -> Result<Self> {
        Self::pass(text, control, Reach::AllPieces, visit)
    }

    fn pass(
        text: &FileText,
        control: &Control,
        reach: Reach,
        mut visit: impl FnMut(usize, &[u8]),
    ) -> Result<Self> {
        let failed = |cause| Error::io("read the file", &cause);
        let mut reader = text.reader(control)?;
        let mut ends = Self::default();
        let mut piece = Vec::new();
        let mut shown = Vec::new();
        let mut previous_end = PieceEnd::Line;
        while previous_end != PieceEnd::File {
            let end = read_piece(&mut reader, reach, &mut piece).map_err(failed)?;
            let begins_line = previous_end == PieceEnd::Line;
            if begins_line && end == PieceEnd::File && piece.is_empty() {
                break;
            }
            if begins_line || (reach == Reach::AllPieces && !piece.is_empty()) {
                let plain = without_colour(&piece);
                visit(ends.total_lines + 1, plain.trim_ascii_end());
                if begins_line || (previous_end == PieceEnd::CarriageReturn && !plain.is_empty()) {
                    shown.clear();
                    shown.extend_from_slice(&plain);
                }
            }
            if matches!(end, PieceEnd::Line | PieceEnd::File) {
                shown = ends.keep(shown);
            }
            previous_end = end;
        }
        Ok(ends)
    }

    /// Takes the next line, and gives back a buffer for the one after it.
    fn keep(&mut self, line: Vec<u8>) -> Vec<u8> {
        self.total_lines += 1;
        if self.first.len() < KEPT_LINES {
            self.first.push(line.clone());
        }
        self.last.push_back(line);
        if self.last.len() > KEPT_LINES {
            return self.last.pop_front().unwrap_or_default();
        }
        Vec::new()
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

/// Puts the next piece in `piece`, without the byte that ends it.
fn read_piece(
    reader: &mut impl BufRead,
    reach: Reach,
    piece: &mut Vec<u8>,
) -> io::Result<PieceEnd> {
    piece.clear();
    while piece.len() < PIECE_BYTES {
        let buffered = reader.fill_buf()?;
        if buffered.is_empty() {
            return Ok(PieceEnd::File);
        }
        let part = &buffered[..buffered.len().min(PIECE_BYTES - piece.len())];
        let found = match reach {
            Reach::Start => memchr::memchr(b'\n', part),
            Reach::AllPieces => memchr::memchr2(b'\n', b'\r', part),
        };
        let length = found.unwrap_or(part.len());
        piece.extend_from_slice(&part[..length]);
        let end = match part.get(length) {
            Some(b'\n') => PieceEnd::Line,
            Some(_) => PieceEnd::CarriageReturn,
            None => {
                reader.consume(length);
                continue;
            }
        };
        reader.consume(length + 1);
        return Ok(end);
    }
    Ok(PieceEnd::Size)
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
