//! Three-way merges of index entries and of files on disk.

use std::sync::Arc;

use crate::base::error::Result;
use crate::change::list::loader::PatchLoader;
use crate::git::{TreeEntry, Writer};
use crate::patch::{Diff, Hunk, Merge, Text, merge_texts};
use crate::source::{RawFile, RawKind};

/// A three-way merge of entries; none where the two sides change the same lines.
pub(super) fn merge(
    loader: &mut PatchLoader,
    writer: &Writer,
    entries: Merge<&Option<TreeEntry>>,
) -> Result<Option<Option<TreeEntry>>> {
    if let Some(&entry) = entries.trivial() {
        return Ok(Some(entry.clone()));
    }
    match (entries.base, entries.current, entries.incoming) {
        (Some(base), Some(ours), Some(theirs))
            if [base, ours, theirs]
                .iter()
                .all(|entry| entry.mode.is_regular()) =>
        {
            let old = loader.text(&base.oid)?;
            let mut diff = |side: &TreeEntry| {
                loader
                    .text(&side.oid)
                    .map(|new| Diff::compute(old.clone(), new))
            };
            let merged = diff(ours)?
                .merge(&diff(theirs)?)
                .filter(|text| !text.bytes().contains(&0));
            let mode = if ours.mode == base.mode {
                theirs.mode
            } else {
                ours.mode
            };
            let oid = merged
                .map(|text| writer.store_blobs(&[text.bytes()]))
                .transpose()?
                .and_then(|mut oids| oids.pop());
            Ok(oid.map(|oid| Some(TreeEntry { mode, oid })))
        }
        _ => Ok(None),
    }
}

/// The current entry, without its changes to the base that touch those of the incoming one.
pub(super) fn apart_from(
    loader: &mut PatchLoader,
    writer: &Writer,
    entries: Merge<&Option<TreeEntry>>,
) -> Result<Option<TreeEntry>> {
    let Merge {
        base: Some(base),
        current: Some(ours),
        incoming: Some(theirs),
    } = entries
    else {
        return Ok(entries.current.clone());
    };
    if ours == base
        || ours == theirs
        || ![base, ours, theirs]
            .iter()
            .all(|entry| entry.mode.is_regular())
    {
        return Ok(Some(ours.clone()));
    }
    let old = loader.text(&base.oid)?;
    let own = Diff::compute(old.clone(), loader.text(&ours.oid)?);
    let other = Diff::compute(old.clone(), loader.text(&theirs.oid)?);
    let stays = |hunk: &&Hunk| {
        let next = other.hunks.get(
            other
                .hunks
                .partition_point(|near| near.old.end < hunk.old.start),
        );
        next.is_none_or(|near| {
            near.old.start > hunk.old.end || own.lines(hunk).eq(other.lines(near))
        })
    };
    let kept = own
        .hunks
        .iter()
        .filter(stays)
        .map(|hunk| (hunk.old.clone(), &*own.new, hunk.new.clone()));
    let oid = writer
        .store_blobs(&[Diff::replacing(old, kept).new.bytes()])?
        .pop();
    Ok(oid.map(|oid| TreeEntry {
        mode: ours.mode,
        oid,
    }))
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
        bytes: merge_texts(texts.as_ref())?.bytes().to_vec(),
    })
}
