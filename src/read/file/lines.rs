//! What every kind of read has in common: it fetches some spans of a file, and shows as many of their bytes as fit.

use super::folds::{self, Fold};
use super::page::{FilePage, PageSection};
use super::place::Part;
use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::read::notes::too_large;
use crate::reply::{Budget, LineRange, Lines, MAX_REPLY_BYTES, Page, Pager, Position};
use crate::source::{Around, FileText, Span, Window, Workspace};

/// Where whole lines leave more than this percentage of a page unused, the line after them is cut to fill it.
const MOST_SLACK: usize = 20;

/// What a call asks of each file.
#[derive(Clone, Copy)]
pub(crate) struct ReadRequest<'a> {
    pub range: LineRange,
    /// The first character to give of the range's first line.
    pub column: usize,
    pub symbol: Option<&'a str>,
    /// Asks for the definition around this line.
    pub line: Option<usize>,
    pub pattern: Option<&'a Matcher>,
    pub context: Around,
    pub line_numbers: bool,
    pub calls: bool,
    /// Whether a definition comes with its callers, tests and so on. It implies `calls`.
    pub related: bool,
    /// Whether each doc comment and docstring is cut to one line.
    pub folds_docs: bool,
    /// The same for each module of tests.
    pub folds_tests: bool,
}

impl<'a> ReadRequest<'a> {
    pub(super) fn is_for_whole_file(&self) -> bool {
        let names_lines = self.range.is_explicit() || self.column > 1 || self.line.is_some();
        !names_lines && self.symbol.is_none() && self.pattern.is_none()
    }

    /// The request for one of several places. What the place names overrules what the call asks of all.
    pub(super) fn for_part(self, part: &'a Part) -> Result<Self> {
        let unnamed = Self {
            symbol: None,
            line: None,
            ..self
        };
        Ok(match part {
            Part::Whole => self,
            Part::Line(0) => {
                return Err(Error::invalid(
                    message!("`line` is 0."),
                    "Lines count from 1.",
                ));
            }
            Part::Line(line) => Self {
                line: Some(*line),
                ..unnamed
            },
            Part::Symbol(name) => Self {
                symbol: Some(name),
                ..unnamed
            },
            Part::Lines { start, end } => Self {
                range: LineRange::new(Some(*start), *end)?,
                ..unnamed
            },
        })
    }
}

/// Reads one text file. `reader.rs` has its entry point, `page`.
#[derive(Clone, Copy)]
pub(super) struct FileReader<'a> {
    pub workspace: &'a Workspace,
    pub request: ReadRequest<'a>,
    pub path: &'a RelPath,
    pub text: &'a FileText,
    /// `None` for a range that is the caller's own window.
    pub budget: Option<Budget>,
    /// The size of a brief reply, where those are on.
    pub brief: Option<Budget>,
    /// `None` for one of several files, which have one `next` between them.
    pub pager: Option<&'a Pager<'a, Position>>,
}

/// Lines that were fetched, of which a page shows the first.
pub(super) struct Fetched<'a> {
    pub window: Window,
    start: Position,
    /// The name of each span, for a read by symbol.
    names: &'a [String],
    /// The line after the last span at which the call wants more, if it does.
    goes_on_at: Option<usize>,
    /// In order.
    folds: Vec<Fold>,
}

impl FileReader<'_> {
    /// Fetches `spans`, as far as the budget could hold them. There is at least one.
    pub fn fetch<'a>(
        &self,
        spans: &[Span],
        names: &'a [String],
        goes_on_at: Option<usize>,
    ) -> Result<Fetched<'a>> {
        let mut start = Position::line(*spans[0].start());
        // The column counts in the range's first line only, which a symbol may begin after.
        if start.line == self.request.range.start() {
            start.column = self.request.column;
        }
        let max_bytes = self
            .budget
            .map_or(MAX_REPLY_BYTES, |budget| budget.most_bytes());
        let window = self
            .text
            .window(spans, start.column, max_bytes, &self.workspace.control)?;
        if window.overflowed && self.budget.is_none() {
            return Err(too_large());
        }
        let goes_on_at = goes_on_at.filter(|line| *line <= window.total_lines);
        Ok(Fetched {
            window,
            start,
            names,
            goes_on_at,
            folds: self.folds(),
        })
    }

    fn folds(&self) -> Vec<Fold> {
        let request = &self.request;
        if (request.folds_docs || request.folds_tests)
            && let Some(text) = self.text.as_str()
            && let Ok((_, outline)) = self.workspace.outlines().of_text(self.path, self.text)
        {
            let mut found = Vec::new();
            // A definition that the caller names is wanted, even if it is a test.
            if request.folds_tests && request.symbol.is_none() && request.line.is_none() {
                found = folds::tests(&outline, text);
            }
            if request.folds_docs {
                folds::add_docs(&mut found, &outline, text);
            }
            return found;
        }
        Vec::new()
    }

    /// The page with as much of `lines` as fits `budget`, once `annotate` has added its notes.
    pub fn fit(
        &self,
        lines: &Fetched,
        budget: Option<Budget>,
        annotate: impl Fn(Page<FilePage>) -> Page<FilePage>,
    ) -> Page<FilePage> {
        let text = lines.window.text.as_str();
        let page_of = |bytes: usize| annotate(self.first_bytes(lines, bytes));
        let Some(budget) = budget else {
            return page_of(text.len());
        };
        let slack = budget.room() * MOST_SLACK / 100;
        budget.fill_lines(
            Lines {
                text,
                is_cut: lines.window.overflowed,
                slack,
            },
            page_of,
        )
    }

    /// The page that shows the first `bytes` of `lines`, with no notes.
    pub fn first_bytes(&self, lines: &Fetched, bytes: usize) -> Page<FilePage> {
        let window = &lines.window;
        let mut content = String::new();
        let mut sections = Vec::new();
        let mut reached = lines.start;
        for (index, span) in window.starts.iter().enumerate() {
            if index > 0 && span.offset <= bytes {
                reached = Position::line(span.line);
            }
            if index > 0 && span.offset >= bytes {
                break;
            }
            let end = window
                .starts
                .get(index + 1)
                .map_or(bytes, |next| next.offset.min(bytes));
            let text = &window.text[span.offset..end];
            reached = reached.after(text);
            let ends_in_line = !text.is_empty() && !text.ends_with('\n');
            let end_line = if ends_in_line {
                reached.line
            } else {
                reached.line - 1
            };
            let length_before = content.len();
            self.write_lines(&mut content, text, span.line..=end_line, &lines.folds);
            let name = lines.names.get(index).map(String::as_str);
            sections.push(PageSection {
                symbol: name
                    .filter(|name| Some(*name) != self.request.symbol)
                    .map(str::to_owned),
                start_line: span.line,
                end_line,
                bytes: content.len() - length_before,
            });
        }
        let is_cut = bytes < window.text.len() || window.overflowed;
        self.page_of(FilePage {
            start_line: lines.start.line,
            start_column: lines.start.start_column(),
            end_line: sections.last().map_or(0, |section| section.end_line),
            total_lines: window.total_lines,
            content,
            sections,
            rest: if is_cut {
                Some(reached)
            } else {
                lines.goes_on_at.map(Position::line)
            },
            ..self.blank()
        })
    }

    /// Appends `text`, which has the lines `numbers`, in the form that the call asks for.
    fn write_lines(&self, out: &mut String, text: &str, numbers: Span, folds: &[Fold]) {
        if !self.request.line_numbers && folds.is_empty() {
            return out.push_str(&self.text.with_own_line_ends(text));
        }
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let mut index = 0;
        while index < lines.len() {
            let number = numbers.start() + index;
            if self.request.line_numbers {
                out.push_str(&format!("{number}:"));
            }
            let next_fold = folds.get(folds.partition_point(|fold| *fold.lines.end() < number));
            let mut length = 1;
            if let Some(fold) = next_fold
                && fold.lines.contains(&number)
            {
                length = fold.lines.end().min(numbers.end()) + 1 - number;
            }
            match next_fold {
                Some(fold) if length > 1 => {
                    out.push_str(&fold.one_line(&lines[index..index + length]))
                }
                _ => out.push_str(lines[index]),
            }
            index += length;
        }
    }

    /// A page with only what is the same for every read of this file.
    pub fn blank(&self) -> FilePage {
        FilePage::new(self.path, self.text)
    }

    /// The page of `body`, with the call that goes on where it stops.
    pub fn page_of(&self, body: FilePage) -> Page<FilePage> {
        let rest = body.rest;
        let page = match self.pager {
            Some(pager) => pager.page(body, rest),
            None => Page::new(body),
        };
        page.note(self.text.line_end_note())
    }
}

/// Says that a page stops at `rest`, before the lines that were asked for do.
pub(super) fn cut_note(rest: Position, lines_left: usize) -> String {
    let cut = format!(
        "Cut to fit the budget, with {} to go.",
        count(lines_left, "line")
    );
    match column_note(rest) {
        Some(column) => format!("{cut} {column}"),
        None => cut,
    }
}

/// Says that a page stops inside a line, if it does.
pub(super) fn column_note(rest: Position) -> Option<String> {
    let shown = rest.start_column()? - 1;
    Some(format!(
        "Line {} stops after {}.",
        rest.line,
        count(shown, "character")
    ))
}
