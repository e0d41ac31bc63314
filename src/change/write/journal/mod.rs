//! The journal: a folder with one file for each operation, outside git's objects and refs.
//!
//! Anyone may read it. Only a transaction writes it.

mod format;
mod released;
mod stored;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use self::format::UnreadableEntry;
use super::operation::{Operation, OperationInfo, Successor, UndoLink};
use crate::base::error::{Error, ErrorKind, Result};
use crate::git::{Repo, Writer};

/// Writes and losses are counted apart, so that no number of shell commands pushes a write out.
const WRITES: Retention = Retention {
    states: &[EntryState::Write],
    most: 500,
    most_bytes: 2 << 30,
};
const LOSSES: Retention = Retention {
    states: &[EntryState::ToldLoss, EntryState::SilentLoss],
    most: 100,
    most_bytes: 1 << 30,
};
/// An entry that is larger has some step.
const MAX_EMPTY_ENTRY_BYTES: u64 = 1024;

/// How many entries of some states are kept.
struct Retention {
    /// The entries of the first state are the last to go. Within a state, the oldest go first.
    states: &'static [EntryState],
    most: usize,
    most_bytes: u64,
}

/// What an operation is, and how far it has got. The ending of its file's name says so, and a rename changes it in
/// one step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryState {
    /// A write, from before its first change until after its last.
    Pending,
    /// A write that failed, and could not be rolled back.
    Failed,
    /// A finished write.
    Write,
    /// What a shell command destroyed, of which the agent was not told.
    SilentLoss,
    ToldLoss,
}

impl EntryState {
    const FINISHED: [Self; 3] = [Self::Write, Self::SilentLoss, Self::ToldLoss];
    const UNFINISHED: [Self; 2] = [Self::Pending, Self::Failed];

    fn ending(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Failed => "failed",
            Self::Write => "op",
            Self::SilentLoss => "loss",
            Self::ToldLoss => "told",
        }
    }
}

/// One file of the journal.
#[derive(Clone, Copy)]
pub(super) struct JournalEntry {
    pub number: u64,
    pub state: EntryState,
}

/// A finished operation, without its steps.
pub(crate) struct LoggedOperation {
    pub number: u64,
    pub state: EntryState,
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

    pub(super) fn next_number(&self) -> u64 {
        let all = [&EntryState::FINISHED[..], &EntryState::UNFINISHED].concat();
        self.entries(&all).first().map_or(1, |last| last.number + 1)
    }

    /// The finished operations, the newest first. Each entry's first line is read when the iterator gets to it.
    pub fn log(&self) -> impl Iterator<Item = LoggedOperation> {
        // For each chain of undos and redos, whether its latest link left the change in place.
        let mut in_place = HashMap::new();
        let entries = self.entries(&EntryState::FINISHED).into_iter();
        entries.map(move |JournalEntry { number, state }| {
            let info = self.info(number);
            let mut is_undone = false;
            if let Ok(info) = &info {
                let UndoLink { origin, redoes } = info.effect(number);
                is_undone = *in_place.entry(origin).or_insert(redoes) != redoes;
            }
            LoggedOperation {
                number,
                state,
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

    /// Whether the entry has no step. Version 2 wrote such entries for aborts that changed no file.
    pub fn is_empty(&self, number: u64) -> bool {
        let size = self.open(number).and_then(|file| file.metadata());
        size.is_ok_and(|found| found.len() <= MAX_EMPTY_ENTRY_BYTES)
            && self
                .read(number)
                .is_ok_and(|operation| operation.is_empty())
    }

    pub fn state_of_finished(&self, number: u64) -> Option<EntryState> {
        let mut states = EntryState::FINISHED.into_iter();
        states.find(|state| self.path(number, *state).exists())
    }

    pub fn path(&self, number: u64, state: EntryState) -> PathBuf {
        self.folder.join(format!("{number}.{}", state.ending()))
    }

    pub(super) fn unfinished(&self) -> Option<JournalEntry> {
        self.entries(&EntryState::UNFINISHED).pop()
    }

    /// Stores an operation as pending, in place of any unfinished one of that number.
    pub(super) fn put_pending(
        &self,
        writer: &Writer,
        number: u64,
        operation: &Operation,
    ) -> Result<()> {
        self.put(writer, self.path(number, EntryState::Pending), operation)?;
        _ = fs::remove_file(self.path(number, EntryState::Failed));
        Ok(())
    }

    /// Stores what a shell command has done, and returns its number.
    pub(super) fn put_loss(
        &self,
        writer: &Writer,
        operation: &Operation,
        is_told: bool,
    ) -> Result<u64> {
        let state = if is_told {
            EntryState::ToldLoss
        } else {
            EntryState::SilentLoss
        };
        let number = self.next_number();
        self.put(writer, self.path(number, state), operation)?;
        self.drop_oldest(&LOSSES, number);
        Ok(number)
    }

    fn put(&self, writer: &Writer, path: PathBuf, operation: &Operation) -> Result<()> {
        writer
            .put_own_file_with(&path, |file| format::write(file, &self.repo, operation))
            .map_err(|cause| Error::io("write the undo journal", &cause))
    }

    /// Marks a write as finished. If that fails, the next write does it.
    pub(super) fn finish(&self, number: u64) {
        for state in [EntryState::Failed, EntryState::Pending] {
            _ = fs::rename(
                self.path(number, state),
                self.path(number, EntryState::Write),
            );
        }
        self.drop_oldest(&WRITES, number);
    }

    /// Removes the entries beyond the limits. The one that was just added, `newest`, stays whatever its size.
    fn drop_oldest(&self, retention: &Retention, newest: u64) {
        let mut entries = self.entries(retention.states);
        let rank = |state| retention.states.iter().position(|other| *other == state);
        entries.sort_by_key(|entry| (entry.number != newest, rank(entry.state)));
        let mut bytes = 0;
        for (kept, entry) in entries.into_iter().enumerate() {
            let path = self.path(entry.number, entry.state);
            bytes += fs::metadata(&path).map_or(0, |metadata| metadata.len());
            if kept >= retention.most || (kept > 0 && bytes > retention.most_bytes) {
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

    /// The entries in any of `states`, the newest first.
    fn entries(&self, states: &[EntryState]) -> Vec<JournalEntry> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if let Some((stem, ending)) = file.file_name().to_string_lossy().split_once('.')
                && let Some(&state) = states.iter().find(|state| state.ending() == ending)
                && let Ok(number) = stem.parse()
            {
                entries.push(JournalEntry { number, state });
            }
        }
        entries.sort_unstable_by_key(|entry| Reverse(entry.number));
        entries
    }

    fn open(&self, number: u64) -> io::Result<File> {
        for state in EntryState::FINISHED
            .into_iter()
            .chain(EntryState::UNFINISHED)
        {
            match File::open(self.path(number, state)) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                opened => return opened,
            }
        }
        Err(io::ErrorKind::NotFound.into())
    }

    fn unreadable(&self, number: u64, cause: UnreadableEntry) -> Error {
        match cause {
            UnreadableEntry::Newer => ErrorKind::Unsupported.error(
                format!("Operation {number} was journalled by a newer morsel."),
                "Upgrade morsel.",
            ),
            UnreadableEntry::OutsideRoot(path) => ErrorKind::OutsideRoot.error(
                format!("Operation {number} changes {path}, which is outside the root."),
                "Run morsel from the top of the work tree.",
            ),
            UnreadableEntry::Damaged(cause) => ErrorKind::Io.error(
                format!("Operation {number} cannot be read from the journal: {cause}."),
                format!(
                    "To go on without it, remove its file from {}.",
                    self.folder.display()
                ),
            ),
        }
    }
}
