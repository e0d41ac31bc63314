//! A read that names only a file. A long file gives its first lines, and an outline of all of it.

use super::lines::{FileReader, column_note};
use super::page::FilePage;
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::read::listing::catalog::{self, Catalog, Detail, OutlineRow, may_fit};
use crate::reply::{Budget, Page};
use crate::source::NoOutline;

/// The percentage of the budget that the outline can claim from the content.
const OUTLINE_SHARE: usize = 15;

/// What the notes on an outline add to those of a page without one.
const NOTES_COST: usize = 25;

impl FileReader<'_> {
    pub(super) fn first_page(&self) -> Result<Page<FilePage>> {
        let most_lines = self.workspace.options().max_read_lines;
        let budget = self.budget.unwrap_or_else(Budget::unlimited);
        let lines = self.fetch(&[1..=most_lines], &[], Some(most_lines.saturating_add(1)))?;
        let all_fetched = self.first_bytes(&lines, lines.window.text.len());
        if all_fetched.body.rest.is_none() && budget.fits(&all_fetched.text()) {
            return Ok(all_fetched);
        }

        let outlined = self.workspace.outlines().of_text(self.path, self.text);
        let catalog = outlined.map(|(_, outline)| Catalog::new(outline));
        let with_outline = |rows: &[OutlineRow]| {
            self.fit(&lines, Some(budget), |page| truncated(page, &catalog, rows))
        };
        let outline = match &catalog {
            Ok(outline) if !outline.definitions().is_empty() => outline,
            _ => return Ok(with_outline(&[])),
        };
        let stops_at_line_limit = !lines.window.overflowed && all_fetched.body.rest.is_some();
        if stops_at_line_limit && may_fit(outline.definitions().len(), budget) {
            let rows = outline.list(&outline.select(Detail::FULL), Detail::FULL);
            let page = truncated(all_fetched, &catalog, &rows);
            if budget.fits(&page.text()) {
                return Ok(page);
            }
        }
        let bare = with_outline(&[]);
        let left_over = budget.less(budget.cost(&bare.text()) + NOTES_COST).room();
        let share = left_over.max((budget.room() * OUTLINE_SHARE).div_ceil(100));
        let page = with_outline(&outline.fit(budget.at_most(share)));
        // In the smallest budgets the outline would leave no room for content.
        Ok(budget.first_fitting([page]).unwrap_or(bare))
    }
}

/// Adds `rows` of the file's outline to its first page, and the notice that it was truncated.
fn truncated(
    mut page: Page<FilePage>,
    catalog: &Result<Catalog, NoOutline>,
    rows: &[OutlineRow],
) -> Page<FilePage> {
    page.body.definitions = Some(rows.to_vec());
    let notice = format!(
        "File truncated. Showing first {} of {} lines.",
        page.body.end_line, page.body.total_lines
    );
    let cut_line = page.body.rest.and_then(column_note);
    page.note(notice)
        .note(about_outline(catalog, rows))
        .note(cut_line)
}

fn about_outline(catalog: &Result<Catalog, NoOutline>, rows: &[OutlineRow]) -> Message {
    let total = match catalog {
        Ok(catalog) => catalog.definitions().len(),
        Err(reason) => {
            return message!(
                "No code definitions were found, so there is no outline: {}.",
                reason
            );
        }
    };
    if total == 0 {
        return message!("No code definitions were found, so there is no outline.");
    }
    if rows.is_empty() {
        return message!("<list_code_definition_names> gives the outline.");
    }
    let mut about = message!("Code definitions are provided for a high-level overview.");
    if let Some(shown) = catalog::shortening(rows, total) {
        about.push_sentence(message!(
            "They are {}; <list_code_definition_names> gives more.",
            shown
        ));
    }
    about
}
