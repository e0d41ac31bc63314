//! The map of a diff: where each file's part lies, grouped by folder when there are too many to list.

use std::fmt;

use bstr::ByteSlice;
use serde::Serialize;

use crate::base::path::RelPath;
use crate::reply::{Budget, Fold, HasPath, unfold};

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
        if self.added > 0 {
            write!(f, " +{}", self.added)?;
        }
        if self.removed > 0 {
            write!(f, " -{}", self.removed)?;
        }
        write!(f, " #{}-{}", self.start_line, self.end_line)
    }
}

impl HasPath for MapEntry {
    fn path(&self) -> &RelPath {
        &self.path
    }
}

/// Entries that cover all of `files` in order, within `room`. The folders with the most files are opened first.
pub(crate) fn fit(files: &[MapEntry], budget: Budget, room: usize) -> Vec<MapEntry> {
    // Each entry costs a token at least, which spares a long list the estimate.
    if files.len() <= room {
        let lines: String = files.iter().map(|file| format!("{file}\n")).collect();
        if budget.cost(&lines) <= room {
            return files.to_vec();
        }
    }
    let cost = |folds: &[Fold<MapEntry>]| {
        if folds.len() > room {
            return usize::MAX;
        }
        let lines = folds
            .iter()
            .map(|fold| format!("{}\n", merge(fold.entries)));
        lines.map(|line| budget.cost(&line)).sum()
    };
    let whole = Fold::new(common_folder(files), files);
    let mut top = whole.children();
    if cost(&top) > room {
        // One entry for the whole diff would say nothing, so here the loose files may stay together.
        top = join_loose_files(top, files);
    }
    let Some(left) = room.checked_sub(cost(&top)) else {
        return vec![merge(files)];
    };
    let folds = unfold(
        top,
        left,
        |fold, _| Some((fold.entries.len(), fold.entries.as_ptr())),
        |fold, children| cost(children).saturating_sub(cost(std::slice::from_ref(fold))),
    );
    folds.iter().map(|fold| merge(fold.entries)).collect()
}

/// Joins each run of `folds` that are single files into one. They are all parts of `files`.
fn join_loose_files<'a>(
    mut folds: Vec<Fold<'a, MapEntry>>,
    files: &'a [MapEntry],
) -> Vec<Fold<'a, MapEntry>> {
    folds.dedup_by(|file, run| {
        let are_loose = file.folder.is_none() && run.folder.is_none();
        if are_loose && let Some(start) = files.element_offset(&run.entries[0]) {
            run.entries = &files[start..=start + run.entries.len()];
        }
        are_loose
    });
    folds
}

/// The deepest folder that holds all of `files`, with its final `/`; empty for the root.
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

/// One entry for a run of files.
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
