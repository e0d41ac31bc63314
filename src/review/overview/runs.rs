//! Shortens the runs of lines that a change removes in one place and adds in another, or only indents anew. Both ends of
//! a run stay in its hunk, so that its place shows.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::stretch::{NumberedLine, Stretch};
use super::versions::{ComparedFile, FileVersions};
use crate::base::wording::count;
use crate::patch::Change;

/// A shorter run costs no more to show than to account for.
const MIN_LINES: usize = 5;
/// Of the runs that begin alike, only so many are compared.
const MAX_COMPARED: usize = 8;

/// A removed or an added line.
#[derive(Clone, Copy)]
struct LineInStretch<'a> {
    stretch: usize,
    /// The index of its file.
    file: usize,
    index: usize,
    line: NumberedLine<'a>,
}

/// The lines of each file that begin inside a string. A file is parsed when it is first asked about.
struct LinesInLiterals<'a> {
    files: &'a [FileVersions],
    found: Vec<Change<OnceCell<HashSet<usize>>>>,
}

impl LinesInLiterals<'_> {
    /// Whether the indentation of either line is content.
    fn has_either(&self, old: LineInStretch, new: LineInStretch) -> bool {
        let has = |version: &ComparedFile, found: &OnceCell<HashSet<usize>>, line: NumberedLine| {
            let find = || {
                version
                    .surroundings()
                    .map(|syntax| syntax.lines_inside_literals())
            };
            found
                .get_or_init(|| find().unwrap_or_default())
                .contains(&line.number)
        };
        has(
            &self.files[old.file].before,
            &self.found[old.file].before,
            old.line,
        ) || has(
            &self.files[new.file].after,
            &self.found[new.file].after,
            new.line,
        )
    }
}

pub(super) fn shorten(files: &[FileVersions], stretches: &mut [Stretch]) {
    let mut removed = Vec::new();
    let mut added = Vec::new();
    for (number, stretch) in stretches.iter().enumerate() {
        for hunk in &stretch.hunks {
            let in_file = |file| {
                move |(index, &line)| LineInStretch {
                    stretch: number,
                    file,
                    index,
                    line,
                }
            };
            removed.extend(
                hunk.old
                    .clone()
                    .zip(stretch.removed(hunk))
                    .map(in_file(stretch.files.before)),
            );
            added.extend(
                hunk.new
                    .clone()
                    .zip(stretch.added(hunk))
                    .map(in_file(stretch.files.after)),
            );
        }
    }
    // Each list is in reverse, so that it gives up its first start at its end.
    let mut by_opening: HashMap<Vec<&str>, Vec<usize>> = HashMap::new();
    for (start, run) in removed.windows(MIN_LINES).enumerate().rev() {
        by_opening.entry(opening(run)).or_default().push(start);
    }
    let literals = LinesInLiterals {
        files,
        found: vec![Change::default(); files.len()],
    };
    let mut is_taken = vec![false; removed.len()];
    let mut rest = &added[..];
    while rest.len() >= MIN_LINES {
        let mut longest = 0;
        let mut source = 0;
        if !rest[0].line.is_blank()
            && let Some(starts) = by_opening.get_mut(&opening(rest))
        {
            while starts.pop_if(|start| is_taken[*start]).is_some() {}
            for &start in starts.iter().rev().take(MAX_COMPARED) {
                let length = common_length(&removed[start..], &is_taken[start..], rest, &literals);
                if length > longest {
                    longest = length;
                    source = start;
                }
            }
        }
        if longest < MIN_LINES {
            rest = &rest[1..];
            continue;
        }
        is_taken[source..source + longest].fill(true);
        explain(files, stretches, removed[source], rest[0], longest);
        rest = &rest[longest..];
    }
}

fn opening<'a>(run: &[LineInStretch<'a>]) -> Vec<&'a str> {
    run[..MIN_LINES]
        .iter()
        .map(|each| each.line.text.trim())
        .collect()
}

/// How many lines at the start of both lists are the same, apart from one shift of their indentation outside strings.
fn common_length(
    removed: &[LineInStretch],
    is_taken: &[bool],
    added: &[LineInStretch],
    literals: &LinesInLiterals,
) -> usize {
    let old_indentation = removed[0].line.indentation();
    let new_indentation = added[0].line.indentation();
    let mut length = 0;
    while length < removed.len().min(added.len()) && !is_taken[length] {
        let is_unbroken = |run: &[LineInStretch]| {
            run[length].stretch == run[0].stretch
                && run[length].line.number == run[0].line.number + length
        };
        let old = removed[length].line;
        let new = added[length].line;
        let is_shifted = if old.is_blank() && old.text == new.text {
            true
        } else if let Some(more) = new_indentation.strip_suffix(old_indentation) {
            new.text.strip_prefix(more) == Some(old.text)
        } else if let Some(less) = old_indentation.strip_suffix(new_indentation) {
            old.text.strip_prefix(less) == Some(new.text)
        } else {
            false
        };
        if !is_shifted || !is_unbroken(removed) || !is_unbroken(added) {
            break;
        }
        if old.text != new.text && literals.has_either(removed[length], added[length]) {
            break;
        }
        length += 1;
    }
    length
}

/// Puts a note in the place of the inner lines of the run that went from `old` to `new`.
fn explain(
    files: &[FileVersions],
    stretches: &mut [Stretch],
    old: LineInStretch,
    new: LineInStretch,
    length: usize,
) {
    let old_path = &files[old.file].before.path;
    let new_path = &files[new.file].after.path;
    let place = |path, number: usize| {
        if old_path == new_path {
            format!("line {number}")
        } else {
            format!("{path}:{number}")
        }
    };

    let source = &mut stretches[old.stretch];
    for line in &mut source.lines.before[old.index + 1..old.index + length] {
        line.is_explained = true;
    }
    let more = count(length - 1, "more line");
    let note = format!("and {more}, now at {}", place(new_path, new.line.number));
    source.notes.before.insert(old.index, note);

    let target = &mut stretches[new.stretch];
    for line in &mut target.lines.after[new.index + 1..new.index + length - 1] {
        line.is_explained = true;
    }
    let inner = count(length - 2, "line");
    let mut note = format!(
        "{inner} as they were after {}",
        place(old_path, old.line.number)
    );
    let shift = new.line.text.len() as isize - old.line.text.len() as isize;
    if shift != 0 {
        note += &format!(", indented {shift:+}");
    }
    target.notes.after.insert(new.index, note);
}
