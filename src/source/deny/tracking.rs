//! Whether git tracks a file. It is asked only about the rare file whose name looks like a secret, and then once for
//! each repository.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Location, Repo};

/// What the index has for a path.
enum Tracked {
    WithContent,
    Empty,
}

/// The tracked files of each repository that was asked, by the folder from which its paths count.
#[derive(Default)]
pub(super) struct Tracking(Mutex<HashMap<RelPath, HashMap<RelPath, Tracked>>>);

impl Tracking {
    /// Whether the index of the innermost repository around `path` has content for it. If git cannot say, it has not.
    pub fn has_content(
        &self,
        root: &Path,
        variables: &[(OsString, OsString)],
        path: &RelPath,
    ) -> bool {
        if path.is_outside() {
            return false;
        }
        let is_top = |folder: &RelPath| root.join(folder.to_os()).join(".git").exists();
        let top = path.and_folders().skip(1).find(is_top).unwrap_or_default();
        let mut repositories = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = repositories
            .entry(top.clone())
            .or_insert_with(|| tracked_below(root, variables, &top).unwrap_or_default());
        match files.get(path) {
            Some(Tracked::WithContent) => true,
            // `git add -N .` is a common way to see new files in a diff, and must not uncover every key.
            Some(Tracked::Empty) => !root
                .join(path.to_os())
                .metadata()
                .is_ok_and(|metadata| metadata.len() > 0),
            None => false,
        }
    }
}

/// The files that the repository at `top` tracks, by their paths from the root.
fn tracked_below(
    root: &Path,
    variables: &[(OsString, OsString)],
    top: &RelPath,
) -> Result<HashMap<RelPath, Tracked>> {
    let control = Control::default();
    let repo_at = |folder: &Path| {
        Result::Ok(Repo::new(
            Arc::new(Location::find(folder, variables, &control)?),
            control.clone(),
        ))
    };
    let repo = match repo_at(root) {
        Ok(outer) if top.is_root() => outer,
        Ok(outer) => outer.nested(top)?,
        // The root may be a plain folder that holds several repositories.
        Err(_) => repo_at(&root.join(top.to_os()))?,
    };
    let mut files = HashMap::new();
    for file in repo.tracked_files()? {
        let tracked = if file.is_empty {
            Tracked::Empty
        } else {
            Tracked::WithContent
        };
        files.insert(top.join(&file.path), tracked);
    }
    Ok(files)
}
