//! `git_blame`: the commit that last changed each run of lines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::reply::{Body, LineRange, Page, Position, first_column};
use crate::review::blame::{BlameRequest, blame};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Shows which commit last changed each line of a file, in runs of lines, with each commit described once.
///
/// With no range it gives as many lines as `read_file` would. Lines that are not committed have a SHA of zeros.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct GitBlame {
    /// The file.
    path: String,
    /// The first line. 1 by default.
    start_line: Option<usize>,
    /// The last line. By default, the file's last.
    end_line: Option<usize>,
    /// A definition to keep to, such as `Class.method`.
    symbol: Option<String>,
    /// The commit whose version of the file is meant. By default, the work tree's.
    revision: Option<String>,
    /// Looks through moved lines, and the commits in `.git-blame-ignore-revs`.
    #[serde(default)]
    follow: bool,
    /// The character at which to go on in a line that passed the budget, as `next` gives it.
    start_column: Option<usize>,
    /// The budget of the reply. By default the setting, or none for a range.
    max_tokens: Option<usize>,
}

impl Tool for GitBlame {
    const INFO: Info = Info {
        name: "git_blame",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "The commit that last changed each line of a file, range or symbol.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let range = LineRange::new(self.start_line, self.end_line)?;
        let column = first_column(self.start_column)?;
        let repo = cx.repo()?;
        let commit = self
            .revision
            .as_deref()
            .map(|name| repo.commit(name))
            .transpose()?;
        let pager = cx.pager(self.max_tokens, |at: Position| Self {
            start_line: Some(at.line),
            start_column: at.start_column(),
            revision: commit.as_ref().map(|commit| commit.short().to_owned()),
            max_tokens: self.max_tokens.or(Some(cx.options().max_tokens)),
            ..self.clone()
        });
        let request = BlameRequest {
            path: &self.path,
            commit: commit.as_ref(),
            symbol: self.symbol.as_deref(),
            range,
            column,
            follow: self.follow,
            budget: if range.is_explicit() {
                cx.range_budget(self.max_tokens)
            } else {
                Some(pager.budget)
            },
        };
        blame(cx, &repo, &request, &pager)
    }
}
