//! Writes down what a shell command did as the steps of an operation, so that an undo can reverse it.

use std::collections::{BTreeMap, HashSet};

use super::findings::LostThings;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::write::checkout::{Checkout, checkouts};
use crate::change::write::operation::Operation;
use crate::change::write::step::{
    BranchMove, EntrySwap, FileSwap, HeadMove, HeadPlace, StageSwap, StashSwap, StopFileSwap,
};
use crate::change::write::transaction::Transaction;
use crate::conversation::ShellRun;
use crate::git::{Attributes, Comparison, Indexed, Mode, Oid, Stages, Swap, TreeEntry};
use crate::patch::{Change, Merge};
use crate::source::contents::{ContentStore, OnDisk};
use crate::source::folded;
use crate::source::snapshot::Snapshot;

/// One path on one side of the command.
#[derive(Clone)]
struct PathState {
    index: Indexed,
    disk: DiskState,
}

#[derive(Clone, PartialEq)]
enum DiskState {
    /// As a checkout of this entry gives it. `None` is no file.
    Clean(Option<TreeEntry>),
    Dirty(OnDisk),
}

struct StepMaker<'a> {
    transaction: &'a Transaction<'a>,
    run: &'a ShellRun,
    lost: HashSet<&'a RelPath>,
    operation: Operation,
    /// The files that have a dirty side, and so need their bytes in the journal.
    dirty: Vec<(RelPath, Change<DiskState>)>,
}

/// The operation that the command amounts to. Files and branches that it created are left out, so an undo leaves them.
pub(super) fn operation_of(
    transaction: &Transaction,
    run: &ShellRun,
    findings: &LostThings,
) -> Result<Operation> {
    let mut maker = StepMaker {
        transaction,
        run,
        lost: findings.files.iter().map(|found| &found.thing).collect(),
        operation: Operation::default(),
        dirty: Vec::new(),
    };
    let (before, after) = (&run.before, &run.after);
    let was_rebasing = before.is_stopped && before.branch.is_none();
    let mut has_whole_state = false;
    if !was_rebasing && !after.is_stopped {
        has_whole_state = maker.add_whole_state(before, after)?;
    } else if let Some(branch) = &after.branch
        && !after.is_stopped
        && let Some(old_tip) = before.branches.get(branch)
    {
        // A rebase has ended. An undo goes back to before it began, since it cannot be made to wait again.
        let clean_at = |tip: Option<&Oid>| Snapshot {
            head: tip.cloned(),
            branch: Some(branch.clone()),
            ..Snapshot::default()
        };
        maker.add_whole_state(&clean_at(Some(old_tip)), &clean_at(after.head.as_ref()))?;
    }
    if !has_whole_state {
        maker.add_lost_files()?;
    }
    maker.add_dirty_files()?;
    maker.add_branches_and_stashes(findings);
    Ok(maker.operation)
}

impl StepMaker<'_> {
    /// Adds the changes of the index, the files and HEAD. Returns false, with nothing added, if some are outside the root.
    fn add_whole_state(&mut self, before: &Snapshot, after: &Snapshot) -> Result<bool> {
        let Some(mut heads) = self.head_entries(before, after)? else {
            return Ok(false);
        };
        for (path, file) in before.files.iter().chain(&after.files) {
            heads.entry(path.clone()).or_insert(Change {
                before: file.head.clone(),
                after: file.head.clone(),
            });
        }
        let lost_folders: HashSet<_> = self
            .lost
            .iter()
            .flat_map(|path| path.and_folders())
            .collect();
        let mut stop = None;
        for (path, head) in heads {
            let old = PathState::of(before, &path, head.before);
            let new = PathState::of(after, &path, head.after);
            if old.index != new.index {
                self.add_index_step(&path, &old.index, &new.index, &mut stop)?;
            }
            // In a long command, a person or another agent may have made this edit.
            let is_edit = matches!(new.disk, DiskState::Dirty(OnDisk::Stored { .. }));
            let is_new = is_edit && old.disk.is_absent();
            let is_anyones = is_edit && !self.run.is_sure && !self.lost.contains(&path);
            // A new file has to go if it has taken the place of a lost folder, or its folder that of a lost file.
            let is_in_the_way = lost_folders.contains(&path)
                || path.and_folders().any(|folder| self.lost.contains(&folder));
            let is_left = (is_new || is_anyones) && !is_in_the_way;
            if !is_left && !before.hides(&path) && !after.hides(&path) {
                self.add_file(path, old.disk, new.disk);
            }
        }
        for (name, content) in &before.stop_files {
            self.operation.add(StopFileSwap {
                name: name.clone(),
                before: Some(content.clone()),
                after: None,
            });
        }
        self.add_head(before, after);
        Ok(true)
    }

    /// The paths in which the two HEADs differ, with their entries. `None` if one is outside the root.
    fn head_entries(
        &self,
        before: &Snapshot,
        after: &Snapshot,
    ) -> Result<Option<BTreeMap<RelPath, Change<Option<TreeEntry>>>>> {
        let repo = &self.transaction.writer;
        let mut entries = BTreeMap::new();
        if before.head == after.head {
            return Ok(Some(entries));
        }
        let tree = |side: &Snapshot| side.head.clone().unwrap_or_else(|| repo.empty_tree());
        let comparison = Comparison::Trees {
            old: tree(before),
            new: tree(after),
        };
        for swap in repo.swaps(&comparison)? {
            let Some(path) = repo.root_path(swap.path.as_bytes()) else {
                return Ok(None);
            };
            let (before, after) = (swap.before, swap.after);
            entries.insert(path, Change { before, after });
        }
        Ok(Some(entries))
    }

    /// `stop` caches what identifies git's present stop.
    fn add_index_step(
        &mut self,
        path: &RelPath,
        before: &Indexed,
        after: &Indexed,
        stop: &mut Option<String>,
    ) -> Result<()> {
        let is_unmerged = |side: &Indexed| matches!(side, Indexed::Unmerged { .. });
        if is_unmerged(before) || is_unmerged(after) {
            let during = match stop {
                Some(known) => known.clone(),
                None => stop
                    .insert(self.transaction.writer.merge_identity()?)
                    .clone(),
            };
            self.operation.add(StageSwap {
                path: path.clone(),
                before: stages(before),
                after: stages(after),
                during,
            });
            return Ok(());
        }
        let entry = |side: &Indexed| match side {
            Indexed::Entry(entry) => Some(entry.clone()),
            _ => None,
        };
        if (before, after) != (&Indexed::Absent, &Indexed::IntentToAdd) {
            self.operation.add(EntrySwap {
                swap: Swap {
                    path: path.clone(),
                    before: entry(before),
                    after: entry(after),
                },
                is_intent_to_add: [before, after].contains(&&Indexed::IntentToAdd),
                is_sparse: false,
            });
        }
        Ok(())
    }

    /// Adds the lost files alone, where the index cannot be put back.
    fn add_lost_files(&mut self) -> Result<()> {
        let (before, after) = (&self.run.before, &self.run.after);
        let repo = &self.transaction.writer;
        let mut head = after
            .head
            .as_ref()
            .map(|head| repo.tree(head))
            .transpose()?;
        let mut stop = None;
        for path in self.lost.clone() {
            let entry = match &mut head {
                Some(tree) => tree.entry(path)?,
                None => None,
            };
            let old = PathState::of(before, path, None);
            let new = PathState::of(after, path, entry);
            // Even where the stages are the same, this step shows an undo that the conflict is still that one.
            let is_unmerged = |side: &PathState| matches!(side.index, Indexed::Unmerged { .. });
            if before.is_stopped
                && after.is_stopped
                && before.head == after.head
                && (is_unmerged(&old) || is_unmerged(&new))
            {
                self.add_index_step(path, &old.index, &new.index, &mut stop)?;
            }
            self.operation.clean_files.retain(|swap| swap.path != *path);
            self.add_file(path.clone(), old.disk, new.disk);
        }
        Ok(())
    }

    fn add_file(&mut self, path: RelPath, before: DiskState, after: DiskState) {
        if before == after || !before.is_known() || !after.is_known() {
            return;
        }
        match (before, after) {
            (DiskState::Clean(before), DiskState::Clean(after)) => {
                self.operation.clean_files.push(Swap {
                    path,
                    before,
                    after,
                });
            }
            (before, after) => self.dirty.push((path, Change { before, after })),
        }
    }

    /// Turns the files that have a dirty side into steps.
    fn add_dirty_files(&mut self) -> Result<()> {
        let Transaction { writer, root, .. } = self.transaction;
        let store = ContentStore::of(writer);
        let mut steps = Vec::new();
        let mut clean_sides = Vec::new();
        // Where case is ignored, a file that is checked out as `Readme` is found at a lost `README` too.
        let mut checked_out_anew = HashSet::new();
        for swap in &self.operation.clean_files {
            if swap.before.is_none() {
                checked_out_anew.insert(folded(swap.path.as_bytes()));
            }
        }
        for (path, sides) in &self.dirty {
            let bytes = |side: &DiskState| match side {
                DiskState::Dirty(disk) => store.read(disk),
                DiskState::Clean(_) => Ok(None),
            };
            let step = FileSwap {
                path: path.clone(),
                before: bytes(&sides.before)?,
                after: bytes(&sides.after)?,
            };
            let now = root.raw(path)?;
            // It was only committed, or has become ignored.
            let is_respelled =
                checked_out_anew.contains(&folded(path.as_bytes())) && root.ignores_case();
            if step.before.is_some() && step.before == now && step.after.is_none() && !is_respelled
            {
                continue;
            }
            let entry = sides.before.entry().or(sides.after.entry());
            clean_sides.push((path, entry, now));
            steps.push(step);
        }
        let wanted = clean_sides.iter().map(|(path, entry, now)| Checkout {
            path,
            entry: *entry,
            replaces: now.as_ref(),
        });
        let checked_out = checkouts(writer, &wanted.collect::<Vec<_>>(), Attributes::OnDisk)?;
        for (mut step, clean) in steps.into_iter().zip(checked_out) {
            if step.before.is_some() {
                step.after = step.after.or(clean);
            } else {
                step.before = clean;
            }
            if step.before != step.after {
                self.operation.add(step);
            }
        }
        Ok(())
    }

    /// Adds which branch is checked out, and the moves of the one that is left and the one that is joined.
    fn add_head(&mut self, before: &Snapshot, after: &Snapshot) {
        if before.branch == after.branch {
            if before.head != after.head {
                self.operation.add(BranchMove {
                    name: before.branch.clone().unwrap_or_else(|| "HEAD".to_owned()),
                    before: before.head.clone(),
                    after: after.head.clone(),
                    checked_out: true,
                });
            }
            return;
        }
        let step = HeadMove {
            before: self.place_of(before),
            after: self.place_of(after),
        };
        self.operation.add(step);
    }

    /// Where HEAD is on one side. If the command moved that branch, this adds the move.
    fn place_of(&mut self, side: &Snapshot) -> HeadPlace {
        let name = side.branch.clone().unwrap_or_else(|| "HEAD".to_owned());
        let old = self.run.before.branches.get(&name);
        let new = self.run.after.branches.get(&name);
        if old.is_some() && old != new {
            self.operation.add(BranchMove {
                name: name.clone(),
                before: old.cloned(),
                after: new.cloned(),
                checked_out: false,
            });
            return HeadPlace::MovedBranch { name };
        }
        match &side.head {
            Some(tip) => HeadPlace::unmoved(name, tip.clone()),
            None => HeadPlace::MovedBranch { name },
        }
    }

    fn add_branches_and_stashes(&mut self, findings: &LostThings) {
        let (before, after) = (&self.run.before, &self.run.after);
        for tip in findings.tips.iter().map(|found| &found.thing) {
            let is_added = self
                .operation
                .all::<BranchMove>()
                .any(|step| step.name == tip.name);
            // The branch that is checked out moves only together with the index.
            let is_current = tip.name == "HEAD" || after.branch.as_ref() == Some(&tip.name);
            if !is_added && !is_current {
                self.operation.add(BranchMove {
                    name: tip.name.clone(),
                    before: Some(tip.commit.clone()),
                    after: after.branches.get(&tip.name).cloned(),
                    checked_out: false,
                });
            }
        }
        // A popped stash comes back too, since the undo takes its changes out of the files.
        for (older, stash) in before.stashes.iter().rev().enumerate() {
            let is_dropped = findings.stashes.iter().any(|found| found.thing == *stash);
            let is_popped = self.run.command.contains("stash") && !after.stashes.contains(stash);
            if is_dropped || is_popped {
                self.operation.add(StashSwap {
                    commit: stash.oid.clone(),
                    message: stash.message.clone(),
                    older,
                    is_added: false,
                });
            }
        }
    }
}

impl PathState {
    /// `head` is HEAD's entry on that side.
    fn of(snapshot: &Snapshot, path: &RelPath, head: Option<TreeEntry>) -> Self {
        let Some(file) = snapshot.files.get(path) else {
            let head = head.filter(|entry| entry.mode != Mode::Tree);
            return Self {
                index: head.clone().map_or(Indexed::Absent, Indexed::Entry),
                disk: DiskState::Clean(head),
            };
        };
        let disk = match &file.disk {
            OnDisk::Absent => DiskState::Clean(None),
            disk => DiskState::Dirty(disk.clone()),
        };
        let index = file.index.clone();
        Self { index, disk }
    }
}

impl DiskState {
    fn is_absent(&self) -> bool {
        *self == Self::Clean(None)
    }

    /// Whether its bytes can be had.
    fn is_known(&self) -> bool {
        match self {
            Self::Clean(entry) => entry
                .as_ref()
                .is_none_or(|entry| entry.mode != Mode::Submodule),
            Self::Dirty(disk) => disk.digest().is_some(),
        }
    }

    fn entry(&self) -> Option<&TreeEntry> {
        match self {
            Self::Clean(entry) => entry.as_ref(),
            Self::Dirty(_) => None,
        }
    }
}

fn stages(index: &Indexed) -> Stages {
    match index.clone() {
        Indexed::Absent | Indexed::IntentToAdd => Stages::default(),
        Indexed::Entry(entry) => Stages::settled(Some(entry)),
        Indexed::Unmerged {
            base,
            current,
            incoming,
        } => Stages {
            merged: None,
            unmerged: Merge {
                base,
                current,
                incoming,
            },
        },
    }
}
