//! Both versions of a changed file as numbered lines, and the hunks that remain when some are accounted for.

use std::ops::Range;
use std::sync::Arc;

use super::hunks::Hunks;
use super::symbols::Side;
use crate::base::path::RelPath;
use crate::outline::Outline;
use crate::patch::{Diff, DiffLine, Hunk, LinePlace, Text, hunk_ranges};

const CONTEXT_LINES: usize = 2;

/// The old version of a file and the new. A side that the diff does not touch may have no outline.
pub(crate) struct Versions {
    pub paths: [RelPath; 2],
    pub texts: [String; 2],
    pub outlines: [Option<Arc<Outline>>; 2],
    pub touched: [Vec<Range<usize>>; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// What is compared: the text, less the indentation that a move changed.
    pub compared: &'a str,
}

/// Some old lines and the new ones that they are compared with, and the hunks between them that are still to be shown.
pub(super) struct Stretch<'a> {
    pub sides: [Vec<Line<'a>>; 2],
    pub hunks: Vec<Hunk>,
    /// Where a moved definition came from.
    pub heading: Option<String>,
}

impl Versions {
    pub(super) fn touches(&self, side: usize, line: usize) -> bool {
        Side {
            outline: None,
            touched: &self.touched[side],
        }
        .touches(line)
    }

    pub(super) fn lines(&self, side: usize) -> Vec<Line<'_>> {
        let lines = (1..).zip(self.texts[side].split_inclusive('\n'));
        lines
            .map(|(number, text)| Line {
                number,
                text,
                compared: text,
            })
            .collect()
    }
}

/// The runs in which two lists of lines differ.
pub(super) fn differences<T: AsRef<str>>(sides: [impl Iterator<Item = T>; 2]) -> Vec<Hunk> {
    let [old, new] = sides.map(|lines| {
        let mut joined = String::new();
        for line in lines {
            joined.push_str(line.as_ref());
            // The last line of a file may lie among others here, and still differs from one that is ended.
            if !line.as_ref().ends_with('\n') {
                joined.push_str("\0\n");
            }
        }
        Arc::new(Text::new(joined))
    });
    Diff::compute(old, new).hunks
}

impl<'a> Stretch<'a> {
    pub fn new(sides: [Vec<Line<'a>>; 2], heading: Option<String>) -> Self {
        let hunks = differences(
            sides
                .each_ref()
                .map(|lines| lines.iter().map(|line| line.compared)),
        );
        Self {
            sides,
            hunks,
            heading,
        }
    }

    pub fn lines(&self, hunk: &Hunk) -> [&[Line<'a>]; 2] {
        [
            &self.sides[0][hunk.old.clone()],
            &self.sides[1][hunk.new.clone()],
        ]
    }

    /// The numbers of the lines that are not blank in the hunks, on each side.
    pub fn touched(&self) -> [Vec<Range<usize>>; 2] {
        [0, 1].map(|side| {
            let lines = self.hunks.iter().flat_map(|hunk| self.lines(hunk)[side]);
            lines
                .filter(|line| !line.text.trim().is_empty())
                .map(|line| line.number..line.number + 1)
                .collect()
        })
    }

    /// The hunks with their context. A block of rows ends wherever lines were folded away, so its numbers are true.
    fn blocks(&self) -> Vec<Vec<(LinePlace, &'a str)>> {
        let number = |side: usize, index: usize| {
            let lines = &self.sides[side];
            lines.get(index).map_or_else(
                || lines.last().map_or(1, |last| last.number + 1),
                |line| line.number,
            )
        };
        let place = |on: [bool; 2], old, new| LinePlace {
            on: [on[0], false, on[1]],
            number: [number(0, old), 0, number(1, new)],
        };
        let shared = |old: usize, new: usize| {
            let (before, after) = (self.sides[0].get(old)?, self.sides[1].get(new)?);
            (before.compared == after.compared).then(|| (place([true; 2], old, new), after.text))
        };
        let (mut rows, mut reached) = (Vec::new(), [0, 0]);
        for (index, Hunk { old, new }) in self.hunks.iter().enumerate() {
            let room = CONTEXT_LINES
                .min(old.start - reached[0])
                .min(new.start - reached[1]);
            let above: Vec<_> = (1..=room)
                .map_while(|back| shared(old.start - back, new.start - back))
                .collect();
            rows.extend(above.into_iter().rev());
            rows.extend(
                old.clone()
                    .map(|at| (place([true, false], at, new.start), self.sides[0][at].text)),
            );
            rows.extend(
                new.clone()
                    .map(|at| (place([false, true], old.end, at), self.sides[1][at].text)),
            );
            let gap = self
                .hunks
                .get(index + 1)
                .map(|next| (next.old.start - old.end).min(next.new.start - new.end));
            let below: Vec<_> = (0..CONTEXT_LINES.min(gap.unwrap_or(usize::MAX)))
                .map_while(|on| shared(old.end + on, new.end + on))
                .collect();
            reached = [old.end + below.len(), new.end + below.len()];
            rows.extend(below);
        }
        let follows = |(a, _): &(LinePlace, _), (b, _): &(LinePlace, _)| {
            (0..3).all(|side| a.number[side] + usize::from(a.on[side]) == b.number[side])
        };
        let has_change = |block: &&[(LinePlace, &str)]| {
            block
                .iter()
                .any(|(place, _)| place.is_added() || place.is_removed())
        };
        rows.chunk_by(follows)
            .filter(has_change)
            .map(<[_]>::to_vec)
            .collect()
    }

    /// Adds the hunks to `out`, which holds about `share` bytes of them.
    pub fn write(&self, out: &mut Hunks, share: usize) {
        let heading = self
            .heading
            .as_ref()
            .map(|heading| format!(" {heading}"))
            .unwrap_or_default();
        for block in self.blocks() {
            let ranges = hunk_ranges(block.iter().map(|(place, _)| *place), false);
            out.push(
                DiffLine::HunkHeader,
                &format!("{ranges}{heading}\n"),
                false,
                share,
            );
            for (place, text) in block {
                let marker = match (place.is_added(), place.is_removed()) {
                    (true, _) => '+',
                    (_, true) => '-',
                    _ => ' ',
                };
                out.push(
                    DiffLine::Content(place),
                    &format!("{marker}{}\n", text.trim_end_matches('\n')),
                    false,
                    share,
                );
                if !text.ends_with('\n') {
                    out.push(
                        DiffLine::Remark,
                        "\\ No newline at end of file\n",
                        false,
                        share,
                    );
                }
            }
        }
    }
}
