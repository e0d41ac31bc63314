//! Everything that is uncommitted at one moment: the raw bytes of dirty files, the index, HEAD, branches and stashes.
//!
//! A [`Snapshot`] lists only what differs from HEAD, so its size is that of the uncommitted work and not of the
//! repository. [`SnapshotTrees`] is the same listing as git trees, which is what checkpoints store and diffs compare.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::contents::{ContentStore, OnDisk};
use super::root::Root;
use crate::base::error::Result;
use crate::base::exact_keys;
use crate::base::path::RelPath;
use crate::git::{Indexed, KnownRefs, Oid, Overlay, Repo, Stash, StatusEntry, TreeEntry};

/// A larger file is recorded by name only.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;
/// Past either of these, the remaining files of a snapshot are recorded by name only.
const MAX_STORED_BYTES: u64 = 256 << 20;
const MAX_STORED_FILES: usize = 10_000;
/// So many ignored files and folders are named.
const MAX_IGNORED_NAMES: usize = 200;
/// A folder with more new untracked files, such as a `node_modules` that nobody has ignored, is recorded as one name.
const MAX_FILES_IN_FOLDER: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// `None` before the first commit.
    pub head: Option<Oid>,
    /// The full name of the branch that is checked out, or `None` on a detached HEAD.
    pub branch: Option<String>,
    /// By full name.
    pub branches: BTreeMap<String, Oid>,
    /// The newest first.
    pub stashes: Vec<Stash>,
    /// Whether git has stopped in a merge, a rebase or the like.
    pub is_stopped: bool,
    /// While it has, the name and the bytes of `MERGE_HEAD` and its like, so that an undo can bring the merge back.
    #[serde(default)]
    pub stop_files: Vec<(String, Vec<u8>)>,
    /// Whether `git merge --squash` has left its changes to be committed.
    pub is_squashing: bool,
    /// Any other path is as `head` has it, in the index and on disk, or else is ignored.
    #[serde(with = "exact_keys")]
    pub files: BTreeMap<RelPath, DirtyFile>,
    /// Some of the ignored files and folders. Nothing of them is stored, but they can be named if they go.
    #[serde(default, with = "exact_keys")]
    pub ignored: BTreeMap<RelPath, IgnoredEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct IgnoredEntry {
    /// A denied one, such as `.env`, is somebody's work. Most others are the output of a build.
    pub is_denied: bool,
    /// Whether git listed it, or a file in it, as untracked before a rule came to ignore it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_listed: bool,
    /// For a denied one, what gives it away under another name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disk: Option<OnDisk>,
}

/// A path that differs from HEAD in the index or on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DirtyFile {
    pub head: Option<TreeEntry>,
    pub index: Indexed,
    pub disk: OnDisk,
    /// `None` where nothing is on disk.
    pub stamp: Option<FileStamp>,
}

/// What tells, without reading a file, that it has not changed. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileStamp {
    pub size: u64,
    pub modified: u64,
    /// The inode's change time, which a rename or `chmod` also sets, and which no program can set back.
    pub changed: u64,
}

/// The snapshot before the one that is being taken, whose digests hold for the files that have not changed since.
#[derive(Clone, Copy)]
pub(crate) struct EarlierSnapshot<'a> {
    pub snapshot: &'a Snapshot,
    /// When it was begun, by the file system's clock.
    pub time: u64,
}

/// The index and the work tree as git trees.
pub(crate) struct SnapshotTrees {
    /// An unmerged index has none.
    pub index: Option<Oid>,
    pub work_tree: Oid,
    /// The changed files that `work_tree` has as the index has them.
    pub left_out: Vec<RelPath>,
    /// The other files that differ from HEAD, on disk or in the index.
    pub dirty: Vec<RelPath>,
}

/// Which changed files go into [`SnapshotTrees`]. Very large ones, and repositories that git does not track, never do.
pub(crate) struct TreeRules<'a> {
    pub leaves_out: &'a dyn Fn(&RelPath) -> bool,
    pub leaves_out_huge_folders: bool,
    /// Whether to take edits to files that are marked assume-unchanged or skip-worktree.
    pub sees_overlooked_edits: bool,
}

impl SnapshotTrees {
    /// The new objects go into `overlay`, and the repository stays as it is.
    pub fn take(root: &Root, overlay: &Overlay, rules: &TreeRules) -> Result<Self> {
        let mut files = overlay.repo.uncommitted_files()?;
        let only_staged = files.extract_if(.., |_, entry| !entry.differs_from_index);
        let mut dirty: Vec<_> = only_staged.map(|(path, _)| path).collect();
        let mut left_out = Vec::new();
        if rules.leaves_out_huge_folders {
            left_out = take_out_huge_folders(&mut files, &Snapshot::default());
        }
        let is_too_large = |path: &RelPath| root.raw_size(path) > MAX_FILE_BYTES;
        let mut changed = Vec::new();
        for (path, entry) in files {
            let is_other_repository =
                entry.index == Indexed::Absent && root.has(&path.join(&RelPath::new(".git")));
            if (rules.leaves_out)(&path) || is_other_repository || is_too_large(&path) {
                left_out.push(path);
            } else {
                changed.push(path);
            }
        }
        let mut overlooked = Vec::new();
        if rules.sees_overlooked_edits {
            for (path, entry) in overlay.repo.index_entries(&[])? {
                // Outside a sparse checkout, a file is marked and absent.
                if !entry.is_trusted || !root.has(&path) {
                    continue;
                }
                if (rules.leaves_out)(&path) || is_too_large(&path) {
                    left_out.push(path);
                } else {
                    overlooked.push(path);
                }
            }
        }
        left_out.sort();
        dirty.extend(changed.iter().chain(&overlooked).cloned());
        Ok(Self {
            index: overlay.tree_of_index()?,
            work_tree: overlay.tree_with_files_on_disk(&changed, &overlooked)?,
            left_out,
            dirty,
        })
    }
}

impl Snapshot {
    pub fn take(
        repo: &Repo,
        root: &Root,
        store: &mut ContentStore,
        earlier: EarlierSnapshot,
    ) -> Result<Self> {
        let mut status = repo.uncommitted(KnownRefs {
            branches: &earlier.snapshot.branches,
            stashes: &earlier.snapshot.stashes,
            time: earlier.time,
        })?;
        let mut files = BTreeMap::new();
        for folder in take_out_huge_folders(&mut status.files, earlier.snapshot) {
            let fingerprint = String::new();
            let entry = DirtyFile {
                head: None,
                index: Indexed::Absent,
                disk: OnDisk::NameOnly { fingerprint },
                stamp: None,
            };
            files.insert(folder, entry);
        }
        let unstored = earlier.unstored_files();
        let mut stored_bytes = 0;
        for (path, entry) in status.files {
            repo.control().check()?;
            let stamp = if entry.is_deleted {
                None
            } else {
                root.stamp(&path)
            };
            let has_room = |stamp: &FileStamp| {
                stamp.size <= MAX_FILE_BYTES
                    && stored_bytes + stamp.size <= MAX_STORED_BYTES
                    && files.len() < MAX_STORED_FILES
            };
            let disk = match (&stamp, earlier.unchanged(&path, stamp)) {
                (None, _) => OnDisk::Absent,
                _ if entry.is_folder && root.has_linked_work_tree_at(&path) => {
                    OnDisk::linked_work_tree()
                }
                (Some(stamp), _) if root.is_denied(&path) => stamp.name_only(),
                (Some(_), Some(known)) => known.clone(),
                // `mv .env conf` keeps the size and the time of the last write.
                (Some(stamp), None) if unstored.contains(&stamp.name_only()) => stamp.name_only(),
                (Some(stamp), None) if !has_room(stamp) => stamp.name_only(),
                (Some(stamp), None) => match root.raw(&path) {
                    Ok(Some(file)) => store.add(file)?,
                    // It is another repository, or it cannot be read.
                    Ok(None) | Err(_) => stamp.name_only(),
                },
            };
            if let (Some(stamp), OnDisk::Stored { .. }) = (stamp, &disk) {
                stored_bytes += stamp.size;
            }
            let StatusEntry { head, index, .. } = entry;
            let file = DirtyFile {
                head,
                index,
                disk,
                stamp,
            };
            files.insert(path, file);
        }
        let is_stopped = repo.stopped()?.is_some();
        let mut stop_files = Vec::new();
        if is_stopped {
            for (name, content) in repo.operation_files()? {
                stop_files.push((name.to_owned(), content));
            }
        }
        Ok(Self {
            head: status.head,
            branch: status.branch,
            branches: status.branches,
            stashes: status.stashes,
            is_stopped,
            stop_files,
            ignored: named_ignored(root, status.ignored, earlier.snapshot),
            is_squashing: repo.is_squashing(),
            files,
        })
    }

    /// Whether `path` lies in a folder that is recorded as one name, so that nothing is known of it.
    pub fn hides(&self, path: &RelPath) -> bool {
        let is_name_only = |folder: RelPath| {
            let entry = self.files.get(&folder);
            entry.is_some_and(|entry| matches!(entry.disk, OnDisk::NameOnly { .. }))
        };
        !self.files.contains_key(path) && path.and_folders().skip(1).any(is_name_only)
    }
}

impl<'a> EarlierSnapshot<'a> {
    /// The files that it has by name only.
    fn unstored_files(&self) -> HashSet<&'a OnDisk> {
        let files = self.snapshot.files.values().map(|file| &file.disk);
        let ignored = self.snapshot.ignored.values().flat_map(|entry| &entry.disk);
        files
            .chain(ignored)
            .filter(|disk| matches!(disk, OnDisk::NameOnly { .. }))
            .collect()
    }

    /// What the file was then, if its stamp proves that it still is.
    pub fn unchanged(&self, path: &RelPath, stamp: Option<FileStamp>) -> Option<&'a OnDisk> {
        let known = self.snapshot.files.get(path)?;
        // A file that was written in the very tick in which it was read may have been written again in that tick.
        let is_settled = stamp?.changed < self.time;
        (is_settled && known.stamp == stamp).then_some(&known.disk)
    }
}

impl FileStamp {
    #[cfg(unix)]
    pub fn of(metadata: &cap_std::fs::Metadata) -> Self {
        use cap_std::fs::MetadataExt;
        let nanoseconds = |seconds: i64, rest: i64| {
            let seconds = u64::try_from(seconds).unwrap_or_default();
            seconds
                .saturating_mul(1_000_000_000)
                .saturating_add(rest.unsigned_abs())
        };
        Self {
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &cap_std::fs::Metadata) -> Self {
        let since_1970 = |time: cap_std::time::SystemTime| {
            time.into_std().duration_since(std::time::UNIX_EPOCH).ok()
        };
        let modified = metadata.modified().ok().and_then(since_1970);
        let modified = modified.unwrap_or_default().as_nanos() as u64;
        Self {
            size: metadata.len(),
            modified,
            changed: modified,
        }
    }

    pub fn name_only(&self) -> OnDisk {
        let fingerprint = format!("{} {}", self.size, self.modified);
        OnDisk::NameOnly { fingerprint }
    }
}

impl Root {
    /// Its `.git` is a file, where another repository's is a folder.
    fn has_linked_work_tree_at(&self, folder: &RelPath) -> bool {
        self.dir.is_file(folder.to_os().join(".git"))
    }

    /// The stamp of whatever is at `path`. A symlink is not followed.
    pub fn stamp(&self, path: &RelPath) -> Option<FileStamp> {
        let metadata = self.dir.symlink_metadata(path.to_os()).ok()?;
        Some(FileStamp::of(&metadata))
    }
}

/// The ignored entries that are nearest the root, where a `.env` or a `data` folder is, unlike most object files.
fn named_ignored(
    root: &Root,
    mut paths: Vec<RelPath>,
    earlier: &Snapshot,
) -> BTreeMap<RelPath, IgnoredEntry> {
    paths.sort_by_cached_key(|path| path.and_folders().count());
    let mut named = BTreeMap::new();
    for path in paths.into_iter().take(MAX_IGNORED_NAMES) {
        let is_denied = root.is_denied(&path);
        let mut disk = None;
        if is_denied {
            disk = root.stamp(&path).map(|stamp| stamp.name_only());
        }
        let was_listed = match earlier.ignored.get(&path) {
            Some(entry) => entry.was_listed,
            // A huge folder has no stamp.
            None => earlier
                .files
                .iter()
                .any(|(file, listed)| listed.stamp.is_some() && file.is_within(&path)),
        };
        named.insert(
            path,
            IgnoredEntry {
                is_denied,
                was_listed,
                disk,
            },
        );
    }
    named
}

/// Removes the untracked files of each folder that has too many, and gives those folders. The deepest go first, so
/// that a huge `src/generated` does not take a new `src/main.rs` with it. Files that `earlier` has stay listed.
fn take_out_huge_folders(
    files: &mut BTreeMap<RelPath, StatusEntry>,
    earlier: &Snapshot,
) -> Vec<RelPath> {
    let is_new = |path: &RelPath, entry: &StatusEntry| {
        entry.head.is_none() && entry.index == Indexed::Absent && !earlier.files.contains_key(path)
    };
    if files.len() <= MAX_FILES_IN_FOLDER {
        return Vec::new();
    }
    let mut counts: HashMap<RelPath, usize> = HashMap::new();
    for (path, entry) in files.iter() {
        if is_new(path, entry) {
            for folder in path.and_folders().skip(1) {
                *counts.entry(folder).or_default() += 1;
            }
        }
    }
    counts.retain(|folder, count| *count > MAX_FILES_IN_FOLDER && !folder.is_root());
    let mut candidates: Vec<_> = counts.into_iter().collect();
    candidates.sort();
    let mut huge: Vec<(RelPath, usize)> = Vec::new();
    while let Some((folder, mut count)) = candidates.pop() {
        for (inner, taken) in &huge {
            if inner.is_within(&folder) {
                count -= taken;
            }
        }
        if count > MAX_FILES_IN_FOLDER {
            huge.push((folder, count));
        }
    }
    let is_in_huge = |path: &RelPath| huge.iter().any(|(folder, _)| path.is_within(folder));
    files.retain(|path, entry| !(is_new(path, entry) && is_in_huge(path)));
    huge.into_iter().map(|(folder, _)| folder).collect()
}
