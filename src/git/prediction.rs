//! Merges trees without starting git, where the sides changed different files or different lines.
//!
//! If no file was changed on both sides, the result is certain. Renames cannot matter then: git follows one only to a
//! file or folder that one side removed and the other changed or removed too, and there is no prediction for those. A merge
//! of lines is only likely to be git's, since git may align them differently or run a driver.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::builder::ObjectBuilder;
use super::oid::{Mode, Oid, TreeEntry};
use crate::base::error::Result;
use crate::patch::{Merge, MergeSide, Text, Touching, merge_texts};

/// The lines of a larger file are left to git alone, since merging them twice would cost more than a process.
const MAX_MERGED_BYTES: u64 = 256 << 10;

pub(crate) struct PredictedMerge {
    pub tree: Oid,
    /// False if lines were merged, so that git has to confirm it.
    pub is_certain: bool,
}

/// What a merge leaves under one name of a folder.
enum PredictedEntry {
    Present(TreeEntry),
    Absent,
    Unknown,
}

struct Predictor<'a> {
    builder: &'a mut ObjectBuilder,
    may_merge_lines: bool,
    has_merged_lines: bool,
}

impl ObjectBuilder {
    /// Stores the tree that git's merge gives. `None` if that takes git itself, as a conflict or a rename does.
    pub fn predict_merge(
        &mut self,
        trees: Merge<&Oid>,
        may_merge_lines: bool,
    ) -> Result<Option<PredictedMerge>> {
        let mut predictor = Predictor {
            builder: self,
            may_merge_lines,
            has_merged_lines: false,
        };
        let merged = predictor.folder(trees)?;
        let is_certain = !predictor.has_merged_lines;
        let PredictedEntry::Present(TreeEntry { oid: tree, .. }) = merged else {
            return Ok(None);
        };
        Ok(Some(PredictedMerge { tree, is_certain }))
    }
}

impl Predictor<'_> {
    fn folder(&mut self, trees: Merge<&Oid>) -> Result<PredictedEntry> {
        let folders = trees.try_map(|tree| self.builder.objects.folder(tree))?;
        let names: BTreeSet<_> = folders.iter().flat_map(BTreeMap::keys).collect();
        let mut merged = BTreeMap::new();
        for name in names {
            match self.entry(folders.as_ref().map(|folder| folder.get(name)))? {
                PredictedEntry::Present(entry) => _ = merged.insert(name.clone(), entry),
                PredictedEntry::Absent => {}
                PredictedEntry::Unknown => return Ok(PredictedEntry::Unknown),
            }
        }
        if merged.is_empty() {
            return Ok(PredictedEntry::Absent);
        }
        Ok(PredictedEntry::Present(TreeEntry {
            mode: Mode::Tree,
            oid: self.builder.store_folder(&merged)?,
        }))
    }

    fn entry(&mut self, entries: Merge<Option<&TreeEntry>>) -> Result<PredictedEntry> {
        let taken = |entry: Option<&TreeEntry>| match entry {
            Some(entry) => PredictedEntry::Present(entry.clone()),
            None => PredictedEntry::Absent,
        };
        if entries.current == entries.base {
            return Ok(taken(entries.incoming));
        }
        if entries.incoming == entries.base {
            return Ok(taken(entries.current));
        }
        // Even the same deletion on both sides may be two renames, which conflict.
        let Ok(entries) = entries.try_map(|entry| entry.ok_or(())) else {
            return Ok(PredictedEntry::Unknown);
        };
        if entries.iter().all(|entry| entry.mode == Mode::Tree) {
            self.folder(entries.map(|entry| &entry.oid))
        } else if self.may_merge_lines && entries.iter().all(|entry| entry.mode.is_regular()) {
            self.file(entries)
        } else {
            Ok(PredictedEntry::Unknown)
        }
    }

    fn file(&mut self, entries: Merge<&TreeEntry>) -> Result<PredictedEntry> {
        let mut texts = Merge::<Arc<Text>>::default();
        for side in MergeSide::ALL {
            let objects = &mut self.builder.objects;
            let Some(bytes) = objects.read_if_small(&entries[side].oid, MAX_MERGED_BYTES)? else {
                return Ok(PredictedEntry::Unknown);
            };
            texts[side] = Arc::new(Text::new(bytes));
        }
        let modes = entries.map(|entry| entry.mode);
        let (Some(text), Some(&mode)) = (
            merge_texts(texts.as_ref(), Touching::Conflicts),
            modes.trivial(),
        ) else {
            return Ok(PredictedEntry::Unknown);
        };
        self.has_merged_lines = true;
        let oid = self.builder.blob(text.bytes())?;
        Ok(PredictedEntry::Present(TreeEntry { mode, oid }))
    }
}
