//! The shortest way to show what the two sides of a conflict did to the base.
//!
//! A side may be far longer than any reply. So these functions stop once they have `most` bytes, which no reply can hold.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::wording::end_line;
use crate::patch::{Diff, Hunk, Merge, MergeSide, Text};
use crate::source::decode;

/// Below this many bytes, showing one side against the other saves too little to be worth the harder reading.
const MIN_BYTES_TO_SHOW_AS_ALIKE: usize = 400;

/// A longer run of the base's lines that a side keeps is not shown whole.
const MAX_KEPT_LINES: usize = 8;

/// One part of a conflict as it is shown.
#[derive(Clone)]
pub(super) struct SideBlock {
    pub heading: &'static str,
    pub side: MergeSide,
    /// In a diff each begins with a space, `-` or `+`, and in a whole version with `|`.
    pub lines: String,
}

impl SideBlock {
    pub fn new(side: MergeSide, lines: String) -> Self {
        Self {
            heading: side.name(),
            side,
            lines,
        }
    }

    /// A side's own lines, as they are. A space before each would pass for indentation, and be copied with the line.
    pub fn whole(side: MergeSide, text: &Text, most: usize) -> Self {
        Self::new(side, prefixed(b"|", text, 0..text.len(), most))
    }
}

/// Line ends play no part in what is shown.
pub(super) fn compare(old: &Arc<Text>, new: &Arc<Text>) -> Diff {
    let plain = |text: &Arc<Text>| {
        if text.bytes().contains_str("\r\n") {
            Arc::new(Text::new(text.bytes().replace("\r\n", "\n")))
        } else {
            Arc::clone(text)
        }
    };
    Diff::compute(plain(old), plain(new))
}

/// Lines in a legacy encoding are shown as text too.
pub(super) fn readable(bytes: &[u8], most: usize) -> String {
    let bytes = &bytes[..bytes.len().min(most)];
    match decode(bytes) {
        Some(text) => text.to_string(),
        None => bytes.to_str_lossy().into_owned(),
    }
}

/// The shortest of three forms: each side's changes; the three versions; or the current side's changes, and how the
/// incoming side differs from that. `diffs` lead from the base to each version.
pub(super) fn blocks(diffs: &Merge<Diff>, most: usize) -> Vec<SideBlock> {
    let changes_of = |side: MergeSide| {
        if diffs[side].hunks.is_empty() {
            return SideBlock::new(side, "(as the base)".to_owned());
        }
        SideBlock::new(side, written(&diffs[side], KeptLines::All, most))
    };
    let size = |blocks: &[SideBlock]| blocks.iter().map(|block| block.lines.len()).sum::<usize>();

    let mut best = MergeSide::CHANGED.map(changes_of).to_vec();
    let as_versions = MergeSide::ALL.map(|side| SideBlock::whole(side, &diffs[side].new, most));
    if diffs.base.new.len() > 0 && size(&as_versions) < size(&best) {
        best = as_versions.to_vec();
    }
    let between = SideBlock {
        heading: "incoming, against current",
        side: MergeSide::Incoming,
        lines: changes(&compare(&diffs.current.new, &diffs.incoming.new), most),
    };
    let as_alike = vec![changes_of(MergeSide::Current), between];
    if size(&best) > MIN_BYTES_TO_SHOW_AS_ALIKE && size(&as_alike) * 3 < size(&best) * 2 {
        return as_alike;
    }
    best
}

/// Which of the lines that a diff leaves alone are shown.
#[derive(Clone, Copy)]
enum KeptLines {
    /// Of a long run only the ends. `text` has to replace these lines too.
    All,
    /// The line above an insertion, which is all that tells its place.
    AboveInsertions,
}

/// The lines that differ.
pub(super) fn changes(diff: &Diff, most: usize) -> String {
    written(diff, KeptLines::AboveInsertions, most)
}

fn written(diff: &Diff, kept_lines: KeptLines, most: usize) -> String {
    let mut out = String::new();
    // Each run has its own `most`, so that a huge line of the base leaves room for what replaces it.
    let add = |out: &mut String, prefix: &[u8], text: &Text, lines: Range<usize>| {
        *out += &prefixed(prefix, text, lines, most);
        end_line(out);
    };
    let end = Hunk {
        old: diff.old.len()..diff.old.len(),
        new: diff.new.len()..diff.new.len(),
    };
    let mut reached = 0;
    for hunk in diff.hunks.iter().chain([&end]) {
        if out.len() >= most {
            break;
        }
        let kept = reached..hunk.old.start;
        match kept_lines {
            KeptLines::All if kept.len() > MAX_KEPT_LINES => {
                add(&mut out, b" ", &diff.old, kept.start..kept.start + 1);
                out += &format!("… {} more lines\n", kept.len() - 2);
                add(&mut out, b" ", &diff.old, kept.end - 1..kept.end);
            }
            KeptLines::All => add(&mut out, b" ", &diff.old, kept),
            KeptLines::AboveInsertions if hunk.size() == 0 => {}
            KeptLines::AboveInsertions if hunk.old.is_empty() && kept.end > 0 => {
                add(&mut out, b" ", &diff.old, kept.end - 1..kept.end);
            }
            KeptLines::AboveInsertions if out.is_empty() => {}
            KeptLines::AboveInsertions => out += "…\n",
        }
        add(&mut out, b"-", &diff.old, hunk.old.clone());
        add(&mut out, b"+", &diff.new, hunk.new.clone());
        reached = hunk.old.end;
    }
    out
}

fn prefixed(prefix: &[u8], text: &Text, lines: Range<usize>, most: usize) -> String {
    let mut bytes = Vec::new();
    for line in text.lines(lines) {
        if bytes.len() >= most {
            break;
        }
        bytes.extend(prefix);
        bytes.extend(&line[..line.len().min(most)]);
    }
    readable(&bytes, most)
}
