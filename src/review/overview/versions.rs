//! Both versions of a changed file as numbered lines, and the hunks that remain when some are accounted for.

use std::ops::Range;
use std::sync::Arc;

use super::hunks::Hunks;
use super::symbols::Side;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count};
use crate::outline::Outline;
use crate::patch::{Diff, DiffLine, Hunk, LinePlace, Text};
use crate::patch::{NEW, OLD};

/// A shorter run of lines that were only indented is shown whole.
const MIN_SHIFTED_LINES: usize = 6;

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
        // Lines are aligned by their words, or a block that was indented would be cut up at each stray bracket.
        let edits = differences(sides.each_ref().map(|lines| {
            lines
                .iter()
                .map(|line| line.compared.trim_start_matches([' ', '\t']))
        }));
        let end = Hunk {
            old: sides[0].len()..sides[0].len(),
            new: sides[1].len()..sides[1].len(),
        };
        let (mut hunks, mut reached) = (Vec::<Hunk>::new(), [0, 0]);
        for edit in edits.into_iter().chain([end]) {
            let first = hunks.len();
            for (old, new) in (reached[0]..edit.old.start)
                .zip(reached[1]..)
                .filter(|(old, new)| sides[0][*old].compared != sides[1][*new].compared)
            {
                match hunks[first..].last_mut() {
                    Some(last) if sides[0][last.old.end..old].iter().all(Line::is_blank) => {
                        (last.old.end, last.new.end) = (old + 1, new + 1)
                    }
                    _ => hunks.push(Hunk {
                        old: old..old + 1,
                        new: new..new + 1,
                    }),
                }
            }
            reached = [edit.old.end, edit.new.end];
            hunks.extend((edit.size() > 0).then_some(edit));
        }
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

    /// Takes such lines off the ends of each hunk.
    pub fn leave_out(&mut self, is_spare: impl Fn(usize, &Line) -> bool) {
        for Hunk { old, new } in &mut self.hunks {
            for (side, range) in [old, new].into_iter().enumerate() {
                let lines = &self.sides[side];
                range.start += lines[range.clone()]
                    .iter()
                    .take_while(|line| is_spare(side, line))
                    .count();
                range.end -= lines[range.clone()]
                    .iter()
                    .rev()
                    .take_while(|line| is_spare(side, line))
                    .count();
            }
        }
        self.hunks.retain(|hunk| hunk.size() > 0);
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

    /// By how much each line of a long hunk was indented, if that is all of its change.
    fn shift(&self, hunk: &Hunk) -> Option<String> {
        let [old, new] = self.lines(hunk);
        let is_deeper = new.first()?.compared.len() > old.first()?.compared.len();
        let [outer, inner] = if is_deeper { [old, new] } else { [new, old] };
        let added = inner[0]
            .compared
            .strip_suffix(outer[0].compared)
            .filter(|added| added.trim().is_empty())?;
        let is_shifted = |(outer, inner): (&Line, &Line)| {
            inner.compared.strip_prefix(added) == Some(outer.compared)
                || (outer.is_blank() && inner.compared == outer.compared)
        };
        (old.len() >= MIN_SHIFTED_LINES
            && old.len() == new.len()
            && outer.iter().zip(inner).all(is_shifted))
        .then(|| {
            let width = count(
                added.len(),
                if added.contains('\t') { "tab" } else { "space" },
            );
            format!(
                "and {} lines between: only indented {width} {}",
                new.len() - 2,
                if is_deeper { "more" } else { "less" }
            )
        })
    }

    /// The rows of the hunks, with a line of context where that has words. A block ends wherever lines are left out.
    fn blocks(&self) -> Vec<Vec<Row<'a>>> {
        let number = |side: usize, index: usize| {
            let lines = &self.sides[side];
            lines.get(index).map_or_else(
                || lines.last().map_or(1, |last| last.number + 1),
                |line| line.number,
            )
        };
        let row = |on: [bool; 2], old: usize, new: usize| Row {
            place: LinePlace {
                on: [on[0], false, on[1]],
                number: [number(0, old), 0, number(1, new)],
            },
            text: if on[1] {
                self.sides[1][new].text
            } else {
                self.sides[0][old].text
            },
            shift: None,
        };
        let shared = |old: usize, new: usize| {
            let (before, after) = (self.sides[0].get(old)?, self.sides[1].get(new)?);
            (before.compared == after.compared).then(|| row([true; 2], old, new))
        };
        let has_words = |row: &Row| row.text.contains(char::is_alphanumeric);
        let (mut rows, mut reached) = (Vec::new(), [0, 0]);
        let mut hunks = self.hunks.iter().peekable();
        while let Some(hunk) = hunks.next() {
            let Hunk { mut old, mut new } = hunk.clone();
            let shift = self.shift(hunk);
            // What adjoins is one run, with its removals first.
            while shift.is_none()
                && let Some(next) = hunks.next_if(|next| {
                    next.old.start == old.end
                        && next.new.start == new.end
                        && self.shift(next).is_none()
                })
            {
                (old.end, new.end) = (next.old.end, next.new.end);
            }
            if old.start > reached[0] && new.start > reached[1] {
                rows.extend(shared(old.start - 1, new.start - 1).filter(has_words));
            }
            if let Some(shift) = shift {
                let lines = old.len();
                rows.push(Row {
                    shift: Some((lines - 1, shift)),
                    ..row([true; 2], old.start, new.start)
                });
                rows.push(Row {
                    shift: Some((1, String::new())),
                    ..row([true; 2], old.end - 1, new.end - 1)
                });
            } else {
                rows.extend(old.clone().map(|at| row([true, false], at, new.start)));
                rows.extend(new.clone().map(|at| row([false, true], old.end, at)));
            }
            let gap = hunks.peek().map_or(usize::MAX, |next| {
                (next.old.start - old.end).min(next.new.start - new.end)
            });
            let below =
                shared(old.end, new.end).filter(|row| gap == 1 || (gap > 1 && has_words(row)));
            reached = [old.end, new.end].map(|end| end + usize::from(below.is_some()));
            rows.extend(below);
        }
        let follows = |a: &Row, b: &Row| {
            let lines = a.shift.as_ref().map_or(1, |(lines, _)| *lines);
            (0..3).all(|side| {
                a.place.number[side] + lines * usize::from(a.place.on[side]) == b.place.number[side]
            })
        };
        rows.chunk_by(follows)
            .filter(|block| block.iter().any(Row::is_change))
            .map(<[_]>::to_vec)
            .collect()
    }

    /// Adds the hunks to `out`, which holds about `share` bytes of them. Each is headed by its first line's number, and
    /// the definition of its first change.
    pub fn write(&self, outlines: &[Option<Arc<Outline>>; 2], out: &mut Hunks, share: usize) {
        let mut last_name = None;
        for block in self.blocks() {
            let first = block
                .iter()
                .filter(|row| row.is_change())
                .find(|row| !row.text.trim().is_empty());
            let name = self.heading.clone().or_else(|| {
                let (place, side) = first.map(|row| (row.place, usize::from(row.place.on[NEW])))?;
                let outline = outlines[side].as_ref()?;
                Some(
                    clip(
                        &outline.qualified_name(outline.enclosing(place.number[[OLD, NEW][side]])?),
                        80,
                    )
                    .into_owned(),
                )
            });
            let shown = name
                .as_ref()
                .filter(|_| name != last_name)
                .map(|name| format!(" {name}"))
                .unwrap_or_default();
            out.push(
                DiffLine::HunkHeader,
                &format!("@@ {}{shown}\n", block[0].place.number[NEW]),
                false,
                share,
            );
            last_name = name;
            for Row { place, text, shift } in block {
                let marker = match (place.is_added(), place.is_removed(), &shift) {
                    (true, ..) => '+',
                    (_, true, _) => '-',
                    (.., Some(_)) => '~',
                    _ => ' ',
                };
                // A sample of the changed lines must have these too.
                let place = LinePlace {
                    on: [place.on[OLD] && shift.is_none(), false, place.on[NEW]],
                    ..place
                };
                let note = shift
                    .filter(|(_, note)| !note.is_empty())
                    .map(|(_, note)| format!("~ ({note})\n"))
                    .unwrap_or_default();
                out.push(
                    DiffLine::Content(place),
                    &format!("{marker}{}\n{note}", text.trim_end_matches('\n')),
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

#[derive(Clone)]
struct Row<'a> {
    place: LinePlace,
    text: &'a str,
    /// For the first and the last of some lines that were only indented: how many it stands for, and what to say of them.
    shift: Option<(usize, String)>,
}

impl Row<'_> {
    fn is_change(&self) -> bool {
        self.place.is_added() || self.place.is_removed() || self.shift.is_some()
    }
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}
