//! Finds the paths among a call's arguments, and follows them into a submodule or another repository below the root.
//!
//! Git would report no changes for such a path, since the outer repository does not track it.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::arguments::PATH_NAMES;
use super::schema::WORK_TREE;
use crate::base::error::{ErrorKind, Result};
use crate::base::message::{Message, argument, message};
use crate::base::path::{RelPath, os_string, unquote};
use crate::base::wording::some_of;
use crate::source::Workspace;
use crate::source::work_trees::shown;

/// How a call's paths lie among the repositories below the root.
#[derive(Default)]
pub(super) struct NestedPaths {
    /// Each path that lies inside one, with that one's top.
    inside: Vec<(RelPath, RelPath)>,
    /// The paths that are such a top themselves. To the outer repository, that is one entry.
    tops: Vec<RelPath>,
    has_outer_path: bool,
    are_all_absolute: bool,
}

impl NestedPaths {
    pub(super) fn among(workspace: &Workspace, arguments: &mut Map<String, Value>) -> Self {
        let mut found = Self {
            are_all_absolute: true,
            ..Self::default()
        };
        for given in path_arguments(arguments) {
            found.are_all_absolute &= absolute(given).is_some();
            // The tool itself says what is wrong with a path that does not resolve.
            let Ok(path) = workspace.root().resolve(given) else {
                found.has_outer_path = true;
                continue;
            };
            match workspace.nested_repository(&path) {
                None => found.has_outer_path = true,
                Some(top) if top == path => found.tops.push(top),
                Some(top) => found.inside.push((path, top)),
            }
        }
        found
    }

    /// The workspace of the one nested repository that has all the paths, which then count from its top.
    pub(super) fn follow(
        &self,
        workspace: &Workspace,
        arguments: &mut Map<String, Value>,
        writes: bool,
    ) -> Result<Option<Workspace>> {
        let mut tops = self.inside.iter().map(|(_, top)| top).chain(&self.tops);
        let Some(top) = tops.next() else {
            return Ok(None);
        };
        let is_alone = !self.has_outer_path && tops.all(|other| other == top);
        // The top of a submodule is an entry of the outer repository, and a write may make any other top one.
        if self.inside.is_empty() && (writes || !is_alone || workspace.tracks(top)) {
            return Ok(None);
        }
        // A write is not moved to another repository on the strength of a relative path.
        if !is_alone || (writes && !self.are_all_absolute) {
            return Err(ErrorKind::NotFound.error(
                message!(
                    "{} is in {}, a submodule or another work tree with changes and a history of its own.",
                    self.inside[0].0,
                    top
                ),
                message!(
                    "Make a call with {}, and with only its paths, which count from there.",
                    work_tree_argument(workspace, top)
                ),
            ));
        }
        for given in path_arguments(arguments) {
            let path = workspace.root().resolve(given)?;
            let rest = path.as_bytes().get(top.as_bytes().len() + 1..);
            *given = RelPath::new(rest.unwrap_or_default()).to_argument();
        }
        workspace.in_nested_repository(top).map(Some)
    }

    pub(super) fn note(&self) -> Message {
        if self.tops.is_empty() {
            return Message::default();
        }
        message!(
            "Not looked into, as a submodule or another work tree: {}. For the changes in there, give it as `work_tree`.",
            some_of(self.tops.iter())
        )
    }
}

fn work_tree_argument(workspace: &Workspace, top: &RelPath) -> Message {
    let folder = shown(&workspace.root().path().join(top.to_os()));
    message!("{}", argument(WORK_TREE).set_to(folder))
}

/// Every path among the arguments, also those in the entries of a list such as `commits`.
pub(super) fn path_arguments(arguments: &mut Map<String, Value>) -> Vec<&mut String> {
    let mut paths = Vec::new();
    for (name, value) in arguments {
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for item in items {
            match item {
                Value::String(path) if PATH_NAMES.contains(&name.as_str()) => paths.push(path),
                Value::Object(entry) => paths.extend(path_arguments(entry)),
                _ => {}
            }
        }
    }
    paths
}

/// A path as given, or as a reply showed it in quotes.
pub(super) fn spelt_path(given: &str) -> PathBuf {
    match unquote(given.as_bytes()) {
        Some((bytes, [])) if given.contains('\\') => os_string(&bytes).into(),
        _ => given.into(),
    }
}

pub(super) fn absolute(given: &str) -> Option<PathBuf> {
    Some(spelt_path(given)).filter(|path| path.is_absolute())
}
