//! `git_stage_patch_lines`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{Report, WriteVerbs};
use super::selection::named;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::change::{self, Selection, Session};
use crate::patch::LineSet;
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Stages part of one patch: some of its lines, or a text of your own for a state between the index and the work tree.
///
/// A chosen addition goes where its counterpart was, which is the most similar removed line. So the first pair of
/// `-a=1 -b=2 +a=10 +b=20` gives `a=10`, `b=2`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct StagePatchLines {
    /// The ID of an unstaged patch.
    patch_id: String,
    /// The file that it is in. Optional.
    path: Option<String>,
    /// Indexes of its lines, each a number or an inclusive range such as `2:10`.
    lines: Option<Vec<String>>,
    /// Whole lines to stage in place of the patch's old lines. They get the file's line ending.
    text: Option<String>,
    /// Show the result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for StagePatchLines {
    const INFO: Info = Info {
        name: "git_stage_patch_lines",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Adds,
        description: "Stage some lines of one patch by index ([\"0\",\"2:10\"]), or text in place of its old lines.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let mut ids = named(
            &[self.patch_id],
            cx.root().resolve_all(self.path.as_slice())?.into(),
        )?;
        let lines = self
            .lines
            .filter(|lines| !lines.is_empty())
            .map(|lines| LineSet::parse(&lines.join(",")))
            .transpose()?;
        let ways = [
            lines.is_some(),
            ids[0].wanted.lines.is_some(),
            self.text.is_some(),
        ];
        if ways.into_iter().filter(|is_given| *is_given).count() != 1 {
            return Err(Error::invalid(
                message!("Exactly one of `lines`, `text` and an ID with lines is needed."),
                message!("Give one of them; <git_stage_patch> stages a whole patch."),
            ));
        }
        ids[0].text = self.text;
        ids[0].wanted.lines = ids[0].wanted.lines.take().or(lines);
        let selection = Selection {
            ids,
            ..Selection::default()
        };
        let outcome = change::stage(&Session::new(cx, self.dry_run)?, &selection)?;
        Ok(Report::page(
            cx,
            outcome,
            WriteVerbs::new("Staged part of", "stage part of", self.dry_run),
        ))
    }
}
