//! Stores a whole series of commits through one process, without moving any ref.

use std::fs;

use bstr::ByteSlice;

use super::commits::CommitObject;
use super::index::Swap;
use super::writer::Writer;
use crate::base::error::{Error, Result};
use crate::base::path::quote;
use crate::patch::Oid;

/// `fast-import` builds on a branch. This one is emptied before the end, and so is never written.
const BRANCH: &str = "refs/morsel/series";

impl Writer {
    /// Stores the tree that `swaps` make of a commit or a tree.
    pub fn tree_with(&self, treeish: &Oid, swaps: &[Swap]) -> Result<Oid> {
        let index = self.empty_index()?;
        index.reset(treeish)?;
        index.set(
            swaps
                .iter()
                .map(|swap| (self.git_path(&swap.path), swap.after.as_ref())),
        )?;
        index.write_tree()
    }

    /// Each commit has the author and the message of its model, and differs from the one before by its swaps.
    pub fn store_series(
        &self,
        parent: Option<&Oid>,
        commits: &[(CommitObject, Vec<Swap>)],
        sign: bool,
    ) -> Result<Vec<CommitObject>> {
        let committer = self.git(["var", "GIT_COMMITTER_IDENT"]).output()?;
        let mut input = Vec::new();
        for (mark, (model, swaps)) in (1..).zip(commits) {
            let encoding = model
                .encoding
                .as_ref()
                .map(|name| format!("encoding {name}\n"))
                .unwrap_or_default();
            input.extend(format!("commit {BRANCH}\nmark :{mark}\nauthor ").bytes());
            input.extend([&model.author[..], b"\ncommitter ", &committer].concat());
            input.extend(format!("{encoding}data {}\n", model.message.len()).bytes());
            input.extend([&model.message[..], b"\n"].concat());
            if let Some(parent) = parent.filter(|_| mark == 1) {
                input.extend(format!("from {parent}\n").bytes());
            }
            // Removals go first, since a file may take the place of a folder.
            let mut swaps: Vec<_> = swaps.iter().collect();
            swaps.sort_by_key(|swap| swap.after.is_some());
            for Swap { path, after, .. } in swaps {
                let change = after.as_ref().map_or("D".to_owned(), |entry| {
                    format!("M {} {}", entry.mode.octal(), entry.oid)
                });
                input.extend(format!("{change} {}\n", quote(&self.git_path(path))).bytes());
            }
        }
        input.extend(format!("reset {BRANCH}\n").bytes());

        let folder = self.scratch_folder()?;
        let marks = folder.path().join("marks");
        let mut export = std::ffi::OsString::from("--export-marks=");
        export.push(&marks);
        let import = self.git([
            "-c",
            "core.ignoreCase=false",
            "fast-import",
            "--quiet",
            "--date-format=raw-permissive",
        ]);
        let answer = self.run(import.arg(export).input(input))?;
        self.control().check()?;
        answer.ok()?;
        let marks =
            fs::read(&marks).map_err(|cause| Error::io("read the new commits' IDs", &cause))?;

        let (mut objects, mut made) = (self.objects()?, Vec::<CommitObject>::new());
        for oid in marks.lines().filter_map(|row| row.fields().nth(1)) {
            let mut commit = objects.commit(&Oid::new(oid))?;
            // Only `commit-tree` signs.
            if sign {
                commit.parents = made
                    .last()
                    .map(|last| &last.oid)
                    .or(parent)
                    .into_iter()
                    .cloned()
                    .collect();
                commit.oid = self.commit_tree(&commit, true)?;
            }
            made.push(commit);
        }
        Ok(made)
    }
}
