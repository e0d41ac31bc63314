//! A file's bytes, with the place of each line.

use std::ops::Range;
use std::sync::Arc;

/// Lines count from 0 and keep their endings. Only the last may lack one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Text {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Text {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let mut ends: Vec<_> = memchr::memchr_iter(b'\n', &bytes)
            .map(|at| at + 1)
            .collect();
        if ends.last().copied().unwrap_or(0) < bytes.len() {
            ends.push(bytes.len());
        }
        Self { bytes, ends }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn line(&self, index: usize) -> &[u8] {
        self.slice(index..index + 1)
    }

    pub fn lines(
        &self,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator + Clone {
        range.map(|index| self.line(index))
    }

    pub fn slice(&self, lines: Range<usize>) -> &[u8] {
        &self.bytes[self.offset(lines.start)..self.offset(lines.end)]
    }

    fn offset(&self, line: usize) -> usize {
        line.checked_sub(1)
            .map_or(0, |previous| self.ends[previous])
    }

    /// The ending of the line at `index`, or of the nearest one above that has one.
    pub fn ending_near(&self, index: usize) -> Option<&'static [u8]> {
        self.lines(0..self.len().min(index + 1))
            .rev()
            .find_map(ending)
    }

    /// Adds a line. Two lines are never joined: one that lacked its ending gets that of a neighbour.
    pub fn push(&mut self, line: &[u8]) {
        self.end_last_line(line);
        self.bytes.extend_from_slice(line);
        self.ends.push(self.bytes.len());
    }

    /// Adds some lines of another text, under the same rule.
    pub fn extend(&mut self, from: &Self, lines: Range<usize>) {
        if lines.is_empty() {
            return;
        }
        self.end_last_line(from.line(lines.start));
        let (here, there) = (self.bytes.len(), from.offset(lines.start));
        self.bytes.extend_from_slice(from.slice(lines.clone()));
        self.ends
            .extend(from.ends[lines].iter().map(|end| end - there + here));
    }

    /// Takes the `\n` off the last line, and the line itself if that was all of it.
    pub(super) fn drop_final_newline(&mut self) {
        if self.bytes.pop_if(|byte| *byte == b'\n').is_some() {
            self.ends.pop();
            if self.offset(self.len()) < self.bytes.len() {
                self.ends.push(self.bytes.len());
            }
        }
    }

    fn end_last_line(&mut self, next: &[u8]) {
        if self.bytes.last().is_some_and(|byte| *byte != b'\n') {
            let ending = self
                .ending_near(self.len())
                .or_else(|| ending(next))
                .unwrap_or(b"\n");
            self.bytes.extend_from_slice(ending);
            self.ends.pop();
            self.ends.push(self.bytes.len());
        }
    }
}

/// The same lines, each ended by a line feed alone. Most texts are so already, and are not copied.
pub(super) fn with_line_feeds(text: Arc<Text>) -> Arc<Text> {
    let is_ended = text.bytes.last().is_none_or(|byte| *byte == b'\n');
    if is_ended && memchr::memmem::find(&text.bytes, b"\r\n").is_none() {
        return text;
    }
    let mut bytes = Vec::with_capacity(text.bytes.len() + 1);
    for line in text.lines(0..text.len()) {
        bytes.extend_from_slice(without_ending(line));
        bytes.push(b'\n');
    }
    Arc::new(Text::new(bytes))
}

fn ending(line: &[u8]) -> Option<&'static [u8]> {
    [&b"\r\n"[..], b"\n"]
        .into_iter()
        .find(|ending| line.ends_with(ending))
}

pub(crate) fn without_ending(line: &[u8]) -> &[u8] {
    &line[..line.len() - ending(line).map_or(0, <[u8]>::len)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_line_without_an_ending_counts() {
        assert_eq!(
            ["a\nb\n", "a\nb", ""].map(|text| Text::new(text).len()),
            [2, 2, 0]
        );
    }

    #[test]
    fn lines_are_never_joined() {
        let mut text = Text::new("a\r\nb");
        text.push(b"c");
        text.extend(&Text::new("x\nd\n"), 1..2);
        assert_eq!(text, Text::new("a\r\nb\r\nc\r\nd\n"));
    }
}
