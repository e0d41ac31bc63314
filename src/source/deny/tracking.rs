//! Whether git tracks a file. It is asked only about the rare file whose name looks like a secret, or is spelt
//! otherwise on disk, and then once for each repository.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Location, Repo};
use crate::source::spelling::folded;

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
        self.ask(root, variables, path, |files| match files.get(path) {
            Some(Tracked::WithContent) => true,
            // `git add -N .` is a common way to see new files in a diff, and must not uncover every key.
            Some(Tracked::Empty) => !root
                .join(path.to_os())
                .metadata()
                .is_ok_and(|metadata| metadata.len() > 0),
            None => false,
        })
    }

    /// The tracked file or folder whose name is `path`, or else differs from it only in case or Unicode form.
    pub fn spelling(
        &self,
        root: &Path,
        variables: &[(OsString, OsString)],
        path: &RelPath,
    ) -> Option<RelPath> {
        let wanted = folded(path.as_bytes());
        self.ask(root, variables, path, |files| {
            let names = files.keys().flat_map(RelPath::and_folders);
            let alike = names.filter(|name| folded(name.as_bytes()) == wanted);
            alike.min_by_key(|name| (name != path, name.clone()))
        })
    }

    /// Puts `question` to the tracked files of the innermost repository around `path`.
    fn ask<T>(
        &self,
        root: &Path,
        variables: &[(OsString, OsString)],
        path: &RelPath,
        question: impl FnOnce(&HashMap<RelPath, Tracked>) -> T,
    ) -> T {
        if path.is_outside() {
            return question(&HashMap::new());
        }
        let is_top = |folder: &RelPath| root.join(folder.to_os()).join(".git").exists();
        let top = path.and_folders().skip(1).find(is_top).unwrap_or_default();
        let mut repositories = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = repositories
            .entry(top.clone())
            .or_insert_with(|| tracked_below(root, variables, &top).unwrap_or_default());
        question(files)
    }
}

/// The repository around `folder`. The deny list has no call of its own that could be cancelled.
pub(super) fn repo_at(folder: &Path, variables: &[(OsString, OsString)]) -> Result<Repo> {
    let location = Location::find(folder, variables, &Control::default())?;
    Ok(Repo::new(Arc::new(location), Control::default()))
}

/// The files that the repository at `top` tracks, by their paths from the root.
fn tracked_below(
    root: &Path,
    variables: &[(OsString, OsString)],
    top: &RelPath,
) -> Result<HashMap<RelPath, Tracked>> {
    let repo = match repo_at(root, variables) {
        Ok(outer) if top.is_root() => outer,
        Ok(outer) => outer.nested(top)?,
        // The root may be a plain folder that holds several repositories.
        Err(_) => repo_at(&root.join(top.to_os()), variables)?,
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
