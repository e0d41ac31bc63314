//! Every line that one file has had, with the hands that added and removed it. Pure.
//!
//! The file's versions are [applied](FileLines::apply) in order. A line that goes stays in the list, so that it keeps
//! its writer if a stash or an undo brings it back, and so that a discard can restore it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::base::path::RelPath;
use crate::patch::{Diff, Hunk, Text};

/// An author, as a number that is cheap to keep with each line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Hand(pub usize);

pub(super) const NOBODY: Hand = Hand(0);

/// Lines with fewer letters and digits, such as `}` and `return None`, often recur by chance. Git's
/// `--color-moved` draws the line at the same place.
pub(super) const DISTINCTIVE_CHARS: usize = 20;
/// Of more hands with uncommitted changes in one file, the rest get a plain diff when a commit is matched to the lines.
const MAX_HANDS_TRIED: usize = 8;

/// The index of a line in [`FileLines::lines`].
pub(super) type LineId = usize;

/// A line's coming or going.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineEvent {
    pub hand: Hand,
    /// Shared by the lines that one hunk of one version added and removed. Later hunks have higher numbers.
    pub hunk: usize,
    /// The interval of the log, by which events in different files are ordered.
    pub interval: u64,
    /// Whether it made the line agree with HEAD, as removing an uncommitted line does.
    pub returned_to_head: bool,
}

#[derive(Clone, Debug)]
pub(super) struct TrackedLine {
    pub text: Vec<u8>,
    /// Added, removed, added again, and so on.
    pub events: Vec<LineEvent>,
    pub is_committed: bool,
    /// Set if it is the copy of an uncommitted line that its writer removed elsewhere.
    pub source: Option<MoveSource>,
    /// Whether it is gone from here, and lives on as another line's `source`.
    pub was_moved: bool,
}

#[derive(Clone, Debug)]
pub(super) struct MoveSource {
    pub path: RelPath,
    pub line: LineId,
    /// Whose that line was.
    pub owner: Hand,
    /// False if its white space was changed on the way, which makes it the mover's change of another's line.
    pub is_exact: bool,
}

/// How a version of the file came about.
#[derive(Default)]
pub(super) struct Cause {
    pub hand: Hand,
    pub interval: u64,
    /// One of morsel's writes adds no line of its own, but brings lines back.
    pub is_morsels: bool,
    pub imported: Imported,
}

/// The changes that a pull, a switch, a merge or a stash may have made.
#[derive(Default)]
pub(super) struct Imported {
    pub is_everything: bool,
    pub added: HashSet<Vec<u8>>,
    pub removed: HashSet<Vec<u8>>,
}

#[derive(Clone, Default)]
pub(super) struct FileLines {
    pub lines: Vec<TrackedLine>,
    /// All the lines, present or not, in the order of the file.
    pub order: Vec<LineId>,
    hunk_count: usize,
}

/// One hunk between some of the lines and a text.
struct Placed {
    removed: Vec<LineId>,
    /// The text's lines.
    added: Range<usize>,
    /// For each of those, the same line among those that are absent at this place.
    known: Vec<Option<LineId>>,
    /// The line after which a new first line would go.
    above: Option<LineId>,
}

impl TrackedLine {
    pub fn is_present(&self) -> bool {
        self.events.len() % 2 == 1
    }

    /// Its events, less those at the end by which a hand took back its own change.
    pub fn net_events(&self) -> &[LineEvent] {
        let mut events = &self.events[..];
        while let [rest @ .., undone, undoing] = events
            && !rest.is_empty()
            && undone.hand == undoing.hand
        {
            events = rest;
        }
        events
    }

    /// The event that last added it.
    pub fn addition(&self) -> LineEvent {
        let events = self.net_events();
        events[(events.len() - 1) / 2 * 2]
    }

    /// The event that last removed it, even if only to put it back.
    pub fn removal(&self) -> Option<LineEvent> {
        let last_removal =
            |events: &[LineEvent]| Some(events[(events.len() / 2 * 2).checked_sub(1)?]);
        last_removal(self.net_events()).or(last_removal(&self.events))
    }

    /// The hand that last added or removed it, even if that took back its own change.
    pub fn last_hand(&self) -> Hand {
        self.events[self.events.len() - 1].hand
    }

    /// Whose it is: its writer's, unless that only moved it here.
    pub fn owner(&self) -> Hand {
        match &self.source {
            Some(source) if source.is_exact => source.owner,
            _ => self.addition().hand,
        }
    }

    /// Whether it was removed while it was uncommitted, so that no commit has it.
    pub fn is_lost(&self) -> bool {
        let was_uncommitted = self.removal().is_some_and(|event| event.returned_to_head);
        !self.is_present() && !self.is_committed && was_uncommitted
    }
}

pub(super) fn distinctive_chars(line: &[u8]) -> usize {
    let is_distinctive = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    line.iter().filter(is_distinctive).count()
}

impl Imported {
    /// Adds the changes from one text to another.
    pub fn include(&mut self, from: Arc<Text>, to: Arc<Text>) {
        let diff = Diff::compute(from, to);
        for hunk in &diff.hunks {
            let removed = diff.old.lines(hunk.old.clone());
            self.removed.extend(removed.map(<[u8]>::to_vec));
            let added = diff.new.lines(hunk.new.clone());
            self.added.extend(added.map(<[u8]>::to_vec));
        }
    }

    fn adds(&self, line: &[u8]) -> bool {
        self.is_everything || self.added.contains(line)
    }

    fn removes(&self, line: &[u8]) -> bool {
        self.is_everything || self.removed.contains(line)
    }
}

impl FileLines {
    /// A file that is as HEAD has it.
    pub fn committed(text: &Arc<Text>) -> Self {
        let mut file = Self::default();
        file.apply(text, &Cause::default());
        file.set_head(text, NOBODY);
        file
    }

    pub fn those(&self, is_wanted: impl Fn(&TrackedLine) -> bool) -> Vec<LineId> {
        let ids = self.order.iter().copied();
        ids.filter(|id| is_wanted(&self.lines[*id])).collect()
    }

    pub fn text_of(&self, ids: &[LineId]) -> Arc<Text> {
        let mut text = Text::default();
        for id in ids {
            text.push(&self.lines[*id].text);
        }
        Arc::new(text)
    }

    fn spell(&self, ids: &[LineId], text: &Text) -> bool {
        let lines = ids.iter().map(|id| &self.lines[*id].text[..]);
        ids.len() == text.len() && lines.eq(text.lines(0..text.len()))
    }

    /// Makes `text` the present version.
    pub fn apply(&mut self, text: &Arc<Text>, cause: &Cause) {
        let present = self.those(TrackedLine::is_present);
        let committed = self.those(|line| line.is_committed);
        let hunks = if self.spell(&committed, text) {
            self.hunks_to_head()
        } else {
            self.place(&present, text)
        };
        let mut insertions = Insertions::default();
        for hunk in hunks {
            self.apply_hunk(&hunk, text, cause, &mut insertions);
        }
        insertions.make(&mut self.order);
    }

    fn apply_hunk(&mut self, hunk: &Placed, text: &Text, cause: &Cause, new: &mut Insertions) {
        self.hunk_count += 1;
        let event = |is_imported: bool, returned_to_head: bool, hunk: usize| LineEvent {
            hand: if is_imported { NOBODY } else { cause.hand },
            hunk,
            interval: cause.interval,
            returned_to_head,
        };
        let number = self.hunk_count;
        let is_recognised = self.recognise(hunk, text);
        let mut has_come_back = false;
        let mut above = hunk.above;
        for (offset, line) in text.lines(hunk.added.clone()).enumerate() {
            let is_imported = cause.imported.adds(line);
            let Some(id) = hunk.known[offset] else {
                new.add(
                    above,
                    self.new_line(line, &[event(is_imported, false, number)]),
                );
                continue;
            };
            let known = &mut self.lines[id];
            if known.is_committed {
                known.events.push(event(is_imported, true, number));
            } else if is_imported
                || (known.is_lost() && (cause.is_morsels || is_recognised[offset]))
            {
                known.events.pop();
                has_come_back = true;
            } else {
                new.add(
                    Some(id),
                    self.new_line(line, &[event(false, false, number)]),
                );
            }
            above = Some(id);
        }
        for id in &hunk.removed {
            let line = &mut self.lines[*id];
            let is_imported = cause.imported.removes(&line.text);
            // A committed line that was removed and restored before: that removal is what comes back.
            let comes_back = is_imported || cause.is_morsels || has_come_back;
            if comes_back && line.is_committed && line.events.len() >= 3 {
                line.events.pop();
            } else {
                let is_uncommitted = !line.is_committed;
                line.events.push(event(is_imported, is_uncommitted, number));
            }
        }
    }

    /// For each added line of a hunk, whether it is surely a lost line of another hand's that is put back, as from a
    /// backup, and not the same words by chance.
    fn recognise(&self, hunk: &Placed, text: &Text) -> Vec<bool> {
        let mut is_recognised = vec![false; hunk.known.len()];
        let mut start = 0;
        for run in hunk.known.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let first = hunk.added.start + start;
            let chars: usize = text
                .lines(first..first + run.len())
                .map(distinctive_chars)
                .sum();
            let is_whole_hunk = run.len() == hunk.known.len();
            if chars >= DISTINCTIVE_CHARS || (is_whole_hunk && chars > 0) {
                for (offset, id) in run.iter().enumerate() {
                    // A line that its own writer took out is free for the next to write.
                    is_recognised[start + offset] = id.is_some_and(|id| {
                        let line = &self.lines[id];
                        line.removal()
                            .is_some_and(|event| event.hand != line.owner())
                    });
                }
            }
            start += run.len();
        }
        is_recognised
    }

    fn new_line(&mut self, text: &[u8], events: &[LineEvent]) -> LineId {
        self.lines.push(TrackedLine {
            text: text.to_vec(),
            events: events.to_vec(),
            is_committed: false,
            source: None,
            was_moved: false,
        });
        self.lines.len() - 1
    }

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
        for hunk in self.place(&nearest, text) {
            self.hunk_count += 1;
            let event = LineEvent {
                hand: unseen,
                hunk: self.hunk_count,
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
    fn hunks_to_head(&self) -> Vec<Placed> {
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

    /// The hunks from some of the lines to `text`.
    fn place(&self, ids: &[LineId], text: &Arc<Text>) -> Vec<Placed> {
        if self.spell(ids, text) {
            return Vec::new();
        }
        let mut diff = Diff::compute(self.text_of(ids), Arc::clone(text));
        self.slide_to_seams(ids, &mut diff);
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

impl TrackedLine {
    /// The hand by which it differs from HEAD, if it does.
    pub fn changed_by(&self) -> Option<Hand> {
        match (self.is_present(), self.is_committed) {
            (true, false) => Some(self.owner()),
            (false, true) => Some(self.removal()?.hand),
            _ => None,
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
struct Insertions(HashMap<Option<LineId>, Vec<LineId>>);

impl Insertions {
    fn add(&mut self, above: Option<LineId>, line: LineId) {
        self.0.entry(above).or_default().push(line);
    }

    fn make(mut self, order: &mut Vec<LineId>) {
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

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Each word is a line.
    pub fn text(words: &str) -> Arc<Text> {
        let lines = words.split_whitespace().map(|word| format!("{word}\n"));
        Arc::new(Text::new(lines.collect::<String>()))
    }

    /// A committed file, and then each version by the hand of that number.
    pub fn history(head: &str, versions: &[(usize, &str)]) -> FileLines {
        let mut file = FileLines::committed(&text(head));
        for (index, (hand, words)) in versions.iter().enumerate() {
            let cause = Cause {
                hand: Hand(*hand),
                interval: index as u64 + 1,
                ..Cause::default()
            };
            file.apply(&text(words), &cause);
        }
        file
    }

    /// The uncommitted lines, as `+word1` or `-word2` with the hand's number.
    fn changes(file: &FileLines) -> String {
        let mut shown = Vec::new();
        for line in file.order.iter().map(|id| &file.lines[*id]) {
            if let Some(Hand(hand)) = line.changed_by() {
                let sign = if line.is_present() { '+' } else { '-' };
                let word = String::from_utf8_lossy(line.text.trim_ascii());
                shown.push(format!("{sign}{word}{hand}"));
            }
        }
        shown.join(" ")
    }

    #[test]
    fn each_change_has_its_hand() {
        let file = history("a b c", &[(1, "a B c"), (2, "a x B")]);
        assert_eq!(changes(&file), "+x2 -b1 +B1 -c2");
    }

    #[test]
    fn a_commit_of_one_hands_lines_leaves_the_other_all_of_its_own() {
        let mut file = history("top", &[(1, "top f }"), (2, "top f } g }")]);
        file.set_head(&text("top g }"), NOBODY);
        assert_eq!(changes(&file), "+f1 +}1");
        let mut file = history("top }", &[(1, "top } f }"), (2, "top } g } f }")]);
        file.set_head(&text("top } f }"), NOBODY);
        assert_eq!(changes(&file).matches('2').count(), 2);
    }

    #[test]
    fn lines_that_are_put_back_are_whose_they_were() {
        let file = history("a b", &[(1, "a B"), (2, "a b"), (3, "a B")]);
        assert_eq!(changes(&file), "-b1 +B1");
    }

    #[test]
    fn the_same_bracket_at_the_same_place_is_not_put_back() {
        let file = history("a", &[(1, "a f }"), (0, "a"), (2, "a g }")]);
        assert_eq!(changes(&file), "+g2 +}2");
    }

    #[test]
    fn the_present_lines_always_spell_the_last_version() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_text = || {
            let lines = (0..rng.usize(0..7)).map(|_| ["a\n", "b\n", "}\n"][rng.usize(0..3)]);
            let mut bytes = lines.collect::<String>();
            if rng.usize(0..4) == 0 {
                bytes.pop();
            }
            Arc::new(Text::new(bytes))
        };
        for _ in 0..300 {
            let mut file = FileLines::committed(&random_text());
            for hand in 0..8 {
                let cause = Cause {
                    hand: Hand(hand % 3),
                    is_morsels: hand == 5,
                    ..Cause::default()
                };
                let (version, head) = (random_text(), random_text());
                file.apply(&version, &cause);
                if hand % 3 == 2 {
                    file.set_head(&head, NOBODY);
                    assert_eq!(file.text_of(&file.those(|line| line.is_committed)), head);
                }
                assert_eq!(file.text_of(&file.those(TrackedLine::is_present)), version);
            }
        }
    }
}
