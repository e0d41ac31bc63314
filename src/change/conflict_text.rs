//! The shortest way to show what the two sides of a conflict did to the base.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::wording::end_line;
use crate::patch::{Diff, Text};
use crate::source::decode;

/// One part of a conflict as it is shown: its heading, the side that it is of, and its lines.
#[derive(Clone)]
pub(super) struct Block {
    pub heading: &'static str,
    pub side: Option<usize>,
    pub lines: String,
}

/// Line ends play no part in what is shown.
pub(super) fn compare(old: &Text, new: &Text) -> Diff {
    let plain = |text: &Text| Arc::new(Text::new(text.bytes().replace("\r\n", "\n")));
    Diff::compute(plain(old), plain(new))
}

/// Lines in a legacy encoding are shown as text too.
pub(super) fn readable(bytes: &[u8]) -> String {
    decode(bytes).map_or_else(
        || bytes.to_str_lossy().into_owned(),
        |text| text.to_string(),
    )
}

/// `diffs` lead from the base to the current side and to the incoming side.
pub(super) fn blocks(diffs: &[Diff; 2]) -> Vec<Block> {
    let block = |heading, side, lines| Block {
        heading,
        side,
        lines,
    };
    let whole = |text: &Text| {
        readable(
            &text
                .lines(0..text.len())
                .flat_map(|line| [b" ", line])
                .collect::<Vec<_>>()
                .concat(),
        )
    };
    let [current, incoming] = diffs;
    let or_same = |diff: &Diff| {
        Some(changes(diff))
            .filter(|lines| !lines.is_empty())
            .unwrap_or_else(|| "(as the base)".to_owned())
    };
    let as_changes = vec![
        block("current", Some(0), or_same(current)),
        block("incoming", Some(1), or_same(incoming)),
    ];
    let as_versions = vec![
        block("base", None, whole(&current.old)),
        block("current", Some(0), whole(&current.new)),
        block("incoming", Some(1), whole(&incoming.new)),
    ];
    let between = changes(&compare(&current.new, &incoming.new));
    let as_alike = vec![
        as_changes[0].clone(),
        block("incoming, against current", Some(1), between),
    ];
    let size = |blocks: &[Block]| blocks.iter().map(|block| block.lines.len()).sum::<usize>();
    let best = if size(&as_versions) < size(&as_changes) && current.old.len() > 0 {
        as_versions
    } else {
        as_changes
    };
    // It is harder to follow, and so must save much.
    if size(&as_alike) * 3 < size(&best) * 2 && size(&best) > 400 {
        as_alike
    } else {
        best
    }
}

/// The lines that differ. An insertion has the line above it, which is all that tells its place.
pub(super) fn changes(diff: &Diff) -> String {
    let mut out = String::new();
    for hunk in &diff.hunks {
        let above = if hunk.old.is_empty() {
            hunk.old.start.saturating_sub(1)..hunk.old.start
        } else {
            0..0
        };
        if above.is_empty() && !out.is_empty() {
            out += "…\n";
        }
        for (marker, text, lines) in [
            (b" ", &diff.old, above),
            (b"-", &diff.old, hunk.old.clone()),
            (b"+", &diff.new, hunk.new.clone()),
        ] {
            out += &readable(
                &text
                    .lines(lines)
                    .flat_map(|line| [marker, line])
                    .collect::<Vec<_>>()
                    .concat(),
            );
            end_line(&mut out);
        }
    }
    out
}
