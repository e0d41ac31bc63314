//! What is stored of the steps in one work tree, and how it stays bounded.
//!
//! `state.json` has the latest snapshot and the open steps, and is rewritten by each hook. The [log](super::log) is
//! only appended to. The state says how long the log is, so what a killed hook appended is never read.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::files::{self, age};
use super::log::{Interval, LogEntry};
use super::step::{OpenStep, StepKind};
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, Result};
use crate::git::Repo;
use crate::source::contents::{ContentStore, steps_folder, write_private_file};
use crate::source::snapshot::Snapshot;

/// A log that grows past this is cut to half of it.
const MAX_LOG_BYTES: u64 = 4 << 20;
/// The earlier versions of files are cut to this size whenever as much again has been stored.
const KEPT_CONTENT_BYTES: u64 = 128 << 20;
/// After this long without a step, a conversation is forgotten.
pub(crate) const IDLE_LIMIT: Duration = Duration::from_secs(14 * 24 * 3600);
/// The most conversations that are remembered, subagents included. The longest idle go first.
pub(crate) const MAX_CONVERSATIONS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub snapshot: Snapshot,
    /// When `snapshot` was begun, by the file system's clock. 0 before the first.
    pub snapshot_time: u64,
    pub open: Vec<OpenStep>,
    /// The conversations whose steps are recorded, each with the time of its last.
    pub conversations: BTreeMap<ConversationId, u64>,
    /// The last number that a step or an interval was given.
    last_number: u64,
    /// Names the log's file. Cutting the log makes a new one.
    log_generation: u64,
    log_bytes: u64,
    /// What has been stored since the log was last cut.
    new_content_bytes: u64,
}

impl Ledger {
    pub fn path(folder: &Path) -> PathBuf {
        folder.join("state.json")
    }

    /// As it is stored in this work tree, for a look that needs no lock. Empty if it cannot be read.
    pub fn read(repo: &Repo) -> Self {
        let stored = files::load(&Self::path(&steps_folder(repo)));
        stored.ok().flatten().unwrap_or_default()
    }

    pub fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// Whether steps of this conversation, or of its subagents, are recorded.
    pub fn records(&self, conversation: &ConversationId) -> bool {
        let mut known = self.conversations.iter();
        known.any(|(other, seen)| conversation.includes(other) && age(*seen) < IDLE_LIMIT)
    }

    /// The conversations that have a shell command running, or waiting at a permission prompt.
    pub fn in_shell(&self) -> Vec<&ConversationId> {
        let mut conversations = Vec::new();
        for step in &self.open {
            if step.may_overlap() && matches!(step.kind, StepKind::Shell(_)) {
                conversations.extend(&step.conversation);
            }
        }
        conversations
    }

    fn log_path(&self, folder: &Path) -> PathBuf {
        folder.join(format!("log-{}", self.log_generation))
    }

    /// The entries that can be read. Without an entry, the lines that it would explain are nobody's.
    pub fn read_log(&self, folder: &Path) -> Vec<LogEntry> {
        let mut bytes = fs::read(self.log_path(folder)).unwrap_or_default();
        bytes.truncate(self.log_bytes as usize);
        let entries = bytes.lines().map(serde_json::from_slice);
        entries.flatten().collect()
    }

    /// Stores the state, with `entries` added to the log. The caller holds the lock.
    pub fn save(
        &mut self,
        folder: &Path,
        entries: &[LogEntry],
        store: &ContentStore,
    ) -> Result<()> {
        let failed = |cause| Error::io(format_args!("write in {}", folder.display()), &cause);
        self.append(folder, entries).map_err(failed)?;
        self.new_content_bytes += store.added_bytes;
        forget_idle(&mut self.conversations, |seen| *seen);
        if self.log_bytes <= MAX_LOG_BYTES && self.new_content_bytes <= KEPT_CONTENT_BYTES {
            return files::save(&Self::path(folder), self);
        }

        let kept = self.entries_to_keep(self.read_log(folder), store);
        let lines = as_lines(&kept).map_err(failed)?;
        self.log_generation += 1;
        self.log_bytes = lines.len() as u64;
        self.new_content_bytes = 0;
        write_private_file(&self.log_path(folder), &lines).map_err(failed)?;
        files::save(&Self::path(folder), self)?;
        self.remove_unused(folder, &kept, store);
        Ok(())
    }

    fn append(&mut self, folder: &Path, entries: &[LogEntry]) -> io::Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let lines = as_lines(entries)?;
        let mut log = files::private().open(self.log_path(folder))?;
        log.seek(SeekFrom::Start(self.log_bytes))?;
        log.write_all(&lines)?;
        self.log_bytes += lines.len() as u64;
        Ok(())
    }

    /// The newest entries that fit. Changes to files that are still uncommitted get the room first.
    fn entries_to_keep(&self, mut log: Vec<LogEntry>, store: &ContentStore) -> Vec<LogEntry> {
        let mut room = Room {
            log_bytes: MAX_LOG_BYTES / 2,
            content_bytes: KEPT_CONTENT_BYTES,
            counted: HashSet::new(),
        };
        let mut kept_intervals: BTreeMap<u64, Interval> = BTreeMap::new();
        for wants_dirty in [true, false] {
            for entry in log.iter().rev() {
                let LogEntry::Interval(interval) = entry else {
                    continue;
                };
                let mut part = interval.clone();
                part.files
                    .retain(|path, _| self.snapshot.files.contains_key(path) == wants_dirty);
                if wants_dirty {
                    part.unseen_writes.clear();
                }
                if part.is_empty() || !room.take(&part, store) {
                    continue;
                }
                if let Some(other_part) = kept_intervals.remove(&part.number) {
                    part.files.extend(other_part.files);
                }
                kept_intervals.insert(part.number, part);
            }
        }
        let mut steps = HashSet::new();
        for interval in kept_intervals.values() {
            let edits = interval.files.values().flat_map(|change| &change.edits);
            steps.extend(interval.shells.iter().chain(edits).map(|step| step.step));
        }
        log.retain(|entry| matches!(entry, LogEntry::End(end) if steps.contains(&end.step)));
        log.extend(kept_intervals.into_values().map(LogEntry::Interval));
        log
    }

    /// Removes the contents that nothing refers to, earlier logs, and what killed hooks left.
    fn remove_unused(&self, folder: &Path, log: &[LogEntry], store: &ContentStore) {
        let mut digests = HashSet::new();
        let snapshots = self.open.iter().flat_map(OpenStep::snapshots);
        for snapshot in snapshots.chain([&self.snapshot]) {
            let files = snapshot.files.values();
            digests.extend(files.filter_map(|file| file.disk.digest()));
        }
        for entry in log {
            if let LogEntry::Interval(interval) = entry {
                digests.extend(digests_in(interval));
            }
        }
        store.keep_only(&digests);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_log_or_temporary = name.starts_with("log-") || name.starts_with(".tmp");
            if is_log_or_temporary && entry.path() != self.log_path(folder) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// Drops the conversations that have been idle for too long, and the longest idle beyond the limit.
pub(super) fn forget_idle<T>(
    conversations: &mut BTreeMap<ConversationId, T>,
    last_seen: impl Fn(&T) -> u64,
) {
    let mut times: Vec<_> = conversations.values().map(&last_seen).collect();
    times.sort_unstable_by(|a, b| b.cmp(a));
    let newest_dropped = times.get(MAX_CONVERSATIONS).copied().unwrap_or_default();
    conversations.retain(|_, conversation| {
        let seen = last_seen(conversation);
        seen > newest_dropped && age(seen) < IDLE_LIMIT
    });
}

/// What is left of the limits while the log is being cut.
struct Room {
    log_bytes: u64,
    content_bytes: u64,
    counted: HashSet<String>,
}

impl Room {
    /// Takes the room for an interval and the ends of its steps, if there is enough.
    fn take(&mut self, interval: &Interval, store: &ContentStore) -> bool {
        /// About what the end of a step takes.
        const END_BYTES: u64 = 160;
        let log_bytes =
            serde_json::to_vec(interval).map_or(0, |line| line.len() as u64) + END_BYTES;
        let mut digests: HashSet<_> = digests_in(interval).collect();
        digests.retain(|digest| !self.counted.contains(*digest));
        if log_bytes > self.log_bytes {
            return false;
        }
        let content_bytes: u64 = digests.iter().map(|digest| store.size(digest)).sum();
        if content_bytes > self.content_bytes {
            return false;
        }
        self.log_bytes -= log_bytes;
        self.content_bytes -= content_bytes;
        self.counted.extend(digests.into_iter().map(str::to_owned));
        true
    }
}

fn digests_in(interval: &Interval) -> impl Iterator<Item = &str> {
    let changes = interval.files.values();
    let versions = changes.flat_map(|change| change.before.iter().chain(&change.after));
    let writes = interval.unseen_writes.values().flatten();
    let versions = versions.chain(writes.flat_map(|write| &write.dirty_before));
    versions.filter_map(|version| version.digest())
}

fn as_lines(entries: &[LogEntry]) -> io::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for entry in entries {
        serde_json::to_writer(&mut lines, entry)?;
        lines.push(b'\n');
    }
    Ok(lines)
}
