//! Takes out the hunks that provably change only layout, or the order of the names in one import.
//!
//! A cheap look picks the candidates. The proof puts their old lines back into the new text, and has
//! [`LayoutProof`] compare the result with the new text as it is.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::Serialize;

use super::stretch::{NumberedLine, Stretch};
use super::versions::ComparedFile;
use crate::base::path::RelPath;
use crate::outline::{LayoutProof, Leeway};
use crate::patch::Hunk;
use crate::review::words::words;

/// So many parses may go into telling the hunks that are layout from those that only look so.
const MAX_PROOFS: usize = 16;
/// So many neighbouring hunks may be one candidate.
const MAX_JOINED: usize = 8;
/// So few lines in the midst of an edit are a part of it, as a bracket that it happens to share with the old code.
const MAX_LINES_IN_EDIT: usize = 6;
/// The marks that a formatter adds or removes.
const OPTIONAL_MARKS: &str = ",;()'\"\\";

#[derive(Clone, Serialize)]
pub(super) struct Formatting {
    pub path: RelPath,
    /// How many runs of lines only change layout.
    pub layout: usize,
    /// How many only reorder the names in an import.
    pub import_order: usize,
}

/// `stretch` has the lines of the file, less those that moved.
pub(super) fn fold(new: &ComparedFile, stretch: &mut Stretch) -> Option<Formatting> {
    let mut like_layout = candidates(stretch, looks_like_layout);
    drop_those_within_edits(&mut like_layout, stretch);
    // A stray blank line is no reformatting, and costs less to show than to account for.
    if like_layout.iter().map(Hunk::size).sum::<usize>() < 2 {
        like_layout.clear();
    }
    if like_layout.is_empty() && candidates(stretch, looks_reordered).is_empty() {
        return None;
    }
    let proof = LayoutProof::new(new.language()?, &new.text)?;
    let layout = proven(&proof, Leeway::Formatting, new, stretch, &like_layout);
    remove_hunks(stretch, &layout);
    let like_reordered = candidates(stretch, looks_reordered);
    let import_order = proven(&proof, Leeway::ImportOrder, new, stretch, &like_reordered);
    remove_hunks(stretch, &import_order);
    if layout.is_empty() && import_order.is_empty() {
        return None;
    }
    Some(Formatting {
        path: new.path.clone(),
        layout: layout.len(),
        import_order: import_order.len(),
    })
}

fn looks_like_layout(old: &[NumberedLine], new: &[NumberedLine]) -> bool {
    let is_kept = |each: &char| !each.is_whitespace() && !OPTIONAL_MARKS.contains(*each);
    let old = old
        .iter()
        .flat_map(|line| line.text.chars())
        .filter(is_kept);
    let new = new
        .iter()
        .flat_map(|line| line.text.chars())
        .filter(is_kept);
    old.eq(new)
}

/// Whether the lines have the same words, in another order.
fn looks_reordered(old: &[NumberedLine], new: &[NumberedLine]) -> bool {
    let mut old: Vec<&str> = old.iter().flat_map(|line| words(line.text)).collect();
    let mut new: Vec<&str> = new.iter().flat_map(|line| words(line.text)).collect();
    if old.len() != new.len() || old == new {
        return false;
    }
    old.sort_unstable();
    new.sort_unstable();
    old == new
}

/// The runs of hunks whose two sides pass `looks_so`. A diff may cut one wrapped statement into several hunks, so near
/// ones are tried together, with the lines between them.
fn candidates(
    stretch: &Stretch,
    looks_so: fn(&[NumberedLine], &[NumberedLine]) -> bool,
) -> Vec<Hunk> {
    let is_unbroken = |lines: &[NumberedLine]| {
        lines
            .windows(2)
            .all(|pair| pair[0].number + 1 == pair[1].number)
    };
    let mut found = Vec::new();
    let mut rest = &stretch.hunks[..];
    while let Some(first) = rest.first() {
        let gaps = rest.windows(2).take(MAX_JOINED);
        let near = 1 + gaps
            .take_while(|pair| pair[1].old.start <= pair[0].old.end + 2)
            .count();
        let mut taken = 1;
        // The longest comes first: an opening bracket alone looks like layout, but is proven only with its closer.
        for length in (1..=near).rev() {
            let run = Hunk {
                old: first.old.start..rest[length - 1].old.end,
                new: first.new.start..rest[length - 1].new.end,
            };
            let (old, new) = (stretch.removed(&run), stretch.added(&run));
            if looks_so(old, new) && is_unbroken(old) && is_unbroken(new) {
                found.push(run);
                taken = length;
                break;
            }
        }
        rest = &rest[taken..];
    }
    found
}

/// Drops the short candidates that have other changes directly above and below them. So too one that is indented anew
/// below another change, which may have taken it out of an `if`.
fn drop_those_within_edits(candidates: &mut Vec<Hunk>, stretch: &Stretch) {
    let hunks = &stretch.hunks;
    let indentation = |lines: &[NumberedLine]| {
        lines
            .first()
            .map(|line| line.text.len() - line.text.trim_start().len())
    };
    let start = |hunk: &Hunk| (hunk.old.start, hunk.new.start);
    let end = |hunk: &Hunk| (hunk.old.end, hunk.new.end);
    let mut edit_starts: HashSet<_> = hunks.iter().map(start).collect();
    let mut edit_ends: HashSet<_> = hunks.iter().map(end).collect();
    for run in candidates.iter() {
        edit_starts.remove(&start(run));
        edit_ends.remove(&end(run));
    }
    candidates.retain(|run| {
        let is_reindented = indentation(stretch.removed(run)) != indentation(stretch.added(run));
        let is_within =
            edit_ends.contains(&start(run)) && (is_reindented || edit_starts.contains(&end(run)));
        !is_within || run.size() > MAX_LINES_IN_EDIT
    });
}

/// The candidates that differ in nothing but `leeway`, in order. A group that fails is halved.
fn proven(
    proof: &LayoutProof,
    leeway: Leeway,
    new: &ComparedFile,
    stretch: &Stretch,
    candidates: &[Hunk],
) -> Vec<Hunk> {
    let mut proven: Vec<Hunk> = Vec::new();
    let mut doubtful = VecDeque::from([candidates]);
    for _ in 0..MAX_PROOFS {
        let Some(group) = doubtful.pop_front().filter(|group| !group.is_empty()) else {
            break;
        };
        let together = [&proven[..], group].concat();
        if proof.holds_for(&reverted(&new.text, stretch, &together), leeway) {
            proven = together;
        } else if group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            doubtful.extend([first, second]);
        }
    }
    proven.sort_unstable_by_key(|hunk| (hunk.old.start, hunk.new.start));
    proven
}

/// The new text with the old lines of `hunks` put back.
fn reverted(new_text: &str, stretch: &Stretch, hunks: &[Hunk]) -> String {
    const END: usize = usize::MAX;
    let mut dropped = HashSet::new();
    let mut restored_above: HashMap<usize, String> = HashMap::new();
    for hunk in hunks {
        dropped.extend(stretch.added(hunk).iter().map(|line| line.number));
        let below = stretch.lines.after.get(hunk.new.start);
        let restored = restored_above.entry(below.map_or(END, |line| line.number));
        restored
            .or_default()
            .extend(stretch.removed(hunk).iter().map(|line| line.text));
    }
    let mut text = String::new();
    for (number, line) in (1..).zip(new_text.split_inclusive('\n')) {
        text.extend(restored_above.remove(&number));
        if !dropped.contains(&number) {
            text.push_str(line);
        }
    }
    text.extend(restored_above.remove(&END));
    text
}

/// Removes the hunks that lie within one of `runs`, which are in order.
fn remove_hunks(stretch: &mut Stretch, runs: &[Hunk]) {
    stretch.hunks.retain(|hunk| {
        let start = (hunk.old.start, hunk.new.start);
        let past = runs.partition_point(|run| (run.old.start, run.new.start) <= start);
        let last_begun = runs[..past].last();
        last_begun.is_none_or(|run| hunk.old.end > run.old.end || hunk.new.end > run.new.end)
    });
}
