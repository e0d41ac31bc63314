//! Applies one version to a file's lines: which are new, which are gone, and which only come back. Pure.

use std::collections::HashSet;
use std::sync::Arc;

use super::lines::{
    DISTINCTIVE_CHARS, FileLines, Hand, LineEvent, NOBODY, PutBack, TrackedLine, distinctive_chars,
};
use super::placing::{Insertions, Placed};
use crate::patch::{Diff, Text};

/// How a version of the file came about.
#[derive(Default)]
pub(super) struct Cause {
    pub hand: Hand,
    pub interval: u64,
    /// One of morsel's writes adds no line of its own, but brings lines back.
    pub is_morsels: bool,
    pub imported: Imported,
    /// The hands whose changes count as never made if this takes them out. A conversation that discards an unsure
    /// change has claimed it, so a later discard must not bring it back as another's lost work.
    pub claimed: Vec<Hand>,
}

/// The changes that a pull, a switch, a merge or a stash may have made.
#[derive(Default)]
pub(super) struct Imported {
    pub is_everything: bool,
    pub added: HashSet<Vec<u8>>,
    pub removed: HashSet<Vec<u8>>,
}

impl Cause {
    /// `event` as the next of `line`: by the hand whose change it takes out, if that is a claimed one.
    fn after(&self, line: &TrackedLine, mut event: LineEvent) -> LineEvent {
        if event.returned_to_head && self.claimed.contains(&line.last_hand()) {
            event.hand = line.last_hand();
        }
        event
    }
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

    /// Makes `text` the present version.
    pub fn apply(&mut self, text: &Arc<Text>, cause: &Cause) {
        let present = self.those(TrackedLine::is_present);
        let committed = self.those(|line| line.is_committed);
        let hunks = if self.spell(&committed, text) {
            self.hunks_to_head()
        } else {
            self.place(&present, text, cause.hand)
        };
        let mut insertions = Insertions::default();
        for hunk in hunks {
            self.apply_hunk(&hunk, text, cause, &mut insertions);
        }
        insertions.make(&mut self.order);
    }

    fn apply_hunk(&mut self, hunk: &Placed, text: &Text, cause: &Cause, new: &mut Insertions) {
        let number = self.next_hunk_number();
        let event = |is_imported: bool, returned_to_head: bool| LineEvent {
            hand: if is_imported { NOBODY } else { cause.hand },
            hunk: number,
            interval: cause.interval,
            returned_to_head,
        };
        let is_recognised = self.recognise(hunk, text);
        let mut has_come_back = false;
        // The owners of the added lines that git or an undo brought. The committed lines that those replace go with
        // them, or a commit of one hand's share would have a deletion that nobody meant.
        let mut replacers = Vec::new();
        let mut above = hunk.above;
        for (offset, line) in text.lines(hunk.added.clone()).enumerate() {
            let is_imported = cause.imported.adds(line);
            let Some(id) = hunk.known[offset] else {
                new.add(above, self.new_line(line, &[event(is_imported, false)]));
                if is_imported {
                    replacers.push(NOBODY);
                }
                continue;
            };
            let known = &mut self.lines[id];
            if known.is_committed {
                known
                    .events
                    .push(cause.after(known, event(is_imported, true)));
            } else if is_imported
                || (known.is_lost() && (cause.is_morsels || is_recognised[offset]))
            {
                let removal = known.events.pop();
                has_come_back = true;
                if is_imported || cause.is_morsels {
                    replacers.push(known.owner());
                } else if let Some(removal) = removal {
                    let by = cause.hand;
                    known.put_back = Some(PutBack { by, removal });
                }
            } else {
                new.add(Some(id), self.new_line(line, &[event(false, false)]));
            }
            above = Some(id);
        }
        let replacer = match replacers[..] {
            [] if hunk.added.is_empty() => self.owner_of_taken_side(hunk),
            [first, ..] if replacers.len() == hunk.added.len() => Some(first),
            _ => None,
        };
        for id in &hunk.removed {
            let line = &mut self.lines[*id];
            let is_imported = cause.imported.removes(&line.text);
            // A committed line that was removed and restored before: that removal is what comes back.
            let comes_back = is_imported || cause.is_morsels || has_come_back;
            let put_back = line.put_back.take();
            if comes_back && line.is_committed && line.events.len() >= 3 {
                line.events.pop();
            } else if let Some(PutBack { by, removal }) = put_back
                && cause.is_morsels
                && by == cause.hand
                && !line.is_committed
            {
                line.events.push(removal);
            } else {
                let is_uncommitted = !line.is_committed;
                let mut removal = cause.after(line, event(is_imported, is_uncommitted));
                if line.is_committed && !is_imported {
                    removal.hand = replacer.unwrap_or(removal.hand);
                }
                line.events.push(removal);
            }
        }
    }

    /// If a hunk takes a conflict's markers and its first side out, the owner of the side that stays.
    fn owner_of_taken_side(&self, hunk: &Placed) -> Option<Hand> {
        let last = *hunk.removed.last()?;
        let separator = &self.lines[last];
        if separator.is_committed || !separator.text.starts_with(b"=======") {
            return None;
        }
        let below = self.order.iter().skip_while(|id| **id != last).skip(1);
        let next = below
            .map(|id| &self.lines[*id])
            .find(|line| line.is_present())?;
        next.changed_by()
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
    fn of_two_equal_lines_a_hand_removes_its_own() {
        for (remover, left) in [(1, "+x2"), (2, "+x1")] {
            let file = history("a b", &[(1, "a x b"), (2, "a x x b"), (remover, "a x b")]);
            assert_eq!(changes(&file), left);
        }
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
