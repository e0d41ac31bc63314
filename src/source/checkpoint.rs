//! Stored checkpoints, and what a caller's `since` means. `docs/guarantees.md` has the format.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::root::Root;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{PathSet, RelPath, unquote};
use crate::base::wording::{clip, some_of};
use crate::git::{Oid, Overlay, Repo};
use crate::patch::hex_digest;

pub(crate) const VERSION: u32 = 1;
/// A larger file is left out of a snapshot.
const MAX_FILE_BYTES: u64 = 64 << 20;
const PREFIX: &str = "checkpoint:";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub version: u32,
    pub name: String,
    /// Seconds since 1970.
    pub time: u64,
    /// The root that it covers, quoted, from the top of the work tree.
    pub root: String,
    /// Trees.
    pub head: Oid,
    pub index: Option<Oid>,
    pub work_tree: Oid,
    /// Quoted, from the top of the work tree.
    pub left_out: Vec<String>,
    pub pack: String,
}

pub(crate) enum Since {
    Checkpoint(Checkpoint),
    Revision(Oid),
}

impl Checkpoint {
    pub fn path(repo: &Repo, name: &str) -> PathBuf {
        repo.checkpoint_folder()
            .join(format!("{}.json", hex_digest(&[name.as_bytes()])))
    }

    pub fn open(repo: &Repo, name: &str) -> Result<Option<Self>> {
        let Ok(bytes) = fs::read(Self::path(repo, name)) else {
            return Ok(None);
        };
        let stored: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if stored["version"]
            .as_u64()
            .is_some_and(|version| version > VERSION.into())
        {
            return Err(ErrorKind::Unsupported.error(
                format!("The checkpoint {name:?} is from a newer morsel."),
                "Upgrade morsel.",
            ));
        }
        let damaged = |cause| {
            ErrorKind::Io.error(
                format!("The checkpoint {name:?} cannot be read: {cause}."),
                "Take it again.",
            )
        };
        Self::deserialize(stored).map(Some).map_err(damaged)
    }

    /// Those that can be read, the newest first; and how many others are damaged, or from a newer morsel.
    pub fn all(repo: &Repo) -> (Vec<Self>, usize) {
        let entries = fs::read_dir(repo.checkpoint_folder()).into_iter().flatten();
        let files: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
            .collect();
        let mut all: Vec<Self> = files
            .iter()
            .filter_map(|file| serde_json::from_slice(&fs::read(file).ok()?).ok())
            .collect();
        all.sort_by(|a, b| (b.time, &a.name).cmp(&(a.time, &b.name)));
        let unreadable = files.len() - all.len();
        (all, unreadable)
    }

    pub fn unknown(repo: &Repo, name: &str, what: &str) -> Error {
        let hint = match Self::all(repo).0 {
            all if all.is_empty() => {
                "There are no checkpoints; git_checkpoint takes one.".to_owned()
            }
            all => format!(
                "The checkpoints are {}.",
                some_of(all.iter().map(|each| &each.name))
            ),
        };
        ErrorKind::NotFound.error(format!("There is no {what} {:?}.", clip(name, 80)), hint)
    }

    /// Tells the files of which it knows nothing.
    pub fn blind_spots(&self, repo: &Repo) -> impl Fn(&RelPath) -> bool + use<> {
        let paths: Vec<_> = self
            .left_out
            .iter()
            .filter_map(|name| Some(RelPath::new(unquote(name.as_bytes())?.0)))
            .collect();
        let (set, is_any, repo) = (PathSet::new(&paths), !paths.is_empty(), repo.clone());
        move |path| is_any && set.has(&RelPath::new(repo.git_path(path)))
    }
}

impl Since {
    pub fn find(repo: &Repo, given: &str) -> Result<Self> {
        let name = given.strip_prefix(PREFIX);
        let commit = if name.is_none() {
            repo.find_commit(given)?
        } else {
            None
        };
        match (Checkpoint::open(repo, name.unwrap_or(given))?, commit) {
            (Some(_), Some(_)) => Err(Error::invalid(
                format!("{given:?} is both a checkpoint and a revision."),
                format!("Write {PREFIX}{given} for the one, or {given}^0 for the other."),
            )),
            (Some(checkpoint), None) => {
                let covered = unquote(checkpoint.root.as_bytes()).unwrap_or_default().0;
                if !repo.prefix().starts_with(&covered) {
                    let message = format!(
                        "The checkpoint {:?} covers only {}.",
                        checkpoint.name, checkpoint.root
                    );
                    return Err(ErrorKind::OutsideRoot
                        .error(message, "Run morsel with that as --root, or take it again."));
                }
                Ok(Self::Checkpoint(checkpoint))
            }
            (None, Some(commit)) => Ok(Self::Revision(commit)),
            (None, None) => Err(Checkpoint::unknown(repo, given, "checkpoint or revision")),
        }
    }
}

/// The trees of the index and of the work tree, and the changed files that the latter leaves out: those that
/// `is_unwanted`, the very large, and repositories that git does not track.
pub(crate) fn snapshot(
    root: &Root,
    overlay: &Overlay,
    is_unwanted: impl Fn(&RelPath) -> bool,
) -> Result<(Option<Oid>, Oid, Vec<RelPath>)> {
    let mut left_out = Vec::new();
    let (index, work_tree) = overlay.trees(|path| {
        let is_foreign = root.has(&path.join(&RelPath::new(".git")))
            && overlay
                .repo
                .index_entries(std::slice::from_ref(path))
                .is_ok_and(|entries| entries.is_empty());
        let takes = !is_unwanted(path) && !is_foreign && root.raw_size(path) <= MAX_FILE_BYTES;
        left_out.extend((!takes).then(|| path.clone()));
        takes
    })?;
    Ok((index, work_tree, left_out))
}
