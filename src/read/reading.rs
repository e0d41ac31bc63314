//! Selects what one file gives to a read: a range, a first page with its outline, a symbol, or matching lines.

use super::catalog::{self, Catalog, Detail, OutlineRow, may_fit};
use super::matches::{self, Fetch, Match, most_rows};
use super::notes::too_large;
use super::page::{FilePage, PagePart};
use super::references::callees;
use super::symbol::{self, NamedSpans};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::options::ReplyLimit;
use crate::base::path::RelPath;
use crate::base::wording::{count, some_of};
use crate::reply::{Budget, LineRange, Lines, MAX_REPLY_BYTES, Page, Pager, Position};
use crate::source::{Around, Span, Text, Window, Workspace};

/// The percentage of the budget that a first page's outline can claim from the content.
const OUTLINE_SHARE: usize = 15;

/// Where whole lines leave more than this percentage of a page unused, the line after them is cut to fill it.
const MOST_SLACK: usize = 20;
/// Outlining less costs more in further reads than it saves.
const MAX_WHOLE_CLASS_TOKENS: usize = 6000;
/// The lines given on each side of one that no definition holds.
const LINES_AROUND: usize = 20;

/// What a call asks of each file.
#[derive(Clone, Copy)]
pub(crate) struct ReadRequest<'a> {
    pub range: LineRange,
    pub column: usize,
    pub symbol: Option<&'a str>,
    /// Asks for the definition around this line.
    pub line: Option<usize>,
    pub pattern: Option<&'a Matcher>,
    pub context: Around,
    pub line_numbers: bool,
    pub calls: bool,
}

pub(crate) struct FileReader<'a> {
    pub workspace: &'a Workspace,
    pub request: ReadRequest<'a>,
    pub path: &'a RelPath,
    pub text: &'a Text,
    /// None for a range that is the caller's own window.
    pub budget: Option<Budget>,
    /// None for one of several files, which have one `next` between them.
    pub pager: Option<&'a Pager<'a, Position>>,
}

/// Lines that were fetched, of which a page shows the first.
struct Fetched<'a> {
    window: Window,
    spans: &'a [Span],
    /// The name of each span, for a read by symbol.
    names: &'a [String],
    /// Whether the call wants lines after the last span too.
    goes_on_at: Option<usize>,
}

impl FileReader<'_> {
    pub fn page(&self) -> Result<Page<FilePage>> {
        if !self.request.calls {
            return self.lines();
        }
        let budget = self.budget.map(|budget| budget.less(budget.room() / 5));
        let page = Self { budget, ..*self }.lines()?;
        let spans: Vec<_> = page
            .body
            .sections
            .iter()
            .map(|section| section.start_line..=section.end_line)
            .collect();
        let Some((mut all, unsure)) = callees(self.workspace, self.path, self.text, &spans) else {
            return Ok(
                page.note("Its calls are not known, since it has no syntax tree.".to_owned())
            );
        };
        all.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(self
            .budget
            .unwrap_or_else(unlimited)
            .fill(all.len(), |shown| {
                let mut page = page.clone();
                page.body.calls = Some(all[..shown].to_vec());
                page.note(
                    (shown < all.len())
                        .then(|| format!("{shown} of {} calls are shown.", all.len())),
                )
                .note((!unsure.is_empty()).then(|| {
                    format!(
                        "Calls whose target the text does not show: {}.",
                        some_of(unsure.iter())
                    )
                }))
            }))
    }

    fn lines(&self) -> Result<Page<FilePage>> {
        let ReadRequest {
            range,
            column,
            symbol,
            pattern,
            ..
        } = self.request;
        let named = symbol
            .map(|symbol| symbol::find(self.workspace, self.path, self.text, symbol, range))
            .transpose()?;
        let Some(line) = self.request.line.filter(|_| named.is_none()) else {
            return self.select(pattern, named, column);
        };
        match symbol::around(self.workspace, self.path, self.text, line, range) {
            Some(named) => self.select(pattern, Some(named), column),
            None => {
                let start = line.saturating_sub(LINES_AROUND).max(range.start());
                let request = ReadRequest {
                    range: LineRange::new(Some(start), Some(line + LINES_AROUND))?,
                    line: None,
                    ..self.request
                };
                let page = Self { request, ..*self }.lines()?;
                LineRange::new(Some(line), None)?.within(page.body.total_lines)?;
                Ok(page.note(format!("No definition holds line {line}.")))
            }
        }
    }

    fn select(
        &self,
        pattern: Option<&Matcher>,
        named: Option<NamedSpans>,
        column: usize,
    ) -> Result<Page<FilePage>> {
        let range = self.request.range;
        match (pattern, named) {
            (Some(pattern), Some(named)) => self.matching_lines(pattern, &named.spans),
            (Some(pattern), None) => self.matching_lines(pattern, &[range.start()..=range.end()]),
            (None, Some(named)) => {
                let whole = self.symbol(&named)?;
                Ok(self.head_and_members(&named, &whole)?.unwrap_or(whole))
            }
            (None, None) if range.is_explicit() || column > 1 => self.range(),
            (None, None) => self.first_page(),
        }
    }

    fn range(&self) -> Result<Page<FilePage>> {
        let spans = [self.request.range.start()..=self.request.range.end()];
        let lines = self.fetch(&spans, &[], None)?;
        let last = *self.request.range.within(lines.window.total_lines)?.end();
        Ok(self.fit(&lines, self.budget, |page| {
            let rest = page.body.rest;
            page.note(rest.map(|rest| cut_note(rest, last + 1 - rest.line)))
        }))
    }

    fn first_page(&self) -> Result<Page<FilePage>> {
        let cap = self.workspace.options().max_read_lines;
        let spans = [1..=cap];
        let lines = self.fetch(&spans, &[], Some(cap.saturating_add(1)))?;
        let mut whole =
            (!lines.window.overflowed).then(|| self.first_bytes(&lines, lines.window.text.len()));
        let budget = self.budget.unwrap_or_else(unlimited);
        if let Some(whole) =
            whole.take_if(|whole| whole.body.rest.is_none() && budget.fits(&whole.text()))
        {
            return Ok(whole);
        }
        let catalog = self
            .workspace
            .outlines()
            .of_text(self.path, self.text)
            .map(|(_, outline)| Catalog::new(outline));
        let total = catalog
            .as_ref()
            .map_or(0, |catalog| catalog.definitions().len());
        let describe = |mut page: Page<FilePage>, listed: &[OutlineRow]| {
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
            let (shown, all, rest) = (page.body.end_line, page.body.total_lines, page.body.rest);
            page.body.definitions = Some(listed.to_vec());
            page.note(format!(
                "File truncated. Showing first {shown} of {all} lines."
            ))
            .note(overview)
            .note(
                shortening.map(|shown| {
                    format!("They are {shown}; list_code_definition_names gives more.")
                }),
            )
            .note(rest.and_then(column_note))
        };
        let with_outline =
            |listed: &[OutlineRow]| self.fit(&lines, Some(budget), |page| describe(page, listed));
        let Some(catalog) = catalog.as_ref().ok().filter(|_| total > 0) else {
            return Ok(with_outline(&[]));
        };

        let is_capped = |page: &Page<FilePage>| page.body.rest.is_some() && may_fit(total, budget);
        let all = || catalog.list(&catalog.select(Detail::FULL), Detail::FULL);
        let capped = whole.filter(is_capped).map(|page| describe(page, &all()));
        if let Some(page) = budget.first_fitting(capped) {
            return Ok(page);
        }
        let bare = with_outline(&[]);
        let left = budget.less(budget.cost(&bare.text()) + NOTES_COST).room();
        let share = left.max((budget.room() * OUTLINE_SHARE).div_ceil(100));
        let outlined = with_outline(&catalog.fit(budget.at_most(share)));
        // In the smallest budgets the outline would leave no room for content.
        Ok(budget.first_fitting([outlined]).unwrap_or(bare))
    }

    fn symbol(&self, named: &NamedSpans) -> Result<Page<FilePage>> {
        // The list of matches takes a quarter of the budget at most; those after it come on the next page.
        let catalog = Catalog::new(named.outline.clone());
        let listed = |shown: usize| catalog.list(&named.indexes[..shown], Detail::NAMES);
        let shown = self.budget.map_or(named.spans.len(), |budget| {
            let quarter = budget.at_most(budget.room() / 4);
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
        Ok(self.fit(&lines, self.budget, |mut page| {
            page.body.definitions = definitions.clone();
            page.body.headings_suffice = page.body.rest.is_none();
            let Some(rest) = page.body.rest else {
                return page;
            };
            let left = |span: &Span| (span.end() + 1).saturating_sub(rest.line.max(*span.start()));
            page.note(cut_note(rest, named.spans.iter().map(left).sum()))
                .note(is_ambiguous.then(|| format!("{} definitions match.", named.total)))
        }))
    }

    /// In a brief reply, a long class or module gives its lines up to the first member, and an outline of the rest.
    fn head_and_members(
        &self,
        named: &NamedSpans,
        whole: &Page<FilePage>,
    ) -> Result<Option<Page<FilePage>>> {
        let ([index], [span], Some(pager)) = (&named.indexes[..], &named.spans[..], self.pager)
        else {
            return Ok(None);
        };
        let is_long = whole.body.rest.is_some()
            || !pager
                .budget
                .at_most(MAX_WHOLE_CLASS_TOKENS)
                .fits(&whole.text());
        let Some(brief) = pager
            .brief()
            .filter(|_| is_long && !self.request.range.is_explicit())
        else {
            return Ok(None);
        };
        let all = named.outline.definitions();
        let inside = (index + 1..all.len()).take_while(|at| all[*at].depth > all[*index].depth);
        let members: Vec<_> = inside
            .filter(|at| all[*at].parent == Some(*index))
            .collect();
        if members.is_empty() || matches!(all[*index].kind, "function" | "method" | "test") {
            return Ok(None);
        }
        let head = [*span.start()..=(all[members[0]].start_line - 1).max(all[*index].line)];
        let lines = self.fetch(&head, &named.names, None)?;
        let head = self.fit(&lines, Some(brief.at_most(brief.room() / 3)), |page| page);
        let catalog = Catalog::new(named.outline.clone());
        let page_of = |count: usize, detail: Detail| {
            let indexes = [&[*index], &members[..count]].concat();
            let body = FilePage {
                definitions: Some(catalog.list(&indexes, detail)),
                ..head.body.clone()
            };
            let note = format!(
                "It is long, so this is its head, and {count} of its {} members. Read one as `symbol`.",
                members.len()
            );
            pager.before_whole(Page::new(body).note(note), Position::line(*span.start()))
        };
        let full = brief.first_fitting([page_of(members.len(), Detail::FULL)]);
        Ok(Some(full.unwrap_or_else(|| {
            brief.fill(members.len(), |count| page_of(count, Detail::NAMES))
        })))
    }

    fn matching_lines(&self, pattern: &Matcher, spans: &[Span]) -> Result<Page<FilePage>> {
        let (control, budget) = (
            &self.workspace.control,
            self.budget.unwrap_or_else(unlimited),
        );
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
        let page_of = |shown: Vec<Match>| {
            let last = shown
                .last()
                .filter(|_| shown.len() < total)
                .map(Match::last_line);
            let rest = last.map(|last| Position::line(last + 1));
            let mut content = String::new();
            matches::write(&mut content, &shown, self.request.context);
            self.page_of(FilePage {
                start_line: *all.start(),
                end_line: last.unwrap_or(total_lines.min(*all.end())),
                content,
                total_matches: Some(total),
                total_lines,
                rest,
                ..self.blank()
            })
            .note(rest.map(|_| format!("Showing the first {} of {total} matches.", shown.len())))
        };
        let fetch = Fetch::new(self.workspace, budget, self.request.context);
        fetch.page(
            total,
            |fetch| fetch.found(self.path, self.text, &hits, spans),
            page_of,
        )
    }

    fn fetch<'a>(
        &self,
        spans: &'a [Span],
        names: &'a [String],
        goes_on_at: Option<usize>,
    ) -> Result<Fetched<'a>> {
        let max_bytes = self
            .budget
            .map_or(MAX_REPLY_BYTES, |budget| budget.most_bytes());
        let window = self.text.window(
            spans,
            self.column(spans),
            max_bytes,
            &self.workspace.control,
        )?;
        if window.overflowed && self.budget.is_none() {
            return Err(too_large());
        }
        let goes_on_at = goes_on_at.filter(|line| *line <= window.total_lines);
        Ok(Fetched {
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
    fn fit(
        &self,
        lines: &Fetched,
        budget: Option<Budget>,
        annotate: impl Fn(Page<FilePage>) -> Page<FilePage>,
    ) -> Page<FilePage> {
        let (text, is_cut) = (lines.window.text.as_str(), lines.window.overflowed);
        let page_of = |bytes: usize| annotate(self.first_bytes(lines, bytes));
        let Some(budget) = budget else {
            return page_of(text.len());
        };
        let slack = budget.room() * MOST_SLACK / 100;
        budget.fill_lines(
            Lines {
                text,
                is_cut,
                slack,
            },
            page_of,
        )
    }

    /// The page that shows the first `bytes` of `lines`, with no notes.
    fn first_bytes(&self, lines: &Fetched, bytes: usize) -> Page<FilePage> {
        let Fetched {
            window,
            spans,
            names,
            ..
        } = lines;
        let start = Position {
            line: *spans[0].start(),
            column: self.column(spans),
        };
        let (mut content, mut sections, mut after) = (String::new(), Vec::new(), start);
        for (index, &(start_line, from)) in window.starts.iter().enumerate() {
            if index > 0 && from <= bytes {
                after = Position::line(start_line);
            }
            if index > 0 && from >= bytes {
                break;
            }
            let end = window.starts.get(index + 1).map_or(bytes, |(_, end)| *end);
            let text = &window.text[from..end.min(bytes)];
            after = after.after(text);
            let length = content.len();
            if self.request.line_numbers {
                (start_line..)
                    .zip(text.split_inclusive('\n'))
                    .for_each(|(number, line)| content.extend([&number.to_string(), ":", line]));
            } else {
                content.push_str(text);
            }
            let end_line = after.line - usize::from(text.is_empty() || text.ends_with('\n'));
            sections.push(PagePart {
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
            lines.goes_on_at.map(Position::line)
        };
        self.page_of(FilePage {
            start_line: start.line,
            start_column: start.start_column(),
            end_line: sections.last().map_or(0, |section| section.end_line),
            total_lines: window.total_lines,
            content,
            sections,
            rest,
            ..self.blank()
        })
    }

    fn blank(&self) -> FilePage {
        FilePage {
            path: self.path.clone(),
            encoding: self.text.encoding(),
            encoding_guessed: self.text.encoding_is_guess(),
            ..FilePage::default()
        }
    }

    fn page_of(&self, body: FilePage) -> Page<FilePage> {
        match (self.pager, body.rest) {
            (Some(pager), rest) => pager.page(body, rest),
            (None, _) => Page::new(body),
        }
        .note(self.text.line_end_note())
    }
}

/// What the notes on an outline add to those of a page without one.
const NOTES_COST: usize = 25;

fn cut_note(rest: Position, lines_left: usize) -> String {
    let left = count(lines_left, "line");
    let column = column_note(rest)
        .map(|note| format!(" {note}"))
        .unwrap_or_default();
    format!("Cut to fit the budget, with {left} to go.{column}")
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
