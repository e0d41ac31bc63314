//! How the index and the work tree differ from HEAD, and where the branches and stashes stand.
//!
//! The hooks read this around every shell command, so it costs one `git status`, with one `for-each-ref` beside it if a
//! ref may have moved.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::repo::Repo;
use super::work_trees::last_change;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::patch::{Mode, Oid, TreeEntry};

const STATUS: &str = "-c diff.orderFile=/dev/null status --porcelain=v2 -z --branch --show-stash --no-ahead-behind \
    --no-renames --untracked-files=all";

/// What the index has at a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Indexed {
    Absent,
    /// The mark that `git add -N` leaves.
    IntentToAdd,
    Entry(TreeEntry),
    Unmerged {
        base: Option<TreeEntry>,
        current: Option<TreeEntry>,
        incoming: Option<TreeEntry>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stash {
    pub oid: Oid,
    /// As `git stash list` shows it.
    pub message: String,
}

/// A path that `git status` lists.
pub(crate) struct StatusEntry {
    /// For an unmerged path, its `current` stage stands for HEAD's entry.
    pub head: Option<TreeEntry>,
    pub index: Indexed,
    /// Whether git takes the file for deleted. It may still be on disk, behind a symlink.
    pub is_deleted: bool,
    /// False for a change that is only staged.
    pub differs_from_index: bool,
    /// Git lists a repository that it does not track as a folder.
    pub is_folder: bool,
}

/// The branches and stashes as they were last read, which saves processes while they hold.
pub(crate) struct KnownRefs<'a> {
    pub branches: &'a BTreeMap<String, Oid>,
    pub stashes: &'a [Stash],
    /// A moment before they were read, by the file system's clock. Nanoseconds since 1970.
    pub time: u64,
}

#[derive(Default)]
pub(crate) struct Uncommitted {
    /// `None` before the first commit.
    pub head: Option<Oid>,
    /// The full name of the branch that is checked out, or `None` on a detached HEAD.
    pub branch: Option<String>,
    /// By full name.
    pub branches: BTreeMap<String, Oid>,
    /// The newest first.
    pub stashes: Vec<Stash>,
    pub files: BTreeMap<RelPath, StatusEntry>,
    /// The files and folders that an ignore rule matches.
    pub ignored: Vec<RelPath>,
}

impl Repo {
    /// Reads the state of the root, without looking into submodules.
    pub fn uncommitted(&self, known: KnownRefs) -> Result<Uncommitted> {
        let list_refs = || {
            self.git(["for-each-ref", "--format=%(objectname) %(refname)"])
                .args(["refs/heads", "refs/stash"])
                .output()
        };
        let (status, refs) = thread::scope(|scope| {
            let mut refs = None;
            if !self.have_refs_rested_since(known.time) {
                refs = Some(scope.spawn(list_refs));
            }
            let status = self.status_records(&["--ignore-submodules=all", "--ignored=matching"]);
            (status, refs.map(|listing| listing.join()).transpose())
        });
        let refs = refs.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let refs = refs.transpose()?;

        let mut found = Uncommitted::default();
        let mut stash_count = 0;
        for record in status?.split_str("\0") {
            if let Some(header) = record.strip_prefix(b"# ") {
                found.read_header(&header.to_str_lossy(), &mut stash_count);
            } else if let Some(name) = record.strip_prefix(b"! ") {
                found
                    .ignored
                    .extend(self.root_path(name.strip_suffix(b"/").unwrap_or(name)));
            } else {
                self.read_status_record(record, &mut found.files);
            }
        }
        let Some(refs) = refs else {
            found.branches = known.branches.clone();
            found.stashes = known.stashes.to_vec();
            return Ok(found);
        };
        for line in refs.to_str_lossy().lines() {
            if let Some((oid, name)) = line.split_once(' ') {
                found.branches.insert(name.to_owned(), Oid::new(oid));
            }
        }
        let newest_stash = found.branches.remove("refs/stash");
        let is_known = known.stashes.len() == stash_count
            && known.stashes.first().map(|stash| &stash.oid) == newest_stash.as_ref();
        if is_known {
            found.stashes = known.stashes.to_vec();
        } else if newest_stash.is_some() {
            found.stashes = self.stash_list()?;
        }
        Ok(found)
    }

    /// Whether no file in which git keeps the branches and the stash has been written, made or removed since `time`.
    fn have_refs_rested_since(&self, time: u64) -> bool {
        let time = SystemTime::UNIX_EPOCH + Duration::from_nanos(time);
        let common = self.common_dir();
        // Removing the last stash changes nothing but this folder.
        let refs = fs::metadata(common.join("refs"));
        let stores = [
            "refs/heads",
            "refs/stash",
            "logs/refs/stash",
            "packed-refs",
            "reftable",
        ];
        refs.is_ok_and(|folder| last_change(&folder) < time)
            && stores
                .iter()
                .all(|name| has_rested(&common.join(name), time))
    }

    /// Only the files of [`Repo::uncommitted`], and with them each submodule that is at another commit.
    pub fn uncommitted_files(&self) -> Result<BTreeMap<RelPath, StatusEntry>> {
        let mut files = BTreeMap::new();
        for record in self
            .status_records(&["--ignore-submodules=dirty"])?
            .split_str("\0")
        {
            self.read_status_record(record, &mut files);
        }
        Ok(files)
    }

    fn status_records(&self, options: &[&str]) -> Result<Vec<u8>> {
        let status = self.git([]).args(STATUS.split_whitespace());
        status.args(options).args(self.pathspecs(&[])).output()
    }

    fn stash_list(&self) -> Result<Vec<Stash>> {
        let listing = self
            .git(["log", "--walk-reflogs", "--no-show-signature"])
            .args(["--format=%H %gs", "refs/stash", "--"])
            .output()?;
        let mut stashes = Vec::new();
        for line in listing.to_str_lossy().lines() {
            let (oid, message) = line.split_once(' ').unwrap_or((line, ""));
            stashes.push(Stash {
                oid: Oid::new(oid),
                message: message.to_owned(),
            });
        }
        Ok(stashes)
    }

    fn read_status_record(&self, record: &[u8], files: &mut BTreeMap<RelPath, StatusEntry>) {
        let Some((name, entry)) = parse_record(record) else {
            return;
        };
        let Some(path) = self.root_path(name.strip_suffix(b"/").unwrap_or(name)) else {
            return;
        };
        // After `git rm --cached` a file is listed twice: first as a staged deletion, then as untracked.
        if let Some(staged) = files.get_mut(&path) {
            staged.is_deleted = false;
            staged.differs_from_index = true;
        } else {
            files.insert(path, entry);
        }
    }

    /// Whether HEAD came from `old` to where it is by nothing but `git commit`, as its reflog tells.
    pub fn has_only_committed_since(&self, old: Option<&Oid>) -> Result<bool> {
        let reflog = self
            .git(["log", "--walk-reflogs", "--no-show-signature", "-n50"])
            .args(["--format=%H %gs", "HEAD", "--"])
            .finish()?;
        for line in reflog.stdout.to_str_lossy().lines() {
            let (oid, action) = line.split_once(' ').unwrap_or((line, ""));
            if old.is_some_and(|old| old.as_str() == oid) {
                return Ok(true);
            }
            if action.starts_with("commit (initial):") {
                return Ok(old.is_none());
            }
            if !action.starts_with("commit:") && !action.starts_with("commit (amend):") {
                break;
            }
        }
        Ok(false)
    }

    /// HEAD's tree, or before the first commit the empty one.
    pub fn head_tree(&self) -> Result<Oid> {
        match self.head()? {
            Some(commit) => Ok(self.objects()?.commit(&commit)?.tree),
            None => Ok(self.empty_tree()),
        }
    }

    /// Whether `git merge --squash` has left its changes to be committed.
    pub fn is_squashing(&self) -> bool {
        self.git_dir().join("SQUASH_MSG").exists()
    }

    /// morsel's folder in the git folder that all work trees share.
    pub fn shared_folder(&self) -> PathBuf {
        self.common_dir().join("morsel")
    }
}

impl Uncommitted {
    fn read_header(&mut self, header: &str, stash_count: &mut usize) {
        match header.split_once(' ') {
            Some(("branch.oid", oid)) if oid != "(initial)" => self.head = Some(Oid::new(oid)),
            Some(("branch.head", name)) if name != "(detached)" => {
                self.branch = Some(format!("refs/heads/{name}"));
            }
            Some(("stash", count)) => *stash_count = count.parse().unwrap_or_default(),
            _ => {}
        }
    }
}

/// Whether `path` and all below it were last changed before `time`. So has a path at which there is nothing.
fn has_rested(path: &Path, time: SystemTime) -> bool {
    let Ok(metadata) = fs::metadata(path) else {
        return true;
    };
    if last_change(&metadata) >= time {
        return false;
    }
    if !metadata.is_dir() {
        return true;
    }
    fs::read_dir(path).is_ok_and(|mut entries| {
        entries.all(|entry| entry.is_ok_and(|entry| has_rested(&entry.path(), time)))
    })
}

/// Parses one file's record of `git status --porcelain=v2`, and gives it with the file's name.
fn parse_record(record: &[u8]) -> Option<(&[u8], StatusEntry)> {
    let entry = |mode: &[u8], oid: &[u8]| {
        Some(TreeEntry {
            mode: Mode::parse(mode)?,
            oid: Oid::new(oid),
        })
    };
    let field_count = match record.first()? {
        b'?' => 2,
        b'1' => 9,
        _ => 11,
    };
    let fields: Vec<_> = record.splitn_str(field_count, " ").collect();
    let (name, head, index, is_deleted) = match fields[..] {
        [b"?", name] => (name, None, Indexed::Absent, false),
        [
            b"1",
            letters,
            _,
            head_mode,
            index_mode,
            disk_mode,
            head,
            index,
            name,
        ] => {
            let index = match entry(index_mode, index) {
                Some(entry) => Indexed::Entry(entry),
                None if letters.ends_with(b"A") => Indexed::IntentToAdd,
                None => Indexed::Absent,
            };
            let is_deleted = Mode::parse(disk_mode).is_none();
            (name, entry(head_mode, head), index, is_deleted)
        }
        [
            b"u",
            _,
            _,
            mode_1,
            mode_2,
            mode_3,
            _,
            oid_1,
            oid_2,
            oid_3,
            name,
        ] => {
            let index = Indexed::Unmerged {
                base: entry(mode_1, oid_1),
                current: entry(mode_2, oid_2),
                incoming: entry(mode_3, oid_3),
            };
            (name, entry(mode_2, oid_2), index, false)
        }
        _ => return None,
    };
    let entry = StatusEntry {
        head,
        index,
        is_deleted,
        differs_from_index: !matches!(fields[..], [b"1", [_, b'.'], ..]),
        is_folder: name.ends_with(b"/"),
    };
    Some((name, entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_gives_its_name_with_spaces_and_its_entries() {
        let (name, entry) = parse_record(b"1 .D N... 100644 100755 000000 aa bb a b.txt").unwrap();
        assert_eq!(name, b"a b.txt");
        assert_eq!(entry.head.unwrap().oid, Oid::new("aa"));
        assert!(matches!(entry.index, Indexed::Entry(staged) if staged.mode == Mode::Executable));
        assert!(entry.is_deleted);
        let (_, entry) = parse_record(b"1 .A N... 000000 000000 100644 00 00 new").unwrap();
        assert_eq!(entry.index, Indexed::IntentToAdd);
    }
}
