//! Puts objects into the repository, and packs copies of them for keeping outside it.

use bstr::ByteSlice;

use super::oid::Oid;
use super::writer::{Writer, write_scratch};
use crate::base::error::Result;
use crate::base::path::quote;

impl Writer {
    /// Stores each content exactly as it is, through one process.
    pub fn store_blobs(&self, contents: &[&[u8]]) -> Result<Vec<Oid>> {
        if contents.is_empty() {
            return Ok(Vec::new());
        }
        let (folder, mut names) = (self.scratch_folder()?, String::new());
        for (number, content) in contents.iter().enumerate() {
            let path = folder.path().join(number.to_string());
            write_scratch(&path, content)?;
            names += &(quote(path.as_os_str().as_encoded_bytes()) + "\n");
        }
        let ids = self
            .git(["hash-object", "-w", "--no-filters", "--stdin-paths"])
            .input(names)
            .output()?;
        Ok(ids.lines().map(Oid::new).collect())
    }

    /// A pack of the `wanted` objects and all that they reach, less what the commit `known` reaches.
    pub fn pack(&self, wanted: &[&Oid], known: Option<&Oid>) -> Result<Vec<u8>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let names = wanted
            .iter()
            .map(|oid| format!("{oid}\n"))
            .chain(known.map(|oid| format!("^{oid}\n^{oid}^{{tree}}\n")));
        let flags = [
            "--revs",
            "--stdout",
            "--quiet",
            "--window=0",
            "--compression=1",
            "--no-use-bitmap-index",
        ];
        self.git(["pack-objects"])
            .args(flags)
            .input(names.collect::<String>())
            .output()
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
