//! A file with conflict markers, and what each of the three versions truly has at each conflict.
//!
//! Git's markers do not show that. `markers.rs` finds them, and `widening.rs` gives each conflict the lines that git moved
//! out of it.
//!
//! Git also joins conflicts that are only a few lines apart. Those lines are then in both sides, and keeping both sides
//! would double them. So such a conflict is cut again at the lines that neither side changed.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::id::Id;
use super::marked_region::{MarkedRegion, replace_regions};
use super::markers::find_markers;
use super::merge::{Merge, MergeSide};
use super::text::{Text, with_line_feeds, without_ending};
use super::widening::Widening;

#[derive(Clone, Debug)]
pub(crate) struct MarkedText {
    /// The file, with a set of markers for each conflict that git had joined to another.
    pub text: Text,
    /// The file as git wrote it, if that is not `text`.
    joined: Option<Text>,
    pub regions: Vec<MarkedRegion>,
    /// The first marker that is left of a conflict whose others were edited away.
    pub stray: Option<usize>,
    /// The whole file in each version.
    pub versions: Merge<Arc<Text>>,
}

impl MarkedText {
    pub fn new(text: Text, versions: Merge<Arc<Text>>) -> Self {
        let marked = Self::as_marked(text, versions);
        marked.cut_apart().unwrap_or(marked)
    }

    /// The bytes that it was made from.
    pub fn as_written(&self) -> &[u8] {
        self.joined.as_ref().unwrap_or(&self.text).bytes()
    }

    fn as_marked(text: Text, versions: Merge<Arc<Text>>) -> Self {
        let plain = versions.clone().map(with_line_feeds);
        let found = find_markers(&text, &versions, &plain);
        let mut regions = Vec::new();
        for set in &found.sets {
            regions.push(MarkedRegion::as_marked(&text, &versions, set));
        }
        if !regions.is_empty() {
            regions = Widening::new(&text, &regions, &versions, plain).regions();
        }
        Self {
            text,
            joined: None,
            regions,
            stray: found.stray,
            versions,
        }
    }

    /// The same file with a set of markers for each of the conflicts that git joined. None if it joined none.
    fn cut_apart(&self) -> Option<Self> {
        if self.regions.iter().all(|region| region.gaps.is_empty()) {
            return None;
        }
        let mut lines_as_written = Vec::new();
        let mut replacements = Vec::new();
        for region in &self.regions {
            if region.gaps.is_empty() {
                lines_as_written.push(region.line_as_written);
                replacements.push(None);
            } else {
                replacements.push(Some(self.marked_apart(region, &mut lines_as_written)));
            }
        }
        let (text, _) = self.replaced(|index| replacements[index].as_ref());
        let mut apart = Self::as_marked(text, self.versions.clone());
        // Among lines of the file's own that look like markers, the new ones might be misread.
        let gives_the_same = |side: MergeSide| apart.taking(side).0 == self.taking(side).0;
        if apart.regions.len() != lines_as_written.len()
            || !MergeSide::CHANGED.into_iter().all(gives_the_same)
        {
            return None;
        }
        for (region, line) in apart.regions.iter_mut().zip(lines_as_written) {
            region.line_as_written = line;
        }
        apart.stray = self.stray;
        apart.joined = Some(self.text.clone());
        Some(apart)
    }

    /// One joined conflict with markers around each of its parts. Notes where each part was.
    fn marked_apart(&self, region: &MarkedRegion, lines_as_written: &mut Vec<usize>) -> Text {
        let open = self.text.line(region.first_marker);
        let close = self.text.line(region.last_marker);
        let size = close.iter().take_while(|byte| **byte == b'>').count();
        let middle = [&b"=".repeat(size), &open[without_ending(open).len()..]].concat();
        let Merge {
            current, incoming, ..
        } = &region.sides;
        let end = region.sides.as_ref().map(|side| side.len()..side.len());

        let mut text = Text::default();
        let mut starts = Merge::<usize>::default();
        for gap in region.gaps.iter().chain([&end]) {
            let part = Merge::from_fn(|side| starts[side]..gap[side].start);
            if current.slice(part.current.clone()) == incoming.slice(part.incoming.clone()) {
                text.extend(current, part.current);
            } else {
                let below_marker = region.lines.start + 1 + part.current.start;
                lines_as_written.push(if part.current.start == 0 {
                    region.first_marker
                } else {
                    below_marker
                });
                text.push(open);
                text.extend(current, part.current);
                text.push(&middle);
                text.extend(incoming, part.incoming);
                text.push(close);
            }
            text.extend(current, gap.current.clone());
            starts = gap.clone().map(|lines| lines.end);
        }
        text
    }

    /// The line of the first marker, whole set or not.
    pub fn first_marker(&self) -> Option<usize> {
        self.regions
            .first()
            .map(|region| region.line_as_written)
            .or(self.stray)
    }

    /// The text with some conflicts replaced, and the lines that each conflict has become.
    pub fn replaced<'a>(
        &self,
        replacement: impl FnMut(usize) -> Option<&'a Text>,
    ) -> (Text, Vec<Range<usize>>) {
        replace_regions(&self.text, &self.regions, replacement)
    }

    /// The text with every conflict settled for one side, and where each then is.
    pub fn taking(&self, side: MergeSide) -> (Text, Vec<Range<usize>>) {
        self.replaced(|index| Some(&*self.regions[index].sides[side]))
    }

    /// The ID of each conflict, from its two sides. `scope` tells this file and merge from all others. A conflict that
    /// could have a twin also covers its place in the current version, which settling the twin leaves alone.
    pub fn ids(&self, scope: &[u8]) -> Vec<Id> {
        let in_current = line_counts(&self.versions.current);
        let in_incoming = line_counts(&self.versions.incoming);
        let is_repeated = |lines: &Text, counts: &FxHashMap<&[u8], usize>| {
            lines.lines(0..lines.len()).all(|line| {
                counts
                    .get(without_ending(line))
                    .is_some_and(|count| *count > 1)
            })
        };
        let mut seen = FxHashMap::<Id, usize>::default();
        let mut ids = Vec::new();
        for MarkedRegion { key, .. } in &self.regions {
            let may_have_twin =
                is_repeated(&key.current, &in_current) && is_repeated(&key.incoming, &in_incoming);
            let place = match key.place {
                Some(place) if may_have_twin => place.to_string(),
                _ => String::new(),
            };
            let id = Id::of(&[
                scope,
                key.current.bytes(),
                key.incoming.bytes(),
                place.as_bytes(),
            ]);
            let earlier = seen.entry(id.clone()).or_default();
            ids.push(match *earlier {
                0 => id,
                earlier => Id::of(&[id.as_str().as_bytes(), &earlier.to_le_bytes()]),
            });
            *earlier += 1;
        }
        ids
    }
}

fn line_counts(text: &Text) -> FxHashMap<&[u8], usize> {
    let mut counts = FxHashMap::default();
    for line in text.lines(0..text.len()) {
        *counts.entry(without_ending(line)).or_default() += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::added_markers;

    /// Each word is a line, and `<`, `|`, `=` and `>` are markers.
    fn lines(words: &str) -> Text {
        let line = |word: &str| match word {
            "<" | "|" | ">" => format!("{} label\n", word.repeat(7)),
            "=" => "=======\n".to_owned(),
            word => format!("{word}\n"),
        };
        Text::new(words.split_whitespace().map(line).collect::<String>())
    }

    fn versions([base, current, incoming]: [&str; 3]) -> Merge<Arc<Text>> {
        Merge {
            base,
            current,
            incoming,
        }
        .map(|words| Arc::new(lines(words)))
    }

    fn marked(text: &str, words: [&str; 3]) -> MarkedText {
        MarkedText::new(lines(text), versions(words))
    }

    #[track_caller]
    fn assert_sides(marked: &MarkedText, expected: &[[&str; 3]]) {
        let found: Vec<_> = marked
            .regions
            .iter()
            .map(|region| region.sides.clone())
            .collect();
        assert_eq!(
            found,
            expected.iter().copied().map(versions).collect::<Vec<_>>()
        );
    }

    #[test]
    fn the_base_is_found_whether_or_not_the_style_shows_it() {
        let versions = ["a x b c", "a y b c new", "a z z b c new"];
        for text in ["a < y = z z > b c new", "a < y | x = z z > b c new"] {
            assert_sides(&marked(text, versions), &[["x", "y", "z z"]]);
        }
        assert_sides(
            &marked("a < y = z > b", ["a b", "a y b", "a z b"]),
            &[["", "y", "z"]],
        );
    }

    #[test]
    fn lines_that_git_moved_out_of_the_markers_belong_to_the_sides() {
        let found = marked("< a = A > new k", ["a old k", "a new k", "A new k"]);
        assert_sides(&found, &[["a old", "a new", "A new"]]);
        let found = marked(
            "k _ < f = g > s t < x = y > }",
            ["k", "k _ f s t x }", "k _ g s t y }"],
        );
        assert_sides(&found, &[["", "_ f s t x }", "_ g s t y }"]]);
    }

    #[test]
    fn conflicts_that_git_joined_are_cut_apart_and_keep_their_ids() {
        let versions = ["a k b", "a1 k b1", "a2 k b2"];
        let found = marked("< a1 k b1 = a2 k b2 >", versions);
        assert_sides(&found, &[["a", "a1", "a2"], ["b", "b1", "b2"]]);
        assert_eq!(
            marked("a2 k < b1 = b2 >", versions).ids(b"f"),
            found.ids(b"f")[1..]
        );
    }

    #[test]
    fn an_edit_beside_the_markers_stays_outside_and_one_inside_hides_the_base() {
        let versions = ["a x b", "a y b", "a z b"];
        assert_sides(&marked("A mine < y = z > B", versions), &[["x", "y", "z"]]);
        assert!(!marked("a < edited = z > b", versions).regions[0].is_base_known);
    }

    #[test]
    fn an_underlined_heading_does_not_part_the_sides() {
        let found = marked("a < One = y = Two = z >", ["a", "a One = y", "a Two = z"]);
        assert_sides(&found, &[["", "One = y", "Two = z"]]);
    }

    #[test]
    fn markers_that_the_versions_have_are_text() {
        let found = marked(
            "< p = q > < y = z >",
            ["< p = q > x", "< p = q > y", "< p = q > z"],
        );
        assert_sides(&found, &[["x", "y", "z"]]);
        let [manual, longer] = ["< p = q >", "intro < p = q >"].map(lines);
        assert_eq!(added_markers(longer.bytes(), &[manual.bytes()], 7), None);
        assert_eq!(added_markers(longer.bytes(), &[], 7), Some(1));
    }

    #[test]
    fn a_line_like_the_base_marker_can_be_a_side() {
        let versions = ["a k > <", "a | | k > <", "a z | k > <"];
        assert_sides(
            &marked("a < | = z > | k > <", versions),
            &[["", "| |", "z |"]],
        );
        let edited = marked("a < | = z > | k > < mine", versions);
        assert_sides(&edited, &[["", "| |", "z |"]]);
    }

    #[test]
    fn half_a_set_is_a_stray() {
        let versions = ["a x", "a y", "a z"];
        let strays = ["a y", "a < y", "a y = z >"].map(|text| marked(text, versions).stray);
        assert_eq!(strays, [None, Some(1), Some(4)]);
    }

    #[test]
    fn settling_a_twin_keeps_the_id_of_the_other() {
        let versions = ["x a b c d x", "y a b c d y", "z a b c d z"];
        let both = marked("< y = z > a b c d < y = z >", versions).ids(b"f");
        assert_ne!(both[0], both[1]);
        assert_eq!(
            marked("n n a b c d < y = z >", versions).ids(b"f"),
            both[1..]
        );
    }

    #[test]
    fn a_side_without_a_last_ending_stays_so() {
        let versions = Merge {
            base: "a\nx",
            current: "a\ny",
            incoming: "a\nz\n",
        };
        let found = MarkedText::new(
            lines("a < y = z >"),
            versions.map(|text| Arc::new(Text::new(text))),
        );
        let taken = MergeSide::CHANGED.map(|side| found.taking(side).0);
        assert_eq!(taken, ["a\ny", "a\nz\n"].map(Text::new));
    }
}
