//! The project to work in when a client starts morsel, which it may do anywhere.

use std::env;
use std::path::{Path, PathBuf};

use morsel::Toolbox;

use super::settings::folder_variable;

/// The project that Claude Code names, or else the one around `folder`.
pub fn unnamed(folder: PathBuf) -> PathBuf {
    match folder_variable("CLAUDE_PROJECT_DIR") {
        Some(project) => project.canonicalize().unwrap_or(project),
        None => around(folder),
    }
}

pub fn around(folder: PathBuf) -> PathBuf {
    // A home folder that is itself a repository must not swallow the projects below it.
    Some(Toolbox::find_root(&folder))
        .filter(|top| !is_too_wide(top))
        .unwrap_or(folder)
}

/// Whether it is the home folder or one above it.
pub fn is_too_wide(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}
