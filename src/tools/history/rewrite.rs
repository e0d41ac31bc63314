//! `git_rewrite`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::change::{self, HistoryOptions, NewCommit, RewritePlan, Session};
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
/// With `onto` it also rebases, in memory. The work tree follows that, a pick or a resolution, with the
/// uncommitted work. On a conflict nothing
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
    /// only `ids` goes before the commit that they came from. `base` is then optional.
    #[serde(default)]
    partial: bool,
    /// In place of a plan: each `fixup!`, `squash!` or `amend!` commit joins the one that it names.
    #[serde(default)]
    autosquash: bool,
    /// Put the commits on this revision. Those that it has already are left out.
    onto: Option<String>,
    /// As in `git_resolve`, for the conflicts that an earlier call returned.
    #[serde(default)]
    resolutions: Vec<conflicts::Entry>,
    /// Local branches among the commits, or built on them, move too. By default those among them do, if
    /// `rebase.updateRefs` is set.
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
    /// Whole commits, less any of their patches that an entry names in `ids`. The first gives the author. One from
    /// elsewhere is picked.
    #[serde(default)]
    from: Vec<String>,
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
        let has_plan = self.commits.is_some() || !self.drop.is_empty();
        if self.autosquash && (has_plan || self.partial) {
            return Err(Error::invalid(
                "`autosquash` makes the plan itself.",
                "Leave out `commits`, `drop` and `partial`.",
            ));
        }
        if !has_plan && !self.autosquash && self.onto.is_none() {
            return Err(Error::invalid(
                "There is no plan.",
                "Give `commits`, `drop`, `autosquash` or `onto`.",
            ));
        }
        let new_commit = |RewriteEntry {
                              from,
                              ids,
                              message: text,
                              before,
                              after,
                          }| {
            let ids = ids
                .iter()
                .map(|id| PatchRef::parse(id))
                .collect::<Result<_>>()?;
            Ok(NewCommit {
                from,
                ids,
                message: text.as_deref().map(message).transpose()?,
                before,
                after,
            })
        };
        let plan = RewritePlan {
            base: self.base,
            onto: self.onto,
            commits: self
                .commits
                .map(|entries| entries.into_iter().map(new_commit).collect())
                .transpose()?,
            drop: self.drop,
            partial: self.partial,
            autosquash: self.autosquash,
            options: HistoryOptions {
                stack: self.stack,
                force: self.force,
                resolutions: conflicts::resolutions(cx, self.resolutions)?,
            },
        };
        let outcome = change::rewrite(&Session::new(cx, self.dry_run)?, &plan)?;
        conflicts::check_settled(
            cx,
            &outcome,
            "Repeat the call with `resolutions`, earlier ones included.",
        )?;
        let (did, would) = match (&plan.onto, plan.partial) {
            _ if plan.autosquash => (
                "Folded the fixups in, and wrote",
                "fold the fixups in, and write",
            ),
            (Some(_), _) => ("Rebased", "rebase"),
            (None, true) => ("Wrote", "write"),
            (None, false) => ("Rewrote the branch as", "rewrite the branch as"),
        };
        Ok(Report::page(
            cx,
            outcome,
            Wording::new(did, would, self.dry_run),
        ))
    }
}
