//! Whether the work in one version of a file can still be found in other versions. Pure.
//!
//! Work is what a version changes against its base. It is compared by counting lines, and not by merging, so that it is
//! still recognised after a rebase, a formatter or a later edit has changed the lines around it.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use crate::git::Mode;

/// A file as git would store it, give or take carriage returns.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct FileContent {
    pub mode: Mode,
    pub bytes: Vec<u8>,
}

/// The change from `base` to `version`. `None` is a file that does not exist.
pub(super) struct Work {
    pub base: Option<FileContent>,
    pub version: Option<FileContent>,
}

/// The part of some work that was not found.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct MissingWork {
    /// The indexes of the version's added lines that are gone. Empty if the work added none, as a deletion does.
    pub lines: Vec<usize>,
    /// Whether none of the work was found.
    pub is_all: bool,
}

/// What makes two lines the same. Work is judged in the first of these ways in which it is a change at all.
#[derive(Clone, Copy)]
enum Likeness {
    IgnoringSpace,
    Exact,
    /// The line before must be the same too, which shows lines that were only reordered.
    InOrder,
}

impl FileContent {
    fn has_lines(&self) -> bool {
        self.mode.is_regular() && !self.bytes.contains(&0)
    }

    /// Whether the two differ at most in their line endings.
    pub fn is_like(&self, other: &Self) -> bool {
        let has_same_lines = || self.has_lines() && self.bytes.lines().eq(other.bytes.lines());
        self.mode == other.mode && (self.bytes == other.bytes || has_same_lines())
    }

    /// Whether `other` has at least half of its lines, which is git's measure of a rename.
    pub fn resembles(&self, other: &Self) -> bool {
        let theirs = counts(Likeness::IgnoringSpace, Some(other));
        let mut ours = keys(Likeness::IgnoringSpace, Some(self));
        ours.retain(|key| !key.is_empty());
        let shared = ours.iter().filter(|key| theirs.contains_key(*key)).count();
        self.has_lines() && shared > 0 && 2 * shared >= ours.len()
    }

    /// The indexes of its lines that none of the `others` has.
    pub fn lines_not_in(&self, others: &[Option<&FileContent>]) -> Vec<usize> {
        let mut known = HashSet::from([Vec::new()]);
        for other in others {
            known.extend(keys(Likeness::IgnoringSpace, *other));
        }
        let lines = keys(Likeness::IgnoringSpace, Some(self))
            .into_iter()
            .enumerate();
        let new = lines.filter(|(_, key)| !known.contains(key));
        new.map(|(index, _)| index).collect()
    }
}

impl Work {
    /// What none of the `places`, which are other versions of the file, has of this work.
    pub fn missing_from(&self, places: &[Option<FileContent>]) -> Option<MissingWork> {
        let all = MissingWork {
            lines: Vec::new(),
            is_all: true,
        };
        let Some(version) = &self.version else {
            let is_found = self.base.is_none() || places.contains(&None);
            return if is_found { None } else { Some(all) };
        };
        let places: Vec<_> = places.iter().flatten().collect();
        let mut candidates = self.base.iter().chain(places.iter().copied());
        if candidates.any(|other| version.is_like(other)) {
            return None;
        }
        let changes_mode = self
            .base
            .as_ref()
            .is_some_and(|base| base.mode != version.mode);
        let has_lost_mode = changes_mode && places.iter().all(|place| place.mode != version.mode);
        if !version.has_lines() {
            return Some(MissingWork {
                lines: vec![0],
                ..all
            });
        }
        for likeness in [Likeness::IgnoringSpace, Likeness::Exact, Likeness::InOrder] {
            if counts(likeness, self.base.as_ref()) != counts(likeness, Some(version)) {
                let missing = self.missing_lines(likeness, &places);
                return if has_lost_mode {
                    missing.or(Some(all))
                } else {
                    missing
                };
            }
        }
        // It changes only the mode or the final newline, or is a new empty file.
        if changes_mode && !has_lost_mode {
            return None;
        }
        Some(all)
    }

    fn missing_lines(&self, likeness: Likeness, places: &[&FileContent]) -> Option<MissingWork> {
        let base = counts(likeness, self.base.as_ref());
        let version = counts(likeness, self.version.as_ref());
        let places = places.iter().map(|place| counts(likeness, Some(place)));
        let places: Vec<_> = places.collect();
        let mut changed = 0;
        let mut missing = HashSet::new();
        for key in base.keys().chain(version.keys()).collect::<HashSet<_>>() {
            let times = |counts: &HashMap<Vec<u8>, usize>| counts.get(key).copied().unwrap_or(0);
            let direction = times(&version).cmp(&times(&base));
            if direction.is_eq() {
                continue;
            }
            changed += 1;
            // A place has the change if its count of that line has moved the same way.
            if !places
                .iter()
                .any(|place| times(place).cmp(&times(&base)) == direction)
            {
                missing.insert(key);
            }
        }
        if missing.is_empty() {
            return None;
        }
        let mut lines = Vec::new();
        for (index, key) in keys(likeness, self.version.as_ref()).iter().enumerate() {
            // Of a line that the base has too, nothing tells which copy is the new one.
            if missing.contains(key) && !base.contains_key(key) {
                lines.push(index);
            }
        }
        Some(MissingWork {
            lines,
            is_all: missing.len() == changed,
        })
    }
}

/// For each line, what it is compared by.
fn keys(likeness: Likeness, file: Option<&FileContent>) -> Vec<Vec<u8>> {
    let mut keys = Vec::new();
    let mut previous: &[u8] = b"";
    for line in file.iter().flat_map(|file| file.bytes.lines()) {
        keys.push(match likeness {
            Likeness::IgnoringSpace => line.fields().collect::<Vec<_>>().concat(),
            Likeness::Exact => line.to_vec(),
            Likeness::InOrder => [previous, b"\n", line].concat(),
        });
        previous = line;
    }
    keys
}

fn counts(likeness: Likeness, file: Option<&FileContent>) -> HashMap<Vec<u8>, usize> {
    let mut counts = HashMap::new();
    for key in keys(likeness, file) {
        *counts.entry(key).or_default() += 1;
    }
    if let Likeness::IgnoringSpace = likeness {
        counts.remove(&Vec::new());
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file with a line for each `|`-separated part. `-` is no file.
    fn file(lines: &str) -> Option<FileContent> {
        let bytes = format!("{}\n", lines.replace('|', "\n")).into_bytes();
        let mode = Mode::File;
        (lines != "-").then_some(FileContent { mode, bytes })
    }

    fn missing(base: &str, version: &str, places: &[&str]) -> Option<(Vec<usize>, bool)> {
        let work = Work {
            base: file(base),
            version: file(version),
        };
        let places: Vec<_> = places.iter().map(|place| file(place)).collect();
        let missing = work.missing_from(&places)?;
        Some((missing.lines, missing.is_all))
    }

    #[test]
    fn work_is_found_among_other_changes_and_across_places() {
        assert_eq!(missing("a|b", "a|new|b", &["top|A|  new|b"]), None);
        assert_eq!(missing("a|b", "x|a|b|y", &["x|a|b", "a|b|y"]), None);
        assert_eq!(missing("a|b", "b|a", &["b|a|more"]), None);
        assert_eq!(missing("a", "-", &["a", "-"]), None);
    }

    #[test]
    fn each_kind_of_work_is_missed_in_its_base() {
        assert_eq!(missing("a|b", "a|new|b", &["a|b"]), Some((vec![1], true)));
        assert_eq!(missing("a|b", "a", &["a|b"]), Some((vec![], true)));
        assert_eq!(missing("a|b", "a|  b", &["a|b"]), Some((vec![1], true)));
        assert_eq!(missing("a|b", "b|a", &["a|b"]), Some((vec![0, 1], true)));
        assert_eq!(missing("a", "-", &["a"]), Some((vec![], true)));
        assert_eq!(missing("-", "a", &["-"]), Some((vec![0], true)));
        assert_eq!(missing("a", "x|a|y", &["x|a"]), Some((vec![2], false)));
    }
}
