//! `git_rewrite`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::message::{argument, message};
use crate::change::history::{
    self, HistoryOptions, MergeRequest, PickOptions, RequestedCommit, RevertRequest, RewriteRequest,
};
use crate::change::{Outcome, Session};
use crate::git::FastForward;
use crate::patch::PatchRef;
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};
use crate::tools::staging::report::{Report, WriteVerbs};
use crate::tools::staging::{conflicts, message as commit_message};

/// Replaces the commits after `base` by one plan, which rewords, squashes, reorders, splits and moves patches between
/// commits. Authors and author dates are kept, commits that need no change keep their SHAs, and a plan leaves the work
/// tree alone. A SHA that an earlier call replaced stands for its successor.
///
/// The plan must account for every change: what it leaves out has to be named in `drop`, and then stays in the work
/// tree, unstaged.
///
/// It also rebases (`onto`), picks, merges and reverts, in memory. The work tree follows those, with the uncommitted
/// work. On a conflict nothing changes, and the error lists all that can be known; the same call with `resolutions` goes
/// through.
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
    /// only `ids` goes before the commit that they came from. `base` is then optional.
    #[serde(default)]
    partial: bool,
    /// In place of a plan: each `fixup!`, `squash!` or `amend!` commit joins the one that it names.
    #[serde(default)]
    autosquash: bool,
    /// Put the commits on this revision, and flatten the merges among them. Those that it has already, singly or
    /// squashed, are left out.
    onto: Option<String>,
    /// In place of a plan: merge this revision into the branch.
    merge: Option<String>,
    /// In place of a plan: make a commit that takes back each of these commits. A range counts from its newest.
    #[serde(default)]
    revert: Vec<String>,
    /// To pick or revert a merge: the parent that its change is taken against, from 1.
    mainline: Option<usize>,
    /// End the message of a picked commit with the SHA of the original.
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    record_origin: bool,
    /// The message of a merge or a revert. By default, git's.
    #[schemars(extend("unlisted" = true))]
    message: Option<String>,
    /// Whether a merge may just move the branch. By default as `merge.ff` says.
    #[schemars(extend("unlisted" = true))]
    fast_forward: Option<FastForward>,
    /// As in `git_resolve`, for the conflicts that an earlier call returned.
    #[serde(default)]
    resolutions: Vec<conflicts::ResolutionEntry>,
    /// Local branches among the commits, or built on them, move too. By default those among them do, if
    /// `rebase.updateRefs` is set.
    stack: Option<bool>,
    /// Also rewrite commits that a remote branch has.
    #[serde(default)]
    force: bool,
    /// Go on although content is in doubt: a side that leaves its file unable to parse, a reorder that changes the final
    /// content, or a merge's own changes that flattening loses.
    #[serde(default)]
    accept: bool,
    /// Show the commits that would result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
struct RewriteEntry {
    /// Whole commits of the branch, less any of their patches that an entry names in `ids`. The first gives the author.
    #[serde(default)]
    from: Vec<String>,
    /// Copy the commits in `from` from elsewhere. A range such as `main..fix` gives a commit for each of its own.
    #[serde(default)]
    pick: bool,
    /// Patches from `git_list_patches` with `revision`, each whole or as `ID:0,2-4`.
    #[serde(default)]
    ids: Vec<String>,
    /// The message. By default those of the commits in `from`, without the subjects of fixups.
    message: Option<String>,
    /// With `partial`: the commit that this goes before.
    before: Option<String>,
    /// With `partial`: the commit that this goes after.
    after: Option<String>,
}

impl RewriteEntry {
    fn requested(self) -> Result<RequestedCommit> {
        Ok(RequestedCommit {
            from: self.from,
            pick: self.pick,
            ids: self
                .ids
                .iter()
                .map(|id| PatchRef::parse(id))
                .collect::<Result<_>>()?,
            message: self.message.as_deref().map(commit_message).transpose()?,
            before: self.before,
            after: self.after,
        })
    }
}

/// The one thing that a call does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RewriteJob {
    Plan,
    Merge,
    Revert,
}

impl Tool for Rewrite {
    const INFO: Info = Info {
        name: "git_rewrite",
        aliases: &[],
        toolset: "history",
        effect: Effect::Replaces,
        description: "Reword, squash, reorder and split by one plan. commits: the new list after base, oldest first. \
            from: whole commits (SHAs), less patches that any entry names in ids (from git_list_patches with \
            revision). What is left out must be in drop. Or onto (rebase), merge or revert, with resolutions for conflicts.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let job = self.job()?;
        let wording = self.wording(job);
        let outcome = self.perform(cx, job)?;
        let hint = message!("Repeat the call with `resolutions`, earlier ones included.");
        conflicts::check_settled(cx, &outcome, hint)?;
        Ok(Report::page(cx, outcome, wording))
    }
}

impl Rewrite {
    /// Fails on an argument that the job would not honour, since the caller expects it to count.
    fn job(&self) -> Result<RewriteJob> {
        let job = if self.merge.is_some() {
            RewriteJob::Merge
        } else if !self.revert.is_empty() {
            RewriteJob::Revert
        } else {
            RewriteJob::Plan
        };
        let picks = self.commits.iter().flatten().any(|entry| entry.pick);
        let is_plan = job == RewriteJob::Plan;
        // Each argument: whether it is given, and whether the job takes it.
        let arguments = [
            ("base", self.base.is_some(), is_plan),
            (
                "commits",
                self.commits.is_some(),
                is_plan && !self.autosquash,
            ),
            ("drop", !self.drop.is_empty(), is_plan && !self.autosquash),
            ("partial", self.partial, is_plan && !self.autosquash),
            ("autosquash", self.autosquash, is_plan),
            ("onto", self.onto.is_some(), is_plan),
            ("revert", !self.revert.is_empty(), job == RewriteJob::Revert),
            (
                "mainline",
                self.mainline.is_some(),
                picks || job == RewriteJob::Revert,
            ),
            ("record_origin", self.record_origin, picks),
            ("message", self.message.is_some(), !is_plan),
            (
                "fast_forward",
                self.fast_forward.is_some(),
                job == RewriteJob::Merge,
            ),
        ];
        if let Some((name, ..)) = arguments
            .iter()
            .find(|(_, is_given, is_taken)| *is_given && !is_taken)
        {
            let what = match job {
                RewriteJob::Merge => "a merge",
                RewriteJob::Revert => "a revert",
                RewriteJob::Plan if self.autosquash => "an autosquash, which makes the plan itself",
                RewriteJob::Plan => "this plan",
            };
            return Err(Error::invalid(
                message!("{} does not go with {}.", argument(name), what),
                "Leave it out, or make a call for each.",
            ));
        }
        if is_plan
            && self.commits.is_none()
            && self.drop.is_empty()
            && !self.autosquash
            && self.onto.is_none()
        {
            return Err(Error::invalid(
                "There is no plan.",
                message!("Give `commits`, `drop`, `autosquash`, `onto`, `merge` or `revert`."),
            ));
        }
        Ok(job)
    }

    fn wording(&self, job: RewriteJob) -> WriteVerbs {
        let (did, would) = match job {
            RewriteJob::Merge => ("Merged", "merge"),
            RewriteJob::Revert => ("Reverted", "revert"),
            RewriteJob::Plan if self.autosquash => (
                "Folded the fixups in, and wrote",
                "fold the fixups in, and write",
            ),
            RewriteJob::Plan if self.onto.is_some() => ("Rebased", "rebase"),
            RewriteJob::Plan if self.partial => ("Wrote", "write"),
            RewriteJob::Plan => ("Rewrote the branch as", "rewrite the branch as"),
        };
        WriteVerbs::new(did, would, self.dry_run)
    }

    fn perform(self, cx: &Context, job: RewriteJob) -> Result<Outcome> {
        let options = HistoryOptions {
            stack: self.stack,
            force: self.force,
            accept: self.accept,
            resolutions: conflicts::resolutions(cx, self.resolutions)?,
        };
        let message = self.message.as_deref().map(commit_message).transpose()?;
        let session = Session::new(cx, self.dry_run)?;
        match job {
            RewriteJob::Merge => {
                let request = MergeRequest {
                    revision: self.merge.unwrap_or_default(),
                    message,
                    fast_forward: self.fast_forward,
                    options,
                };
                history::merge(&session, &request)
            }
            RewriteJob::Revert => {
                let request = RevertRequest {
                    commits: self.revert,
                    mainline: self.mainline,
                    message,
                    options,
                };
                history::revert(&session, &request)
            }
            RewriteJob::Plan => {
                let requested = |entries: Vec<RewriteEntry>| {
                    entries.into_iter().map(RewriteEntry::requested).collect()
                };
                let request = RewriteRequest {
                    base: self.base,
                    onto: self.onto,
                    commits: self.commits.map(requested).transpose()?,
                    drop: self.drop,
                    partial: self.partial,
                    autosquash: self.autosquash,
                    picks: PickOptions {
                        mainline: self.mainline,
                        record_origin: self.record_origin,
                    },
                    options,
                };
                history::rewrite(&session, &request)
            }
        }
    }
}
