//! Reads objects, any number of them through one process.

use std::io::{self, BufRead, Read, Write};
use std::process::ChildStdin;

use super::command::Stream;
use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::{Error, ErrorKind, Result};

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
}

impl Objects {
    pub fn size(&mut self, oid: &Oid) -> Result<u64> {
        self.ask("info", oid)
    }

    pub fn read(&mut self, oid: &Oid) -> Result<Vec<u8>> {
        let size = self.ask("contents", oid)?;
        self.receive(size)
    }

    /// The same, or `None` for an object of more than `most` bytes.
    pub fn read_if_small(&mut self, oid: &Oid, most: u64) -> Result<Option<Vec<u8>>> {
        let size = self.ask("contents", oid)?;
        if size <= most {
            return self.receive(size).map(Some);
        }
        io::copy(&mut self.answers.by_ref().take(size + 1), &mut io::sink())
            .map_err(|cause| lost(&cause))?;
        Ok(None)
    }

    /// Takes an object's content, and the line feed after it, from git's answer.
    fn receive(&mut self, size: u64) -> Result<Vec<u8>> {
        let mut content = vec![0; size as usize + 1];
        self.answers
            .read_exact(&mut content)
            .map_err(|cause| lost(&cause))?;
        content.pop();
        Ok(content)
    }

    /// The same for an object that is too large to hold.
    pub fn copy(&mut self, oid: &Oid, to: &mut impl Write) -> Result<()> {
        let size = self.ask("contents", oid)?;
        io::copy(&mut self.answers.by_ref().take(size), to)
            .and_then(|_| self.answers.read_exact(&mut [0]))
            .map_err(|cause| lost(&cause))
    }

    /// As [`Repo::head`], without another process.
    pub fn head(&mut self) -> Result<Option<Oid>> {
        self.find_commit("HEAD")
    }

    /// The commit that `name`, which is `HEAD` or hex digits, stands for.
    pub fn find_commit(&mut self, name: &str) -> Result<Option<Oid>> {
        let header = self.send(&format!("info {name}^{{commit}}"))?;
        Ok(header.split_once(" commit ").map(|(oid, _)| Oid::new(oid)))
    }

    /// Gives the header of the answer.
    fn send(&mut self, command: &str) -> Result<String> {
        let mut header = String::new();
        self.questions
            .write_all(format!("{command}\n").as_bytes())
            .map_err(|cause| lost(&cause))?;
        self.answers
            .read_line(&mut header)
            .map_err(|cause| lost(&cause))?;
        Ok(header)
    }

    /// Asks about an object, and gives its size.
    fn ask(&mut self, command: &str, oid: &Oid) -> Result<u64> {
        self.send(&format!("{command} {oid}"))?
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
