//! Lists the stash, and puts single entries into it or takes them out. No file or index entry changes.

use bstr::ByteSlice;

use super::oid::Oid;
use super::refs::Move;
use super::repo::Repo;
use super::writer::Writer;
use crate::base::error::Result;
use crate::base::path::RelPath;

impl Repo {
    /// The entries of the stash, the newest first, each with its message as the `reason`.
    pub fn stash_entries(&self) -> Result<Vec<Move>> {
        self.moves("refs/stash", i32::MAX as usize)
    }

    /// The paths of the untracked files that `git stash -u` has put away, in any entry.
    pub fn stashed_untracked_paths(&self) -> Result<Vec<RelPath>> {
        let mut paths = Vec::new();
        for entry in self.stash_entries()? {
            // They are in the third parent, which an entry without any lacks.
            let listing = self
                .git(["ls-tree", "-r", "-z", "--name-only", "--full-tree"])
                .args([format!("{}^3", entry.to)]);
            for name in listing.output().unwrap_or_default().split_str("\0") {
                paths.extend(self.root_path(name));
            }
        }
        Ok(paths)
    }
}

impl Writer {
    /// Adds an entry so that `older` entries are below it, or all if there are fewer.
    ///
    /// Git can only add at the top. So the entries that belong above the new one are stored again, and only then
    /// dropped from their old places. A kill in between leaves an entry twice, and loses none.
    pub fn insert_stash_entry(&self, commit: &Oid, message: &str, older: usize) -> Result<()> {
        let mut newer = self.stash_entries()?;
        newer.truncate(newer.len().saturating_sub(older));
        self.store_in_stash(commit, message)?;
        for entry in newer.iter().rev() {
            self.store_in_stash(&entry.to, &entry.reason)?;
        }
        for _ in &newer {
            self.drop_from_stash(newer.len() + 1)?;
        }
        Ok(())
    }

    /// Drops the newest entry that is `commit`, if there is one.
    pub fn drop_stash_entry(&self, commit: &Oid) -> Result<()> {
        let entries = self.stash_entries()?;
        match entries.iter().position(|entry| entry.to == *commit) {
            Some(position) => self.drop_from_stash(position),
            None => Ok(()),
        }
    }

    fn store_in_stash(&self, commit: &Oid, message: &str) -> Result<()> {
        let git = self.git(["stash", "store", "-m", message, commit.as_str()]);
        self.run(git.sheltered())?.ok().map(drop)
    }

    fn drop_from_stash(&self, position: usize) -> Result<()> {
        let git = self.git(["stash", "drop", "--quiet", &format!("stash@{{{position}}}")]);
        self.run(git.sheltered())?.ok().map(drop)
    }
}
