//! Checks an operation's steps against the repository: is each thing still in the step's state before?

use std::collections::{BTreeMap, HashSet};

use super::operation::Operation;
use super::respelling::FilesOfSteps;
use super::step::{
    EntrySwap, HeadMove, HeadPlace, OperationStep, StageSwap, StepTarget, StopFileSwap,
};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::{changed_meanwhile, in_the_way, not_writable};
use crate::git::{IndexEntry, Repo, Stages};
use crate::source::Root;

/// Why a step cannot be applied.
#[derive(PartialEq)]
pub(crate) enum Mismatch {
    /// This is not in the step's state before.
    Changed(StepTarget),
    /// The step was made during a merge or rebase, and git is no longer stopped at that conflict.
    StopHasEnded,
}

/// How an operation stands against the repository as it is now.
pub(crate) struct Standing {
    /// One for each step, in order. A step with none is *due*: it can be applied.
    mismatches: Vec<Option<Mismatch>>,
}

impl Standing {
    pub fn of(repo: &Repo, root: &Root, operation: &Operation) -> Result<Self> {
        let checker = Checker::new(repo, root, operation)?;
        let mismatches = operation.steps.iter().map(|step| checker.mismatch(step));
        Ok(Self {
            mismatches: mismatches.collect::<Result<_>>()?,
        })
    }

    /// The first, unless git has left its stop: that is then why the files have changed too.
    pub fn chief_mismatch(&self) -> Option<&Mismatch> {
        let all = self.mismatches.iter().flatten();
        all.min_by_key(|mismatch| **mismatch != Mismatch::StopHasEnded)
    }

    pub(super) fn is_due(&self, position: usize) -> bool {
        self.mismatches[position].is_none()
    }

    /// A copy of `operation` with only the steps at the positions that are due.
    pub(super) fn due_part(&self, operation: &Operation) -> Operation {
        let mut part = operation.clone();
        let mut mismatches = self.mismatches.iter();
        part.steps
            .retain(|_| mismatches.next().is_some_and(Option::is_none));
        part
    }
}

/// Holds what many steps need and one git process can read.
struct Checker<'a> {
    repo: &'a Repo,
    root: &'a Root,
    files: FilesOfSteps<'a>,
    entries: BTreeMap<RelPath, IndexEntry>,
    stages: BTreeMap<RelPath, Stages>,
    /// Identifies the conflict that git is stopped at. Read only if a step depends on it.
    stop: Option<String>,
}

impl<'a> Checker<'a> {
    fn new(repo: &'a Repo, root: &'a Root, operation: &Operation) -> Result<Self> {
        let mut checker = Self {
            repo,
            root,
            files: FilesOfSteps::new(root, operation),
            entries: entries_near(repo, operation)?,
            stages: BTreeMap::new(),
            stop: None,
        };
        let unmerged = operation.all::<StageSwap>().map(|swap| swap.path.clone());
        let unmerged: Vec<_> = unmerged.collect();
        if !unmerged.is_empty() {
            checker.stages = repo.stages(&unmerged)?;
        }
        // An operation that begins or ends a stop has steps for git's files of it, and those are checked instead.
        if !unmerged.is_empty() && !operation.has::<StopFileSwap>() {
            checker.stop = Some(repo.merge_identity()?);
        }
        Ok(checker)
    }

    fn mismatch(&self, step: &OperationStep) -> Result<Option<Mismatch>> {
        let repo = self.repo;
        let is_due = match step {
            OperationStep::Entry(step) => is_as_before(repo, step, &self.entries),
            OperationStep::Stages(step)
                if self.stop.as_ref().is_some_and(|now| *now != step.during) =>
            {
                return Ok(Some(Mismatch::StopHasEnded));
            }
            OperationStep::Stages(step) => {
                self.stages.get(&step.path).cloned().unwrap_or_default() == step.before
            }
            OperationStep::File(step) => self.files.read(step)? == step.before,
            OperationStep::EmptyFolder(step) => {
                // A submodule that has been checked out since is no reason to refuse the rest.
                let has_folder = self.root.has(&step.path) && self.root.raw(&step.path)?.is_none();
                has_folder != step.is_added || self.root.has(&step.path.join(&RelPath::new(".git")))
            }
            OperationStep::Branch(step) => repo.find_commit(&step.name)? == step.before,
            OperationStep::Head(step) => return self.head_mismatch(step),
            OperationStep::StopFile(step) => {
                let mut files = repo.operation_files()?.into_iter();
                let file = files.find(|(name, _)| *name == step.name);
                file.map(|(_, content)| content) == step.before
            }
            OperationStep::Stash(step) => {
                let entries = repo.stash_entries()?;
                entries.iter().any(|entry| entry.to == step.commit) != step.is_added
            }
            OperationStep::Upstream(step) => repo.upstream_of(&step.branch)? == step.before,
            OperationStep::Checkpoint(step) => {
                let stored = std::fs::read(repo.own_folder().join(&step.file)).ok();
                stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) == step.before
            }
        };
        if is_due {
            return Ok(None);
        }
        Ok(Some(Mismatch::Changed(step.target())))
    }

    fn head_mismatch(&self, step: &HeadMove) -> Result<Option<Mismatch>> {
        let current = self.repo.current_ref()?;
        let is_there = match &step.before {
            HeadPlace::Detached { tip } => {
                current == "HEAD" && self.repo.head()?.as_ref() == Some(tip)
            }
            branch => current == branch.name(),
        };
        if !is_there {
            return Ok(Some(Mismatch::Changed(StepTarget::Head)));
        }
        for place in [&step.before, &step.after] {
            if let HeadPlace::Branch { name, tip } = place
                && self.repo.find_commit(name)?.as_ref() != Some(tip)
            {
                return Ok(Some(Mismatch::Changed(StepTarget::Branch(name.clone()))));
            }
        }
        Ok(None)
    }
}

/// The index entries that the operation's swaps meet. If one adds a file, that is all: any may be in its way.
fn entries_near(repo: &Repo, operation: &Operation) -> Result<BTreeMap<RelPath, IndexEntry>> {
    let swaps = operation.index_swaps();
    if swaps.is_empty() {
        return Ok(BTreeMap::new());
    }
    if swaps.iter().any(|swap| swap.before.is_none()) {
        return repo.index_entries(&[]);
    }
    let paths: Vec<_> = swaps.into_iter().map(|swap| swap.path).collect();
    repo.index_entries(&paths)
}

/// Whether the index, of which `entries` were read, has the step's entry before.
pub(super) fn is_as_before(
    repo: &Repo,
    step: &EntrySwap,
    entries: &BTreeMap<RelPath, IndexEntry>,
) -> bool {
    let found = entries.get(&step.swap.path).map(|found| &found.entry);
    match (found, &step.swap.before) {
        (Some(found), None) => step.is_intent_to_add && found.oid == repo.empty_blob(),
        (found, before) => found == before.as_ref(),
    }
}

/// Refuses the swaps of index entries that `git apply` would wrongly let through.
pub(super) fn check_index(repo: &Repo, root: &Root, operation: &Operation) -> Result<()> {
    let entries = entries_near(repo, operation)?;
    let removed: HashSet<_> = operation
        .all::<EntrySwap>()
        .filter(|step| step.swap.after.is_none())
        .map(|step| &step.swap.path)
        .collect();
    let mut new_on_disk = Vec::new();
    for step in operation.all::<EntrySwap>() {
        let path = &step.swap.path;
        if let Some(hold) = entries.get(path).and_then(|found| found.hold)
            && !step.is_sparse
        {
            return Err(not_writable(path, hold));
        }
        if !is_as_before(repo, step, &entries) {
            return Err(changed_meanwhile(path));
        }
        if step.swap.before.is_some() {
            continue;
        }
        if let Some(other) = clashes(path, &entries).find(|other| !removed.contains(other)) {
            return Err(in_the_way(&other));
        }
        if root.has(path) {
            new_on_disk.push(path.clone());
        }
    }
    if repo.any_outside_sparse_checkout(&new_on_disk)? {
        return Err(ErrorKind::Conflict.error(
            "A selected new file is outside the sparse checkout.",
            "Add its folder with `git sparse-checkout add`.",
        ));
    }
    Ok(())
}

/// The entries that cannot share an index with a file at `path`: those at its folders, and those below it.
fn clashes(
    path: &RelPath,
    entries: &BTreeMap<RelPath, IndexEntry>,
) -> impl Iterator<Item = RelPath> {
    let folders = path.and_folders().skip(1);
    let above = folders.filter(|folder| entries.contains_key(folder));
    let as_folder = RelPath::new([path.as_bytes(), b"/"].concat());
    let following = entries.range(as_folder..).map(|(other, _)| other.clone());
    above.chain(following.take_while(|other| other.is_within(path)))
}
