//! Both versions of a changed file as numbered lines, and the hunks that remain when some are accounted for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::hunks::Hunks;
use super::symbols::Side;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::Outline;
use crate::patch::{Diff, DiffLine, Hunk, LinePlace, Text};
use crate::patch::{NEW, OLD};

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
    /// Whether a hunk can do without it, since a note accounts for it.
    pub is_told: bool,
}

/// Some old lines and the new ones that they are compared with, and the hunks between them that are still to be shown.
pub(super) struct Stretch<'a> {
    pub sides: [Vec<Line<'a>>; 2],
    pub hunks: Vec<Hunk>,
    /// Where a moved definition came from.
    pub heading: Option<String>,
    /// What to say after a line, by its side and its index.
    pub notes: HashMap<(usize, usize), String>,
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
                is_told: false,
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
            notes: HashMap::new(),
        }
    }

    pub fn lines(&self, hunk: &Hunk) -> [&[Line<'a>]; 2] {
        [
            &self.sides[0][hunk.old.clone()],
            &self.sides[1][hunk.new.clone()],
        ]
    }

    /// Drops the hunks that have no line to show.
    pub fn drop_told(&mut self) {
        let hunks = std::mem::take(&mut self.hunks);
        self.hunks = hunks
            .into_iter()
            .filter(|hunk| {
                self.lines(hunk)
                    .iter()
                    .any(|lines| lines.iter().any(|line| !line.is_told))
            })
            .collect();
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

    /// The rows of the hunks, with a line of context where that has words. A block ends wherever lines were folded away.
    fn blocks(&self) -> Vec<Vec<Row<'_>>> {
        let number = |side: usize, index: usize| {
            let lines = &self.sides[side];
            lines.get(index).map_or_else(
                || lines.last().map_or(1, |last| last.number + 1),
                |line| line.number,
            )
        };
        let row = |on: [bool; 2], old: usize, new: usize| {
            let (side, index) = if on[1] { (1, new) } else { (0, old) };
            let place = LinePlace {
                on: [on[0], false, on[1]],
                number: [number(0, old), 0, number(1, new)],
            };
            Row {
                place,
                line: self.sides[side][index],
                note: self.notes.get(&(side, index)),
            }
        };
        let shared = |old: usize, new: usize| {
            let (before, after) = (self.sides[0].get(old)?, self.sides[1].get(new)?);
            (before.compared == after.compared).then(|| row([true; 2], old, new))
        };
        let has_words = |row: &Row| row.line.text.contains(char::is_alphanumeric);
        let (mut rows, mut reached) = (Vec::new(), [0, 0]);
        let mut hunks = self.hunks.iter().peekable();
        while let Some(Hunk { mut old, mut new }) = hunks.next().cloned() {
            // What adjoins is one run, with its removals first.
            while let Some(next) =
                hunks.next_if(|next| next.old.start == old.end && next.new.start == new.end)
            {
                (old.end, new.end) = (next.old.end, next.new.end);
            }
            if old.start > reached[0] && new.start > reached[1] {
                rows.extend(shared(old.start - 1, new.start - 1).filter(has_words));
            }
            rows.extend(old.clone().map(|at| row([true, false], at, new.start)));
            rows.extend(new.clone().map(|at| row([false, true], old.end, at)));
            let gap = hunks.peek().map_or(usize::MAX, |next| {
                (next.old.start - old.end).min(next.new.start - new.end)
            });
            let below =
                shared(old.end, new.end).filter(|row| gap == 1 || (gap > 1 && has_words(row)));
            reached = [old.end, new.end].map(|end| end + usize::from(below.is_some()));
            rows.extend(below);
        }
        let follows = |a: &Row, b: &Row| {
            (0..3).all(|side| {
                a.place.number[side] + usize::from(a.place.on[side]) == b.place.number[side]
            })
        };
        let is_shown = |row: &Row| !row.line.is_told || !row.is_change();
        rows.chunk_by(follows)
            .map(|block| block.iter().copied().filter(is_shown).collect::<Vec<_>>())
            .filter(|block| block.iter().any(Row::is_change))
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
                .find(|row| !row.line.is_blank());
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
            let start = match block.iter().any(|row| row.place.on[NEW]) {
                true => block[0].place.number[NEW].to_string(),
                false => format!("-{}", block[0].place.number[OLD]),
            };
            out.push(
                DiffLine::HunkHeader,
                &format!("@@ {start}{shown}\n"),
                false,
                share,
            );
            last_name = name;
            for Row {
                place,
                line: Line { text, .. },
                note,
            } in block
            {
                let marker = match (place.is_added(), place.is_removed()) {
                    (true, _) => '+',
                    (_, true) => '-',
                    _ => ' ',
                };
                let note = note
                    .map(|note| format!("{marker}… {note}\n"))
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

#[derive(Clone, Copy)]
struct Row<'a> {
    place: LinePlace,
    line: Line<'a>,
    note: Option<&'a String>,
}

impl Row<'_> {
    fn is_change(&self) -> bool {
        self.place.is_added() || self.place.is_removed()
    }
}

impl<'a> Line<'a> {
    pub fn indentation(&self) -> &'a str {
        &self.text[..self.text.len() - self.text.trim_start_matches([' ', '\t']).len()]
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}
