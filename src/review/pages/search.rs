//! A page with a pattern: the regions of a window around its matches, each under true headers.

use std::collections::VecDeque;
use std::rc::Rc;

use bstr::ByteSlice;

use super::frame::{DiffPage, Frame, Gauge, Limits};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::message::message;
use crate::base::wording::put;
use crate::patch::{DiffLine, LinePlace, OLD, hunk_heading, hunk_ranges};
use crate::reply::{MAX_REPLY_BYTES, Page, Position};
use crate::review::notes::{not_utf8, too_large};
use crate::review::scan::DiffScan;

/// When the regions do not all fit, a line longer than this shows only the bytes around its match.
const EXCERPT_BYTES: usize = 500;
/// How far a match may reach across two pieces of a very long line.
const OVERLAP_BYTES: usize = 4096;
const NAMED_MATCHES: usize = 8;
/// How the lines begin that git adds to any diff, and the words by which a pattern asks for them. For other patterns
/// a match there says nothing.
const FRAME_LINES: [(&str, &[&str]); 5] = [
    ("index ", &["^index", "index "]),
    ("--- ", &["---", "-{3}"]),
    ("+++ ", &["+++", "+{3}"]),
    ("@@", &["@@", "^@", "@{2"]),
    ("\\ ", &["no newline", "end of file"]),
];

struct DiffMatcher {
    regex: Matcher,
    /// Unless the pattern spells out the `+` or `-`, its `^` or `\A` also matches after that column.
    skips_marker: bool,
    /// The starts of the [`FRAME_LINES`] that the pattern does not ask for.
    unasked: Vec<&'static str>,
}

impl DiffMatcher {
    fn new(pattern: &str) -> Result<Self> {
        let anchored = pattern
            .split_once('^')
            .or_else(|| pattern.split_once(r"\A"))
            .map(|(_, rest)| rest.trim_start_matches(['(', '?', ':', '[', '\\']));
        let skips_marker = anchored.is_some_and(|rest| !rest.starts_with(['+', '-', '.']));
        let plain = pattern.replace('\\', "").to_lowercase();
        let unasked = FRAME_LINES
            .iter()
            .filter(|(_, words)| !words.iter().any(|word| plain.contains(word)));
        let unasked = unasked.map(|(start, _)| *start).collect();
        Ok(Self {
            regex: Matcher::new("pattern", pattern)?,
            skips_marker,
            unasked,
        })
    }

    fn find(&self, line: &[u8], marker_width: usize) -> Option<usize> {
        let from = |skip: usize| Some(self.regex.find(line.get(skip..)?)? + skip);
        from(0).or_else(|| self.skips_marker.then(|| from(marker_width)).flatten())
    }
}

#[derive(Default)]
struct RegionFile {
    header: String,
    combined: bool,
}

/// A line that a page may show. One with no text stands for a match in its file's header.
struct RegionRow {
    number: usize,
    file: Rc<RegionFile>,
    place: Option<LinePlace>,
    /// For a region that begins here.
    heading: Rc<str>,
    text: Vec<u8>,
    hit: Option<usize>,
    /// Whether `text` is less than the line.
    shortened: bool,
}

impl RegionRow {
    fn is_hunk_header(&self) -> bool {
        self.text.starts_with(b"@")
    }

    fn write(&self, out: &mut String, width: usize) {
        let text = self.text.strip_suffix(b"\n").unwrap_or(&self.text);
        if text.len() <= width && !self.shortened {
            out.push_str(&self.text.to_str_lossy());
            return;
        }
        let width = width.min(EXCERPT_BYTES);
        let boundary = |at: usize| {
            (at..text.len())
                .find(|at| text[*at] & 0xc0 != 0x80)
                .unwrap_or(text.len())
        };
        let marker = boundary(1 + usize::from(self.file.combined));
        let start = boundary(self.hit.unwrap_or(0).saturating_sub(width / 3).max(marker));
        let end = boundary(start + width);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let (before, after) = (
            dots(start > marker),
            dots(end < text.len() || self.shortened),
        );
        put!(
            out,
            "{}{before}{}{after}",
            text[..marker].as_bstr(),
            text[start..end].as_bstr()
        );
    }
}

#[derive(Default)]
pub(crate) struct DiffSearch {
    rows: Vec<RegionRow>,
    /// All the matches of the window, also those past `rows`.
    pub matches: usize,
    /// The first of the [`FRAME_LINES`] that matched without being asked for, and how it begins.
    passed_over: Option<(usize, &'static str)>,
    /// Whether `rows` stopped at more than a page can show.
    overflowed: bool,
    /// What the long lines among `rows` would cost whole, until that passes the budget.
    long_cost: usize,
}

impl DiffSearch {
    pub fn collect(
        scan: &mut DiffScan,
        pattern: &str,
        context: usize,
        limits: Limits,
    ) -> Result<Self> {
        let (matcher, mut search) = (DiffMatcher::new(pattern)?, Self::default());
        let (mut file, mut heading) = (Rc::new(RegionFile::default()), Rc::<str>::from(""));
        let (mut header, mut header_hit) = (RegionFile::default(), None);
        let (mut before, mut before_bytes, mut after) = (VecDeque::<RegionRow>::new(), 0, 0);
        let (mut gauge, mut gauged, mut gauged_rows) =
            (Gauge::new(limits.budget), String::new(), 0);
        loop {
            let line = scan.next_line()?;
            let number = scan.number();
            let inside = (limits.range.start()..=limits.range.end()).contains(&number);
            // A header is whole only at the line after it, even where the window ends inside it.
            if line != Some(DiffLine::FileHeader) && !header.header.is_empty() {
                file = Rc::new(std::mem::take(&mut header));
                if let Some(number) = header_hit.take() {
                    let (file, heading, text) = (file.clone(), heading.clone(), Vec::new());
                    search.matches += 1;
                    search.keep(RegionRow {
                        number,
                        file,
                        place: None,
                        heading,
                        text,
                        hit: Some(0),
                        shortened: false,
                    });
                }
            }
            let row = |place, (text, hit, shortened)| RegionRow {
                number,
                file: file.clone(),
                place,
                heading: heading.clone(),
                text,
                hit,
                shortened,
            };
            match line {
                None => return Ok(search),
                Some(line) if number > limits.range.end() && line != DiffLine::FileHeader => {
                    return Ok(search);
                }
                Some(DiffLine::FileStart | DiffLine::FileHeader) => {
                    header.header.push_str(&scan.text().to_str_lossy());
                    header.combined = scan.is_combined();
                    if inside && search.find_outside_content(scan, &matcher).is_some() {
                        header_hit.get_or_insert(number);
                    }
                }
                Some(DiffLine::HunkHeader) => {
                    if let Some(hit) = inside
                        .then(|| search.find_outside_content(scan, &matcher))
                        .flatten()
                    {
                        search.matches += 1;
                        search.keep(row(None, (scan.text().to_vec(), Some(hit), false)));
                    }
                    heading = if inside {
                        hunk_heading(scan.text()).to_str_lossy().into()
                    } else {
                        "".into()
                    };
                    (before_bytes, after) = (0, 0);
                    before.clear();
                }
                Some(_) if !inside => {}
                Some(DiffLine::Remark) => {
                    let hit = (!scan.is_denied())
                        .then(|| search.find_outside_content(scan, &matcher))
                        .flatten();
                    let remark = row(None, (scan.text().to_vec(), hit, false));
                    if hit.is_some() {
                        search.matches += 1;
                        before_bytes = 0;
                        before
                            .drain(..)
                            .chain([remark])
                            .for_each(|row| search.keep(row));
                    } else if search
                        .rows
                        .last()
                        .is_some_and(|last| last.number + 1 == number)
                    {
                        search.keep(remark);
                    } else if before.back().is_some_and(|last| last.number + 1 == number) {
                        before_bytes += remark.text.len();
                        before.push_back(remark);
                    }
                }
                Some(DiffLine::Content(place)) => {
                    // Past a line that git would take for a heading, the hunk's own is no longer true.
                    let ends_heading =
                        place.on[OLD] && scan.text().get(1).is_some_and(u8::is_ascii_alphabetic);
                    let row = row(Some(place), read_line(scan, place, &matcher)?);
                    if ends_heading && !heading.is_empty() {
                        heading = "".into();
                    }
                    if row.hit.is_some() {
                        search.matches += 1;
                        (before_bytes, after) = (0, context);
                        before
                            .drain(..)
                            .chain([row])
                            .for_each(|row| search.keep(row));
                    } else if after > 0 {
                        after -= 1;
                        search.keep(row);
                    } else {
                        before_bytes += row.text.len();
                        before.push_back(row);
                        while before.len() > context
                            || before_bytes + before.len() * size_of::<RegionRow>()
                                > MAX_REPLY_BYTES
                        {
                            before_bytes -= before.pop_front().map_or(0, |row| row.text.len());
                        }
                    }
                }
            }
            if gauged_rows < search.rows.len() {
                search.gauge_from(gauged_rows, &mut gauged, limits);
                gauged_rows = search.rows.len();
                search.overflowed = gauged_rows > limits.lines || gauge.is_full(&gauged);
                if search.overflowed && limits.budget.is_none() {
                    return Err(too_large());
                }
            }
        }
    }

    fn find_outside_content(&mut self, scan: &DiffScan, matcher: &DiffMatcher) -> Option<usize> {
        let hit = matcher.find(scan.text(), 0)?;
        let Some(start) = matcher
            .unasked
            .iter()
            .find(|start| scan.text().starts_with_str(start))
        else {
            return Some(hit);
        };
        self.passed_over
            .get_or_insert((scan.number(), start.trim_end()));
        None
    }

    fn keep(&mut self, row: RegionRow) {
        if !self.overflowed {
            self.rows.push(row);
        }
    }

    /// Adds the least that the rows from `first` on could take of a page, and lets go of what no page could show.
    fn gauge_from(&mut self, first: usize, gauged: &mut String, limits: Limits) {
        for row in &mut self.rows[first..] {
            gauged.push_str(if row.text.is_empty() {
                &row.file.header
            } else {
                ""
            });
            let Some(budget) = limits.budget else {
                row.write(gauged, usize::MAX);
                continue;
            };
            row.write(gauged, EXCERPT_BYTES);
            if row.text.len() > EXCERPT_BYTES && self.long_cost <= budget.room() {
                self.long_cost += budget.cost(&row.text.to_str_lossy());
            }
            if row.text.len() > EXCERPT_BYTES && self.long_cost > budget.room() {
                shorten(row);
            }
        }
    }

    pub fn select(&self, frame: &Frame) -> Page<DiffPage> {
        let page = |rows: usize, width: usize| self.page(frame, rows, width);
        let Some(budget) = frame.limits.budget else {
            return page(self.rows.len(), usize::MAX);
        };
        let under_cap = |rows: usize| self.render(rows, 0).lines().count() <= frame.limits.lines;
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

    fn page(&self, frame: &Frame, count: usize, width: usize) -> Page<DiffPage> {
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
        frame.page(
            self.render(count, width),
            Position::line(end_line + 1),
            notes,
        )
    }

    fn render(&self, count: usize, width: usize) -> String {
        let mut out = String::new();
        for rows in self.rows[..count].chunk_by(|a, b| Rc::ptr_eq(&a.file, &b.file)) {
            let file = &rows[0].file;
            out.push_str(&file.header);
            for region in rows.chunk_by(|a, b| {
                a.number + 1 == b.number && !a.is_hunk_header() && !b.is_hunk_header()
            }) {
                if let Some(first) = region.iter().find(|row| row.place.is_some()) {
                    let ranges =
                        hunk_ranges(region.iter().filter_map(|row| row.place), file.combined);
                    put!(out, "{ranges}{}", first.heading);
                }
                region.iter().for_each(|row| {
                    row.write(
                        &mut out,
                        if row.place.is_some() {
                            width
                        } else {
                            usize::MAX
                        },
                    )
                });
            }
        }
        out
    }
}

/// The present line, where it matches, and whether it is shortened: of one in pieces, only a piece is kept.
fn read_line(
    scan: &mut DiffScan,
    place: LinePlace,
    matcher: &DiffMatcher,
) -> Result<(Vec<u8>, Option<usize>, bool)> {
    let mut text = scan.decoded_text(place)?;
    let mut hit = matcher.find(&text, 1 + usize::from(scan.is_combined()));
    let shortened = !text.ends_with(b"\n");
    while hit.is_none() && scan.next_piece()? {
        let overlap_start = text.len().saturating_sub(OVERLAP_BYTES).max(2);
        text.drain(2..overlap_start);
        text.extend_from_slice(scan.text());
        hit = matcher
            .regex
            .find_in_piece(text.trim_end(), 2)
            .map(|found| found.start);
    }
    Ok((text, hit, shortened))
}

/// Keeps the marker, and the bytes that an excerpt of the row would show.
fn shorten(row: &mut RegionRow) {
    let boundary = |at: usize| {
        (at..row.text.len())
            .find(|at| row.text[*at] & 0xc0 != 0x80)
            .unwrap_or(row.text.len())
    };
    let hit = row.hit.unwrap_or(0);
    let marker = boundary(2);
    let (start, end) = (
        boundary(hit.saturating_sub(EXCERPT_BYTES).max(marker)),
        boundary(hit + 2 * EXCERPT_BYTES),
    );
    if end - start + marker < row.text.len() {
        row.text = [&row.text[..marker], &row.text[start..end]].concat();
        row.hit = row.hit.map(|hit| hit.saturating_sub(start - marker));
        row.shortened = true;
    }
}
