//! The bytes that a carry puts on disk, converted as git would convert them.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;

use super::replay::Replay;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::changed_meanwhile;
use crate::change::write::blobs;
use crate::change::write::checkout::{Checkout, checkouts};
use crate::change::write::step::FileSwap;
use crate::git::{Attributes, Mode, Oid, TreeEntry, Writer};
use crate::patch::Change;
use crate::source::Root;

/// A file of the work tree that is to be checked out anew, or removed.
pub(super) struct FileUpdate {
    pub path: RelPath,
    /// What `git add` would store of it now, and what it is to have. They are the same if only its conversion may change.
    pub entry: Change<Option<TreeEntry>>,
    /// Whether it has uncommitted work.
    pub is_edited: bool,
    /// The tree whose `.gitattributes` convert it.
    pub attributes: Oid,
}

impl FileUpdate {
    fn regular_before(&self) -> Option<&TreeEntry> {
        self.entry
            .before
            .as_ref()
            .filter(|entry| entry.mode.is_regular())
    }

    /// Whether it is an edited file that the merge leaves alone.
    fn keeps_its_edits(&self) -> bool {
        self.is_edited && self.entry.before == self.entry.after
    }
}

/// Refuses to merge an edited file from which a clean filter takes lines, as one does with a notebook's outputs. The
/// merge sees only what the filter leaves, so those lines would be gone from the disk.
pub(super) fn check_no_line_is_filtered_away(
    writer: &Writer,
    root: &Root,
    updates: &[FileUpdate],
) -> Result<()> {
    let mut edited = Vec::new();
    for update in updates {
        if let Some(entry) = update.regular_before()
            && update.is_edited
            && !update.keeps_its_edits()
        {
            edited.push((&update.path, entry));
        }
    }
    if edited.is_empty() {
        return Ok(());
    }
    let mut is_filtered = writer
        .are_filtered(edited.iter().map(|(path, _)| *path))?
        .into_iter();
    edited.retain(|_| is_filtered.next().unwrap_or(false));
    for ((path, _), again) in edited
        .iter()
        .zip(writer.check_out(&edited, Attributes::OnDisk)?)
    {
        let on_disk = root.raw(path)?.ok_or_else(|| changed_meanwhile(path))?;
        if !has_every_line(&again.bytes, &on_disk.bytes) {
            return Err(filtered_away(path));
        }
    }
    Ok(())
}

fn has_every_line(text: &[u8], of: &[u8]) -> bool {
    let lines: HashSet<_> = text.lines().collect();
    of.lines().all(|line| lines.contains(line))
}

fn filtered_away(path: &RelPath) -> Error {
    ErrorKind::Conflict.error(
        format!("{path} has uncommitted lines that its clean filter takes out, so a merge would lose them."),
        "Nothing was changed. Commit that file first, or copy it elsewhere and discard its changes.",
    )
}

/// The steps for those of the files whose bytes or permissions change.
pub(super) fn swaps(
    replay: &mut Replay,
    root: &Root,
    updates: Vec<FileUpdate>,
) -> Result<Vec<FileSwap>> {
    let writer = replay.writer.clone();
    let mut swaps = Vec::new();
    // Most series of trees have the same attributes throughout, and take one checkout.
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, update) in updates.iter().enumerate() {
        let attributes = replay.sandbox.attribute_files(&update.attributes)?;
        groups.entry(attributes).or_default().push(index);
        swaps.push(FileSwap {
            path: update.path.clone(),
            before: root.raw(&update.path)?,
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
        let (Some(before), Some(after)) = (&swap.before, &swap.after) else {
            continue;
        };
        if after.bytes == as_now.bytes {
            swap.after = swap.before.clone();
        } else if !has_every_line(&as_now.bytes, &before.bytes) {
            return Err(filtered_away(&swap.path));
        }
    }
    Ok(())
}
