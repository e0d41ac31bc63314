//! `git_diff_commit`: a page of the diff of a commit or a range.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::diff_page::PageArguments;
use crate::base::error::Result;
use crate::reply::{Body, Page};
use crate::review::sides::SideNames;
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Shows the diff of a commit or between two, as `git diff` prints it with default settings.
///
/// A merge is compared with its first parent, and a root commit with nothing. Windows, `pattern` and the map work as
/// in `git_diff_file`.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct DiffCommit {
    /// A commit, `A..B` or `A...B`. `HEAD` by default.
    pub revision: Option<String>,
    /// An earlier version of the branch, as for `git_diff`.
    pub previous: Option<String>,
    #[serde(flatten)]
    pub page: PageArguments,
}

impl Tool for DiffCommit {
    const INFO: Info = Info {
        name: "git_diff_commit",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "Like git_diff_file, for a commit, A..B or A...B.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let names = SideNames {
            revision: Some(self.revision.as_deref().unwrap_or("HEAD")),
            previous: self.previous.as_deref(),
            ..SideNames::default()
        };
        self.page.run(cx, names, |page| Self {
            revision: self.revision.clone(),
            previous: self.previous.clone(),
            page,
        })
    }
}
