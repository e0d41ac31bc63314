//! What a dry run would change, as the lines of a short unified diff.

use bstr::ByteSlice;

use crate::base::wording::clip;
use crate::change::FilePreview;
use crate::patch::{Diff, Hunk};

const CONTEXT: usize = 2;
const MAX_LINE_CHARS: usize = 400;

pub(super) fn rows(files: &[FilePreview]) -> Vec<String> {
    let mut rows = Vec::new();
    for file in files {
        let notes = if file.notes.is_empty() {
            String::new()
        } else {
            format!(" ({})", file.notes.join(", "))
        };
        rows.push(format!("{}{notes}:", file.path));
        file.diff.iter().for_each(|diff| hunks(diff, &mut rows));
    }
    rows
}

fn hunks(diff: &Diff, rows: &mut Vec<String>) {
    let row = |sign: char| {
        move |line: &[u8]| {
            format!(
                "{sign}{}",
                clip(line.to_str_lossy().trim_end_matches('\n'), MAX_LINE_CHARS)
            )
        }
    };
    for group in diff
        .hunks
        .chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT)
    {
        let lead = group[0].old.start.min(CONTEXT);
        let mut shown = group[0].old.start - lead;
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let trail = CONTEXT.min(diff.old.len() - last.old.end);
        let all = Hunk {
            old: shown..last.old.end + trail,
            new: first.new.start - lead..last.new.end + trail,
        };
        let (old, new) = all.header_starts();
        rows.push(format!(
            "@@ -{old},{} +{new},{} @@",
            all.old.len(),
            all.new.len()
        ));
        for hunk in group {
            rows.extend(diff.old.lines(shown..hunk.old.start).map(row(' ')));
            rows.extend(diff.old.lines(hunk.old.clone()).map(row('-')));
            rows.extend(diff.new.lines(hunk.new.clone()).map(row('+')));
            shown = hunk.old.end;
        }
        rows.extend(diff.old.lines(shown..all.old.end).map(row(' ')));
    }
}
