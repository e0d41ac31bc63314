//! Reads the text of a git diff as it comes, in bounded memory. A pure function of its reader.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use bstr::ByteSlice;

use super::{Mode, Oid};
use crate::base::path::unquote;

/// A longer line comes in pieces of about this size.
const PIECE_BYTES: u64 = 4 << 20;
/// Git prints at most ten. The bound only keeps other input from piling up.
const MAX_HEADER_LINES: usize = 16;
const FILE_STARTS: [&[u8]; 3] = [b"diff --git ", b"diff --cc ", b"* Unmerged path "];

/// Indexes of a hunk's sides. Only a conflict's combined diff has `THEIRS`.
pub(crate) const OLD: usize = 0;
pub(crate) const THEIRS: usize = 1;
pub(crate) const NEW: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    /// The first line of a file's header. [`DiffReader::header`] already knows all of it.
    FileStart,
    FileHeader,
    HunkHeader,
    Content(Place),
    /// `\ No newline at end of file`
    Remark,
}

/// Where a line of content lies on each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub on: [bool; 3],
    /// Its line number; on a side that lacks it, that of the next line.
    pub number: [usize; 3],
}

impl Place {
    pub fn is_added(&self) -> bool {
        self.on[NEW] && !self.on[OLD]
    }

    pub fn is_removed(&self) -> bool {
        self.on[OLD] && !self.on[NEW]
    }
}

/// What the lines above a file's first hunk say.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileHeader {
    pub path: Vec<u8>,
    pub renamed_from: Option<Vec<u8>>,
    pub created: bool,
    pub deleted: bool,
    pub binary: bool,
    pub unmerged: bool,
    /// Whether the hunks have a column for each side of a conflict.
    pub combined: bool,
    pub old_mode: Option<Mode>,
    pub new_mode: Option<Mode>,
    /// Abbreviated, and absent for a side that does not exist.
    pub old_blob: Option<Oid>,
    pub new_blob: Option<Oid>,
}

impl FileHeader {
    fn learn(&mut self, line: &[u8]) {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let after = |prefix: &str| line.strip_prefix(prefix.as_bytes());
        if let Some(names) = after("diff --git ") {
            // Unless a rename says otherwise below, the two names are the same, so the second is the second half.
            let second = name(names.get(names.len() / 2 + 1..).unwrap_or_default());
            self.path = second.strip_prefix(b"b/").unwrap_or(&second).to_vec();
        } else if let Some(path) = after("diff --cc ") {
            (self.path, self.unmerged, self.combined) = (name(path), true, true);
        } else if let Some(path) = after("* Unmerged path ") {
            (self.path, self.unmerged) = (path.to_vec(), true);
        } else if let Some(path) = after("rename from ") {
            self.renamed_from = Some(name(path));
        } else if let Some(path) = after("rename to ") {
            self.path = name(path);
        } else if let Some(mode) = after("new file mode ") {
            (self.created, self.new_mode) = (true, Mode::parse(mode));
        } else if let Some(mode) = after("deleted file mode ") {
            (self.deleted, self.old_mode) = (true, Mode::parse(mode));
        } else if let Some(mode) = after("old mode ") {
            self.old_mode = Mode::parse(mode);
        } else if let Some(mode) = after("new mode ") {
            self.new_mode = Mode::parse(mode);
        } else if let Some((old, rest)) = after("index ").and_then(|ids| ids.split_once_str("..")) {
            let (new, mode) = rest.split_once_str(" ").unwrap_or((rest, b""));
            let blob = |hex: &[u8]| hex.iter().all(u8::is_ascii_hexdigit).then(|| Oid::new(hex));
            [self.old_blob, self.new_blob] =
                [old, new].map(|hex| blob(hex).filter(|oid| !oid.is_null()));
            self.old_mode = self.old_mode.or(Mode::parse(mode));
            self.new_mode = self.new_mode.or(Mode::parse(mode));
        } else if after("Binary files ").is_some() {
            self.binary = true;
        }
    }
}

fn name(shown: &[u8]) -> Vec<u8> {
    unquote(shown).map_or_else(|| shown.to_vec(), |(bytes, _)| bytes)
}

pub(crate) struct DiffReader<R> {
    input: R,
    text: Vec<u8>,
    /// Whether the line goes on after `text`.
    open: bool,
    /// The rest of a header, and the line that ended it.
    ahead: VecDeque<Vec<u8>>,
    header_left: usize,
    header: FileHeader,
    next_number: [usize; 3],
}

impl<R: BufRead> DiffReader<R> {
    pub fn new(input: R) -> Self {
        let (text, ahead, header) = Default::default();
        Self {
            input,
            text,
            open: false,
            ahead,
            header_left: 0,
            header,
            next_number: [1; 3],
        }
    }

    pub fn into_inner(self) -> R {
        self.input
    }

    /// The present line with its `\n`, or the present piece of a very long one.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn header(&self) -> &FileHeader {
        &self.header
    }

    /// Moves to the next line, past any unread pieces of this one.
    pub fn next_line(&mut self) -> io::Result<Option<Line>> {
        while self.next_piece()? {}
        match self.ahead.pop_front() {
            Some(line) => self.text = line,
            None => self.read_piece()?,
        }
        if self.header_left > 0 {
            self.header_left -= 1;
            return Ok(Some(Line::FileHeader));
        }
        Ok(Some(match self.text.first() {
            None => return Ok(None),
            Some(b' ' | b'+' | b'-') => Line::Content(self.place()),
            Some(b'@') => {
                self.next_number = first_numbers(&self.text);
                Line::HunkHeader
            }
            Some(_) if starts_file(&self.text) => {
                self.read_header()?;
                Line::FileStart
            }
            Some(_) => Line::Remark,
        }))
    }

    /// Moves to the next piece of the present line, if it has one.
    pub fn next_piece(&mut self) -> io::Result<bool> {
        if !self.open || !self.ahead.is_empty() {
            return Ok(false);
        }
        self.read_piece()?;
        Ok(!self.text.is_empty())
    }

    fn read_piece(&mut self) -> io::Result<()> {
        self.text.clear();
        self.input
            .by_ref()
            .take(PIECE_BYTES)
            .read_until(b'\n', &mut self.text)?;
        self.open = self.text.last().is_some_and(|last| *last != b'\n');
        // A piece ends between characters, and never just before the line's end.
        for _ in 0..4 {
            let next = if self.open {
                self.input.fill_buf()?.first().copied()
            } else {
                None
            };
            let Some(byte @ (0x80..=0xbf | b'\n')) = next else {
                break;
            };
            self.input.consume(1);
            self.text.push(byte);
            self.open = byte != b'\n';
        }
        Ok(())
    }

    fn read_header(&mut self) -> io::Result<()> {
        self.header = FileHeader::default();
        self.header.learn(&self.text);
        let first = std::mem::take(&mut self.text);
        while !self.open && self.header_left < MAX_HEADER_LINES {
            self.read_piece()?;
            if self.text.is_empty() {
                break;
            }
            self.ahead.push_back(self.text.clone());
            if self.text[0] == b'@' || starts_file(&self.text) {
                break;
            }
            self.header.learn(&self.text);
            self.header_left += 1;
        }
        self.text = first;
        Ok(())
    }

    fn place(&mut self) -> Place {
        let on = match (self.header.combined, &self.text[..]) {
            (true, [ours, theirs, ..]) if [ours, theirs].contains(&&b'-') => {
                [*ours == b'-', *theirs == b'-', false]
            }
            (true, [ours, theirs, ..]) => [*ours == b' ', *theirs == b' ', true],
            (_, text) => [text[0] != b'+', false, text[0] != b'-'],
        };
        let number = self.next_number;
        self.next_number =
            [OLD, THEIRS, NEW].map(|side| number[side].saturating_add(on[side].into()));
        Place { on, number }
    }
}

fn starts_file(line: &[u8]) -> bool {
    FILE_STARTS.iter().any(|start| line.starts_with(start))
}

/// The number of each side's first line. An empty side is given by the line before it.
fn first_numbers(hunk_header: &[u8]) -> [usize; 3] {
    let mut numbers = [1; 3];
    let ranges = hunk_header
        .split_str(" ")
        .skip(1)
        .take(3)
        .take_while(|word| !word.starts_with(b"@"));
    for (index, range) in ranges.enumerate() {
        let Some((sign, range)) = range.split_first() else {
            continue;
        };
        let (start, length) = range.split_once_str(",").unwrap_or((range, b"1"));
        let start: usize = start
            .to_str()
            .ok()
            .and_then(|digits| digits.parse().ok())
            .unwrap_or(1);
        numbers[if *sign == b'+' { NEW } else { index }] =
            start.saturating_add((length == b"0").into());
    }
    numbers
}

/// What a hunk header has after its ranges, with the space before it.
pub(crate) fn hunk_heading(hunk_header: &[u8]) -> &[u8] {
    let after_ranges = hunk_header
        .split_once_str(" @@")
        .map_or(&[][..], |(_, rest)| rest);
    after_ranges
        .strip_prefix(b"@")
        .unwrap_or(after_ranges)
        .trim_end_with(|c| c == '\n')
}

/// The `@@ … @@` that git would print above these consecutive lines.
pub(crate) fn hunk_ranges(places: impl Iterator<Item = Place>, combined: bool) -> String {
    let (mut first, mut lengths) = (None, [0usize; 3]);
    for place in places {
        first.get_or_insert(place.number);
        lengths = [OLD, THEIRS, NEW].map(|side| lengths[side] + usize::from(place.on[side]));
    }
    let first = first.unwrap_or_default();
    let range = |side: usize| match lengths[side] {
        0 => format!("{},0", first[side].saturating_sub(1)),
        1 if !combined => first[side].to_string(),
        length => format!("{},{length}", first[side]),
    };
    if combined {
        format!("@@@ -{} -{} +{} @@@", range(OLD), range(THEIRS), range(NEW))
    } else {
        format!("@@ -{} +{} @@", range(OLD), range(NEW))
    }
}

/// Reads any bytes as a diff, and panics unless the lines and pieces put together are those bytes again.
#[cfg(any(test, fuzzing))]
pub(crate) fn check_round_trip(bytes: &[u8]) {
    let (mut reader, mut seen) = (DiffReader::new(bytes), Vec::new());
    while let Some(line) = reader.next_line().expect("a slice always reads") {
        match line {
            Line::HunkHeader => assert!(!hunk_heading(reader.text()).contains(&b'\n')),
            Line::Content(place) => {
                assert!(hunk_ranges([place].into_iter(), reader.header().combined).ends_with("@@"))
            }
            _ => {}
        }
        seen.extend_from_slice(reader.text());
        while reader.next_piece().expect("a slice always reads") {
            seen.extend_from_slice(reader.text());
        }
    }
    assert!(seen == bytes, "the reader lost or changed bytes");
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn header_of(text: &str) -> FileHeader {
        let mut reader = DiffReader::new(text.as_bytes());
        assert_eq!(reader.next_line().unwrap(), Some(Line::FileStart));
        reader.header().clone()
    }

    #[test]
    fn names_may_hold_what_separates_them() {
        assert_eq!(header_of("diff --git a/x b/y b/x b/y\n").path, b"x b/y");
        assert_eq!(
            header_of("diff --git \"a/t\\tb\" \"b/t\\tb\"\n").path,
            b"t\tb"
        );
        let renamed =
            header_of("diff --git a/a b \"b/\\\"\"\nrename from a b\nrename to \"\\\"\"\n");
        assert_eq!(
            (renamed.renamed_from.unwrap(), renamed.path),
            (b"a b".to_vec(), b"\"".to_vec())
        );
    }

    #[test]
    fn a_very_long_line_comes_in_whole_characters() {
        let text = format!("+{}\n-b\n", "日".repeat(3 << 20));
        check_round_trip(text.as_bytes());
        let mut reader = DiffReader::new(text.as_bytes());
        reader.next_line().unwrap();
        assert!(reader.text().is_utf8() && reader.next_piece().unwrap() && reader.text().is_utf8());
        assert!(
            matches!(reader.next_line().unwrap(), Some(Line::Content(place)) if place.is_removed())
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_reads_back(
            text in r#"(diff --git |diff --cc |\* Unmerged path |index |rename to |@@@? |[-+ \n\n"\\,.09é]){0,60}"#
        ) {
            check_round_trip(text.as_bytes());
        }
    }
}
