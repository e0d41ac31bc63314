//! An index of our own, for building trees and running conversions without touching the user's.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use tempfile::TempDir;

use super::command::Git;
use super::oid::{Oid, TreeEntry};
use super::repo::Repo;
use super::writer::Writer;
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;

/// Settings under which an index that starts empty stays one plain file, and wakes nothing.
pub(super) const PRIVATE_INDEX: &str = "-c core.splitIndex=false -c core.fsmonitor=false -c core.ignoreStat=false \
    -c core.sparseCheckout=false -c core.hooksPath=/dev/null";

/// Settings for a command that takes a scratch index for the real one.
pub(super) const STAND_IN: [&str; 5] = [
    "core.splitIndex=false",
    "splitIndex.sharedIndexExpire=never",
    // In a sparse index, `update-index` would put an entry beside the folder that holds it, and corrupt the tree.
    "index.sparse=false",
    // A collection would prune the blobs that only the real index has.
    "maintenance.auto=false",
    "gc.auto=0",
];

pub(crate) struct ScratchIndex<'a> {
    pub(super) writer: &'a Writer,
    pub(super) folder: TempDir,
}

impl Writer {
    pub fn empty_index(&self) -> Result<ScratchIndex<'_>> {
        Ok(ScratchIndex {
            writer: self,
            folder: self.scratch_folder()?,
        })
    }

    pub fn copy_of_index(&self) -> Result<ScratchIndex<'_>> {
        let index = self.empty_index()?;
        index.file().copy_from_real()?;
        Ok(index)
    }
}

/// An index that stands in for the user's. It is how a checkpoint, a diff and a carry get the trees of what is uncommitted.
pub(super) struct IndexFile<'a> {
    pub repo: &'a Repo,
    pub path: PathBuf,
}

impl IndexFile<'_> {
    pub fn copy_from_real(&self) -> Result<()> {
        let copy = || {
            let mut from = File::open(self.repo.index_path())?;
            let mut to = File::create(&self.path)?;
            io::copy(&mut from, &mut to)?;
            // With a later time, git would trust entries that were edited within the same second.
            to.set_modified(from.metadata()?.modified()?)
        };
        match copy() {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::io("copy the index", &cause))
            }
            _ => Ok(()),
        }
    }

    fn git_with_hooks(&self) -> Git {
        let settings = STAND_IN.into_iter().flat_map(|setting| ["-c", setting]);
        let git = self.repo.git([]).args(settings);
        git.env("GIT_INDEX_FILE", &self.path)
    }

    fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        self.git_with_hooks()
            .args(["-c", "core.hooksPath=/dev/null"])
            .args(arguments)
    }

    /// Runs `git update-index` with `flags` on some files of the root.
    pub fn update(&self, flags: &[&str], paths: &[&RelPath]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let git = self.git(["-c", "core.safecrlf=false", "update-index"]);
        let git = git.args(flags).args(["-z", "--stdin"]);
        let names = self.repo.names(paths.iter().copied());
        git.input(names).output().map(drop)
    }

    /// Takes in these files as `git add` would.
    pub fn add(&self, paths: &[&RelPath]) -> Result<()> {
        self.update(&["--add", "--remove", "--replace"], paths)
    }

    pub fn write_tree(&self) -> Result<Oid> {
        // Without the flag, a partial clone fetches every blob, to see that it exists.
        self.git(["write-tree", "--missing-ok"])
            .line()
            .map(Oid::new)
    }
}

impl ScratchIndex<'_> {
    pub(super) fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    fn file(&self) -> IndexFile<'_> {
        IndexFile {
            repo: self.writer,
            path: self.path(),
        }
    }

    /// A command on this index that runs the user's hooks.
    pub(super) fn git_with_hooks(&self) -> Git {
        self.file().git_with_hooks()
    }

    pub(super) fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        self.file().git(arguments)
    }

    /// Makes it hold a commit or a tree, keeping what it knows of files that are the same there.
    pub fn reset(&self, treeish: &Oid) -> Result<()> {
        self.git(["read-tree", "--reset", treeish.as_str()])
            .output()
            .map(drop)
    }

    /// Sets entries, or with `None` removes them. Paths are as git names them.
    pub fn set<'a>(
        &self,
        entries: impl IntoIterator<Item = (Vec<u8>, Option<&'a TreeEntry>)>,
    ) -> Result<()> {
        let (null, mut rows) = (self.writer.null_oid(), Vec::new());
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|(_, entry)| entry.is_some());
        for (path, entry) in entries {
            let (mode, oid) = entry.map_or(("0", &null), |entry| (entry.mode.octal(), &entry.oid));
            rows.extend([format!("{mode} {oid}\t").as_bytes(), &path, b"\0"].concat());
        }
        if rows.is_empty() {
            return Ok(());
        }
        self.git(["update-index", "-z", "--index-info"])
            .input(rows)
            .output()
            .map(drop)
    }

    /// Takes in the tracked files as they are on disk, also those outside a sparse checkout.
    pub fn add_tracked_files(&self) -> Result<()> {
        let add = self.git(["-c", "core.safecrlf=false", "add", "--update", "--sparse"]);
        add.output().map(drop)
    }

    pub fn write_tree(&self) -> Result<Oid> {
        self.file().write_tree()
    }
}

impl Writer {
    /// Stores each work-tree file as `git add` would, and gives its ID.
    pub fn store_files(&self, paths: &[&RelPath]) -> Result<Vec<Option<Oid>>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // A copy, since what git does to line endings depends on the entry that is there.
        let index = self.copy_of_index()?;
        index.file().add(paths)?;
        let paths: Vec<_> = paths.iter().copied().cloned().collect();
        let entries = self.entries_of(index.git([]), &paths)?;
        Ok(paths
            .iter()
            .map(|path| entries.get(path).map(|found| found.entry.oid.clone()))
            .collect())
    }
}
