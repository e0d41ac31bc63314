//! `git_diff_file`: a page of the uncommitted diff.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::diff_page::PageArguments;
use crate::base::error::Result;
use crate::git::Status;
use crate::reply::{Body, Page};
use crate::review::sides::SideNames;
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Shows the diff of uncommitted changes, as `git diff` prints it with default settings.
///
/// With no window it gives at most 500 lines, and then a map of every file with its range of diff lines. `start_line`
/// or `end_line` gives that window instead. `pattern` searches the window, or the whole diff. Untracked files are only
/// in a diff with `since`.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct DiffFile {
    /// `unstaged` (the default) or `staged`.
    #[serde(default)]
    pub status: Status,
    /// A checkpoint, or a revision for its merge base with HEAD: the one net diff from there to the work tree, untracked
    /// files included.
    pub since: Option<String>,
    /// A commit to compare the tracked files with, as `git diff COMMIT` does; with `status` staged, the index. `A...B` is
    /// their merge base.
    #[schemars(extend("hint" = "a commit"))]
    pub against: Option<String>,
    #[serde(flatten)]
    pub page: PageArguments,
}

impl Tool for DiffFile {
    const INFO: Info = Info {
        name: "git_diff_file",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "Uncommitted diff: 500 lines and a map of its files, or a window of diff lines, or pattern matches.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let names = SideNames {
            status: self.status,
            since: self.since.as_deref(),
            against: self.against.as_deref(),
            ..SideNames::default()
        };
        self.page.run(cx, names, |page| Self {
            page,
            status: self.status,
            since: self.since.clone(),
            against: self.against.clone(),
        })
    }
}
