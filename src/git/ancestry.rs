//! Which commits lie between two others, and what each of them changed.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::commits::CommitObject;
use super::comparison::{Comparison, RAW, records};
use super::index::Swap;
use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::patch::{Change, read_records};

/// A commit and its parents, as far as the clone has them.
pub(crate) struct Ancestry {
    pub commit: Oid,
    pub parents: Vec<Oid>,
}

impl Repo {
    /// The newest `most` of the commits that `tip` has and `base` has not, each after its parents, in the order in
    /// which `git rebase` replays them.
    pub fn ancestry(&self, base: Option<&Oid>, tip: &Oid, most: usize) -> Result<Vec<Ancestry>> {
        let rows = self
            .git(["rev-list", "--topo-order", "--reverse", "--parents"])
            .args([&format!("-n{most}"), tip.as_str()])
            .args(base.map(|base| format!("^{base}")))
            .arg("--")
            .output()?;
        let mut ancestry = Vec::new();
        for row in rows.lines() {
            let mut oids = row.fields().map(Oid::new);
            if let Some(commit) = oids.next() {
                let parents = oids.collect();
                ancestry.push(Ancestry { commit, parents });
            }
        }
        Ok(ancestry)
    }

    /// The last `most` commits on the line of first parents that ends at `tip`, less the merges, the oldest first.
    pub fn own_commits(&self, tip: &Oid, most: usize) -> Result<Vec<CommitObject>> {
        let rows = self
            .git(["rev-list", "--first-parent", "--no-merges", "--reverse"])
            .args([&format!("-n{most}"), tip.as_str(), "--"])
            .output()?;
        let mut objects = self.objects()?;
        let oids = rows.lines().map(Oid::new);
        oids.map(|oid| objects.commit(&oid)).collect()
    }

    /// Whether `tip` is `commit` or descends from it.
    pub fn is_ancestor(&self, commit: &Oid, tip: &Oid) -> Result<bool> {
        let git = self.git(["merge-base", "--is-ancestor", commit.as_str(), tip.as_str()]);
        let answer = git.finish()?;
        if answer.code == Some(1) {
            return Ok(false);
        }
        answer.ok().map(|_| true)
    }

    /// Those of `commits` that `tip` neither is nor descends from, and perhaps some of their ancestors.
    pub fn not_reached_by(&self, tip: &Oid, commits: &[&Oid]) -> Result<HashSet<Oid>> {
        if commits.is_empty() {
            return Ok(HashSet::new());
        }
        let input: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
        let git = self.git(["rev-list", "--stdin", &format!("^{tip}"), "--"]);
        Ok(git.input(input).output()?.lines().map(Oid::new).collect())
    }

    /// The newest commit that each of `commits` is or descends from.
    pub fn common_ancestor(&self, commits: &[Oid]) -> Result<Option<Oid>> {
        let git = self.git(["merge-base", "--octopus"]);
        let answer = git.args(commits.iter().map(Oid::as_str)).finish()?;
        if answer.code == Some(1) {
            return Ok(None);
        }
        Ok(Some(Oid::new(answer.ok()?)))
    }

    /// The entries in which the sides differ, outside the root too. Paths count from the top, a rename is a deletion and
    /// an addition, and no blob is read.
    pub fn swaps(&self, comparison: &Comparison) -> Result<Vec<Swap>> {
        if matches!(comparison, Comparison::Trees { old, new } if old == new) {
            return Ok(Vec::new());
        }
        let git = self.diff(comparison).args(RAW);
        let files = records(git.args(["--no-relative", "--ignore-submodules=none"]))?;
        Ok(files.into_iter().map(Swap::from).collect())
    }

    /// The same for many pairs of trees, through one process.
    pub fn swaps_between(&self, trees: &[Change<&Oid>]) -> Result<Vec<Vec<Swap>>> {
        if trees.is_empty() {
            return Ok(Vec::new());
        }
        let headings: Vec<_> = trees
            .iter()
            .map(|pair| format!("{} {}\n", pair.before, pair.after))
            .collect();
        let output = self
            .git(["diff-tree", "-r", "--stdin", "--ignore-submodules=none"])
            .args(RAW)
            .input(headings.concat())
            .output()?;

        // Git repeats each line of input, and follows it with records of the form `:MODES IDS STATUS\0PATH\0`.
        let mut rest = &output[..];
        let mut all = Vec::new();
        for heading in &headings {
            rest = rest.get(heading.len()..).unwrap_or_default();
            let mut length = 0;
            while rest.get(length) == Some(&b':')
                && let Some(end) = rest[length..].find_iter("\0").nth(1)
            {
                length += end + 1;
            }
            let files = read_records(&mut &rest[..length])
                .map_err(|cause| Error::io("read git's diff", &cause))?;
            rest = &rest[length..];
            all.push(files.into_iter().map(Swap::from).collect());
        }
        Ok(all)
    }

    /// The commits that `tip` has and `base` has not, and that change any of `paths`, the newest first and without
    /// merges. A path that is the same at both ends counts too, so a change and its revert are both found.
    pub fn commits_touching(&self, base: &Oid, tip: &Oid, paths: &[RelPath]) -> Result<Vec<Oid>> {
        let rows = self
            .git(["rev-list", "--topo-order", "--full-history", "--no-merges"])
            .args([tip.as_str(), &format!("^{base}")])
            .args(self.few_pathspecs(paths))
            .output()?;
        Ok(rows.lines().map(Oid::new).collect())
    }
}
