//! What `since` adds to a write: whose lines it takes, when it refuses, and what it says that it left alone.

use std::collections::BTreeSet;

use super::session::Attempt;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{argument, message};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::some_of;
use crate::change::list::file::{Age, FilePatches, Patch};
use crate::change::list::since::left_alone;
use crate::change::plan::selection::Selection;
use crate::conversation::{Authorship, is_unnamed_among_recorded, why_start_is_ambiguous};

/// Whose the lines are, if any of the selections has a `since`.
pub(super) fn authorship(
    attempt: &Attempt,
    selections: &[&Selection],
) -> Result<Option<Authorship>> {
    let given = selections
        .iter()
        .filter_map(|selection| selection.since.as_ref());
    match Vec::from_iter(given.collect::<BTreeSet<_>>())[..] {
        [] => Ok(None),
        [since] => Authorship::since(attempt.workspace, since).map(Some),
        _ => Err(Error::invalid(
            message!("The plan names several checkpoints as `since`."),
            "Make a call for each.",
        )),
    }
}

/// The note on the patches in the selected files and folders that are not the caller's.
pub(super) fn note(
    authorship: &Authorship,
    files: &[FilePatches],
    selections: &[&Selection],
) -> Option<String> {
    let paths = selections
        .iter()
        .flat_map(|selection| selection.paths.clone());
    let paths: Vec<_> = paths.collect();
    let selected = PathSet::new(&paths);
    let is_selected = |path: &RelPath| !paths.is_empty() && selected.has(path);
    left_alone(authorship, files, is_selected, &[Age::Earlier, Age::Unsure])
}

/// Refuses a write by time alone where the files that it takes are likely not all the caller's.
pub(super) fn check_unambiguous(
    attempt: &Attempt,
    authorship: &Authorship,
    selections: &[&Selection],
) -> Result<()> {
    let (Some(start), false) = (&authorship.checkpoint, authorship.is_by_steps) else {
        return Ok(());
    };
    // Where hooks do know whose the lines are, a folder does not vouch for them either.
    let is_folder = |path: &RelPath| !attempt.outcome.paths.contains(path);
    let is_vague = |selection: &&Selection| {
        selection.is_since_alone
            || (selection.paths.iter().any(is_folder)
                && is_unnamed_among_recorded(attempt.workspace, 2))
    };
    if !selections.iter().any(is_vague) {
        return Ok(());
    }
    let Some(reason) = why_start_is_ambiguous(attempt.workspace, start)? else {
        return Ok(());
    };
    let hint = if is_unnamed_among_recorded(attempt.workspace, 1) {
        message!(
            "Nothing was changed. Name your own files by `paths` or `ids`. Or call again: from a shell, with morsel in the command itself and not in a script, so that the hook sees whose call it is."
        )
    } else {
        message!(
            "Nothing was changed. Name your own by `paths` or `ids`. With `morsel install CLIENT --hooks`, morsel knows whose each line is."
        )
    };
    Err(ErrorKind::Conflict.error(
        format!(
            "{reason}, so these changed files may not all be yours: {}.",
            some_of(attempt.outcome.paths.iter())
        ),
        hint,
    ))
}

/// Refuses a chosen patch that cannot be had without part of another hand's work. Where steps tell whose that is,
/// naming its ID takes it.
pub(super) fn check_not_entangled(
    authorship: &Authorship,
    files: &[FilePatches],
    selections: &[&Selection],
) -> Result<()> {
    let mut places = Vec::new();
    let mut ids = Vec::new();
    for file in files {
        for patch in &file.patches {
            let takes_unnamed = |number: &usize| {
                let selection = selections[*number];
                selection.since.is_some() && !(authorship.is_by_steps && names(selection, patch))
            };
            if let Age::Both(line) = patch.age
                && patch.chosen.iter().flatten().any(takes_unnamed)
            {
                places.push(format!("{} ({})", place(&file.change.path, line), patch.id));
                ids.push(&patch.id);
            }
        }
    }
    if places.is_empty() {
        return Ok(());
    }
    let places = some_of(places.iter());
    if !authorship.is_by_steps {
        return Err(ErrorKind::Conflict.error(
            format!("{places} was changed both before and after the checkpoint."),
            message!(
                "Its changes cannot be told apart. Select the others by `ids` or `paths`, and this one without `since`."
            ),
        ));
    }
    ids.truncate(8);
    Err(ErrorKind::Conflict.error(
        format!("Both this conversation and another hand changed the same lines: {places}."),
        message!(
            "Nothing was changed. <git_list_patches> with `since` shows the patches. Select the others by `ids` or `paths`. {} with `since` takes your side of these, and `paths` without `since` takes both.",
            argument("ids").set_to(ids)
        ),
    ))
}

/// Whether a selection names the patch by one of its IDs.
pub(super) fn names(selection: &Selection, patch: &Patch) -> bool {
    let mut ids = patch.unstaged_id.iter().chain([&patch.id]);
    ids.any(|id| selection.ids.iter().any(|named| named.wanted.names(id)))
}

/// `path:line`, or for line 0 the path alone.
pub(super) fn place(path: &RelPath, line: usize) -> String {
    if line == 0 {
        path.to_string()
    } else {
        format!("{path}:{line}")
    }
}
