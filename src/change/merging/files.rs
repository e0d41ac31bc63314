//! The bytes that a carry puts on disk, converted as git would convert them.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;

use super::replay::Replay;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::changed_meanwhile;
use crate::change::list::conflicts::LFS_POINTER;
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

/// Refuses to write a file anew from which a clean filter takes lines, as one does with a notebook's outputs. The merge
/// sees only what the filter leaves, so those lines would be gone from the disk.
///
/// `new_work_tree` has the attributes that an edited file will get. They may name no filter to bring its lines back.
pub(super) fn check_no_line_is_filtered_away(
    replay: &mut Replay,
    root: &Root,
    updates: &[FileUpdate],
    new_work_tree: &Oid,
) -> Result<()> {
    let writer = replay.writer.clone();
    let mut overwritten = Vec::new();
    for update in updates {
        if let Some(entry) = update.regular_before()
            && !update.keeps_its_edits()
        {
            overwritten.push((update, entry));
        }
    }
    if overwritten.is_empty() {
        return Ok(());
    }
    let are_filtered = writer.are_filtered(overwritten.iter().map(|(update, _)| &update.path))?;
    let mut edited = Vec::new();
    // These look unchanged to git, which would overwrite them.
    let mut unedited = Vec::new();
    for ((update, entry), is_filtered) in overwritten.into_iter().zip(are_filtered) {
        if is_filtered && update.is_edited {
            edited.push((&update.path, entry));
        } else if is_filtered && !replay.accept {
            // Git LFS loses nothing, and to check a file out it may have to download it.
            let stored = replay.sandbox.builder.objects.read(&entry.oid)?;
            if !stored.starts_with(LFS_POINTER) {
                unedited.push((&update.path, entry));
            }
        }
    }

    let new_attributes = Attributes::Of(new_work_tree, &mut replay.sandbox);
    if let Some(path) = first_with_lost_lines(&writer, root, &edited, new_attributes)? {
        return Err(ErrorKind::Conflict.error(
            format!("{path} has uncommitted lines that its clean filter takes out, so a merge would lose them."),
            "Nothing was changed. Commit that file first, or copy it elsewhere and discard its changes.",
        ));
    }
    if let Some(path) = first_with_lost_lines(&writer, root, &unedited, Attributes::OnDisk)? {
        let error = ErrorKind::Conflict.error(
            format!("{path} has lines that its clean filter takes out, and it would be written anew without them."),
            "Nothing was changed. Copy that file elsewhere if they matter. Then",
        );
        return Err(error.lifted_by("accept"));
    }
    Ok(())
}

/// The first of `files` that has a line on disk which a checkout of its entry lacks.
fn first_with_lost_lines<'a>(
    writer: &Writer,
    root: &Root,
    files: &[(&'a RelPath, &TreeEntry)],
    attributes: Attributes,
) -> Result<Option<&'a RelPath>> {
    for ((path, _), again) in files.iter().zip(writer.check_out(files, attributes)?) {
        let on_disk = root.raw(path)?.ok_or_else(|| changed_meanwhile(path))?;
        if !has_every_line(&again.bytes, &on_disk.bytes) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

fn has_every_line(text: &[u8], of: &[u8]) -> bool {
    let lines: HashSet<_> = text.lines().collect();
    of.lines().all(|line| lines.contains(line))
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

/// An edited file that the merge leaves alone stays as it is on disk, unless the new attributes give it other line endings
/// or another encoding. One with a filter stays rather than lose a line: what is stored of it may be no more than a pointer.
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
    if kept.is_empty() {
        return Ok(());
    }
    let are_filtered = writer.are_filtered(entries.iter().map(|(path, _)| *path))?;
    let as_now = writer.check_out(&entries, Attributes::OnDisk)?;
    for ((swap, as_now), is_filtered) in kept.into_iter().zip(as_now).zip(are_filtered) {
        let (Some(before), Some(after)) = (&swap.before, &swap.after) else {
            continue;
        };
        if after.bytes == as_now.bytes
            || (is_filtered && !has_every_line(&after.bytes, &before.bytes))
        {
            swap.after = swap.before.clone();
        }
    }
    Ok(())
}
