//! Marks what selections take of the files' patches, and says why one takes nothing.

use std::collections::{BTreeSet, HashSet};

use super::lookup::find_all;
use super::session::Attempt;
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::change::errors::not_writable;
use crate::change::list::file::{Age, FilePatches, PatchPart};
use crate::change::list::sides::Sides;
use crate::change::list::since::both_ages;
use crate::change::plan::selection::{self, Selection};
use crate::git::Mode;

/// Marks the selections, and notes in the outcome what they take.
pub(crate) fn choose(
    attempt: &mut Attempt,
    files: &mut [FilePatches],
    sides: Sides,
    selections: &[&Selection],
    hinted: &[Vec<RelPath>],
) -> Result<()> {
    let ids: Vec<_> = selections
        .iter()
        .flat_map(|selection| &selection.ids)
        .collect();
    let places = find_all(files, sides, &ids, hinted)?;
    let (mut rest, mut unmatched) = (&places[..], Vec::new());
    for (number, selection) in selections.iter().enumerate() {
        let own = rest.split_off(..selection.ids.len()).unwrap_or_default();
        unmatched.extend(selection::mark(
            files,
            &|change| sides.offers(change),
            (number, selection),
            own,
        )?);
    }
    for path in &unmatched {
        explain_no_patches(attempt, path, sides)?;
    }
    let taken: HashSet<_> = files
        .iter()
        .flat_map(|file| &file.patches)
        .flat_map(|patch| {
            patch
                .chosen
                .iter()
                .flatten()
                .chain(patch.texts.iter().map(|(number, _)| number))
        })
        .collect();
    if let Some(number) = (0..selections.len()).find(|number| !taken.contains(number)) {
        let whose = if selections.len() > 1 {
            format!("Entry {} of the plan", number + 1)
        } else {
            "The selection".to_owned()
        };
        let reasons: String = attempt
            .outcome
            .warnings
            .iter()
            .map(|warning| format!(" {}", warning.as_str()))
            .collect();
        let when = if selections[number].since.is_some() {
            " since the checkpoint"
        } else {
            ""
        };
        let message = format!(
            "{whose} has no {}changed line{when}.{reasons}",
            sides.word()
        );
        let hint = match selections[number].filter.is_given()
            && files.iter().any(|file| sides.offers(&file.change))
        {
            true => {
                "A regex takes or leaves a line along with its counterpart; `ID:0,2` takes single lines."
            }
            false => "git_list_patches shows what there is to select.",
        };
        return Err(Error::invalid(message, hint));
    }

    let by_unstaged_id: HashSet<_> = ids
        .iter()
        .zip(&places)
        .filter(|(named, (at, index))| !named.wanted.names(&files[*at].patches[*index].id))
        .map(|(_, place)| *place)
        .collect();
    let mut paths = BTreeSet::new();
    for (at, file) in files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.is_chosen())
    {
        for (index, patch) in file
            .patches
            .iter()
            .enumerate()
            .filter(|(_, patch)| patch.is_chosen())
        {
            if let Age::Both(line) = patch.age
                && patch
                    .chosen
                    .iter()
                    .flatten()
                    .any(|number| selections[*number].since.is_some())
            {
                return Err(both_ages(&file.change.path, line));
            }
            let as_named = patch
                .unstaged_id
                .as_ref()
                .filter(|_| by_unstaged_id.contains(&(at, index)));
            attempt
                .outcome
                .applied
                .push(as_named.unwrap_or(&patch.id).clone());
        }
        if attempt.root.is_denied(&file.change.path) && !paths.contains(&file.change.path) {
            attempt.outcome.warnings.push(format!(
                "{} is on the deny list, and is part of this write.",
                file.change.path
            ));
        }
        let adds_repository = file.change.old.is_none()
            && file
                .change
                .new
                .as_ref()
                .is_some_and(|new| new.mode == Mode::Submodule);
        if adds_repository && file.change.is_unstaged() {
            attempt.outcome.warnings.push(format!(
                "{} is another git repository: only a link to its commit is taken, and a clone will not have its files.",
                file.change.path
            ));
        }
        paths.extend([&file.change.old_path, &file.change.path]);
    }
    attempt.outcome.paths = paths.into_iter().cloned().collect();
    warn_of_idle_arguments(attempt, files, selections);
    Ok(())
}

/// Warns of a path beside `ids` that was probably meant to be taken whole, and of a regex that could not be tried.
fn warn_of_idle_arguments(attempt: &mut Attempt, files: &[FilePatches], selections: &[&Selection]) {
    let used: HashSet<_> = attempt
        .outcome
        .paths
        .iter()
        .flat_map(RelPath::and_folders)
        .collect();
    let given = selections
        .iter()
        .filter_map(|selection| selection.ids.first())
        .flat_map(|named| &*named.within);
    for path in given
        .filter(|path| !used.contains(path))
        .collect::<BTreeSet<_>>()
    {
        attempt.outcome.warnings.push(format!(
            "Nothing of {path} was taken: beside `ids`, a path only says where they are."
        ));
    }
    for FilePatches {
        change, patches, ..
    } in files
        .iter()
        .filter(|file| file.change.binary || file.change.denied)
    {
        let mut takers = patches
            .iter()
            .filter(|patch| patch.part == PatchPart::Whole)
            .filter_map(|patch| patch.chosen[0]);
        if takers.any(|number| selections[number].filter.is_given()) {
            attempt.outcome.warnings.push(format!(
                "{} was taken whole: `excluding` sees no lines in it.",
                change.path
            ));
        }
    }
}

/// Fails for a path that is nothing, or whose changes git does not look at. Any other only earns a warning.
fn explain_no_patches(attempt: &mut Attempt, path: &RelPath, sides: Sides) -> Result<()> {
    if path.is_root() {
        return Ok(());
    }
    let entries = attempt.repo.index_entries(std::slice::from_ref(path))?;
    if let Some(hold) = entries.get(path).and_then(|entry| entry.hold) {
        return Err(not_writable(path, hold));
    }
    if entries.is_empty() && !attempt.root.has(path) {
        return Err(attempt.root.not_found(path));
    }
    if entries.is_empty() {
        attempt.root.check_own_repository(path)?;
    }
    let reason = if entries.is_empty() && sides != Sides::Staged {
        ": git ignores it"
    } else {
        ""
    };
    attempt
        .outcome
        .warnings
        .push(format!("{path} has no {}patch{reason}.", sides.word()));
    Ok(())
}
