//! The root's files at an earlier time, as a revision or a checkpoint has them.

use std::collections::BTreeMap;

use super::checkpoint::{Checkpoint, Since};
use super::workspace::Workspace;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::git::{Oid, Repo, TreeReader};

pub(crate) struct PastState {
    pub tree: TreeReader,
    /// A view of the repository that has the tree's objects. A checkpoint's are not among git's own.
    pub repo: Repo,
    /// For a checkpoint, true of the paths that it recorded by name only.
    is_left_out: Box<dyn Fn(&RelPath) -> bool + Send + Sync>,
    /// See [`Checkpoint::permissions`].
    permissions: BTreeMap<RelPath, u32>,
}

impl PastState {
    /// `name` is a checkpoint or a revision. One that is both is refused.
    pub fn find(workspace: &Workspace, name: &str) -> Result<Self> {
        let repo = workspace.repo()?;
        match Since::find(workspace, name)? {
            Since::Checkpoint(checkpoint) => Self::of_checkpoint(&repo, &checkpoint),
            Since::Revision(commit) => Self::of_commit(repo, &commit),
        }
    }

    /// The same for an argument that is a revision first of all: a checkpoint counts only where git knows no such name.
    pub fn of_revision(workspace: &Workspace, name: &str) -> Result<Self> {
        let repo = workspace.repo()?;
        let unknown = match repo.commit(name) {
            Ok(commit) => return Self::of_commit(repo, &commit),
            Err(unknown) => unknown,
        };
        match Self::find(workspace, name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(unknown),
            found => found,
        }
    }

    fn of_commit(repo: Repo, commit: &Oid) -> Result<Self> {
        Ok(Self {
            tree: repo.tree(commit)?,
            repo,
            is_left_out: Box::new(|_| false),
            permissions: BTreeMap::new(),
        })
    }

    fn of_checkpoint(repo: &Repo, checkpoint: &Checkpoint) -> Result<Self> {
        let repo = repo.overlay()?.repo;
        Ok(Self {
            tree: repo.bare_tree(&checkpoint.work_tree)?,
            is_left_out: Box::new(checkpoint.blind_spots(&repo)),
            permissions: checkpoint.permissions.clone(),
            repo,
        })
    }

    /// Whether the tree tells what was at `path`. For a file that a checkpoint left out, it has the index's version.
    pub fn has_recorded(&self, path: &RelPath) -> bool {
        !(self.is_left_out)(path)
    }

    /// The permission bits that the file had, if they kept it from the group or from others.
    pub fn private_permissions(&self, path: &RelPath) -> Option<u32> {
        let from_top = RelPath::new(self.repo.git_path(path));
        self.permissions.get(&from_top).copied()
    }

    pub fn check_recorded(&self, path: &RelPath) -> Result<()> {
        if self.has_recorded(path) {
            return Ok(());
        }
        Err(ErrorKind::NotFound.error(
            format!("The checkpoint has only the name of {path}, which was ignored, denied or very large."),
            "Its content from that time is not kept.",
        ))
    }
}
