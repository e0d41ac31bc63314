//! `git_diff_commit`: a page of the diff of a commit or a range.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::Result;
use crate::review::page::{Page, Request};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Shows the diff of a commit or between two, as `git diff` prints it with default settings.
///
/// A merge is compared with its first parent, and a root commit with nothing. Windows, `pattern` and the map work as
/// in `git_diff_file`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DiffCommit {
    /// A commit, `A..B` or `A...B`. `HEAD` by default.
    revision: Option<String>,
    #[serde(flatten)]
    request: Request,
}

impl Tool for DiffCommit {
    const INFO: Info = Info {
        name: "git_diff_commit",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "Like git_diff_file, for a commit, A..B or A...B.",
    };
    type Reply = Page;

    fn run(self, cx: &Context) -> Result<Page> {
        let repo = cx.repo()?;
        self.request.run(
            cx,
            &repo,
            &repo.compare_revision(self.revision.as_deref().unwrap_or("HEAD"))?,
        )
    }
}
