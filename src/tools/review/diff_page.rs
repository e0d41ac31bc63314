//! What `git_diff_file` and `git_diff_commit` share: the arguments that choose a page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::message::{Message, message};
use crate::reply::{Call, LineRange, Page, Position, first_column};
use crate::review::pages::{self, DiffPage, Limits, PageRequest};
use crate::review::sides::{DiffSides, SideNames};
use crate::tools::spec::Context;

// The arguments that both diff tools share. A doc comment here would join their help.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct PageArguments {
    /// Files or folders to keep to. By default, all.
    #[serde(default)]
    paths: Vec<String>,
    /// Git's globs, from the root: `*.ts` adds the files that match to `paths`, and `!*.test.ts` leaves files out.
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    globs: Vec<String>,
    /// A regex. Shows only the matching lines of the window, with their context, under true headers.
    #[schemars(extend("hint" = "regex"))]
    pattern: Option<String>,
    /// Lines to show on each side of a match. 3 by default.
    context: Option<usize>,
    /// The unchanged lines around each hunk, as git's `-U`. 3 by default. It changes the numbers of the diff's lines.
    unified: Option<usize>,
    /// The first line of the window, counted in the diff's own lines.
    start_line: Option<usize>,
    /// The last line of the window.
    end_line: Option<usize>,
    /// The character at which to go on in a line that passed the budget, as `next` gives it.
    start_column: Option<usize>,
    /// The `snapshot` of an earlier reply. If the diff has changed since, the call fails as `stale`.
    snapshot: Option<String>,
    /// The budget of the reply. By default the setting, or none for a window.
    max_tokens: Option<usize>,
}

impl PageArguments {
    pub fn of_files(paths: Vec<String>, globs: Vec<String>) -> Self {
        Self {
            paths,
            globs,
            ..Self::default()
        }
    }

    /// `call` puts such arguments into a call of the running tool.
    pub fn run<T: Call>(
        &self,
        cx: &Context,
        names: SideNames,
        call: impl Fn(Self) -> T,
    ) -> Result<Page<DiffPage>> {
        let range = LineRange::new(self.start_line, self.end_line)?;
        if self.start_column.is_some() && self.pattern.is_some() {
            let message = message!("`start_column` does not go with `pattern`.");
            return Err(Error::invalid(message, "Leave one of them out."));
        }
        let pager = cx.pager(self.max_tokens, |(at, snapshot): (Position, String)| {
            call(Self {
                start_line: Some(at.line),
                start_column: at.start_column(),
                snapshot: Some(snapshot),
                max_tokens: self.max_tokens.or(Some(cx.options().max_tokens)),
                ..self.clone()
            })
        });
        let limits = if range.is_explicit() {
            Limits {
                range,
                budget: cx.range_budget(self.max_tokens),
                lines: usize::MAX,
            }
        } else {
            Limits {
                range,
                budget: Some(pager.budget),
                lines: cx.options().max_diff_lines,
            }
        };
        let globs = &self.globs;
        let sides = DiffSides::named(cx, &SideNames { globs, ..names })?;
        let request = PageRequest {
            paths: cx.root().resolve_all(&self.paths)?,
            pattern: self.pattern.as_deref().zip(self.context.or(Some(3))),
            unified: self.unified,
            column: first_column(self.start_column)?,
            snapshot: self.snapshot.as_deref(),
            limits,
            caution: other_tool(cx),
        };
        sides.around_missing_blobs(&request.paths, |sides| {
            pages::page(cx, sides, &request, &pager)
        })
    }
}

/// Points to the other diff tool, where the call has an argument that only that one takes.
fn other_tool(cx: &Context) -> Option<Message> {
    cx.arguments
        .ignored
        .iter()
        .find_map(|name| match name.as_str() {
            "revision" => Some(message!(
                "These are uncommitted changes; <git_diff_commit> takes a `revision`."
            )),
            "status" => Some(message!(
                "This is a commit's diff; <git_diff_file> takes a `status`."
            )),
            _ => None,
        })
}
