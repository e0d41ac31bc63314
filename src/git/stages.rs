//! The index's entries stage by stage, as a merge leaves them.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::repo::Repo;
use super::writer::{LockOutcome, Writer};
use crate::base::error::Result;
use crate::base::path::{RelPath, quote};
use crate::patch::{Merge, Mode, Oid, TreeEntry};

/// A path's entries in the index: either a merged one, or up to three of a conflict.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StagesByNumber", into = "StagesByNumber")]
pub(crate) struct Stages {
    pub merged: Option<TreeEntry>,
    pub unmerged: Merge<Option<TreeEntry>>,
}

/// The entries by git's stage numbers, which is how journals store them.
type StagesByNumber = [Option<TreeEntry>; 4];

impl Stages {
    /// Those of a path that has no conflict.
    pub fn settled(merged: Option<TreeEntry>) -> Self {
        Self {
            merged,
            unmerged: Merge::default(),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &TreeEntry> {
        self.merged.iter().chain(self.unmerged.iter().flatten())
    }
}

impl From<StagesByNumber> for Stages {
    fn from([merged, base, current, incoming]: StagesByNumber) -> Self {
        Self {
            merged,
            unmerged: Merge {
                base,
                current,
                incoming,
            },
        }
    }
}

impl From<Stages> for StagesByNumber {
    fn from(Stages { merged, unmerged }: Stages) -> Self {
        [merged, unmerged.base, unmerged.current, unmerged.incoming]
    }
}

/// A path that git could not merge.
#[derive(Clone, Debug)]
pub(crate) struct Unmerged {
    pub path: RelPath,
    pub stages: Merge<Option<TreeEntry>>,
}

impl Unmerged {
    pub(super) fn all_in(rows: &[u8]) -> Vec<Self> {
        parse(rows)
            .into_iter()
            .map(|(path, stages)| Self {
                path,
                stages: stages.unmerged,
            })
            .collect()
    }
}

impl Repo {
    /// The index's unmerged paths, as git names them: those outside the root too.
    pub fn unmerged(&self) -> Result<Vec<Unmerged>> {
        Ok(Unmerged::all_in(
            &self.git(["ls-files", "-z", "--unmerged"]).output()?,
        ))
    }

    /// The entries at and below at least `paths`.
    pub fn stages(&self, paths: &[RelPath]) -> Result<BTreeMap<RelPath, Stages>> {
        let rows = self
            .git(["ls-files", "-z", "--stage"])
            .args(self.few_pathspecs(paths))
            .output()?;
        Ok(parse(&rows)
            .into_iter()
            .filter_map(|(path, stages)| Some((self.root_path(path.as_bytes())?, stages)))
            .collect())
    }

    /// Work-tree files after their clean filters and changes of encoding. The repository is not written to.
    pub fn cleaned(&self, paths: &[RelPath]) -> Result<Vec<Vec<u8>>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let private = self.overlay()?.repo;
        let names: String = paths
            .iter()
            .map(|path| quote(&self.git_path(path)) + "\n")
            .collect();
        let git = private.git([
            "-c",
            "core.safecrlf=false",
            "hash-object",
            "-w",
            "--stdin-paths",
        ]);
        let oids = git.input(names).output()?;
        let mut objects = private.objects()?;
        oids.lines()
            .map(|oid| objects.read(&Oid::new(oid)))
            .collect()
    }
}

impl Writer {
    /// Gives each path these entries and no others, all under one lock of the index.
    pub fn set_stages<'a>(
        &self,
        paths: impl Iterator<Item = (&'a RelPath, &'a Stages)>,
    ) -> Result<LockOutcome> {
        let mut rows = Vec::new();
        for (path, stages) in paths {
            let mut add = |fields: String| {
                rows.extend([fields.as_bytes(), b"\t", &self.git_path(path), b"\0"].concat())
            };
            // Mode 0 removes every stage of the path.
            add(format!("0 {}", self.null_oid()));
            for (stage, entry) in StagesByNumber::from(stages.clone()).iter().enumerate() {
                if let Some(entry) = entry {
                    add(format!("{} {} {stage}", entry.mode.octal(), entry.oid));
                }
            }
        }
        self.run(
            self.git(["update-index", "-z", "--index-info"])
                .input(rows)
                .sheltered(),
        )?
        .lock_outcome()
    }
}

/// Reads rows of `MODE ID STAGE\tPATH\0`.
fn parse(rows: &[u8]) -> BTreeMap<RelPath, Stages> {
    let mut found = BTreeMap::<_, StagesByNumber>::new();
    for (fields, path) in rows
        .split_str("\0")
        .filter_map(|row| row.split_once_str("\t"))
    {
        if let [mode, oid, [stage @ b'0'..=b'3']] = fields.fields().collect::<Vec<_>>()[..] {
            let entry = Mode::parse(mode).map(|mode| TreeEntry {
                mode,
                oid: Oid::new(oid),
            });
            found.entry(RelPath::new(path)).or_default()[usize::from(stage - b'0')] = entry;
        }
    }
    found
        .into_iter()
        .map(|(path, stages)| (path, stages.into()))
        .collect()
}
