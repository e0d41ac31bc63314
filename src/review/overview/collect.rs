//! What the overview keeps of each file while the diff streams by, in bounded memory.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use bstr::ByteSlice;

use super::hunks::Hunks;
use crate::base::error::Result;
use crate::git::Mode;
use crate::patch::{DiffLine, FileDiff, NEW, OLD};
use crate::review::scan::DiffScan;

/// No file's definitions are looked up past this many runs of changed lines in one call.
const MAX_RUNS: usize = 1 << 20;
/// No person writes a line of code this long.
const LONG_LINE_BYTES: usize = 1000;

#[derive(Default)]
pub(crate) struct Collected {
    pub header: FileDiff,
    pub type_changed: bool,
    pub denied: bool,
    pub hunks: Hunks,
    /// The changed lines that are not blank, on the old side and on the new.
    pub touched: [Vec<Range<usize>>; 2],
    /// Whether `touched` lacks some of them.
    pub overflowed: bool,
    pub long_lines: usize,
    /// Whether the hunks hold bytes that are not UTF-8.
    pub has_invalid: bool,
    /// A hash of all but the white space of the hunks' old side, and of their new side.
    marks: [DefaultHasher; 2],
}

impl Collected {
    pub fn may_be_layout_only(&self) -> bool {
        let is_edit =
            !self.header.is_created() && !self.header.is_deleted() && !self.header.unmerged;
        is_edit
            && self.long_lines == 0
            && self.hunks.changed_lines > 0
            && self.marks[0].finish() == self.marks[1].finish()
    }
}

/// Reads the diff as far as the end of `files`. The hunks of all of them stay within about `max_bytes`.
pub(crate) fn collect(
    scan: &mut DiffScan,
    files: Range<usize>,
    max_bytes: usize,
) -> Result<Vec<Collected>> {
    let mut all: Vec<Collected> = Vec::new();
    let (mut share, mut held, mut runs) = (max_bytes / 2, 0, 0);
    while let Some(line) = scan
        .next_line()?
        .filter(|_| scan.files().len() <= files.end)
    {
        let Some(index) = scan.files().len().checked_sub(files.start + 1) else {
            continue;
        };
        if index == all.len() {
            all.push(Collected {
                header: scan.header().clone(),
                denied: scan.is_denied(),
                ..Collected::default()
            });
            continue;
        }
        let file = &mut all[index];
        // A submodule that is only dirty has no `index` line to give its mode.
        if let Some(new) = &mut file.header.new
            && new.oid.is_null()
            && scan.text().starts_with(b"+Subproject commit ")
        {
            new.mode = Mode::Submodule;
        }
        if let DiffLine::Content(place) = line {
            for (hash, _) in file
                .marks
                .iter_mut()
                .zip([OLD, NEW])
                .filter(|(_, side)| place.on[*side])
            {
                scan.text()[1..]
                    .split(u8::is_ascii_whitespace)
                    .for_each(|word| hash.write(word));
            }
        }
        match line {
            DiffLine::FileHeader => continue,
            DiffLine::FileStart => {
                file.type_changed = scan.header().is_created();
                file.header.new = scan.header().new.clone();
                continue;
            }
            DiffLine::Content(place) if place.is_added() || place.is_removed() => {
                file.long_lines += usize::from(scan.text().len() > LONG_LINE_BYTES);
                let number = place.number[if place.is_added() { NEW } else { OLD }];
                let touched = &mut file.touched[usize::from(place.is_added())];
                match touched.last_mut() {
                    _ if scan.text()[1..].trim_ascii().is_empty() => {}
                    Some(run) if run.end == number => run.end += 1,
                    _ if runs == MAX_RUNS => file.overflowed = true,
                    _ => {
                        touched.push(number..number + 1);
                        runs += 1;
                    }
                }
            }
            _ => {}
        }
        held -= file.hunks.held();
        let text = scan.text().to_str_lossy();
        file.has_invalid |= matches!(text, std::borrow::Cow::Owned(_));
        file.hunks.push(line, &text, scan.is_combined(), share);
        held += file.hunks.held();
        while held > max_bytes && share > 0 {
            share /= 2;
            all.iter_mut().for_each(|file| file.hunks.shrink(share));
            held = all.iter().map(|file| file.hunks.held()).sum();
        }
    }
    Ok(all)
}
