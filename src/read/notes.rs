//! Sentences that the reading tools share.

use crate::base::error::{Error, ErrorKind};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::{clip_middle, count, some_of};
use crate::source::{Scope, Survey, Workspace};

/// A sentence that counts what a tool passed over, and names the first few.
pub(crate) fn skipped(noun: &str, paths: &[RelPath]) -> Option<String> {
    const NAMED: usize = 3;
    if paths.is_empty() {
        return None;
    }
    let shown = |path: &RelPath| clip_middle(&path.to_string(), 100).into_owned();
    let names: Vec<_> = paths.iter().take(NAMED).map(shown).collect();
    let more = if paths.len() > NAMED { ", …" } else { "" };
    Some(format!(
        "Skipped {}: {}{more}.",
        count(paths.len(), noun),
        names.join(", ")
    ))
}

pub(crate) fn no_file_matches(glob: &str) -> String {
    let is_list = glob.contains([',', '|', ' ']) && !glob.contains('{');
    let advice = if is_list {
        "; write several as *.{ts,tsx}"
    } else {
        ""
    };
    format!(
        "No file matches the glob {:?}{advice}.",
        clip_middle(glob, 100)
    )
}

/// Names the paths that were given and do not exist.
pub(crate) fn missing_paths(scope: &Scope) -> Option<String> {
    if scope.missing.is_empty() {
        return None;
    }
    Some(format!("There is no {}.", some_of(scope.missing.iter())))
}

/// What a search could not read. Where it found nothing, also what it did not look at.
pub(crate) fn passed_over<T>(
    workspace: &Workspace,
    scope: &Scope,
    survey: &Survey<T>,
    glob: Option<&str>,
    found_nothing: bool,
) -> Vec<Option<String>> {
    let mut notes = vec![
        skipped("denied file", &survey.denied),
        skipped("unreadable file", &survey.unreadable),
        skipped("binary file", &survey.binary_code),
        skipped("unreadable folder", &survey.unreadable_folders),
        missing_paths(scope),
    ];
    if !found_nothing {
        return notes;
    }
    if !survey.any_picked {
        notes.push(Some(
            glob.map_or("No file was searched.".to_owned(), no_file_matches),
        ));
    }
    notes.push(skipped("symlink", &survey.links));
    if scope.is_work_tree() && !scope.with_ignored {
        notes.push(skipped("ignored path", &workspace.ignored(&scope.starts)));
    }
    notes
}

pub(crate) fn too_large() -> Error {
    ErrorKind::TooLarge.error(
        "The range passes the limit of 16 MiB for a reply.",
        message!("Add `max_tokens` to get it in pages."),
    )
}
