//! Lists the stash, and puts single entries into it or takes them out. No file or index entry changes.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::oid::Oid;
use super::refs::Move;
use super::repo::Repo;
use super::writer::Writer;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::patch::Change;

impl Repo {
    /// The entries of the stash, the newest first, each with its message as the `reason`.
    pub fn stash_entries(&self) -> Result<Vec<Move>> {
        self.moves("refs/stash", i32::MAX as usize)
    }

    /// The untracked files that `git stash -u` has put away, in any entry, each with its blob.
    pub fn stashed_untracked_files(&self) -> Result<Vec<(RelPath, Oid)>> {
        let Some(newest) = self.find_commit("refs/stash")? else {
            return Ok(Vec::new());
        };
        // Unlike `stash_entries`, this fails if an entry cannot be read.
        let logged = self
            .git(["rev-list", "--walk-reflogs", "refs/stash", "--"])
            .output()?;
        let mut entries: BTreeSet<Oid> = logged.lines().map(Oid::new).collect();
        entries.insert(newest);

        let mut objects = self.objects()?;
        let mut trees = Vec::new();
        for entry in &entries {
            // They are in the third parent, which an entry without any lacks.
            if let Some(untracked) = objects.commit(entry)?.parents.get(2) {
                trees.push(objects.commit(untracked)?.tree);
            }
        }
        let nothing = self.empty_tree();
        let pairs: Vec<_> = trees
            .iter()
            .map(|tree| Change {
                before: &nothing,
                after: tree,
            })
            .collect();
        let mut files = Vec::new();
        for swap in self.swaps_between(&pairs)?.into_iter().flatten() {
            if let (Some(path), Some(entry)) = (self.root_path(swap.path.as_bytes()), swap.after) {
                files.push((path, entry.oid));
            }
        }
        Ok(files)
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
