//! The files that a sparse checkout keeps in the index, and off the disk.

use bstr::ByteSlice;

use super::index::Swap;
use super::writer::{LockOutcome, Writer};
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::patch::{Mode, TreeEntry};

impl Writer {
    /// Those of `paths` that the checkout leaves out. Before 2.41 git tells that only by checking them out, so it does
    /// that with empty files, in a folder of their own.
    pub fn left_out_of_checkout(&self, paths: Vec<RelPath>) -> Result<Vec<RelPath>> {
        if paths.is_empty() || self.switch("core.sparseCheckout")? != Some(true) {
            return Ok(Vec::new());
        }
        let empty = TreeEntry {
            mode: Mode::File,
            oid: self.store_blobs(&[b""])?.remove(0),
        };
        let swaps: Vec<_> = paths
            .into_iter()
            .map(|path| Swap {
                path,
                before: None,
                after: Some(empty.clone()),
            })
            .collect();
        let (tree, index) = (
            self.tree_with(&self.empty_tree(), &swaps)?,
            self.empty_index()?,
        );
        let folder = index.folder.path().join("files");
        std::fs::create_dir(&folder)
            .map_err(|cause| Error::io("make a temporary folder", &cause))?;
        let git = || {
            index
                .git(["-c", "core.fsmonitor=false"])
                .env("GIT_DIR", self.git_dir())
                .env("GIT_WORK_TREE", &folder)
        };
        git()
            .args(["read-tree", "-m", "-u", tree.as_str()])
            .output()?;
        let rows = git().args(["ls-files", "-z", "-t"]).output()?;
        Ok(rows
            .split_str("\0")
            .filter_map(|row| self.root_path(row.strip_prefix(b"S ")?))
            .collect())
    }

    /// Marks those of `paths` that the index has as left out, which a swap of their entries forgets.
    pub fn leave_out_of_checkout(&self, paths: &[RelPath]) -> Result<LockOutcome> {
        let entries = self.index_entries(paths)?;
        let names = self.names(paths.iter().filter(|path| entries.contains_key(path)));
        let git = self.git(["update-index", "--skip-worktree", "-z", "--stdin"]);
        self.run(git.input(names).sheltered())?.lock_outcome()
    }
}
