//! `git_absorb`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::Result;
use crate::base::message::message;
use crate::change::Session;
use crate::change::history::{self, AbsorbRequest, HistoryOptions};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};
use crate::tools::staging::conflicts;
use crate::tools::staging::report::{Report, WriteVerbs};
use crate::tools::staging::selection::Select;

/// Folds each selected patch, staged or unstaged, into the commit after `base` that last changed its lines, and replays
/// the commits that follow. An insertion goes to the commit that last changed a line beside it. A patch with no owner
/// stays where it is, and the reply says why. With no selection at all, it takes what is staged.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Absorb {
    #[serde(flatten)]
    select: Select,
    /// Only commits after this one change. By default where the branch leaves its upstream or the default branch;
    /// `root` is before the first commit.
    base: Option<String>,
    /// Fold everything into this commit instead.
    into: Option<String>,
    /// Local branches among the commits, or built on them, move too, as in `git_rewrite`.
    stack: Option<bool>,
    /// Also rewrite commits that a remote branch has. With no `base`, back to the fork from the default branch.
    #[serde(default)]
    force: bool,
    /// Go on although that adds conflict markers, or leaves a file unable to parse.
    #[serde(default)]
    accept: bool,
    /// Show where each patch would go, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Absorb {
    const INFO: Info = Info {
        name: "git_absorb",
        aliases: &[],
        toolset: "history",
        effect: Effect::Replaces,
        description: "Fold each selected patch (like git_stage_patch; else what is staged) into the commit after base \
            that last changed its lines, or all of them into the commit `into`.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let request = AbsorbRequest {
            selection: self.select.optional(cx)?,
            base: self.base,
            into: self.into,
            options: HistoryOptions {
                stack: self.stack,
                force: self.force,
                accept: self.accept,
                resolutions: Vec::new(),
            },
        };
        let outcome = history::absorb(&Session::new(cx, self.dry_run)?, &request)?;
        conflicts::check_settled(
            cx,
            &outcome,
            message!("Leave out `stack`, or absorb into a later commit with `into`."),
        )?;
        let wording = WriteVerbs::new("Absorbed", "absorb", self.dry_run);
        Ok(Report::page(cx, outcome, wording))
    }
}
