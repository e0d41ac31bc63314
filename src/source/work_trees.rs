//! The other work trees that a call can be moved to, and which of them a path lies in.
//!
//! There are two kinds. A **linked** one belongs to the root's own repository, and may be anywhere. A **nested** one is a
//! submodule or another repository below the root.

use std::path::{Path, PathBuf};

use super::root::find_root;
use super::workspace::Workspace;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::{RelPath, quote};
use crate::git::Mode;
use crate::git::work_trees::ListedWorkTree;

/// The work trees of the root's repository.
pub(crate) struct LinkedWorkTrees {
    /// The top of the one that holds the root.
    own_top: PathBuf,
    /// With that one. Empty where git has no other, or there is no repository.
    pub all: Vec<ListedWorkTree>,
}

impl LinkedWorkTrees {
    /// In a repository that never had a linked work tree, this starts no git process.
    pub fn of(workspace: &Workspace) -> Self {
        let own_top = find_root(workspace.root().path());
        let mut all = Vec::new();
        if Self::may_exist(workspace) {
            let listed = workspace.repo().and_then(|repo| repo.work_trees());
            all = listed.unwrap_or_default();
        }
        if all.len() == 1 {
            all.clear();
        }
        Self { own_top, all }
    }

    /// False if the files alone show that the repository has no linked work tree.
    pub fn may_exist(workspace: &Workspace) -> bool {
        let dot_git = find_root(workspace.root().path()).join(".git");
        dot_git.is_file() || dot_git.join("worktrees").exists()
    }

    pub fn is_own(&self, work_tree: &ListedWorkTree) -> bool {
        work_tree.top == self.own_top
    }

    /// The innermost one that holds `path`, which is absolute and has no symlink.
    pub fn holding(&self, path: &Path) -> Option<&ListedWorkTree> {
        let holders = self.all.iter().filter(|each| path.starts_with(&each.top));
        holders.max_by_key(|each| each.top.as_os_str().len())
    }

    /// The workspace in `work_tree`. A root that is a folder of its work tree becomes the same folder of that one.
    pub fn enter(&self, workspace: &Workspace, work_tree: &ListedWorkTree) -> Result<Workspace> {
        if self.is_own(work_tree) {
            return Ok(workspace.clone());
        }
        let root = workspace.root().path();
        let below_top = root.strip_prefix(&self.own_top).unwrap_or(Path::new(""));
        let new_root: PathBuf = work_tree.top.join(below_top).components().collect();
        let entered = workspace.in_linked_work_tree(&new_root)?;
        // Git goes on listing a folder that has since been given to another repository.
        if !entered.repo()?.shares_repository_with(&workspace.repo()?) {
            let cause = format!("{} now holds another repository.", shown(&work_tree.top));
            return Err(ErrorKind::OutsideRoot.error(cause, "Start morsel in that folder."));
        }
        Ok(entered)
    }
}

impl Workspace {
    /// The innermost submodule or other repository below the root that is `path` or holds it.
    pub fn nested_repository(&self, path: &RelPath) -> Option<RelPath> {
        if path.is_outside() {
            return None;
        }
        let root = self.root().path();
        let is_top = |folder: &RelPath| {
            let on_disk = root.join(folder.to_os());
            let is_real_folder = on_disk.symlink_metadata().is_ok_and(|found| found.is_dir());
            !folder.is_root()
                && is_real_folder
                && (on_disk.join(".git").is_file() || on_disk.join(".git/HEAD").exists())
        };
        let top = path.and_folders().find(is_top)?;
        // After `git init` in a tracked folder, git still takes the files there for the outer repository's.
        let modes = self.tracked_modes(&top);
        let has_outer_files = modes.iter().any(|mode| *mode != Mode::Submodule);
        (!has_outer_files).then_some(top)
    }

    /// Whether the index has `path`, or anything below it.
    pub fn tracks(&self, path: &RelPath) -> bool {
        !self.tracked_modes(path).is_empty()
    }

    fn tracked_modes(&self, path: &RelPath) -> Vec<Mode> {
        let paths = std::slice::from_ref(path);
        let entries = self.repo().and_then(|repo| repo.index_entries(paths));
        let entries = entries.unwrap_or_default();
        entries.values().map(|indexed| indexed.entry.mode).collect()
    }
}

/// `path` with the symlinks above its last part resolved. It need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    for folder in path.ancestors().skip(1) {
        if let (Ok(real), Ok(rest)) = (folder.canonicalize(), path.strip_prefix(folder)) {
            let joined = real.join(rest);
            return match rest.file_name() {
                Some(_) => joined,
                // It ends in `..`.
                None => joined.canonicalize().unwrap_or(joined),
            };
        }
    }
    path.to_owned()
}

/// An absolute path as replies and arguments have it: in quotes if it is not UTF-8, or would break the line.
pub(crate) fn shown(path: &Path) -> String {
    match path.to_str() {
        Some(text) if !text.contains(char::is_control) => text.to_owned(),
        _ => quote(path.as_os_str().as_encoded_bytes()),
    }
}
