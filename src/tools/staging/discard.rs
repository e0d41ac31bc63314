//! `git_discard`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{Report, WriteVerbs};
use super::selection::Select;
use crate::base::error::Result;
use crate::change::Selection;
use crate::change::{self, Session};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Takes unstaged patches, or some of their lines, out of the work tree. An untracked file is removed, and a deleted
/// one comes back. Every other byte stays as it is, and `git_undo` restores what was discarded.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Discard {
    #[serde(flatten)]
    select: Select,
    /// Leave untracked files out of the selection.
    #[serde(default)]
    tracked: bool,
    /// Select from this commit's patches instead, and revert them in the work tree. Needs the `history` toolset.
    revision: Option<String>,
    /// Show the result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Discard {
    const INFO: Info = Info {
        name: "git_discard",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Replaces,
        description: "Take unstaged patches out of the work tree (git_undo restores them). Selects like git_stage_patch.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let (selection, session) = (
            Selection {
                tracked: self.tracked,
                ..self.select.required(cx)?
            },
            Session::new(cx, self.dry_run)?,
        );
        let Some(revision) = &self.revision else {
            return Ok(Report::page(
                cx,
                change::discard(&session, &selection)?,
                WriteVerbs::new("Discarded", "discard", self.dry_run),
            ));
        };
        cx.options().check_toolset("history", "`revision`")?;
        Ok(Report::page(
            cx,
            change::revert(&session, &selection, revision)?,
            WriteVerbs::new("Reverted", "revert", self.dry_run),
        ))
    }
}
