//! `git_restore`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{Report, WriteVerbs};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::change::{self, RestoreRequest, Session};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Puts files back as they were at a checkpoint or a revision. The index stays as it is. A file that was not there
/// is deleted only if `paths` names it itself. `git_undo` brings back what was overwritten.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Restore {
    /// A checkpoint or a revision.
    source: String,
    /// Files and folders.
    paths: Vec<String>,
    /// Overwrite uncommitted lines that another conversation or a person wrote.
    #[serde(default)]
    accept: bool,
    /// Say what would be done, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Restore {
    const INFO: Info = Info {
        name: "git_restore",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Replaces,
        description: "Put files back as they were at a checkpoint or revision.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        if self.paths.is_empty() {
            return Err(Error::invalid(
                message!("`paths` is empty."),
                "Name the files, or . for all.",
            ));
        }
        let request = RestoreRequest {
            source: self.source,
            paths: cx.root().resolve_all(&self.paths)?,
            accept: self.accept,
        };
        let outcome = change::restore(&Session::new(cx, self.dry_run)?, &request)?;
        let wording = WriteVerbs::new("Restored", "restore", self.dry_run);
        Ok(Report::page(cx, outcome, wording))
    }
}
