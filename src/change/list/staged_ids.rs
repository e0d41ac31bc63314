//! Lets a patch that morsel staged whole still answer to its unstaged ID.
//!
//! Each such patch is noted as a piece of the index's text, and followed through morsel's later writes. The notes hold
//! for one pair of HEAD and index blobs, so a write by anyone else makes those IDs stale and never wrong.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cache::IdCache;
use super::file::{FileChange, FilePatches, PatchPart};
use super::loader::PatchLoader;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::Oid;
use crate::patch::{Diff, Hunk, Id, PatchRef, hex_digest};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StagedPiece {
    id: Id,
    what: PieceKind,
}

#[derive(Clone, Serialize, Deserialize)]
enum PieceKind {
    Mode,
    /// All of the content, which was this blob before.
    Content(Option<Oid>),
    /// `hunk.old` is in the blob `before`, and `hunk.new` in the index. `removed` is a digest of the former.
    Lines {
        before: Oid,
        removed: String,
        hunk: Hunk,
    },
}

/// The name of the note for a path, given its blobs in HEAD and in the index.
pub(crate) fn key(
    cache: &IdCache,
    path: &RelPath,
    head: Option<&Oid>,
    index: Option<&Oid>,
) -> String {
    cache.key("pieces", path, [head, index])
}

/// A staged rename has a note for each of its paths.
fn pieces_of(cache: &IdCache, change: &FileChange) -> Vec<StagedPiece> {
    let [old, new] = [&change.old, &change.new].map(|side| side.as_ref().map(|entry| &entry.oid));
    let keys = if change.path == change.old_path {
        vec![key(cache, &change.path, old, new)]
    } else {
        vec![
            key(cache, &change.old_path, old, None),
            key(cache, &change.path, None, new),
        ]
    };
    keys.iter()
        .filter_map(|key| cache.get::<Vec<StagedPiece>>(key))
        .flatten()
        .collect()
}

/// Gives staged patches their former IDs. Where a wanted piece is not a patch of the listing, since it merged with a
/// neighbour or is half of a rename, its file is taken apart so that it is one.
pub(crate) fn attach(
    loader: &mut PatchLoader,
    staged: Vec<FilePatches>,
    wanted: &[&PatchRef],
) -> Result<Vec<FilePatches>> {
    let keys: HashSet<_> = wanted
        .iter()
        .map(|wanted| PatchRef::key(&wanted.prefix))
        .collect();
    let is_wanted = |piece: &StagedPiece| keys.contains(PatchRef::key(piece.id.as_str()));
    let (halved, mut files): (Vec<_>, Vec<_>) = staged.into_iter().partition(|file| {
        let is_half =
            |piece: &StagedPiece| matches!(piece.what, PieceKind::Content(_)) && is_wanted(piece);
        file.change.path != file.change.old_path
            && pieces_of(&loader.cache, &file.change).iter().any(is_half)
    });
    if let Some(first) = halved.first() {
        let paths: Vec<_> = halved
            .iter()
            .flat_map(|file| [file.change.old_path.clone(), file.change.path.clone()])
            .collect();
        files.extend(loader.files_without_renames(&first.change.side, &paths)?);
    }
    let mut attached = Vec::new();
    for mut file in files {
        let pieces = pieces_of(&loader.cache, &file.change);
        let mut is_split = false;
        for piece in &pieces {
            match patch_of(&file, piece) {
                Some(index) => file.patches[index].unstaged_id = Some(piece.id.clone()),
                None => is_split |= is_wanted(piece),
            }
        }
        let wanted = pieces.into_iter().filter(is_wanted);
        match is_split.then(|| split(loader, &file, wanted)).flatten() {
            Some(steps) => attached.extend(steps),
            None => attached.push(file),
        }
    }
    Ok(attached)
}

/// The staged patch that is exactly this piece.
fn patch_of(file: &FilePatches, piece: &StagedPiece) -> Option<usize> {
    let change = &file.change;
    let last = file.patches.len().checked_sub(1)?;
    match &piece.what {
        PieceKind::Mode => file
            .patches
            .iter()
            .position(|patch| patch.part == PatchPart::Mode),
        PieceKind::Content(before) => {
            let is_same = change.path == change.old_path
                && change.old.as_ref().map(|old| &old.oid) == before.as_ref();
            (is_same
                && matches!(
                    file.patches[last].part,
                    PatchPart::Whole | PatchPart::Hunk(0)
                ))
            .then_some(last)
        }
        PieceKind::Lines { removed, hunk, .. } => {
            let (Some(diff), Some(_)) = (&file.diff, &change.old) else {
                return None;
            };
            let index = diff
                .hunks
                .binary_search_by_key(&hunk.new.start, |staged| staged.new.start)
                .ok()?;
            let staged = &diff.hunks[index];
            let is_same = staged.new == hunk.new
                && hex_digest(&[diff.old.slice(staged.old.clone())]) == *removed;
            is_same.then_some(last + 1 - diff.hunks.len() + index)
        }
    }
}

/// The staged change as two steps: all else, and then the pieces.
fn split(
    loader: &mut PatchLoader,
    file: &FilePatches,
    pieces: impl Iterator<Item = StagedPiece>,
) -> Option<[FilePatches; 2]> {
    let (Some(staged), Some(_)) = (&file.diff, &file.change.new) else {
        return None;
    };
    let (mut parts, mut mode) = (Vec::new(), None);
    for StagedPiece { id, what } in pieces {
        match what {
            PieceKind::Lines { before, hunk, .. } => {
                parts.push((loader.text(&before).ok()?, hunk, id))
            }
            PieceKind::Mode => mode = Some(id),
            PieceKind::Content(_) => return None,
        }
    }
    parts.sort_by_key(|(_, hunk, _)| (hunk.new.start, hunk.new.end));
    let fits = parts
        .iter()
        .all(|(before, hunk, _)| hunk.old.end <= before.len() && hunk.new.end <= staged.new.len());
    if !fits
        || parts
            .windows(2)
            .any(|pair| pair[0].1.new.end > pair[1].1.new.start)
    {
        return None;
    }
    let undone = parts
        .iter()
        .map(|(before, hunk, _)| (hunk.new.clone(), &**before, hunk.old.clone()));
    let second = Diff::replacing(staged.new.clone(), undone).reversed();
    let [first, mut second] = file.split(
        Diff::compute(staged.old.clone(), second.old.clone()),
        second,
    );
    for patch in &mut second.patches {
        patch.unstaged_id = if let PatchPart::Hunk(index) = patch.part {
            Some(parts[index].2.clone())
        } else {
            mode.clone()
        };
    }
    Some([first, second])
}

/// The pieces of one file after a write. `steps` are its staged and unstaged changes as the write chose from them, and
/// `moved` leads from the old index to the new, if their lines can be compared.
pub(crate) fn after_write(
    mut pieces: Vec<StagedPiece>,
    steps: &[&FilePatches],
    moved: impl FnOnce() -> Option<Diff>,
    staging: bool,
) -> Vec<StagedPiece> {
    for file in steps.iter().filter(|file| file.change.is_staged()) {
        let taken = file.patches.iter().filter(|patch| patch.is_chosen());
        let by_unstaged_id: HashSet<_> = taken
            .clone()
            .filter_map(|patch| patch.unstaged_id.as_ref())
            .collect();
        // A patch that is no piece itself may have some merged into it.
        let merged: Vec<_> = taken
            .filter(|patch| patch.unstaged_id.is_none())
            .filter_map(|patch| file.change.hunk(patch.part))
            .collect();
        let is_split = steps.iter().filter(|file| file.change.is_staged()).count() > 1;
        let touches = |lines: &Range<usize>| {
            let next = merged.get(merged.partition_point(|hunk| hunk.new.end < lines.start));
            (is_split && !merged.is_empty()) || next.is_some_and(|hunk| hunk.new.start <= lines.end)
        };
        pieces.retain(|piece| {
            !by_unstaged_id.contains(&piece.id)
                && !matches!(&piece.what, PieceKind::Lines { hunk, .. } if touches(&hunk.new))
        });
    }
    let moved = (!pieces.is_empty()).then(moved).flatten();
    let moved = moved.as_ref();
    pieces.retain_mut(|piece| match &mut piece.what {
        PieceKind::Lines { hunk, .. } => moved
            .and_then(|diff| diff.follow(&hunk.new))
            .map(|lines| hunk.new = lines)
            .is_some(),
        PieceKind::Mode => true,
        PieceKind::Content(_) => moved.is_none_or(|diff| diff.hunks.is_empty()),
    });
    if staging {
        let new: Vec<_> = steps
            .iter()
            .filter(|file| file.change.is_unstaged())
            .flat_map(|file| staged_whole(file))
            .collect();
        let ids: HashSet<_> = new.iter().map(|piece| &piece.id).collect();
        let replaces_content = new
            .iter()
            .any(|piece| matches!(piece.what, PieceKind::Content(_)));
        pieces.retain(|piece| {
            !ids.contains(&piece.id) && (!replaces_content || matches!(piece.what, PieceKind::Mode))
        });
        pieces.extend(new);
    }
    pieces
}

fn staged_whole(file: &FilePatches) -> Vec<StagedPiece> {
    let before = file.change.old.as_ref().map(|old| old.oid.clone());
    let (mut pieces, mut added, mut removed) = (Vec::new(), 0, 0);
    for patch in &file.patches {
        let what = match (file.lines(patch), &before, &file.change.new) {
            _ if patch.part == PatchPart::Mode => PieceKind::Mode,
            (Some((diff, hunk)), Some(before), Some(_)) => {
                let start = hunk.old.start + added - removed;
                let chosen = |lines: &[Option<usize>]| lines.iter().flatten().count();
                (removed, added) = (
                    removed + chosen(&patch.chosen[..hunk.old.len()]),
                    added + chosen(&patch.chosen[hunk.old.len()..]),
                );
                PieceKind::Lines {
                    before: before.clone(),
                    removed: hex_digest(&[diff.old.slice(hunk.old.clone())]),
                    hunk: Hunk {
                        old: hunk.old.clone(),
                        new: start..start + hunk.new.len(),
                    },
                }
            }
            _ => PieceKind::Content(before.clone()),
        };
        if patch.is_wholly_chosen() {
            let id = patch.id.clone();
            pieces.push(StagedPiece { id, what });
        }
    }
    pieces
}
