//! Names a change by its content.
//!
//! A hunk's ID covers its lines and three lines each side, taken from the *anchor*: the text that writes through this
//! listing leave alone. Line numbers are left out, since staging one hunk shifts the rest. Only a *twin*, whose
//! surroundings occur again with its old or its new lines in them, also covers the whole anchor and its place in it.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::{Diff, Oid, Text};

pub(super) const DIGITS: usize = 12;
const CONTEXT: usize = 3;
/// The shortest window: the context on both sides of no lines.
const GRAM: usize = 2 * CONTEXT;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Id(String);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Anchor {
    Old,
    New,
}

/// The SHA-1 of some fields, each with its length so that no two lists read the same.
pub(crate) fn hex_digest(fields: &[&[u8]]) -> String {
    let mut hasher = Sha1::new();
    for field in fields {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    Oid::of_bytes(&hasher.finalize()).as_str().to_owned()
}

impl Id {
    pub fn of(fields: &[&[u8]]) -> Self {
        Self(hex_digest(fields)[..DIGITS].to_owned())
    }

    /// The ID of each hunk. `scope` tells this file and listing from all others.
    pub fn of_hunks(scope: &[u8], diff: &Diff, anchor: Anchor) -> Vec<Self> {
        let diff = if anchor == Anchor::New {
            diff
        } else {
            &diff.reversed()
        };
        let (other, text) = (&diff.old, &diff.new);
        let mut whole = None;
        let ids = diff.hunks.iter().zip(twins(diff)).map(|(hunk, twin)| {
            let above = text.slice(hunk.new.start.saturating_sub(CONTEXT)..hunk.new.start);
            let below = text.slice(hunk.new.end..text.len().min(hunk.new.end + CONTEXT));
            let place = twin.then(|| {
                format!(
                    "{} {}",
                    whole.get_or_insert_with(|| hex_digest(&[text.bytes()])),
                    hunk.new.start
                )
            });
            let (theirs, own) = (other.slice(hunk.old.clone()), text.slice(hunk.new.clone()));
            Self::of(&[
                scope,
                above,
                theirs,
                own,
                below,
                place.unwrap_or_default().as_bytes(),
            ])
        });
        ids.collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Which hunks are twins in the new text. A collision of hashes can only add a twin, which is the safe side.
fn twins(diff: &Diff) -> Vec<bool> {
    // Padding stands for the ends of the file, so that a hunk there matches no other place.
    let padded = [
        &[1; CONTEXT][..],
        &line_hashes(&diff.new, 0..diff.new.len()),
        &[2; CONTEXT],
    ]
    .concat();
    let file = Rolling::new(&padded);
    let windows = diff.hunks.iter().map(|hunk| {
        let around = &padded[hunk.new.start..hunk.new.end + GRAM];
        let (above, below) = (&around[..CONTEXT], &around[around.len() - CONTEXT..]);
        [
            Rolling::new(around),
            Rolling::new(&[above, &line_hashes(&diff.old, hunk.old.clone()), below].concat()),
        ]
    });
    let windows: Vec<_> = windows.collect();

    let mut places: FxHashMap<u64, Vec<usize>> = windows
        .iter()
        .flatten()
        .flat_map(Rolling::grams)
        .map(|gram| (gram, Vec::new()))
        .collect();
    for (place, gram) in file.grams().enumerate() {
        places.entry(gram).and_modify(|places| places.push(place));
    }
    // Only the places of a window's rarest gram are tried, which keeps repetitive files from being quadratic.
    let occurs = |window: &Rolling, except: Option<usize>| {
        let candidates = window.grams().map(|gram| &places[&gram]).enumerate();
        let Some((offset, found)) = candidates.min_by_key(|(_, found)| found.len()) else {
            return false;
        };
        let (wanted, power) = (window.prefixes[window.len()], Rolling::power(window.len()));
        let mut starts = found
            .iter()
            .filter_map(|place| place.checked_sub(offset))
            .filter(|at| Some(*at) != except);
        starts.any(|at| {
            at + window.len() <= file.len() && file.hash(at..at + window.len(), power) == wanted
        })
    };
    let hunks = diff.hunks.iter().zip(&windows);
    hunks
        .map(|(hunk, [own, theirs])| occurs(own, Some(hunk.new.start)) || occurs(theirs, None))
        .collect()
}

fn line_hashes(text: &Text, lines: Range<usize>) -> Vec<u64> {
    text.lines(lines)
        .map(|line| FxBuildHasher.hash_one(line))
        .collect()
}

/// A polynomial hash of any run of lines in constant time.
struct Rolling {
    prefixes: Vec<u64>,
}

impl Rolling {
    const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

    fn new(lines: &[u64]) -> Self {
        let sums = lines.iter().scan(0u64, |sum, line| {
            *sum = sum.wrapping_mul(Self::BASE).wrapping_add(*line);
            Some(*sum)
        });
        Self {
            prefixes: [0].into_iter().chain(sums).collect(),
        }
    }

    fn len(&self) -> usize {
        self.prefixes.len() - 1
    }

    fn power(length: usize) -> u64 {
        Self::BASE.wrapping_pow(length as u32)
    }

    fn hash(&self, lines: Range<usize>, power: u64) -> u64 {
        self.prefixes[lines.end].wrapping_sub(self.prefixes[lines.start].wrapping_mul(power))
    }

    fn grams(&self) -> impl Iterator<Item = u64> {
        (GRAM..=self.len()).map(|end| self.hash(end - GRAM..end, Self::power(GRAM)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::diff::tests::diff;
    use super::*;

    fn ids(old: &str, new: &str) -> Vec<Id> {
        Id::of_hunks(b"f", &diff(old, new), Anchor::New)
    }

    #[test]
    fn an_id_survives_staging_and_distant_edits() {
        let listed = ids("1 2 3 4 5 6 7 8", "1 new 2 3 4 5 6 seven 8");
        assert_eq!(
            ids("1 new 2 3 4 5 6 7 8", "1 new 2 3 4 5 6 seven 8"),
            listed[1..]
        );
        assert_eq!(ids("1 2 3 4 5 6 7 8", "1 2 3 4 5 6 seven 8"), listed[1..]);
    }

    #[test]
    fn a_twin_is_told_by_its_old_lines_or_its_new_ones() {
        let (same, edited) = ("a b c x d e f ", "a b c y d e f ");
        assert_eq!(
            twins(&diff(&[same, same].concat(), &[edited, same].concat())),
            [true]
        );
        assert_eq!(
            twins(&diff(&[same, edited].concat(), &[edited, edited].concat())),
            [true]
        );
        assert_eq!(
            twins(&diff(
                &[same, "a b c x d e g"].concat(),
                &[edited, "a b c x d e g"].concat()
            )),
            [false]
        );
    }

    #[test]
    fn the_same_edit_in_two_places_has_two_ids() {
        let (same, edited) = ("a b c x d e f ", "a b c y d e f ");
        let old = [same, same].concat();
        let all = [[edited, same], [same, edited], [edited, edited]]
            .map(|new| ids(&old, &new.concat()))
            .concat();
        assert_eq!(
            all.iter().collect::<std::collections::HashSet<_>>().len(),
            4
        );
    }
}
