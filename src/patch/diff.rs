//! Two texts and the runs of lines in which they differ.

use std::ops::Range;
use std::sync::Arc;

use imara_diff::{Algorithm, InternedInput};
use serde::{Deserialize, Serialize};

use super::text::Text;

/// The histogram algorithm aligns best, but is quadratic in the number of hunks.
const MAX_HISTOGRAM_LINES: usize = 10_000;

/// One run of changed lines: `old` gives way to `new`. Its lines are indexed from 0, removals first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    pub fn size(&self) -> usize {
        self.old.len() + self.new.len()
    }

    pub fn reversed(&self) -> Self {
        Self {
            old: self.new.clone(),
            new: self.old.clone(),
        }
    }

    /// The starts that a `-U0` header shows: 1-based, or for an empty side the line before.
    pub fn header_starts(&self) -> (usize, usize) {
        let start = |side: &Range<usize>| side.start + usize::from(!side.is_empty());
        (start(&self.old), start(&self.new))
    }
}

/// Hunks with their own lines and no others, as `git diff -U0` prints them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edits {
    pub hunks: Vec<Hunk>,
    pub(super) removed: Text,
    pub(super) added: Text,
}

impl Edits {
    pub(super) fn side(&mut self, added: bool) -> &mut Text {
        if added {
            &mut self.added
        } else {
            &mut self.removed
        }
    }

    /// Each hunk with its lines.
    pub fn iter(&self) -> impl Iterator<Item = (&Hunk, impl Iterator<Item = &[u8]>)> {
        let (mut removed, mut added) = (0..0, 0..0);
        self.hunks.iter().map(move |hunk| {
            removed = removed.end..removed.end + hunk.old.len();
            added = added.end..added.end + hunk.new.len();
            (
                hunk,
                self.removed
                    .lines(removed.clone())
                    .chain(self.added.lines(added.clone())),
            )
        })
    }

    /// Rebuilds the new text, unless these are not edits of `old`.
    pub fn apply(&self, old: Arc<Text>) -> Option<Diff> {
        let (mut new, mut copied, mut removed, mut added) = (Text::default(), 0, 0, 0);
        for hunk in &self.hunks {
            if hunk.old.start < copied || hunk.old.end > old.len() {
                return None;
            }
            new.extend(&old, copied..hunk.old.start);
            let expected = self.removed.slice(removed..removed + hunk.old.len());
            if new.len() != hunk.new.start || old.slice(hunk.old.clone()) != expected {
                return None;
            }
            new.extend(&self.added, added..added + hunk.new.len());
            (copied, removed, added) = (
                hunk.old.end,
                removed + hunk.old.len(),
                added + hunk.new.len(),
            );
        }
        new.extend(&old, copied..old.len());
        Some(Diff {
            old,
            new: Arc::new(new),
            hunks: self.hunks.clone(),
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Diff {
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    /// In order, with an unchanged line between any two.
    pub hunks: Vec<Hunk>,
}

/// Where a hunk goes that could stand in several places, as one more line in a run of equal lines can.
#[derive(Clone, Copy)]
enum Sliding {
    ByIndentation,
    Down,
}

impl Diff {
    /// Compares in memory. A hunk that could stand in several places goes where its indentation reads best.
    pub fn compute(old: Arc<Text>, new: Arc<Text>) -> Self {
        Self::with_sliding(old, new, Sliding::ByIndentation)
    }

    /// Compares as git does for a merge.
    pub(super) fn for_merging(old: Arc<Text>, new: Arc<Text>) -> Self {
        Self::with_sliding(old, new, Sliding::Down)
    }

    fn with_sliding(old: Arc<Text>, new: Arc<Text>, sliding: Sliding) -> Self {
        let whole = Hunk {
            old: 0..old.len(),
            new: 0..new.len(),
        };
        let mut diff = Self {
            old,
            new,
            hunks: Vec::new(),
        };
        diff.hunks = diff.hunks_within(&whole, sliding);
        diff
    }

    /// The hunks that remain of a run once the lines that its sides share are taken out.
    pub fn refine(&self, run: &Hunk) -> Vec<Hunk> {
        self.hunks_within(run, Sliding::ByIndentation)
    }

    fn hunks_within(&self, run: &Hunk, sliding: Sliding) -> Vec<Hunk> {
        let mut input = InternedInput::<&[u8]>::default();
        input.update_before(self.old.lines(run.old.clone()));
        input.update_after(self.new.lines(run.new.clone()));
        let algorithm = if run.size() <= MAX_HISTOGRAM_LINES {
            Algorithm::Histogram
        } else {
            Algorithm::Myers
        };
        let mut found = imara_diff::Diff::compute(algorithm, &input);
        match sliding {
            Sliding::ByIndentation => found.postprocess_lines(&input),
            Sliding::Down => found.postprocess_no_heuristic(&input),
        }
        let shifted =
            |range: Range<u32>, by: usize| range.start as usize + by..range.end as usize + by;
        let hunks = found.hunks();
        hunks
            .map(|h| Hunk {
                old: shifted(h.before, run.old.start),
                new: shifted(h.after, run.new.start),
            })
            .collect()
    }

    /// The same texts under other hunks, unless those do not lead from the one to the other.
    pub fn realigned(&self, hunks: Vec<Hunk>) -> Option<Self> {
        let end = Hunk {
            old: self.old.len()..self.old.len(),
            new: self.new.len()..self.new.len(),
        };
        let (mut old, mut new) = (0, 0);
        for (index, hunk) in hunks.iter().chain([&end]).enumerate() {
            let in_order = [old, hunk.old.start, hunk.old.end, end.old.end].is_sorted()
                && [new, hunk.new.start, hunk.new.end, end.new.end].is_sorted();
            let apart =
                index == hunks.len() || (hunk.size() > 0 && (index == 0 || hunk.old.start > old));
            if !in_order
                || !apart
                || self.old.slice(old..hunk.old.start) != self.new.slice(new..hunk.new.start)
            {
                return None;
            }
            (old, new) = (hunk.old.end, hunk.new.end);
        }
        Some(Self {
            hunks,
            ..self.clone()
        })
    }

    /// What `old` becomes when each range, in order, gives way to some lines of another text.
    pub fn replacing<'a>(
        old: Arc<Text>,
        parts: impl IntoIterator<Item = (Range<usize>, &'a Text, Range<usize>)>,
    ) -> Self {
        let (mut new, mut hunks, mut copied) = (Text::default(), Vec::new(), 0);
        for (range, source, lines) in parts {
            new.extend(&old, copied..range.start);
            let start = new.len();
            new.extend(source, lines);
            copied = range.end;
            hunks.push(Hunk {
                old: range,
                new: start..new.len(),
            });
        }
        new.extend(&old, copied..old.len());
        Self {
            old,
            new: Arc::new(new),
            hunks,
        }
    }

    pub fn reversed(&self) -> Self {
        Self {
            old: self.new.clone(),
            new: self.old.clone(),
            hunks: self.hunks.iter().map(Hunk::reversed).collect(),
        }
    }

    /// The lines of a hunk, removals first.
    pub fn lines<'a>(&'a self, hunk: &Hunk) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.old
            .lines(hunk.old.clone())
            .chain(self.new.lines(hunk.new.clone()))
    }

    pub fn edits(&self) -> Edits {
        let mut edits = Edits {
            hunks: self.hunks.clone(),
            ..Edits::default()
        };
        for hunk in &self.hunks {
            edits.removed.extend(&self.old, hunk.old.clone());
            edits.added.extend(&self.new, hunk.new.clone());
        }
        edits
    }

    /// Where some lines of the old text are in the new one, unless a hunk cuts into them.
    pub fn follow(&self, lines: &Range<usize>) -> Option<Range<usize>> {
        let above = self
            .hunks
            .partition_point(|hunk| hunk.old.end <= lines.start);
        let before = above.checked_sub(1).map(|last| &self.hunks[last]);
        let cut = self
            .hunks
            .get(above)
            .is_some_and(|hunk| hunk.old.start < lines.end);
        let start = before.map_or(lines.start, |hunk| {
            lines.start - hunk.old.end + hunk.new.end
        });
        // Two empty ranges at one offset have no order, so this returns `None`.
        let unordered = lines.is_empty() && before.is_some_and(|hunk| hunk.old == *lines);
        (!cut && !unordered).then_some(start..start + lines.len())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Each word is a line.
    pub fn text(words: &str) -> Arc<Text> {
        Arc::new(Text::new(
            words
                .split_whitespace()
                .map(|word| format!("{word}\n"))
                .collect::<String>(),
        ))
    }

    pub fn diff(old: &str, new: &str) -> Diff {
        Diff::compute(text(old), text(new))
    }

    #[test]
    fn edits_rebuild_the_new_text_of_their_own_old_text_only() {
        let edits = diff("a b c d", "a B c d e").edits();
        assert_eq!(edits.apply(text("a b c d")).unwrap().new, text("a B c d e"));
        assert!(edits.apply(text("a x c d")).is_none() && edits.apply(text("a b")).is_none());
    }

    #[test]
    fn an_alignment_must_explain_the_texts() {
        let diff = diff("a x x b", "a x b");
        let removing = |at: usize| {
            diff.realigned(vec![Hunk {
                old: at..at + 1,
                new: at..at,
            }])
            .is_some()
        };
        assert_eq!(
            [0, 1, 2, 3, 9].map(removing),
            [false, true, true, false, false]
        );
    }

    #[test]
    fn lines_are_followed_past_hunks_but_not_through_them() {
        let diff = diff("a b c d", "n n a b C d");
        assert_eq!(
            [0..2, 1..3, 3..4].map(|lines| diff.follow(&lines)),
            [Some(2..4), None, Some(5..6)]
        );
    }
}
