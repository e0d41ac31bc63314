//! Matching lines under the names of their definitions, and how many of them make a page.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::outline::Outline;
use crate::read::listing::catalog;
use crate::reply::{Body, Budget, Page};
use crate::source::{Around, FileText, Hit, Row, RowAllowance, Span, Workspace};

/// The characters that a shortened line keeps; fewer only where one such line would pass the budget.
const WIDTHS: [usize; 3] = [240, 60, 15];

pub(crate) const EVERY_LINE: Span = 1..=usize::MAX;

/// Bounds the memory of a search whose budget is all but unlimited.
const MAX_ROWS: usize = 200_000;

const MAX_SYMBOL_CHARS: usize = 100;

/// A matching line and the context that goes with it, at full length.
pub(crate) struct MatchRows {
    path: RelPath,
    before: Vec<Row>,
    line: Row,
    after: Vec<Row>,
    holder: Option<Holder>,
    /// How many matches a long line has.
    count: usize,
    /// The matched parts alone, if the caller asks for only those.
    parts: Option<MatchedParts>,
}

/// The definition that holds a match.
#[derive(Clone, PartialEq)]
struct Holder {
    name: String,
    /// The qualified name of what holds it in turn.
    outer: Option<String>,
    /// Where its name is.
    line: usize,
    span: String,
}

struct MatchedParts {
    /// The first of them.
    shown: Vec<String>,
    total: usize,
}

/// A matching line as a reply has it. No line is given twice, so context stops at a neighbouring match's.
#[derive(Clone, Serialize)]
pub(crate) struct Match {
    pub path: RelPath,
    pub line: usize,
    /// With `only_matching`, the matched parts, a line each.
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
    holder: Option<Holder>,
    /// Whether `text` shows the name of its holder, being the line that declares it.
    #[serde(skip)]
    names_holder: bool,
}

/// Whether lines that are longer than the width are given whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LongLines {
    Whole,
    Shortened,
}

/// More rows than this cannot fit.
pub(crate) fn most_rows(budget: Budget) -> usize {
    MAX_ROWS.min(budget.room() / 2 + 2)
}

/// Fetches the lines of a file's hits.
#[derive(Clone, Copy)]
pub(crate) struct MatchFetcher<'a> {
    workspace: &'a Workspace,
    pub budget: Budget,
    context: Around,
    width: usize,
    /// Set where only the parts of a line that this matches are wanted.
    parts_matching: Option<&'a Matcher>,
}

impl<'a> MatchFetcher<'a> {
    pub fn new(workspace: &'a Workspace, budget: Budget, context: Around) -> Self {
        Self {
            workspace,
            budget,
            context,
            width: WIDTHS[0],
            parts_matching: None,
        }
    }

    /// The same with lines cut to `width` characters.
    pub fn narrowed(self, width: usize) -> Self {
        Self { width, ..self }
    }

    /// The same, giving only the parts of each line that `pattern` matches.
    pub fn only_matching(self, pattern: &'a Matcher) -> Self {
        Self {
            parts_matching: Some(pattern),
            context: Around::default(),
            ..self
        }
    }

    /// The first of `hits`: all, or more than fit the budget.
    pub fn fetch(
        &self,
        path: &RelPath,
        text: &FileText,
        hits: &[Hit],
        spans: &[Span],
    ) -> Result<Vec<MatchRows>> {
        let mut allowance =
            RowAllowance::new(self.width, most_rows(self.budget), self.budget.most_bytes());
        let rows = text.rows(
            hits,
            self.context,
            spans,
            &mut allowance,
            &self.workspace.control,
        )?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let outline = self
            .workspace
            .outlines()
            .of_text(path, text)
            .map(|(_, outline)| outline)
            .unwrap_or_default();
        let mut rows = rows.into_iter().peekable();
        let mut fetched = Vec::new();
        for hit in hits {
            let before = std::iter::from_fn(|| rows.next_if(|row| !row.is_match)).collect();
            let Some(line) = rows.next() else {
                break;
            };
            let is_after = |row: &Row| !row.is_match && row.line <= hit.line + self.context.after;
            fetched.push(MatchRows {
                path: path.clone(),
                before,
                after: std::iter::from_fn(|| rows.next_if(is_after)).collect(),
                holder: Holder::of(&outline, hit.line),
                count: hit.count,
                parts: self
                    .parts_matching
                    .map(|pattern| self.parts_of(&line, hit, pattern)),
                line,
            });
        }
        Ok(fetched)
    }

    /// As many parts as take the room of some ten lines, so that a minified file's one line still fits a page.
    fn parts_of(&self, row: &Row, hit: &Hit, pattern: &Matcher) -> MatchedParts {
        let line = row.longest_text();
        let mut parts = MatchedParts {
            shown: Vec::new(),
            total: 0,
        };
        let mut room = 10 * self.width;
        for range in pattern
            .across_lines(line.as_bytes())
            .filter(|range| !range.is_empty())
        {
            parts.total += 1;
            if room > 0 {
                let part = String::from_utf8_lossy(&line.as_bytes()[range]);
                room = room.saturating_sub(part.len() + 4);
                parts.shown.push(clip(&part, self.width).into_owned());
            }
        }
        parts.total = parts.total.max(hit.count);
        parts
    }

    /// What `fetched` takes at least.
    pub fn least_cost(&self, fetched: &[MatchRows]) -> usize {
        let mut text = String::new();
        write(
            &mut text,
            &views(fetched, LongLines::Shortened),
            self.context,
        );
        self.budget.cost(&text)
    }

    /// The reply with as many of `total` matches as fit. Over budget it shortens long lines, then pages. Context and
    /// width give way only where one match alone would not fit.
    pub fn page<B: Body>(
        mut self,
        total: usize,
        mut fetch: impl FnMut(&Self) -> Result<Vec<MatchRows>>,
        page_of: impl Fn(Vec<Match>) -> Page<B>,
    ) -> Result<Page<B>> {
        self.context = self.context.at_most(most_rows(self.budget));
        let mut context_note = None;
        loop {
            let fetched = fetch(&self)?;
            if fetched.len() == total
                && fetched
                    .iter()
                    .flat_map(MatchRows::rows)
                    .all(|row| row.whole.is_some())
            {
                let whole = page_of(views(&fetched, LongLines::Whole)).note(context_note.clone());
                if self.budget.fits(&whole.text()) {
                    return Ok(whole);
                }
            }
            let first = |count: usize| {
                let shown = &fetched[..count];
                page_of(views(shown, LongLines::Shortened))
                    .note(shortening_note(shown))
                    .note(context_note.clone())
            };
            let fitting = self
                .budget
                .largest(fetched.len(), |count| first(count).text());
            if fitting > 0 {
                return Ok(first(fitting));
            }
            if self.context.most() > 0 {
                self.context = self.context.at_most(self.context.most() / 2);
                context_note = Some(format!(
                    "Context is cut to {}.",
                    count(self.context.most(), "line")
                ));
            } else if let Some(narrower) = WIDTHS.into_iter().find(|width| *width < self.width) {
                self.width = narrower;
            } else {
                return Ok(first(fetched.len().min(1)));
            }
        }
    }
}

fn views(fetched: &[MatchRows], long_lines: LongLines) -> Vec<Match> {
    fetched.iter().map(|each| each.view(long_lines)).collect()
}

fn shortening_note(shown: &[MatchRows]) -> Option<Message> {
    let rows = shown
        .iter()
        .filter(|each| each.parts.is_none())
        .flat_map(MatchRows::rows);
    let shortened = rows.filter(|row| row.short.is_some()).count();
    if shortened == 0 {
        return None;
    }
    Some(message!(
        "{} cut at …; <read_file> with `start_line` and `start_column` gives more.",
        count(shortened, "long line")
    ))
}

impl Holder {
    fn of(outline: &Outline, line: usize) -> Option<Self> {
        let definition = outline.sole_enclosing(line)?;
        let name_of =
            |definition| clip(&outline.qualified_name(definition), MAX_SYMBOL_CHARS).into_owned();
        Some(Self {
            name: name_of(definition),
            outer: definition
                .parent
                .map(|parent| name_of(&outline.definitions()[parent])),
            line: definition.line,
            span: catalog::span(definition.start_line, definition.end_line),
        })
    }
}

impl MatchRows {
    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.before.iter().chain([&self.line]).chain(&self.after)
    }

    pub fn view(&self, long_lines: LongLines) -> Match {
        let shortens = long_lines == LongLines::Shortened;
        let text = |row: &Row| {
            if shortens {
                row.shortest_text()
            } else {
                row.longest_text()
            }
            .to_owned()
        };
        let mut view = Match {
            path: self.path.clone(),
            line: self.line.line,
            text: text(&self.line),
            similar: None,
            column: None,
            occurrences: None,
            symbol: self.holder.as_ref().map(|holder| holder.name.clone()),
            before: self.before.iter().map(text).collect(),
            after: self.after.iter().map(text).collect(),
            holder: self.holder.clone(),
            names_holder: false,
        };
        if let Some(parts) = &self.parts {
            view.text = parts.shown.join("\n");
            view.occurrences = (parts.total > parts.shown.len()).then_some(parts.total);
        } else if shortens && let Some(short) = &self.line.short {
            view.column = Some(short.column);
            view.occurrences = (self.count > 1).then_some(self.count);
        } else {
            view.names_holder = self
                .holder
                .as_ref()
                .is_some_and(|holder| holder.line == view.line);
        }
        view
    }
}

impl Match {
    pub fn unindented(&self) -> Self {
        Self {
            text: self.text.trim_start().to_owned(),
            ..self.clone()
        }
    }

    /// The first line of its context.
    pub fn first_line(&self) -> usize {
        self.line - self.before.len()
    }

    pub fn last_line(&self) -> usize {
        self.line + self.after.len()
    }

    /// `[Pool.acquire 120-131]`. Above the line that declares it, the name would only be repeated: `[120-131 in Pool]`.
    fn heading(&self) -> Option<String> {
        let Holder {
            name, outer, span, ..
        } = self.holder.as_ref()?;
        Some(match outer {
            _ if !self.names_holder => format!("[{name} {span}]"),
            Some(outer) => format!("[{span} in {outer}]"),
            None => format!("[{span}]"),
        })
    }

    fn write_line(&self, out: &mut String) {
        let mut line = self.text.replace('\n', &format!("\n{}:", self.line));
        if let Some(column @ 2..) = self.column {
            line = format!("[column {column}]{line}");
        }
        if let Some(count) = self.occurrences {
            line += &format!(" [{count} matches in this line]");
        } else if let Some(count) = self.similar {
            line += &format!(" [{count} lines like this]");
        }
        put!(out, "{}:{line}", self.line);
    }
}

/// Writes the matches of one file as grep numbers them: `12:` for a match, and `11-` for context.
pub(crate) fn write(out: &mut String, matches: &[Match], context: Around) {
    let mut previous: Option<&Match> = None;
    for each in matches {
        let first_line = each.first_line();
        match (previous, each.heading()) {
            (Some(previous), _) if previous.holder == each.holder => {
                if context.most() > 0 && previous.last_line() + 1 < first_line {
                    put!(out, "--");
                }
            }
            (_, Some(heading)) => put!(out, "{heading}"),
            (Some(_), None) => put!(out, "[top level]"),
            (None, None) => {}
        }
        for (line, text) in (first_line..).zip(&each.before) {
            put!(out, "{line}-{text}");
        }
        each.write_line(out);
        for (line, text) in (each.line + 1..).zip(&each.after) {
            put!(out, "{line}-{text}");
        }
        previous = Some(each);
    }
}

/// The line with `0` for each word that has a digit, so that lines which differ only in times or IDs become equal. The code
/// of an error stays, as in `E0308`, `ORA-00942` and `HTTP 404`.
pub(crate) fn without_numbers(line: &str) -> String {
    let mut plain = String::with_capacity(line.len());
    let mut previous = "";
    for piece in line.trim().split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if word.contains(|c: char| c.is_ascii_digit()) && !is_code_of_error(previous, word) {
            plain.push('0');
        } else {
            plain.push_str(piece);
        }
        if !word.is_empty() {
            previous = piece;
        }
    }
    plain
}

/// `previous` is the word before `word`, with the character that follows it.
fn is_code_of_error(previous: &str, word: &str) -> bool {
    const BEFORE_CODES: [&str; 10] = [
        "code",
        "errno",
        "exit",
        "http",
        "returned",
        "signal",
        "sqlstate",
        "status",
        "statuscode",
        "error",
    ];
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    if digits.len() > 5 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let name = previous.trim_end_matches(|c: char| !c.is_alphanumeric());
    let has_prefix = digits.len() < word.len()
        || (previous.ends_with('-') && name.bytes().all(|byte| byte.is_ascii_uppercase()));
    (has_prefix && digits.len() >= 3)
        || BEFORE_CODES
            .iter()
            .any(|each| each.eq_ignore_ascii_case(name))
}
