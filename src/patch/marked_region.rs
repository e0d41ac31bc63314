//! One conflict in a file with conflict markers: where it is, and what each version has there.

use std::ops::Range;
use std::sync::Arc;

use super::marker_lines::MarkerSet;
use super::merge::Merge;
use super::text::{Text, with_line_feeds, without_ending};

/// One conflict.
#[derive(Clone, Debug)]
pub(crate) struct MarkedRegion {
    /// The lines that a resolution replaces: the markers, and the shared lines that git moved out of them.
    pub lines: Range<usize>,
    /// The line of its first `<<<<<<<`.
    pub first_marker: usize,
    /// The line of the `>>>>>>>` that closes that marker's set.
    pub(super) last_marker: usize,
    /// Where it is in the file as git wrote it: at that marker, or inside the conflict that git joined it to.
    pub line_as_written: usize,
    /// Where git joined several conflicts into this one: the sides' lines between them, which neither side changed.
    pub(super) gaps: Vec<Merge<Range<usize>>>,
    pub sides: Merge<Arc<Text>>,
    /// False where an edit in or beside the markers hides which of the base's lines they stand for.
    pub is_base_known: bool,
    /// What its ID is made of. It comes from the first set of markers alone, which settling a neighbour leaves as it is.
    pub(super) key: RegionKey,
}

#[derive(Clone, Debug)]
pub(super) struct RegionKey {
    pub current: Arc<Text>,
    pub incoming: Arc<Text>,
    /// Its first line in the current version, where that is known.
    pub place: Option<usize>,
}

impl MarkedRegion {
    /// The conflict that `set` marks in `text`, with no more lines than lie between the markers.
    pub(super) fn as_marked(text: &Text, versions: &Merge<Arc<Text>>, set: &MarkerSet) -> Self {
        let ranges = set.sides();
        let sides = Merge::from_fn(|side| {
            let mut lines = text.slice(ranges[side].clone());
            // Git ends a last line that had no ending, to put a marker after it.
            let version = versions[side].bytes();
            if set.close + 1 == text.len() && version.last().is_some_and(|byte| *byte != b'\n') {
                lines = without_ending(lines);
            }
            Arc::new(Text::new(lines))
        });
        Self {
            lines: set.open..set.close + 1,
            first_marker: set.open,
            last_marker: set.close,
            line_as_written: set.open,
            gaps: Vec::new(),
            is_base_known: set.base.is_some(),
            key: RegionKey {
                current: with_line_feeds(sides.current.clone()),
                incoming: with_line_feeds(sides.incoming.clone()),
                place: None,
            },
            sides,
        }
    }
}

/// `marked` with some of its `regions` replaced, and the lines that each region has become.
pub(super) fn replace_regions<'a>(
    marked: &Text,
    regions: &[MarkedRegion],
    mut replacement: impl FnMut(usize) -> Option<&'a Text>,
) -> (Text, Vec<Range<usize>>) {
    let mut text = Text::default();
    let mut spots = Vec::new();
    let mut copied = 0;
    for (index, region) in regions.iter().enumerate() {
        text.extend(marked, copied..region.lines.start);
        let start = text.len();
        match replacement(index) {
            Some(lines) => text.extend(lines, 0..lines.len()),
            None => text.extend(marked, region.lines.clone()),
        }
        spots.push(start..text.len());
        copied = region.lines.end;
    }
    text.extend(marked, copied..marked.len());
    (text, spots)
}
