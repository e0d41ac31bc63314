//! A temporary work tree, in which git merges and checks out with the attributes of any commit.
//!
//! Git reads `.gitattributes` from the work tree, and runs merge drivers there. In the user's work tree, a merge in
//! memory would therefore use the attributes of the wrong commit, and a driver could overwrite uncommitted work. The
//! sandbox normally holds nothing but the `.gitattributes` files of one tree.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::builder::ObjectBuilder;
use super::command::Git;
use super::oid::{Mode, Oid};
use super::programs::Programs;
use super::repo::Repo;
use super::scratch::STAND_IN;
use super::writer::{Writer, write_scratch};
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;

const ATTRIBUTES: &[u8] = b".gitattributes";

/// The `.gitattributes` files of a tree, by their paths from its top.
pub(crate) type AttributeFiles = BTreeMap<RelPath, Oid>;

/// Whether `path` names a `.gitattributes` file, in any folder.
pub(crate) fn holds_attributes(path: &RelPath) -> bool {
    path.folder_and_name().1 == ATTRIBUTES
}

pub(crate) struct Sandbox {
    pub(super) repo: Repo,
    pub builder: ObjectBuilder,
    pub(super) folder: TempDir,
    /// Read when first needed.
    surroundings: Option<Rc<SandboxSettings>>,
    /// By the ID of a tree or subtree, so that a series of trees costs only the folders that differ.
    found: HashMap<Oid, Rc<AttributeFiles>>,
    /// The attribute files that are in the sandbox now.
    laid: Vec<RelPath>,
}

/// What git would take from the user's configuration and work tree, beside a commit's own files.
pub(super) struct SandboxSettings {
    pub programs: Programs,
    pub is_sparse: bool,
    /// The content of `core.attributesFile`, which `merge-tree` does not read in git 2.39.
    global_attributes: Vec<u8>,
    /// The `.gitattributes` files on disk that git does not track.
    untracked_attributes: BTreeMap<RelPath, Vec<u8>>,
}

impl Writer {
    pub fn sandbox(&self) -> Result<Sandbox> {
        Sandbox::new(self, self.scratch_folder()?)
    }
}

impl Sandbox {
    /// New objects go wherever `repo` stores them.
    pub(super) fn new(repo: &Repo, folder: TempDir) -> Result<Self> {
        let failed = |cause| Error::io("make a temporary folder", &cause);
        fs::create_dir(folder.path().join("files")).map_err(failed)?;
        let for_commits = TempDir::new_in(folder.path()).map_err(failed)?;
        Ok(Self {
            repo: repo.clone(),
            builder: ObjectBuilder::new(repo, for_commits)?,
            folder,
            surroundings: None,
            found: HashMap::new(),
            laid: Vec::new(),
        })
    }

    /// The top of its work tree.
    pub(super) fn top(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// A command that takes the sandbox for the work tree, and its file `index` for the index. Filters still run in
    /// the user's work tree, since their commands and keys may lie there, and they only write to a pipe.
    pub(super) fn git(&mut self, index: &Path) -> Result<Git> {
        let mut git = self
            .repo
            .git([])
            .in_folder(&self.top())
            .env("GIT_DIR", self.repo.git_dir())
            .env("GIT_WORK_TREE", self.top())
            .env("GIT_INDEX_FILE", index)
            .env("MORSEL_WORK_TREE", self.repo.top());
        let private = ["core.fsmonitor=false", "core.hooksPath=/dev/null"];
        for setting in STAND_IN.into_iter().chain(private) {
            git = git.args(["-c", setting]);
        }
        for filter in &self.surroundings()?.programs.filters {
            let go_back = br#"cd "$MORSEL_WORK_TREE" && export GIT_WORK_TREE="$PWD" && "#;
            git = git.setting(&filter.key, &[go_back, &filter.command[..]].concat());
        }
        Ok(git)
    }

    pub(super) fn surroundings(&mut self) -> Result<Rc<SandboxSettings>> {
        if let Some(known) = &self.surroundings {
            return Ok(Rc::clone(known));
        }
        let read = Rc::new(SandboxSettings::read(&self.repo)?);
        self.surroundings = Some(Rc::clone(&read));
        Ok(read)
    }

    /// Finds the `.gitattributes` files of `tree`, without reading any blob.
    pub fn attribute_files(&mut self, tree: &Oid) -> Result<Rc<AttributeFiles>> {
        if let Some(known) = self.found.get(tree) {
            return Ok(Rc::clone(known));
        }
        self.repo.control().check()?;
        let mut files = AttributeFiles::new();
        for (name, entry) in self.builder.objects.folder(tree)? {
            // Git checks out no such name, and one of them would lead out of the sandbox.
            let is_valid = !matches!(&name[..], b"" | b"." | b"..") && !name.contains(&b'/');
            let name = RelPath::new(name);
            if entry.mode == Mode::Tree && is_valid {
                for (inner, blob) in self.attribute_files(&entry.oid)?.iter() {
                    files.insert(name.join(inner), blob.clone());
                }
            } else if entry.mode.is_regular() && name.as_bytes() == ATTRIBUTES {
                files.insert(name, entry.oid);
            }
        }
        let files = Rc::new(files);
        self.found.insert(tree.clone(), Rc::clone(&files));
        Ok(files)
    }

    /// Makes `files` the sandbox's `.gitattributes` files, beside the user's untracked and global ones.
    pub(super) fn lay_attributes(&mut self, files: &AttributeFiles) -> Result<()> {
        let surroundings = self.surroundings()?;
        let mut contents = surroundings.untracked_attributes.clone();
        for (path, blob) in files {
            contents.insert(path.clone(), self.builder.objects.read(blob)?);
        }
        if !surroundings.global_attributes.is_empty() {
            // Later lines win, so the repository's own rules still come before the global ones.
            let own = contents.entry(RelPath::new(ATTRIBUTES)).or_default();
            *own = [&surroundings.global_attributes[..], b"\n", own].concat();
        }
        for path in std::mem::take(&mut self.laid) {
            _ = fs::remove_file(self.top().join(path.to_os()));
        }
        for (path, content) in contents {
            self.put_file(&path, &content)?;
            self.laid.push(path);
        }
        Ok(())
    }

    /// Writes a file in the sandbox, in place of whatever is in its way there.
    pub(super) fn put_file(&self, path: &RelPath, content: &[u8]) -> Result<()> {
        write_scratch(&self.make_room(path)?, content)
    }

    /// Makes the folders above `path` real ones, so that nothing is written through a checked-out symlink.
    pub(super) fn make_room(&self, path: &RelPath) -> Result<PathBuf> {
        let mut folders: Vec<_> = path.and_folders().skip(1).collect();
        folders.reverse();
        for folder in folders {
            let folder = self.top().join(folder.to_os());
            if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                _ = fs::remove_file(&folder);
                fs::create_dir(&folder)
                    .map_err(|cause| Error::io("make a temporary folder", &cause))?;
            }
        }
        let file = self.top().join(path.to_os());
        _ = fs::remove_file(&file);
        Ok(file)
    }
}

impl SandboxSettings {
    fn read(repo: &Repo) -> Result<Self> {
        let mut global_attributes = Vec::new();
        if let Some(path) = repo.configured_attributes_file()? {
            global_attributes = fs::read(path).unwrap_or_default();
        }
        let untracked = repo
            .git(["ls-files", "-z", "--others", "--exclude-standard"])
            .args(["--", ":(glob)**/.gitattributes"])
            .output()?;
        let mut untracked_attributes = BTreeMap::new();
        for name in untracked.split_str("\0") {
            let path = RelPath::new(name);
            if holds_attributes(&path)
                && let Ok(content) = fs::read(repo.top().join(path.to_os()))
            {
                untracked_attributes.insert(path, content);
            }
        }
        Ok(Self {
            programs: repo.programs()?,
            is_sparse: repo.switch("core.sparseCheckout")? == Some(true),
            global_attributes,
            untracked_attributes,
        })
    }
}
