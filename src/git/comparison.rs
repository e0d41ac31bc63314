//! The two sides of a diff, and the plumbing command that compares them whatever the user's configuration.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command::Git;
use super::{Oid, Repo, Stream};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{RelPath, os_string};
use crate::patch::{FileDiff, read_records};

/// The settings that reach plumbing too, at their defaults; but non-ASCII paths stay unquoted.
pub(super) const SETTINGS: [&str; 5] = [
    "core.quotePath=false",
    "core.abbrev=auto",
    "core.bigFileThreshold=512m",
    "diff.suppressBlankEmpty=false",
    "diff.renameLimit=1000",
];
/// By default git keeps about 100 MB of objects, and every pack that it has touched, while it prints a large diff.
const SMALL_CACHES: [&str; 3] = [
    "core.deltaBaseCacheLimit=16m",
    "core.packedGitWindowSize=4m",
    "core.packedGitLimit=16m",
];
const FLAGS: [&str; 5] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--indent-heuristic",
    "--submodule=short",
];
pub(super) const RAW: [&str; 3] = ["--raw", "-z", "--no-abbrev"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    #[default]
    Unstaged,
    Staged,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// The index against the work tree.
    Unstaged,
    /// HEAD, or the empty tree before the first commit, against the index.
    Staged { head: Oid },
    /// Two commits or trees.
    Trees { old: Oid, new: Oid },
}

impl Repo {
    pub fn compare_status(&self, status: Status) -> Result<Comparison> {
        Ok(match status {
            Status::Unstaged => Comparison::Unstaged,
            Status::Staged => Comparison::Staged {
                head: self.head()?.unwrap_or_else(|| self.empty_tree()),
            },
        })
    }

    /// A commit against its first parent or against nothing, `A..B`, or `A...B`.
    pub fn compare_revision(&self, revision: &str) -> Result<Comparison> {
        let Some((old, new)) = revision
            .split_once("..")
            .filter(|_| !revision.starts_with(":/"))
        else {
            let new = self.commit(revision)?;
            return Ok(Comparison::Trees {
                old: self.parent(&new)?.unwrap_or_else(|| self.empty_tree()),
                new,
            });
        };
        let end = |name: &str| self.commit(if name.is_empty() { "HEAD" } else { name });
        let Some(new) = new.strip_prefix('.') else {
            return Ok(Comparison::Trees {
                old: end(old)?,
                new: end(new)?,
            });
        };
        let new = end(new)?;
        let base = self.merge_base(&end(old)?, &new)?.ok_or_else(|| {
            ErrorKind::NotFound.error(
                "The two revisions share no history.",
                "Compare them with A..B.",
            )
        })?;
        Ok(Comparison::Trees { old: base, new })
    }

    /// The command that compares, printing paths relative to the root. The caller adds the format, `-U`, the
    /// algorithm, the rename and submodule flags, and last [`Repo::pathspecs`].
    pub(super) fn diff(&self, comparison: &Comparison) -> Git {
        // Without -0, an unmerged file prints a combined diff.
        self.compare(self.git([]), comparison)
            .args((*comparison == Comparison::Unstaged).then_some("-0"))
    }

    /// The text that `git diff` prints with default settings.
    pub fn default_diff(
        &self,
        comparison: &Comparison,
        paths: &[RelPath],
        unified: Option<usize>,
    ) -> Result<Stream> {
        let git = self.git_without_diff_drivers(comparison)?;
        let git = self.compare(
            git.args(SMALL_CACHES.into_iter().flat_map(|setting| ["-c", setting])),
            comparison,
        );
        git.args(["-p", "-M", "--diff-algorithm=myers"])
            .args(unified.map(|lines| format!("-U{}", lines.min(1 << 24))))
            .args(self.pathspecs(paths))
            .stream()
    }

    /// The files that were renamed within the root.
    pub fn renames(&self, comparison: &Comparison) -> Result<Vec<FileDiff>> {
        let git = self.diff(comparison).args(RAW);
        records(
            git.args(["-M", "--diff-filter=R"])
                .args(self.pathspecs(&[])),
        )
    }

    /// Whether either tree has any of `paths`; for uncommitted changes, HEAD or the index.
    pub fn has_any(&self, comparison: &Comparison, paths: &[RelPath]) -> Result<bool> {
        let listings = match comparison {
            Comparison::Unstaged => {
                return self.has_any(&self.compare_status(Status::Staged)?, paths);
            }
            Comparison::Staged { head } => {
                vec![self.git(["ls-files"]), self.git(["ls-tree", head.as_str()])]
            }
            Comparison::Trees { old, new } => [old, new]
                .map(|tree| self.git(["ls-tree", tree.as_str()]))
                .into(),
        };
        for listing in listings {
            if !listing.args(self.pathspecs(paths)).output()?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The same as [`Repo::diff`] for each commit on its standard input, against its parent.
    pub(super) fn diff_of_commits(&self) -> Git {
        self.plumbing(
            self.git([]),
            &["diff-tree", "-r", "--root", "--stdin", "--no-commit-id"],
        )
    }

    fn compare(&self, git: Git, comparison: &Comparison) -> Git {
        let command: &[&str] = match comparison {
            Comparison::Unstaged => &["diff-files"],
            Comparison::Staged { head } => &[
                "diff-index",
                "--cached",
                "--ita-invisible-in-index",
                head.as_str(),
            ],
            Comparison::Trees { old, new } => &["diff-tree", "-r", old.as_str(), new.as_str()],
        };
        self.plumbing(git, command)
    }

    fn plumbing(&self, git: Git, command: &[&str]) -> Git {
        let git = git
            .args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]))
            .args(command);
        let relative = (!self.prefix().is_empty())
            .then(|| os_string(&[b"--relative=", self.prefix()].concat()));
        git.args(FLAGS).args(relative)
    }
}

/// Runs a diff that has the flags [`RAW`].
pub(super) fn records(git: Git) -> Result<Vec<FileDiff>> {
    read_records(&mut &git.output()?[..]).map_err(|cause| Error::io("read git's diff", &cause))
}
