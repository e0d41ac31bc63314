//! Reads one hand's share out of a file's lines: its part of a diff, and the file as it would be without it. Pure.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::lines::{FileLines, Hand, LineEvent, LineId, TrackedLine};
use crate::base::path::RelPath;
use crate::patch::{Diff, Hunk};

/// Tells the hands that count as the asking conversation's.
pub(super) type IsMine<'a> = &'a dyn Fn(Hand) -> bool;

/// A run of changed lines that are all one hand's.
pub(super) struct HandsHunk {
    pub hunk: Hunk,
    pub hand: Hand,
    /// Whether it is the asker's, and cannot be had without part of another hand's work.
    pub is_entangled: bool,
}

/// A file without the asker's changes.
pub(super) struct WithoutMine {
    /// From the file without them to the file as it is.
    pub diff: Diff,
    /// The present lines that the asker moved here, by index, each with the file that they came from.
    pub moved_in: Vec<(usize, RelPath)>,
    /// The index of a present line in which another hand has changed one of the asker's.
    pub overwritten: Option<usize>,
}

/// Which hunks of a file's history replaced uncommitted lines of which others.
struct Replacements {
    /// For a hunk, the hands whose lines it changed, directly or through lines that had changed those.
    changed: HashMap<usize, BTreeSet<Hand>>,
    /// For a hunk, the hunks that have since replaced lines of it, or replaced those in turn.
    replaced_by: HashMap<usize, BTreeSet<usize>>,
    /// For a hunk, the first of the uncommitted lines that it added and that are still there.
    survivor: HashMap<usize, LineId>,
}

impl Replacements {
    fn of(file: &FileLines) -> Self {
        let mut lost: Vec<(LineEvent, &TrackedLine)> = Vec::new();
        let mut survivor = HashMap::new();
        for (id, line) in file.lines.iter().enumerate() {
            if line.is_present() && !line.is_committed {
                survivor.entry(line.addition().hunk).or_insert(id);
            } else if let (true, Some(removal)) =
                (line.is_lost() && !line.was_moved, line.removal())
            {
                lost.push((removal, line));
            }
        }
        lost.sort_by_key(|(removal, _)| removal.hunk);
        let mut changed: HashMap<usize, BTreeSet<Hand>> = HashMap::new();
        for (removal, line) in &lost {
            let mut hands = changed
                .get(&line.addition().hunk)
                .cloned()
                .unwrap_or_default();
            hands.insert(line.owner());
            changed.entry(removal.hunk).or_default().extend(hands);
        }
        let mut replaced_by: HashMap<usize, BTreeSet<usize>> = HashMap::new();
        for (removal, line) in lost.iter().rev() {
            let mut hunks = replaced_by.get(&removal.hunk).cloned().unwrap_or_default();
            if survivor.contains_key(&removal.hunk) {
                hunks.insert(removal.hunk);
            }
            replaced_by
                .entry(line.addition().hunk)
                .or_default()
                .extend(hunks);
        }
        Self {
            changed,
            replaced_by,
            survivor,
        }
    }

    /// The present lines that stand in the place of lines which `hunk` added.
    fn successors(&self, hunk: usize) -> impl Iterator<Item = LineId> {
        let later = self.replaced_by.get(&hunk).into_iter().flatten();
        later.map(|later| self.survivor[later])
    }

    fn has_changed_anothers(&self, hunk: usize, is_mine: IsMine) -> bool {
        let mut hands = self.changed.get(&hunk).into_iter().flatten();
        hands.any(|hand| !is_mine(*hand))
    }
}

impl FileLines {
    /// The hunks from the lines `old` to the lines `new`, cut wherever the hand changes. So two of them may touch.
    pub(super) fn divide(&self, old: &[LineId], new: &[LineId], is_mine: IsMine) -> Vec<HandsHunk> {
        let replacements = Replacements::of(self);
        let is_entangled = |hunk: usize| {
            let mut successors = replacements.successors(hunk);
            replacements.has_changed_anothers(hunk, is_mine)
                || successors.any(|id| !is_mine(self.lines[id].owner()))
        };
        let (in_old, in_new): (HashSet<_>, HashSet<_>) =
            (old.iter().collect(), new.iter().collect());
        let mut hunks: Vec<HandsHunk> = Vec::new();
        let (mut old_at, mut new_at) = (0, 0);
        for id in &self.order {
            let line = &self.lines[*id];
            let hunk = Hunk {
                old: old_at..old_at + usize::from(in_old.contains(id)),
                new: new_at..new_at + usize::from(in_new.contains(id)),
            };
            (old_at, new_at) = (hunk.old.end, hunk.new.end);
            if hunk.size() != 1 {
                continue;
            }
            let (hand, has_others_work) = if hunk.old.is_empty() && line.is_committed {
                // Its removal is staged, and it has been put back.
                (line.last_hand(), false)
            } else if hunk.old.is_empty() {
                let is_reworded = line
                    .source
                    .as_ref()
                    .is_some_and(|source| !is_mine(source.owner));
                (
                    line.owner(),
                    is_reworded || is_entangled(line.addition().hunk),
                )
            } else if let Some(removal) = line.removal() {
                // Where all that took the line's place has been replaced in turn, the removal goes with the last of it.
                let mut successors = replacements.successors(removal.hunk);
                let (hand, hunk) = match successors.next() {
                    Some(last) if !replacements.survivor.contains_key(&removal.hunk) => {
                        (self.lines[last].owner(), self.lines[last].addition().hunk)
                    }
                    _ => (removal.hand, removal.hunk),
                };
                let is_others_staged_line = !line.is_committed && !is_mine(line.owner());
                let is_replaced = replacements.survivor.contains_key(&hunk);
                (
                    hand,
                    is_others_staged_line || (is_replaced && is_entangled(hunk)),
                )
            } else {
                (Hand::default(), false)
            };
            let is_entangled = has_others_work && is_mine(hand);
            match hunks.last_mut() {
                Some(last)
                    if (last.hunk.old.end, last.hunk.new.end)
                        == (hunk.old.start, hunk.new.start)
                        && (last.hand == hand || (is_mine(last.hand) && is_mine(hand))) =>
                {
                    last.hunk.old.end = hunk.old.end;
                    last.hunk.new.end = hunk.new.end;
                    last.is_entangled |= is_entangled;
                }
                _ => hunks.push(HandsHunk {
                    hunk,
                    hand,
                    is_entangled,
                }),
            }
        }
        hunks
    }

    /// The hands whose uncommitted lines any of the lines `ids` replaced, directly or through lines that had. A line
    /// that `comes_back` does not count, and neither does what it had replaced.
    pub(super) fn rewritten_hands(
        &self,
        mut ids: Vec<LineId>,
        comes_back: &dyn Fn(&[u8]) -> bool,
    ) -> BTreeSet<Hand> {
        let mut lost_by_hunk: HashMap<usize, Vec<LineId>> = HashMap::new();
        for id in self.those(|line| line.is_lost() && !line.was_moved && !comes_back(&line.text)) {
            if let Some(removal) = self.lines[id].removal() {
                lost_by_hunk.entry(removal.hunk).or_default().push(id);
            }
        }
        let mut hands = BTreeSet::new();
        while let Some(id) = ids.pop() {
            let line = &self.lines[id];
            // A line that was only indented anew counts as a move of the one that it replaces.
            if let Some(source) = &line.source
                && !comes_back(&line.text)
            {
                hands.insert(source.owner);
            }
            for lost in lost_by_hunk
                .remove(&line.events[0].hunk)
                .unwrap_or_default()
            {
                hands.insert(self.lines[lost].owner());
                ids.push(lost);
            }
        }
        hands
    }

    /// The absent lines that come back if the asker's changes are reversed. Changes that the lines `kept` have taken
    /// up, such as those of the index, stay.
    pub(super) fn returning(&self, kept: Option<&[LineId]>, is_mine: IsMine) -> HashSet<LineId> {
        let settled = self.settled(kept);
        let mut settled_hunks = HashSet::new();
        for id in &settled {
            settled_hunks.extend(self.lines[*id].net_events().last().map(|event| event.hunk));
        }
        let unstaged = self.unstaged(kept, is_mine);
        let mut returning = HashSet::new();
        for (id, line) in self.lines.iter().enumerate() {
            // A lost line stays away if what replaced it stays.
            let is_replaced_for_good = line.is_lost()
                && line
                    .removal()
                    .is_some_and(|event| settled_hunks.contains(&event.hunk));
            let was_there =
                was_there_before(line, is_mine) && !settled.contains(&id) && !is_replaced_for_good;
            if !line.is_present() && (was_there || unstaged.contains(&id)) {
                returning.insert(id);
            }
        }
        returning
    }

    /// The lines that the asker was the last to make differ from `kept`. Whatever came before, they go back to that.
    fn unstaged(&self, kept: Option<&[LineId]>, is_mine: IsMine) -> HashSet<LineId> {
        let Some(kept) = kept else {
            return HashSet::new();
        };
        let kept: HashSet<_> = kept.iter().collect();
        let is_unstaged = |id: &LineId| {
            let line = &self.lines[*id];
            // A hand that removes and restores another's uncommitted line has not written it.
            let is_own_change =
                is_mine(line.last_hand()) && (line.is_committed || !line.is_present());
            line.is_present() != kept.contains(id) && is_own_change
        };
        (0..self.lines.len()).filter(is_unstaged).collect()
    }

    /// The lines whose last change `kept` has taken up.
    fn settled(&self, kept: Option<&[LineId]>) -> HashSet<LineId> {
        let Some(kept) = kept else {
            return HashSet::new();
        };
        let kept: HashSet<_> = kept.iter().collect();
        let is_settled = |id: &LineId| {
            let line = &self.lines[*id];
            let agreed_anyway = line
                .net_events()
                .last()
                .is_some_and(|event| event.returned_to_head);
            line.is_present() == kept.contains(id) && !agreed_anyway
        };
        (0..self.lines.len()).filter(is_settled).collect()
    }

    /// Reverses the asker's changes. `returns` tells whether a line of some file is [`FileLines::returning`].
    pub(super) fn without_mine(
        &self,
        path: &RelPath,
        kept: Option<&[LineId]>,
        is_mine: IsMine,
        returns: &dyn Fn(&RelPath, LineId) -> bool,
    ) -> WithoutMine {
        let settled = self.settled(kept);
        let unstaged = self.unstaged(kept, is_mine);
        let mut before = Vec::new();
        let mut present = Vec::new();
        let mut moved_in = Vec::new();
        let mut hunks: Vec<Hunk> = Vec::new();
        for id in self.order.iter().copied() {
            let line = &self.lines[id];
            let stays = match &line.source {
                _ if !line.is_present() => returns(path, id),
                _ if settled.contains(&id) => true,
                // The only copy of another's line goes only where the line comes back.
                Some(source) if !is_mine(source.owner) && is_mine(line.addition().hand) => {
                    let goes = returns(&source.path, source.line);
                    if goes {
                        moved_in.push((present.len(), source.path.clone()));
                    }
                    !goes
                }
                _ => was_there_before(line, is_mine) && !unstaged.contains(&id),
            };
            let hunk = Hunk {
                old: before.len()..before.len() + usize::from(stays),
                new: present.len()..present.len() + usize::from(line.is_present()),
            };
            if stays {
                before.push(id);
            }
            if line.is_present() {
                present.push(id);
            }
            match hunks.last_mut() {
                _ if hunk.size() != 1 => {}
                Some(last) if (last.old.end, last.new.end) == (hunk.old.start, hunk.new.start) => {
                    last.old.end = hunk.old.end;
                    last.new.end = hunk.new.end;
                }
                _ => hunks.push(hunk),
            }
        }
        let plain = Diff::compute(self.text_of(&before), self.text_of(&present));
        // A line that was last, and so lacked its ending, may have been given one. Then these hunks do not hold.
        let diff = match plain.realigned(hunks) {
            Some(exact) => refined(&exact),
            None => plain,
        };
        WithoutMine {
            diff,
            moved_in,
            overwritten: self.overwritten(&present, is_mine),
        }
    }

    fn overwritten(&self, present: &[LineId], is_mine: IsMine) -> Option<usize> {
        let replacements = Replacements::of(self);
        present.iter().position(|id| {
            let line = &self.lines[*id];
            let mut changed = replacements
                .changed
                .get(&line.addition().hunk)
                .into_iter()
                .flatten();
            let is_reworded = line
                .source
                .as_ref()
                .is_some_and(|source| is_mine(source.owner));
            !line.is_committed
                && !is_mine(line.owner())
                && (is_reworded || changed.any(|hand| is_mine(*hand)))
        })
    }
}

/// Whether the line was in the file before the asker's last changes to it.
fn was_there_before(line: &TrackedLine, is_mine: IsMine) -> bool {
    let events = line.net_events();
    let is_mine_at = |position: usize| match &line.source {
        Some(source) if position == 0 && source.is_exact && is_mine(source.owner) => true,
        _ => is_mine(events[position].hand),
    };
    let mut count = events.len();
    while count > 0 && is_mine_at(count - 1) {
        count -= 1;
    }
    count % 2 == 1
}

/// The same diff, less the lines that the two sides of a hunk share.
fn refined(diff: &Diff) -> Diff {
    Diff {
        old: Arc::clone(&diff.old),
        new: Arc::clone(&diff.new),
        hunks: diff
            .hunks
            .iter()
            .flat_map(|hunk| diff.refine(hunk))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::applying::tests::{history, text};
    use super::*;

    /// Each hunk's hand, with `!` if it is entangled, as hand 1 sees it.
    fn divided(file: &FileLines) -> String {
        let old = file.those(|line| line.is_committed);
        let hunks = file.divide(&old, &file.those(TrackedLine::is_present), &|hand| {
            hand.0 == 1
        });
        let shown = |hunk: &HandsHunk| {
            format!(
                "{}{}",
                hunk.hand.0,
                if hunk.is_entangled { "!" } else { "" }
            )
        };
        Vec::from_iter(hunks.iter().map(shown)).join(" ")
    }

    fn reversed(file: &FileLines) -> WithoutMine {
        let is_mine = |hand: Hand| hand.0 == 1;
        let kept = file.those(|line| line.is_committed);
        let returning = file.returning(Some(&kept), &is_mine);
        let returns = |_: &RelPath, id: LineId| returning.contains(&id);
        file.without_mine(&RelPath::default(), Some(&kept), &is_mine, &returns)
    }

    #[test]
    fn touching_changes_are_cut_by_hand() {
        assert_eq!(divided(&history("a b", &[(1, "A b"), (2, "A B")])), "1 2");
    }

    #[test]
    fn a_change_of_anothers_line_is_entangled_however_often_it_is_changed_again() {
        assert_eq!(
            divided(&history("a", &[(2, "x"), (1, "y"), (1, "z")])),
            "1!"
        );
    }

    #[test]
    fn a_change_that_another_has_replaced_is_theirs_if_whole_and_else_entangled() {
        assert_eq!(divided(&history("a", &[(1, "x"), (2, "y")])), "2");
        assert_eq!(
            divided(&history("", &[(1, "f x }"), (2, "f y }")])),
            "1! 2 1!"
        );
    }

    #[test]
    fn reversing_brings_back_what_the_asker_replaced_and_spares_later_lines() {
        let file = history("a b c", &[(2, "a x c"), (1, "a y"), (2, "top a y")]);
        assert_eq!(reversed(&file).diff.old, text("top a x c"));
        assert_eq!(reversed(&file).overwritten, None);
        assert_eq!(
            reversed(&history("a", &[(1, "a x"), (2, "a y")])).overwritten,
            Some(1)
        );
    }
}
