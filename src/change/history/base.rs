//! The commit after which a branch's own commits begin, or on which they are to be put.

use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::wording::clip;
use crate::git::{Oid, Repo, short_name};

#[derive(Clone)]
pub(super) struct Base {
    /// `None` is the place before the first commit.
    pub commit: Option<Oid>,
    /// What replies call it.
    pub name: String,
}

impl Base {
    pub fn named(name: &str, commit: Option<Oid>) -> Self {
        Self {
            commit,
            name: clip(short_name(name), 80).into_owned(),
        }
    }

    /// Where the branch leaves its upstream, or else the nearest default branch.
    pub fn usual(repo: &Repo) -> Result<Self> {
        if let Some(name) = repo.upstream()? {
            return Ok(Self::named(&name, Some(repo.commit(&name)?)));
        }
        Self::default_branch(repo)?.ok_or_else(|| {
            Error::invalid(
                "This branch has no upstream, and no default branch to leave, so its own commits cannot be told.",
                message!("Give `base`: the commit before the first that may change, such as HEAD~3."),
            )
        })
    }

    /// The default branch, such as `main` or `origin/main`, beyond which this one has the fewest commits.
    pub fn default_branch(repo: &Repo) -> Result<Option<Self>> {
        let current = repo.current_ref()?;
        let mut candidates = repo.default_branches()?;
        candidates.retain(|name| *name != current);
        let distances = repo.distances_from(&candidates)?.into_iter();
        let nearest = distances.min_by_key(|distance| distance.ahead);
        Ok(nearest.map(|branch| Self::named(&branch.name, Some(branch.tip))))
    }

    /// The latest base after which all of `commits` lie. They are commits of the branch, and there is at least one.
    pub fn before(repo: &Repo, commits: &[Oid]) -> Result<Self> {
        let Some(common) = repo.common_ancestor(commits)? else {
            return Ok(Self::named("root", None));
        };
        if !commits.contains(&common) {
            return Ok(Self::named(common.short(), Some(common.clone())));
        }
        let name = format!("{}~", common.short());
        Ok(Self::named(&name, repo.parent(&common)?))
    }
}
