//! The results of `find_code` as a reply has them: a line each, and for the best of them their code.

use serde::Serialize;

use super::passages::Passage;
use super::query::Query;
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::read::code::{self, Extent};
use crate::read::listing::catalog::span;
use crate::reply::Body;

const LINE_CHARS: usize = 90;

#[derive(Serialize)]
pub(crate) struct RankedPassages {
    pub(super) results: Vec<RankedPassage>,
}

#[derive(Clone, Serialize)]
pub(super) struct RankedPassage {
    pub path: RelPath,
    symbol: Option<String>,
    start_line: usize,
    end_line: usize,
    /// The best line, and its text.
    line: usize,
    text: String,
    /// Its numbered lines, with a line `…` for each run that is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    /// Whether `content` may cut the best line, with its indentation, before its terms.
    #[serde(skip)]
    has_long_best_line: bool,
    /// Where the definition's name is.
    #[serde(skip)]
    name_line: Option<usize>,
    /// Whether the whole query is its name.
    #[serde(skip)]
    pub is_named_by_query: bool,
}

impl RankedPassage {
    pub fn new(query: &Query, path: &RelPath, passage: &Passage) -> Self {
        let name = passage.name.as_ref();
        Self {
            path: path.clone(),
            symbol: name.map(|name| clip(&name.qualified, LINE_CHARS).into_owned()),
            start_line: passage.start_line,
            end_line: passage.end_line,
            line: passage.best.number,
            text: around_first_term(query, &passage.best.text),
            content: None,
            has_long_best_line: passage.best.text.len() > code::LINE_CHARS * 3 / 4,
            name_line: name.map(|name| name.line),
            is_named_by_query: name.is_some_and(|name| name.is_the_query),
        }
    }

    /// Whether `other` lies inside this one, or this one inside it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.path == other.path
            && self.start_line <= other.end_line
            && other.start_line <= self.end_line
    }

    pub fn line_count(&self) -> usize {
        self.end_line + 1 - self.start_line
    }

    /// Its lines in the file's `text`: all, or about `most` of them, which are its head and those around the best line.
    pub fn code(&self, text: &str, most: usize) -> String {
        let name_line = self.name_line.unwrap_or(self.start_line);
        let focus = if self.is_named_by_query {
            name_line
        } else {
            self.line
        };
        let extent = Extent {
            lines: self.start_line..=self.end_line,
            name_line,
            focus: &[focus],
        };
        extent.numbered(text, &extent.shown(most))
    }

    fn write(&self, out: &mut String) {
        let mut heading = format!(" {}", span(self.start_line, self.end_line));
        if let Some(symbol) = &self.symbol {
            heading += &format!(" {symbol}");
        }
        let lacks_best_line = self.content.is_none() && self.name_line != Some(self.line);
        if lacks_best_line || self.has_long_best_line {
            heading += &format!("  {}: {}", self.line, self.text);
        }
        put!(out, "{heading}");
        out.push_str(self.content.as_deref().unwrap_or_default());
    }
}

/// The line, cut so that its first term shows.
fn around_first_term(query: &Query, line: &str) -> String {
    let first = query
        .hits(line.as_bytes())
        .next()
        .map_or(0, |hit| hit.offset);
    if first <= LINE_CHARS * 2 / 3 {
        return clip(line, LINE_CHARS).into_owned();
    }
    let start = line.floor_char_boundary(first - LINE_CHARS / 3);
    format!("…{}", clip(&line[start..], LINE_CHARS))
}

impl Body for RankedPassages {
    fn write(&self, out: &mut String) {
        for in_file in self.results.chunk_by(|a, b| a.path == b.path) {
            put!(out, "{}", in_file[0].path);
            for finding in in_file {
                finding.write(out);
            }
        }
    }
}
