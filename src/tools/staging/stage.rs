//! `git_stage_patch`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{Report, WriteVerbs};
use super::selection::Select;
use crate::base::error::Result;
use crate::change::Selection;
use crate::change::{self, Session};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Stages unstaged patches, or some of their lines: all of the selection, or none of it. The other patches keep their
/// IDs; what is left of a patch that was staged in part comes back under `remaining`, with its new ID. A path takes a
/// conflicted file too, once its markers are gone.
#[derive(Deserialize, JsonSchema)]
pub(super) struct StagePatch {
    #[serde(flatten)]
    select: Select,
    /// Leave untracked files out of the selection.
    #[serde(default)]
    tracked: bool,
    /// Show the result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for StagePatch {
    const INFO: Info = Info {
        name: "git_stage_patch",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Adds,
        description: "Stage patches by ids (\"3f2a9c1\", or \"3f2a9c1:0,2-4\" for some lines) or whole paths. \
            matching/excluding: regexes that narrow to some lines.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let selection = Selection {
            tracked: self.tracked,
            ..self.select.required(cx)?
        };
        let outcome = change::stage(&Session::new(cx, self.dry_run)?, &selection)?;
        Ok(Report::page(
            cx,
            outcome,
            WriteVerbs::new("Staged", "stage", self.dry_run),
        ))
    }
}
