//! Notes on commits, which a rewrite leaves on the old commits unless git is set to copy them.

use bstr::ByteSlice;

use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::Result;

/// The commits that have a note under one ref.
pub(crate) struct NotedCommits {
    /// Such as `refs/notes/review`.
    pub name: String,
    pub commits: Vec<Oid>,
}

impl Repo {
    /// The notes that `command`, which is `rebase` or `amend`, would not copy to the new commits.
    pub fn uncopied_notes(&self, command: &str) -> Result<Vec<NotedCommits>> {
        let list = ["for-each-ref", "--format=%(refname)"];
        let all = self.git(list).arg("refs/notes").line()?;
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let mut copied = String::new();
        let globs = self.globs_of_copied_notes(command)?;
        if !globs.is_empty() {
            copied = self.git(list).arg("--").args(globs).line()?;
        }
        let mut notes = Vec::new();
        for name in all.lines() {
            if copied.lines().any(|other| other == name) {
                continue;
            }
            let rows = self.git(["notes", "--ref", name, "list"]).finish()?.stdout;
            let commits = rows.lines().filter_map(|row| row.fields().nth(1));
            notes.push(NotedCommits {
                name: name.to_owned(),
                commits: commits.map(Oid::new).collect(),
            });
        }
        Ok(notes)
    }

    /// The refs whose notes `command` copies.
    pub(super) fn globs_of_copied_notes(&self, command: &str) -> Result<Vec<String>> {
        if self.switch(&format!("notes.rewrite.{command}"))? == Some(false) {
            return Ok(Vec::new());
        }
        Ok(match self.variable("GIT_NOTES_REWRITE_REF") {
            Some(globs) => globs
                .to_string_lossy()
                .split(':')
                .map(str::to_owned)
                .collect(),
            None => self.settings()?.texts("notes.rewriteRef"),
        })
    }
}
