//! The branch and the changed files, without refreshing the index.

use bstr::ByteSlice;
use serde::Serialize;

use super::{Oid, Repo};
use crate::base::error::Result;
use crate::base::path::{PathSet, RelPath};

const STATUS: &str = "-c status.renameLimit=1000 -c diff.orderFile=/dev/null status --porcelain=v2 -z --branch \
    --ahead-behind --renames --untracked-files=all --ignore-submodules=untracked";

#[derive(Clone, Default, Serialize)]
pub(crate) struct Branch {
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
pub(crate) struct Changed {
    pub path: RelPath,
    pub change: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<RelPath>,
}

#[derive(Default, Serialize)]
pub(crate) struct ChangedFiles {
    pub conflicted: Vec<Changed>,
    pub staged: Vec<Changed>,
    pub unstaged: Vec<Changed>,
    pub untracked: Vec<RelPath>,
}

impl Repo {
    pub fn status(&self, paths: &[RelPath]) -> Result<(Branch, ChangedFiles)> {
        let output = self
            .git([])
            .args(STATUS.split_whitespace())
            .args(self.few_pathspecs(paths))
            .output()?;
        let (mut branch, mut files) = (Branch::default(), ChangedFiles::default());
        let mut records = output.split_str("\0");
        while let Some(record) = records.next() {
            let path_after =
                |fields: usize| self.root_path(record.splitn_str(fields + 1, " ").last()?);
            match *record {
                [b'#', ..] => branch.learn(&record.to_str_lossy()),
                [b'?', ..] => files.untracked.extend(path_after(1)),
                [b'u', _, ours, theirs, ..] => {
                    let change = conflict(ours, theirs);
                    files.conflicted.extend(path_after(10).map(|path| Changed {
                        path,
                        change,
                        renamed_from: None,
                    }));
                }
                [kind @ (b'1' | b'2'), _, staged, unstaged, ..] => {
                    let source = if kind == b'2' {
                        records.next().and_then(|path| self.root_path(path))
                    } else {
                        None
                    };
                    for (letter, list) in
                        [(staged, &mut files.staged), (unstaged, &mut files.unstaged)]
                    {
                        if let (Some(change), Some(path)) =
                            (change(letter), path_after(8 + usize::from(kind == b'2')))
                        {
                            list.push(Changed {
                                path,
                                change,
                                renamed_from: source.clone().filter(|_| letter == b'R'),
                            });
                        }
                    }
                }
                _ => {}
            }
        }
        let wanted = PathSet::new(paths);
        files
            .untracked
            .retain(|path| wanted.has(&RelPath::new(path.as_bytes().trim_end_with(|c| c == '/'))));
        for list in [
            &mut files.conflicted,
            &mut files.staged,
            &mut files.unstaged,
        ] {
            list.retain(|file| {
                file.renamed_from
                    .iter()
                    .chain([&file.path])
                    .any(|path| wanted.has(path))
            });
        }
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

impl Branch {
    fn learn(&mut self, header: &str) {
        match header.split(' ').collect::<Vec<_>>()[..] {
            [_, "branch.oid", oid] if oid != "(initial)" => self.head = Some(Oid::new(oid)),
            [_, "branch.head", name] if name != "(detached)" => self.branch = Some(name.into()),
            [_, "branch.upstream", name] => self.upstream = Some(name.into()),
            [_, "branch.ab", ahead, behind] => {
                (self.ahead, self.behind) = (
                    ahead.parse().ok(),
                    behind.trim_start_matches('-').parse().ok(),
                );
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
