//! Reads the conflict markers that git writes into a file, in any style and of any size.
//!
//! A file may have lines of its own that look like markers, as a manual of git does, or a heading with `=======` under
//! it. They are told from git's by the three versions that were merged.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::Diff;
use super::id::Id;
use super::text::{Text, without_ending};

/// Git's size, unless an attribute sets another.
const USUAL_SIZE: usize = 7;
const SMALLEST_SIZE: usize = 3;
/// How many lines beside a `=======` are looked up, to tell whether it parts the sides.
const PROBE_LINES: usize = 200;

/// The three versions of a merge, in the order of git's index stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MergeSide {
    Base,
    /// What is being built on.
    Current,
    /// What is being brought in.
    Incoming,
}

/// One conflict, from its first marker to its last.
#[derive(Clone, Debug)]
pub(crate) struct MarkedRegion {
    pub lines: Range<usize>,
    /// The lines of each [`MergeSide`].
    pub sides: [Arc<Text>; 3],
}

#[derive(Clone, Debug)]
pub(crate) struct MarkedText {
    pub text: Text,
    pub regions: Vec<MarkedRegion>,
    /// The first marker that is left of a conflict whose others were edited away.
    pub stray: Option<usize>,
    /// The whole file on each [`MergeSide`].
    versions: [Text; 3],
}

/// The lines of one conflict's markers.
struct Markers {
    open: usize,
    base: Option<usize>,
    middle: usize,
    close: usize,
}

/// A line without its ending, or the byte order mark that may open a file.
fn bare(line: &[u8]) -> &[u8] {
    without_ending(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
}

/// The sign and the size of a line that has the form of a marker.
fn marker(line: &[u8]) -> Option<(u8, usize)> {
    let line = bare(line);
    let sign = *line.first().filter(|sign| b"<|=>".contains(sign))?;
    let size = line.iter().take_while(|byte| **byte == sign).count();
    let is_ended = line
        .get(size)
        .is_none_or(|next| *next == b' ' && sign != b'=');
    (is_ended && size >= SMALLEST_SIZE).then_some((sign, size))
}

impl MarkedText {
    pub fn new(text: Text, versions: [Text; 3]) -> Self {
        let plain = versions.each_ref().map(with_line_feeds);
        let (found, stray) = find_markers(&text, &plain);
        let regions = found.iter().map(|markers| {
            let Markers {
                open,
                base,
                middle,
                close,
            } = *markers;
            let ranges = [
                base.map_or(0..0, |base| base + 1..middle),
                open + 1..base.unwrap_or(middle),
                middle + 1..close,
            ];
            let side = |side: usize| {
                let lines = text.slice(ranges[side].clone());
                // Git ends a last line that had no ending, to put a marker after it.
                let was_open = close + 1 == text.len()
                    && !versions[side].bytes().ends_with(b"\n")
                    && versions[side].len() > 0;
                Arc::new(Text::new(if was_open {
                    without_ending(lines)
                } else {
                    lines
                }))
            };
            MarkedRegion {
                lines: open..close + 1,
                sides: [0, 1, 2].map(side),
            }
        });
        let regions = regions.collect();
        let mut marked = Self {
            text,
            regions,
            stray,
            versions,
        };
        if found.iter().any(|markers| markers.base.is_none()) {
            let places = marked.places(MergeSide::Base);
            for ((region, markers), place) in marked.regions.iter_mut().zip(&found).zip(places) {
                if markers.base.is_none() {
                    region.sides[0] = Arc::new(Text::new(marked.versions[0].slice(place)));
                }
            }
        }
        marked
    }

    pub fn version(&self, side: MergeSide) -> &Text {
        &self.versions[side as usize]
    }

    /// The lines that each conflict stands for in one of the merged versions: those that give way to it when the
    /// text around the conflicts is compared with that version.
    pub fn places(&self, side: MergeSide) -> Vec<Range<usize>> {
        let stand_in = Text::new(*b"\0\n");
        let (frame, spots) = self.replaced(|_| Some(&stand_in));
        let [old, new] = [self.version(side), &frame].map(|text| Arc::new(with_line_feeds(text)));
        let hunks = Diff::compute(old, new).hunks;
        let mut taken = 0;
        let places = spots.iter().map(|spot| {
            let at = hunks.partition_point(|hunk| hunk.new.end <= spot.start);
            let lines = hunks.get(at).map_or(taken..taken, |hunk| hunk.old.clone());
            // Git may cut one change into several conflicts. The first gets its lines.
            let place = lines.start.max(taken)..lines.end.max(taken);
            taken = place.end;
            place
        });
        places.collect()
    }

    /// The text with some conflicts replaced, and the lines that each conflict has become.
    pub fn replaced<'a>(
        &self,
        mut replacement: impl FnMut(usize) -> Option<&'a Text>,
    ) -> (Text, Vec<Range<usize>>) {
        let (mut text, mut spots, mut copied) = (Text::default(), Vec::new(), 0);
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
        self.replaced(|index| Some(&*self.regions[index].sides[side as usize]))
    }

    /// The ID of each conflict, from its two sides. `scope` tells this file and merge from all others. One that could have a
    /// twin also covers its place in a merged version, which settling the twin leaves alone.
    pub fn ids(&self, scope: &[u8]) -> Vec<Id> {
        let sides = [MergeSide::Current, MergeSide::Incoming];
        let counts = sides.map(|side| {
            let (version, mut counts) = (self.version(side), FxHashMap::<&[u8], usize>::default());
            for line in version.lines(0..version.len()) {
                *counts.entry(without_ending(line)).or_default() += 1;
            }
            counts
        });
        let (mut places, mut seen) = ([None, None], FxHashMap::<Id, usize>::default());
        let ids = self.regions.iter().enumerate().map(|(index, region)| {
            let lines = sides.map(|side| with_line_feeds(&region.sides[side as usize]));
            let is_repeated = |at: usize| {
                let mut all = lines[at].lines(0..lines[at].len());
                all.all(|line| {
                    counts[at]
                        .get(without_ending(line))
                        .is_some_and(|count| *count > 1)
                })
            };
            let place = (is_repeated(0) && is_repeated(1)).then(|| {
                let at = usize::from(lines[0].len() == 0);
                let places = places[at].get_or_insert_with(|| self.places(sides[at]));
                places[index].start.to_string()
            });
            let place = place.unwrap_or_default();
            let id = Id::of(&[scope, lines[0].bytes(), lines[1].bytes(), place.as_bytes()]);
            let earlier = seen
                .entry(id.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            match *earlier {
                0 => id,
                earlier => Id::of(&[id.as_str().as_bytes(), &earlier.to_le_bytes()]),
            }
        });
        ids.collect()
    }
}

/// Whether `text` has a whole set of markers that none of the `earlier` texts has.
pub(crate) fn adds_markers(text: &[u8], earlier: [&[u8]; 2]) -> bool {
    if text.find(b"<<<<<<<").is_none() {
        return false;
    }
    let [one, other] = earlier.map(|earlier| with_line_feeds(&Text::new(earlier)));
    let text = Text::new(text);
    let (found, _) = find_markers(&text, &[Text::default(), one, other]);
    let is_usual =
        |line: usize| marker(text.line(line)).is_some_and(|(_, size)| size >= USUAL_SIZE);
    found.iter().any(|markers| is_usual(markers.open))
}

/// The same lines, each ended by a line feed alone.
fn with_line_feeds(text: &Text) -> Text {
    let mut bytes = Vec::with_capacity(text.bytes().len() + 1);
    for line in text.lines(0..text.len()) {
        bytes.extend_from_slice(without_ending(line));
        bytes.push(b'\n');
    }
    Text::new(bytes)
}

/// Each whole set of markers, and the first marker that belongs to none. `versions` end their lines by line feeds.
fn find_markers(text: &Text, versions: &[Text; 3]) -> (Vec<Markers>, Option<usize>) {
    // A line that looks like a marker is the file's own if a version has it beside the same inner neighbour.
    let with_neighbour = |text: &Text, line: usize, sign: u8| {
        let neighbour = if sign == b'>' {
            line.checked_sub(1)
        } else {
            Some(line + 1)
        };
        let neighbour = neighbour
            .filter(|at| *at < text.len())
            .map(|at| text.line(at));
        [text.line(line), neighbour.unwrap_or_default()].map(|line| bare(line).to_vec())
    };
    let marker_lines = |text: &Text| -> Vec<_> {
        let all = text.lines(0..text.len()).enumerate();
        all.filter_map(|(at, line)| Some((at, marker(line)?)))
            .collect()
    };
    let mut own_pairs = FxHashSet::default();
    for version in versions {
        let lines = marker_lines(version).into_iter();
        own_pairs.extend(lines.map(|(line, (sign, _))| with_neighbour(version, line, sign)));
    }
    let own_lines: FxHashSet<_> = own_pairs.iter().map(|[line, _]| line.as_slice()).collect();

    let (mut found, mut loose) = (Vec::new(), Vec::new());
    // The first marker of the conflict that is being read, with its size; and the markers since.
    let (mut open, mut inner) = (None::<(usize, usize)>, Vec::new());
    for (line, (sign, size)) in marker_lines(text) {
        if sign != b'=' && own_pairs.contains(&with_neighbour(text, line, sign)) {
            continue;
        }
        match (sign, open) {
            // A base that was itself merged with conflicts has longer markers.
            (_, Some((_, outer))) if size != outer && outer >= USUAL_SIZE => {}
            (b'<', _) => {
                loose.extend(open.replace((line, size)));
                inner.clear();
            }
            (b'>', Some((start, outer))) if size == outer => {
                match part_sides(text, versions, start..line, &inner) {
                    Some(markers) => found.push(markers),
                    None => loose.push((start, size)),
                }
                open = None;
            }
            (b'|' | b'=', Some((_, outer))) if size == outer => inner.push((line, sign)),
            (b'=', _) => {}
            _ => loose.push((line, size)),
        }
    }
    let loose = loose.into_iter().chain(open);
    let strays = loose
        .filter(|(line, size)| *size >= USUAL_SIZE && !own_lines.contains(bare(text.line(*line))));
    (found, strays.map(|(line, _)| line).min())
}

/// Chooses among the `inner` markers between a conflict's first and last.
fn part_sides(
    text: &Text,
    versions: &[Text; 3],
    ends: Range<usize>,
    inner: &[(usize, u8)],
) -> Option<Markers> {
    let base = inner
        .iter()
        .find(|(_, sign)| *sign == b'|')
        .map(|(line, _)| *line);
    let first = base.unwrap_or(ends.start) + 1;
    let middles = inner
        .iter()
        .filter(|(line, sign)| *sign == b'=' && *line >= first);
    let middles: Vec<_> = middles.map(|(line, _)| *line).collect();
    let has = |side: MergeSide, lines: Range<usize>| {
        let lines = with_line_feeds(&Text::new(text.slice(lines)));
        versions[side as usize].bytes().contains_str(lines.bytes())
    };
    let above = if base.is_some() {
        MergeSide::Base
    } else {
        MergeSide::Current
    };
    let parts_them = |middle: &&usize| {
        has(
            above,
            first.max(middle.saturating_sub(PROBE_LINES))..**middle,
        ) && has(
            MergeSide::Incoming,
            **middle + 1..ends.end.min(**middle + PROBE_LINES),
        )
    };
    let middle = match middles.as_slice() {
        [only] => only,
        several => several.iter().find(parts_them).or(several.first())?,
    };
    Some(Markers {
        open: ends.start,
        base,
        middle: *middle,
        close: ends.end,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a line, and `<`, `|`, `=` and `>` are markers.
    fn lines(words: &str) -> Text {
        let line = |word: &str| match word {
            "<" | "|" | ">" => format!("{} label\n", word.repeat(7)),
            "=" => "=======\n".to_owned(),
            word => format!("{word}\n"),
        };
        Text::new(words.split_whitespace().map(line).collect::<String>())
    }

    fn marked(text: &str, versions: [&str; 3]) -> MarkedText {
        MarkedText::new(lines(text), versions.map(lines))
    }

    #[track_caller]
    fn assert_sides(marked: &MarkedText, expected: &[[&str; 3]]) {
        let found: Vec<_> = marked
            .regions
            .iter()
            .map(|region| region.sides.clone())
            .collect();
        let expected: Vec<_> = expected
            .iter()
            .map(|sides| sides.map(|side| Arc::new(lines(side))))
            .collect();
        assert_eq!(found, expected);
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
        assert!(!adds_markers(longer.bytes(), [manual.bytes(), b""]));
        assert!(adds_markers(longer.bytes(), [b"", b""]));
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
        let found = MarkedText::new(
            lines("a < y = z >"),
            ["a\nx", "a\ny", "a\nz\n"].map(Text::new),
        );
        let taken = [MergeSide::Current, MergeSide::Incoming].map(|side| found.taking(side).0);
        assert_eq!(taken, ["a\ny", "a\nz\n"].map(Text::new));
    }
}
