//! Follows a denied file's content to the name that a change gave it, as in `git mv .env conf`.

use std::collections::HashSet;

use super::root::Root;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Repo, Status};
use crate::patch::FileDiff;

impl Root {
    /// The new names, among `paths`, of the files that were renamed away from a name whose content is hidden.
    ///
    /// Git itself reports a rename only if the diff holds both names. For unstaged changes, the rename is one that
    /// has been staged.
    pub fn renamed_from_hidden(
        &self,
        repo: &Repo,
        comparison: &Comparison,
        paths: &[RelPath],
    ) -> Result<HashSet<RelPath>> {
        let renames = self.renames_from_hidden(repo, comparison, paths)?;
        Ok(renames.into_iter().map(|file| file.path).collect())
    }

    /// The same files, with both their names.
    pub fn renames_from_hidden(
        &self,
        repo: &Repo,
        comparison: &Comparison,
        paths: &[RelPath],
    ) -> Result<Vec<FileDiff>> {
        let comparison = match comparison {
            // As a rule there is none, which one process can tell.
            Comparison::Unstaged if !repo.has_staged_deletion()? => return Ok(Vec::new()),
            Comparison::Unstaged => &repo.compare_status(Status::Staged)?,
            other => other,
        };
        let mut old_names = repo.deleted(comparison)?;
        let rules = self.rules_for_change(repo, comparison);
        old_names.retain(|path| rules.hides_content(path));
        if old_names.is_empty() {
            return Ok(Vec::new());
        }
        let both_names = if paths.is_empty() {
            Vec::new()
        } else {
            [&old_names, paths].concat()
        };
        let mut renames = repo.renames_among(comparison, &both_names)?;
        renames.retain(|file| old_names.contains(&file.old_path));
        Ok(renames)
    }
}
