//! The files of the work tree that git tracks or would add, those that it ignores, and what a tracked one holds.

use std::thread;

use bstr::ByteSlice;

use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::Result;
use crate::base::path::{RelPath, os_string};

#[derive(Default)]
pub(crate) struct KnownFiles {
    /// A submodule or another repository is one path. A tracked file may be gone from the disk.
    pub paths: Vec<RelPath>,
    pub unreadable: Vec<RelPath>,
}

/// A path that is in the index.
pub(crate) struct TrackedFile {
    pub path: RelPath,
    /// True of an empty file, and of the placeholder that `git add --intent-to-add` leaves.
    pub is_empty: bool,
}

impl Repo {
    /// Every path of the root that is in the index.
    pub fn tracked_files(&self) -> Result<Vec<TrackedFile>> {
        let rows = self
            .git(["ls-files", "--stage", "-z"])
            .args(self.pathspecs(&[]))
            .output()?;
        let empty_blob = self.empty_blob().to_string();
        let mut files = Vec::new();
        for row in rows.split_str("\0") {
            if let Some((entry, name)) = row.split_once_str("\t")
                && let Some(path) = self.root_path(name)
            {
                let is_empty = entry.contains_str(&empty_blob);
                files.push(TrackedFile { path, is_empty });
            }
        }
        Ok(files)
    }

    /// The staged content of `path`, unless it is untracked or in conflict.
    pub fn file_in_index(&self, path: &RelPath) -> Result<Option<Vec<u8>>> {
        self.blob_named(":0", path)
    }

    /// The content of `path` in a tree or a commit, if it is there.
    pub fn file_in_tree(&self, tree: &Oid, path: &RelPath) -> Result<Option<Vec<u8>>> {
        self.blob_named(&tree.to_string(), path)
    }

    fn blob_named(&self, holder: &str, path: &RelPath) -> Result<Option<Vec<u8>>> {
        let name = os_string(&[holder.as_bytes(), b":", &self.git_path(path)].concat());
        let found = self
            .git(["rev-parse", "--verify", "--quiet"])
            .arg(&name)
            .finish()?;
        if !found.succeeded() {
            return Ok(None);
        }
        self.git(["cat-file", "blob"]).arg(&name).output().map(Some)
    }

    pub fn known_files(&self, folder: &RelPath) -> Result<Vec<RelPath>> {
        let mut paths = Vec::new();
        self.with_known_files(folder, |known| paths.extend(known.paths))?;
        paths.sort();
        Ok(paths)
    }

    /// Gives `take` the tracked files while git still looks for the untracked ones, and then those.
    pub fn with_known_files(
        &self,
        folder: &RelPath,
        mut take: impl FnMut(KnownFiles),
    ) -> Result<()> {
        let list = |kind: &[&str]| {
            let git = self.git(["ls-files", "-z"]).args(kind);
            let listed = git
                .args(self.pathspecs(std::slice::from_ref(folder)))
                .finish()?;
            let closed = listed.stderr.lines().filter_map(|line| {
                let (_, rest) = line.split_once("could not open directory '")?;
                self.root_path(rest.rsplit_once("/':")?.0.as_bytes())
            });
            let unreadable = closed.collect();
            let mut paths = self.listed(&listed.ok()?);
            // A conflicted file is in the index several times.
            paths.dedup();
            Result::Ok(KnownFiles { paths, unreadable })
        };
        thread::scope(|scope| {
            let others = scope.spawn(|| list(&["--others", "--exclude-standard"]));
            take(list(&["--cached"])?);
            take(
                others
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            );
            Ok(())
        })
    }

    /// What git ignores at or below `paths`, with a folder in place of all that it holds.
    pub fn ignored(&self, paths: &[RelPath]) -> Result<Vec<RelPath>> {
        let git = self.git([
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ]);
        let mut ignored = self.listed(
            &git.arg("--no-empty-directory")
                .args(self.few_pathspecs(paths))
                .output()?,
        );
        ignored.dedup_by(|inner, outer| inner.is_within(outer));
        Ok(ignored)
    }

    /// Whether git's rules ignore the folder itself.
    pub fn ignores_folder(&self, folder: &RelPath) -> Result<bool> {
        let path = self.git_path(folder);
        if path.is_empty() {
            return Ok(false);
        }
        let git = self.git(["check-ignore", "--quiet", "--no-index", "--"]);
        Ok(git
            .arg(os_string(&[b"./", &path[..]].concat()))
            .finish()?
            .succeeded())
    }

    /// The untracked files, and the tracked ones that differ from the index. There may be more than are in `paths`.
    pub fn changed_files(&self, paths: &[RelPath]) -> Result<Vec<RelPath>> {
        let git = self.git([
            "ls-files",
            "-z",
            "--others",
            "--modified",
            "--exclude-standard",
        ]);
        Ok(self.listed(&git.args(self.few_pathspecs(paths)).output()?))
    }

    fn listed(&self, output: &[u8]) -> Vec<RelPath> {
        let names = output.split_str("\0").filter(|name| !name.is_empty());
        names
            .filter_map(|name| self.root_path(name.strip_suffix(b"/").unwrap_or(name)))
            .collect()
    }
}
