//! Compares two snapshots: which files changed on disk, and what git did meanwhile that would explain it.

use std::collections::{BTreeMap, BTreeSet};

use super::command::CommandWords;
use super::log::{Import, LoggedChange};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Repo};
use crate::source::Root;
use crate::source::contents::OnDisk;
use crate::source::snapshot::{EarlierSnapshot, Snapshot};

/// How many of the newest stashes a command that mentions `stash` is taken to have perhaps applied.
const MAX_APPLIED_STASHES: usize = 5;
/// A commit of more files than this, made in the same step as the files themselves, is not logged.
const MAX_COMMITTED_FILES: usize = 2_000;

pub(super) struct Difference {
    pub files: BTreeMap<RelPath, LoggedChange>,
    pub imports: Vec<Import>,
}

/// `commands` are those of the shell steps that were open.
pub(super) fn compare(
    repo: &Repo,
    root: &Root,
    earlier: EarlierSnapshot,
    after: &Snapshot,
    commands: &[&str],
) -> Result<Difference> {
    let before = earlier.snapshot;
    let mut files = changed_files(root, earlier, after);
    if commands
        .iter()
        .any(|line| CommandWords::of(line).moves_files())
    {
        for change in files.values_mut() {
            change.was_moved_here = change.is_older_than_its_name;
        }
    }
    let mut imports = stash_imports(before, after, commands);
    let has_moved = before.head != after.head;
    if before.is_stopped != after.is_stopped
        || (after.is_stopped && has_moved)
        || (after.is_squashing && !before.is_squashing)
    {
        imports.push(Import::Merge);
    } else if has_moved {
        if !commands.is_empty() && repo.has_only_committed_since(before.head.as_ref())? {
            add_committed_at_once(repo, before, after, &mut files)?;
        } else {
            imports.push(Import::Checkout);
        }
    }
    Ok(Difference { files, imports })
}

fn changed_files(
    root: &Root,
    earlier: EarlierSnapshot,
    after: &Snapshot,
) -> BTreeMap<RelPath, LoggedChange> {
    let before = earlier.snapshot;
    let paths: BTreeSet<_> = before.files.keys().chain(after.files.keys()).collect();
    let mut files = BTreeMap::new();
    for path in paths {
        let old = before.files.get(path).map(|file| &file.disk);
        let new = after.files.get(path).map(|file| &file.disk);
        // A file that was only committed or ignored is no longer listed, and is the same.
        let is_same =
            old == new || (new.is_none() && earlier.unchanged(path, root.stamp(path)).is_some());
        if !is_same {
            let change = LoggedChange {
                before: old.cloned(),
                after: new.cloned(),
                ..LoggedChange::default()
            };
            files.insert(path.clone(), change);
        }
    }

    let changes_ignore_rules = files
        .keys()
        .any(|path| path.folder_and_name().1 == b".gitignore");
    let is_untouched = |path: &RelPath| {
        root.stamp(path)
            .is_some_and(|stamp| stamp.changed < earlier.time)
    };
    for (path, change) in &mut files {
        if change.after == Some(OnDisk::Absent) {
            continue;
        }
        let Some(file) = after.files.get(path) else {
            continue;
        };
        if change.before.is_none() {
            // Moving a folder leaves the stamps of the files in it alone.
            let mut folders = path.and_folders().skip(1);
            let may_have_moved = file.head.is_none()
                && !changes_ignore_rules
                && folders.any(|folder| !folder.is_root() && !is_untouched(&folder));
            change.only_came_into_view =
                before.hides(path) || (is_untouched(path) && !may_have_moved);
        }
        let was_written_earlier = file
            .stamp
            .is_some_and(|stamp| stamp.modified < earlier.time);
        change.is_older_than_its_name = was_written_earlier && !change.only_came_into_view;
    }
    files
}

fn stash_imports(before: &Snapshot, after: &Snapshot, commands: &[&str]) -> Vec<Import> {
    // `git stash apply` leaves the list as it is.
    let may_apply = commands.iter().any(|command| command.contains("stash"));
    let mut imports = Vec::new();
    for (position, stash) in before.stashes.iter().enumerate() {
        if !after.stashes.contains(stash) || (may_apply && position < MAX_APPLIED_STASHES) {
            imports.push(Import::Applied(stash.oid.clone()));
        }
    }
    imports.truncate(2 * MAX_APPLIED_STASHES);
    for stash in &after.stashes {
        if !before.stashes.contains(stash) {
            imports.push(Import::Stashed(stash.oid.clone()));
        }
    }
    imports
}

/// Adds the files that one command both changed and committed, which neither snapshot lists.
fn add_committed_at_once(
    repo: &Repo,
    before: &Snapshot,
    after: &Snapshot,
    files: &mut BTreeMap<RelPath, LoggedChange>,
) -> Result<()> {
    let tree_of = |snapshot: &Snapshot| snapshot.head.clone().unwrap_or_else(|| repo.empty_tree());
    let committed = repo.swaps(&Comparison::Trees {
        old: tree_of(before),
        new: tree_of(after),
    })?;
    if committed.len() > MAX_COMMITTED_FILES {
        return Ok(());
    }
    for swap in &committed {
        if let Some(path) = repo.root_path(swap.path.as_bytes())
            && !before.files.contains_key(&path)
            && !before.hides(&path)
        {
            files.entry(path).or_default();
        }
    }
    Ok(())
}
