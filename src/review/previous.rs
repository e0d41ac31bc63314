//! Compares two versions of a branch, without what a rebase or a merge brought between them.
//!
//! The earlier version is merged in memory onto what the later one is built on. What then still differs is the author's
//! own doing: new commits, amended ones, and the resolution of conflicts.

use std::collections::HashSet;

use crate::base::error::{ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, some_of};
use crate::git::comparison::Ends;
use crate::git::versions::Foundation;
use crate::git::{Comparison, Oid, Repo, Sandbox, SideLabels, Swap};
use crate::patch::{Change, Merge};
use crate::source::Root;

/// The two sides of the diff between two versions.
pub(super) struct Versions {
    /// The repository, with the objects of the merge.
    pub repo: Repo,
    pub tips: Change<Oid>,
    /// Whether the earlier version had to be moved to the later one's foundation.
    pub is_rebased: bool,
    /// The earlier version's content, as it would be on the later one's foundation.
    pub old_side: Oid,
    /// How that was found, for the caller to check.
    pub note: Message,
}

impl Versions {
    /// Each of `names` is the tip of a version, or a range `BASE..TIP` that also says what it is built on.
    pub fn compare(root: &Root, repo: Repo, names: Change<&str>) -> Result<Self> {
        let tip = |name| repo.commit(Ends::of(name).map_or(name, |ends| ends.new));
        let tips = Change {
            before: tip(names.before)?,
            after: tip(names.after)?,
        };
        let mut versions = Self {
            old_side: tips.before.clone(),
            is_rebased: false,
            note: Message::default(),
            repo,
            tips,
        };
        let foundations = versions.foundations(names)?;
        let hidden = versions.renamed_from_hidden(root, &foundations)?;
        let mut rebase = None;
        match (foundations.before, foundations.after) {
            (Some(earlier), Some(later)) if earlier.commit == later.commit => {}
            (Some(before), Some(after)) => rebase = Some(Change { before, after }),
            _ => {
                versions.note = message!(
                    "No other branch shows what the two are built on, so this has all that differs. To leave out what a rebase brought, give `revision` and `previous` as BASE..TIP."
                );
            }
        }
        if rebase.is_some() || !hidden.is_empty() {
            let overlay = versions.repo.overlay()?;
            let mut sandbox = overlay.sandbox()?;
            versions.repo = overlay.repo;
            if let Some(foundations) = rebase {
                versions.rebase(&mut sandbox, &foundations.before, &foundations.after)?;
            } else {
                versions.old_side = sandbox.builder.objects.commit(&versions.tips.before)?.tree;
            }
            versions.leave_out(&mut sandbox, &hidden)?;
        }
        Ok(versions)
    }

    /// The names that either version, or the move between their foundations, gave to a denied file. The diff of the two
    /// versions has no such rename, and so would show the content.
    fn renamed_from_hidden(
        &self,
        root: &Root,
        foundations: &Change<Option<Foundation>>,
    ) -> Result<HashSet<RelPath>> {
        let tips = self.tips.as_ref();
        let bases = foundations
            .as_ref()
            .map(|found| found.as_ref().map(|found| &found.commit));
        let mut names = HashSet::new();
        for (old, new) in [
            (bases.before, Some(tips.before)),
            (bases.after, Some(tips.after)),
            (bases.before, bases.after),
        ] {
            if let (Some(old), Some(new)) = (old.cloned(), new.cloned()) {
                let comparison = Comparison::Trees { old, new };
                names.extend(root.renamed_from_hidden(&self.repo, &comparison, &[])?);
            }
        }
        Ok(names)
    }

    /// Gives the old side, which is a tree, the later version's entries at the `hidden` paths.
    fn leave_out(&mut self, sandbox: &mut Sandbox, hidden: &HashSet<RelPath>) -> Result<()> {
        if hidden.is_empty() {
            return Ok(());
        }
        let new_side = sandbox.builder.objects.commit(&self.tips.after)?.tree;
        let mut swaps = self
            .repo
            .swaps(&Comparison::of_trees(&self.old_side, &new_side))?;
        let root_path = |swap: &Swap| self.repo.root_path(swap.path.as_bytes());
        swaps.retain(|swap| root_path(swap).is_some_and(|path| hidden.contains(&path)));
        if swaps.is_empty() {
            return Ok(());
        }
        let paths: Vec<_> = swaps.iter().filter_map(root_path).collect();
        self.note.push_sentence(format!(
            "Changed too, but renamed from a denied file and not shown: {}.",
            some_of(paths.iter())
        ));
        self.repo.diff_filter.hides_changes = true;
        let entries = swaps.iter().map(|swap| (&swap.path, swap.after.as_ref()));
        self.old_side = sandbox.builder.tree_with(&self.old_side, entries)?;
        Ok(())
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
    fn rebase(
        &mut self,
        sandbox: &mut Sandbox,
        earlier: &Foundation,
        later: &Foundation,
    ) -> Result<()> {
        let objects = &mut sandbox.builder.objects;
        let base = objects.commit(&earlier.commit)?.tree;
        let current = objects.commit(&later.commit)?.tree;
        let incoming = objects.commit(&self.tips.before)?.tree;
        let trees = Merge {
            base: &base,
            current: &current,
            incoming: &incoming,
        };
        let labels = SideLabels {
            current: "the new base",
            incoming: "the earlier version",
        };
        let merged = sandbox.merge_trees_to_show(trees, labels)?;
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
                "That conflicts in {}, where the diff shows the resolution. Its markers were never committed.",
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
        self.is_rebased = true;
        Ok(())
    }
}
