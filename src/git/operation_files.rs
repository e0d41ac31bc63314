//! What git keeps of a merge, a cherry-pick, a revert or a step of a rebase until its commit is made.

use std::fs;

use super::commits::CommitObject;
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
            let content = match self.is_in_reftable(name) {
                true => self
                    .find_commit(name)?
                    .map(|commit| format!("{commit}\n").into_bytes()),
                false => fs::read(self.git_dir().join(name)).ok(),
            };
            found.extend(content.map(|content| (name, content)));
        }
        Ok(found)
    }

    pub(super) fn operation_file(&self, name: &str) -> Option<String> {
        let bytes = fs::read(self.git_dir().join(name)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn is_in_reftable(&self, name: &str) -> bool {
        REFS.contains(&name) && self.common_dir().join("reftable").exists()
    }

    /// The merge, cherry-pick or revert that the next commit would conclude.
    pub fn merge_in_progress(&self) -> Result<Option<&'static str>> {
        let files = self.operation_files()?;
        let marks = [
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let found = marks
            .into_iter()
            .find(|(mark, _)| files.iter().any(|(name, _)| name == mark));
        let is_rebasing = self.git_dir().join("rebase-merge").exists();
        Ok(found
            .map(|(_, operation)| operation)
            .filter(|operation| *operation == "merge" || !is_rebasing))
    }

    /// The commit that a rebase stopped at with a conflict, until a commit is made in its place.
    pub fn commit_being_replayed(&self) -> Result<Option<CommitObject>> {
        let has = |name: &str| self.git_dir().join(name).exists();
        let is_waiting = match self.operation_file("rebase-apply/abort-safety") {
            Some(stop) => {
                has("rebase-apply/rebasing")
                    && self
                        .head()?
                        .is_some_and(|head| head.as_str() == stop.trim())
            }
            None => has("rebase-merge") && has("MERGE_MSG") && !has("rebase-merge/amend"),
        };
        let replayed = if is_waiting {
            self.find_commit("REBASE_HEAD")?
        } else {
            None
        };
        replayed.map(|oid| self.objects()?.commit(&oid)).transpose()
    }
}

impl Writer {
    /// Puts one back, or with `None` removes it.
    pub fn put_operation_file(&self, name: &str, content: Option<&[u8]>) -> Result<()> {
        if self.is_in_reftable(name) {
            let git = self.git(["update-ref", "--no-deref"]);
            let git = match content {
                Some(commit) => git.args([name, String::from_utf8_lossy(commit).trim()]),
                None => git.args(["-d", name]),
            };
            return self.run(git)?.ok().map(drop);
        }
        let path = self.git_dir().join(name);
        let written = match content {
            Some(content) => fs::write(path, content),
            None if path.exists() => fs::remove_file(path),
            None => Ok(()),
        };
        written.map_err(|cause| Error::io(format_args!("write {name}"), &cause))
    }
}
