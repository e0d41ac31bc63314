//! The work trees that share one repository, as `git worktree` makes them, and whether one has been used lately.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bstr::ByteSlice;

use super::comparison::Status;
use super::repo::Repo;
use crate::base::error::Result;
use crate::base::path::os_string;

/// The files of a work tree's git folder that change when it is made, and when its HEAD moves.
const SIGNS_OF_USE: [&str; 4] = [
    "HEAD",
    "logs/HEAD",
    "COMMIT_EDITMSG",
    "reftable/tables.list",
];

/// One row of `git worktree list`: the main work tree, or a linked one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ListedWorkTree {
    /// With symlinks resolved.
    pub top: PathBuf,
    /// `None` on a detached HEAD.
    pub branch: Option<String>,
}

impl Repo {
    /// Every work tree that is still on disk, this one included.
    pub fn work_trees(&self) -> Result<Vec<ListedWorkTree>> {
        let listing = self
            .git(["worktree", "list", "--porcelain", "-z"])
            .output()?;
        let mut all = Vec::new();
        for record in listing.split_str("\0\0") {
            let field = |name: &str| {
                let mut lines = record.split_str("\0");
                lines.find_map(|line| line.strip_prefix(name.as_bytes()))
            };
            let folder = field("worktree ").map(|path| PathBuf::from(os_string(path)));
            if let Some(top) = folder.and_then(|folder| folder.canonicalize().ok())
                && field("bare").is_none()
                && top.join(".git").exists()
            {
                let branch = field("branch refs/heads/").map(|name| name.to_str_lossy().into());
                all.push(ListedWorkTree { top, branch });
            }
        }
        // For a submodule, git lists its git folder in the place of its main work tree.
        if all.iter().all(|listed| listed.top != self.top()) {
            let top = self.top().to_owned();
            all.insert(0, ListedWorkTree { top, branch: None });
        }
        Ok(all)
    }

    /// Whether the two are work trees of one repository.
    pub fn shares_repository_with(&self, other: &Self) -> bool {
        let common_dir = |repo: &Self| repo.common_dir().canonicalize().ok();
        common_dir(self) == common_dir(other)
    }

    /// Whether, after `time`, this work tree was made, its HEAD moved, or it got a change that is still uncommitted.
    pub fn was_used_since(&self, time: SystemTime) -> Result<bool> {
        let is_newer = |path: &Path| {
            let metadata = path.symlink_metadata();
            metadata.is_ok_and(|metadata| last_change(&metadata) >= time)
        };
        if SIGNS_OF_USE
            .iter()
            .any(|name| is_newer(&self.git_dir().join(name)))
        {
            return Ok(true);
        }
        // A mere `git status` rewrites the index too.
        if is_newer(&self.index_path())
            && !self
                .swaps(&self.compare_status(Status::Staged)?)?
                .is_empty()
        {
            return Ok(true);
        }
        for path in self.changed_files(&[])? {
            let on_disk = self.top().join(os_string(&self.git_path(&path)));
            // Another work tree inside this one is listed as an untracked folder.
            if on_disk.join(".git").exists() {
                continue;
            }
            // A deletion shows in the folder that is left.
            let mut present = on_disk.ancestors();
            if present
                .find(|path| path.symlink_metadata().is_ok())
                .is_some_and(is_newer)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The inode's time, which unlike the content's is also set by a move, and cannot be set by hand.
#[cfg(unix)]
pub(super) fn last_change(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let since_1970 =
        std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH + since_1970
}

#[cfg(not(unix))]
pub(super) fn last_change(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or_else(|_| SystemTime::now())
}
