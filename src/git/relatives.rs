//! How a branch relates to others: its distance from the default branch, the branches stacked on it, its namesake on a
//! remote, and the names that point at commits.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use serde::Serialize;

use super::refs::{USUAL_DEFAULT_BRANCHES, short_name};
use super::repo::Repo;
use super::upstream::Upstream;
use crate::base::error::{Error, Result};
use crate::base::wording::some_of;
use crate::patch::Oid;

/// How many of a branch's own commits, and of its log's entries, are searched for the first that was made on it.
const MAX_SEARCHED_COMMITS: usize = 1000;

/// How far HEAD is from the default branch.
#[derive(Clone, Serialize)]
pub(crate) struct DefaultBranchDistance {
    /// Its short name, such as `origin/main`.
    pub name: String,
    pub ahead: usize,
    pub behind: usize,
    #[serde(skip)]
    pub tip: Oid,
}

/// The branches and the tags at one commit, by their short names.
#[derive(Clone, Default, Serialize)]
pub(crate) struct RefNames {
    /// The local ones first, then those of remotes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

impl Repo {
    /// The distance from the default branch that HEAD has the fewest commits beyond; of two such, the newer. None if
    /// there is no default branch, or if `branch`, the full name of HEAD's, is one.
    pub fn distance_from_default_branch(
        &self,
        branch: &str,
    ) -> Result<Option<DefaultBranchDistance>> {
        // The commonest case needs no process.
        if USUAL_DEFAULT_BRANCHES.contains(&short_name(branch)) {
            return Ok(None);
        }
        let candidates = self.default_branches()?;
        if candidates.iter().any(|name| name == branch) {
            return Ok(None);
        }
        let distances = self.distances_from(&candidates)?.into_iter();
        Ok(distances.min_by_key(|distance| (distance.ahead, Reverse(distance.behind))))
    }

    /// How far HEAD is from each of these default branches that exists, in their order. Of several at one commit, the
    /// first stands for all.
    pub fn distances_from(&self, candidates: &[String]) -> Result<Vec<DefaultBranchDistance>> {
        let listing = self
            .git(["for-each-ref", "--format=%(refname) %(objectname)"])
            .args(candidates)
            .line()?;
        let tips: HashMap<_, _> = listing
            .lines()
            .filter_map(|row| row.split_once(' '))
            .collect();
        let mut distances = Vec::new();
        let mut seen = HashSet::new();
        for name in candidates {
            let Some(tip) = tips.get(name.as_str()).filter(|tip| seen.insert(**tip)) else {
                continue;
            };
            let counts = self
                .git([
                    "rev-list",
                    "--left-right",
                    "--count",
                    &format!("HEAD...{tip}"),
                    "--",
                ])
                .line()?;
            if let Some((ahead, behind)) = counts.split_once('\t')
                && let (Ok(ahead), Ok(behind)) = (ahead.parse(), behind.parse())
            {
                distances.push(DefaultBranchDistance {
                    name: short_name(name).to_owned(),
                    ahead,
                    behind,
                    tip: Oid::new(tip),
                });
            }
        }
        Ok(distances)
    }

    /// The local branches that build on the commits which `branch`, the one at HEAD, has beyond the default branch.
    ///
    /// A branch stays stacked when its parent gets more commits. By ancestry alone the two then look alike, so the
    /// branch's log decides: the parent is the one on which the shared commit was made.
    pub fn stacked_on(&self, branch: &str, default: &DefaultBranchDistance) -> Result<Vec<String>> {
        if default.ahead == 0 {
            return Ok(Vec::new());
        }
        let most = format!("-n{MAX_SEARCHED_COMMITS}");
        let own = self
            .git([
                "rev-list",
                "--first-parent",
                &most,
                "HEAD",
                &format!("^{}", default.tip),
                "--",
            ])
            .line()?;
        let mut made_here = HashSet::new();
        for entry in self.moves(branch, MAX_SEARCHED_COMMITS)? {
            if ["commit", "morsel commit", "cherry-pick"]
                .iter()
                .any(|verb| entry.reason.starts_with(verb))
                && !entry.reason.contains("created from")
            {
                made_here.insert(entry.to);
            }
        }
        let first = own
            .lines()
            .rfind(|commit| made_here.contains(&Oid::new(commit)))
            .unwrap_or("HEAD");
        let git = self.git([
            "for-each-ref",
            "--format=%(refname:lstrip=2)",
            "--contains",
            first,
            "--no-merged",
            "HEAD",
            "refs/heads",
        ]);
        Ok(git.line()?.lines().map(str::to_owned).collect())
    }

    /// The tip of the branch `name` on the one remote that has it, with the settings that track it. Of several remotes,
    /// `checkout.defaultRemote` picks one, as for `git switch`.
    pub fn remote_namesake(&self, name: &str) -> Result<Option<(Oid, Upstream)>> {
        let mut found = Vec::new();
        for remote in self.git(["remote"]).line()?.lines() {
            if let Some(tip) = self.find_commit(&format!("refs/remotes/{remote}/{name}"))? {
                found.push((
                    tip,
                    Upstream {
                        remote: remote.to_owned(),
                        merge: format!("refs/heads/{name}"),
                    },
                ));
            }
        }
        if found.len() < 2 {
            return Ok(found.pop());
        }
        let preferred = self.settings()?.text("checkout.defaultRemote");
        if let Some(index) = found
            .iter()
            .position(|(_, upstream)| Some(&upstream.remote) == preferred.as_ref())
        {
            return Ok(Some(found.swap_remove(index)));
        }
        let remotes = some_of(found.iter().map(|(_, upstream)| &upstream.remote));
        Err(Error::invalid(
            format!("Several remotes have a branch {name}: {remotes}."),
            "Make the local branch first with `git branch --track NAME REMOTE/NAME`, or set checkout.defaultRemote.",
        ))
    }

    /// The names at each of `commits` that has any. An annotated tag counts for the commit that it leads to.
    pub fn names_at(&self, commits: &HashSet<&Oid>) -> Result<HashMap<Oid, RefNames>> {
        // It exits with 1 where there are no refs at all.
        let listing = self.git(["show-ref", "--dereference"]).finish()?.stdout;
        let mut names = HashMap::<Oid, RefNames>::new();
        for (oid, name) in listing.lines().filter_map(|row| row.split_once_str(" ")) {
            let oid = Oid::new(oid);
            if !commits.contains(&oid) {
                continue;
            }
            let name = name.to_str_lossy();
            if let Some(tag) = name.strip_prefix("refs/tags/") {
                names
                    .entry(oid)
                    .or_default()
                    .tags
                    .push(tag.trim_end_matches("^{}").to_owned());
            } else if name.starts_with("refs/heads/")
                || (name.starts_with("refs/remotes/") && !name.ends_with("/HEAD"))
            {
                names
                    .entry(oid)
                    .or_default()
                    .branches
                    .push(short_name(&name).to_owned());
            }
        }
        Ok(names)
    }
}
