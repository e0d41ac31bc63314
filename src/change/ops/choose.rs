//! Marks what selections take of the files' patches, and says why one takes nothing.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bstr::ByteSlice;

use super::session::Attempt;
use super::since::names;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::errors::not_writable;
use crate::change::list::file::{Age, FileChange, FilePatches, PatchPart};
use crate::change::list::sides::Sides;
use crate::change::plan::lookup::find_all;
use crate::change::plan::selection::{self, PatchPlace, SelectedId, Selection};
use crate::git::Mode;
use crate::source::Root;

/// A larger file that git takes for binary is not looked into.
const MAX_SNIFFED_BYTES: u64 = 8 << 20;

/// What a call selects, and from where.
pub(crate) struct SelectionSet<'a> {
    pub sides: Sides,
    pub selections: &'a [&'a Selection],
    /// For each ID of the selections, the files in which it was last listed.
    pub hinted: &'a [Vec<RelPath>],
}

/// Marks each selection's lines with its number, and notes in the outcome what they take.
pub(crate) fn choose(
    attempt: &mut Attempt,
    files: &mut [FilePatches],
    choice: &SelectionSet,
) -> Result<()> {
    let SelectionSet {
        sides,
        selections,
        hinted,
    } = *choice;
    let ids: Vec<_> = selections
        .iter()
        .flat_map(|selection| &selection.ids)
        .collect();
    let places = find_all(files, sides, &ids, hinted)?;
    let mut later_places = &places[..];
    let mut unmatched = Vec::new();
    let mut spared = BTreeMap::new();
    for (number, selection) in selections.iter().enumerate() {
        let own_places = later_places
            .split_off(..selection.ids.len())
            .unwrap_or_default();
        let is_offered = |change: &_| sides.offers(change);
        unmatched.extend(selection::mark(
            files,
            &is_offered,
            (number, selection),
            own_places,
        )?);
        spared.extend(give_back_unnamed(attempt, files, number, selection));
    }
    for path in &unmatched {
        explain_no_patches(attempt, path, sides)?;
    }
    for file in files.iter().filter(|file| file.is_chosen()) {
        spared.remove(&file.change.path);
    }
    for reason in spared.values().collect::<BTreeSet<_>>() {
        let paths = spared.iter().filter(|(_, own)| *own == reason);
        let paths = some_of(Vec::from_iter(paths.map(|(path, _)| path)).into_iter());
        attempt.outcome.warnings.push(reason.warning(&paths));
    }
    check_each_takes_something(attempt, files, choice)?;
    note_taken(attempt, files, &ids, &places);
    warn_of_idle_arguments(attempt, files, selections);
    Ok(())
}

/// Why a selection that covers a file does not take it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spared {
    UntrackedAndDenied,
    /// An agent's work tree below the root. Git would add it as a submodule, which no clone can follow.
    LinkedWorkTree,
    /// It is text, but a regex cannot see its lines, and so cannot keep any out.
    HiddenFromRegex,
}

impl Spared {
    fn of(root: &Root, change: &FileChange, selection: &Selection, is_named: bool) -> Option<Self> {
        if change.is_untracked() && !is_named {
            // A file that is hidden, and not for its own name, has the content of one that is.
            let is_renamed = || !root.hides_content(&change.path);
            if change.denied && (root.is_denied(&change.path) || is_renamed()) {
                return Some(Self::UntrackedAndDenied);
            }
            let is_link = change
                .new
                .as_ref()
                .is_some_and(|new| new.mode == Mode::Submodule);
            if is_link && is_linked_work_tree(root, &change.path) {
                return Some(Self::LinkedWorkTree);
            }
        }
        // An attribute can tell git to treat a text file as binary.
        let is_text = || {
            let is_small = root.raw_size(&change.path) <= MAX_SNIFFED_BYTES;
            is_small && matches!(root.raw(&change.path), Ok(Some(file)) if !file.bytes.contains(&0))
        };
        let is_hidden =
            selection.filter.is_given() && (change.denied || (change.binary && is_text()));
        is_hidden.then_some(Self::HiddenFromRegex)
    }

    fn warning(self, paths: &str) -> String {
        let (reason, way_on) = match self {
            Self::UntrackedAndDenied => ("untracked and on the deny list", "own path"),
            Self::LinkedWorkTree => ("a linked work tree", "own path"),
            Self::HiddenFromRegex => ("the regex sees no lines in it", "ID"),
        };
        format!("Left alone, as {reason}: {paths}. Its {way_on} takes it.")
    }
}

/// Its `.git` is a file that leads into the `worktrees` of some git folder.
fn is_linked_work_tree(root: &Root, folder: &RelPath) -> bool {
    let pointer = root.raw(&folder.join(&RelPath::new(".git")));
    matches!(pointer, Ok(Some(file)) if file.bytes.contains_str("/worktrees/"))
}

/// Unmarks what a selection has merely covered, and takes only by name: the [`Spared`] files, which it returns, and
/// changes whose author is unsure.
fn give_back_unnamed(
    attempt: &Attempt,
    files: &mut [FilePatches],
    number: usize,
    selection: &Selection,
) -> Vec<(RelPath, Spared)> {
    let named: HashSet<_> = selection.paths.iter().collect();
    let mut spared = Vec::new();
    for FilePatches {
        change, patches, ..
    } in files
    {
        if !patches
            .iter()
            .any(|patch| patch.chosen.contains(&Some(number)))
        {
            continue;
        }
        let is_named = named.contains(&change.path);
        let reason = Spared::of(attempt.root, change, selection, is_named);
        for patch in patches {
            let is_unsure = patch.age == Age::Unsure && selection.since.is_some() && !is_named;
            if (reason.is_some() || is_unsure) && !names(selection, patch) {
                for line in &mut patch.chosen {
                    line.take_if(|taker| *taker == number);
                }
            }
        }
        if let Some(reason) = reason {
            spared.push((change.path.clone(), reason));
        }
    }
    spared
}

fn check_each_takes_something(
    attempt: &Attempt,
    files: &[FilePatches],
    choice: &SelectionSet,
) -> Result<()> {
    let mut takers: HashSet<usize> = HashSet::new();
    for patch in files.iter().flat_map(|file| &file.patches) {
        takers.extend(patch.chosen.iter().flatten());
        takers.extend(patch.texts.iter().map(|(number, _)| number));
    }
    let Some(number) = (0..choice.selections.len()).find(|number| !takers.contains(number)) else {
        return Ok(());
    };
    let selection = choice.selections[number];
    let subject = if choice.selections.len() > 1 {
        format!("Entry {} of the plan", number + 1)
    } else {
        "The selection".to_owned()
    };
    let mut message = format!("{subject} has no {}changed line", choice.sides.word());
    if selection.since.is_some() {
        message += " of yours since the checkpoint";
    }
    message += ".";
    for warning in attempt.outcome.warnings.iter() {
        message += " ";
        message += warning;
    }
    let has_patches = files.iter().any(|file| choice.sides.offers(&file.change));
    let hint = if selection.filter.is_given() && has_patches {
        "A regex takes or leaves a line along with its counterpart; `ID:0,2` takes single lines."
            .into()
    } else {
        message!("<git_list_patches> shows what there is to select.")
    };
    Err(Error::invalid(message, hint))
}

/// Puts the chosen patches and their files into the outcome. `places` has the patch of each of `ids`.
fn note_taken(
    attempt: &mut Attempt,
    files: &[FilePatches],
    ids: &[&SelectedId],
    places: &[PatchPlace],
) {
    let mut by_former_id = HashSet::new();
    for (named, (at, index)) in ids.iter().zip(places) {
        if !named.wanted.names(&files[*at].patches[*index].id) {
            by_former_id.insert((*at, *index));
        }
    }
    let outcome = &mut attempt.outcome;
    let mut paths = BTreeSet::new();
    for (at, file) in files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.is_chosen())
    {
        for (index, patch) in file.patches.iter().enumerate() {
            match &patch.unstaged_id {
                _ if !patch.is_chosen() => {}
                Some(former) if by_former_id.contains(&(at, index)) => {
                    outcome.applied.push(former.clone())
                }
                _ => outcome.applied.push(patch.id.clone()),
            }
        }
        let change = &file.change;
        let path = &change.path;
        if attempt.root.is_denied(path) && !paths.contains(path) {
            let warning = format!("{path} is on the deny list, and is part of this write.");
            outcome.warnings.push(warning);
        }
        let is_repository = change
            .new
            .as_ref()
            .is_some_and(|new| new.mode == Mode::Submodule);
        if is_repository && change.old.is_none() && change.is_unstaged() {
            outcome.warnings.push(format!(
                "{path} is another git repository: only a link to its commit is taken, and a clone will not have its files."
            ));
        }
        paths.extend([&change.old_path, path]);
    }
    outcome.paths = paths.into_iter().cloned().collect();
}

/// Warns of a path beside `ids` that was probably meant to be taken whole, and of a regex that could not be tried.
fn warn_of_idle_arguments(attempt: &mut Attempt, files: &[FilePatches], selections: &[&Selection]) {
    let outcome = &mut attempt.outcome;
    let used: HashSet<_> = outcome
        .paths
        .iter()
        .flat_map(RelPath::and_folders)
        .collect();
    let first_ids = selections
        .iter()
        .filter_map(|selection| selection.ids.first());
    let beside_ids: BTreeSet<_> = first_ids.flat_map(|named| &*named.within).collect();
    for path in beside_ids.into_iter().filter(|path| !used.contains(path)) {
        outcome.warnings.push(message!(
            "Nothing of {} was taken: beside `ids`, a path only says where they are.",
            path
        ));
    }
    for file in files
        .iter()
        .filter(|file| file.change.binary || file.change.denied)
    {
        let whole = file
            .patches
            .iter()
            .find(|patch| patch.part == PatchPart::Whole);
        if let Some(number) = whole.and_then(|patch| patch.chosen[0])
            && selections[number].filter.is_given()
        {
            outcome.warnings.push(message!(
                "{} was taken whole: `excluding` sees no lines in it.",
                file.change.path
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
    let mut reason = "";
    if entries.is_empty() {
        if !attempt.root.has(path) {
            return Err(attempt.root.not_found(path));
        }
        attempt.root.check_own_repository(path)?;
        if sides != Sides::Staged
            && attempt
                .repo
                .untracked(std::slice::from_ref(path))?
                .is_empty()
        {
            reason = ": git ignores it";
        }
    }
    let warning = format!("{path} has no {}patch{reason}.", sides.word());
    attempt.outcome.warnings.push(warning);
    Ok(())
}
