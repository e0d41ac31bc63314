//! Writes blobs, trees and commits, any number of them through one process for each kind. No index is used and no ref moves.
//!
//! The cost of a tree is that of the folders which change, and no blob is looked at, so a partial clone fetches nothing.

use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::process::ChildStdin;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::command::{Git, Stream};
use super::commits::CommitObject;
use super::objects::Objects;
use super::oid::{Mode, Oid, TreeEntry};
use super::repo::Repo;
use super::writer::write_scratch;
use crate::base::error::{Error, Result};
use crate::base::path::{RelPath, quote};

/// The author and committer of a [stand-in](ObjectBuilder::stand_in). With a fixed time, its ID is the same in each call.
const NOBODY: &[u8] = b"morsel <> 0 +0000";

/// The rest of a path below some folder, and what is to be there.
type Edit<'a> = (&'a [u8], Option<&'a TreeEntry>);

pub(crate) struct ObjectBuilder {
    repo: Repo,
    pub objects: Objects,
    blobs: Option<Dialogue>,
    trees: Option<Dialogue>,
    commits: Option<Dialogue>,
    /// Holds the file from which git reads each blob and commit.
    folder: TempDir,
}

/// A git process that answers each request with an object ID.
struct Dialogue {
    requests: ChildStdin,
    answers: Stream,
}

impl ObjectBuilder {
    pub(super) fn new(repo: &Repo, folder: TempDir) -> Result<Self> {
        Ok(Self {
            repo: repo.clone(),
            objects: repo.objects()?,
            blobs: None,
            trees: None,
            commits: None,
            folder,
        })
    }

    /// Stores `tree` with these entries set, or with `None` removed. Paths count from the top of the tree.
    ///
    /// As in an index, a new file replaces a folder of its name, and a new folder replaces a file.
    pub fn tree_with<'a>(
        &mut self,
        tree: &Oid,
        entries: impl IntoIterator<Item = (&'a RelPath, Option<&'a TreeEntry>)>,
    ) -> Result<Oid> {
        let edits: Vec<Edit> = entries
            .into_iter()
            .map(|(path, entry)| (path.as_bytes(), entry))
            .collect();
        if edits.is_empty() {
            return Ok(tree.clone());
        }
        match self.edit_folder(Some(tree), edits)? {
            Some(edited) => Ok(edited),
            None => Ok(self.repo.empty_tree()),
        }
    }

    /// Returns `None` for a folder that is left empty, since git stores no such folder.
    fn edit_folder(&mut self, folder: Option<&Oid>, edits: Vec<Edit>) -> Result<Option<Oid>> {
        let mut entries = match folder {
            Some(folder) => self.objects.folder(folder)?,
            None => BTreeMap::new(),
        };
        let mut subfolders: BTreeMap<&[u8], Vec<Edit>> = BTreeMap::new();
        for (path, entry) in edits {
            if let Some((name, rest)) = path.split_once_str("/") {
                subfolders.entry(name).or_default().push((rest, entry));
            } else if let Some(entry) = entry {
                entries.insert(path.to_vec(), entry.clone());
            } else if entries.get(path).is_some_and(|old| old.mode != Mode::Tree) {
                entries.remove(path);
            }
        }
        for (name, edits) in subfolders {
            let old = entries.get(name).filter(|old| old.mode == Mode::Tree);
            let old = old.map(|old| old.oid.clone());
            if let Some(oid) = self.edit_folder(old.as_ref(), edits)? {
                let mode = Mode::Tree;
                entries.insert(name.to_vec(), TreeEntry { mode, oid });
            } else if old.is_some() {
                entries.remove(name);
            }
        }
        if entries.is_empty() {
            return Ok(None);
        }
        self.store_folder(&entries).map(Some)
    }

    pub(super) fn store_folder(&mut self, entries: &BTreeMap<Vec<u8>, TreeEntry>) -> Result<Oid> {
        let mut request = Vec::new();
        for (name, TreeEntry { mode, oid }) in entries {
            let kind = match mode {
                Mode::Tree => "tree",
                Mode::Submodule => "commit",
                Mode::File | Mode::Executable | Mode::Symlink => "blob",
            };
            request.extend(format!("{} {kind} {oid}\t", mode.octal()).bytes());
            request.extend(name);
            request.push(0);
        }
        request.push(0);
        let git = self.repo.git(["mktree", "-z", "--batch", "--missing"]);
        ask(&mut self.trees, git, &request)
    }

    /// Stores an unsigned commit with the tree, parents, author and message of `commit`. `committer` has the form
    /// `Name <email> seconds zone`.
    pub fn commit(&mut self, commit: &CommitObject, committer: &[u8]) -> Result<Oid> {
        let mut object = format!("tree {}\n", commit.tree).into_bytes();
        for parent in &commit.parents {
            object.extend(format!("parent {parent}\n").bytes());
        }
        object.extend([b"author ", &commit.author[..], b"\n"].concat());
        object.extend([b"committer ", committer, b"\n"].concat());
        if let Some(encoding) = &commit.encoding {
            object.extend(format!("encoding {encoding}\n").bytes());
        }
        object.push(b'\n');
        object.extend(&commit.message);

        let request = self.hand_over(&object)?;
        // Without --literally, git refuses the odd author lines that old commits have.
        let flags = ["-w", "--literally", "--no-filters", "--stdin-paths"];
        let git = self.repo.git(["hash-object", "-t", "commit"]).args(flags);
        ask(&mut self.commits, git, request.as_bytes())
    }

    /// Stores content exactly as it is.
    pub fn blob(&mut self, content: &[u8]) -> Result<Oid> {
        let request = self.hand_over(content)?;
        let git = self
            .repo
            .git(["hash-object", "-w", "--no-filters", "--stdin-paths"]);
        ask(&mut self.blobs, git, request.as_bytes())
    }

    /// Puts `object` in a file, and returns the line that names it to `hash-object --stdin-paths`.
    fn hand_over(&self, object: &[u8]) -> Result<String> {
        let file = self.folder.path().join("object");
        // Ext4 starts to write a file to the disk at once if it was overwritten, and not if it is new.
        _ = std::fs::remove_file(&file);
        write_scratch(&file, object)?;
        Ok(quote(file.as_os_str().as_encoded_bytes()) + "\n")
    }

    /// Stores a commit that only stands for `tree`, for a git command that takes no trees.
    pub fn stand_in(&mut self, tree: &Oid, parents: Vec<Oid>) -> Result<CommitObject> {
        let mut commit = CommitObject {
            oid: self.repo.null_oid(),
            tree: tree.clone(),
            parents,
            author: NOBODY.to_vec(),
            encoding: None,
            message: b"stand-in\n".to_vec(),
            other_headers: Vec::new(),
        };
        commit.oid = self.commit(&commit, NOBODY)?;
        Ok(commit)
    }
}

/// Sends one request to the process in `running`, which is started from `git` if there is none yet.
fn ask(running: &mut Option<Dialogue>, git: Git, request: &[u8]) -> Result<Oid> {
    let mut dialogue = match running.take() {
        Some(dialogue) => dialogue,
        None => {
            let (answers, requests) = git.converse()?;
            Dialogue { requests, answers }
        }
    };
    let mut answer = String::new();
    let sent = dialogue.requests.write_all(request);
    let received = sent.and_then(|()| dialogue.answers.read_line(&mut answer));
    if answer.ends_with('\n') {
        *running = Some(dialogue);
        return Ok(Oid::new(answer));
    }
    // Git has ended, and its own words, such as those on a full disk, are the better error.
    drop(dialogue.requests);
    dialogue.answers.finish()?;
    let cause = received.err();
    let cause = cause.unwrap_or_else(|| std::io::ErrorKind::UnexpectedEof.into());
    Err(Error::io("store an object", &cause))
}
