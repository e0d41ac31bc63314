//! Finds what a shell command destroyed in a file that was in conflict.
//!
//! Such a file is mostly git's work, which git can do again. What counts are the lines that no side has.

use bstr::ByteSlice;

use super::findings::GoneWork;
use super::places::Places;
use super::work::FileContent;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::conversation::ShellRun;
use crate::git::{Indexed, Oid};

const MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
/// So many of the newest stashes are searched for a side of a conflict.
const MAX_STASHES: usize = 5;

/// The lines that somebody wrote to settle a conflict, staged or not, if the command has thrown them away.
pub(super) fn lost_resolution(
    places: &mut Places,
    run: &ShellRun,
    path: &RelPath,
) -> Result<Option<GoneWork>> {
    let file = &run.before.files[path];
    let is_unmerged = matches!(file.index, Indexed::Unmerged { .. });
    let is_put_back = !run.after.files.contains_key(path) && (is_unmerged || gives_up_merge(run));
    if !(is_unmerged || run.before.is_stopped) || !(is_put_back || run.says_it_discards(path)) {
        return Ok(None);
    }
    let Some(version) = places.on_disk(path, &file.disk)? else {
        return Ok(None);
    };
    let Some(mut known) = sides(places, run, path)? else {
        return Ok(None);
    };
    known.extend(places.versions(path)?);
    let known: Vec<_> = known.iter().map(Option::as_ref).collect();
    let text: Vec<_> = version.bytes.lines().collect();
    let mut lines = version.lines_not_in(&known);
    lines.retain(|index| {
        !MARKERS
            .iter()
            .any(|sign| text[*index].starts_with_str(sign))
    });
    if lines.is_empty() {
        return Ok(None);
    }
    Ok(Some(GoneWork {
        path: path.clone(),
        bytes: version.bytes,
        lines,
        is_new_file: false,
    }))
}

/// The versions of the file that were merged, as far as git still has them elsewhere. `None` if they are not known.
fn sides(
    places: &mut Places,
    run: &ShellRun,
    path: &RelPath,
) -> Result<Option<Vec<Option<FileContent>>>> {
    let mut sides = Vec::new();
    for snapshot in [&run.before, &run.after] {
        let Some(Indexed::Unmerged {
            base,
            current,
            incoming,
        }) = snapshot.files.get(path).map(|file| &file.index)
        else {
            continue;
        };
        for entry in [base, current, incoming] {
            sides.push(places.stored(entry.as_ref())?);
        }
        // After `git checkout -m` or `git stash pop`, the incoming side is somebody's uncommitted work.
        let was_on_disk = |side: &FileContent| places.was_uncommitted(&side.bytes);
        if !run.before.is_stopped && sides[2].as_ref().is_some_and(was_on_disk) {
            sides.pop();
            for stash in run.after.stashes.iter().take(MAX_STASHES) {
                sides.push(places.in_commit(&stash.oid, path)?);
            }
        }
        return Ok(Some(sides));
    }

    // The resolution was staged, so the index no longer has the sides.
    sides.push(places.stored(run.before.files[path].head.as_ref())?);
    for (name, content) in &run.before.stop_files {
        if name == "MERGE_HEAD" || name == "CHERRY_PICK_HEAD" {
            for commit in content.lines() {
                sides.push(places.in_commit(&Oid::new(commit), path)?);
            }
        }
    }
    // A side that lacks the file may have it under another name.
    let are_known = sides.len() > 1 && sides.iter().all(Option::is_some);
    Ok(are_known.then_some(sides))
}

/// Whether a command that began at a conflict has ended it without a commit.
pub(super) fn gives_up_merge(run: &ShellRun) -> bool {
    !run.after.is_stopped && run.before.head == run.after.head
}
