//! Widens the conflicts that git marked until each has what the three versions truly have there.
//!
//! Unless the style is `diff3`, git moves the lines that both sides share out of a conflict, and may cut it in several at
//! such lines. If each side appends a function, the markers hold two heads and bodies, and one `}` follows them. So each
//! conflict is widened over the lines that its sides share, until both of its ends lie where neither side changed the base.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use super::diff::Diff;
use super::marked_region::{MarkedRegion, replace_regions};
use super::merge::{Merge, MergeSide, Touching, chunks};
use super::text::{Text, with_line_feeds, without_ending};

/// A position between two lines, in the current and in the incoming version.
#[derive(Clone, Copy, PartialEq)]
struct SidePositions {
    current: usize,
    incoming: usize,
}

/// Widens the regions of a text, which are as git marked them.
pub(super) struct Widening<'a> {
    text: &'a Text,
    marked: &'a [MarkedRegion],
    base: &'a Text,
    /// The versions, with line feeds alone.
    plain: Merge<Arc<Text>>,
    /// The runs of lines that neither side changed, in order. The first and the last may be empty.
    unchanged: Vec<Merge<Range<usize>>>,
    /// For each region, where its sides are in their versions. `None` if they have been edited.
    places: Vec<Option<Range<SidePositions>>>,
}

impl<'a> Widening<'a> {
    pub fn new(
        text: &'a Text,
        marked: &'a [MarkedRegion],
        versions: &'a Merge<Arc<Text>>,
        plain: Merge<Arc<Text>>,
    ) -> Self {
        let mut unchanged = Vec::new();
        let mut starts = Merge::<usize>::default();
        for chunk in chunks(versions.as_ref(), Touching::Conflicts) {
            unchanged.push(Merge::from_fn(|side| starts[side]..chunk[side].start));
            starts = chunk.map(|lines| lines.end);
        }
        unchanged.push(Merge::from_fn(|side| starts[side]..plain[side].len()));

        let find = |side: MergeSide| -> Vec<_> {
            let (taken, spots) =
                replace_regions(text, marked, |index| Some(&*marked[index].sides[side]));
            let diff = Diff::for_merging(with_line_feeds(Arc::new(taken)), plain[side].clone());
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
            text,
            base: &versions.base,
            marked,
            places: places.collect(),
            plain,
            unchanged,
        }
    }

    pub fn regions(&self) -> Vec<MarkedRegion> {
        let mut regions: Vec<MarkedRegion> = Vec::new();
        let mut next = 0;
        while let Some(first) = self.marked.get(next) {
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
                && without_ending(version.line(index)) == without_ending(self.text.line(line))
        };
        line < self.text.len()
            && is_at(&self.plain.current, at.current)
            && is_at(&self.plain.incoming, at.incoming)
    }

    /// The conflict that begins with the marked region `first`, and the last marked region that it takes in. It begins
    /// no earlier than the line `floor`. `None` if the lines around the markers are not the versions' own.
    fn widened(&self, first: usize, floor: usize) -> Option<(MarkedRegion, usize)> {
        let marked = self.marked;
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
            if lines == marked[first].lines {
                return Arc::clone(&marked[first].sides[side]);
            }
            let mut text = Text::default();
            let mut copied = lines.start;
            for region in &marked[first..=last] {
                text.extend(self.text, copied..region.lines.start);
                text.extend(&region.sides[side], 0..region.sides[side].len());
                copied = region.lines.end;
            }
            text.extend(self.text, copied..lines.end);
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
        let base = self.base;
        let is_crlf = |text: &Text, line: usize| text.ending_near(line) == Some(b"\r\n");
        let bytes = base.slice(lines);
        // Git writes markers with CRLF of its own accord only if the base's first line has it.
        if is_crlf(self.text, marker) && !is_crlf(base, 0) {
            Text::new(bytes.replace("\r\n", "\n").replace("\n", "\r\n"))
        } else {
            Text::new(bytes)
        }
    }
}
