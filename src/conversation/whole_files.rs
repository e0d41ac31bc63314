//! Whose a file is that cannot be taken apart by lines: an image, a symlink, a file behind a filter, an empty one.

use std::collections::{BTreeSet, HashMap};

use super::log::{Author, Import};
use super::versions::{FileVersion, Histories, Kept, PastFile, VersionReader};
use crate::base::path::RelPath;
use crate::patch::hex_digest;

/// The hands in a file's uncommitted change.
#[derive(Clone, Default)]
pub(super) struct WholeChange {
    pub authors: BTreeSet<Author>,
    /// The file that had this very content, uncommitted, before it came here.
    pub moved_from: Option<RelPath>,
}

/// For each file, who has changed it since it was last as HEAD has it. Content that went and came back, here or under
/// another name, is whose it was.
pub(super) fn whole_changes(
    histories: &Histories,
    reader: &mut VersionReader,
) -> HashMap<RelPath, WholeChange> {
    let mut changes: Vec<(&RelPath, &FileVersion, &FileVersion)> = Vec::new();
    let mut result: HashMap<RelPath, WholeChange> = HashMap::new();
    for (path, history) in histories {
        let found = result.entry(path.clone()).or_default();
        if let Some(first) = history.versions.first()
            && !first.is_clean()
        {
            found.authors.insert(first.author.clone());
        }
        let pairs = history.versions.windows(2);
        changes.extend(pairs.map(|pair| (path, &pair[0], &pair[1])));
    }
    changes.sort_by_key(|(_, _, after)| after.interval);

    let mut displaced: HashMap<String, WholeChange> = HashMap::new();
    for interval in changes.chunk_by(|a, b| a.2.interval == b.2.interval) {
        for (path, before, after) in interval {
            // A version that is followed by one that nobody made was committed, and not displaced.
            let was_committed =
                after.is_clean() && after.head != before.head && after.head == after.head_before;
            if let (Some(content), false) = (content_of(before, reader), was_committed) {
                let authors = result[*path].authors.clone();
                let moved_from = Some((*path).clone());
                displaced.insert(
                    content,
                    WholeChange {
                        authors,
                        moved_from,
                    },
                );
            }
        }
        for (path, before, after) in interval {
            let content = content_of(after, reader);
            let earlier = content.as_ref().and_then(|content| displaced.get(content));
            let change = result.entry((*path).clone()).or_default();
            if after.is_clean() {
                *change = WholeChange::default();
            } else if content.is_some() && content == content_of(before, reader) {
                // Only its mode changed.
            } else if let Some(earlier) = earlier {
                *change = earlier.clone();
                change.moved_from.take_if(|from| from == *path);
            } else if after.imports.contains(&Import::Merge) || reader.is_from_stash(after) {
                change.authors.insert(Author::Nobody);
            } else {
                change.authors.insert(after.author.clone());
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
