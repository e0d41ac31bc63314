//! Tells git's conflict markers from a file's own lines that look the same, in a file that is as git wrote it.
//!
//! Settling every conflict for one side must give what `git merge -X ours` or `-X theirs` gives, and both of those follow
//! from the three versions. So the file is read against the two: a line outside the markers is the next line of both, and
//! a line of a side is the next line of that side's. A line that looks like a marker is tried as a marker and as text, and
//! the wrong reading soon meets a line that does not fit.

use std::sync::Arc;

use super::marker_lines::{MarkerLine, MarkerSet, bare, marker_lines};
use super::merge::{Merge, MergeSide, Touching, chunks, merge_chunks};
use super::text::Text;

/// How many readings are followed at once. Only a file of little else than markers has more.
const MAX_READINGS: usize = 64;

/// How far one reading of the file has come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Progress {
    /// The sign of the latest marker of the open conflict, or `None` outside any.
    latest_sign: Option<u8>,
    /// The size of its markers, once it has met one.
    size: Option<usize>,
    /// How many lines it has matched of the text that taking the current side must give.
    current: usize,
    incoming: usize,
}

#[derive(Clone, Copy, Default)]
struct Reading {
    progress: Progress,
    /// Its latest marker, in [`Reader::taken`].
    latest: Option<usize>,
}

/// A line that some reading took for a marker.
struct TakenMarker {
    line: MarkerLine,
    /// The one that the same reading took before.
    previous: Option<usize>,
}

struct Reader {
    /// The file with every conflict settled for the current side.
    current: Arc<Text>,
    incoming: Arc<Text>,
    taken: Vec<TakenMarker>,
}

/// The sets of markers in `text`. `None` if it has been edited, or if git aligned the versions in another way.
pub(super) fn exact_sets(text: &Text, versions: &Merge<Arc<Text>>) -> Option<Vec<MarkerSet>> {
    let chunks = chunks(versions.as_ref(), Touching::Conflicts);
    let mut reader = Reader {
        current: merge_chunks(versions.as_ref(), &chunks, Some(MergeSide::Current))?,
        incoming: merge_chunks(versions.as_ref(), &chunks, Some(MergeSide::Incoming))?,
        taken: Vec::new(),
    };
    let mut markers = marker_lines(text).into_iter().peekable();
    let mut readings = vec![Reading::default()];
    let mut next = Vec::new();
    for (index, line) in text.lines(0..text.len()).enumerate() {
        let marker = markers.next_if(|marker| marker.index == index);
        for reading in readings.drain(..) {
            next.extend(reader.as_text(reading, line));
            if let Some(marker) = marker {
                next.extend(reader.as_marker(reading, marker));
            }
        }
        // Two readings that have come equally far have the same future, so the first stands for both.
        next.sort_by_key(|reading| reading.progress);
        next.dedup_by_key(|reading| reading.progress);
        if next.is_empty() || next.len() > MAX_READINGS {
            return None;
        }
        std::mem::swap(&mut readings, &mut next);
    }
    let whole = readings.iter().find(|reading| reader.is_whole(reading))?;
    Some(reader.sets_of(whole))
}

impl Reader {
    /// The reading after `line`, if that is the text that must come next.
    fn as_text(&self, mut reading: Reading, line: &[u8]) -> Option<Reading> {
        let advance = |expected: &Text, matched: &mut usize| {
            let fits = *matched < expected.len() && bare(expected.line(*matched)) == bare(line);
            *matched += 1;
            fits
        };
        let progress = &mut reading.progress;
        let fits = match progress.latest_sign {
            None => {
                advance(&self.current, &mut progress.current)
                    && advance(&self.incoming, &mut progress.incoming)
            }
            Some(b'<') => advance(&self.current, &mut progress.current),
            Some(b'=') => advance(&self.incoming, &mut progress.incoming),
            // The base's lines are in neither result.
            Some(_) => true,
        };
        fits.then_some(reading)
    }

    /// The reading after `line`, if such a marker may come next.
    fn as_marker(&mut self, mut reading: Reading, line: MarkerLine) -> Option<Reading> {
        let progress = &mut reading.progress;
        if *progress.size.get_or_insert(line.size) != line.size {
            return None;
        }
        progress.latest_sign = match (progress.latest_sign, line.sign) {
            (None, b'<') | (Some(b'<'), b'|') | (Some(b'<' | b'|'), b'=') => Some(line.sign),
            (Some(b'='), b'>') => None,
            _ => return None,
        };
        let previous = reading.latest.replace(self.taken.len());
        self.taken.push(TakenMarker { line, previous });
        Some(reading)
    }

    fn is_whole(&self, reading: &Reading) -> bool {
        let progress = reading.progress;
        progress.latest_sign.is_none()
            && progress.current == self.current.len()
            && progress.incoming == self.incoming.len()
    }

    fn sets_of(&self, reading: &Reading) -> Vec<MarkerSet> {
        let mut sets = Vec::new();
        let mut set = MarkerSet::default();
        let mut latest = reading.latest;
        while let Some(index) = latest {
            let TakenMarker { line, previous } = self.taken[index];
            match line.sign {
                b'>' => set.close = line.index,
                b'=' => set.middle = line.index,
                b'|' => set.base = Some(line.index),
                _ => {
                    set.open = line.index;
                    sets.push(std::mem::take(&mut set));
                }
            }
            latest = previous;
        }
        sets.reverse();
        sets
    }
}
