//! Compares two versions of a branch, without what a rebase or a merge brought between them.
//!
//! The earlier version is merged in memory onto what the later one is built on. What then still differs is the author's
//! own doing: new commits, amended ones, and the resolution of conflicts.

use crate::base::error::{ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::wording::{clip, some_of};
use crate::git::comparison::Ends;
use crate::git::versions::Foundation;
use crate::git::{Drivers, Oid, Repo};
use crate::patch::{Change, Merge};

/// The two sides of the diff between two versions.
pub(super) struct Versions {
    /// The repository, with the objects of the merge.
    pub repo: Repo,
    pub tips: Change<Oid>,
    /// The earlier version's content, as it would be on the later one's foundation.
    pub old_side: Oid,
    /// How that was found, for the caller to check.
    pub note: Message,
}

impl Versions {
    /// Each of `names` is the tip of a version, or a range `BASE..TIP` that also says what it is built on.
    pub fn compare(repo: Repo, names: Change<&str>) -> Result<Self> {
        let tip = |name| repo.commit(Ends::of(name).map_or(name, |ends| ends.new));
        let tips = Change {
            before: tip(names.before)?,
            after: tip(names.after)?,
        };
        let mut versions = Self {
            old_side: tips.before.clone(),
            note: Message::default(),
            repo,
            tips,
        };
        let foundations = versions.foundations(names)?;
        match (foundations.before, foundations.after) {
            (Some(earlier), Some(later)) if earlier.commit == later.commit => {}
            (Some(earlier), Some(later)) => versions.rebase(&earlier, &later)?,
            _ => {
                versions.note = message!(
                    "No other branch shows what the two are built on, so this has all that differs. To leave out what a rebase brought, give `revision` and `previous` as BASE..TIP."
                );
            }
        }
        Ok(versions)
    }

    fn foundations(&self, names: Change<&str>) -> Result<Change<Option<Foundation>>> {
        let named_base = |name| Ends::of(name).map(|ends| ends.old);
        let later_base = named_base(names.after);
        let earlier_base = named_base(names.before).or(later_base);
        let mut found = Change::default();
        if later_base.is_none() {
            found = self.repo.foundations(self.tips.as_ref())?;
        }
        if let Some(base) = later_base {
            found.after = Some(self.foundation_on(base, &self.tips.after)?);
        }
        if let Some(base) = earlier_base {
            found.before = Some(self.foundation_on(base, &self.tips.before)?);
        }
        Ok(found)
    }

    fn foundation_on(&self, base: &str, tip: &Oid) -> Result<Foundation> {
        let branch = clip(base, 60).into_owned();
        let merge_base = self.repo.merge_base(&self.repo.commit(base)?, tip)?;
        match self.repo.later_fork_point(base, tip, merge_base)? {
            Some(commit) => Ok(Foundation { commit, branch }),
            None => Err(ErrorKind::NotFound.error(
                format!("{branch} and {} share no history.", tip.short()),
                "Give another base. In a shallow clone, fetch more history.",
            )),
        }
    }

    /// Moves the old side from the `earlier` foundation to the `later` one.
    fn rebase(&mut self, earlier: &Foundation, later: &Foundation) -> Result<()> {
        let overlay = self.repo.overlay()?;
        let mut sandbox = overlay.sandbox()?;
        let objects = &mut sandbox.builder.objects;
        let base = objects.commit(&earlier.commit)?.tree;
        let current = objects.commit(&later.commit)?.tree;
        let incoming = objects.commit(&self.tips.before)?.tree;
        let trees = Merge {
            base: &base,
            current: &current,
            incoming: &incoming,
        };
        let merged = sandbox.merge_trees(trees, &current, Drivers::BuiltIn)?;
        self.note = message!(
            "The earlier version was first moved from {} to {}, on {}, so nothing that came with that is shown.",
            earlier.commit.short(),
            later.commit.short(),
            later.branch
        );
        let conflicted = merged.unmerged.iter();
        let conflicted: Vec<_> = conflicted
            .filter_map(|file| self.repo.root_path(file.path.as_bytes()))
            .collect();
        if !conflicted.is_empty() {
            self.note.push_sentence(format!(
                "That conflicts in {}, where the diff shows the resolution.",
                some_of(conflicted.iter())
            ));
        }
        if !merged.skipped_drivers.is_empty() {
            self.note.push_sentence(format!(
                "A read runs no merge driver, so lines were merged in place of {}.",
                some_of(merged.skipped_drivers.iter())
            ));
        }
        self.old_side = merged.tree;
        self.repo = overlay.repo;
        Ok(())
    }
}
