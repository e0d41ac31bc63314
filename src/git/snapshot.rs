//! The work tree as a tree object, made without writing to the repository.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use tempfile::TempDir;

use super::command::Git;
use super::merge::Drivers;
use super::repo::Repo;
use super::sandbox::Sandbox;
use super::scratch::STAND_IN;
use super::stages::Unmerged;
use super::writer::Writer;
use crate::base::error::{Error, Result};
use crate::base::path::{RelPath, quote};
use crate::patch::Oid;

/// A repository whose new objects go to a temporary folder, and which also has those of the checkpoints.
pub(crate) struct Overlay {
    pub repo: Repo,
    index: PathBuf,
}

impl Repo {
    pub fn checkpoint_folder(&self) -> PathBuf {
        self.own_folder().join("checkpoints")
    }

    pub fn overlay(&self) -> Result<Overlay> {
        self.overlay_in(
            tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?,
        )
    }

    fn overlay_in(&self, folder: TempDir) -> Result<Overlay> {
        let own = self.variable("GIT_OBJECT_DIRECTORY").map_or_else(
            || self.common_dir().join("objects"),
            |path| self.top().join(path),
        );
        let stores = [own, self.checkpoint_folder()]
            .into_iter()
            .filter(|store| store.exists());
        let alternates: String = stores
            .map(|store| quote(store.as_os_str().as_encoded_bytes()) + "\n")
            .collect();
        let info = folder.path().join("info");
        let written =
            fs::create_dir(&info).and_then(|()| fs::write(info.join("alternates"), alternates));
        written.map_err(|cause| Error::io("write a temporary file", &cause))?;
        Ok(Overlay {
            index: info.join("index"),
            repo: self.storing_in(folder),
        })
    }
}

impl Overlay {
    fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        let settings = STAND_IN
            .into_iter()
            .chain(["core.hooksPath=/dev/null", "core.safecrlf=false"]);
        let git = self
            .repo
            .git([])
            .args(settings.flat_map(|setting| ["-c", setting]));
        git.env("GIT_INDEX_FILE", &self.index).args(arguments)
    }

    /// The tree of git's own merge of two commits, with markers where they conflict, and the paths that do. None if git cannot merge them.
    pub fn merged(&self, one: &Oid, other: &Oid) -> Result<Option<(Oid, Vec<Unmerged>)>> {
        let mut sandbox = self.sandbox()?;
        let checked_out = sandbox.builder.objects.commit(one)?.tree;
        let merged = sandbox.merge_commits(one, other, &checked_out, Drivers::BuiltIn);
        self.repo.control().check()?;
        Ok(merged.ok().map(|merged| (merged.tree, merged.unmerged)))
    }

    /// A place to merge in, whose new objects go to the overlay. It writes nothing in the repository.
    pub fn sandbox(&self) -> Result<Sandbox> {
        let failed = |cause| Error::io("make a temporary folder", &cause);
        let inside = self.index.parent().unwrap_or(&self.index);
        Sandbox::new(&self.repo, tempfile::tempdir_in(inside).map_err(failed)?)
    }

    /// The trees of the index and of the work tree. An unmerged index has none. In the second, the changed and
    /// untracked files that `takes` refuses are as the index has them.
    pub fn trees(&self, mut takes: impl FnMut(&RelPath) -> bool) -> Result<(Option<Oid>, Oid)> {
        self.repo.copy_index_to(&self.index)?;
        let index = self.git(["write-tree"]).line().ok().map(Oid::new);
        let mut changed = self.repo.changed_files(&[])?;
        changed.dedup();
        changed.retain(|path| takes(path));
        // A file may have taken the place of a folder, or a folder that of a file.
        let is_gone = |path: &&RelPath| {
            let disk = self
                .repo
                .top()
                .join(RelPath::new(self.repo.git_path(path)).to_os());
            disk.symlink_metadata()
                .is_ok_and(|found| found.is_dir() && !disk.join(".git").exists())
                || disk.symlink_metadata().is_err()
        };
        let (gone, present): (Vec<_>, Vec<_>) = changed.iter().partition(is_gone);
        for (flag, paths) in [("--force-remove", gone), ("--add", present)]
            .into_iter()
            .filter(|(_, paths)| !paths.is_empty())
        {
            self.git([
                "update-index",
                flag,
                "--remove",
                "--replace",
                "-z",
                "--stdin",
            ])
            .input(self.repo.names(paths.into_iter()))
            .output()?;
        }
        Ok((index, Oid::new(self.git(["write-tree"]).line()?)))
    }
}

impl Writer {
    /// An overlay on the repository's own file system, so that a pack made in it can be moved.
    pub fn overlay(&self) -> Result<Overlay> {
        self.overlay_in(self.scratch_folder()?)
    }

    /// Packs `trees` among the checkpoints' objects, less what a remote's default branch keeps alive. Gives the pack's name.
    pub fn keep_trees(&self, overlay: &Overlay, trees: &[&Oid]) -> Result<String> {
        let unpushed = self
            .git([
                "rev-list",
                "--boundary",
                "HEAD",
                "--not",
                "--remotes=*/HEAD",
                "--remotes=*/main",
                "--remotes=*/master",
                "--",
            ])
            .finish()?;
        let pushed = match unpushed
            .stdout
            .lines()
            .find_map(|line| line.strip_prefix(b"-"))
        {
            None if unpushed.succeeded() && unpushed.stdout.is_empty() => self.head()?,
            boundary => boundary.map(Oid::new),
        };
        let folder = self.checkpoint_folder().join("pack");
        fs::create_dir_all(&folder).map_err(|cause| Error::io("store the checkpoint", &cause))?;
        let git = overlay.repo.pack_objects(trees, pushed.as_slice());
        git.arg(folder.join("pack")).line()
    }

    /// Removes the checkpoints' packs but for those named.
    pub fn prune_kept_trees(&self, kept: &[&str]) {
        let stems: Vec<OsString> = kept
            .iter()
            .map(|name| format!("pack-{name}").into())
            .collect();
        let files = fs::read_dir(self.checkpoint_folder().join("pack"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let is_kept = |path: &Path| {
            path.file_stem()
                .is_some_and(|stem| stems.iter().any(|kept| kept == stem))
        };
        files
            .filter(|path| !is_kept(path))
            .for_each(|path| _ = fs::remove_file(path));
    }
}
