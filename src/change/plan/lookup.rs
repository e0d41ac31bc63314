//! Finds the patches that IDs name, reading as few files as it can.

use std::collections::{BTreeSet, HashSet};

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::list::file::FilePatches;
use crate::change::list::loader::PatchLoader;
use crate::change::list::sides::Sides;
use crate::change::list::staged_ids;
use crate::change::plan::selection::{self, IdIndex, PatchPlace, SelectedId, Selection};
use crate::git::{Comparison, LargeFiles};

/// The paths to diff, none meaning all; and the files in which the IDs were last listed.
pub(crate) fn where_to_look(
    loader: &PatchLoader,
    selections: &[&Selection],
) -> (Vec<RelPath>, Vec<Vec<RelPath>>) {
    let ids: Vec<_> = selections
        .iter()
        .flat_map(|selection| &selection.ids)
        .collect();
    let hinted = loader.hinted_paths(&ids.iter().map(|named| &named.wanted).collect::<Vec<_>>());
    let places = ids.iter().zip(&hinted).map(|(named, hinted)| {
        if hinted.is_empty() {
            &named.within[..]
        } else {
            hinted
        }
    });
    if places.clone().any(<[RelPath]>::is_empty) {
        return (Vec::new(), hinted);
    }
    let paths: BTreeSet<_> = places
        .flatten()
        .chain(selections.iter().flat_map(|selection| &selection.paths))
        .collect();
    (paths.into_iter().cloned().collect(), hinted)
}

/// Reads the files of one side that some IDs are in, and gives the place of each patch once, in the listing's order.
pub(crate) fn look_up(
    loader: &mut PatchLoader,
    side: &Comparison,
    sides: Sides,
    ids: Vec<SelectedId>,
) -> Result<(Vec<FilePatches>, Vec<PatchPlace>)> {
    let selection = Selection {
        ids,
        ..Selection::default()
    };
    let (paths, hinted) = where_to_look(loader, &[&selection]);
    loader.large_files = LargeFiles::All;
    let mut files = loader.files(side, &paths)?;
    if sides == Sides::Staged {
        files = staged_ids::attach(loader, files, &[])?;
    }
    let mut places = find_all(
        &files,
        sides,
        &selection.ids.iter().collect::<Vec<_>>(),
        &hinted,
    )?;
    places.sort_unstable();
    places.dedup();
    Ok((files, places))
}

/// The patch of each ID, or `stale` for all that have none. `hinted` has the files in which each was last listed.
pub(crate) fn find_all(
    files: &[FilePatches],
    sides: Sides,
    ids: &[&SelectedId],
    hinted: &[Vec<RelPath>],
) -> Result<Vec<PatchPlace>> {
    let finder = IdIndex::new(files, &|change| sides.offers(change));
    let places = ids
        .iter()
        .map(|named| finder.find(files, named))
        .collect::<Result<Vec<_>>>()?;
    let missing: Vec<_> = (0..ids.len())
        .filter(|index| places[*index].is_none())
        .collect();
    if missing.is_empty() {
        return Ok(places.into_iter().flatten().collect());
    }
    let known = missing.iter().flat_map(|index| {
        hinted
            .get(*index)
            .into_iter()
            .flatten()
            .chain(&*ids[*index].within)
    });
    let known: HashSet<_> = known.collect();
    let mut seen = HashSet::new();
    let names: Vec<_> = missing
        .iter()
        .map(|index| ids[*index].wanted.prefix.as_str())
        .filter(|id| seen.insert(*id))
        .collect();
    let present = files
        .iter()
        .filter(|file| sides.offers(&file.change) && known.contains(&file.change.path));
    let missing: Vec<_> = missing.iter().map(|index| ids[*index]).collect();
    if let Some(error) = selection::misplaced(files, &missing) {
        return Err(error);
    }
    let notes = selection::whereabouts(files, &missing);
    Err(selection::stale(&names, sides, &notes, present))
}
