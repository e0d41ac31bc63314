//! Whether refs still reach a commit, and which of its ancestors none does.

use bstr::ByteSlice;

use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::Result;

/// The refs that count as keeping a commit. HEAD always does.
#[derive(Clone, Copy)]
pub(crate) enum Keepers {
    Branches,
    /// Local and remote branches, and tags.
    AllRefs,
}

/// The commits below a tip that no ref reaches.
pub(crate) struct UnkeptCommits {
    pub commits: Vec<Oid>,
    /// The latest kept commit that they build on. `None` if they go back to a root commit.
    pub base: Option<Oid>,
}

impl Keepers {
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Branches => &["--not", "HEAD", "--branches", "--"],
            Self::AllRefs => &["--not", "HEAD", "--branches", "--remotes", "--tags", "--"],
        }
    }
}

impl Repo {
    /// A commit that git has pruned counts as kept, since nothing can be done for it.
    pub fn is_kept_by(&self, commit: &Oid, keepers: Keepers) -> Result<bool> {
        let git = self.git(["rev-list", "--ignore-missing", "-n1", commit.as_str()]);
        Ok(git.args(keepers.arguments()).line()?.is_empty())
    }

    /// At most `most` of them, the newest first.
    pub fn unkept_commits(&self, tip: &Oid, most: usize) -> Result<UnkeptCommits> {
        let git = self.git(["rev-list", "--ignore-missing", "--boundary", tip.as_str()]);
        let mut commits = Vec::new();
        let mut boundary = Vec::new();
        for line in git.args(Keepers::AllRefs.arguments()).output()?.lines() {
            match line.strip_prefix(b"-") {
                Some(kept) => boundary.push(Oid::new(kept)),
                None => commits.push(Oid::new(line)),
            }
        }
        commits.truncate(most);
        // Each merge among them adds a boundary. Given several, git finds the base that a merge of them all would have.
        if boundary.len() > 1 {
            let git = self.git(["merge-base", tip.as_str()]);
            boundary = vec![Oid::new(git.args(boundary.iter().map(Oid::as_str)).line()?)];
        }
        let base = boundary.pop();
        Ok(UnkeptCommits { commits, base })
    }

    /// The full names of the local branches.
    pub fn branch_names(&self) -> Result<Vec<String>> {
        let git = self.git(["for-each-ref", "--format=%(refname)", "refs/heads"]);
        Ok(git.line()?.lines().map(String::from).collect())
    }

    /// Whether the repository has more than one work tree.
    pub fn has_linked_work_trees(&self) -> bool {
        let folders = std::fs::read_dir(self.common_dir().join("worktrees"));
        folders.is_ok_and(|mut folders| folders.next().is_some())
    }
}
