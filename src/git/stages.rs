//! The index's entries stage by stage, as a merge leaves them.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::repo::Repo;
use super::writer::{LockOutcome, Writer};
use crate::base::error::Result;
use crate::base::path::{RelPath, quote};
use crate::patch::{Merge, Mode, Oid, TreeEntry};

/// A path's merged entry, and then those of the base, the current side and the incoming side.
pub(crate) type Stages = [Option<TreeEntry>; 4];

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
            .map(|(path, [_, base, current, incoming])| Self {
                path,
                stages: Merge {
                    base,
                    current,
                    incoming,
                },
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
            let entries = stages.iter().enumerate().filter_map(|(stage, entry)| {
                entry
                    .as_ref()
                    .map(|entry| format!("{} {} {stage}", entry.mode.octal(), entry.oid))
            });
            for row in [format!("0 {}", self.null_oid())]
                .into_iter()
                .chain(entries)
            {
                rows.extend([row.as_bytes(), b"\t", &self.git_path(path), b"\0"].concat());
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
    let mut found = BTreeMap::<_, Stages>::new();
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
}
