//! Takes the index and the work tree to another commit, with the uncommitted work in them.
//!
//! What is staged is merged onto the new commit as one more change, and what is not staged as another, so each stays on
//! its side. Git's paths are the root's here, since these writes run only from the top of the work tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::files::{self, FileUpdate};
use super::filters::FilterCheck;
use super::replay::{Replay, UncommittedTrees};
use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::write::operation::Operation;
use crate::change::write::step::{EmptyFolderSwap, EntrySwap};
use crate::git::{Comparison, IndexEntry, Mode, Oid, Swap, TreeEntry, Writer};
use crate::patch::{Change, Merge};
use crate::source::{Root, folded};

pub(crate) struct Carry<'a> {
    pub root: &'a Root,
    /// The tree that the uncommitted work builds on, once the operation's own swaps are in the index.
    pub builds_on: &'a Oid,
    /// The trees that git would check out one after the other, the present one first and the target last. Git converts
    /// a file by the attributes of the last tree that changes it.
    pub route: &'a [Oid],
    /// A dry run makes the checks, but runs no filter to learn the files' bytes.
    pub is_dry_run: bool,
}

impl Carry<'_> {
    /// Gives `operation` the index entries and the files for the target. A clash with uncommitted work is left in
    /// `replay` as one more conflict.
    pub fn add_steps(&self, replay: &mut Replay, operation: &mut Operation) -> Result<()> {
        let writer = replay.writer.clone();
        let target = self.route.last().unwrap_or(self.builds_on);
        let planned = operation.index_swaps();
        let old = replay.uncommitted(&planned)?;
        let staged = replay.tree_with(&old.index, &planned)?;
        let index = replay.apply_uncommitted(
            "the staged changes",
            Merge {
                base: self.builds_on,
                current: target,
                incoming: &staged,
            },
        )?;
        let work_tree = replay.apply_uncommitted(
            "the unstaged changes",
            Merge {
                base: &staged,
                current: &index,
                incoming: &old.work_tree,
            },
        )?;
        if !replay.is_settled() {
            let conflicts = &mut replay.unsettled;
            return conflicts.follow_denied_renames(&writer, self.root, self.builds_on, &staged);
        }

        let new = UncommittedTrees { index, work_tree };
        let mut differences = Differences::read(&writer, self, &old, &new)?;
        if !replay.accept {
            self.check_no_stashed_secret_is_added(&differences.in_index)?;
        }
        let entries = writer.index_entries(&differences.paths())?;
        let left_out = self.left_out(replay, &differences, &entries)?;
        differences
            .on_disk
            .retain(|swap| !left_out.contains(&swap.path));
        self.check_room(&writer, &differences.on_disk)?;

        operation.retain(|_: &EntrySwap| false);
        for swap in &differences.in_index {
            operation.add(EntrySwap {
                // A tree has no place for what `git add -N` marked.
                is_intent_to_add: swap.before.is_none() && entries.contains_key(&swap.path),
                is_sparse: left_out.contains(&swap.path),
                swap: swap.clone(),
            });
            if !left_out.contains(&swap.path) {
                operation.add_all(self.submodule_folder(swap));
            }
        }
        let updates = self.updates(replay, &differences, &entries, &old, &new)?;
        self.check_nothing_is_exposed(&updates)?;
        let check = FilterCheck {
            root: self.root,
            updates: &updates,
            new_work_tree: &new.work_tree,
            committed: &differences.edited_before,
        };
        check.run(replay)?;
        if self.is_dry_run {
            return Ok(());
        }
        let swapped: HashSet<_> = differences.in_index.iter().map(|swap| &swap.path).collect();
        for file in files::swaps(replay, self.root, updates)? {
            // Git takes a file of another size for edited, without reading it, until its entry is written anew.
            if let Some(found) = entries.get(&file.path)
                && !swapped.contains(&file.path)
                && !differences.has_unstaged_edits(&file.path, found)
            {
                let entry = Some(found.entry.clone());
                operation.add(EntrySwap {
                    is_intent_to_add: false,
                    is_sparse: false,
                    swap: Swap {
                        path: file.path.clone(),
                        before: entry.clone(),
                        after: entry,
                    },
                });
            }
            operation.add(file);
        }
        Ok(())
    }

    /// As in git, a new submodule gets an empty folder, and one that goes loses its folder unless that holds anything.
    fn submodule_folder(&self, swap: &Swap) -> Option<EmptyFolderSwap> {
        let is_submodule = |side: &Option<TreeEntry>| {
            side.as_ref()
                .is_some_and(|entry| entry.mode == Mode::Submodule)
        };
        let is_added = is_submodule(&swap.after);
        let has_folder = self.root.has(&swap.path) && matches!(self.root.raw(&swap.path), Ok(None));
        if is_submodule(&swap.before) == is_added || has_folder == is_added {
            return None;
        }
        let path = swap.path.clone();
        Some(EmptyFolderSwap { path, is_added })
    }

    /// Refuses to commit a key that `git stash -u` put away, as a pick or a merge of `stash^3` would.
    fn check_no_stashed_secret_is_added(&self, swaps: &[Swap]) -> Result<()> {
        for Swap {
            path,
            before,
            after,
        } in swaps
        {
            if let (None, Some(entry)) = (before, after)
                && self.root.is_stashed_secret(path, &entry.oid)
            {
                let message = format!(
                    "That would commit {path}, a denied file that the stash has as an untracked one."
                );
                let hint = message!("Nothing was changed. If the user wants it in the history,");
                return Err(ErrorKind::Conflict.error(message, hint).lifted_by("accept"));
            }
        }
        Ok(())
    }

    /// Refuses to take uncommitted lines from a denied file to a name under which they would be shown and committed.
    fn check_nothing_is_exposed(&self, updates: &[FileUpdate]) -> Result<()> {
        for FileUpdate { path, new_path, .. } in updates.iter().filter(|update| update.is_edited) {
            if self.root.hides_content(path) && !self.root.hides_content(new_path) {
                return Err(ErrorKind::Conflict.error(
                    format!("That would move the uncommitted lines of {path}, which is denied, to {new_path}, which is not."),
                    "Nothing was changed. Ask the user to commit those lines, or to put them aside.",
                ));
            }
        }
        Ok(())
    }

    /// The changed paths that stay off the disk, as in a sparse checkout. Refuses to overwrite a file that git was told
    /// to overlook, since it may have edits that no tree has.
    fn left_out(
        &self,
        replay: &mut Replay,
        differences: &Differences,
        entries: &BTreeMap<RelPath, IndexEntry>,
    ) -> Result<HashSet<RelPath>> {
        let mut left_out = HashSet::new();
        let mut new_paths = Vec::new();
        for Swap { path, .. } in &differences.in_index {
            // Uncommitted work that a rename takes out of the checkout is written all the same.
            let gains_edits = differences.edited_after.contains_key(path)
                && !differences.edited_before.contains_key(path);
            let Some(entry) = entries.get(path) else {
                if !gains_edits && !self.root.has(path) {
                    new_paths.push(path.clone());
                }
                continue;
            };
            let Some(hold) = entry.hold else { continue };
            if self.root.has(path) || gains_edits || !entry.skips_work_tree() {
                return Err(ErrorKind::Conflict.error(
                    format!("That would change {path}, which {hold}, and so may have edits that git overlooks."),
                    "Nothing was changed. Lift the mark with `git update-index --no-skip-worktree` or \
                     `--no-assume-unchanged`, and call again: its edits are then carried along.",
                ));
            }
            left_out.insert(path.clone());
        }
        left_out.extend(replay.sandbox.left_out_of_checkout(new_paths)?);
        Ok(left_out)
    }

    /// Refuses a new file where one that git does not track is, is above it, or is below it.
    fn check_room(&self, writer: &Writer, swaps: &[Swap]) -> Result<()> {
        let is_tracked: HashSet<_> = swaps
            .iter()
            .filter(|swap| swap.before.is_some())
            .map(|swap| &swap.path)
            .collect();
        let respelled = self.respelled(swaps)?;
        let mut in_the_way = BTreeSet::new();
        for swap in swaps {
            let (None, Some(new)) = (&swap.before, &swap.after) else {
                continue;
            };
            if respelled.contains(&swap.path) {
                continue;
            }
            for path in swap.path.and_folders() {
                let is_file =
                    !path.is_root() && self.root.raw(&path).is_ok_and(|raw| raw.is_some());
                if is_file && !is_tracked.contains(&path) {
                    in_the_way.insert(path);
                }
            }
            if new.mode != Mode::Submodule && self.root.has(&swap.path) {
                in_the_way.extend(writer.all_untracked(&swap.path)?);
            }
        }
        if in_the_way.is_empty() {
            return Ok(());
        }
        Err(ErrorKind::Conflict.error(
            format!(
                "That would overwrite what git does not track: {}.",
                some_of(in_the_way.iter())
            ),
            "Nothing was changed. Move it out of the way, or commit it.",
        ))
    }

    /// Where the file system ignores case: the new paths that take the place of a removed one's other spelling. Refuses
    /// two files that it cannot tell apart.
    fn respelled<'s>(&self, swaps: &'s [Swap]) -> Result<HashSet<&'s RelPath>> {
        let mut respelled = HashSet::new();
        if !self.root.ignores_case() {
            return Ok(respelled);
        }
        let removed = swaps.iter().filter(|swap| swap.after.is_none());
        let removed: HashSet<_> = removed.map(|swap| folded(swap.path.as_bytes())).collect();
        let mut written = HashMap::new();
        for swap in swaps.iter().filter(|swap| swap.after.is_some()) {
            let name = folded(swap.path.as_bytes());
            if swap.before.is_none() && removed.contains(&name) {
                respelled.insert(&swap.path);
            }
            if let Some(other) = written.insert(name, &swap.path) {
                return Err(ErrorKind::Conflict.error(
                    format!("{other} and {} would be one file, since this file system ignores case.", swap.path),
                    "Nothing was changed. Use git for this, or first rename one of them in that commit.",
                ));
            }
        }
        Ok(respelled)
    }

    /// Each file that is to be written or removed, with the tree whose attributes convert it.
    fn updates(
        &self,
        replay: &mut Replay,
        differences: &Differences,
        entries: &BTreeMap<RelPath, IndexEntry>,
        old: &UncommittedTrees,
        new: &UncommittedTrees,
    ) -> Result<Vec<FileUpdate>> {
        let mut swaps = BTreeMap::new();
        // Git writes a file anew when it replays a commit that changes it, even if the content ends as it began.
        let swapped: BTreeMap<_, _> = differences
            .in_index
            .iter()
            .map(|swap| (&swap.path, &swap.after))
            .collect();
        for path in differences.last_changed_in.keys() {
            let found = entries.get(path);
            if differences.edited_after.contains_key(path)
                || found.is_some_and(|found| found.hold.is_some())
            {
                continue;
            }
            let entry = match swapped.get(path) {
                Some(after) => Option::clone(after),
                None => found.map(|found| found.entry.clone()),
            };
            swaps.insert(path, Change::same(entry));
        }
        let sandbox = &mut replay.sandbox;
        if sandbox.attribute_files(&old.work_tree)? != sandbox.attribute_files(&new.work_tree)? {
            for (path, swap) in &differences.edited_after {
                swaps.insert(path, Change::same(swap.after.clone()));
            }
        }
        swaps.retain(|path, same| {
            same.after
                .as_ref()
                .is_some_and(|entry| entry.mode.is_regular())
                && self.root.has(path)
        });
        for swap in &differences.on_disk {
            let before = swap.before.clone();
            let after = swap.after.clone();
            swaps.insert(&swap.path, Change { before, after });
        }

        let mut new_paths = HashMap::new();
        let is_edited = |path: &RelPath| differences.edited_before.contains_key(path);
        if swaps
            .iter()
            .any(|(path, entry)| is_edited(path) && entry.after.is_none())
        {
            let comparison = Comparison::Trees {
                old: old.work_tree.clone(),
                new: new.work_tree.clone(),
            };
            for renamed in replay.writer.renames(&comparison)? {
                new_paths.insert(renamed.old_path, renamed.path);
            }
        }
        let mut updates = Vec::new();
        for (path, entry) in swaps {
            let attributes = match differences.last_changed_in.get(path) {
                Some(tree) if !differences.edited_after.contains_key(path) => tree,
                _ => &new.work_tree,
            };
            updates.push(FileUpdate {
                path: path.clone(),
                new_path: new_paths.get(path).unwrap_or(path).clone(),
                entry,
                is_edited: is_edited(path),
                attributes: attributes.clone(),
            });
        }
        Ok(updates)
    }
}

/// How the trees of a carry differ from each other.
struct Differences {
    in_index: Vec<Swap>,
    on_disk: Vec<Swap>,
    /// The paths that have uncommitted work on disk now, each with the entry that it builds on.
    edited_before: HashMap<RelPath, Option<TreeEntry>>,
    /// Those that will have afterwards, each with its difference from the target.
    edited_after: BTreeMap<RelPath, Swap>,
    /// For each path that changes along the route, the last tree in which it does.
    last_changed_in: BTreeMap<RelPath, Oid>,
}

impl Differences {
    fn read(
        writer: &Writer,
        carry: &Carry,
        old: &UncommittedTrees,
        new: &UncommittedTrees,
    ) -> Result<Self> {
        let target = carry.route.last().unwrap_or(carry.builds_on);
        let pair = |before, after| Change { before, after };
        let mut pairs = vec![
            pair(&old.index, &new.index),
            pair(&old.work_tree, &new.work_tree),
            pair(carry.builds_on, &old.work_tree),
            pair(target, &new.work_tree),
        ];
        pairs.extend(carry.route.windows(2).map(|step| pair(&step[0], &step[1])));
        let mut all = writer.swaps_between(&pairs)?.into_iter();
        let mut next = || all.next().unwrap_or_default();
        let mut differences = Self {
            in_index: next(),
            on_disk: next(),
            edited_before: next()
                .into_iter()
                .map(|swap| (swap.path, swap.before))
                .collect(),
            edited_after: next()
                .into_iter()
                .map(|swap| (swap.path.clone(), swap))
                .collect(),
            last_changed_in: BTreeMap::new(),
        };
        for tree in carry.route.iter().skip(1) {
            for swap in next() {
                differences.last_changed_in.insert(swap.path, tree.clone());
            }
        }
        Ok(differences)
    }

    /// Whether the file will differ from `indexed`, its entry, which stays as it is.
    fn has_unstaged_edits(&self, path: &RelPath, indexed: &IndexEntry) -> bool {
        let edited = self.edited_after.get(path);
        edited.is_some_and(|swap| swap.after.as_ref() != Some(&indexed.entry))
    }

    /// Every path whose index entry matters.
    fn paths(&self) -> Vec<RelPath> {
        let swapped = self
            .in_index
            .iter()
            .chain(&self.on_disk)
            .map(|swap| &swap.path);
        let paths: BTreeSet<_> = swapped
            .chain(self.last_changed_in.keys())
            .chain(self.edited_after.keys())
            .collect();
        paths.into_iter().cloned().collect()
    }
}
