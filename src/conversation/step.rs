//! A step: one shell command, one edit or one write of morsel's, from its first hook to its second.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::files::age;
use crate::base::conversation::ConversationId;
use crate::base::exact_keys;
use crate::base::path::RelPath;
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
    /// Files that an edit changed during the stretch are as that edit left them.
    pub before: Snapshot,
    pub after: Snapshot,
    /// Whether the step was short, and no other conversation's shell step overlapped it.
    pub is_sure: bool,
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

/// Whether a shell command seems to run morsel: `morsel commit`, `cd x && ./bin/morsel --root . undo`.
pub(super) fn runs_morsel(command: &str) -> bool {
    let separators = [';', '&', '|', '(', ')', '`', '\n'];
    command.split(separators).any(|simple_command| {
        let mut words = simple_command.split_whitespace();
        let is_program = |word: &str| {
            let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next();
            matches!(name, Some("morsel" | "morsel.exe"))
        };
        // A subcommand must follow, which rules out `cd morsel`.
        words.any(is_program) && words.next().is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn morsel_is_found_as_a_program_and_not_as_a_folder() {
        for command in [
            "morsel undo",
            "a && '/x/morsel' undo",
            "X=1 morsel -h | cat",
        ] {
            assert!(runs_morsel(command), "{command}");
        }
        for command in ["cd morsel && ls", "cat morsel.rs b", "echo morsels x"] {
            assert!(!runs_morsel(command), "{command}");
        }
    }
}
