//! `git_status`: the branch, and which files have changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::reply::{Body, Page};
use crate::review::status::status;
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Shows the branch, how far it is from its upstream and from the default branch, the branches that are stacked on it, an
/// operation in progress, and the files that are conflicted, staged, unstaged or untracked.
///
/// The text has the notation of `git status --short`: `M`odified, `A`dded, `D`eleted, `R`enamed and `T`ype changed.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct GitStatus {
    /// Files or folders to keep to. By default, all.
    #[serde(default)]
    paths: Vec<String>,
    /// How many entries to skip, as `next` gives it. 0 by default.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. By default, the setting.
    max_tokens: Option<usize>,
}

impl Tool for GitStatus {
    const INFO: Info = Info {
        name: "git_status",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "Branch, and staged, unstaged, untracked and conflicted files.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let paths = cx.root().resolve_all(&self.paths)?;
        let pager = cx.pager(self.max_tokens, |offset| Self {
            offset,
            ..self.clone()
        });
        status(cx, &paths, self.offset, &pager)
    }
}
