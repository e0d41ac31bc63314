//! What `.gitattributes` say of files.

use bstr::ByteSlice;

use super::command::Git;
use super::repo::Repo;
use crate::base::error::Result;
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

    fn attributes<'a, const N: usize>(
        &self,
        git: Git,
        names: [&str; N],
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> Result<Vec<[Option<bool>; N]>> {
        let output = git
            .args(["check-attr", "-z", "--stdin"])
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
