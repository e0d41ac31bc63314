//! `git_list_patches`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selection::named;
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::change::list::cursor::PatchCursor;
use crate::change::list::view::PatchView;
use crate::change::{self, ListRequest};
use crate::git::Status;
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists changes as patches, each with an ID that names it by its content. A patch is one run of changed lines, or one
/// whole-file change: a binary file, a mode, a symlink, a submodule, a staged rename, an empty file. Untracked and
/// deleted files are patches too.
///
/// Each patch begins with its ID, its line and the definition that it is in. Its changed lines have an `[index]`,
/// removals first, by which `ID:0,2-4` selects them. Over budget, the listing drops context, then shortens long
/// patches, then pages.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct ListPatches {
    /// Only these files and folders.
    #[serde(default)]
    files: Vec<String>,
    /// Which side to list. `unstaged` by default.
    status: Option<Status>,
    /// List a commit's own patches instead.
    revision: Option<String>,
    /// A checkpoint: only the lines changed after it. Give the same `since` when you select by these IDs.
    since: Option<String>,
    /// A regex: only the patches with a changed line that matches.
    pattern: Option<String>,
    /// Only these patches, each whole.
    #[serde(default)]
    ids: Vec<String>,
    /// Unchanged lines around each patch. By default 3, and in a brief reply fewer as the listing grows.
    context: Option<usize>,
    /// Where a page begins, as `next` gives it. It holds also after earlier patches were staged.
    cursor: Option<String>,
    /// The budget of the reply.
    max_tokens: Option<usize>,
}

impl ListPatches {
    pub fn starting_at(patch: &PatchView) -> Self {
        Self {
            status: patch.status,
            cursor: Some(patch.cursor.text()),
            ..Self::default()
        }
    }
}

impl Tool for ListPatches {
    const INFO: Info = Info {
        name: "git_list_patches",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Reads,
        description: "List changes as patches with IDs that stay valid while you stage or commit others. \
            Changed lines have an [index].",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let paths = cx.root().resolve_all(&self.files)?;
        let cursor = self.cursor.as_deref().map(PatchCursor::parse);
        let request = ListRequest {
            status: self.status.unwrap_or_default(),
            revision: self.revision.as_deref(),
            since: self.since.as_deref(),
            cursor: cursor.transpose()?.unwrap_or_default(),
            pattern: Matcher::optional("pattern", &self.pattern)?,
            ids: named(&self.ids, paths.clone().into())?,
            paths,
            context: self.context,
        };
        let pager = cx.pager(self.max_tokens, |cursor: PatchCursor| Self {
            cursor: Some(cursor.text()),
            ..self.clone()
        });
        change::list_patches(cx, request, &pager)
    }
}
