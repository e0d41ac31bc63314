//! `git_unstage`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{Report, WriteVerbs};
use super::selection::Select;
use crate::base::error::Result;
use crate::change::{self, Session};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Takes staged patches, or some of their lines, out of the index. The work tree is not touched. IDs come from the
/// staged listing; a patch that morsel staged whole also answers to the ID that it had before.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Unstage {
    #[serde(flatten)]
    select: Select,
    /// Show the result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Unstage {
    const INFO: Info = Info {
        name: "git_unstage",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Adds,
        description: "Unstage patches. Selects like git_stage_patch.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let selection = self.select.required(cx)?;
        let outcome = change::unstage(&Session::new(cx, self.dry_run)?, &selection)?;
        Ok(Report::page(
            cx,
            outcome,
            WriteVerbs::new("Unstaged", "unstage", self.dry_run),
        ))
    }
}
