//! A page with a pattern: as many of the regions around its matches as fit, and a tally of the matches.

use bstr::ByteSlice;

use super::collector::DiffSearch;
use super::frame::{DiffPage, PageFrame};
use super::regions::{EXCERPT_BYTES, RegionRow, render};
use crate::base::message::message;
use crate::reply::{Page, Position};
use crate::review::notes::not_utf8;

/// Up to this many, the tally gives each match's line.
const NAMED_MATCHES: usize = 8;

impl DiffSearch {
    /// The page with the most rows that fit. Long lines are cut around their matches before any row is left out.
    pub fn select(&self, frame: &PageFrame) -> Page<DiffPage> {
        let page = |rows: usize, width: usize| self.page(frame, rows, width);
        let Some(budget) = frame.limits.budget else {
            return page(self.rows.len(), usize::MAX);
        };
        let under_cap =
            |rows: usize| render(&self.rows[..rows], 0).lines().count() <= frame.limits.lines;
        if !self.overflowed && under_cap(self.rows.len()) {
            let wholes = [usize::MAX, EXCERPT_BYTES].into_iter();
            if let Some(whole) =
                budget.first_fitting(wholes.map(|width| page(self.rows.len(), width)))
            {
                return whole;
            }
        }
        let counts: Vec<usize> = (1..self.rows.len()).collect();
        let most = counts.partition_point(|rows| under_cap(*rows));
        let most = budget.largest(most, |rows| page(rows, EXCERPT_BYTES).text());
        // The next page sees nothing above its first line, so it best begins at a match or at a region's start.
        let is_seam = |at: &usize| {
            self.rows[*at].hit.is_some() || self.rows[*at].number > self.rows[at - 1].number + 1
        };
        let rows = (1..=most)
            .rev()
            .find(is_seam)
            .unwrap_or(most)
            .max(1)
            .min(self.rows.len());
        if budget.fits(&page(rows, EXCERPT_BYTES).text()) {
            return page(rows, EXCERPT_BYTES);
        }
        budget.fill(EXCERPT_BYTES, |width| page(rows, width))
    }

    /// The page of the first `count` rows, with lines of at most `width` bytes.
    fn page(&self, frame: &PageFrame, count: usize, width: usize) -> Page<DiffPage> {
        let shown = &self.rows[..count];
        let end_line = match (self.rows.get(count), shown.last()) {
            (Some(next), _) => next.number - 1,
            (None, Some(row)) if self.overflowed => row.number,
            _ => frame.last,
        };
        let hits: Vec<_> = shown
            .iter()
            .filter(|row| row.hit.is_some())
            .map(|row| format!("#{}", row.number))
            .collect();
        let tally = match hits.len() {
            _ if self.matches == 0 => match self.passed_over {
                Some((number, start)) => {
                    format!(
                        "No line matches, except for git's own, first the {start} at #{number}."
                    )
                }
                None => "No line matches.".to_owned(),
            },
            shown if shown < self.matches => format!("{shown} of {} matches.", self.matches),
            1..=NAMED_MATCHES => format!("Matches at {}.", hits.join(" ")),
            _ => format!(
                "{} matches, {} to {}.",
                self.matches,
                hits[0],
                hits[hits.len() - 1]
            ),
        };
        let is_long = |row: &&RegionRow| row.shortened || row.text.len().saturating_sub(1) > width;
        let cut = shown.iter().find(is_long).map(|RegionRow { number, .. }| {
            message!(
                "Lines are cut at …, first #{}; without `pattern` they come whole.",
                number
            )
        });
        let has_invalid = shown.iter().any(|row| !row.text.is_utf8());
        let notes = [Some(tally.into()), cut, has_invalid.then(not_utf8)];
        frame.page(render(shown, width), Position::line(end_line + 1), notes)
    }
}
