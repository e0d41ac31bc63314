//! The files that have an unsettled conflict, followed through later changes and renames.
//!
//! A replay goes on past a conflict, to list as many as it can in one reply. A later conflict in the same file is not
//! listed: whether it exists, and what its sides are, depends on how the first one is settled.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::list::conflicts::ConflictedFile;
use crate::git::{Comparison, Oid, Repo, holds_attributes};
use crate::patch::Change;

#[derive(Default)]
pub(super) struct BlockedFiles {
    /// Every name that those files have had, on either side.
    paths: BTreeSet<RelPath>,
}

impl BlockedFiles {
    /// Whether the outcome at `path` depends on an unsettled conflict.
    fn covers(&self, path: &RelPath) -> bool {
        self.paths.iter().any(|blocked| {
            // Attributes decide how the files beside and below them are merged.
            let folder = RelPath::new(blocked.folder_and_name().0);
            let is_governed = holds_attributes(blocked) && path.is_within(&folder);
            is_governed || path.is_within(blocked) || blocked.is_within(path)
        })
    }

    pub fn covers_file(&self, file: &ConflictedFile) -> bool {
        file.names().any(|path| self.covers(path))
    }

    /// Adds the files that `change` has left unsettled.
    pub fn add(
        &mut self,
        repo: &Repo,
        files: &[&ConflictedFile],
        change: Change<&Oid>,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        // If the current side renamed a file, later changes still know it by the name that this one has for it.
        let swaps = repo.swaps(&Comparison::of_trees(change.before, change.after))?;
        for file in files {
            self.paths.extend(file.names().cloned());
            for member in &file.members {
                let stages = &member.stages;
                for swap in &swaps {
                    if swap.before == stages.base && swap.after == stages.incoming {
                        self.paths.insert(swap.path.clone());
                    }
                }
            }
        }
        Ok(())
    }

    /// Follows the renames of `change`, and returns whether it touches a blocked file.
    pub fn follow(&mut self, repo: &Repo, change: Change<&Oid>) -> Result<bool> {
        if self.paths.is_empty() {
            return Ok(false);
        }
        let swaps = repo.swaps(&Comparison::of_trees(change.before, change.after))?;
        if !swaps.iter().any(|swap| self.covers(&swap.path)) {
            return Ok(false);
        }
        let comparison = Comparison::Trees {
            old: change.before.clone(),
            new: change.after.clone(),
        };
        for renamed in repo.renames(&comparison)? {
            if self.covers(&renamed.old_path) {
                self.paths.insert(renamed.path);
            }
        }
        Ok(true)
    }
}
