//! The work tree as a tree object, made without writing to the repository.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::repo::Repo;
use super::sandbox::Sandbox;
use super::scratch::IndexFile;
use super::writer::{Writer, make_private, make_private_folder};
use crate::base::error::{Error, Result};
use crate::base::path::{RelPath, quote};
use crate::patch::{Mode, Oid, TreeEntry};

/// A repository whose new objects go to a temporary folder, and which also has those of the checkpoints.
pub(crate) struct Overlay {
    pub repo: Repo,
    index: PathBuf,
}

/// A file that git does not have yet.
pub(crate) struct NewBlob {
    pub mode: Mode,
    pub bytes: Vec<u8>,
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
        make_private(folder.path());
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
    fn index(&self) -> IndexFile<'_> {
        IndexFile {
            repo: &self.repo,
            path: self.index.clone(),
        }
    }

    /// A place to merge in, whose new objects go to the overlay. It writes nothing in the repository.
    pub fn sandbox(&self) -> Result<Sandbox> {
        let failed = |cause| Error::io("make a temporary folder", &cause);
        let inside = self.index.parent().unwrap_or(&self.index);
        Sandbox::new(&self.repo, tempfile::tempdir_in(inside).map_err(failed)?)
    }

    /// Copies the index into the overlay, and gives its tree. An unmerged index has none.
    pub fn tree_of_index(&self) -> Result<Option<Oid>> {
        self.index().copy_from_real()?;
        Ok(self.index().write_tree().ok())
    }

    /// After [`Overlay::tree_of_index`]: that tree with some files as they are on disk. The `overlooked` ones are
    /// marked assume-unchanged or skip-worktree.
    pub fn tree_with_files_on_disk(
        &self,
        changed: &[RelPath],
        overlooked: &[RelPath],
    ) -> Result<Oid> {
        let index = self.index();
        for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
            index.update(&[flag], &Vec::from_iter(overlooked))?;
        }
        // A file may have taken the place of a folder, or a folder that of a file.
        let is_gone = |path: &&RelPath| {
            let name = RelPath::new(self.repo.git_path(path)).to_os();
            let disk = self.repo.top().join(name);
            match disk.symlink_metadata() {
                Ok(found) => found.is_dir() && !disk.join(".git").exists(),
                Err(_) => true,
            }
        };
        let (gone, present): (Vec<_>, Vec<_>) = changed.iter().chain(overlooked).partition(is_gone);
        index.update(&["--force-remove", "--remove", "--replace"], &gone)?;
        index.add(&present)?;
        index.write_tree()
    }

    /// `tree` with some files set, or with `None` removed.
    pub fn tree_with(&self, tree: &Oid, files: &[(RelPath, Option<NewBlob>)]) -> Result<Oid> {
        let contents = files.iter().flat_map(|(_, file)| file);
        let contents: Vec<_> = contents.map(|file| file.bytes.as_slice()).collect();
        let folder = self.index.parent().unwrap_or(&self.index);
        let mut blobs = self
            .repo
            .store_blobs_through(folder, &contents)?
            .into_iter();
        let mut entries = Vec::new();
        for (path, file) in files {
            let entry = file.as_ref().and_then(|file| {
                let (mode, oid) = (file.mode, blobs.next()?);
                Some(TreeEntry { mode, oid })
            });
            entries.push((RelPath::new(self.repo.git_path(path)), entry));
        }
        let entries = entries.iter().map(|(path, entry)| (path, entry.as_ref()));
        self.sandbox()?.builder.tree_with(tree, entries)
    }
}

impl Writer {
    /// An overlay on the repository's own file system, so that a pack made in it can be moved.
    pub fn overlay(&self) -> Result<Overlay> {
        self.overlay_in(self.scratch_folder()?)
    }

    /// The latest commit of HEAD's that a remote's default branch has, and so keeps alive.
    pub fn last_published_commit(&self) -> Result<Option<Oid>> {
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
        if unpushed.succeeded() && unpushed.stdout.is_empty() {
            return self.head();
        }
        let mut commits = unpushed.stdout.lines();
        Ok(commits
            .find_map(|line| line.strip_prefix(b"-"))
            .map(Oid::new))
    }

    /// Packs `trees` among the checkpoints' objects, less what the commit `known` has. Gives the pack's name.
    pub fn keep_trees(
        &self,
        overlay: &Overlay,
        trees: &[&Oid],
        known: Option<Oid>,
    ) -> Result<String> {
        let folder = self.checkpoint_folder().join("pack");
        make_private_folder(&folder).map_err(|cause| Error::io("store the checkpoint", &cause))?;
        let git = overlay.repo.pack_objects(trees, known.as_slice());
        let name = git.arg(folder.join("pack")).line()?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            make_private(&entry.path());
        }
        Ok(name)
    }

    /// Removes the checkpoints' packs but for those named.
    pub fn prune_kept_trees(&self, kept: &[&str]) {
        let stems: Vec<OsString> = kept
            .iter()
            .map(|name| format!("pack-{name}").into())
            .collect();
        let files = fs::read_dir(self.checkpoint_folder().join("pack"));
        for path in files
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            if !stems
                .iter()
                .any(|kept| Some(kept.as_os_str()) == path.file_stem())
            {
                _ = fs::remove_file(path);
            }
        }
    }
}
