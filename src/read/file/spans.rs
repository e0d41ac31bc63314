//! A read of definitions, by name or by a line inside one. In a brief reply, a very long one gives only its useful parts.

use super::lines::{FileReader, cut_note};
use super::page::FilePage;
use crate::base::error::Result;
use crate::base::message::{call, message};
use crate::read::listing::catalog::{self, Catalog, Detail};
use crate::read::symbol::NamedSpans;
use crate::reply::{Page, Position};
use crate::source::Span;

/// A class up to this size is read whole. Outlining a smaller one costs more in further reads than it saves.
const MAX_WHOLE_CLASS_TOKENS: usize = 6000;

/// A function up to this length is read whole, even where the caller asks about one of its lines.
const MAX_WHOLE_FUNCTION_LINES: usize = 200;

/// Of a longer function, so many lines are given from its name on, and so many on each side of the line.
const HEAD_LINES: usize = 10;
const WINDOW_LINES: usize = 40;

impl FileReader<'_> {
    pub(super) fn definitions(&self, named: &NamedSpans) -> Result<Page<FilePage>> {
        if let Some(page) = self.head_and_window(named)? {
            return Ok(page);
        }
        let whole = self.whole_definitions(named)?;
        Ok(self.head_and_members(named, &whole)?.unwrap_or(whole))
    }

    fn whole_definitions(&self, named: &NamedSpans) -> Result<Page<FilePage>> {
        let catalog = Catalog::new(named.outline.clone());
        let rows = |count: usize| catalog.list(&named.indexes[..count], Detail::NAMES);
        // The list of matches takes a quarter of the budget at most; those after it come on the next page.
        let mut listed = named.spans.len();
        if let Some(budget) = self.budget {
            let quarter = budget.at_most(budget.room() / 4);
            listed = quarter
                .largest(listed, |count| catalog::text(&rows(count)))
                .max(1);
        }
        let goes_on_at = named.spans.get(listed).map(|span| *span.start());
        let lines = self.fetch(&named.spans[..listed], &named.names, goes_on_at)?;
        let matching = (named.total > 1).then(|| rows(listed));
        Ok(self.fit(&lines, self.budget, |mut page| {
            page.body.definitions = matching.clone();
            page.body.headings_suffice = page.body.rest.is_none();
            let Some(rest) = page.body.rest else {
                return page;
            };
            let lines_left =
                |span: &Span| (span.end() + 1).saturating_sub(rest.line.max(*span.start()));
            page = page.note(cut_note(rest, named.spans.iter().map(lines_left).sum()));
            if named.total > 1 {
                page = page.note(format!("{} definitions match.", named.total));
            }
            page
        }))
    }

    /// In a brief reply, a line of a very long function gives the function's head and the lines around that one.
    fn head_and_window(&self, named: &NamedSpans) -> Result<Option<Page<FilePage>>> {
        let (Some(line), None) = (self.request.line, self.request.symbol) else {
            return Ok(None);
        };
        let function = &named.outline.definitions()[named.indexes[0]];
        let is_very_long =
            function.is_callable() && function.line_count() > MAX_WHOLE_FUNCTION_LINES;
        if !is_very_long || self.brief.is_none() || self.request.range.is_explicit() {
            return Ok(None);
        }
        let head = function.line..=(function.line + HEAD_LINES - 1).min(function.end_line);
        let window_start = line.saturating_sub(WINDOW_LINES).max(function.start_line);
        let window_end = (line + WINDOW_LINES).min(function.end_line);
        let spans = if window_start <= head.end() + 1 {
            vec![window_start.min(function.line)..=window_end.max(*head.end())]
        } else {
            vec![head, window_start..=window_end]
        };
        let lines = self.fetch(&spans, &named.names, None)?;
        let whole = call("read_file")
            .with("path", self.path)
            .with("start_line", function.start_line)
            .with("end_line", function.end_line);
        let note = message!(
            "It has {} lines, so this is its head and the part around line {}. {} gives all.",
            function.line_count(),
            line,
            whole
        );
        let page = self.fit(&lines, self.budget, |page| page.note(note.clone()));
        // A page that was cut goes on to the function's end, so it must be a part of the whole read.
        Ok(page.body.rest.is_none().then_some(page))
    }

    /// In a brief reply, a long class or module gives its lines up to the first member, and an outline of the rest.
    fn head_and_members(
        &self,
        named: &NamedSpans,
        whole: &Page<FilePage>,
    ) -> Result<Option<Page<FilePage>>> {
        let (Some(pager), Some(brief), &[index]) = (self.pager, self.brief, &named.indexes[..])
        else {
            return Ok(None);
        };
        let all = named.outline.definitions();
        let class = &all[index];
        let is_short = whole.body.rest.is_none()
            && pager
                .budget
                .at_most(MAX_WHOLE_CLASS_TOKENS)
                .fits(&whole.text());
        if is_short || class.is_callable() || self.request.range.is_explicit() {
            return Ok(None);
        }
        let inside = (index + 1..all.len()).take_while(|at| all[*at].depth > class.depth);
        let members: Vec<_> = inside.filter(|at| all[*at].parent == Some(index)).collect();
        let Some(&first_member) = members.first() else {
            return Ok(None);
        };
        let head_end = (all[first_member].start_line - 1).max(class.line);
        let lines = self.fetch(&[class.start_line..=head_end], &named.names, None)?;
        let head = self.fit(&lines, Some(brief.at_most(brief.room() / 3)), |page| page);
        let catalog = Catalog::new(named.outline.clone());
        let page_of = |shown: usize, detail: Detail| {
            let indexes = [&[index], &members[..shown]].concat();
            let body = FilePage {
                definitions: Some(catalog.list(&indexes, detail)),
                ..head.body.clone()
            };
            let note = message!(
                "It is long, so this is its head, and {} of its {} members. Read one as `symbol`.",
                shown,
                members.len()
            );
            pager.before_whole(Page::new(body).note(note), Position::line(class.start_line))
        };
        let with_signatures = page_of(members.len(), Detail::FULL);
        if brief.fits(&with_signatures.text()) {
            return Ok(Some(with_signatures));
        }
        Ok(Some(brief.fill(members.len(), |shown| {
            page_of(shown, Detail::NAMES)
        })))
    }
}
