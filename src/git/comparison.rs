//! The two sides of a diff, and the plumbing command that compares them whatever the user's configuration.

use std::collections::HashSet;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command::Git;
use super::{Mode, Oid, Repo, Stream};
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
    /// A commit against the index. It is HEAD unless a call names another, and the empty tree before the first commit.
    Staged { head: Oid },
    /// A commit against the tracked files of the work tree, as in `git diff COMMIT`.
    WorkTree { old: Oid },
    /// Two commits or trees.
    Trees { old: Oid, new: Oid },
}

/// The two ends of `A..B` or `A...B`. One that is left out is HEAD.
pub(crate) struct Ends<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// Three dots.
    pub from_merge_base: bool,
}

impl<'a> Ends<'a> {
    /// `None` if `revision` is no range. Dots in `:/text` belong to the text.
    pub fn of(revision: &'a str) -> Option<Self> {
        if revision.starts_with(":/") {
            return None;
        }
        let (old, rest) = revision.split_once("..")?;
        let new = rest.strip_prefix('.').unwrap_or(rest);
        let or_head = |name: &'a str| if name.is_empty() { "HEAD" } else { name };
        Some(Self {
            old: or_head(old),
            new: or_head(new),
            from_merge_base: rest.starts_with('.'),
        })
    }
}

impl Comparison {
    pub fn of_trees(old: &Oid, new: &Oid) -> Self {
        Self::Trees {
            old: old.clone(),
            new: new.clone(),
        }
    }

    /// Whether the new side is on disk, and not in an object that git has stored.
    pub fn ends_in_work_tree(&self) -> bool {
        matches!(self, Self::Unstaged | Self::WorkTree { .. })
    }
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
        let (old, new) = match Ends::of(revision) {
            None => {
                let new = self.commit(revision)?;
                (self.parent(&new)?.unwrap_or_else(|| self.empty_tree()), new)
            }
            Some(ends) if ends.from_merge_base => (self.base_of(&ends)?, self.commit(ends.new)?),
            Some(ends) => (self.commit(ends.old)?, self.commit(ends.new)?),
        };
        Ok(Comparison::Trees { old, new })
    }

    /// A commit, or for `A...B` their merge base, against the work tree or the index.
    pub fn compare_against(&self, revision: &str, status: Status) -> Result<Comparison> {
        let old = match Ends::of(revision) {
            Some(ends) if ends.from_merge_base => self.base_of(&ends)?,
            _ => self.commit(revision)?,
        };
        Ok(match status {
            Status::Unstaged => Comparison::WorkTree { old },
            Status::Staged => Comparison::Staged { head: old },
        })
    }

    fn base_of(&self, ends: &Ends) -> Result<Oid> {
        let base = self.merge_base(&self.commit(ends.old)?, &self.commit(ends.new)?)?;
        base.ok_or_else(|| {
            ErrorKind::NotFound.error(
                "The two revisions share no history.",
                "Compare them with A..B.",
            )
        })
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
            .args(self.filtered_pathspecs(paths))
            .stream()
    }

    /// The files that were renamed within the root.
    pub fn renames(&self, comparison: &Comparison) -> Result<Vec<FileDiff>> {
        self.renames_among(comparison, &[])
    }

    /// The files that were renamed with both names in `paths`. There may be more than those.
    pub fn renames_among(
        &self,
        comparison: &Comparison,
        paths: &[RelPath],
    ) -> Result<Vec<FileDiff>> {
        let git = self.diff(comparison).args(RAW);
        let git = git.args(["-M", "--diff-filter=R"]);
        records(git.args(self.few_pathspecs(paths)))
    }

    /// The files that were renamed within the root, as far as that can be told without fetching anything.
    pub fn renames_at_hand(&self, comparison: &Comparison) -> Result<Vec<FileDiff>> {
        if !self.is_partial_clone()? {
            return self.renames(comparison);
        }
        // Only a rename with edits needs the blobs.
        let git = self.diff(comparison).args(RAW);
        let git = git.args(["-M100%", "--diff-filter=R"]);
        records(git.args(self.pathspecs(&[])))
    }

    /// The paths that only the old side has. It reads no blob.
    pub fn deleted(&self, comparison: &Comparison) -> Result<Vec<RelPath>> {
        let git = self.diff(comparison).args(RAW).arg("--diff-filter=D");
        let files = records(git.args(self.pathspecs(&[])))?;
        Ok(files.into_iter().map(|file| file.path).collect())
    }

    /// Whether HEAD has a file that the index lacks. False before the first commit.
    pub fn has_staged_deletion(&self) -> Result<bool> {
        let git = self.git(["diff-index", "--cached", "--quiet", "--diff-filter=D"]);
        let answer = git
            .args(["--ita-invisible-in-index", "HEAD", "--"])
            .finish()?;
        Ok(answer.code == Some(1))
    }

    /// The changed files among `paths` of which a side's blob is not in the repository. It fetches nothing.
    pub fn with_missing_blobs(
        &self,
        comparison: &Comparison,
        paths: &[RelPath],
    ) -> Result<Vec<RelPath>> {
        let git = self.diff(comparison).args(RAW);
        let mut files = records(git.args(self.filtered_pathspecs(paths)))?;
        let stored_blobs = |file: &FileDiff| -> Vec<Oid> {
            let sides = [&file.old, &file.new].into_iter().flatten();
            let blobs = sides.filter(|side| side.mode != Mode::Submodule && !side.oid.is_null());
            blobs.map(|side| side.oid.clone()).collect()
        };
        let asked = files.iter().flat_map(stored_blobs);
        let present = self
            .git(["rev-list", "--objects", "--missing=allow-any"])
            .args(["--no-object-names", "--ignore-missing", "--stdin"])
            .input(asked.map(|oid| format!("{oid}\n")).collect::<String>())
            .output()?;
        let present: HashSet<Oid> = present.lines().map(Oid::new).collect();
        files.retain(|file| stored_blobs(file).iter().any(|oid| !present.contains(oid)));
        Ok(files.into_iter().map(|file| file.path).collect())
    }

    /// Whether either tree has any of `paths`; for uncommitted changes, HEAD or the index.
    pub fn has_any(&self, comparison: &Comparison, paths: &[RelPath]) -> Result<bool> {
        let listings = match comparison {
            Comparison::Unstaged => {
                return self.has_any(&self.compare_status(Status::Staged)?, paths);
            }
            Comparison::Staged { head } | Comparison::WorkTree { old: head } => {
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
            Comparison::WorkTree { old } => {
                &["diff-index", "--ita-invisible-in-index", old.as_str()]
            }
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
