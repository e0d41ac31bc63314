//! A discard with `since`: its patches lead from the files without the caller's changes to the files as they are.
//!
//! A plain discard goes back to the index. This goes back to what was there, so another hand's uncommitted lines that
//! the caller deleted, moved or reformatted return.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::choose::{SelectionSet, choose};
use super::session::Attempt;
use super::since::{self, place};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::errors::not_writable;
use crate::change::list::file::{Age, FileChange, FilePatches, Patch, PatchPart};
use crate::change::list::sides::Sides;
use crate::change::list::since::divide_all;
use crate::change::plan::selection::Selection;
use crate::conversation::{Authorship, Reversal, ReversalScope, Reversed, is_recorded};
use crate::git::{Comparison, LargeFiles, Oid, Status, TreeEntry};
use crate::patch::{Diff, hex_digest};
use crate::source::RawFile;

/// The chosen changes of a discard with `since`.
pub(super) struct Reversing {
    pub files: Vec<FilePatches>,
    /// The very bytes and permissions of the files that go back whole.
    pub exact: HashMap<RelPath, RawFile>,
}

pub(super) fn select(
    attempt: &mut Attempt,
    selection: &Selection,
    given: &str,
) -> Result<Reversing> {
    attempt.repo.control().report("Reading the changes");
    let mut authorship = Authorship::since(attempt.workspace, given)?;
    if selection.takes_lines() {
        attempt.loader.large_files = LargeFiles::All;
    }
    let mut scan = attempt.loader.scan(&Comparison::Unstaged, &[]);
    let unstaged = attempt.loader.finish(&mut scan)?;
    let mut listed = divide_all(&mut authorship, attempt.root, unstaged)?;
    let is_selected = |path: &RelPath| selection.paths.iter().any(|folder| path.is_within(folder));
    if let Some(path) = scan.conflicted.iter().find(|path| is_selected(path)) {
        return Err(not_writable(path, "has a merge conflict"));
    }

    let mut named: HashSet<RelPath> = selection.paths.iter().cloned().collect();
    for file in &listed {
        let is_named = |patch: &Patch| patch.age == Age::Unsure && since::names(selection, patch);
        if file.patches.iter().any(is_named) {
            named.insert(file.change.path.clone());
        }
    }
    let mut reversals = authorship.reversals(&ReversalScope {
        keeps_staged: true,
        takes_unsure: &|path| named.contains(path),
    })?;
    reversals.retain(|reversal| {
        !scan.conflicted.contains(&reversal.path) && !attempt.root.is_denied(&reversal.path)
    });
    let overwritten = reversals
        .iter()
        .filter(|reversal| is_selected(&reversal.path));
    check_not_overwritten(overwritten)?;
    reversals.retain(Reversal::changes_something);

    let listed_by_path = by_path(&listed);
    let mut files = Vec::new();
    let mut old_contents = Vec::new();
    for reversal in &reversals {
        let same_file = listed_by_path.get(&reversal.path).copied();
        let (mut file, old_content) = as_patches(attempt, &mut authorship, reversal, same_file);
        if let (Some(same_file), false) = (
            same_file,
            selection.ids.is_empty() || selection.takes_lines(),
        ) {
            answer_to_listed_ids(&mut file, same_file);
        }
        files.push(file);
        old_contents.push(old_content);
    }
    listed.retain(|file| {
        !named.contains(&file.change.path)
            || file.patches.iter().any(|patch| patch.age != Age::Unsure)
    });
    // Another hand's lines that go back to where they came from are not left alone.
    let moved_back = reversals
        .iter()
        .filter(|reversal| !reversal.moved_in.is_empty());
    let moved_back: HashSet<_> = moved_back.map(|reversal| &reversal.path).collect();
    listed.retain(|file| !moved_back.contains(&file.change.path));
    let mut note = since::note(&authorship, &listed, &[selection]);
    if let Some(staged) = staged_note(attempt, &mut authorship, selection)? {
        note = Some(note.map_or(staged.clone(), |note| format!("{note} {staged}")));
    }
    let choice = SelectionSet {
        sides: Sides::Unstaged,
        selections: &[selection],
        hinted: &[],
    };
    choose(attempt, &mut files, &choice).map_err(|error| error.with_notes(note.clone()))?;
    since::check_unambiguous(attempt, &authorship, &[selection])?;
    check_moved_lines_return(&files, &reversals)?;
    check_no_unrecorded_file_is_deleted(attempt, &authorship, &files, selection)?;
    attempt.outcome.notes.extend(note);
    attempt.outcome.names_all_files = true;
    store_old_contents(attempt, &mut files, &old_contents)?;

    let mut exact = HashMap::new();
    for (file, reversal) in files.iter().zip(reversals) {
        if let (Some(raw), true) = (reversal.exact, is_wholly_chosen(file)) {
            exact.insert(reversal.path, raw);
        }
    }
    files.retain(FilePatches::is_chosen);
    Ok(Reversing { files, exact })
}

fn by_path(files: &[FilePatches]) -> HashMap<&RelPath, &FilePatches> {
    files.iter().map(|file| (&file.change.path, file)).collect()
}

fn is_wholly_chosen(file: &FilePatches) -> bool {
    file.patches.iter().all(Patch::is_wholly_chosen)
}

/// A reversal as an unstaged change, and the content of its old side if git does not have that yet.
fn as_patches(
    attempt: &Attempt,
    authorship: &mut Authorship,
    reversal: &Reversal,
    listed: Option<&FilePatches>,
) -> (FilePatches, Option<Vec<u8>>) {
    // Where the file goes back to the index's version, git's own hunks keep the IDs of a plain listing.
    if let (Some(listed), Reversed::Lines { diff, mode }) = (listed, &reversal.before)
        && listed.patches.iter().all(|patch| patch.age == Age::Later)
        && listed.change.old.as_ref().map(|entry| entry.mode) == *mode
        && listed
            .diff
            .as_ref()
            .is_some_and(|own| own.old == diff.old && own.new == diff.new)
    {
        return (listed.clone(), None);
    }
    let (mode, content, mut diff) = match &reversal.before {
        Reversed::Lines { diff, mode } => (*mode, diff.old.bytes().to_vec(), Some(diff.clone())),
        Reversed::Whole(file) => (
            file.mode(),
            authorship.content(file).unwrap_or_default(),
            None,
        ),
    };
    let changes_no_line = diff.take_if(|diff| diff.hunks.is_empty()).is_some();
    let (oid, to_store) = match &reversal.now {
        Some(now) if changes_no_line => (now.oid.clone(), None),
        // Until it is stored, a digest stands for the blob.
        _ => (Oid::new(hex_digest(&[&content])), mode.and(Some(content))),
    };
    let is_hidden =
        attempt.root.hides_content(&reversal.path) || listed.is_some_and(|file| file.change.denied);
    if is_hidden {
        diff = None;
    }
    let change = FileChange {
        side: Comparison::Unstaged,
        path: reversal.path.clone(),
        old_path: reversal.path.clone(),
        old: mode.map(|mode| TreeEntry { mode, oid }),
        new: reversal.now.clone(),
        edits: diff.as_ref().map(Diff::edits).unwrap_or_default(),
        binary: matches!(reversal.before, Reversed::Whole(_)),
        denied: is_hidden,
        intent_to_add: listed.is_some_and(|file| file.change.intent_to_add),
        large: false,
    };
    (FilePatches::new(change, diff), to_store)
}

/// Lets each patch be named by the ID that a listing with `since` gives to the same lines of the work tree.
fn answer_to_listed_ids(file: &mut FilePatches, listed: &FilePatches) {
    let mut by_lines = HashMap::new();
    for patch in listed
        .patches
        .iter()
        .filter(|patch| patch.age != Age::Earlier)
    {
        by_lines.insert(place_in_work_tree(&listed.change, patch), &patch.id);
    }
    for patch in &mut file.patches {
        let listed_id = by_lines.get(&place_in_work_tree(&file.change, patch));
        patch.unstaged_id = listed_id.map(|id| (*id).clone());
    }
}

/// What of the work tree's file a patch is about.
#[derive(PartialEq, Eq, Hash)]
enum WorkTreePlace {
    Mode,
    Whole,
    Lines(Range<usize>),
}

fn place_in_work_tree(change: &FileChange, patch: &Patch) -> WorkTreePlace {
    match change.hunk(patch.part) {
        Some(hunk) => WorkTreePlace::Lines(hunk.new.clone()),
        None if patch.part == PatchPart::Mode => WorkTreePlace::Mode,
        None => WorkTreePlace::Whole,
    }
}

/// Gives the old sides of the chosen files their real blobs.
fn store_old_contents(
    attempt: &Attempt,
    files: &mut [FilePatches],
    contents: &[Option<Vec<u8>>],
) -> Result<()> {
    let Some(transaction) = attempt.transaction else {
        return Ok(());
    };
    let mut entries = Vec::new();
    let mut blobs = Vec::new();
    for (file, content) in files.iter_mut().zip(contents) {
        if let (true, Some(content)) = (file.is_chosen(), content) {
            entries.extend(&mut file.change.old);
            blobs.push(content.as_slice());
        }
    }
    for (entry, oid) in entries
        .into_iter()
        .zip(transaction.writer.store_blobs(&blobs)?)
    {
        entry.oid = oid;
    }
    Ok(())
}

/// A discard takes only unstaged changes, so it names the caller's staged ones.
fn staged_note(
    attempt: &mut Attempt,
    authorship: &mut Authorship,
    selection: &Selection,
) -> Result<Option<String>> {
    if selection.paths.is_empty() {
        return Ok(None);
    }
    let side = attempt.repo.compare_status(Status::Staged)?;
    let staged = attempt.loader.files(&side, &selection.paths)?;
    let mut own = divide_all(authorship, attempt.root, staged)?;
    own.retain(|file| {
        file.patches
            .iter()
            .any(|patch| matches!(patch.age, Age::Later | Age::Both(_)))
    });
    if own.is_empty() {
        return Ok(None);
    }
    let names = some_of(own.iter().map(|file| &file.change.path));
    Ok(Some(format!(
        "Staged changes stay until they are unstaged: {names}."
    )))
}

fn check_not_overwritten<'a>(reversals: impl Iterator<Item = &'a Reversal>) -> Result<()> {
    let mut places = Vec::new();
    for reversal in reversals {
        if let Some(index) = reversal.overwritten {
            let has_lines = matches!(reversal.before, Reversed::Lines { .. });
            places.push(place(&reversal.path, if has_lines { index + 1 } else { 0 }));
        }
    }
    if places.is_empty() {
        return Ok(());
    }
    Err(ErrorKind::Conflict.error(
        format!("Another hand has changed this conversation's lines since: {}.", some_of(places.iter())),
        message!("Nothing was changed. Select the other changes by `paths` or `ids`, and edit these by hand."),
    ))
}

/// Refuses to remove another hand's moved lines unless they also come back where they were.
fn check_moved_lines_return(files: &[FilePatches], reversals: &[Reversal]) -> Result<()> {
    let files_by_path = by_path(files);
    let all_return = |source: &RelPath| {
        let Some(file) = files_by_path.get(source) else {
            return false;
        };
        let only_removes = |patch: &Patch| {
            file.change
                .hunk(patch.part)
                .is_some_and(|hunk| hunk.old.is_empty())
        };
        file.patches.iter().all(|patch| {
            patch.is_wholly_chosen() || only_removes(patch) || patch.part == PatchPart::Mode
        })
    };
    for (file, reversal) in files.iter().zip(reversals) {
        let is_removed = |line: usize| {
            file.patches.iter().any(|patch| {
                let hunk = file.change.hunk(patch.part);
                patch.is_chosen()
                    && patch.part != PatchPart::Mode
                    && hunk.is_none_or(|hunk| hunk.new.contains(&line))
            })
        };
        let sources: HashSet<_> = reversal.moved_in.iter().map(|(_, source)| source).collect();
        for source in sources.into_iter().filter(|source| !all_return(source)) {
            if reversal
                .moved_in
                .iter()
                .any(|(line, from)| from == source && is_removed(*line))
            {
                return Err(ErrorKind::Conflict.error(
                    format!("{} has the only copy of earlier work that was moved there from {source}.", reversal.path),
                    format!("Nothing was changed. Select all of {source} too, so that the work goes back."),
                ));
            }
        }
    }
    Ok(())
}

/// A file may be an ignored or denied one under another name, of which no copy is kept.
fn check_no_unrecorded_file_is_deleted(
    attempt: &Attempt,
    authorship: &Authorship,
    files: &[FilePatches],
    selection: &Selection,
) -> Result<()> {
    let mut deleted = Vec::new();
    let mut arrivals = Vec::new();
    for file in taken_unnamed(files, selection) {
        if file.change.old.is_none() {
            deleted.push(&file.change.path);
        }
        if authorship.arrivals.contains(&file.change.path) {
            arrivals.push(&file.change.path);
        }
    }
    let last_copies = authorship.last_copies();
    if let Some(copy) = deleted.iter().find(|path| last_copies.contains(**path)) {
        return Err(only_copy(format!(
            "{copy} is the only copy of another hand's file, which has since been removed."
        )));
    }
    let mut gone = authorship.names_only();
    gone.retain(|path| !attempt.root.has(path));
    gone.sort();
    gone.dedup();
    if deleted.is_empty() || gone.is_empty() {
        return check_no_arrivals(&arrivals);
    }
    Err(only_copy(format!(
        "{} was recorded by name only and is gone, so these new files may be its only copy: {}.",
        some_of(gone.iter()),
        some_of(deleted.iter())
    )))
}

/// The same guard for a discard without `since`, which is meant to remove new files. So it spares only those that a
/// recorded `mv` brought here.
pub(super) fn check_no_moved_file_is_lost(
    attempt: &Attempt,
    files: &[FilePatches],
    selection: &Selection,
) -> Result<()> {
    let unnamed = taken_unnamed(files, selection);
    let Some(caller) = attempt.workspace.conversation() else {
        return Ok(());
    };
    if unnamed.is_empty() || !is_recorded(attempt.workspace) {
        return Ok(());
    }
    let mut authorship = Authorship::read(attempt.workspace)?;
    let brought_in = authorship.brought_in_by(caller);
    let mut paths: Vec<_> = unnamed.iter().map(|file| &file.change.path).collect();
    paths.retain(|path| brought_in.contains(*path) && authorship.arrivals.contains(*path));
    check_no_arrivals(&paths)
}

/// The files that a selection takes whole, by a folder or by `since` and not by their own path or ID.
fn taken_unnamed<'a>(files: &'a [FilePatches], selection: &Selection) -> Vec<&'a FilePatches> {
    let mut taken = Vec::new();
    for file in files {
        let mut patches = file.patches.iter();
        let is_named = selection.paths.contains(&file.change.path)
            || patches.any(|patch| since::names(selection, patch));
        if !is_named && is_wholly_chosen(file) {
            taken.push(file);
        }
    }
    taken
}

fn check_no_arrivals(arrivals: &[&RelPath]) -> Result<()> {
    if arrivals.is_empty() {
        return Ok(());
    }
    Err(only_copy(format!(
        "These files may have been moved here from an ignored folder or from outside, and be the only copy: {}.",
        some_of(arrivals.iter())
    )))
}

fn only_copy(message: String) -> Error {
    let hint = message!("Nothing was changed. To discard such a file, name it in `paths`.");
    ErrorKind::Conflict.error(message, hint)
}
