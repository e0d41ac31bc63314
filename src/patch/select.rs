//! The ways to name some lines of a patch: `ID:0,2-4`, and regexes.

use std::ops::RangeInclusive;

use super::id::DIGITS;
use super::{Diff, Hunk, Id, pair};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::matcher::Matcher;
use crate::base::message::message;
use crate::base::wording::clip;

const MIN_PREFIX: usize = 7;

/// Indexes of a patch's lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LineSet(Vec<RangeInclusive<usize>>);

impl LineSet {
    /// Reads `0,2-4`. A range may also be written `2:4`.
    pub fn parse(text: &str) -> Result<Self> {
        let range = |part: &str| {
            let (first, last) = part.split_once(['-', ':']).unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
                .filter(|range| !range.is_empty())
        };
        text.split(',')
            .map(range)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or_else(|| {
                let hint =
                    "Give [index] numbers from the listing, alone or as rising ranges: 0,2-4.";
                Error::invalid(
                    format!("{:?} does not name lines of a patch.", clip(text, 60)),
                    hint,
                )
            })
    }

    /// Whether each of a patch's `size` lines is in the set, or the index that is past them.
    pub fn mask(&self, size: usize) -> Result<Vec<bool>, usize> {
        let mut mask = vec![false; size];
        for range in &self.0 {
            mask.get_mut(range.clone()).ok_or(*range.end())?.fill(true);
        }
        Ok(mask)
    }
}

/// A patch as a caller names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PatchRef {
    pub prefix: String,
    pub lines: Option<LineSet>,
}

impl PatchRef {
    pub fn parse(text: &str) -> Result<Self> {
        let (id, lines) = text
            .split_once(':')
            .map_or((text, None), |(id, lines)| (id, Some(lines)));
        let prefix = id.trim().to_ascii_lowercase();
        let is_hex = prefix.bytes().all(|digit| digit.is_ascii_hexdigit());
        if !is_hex || !(MIN_PREFIX..=DIGITS).contains(&prefix.len()) {
            // What has an ID's length is an unknown ID; anything else never was one.
            let kind = if prefix.len() == DIGITS {
                ErrorKind::Stale
            } else {
                ErrorKind::InvalidArgument
            };
            let hint = message!(
                "Run <git_list_patches>, and give each ID's 12 hex digits, or its first 7 or more."
            );
            return Err(kind.error(format!("{:?} is not a patch ID.", clip(id, 60)), hint));
        }
        Ok(Self {
            prefix,
            lines: lines.map(LineSet::parse).transpose()?,
        })
    }

    pub fn names(&self, id: &Id) -> bool {
        id.as_str().starts_with(&self.prefix)
    }

    /// The digits that every prefix has, for looking IDs up.
    pub fn key(prefix: &str) -> &str {
        prefix.get(..MIN_PREFIX).unwrap_or(prefix)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LineFilter {
    pub matching: Option<Matcher>,
    pub excluding: Option<Matcher>,
}

impl LineFilter {
    pub fn is_given(&self) -> bool {
        self.matching.is_some() || self.excluding.is_some()
    }

    /// Takes out of `mask` the lines that do not pass. A line and its counterpart pass or fail together.
    /// `readable` is the diff in UTF-8.
    pub fn narrow(&self, diff: &Diff, readable: &Diff, hunk: &Hunk, mask: &mut [bool]) {
        let lines: Vec<_> = readable.lines(hunk).collect();
        for (removed, added) in pair::rows(diff, hunk) {
            let row = || removed.into_iter().chain(added);
            let hits = |matcher: &Matcher| row().any(|index| matcher.is_match(lines[index]));
            if !self.matching.as_ref().is_none_or(hits) || self.excluding.as_ref().is_some_and(hits)
            {
                for index in row() {
                    mask[index] = false;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_single_or_inclusive_ranges() {
        let wanted = PatchRef::parse("ABCDEF0:0, 2-3,5:5").unwrap();
        assert_eq!(wanted.prefix, "abcdef0");
        let lines = wanted.lines.unwrap();
        assert_eq!(
            lines.mask(6),
            Ok(vec![true, false, true, true, false, true])
        );
        assert_eq!(lines.mask(5), Err(5));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "abcdef",
            "abcdefg",
            "abcdef0:",
            "abcdef0:3-1",
            "abcdef0:-1",
            "abcdef0:1,,2",
            "abcdef0123456",
        ] {
            assert_eq!(
                PatchRef::parse(text).unwrap_err().kind(),
                ErrorKind::InvalidArgument,
                "{text}"
            );
        }
    }
}
