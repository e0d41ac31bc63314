//! Finds the conflict markers that git writes into a file, in any style and of any size.
//!
//! A file may have lines of its own that look like markers, as a manual of git does, or a heading with `=======` under
//! it. They are told from git's by the three versions that were merged: exactly, by `exact_markers.rs`, while the file is
//! as git wrote it, and here by the lines beside them once it has been edited.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::exact_markers::exact_sets;
use super::marker_lines::{MarkerLine, MarkerSet, bare, marker_lines};
use super::merge::{Merge, MergeSide};
use super::text::{Text, with_line_feeds};

/// Git's size, unless the `conflict-marker-size` attribute sets another.
pub(crate) const USUAL_MARKER_SIZE: usize = 7;
/// Shorter markers look too much like prose, and are tried only where a file has no others.
const SMALLEST_PLAIN_SIZE: usize = 3;
/// How many lines beside a marker are looked up, to tell whether it parts the sides.
const PROBE_LINES: usize = 200;
/// How many marker-like lines inside one conflict are tried as the one that parts the sides.
const MAX_CANDIDATES: usize = 32;
/// How many sets are compared with the versions in a file that has git's very markers among its own lines.
const MAX_TRIED_SETS: usize = 5000;

pub(super) struct FoundMarkers {
    pub sets: Vec<MarkerSet>,
    /// The first marker that is left of a conflict whose others were edited away.
    pub stray: Option<usize>,
}

/// The first line of a whole set of markers, of the size `smallest` or longer, that none of the `earlier` texts has.
pub(crate) fn added_markers(text: &[u8], earlier: &[&[u8]], smallest: usize) -> Option<usize> {
    let opening = "<".repeat(smallest);
    if !text
        .lines()
        .any(|line| bare(line).starts_with(opening.as_bytes()))
    {
        return None;
    }
    let text = Text::new(text);
    let earlier: Vec<_> = earlier.iter().map(|bytes| Text::new(*bytes)).collect();
    let mut markers = foreign_markers(&text, &earlier.iter().collect::<Vec<_>>());
    markers.retain(|marker| marker.size >= smallest);
    let (sets, _) = pair_up(&text, &Merge::default(), &markers);
    sets.first().map(|set| set.open)
}

/// The markers that git wrote into `text` when it merged `versions`. `plain` has those with line feeds alone.
pub(super) fn find_markers(
    text: &Text,
    versions: &Merge<Arc<Text>>,
    plain: &Merge<Arc<Text>>,
) -> FoundMarkers {
    let is_in_doubt = versions
        .iter()
        .any(|version| !marker_lines(version).is_empty());
    if is_in_doubt && let Some(sets) = exact_sets(text, versions) {
        return FoundMarkers { sets, stray: None };
    }
    likely_markers(text, plain)
}

/// Goes by each marker's label and neighbours. The lines of `versions` end in a line feed alone.
fn likely_markers(text: &Text, versions: &Merge<Arc<Text>>) -> FoundMarkers {
    let all = foreign_markers(text, &versions.iter().map(Arc::as_ref).collect::<Vec<_>>());
    let mut plain = all.clone();
    plain.retain(|marker| marker.size >= SMALLEST_PLAIN_SIZE);
    let (mut sets, loose) = pair_up(text, versions, &plain);
    if sets.is_empty() {
        (sets, _) = pair_up(text, versions, &all);
    }
    if let Some(proven) = sets_by_content(text, versions)
        && (proven.len() >= sets.len() || !sets.iter().all(|set| is_proven(text, versions, set)))
    {
        return FoundMarkers {
            sets: proven,
            stray: None,
        };
    }
    let is_stray = |marker: &&MarkerLine| marker.size >= USUAL_MARKER_SIZE && marker.is_new;
    let stray = loose
        .iter()
        .filter(is_stray)
        .map(|marker| marker.index)
        .min();
    FoundMarkers { sets, stray }
}

/// A marker's line, and the line beside it towards the inside of its conflict.
fn with_neighbour(text: &Text, marker: MarkerLine) -> (&[u8], &[u8]) {
    let neighbour = match marker.sign {
        b'>' => marker.index.checked_sub(1),
        _ => Some(marker.index + 1).filter(|next| *next < text.len()),
    };
    let neighbour = neighbour.map(|index| text.line(index)).unwrap_or_default();
    (bare(text.line(marker.index)), bare(neighbour))
}

/// Where a file has git's own labels among its lines, as `<<<<<<< HEAD`, their form proves nothing. This finds the sets
/// whose sides the versions have. None if the labels are not in doubt, or if those sets leave a marker unexplained.
fn sets_by_content(text: &Text, versions: &Merge<Arc<Text>>) -> Option<Vec<MarkerSet>> {
    let mut own = FxHashSet::default();
    for version in versions.iter() {
        own.extend(
            marker_lines(version)
                .iter()
                .map(|marker| bare(version.line(marker.index))),
        );
    }
    let mut markers = marker_lines(text);
    for marker in &mut markers {
        marker.is_new = marker.sign != b'=' && !own.contains(bare(text.line(marker.index)));
    }
    let size = markers
        .iter()
        .find(|marker| marker.is_new)
        .map_or(USUAL_MARKER_SIZE, |marker| marker.size);
    markers.retain(|marker| marker.size == size);
    let has_new = |sign: u8| {
        markers
            .iter()
            .any(|marker| marker.sign == sign && marker.is_new)
    };
    if has_new(b'<') && has_new(b'>') {
        return None;
    }
    let mut sets: Vec<MarkerSet> = Vec::new();
    let mut tries = 0;
    for (at, open) in markers.iter().enumerate() {
        if open.sign != b'<' || sets.last().is_some_and(|set| open.index < set.close) {
            continue;
        }
        let later = &markers[at + 1..markers.len().min(at + MAX_CANDIDATES)];
        'closes: for (end, close) in later
            .iter()
            .enumerate()
            .filter(|(_, marker)| marker.sign == b'>')
        {
            let mut candidates = candidate_sets(open.index..close.index, &later[..end]);
            // If the current version has a `|||||||` in this very place, it is that version's own.
            candidates.sort_by_key(|set| set.base.is_some());
            for set in candidates {
                tries += 1;
                if tries > MAX_TRIED_SETS {
                    return None;
                }
                if is_proven(text, versions, &set) {
                    sets.push(set);
                    break 'closes;
                }
            }
        }
    }
    let used: FxHashSet<_> = sets
        .iter()
        .flat_map(|set| [Some(set.open), set.base, Some(set.close)])
        .flatten()
        .collect();
    let explains_all = markers
        .iter()
        .all(|marker| !marker.is_new || used.contains(&marker.index));
    (explains_all && !sets.is_empty()).then_some(sets)
}

/// Whether each side's version has its lines, between the two lines that are around the set. So it is as git wrote it.
fn is_proven(text: &Text, versions: &Merge<Arc<Text>>, set: &MarkerSet) -> bool {
    let sides = set.sides();
    let above = text.slice(set.open.saturating_sub(1)..set.open);
    let below = text.slice(set.close + 1..text.len().min(set.close + 2));
    let has_side = |side: MergeSide| {
        let lines = Text::new([above, text.slice(sides[side].clone()), below].concat());
        let lines = with_line_feeds(Arc::new(lines));
        let version = versions[side].bytes();
        match (above.is_empty(), below.is_empty()) {
            (true, true) => version == lines.bytes(),
            (true, false) => version.starts_with(lines.bytes()),
            (false, true) => version.ends_with(lines.bytes()),
            (false, false) => has_lines(&versions[side], lines.bytes()),
        }
    };
    has_side(MergeSide::Current)
        && has_side(MergeSide::Incoming)
        && has_lines(&versions.base, text.slice(sides.base.clone()))
}

/// Whether `version`, whose lines end in a line feed alone, has these whole lines in a row.
fn has_lines(version: &Text, lines: &[u8]) -> bool {
    let lines = with_line_feeds(Arc::new(Text::new(lines)));
    version.bytes().starts_with(lines.bytes())
        || version
            .bytes()
            .contains_str([b"\n", lines.bytes()].concat())
}

/// Each way to part the lines between a first and a last marker by the `inner` ones.
fn candidate_sets(ends: Range<usize>, inner: &[MarkerLine]) -> Vec<MarkerSet> {
    let with_sign = |sign: u8| {
        let markers = inner.iter().filter(move |marker| marker.sign == sign);
        markers.map(|marker| marker.index).take(MAX_CANDIDATES)
    };
    let mut candidates = Vec::new();
    for base in with_sign(b'|').map(Some).chain([None]) {
        for middle in with_sign(b'=').filter(|middle| base.is_none_or(|base| base < *middle)) {
            candidates.push(MarkerSet {
                open: ends.start,
                base,
                middle,
                close: ends.end,
            });
        }
    }
    candidates
}

/// The marker lines of `text` that are not the versions' own. Every `=======` stays, having no label to tell it by.
fn foreign_markers(text: &Text, versions: &[&Text]) -> Vec<MarkerLine> {
    let mut own_pairs = FxHashSet::default();
    for version in versions {
        own_pairs.extend(
            marker_lines(version)
                .into_iter()
                .map(|marker| with_neighbour(version, marker)),
        );
    }
    let own: FxHashSet<_> = own_pairs.iter().map(|(line, _)| *line).collect();
    let mut markers = marker_lines(text);
    let mut new_kinds = FxHashSet::default();
    for marker in &mut markers {
        marker.is_new = !own.contains(bare(text.line(marker.index)));
        if marker.is_new {
            new_kinds.insert((marker.sign, marker.size));
        }
    }
    // Git uses one label throughout a file. If no version has that line, the label tells git's markers from the rest.
    // Otherwise, as when a manual quotes `<<<<<<< HEAD`, a line is the file's own beside the neighbour that it always had.
    let has_new_close = new_kinds.iter().any(|(sign, _)| *sign == b'>');
    markers.retain(|marker| {
        if marker.sign == b'=' || marker.is_new {
            return true;
        }
        let has_gits_size = !has_new_close || new_kinds.contains(&(b'>', marker.size));
        has_gits_size
            && !new_kinds.contains(&(marker.sign, marker.size))
            && !own_pairs.contains(&with_neighbour(text, *marker))
    });
    markers
}

/// The whole sets among `markers`, and the markers that belong to none.
fn pair_up(
    text: &Text,
    versions: &Merge<Arc<Text>>,
    markers: &[MarkerLine],
) -> (Vec<MarkerSet>, Vec<MarkerLine>) {
    let mut sets = Vec::new();
    let mut loose = Vec::new();
    // The first marker of the conflict that is being read, and the markers since.
    let mut open: Option<MarkerLine> = None;
    let mut inner = Vec::new();
    for &marker in markers {
        match (marker.sign, open) {
            // A base that was itself merged with conflicts has longer markers.
            (_, Some(first)) if marker.size != first.size && first.size >= USUAL_MARKER_SIZE => {}
            (b'<', _) => {
                loose.extend(open.replace(marker));
                inner.clear();
            }
            (b'>', Some(first)) if marker.size == first.size => {
                match part_sides(text, versions, first.index..marker.index, &inner) {
                    Some(set) => sets.push(set),
                    None => loose.push(first),
                }
                open = None;
            }
            (b'|' | b'=', Some(first)) if marker.size == first.size => inner.push(marker),
            (b'=', _) => {}
            _ => loose.push(marker),
        }
    }
    loose.extend(open);
    (sets, loose)
}

/// Chooses among the `inner` markers of a conflict those that leave each side with lines that its version has.
fn part_sides(
    text: &Text,
    versions: &Merge<Arc<Text>>,
    ends: Range<usize>,
    inner: &[MarkerLine],
) -> Option<MarkerSet> {
    let candidates = candidate_sets(ends, inner);
    // One `=======` alone, or after a `|||||||` whose label no version has, needs no search.
    let is_plain = match inner {
        [_] => true,
        [base, _] => base.sign == b'|' && base.is_new,
        _ => false,
    };
    if is_plain {
        return candidates.into_iter().next();
    }
    // After an edit in or beside the conflict, only the lines next to the middle marker may still be the versions'.
    let last_lines = |lines: Range<usize>| {
        text.slice(lines.start.max(lines.end.saturating_sub(PROBE_LINES))..lines.end)
    };
    let first_lines =
        |lines: Range<usize>| text.slice(lines.start..lines.end.min(lines.start + PROBE_LINES));
    let is_likely = |set: &MarkerSet| {
        let Merge {
            base,
            current,
            incoming,
        } = set.sides();
        has_lines(&versions.current, last_lines(current))
            && has_lines(&versions.base, last_lines(base))
            && has_lines(&versions.incoming, first_lines(incoming))
    };
    let proven = candidates
        .iter()
        .position(|set| is_proven(text, versions, set));
    let best = proven
        .or_else(|| candidates.iter().position(is_likely))
        .unwrap_or(0);
    candidates.into_iter().nth(best)
}
