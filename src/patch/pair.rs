//! Finds each added line's counterpart: the most similar removed line, keeping order; else the one at its position.

use super::{Diff, Hunk};

/// Below this, two lines have only chance in common.
const MIN_SIMILARITY: f32 = 0.3;
/// Lines further than this from the hunk's diagonal are not compared, so the work is linear.
const REACH: usize = 200;

/// A removed line, an added line, or a pair, by their indexes in the hunk.
pub(super) type PairedRow = (Option<usize>, Option<usize>);

/// Every line of the hunk once, in the order that a partial selection keeps them in.
pub(super) fn rows(diff: &Diff, hunk: &Hunk) -> Vec<PairedRow> {
    let (removed, added) = (hunk.old.len(), hunk.new.len());
    let prints: Vec<_> = if removed * added > 1 {
        diff.lines(hunk).map(Print::of).collect()
    } else {
        Vec::new()
    };
    let (old_prints, new_prints) = prints.split_at(removed.min(prints.len()));
    let (mut rows, mut old, mut new) = (Vec::new(), 0, 0);
    for (next_old, next_new) in similar_pairs(old_prints, new_prints)
        .into_iter()
        .chain([(removed, added)])
    {
        for step in 0..(next_old - old).max(next_new - new) {
            let (old, new) = (old + step, new + step);
            rows.push((
                (old < next_old).then_some(old),
                (new < next_new).then_some(removed + new),
            ));
        }
        if next_old < removed {
            rows.push((Some(next_old), Some(removed + next_new)));
        }
        (old, new) = (next_old + 1, next_new + 1);
    }
    rows
}

/// The heaviest chain of similar pairs that rises on both sides.
fn similar_pairs(old: &[Print], new: &[Print]) -> Vec<(usize, usize)> {
    struct Link {
        pair: (usize, usize),
        previous: Option<usize>,
    }
    let mut links: Vec<Link> = Vec::new();
    // best[j]: the heaviest chain so far within the first j new lines, and its last link.
    let mut best: Vec<(f32, Option<usize>)> = vec![(0.0, None)];
    let reach = REACH + new.len() / old.len().max(1);
    for (i, line) in old.iter().enumerate() {
        let diagonal = i * new.len() / old.len();
        let columns = diagonal.saturating_sub(reach)..new.len().min(diagonal + reach);
        best.resize(best.len().max(columns.end + 1), best[best.len() - 1]);
        let mut before = best[columns.start];
        for j in columns {
            let (above, similarity) = (best[j + 1], line.similarity(&new[j]));
            best[j + 1] = if best[j].0 > above.0 { best[j] } else { above };
            // The power lets one close pair outweigh several loose ones.
            let weight = before.0 + similarity.powi(6);
            if similarity >= MIN_SIMILARITY && weight > best[j + 1].0 {
                links.push(Link {
                    pair: (i, j),
                    previous: before.1,
                });
                best[j + 1] = (weight, Some(links.len() - 1));
            }
            before = above;
        }
    }
    let chain = std::iter::successors(best[best.len() - 1].1, |link| links[*link].previous);
    let mut pairs: Vec<_> = chain.map(|link| links[link].pair).collect();
    pairs.reverse();
    pairs
}

/// The set of a line's pairs of neighbouring bytes, hashed to bits.
struct Print([u64; 8]);

impl Print {
    fn of(line: &[u8]) -> Self {
        let (line, mut bits, mut previous) = (line.trim_ascii(), [0; 8], 0);
        for byte in line.iter().copied().chain((!line.is_empty()).then_some(0)) {
            let bit = (u32::from_be_bytes([0, 1, previous, byte]).wrapping_mul(0x9e37_79b1) >> 23)
                as usize;
            bits[bit / 64] |= 1 << (bit % 64);
            previous = byte;
        }
        Self(bits)
    }

    /// Dice's coefficient, from 0 to 1.
    fn similarity(&self, other: &Self) -> f32 {
        let words = self.0.iter().zip(&other.0);
        let (shared, all) = words.fold((0, 0), |(shared, all), (a, b)| {
            (shared + (a & b).count_ones(), all + (a | b).count_ones())
        });
        (2 * shared) as f32 / (shared + all).max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::super::diff::tests::diff;
    use super::*;

    fn paired(old: &str, new: &str) -> Vec<PairedRow> {
        let diff = diff(old, new);
        rows(&diff, &diff.hunks[0])
    }

    #[test]
    fn the_most_similar_line_is_the_counterpart() {
        assert_eq!(
            paired("a=1 b=2", "b=20"),
            [(Some(0), None), (Some(1), Some(2))]
        );
        assert_eq!(
            paired("total=1", "log() total=2"),
            [(None, Some(1)), (Some(0), Some(2))]
        );
    }

    #[test]
    fn unlike_lines_pair_by_position() {
        assert_eq!(
            paired("one two", "ABC DEF GHI"),
            [(Some(0), Some(2)), (Some(1), Some(3)), (None, Some(4))]
        );
    }

    #[test]
    fn a_long_hunk_pairs_past_an_insertion() {
        let lines = |suffix: &str| {
            (0..2000)
                .map(|n| format!("value_{}{suffix} ", n * 7919))
                .collect::<String>()
        };
        let rows = paired(&lines(""), &format!("first {}", lines(";")));
        assert!(
            rows[1..]
                .iter()
                .enumerate()
                .all(|(n, row)| *row == (Some(n), Some(2001 + n)))
        );
    }
}
