//! Matching lines under the names of their definitions, and how many of them make a page.

use serde::Serialize;

use super::catalog;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::reply::{Body, Budget, Page};
use crate::source::{Around, Clip, Hit, Row, Span, Text, Workspace};

/// The characters that a shortened line keeps; fewer only where one such line would pass the budget.
const WIDTHS: [usize; 3] = [240, 60, 15];

pub(crate) const EVERY_LINE: Span = 1..=usize::MAX;
/// Bounds the memory of a search whose budget is all but unlimited.
const MAX_ROWS: usize = 200_000;

const MAX_SYMBOL_CHARS: usize = 100;

/// A matching line and the context that goes with it, at full length.
pub(crate) struct MatchRows {
    path: RelPath,
    rows: Vec<Row>,
    /// The name and span of the definition that holds the match.
    place: Option<(String, String)>,
    count: usize,
}

/// The same as a reply has it. No line is given twice, so context stops at a neighbouring match's.
#[derive(Clone, Serialize)]
pub(crate) struct Match {
    pub path: RelPath,
    pub line: usize,
    pub text: String,
    /// In a summary, how many lines of the file differ from this one only in numbers or IDs, with itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub similar: Option<usize>,
    /// Where `text` begins, if the line was shortened.
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    /// How many matches the line has, if it was shortened and has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    occurrences: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    before: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    after: Vec<String>,
    #[serde(skip)]
    span: Option<String>,
}

/// More rows than this cannot fit.
pub(crate) fn most_rows(budget: Budget) -> usize {
    MAX_ROWS.min(budget.room() / 2 + 2)
}

/// What fetching the rows of a file's hits needs.
#[derive(Clone, Copy)]
pub(crate) struct Fetch<'a> {
    workspace: &'a Workspace,
    pub budget: Budget,
    context: Around,
    width: usize,
}

impl<'a> Fetch<'a> {
    pub fn new(workspace: &'a Workspace, budget: Budget, context: Around) -> Self {
        Self {
            workspace,
            budget,
            context,
            width: WIDTHS[0],
        }
    }

    /// The same with lines cut to `width` characters.
    pub fn narrowed(self, width: usize) -> Self {
        Self { width, ..self }
    }

    /// The first of `hits`: all, or more than fit the budget.
    pub fn found(
        &self,
        path: &RelPath,
        text: &Text,
        hits: &[Hit],
        spans: &[Span],
    ) -> Result<Vec<MatchRows>> {
        let mut limit = Clip::new(self.width, most_rows(self.budget), self.budget.most_bytes());
        let control = &self.workspace.control;
        let rows = text.rows(hits, self.context, spans, &mut limit, control)?;
        let mut rows = rows.into_iter().peekable();
        let outline = rows
            .peek()
            .and_then(|_| self.workspace.outlines().of_text(path, text).ok())
            .map(|(_, outline)| outline);
        let mut found = Vec::new();
        for hit in hits {
            let is_own = |row: &Row| {
                row.line <= hit.line || (!row.is_match && row.line <= hit.line + self.context.after)
            };
            let rows: Vec<_> = std::iter::from_fn(|| rows.next_if(is_own)).collect();
            if !rows.iter().any(|row| row.is_match) {
                break;
            }
            let place = outline.as_ref().and_then(|outline| {
                let definition = outline.sole_enclosing(hit.line)?;
                let name = clip(&outline.qualified_name(definition), MAX_SYMBOL_CHARS).into_owned();
                Some((
                    name,
                    catalog::span(definition.start_line, definition.end_line),
                ))
            });
            found.push(MatchRows {
                path: path.clone(),
                rows,
                place,
                count: hit.count,
            });
        }
        Ok(found)
    }

    /// What `found` takes at least.
    pub fn least_cost(&self, found: &[MatchRows]) -> usize {
        let mut text = String::new();
        write(
            &mut text,
            &found.iter().map(|each| each.view(true)).collect::<Vec<_>>(),
            self.context,
        );
        self.budget.cost(&text)
    }

    /// The reply with as many of `total` matches as fit. Over budget it shortens long lines, then pages; context gives
    /// way only where one match alone would not fit.
    pub fn page<B: Body>(
        mut self,
        total: usize,
        mut fetch: impl FnMut(&Self) -> Result<Vec<MatchRows>>,
        page_of: impl Fn(Vec<Match>) -> Page<B>,
    ) -> Result<Page<B>> {
        self.context = self.context.at_most(most_rows(self.budget));
        let mut narrowed = false;
        loop {
            let found = fetch(&self)?;
            let reply = |found: &[MatchRows], shorten: bool| {
                let narrowing = narrowed
                    .then(|| format!("Context is cut to {}.", count(self.context.most(), "line")));
                page_of(found.iter().map(|each| each.view(shorten)).collect())
                    .notes([shortening(found).filter(|_| shorten), narrowing])
            };
            if found.len() == total
                && found
                    .iter()
                    .flat_map(|each| &each.rows)
                    .all(|row| row.whole.is_some())
            {
                let whole = reply(&found, false);
                if self.budget.fits(&whole.text()) {
                    return Ok(whole);
                }
            }
            let shown = self
                .budget
                .largest(found.len(), |shown| reply(&found[..shown], true).text());
            match WIDTHS.into_iter().find(|width| *width < self.width) {
                _ if shown == 0 && self.context.most() > 0 => {
                    (self.context, narrowed) = (self.context.at_most(self.context.most() / 2), true)
                }
                Some(width) if shown == 0 => self.width = width,
                _ => return Ok(reply(&found[..shown.max(1).min(found.len())], true)),
            }
        }
    }
}

fn shortening(found: &[MatchRows]) -> Option<String> {
    let shortened = found
        .iter()
        .flat_map(|each| &each.rows)
        .filter(|row| row.short.is_some())
        .count();
    let note = || {
        format!(
            "{} cut at …; read_file with start_line and start_column gives more.",
            count(shortened, "long line")
        )
    };
    (shortened > 0).then(note)
}

impl MatchRows {
    pub fn view(&self, shorten: bool) -> Match {
        let short = |row: &'_ Row| row.short.clone().filter(|_| shorten);
        let text = |row: &Row| {
            short(row)
                .map(|(_, text)| text)
                .or_else(|| row.whole.clone())
                .unwrap_or_default()
        };
        let at = self.rows.iter().position(|row| row.is_match).unwrap_or(0);
        let (symbol, span) = self.place.clone().unzip();
        Match {
            path: self.path.clone(),
            similar: None,
            line: self.rows[at].line,
            text: text(&self.rows[at]),
            column: short(&self.rows[at]).map(|(column, _)| column),
            occurrences: short(&self.rows[at])
                .map(|_| self.count)
                .filter(|count| *count > 1),
            symbol,
            before: self.rows[..at].iter().map(text).collect(),
            after: self.rows[at + 1..].iter().map(text).collect(),
            span,
        }
    }
}

impl Match {
    pub fn unindented(&self) -> Self {
        Self {
            text: self.text.trim_start().to_owned(),
            ..self.clone()
        }
    }

    pub fn last_line(&self) -> usize {
        self.line + self.after.len()
    }
}

/// Writes the matches of one file as grep numbers them: `12:` for a match, and `11-` for context.
pub(crate) fn write(out: &mut String, matches: &[Match], context: Around) {
    let mut previous: Option<&Match> = None;
    for each in matches {
        let first = each.line - each.before.len();
        match (each.symbol.as_ref().zip(each.span.as_ref()), previous) {
            (place, Some(previous))
                if place == previous.symbol.as_ref().zip(previous.span.as_ref()) =>
            {
                if context.most() > 0 && previous.last_line() + 1 < first {
                    out.push_str("--\n");
                }
            }
            (Some((symbol, span)), _) => put!(out, "[{symbol} {span}]"),
            (None, Some(_)) => out.push_str("[top level]\n"),
            (None, None) => {}
        }
        (first..)
            .zip(&each.before)
            .for_each(|(line, text)| put!(out, "{line}-{text}"));
        let column = each
            .column
            .filter(|column| *column > 1)
            .map(|column| format!("[column {column}]"));
        let times = each
            .occurrences
            .map(|count| format!(" [{count} matches in this line]"));
        let times = times.or(each
            .similar
            .map(|count| format!(" [{count} lines like this]")));
        put!(
            out,
            "{}:{}{}{}",
            each.line,
            column.unwrap_or_default(),
            each.text,
            times.unwrap_or_default()
        );
        (each.line + 1..)
            .zip(&each.after)
            .for_each(|(line, text)| put!(out, "{line}-{text}"));
        previous = Some(each);
    }
}
