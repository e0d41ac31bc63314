//! The versions that each file went through, with their authors: from the log of steps, or from a checkpoint.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::applying::Imported;
use super::log::{Author, Endings, Import, LogEntry};
use crate::base::conversation::ConversationId;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Mode, Oid, Repo, TreeEntry, TreeReader};
use crate::patch::Text;
use crate::source::RawFile;
use crate::source::contents::{ContentStore, OnDisk};
use crate::source::snapshot::Snapshot;

/// Where a version's content is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kept {
    /// In git's form, in this commit or tree. With none, the file is absent.
    InGit(Option<Oid>),
    /// As it was on disk.
    Raw(OnDisk),
}

#[derive(Clone)]
pub(super) struct FileVersion {
    /// The file's name at that time.
    pub path: RelPath,
    pub kept: Kept,
    pub author: Author,
    pub interval: u64,
    /// HEAD before the change that made this version, and after.
    pub head_before: Option<Oid>,
    pub head: Option<Oid>,
    pub imports: Vec<Import>,
    pub is_morsels: bool,
    /// Whether the file was last written before it got this version, as after `mv`.
    pub is_older_than_its_name: bool,
    /// The same, and the command had `mv` in it.
    pub was_moved_here: bool,
}

#[derive(Clone, Default)]
pub(super) struct FileHistory {
    /// The oldest first. The first is how the file was found.
    pub versions: Vec<FileVersion>,
    /// Set if git has been told of a rename. The versions under the old name are then the first of `versions`.
    pub renamed: Option<Rename>,
}

#[derive(Clone)]
pub(super) struct Rename {
    pub from: RelPath,
    pub author: Author,
}

pub(super) type Histories = BTreeMap<RelPath, FileHistory>;

/// A version's content.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum PastFile {
    Absent,
    InGit(TreeEntry),
    Raw(RawFile),
    /// It was recorded by name only, or has since been pruned.
    Unknown,
}

impl FileVersion {
    /// A version that nobody is known to have made.
    pub fn found(path: &RelPath, kept: Kept, head: Option<Oid>, interval: u64) -> Self {
        Self {
            path: path.clone(),
            kept,
            author: Author::Nobody,
            interval,
            head_before: head.clone(),
            head,
            imports: Vec::new(),
            is_morsels: false,
            is_older_than_its_name: false,
            was_moved_here: false,
        }
    }

    /// Whether this is one of morsel's writes, and `other` is unsure and may be its caller.
    pub fn claims(&self, other: &Author) -> bool {
        match (&self.author, other) {
            (Author::Conversation(caller), Author::Unsure { .. }) => {
                self.is_morsels && other.may_be(caller)
            }
            _ => false,
        }
    }

    /// Whether the file was then as HEAD had it.
    pub fn is_clean(&self) -> bool {
        self.kept == Kept::InGit(self.head.clone())
    }
}

impl PastFile {
    pub fn entry(&self) -> Option<&TreeEntry> {
        match self {
            Self::InGit(entry) => Some(entry),
            Self::Absent | Self::Raw(_) | Self::Unknown => None,
        }
    }

    pub fn mode(&self) -> Option<Mode> {
        match self {
            Self::Absent | Self::Unknown => None,
            Self::InGit(entry) => Some(entry.mode),
            Self::Raw(file) => Some(file.kind.mode()),
        }
    }
}

/// Changes that a conversation made before this time do not count as its own.
pub(super) struct Restart<'a> {
    pub conversation: &'a ConversationId,
    pub time: u64,
}

/// `now` is the snapshot at the end of the log.
pub(super) fn from_log(log: &[LogEntry], now: &Snapshot, restart: Option<Restart>) -> Histories {
    let endings = Endings::of(log);
    let mut histories = Histories::new();
    for entry in log {
        let LogEntry::Interval(interval) = entry else {
            continue;
        };
        for (path, change) in &interval.files {
            let kept = |disk: &Option<OnDisk>, head: &Option<Oid>| match disk {
                Some(disk) => Kept::Raw(disk.clone()),
                None => Kept::InGit(head.clone()),
            };
            let versions = &mut histories.entry(path.clone()).or_default().versions;
            let before = kept(&change.before, &interval.head_before);
            // The file was committed or checked out meanwhile, or part of the log has been cut.
            if versions.last().is_none_or(|last| last.kept != before) {
                let number = if versions.is_empty() {
                    0
                } else {
                    interval.number
                };
                let head = interval.head_before.clone();
                let mut found = FileVersion::found(path, before, head, number);
                found.imports.push(Import::Merge);
                versions.push(found);
            }
            let mut verdict = endings.judge(interval, path, change);
            if let Some(restart) = &restart
                && interval.time < restart.time
                && verdict.author.may_be(restart.conversation)
            {
                verdict.author = Author::BeforeCheckpoint;
            }
            versions.push(FileVersion {
                path: path.clone(),
                kept: kept(&change.after, &interval.head_after),
                author: verdict.author,
                interval: interval.number,
                head_before: interval.head_before.clone(),
                head: interval.head_after.clone(),
                imports: interval.imports.clone(),
                is_morsels: verdict.is_morsels,
                is_older_than_its_name: change.is_older_than_its_name,
                was_moved_here: change.was_moved_here,
            });
        }
    }
    // Cutting the log may have dropped a file's latest change and kept earlier ones.
    for (path, history) in &mut histories {
        if let (Some(file), Some(last)) = (now.files.get(path), history.versions.last())
            && last.kept != Kept::Raw(file.disk.clone())
        {
            let kept = Kept::Raw(file.disk.clone());
            let mut found = FileVersion::found(path, kept, now.head.clone(), u64::MAX);
            found.imports.push(Import::Merge);
            history.versions.push(found);
        }
    }
    histories
}

/// Reads versions of files, through one git process.
pub(super) struct VersionReader {
    pub repo: Repo,
    store: ContentStore,
    trees: TreeReader,
    /// For each commit or tree that was asked for, its tree, unless git no longer has it.
    tree_of: HashMap<Oid, Option<Oid>>,
}

impl VersionReader {
    /// `trees` are the objects that will be asked for which are trees. All others are commits.
    pub fn new(repo: &Repo, store: ContentStore, trees: &[&Oid]) -> Result<Self> {
        let own_tree = |tree: &&Oid| ((*tree).clone(), Some((*tree).clone()));
        Ok(Self {
            repo: repo.clone(),
            store,
            trees: repo.bare_tree(&repo.empty_tree())?,
            tree_of: trees.iter().map(own_tree).collect(),
        })
    }

    pub fn in_git(&mut self, commit: Option<&Oid>, path: &RelPath) -> PastFile {
        let Some(commit) = commit else {
            return PastFile::Absent;
        };
        if !self.tree_of.contains_key(commit) {
            let tree = self
                .trees
                .objects
                .commit(commit)
                .ok()
                .map(|found| found.tree);
            self.tree_of.insert(commit.clone(), tree);
        }
        let Some(tree) = self.tree_of[commit].clone() else {
            return PastFile::Unknown;
        };
        let from_top = RelPath::new(self.repo.git_path(path));
        match self.trees.entry_in(tree, &from_top) {
            Ok(Some(entry)) if entry.mode != Mode::Tree => PastFile::InGit(entry),
            Ok(_) => PastFile::Absent,
            Err(_) => PastFile::Unknown,
        }
    }

    pub fn file(&mut self, version: &FileVersion) -> PastFile {
        match &version.kept {
            Kept::InGit(commit) => self.in_git(commit.as_ref(), &version.path),
            Kept::Raw(OnDisk::Absent) => PastFile::Absent,
            Kept::Raw(disk) => match self.store.read(disk) {
                Ok(Some(file)) => PastFile::Raw(file),
                Ok(None) | Err(_) => PastFile::Unknown,
            },
        }
    }

    /// The version's mode, without reading its content. `None` if it is absent.
    pub fn mode(&mut self, version: &FileVersion) -> Option<Mode> {
        match &version.kept {
            Kept::Raw(OnDisk::Stored { kind, .. }) => Some(kind.mode()),
            Kept::Raw(OnDisk::NameOnly { .. }) => Some(Mode::File),
            Kept::Raw(OnDisk::Absent) | Kept::InGit(_) => self.file(version).mode(),
        }
    }

    pub fn bytes(&mut self, file: &PastFile) -> Option<Vec<u8>> {
        match file {
            PastFile::Absent => Some(Vec::new()),
            PastFile::InGit(entry) => self.trees.objects.read(&entry.oid).ok(),
            PastFile::Raw(file) => Some(file.bytes.clone()),
            PastFile::Unknown => None,
        }
    }

    /// The file's lines, unless it is not text or is too large to compare by lines. An absent file has none.
    pub fn text(&mut self, file: &PastFile) -> Option<Arc<Text>> {
        const MAX_TEXT_BYTES: u64 = 16 << 20;
        /// Git takes a file for binary if there is a NUL among its first so many bytes.
        const SNIFFED_BYTES: usize = 8000;
        if file.mode().is_some_and(|mode| !mode.is_regular()) {
            return None;
        }
        if let PastFile::InGit(entry) = file
            && self.trees.objects.size(&entry.oid).ok()? > MAX_TEXT_BYTES
        {
            return None;
        }
        let bytes = self.bytes(file)?;
        let is_binary = bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0);
        if is_binary || bytes.len() as u64 > MAX_TEXT_BYTES {
            return None;
        }
        Some(Arc::new(Text::new(bytes)))
    }

    pub fn text_in(&mut self, commit: Option<&Oid>, path: &RelPath) -> Arc<Text> {
        let file = self.in_git(commit, path);
        self.text(&file).unwrap_or_default()
    }

    /// The lines that git may have added and removed on the way to a version.
    pub fn imported(&mut self, version: &FileVersion) -> Imported {
        let mut imported = Imported::default();
        let path = &version.path;
        for import in &version.imports {
            match import {
                Import::Merge => imported.is_everything = true,
                Import::Checkout => imported.include(
                    self.text_in(version.head_before.as_ref(), path),
                    self.text_in(version.head.as_ref(), path),
                ),
                Import::Applied(stash) => {
                    let (base, stashed) = self.stashed_change(stash, path);
                    imported.include(base, stashed);
                }
                Import::Stashed(stash) => {
                    let (base, stashed) = self.stashed_change(stash, path);
                    imported.include(stashed, base);
                }
            }
        }
        imported
    }

    /// The file in the commit that a stash was made on, and in the stash.
    fn stashed_change(&mut self, stash: &Oid, path: &RelPath) -> (Arc<Text>, Arc<Text>) {
        let parents = self.trees.objects.commit(stash).map(|found| found.parents);
        let parents = parents.unwrap_or_default();
        // A stash's third parent has its untracked files.
        let holder = match self.in_git(Some(stash), path) {
            PastFile::Absent => parents.get(2),
            _ => Some(stash),
        };
        (
            self.text_in(parents.first(), path),
            self.text_in(holder, path),
        )
    }

    /// Whether a stash that may have been applied on the way to this version changes the file.
    pub fn is_from_stash(&mut self, version: &FileVersion) -> bool {
        version.imports.iter().any(|import| {
            let Import::Applied(stash) = import else {
                return false;
            };
            let parents = self.trees.objects.commit(stash).map(|found| found.parents);
            let parents = parents.unwrap_or_default();
            let mut at = |commit: Option<&Oid>| self.in_git(commit, &version.path);
            at(Some(stash)) != at(parents.first()) || at(parents.get(2)) != PastFile::Absent
        })
    }

    /// Joins the histories of the files that were renamed, where the index knows them by their new names.
    pub fn follow_renames(&mut self, histories: &mut Histories) -> Result<()> {
        let mut vanished: BTreeMap<u64, BTreeSet<RelPath>> = BTreeMap::new();
        let mut appeared = Vec::new();
        for (path, history) in histories.iter() {
            let [first, second, ..] = &history.versions[..] else {
                continue;
            };
            let is_there = |version| self.mode(version).is_some();
            let presence: Vec<_> = history.versions.iter().map(is_there).collect();
            if presence.starts_with(&[false, true]) {
                appeared.push((second.interval, path.clone(), first.head.clone()));
            }
            if let (Some(last), true) =
                (history.versions.last(), presence.ends_with(&[true, false]))
            {
                vanished
                    .entry(last.interval)
                    .or_default()
                    .insert(path.clone());
            }
        }
        appeared.sort();
        let mut old_names: HashMap<Oid, HashMap<RelPath, RelPath>> = HashMap::new();
        for (interval, path, head) in appeared {
            let (Some(gone), Some(head)) = (vanished.get(&interval), head) else {
                continue;
            };
            if !old_names.contains_key(&head) {
                let since_then = Comparison::Staged { head: head.clone() };
                let renames = self.repo.renames(&since_then).unwrap_or_default();
                let names = renames.into_iter().map(|file| (file.path, file.old_path));
                old_names.insert(head.clone(), names.collect());
            }
            if let Some(from) = old_names[&head].get(&path)
                && gone.contains(from)
                && let Some(mut earlier) = histories.remove(from)
                && let Some(later) = histories.remove(&path)
            {
                earlier.versions.pop();
                earlier.renamed = Some(Rename {
                    from: from.clone(),
                    author: later.versions[1].author.clone(),
                });
                earlier.versions.extend(later.versions.into_iter().skip(1));
                histories.insert(path, earlier);
            }
        }
        self.repo.control().check()
    }
}
