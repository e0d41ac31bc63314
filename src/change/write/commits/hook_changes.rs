//! What hooks have put into commits beyond the plan, as a formatter does that runs `git add`.
//!
//! Later commits of the series, and then the index, must build on that. Otherwise they would revert it.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::list::loader::PatchLoader;
use crate::change::write::check::is_as_before;
use crate::change::write::merging::{MergedEntry, merge_entries, without_clashing_hunks};
use crate::change::write::operation::Operation;
use crate::change::write::step::EntrySwap;
use crate::git::{Swap, TreeEntry, Writer};
use crate::patch::Merge;

#[derive(Default)]
pub(super) struct HookChanges {
    /// By their paths from the top of the work tree.
    files: BTreeMap<RelPath, HookChange>,
}

struct HookChange {
    planned: Option<TreeEntry>,
    committed: Option<TreeEntry>,
}

impl HookChanges {
    /// Notes the swaps that lead from the planned tree of a commit to the one that it has.
    pub fn note(&mut self, by_hook: Vec<Swap>) {
        for swap in by_hook {
            // If an earlier hook changed the file, `planned` has that change too, so the older one stays.
            let earlier = self.files.remove(&swap.path);
            let change = HookChange {
                planned: earlier.map_or(swap.before, |earlier| earlier.planned),
                committed: swap.after,
            };
            self.files.insert(swap.path, change);
        }
    }

    /// What the next commit should have at `path`: its `planned` entry, with what hooks did to the file before. If the
    /// two clash, the plan wins.
    pub fn carry_into(
        &mut self,
        loader: &mut PatchLoader,
        writer: &Writer,
        path: &RelPath,
        planned: &Option<TreeEntry>,
    ) -> Result<Option<TreeEntry>> {
        let Some(change) = self.files.remove(path) else {
            return Ok(planned.clone());
        };
        match merge_entries(loader, writer, change.with(planned))? {
            MergedEntry::Clean(committed) if committed != *planned => {
                let change = HookChange {
                    planned: planned.clone(),
                    committed: committed.clone(),
                };
                self.files.insert(path.clone(), change);
                Ok(committed)
            }
            _ => Ok(planned.clone()),
        }
    }

    /// Fits the operation's swaps to the index as it is now. What others staged meanwhile, and what hooks committed, is
    /// merged in. Returns warnings.
    pub fn bring_index_along(
        self,
        loader: &mut PatchLoader,
        writer: &Writer,
        operation: &mut Operation,
    ) -> Result<Vec<String>> {
        let mut changes = Vec::new();
        for (path, change) in self.files {
            changes.extend(writer.root_path(path.as_bytes()).map(|path| (path, change)));
        }
        let mut paths: Vec<_> = changes.iter().map(|(path, _)| path.clone()).collect();
        paths.extend(
            operation
                .all::<EntrySwap>()
                .map(|step| step.swap.path.clone()),
        );
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let entries = writer.index_entries(&paths)?;
        let present = |path: &RelPath| entries.get(path).map(|found| found.entry.clone());

        let mut swaps = BTreeMap::new();
        for step in operation.all::<EntrySwap>() {
            let mut swap = step.swap.clone();
            if !is_as_before(writer, step, &entries) {
                let now = present(&swap.path);
                let sides = Merge {
                    base: swap.before.as_ref(),
                    current: now.as_ref(),
                    incoming: swap.after.as_ref(),
                };
                swap.after = match merge_entries(loader, writer, sides)? {
                    MergedEntry::Clean(merged) => merged,
                    MergedEntry::Conflict => now.clone(),
                };
                swap.before = now;
                if swap.before == swap.after {
                    continue;
                }
            }
            swaps.insert(swap.path.clone(), swap);
        }

        let mut warnings = Vec::new();
        for (path, change) in changes {
            let mut swap = swaps.remove(&path).unwrap_or_else(|| Swap {
                before: present(&path),
                after: present(&path),
                path: path.clone(),
            });
            // What is still staged beside the hook's lines would stand in the index as a reversal of them.
            let staged = without_clashing_hunks(loader, writer, change.with(&swap.after))?;
            let merged = merge_entries(loader, writer, change.with(&staged))?;
            if staged != swap.after || matches!(merged, MergedEntry::Conflict) {
                warnings.push(format!(
                    "Staged lines of {path} gave way to what the hook committed there."
                ));
            }
            swap.after = match merged {
                MergedEntry::Clean(merged) => merged,
                MergedEntry::Conflict => change.committed,
            };
            if swap.before != swap.after {
                swaps.insert(path, swap);
            }
        }
        operation.set_index_swaps(swaps.into_values().collect());
        Ok(warnings)
    }
}

impl HookChange {
    /// The merge that brings this change into `other`, a later version of the planned entry.
    fn with<'a>(&'a self, other: &'a Option<TreeEntry>) -> Merge<Option<&'a TreeEntry>> {
        Merge {
            base: self.planned.as_ref(),
            current: other.as_ref(),
            incoming: self.committed.as_ref(),
        }
    }
}
