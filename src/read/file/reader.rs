//! Selects what one text file gives to a read: a range, a first page, some definitions, or the lines that match.

use super::lines::{FileReader, cut_note};
use super::page::FilePage;
use super::related::{MOST_LISTED, Related};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::message::message;
use crate::base::wording::some_of;
use crate::read::references::callees;
use crate::read::search::matches::{self, Match, MatchFetcher, most_rows};
use crate::read::symbol::{self, NamedSpans};
use crate::reply::{Budget, LineRange, Page, Position};
use crate::source::Span;

/// The lines given on each side of one that no definition holds.
const LINES_AROUND: usize = 20;

impl FileReader<'_> {
    pub(super) fn page(&self) -> Result<Page<FilePage>> {
        // The lines leave a share of the budget for each list that follows them.
        let leaving = |fifths: usize| {
            let budget = self
                .budget
                .map(|budget| budget.less(budget.room() * fifths / 5));
            Self { budget, ..*self }
        };
        if self.request.related {
            let page = leaving(2).selected_lines()?;
            return self.with_related(leaving(1).with_calls(page));
        }
        if self.request.calls {
            return Ok(self.with_calls(leaving(1).selected_lines()?));
        }
        self.selected_lines()
    }

    fn with_related(&self, page: Page<FilePage>) -> Result<Page<FilePage>> {
        let Some(named) = self.named()? else {
            return Ok(page.note(message!(
                "`related` needs a definition: give `symbol`, or a `line` inside one."
            )));
        };
        let Some(mut related) = Related::of(self.workspace, self.path, self.text, &named)? else {
            return Ok(page.note("Its uses are not known, since it is not code."));
        };
        let callees = page.body.calls.as_deref().unwrap_or_default();
        related.add_helpers(self.workspace, self.path, callees);
        let page_of = |most: usize| {
            let mut page = page.clone();
            page.body.related = Some(Box::new(related.shortened(most)));
            if related.is_partial {
                return page.note(message!(
                    "Only the nearest files were searched; <find_references> searches all."
                ));
            }
            page
        };
        let budget = self.budget.unwrap_or_else(Budget::unlimited);
        Ok(page_of(
            budget.largest(MOST_LISTED, |most| page_of(most).text()),
        ))
    }

    fn with_calls(&self, page: Page<FilePage>) -> Page<FilePage> {
        let Some((mut calls, unsure)) =
            callees(self.workspace, self.path, self.text, &page.body.spans())
        else {
            return page.note("Its calls are not known, since it has no syntax tree.");
        };
        calls.sort_by(|a, b| a.path.cmp(&b.path));
        let budget = self.budget.unwrap_or_else(Budget::unlimited);
        budget.fill(calls.len(), |shown| {
            let mut page = page.clone();
            page.body.calls = Some(calls[..shown].to_vec());
            if shown < calls.len() {
                page = page.note(format!("{shown} of {} calls are shown.", calls.len()));
            }
            if !unsure.is_empty() {
                page = page.note(format!(
                    "Calls whose target the text does not show: {}.",
                    some_of(unsure.iter())
                ));
            }
            page
        })
    }

    /// The definitions that the call names, by a symbol or by a line inside one.
    fn named(&self) -> Result<Option<NamedSpans>> {
        let range = self.request.range;
        match (self.request.symbol, self.request.line) {
            (Some(symbol), _) => {
                symbol::find(self.workspace, self.path, self.text, symbol, range).map(Some)
            }
            (None, Some(line)) => Ok(symbol::around(
                self.workspace,
                self.path,
                self.text,
                line,
                range,
            )),
            (None, None) => Ok(None),
        }
    }

    fn selected_lines(&self) -> Result<Page<FilePage>> {
        if let Some(named) = self.named()? {
            return self.within(&named);
        }
        if let Some(line) = self.request.line {
            return self.lines_around(line);
        }
        let range = self.request.range;
        match self.request.pattern {
            Some(pattern) => self.matching_lines(pattern, &[range.start()..=range.end()]),
            None if self.request.is_for_whole_file() => self.first_page(),
            None => self.range(),
        }
    }

    fn within(&self, named: &NamedSpans) -> Result<Page<FilePage>> {
        match self.request.pattern {
            Some(pattern) => self.matching_lines(pattern, &named.spans),
            None => self.definitions(named),
        }
    }

    fn lines_around(&self, line: usize) -> Result<Page<FilePage>> {
        let start = line
            .saturating_sub(LINES_AROUND)
            .max(self.request.range.start());
        let mut reader = *self;
        reader.request.range =
            LineRange::new(Some(start), Some(line.saturating_add(LINES_AROUND)))?;
        reader.request.line = None;
        // The window may begin inside the file although the line itself is past its end.
        let only_line = [line..=line];
        let total_lines = self.fetch(&only_line, &[], None)?.window.total_lines;
        LineRange::new(Some(line), None)?.within(total_lines)?;
        let page = reader.selected_lines()?;
        Ok(page.note(format!("No definition holds line {line}.")))
    }

    fn range(&self) -> Result<Page<FilePage>> {
        let range = self.request.range;
        let lines = self.fetch(&[range.start()..=range.end()], &[], None)?;
        let last_line = *range.within(lines.window.total_lines)?.end();
        Ok(self.fit(&lines, self.budget, |page| match page.body.rest {
            Some(rest) => page.note(cut_note(rest, last_line + 1 - rest.line)),
            None => page,
        }))
    }

    fn matching_lines(&self, pattern: &Matcher, spans: &[Span]) -> Result<Page<FilePage>> {
        let budget = self.budget.unwrap_or_else(Budget::unlimited);
        let first_line = spans.first().map_or(1, |span| *span.start());
        let last_line = spans.last().map_or(0, |span| *span.end());
        let mut hits = Vec::new();
        let mut total = 0;
        let total_lines = self.text.search(
            pattern,
            &(first_line..=last_line),
            &self.workspace.control,
            |hit| {
                let span = &spans[spans.partition_point(|span| *span.end() < hit.line)];
                if span.contains(&hit.line) {
                    total += 1;
                    if hits.len() < most_rows(budget) {
                        hits.push(hit);
                    }
                }
            },
        )?;
        self.request.range.within(total_lines)?;
        let page_of = |shown: Vec<Match>| {
            let mut body = FilePage {
                start_line: first_line,
                end_line: total_lines.min(last_line),
                total_matches: Some(total),
                total_lines,
                ..self.blank()
            };
            matches::write(&mut body.content, &shown, self.request.context);
            match shown.last() {
                Some(last) if shown.len() < total => {
                    body.end_line = last.last_line();
                    body.rest = Some(Position::line(body.end_line + 1));
                    self.page_of(body).note(format!(
                        "Showing the first {} of {total} matches.",
                        shown.len()
                    ))
                }
                _ => self.page_of(body),
            }
        };
        let fetcher = MatchFetcher::new(self.workspace, budget, self.request.context);
        fetcher.page(
            total,
            |fetcher| fetcher.fetch(self.path, self.text, &hits, spans),
            page_of,
        )
    }
}
