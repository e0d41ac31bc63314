//! `git_rewrite`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::change::{self, MergeOnDisk, NewCommit, RebasePlan, RewritePlan, Session};
use crate::patch::PatchRef;
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};
use crate::tools::staging::report::{Report, Wording};
use crate::tools::staging::{conflicts, message};

/// Replaces the commits after `base` by one plan, which rewords, squashes, reorders, splits and moves patches between
/// commits. Authors and author dates are kept, commits that need no change keep their SHAs, and a plan leaves the work
/// tree alone.
///
/// The plan must account for every change: what it leaves out has to be named in `drop`, and then stays in the work
/// tree, unstaged.
///
/// With `onto` it rebases instead, in memory, and the work tree follows with the uncommitted work. On a conflict nothing
/// changes, and the error lists all that can be known; the same call with `resolutions` goes through.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Rewrite {
    /// The commit before the first that may change. By default where the branch leaves its upstream or the default
    /// branch; `root` is before the first commit.
    base: Option<String>,
    /// The new commits after `base`, the oldest first. With only `drop`, all the others stay as they are.
    commits: Option<Vec<RewriteEntry>>,
    /// SHAs and patch IDs to take off the branch.
    #[serde(default)]
    drop: Vec<String>,
    /// The commits that the plan does not name stay as they are. An entry takes the place of its first `from`, and one with
    /// only `ids` goes before the commit that they came from. If each entry is one commit from elsewhere, they are picked.
    #[serde(default)]
    partial: bool,
    /// Put the commits on this revision. Those that it has already are left out.
    onto: Option<String>,
    /// With `onto`: as in `git_resolve`.
    #[serde(default)]
    resolutions: Vec<conflicts::Entry>,
    /// With `onto`: the local branches among the commits move too. By default, as `rebase.updateRefs` says.
    stack: Option<bool>,
    /// Also rewrite commits that a remote branch has.
    #[serde(default)]
    force: bool,
    /// Show the commits that would result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
struct RewriteEntry {
    /// Whole commits, less any of their patches that an entry names in `ids`. The first gives the author.
    #[serde(default)]
    from: Vec<String>,
    /// Patches from `git_list_patches` with `revision`, each whole or as `ID:0,2-4`.
    #[serde(default)]
    ids: Vec<String>,
    /// The message. By default those of the commits in `from`.
    message: Option<String>,
}

impl Tool for Rewrite {
    const INFO: Info = Info {
        name: "git_rewrite",
        aliases: &[],
        toolset: "history",
        effect: Effect::Replaces,
        description: "Reword, squash, reorder and split by one plan. commits: the new list after base, oldest first. \
            from: whole commits (SHAs), less patches that any entry names in ids (from git_list_patches with \
            revision). What is left out must be in drop. Or onto: rebase, with resolutions for its conflicts.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        if let Some(onto) = self.onto.clone() {
            return self.rebase(cx, &onto, &[]);
        }
        if let Some(picks) = self.picks(cx)? {
            return Self {
                commits: None,
                ..self
            }
            .rebase(cx, "HEAD", &picks);
        }
        if !self.resolutions.is_empty() || self.stack == Some(true) {
            return Err(Error::invalid(
                "`resolutions` and `stack` go with `onto`.",
                "Give it, or leave them out.",
            ));
        }
        if self.commits.is_none() && self.drop.is_empty() {
            return Err(Error::invalid(
                "There is no plan.",
                "Give `commits`, `drop` or `onto`.",
            ));
        }
        let new_commit = |entry: RewriteEntry| {
            let ids = entry
                .ids
                .iter()
                .map(|id| PatchRef::parse(id))
                .collect::<Result<_>>()?;
            Ok(NewCommit {
                from: entry.from,
                ids,
                message: entry.message.as_deref().map(message).transpose()?,
            })
        };
        let plan = RewritePlan {
            base: self.base,
            commits: self
                .commits
                .map(|entries| entries.into_iter().map(new_commit).collect())
                .transpose()?,
            drop: self.drop,
            force: self.force,
            partial: self.partial,
        };
        let outcome = change::rewrite(&Session::new(cx, self.dry_run)?, &plan)?;
        Ok(Report::page(
            cx,
            outcome,
            Wording::new(
                "Rewrote the branch as",
                "rewrite the branch as",
                self.dry_run,
            ),
        ))
    }
}

impl Rewrite {
    /// The commits of a partial plan that only names some which the branch lacks.
    fn picks(&self, cx: &Context) -> Result<Option<Vec<String>>> {
        let (repo, mut picks) = (cx.repo()?, Vec::new());
        for entry in self
            .commits
            .iter()
            .flatten()
            .filter(|_| self.partial && self.base.is_none())
        {
            match (&entry.from[..], &entry.ids[..], &entry.message) {
                ([one], [], None)
                    if repo.count_after(&repo.commit("HEAD")?, repo.commit(one)?.as_str())? > 0 =>
                {
                    picks.push(one.clone())
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(picks).filter(|picks| !picks.is_empty()))
    }

    fn rebase(self, cx: &Context, onto: &str, picks: &[String]) -> Result<Page<Report>> {
        if self.commits.is_some() || !self.drop.is_empty() {
            return Err(Error::invalid(
                "`onto` does not go with `commits` or `drop`.",
                "Rebase first, and then give the plan.",
            ));
        }
        let resolutions = self
            .resolutions
            .into_iter()
            .map(|entry| entry.resolution(cx))
            .collect::<Result<Vec<_>>>()?;
        let plan = RebasePlan {
            onto,
            base: self.base.as_deref(),
            resolutions: &resolutions,
            stack: self.stack,
            picks,
            force: self.force,
        };
        let (outcome, unsettled) = change::rebase(&Session::new(cx, self.dry_run)?, &plan)?;
        if !unsettled.files.is_empty() {
            let mut merge = MergeOnDisk {
                files: unsettled.files,
                ..MergeOnDisk::default()
            };
            (merge.current.name, merge.incoming.name) =
                (onto.to_owned(), "the change that is replayed".to_owned());
            return Err(conflicts::unsettled(cx, &merge, unsettled.pending)?);
        }
        let (did, would) = if outcome.commits.is_empty() {
            ("Replayed", "replay")
        } else if picks.is_empty() {
            ("Rebased the branch as", "rebase the branch as")
        } else {
            ("Picked", "pick")
        };
        Ok(Report::page(
            cx,
            outcome,
            Wording::new(did, would, self.dry_run),
        ))
    }
}
