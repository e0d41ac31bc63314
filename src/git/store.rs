//! Puts objects into the repository, and packs copies of them for keeping outside it.

use std::path::Path;

use bstr::ByteSlice;

use super::command::Git;
use super::oid::Oid;
use super::repo::Repo;
use super::writer::{Writer, write_scratch};
use crate::base::error::Result;
use crate::base::path::{RelPath, os_string, quote};

impl Repo {
    /// The command that packs the `wanted` objects and all that they reach, less what the `known` commits reach. The
    /// caller adds where the pack goes. It is made for speed: these packs are seldom read.
    pub(super) fn pack_objects(&self, wanted: &[&Oid], known: &[Oid]) -> Git {
        let mut names = String::new();
        for oid in wanted {
            names += &format!("{oid}\n");
        }
        for commit in known {
            // Git leaves out a commit's files only if it meets the commit, so its tree is named too.
            names += &format!("^{commit}\n^{commit}^{{tree}}\n");
        }
        let git = self.git([
            "-c",
            "pack.packSizeLimit=0",
            "pack-objects",
            "--revs",
            "--quiet",
        ]);
        git.args(["--window=0", "--compression=1", "--no-use-bitmap-index"])
            // A partial clone fetches nothing for it.
            .arg("--missing=allow-promisor")
            .input(names)
    }
}

impl Repo {
    /// Stores each content exactly as it is, through one process, and through temporary files in `folder`.
    pub(super) fn store_blobs_through(
        &self,
        folder: &Path,
        contents: &[&[u8]],
    ) -> Result<Vec<Oid>> {
        let mut names = String::new();
        for (number, content) in contents.iter().enumerate() {
            let path = folder.join(number.to_string());
            write_scratch(&path, content)?;
            names += &(quote(path.as_os_str().as_encoded_bytes()) + "\n");
        }
        let ids = self
            .git(["hash-object", "-w", "--no-filters", "--stdin-paths"])
            .input(names)
            .output()?;
        Ok(ids.lines().map(Oid::new).collect())
    }
}

impl Writer {
    /// What `git add` would store if the file at `path` had these bytes. The repository is not written to.
    pub fn cleaned_as(&self, path: &RelPath, bytes: &[u8]) -> Result<Vec<u8>> {
        let private = self.overlay()?.repo;
        let named = os_string(&[b"--path=", &self.git_path(path)[..]].concat());
        let git = private.git(["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin"]);
        let oid = git.arg(named).input(bytes).line()?;
        private.objects()?.read(&Oid::new(oid))
    }

    /// Stores each content exactly as it is, through one process.
    pub fn store_blobs(&self, contents: &[&[u8]]) -> Result<Vec<Oid>> {
        if contents.is_empty() {
            return Ok(Vec::new());
        }
        self.store_blobs_through(self.scratch_folder()?.path(), contents)
    }

    /// A pack of the `wanted` objects and all that they reach, less what the `known` commits reach.
    pub fn pack(&self, wanted: &[&Oid], known: &[Oid]) -> Result<Vec<u8>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        self.pack_objects(wanted, known).arg("--stdout").output()
    }

    /// Brings back any objects of a pack that the repository has lost.
    pub fn unpack(&self, pack: &[u8]) -> Result<()> {
        if pack.is_empty() {
            return Ok(());
        }
        self.git(["unpack-objects", "-q"])
            .input(pack)
            .output()
            .map(drop)
    }
}
