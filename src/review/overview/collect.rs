//! What the overview keeps of each file while the diff streams by, in bounded memory.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use bstr::ByteSlice;

use super::hunks::Hunks;
use super::versions::LineRuns;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::Mode;
use crate::patch::{Change, DiffLine, FileDiff, LinePlace, NEW, OLD};
use crate::review::scan::DiffScan;

/// No file's definitions are looked up past this many runs of changed lines in one call.
const MAX_RUNS: usize = 1 << 20;
/// No person writes a line of code this long.
const LONG_LINE_BYTES: usize = 1000;

/// One file's part of the diff.
#[derive(Default)]
pub(super) struct Collected {
    pub header: FileDiff,
    pub type_changed: bool,
    pub denied: bool,
    pub hunks: Hunks,
    /// The removed and the added lines that are not blank.
    pub touched: Change<LineRuns>,
    /// Whether `touched` lacks some of them.
    pub overflowed: bool,
    /// How many very long lines were removed, and how many added.
    pub long_lines: Change<usize>,
    /// Whether the hunks hold bytes that are not UTF-8.
    pub has_invalid: bool,
    /// A hash of all but the white space of the hunks' old side, and of their new side.
    visible: Change<DefaultHasher>,
}

impl Collected {
    /// Whether the hunks differ in white space alone. The language may still read that white space.
    pub fn may_be_layout_only(&self) -> bool {
        let header = &self.header;
        let is_edit = !header.is_created() && !header.is_deleted() && !header.unmerged;
        is_edit
            && self.hunks.changed_lines > 0
            && self.visible.before.finish() == self.visible.after.finish()
    }

    /// Takes in a line of content, with its marker. `runs` counts the runs of changed lines in all files.
    fn note_content(&mut self, place: LinePlace, line: &[u8], runs: &mut usize) {
        let content = &line[1..];
        for word in content.split(u8::is_ascii_whitespace) {
            if place.on[OLD] {
                self.visible.before.write(word);
            }
            if place.on[NEW] {
                self.visible.after.write(word);
            }
        }
        let is_long = usize::from(line.len() > LONG_LINE_BYTES);
        let (touched, number) = if place.is_added() {
            self.long_lines.after += is_long;
            (&mut self.touched.after, place.number[NEW])
        } else if place.is_removed() {
            self.long_lines.before += is_long;
            (&mut self.touched.before, place.number[OLD])
        } else {
            return;
        };
        if *runs == MAX_RUNS {
            self.overflowed = true;
        } else if !content.trim_ascii().is_empty() {
            *runs -= touched.run_count();
            touched.push(number);
            *runs += touched.run_count();
        }
        // A submodule that is only dirty has no `index` line to give its mode.
        if let Some(new) = &mut self.header.new
            && new.oid.is_null()
            && line.starts_with(b"+Subproject commit ")
        {
            new.mode = Mode::Submodule;
        }
    }
}

/// Of the files that `is_listed` admits, collects those at the indexes in `wanted`. The hunks of all of them stay
/// within about `max_bytes`.
pub(super) fn collect(
    scan: &mut DiffScan,
    is_listed: impl Fn(&RelPath) -> bool,
    wanted: Range<usize>,
    max_bytes: usize,
) -> Result<Vec<Collected>> {
    let mut all: Vec<Collected> = Vec::new();
    let mut share = max_bytes / 2;
    let mut held = 0;
    let mut runs = 0;
    let mut files_seen = 0;
    let mut files_listed = 0;
    let mut is_wanted = false;
    while let Some(line) = scan.next_line()? {
        if let Some(entry) = scan.files().get(files_seen) {
            files_seen += 1;
            is_wanted = false;
            if is_listed(&entry.path) {
                is_wanted = wanted.contains(&files_listed);
                files_listed += 1;
            }
            if files_listed > wanted.end {
                break;
            }
            if is_wanted {
                all.push(Collected {
                    header: scan.header().clone(),
                    denied: scan.is_denied(),
                    ..Collected::default()
                });
            }
            continue;
        }
        if !is_wanted {
            continue;
        }
        let file = all.last_mut().expect("a wanted file was begun");
        match line {
            DiffLine::FileHeader => continue,
            // A change of type comes as a deletion and then a creation of the same path.
            DiffLine::FileStart => {
                file.type_changed = scan.header().is_created();
                file.header.new = scan.header().new.clone();
                continue;
            }
            DiffLine::Content(place) => file.note_content(place, scan.text(), &mut runs),
            DiffLine::HunkHeader | DiffLine::Remark => {}
        }
        let text = scan.text().to_str_lossy();
        file.has_invalid |= matches!(text, Cow::Owned(_));
        file.hunks.is_combined = scan.is_combined();
        held -= file.hunks.held();
        file.hunks.push(line, &text, share);
        held += file.hunks.held();
        while held > max_bytes && share > 0 {
            share /= 2;
            for file in &mut all {
                file.hunks.shrink(share);
            }
            held = all.iter().map(|file| file.hunks.held()).sum();
        }
    }
    Ok(all)
}
