//! The files in which git keeps a merge, cherry-pick or revert until its commit is made. A commit removes them, so undo
//! has to put them back. They are bytes, since a message may be in any encoding.

use std::fs;
use std::io::ErrorKind::NotFound;

use bstr::ByteSlice;

use super::repo::Repo;
use super::writer::Writer;
use crate::base::error::{Error, Result};

const FILES: [&str; 4] = ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG"];
/// Files too, except where refs are kept in a reftable.
const REFS: [&str; 2] = ["CHERRY_PICK_HEAD", "REVERT_HEAD"];

impl Repo {
    /// The name and the content of each that is there.
    pub fn operation_files(&self) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let mut found = Vec::new();
        for name in FILES.into_iter().chain(REFS) {
            if self.is_in_reftable(name) {
                if let Some(commit) = self.find_commit(name)? {
                    found.push((name, format!("{commit}\n").into_bytes()));
                }
            } else if let Some(content) = self.operation_file(name) {
                found.push((name, content));
            }
        }
        Ok(found)
    }

    /// The content of a file of the git folder, if it is there.
    pub(super) fn operation_file(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.git_dir().join(name)).ok()
    }

    pub(super) fn has_reftable(&self) -> bool {
        self.common_dir().join("reftable").exists()
    }

    fn is_in_reftable(&self, name: &str) -> bool {
        REFS.contains(&name) && self.has_reftable()
    }
}

impl Writer {
    /// Puts one back, or with `None` removes it.
    pub fn put_operation_file(&self, name: &str, content: Option<&[u8]>) -> Result<()> {
        if self.is_in_reftable(name) {
            let update = self.git(["update-ref", "--no-deref"]);
            let update = match content {
                Some(commit) => update.args([name, &commit.trim().to_str_lossy()]),
                None => update.args(["-d", name]),
            };
            return self.run(update)?.ok().map(drop);
        }
        let path = self.git_dir().join(name);
        let result = match content {
            Some(content) => fs::write(path, content),
            None => fs::remove_file(path),
        };
        match result {
            Err(cause) if cause.kind() == NotFound && content.is_none() => Ok(()),
            result => result.map_err(|cause| Error::io(format_args!("write {name}"), &cause)),
        }
    }
}
