//! Reads the text of a git diff as it comes, in bounded memory. A pure function of its reader.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use bstr::ByteSlice;

use super::diff::Hunk;
use super::file_diff::FileDiff;

/// A longer line comes in pieces of about this size.
const PIECE_BYTES: u64 = 4 << 20;
/// Git prints at most ten. The bound only keeps other input from piling up.
const MAX_HEADER_LINES: usize = 16;

/// Indexes of a hunk's sides. Only a conflict's combined diff has `THEIRS`.
pub(crate) const OLD: usize = 0;
pub(crate) const THEIRS: usize = 1;
pub(crate) const NEW: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiffLine {
    /// The first line of a file's header. [`DiffReader::header`] already knows all of it.
    FileStart,
    FileHeader,
    HunkHeader,
    Content(LinePlace),
    /// `\ No newline at end of file`
    Remark,
}

/// Where a line of content lies on each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LinePlace {
    pub on: [bool; 3],
    /// Its line number; on a side that lacks it, that of the next line.
    pub number: [usize; 3],
}

impl LinePlace {
    pub fn is_added(&self) -> bool {
        self.on[NEW] && !self.on[OLD]
    }

    pub fn is_removed(&self) -> bool {
        self.on[OLD] && !self.on[NEW]
    }
}

pub(crate) struct DiffReader<R> {
    input: R,
    text: Vec<u8>,
    /// Whether the line goes on after `text`.
    open: bool,
    /// The rest of a header, and the line that ended it.
    ahead: VecDeque<Vec<u8>>,
    header_left: usize,
    header: FileDiff,
    /// Whether the file's hunks have a column for each side of a conflict.
    combined: bool,
    /// The lines of each side that the present hunk has yet to show, counted from 0.
    coming: [Range<usize>; 3],
}

impl<R: BufRead> DiffReader<R> {
    pub fn new(input: R) -> Self {
        let (text, ahead, header, coming) = Default::default();
        Self {
            input,
            text,
            open: false,
            ahead,
            header_left: 0,
            header,
            combined: false,
            coming,
        }
    }

    pub fn into_inner(self) -> R {
        self.input
    }

    /// The present line with its `\n`, or the present piece of a very long one.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn header(&self) -> &FileDiff {
        &self.header
    }

    pub fn is_combined(&self) -> bool {
        self.combined
    }

    /// Reads the next file of a `-U0` diff whole, with its hunks.
    pub fn next_file(&mut self) -> io::Result<Option<FileDiff>> {
        if self.next_line()?.is_none() {
            return Ok(None);
        }
        let mut file = self.header.clone();
        let mut edits = file.edits.clone().unwrap_or_default();
        let (mut due, mut was_added) = ([0, 0], false);
        while !self.is_at_end_of_file()? {
            match self.next_line()? {
                Some(DiffLine::HunkHeader) => {
                    let [old, _, new] = self.coming.clone();
                    due = [due[0] + old.len(), due[1] + new.len()];
                    edits.hunks.push(Hunk { old, new });
                }
                Some(DiffLine::Content(place)) => {
                    let mut line = std::mem::take(&mut self.text);
                    while self.next_piece()? {
                        line.extend_from_slice(&self.text);
                    }
                    was_added = place.is_added();
                    if line.ends_with(b"\n") {
                        edits.side(was_added).push(&line[1..]);
                    }
                    self.text = line;
                }
                Some(DiffLine::Remark) => edits.side(was_added).drop_final_newline(),
                _ => {}
            }
        }
        if due != [edits.removed.len(), edits.added.len()] {
            return Err(io::Error::other("a hunk is malformed"));
        }
        file.edits = file.edits.and(Some(edits));
        Ok(Some(file))
    }

    /// Whether the next line begins another file, or there is none.
    fn is_at_end_of_file(&mut self) -> io::Result<bool> {
        let next = match self.ahead.front() {
            Some(line) => line,
            None => self.input.fill_buf()?,
        };
        Ok(self.header_left == 0 && matches!(next.first(), None | Some(b'd' | b'*')))
    }

    /// Moves to the next line, past any unread pieces of this one.
    pub fn next_line(&mut self) -> io::Result<Option<DiffLine>> {
        while self.next_piece()? {}
        match self.ahead.pop_front() {
            Some(line) => self.text = line,
            None => self.read_piece()?,
        }
        if self.header_left > 0 {
            self.header_left -= 1;
            return Ok(Some(DiffLine::FileHeader));
        }
        Ok(Some(match self.text.first() {
            None => return Ok(None),
            Some(b' ' | b'+' | b'-') => DiffLine::Content(self.place()),
            Some(b'@') => {
                self.coming = hunk_sides(&self.text);
                DiffLine::HunkHeader
            }
            Some(_) => match FileDiff::starting_with(without_newline(&self.text)) {
                Some(header) => self.read_header(header)?,
                None => DiffLine::Remark,
            },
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

    fn read_header(&mut self, start: FileDiff) -> io::Result<DiffLine> {
        (self.header, self.combined) = (start, self.text.starts_with(b"diff --cc "));
        let first = std::mem::take(&mut self.text);
        while !self.open && self.header_left < MAX_HEADER_LINES {
            self.read_piece()?;
            if self.text.is_empty() {
                break;
            }
            self.ahead.push_back(self.text.clone());
            if self.text[0] == b'@' || FileDiff::starting_with(&self.text).is_some() {
                break;
            }
            self.header.learn(without_newline(&self.text));
            self.header_left += 1;
        }
        self.text = first;
        Ok(DiffLine::FileStart)
    }

    fn place(&mut self) -> LinePlace {
        let on = match (self.combined, &self.text[..]) {
            (true, [ours, theirs, ..]) if [ours, theirs].contains(&&b'-') => {
                [*ours == b'-', *theirs == b'-', false]
            }
            (true, [ours, theirs, ..]) => [*ours == b' ', *theirs == b' ', true],
            (_, text) => [text[0] != b'+', false, text[0] != b'-'],
        };
        let number = [OLD, THEIRS, NEW].map(|side| {
            let coming = &mut self.coming[side];
            coming.start += usize::from(on[side]);
            coming.start + usize::from(!on[side])
        });
        LinePlace { on, number }
    }
}

fn without_newline(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

/// Each side's lines, counted from 0. Git gives an empty side by the line before it.
fn hunk_sides(hunk_header: &[u8]) -> [Range<usize>; 3] {
    let number = |digits: &[u8]| digits.to_str_lossy().parse::<u32>().unwrap_or(1) as usize;
    let mut sides: [Range<usize>; 3] = Default::default();
    let ranges = hunk_header.fields().skip(1).take(3);
    for (index, range) in ranges.take_while(|word| word[0] != b'@').enumerate() {
        let (start, length) = range.split_once_str(",").unwrap_or((range, b"1"));
        let (start, length) = (number(start.get(1..).unwrap_or_default()), number(length));
        let start = start.saturating_sub(usize::from(length > 0));
        sides[if range[0] == b'+' { NEW } else { index }] = start..start + length;
    }
    sides
}

/// What a hunk header has after its ranges, with the space before it.
pub(crate) fn hunk_heading(hunk_header: &[u8]) -> &[u8] {
    let after_ranges = hunk_header
        .split_once_str(" @@")
        .map_or(&[][..], |(_, rest)| rest);
    without_newline(after_ranges.strip_prefix(b"@").unwrap_or(after_ranges))
}

/// The `@@ … @@` that git would print above these consecutive lines.
pub(crate) fn hunk_ranges(places: impl Iterator<Item = LinePlace>, combined: bool) -> String {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::base::path::RelPath;
    use crate::patch::fuzz::diff_lines;

    fn first_file(text: &str) -> io::Result<FileDiff> {
        Ok(DiffReader::new(text.as_bytes()).next_file()?.unwrap())
    }

    #[test]
    fn names_may_hold_what_separates_them() {
        for (header, names) in [
            ("diff --git a/x b/y b/x b/y\n", ["x b/y", "x b/y"]),
            ("diff --git \"a/t\\tb\" \"b/t\\tb\"\n", ["t\tb", "t\tb"]),
            (
                "diff --git a/a b \"b/\\\"\"\nrename from a b\nrename to \"\\\"\"\n",
                ["a b", "\""],
            ),
        ] {
            let file = first_file(header).unwrap();
            assert_eq!([file.old_path, file.path], names.map(RelPath::new));
        }
    }

    #[test]
    fn content_that_looks_like_a_header_is_content() {
        let output = "diff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n--- a/x\n\
            \\ No newline at end of file\n+++ b/x\n+@@ -1 +1 @@\ndiff --git a/b b/b\nBinary files differ\n";
        let mut reader = DiffReader::new(output.as_bytes());
        let edits = reader.next_file().unwrap().unwrap().edits.unwrap();
        assert_eq!(edits.removed.bytes(), b"-- a/x");
        assert_eq!(edits.added.bytes(), b"++ b/x\n@@ -1 +1 @@\n");
        assert!(reader.next_file().unwrap().unwrap().edits.is_none());
    }

    #[test]
    fn a_hunk_that_stops_short_is_an_error() {
        assert!(first_file("diff --git a/x b/x\n@@ -1,2 +0,0 @@\n-one\n").is_err());
    }

    #[test]
    fn a_very_long_line_comes_in_whole_characters() {
        let text = format!("+{}\n-b\n", "日".repeat(3 << 20));
        diff_lines(text.as_bytes());
        let mut reader = DiffReader::new(text.as_bytes());
        reader.next_line().unwrap();
        assert!(reader.text().is_utf8() && reader.next_piece().unwrap() && reader.text().is_utf8());
        assert!(
            matches!(reader.next_line().unwrap(), Some(DiffLine::Content(place)) if place.is_removed())
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_reads_back(
            text in r#"(diff --git |diff --cc |\* Unmerged path |index |rename to |@@@? |[-+ \n\n"\\,.09é]){0,60}"#
        ) {
            diff_lines(text.as_bytes());
        }
    }
}
