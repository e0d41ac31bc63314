//! After a write, notes how its files align, so that the IDs which a caller holds stay good.

use std::collections::HashMap;

use crate::change::list::loader::PatchLoader;
use crate::change::list::staged_ids;
use crate::change::plan::timeline::Timeline;
use crate::git::Status;
use crate::patch::{Moment, Time};

/// The times at which a timeline is HEAD, the index and the work tree once the write is done.
#[derive(Clone, Copy)]
pub(crate) struct FinalTimes {
    pub head: Time,
    pub index: Time,
    pub work_tree: Time,
}

/// Notes each file's alignment on both sides, and which pieces of the index have former IDs.
pub(super) fn note_alignments(
    loader: &PatchLoader,
    timeline: &Timeline,
    times: FinalTimes,
    staging: bool,
) {
    let cache = &loader.cache;
    let [head, index, work_tree] = [times.head, times.index, times.work_tree].map(Moment::Time);
    let old_index = timeline.old_index;
    let [old_heads, old_indexes, heads, indexes] =
        [timeline.old_head, old_index, head, index].map(|moment| {
            timeline
                .tracks
                .iter()
                .filter_map(|track| track.at(moment))
                .filter_map(|version| Some((version.path, version.oid?)))
                .collect::<HashMap<_, _>>()
        });
    for track in &timeline.tracks {
        for (status, from, to) in [
            (Status::Staged, head, index),
            (Status::Unstaged, index, work_tree),
        ] {
            if let (Some(old), Some(new)) = (track.at(from), track.at(to))
                && let (Some(old_oid), Some(new_oid)) = (&old.oid, &new.oid)
                && old_oid != new_oid
                && let Some(diff) = track.diff(from, to)
            {
                cache.put(
                    &cache.alignment_key(status, &new.path, old_oid, new_oid),
                    &diff.hunks,
                );
            }
        }
        let Some(path) = track.steps.last().map(|file| &file.change.path) else {
            continue;
        };
        let pieces = cache
            .get(&staged_ids::key(
                cache,
                path,
                old_heads.get(path),
                old_indexes.get(path),
            ))
            .unwrap_or_default();
        let pieces = staged_ids::after_write(
            pieces,
            &track.steps,
            || track.diff(old_index, index),
            staging,
        );
        let key = staged_ids::key(cache, path, heads.get(path), indexes.get(path));
        if pieces.is_empty() {
            cache.remove(&key)
        } else {
            cache.put(&key, &pieces)
        }
    }
}
