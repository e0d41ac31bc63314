//! Whose a file is that cannot be taken apart by lines: an image, a symlink, a file behind a filter, an empty one.

use std::collections::{BTreeSet, HashMap};

use super::log::{Author, Import};
use super::versions::{FileVersion, Histories, Kept, PastFile, VersionReader};
use crate::base::path::RelPath;
use crate::patch::hex_digest;
use crate::source::contents::OnDisk;

/// The hands in a file's uncommitted change.
#[derive(Clone, Default)]
pub(super) struct WholeChange {
    pub authors: BTreeSet<Author>,
    /// The file that had this very content, uncommitted, before it came here.
    pub moved_from: Option<RelPath>,
}

/// One version of a file and the next.
struct VersionPair<'a> {
    path: &'a RelPath,
    before: &'a FileVersion,
    after: &'a FileVersion,
}

/// For each file, who has changed it since it was last as HEAD has it. Content that went and came back, here or under
/// another name, is whose it was.
pub(super) fn whole_changes(
    histories: &Histories,
    reader: &mut VersionReader,
) -> HashMap<RelPath, WholeChange> {
    let mut changes = Vec::new();
    let mut result: HashMap<RelPath, WholeChange> = HashMap::new();
    for (path, history) in histories {
        let found = result.entry(path.clone()).or_default();
        if let Some(first) = history.versions.first()
            && !first.is_clean()
        {
            found.authors.insert(first.author.clone());
        }
        for (before, after) in history.versions.iter().zip(history.versions.iter().skip(1)) {
            changes.push(VersionPair {
                path,
                before,
                after,
            });
        }
    }
    changes.sort_by_key(|pair| pair.after.interval);

    // Uncommitted content that a change has done away with, wherever it was.
    let mut displaced: HashMap<String, WholeChange> = HashMap::new();
    // Every uncommitted state that each file has had, for when a commit of it is taken back.
    let mut earlier_states: HashMap<(&RelPath, Option<&str>), WholeChange> = HashMap::new();
    for interval in changes.chunk_by(|a, b| a.after.interval == b.after.interval) {
        for VersionPair {
            path,
            before,
            after,
        } in interval
        {
            let was_committed =
                after.is_clean() && after.head != before.head && after.head == after.head_before;
            if let (Some(content), false) = (content_of(before, reader), was_committed) {
                let change = WholeChange {
                    authors: result[*path].authors.clone(),
                    moved_from: Some((*path).clone()),
                };
                displaced.insert(content, change);
            }
        }
        for VersionPair {
            path,
            before,
            after,
        } in interval
        {
            let change = result.entry((*path).clone()).or_default();
            let content = content_of(after, reader);
            let state = match &after.kept {
                Kept::Raw(OnDisk::NameOnly { .. }) | Kept::InGit(_) => None,
                Kept::Raw(disk) => Some((*path, disk.digest())),
            };
            let stays_absent = reader.mode(before).is_none() && reader.mode(after).is_none();
            let is_by_nobody = after.author == Author::Nobody || stays_absent;
            if after.is_clean() {
                *change = WholeChange::default();
            } else if content.is_some() && content == content_of(before, reader) {
                // Only its mode changed.
            } else if let Some(earlier) = content.and_then(|content| displaced.get(&content)) {
                *change = earlier.clone();
                change.moved_from.take_if(|from| from == *path);
            } else if is_by_nobody
                && let Some(earlier) = state.and_then(|state| earlier_states.get(&state))
            {
                *change = earlier.clone();
            } else if is_by_nobody
                || after.imports.contains(&Import::Merge)
                || reader.is_from_stash(after)
            {
                change.authors.insert(Author::Nobody);
            } else {
                change.authors.insert(after.author.clone());
            }
            if let Some(state) = state {
                earlier_states.insert(state, change.clone());
            }
        }
    }
    result
}

/// What tells a version's content from any other, if it is uncommitted and not empty.
fn content_of(version: &FileVersion, reader: &mut VersionReader) -> Option<String> {
    match &version.kept {
        _ if version.is_clean() => None,
        Kept::Raw(disk) => {
            let digest = disk.digest()?;
            (digest != hex_digest(&[b""])).then(|| digest.to_owned())
        }
        Kept::InGit(_) => match reader.file(version) {
            PastFile::InGit(entry) if entry.oid != reader.repo.empty_blob() => {
                Some(entry.oid.to_string())
            }
            _ => None,
        },
    }
}
