//! Reads objects, any number of them through one process.

use std::io::{self, BufRead, Read, Write};
use std::process::ChildStdin;

use bstr::ByteSlice;

use super::command::Stream;
use super::oid::{Mode, Oid, TreeEntry};
use super::repo::Repo;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;

/// A running `git cat-file`.
pub(crate) struct Objects {
    questions: ChildStdin,
    answers: Stream,
}

impl Repo {
    pub fn objects(&self) -> Result<Objects> {
        let (answers, questions) = self.git(["cat-file", "--batch-command"]).converse()?;
        Ok(Objects { questions, answers })
    }

    /// What the commit or tree `treeish` has at `path`.
    pub fn tree_entry(&self, treeish: &Oid, path: &RelPath) -> Result<Option<TreeEntry>> {
        let wanted = self.git_path(path);
        if wanted.is_empty() {
            let tree = self
                .git(["rev-parse", &format!("{treeish}^{{tree}}")])
                .line()?;
            return Ok(Some(TreeEntry {
                mode: Mode::Tree,
                oid: Oid::new(tree),
            }));
        }
        let pathspecs = self.pathspecs(std::slice::from_ref(path));
        let listing = self
            .git(["ls-tree", "-z", treeish.as_str()])
            .args(pathspecs)
            .output()?;
        Ok(listing.split_str("\0").find_map(|row| {
            let (fields, _) = row
                .split_once_str("\t")
                .filter(|(_, path)| *path == wanted)?;
            let mut fields = fields.fields();
            Some(TreeEntry {
                mode: Mode::parse(fields.next()?)?,
                oid: Oid::new(fields.nth(1)?),
            })
        }))
    }
}

impl Objects {
    pub fn size(&mut self, oid: &Oid) -> Result<u64> {
        self.ask("info", oid)
    }

    pub fn read(&mut self, oid: &Oid) -> Result<Vec<u8>> {
        let mut content = vec![0; self.ask("contents", oid)? as usize + 1];
        self.answers
            .read_exact(&mut content)
            .map_err(|cause| lost(&cause))?;
        content.pop();
        Ok(content)
    }

    /// Sends one command, and gives the size in the answer's header.
    fn ask(&mut self, command: &str, oid: &Oid) -> Result<u64> {
        let mut header = String::new();
        self.questions
            .write_all(format!("{command} {oid}\n").as_bytes())
            .map_err(|cause| lost(&cause))?;
        self.answers
            .read_line(&mut header)
            .map_err(|cause| lost(&cause))?;
        header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
            .ok_or_else(|| {
                ErrorKind::Git.error(
                    format!("Git could not read the object {oid}."),
                    "Fetch it, or run `git fsck`.",
                )
            })
    }
}

fn lost(cause: &io::Error) -> Error {
    Error::io("read an object from git", cause)
}
