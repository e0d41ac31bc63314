//! The files that a sparse checkout keeps in the index, and off the disk.

use bstr::ByteSlice;

use super::sandbox::Sandbox;
use super::writer::{LockOutcome, Writer};
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::patch::{Mode, Oid, TreeEntry};

impl Sandbox {
    /// Those of `paths`, which count from the top, that the checkout leaves out. Before 2.41 git tells that only by
    /// checking them out, so this does that with empty files, in a folder of their own.
    pub fn left_out_of_checkout(&mut self, paths: Vec<RelPath>) -> Result<Vec<RelPath>> {
        if paths.is_empty() || !self.surroundings()?.is_sparse {
            return Ok(Vec::new());
        }
        let store_nothing = self.repo.git(["hash-object", "-w", "--stdin"]).input([]);
        let empty = TreeEntry {
            mode: Mode::File,
            oid: Oid::new(store_nothing.line()?),
        };
        let entries = paths.iter().map(|path| (path, Some(&empty)));
        let tree = self.builder.tree_with(&self.repo.empty_tree(), entries)?;

        let failed = |cause| Error::io("make a temporary folder", &cause);
        let folder = tempfile::tempdir_in(self.folder.path()).map_err(failed)?;
        let files = folder.path().join("files");
        std::fs::create_dir(&files).map_err(failed)?;
        let index = folder.path().join("index");
        let mut git = || -> Result<_> {
            Ok(self
                .git(&index)?
                .in_folder(&files)
                .env("GIT_WORK_TREE", &files))
        };
        git()?
            .args(["read-tree", "-m", "-u", tree.as_str()])
            .output()?;
        let rows = git()?.args(["ls-files", "-z", "-t"]).output()?;
        let skipped = rows
            .split_str("\0")
            .filter_map(|row| row.strip_prefix(b"S "));
        Ok(skipped.map(RelPath::new).collect())
    }
}

impl Writer {
    /// Marks those of `paths` that the index has as left out, which a swap of their entries forgets.
    pub fn leave_out_of_checkout(&self, paths: &[RelPath]) -> Result<LockOutcome> {
        let entries = self.index_entries(paths)?;
        let names = self.names(paths.iter().filter(|path| entries.contains_key(path)));
        let git = self.git(["update-index", "--skip-worktree", "-z", "--stdin"]);
        self.run(git.input(names).sheltered())?.lock_outcome()
    }
}
