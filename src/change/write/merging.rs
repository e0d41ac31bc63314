//! Three-way merges of index entries and of files on disk.

use std::sync::Arc;

use crate::base::error::Result;
use crate::change::list::loader::PatchLoader;
use crate::git::{TreeEntry, Writer};
use crate::patch::{Diff, Hunk, Merge, Text, Touching, merge_texts};
use crate::source::{RawFile, RawKind};

/// The result of merging index entries. `None` inside is a path that has no entry.
pub(crate) enum MergedEntry {
    Clean(Option<TreeEntry>),
    Conflict,
}

/// Merges the entries of one path, by lines if both sides changed it, and stores the result.
pub(crate) fn merge_entries(
    loader: &mut PatchLoader,
    writer: &Writer,
    sides: Merge<Option<&TreeEntry>>,
) -> Result<MergedEntry> {
    if let Some(entry) = sides.trivial() {
        return Ok(MergedEntry::Clean(entry.cloned()));
    }
    let Some(files) = regular_files(sides) else {
        return Ok(MergedEntry::Conflict);
    };
    let texts = files.try_map(|entry| loader.text(&entry.oid))?;
    let merged = merge_texts(texts.as_ref(), Touching::Merges);
    let Some(text) = merged.filter(|text| !text.bytes().contains(&0)) else {
        return Ok(MergedEntry::Conflict);
    };
    let modes = files.map(|entry| entry.mode);
    Ok(MergedEntry::Clean(Some(TreeEntry {
        mode: *modes.trivial().unwrap_or(&modes.current),
        oid: writer.store_blobs(&[text.bytes()])?.remove(0),
    })))
}

/// The current side, without those of its hunks that touch a different hunk of the incoming side.
pub(super) fn without_clashing_hunks(
    loader: &mut PatchLoader,
    writer: &Writer,
    sides: Merge<Option<&TreeEntry>>,
) -> Result<Option<TreeEntry>> {
    let (None, Some(files)) = (sides.trivial(), regular_files(sides)) else {
        return Ok(sides.current.cloned());
    };
    let texts = files.try_map(|entry| loader.text(&entry.oid))?;
    let current = Diff::compute(texts.base.clone(), texts.current);
    let incoming = Diff::compute(texts.base.clone(), texts.incoming);
    let clashes = |hunk: &Hunk| {
        let next = incoming
            .hunks
            .partition_point(|other| other.old.end < hunk.old.start);
        incoming.hunks.get(next).is_some_and(|other| {
            other.old.start <= hunk.old.end && !current.lines(hunk).eq(incoming.lines(other))
        })
    };
    let kept = current.hunks.iter().filter(|hunk| !clashes(hunk));
    let kept = kept.map(|hunk| (hunk.old.clone(), &*current.new, hunk.new.clone()));
    let text = Diff::replacing(texts.base, kept).new;
    Ok(Some(TreeEntry {
        mode: files.current.mode,
        oid: writer.store_blobs(&[text.bytes()])?.remove(0),
    }))
}

/// The three entries, if each is a file that is no symlink or submodule.
fn regular_files(sides: Merge<Option<&TreeEntry>>) -> Option<Merge<&TreeEntry>> {
    let regular = sides.try_map(|side| side.filter(|entry| entry.mode.is_regular()).ok_or(()));
    regular.ok()
}

/// The file with the changes of both sides, by git's rule; none where they conflict, or it has no lines.
pub(crate) fn merge_files(files: Merge<&RawFile>) -> Option<RawFile> {
    if files
        .iter()
        .any(|file| file.kind == RawKind::Symlink || file.bytes.contains(&0))
    {
        return None;
    }
    let texts = files.map(|file| Arc::new(Text::new(file.bytes.as_slice())));
    let kinds = files.map(|file| file.kind);
    Some(RawFile {
        kind: *kinds.trivial().unwrap_or(&kinds.current),
        bytes: merge_texts(texts.as_ref(), Touching::Conflicts)?
            .bytes()
            .to_vec(),
    })
}
