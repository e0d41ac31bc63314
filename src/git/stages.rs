//! The index's entries stage by stage, as a merge leaves them.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::repo::Repo;
use super::writer::{LockOutcome, Writer};
use crate::base::error::Result;
use crate::base::path::{RelPath, os_string};
use crate::patch::{Mode, Oid, TreeEntry};

/// A path's merged entry, and then those of the base, the current side and the incoming side.
pub(crate) type Stages = [Option<TreeEntry>; 4];

/// A path that git could not merge.
#[derive(Clone, Debug)]
pub(crate) struct Unmerged {
    pub path: RelPath,
    /// What the base, the current side and the incoming side have there.
    pub stages: [Option<TreeEntry>; 3],
}

impl Unmerged {
    pub(super) fn all_in(rows: &[u8]) -> Vec<Self> {
        parse(rows)
            .into_iter()
            .map(|(path, [_, stages @ ..])| Self { path, stages })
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

    /// A work-tree file after its clean filter and its change of encoding. The repository is not written to.
    pub fn cleaned(&self, path: &RelPath) -> Result<Vec<u8>> {
        let private = self.overlay()?.repo;
        let git = private.git(["-c", "core.safecrlf=false", "hash-object", "-w", "--"]);
        let oid = git.arg(os_string(&self.git_path(path))).line()?;
        private.objects()?.read(&Oid::new(oid))
    }
}

impl Writer {
    /// Stores bytes as `git add` would if the file at `path` had them.
    pub fn store_as(&self, path: &RelPath, bytes: &[u8]) -> Result<Oid> {
        let named = os_string(&[b"--path=", &self.git_path(path)[..]].concat());
        Ok(Oid::new(
            self.git(["hash-object", "-w", "--stdin"])
                .arg(named)
                .input(bytes)
                .line()?,
        ))
    }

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
