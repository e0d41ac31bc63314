//! The raw bytes of uncommitted files that [snapshots](super::snapshot) refer to, each stored once under its digest.
//!
//! They are kept outside git's objects, so that no filter changes them, no `git gc` prunes them, and nothing pushes them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::edit::{RawFile, RawKind};
use crate::base::error::{Error, Result};
use crate::git::{Repo, make_private_folder};
use crate::patch::hex_digest;

/// What is at a path of the work tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OnDisk {
    Absent,
    Stored {
        kind: RawKind,
        digest: String,
    },
    /// Something whose content is not kept: a denied or very large file, another repository, or a huge folder.
    NameOnly {
        /// Changes whenever the file does.
        fingerprint: String,
    },
}

pub(crate) struct ContentStore {
    folder: PathBuf,
    /// Where a call that must not write keeps what it would have stored.
    unsaved: Option<HashMap<String, Vec<u8>>>,
    /// What this value has added to the folder.
    pub added_bytes: u64,
}

/// The folder in which the steps in this root are recorded. A root below the top of the work tree has its own.
pub(crate) fn steps_folder(repo: &Repo) -> PathBuf {
    if repo.prefix().is_empty() {
        return repo.own_folder().join("steps");
    }
    let name = format!("steps-{}", hex_digest(&[repo.prefix()]));
    repo.own_folder().join(name)
}

/// Writes a file that only its owner can read. A kill leaves it whole, or as it was. It is for the hooks,
/// which cannot wait for a `Writer`.
pub(crate) fn write_private_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let create = || tempfile::NamedTempFile::new_in(folder);
    let mut file = create().or_else(|_| make_private_folder(folder).and_then(|()| create()))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

impl ContentStore {
    pub fn of(repo: &Repo) -> Self {
        Self {
            folder: steps_folder(repo).join("contents"),
            unsaved: None,
            added_bytes: 0,
        }
    }

    /// The same store, except that what is added to it stays in memory.
    pub fn without_saving(repo: &Repo) -> Self {
        Self {
            unsaved: Some(HashMap::new()),
            ..Self::of(repo)
        }
    }

    pub fn add(&mut self, file: RawFile) -> Result<OnDisk> {
        let digest = hex_digest(&[&file.bytes]);
        let path = self.folder.join(&digest);
        let size = file.bytes.len() as u64;
        // After a power cut, a file that was not synced may be there and empty.
        if !fs::metadata(&path).is_ok_and(|stored| stored.len() == size) {
            match &mut self.unsaved {
                Some(unsaved) => _ = unsaved.insert(digest.clone(), file.bytes),
                None => write_private_file(&path, &file.bytes)
                    .map_err(|cause| Error::io("store a copy of a changed file", &cause))?,
            }
            self.added_bytes += size;
        }
        Ok(OnDisk::Stored {
            kind: file.kind,
            digest,
        })
    }

    /// The file as it was, or `None` if it was absent or its content was not kept.
    pub fn read(&self, disk: &OnDisk) -> Result<Option<RawFile>> {
        let OnDisk::Stored { kind, digest } = disk else {
            return Ok(None);
        };
        let failed = |cause| Error::io("read the stored copy of a file", &cause);
        let bytes = match self.unsaved.as_ref().and_then(|files| files.get(digest)) {
            Some(bytes) => bytes.clone(),
            None => fs::read(self.folder.join(digest)).map_err(failed)?,
        };
        if hex_digest(&[&bytes]) != *digest {
            return Err(failed(io::Error::other("it is damaged")));
        }
        Ok(Some(RawFile { kind: *kind, bytes }))
    }

    pub fn size(&self, digest: &str) -> u64 {
        fs::metadata(self.folder.join(digest)).map_or(0, |stored| stored.len())
    }

    /// Removes everything but the contents with these digests.
    pub fn keep_only(&self, digests: &HashSet<&str>) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if !digests.contains(&*entry.file_name().to_string_lossy()) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl OnDisk {
    /// One that lies below the root. Its files are recorded in its own steps.
    pub fn linked_work_tree() -> Self {
        let fingerprint = "linked work tree".to_owned();
        Self::NameOnly { fingerprint }
    }

    pub fn digest(&self) -> Option<&str> {
        match self {
            Self::Stored { digest, .. } => Some(digest),
            Self::Absent | Self::NameOnly { .. } => None,
        }
    }
}
