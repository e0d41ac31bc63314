//! Matches a text to the lines that a file has had. Pure.
//!
//! A diff does most of it. Where equal lines leave a choice, what is known of the lines' hands decides.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::lines::{FileLines, Hand, LineEvent, LineId, TrackedLine};
use crate::patch::{Diff, Hunk, Text};

/// Of more hands with uncommitted changes in one file, the rest get a plain diff when a commit is matched to the lines.
const MAX_HANDS_TRIED: usize = 8;

/// One hunk between some of the lines and a text.
pub(super) struct Placed {
    pub removed: Vec<LineId>,
    /// The text's lines.
    pub added: Range<usize>,
    /// For each of those, the same line among those that are absent at this place.
    pub known: Vec<Option<LineId>>,
    /// The line after which a new first line would go.
    pub above: Option<LineId>,
}

impl FileLines {
    /// Notes which lines HEAD has. See [`FileLines::locate`] for `unseen`.
    pub fn set_head(&mut self, text: &Arc<Text>, unseen: Hand) {
        let committed: HashSet<_> = self.locate(text, unseen).into_iter().collect();
        for (id, line) in self.lines.iter_mut().enumerate() {
            line.is_committed = committed.contains(&id);
        }
    }

    /// The lines that make up a version which is not the work tree's, such as HEAD's or the index's. Any that the work
    /// tree never had count as added and removed by `unseen`.
    pub fn locate(&mut self, text: &Arc<Text>, unseen: Hand) -> Vec<LineId> {
        let nearest = self.nearest_to(text);
        let mut wanted: HashSet<_> = nearest.iter().copied().collect();
        let mut insertions = Insertions::default();
        for hunk in self.place(&nearest, text, unseen) {
            let event = LineEvent {
                hand: unseen,
                hunk: self.next_hunk_number(),
                interval: 0,
                returned_to_head: false,
            };
            for id in &hunk.removed {
                wanted.remove(id);
            }
            let mut above = hunk.above;
            for (line, known) in text.lines(hunk.added).zip(hunk.known) {
                let id = known.unwrap_or_else(|| self.new_line(line, &[event, event]));
                match known {
                    Some(_) => above = known,
                    None => insertions.add(above, id),
                }
                wanted.insert(id);
            }
        }
        insertions.make(&mut self.order);
        let ids = self.order.iter().copied();
        ids.filter(|id| wanted.contains(id)).collect()
    }

    /// HEAD's lines, with the changes of those hands that bring them nearest to `text`.
    ///
    /// When one of two conversations has committed its new function, a plain diff against the work tree could match the
    /// commit's `}` with the other's, whose own commit would then lack one.
    fn nearest_to(&self, text: &Arc<Text>) -> Vec<LineId> {
        let with_changes_of = |hands: &BTreeSet<Hand>| {
            self.those(|line| match line.changed_by() {
                Some(hand) if hands.contains(&hand) => line.is_present(),
                _ => line.is_committed,
            })
        };
        let distance = |ids: &[LineId]| -> usize {
            if self.spell(ids, text) {
                return 0;
            }
            let diff = Diff::compute(self.text_of(ids), Arc::clone(text));
            diff.hunks.iter().map(Hunk::size).sum()
        };
        let all: BTreeSet<_> = self
            .lines
            .iter()
            .filter_map(TrackedLine::changed_by)
            .collect();
        for hands in [&BTreeSet::new(), &all] {
            let ids = with_changes_of(hands);
            if self.spell(&ids, text) {
                return ids;
            }
        }
        let mut taken = BTreeSet::new();
        let mut least = distance(&with_changes_of(&taken));
        let mut untaken: Vec<_> = all.into_iter().take(MAX_HANDS_TRIED).collect();
        while least > 0 {
            let distance_with = |hand: &Hand| {
                let mut hands = taken.clone();
                hands.insert(*hand);
                (distance(&with_changes_of(&hands)), *hand)
            };
            match untaken.iter().map(distance_with).min() {
                Some((less, best)) if less < least => {
                    least = less;
                    taken.insert(best);
                    untaken.retain(|hand| *hand != best);
                }
                _ => break,
            }
        }
        with_changes_of(&taken)
    }

    /// The hunks from the present lines back to HEAD's, with no diff to misalign them.
    pub fn hunks_to_head(&self) -> Vec<Placed> {
        let mut hunks = Vec::new();
        let mut position = 0;
        let is_unchanged =
            |id: &LineId| self.lines[*id].is_committed && self.lines[*id].is_present();
        for run in self.order.split(is_unchanged) {
            let ids = run.iter().copied();
            let removed: Vec<_> = ids
                .clone()
                .filter(|id| self.lines[*id].is_present())
                .collect();
            let known: Vec<_> = ids
                .filter(|id| self.lines[*id].is_committed)
                .map(Some)
                .collect();
            let added = position..position + known.len();
            position = added.end + 1;
            if !removed.is_empty() || !known.is_empty() {
                hunks.push(Placed {
                    removed,
                    added,
                    known,
                    above: None,
                });
            }
        }
        hunks
    }

    /// The hunks by which `hand` turns some of the lines into `text`.
    pub fn place(&self, ids: &[LineId], text: &Arc<Text>, hand: Hand) -> Vec<Placed> {
        if self.spell(ids, text) {
            return Vec::new();
        }
        let mut diff = Diff::compute(self.text_to_compare(ids), Arc::clone(text));
        self.slide_to_seams(ids, &mut diff);
        self.slide_to_own_lines(ids, &mut diff, hand);
        let mut positions = vec![0; self.lines.len()];
        for (position, id) in self.order.iter().enumerate() {
            positions[*id] = position;
        }
        let mut placed = Vec::new();
        for hunk in &diff.hunks {
            let removed = ids[hunk.old.clone()].to_vec();
            let start = hunk
                .old
                .start
                .checked_sub(1)
                .map_or(0, |above| positions[ids[above]] + 1);
            let end = ids
                .get(hunk.old.end)
                .map_or(self.order.len(), |below| positions[*below]);
            let is_removed: HashSet<_> = removed.iter().collect();
            let mut absent = self.order[start..end].to_vec();
            absent.retain(|id| !is_removed.contains(id));
            let known = self.find_among(&absent, text, hunk.new.clone());

            // New lines follow those that they replace, but come before any line that comes back after them.
            let after_removed = removed.last().map_or(start, |last| positions[*last] + 1);
            let first_known = known.iter().flatten().next();
            let first = after_removed.min(first_known.map_or(end, |id| positions[*id]));
            placed.push(Placed {
                removed,
                added: hunk.new.clone(),
                known,
                above: first.checked_sub(1).map(|position| self.order[position]),
            });
        }
        placed
    }

    /// As [`FileLines::text_of`], except that a line with no ending never passes for the same line with one.
    fn text_to_compare(&self, ids: &[LineId]) -> Arc<Text> {
        let mut text = Text::default();
        for (position, id) in ids.iter().enumerate() {
            let line = &self.lines[*id].text;
            if line.ends_with(b"\n") || position + 1 == ids.len() {
                text.push(line);
            } else {
                text.push(&[line, &b"\0\n"[..]].concat());
            }
        }
        Arc::new(text)
    }

    /// For each of some lines of `text`, the same line among `candidates`, keeping their order.
    fn find_among(
        &self,
        candidates: &[LineId],
        text: &Text,
        lines: Range<usize>,
    ) -> Vec<Option<LineId>> {
        if candidates.is_empty() {
            return vec![None; lines.len()];
        }
        // A last line may lack its ending, which `text_of` adds unless the line is last there too.
        let mut wanted = Text::default();
        wanted.extend(text, lines.clone());
        wanted.push(b"\0\n");
        let mut offered = Text::clone(&self.text_of(candidates));
        offered.push(b"\0\0\n");
        let diff = Diff::compute(Arc::new(wanted), Arc::new(offered));
        let find = |(offset, line): (usize, &[u8])| {
            let id = *candidates.get(diff.follow(&(offset..offset + 1))?.start)?;
            (self.lines[id].text == line).then_some(id)
        };
        text.lines(lines).enumerate().map(find).collect()
    }

    /// Of two equal lines, a hand is taken to remove its own.
    fn slide_to_own_lines(&self, ids: &[LineId], diff: &mut Diff, hand: Hand) {
        let removes_own = |hunk: &Hunk| {
            let mut lines = ids[hunk.old.clone()].iter().map(|id| &self.lines[*id]);
            lines.all(|line| !line.is_committed && line.owner() == hand)
        };
        for index in 0..diff.hunks.len() {
            let hunk = &diff.hunks[index];
            if hunk.new.is_empty()
                && !removes_own(hunk)
                && let Some(own) = other_places(diff, index).into_iter().find(removes_own)
            {
                diff.hunks[index] = own;
            }
        }
    }

    /// Where equal lines let a pure insertion or removal lie at several places, moves it to one that does not cut
    /// into what another hunk wrote. A function that is added after another's must not begin with that one's `}`.
    fn slide_to_seams(&self, ids: &[LineId], diff: &mut Diff) {
        let cuts_a_run = |position: usize| {
            let (Some(above), Some(below)) = (position.checked_sub(1), ids.get(position)) else {
                return false;
            };
            let (above, below) = (&self.lines[ids[above]], &self.lines[*below]);
            !above.is_committed
                && !below.is_committed
                && above.addition().hunk == below.addition().hunk
        };
        let cuts = |hunk: &Hunk| [hunk.old.start, hunk.old.end].map(cuts_a_run) != [false; 2];
        for index in 0..diff.hunks.len() {
            let hunk = &diff.hunks[index];
            if (!hunk.old.is_empty() && !hunk.new.is_empty()) || !cuts(hunk) {
                continue;
            }
            let seam = other_places(diff, index)
                .into_iter()
                .find(|place| !cuts(place));
            if let Some(seam) = seam {
                diff.hunks[index] = seam;
            }
        }
    }
}

/// The other places at which a pure insertion or removal gives the same text, and touches no other hunk.
fn other_places(diff: &Diff, index: usize) -> Vec<Hunk> {
    let hunk = &diff.hunks[index];
    let (text, lines) = if hunk.old.is_empty() {
        (&diff.new, &hunk.new)
    } else {
        (&diff.old, &hunk.old)
    };
    let room_above = match index.checked_sub(1) {
        Some(previous) => hunk.old.start - diff.hunks[previous].old.end - 1,
        None => hunk.old.start,
    };
    let room_below = match diff.hunks.get(index + 1) {
        Some(next) => next.old.start - hunk.old.end - 1,
        None => diff.old.len() - hunk.old.end,
    };
    let mut places = Vec::new();
    for by in 1..=room_below {
        if text.line(lines.start + by - 1) != text.line(lines.end + by - 1) {
            break;
        }
        places.push(Hunk {
            old: hunk.old.start + by..hunk.old.end + by,
            new: hunk.new.start + by..hunk.new.end + by,
        });
    }
    for by in 1..=room_above {
        if text.line(lines.start - by) != text.line(lines.end - by) {
            break;
        }
        places.push(Hunk {
            old: hunk.old.start - by..hunk.old.end - by,
            new: hunk.new.start - by..hunk.new.end - by,
        });
    }
    places
}

/// New lines, by the line that they are to follow. `None` is the top of the file.
#[derive(Default)]
pub(super) struct Insertions(HashMap<Option<LineId>, Vec<LineId>>);

impl Insertions {
    pub fn add(&mut self, above: Option<LineId>, line: LineId) {
        self.0.entry(above).or_default().push(line);
    }

    pub fn make(mut self, order: &mut Vec<LineId>) {
        if self.0.is_empty() {
            return;
        }
        let mut merged = self.0.remove(&None).unwrap_or_default();
        for id in order.iter().copied() {
            merged.push(id);
            merged.extend(self.0.remove(&Some(id)).into_iter().flatten());
        }
        *order = merged;
    }
}
