//! Reads a diff once for a pattern, and keeps the matching lines with their context, as many as a page could show.

use std::collections::VecDeque;
use std::rc::Rc;

use bstr::ByteSlice;

use super::frame::{Gauge, Limits};
use super::matcher::DiffMatcher;
use super::regions::{EXCERPT_BYTES, RegionFile, RegionRow};
use crate::base::error::Result;
use crate::patch::{DiffLine, LinePlace, OLD, hunk_heading};
use crate::reply::MAX_REPLY_BYTES;
use crate::review::notes::too_large;
use crate::review::scan::DiffScan;

/// How far a match may reach across two pieces of a very long line.
const OVERLAP_BYTES: usize = 4096;

/// What a pattern found in the window of a diff.
#[derive(Default)]
pub(super) struct DiffSearch {
    pub rows: Vec<RegionRow>,
    /// All the matches of the window, also those past `rows`.
    pub matches: usize,
    /// The first line of git's own that matched without being asked for: its number, and how it begins.
    pub passed_over: Option<(usize, &'static str)>,
    /// Whether `rows` stopped at more than a page can show.
    pub overflowed: bool,
}

impl DiffSearch {
    /// Reads `scan` to the end of the window. `context` is the number of lines to keep on each side of a match.
    pub fn collect(
        scan: &mut DiffScan,
        pattern: &str,
        context: usize,
        limits: Limits,
    ) -> Result<Self> {
        let mut collector = Collector::new(DiffMatcher::new(pattern)?, context, limits);
        loop {
            let line = scan.next_line()?;
            // A file's header is whole only at the line after it, even where the window ends inside it.
            if line != Some(DiffLine::FileHeader) {
                collector.end_header();
            }
            let is_past_window = scan.number() > limits.range.end();
            let is_inside = !is_past_window && scan.number() >= limits.range.start();
            match line {
                Some(DiffLine::FileHeader) => collector.take_header_line(scan, is_inside),
                None => return Ok(collector.found),
                Some(_) if is_past_window => return Ok(collector.found),
                Some(DiffLine::FileStart) => collector.take_header_line(scan, is_inside),
                Some(DiffLine::HunkHeader) => collector.take_hunk_header(scan, is_inside),
                Some(_) if !is_inside => {}
                Some(DiffLine::Remark) => collector.take_remark(scan),
                Some(DiffLine::Content(place)) => collector.take_content(scan, place)?,
            }
            collector.measure_new_rows()?;
        }
    }
}

struct Collector {
    matcher: DiffMatcher,
    context: usize,
    limits: Limits,
    found: DiffSearch,
    file: Rc<RegionFile>,
    /// The header that is being read, and the number of its first line that matched.
    next_file: RegionFile,
    header_hit: Option<usize>,
    /// What git put after the `@@` of the present hunk, while it is still true.
    heading: Rc<str>,
    /// The last lines that were not kept, which become context if a match follows.
    recent: VecDeque<RegionRow>,
    recent_bytes: usize,
    /// How many more lines are context of the last match.
    context_left: usize,
    gauge: Gauge,
    /// The least that the first `measured_rows` rows could take of a page.
    measured: String,
    measured_rows: usize,
    /// What the long lines among the rows would cost whole, until that passes the budget.
    cost_of_long_lines: usize,
}

impl Collector {
    fn new(matcher: DiffMatcher, context: usize, limits: Limits) -> Self {
        Self {
            matcher,
            context,
            limits,
            found: DiffSearch::default(),
            file: Rc::default(),
            next_file: RegionFile::default(),
            header_hit: None,
            heading: "".into(),
            recent: VecDeque::new(),
            recent_bytes: 0,
            context_left: 0,
            gauge: Gauge::new(limits.budget),
            measured: String::new(),
            measured_rows: 0,
            cost_of_long_lines: 0,
        }
    }

    fn row(&self, number: usize, text: Vec<u8>, hit: Option<usize>) -> RegionRow {
        RegionRow {
            number,
            file: self.file.clone(),
            place: None,
            heading: self.heading.clone(),
            text,
            hit,
            shortened: false,
        }
    }

    fn take_header_line(&mut self, scan: &DiffScan, is_inside: bool) {
        self.next_file.header.push_str(&scan.text().to_str_lossy());
        self.next_file.combined = scan.is_combined();
        if is_inside && self.find_in_gits_line(scan).is_some() {
            self.header_hit.get_or_insert(scan.number());
        }
    }

    fn end_header(&mut self) {
        if self.next_file.header.is_empty() {
            return;
        }
        self.file = Rc::new(std::mem::take(&mut self.next_file));
        if let Some(number) = self.header_hit.take() {
            self.found.matches += 1;
            self.keep(self.row(number, Vec::new(), Some(0)));
        }
    }

    fn take_hunk_header(&mut self, scan: &DiffScan, is_inside: bool) {
        if is_inside {
            if let Some(hit) = self.find_in_gits_line(scan) {
                self.found.matches += 1;
                self.keep(self.row(scan.number(), scan.text().to_vec(), Some(hit)));
            }
            self.heading = hunk_heading(scan.text()).to_str_lossy().into();
        } else {
            self.heading = "".into();
        }
        self.recent.clear();
        self.recent_bytes = 0;
        self.context_left = 0;
    }

    /// A remark, such as `\ No newline at end of file`, goes wherever the line before it went.
    fn take_remark(&mut self, scan: &DiffScan) {
        let hit = if scan.is_denied() {
            None
        } else {
            self.find_in_gits_line(scan)
        };
        let remark = self.row(scan.number(), scan.text().to_vec(), hit);
        let precedes = |row: &RegionRow| row.number + 1 == remark.number;
        if hit.is_some() {
            self.keep_match(remark);
        } else if self.found.rows.last().is_some_and(precedes) {
            self.keep(remark);
        } else if self.recent.back().is_some_and(precedes) {
            self.recent_bytes += remark.text.len();
            self.recent.push_back(remark);
        }
    }

    fn take_content(&mut self, scan: &mut DiffScan, place: LinePlace) -> Result<()> {
        // Past a line that git would take for a heading, the hunk's own is no longer true.
        let ends_heading = place.on[OLD] && scan.text().get(1).is_some_and(u8::is_ascii_alphabetic);
        let row = self.read_content(scan, place)?;
        if ends_heading && !self.heading.is_empty() {
            self.heading = "".into();
        }
        if row.hit.is_some() {
            self.keep_match(row);
            self.context_left = self.context;
        } else if self.context_left > 0 {
            self.context_left -= 1;
            self.keep(row);
        } else {
            self.recent_bytes += row.text.len();
            self.recent.push_back(row);
            while self.recent.len() > self.context
                || self.recent_bytes + self.recent.len() * size_of::<RegionRow>() > MAX_REPLY_BYTES
            {
                self.recent_bytes -= self.recent.pop_front().map_or(0, |row| row.text.len());
            }
        }
        Ok(())
    }

    /// The present line. Of one that comes in pieces, only the marker and the piece with the match are kept.
    fn read_content(&self, scan: &mut DiffScan, place: LinePlace) -> Result<RegionRow> {
        let mut text = scan.decoded_text(place)?;
        let mut hit = self
            .matcher
            .find(&text, 1 + usize::from(scan.is_combined()));
        let shortened = !text.ends_with(b"\n");
        while hit.is_none() && scan.next_piece()? {
            let overlap_start = text.len().saturating_sub(OVERLAP_BYTES).max(2);
            text.drain(2..overlap_start);
            text.extend_from_slice(scan.text());
            let found = self.matcher.regex.find_in_piece(text.trim_end(), 2);
            hit = found.map(|found| found.start);
        }
        Ok(RegionRow {
            place: Some(place),
            shortened,
            ..self.row(scan.number(), text, hit)
        })
    }

    fn find_in_gits_line(&mut self, scan: &DiffScan) -> Option<usize> {
        let hit = self.matcher.find(scan.text(), 0)?;
        let Some(start) = self.matcher.unasked_start(scan.text()) else {
            return Some(hit);
        };
        self.found.passed_over.get_or_insert((scan.number(), start));
        None
    }

    /// Keeps a matching row, with the context before it.
    fn keep_match(&mut self, row: RegionRow) {
        self.found.matches += 1;
        self.recent_bytes = 0;
        while let Some(before) = self.recent.pop_front() {
            self.keep(before);
        }
        self.keep(row);
    }

    fn keep(&mut self, row: RegionRow) {
        if !self.found.overflowed {
            self.found.rows.push(row);
        }
    }

    /// Notices when the rows have outgrown a page, and frees the parts of long lines that no page could show.
    fn measure_new_rows(&mut self) -> Result<()> {
        let rows = &mut self.found.rows;
        if self.measured_rows == rows.len() {
            return Ok(());
        }
        for row in &mut rows[self.measured_rows..] {
            if row.text.is_empty() {
                self.measured.push_str(&row.file.header);
            }
            let Some(budget) = self.limits.budget else {
                row.write(&mut self.measured, usize::MAX);
                continue;
            };
            row.write(&mut self.measured, EXCERPT_BYTES);
            if row.text.len() > EXCERPT_BYTES {
                if self.cost_of_long_lines <= budget.room() {
                    self.cost_of_long_lines += budget.cost(&row.text.to_str_lossy());
                }
                if self.cost_of_long_lines > budget.room() {
                    row.shorten();
                }
            }
        }
        self.measured_rows = rows.len();
        self.found.overflowed =
            rows.len() > self.limits.lines || self.gauge.is_full(&self.measured);
        if self.found.overflowed && self.limits.budget.is_none() {
            return Err(too_large());
        }
        Ok(())
    }
}
