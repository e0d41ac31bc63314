//! The bytes that a carry puts on disk, converted as git would convert them.

use std::collections::{BTreeMap, HashSet};

use super::replay::Replay;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::write::blobs;
use crate::change::write::checkout::{Checkout, checkouts};
use crate::change::write::step::FileSwap;
use crate::git::{Attributes, Mode, Oid, TreeEntry, Writer};
use crate::patch::Change;
use crate::source::{Root, folded};

/// A file of the work tree that is to be checked out anew, or removed.
pub(super) struct FileUpdate {
    pub path: RelPath,
    /// Where its uncommitted work goes: the same path, unless the merge renames it.
    pub new_path: RelPath,
    /// What `git add` would store of it now, and what it is to have. They are the same if only its conversion may change.
    pub entry: Change<Option<TreeEntry>>,
    /// Whether it has uncommitted work.
    pub is_edited: bool,
    /// The tree whose `.gitattributes` convert it.
    pub attributes: Oid,
}

impl FileUpdate {
    pub fn regular_before(&self) -> Option<&TreeEntry> {
        self.entry
            .before
            .as_ref()
            .filter(|entry| entry.mode.is_regular())
    }

    /// Whether it is an edited file that the merge leaves alone.
    pub fn keeps_its_edits(&self) -> bool {
        self.is_edited && self.entry.before == self.entry.after
    }
}

/// The steps for those of the files whose bytes or permissions change.
pub(super) fn swaps(
    replay: &mut Replay,
    root: &Root,
    updates: Vec<FileUpdate>,
) -> Result<Vec<FileSwap>> {
    let writer = replay.writer.clone();
    let mut swaps = Vec::new();
    // Where case is ignored, the file that is renamed from `Readme` is found at `README` too.
    let ignores_case = root.ignores_case();
    let removed = updates.iter().filter(|update| update.entry.after.is_none());
    let removed: HashSet<_> = removed
        .map(|update| folded(update.path.as_bytes()))
        .collect();
    // Most series of trees have the same attributes throughout, and take one checkout.
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, update) in updates.iter().enumerate() {
        let attributes = replay.sandbox.attribute_files(&update.attributes)?;
        groups.entry(attributes).or_default().push(index);
        let is_respelled = update.entry.before.is_none()
            && removed.contains(&folded(update.path.as_bytes()))
            && ignores_case;
        swaps.push(FileSwap {
            path: update.path.clone(),
            before: if is_respelled {
                None
            } else {
                root.raw(&update.path)?
            },
            after: None,
        });
    }
    for group in groups.into_values() {
        let wanted: Vec<_> = group
            .iter()
            .map(|&index| Checkout {
                path: &updates[index].path,
                entry: updates[index].entry.after.as_ref(),
                replaces: swaps[index].before.as_ref(),
            })
            .collect();
        let attributes = Attributes::Of(&updates[group[0]].attributes, &mut replay.sandbox);
        let files = checkouts(&writer, &wanted, attributes)?;
        for (index, file) in group.into_iter().zip(files) {
            swaps[index].after = file;
        }
    }
    for (update, swap) in updates.iter().zip(&mut swaps) {
        // With `core.fileMode` off, a file can be executable on disk alone.
        if let (Some(old), Some(new)) = (update.regular_before(), &update.entry.after)
            && let (Some(before), Some(after)) = (&swap.before, &mut swap.after)
            && old.mode == new.mode
        {
            after.kind = before.kind;
        }
    }
    spare_edited_files(&writer, &updates, &mut swaps)?;

    let mut listed = Vec::new();
    for (update, swap) in updates.iter().zip(&swaps) {
        if let Some(entry) = &update.entry.before
            && entry.mode != Mode::Submodule
            && swap.before != swap.after
        {
            listed.push((&update.path, entry.oid.clone()));
        }
    }
    // The bytes that were just read must be the ones that were merged.
    blobs::store_files(&writer, &listed)?;
    swaps.retain(|swap| swap.before != swap.after);
    Ok(swaps)
}

/// An edited file that the merge leaves alone stays as it is on disk, unless the new attributes convert it differently.
fn spare_edited_files(
    writer: &Writer,
    updates: &[FileUpdate],
    swaps: &mut [FileSwap],
) -> Result<()> {
    let mut entries = Vec::new();
    let mut kept = Vec::new();
    for (update, swap) in updates.iter().zip(swaps) {
        if let Some(entry) = update.regular_before()
            && update.keeps_its_edits()
            && swap.before != swap.after
        {
            entries.push((&update.path, entry));
            kept.push(swap);
        }
    }
    let as_now = writer.check_out(&entries, Attributes::OnDisk)?;
    for (swap, as_now) in kept.into_iter().zip(as_now) {
        if swap
            .after
            .as_ref()
            .is_some_and(|after| after.bytes == as_now.bytes)
        {
            swap.after = swap.before.clone();
        }
    }
    Ok(())
}
