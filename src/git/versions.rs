//! Finds where each of two versions of a branch begins, so that their own changes can be compared.
//!
//! Git does not record what a branch was built on. So a version is taken to begin where it leaves the other branches:
//! the default one, or a parent that it is stacked on. Branches that hold its own commits, such as a backup or its copy
//! on a remote, do not count.

use std::collections::HashMap;

use super::oid::Oid;
use super::refs::short_name;
use super::repo::Repo;
use crate::base::error::Result;
use crate::patch::Change;

/// Of the commits that only one version has, so many of the newest are searched for a twin in the other.
const MAX_SEARCHED_COMMITS: usize = 5000;

/// The commit that a version of a branch is built on.
pub(crate) struct Foundation {
    pub commit: Oid,
    /// The short name of a branch that has it.
    pub branch: String,
}

/// Another branch, on which a version may be built.
struct OtherBranch {
    full_name: String,
    tip: Oid,
}

impl Repo {
    /// What the earlier and the later of `tips` are built on. `None` for one that shares no commit with another branch.
    pub fn foundations(&self, tips: Change<&Oid>) -> Result<Change<Option<Foundation>>> {
        let others = self.other_branches(tips)?;
        let later = self.foundation(tips.after, tips.before, &others)?;
        // Where nothing was rewritten, the later version has all of the earlier one, and merged its foundation in.
        if self.is_ancestor(tips.before, tips.after)?
            && let Some(later) = later
        {
            let shared = self.merge_base(&later.commit, tips.before)?;
            let branch = later.branch.clone();
            return Ok(Change {
                before: shared.map(|commit| Foundation { commit, branch }),
                after: Some(later),
            });
        }
        let mut earlier = self.foundation(tips.before, tips.after, &others)?;
        if let Some(Foundation { branch, .. }) = &later {
            let known = earlier.as_ref().map(|known| known.commit.clone());
            let found = self.later_fork_point(branch, tips.before, known.clone())?;
            if found != known {
                let branch = branch.clone();
                earlier = found.map(|commit| Foundation { commit, branch });
            }
        }
        Ok(Change {
            before: earlier,
            after: later,
        })
    }

    /// The local and remote branches that hold neither version's own commits. Default branches come first.
    fn other_branches(&self, tips: Change<&Oid>) -> Result<Vec<OtherBranch>> {
        let own_name = self.git(["symbolic-ref", "--quiet", "HEAD"]).line().ok();
        let mut defaults = self.default_branches()?;
        if own_name.as_ref().is_some_and(|own| defaults.contains(own)) {
            defaults.clear();
        }
        let mut others = Vec::new();
        // A default branch may have taken some of the commits since, and is still what the rest are built on.
        if !defaults.is_empty() {
            others = self.branches_without(&[tips.after], &defaults)?;
        }
        let twins = self.twins(tips)?;
        let mut own_commits = vec![tips.before, tips.after];
        if let (Some(newest), Some(oldest)) = (twins.first(), twins.last()) {
            // A parent that was rebased along has the older twins of the later version, so only the newest counts.
            own_commits.extend([&oldest.before, &newest.after]);
        }
        let everywhere = ["refs/heads".to_owned(), "refs/remotes".to_owned()];
        for other in self.branches_without(&own_commits, &everywhere)? {
            let without_remote = other.full_name.splitn(4, '/').nth(3);
            let is_pushed_copy = other.full_name.starts_with("refs/remotes/")
                && without_remote == own_name.as_deref().map(short_name);
            // Without twins, its name alone tells that such a copy is not what the branch was rebased on.
            if !(is_pushed_copy && twins.is_empty()) {
                others.push(other);
            }
        }
        Ok(others)
    }

    /// The branches that match `patterns` and have none of `commits`.
    fn branches_without(&self, commits: &[&Oid], patterns: &[String]) -> Result<Vec<OtherBranch>> {
        let listing = self
            .git(["for-each-ref", "--format=%(objectname) %(refname)"])
            .args(commits.iter().map(|oid| format!("--no-contains={oid}")))
            .args(patterns)
            .line()?;
        let mut branches = Vec::new();
        for (tip, name) in listing.lines().filter_map(|row| row.split_once(' ')) {
            if !name.ends_with("/HEAD") {
                branches.push(OtherBranch {
                    full_name: name.to_owned(),
                    tip: Oid::new(tip),
                });
            }
        }
        Ok(branches)
    }

    /// The commits that a rewrite replaced, each with its replacement, newest first. They have one author and subject.
    fn twins(&self, tips: Change<&Oid>) -> Result<Vec<Change<Oid>>> {
        let only_in = |tip: &Oid, other: &Oid| {
            self.git(["rev-list", "--no-commit-header", "--format=%H %ae %s"])
                .args(["--topo-order", "--no-merges"])
                .arg(format!("-n{MAX_SEARCHED_COMMITS}"))
                .args([format!("{other}..{tip}").as_str(), "--"])
                .line()
        };
        let earlier = only_in(tips.before, tips.after)?;
        let by_identity: HashMap<_, _> = (earlier.lines())
            .filter_map(|row| row.split_once(' '))
            .map(|(oid, identity)| (identity, oid))
            .collect();
        let mut twins = Vec::new();
        for row in only_in(tips.after, tips.before)?.lines() {
            if let Some((oid, identity)) = row.split_once(' ')
                && let Some(earlier) = by_identity.get(identity)
            {
                twins.push(Change {
                    before: Oid::new(earlier),
                    after: Oid::new(oid),
                });
            }
        }
        Ok(twins)
    }

    /// The newest commit of `tip` that one of `others` has. Merges can make several the newest, and then it is one that
    /// `other_version` lacks.
    fn foundation(
        &self,
        tip: &Oid,
        other_version: &Oid,
        others: &[OtherBranch],
    ) -> Result<Option<Foundation>> {
        let excluded = others.iter().map(|other| format!("^{}\n", other.tip));
        let listing = self
            .git(["rev-list", "--boundary", tip.as_str(), "--stdin"])
            .input(excluded.collect::<String>())
            .line()?;
        let boundary: Vec<_> = (listing.lines())
            .filter_map(|row| row.strip_prefix('-'))
            .collect();
        let commit = match boundary[..] {
            // Another branch has all of it.
            [] if listing.is_empty() => tip.clone(),
            [] => return Ok(None),
            [only] => Oid::new(only),
            _ => {
                let git = self.git(["merge-base", "--independent"]).args(&boundary);
                let newest: Vec<_> = git.line()?.lines().map(Oid::new).collect();
                let lacked = self.not_reached_by(other_version, &Vec::from_iter(&newest))?;
                let preferred = newest.iter().find(|commit| lacked.contains(commit));
                preferred.or(newest.first()).unwrap_or(tip).clone()
            }
        };
        let holders = self
            .git(["for-each-ref", "--format=%(refname)", "--contains"])
            .args([commit.as_str(), "refs/heads", "refs/remotes"])
            .line()?;
        let holder = others
            .iter()
            .find(|other| holders.lines().any(|name| name == other.full_name));
        Ok(holder.map(|holder| Foundation {
            commit,
            branch: short_name(&holder.full_name).to_owned(),
        }))
    }

    /// Where `tip` left `branch`, if that is after `known`; or else `known`. When a parent branch has been rewritten,
    /// only its reflog still has the commit that its child was built on.
    pub fn later_fork_point(
        &self,
        branch: &str,
        tip: &Oid,
        known: Option<Oid>,
    ) -> Result<Option<Oid>> {
        let git = self.git(["merge-base", "--fork-point", "--end-of-options"]);
        let answer = git.args([branch, tip.as_str()]).finish()?;
        if !answer.succeeded() {
            return Ok(known);
        }
        let fork_point = Oid::new(answer.stdout);
        match known {
            Some(known) if !self.is_ancestor(&known, &fork_point)? => Ok(Some(known)),
            _ => Ok(Some(fork_point)),
        }
    }
}
