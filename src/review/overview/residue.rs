//! Writes what is left of a stretch as short hunks: one line of context, under a heading that names the definition.

use super::hunks::Hunks;
use super::stretch::{NumberedLine, Stretch};
use super::versions::FileVersions;
use crate::base::wording::clip;
use crate::patch::{Change, DiffLine, Hunk, LinePlace};

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    Context,
    Removed,
    Added,
}

#[derive(Clone, Copy)]
struct ResidueRow<'a> {
    kind: RowKind,
    /// Its line number in each version. In one that lacks it, that of the next line.
    numbers: Change<usize>,
    line: NumberedLine<'a>,
    note: Option<&'a str>,
}

impl ResidueRow<'_> {
    fn is_change(&self) -> bool {
        self.kind != RowKind::Context
    }

    fn has_words(&self) -> bool {
        self.line.text.contains(char::is_alphanumeric)
    }

    /// Whether no line was folded away between the two.
    fn is_followed_by(&self, next: &Self) -> bool {
        self.numbers.before + usize::from(self.kind != RowKind::Added) == next.numbers.before
            && self.numbers.after + usize::from(self.kind != RowKind::Removed) == next.numbers.after
    }

    fn write(&self, out: &mut Hunks, share: usize) {
        let marker = match self.kind {
            RowKind::Context => ' ',
            RowKind::Removed => '-',
            RowKind::Added => '+',
        };
        let mut text = format!("{marker}{}\n", self.line.text.trim_end_matches('\n'));
        if let Some(note) = self.note {
            text += &format!("{marker}… {note}\n");
        }
        let place = LinePlace {
            on: [
                self.kind != RowKind::Added,
                false,
                self.kind != RowKind::Removed,
            ],
            number: [self.numbers.before, 0, self.numbers.after],
        };
        out.push(DiffLine::Content(place), &text, share);
        if !self.line.text.ends_with('\n') {
            out.push(DiffLine::Remark, "\\ No newline at end of file\n", share);
        }
    }
}

/// Adds the hunks of `stretch` to `out`, which holds about `share` bytes of them. `file` is where they are shown.
pub(super) fn write(stretch: &Stretch, file: &FileVersions, out: &mut Hunks, share: usize) {
    let mut last_name = None;
    for block in rows(stretch).chunk_by(ResidueRow::is_followed_by) {
        let mut block = block.to_vec();
        block.retain(|row| !row.is_change() || !row.line.is_explained);
        if !block.iter().any(ResidueRow::is_change) {
            continue;
        }
        let mut heading = if block.iter().all(|row| row.kind == RowKind::Removed) {
            format!("@@ -{}", block[0].numbers.before)
        } else {
            format!("@@ {}", block[0].numbers.after)
        };
        let name = stretch
            .heading
            .clone()
            .or_else(|| definition_of(&block, file));
        if name != last_name
            && let Some(name) = &name
        {
            heading += &format!(" {name}");
        }
        last_name = name;
        out.push(DiffLine::HunkHeader, &format!("{heading}\n"), share);
        for row in block {
            row.write(out, share);
        }
    }
}

/// The definition that holds the first changed line of a block.
fn definition_of(block: &[ResidueRow], file: &FileVersions) -> Option<String> {
    let first = block
        .iter()
        .find(|row| row.is_change() && !row.line.is_blank())?;
    let version = if first.kind == RowKind::Removed {
        &file.before
    } else {
        &file.after
    };
    let outline = version.outline.as_ref()?;
    let name = outline.qualified_name(outline.enclosing(first.line.number)?);
    Some(clip(&name, 80).into_owned())
}

/// The rows of all the hunks, each with a line of context on either side where that line has words.
fn rows<'a>(stretch: &'a Stretch) -> Vec<ResidueRow<'a>> {
    let mut rows = Vec::new();
    let mut reached = Change::<usize>::default();
    let mut hunks = stretch.hunks.iter().peekable();
    while let Some(Hunk { mut old, mut new }) = hunks.next().cloned() {
        // Hunks that adjoin are one run, with its removals first.
        while let Some(next) =
            hunks.next_if(|next| next.old.start == old.end && next.new.start == new.end)
        {
            old.end = next.old.end;
            new.end = next.new.end;
        }
        if old.start > reached.before
            && new.start > reached.after
            && let Some(above) = context_row(stretch, old.start - 1, new.start - 1)
            && above.has_words()
        {
            rows.push(above);
        }
        for index in old.clone() {
            rows.push(row(stretch, RowKind::Removed, index, new.start));
        }
        for index in new.clone() {
            rows.push(row(stretch, RowKind::Added, old.end, index));
        }
        reached = Change {
            before: old.end,
            after: new.end,
        };
        let lines_to_next = match hunks.peek() {
            Some(next) => (next.old.start - old.end).min(next.new.start - new.end),
            None => usize::MAX,
        };
        // One line between two hunks is cheaper than a second heading.
        if let Some(below) = context_row(stretch, old.end, new.end)
            && (lines_to_next == 1 || (lines_to_next > 1 && below.has_words()))
        {
            rows.push(below);
            reached.before += 1;
            reached.after += 1;
        }
    }
    rows
}

/// The row for the lines at these indexes, if they are the same.
fn context_row<'a>(stretch: &'a Stretch, old: usize, new: usize) -> Option<ResidueRow<'a>> {
    if stretch.lines.before.get(old)?.compared != stretch.lines.after.get(new)?.compared {
        return None;
    }
    Some(row(stretch, RowKind::Context, old, new))
}

fn row<'a>(stretch: &'a Stretch, kind: RowKind, old: usize, new: usize) -> ResidueRow<'a> {
    let (line, note) = if kind == RowKind::Removed {
        (stretch.lines.before[old], stretch.notes.before.get(&old))
    } else {
        (stretch.lines.after[new], stretch.notes.after.get(&new))
    };
    ResidueRow {
        kind,
        numbers: Change {
            before: number_at(&stretch.lines.before, old),
            after: number_at(&stretch.lines.after, new),
        },
        line,
        note: note.map(String::as_str),
    }
}

/// The number of the line at `index`, which may be just past the last.
fn number_at(lines: &[NumberedLine], index: usize) -> usize {
    match lines.get(index) {
        Some(line) => line.number,
        None => lines.last().map_or(1, |last| last.number + 1),
    }
}
