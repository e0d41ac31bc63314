//! The form of git's conflict markers: the lines that look like one, and a set of them.

use std::ops::Range;

use super::merge::Merge;
use super::text::{Text, without_ending};

/// The line indexes of one conflict's markers.
#[derive(Default)]
pub(super) struct MarkerSet {
    /// `<<<<<<<`
    pub open: usize,
    /// `|||||||`, in the diff3 and zdiff3 styles.
    pub base: Option<usize>,
    /// `=======`
    pub middle: usize,
    /// `>>>>>>>`
    pub close: usize,
}

impl MarkerSet {
    /// The lines between the markers. The base's are empty where the style does not show them.
    pub fn sides(&self) -> Merge<Range<usize>> {
        Merge {
            base: self.base.map_or(0..0, |base| base + 1..self.middle),
            current: self.open + 1..self.base.unwrap_or(self.middle),
            incoming: self.middle + 1..self.close,
        }
    }
}

/// A line that has the form of a marker.
#[derive(Clone, Copy)]
pub(super) struct MarkerLine {
    pub index: usize,
    pub sign: u8,
    pub size: usize,
    /// Whether none of the merged versions has this line.
    pub is_new: bool,
}

/// A line without its ending, or the byte order mark that may open a file.
pub(super) fn bare(line: &[u8]) -> &[u8] {
    without_ending(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
}

pub(super) fn marker_lines(text: &Text) -> Vec<MarkerLine> {
    let mut found = Vec::new();
    for (index, line) in text.lines(0..text.len()).map(bare).enumerate() {
        let Some(&sign @ (b'<' | b'|' | b'=' | b'>')) = line.first() else {
            continue;
        };
        let size = line.iter().take_while(|byte| **byte == sign).count();
        if line
            .get(size)
            .is_none_or(|next| *next == b' ' && sign != b'=')
        {
            found.push(MarkerLine {
                index,
                sign,
                size,
                is_new: false,
            });
        }
    }
    found
}
