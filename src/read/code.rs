//! A definition's numbered lines, as a reply gives them beside what was asked for: with a search's best results, or with
//! what a definition calls. They save the caller the turn that reading them would take.

use serde::Serialize;

use super::listing::catalog::span;
use super::symbol::MAX_NAME_CHARS;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::outline::{Definition, Outline};
use crate::source::Span;

/// A longer line is cut, and says how much it lacks.
pub(super) const LINE_CHARS: usize = 240;

/// Of a definition that is too long to show whole, so many lines are shown from its name on.
const HEAD_LINES: usize = 2;

/// A window around a line has at least so many lines, so of very many lines only the first get one.
const LEAST_WINDOW: usize = 9;

/// The lines of a definition, or of a run of lines outside any, and those among them that matter most.
pub(super) struct Extent<'a> {
    pub lines: Span,
    /// Where the definition's name is. What comes before is its doc comment and decorators.
    pub name_line: usize,
    /// In order.
    pub focus: &'a [usize],
}

impl Extent<'_> {
    /// All its lines if they are at most `most`. Otherwise its head, and about `most` lines in windows around the focus.
    pub fn shown(&self, most: usize) -> Vec<Span> {
        let (first, last) = (*self.lines.start(), *self.lines.end());
        if last + 1 - first <= most {
            return vec![self.lines.clone()];
        }
        let focus = &self.focus[..self.focus.len().min((most / LEAST_WINDOW).max(1))];
        let size = most / focus.len().max(1);
        let mut shown = vec![self.name_line..=last.min(self.name_line + HEAD_LINES - 1)];
        for line in focus {
            // The line stands a third of the way down. A long comment above the name is the first thing to go.
            let start = line
                .saturating_sub(size / 3)
                .min((last + 1).saturating_sub(size))
                .max(self.name_line.min(*line));
            shown.push(start..=last.min(start + size.max(1) - 1));
        }
        shown
    }

    /// Its lines in the file's `text`, each with its number.
    fn lines_of<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        let numbered = (1..=*self.lines.end()).zip(text.lines());
        numbered.skip(self.lines.start() - 1)
    }

    /// The `shown` lines of the file's `text`, numbered, with a line `…` for each run that is left out.
    pub fn numbered(&self, text: &str, shown: &[Span]) -> String {
        let mut code = String::new();
        let mut is_in_gap = false;
        for (number, line) in self.lines_of(text) {
            let is_shown = shown.iter().any(|span| span.contains(&number));
            if is_shown {
                put!(code, "{number}:{}", shortened(line));
            } else if !is_in_gap {
                put!(code, "…");
            }
            is_in_gap = !is_shown;
        }
        code
    }
}

fn shortened(line: &str) -> String {
    let Some((end, _)) = line.char_indices().nth(LINE_CHARS) else {
        return line.to_owned();
    };
    let rest = count(line[end..].chars().count(), "more character");
    format!("{}… [{rest}]", &line[..end])
}

/// One definition with its code.
#[derive(Clone, Serialize)]
pub(crate) struct Code {
    pub path: RelPath,
    symbol: String,
    start_line: usize,
    end_line: usize,
    /// Its numbered lines, with a line `…` for each run that is left out.
    content: String,
    #[serde(skip)]
    shown: Vec<Span>,
    /// The lines that are too long to be shown whole.
    #[serde(skip)]
    long_lines: Vec<usize>,
}

/// A definition, and the file that it is in.
pub(super) struct InFile<'a> {
    pub path: &'a RelPath,
    pub text: &'a str,
    pub outline: &'a Outline,
    pub definition: &'a Definition,
}

impl Code {
    /// About `most` lines of a definition: see [`Extent::shown`].
    pub(super) fn new(found: &InFile, focus: &[usize], most: usize) -> Self {
        let definition = found.definition;
        let extent = Extent {
            lines: definition.start_line..=definition.end_line,
            name_line: definition.line,
            focus,
        };
        let shown = extent.shown(most);
        let mut long_lines = Vec::new();
        for (number, line) in extent.lines_of(found.text) {
            if line.chars().nth(LINE_CHARS).is_some() {
                long_lines.push(number);
            }
        }
        Self {
            long_lines,
            path: found.path.clone(),
            symbol: clip(&found.outline.qualified_name(definition), MAX_NAME_CHARS).into_owned(),
            start_line: definition.start_line,
            end_line: definition.end_line,
            content: extent.numbered(found.text, &shown),
            shown,
        }
    }

    /// Whether it has all of that line.
    pub(super) fn shows(&self, path: &RelPath, line: usize) -> bool {
        self.path == *path
            && self.shown.iter().any(|span| span.contains(&line))
            && !self.long_lines.contains(&line)
    }

    /// Puts the definitions of each file together and in order. The files keep the order in which they first come.
    pub(super) fn group_by_file(all: &mut [Self]) {
        let paths: Vec<_> = all.iter().map(|each| each.path.clone()).collect();
        let first_place = |code: &Self| paths.iter().position(|path| *path == code.path);
        all.sort_by_key(|code| (first_place(code), code.start_line));
    }

    pub(super) fn write_all(out: &mut String, all: &[Self]) {
        for in_file in all.chunk_by(|a, b| a.path == b.path) {
            put!(out, "{}", in_file[0].path);
            for code in in_file {
                put!(
                    out,
                    " {} {}",
                    span(code.start_line, code.end_line),
                    code.symbol
                );
                out.push_str(&code.content);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_definition_gives_its_head_and_windows_that_stay_inside_it() {
        let shown = |focus: &[usize], most: usize| {
            let extent = Extent {
                lines: 10..=109,
                name_line: 14,
                focus,
            };
            extent.shown(most)
        };
        assert_eq!(shown(&[50], 100), [10..=109]);
        assert_eq!(shown(&[50], 30), [14..=15, 40..=69]);
        assert_eq!(shown(&[14], 30), [14..=15, 14..=43]);
        assert_eq!(shown(&[11], 30), [14..=15, 11..=40]);
        assert_eq!(shown(&[50, 109], 30), [14..=15, 45..=59, 95..=109]);
        assert_eq!(shown(&[30, 50, 70], 18), [14..=15, 27..=35, 47..=55]);
    }
}
