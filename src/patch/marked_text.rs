//! A file with conflict markers, and what each of the three versions truly has at each conflict.
//!
//! Git's markers do not show that. Unless the style is `diff3`, git moves the lines that both sides share out of a
//! conflict, and may cut it in several at such lines. If each side appends a function, the markers hold two heads and
//! bodies, and one `}` follows them. So each conflict is widened here, over the lines that its sides share, until both
//! of its ends lie where neither side changed the base.
//!
//! Git also joins conflicts that are only a few lines apart. Those lines are then in both sides, and keeping both sides
//! would double them. So such a conflict is cut again at the lines that neither side changed.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::diff::Diff;
use super::id::Id;
use super::markers::{MarkerSet, find_markers};
use super::merge::{Merge, MergeSide, chunks};
use super::text::{Text, without_ending};

/// One conflict.
#[derive(Clone, Debug)]
pub(crate) struct MarkedRegion {
    /// The lines that a resolution replaces: the markers, and the shared lines that git moved out of them.
    pub lines: Range<usize>,
    /// The line of its first `<<<<<<<`.
    pub first_marker: usize,
    /// The line of the `>>>>>>>` that closes that marker's set.
    last_marker: usize,
    /// Where it is in the file as git wrote it: at that marker, or inside the conflict that git joined it to.
    pub line_as_written: usize,
    /// Where git joined several conflicts into this one: the sides' lines between them, which neither side changed.
    gaps: Vec<Merge<Range<usize>>>,
    pub sides: Merge<Arc<Text>>,
    /// False where an edit in or beside the markers hides which of the base's lines they stand for.
    pub is_base_known: bool,
    /// What its ID is made of. It comes from the first set of markers alone, which settling a neighbour leaves as it is.
    key: RegionKey,
}

#[derive(Clone, Debug)]
struct RegionKey {
    current: Text,
    incoming: Text,
    /// Its first line in the current version, where that is known.
    place: Option<usize>,
}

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
        let plain = versions.as_ref().map(|version| version.with_line_feeds());
        let found = find_markers(&text, &plain);
        let mut marked = Self {
            text,
            joined: None,
            regions: Vec::new(),
            stray: found.stray,
            versions,
        };
        if !found.sets.is_empty() {
            marked.regions = found
                .sets
                .iter()
                .map(|set| marked.region_as_marked(set))
                .collect();
            marked.regions = Widening::new(&marked, plain.map(Arc::new)).regions();
        }
        marked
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

    fn region_as_marked(&self, set: &MarkerSet) -> MarkedRegion {
        let ranges = set.sides();
        let sides = Merge::from_fn(|side| {
            let mut lines = self.text.slice(ranges[side].clone());
            // Git ends a last line that had no ending, to put a marker after it.
            let version = self.versions[side].bytes();
            if set.close + 1 == self.text.len() && version.last().is_some_and(|byte| *byte != b'\n')
            {
                lines = without_ending(lines);
            }
            Arc::new(Text::new(lines))
        });
        MarkedRegion {
            lines: set.open..set.close + 1,
            first_marker: set.open,
            last_marker: set.close,
            line_as_written: set.open,
            gaps: Vec::new(),
            is_base_known: set.base.is_some(),
            key: RegionKey {
                current: sides.current.with_line_feeds(),
                incoming: sides.incoming.with_line_feeds(),
                place: None,
            },
            sides,
        }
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
        mut replacement: impl FnMut(usize) -> Option<&'a Text>,
    ) -> (Text, Vec<Range<usize>>) {
        let mut text = Text::default();
        let mut spots = Vec::new();
        let mut copied = 0;
        for (index, region) in self.regions.iter().enumerate() {
            text.extend(&self.text, copied..region.lines.start);
            let start = text.len();
            match replacement(index) {
                Some(lines) => text.extend(lines, 0..lines.len()),
                None => text.extend(&self.text, region.lines.clone()),
            }
            spots.push(start..text.len());
            copied = region.lines.end;
        }
        text.extend(&self.text, copied..self.text.len());
        (text, spots)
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

/// A position between two lines, in the current and in the incoming version.
#[derive(Clone, Copy, PartialEq)]
struct SidePositions {
    current: usize,
    incoming: usize,
}

/// Widens the regions of a text, which are as git marked them.
struct Widening<'a> {
    marked: &'a MarkedText,
    /// The versions, with line feeds alone.
    plain: Merge<Arc<Text>>,
    /// The runs of lines that neither side changed, in order. The first and the last may be empty.
    unchanged: Vec<Merge<Range<usize>>>,
    /// For each region, where its sides are in their versions. `None` if they have been edited.
    places: Vec<Option<Range<SidePositions>>>,
}

impl<'a> Widening<'a> {
    fn new(marked: &'a MarkedText, plain: Merge<Arc<Text>>) -> Self {
        let mut unchanged = Vec::new();
        let mut starts = Merge::<usize>::default();
        for chunk in chunks(marked.versions.as_ref()) {
            unchanged.push(Merge::from_fn(|side| starts[side]..chunk[side].start));
            starts = chunk.map(|lines| lines.end);
        }
        unchanged.push(Merge::from_fn(|side| starts[side]..plain[side].len()));

        let find = |side: MergeSide| -> Vec<_> {
            let (taken, spots) = marked.taking(side);
            let diff = Diff::for_merging(Arc::new(taken.with_line_feeds()), plain[side].clone());
            spots.iter().map(|spot| diff.follow(spot)).collect()
        };
        let both = find(MergeSide::Current)
            .into_iter()
            .zip(find(MergeSide::Incoming));
        let places = both.map(|(current, incoming)| {
            let (current, incoming) = current.zip(incoming)?;
            let start = SidePositions {
                current: current.start,
                incoming: incoming.start,
            };
            Some(
                start..SidePositions {
                    current: current.end,
                    incoming: incoming.end,
                },
            )
        });
        Self {
            marked,
            places: places.collect(),
            plain,
            unchanged,
        }
    }

    fn regions(&self) -> Vec<MarkedRegion> {
        let mut regions: Vec<MarkedRegion> = Vec::new();
        let mut next = 0;
        while let Some(first) = self.marked.regions.get(next) {
            let floor = regions.last().map_or(0, |region| region.lines.end);
            let (mut region, last) = self
                .widened(next, floor)
                .unwrap_or_else(|| (first.clone(), next));
            region.key.place = self.places[next].as_ref().map(|place| place.start.current);
            regions.push(region);
            next = last + 1;
        }
        regions
    }

    /// The base's position at `at`, if neither side changed the base there.
    fn base_position(&self, at: SidePositions) -> Option<usize> {
        let first = self
            .unchanged
            .partition_point(|run| run.current.end < at.current);
        let runs = self.unchanged[first..]
            .iter()
            .take_while(|run| run.current.start <= at.current);
        for run in runs {
            let offset = at.current - run.current.start;
            if run.incoming.start + offset == at.incoming {
                return Some(run.base.start + offset);
            }
        }
        None
    }

    /// Whether both versions have the marked text's `line` after the position `at`.
    fn is_shared(&self, line: usize, at: SidePositions) -> bool {
        let is_at = |version: &Text, index: usize| {
            index < version.len()
                && without_ending(version.line(index))
                    == without_ending(self.marked.text.line(line))
        };
        line < self.marked.text.len()
            && is_at(&self.plain.current, at.current)
            && is_at(&self.plain.incoming, at.incoming)
    }

    /// The conflict that begins with the marked region `first`, and the last marked region that it takes in. It begins
    /// no earlier than the line `floor`. `None` if the lines around the markers are not the versions' own.
    fn widened(&self, first: usize, floor: usize) -> Option<(MarkedRegion, usize)> {
        let marked = &self.marked.regions;
        let Range { mut start, mut end } = self.places[first].clone()?;
        let mut lines = marked[first].lines.clone();
        while self.base_position(start).is_none() {
            lines.start = lines.start.checked_sub(1)?;
            start = SidePositions {
                current: start.current.checked_sub(1)?,
                incoming: start.incoming.checked_sub(1)?,
            };
            if lines.start < floor || !self.is_shared(lines.start, start) {
                return None;
            }
        }
        let mut last = first;
        while self.base_position(end).is_none() {
            if marked
                .get(last + 1)
                .is_some_and(|next| next.lines.start == lines.end)
            {
                last += 1;
                let place = self.places[last]
                    .as_ref()
                    .filter(|place| place.start == end)?;
                end = place.end;
                lines.end = marked[last].lines.end;
            } else if self.is_shared(lines.end, end) {
                end = SidePositions {
                    current: end.current + 1,
                    incoming: end.incoming + 1,
                };
                lines.end += 1;
            } else {
                return None;
            }
        }
        let base = self.base_position(start)?..self.base_position(end)?;
        // The styles that show the base never join conflicts.
        let gaps = if marked[first].is_base_known {
            Vec::new()
        } else {
            self.gaps(&base, start)
        };
        let side = |side: MergeSide| {
            let mut text = Text::default();
            let mut copied = lines.start;
            for region in &marked[first..=last] {
                text.extend(&self.marked.text, copied..region.lines.start);
                text.extend(&region.sides[side], 0..region.sides[side].len());
                copied = region.lines.end;
            }
            text.extend(&self.marked.text, copied..lines.end);
            Arc::new(text)
        };
        let sides = Merge {
            base: Arc::new(self.base_as_checked_out(base, marked[first].first_marker)),
            current: side(MergeSide::Current),
            incoming: side(MergeSide::Incoming),
        };
        Some((
            MarkedRegion {
                lines,
                sides,
                gaps,
                is_base_known: true,
                ..marked[first].clone()
            },
            last,
        ))
    }

    /// The unchanged runs inside a conflict that has the lines `base`, counted from its `start`.
    fn gaps(&self, base: &Range<usize>, start: SidePositions) -> Vec<Merge<Range<usize>>> {
        let starts = Merge {
            base: base.start,
            current: start.current,
            incoming: start.incoming,
        };
        let first = self
            .unchanged
            .partition_point(|run| run.base.start < base.start);
        let within = self.unchanged[first..]
            .iter()
            .take_while(|run| run.base.end <= base.end);
        let runs = within.filter(|run| !run.base.is_empty());
        runs.map(|run| {
            Merge::from_fn(|side| run[side].start - starts[side]..run[side].end - starts[side])
        })
        .collect()
    }

    /// Some lines of the base. Where the checkout turned LF into CRLF, as the marker's ending shows, they get that too.
    fn base_as_checked_out(&self, lines: Range<usize>, marker: usize) -> Text {
        let base = &self.marked.versions.base;
        let is_crlf = |text: &Text, line: usize| text.ending_near(line) == Some(b"\r\n");
        let bytes = base.slice(lines);
        // Git writes markers with CRLF of its own accord only if the base's first line has it.
        if is_crlf(&self.marked.text, marker) && !is_crlf(base, 0) {
            Text::new(bytes.replace("\r\n", "\n").replace("\n", "\r\n"))
        } else {
            Text::new(bytes)
        }
    }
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
        assert_eq!(added_markers(longer.bytes(), &[manual.bytes()]), None);
        assert_eq!(added_markers(longer.bytes(), &[]), Some(1));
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
