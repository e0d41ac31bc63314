//! The journal: a folder with one file for each operation, outside git's objects and refs.
//!
//! Anyone may read it. Only a transaction writes it.

mod format;
mod released;
mod stored;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use self::format::Unreadable;
use super::operation::{Operation, OperationInfo, Successor, UndoLink};
use crate::base::error::{Error, ErrorKind, Result};
use crate::git::{Repo, Writer};

const MAX_OPERATIONS: usize = 500;
const MAX_BYTES: u64 = 2 << 30;

/// How far an operation has got. The ending of its file's name says so, and a rename changes it in one step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryState {
    /// From before its first change until after its last.
    Pending,
    /// It failed, and so did rolling it back.
    Failed,
    Done,
}

impl EntryState {
    const ALL: [Self; 3] = [Self::Done, Self::Pending, Self::Failed];

    fn ending(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Failed => "failed",
            Self::Done => "op",
        }
    }
}

/// An operation that is pending or has failed.
#[derive(Clone, Copy)]
pub(super) struct Unfinished {
    pub number: u64,
    pub state: EntryState,
}

/// A finished operation, without its steps.
pub(crate) struct LoggedOperation {
    pub number: u64,
    /// An error if the entry is damaged, or from a newer morsel.
    pub info: Result<OperationInfo>,
    /// Whether a later operation has taken it back, and none has redone it.
    pub is_undone: bool,
}

pub(crate) struct Journal {
    repo: Repo,
    folder: PathBuf,
}

impl Journal {
    pub fn new(repo: &Repo) -> Self {
        Self {
            repo: repo.clone(),
            folder: repo.own_folder().join("journal"),
        }
    }

    /// The number of the latest finished operation, or 0.
    pub fn last_number(&self) -> u64 {
        let done = self.numbers(EntryState::Done);
        done.first().copied().unwrap_or(0)
    }

    /// The finished operations, the newest first. Each entry's first line is read when the iterator gets to it.
    pub fn log(&self) -> impl Iterator<Item = LoggedOperation> {
        // For each chain of undos and redos, whether its latest link left the change in place.
        let mut in_place = HashMap::new();
        let numbers = self.numbers(EntryState::Done).into_iter();
        numbers.map(move |number| {
            let info = self.info(number);
            let mut is_undone = false;
            if let Ok(info) = &info {
                let UndoLink { origin, redoes } = info.effect(number);
                is_undone = *in_place.entry(origin).or_insert(redoes) != redoes;
            }
            LoggedOperation {
                number,
                info,
                is_undone,
            }
        })
    }

    /// Each commit that an operation still in effect replaced, with a commit that took its place. That one may have
    /// been replaced in turn, and a commit that was split has several.
    pub fn successors(&self) -> Vec<Successor> {
        let in_effect = self.log().filter(|logged| !logged.is_undone);
        let infos = in_effect.flat_map(|logged| logged.info);
        infos.flat_map(|info| info.successors).collect()
    }

    pub fn info(&self, number: u64) -> Result<OperationInfo> {
        let read = || format::read_info(self.open(number)?);
        read().map_err(|cause| self.unreadable(number, cause))
    }

    pub fn read(&self, number: u64) -> Result<Operation> {
        let read = || format::read(self.open(number)?, &self.repo);
        read().map_err(|cause| self.unreadable(number, cause))
    }

    pub fn path(&self, number: u64, state: EntryState) -> PathBuf {
        self.folder.join(format!("{number}.{}", state.ending()))
    }

    pub(super) fn unfinished(&self) -> Option<Unfinished> {
        for state in [EntryState::Pending, EntryState::Failed] {
            if let Some(number) = self.numbers(state).pop() {
                return Some(Unfinished { number, state });
            }
        }
        None
    }

    /// Stores an operation as pending, in place of any unfinished one of that number.
    pub(super) fn put_pending(
        &self,
        writer: &Writer,
        number: u64,
        operation: &Operation,
    ) -> Result<()> {
        let path = self.path(number, EntryState::Pending);
        writer
            .put_own_file_with(&path, |file| format::write(file, &self.repo, operation))
            .map_err(|cause| Error::io("write the undo journal", &cause))?;
        _ = fs::remove_file(self.path(number, EntryState::Failed));
        Ok(())
    }

    /// Marks an operation as done, and drops the oldest beyond the limits. If that fails, the next write does it.
    pub(super) fn finish(&self, number: u64) {
        for state in [EntryState::Failed, EntryState::Pending] {
            _ = fs::rename(
                self.path(number, state),
                self.path(number, EntryState::Done),
            );
        }
        let mut bytes = 0;
        for (newer, number) in self.numbers(EntryState::Done).into_iter().enumerate() {
            let path = self.path(number, EntryState::Done);
            bytes += fs::metadata(&path).map_or(0, |metadata| metadata.len());
            if newer >= MAX_OPERATIONS || (newer > 0 && bytes > MAX_BYTES) {
                _ = fs::remove_file(path);
            }
        }
    }

    /// Tells the next write to roll a pending operation back, rather than to finish it.
    pub(super) fn mark_failed(&self, number: u64) {
        let pending = self.path(number, EntryState::Pending);
        _ = fs::rename(pending, self.path(number, EntryState::Failed));
    }

    /// Forgets an unfinished operation that has left nothing changed.
    pub(super) fn abandon(&self, number: u64) {
        for state in [EntryState::Pending, EntryState::Failed] {
            _ = fs::remove_file(self.path(number, state));
        }
    }

    /// The operations in one state, the newest first.
    fn numbers(&self, state: EntryState) -> Vec<u64> {
        let ending = format!(".{}", state.ending());
        let mut numbers = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let stem = name.to_str().and_then(|name| name.strip_suffix(&ending));
            numbers.extend(stem.and_then(|stem| stem.parse::<u64>().ok()));
        }
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers
    }

    fn open(&self, number: u64) -> io::Result<File> {
        for state in EntryState::ALL {
            match File::open(self.path(number, state)) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                opened => return opened,
            }
        }
        Err(io::ErrorKind::NotFound.into())
    }

    fn unreadable(&self, number: u64, cause: Unreadable) -> Error {
        match cause {
            Unreadable::Newer => ErrorKind::Unsupported.error(
                format!("Operation {number} was journalled by a newer morsel."),
                "Upgrade morsel.",
            ),
            Unreadable::OutsideRoot(path) => ErrorKind::OutsideRoot.error(
                format!("Operation {number} changes {path}, which is outside the root."),
                "Run morsel from the top of the work tree.",
            ),
            Unreadable::Damaged(cause) => ErrorKind::Io.error(
                format!("Operation {number} cannot be read from the journal: {cause}."),
                format!(
                    "To go on without it, remove its file from {}.",
                    self.folder.display()
                ),
            ),
        }
    }
}
