//! A step: one shell command, one edit or one write of morsel's, from its first hook to its second.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::command::CommandWords;
use super::files::age;
use crate::base::conversation::ConversationId;
use crate::base::exact_keys;
use crate::base::path::RelPath;
use crate::git::Indexed;
use crate::source::snapshot::Snapshot;

/// In a longer shell step, a person may have saved a file.
pub(super) const SHORT_STEP: Duration = Duration::from_secs(5);
/// A step that has been open for longer, such as a refused command or a dev server, overlaps no other.
pub(super) const OVERLAP_LIMIT: Duration = Duration::from_secs(10 * 60);

/// What a hook says that a tool does.
pub(crate) enum Action {
    Shell { command: String },
    Edit { paths: Vec<RelPath> },
}

/// A stretch of a shell step in which something changed. No write of morsel's lies within it.
#[derive(Clone, Debug)]
pub(crate) struct ShellRun {
    pub conversation: ConversationId,
    pub command: String,
    pub words: CommandWords,
    /// Files that an edit changed during the stretch are as that edit left them.
    pub before: Snapshot,
    pub after: Snapshot,
    /// Whether the step was short, and no other conversation's shell step overlapped it.
    pub is_sure: bool,
}

impl ShellRun {
    /// Whether the command says that it throws the file away. Only then is a file with new content a loss, and no edit.
    pub fn says_it_discards(&self, path: &RelPath) -> bool {
        let file = self.before.files.get(path);
        let is_untracked = file.is_some_and(|file| file.index == Indexed::Absent);
        let words = &self.words;
        words.discards_changes() || words.may_remove(path) || (is_untracked && words.cleans())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OpenStep {
    /// Its name in the log.
    pub number: u64,
    /// What its second hook finds it by.
    pub key: String,
    /// `None` for a write by a caller of no known conversation.
    pub conversation: Option<ConversationId>,
    pub opened: u64,
    /// Whether the log names it, and so needs to be told how it ends.
    pub is_logged: bool,
    pub kind: StepKind,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StepKind {
    Shell(Box<ShellState>),
    Edit {
        /// Each file that it names, with the last interval in which that changed.
        #[serde(with = "exact_keys")]
        files: BTreeMap<RelPath, Option<u64>>,
    },
    /// It names its files only when it ends, so it notes every file that changes until then.
    Write {
        #[serde(with = "exact_keys")]
        files: BTreeMap<RelPath, Option<u64>>,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ShellState {
    pub command: String,
    pub runs_morsel: bool,
    pub was_overlapped: bool,
    /// Where its present stretch began. `None` while nothing has changed since.
    pub before: Option<Snapshot>,
    /// The earlier stretches, which other conversations' writes ended.
    pub stretches: Vec<StepStretch>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StepStretch {
    pub before: Snapshot,
    pub after: Snapshot,
}

impl OpenStep {
    pub fn may_overlap(&self) -> bool {
        age(self.opened) < OVERLAP_LIMIT
    }

    pub fn shell(&mut self) -> Option<&mut ShellState> {
        match &mut self.kind {
            StepKind::Shell(shell) => Some(shell),
            StepKind::Edit { .. } | StepKind::Write { .. } => None,
        }
    }

    /// Every snapshot that it holds.
    pub fn snapshots(&self) -> Vec<&Snapshot> {
        let StepKind::Shell(shell) = &self.kind else {
            return Vec::new();
        };
        let mut snapshots = Vec::from_iter(&shell.before);
        for stretch in &shell.stretches {
            snapshots.extend([&stretch.before, &stretch.after]);
        }
        snapshots
    }
}

impl ShellState {
    /// Ends the present stretch at `now`, and begins the next.
    pub fn end_stretch(&mut self, now: &Snapshot) {
        if let Some(before) = self.before.take()
            && before != *now
        {
            let after = now.clone();
            self.stretches.push(StepStretch { before, after });
        }
    }

    /// Keeps a step that never ends from growing with each write.
    pub fn forget_old_stretches(&mut self) {
        const MAX_STRETCHES: usize = 4;
        let excess = self.stretches.len().saturating_sub(MAX_STRETCHES);
        self.stretches.drain(..excess);
    }
}
