//! The lines that a search of a diff shows, and how they are printed: in regions, each under a true `@@` header.

use std::rc::Rc;

use bstr::ByteSlice;

use crate::base::wording::put;
use crate::patch::{LinePlace, hunk_ranges};

/// When the regions do not all fit, a line longer than this shows only the bytes around its match.
pub(super) const EXCERPT_BYTES: usize = 500;

#[derive(Default)]
pub(super) struct RegionFile {
    /// From `diff --git` to `+++`.
    pub header: String,
    /// Whether it is a combined diff, whose lines have two columns of markers.
    pub combined: bool,
}

/// A line that a page may show. One with no text stands for a match in its file's header.
pub(super) struct RegionRow {
    /// Counted in the whole diff.
    pub number: usize,
    pub file: Rc<RegionFile>,
    /// `None` for a line of git's own.
    pub place: Option<LinePlace>,
    /// What follows the `@@` header of a region that begins here.
    pub heading: Rc<str>,
    pub text: Vec<u8>,
    /// Where in `text` the pattern matches.
    pub hit: Option<usize>,
    /// Whether `text` is less than the line.
    pub shortened: bool,
}

impl RegionRow {
    fn is_hunk_header(&self) -> bool {
        self.text.starts_with(b"@")
    }

    /// Writes the line; if it is longer than `width`, only its marker and the bytes around its match.
    pub fn write(&self, out: &mut String, width: usize) {
        let text = self.text.strip_suffix(b"\n").unwrap_or(&self.text);
        if text.len() <= width && !self.shortened {
            out.push_str(&self.text.to_str_lossy());
            return;
        }
        let width = width.min(EXCERPT_BYTES);
        let marker = character_start(text, 1 + usize::from(self.file.combined));
        let before_hit = self.hit.unwrap_or(0).saturating_sub(width / 3);
        let start = character_start(text, before_hit.max(marker));
        let end = character_start(text, start + width);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        put!(
            out,
            "{}{}{}{}",
            text[..marker].as_bstr(),
            dots(start > marker),
            text[start..end].as_bstr(),
            dots(end < text.len() || self.shortened)
        );
    }

    /// Frees all of a long line but its marker, and the bytes that an excerpt would show.
    pub fn shorten(&mut self) {
        let text = &self.text;
        let hit = self.hit.unwrap_or(0);
        let marker = character_start(text, 2);
        let start = character_start(text, hit.saturating_sub(EXCERPT_BYTES).max(marker));
        let end = character_start(text, hit + 2 * EXCERPT_BYTES);
        if end - start + marker < text.len() {
            self.text = [&text[..marker], &text[start..end]].concat();
            self.hit = self.hit.map(|hit| hit.saturating_sub(start - marker));
            self.shortened = true;
        }
    }
}

/// The first offset from `offset` on that is not inside a UTF-8 character.
fn character_start(text: &[u8], offset: usize) -> usize {
    (offset..text.len())
        .find(|offset| text[*offset] & 0xc0 != 0x80)
        .unwrap_or(text.len())
}

/// The rows as a diff of their own. Lines of content take at most `width` bytes.
pub(super) fn render(rows: &[RegionRow], width: usize) -> String {
    let is_one_region = |a: &RegionRow, b: &RegionRow| {
        a.number + 1 == b.number && !a.is_hunk_header() && !b.is_hunk_header()
    };
    let mut out = String::new();
    for in_file in rows.chunk_by(|a, b| Rc::ptr_eq(&a.file, &b.file)) {
        let file = &in_file[0].file;
        out.push_str(&file.header);
        for region in in_file.chunk_by(is_one_region) {
            if let Some(first) = region.iter().find(|row| row.place.is_some()) {
                let ranges = hunk_ranges(region.iter().filter_map(|row| row.place), file.combined);
                put!(out, "{ranges}{}", first.heading);
            }
            for row in region {
                let is_content = row.place.is_some();
                row.write(&mut out, if is_content { width } else { usize::MAX });
            }
        }
    }
    out
}
