//! Finds the dirty and untracked files whose work a shell command destroyed.

use std::collections::HashSet;

use super::conflicts::{gives_up_merge, lost_resolution};
use super::findings::{GoneWork, LostThing};
use super::places::Places;
use super::work::{FileContent, Work};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::conversation::ShellRun;
use crate::git::{Indexed, TreeEntry};
use crate::source::Root;
use crate::source::contents::{ContentStore, OnDisk};
use crate::source::snapshot::DirtyFile;

/// The files that may have lost work. It runs no git, so that an ordinary command costs nothing.
pub(super) fn suspects<'a>(
    root: &Root,
    store: &ContentStore,
    run: &'a ShellRun,
) -> Result<Vec<&'a RelPath>> {
    let newcomers = run.after.files.iter();
    let newcomers = newcomers.filter(|(path, _)| !run.before.files.contains_key(path));
    let moved: HashSet<_> = newcomers
        .filter_map(|(_, file)| file.disk.digest())
        .collect();
    let mut suspects = Vec::new();
    for (path, before) in &run.before.files {
        let is_suspect = match run.after.files.get(path) {
            _ if matches!(before.disk, OnDisk::NameOnly { .. }) => false,
            Some(after) if after.disk == before.disk => false,
            Some(after) => {
                after.disk == OnDisk::Absent
                    || staged(after).is_some()
                    || run.says_it_discards(path)
            }
            // A file that was committed, or is now ignored, is no longer listed, and yet has not changed. Its staged
            // version may still have been thrown away.
            None if root.raw(path)? == store.read(&before.disk)? => {
                staged(before).is_some() && run.before.head == run.after.head
            }
            None => true,
        };
        let was_moved = before
            .disk
            .digest()
            .is_some_and(|digest| moved.contains(digest));
        if is_suspect && (root.has(path) || !was_moved) {
            suspects.push(path);
        }
    }
    Ok(suspects)
}

/// The files that were recorded by name only, and that the command removed or put back to their committed state.
pub(super) fn unkept(root: &Root, run: &ShellRun) -> Vec<RelPath> {
    let (before, after) = (&run.before, &run.after);
    if may_have_put_away(run) || (after.is_stopped && !before.is_stopped) {
        return Vec::new();
    }
    let mut unkept = Vec::new();
    for (path, file) in &before.files {
        let is_listed = |file: &DirtyFile| file.disk != OnDisk::Absent;
        if !matches!(file.disk, OnDisk::NameOnly { .. })
            || after.files.get(path).is_some_and(is_listed)
        {
            continue;
        }
        if file.disk == OnDisk::linked_work_tree() {
            // Where the command said that it removes one, `work_trees` has looked at the files in it.
            let was_foreseen = run.says_it_discards(path) || run.command.contains("worktree");
            if !was_foreseen && !root.has(path) {
                unkept.push(path.clone());
            }
            continue;
        }
        // A huge folder has no stamp. It is the output of a build or an install far more often than anyone's work.
        let Some(then) = file.stamp else { continue };
        let is_same = |now: &DirtyFile| now.disk == file.disk;
        let is_untouched = root
            .stamp(path)
            .is_some_and(|now| now.modified == then.modified);
        if !is_untouched && !after.files.values().any(is_same) {
            unkept.push(path.clone());
        }
    }
    unkept
}

/// The ignored files and folders that have gone: those that are likely somebody's work or, without `are_work`, the others.
pub(super) fn removed_ignored(root: &Root, run: &ShellRun, are_work: bool) -> Vec<RelPath> {
    let (before, after) = (&run.before, &run.after);
    if may_have_put_away(run) {
        return Vec::new();
    }
    let mut removed = Vec::new();
    for (path, entry) in &before.ignored {
        let is_work = entry.is_denied || entry.was_listed;
        if is_work == are_work && !after.ignored.contains_key(path) && !root.has(path) {
            removed.push(path.clone());
        }
    }
    removed
}

/// Decides whether a suspect has lost work.
pub(super) fn examine(
    places: &mut Places,
    run: &ShellRun,
    path: &RelPath,
) -> Result<Option<LostThing<RelPath>>> {
    let before = &run.before.files[path];
    let loss = |gone: Vec<GoneWork>| {
        let thing = path.clone();
        Ok(Some(LostThing { thing, gone }))
    };
    if let Some(gone) = lost_resolution(places, run, path)? {
        return loss(vec![gone]);
    }
    if let Indexed::Unmerged { .. } = before.index {
        let is_given_up = gives_up_merge(run) && !run.after.files.contains_key(path);
        return if is_given_up {
            loss(Vec::new())
        } else {
            Ok(None)
        };
    }
    let work = work_in(places, run, path)?;
    let versions = places.versions(path)?;
    let Some(missing) = work.missing_from(&versions) else {
        // What a stopped merge had staged is no one's work, but giving the merge up can be undone.
        let is_put_back = !run.after.files.contains_key(path);
        return if run.before.is_stopped && gives_up_merge(run) && is_put_back {
            loss(Vec::new())
        } else {
            Ok(None)
        };
    };
    let was_discarded = missing.is_all && run.says_it_discards(path);
    if !was_discarded && was_only_edited(places, run, path, &work)? {
        return Ok(None);
    }
    if let Some(version) = &work.version {
        let arrivals = places.arrivals_like(path, run.before.head.as_ref())?;
        let is_gone = run
            .after
            .files
            .get(path)
            .is_none_or(|after| after.disk == OnDisk::Absent)
            && versions.first().is_none_or(Option::is_none);
        if is_gone && arrivals.iter().any(|arrival| arrival.is_like(version)) {
            return Ok(None);
        }
        let has_twin = places.is_on_disk_somewhere(&before.disk);
        let is_renamed = is_gone && arrivals.iter().any(|arrival| version.resembles(arrival));
        if has_twin || is_renamed {
            return loss(Vec::new());
        }
    }
    let mut gone = GoneWork::new(path, work, missing);
    // Steps record the bytes on disk, and behind a filter those have other lines.
    if places.is_converted(path) {
        gone.lines.clear();
    }
    loss(vec![gone])
}

/// The uncommitted work that a file had before the command.
fn work_in(places: &mut Places, run: &ShellRun, path: &RelPath) -> Result<Work> {
    let file = &run.before.files[path];
    let head = places.stored(file.head.as_ref())?;
    let on_disk = places.on_disk(path, &file.disk)?;
    let index = match &file.index {
        Indexed::Entry(entry) => places.stored(Some(entry))?,
        _ => None,
    };
    // While git is stopped, what is staged is what it has merged.
    if run.before.is_stopped {
        return Ok(Work {
            base: index,
            version: on_disk,
        });
    }
    let is_only_staged = are_alike(head.as_ref(), on_disk.as_ref()) && staged(file).is_some();
    Ok(Work {
        base: head,
        version: if is_only_staged { index } else { on_disk },
    })
}

/// Whether the command changed the file further, as a formatter does, rather than put it back. It may then have
/// committed or stashed the result.
fn was_only_edited(
    places: &mut Places,
    run: &ShellRun,
    path: &RelPath,
    work: &Work,
) -> Result<bool> {
    if let Some(after) = run.after.files.get(path)
        && after.disk != OnDisk::Absent
    {
        // `git checkout -- FILE` puts it back to a staged version that stays as it is.
        let has_same_index = after.index == run.before.files[path].index;
        let index = places.stored(staged(after))?;
        let on_disk = places.on_disk(path, &after.disk)?;
        return Ok(!has_same_index || !are_alike(index.as_ref(), on_disk.as_ref()));
    }
    let earlier = [work.base.as_ref(), work.version.as_ref()];
    let made = places.versions_made_now(path)?;
    let has_new_lines = |made: &FileContent| !made.lines_not_in(&earlier).is_empty();
    Ok(made.iter().flatten().any(has_new_lines))
}

/// The file's index entry, if that differs from HEAD's.
fn staged(file: &DirtyFile) -> Option<&TreeEntry> {
    match &file.index {
        Indexed::Entry(entry) if file.head.as_ref() != Some(entry) => Some(entry),
        _ => None,
    }
}

fn are_alike(one: Option<&FileContent>, other: Option<&FileContent>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.is_like(other),
        _ => one == other,
    }
}

/// Of a file that has only its name recorded, nothing but the command's words tells whether it was moved or removed.
fn may_have_put_away(run: &ShellRun) -> bool {
    let mut stashes = run.after.stashes.iter();
    stashes.any(|stash| !run.before.stashes.contains(stash)) || run.words.moves_files()
}

/// The denied and very large files that a `cp` or an `mv` has replaced, as in `cp .env.example .env`.
pub(super) fn overwritten_unkept(root: &Root, run: &ShellRun) -> Vec<RelPath> {
    let listed = run
        .before
        .files
        .iter()
        .map(|(path, file)| (path, &file.disk));
    let ignored = run.before.ignored.iter();
    let ignored = ignored.filter_map(|(path, entry)| Some((path, entry.disk.as_ref()?)));
    let mut overwritten = Vec::new();
    for (path, disk) in listed.chain(ignored) {
        if matches!(disk, OnDisk::NameOnly { .. })
            && run.words.replaces(path)
            && root.permissions(path).is_some()
            && root.stamp(path).is_some_and(|now| now.name_only() != *disk)
        {
            overwritten.push(path.clone());
        }
    }
    overwritten
}
