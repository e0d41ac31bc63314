//! Selects what one file gives to a read: a range, a first page with its outline, a symbol, or matching lines.

use memchr::{memchr, memchr_iter};
use regex::bytes::Regex;

use super::catalog::{self, Catalog, Detail, Listed, may_fit};
use super::matches::{self, Fetch, Match, most_rows};
use super::page::{Page, Position, Section};
use super::symbol::{self, Named};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::ReplyLimit;
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::read::notes::info;
use crate::reply::{Budget, LineRange, MAX_REPLY_BYTES, Next, Reply};
use crate::source::{Span, Text, Window};
use crate::tools::spec::Context;

/// The percentage of the budget that a first page's outline can claim from the content.
const OUTLINE_SHARE: usize = 15;

/// Where whole lines fill less than this percentage of a page, the line after them is cut to fill it.
const LEAST_FILL: usize = 80;

/// What a call asks of each file.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub range: LineRange,
    pub column: usize,
    pub symbol: Option<&'a str>,
    pub pattern: Option<&'a Regex>,
    pub context: usize,
    pub line_numbers: bool,
}

pub(crate) struct Reading<'a> {
    pub cx: &'a Context,
    pub request: Request<'a>,
    pub path: &'a RelPath,
    pub text: &'a Text,
    /// None for a range that is the caller's own window.
    pub budget: Option<Budget>,
    /// The call that goes on from a position, where the page is a reply by itself.
    pub next: &'a dyn Fn(Position) -> Option<Next>,
}

/// Lines that were fetched, of which a page shows the first.
struct Lines<'a> {
    window: Window,
    spans: &'a [Span],
    /// The name of each span, for a read by symbol.
    names: &'a [String],
    /// Whether the call wants lines after the last span too.
    goes_on_at: Option<usize>,
}

impl Reading<'_> {
    pub fn page(&self) -> Result<Page> {
        let Request {
            range,
            column,
            symbol,
            pattern,
            ..
        } = self.request;
        let named = symbol
            .map(|symbol| symbol::find(self.cx, self.path, self.text, symbol, range))
            .transpose()?;
        match (pattern, named) {
            (Some(pattern), Some(named)) => self.matching_lines(pattern, &named.spans),
            (Some(pattern), None) => self.matching_lines(pattern, &[range.start()..=range.end()]),
            (None, Some(named)) => self.symbol(&named),
            (None, None) if range.is_explicit() || column > 1 => self.range(),
            (None, None) => self.first_page(),
        }
    }

    fn range(&self) -> Result<Page> {
        let spans = [self.request.range.start()..=self.request.range.end()];
        let lines = self.fetch(&spans, &[], None)?;
        let last = *self.request.range.within(lines.window.total_lines)?.end();
        Ok(self.fit(&lines, self.budget, |page| {
            page.info = page.rest.map(|rest| {
                cut_note(
                    rest,
                    format!("{} to go", count(last + 1 - rest.line, "line")),
                )
            });
        }))
    }

    fn first_page(&self) -> Result<Page> {
        let cap = self.cx.options().max_read_lines;
        let spans = [1..=cap];
        let lines = self.fetch(&spans, &[], Some(cap.saturating_add(1)))?;
        let mut whole =
            (!lines.window.overflowed).then(|| self.first_bytes(&lines, lines.window.text.len()));
        let budget = self.budget.unwrap_or_else(unlimited);
        if let Some(whole) =
            whole.take_if(|whole| whole.rest.is_none() && budget.fits(&whole.text()))
        {
            return Ok(whole);
        }
        let catalog = self
            .cx
            .outlines()
            .of_text(self.path, self.text)
            .map(|(_, outline)| Catalog::new(outline));
        let total = catalog
            .as_ref()
            .map_or(0, |catalog| catalog.definitions().len());
        let describe = |page: &mut Page, listed: &[Listed]| {
            let overview = match &catalog {
                Err(reason) => {
                    format!("No code definitions were found, so there is no outline: {reason}.")
                }
                Ok(_) if total == 0 => {
                    "No code definitions were found, so there is no outline.".to_owned()
                }
                Ok(_) if listed.is_empty() => {
                    "list_code_definition_names gives the outline.".to_owned()
                }
                Ok(_) => "Code definitions are provided for a high-level overview.".to_owned(),
            };
            let shortening = catalog::shortening(listed, total).filter(|_| !listed.is_empty());
            page.info = info([
                Some(format!(
                    "File truncated. Showing first {} of {} lines.",
                    page.end_line, page.total_lines
                )),
                Some(overview),
                shortening.map(|shown| {
                    format!("They are {shown}; list_code_definition_names gives more.")
                }),
                page.rest.and_then(column_note),
            ]);
            page.definitions = Some(listed.to_vec());
        };
        let with_outline =
            |listed: &[Listed]| self.fit(&lines, Some(budget), |page| describe(page, listed));
        let Some(catalog) = catalog.as_ref().ok().filter(|_| total > 0) else {
            return Ok(with_outline(&[]));
        };

        if let Some(mut page) = whole.filter(|page| page.rest.is_some() && may_fit(total, budget)) {
            describe(
                &mut page,
                &catalog.list(&catalog.select(Detail::FULL), Detail::FULL),
            );
            if budget.fits(&page.text()) {
                return Ok(page);
            }
        }
        let bare = self.fit(&lines, Some(budget), |page| describe(page, &[]));
        let left = budget.less(budget.cost(&bare.text()) + NOTES_COST).room();
        let share = left.max((budget.room() * OUTLINE_SHARE).div_ceil(100));
        let outlined = with_outline(&catalog.fit(budget.less(budget.room() - share)));
        // In the smallest budgets the outline would leave no room for content.
        Ok(if budget.fits(&outlined.text()) {
            outlined
        } else {
            bare
        })
    }

    fn symbol(&self, named: &Named) -> Result<Page> {
        // The list of matches takes a quarter of the budget at most; those after it come on the next page.
        let catalog = Catalog::new(named.outline.clone());
        let listed = |shown: usize| catalog.list(&named.indexes[..shown], Detail::NAMES);
        let shown = self.budget.map_or(named.spans.len(), |budget| {
            let quarter = budget.less(budget.room() - budget.room() / 4);
            quarter
                .largest(named.spans.len(), |shown| catalog::text(&listed(shown)))
                .max(1)
        });
        let lines = self.fetch(
            &named.spans[..shown],
            &named.names,
            named.spans.get(shown).map(|span| *span.start()),
        )?;
        let is_ambiguous = named.total > 1;
        let definitions = is_ambiguous.then(|| listed(shown));
        Ok(self.fit(&lines, self.budget, |page| {
            page.definitions = definitions.clone();
            page.headings_suffice = page.rest.is_none();
            page.info = page.rest.map(|rest| {
                let left = named
                    .spans
                    .iter()
                    .map(|span| (span.end() + 1).saturating_sub(rest.line.max(*span.start())));
                let note = cut_note(rest, format!("{} to go", count(left.sum(), "line")));
                if is_ambiguous {
                    format!("{note} {} definitions match.", named.total)
                } else {
                    note
                }
            });
        }))
    }

    fn matching_lines(&self, pattern: &Regex, spans: &[Span]) -> Result<Page> {
        let (control, budget) = (&self.cx.control, self.budget.unwrap_or_else(unlimited));
        let all = spans.first().map_or(1, |span| *span.start())
            ..=spans.last().map_or(0, |span| *span.end());
        let (mut hits, mut total) = (Vec::new(), 0);
        let total_lines = self.text.search(pattern, &all, control, |hit| {
            if spans[spans.partition_point(|span| *span.end() < hit.line)].contains(&hit.line) {
                total += 1;
                hits.extend((hits.len() < most_rows(budget)).then_some(hit));
            }
        })?;
        self.request.range.within(total_lines)?;
        let reply_of = |shown: Vec<Match>, note| {
            let last = shown
                .last()
                .filter(|_| shown.len() < total)
                .map(Match::last_line);
            let rest = last.map(|last| Position {
                line: last + 1,
                column: 1,
            });
            let mut content = String::new();
            matches::write(&mut content, &shown, self.request.context);
            Page {
                start_line: *all.start(),
                end_line: last.unwrap_or(total_lines.min(*all.end())),
                content,
                total_matches: Some(total),
                info: info([
                    rest.map(|_| format!("Showing the first {} of {total} matches.", shown.len())),
                    note,
                ]),
                ..self.blank(total_lines, rest)
            }
        };
        let fetch = Fetch::new(self.cx, budget, self.request.context);
        fetch.page(
            total,
            |fetch| fetch.found(self.path, self.text, &hits, spans),
            reply_of,
        )
    }

    fn fetch<'a>(
        &self,
        spans: &'a [Span],
        names: &'a [String],
        goes_on_at: Option<usize>,
    ) -> Result<Lines<'a>> {
        let max_bytes = self
            .budget
            .map_or(MAX_REPLY_BYTES, |budget| budget.most_bytes());
        let window = self
            .text
            .window(spans, self.column(spans), max_bytes, &self.cx.control)?;
        if window.overflowed && self.budget.is_none() {
            return Err(too_large());
        }
        let goes_on_at = goes_on_at.filter(|line| *line <= window.total_lines);
        Ok(Lines {
            window,
            spans,
            names,
            goes_on_at,
        })
    }

    /// The column counts in the range's first line only, which a symbol may begin after.
    fn column(&self, spans: &[Span]) -> usize {
        if *spans[0].start() == self.request.range.start() {
            self.request.column
        } else {
            1
        }
    }

    /// The page with as much of `lines` as fits, once `annotate` has added its notes.
    fn fit(&self, lines: &Lines, budget: Option<Budget>, annotate: impl Fn(&mut Page)) -> Page {
        let text = lines.window.text.as_str();
        let page = |bytes: usize| {
            let mut page = self.first_bytes(lines, bytes);
            annotate(&mut page);
            page
        };
        let Some(budget) = budget else {
            return page(text.len());
        };
        let newlines = || memchr_iter(b'\n', text.as_bytes());
        let line_end = |count: usize| match count {
            0 => 0,
            _ => newlines()
                .nth(count - 1)
                .map_or(text.len(), |newline| newline + 1),
        };
        let has_last = !text.is_empty() && !text.ends_with('\n') && !lines.window.overflowed;
        let whole = line_end(
            budget.largest(newlines().count() + usize::from(has_last), |count| {
                page(line_end(count)).text()
            }),
        );
        let fitted = page(whole);
        if whole == text.len()
            || (whole > 0 && budget.cost(&fitted.text()) * 100 >= budget.room() * LEAST_FILL)
        {
            return fitted;
        }
        let line = &text[whole..];
        let line = &line[..memchr(b'\n', line.as_bytes()).unwrap_or(line.len())];
        let cut = |bytes: usize| page(whole + line.floor_char_boundary(bytes));
        match line.floor_char_boundary(
            budget.largest(line.len().saturating_sub(1), |bytes| cut(bytes).text()),
        ) {
            0 if whole > 0 => fitted,
            0 => page(text.ceil_char_boundary(1)),
            bytes => cut(bytes),
        }
    }

    /// The page that shows the first `bytes` of `lines`, with no notes.
    fn first_bytes(&self, lines: &Lines, bytes: usize) -> Page {
        let Lines {
            window,
            spans,
            names,
            ..
        } = lines;
        let column = self.column(spans);
        let (mut content, mut sections) = (String::new(), Vec::new());
        let mut after = Position {
            line: *spans[0].start(),
            column,
        };
        for (index, &(start_line, from)) in window.starts.iter().enumerate() {
            if index > 0 && from >= bytes {
                after = if from == bytes {
                    Position {
                        line: start_line,
                        column: 1,
                    }
                } else {
                    after
                };
                break;
            }
            let text = &window.text[from..window
                .starts
                .get(index + 1)
                .map_or(bytes, |(_, end)| bytes.min(*end))];
            let newlines = memchr_iter(b'\n', text.as_bytes()).count();
            let open = &text[text.rfind('\n').map_or(0, |newline| newline + 1)..];
            let before = if index == 0 && newlines == 0 {
                column
            } else {
                1
            };
            after = Position {
                line: start_line + newlines,
                column: before + open.chars().count(),
            };
            let length = content.len();
            if self.request.line_numbers {
                (start_line..)
                    .zip(text.split_inclusive('\n'))
                    .for_each(|(number, line)| content.extend([&number.to_string(), ":", line]));
            } else {
                content.push_str(text);
            }
            let end_line = after.line - usize::from(open.is_empty());
            sections.push(Section {
                symbol: names
                    .get(index)
                    .filter(|name| Some(name.as_str()) != self.request.symbol)
                    .cloned(),
                start_line,
                end_line,
                bytes: content.len() - length,
            });
        }
        let is_cut = bytes < window.text.len() || window.overflowed;
        let rest = if is_cut {
            Some(after)
        } else {
            lines.goes_on_at.map(|line| Position { line, column: 1 })
        };
        Page {
            start_line: *spans[0].start(),
            start_column: (column > 1).then_some(column),
            end_line: sections.last().map_or(0, |section| section.end_line),
            content,
            sections,
            ..self.blank(window.total_lines, rest)
        }
    }

    fn blank(&self, total_lines: usize, rest: Option<Position>) -> Page {
        let (path, encoding) = (self.path.clone(), self.text.encoding());
        Page {
            path,
            total_lines,
            encoding,
            next: rest.and_then(self.next),
            rest,
            ..Page::default()
        }
    }
}

/// What the notes on an outline add to those of a page without one.
const NOTES_COST: usize = 25;

fn cut_note(rest: Position, left: String) -> String {
    let column = column_note(rest)
        .map(|note| format!(" {note}"))
        .unwrap_or_default();
    format!("Cut to fit the budget, with {left}.{column}")
}

fn column_note(rest: Position) -> Option<String> {
    (rest.column > 1).then(|| {
        format!(
            "Line {} stops after {}.",
            rest.line,
            count(rest.column - 1, "character")
        )
    })
}

fn unlimited() -> Budget {
    Budget::new(usize::MAX, ReplyLimit::default())
}

pub(crate) fn too_large() -> Error {
    ErrorKind::TooLarge.error(
        "The range passes the limit of 16 MiB for a reply.",
        "Add `max_tokens` to get it in pages.",
    )
}
