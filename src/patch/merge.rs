//! Three-way merges: the three versions as one value, and git's rule for merging texts by lines.
//!
//! Git compares each side with the base. Hunks of the two sides that overlap, or that touch with no unchanged line
//! between them, form one chunk. A chunk that both sides changed, and changed differently, is a conflict.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use super::diff::{Diff, Hunk};
use super::text::Text;

/// Names one of the three versions of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MergeSide {
    /// The common ancestor: stage 1 of the index.
    Base,
    /// What is being built on: git's "ours", stage 2.
    Current,
    /// What is being brought in: git's "theirs", stage 3.
    Incoming,
}

impl MergeSide {
    pub const ALL: [Self; 3] = [Self::Base, Self::Current, Self::Incoming];
    /// The two sides that changed the base.
    pub const CHANGED: [Self; 2] = [Self::Current, Self::Incoming];

    /// The word for it in arguments and replies.
    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Current => "current",
            Self::Incoming => "incoming",
        }
    }
}

/// One value for each version of a three-way merge, such as its tree, its entry at a path or its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Merge<T> {
    pub base: T,
    pub current: T,
    pub incoming: T,
}

impl<T> Merge<T> {
    pub fn from_fn(mut value: impl FnMut(MergeSide) -> T) -> Self {
        Self {
            base: value(MergeSide::Base),
            current: value(MergeSide::Current),
            incoming: value(MergeSide::Incoming),
        }
    }

    pub fn as_ref(&self) -> Merge<&T> {
        Merge::from_fn(|side| &self[side])
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Merge<U> {
        Merge {
            base: convert(self.base),
            current: convert(self.current),
            incoming: convert(self.incoming),
        }
    }

    pub fn try_map<U, E>(self, mut convert: impl FnMut(T) -> Result<U, E>) -> Result<Merge<U>, E> {
        Ok(Merge {
            base: convert(self.base)?,
            current: convert(self.current)?,
            incoming: convert(self.incoming)?,
        })
    }

    /// The base, then the current side, then the incoming side.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.base, &self.current, &self.incoming].into_iter()
    }
}

impl<T: PartialEq> Merge<T> {
    /// The result where only one side changed the base, or both made the same change.
    pub fn trivial(&self) -> Option<&T> {
        if self.current == self.base {
            Some(&self.incoming)
        } else if self.incoming == self.base || self.incoming == self.current {
            Some(&self.current)
        } else {
            None
        }
    }
}

impl<T> Index<MergeSide> for Merge<T> {
    type Output = T;

    fn index(&self, side: MergeSide) -> &T {
        match side {
            MergeSide::Base => &self.base,
            MergeSide::Current => &self.current,
            MergeSide::Incoming => &self.incoming,
        }
    }
}

impl<T> IndexMut<MergeSide> for Merge<T> {
    fn index_mut(&mut self, side: MergeSide) -> &mut T {
        match side {
            MergeSide::Base => &mut self.base,
            MergeSide::Current => &mut self.current,
            MergeSide::Incoming => &mut self.incoming,
        }
    }
}

/// What becomes of two sides' hunks that have no unchanged line between them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Touching {
    /// Git's rule, for edits that were made independently.
    Conflicts,
    /// For parts of one edit, such as a staged line and its committed neighbour. They are aligned as patches are.
    Merges,
}

/// The text with the changes of both sides, or `None` if they conflict.
pub(crate) fn merge_texts(texts: Merge<&Arc<Text>>, touching: Touching) -> Option<Arc<Text>> {
    merge_chunks(texts, &chunks(texts, touching), None)
}

/// The text with the changes of both sides. Where they conflict it has `winner`'s lines, as after `git merge -X ours`;
/// with no winner there is then no text.
pub(super) fn merge_chunks(
    texts: Merge<&Arc<Text>>,
    chunks: &[Merge<Range<usize>>],
    winner: Option<MergeSide>,
) -> Option<Arc<Text>> {
    let mut parts = Vec::new();
    for chunk in chunks {
        let lines = Merge::from_fn(|side| texts[side].slice(chunk[side].clone()));
        let side = match lines.trivial() {
            Some(result) if *result == lines.current => MergeSide::Current,
            Some(_) => MergeSide::Incoming,
            None => winner?,
        };
        parts.push((chunk.base.clone(), &**texts[side], chunk[side].clone()));
    }
    Some(Diff::replacing(texts.base.clone(), parts).new)
}

/// The runs of lines that either side changed, in order, as their lines in each version. Under git's rule, between
/// any two lies at least one line that all three versions share.
pub(super) fn chunks(texts: Merge<&Arc<Text>>, touching: Touching) -> Vec<Merge<Range<usize>>> {
    let mut hunks: Vec<(MergeSide, Hunk)> = Vec::new();
    for side in MergeSide::CHANGED {
        let (base, changed) = (texts.base.clone(), texts[side].clone());
        let diff = match touching {
            Touching::Conflicts => Diff::for_merging(base, changed),
            Touching::Merges => Diff::compute(base, changed),
        };
        hunks.extend(diff.hunks.into_iter().map(|hunk| (side, hunk)));
    }
    hunks.sort_by_key(|(_, hunk)| (hunk.old.start, hunk.old.end));

    // Each side's latest hunk says how far its later lines are shifted against the base's.
    let mut latest: Merge<Option<&Hunk>> = Merge::default();
    let place = |latest: Option<&Hunk>, line: usize| match latest {
        Some(hunk) => line - hunk.old.end + hunk.new.end,
        None => line,
    };
    let mut chunks = Vec::new();
    let mut rest = hunks.iter().peekable();
    while let Some(&(_, first)) = rest.peek() {
        let starts = latest.map(|hunk| place(hunk, first.old.start));
        let mut end = first.old.end;
        let joins = |hunk: &Hunk, end: usize| match touching {
            Touching::Conflicts => hunk.old.start <= end,
            // Two insertions at one place have no order.
            Touching::Merges => hunk.old.start < end || hunk.old == first.old,
        };
        while let Some((side, hunk)) = rest.next_if(|(_, hunk)| joins(hunk, end)) {
            end = end.max(hunk.old.end);
            latest[*side] = Some(hunk);
        }
        chunks.push(Merge::from_fn(|side| {
            starts[side]..place(latest[side], end)
        }));
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::diff::tests::text;

    fn merged(base: &str, current: &str, incoming: &str) -> Option<Arc<Text>> {
        let words = Merge {
            base,
            current,
            incoming,
        };
        merge_texts(words.map(text).as_ref(), Touching::Conflicts)
    }

    #[test]
    fn changes_with_a_line_between_them_merge() {
        assert_eq!(merged("a b c", "A b c", "a b C D"), Some(text("A b C D")));
        assert_eq!(merged("a b c", "A b c", "A b C"), Some(text("A b C")));
    }

    #[test]
    fn changes_that_touch_conflict() {
        assert_eq!(merged("a b c", "A b c", "Z b c"), None);
        assert_eq!(merged("a b c", "A b c", "a B c"), None);
        assert_eq!(merged("a c", "a new c", "a new C"), None);
    }

    #[test]
    fn parts_of_one_edit_may_touch_but_not_overlap() {
        let merged = |current, incoming| {
            let words = Merge {
                base: "a b c",
                current,
                incoming,
            };
            merge_texts(words.map(text).as_ref(), Touching::Merges)
        };
        assert_eq!(merged("A b c", "a B c"), Some(text("A B c")));
        assert_eq!(merged("a B c", "a new b c"), Some(text("a new B c")));
        assert_eq!(merged("a x b c", "a y b c"), None);
        assert_eq!(merged("A b c", "Z b c"), None);
    }
}
