//! The branch and the changed files, without refreshing the index.

use std::ops::Range;

use bstr::ByteSlice;
use serde::Serialize;

use super::{Oid, Repo};
use crate::base::error::Result;
use crate::base::path::{PathSet, RelPath};

const STATUS: &str = "-c status.renameLimit=1000 -c diff.orderFile=/dev/null status --porcelain=v2 -z --branch \
    --ahead-behind --renames --untracked-files=all --ignore-submodules=untracked";

#[derive(Clone, Default, Serialize)]
pub(crate) struct BranchStatus {
    /// None on a detached HEAD.
    pub branch: Option<String>,
    /// None before the first commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<Oid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    /// None where the upstream is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ahead: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind: Option<usize>,
}

#[derive(Clone, Serialize)]
pub(crate) struct ChangedFile {
    pub path: RelPath,
    pub change: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<RelPath>,
}

#[derive(Default, Serialize)]
pub(crate) struct ChangedFiles {
    pub conflicted: Vec<ChangedFile>,
    pub staged: Vec<ChangedFile>,
    pub unstaged: Vec<ChangedFile>,
    pub untracked: Vec<RelPath>,
}

impl ChangedFiles {
    pub fn len(&self) -> usize {
        self.conflicted.len() + self.staged.len() + self.unstaged.len() + self.untracked.len()
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        let tracked = self
            .conflicted
            .iter()
            .chain(&self.staged)
            .chain(&self.unstaged);
        tracked.map(|file| &file.path).chain(&self.untracked)
    }

    /// The entries at the positions `range`, counted through the four lists in turn.
    pub fn part(&self, mut range: Range<usize>) -> Self {
        fn take<T: Clone>(list: &[T], range: &mut Range<usize>) -> Vec<T> {
            let part = list[range.start.min(list.len())..range.end.min(list.len())].to_vec();
            *range = range.start.saturating_sub(list.len())..range.end.saturating_sub(list.len());
            part
        }
        Self {
            conflicted: take(&self.conflicted, &mut range),
            staged: take(&self.staged, &mut range),
            unstaged: take(&self.unstaged, &mut range),
            untracked: take(&self.untracked, &mut range),
        }
    }

    /// Adds a file by the two letters that git gives it: the index's, and the work tree's.
    fn add(&mut self, path: &RelPath, staged: u8, unstaged: u8, source: Option<RelPath>) {
        for (letter, list) in [(staged, &mut self.staged), (unstaged, &mut self.unstaged)] {
            if let Some(change) = change(letter) {
                let renamed_from = if letter == b'R' { source.clone() } else { None };
                list.push(ChangedFile {
                    path: path.clone(),
                    change,
                    renamed_from,
                });
            }
        }
    }

    /// Git is given only a few pathspecs, so it may list more than was asked for.
    fn keep_within(&mut self, wanted: &PathSet) {
        self.untracked
            .retain(|path| wanted.has(&RelPath::new(path.as_bytes().trim_end_with(|c| c == '/'))));
        for list in [&mut self.conflicted, &mut self.staged, &mut self.unstaged] {
            list.retain(|file| {
                wanted.has(&file.path)
                    || file
                        .renamed_from
                        .as_ref()
                        .is_some_and(|source| wanted.has(source))
            });
        }
    }
}

impl Repo {
    /// Reads `git status --porcelain=v2`, in whose records the path follows a fixed number of fields.
    pub fn status(&self, paths: &[RelPath]) -> Result<(BranchStatus, ChangedFiles)> {
        let git = self.git([]).args(STATUS.split_whitespace());
        let output = git.args(self.few_pathspecs(paths)).output()?;
        let mut branch = BranchStatus::default();
        let mut files = ChangedFiles::default();
        let mut records = output.split_str("\0");
        while let Some(record) = records.next() {
            let path_after =
                |fields: usize| self.root_path(record.splitn_str(fields + 1, " ").last()?);
            match *record {
                [b'#', ..] => branch.learn(&record.to_str_lossy()),
                [b'?', ..] => files.untracked.extend(path_after(1)),
                [b'u', _, ours, theirs, ..] => {
                    if let Some(path) = path_after(10) {
                        files.conflicted.push(ChangedFile {
                            path,
                            change: conflict(ours, theirs),
                            renamed_from: None,
                        });
                    }
                }
                [b'1', _, staged, unstaged, ..] => {
                    if let Some(path) = path_after(8) {
                        files.add(&path, staged, unstaged, None);
                    }
                }
                // A rename, whose old name is the next record.
                [b'2', _, staged, unstaged, ..] => {
                    let source = records.next().and_then(|path| self.root_path(path));
                    if let Some(path) = path_after(9) {
                        files.add(&path, staged, unstaged, source);
                    }
                }
                _ => {}
            }
        }
        files.keep_within(&PathSet::new(paths));
        Ok((branch, files))
    }

    /// The files that git neither tracks nor ignores.
    pub fn untracked(&self, paths: &[RelPath]) -> Result<Vec<RelPath>> {
        let listing = self
            .git(["ls-files", "-z", "--others", "--exclude-standard"])
            .args(self.pathspecs(paths));
        let listing = listing.output()?;
        Ok(listing
            .split_str("\0")
            .filter(|path| !path.is_empty())
            .filter_map(|path| self.root_path(path))
            .collect())
    }
}

impl BranchStatus {
    fn learn(&mut self, header: &str) {
        match header.split(' ').collect::<Vec<_>>()[..] {
            [_, "branch.oid", oid] if oid != "(initial)" => self.head = Some(Oid::new(oid)),
            [_, "branch.head", name] if name != "(detached)" => self.branch = Some(name.into()),
            [_, "branch.upstream", name] => self.upstream = Some(name.into()),
            [_, "branch.ab", ahead, behind] => {
                self.ahead = ahead.parse().ok();
                self.behind = behind.trim_start_matches('-').parse().ok();
            }
            _ => {}
        }
    }
}

fn change(letter: u8) -> Option<&'static str> {
    match letter {
        b'.' => None,
        b'A' | b'C' => Some("added"),
        b'D' => Some("deleted"),
        b'R' => Some("renamed"),
        b'T' => Some("type changed"),
        _ => Some("modified"),
    }
}

fn conflict(ours: u8, theirs: u8) -> &'static str {
    match &[ours, theirs] {
        b"DD" => "both deleted",
        b"AA" => "both added",
        b"AU" => "added by us",
        b"UA" => "added by them",
        b"DU" => "deleted by us",
        b"UD" => "deleted by them",
        _ => "both modified",
    }
}
