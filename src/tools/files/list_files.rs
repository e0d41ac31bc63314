//! `list_files`: the tree below a folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::read::listing::catalog::levels;
use crate::read::listing::tree::{self, TreeRequest};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists the files below a folder with their sizes, in the order of their paths.
///
/// It follows ignore files, includes hidden files, and does not follow symlinks. A folder is an entry only where its
/// files are not listed: at the `depth` limit, or because it is too crowded for the budget. It then has their number as
/// `files`. `total` counts the entries that an unlimited budget would give.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct ListFiles {
    /// The folder. The root by default.
    path: Option<String>,
    /// Only the files that match this glob, such as `*.{c,h}`; or with a leading `!`, only the others.
    glob: Option<String>,
    /// How many levels to list; 1 is the folder's own entries. All by default.
    depth: Option<usize>,
    /// Skips this many of the folder's own entries. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

impl Tool for ListFiles {
    const INFO: Info = Info {
        name: "list_files",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "List a folder's tree with sizes, following ignore files.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let request = TreeRequest {
            path: cx
                .root()
                .resolve_target(self.path.as_deref().unwrap_or("."))?,
            glob: self.glob.as_deref(),
            levels: levels(self.depth)?,
            offset: self.offset,
        };
        tree::list(
            cx,
            &request,
            &cx.pager(self.max_tokens, |offset| Self {
                offset,
                ..self.clone()
            }),
        )
    }
}
