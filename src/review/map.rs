//! The map of a diff: where each file's part lies, grouped by folder when there are too many to list.

use std::collections::BinaryHeap;
use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use serde::Serialize;

use crate::base::path::RelPath;
use crate::reply::Budget;

/// A file, or with `file_count` a folder, whose path then ends in `/`.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct MapEntry {
    pub path: RelPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_count: Option<usize>,
    pub added: usize,
    pub removed: usize,
    pub start_line: usize,
    pub end_line: usize,
}

impl fmt::Display for MapEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path)?;
        if let Some(count) = self.file_count {
            write!(f, " ({count} files)")?;
        }
        for (sign, lines) in [('+', self.added), ('-', self.removed)]
            .into_iter()
            .filter(|(_, lines)| *lines > 0)
        {
            write!(f, " {sign}{lines}")?;
        }
        write!(f, " #{}-{}", self.start_line, self.end_line)
    }
}

/// Entries that cover all of `files` in order, within `room`. The folders with the most files are opened first.
pub(crate) fn fit(files: &[MapEntry], budget: Budget, room: usize) -> Vec<MapEntry> {
    let cost_within = |groups: &[Range<usize>], room: usize| {
        let mut costs = groups
            .iter()
            .map(|group| budget.cost(&format!("{}\n", merge(&files[group.clone()]))));
        costs.try_fold(0, |sum, cost| Some(sum + cost).filter(|sum| *sum <= room))
    };
    if files.len() <= room
        && budget.cost(
            &files
                .iter()
                .map(|file| format!("{file}\n"))
                .collect::<String>(),
        ) <= room
    {
        return files.to_vec();
    }
    let (whole, mut closed) = (0..files.len(), Vec::new());
    let mut left =
        room.saturating_sub(cost_within(std::slice::from_ref(&whole), room).unwrap_or(room));
    let mut openable = BinaryHeap::from([(whole.len(), 0)]);
    while let Some((length, start)) = openable.pop() {
        let group = start..start + length;
        let available = left + cost_within(std::slice::from_ref(&group), usize::MAX).unwrap_or(0);
        // One entry for the whole diff would say nothing, so there the loose files may stay together.
        let ways: &[bool] = if group == whole {
            &[false, true]
        } else {
            &[false]
        };
        let mut splits = ways
            .iter()
            .map(|join_files| children(files, group.clone(), *join_files));
        match splits.find_map(|parts| {
            Some((
                cost_within(&parts, available).filter(|_| parts.len() > 1)?,
                parts,
            ))
        }) {
            Some((cost, parts)) => {
                left = available - cost;
                openable.extend(parts.into_iter().map(|part| (part.len(), part.start)));
            }
            None => closed.push(group),
        }
    }
    closed.sort_by_key(|group| group.start);
    closed
        .into_iter()
        .map(|group| merge(&files[group]))
        .collect()
}

/// The runs of `group` that lie in one subfolder, and its own files: each alone, or in runs too.
fn children(files: &[MapEntry], group: Range<usize>, join_files: bool) -> Vec<Range<usize>> {
    let depth = common_folder(&files[group.clone()]).len();
    let subfolder = |file: &MapEntry| {
        file.path.as_bytes()[depth..]
            .find_byte(b'/')
            .map(|slash| depth + slash + 1)
    };
    let together = |a: &MapEntry, b: &MapEntry| match subfolder(a) {
        Some(end) => b.path.as_bytes().starts_with(&a.path.as_bytes()[..end]),
        None => join_files && subfolder(b).is_none(),
    };
    let runs = files[group.clone()].chunk_by(together);
    runs.scan(group.start, |next, run| {
        Some(std::mem::replace(next, *next + run.len())..*next)
    })
    .collect()
}

/// With its final `/`; empty for the root.
fn common_folder(files: &[MapEntry]) -> &[u8] {
    let first = files.first().map_or(&[][..], |file| file.path.as_bytes());
    let shared = |file: &MapEntry| {
        first
            .iter()
            .zip(file.path.as_bytes())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let common = &first[..files.iter().map(shared).min().unwrap_or(0)];
    &common[..common.rfind_byte(b'/').map_or(0, |slash| slash + 1)]
}

fn merge(files: &[MapEntry]) -> MapEntry {
    let [first, .., last] = files else {
        return files.first().cloned().unwrap_or_default();
    };
    let folder = common_folder(files);
    MapEntry {
        path: RelPath::new(if folder.is_empty() { b"./" } else { folder }),
        file_count: Some(files.len()),
        added: files.iter().map(|file| file.added).sum(),
        removed: files.iter().map(|file| file.removed).sum(),
        start_line: first.start_line,
        end_line: last.end_line,
    }
}
