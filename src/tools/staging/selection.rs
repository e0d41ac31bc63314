//! The arguments by which every writing tool selects patches.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::message::{argument, message};
use crate::base::path::RelPath;
use crate::change::{SelectedId, Selection};
use crate::patch::{LineFilter, PatchRef};
use crate::tools::spec::Context;

/// A list that was not given is told from an empty one, which must never come to mean "everything".
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Select {
    /// Patch IDs, each whole or as `ID:0,2-4` for some of its lines.
    ids: Option<Vec<String>>,
    /// Alone, every patch of these files and folders. Beside `ids`, only where those are.
    paths: Option<Vec<String>>,
    /// IDs file by file, or with `all` a whole file among them.
    patches: Option<Vec<FileSelection>>,
    /// A regex: keep only the changed lines that match, with their counterparts.
    matching: Option<String>,
    /// A regex: leave out the changed lines that match, with their counterparts.
    excluding: Option<String>,
    /// A checkpoint: keep only the lines changed after it. With hooks, `start` is this conversation's lines.
    pub since: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct FileSelection {
    /// A file or a folder.
    path: String,
    /// Patch IDs in it.
    ids: Option<Vec<String>>,
    /// Take every patch in it.
    #[serde(default)]
    all: bool,
}

impl Select {
    /// Whether anything but `since` is given.
    pub fn is_given(&self) -> bool {
        let Self {
            ids,
            paths,
            patches,
            matching,
            excluding,
            since: _,
        } = self;
        ids.is_some()
            || paths.is_some()
            || patches.is_some()
            || matching.is_some()
            || excluding.is_some()
    }

    /// For the tools that take what is staged when no selection is given at all.
    pub fn optional(&self, cx: &Context) -> Result<Option<Selection>> {
        (self.is_given() || self.since.is_some())
            .then(|| self.required(cx))
            .transpose()
    }

    pub fn required(&self, cx: &Context) -> Result<Selection> {
        let paths = cx
            .root()
            .resolve_all(self.paths.as_deref().unwrap_or_default())?;
        let filter = LineFilter {
            matching: Matcher::optional("matching", &self.matching)?,
            excluding: Matcher::optional("excluding", &self.excluding)?,
        };
        let mut selection = Selection {
            filter,
            since: self.since.clone(),
            is_since_alone: self.ids.is_none() && self.patches.is_none() && self.paths.is_none(),
            ..Selection::default()
        };
        if self.ids.is_none() && self.patches.is_none() {
            let takes_all = self.since.is_some() && self.paths.is_none();
            selection.paths = if takes_all {
                vec![RelPath::default()]
            } else {
                paths
            };
        } else {
            selection.ids = named(self.ids.as_deref().unwrap_or_default(), paths.into())?;
        }
        for FileSelection { path, ids, all } in self.patches.iter().flatten() {
            let (path, ids) = (cx.root().resolve(path)?, ids.as_deref().unwrap_or_default());
            if ids.is_empty() != *all {
                return Err(Error::invalid(
                    message!(
                        "The entry of `patches` for {} needs either \"ids\" or \"all\".",
                        path
                    ),
                    "Give one of them.",
                ));
            }
            if *all {
                selection.paths.push(path.clone());
            }
            selection.ids.extend(named(ids, [path].into())?);
        }
        if selection.ids.is_empty() && selection.paths.is_empty() {
            return Err(Error::invalid(
                "Nothing is selected.",
                message!(
                    "Give `ids` from <git_list_patches>, or `paths` alone ({} is everything).",
                    argument("paths").set_to(["."])
                ),
            ));
        }
        Ok(selection)
    }
}

pub(crate) fn named(ids: &[String], within: Arc<[RelPath]>) -> Result<Vec<SelectedId>> {
    ids.iter()
        .map(|id| {
            Ok(SelectedId {
                wanted: PatchRef::parse(id)?,
                within: Arc::clone(&within),
                text: None,
            })
        })
        .collect()
}
