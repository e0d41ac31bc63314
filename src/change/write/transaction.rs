//! Carries an operation out: all of it or none, journalled first, and put right by the next write if it is cut short.

use std::collections::{BTreeMap, HashSet};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::journal::Journal;
use super::operation::{BranchMove, Operation, Switch};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::{changed_meanwhile, in_the_way, moved_meanwhile, not_writable};
use crate::git::{Attempt, IndexEntry, Mode, Swap, TreeEntry, Writer, locked, short_name};
use crate::source::Root;

const LOCK_WAIT: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(25);

pub(crate) struct Transaction<'a> {
    pub writer: Writer,
    pub root: &'a Root,
    pub journal: Journal,
}

/// What a [`Standing`] calls the merge or rebase that git is stopped at.
pub(crate) const STOP: &str = "What git is stopped at";

/// How an operation stands against what is there now.
pub(crate) struct Standing {
    /// Its parts that are as it found them.
    pub due: Operation,

    /// The first part that is not as it found it.
    pub other: Option<String>,
}

impl<'a> Transaction<'a> {
    pub fn new(writer: Writer, root: &'a Root) -> Self {
        Self {
            journal: Journal::new(&writer),
            writer,
            root,
        }
    }

    /// From here on, cancelling the call stops nothing.
    pub fn committed(&self) -> Self {
        Self::new(self.writer.committed(), self.root)
    }

    pub fn perform(&self, mut operation: Operation) -> Result<u64> {
        let number = self.prepare(&mut operation)?;
        self.committed()
            .complete(number, &operation, &operation)
            .map(|()| number)
    }

    /// Checks the operation against the index, and journals it as pending.
    pub fn prepare(&self, operation: &mut Operation) -> Result<u64> {
        self.writer.control().report("Writing");
        // The copies are made while the index is read.
        let (checked, pack) = thread::scope(|scope| {
            let pack = scope.spawn(|| pack(&self.writer, operation));
            (self.check_index(operation), pack.join())
        });
        checked?;
        operation.pack = pack.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        operation.heading.time = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_secs());
        let number = self.journal.next_number();
        self.writer.control().check()?;
        self.journal.begin(number, operation).map(|()| number)
    }

    /// Makes the changes of a pending operation that are still `due`. If one fails, takes back all the others.
    pub fn complete(&self, number: u64, operation: &Operation, due: &Operation) -> Result<()> {
        if let Err(error) = self.advance(due) {
            let back = self
                .standing(operation.clone().reversed())
                .and_then(|standing| self.advance(&standing.due));
            if back.is_ok() {
                self.journal.abandon(number);
            }
            return Err(error);
        }
        self.journal.finish(number);
        Ok(())
    }

    /// The entries that the operation's swaps meet. Any file may be in the way of a new one.
    pub fn entries(&self, swaps: &[Swap]) -> Result<BTreeMap<RelPath, IndexEntry>> {
        if swaps.is_empty() {
            return Ok(BTreeMap::new());
        }
        let paths: Vec<_> = swaps.iter().map(|swap| swap.path.clone()).collect();
        self.writer
            .index_entries(if swaps.iter().any(|swap| swap.before.is_none()) {
                &[]
            } else {
                &paths
            })
    }

    /// Whether `found` is the entry `expected` at the path of a swap.
    pub fn is_entry(
        &self,
        found: Option<&IndexEntry>,
        expected: Option<&TreeEntry>,
        is_intent: bool,
    ) -> bool {
        let found = found.map(|found| &found.entry);
        found == expected
            || (is_intent
                && expected.is_none()
                && found.is_some_and(|entry| entry.oid == self.writer.empty_blob()))
    }

    /// Refuses what `git apply` would not notice.
    fn check_index(&self, operation: &Operation) -> Result<()> {
        let (entries, intents) = (
            self.entries(&operation.index)?,
            operation.intents.iter().collect::<HashSet<_>>(),
        );
        let removed: HashSet<_> = operation
            .index
            .iter()
            .filter(|swap| swap.after.is_none())
            .map(|swap| &swap.path)
            .collect();
        let (sparse, mut new) = (operation.sparse.iter().collect::<HashSet<_>>(), Vec::new());
        for Swap { path, before, .. } in &operation.index {
            if let Some(hold) = entries.get(path).and_then(|found| found.hold)
                && !sparse.contains(path)
            {
                return Err(not_writable(path, hold));
            }
            if !self.is_entry(entries.get(path), before.as_ref(), intents.contains(path)) {
                return Err(changed_meanwhile(path));
            }
            if before.is_none() {
                let below = entries
                    .range(RelPath::new([path.as_bytes(), b"/"].concat())..)
                    .map(|(other, _)| other.clone());
                let above = path
                    .and_folders()
                    .skip(1)
                    .filter(|folder| entries.contains_key(folder));
                if let Some(other) = above
                    .chain(below.take_while(|other| other.is_within(path)))
                    .find(|other| !removed.contains(other))
                {
                    return Err(in_the_way(&other));
                }
                new.extend(self.root.has(path).then(|| path.clone()));
            }
        }
        if self.writer.any_outside_sparse_checkout(&new)? {
            let hint = "Add its folder with `git sparse-checkout add`.";
            return Err(ErrorKind::Conflict
                .error("A selected new file is outside the sparse checkout.", hint));
        }
        Ok(())
    }

    pub fn standing(&self, mut operation: Operation) -> Result<Standing> {
        let mut other = None;
        let mut note = |name: String, is_due: bool| {
            other = other.take().or((!is_due).then_some(name));
            is_due
        };
        let (entries, intents) = (
            self.entries(&operation.index)?,
            operation.intents.iter().collect::<HashSet<_>>(),
        );
        operation.index.retain(|swap| {
            let is_due = self.is_entry(
                entries.get(&swap.path),
                swap.before.as_ref(),
                intents.contains(&swap.path),
            );
            note(format!("The index's {}", swap.path), is_due)
        });
        if !operation.conflicts.is_empty() {
            let paths: Vec<_> = operation
                .conflicts
                .iter()
                .map(|swap| swap.path.clone())
                .collect();
            let (stages, now) = (self.writer.stages(&paths)?, self.writer.merge_identity()?);
            operation.conflicts.retain(|swap| {
                let is_due = stages.get(&swap.path).cloned().unwrap_or_default() == swap.before;
                note(STOP.to_owned(), swap.during == now)
                    && note(format!("The index's {}", swap.path), is_due)
            });
        }
        for swap in std::mem::take(&mut operation.files) {
            let found = self.root.raw(&swap.path)?;
            if note(swap.path.to_string(), found == swap.before) {
                operation.files.push(swap);
            }
        }
        if let Some(branch) = &operation.branch {
            let tip = self.writer.find_commit(&branch.name)?;
            if !note(short_name(&branch.name).to_owned(), tip == branch.before) {
                (operation.branch, operation.merge) = (None, Vec::new());
            }
        }
        for branch in std::mem::take(&mut operation.others) {
            if note(
                short_name(&branch.name).to_owned(),
                self.writer.find_commit(&branch.name)? == branch.before,
            ) {
                operation.others.push(branch);
            }
        }
        if let Some(switch) = operation.switch.take() {
            let start = if switch.back {
                &switch.to
            } else {
                &switch.from
            };
            let is_detached = switch.back && switch.from == "HEAD";
            let has_stayed =
                is_detached || self.writer.find_commit(&switch.from)?.as_ref() == Some(&switch.at);
            let is_due = note(
                "The branch that is checked out".to_owned(),
                self.writer.current_ref()? == *start,
            ) && note(short_name(&switch.from).to_owned(), has_stayed);
            operation.switch = is_due.then_some(switch);
        }
        Ok(Standing {
            due: operation,
            other,
        })
    }

    /// Changes each part from its state before to its state after. The part most likely to be refused goes first.
    pub(super) fn advance(&self, operation: &Operation) -> Result<()> {
        if !operation.index.is_empty() {
            self.swap(operation)?;
        }
        if !operation.sparse.is_empty() {
            waiting("the index", || {
                self.writer.leave_out_of_checkout(&operation.sparse)
            })?;
        }
        // HEAD leaves a branch before that goes, and joins one only when all else is done.
        self.switch(operation.switch.as_ref().filter(|switch| switch.back))?;
        for branch in operation.branch.iter().chain(&operation.others) {
            self.move_branch(branch, &operation.heading.summary)?;
        }
        for file in &operation.merge {
            self.writer
                .put_operation_file(&file.name, file.after.as_deref());
        }
        // Removals go first, since a file may take the place of a folder.
        let (removals, others): (Vec<_>, Vec<_>) = operation
            .files
            .iter()
            .partition(|swap| swap.after.is_none());
        for swap in removals.into_iter().chain(others) {
            if self.root.raw(&swap.path)? != swap.before {
                return Err(changed_meanwhile(&swap.path));
            }
            self.root.put_raw(&swap.path, swap.after.as_ref())?;
        }
        let staged = operation.index.iter().filter(|swap| swap.after.is_some());
        self.writer
            .refresh(&staged.map(|swap| swap.path.clone()).collect::<Vec<_>>());
        // Last, so that a file with markers is never taken for settled.
        if !operation.conflicts.is_empty() {
            let conflicts = || operation.conflicts.iter();
            waiting("the index", || {
                self.writer
                    .set_stages(conflicts().map(|swap| (&swap.path, &swap.after)))
            })?;
            self.writer.refresh(
                &conflicts()
                    .filter(|swap| swap.after[0].is_some())
                    .map(|swap| swap.path.clone())
                    .collect::<Vec<_>>(),
            );
        }
        self.switch(operation.switch.as_ref().filter(|switch| !switch.back))
    }

    fn switch(&self, switch: Option<&Switch>) -> Result<()> {
        let Some(Switch { from, at, to, back }) = switch else {
            return Ok(());
        };
        let from = if from == "HEAD" { at.as_str() } else { from };
        let [from, to] = if *back { [to, from] } else { [from, to] };
        waiting("HEAD", || self.writer.point_head(from, to))
    }

    fn swap(&self, operation: &Operation) -> Result<()> {
        let swapped = waiting("the index", || self.writer.swap(&operation.index));
        if swapped
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Git)
        {
            self.check_index(operation)?;
        }
        swapped?;
        let intents: HashSet<_> = operation.intents.iter().collect();
        let marked = operation.index.iter().filter(|swap| {
            swap.after.is_none() && intents.contains(&swap.path) && self.root.has(&swap.path)
        });
        self.writer
            .intend_to_add(&marked.map(|swap| swap.path.clone()).collect::<Vec<_>>());
        Ok(())
    }

    pub fn move_branch(&self, branch: &BranchMove, summary: &str) -> Result<()> {
        let BranchMove {
            name,
            before,
            after,
            ..
        } = branch;
        let reason = format!("morsel: {summary}");
        let result = waiting(name, || {
            self.writer
                .move_ref(name, before.as_ref(), after.as_ref(), &reason)
        });
        if result.is_err() && self.writer.find_commit(name)? != *before {
            return Err(moved_meanwhile(name));
        }
        result
    }

    /// Waits until nobody holds the index, so that hooks do not run for a commit that cannot land.
    pub fn await_index(&self) -> Result<()> {
        waiting("the index", || Ok(self.writer.try_index()))
    }
}

fn waiting(what: &str, mut attempt: impl FnMut() -> Result<Attempt>) -> Result<()> {
    let start = Instant::now();
    while let Attempt::Locked(lock) = attempt()? {
        if start.elapsed() >= LOCK_WAIT {
            return Err(locked(what, &lock));
        }
        thread::sleep(LOCK_POLL);
    }
    Ok(())
}

/// What an undo will need, and `git gc` may by then have pruned.
pub(crate) fn pack(writer: &Writer, operation: &Operation) -> Result<Vec<u8>> {
    let blobs = operation
        .index
        .iter()
        .filter_map(|swap| swap.before.as_ref())
        .chain(
            operation
                .conflicts
                .iter()
                .flat_map(|swap| swap.before.iter().flatten()),
        )
        .filter(|entry| entry.mode != Mode::Submodule);
    let mut wanted: Vec<_> = blobs.map(|entry| &entry.oid).collect();
    let known = match &operation.branch {
        None => None,
        Some(BranchMove {
            committing: Some(_),
            ..
        }) => return Ok(Vec::new()),
        Some(BranchMove {
            after: None,
            checked_out: false,
            ..
        }) => match &operation.switch {
            Some(switch) => Some(switch.at.clone()),
            None => writer.head()?,
        },
        Some(branch) => branch.after.clone(),
    };
    wanted.extend(
        operation
            .branch
            .iter()
            .chain(&operation.others)
            .flat_map(|branch| &branch.before),
    );
    wanted.retain(|oid| !operation.reachable.contains(oid));
    writer.pack(&wanted, known.as_ref())
}
