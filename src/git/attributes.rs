//! What `.gitattributes` say of files.

use bstr::ByteSlice;

use super::command::Git;
use super::comparison::Comparison;
use super::repo::Repo;
use super::scratch::PRIVATE_INDEX;
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;

impl Repo {
    /// For each path, whether each of the attributes is on, off, or not given.
    pub fn flags<'a, const N: usize>(
        &self,
        names: [&str; N],
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> Result<Vec<[Option<bool>; N]>> {
        self.attributes(
            self.git(["-c", "core.attributesFile=/dev/null"]),
            names,
            paths,
        )
    }

    /// For each path, whether a checkout may change more than its line endings. The user's own attributes count.
    pub fn are_converted<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> Result<Vec<bool>> {
        let flags = self.attributes(
            self.git([]),
            ["filter", "ident", "working-tree-encoding"],
            paths,
        )?;
        Ok(flags
            .iter()
            .map(|flags| flags.contains(&Some(true)))
            .collect())
    }

    /// The size of the conflict markers that git writes into `path`, if an attribute sets it.
    pub fn marker_size(&self, path: &RelPath) -> Result<Option<usize>> {
        let check = self.git(["check-attr", "-z", "--stdin", "conflict-marker-size"]);
        let answer = check.input(self.names([path].into_iter())).output()?;
        let value = answer.split_str("\0").nth(2).unwrap_or_default();
        Ok(value.to_str_lossy().parse().ok().filter(|size| *size > 0))
    }

    pub(super) fn attributes<'a, const N: usize>(
        &self,
        git: Git,
        names: [&str; N],
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> Result<Vec<[Option<bool>; N]>> {
        self.check_attributes(git.arg("check-attr"), names, paths)
    }

    /// The same as [`Repo::flags`] by the `.gitattributes` files of a comparison's old side.
    pub fn flags_before<'a, const N: usize>(
        &self,
        comparison: &Comparison,
        names: [&str; N],
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> Result<Vec<[Option<bool>; N]>> {
        const CHECK: [&str; 4] = [
            "-c",
            "core.attributesFile=/dev/null",
            "check-attr",
            "--cached",
        ];
        let tree = match comparison {
            Comparison::Unstaged => return self.check_attributes(self.git(CHECK), names, paths),
            Comparison::Staged { head: old }
            | Comparison::WorkTree { old }
            | Comparison::Trees { old, .. } => old,
        };
        // `check-attr --source` needs git 2.40, so the tree goes into an index of its own.
        let folder =
            tempfile::tempdir().map_err(|cause| Error::io("make a scratch index", &cause))?;
        let git = || {
            self.git([])
                .args(PRIVATE_INDEX.split_whitespace())
                .env("GIT_INDEX_FILE", folder.path().join("index"))
        };
        git().args(["read-tree", tree.as_str()]).output()?;
        self.check_attributes(git().args(CHECK), names, paths)
    }

    /// `check` is a `git check-attr` command.
    fn check_attributes<'a, const N: usize>(
        &self,
        check: Git,
        names: [&str; N],
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> Result<Vec<[Option<bool>; N]>> {
        let output = check
            .args(["-z", "--stdin"])
            .args(names)
            .input(self.names(paths))
            .output()?;
        let values = output
            .split_str("\0")
            .skip(2)
            .step_by(3)
            .map(|value| match value {
                b"unspecified" => None,
                b"unset" | b"false" => Some(false),
                _ => Some(true),
            });
        Ok(values.collect::<Vec<_>>().as_chunks().0.to_vec())
    }
}
