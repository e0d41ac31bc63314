//! Reads objects, any number of them through one process.

use std::fmt;
use std::io::{self, BufRead, Read, Write};
use std::process::ChildStdin;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{Repo, Stream};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;

/// A full object ID in hex. It always comes from git, so it is safe as an argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Oid(String);

impl Oid {
    pub fn new(hex: impl AsRef<[u8]>) -> Self {
        Self(hex.as_ref().trim().to_str_lossy().into_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it is the row of zeros that git prints for "none" and for "not stored yet".
    pub fn is_null(&self) -> bool {
        self.0.bytes().all(|digit| digit == b'0')
    }

    /// The form for text. Ten digits tell apart the commits of the largest repositories.
    pub fn short(&self) -> &str {
        self.0.get(..10).unwrap_or(&self.0)
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Tree,
}

impl Mode {
    /// `None` for the zeros of a side that does not exist.
    pub fn parse(octal: &[u8]) -> Option<Self> {
        match octal {
            b"100755" => Some(Self::Executable),
            [b'1', b'0', b'0', ..] => Some(Self::File),
            b"120000" => Some(Self::Symlink),
            b"160000" => Some(Self::Submodule),
            b"040000" | b"40000" => Some(Self::Tree),
            _ => None,
        }
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
            Self::Tree => "040000",
        }
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

/// What a tree or the index has at a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub mode: Mode,
    pub oid: Oid,
}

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
    pub fn tree_entry(&self, treeish: &Oid, path: &RelPath) -> Result<Option<Entry>> {
        let wanted = self.git_path(path);
        if wanted.is_empty() {
            let tree = self
                .git(["rev-parse", &format!("{treeish}^{{tree}}")])
                .line()?;
            return Ok(Some(Entry {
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
            Some(Entry {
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
