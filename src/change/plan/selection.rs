//! What a caller chose, and the marking of it on the patches that are there now.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, argument, message};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, put};
use crate::change::list::file::{Age, FileChange, FilePatches};
use crate::change::list::sides::Sides;
use crate::patch::{LineFilter, PatchRef};

/// The most present patches that a `stale` error shows.
const MAX_SHOWN: usize = 20;

/// One ID of a selection.
#[derive(Clone)]
pub(crate) struct SelectedId {
    pub wanted: PatchRef,
    /// Where the caller says that it is; anywhere, if empty.
    pub within: Arc<[RelPath]>,
    /// Lines to stand in the place of the patch's old ones, on the way to its new ones.
    pub text: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub ids: Vec<SelectedId>,
    /// Files and folders with all their patches.
    pub paths: Vec<RelPath>,
    pub filter: LineFilter,
    /// A checkpoint: only what was changed after it is taken.
    pub since: Option<String>,
    /// Whether the caller gave `since` with no path and no ID.
    pub is_since_alone: bool,
    /// Whether untracked files are left out.
    pub tracked: bool,
}

/// The place of a patch: its file's index, and its own.
pub(crate) type PatchPlace = (usize, usize);

/// Finds patches by their present or their former ID.
pub(crate) struct IdIndex(HashMap<String, Vec<PatchPlace>>);

impl Selection {
    /// Whether it may take some lines of a patch and leave others.
    pub fn takes_lines(&self) -> bool {
        let has_lines = |id: &SelectedId| id.wanted.lines.is_some() || id.text.is_some();
        self.filter.is_given() || self.ids.iter().any(has_lines)
    }

    /// Whether it takes every change to a tracked file, and so all that is staged.
    pub fn is_all_tracked(&self) -> bool {
        self.tracked
            && self.paths.iter().any(RelPath::is_root)
            && !self.filter.is_given()
            && self.since.is_none()
    }
}

impl SelectedId {
    pub fn anywhere(wanted: PatchRef) -> Self {
        Self {
            wanted,
            within: Arc::new([]),
            text: None,
        }
    }

    /// Whether the change is where the caller says that this ID is.
    fn admits(&self, change: &FileChange) -> bool {
        self.within.is_empty()
            || self
                .within
                .iter()
                .any(|folder| change.path.is_within(folder) || change.old_path.is_within(folder))
    }
}

impl IdIndex {
    pub fn new(files: &[FilePatches], selectable: &dyn Fn(&FileChange) -> bool) -> Self {
        let mut places: HashMap<String, Vec<PatchPlace>> = HashMap::new();
        for (at, file) in files
            .iter()
            .enumerate()
            .filter(|(_, file)| selectable(&file.change))
        {
            for (index, patch) in file.patches.iter().enumerate() {
                for id in patch.unstaged_id.iter().chain([&patch.id]) {
                    places
                        .entry(PatchRef::key(id.as_str()).to_owned())
                        .or_default()
                        .push((at, index));
                }
            }
        }
        Self(places)
    }

    pub fn find(&self, files: &[FilePatches], named: &SelectedId) -> Result<Option<PatchPlace>> {
        let mut found = self
            .0
            .get(PatchRef::key(&named.wanted.prefix))
            .cloned()
            .unwrap_or_default();
        found.retain(|(at, index)| {
            let (change, patch) = (&files[*at].change, &files[*at].patches[*index]);
            patch
                .unstaged_id
                .iter()
                .chain([&patch.id])
                .any(|id| named.wanted.names(id))
                && named.admits(change)
        });
        // An edit that was staged and then made again has its old ID twice, and the listed patch is the one meant.
        if found
            .iter()
            .any(|(at, index)| named.wanted.names(&files[*at].patches[*index].id))
        {
            found.retain(|(at, index)| named.wanted.names(&files[*at].patches[*index].id));
        }
        found.dedup();
        if found.len() > 1 {
            let message = format!("{} begins {} IDs.", named.wanted.prefix, found.len());
            return Err(Error::invalid(message, "Give all 12 digits."));
        }
        Ok(found.pop())
    }
}

/// Marks what one selection takes, as `number`. `places` has the patch of each of its IDs. Lines that an earlier
/// selection took are left to it, and naming them outright is an error. Gives the paths that have no patches.
pub(crate) fn mark(
    files: &mut [FilePatches],
    selectable: &dyn Fn(&FileChange) -> bool,
    (number, selection): (usize, &Selection),
    places: &[PatchPlace],
) -> Result<Vec<RelPath>> {
    for (named, place) in selection.ids.iter().zip(places) {
        let (file, prefix) = (&mut files[place.0], &named.wanted.prefix);
        if let Some(text) = &named.text {
            let patch = &mut file.patches[place.1];
            if patch.chosen.iter().any(Option::is_some) || patch.has_text_in(number) {
                let message = format!("{prefix} is taken before its text, or along with it.");
                return Err(Error::invalid(
                    message,
                    "Give the text first, and the ID in a later entry.",
                ));
            }
            patch.texts.push((number, text.clone()));
            continue;
        }
        let patch = &file.patches[place.1];
        if patch.has_text_in(number) || (!patch.texts.is_empty() && named.wanted.lines.is_some()) {
            return Err(Error::invalid(
                format!("{prefix} has a text, so only a later entry can take it, and only whole."),
                "Give another text instead.",
            ));
        }
        let mask = match &named.wanted.lines {
            None => vec![true; patch.chosen.len()],
            Some(_) if file.lines(patch).is_none() => {
                return Err(Error::invalid(
                    format!("{prefix} has no lines to choose from."),
                    "Give its ID alone.",
                ));
            }
            Some(lines) => lines.mask(patch.chosen.len()).map_err(|index| {
                let hint = format!("Its lines are [0] to [{}].", patch.chosen.len() - 1);
                Error::invalid(format!("{prefix} has no line [{index}]."), hint)
            })?,
        };
        let (asked, taken) = take(file, place.1, mask, number, selection);
        if asked > taken && (taken == 0 || named.wanted.lines.is_some()) {
            return Err(Error::invalid(
                format!("{prefix} is in two entries of the plan."),
                "Name each line once.",
            ));
        }
    }
    if selection.paths.is_empty() {
        return Ok(Vec::new());
    }
    let (wanted, mut unmatched) = (
        PathSet::new(&selection.paths),
        selection.paths.iter().collect::<BTreeSet<_>>(),
    );
    for file in files.iter_mut().filter(|file| selectable(&file.change)) {
        if wanted.has(&file.change.path) || wanted.has(&file.change.old_path) {
            file.change
                .path
                .and_folders()
                .chain(file.change.old_path.and_folders())
                .for_each(|path| _ = unmatched.remove(&path));
            for index in 0..file.patches.len() {
                take(
                    file,
                    index,
                    vec![true; file.patches[index].chosen.len()],
                    number,
                    selection,
                );
            }
        }
    }
    Ok(unmatched.into_iter().cloned().collect())
}

/// Gives how many lines were asked for, and how many of those are now this selection's.
fn take(
    file: &mut FilePatches,
    index: usize,
    mut mask: Vec<bool>,
    number: usize,
    Selection {
        filter,
        since,
        tracked,
        ..
    }: &Selection,
) -> (usize, usize) {
    let patch = &file.patches[index];
    // What is left after a text has other lines than those that a filter would see.
    let waits = patch.has_text_in(number) || (!patch.texts.is_empty() && filter.is_given());
    let is_untracked =
        file.change.is_unstaged() && file.change.old.is_none() && !file.change.intent_to_add;
    if waits || (*tracked && is_untracked) || (since.is_some() && patch.age == Age::Earlier) {
        return (0, 0);
    }
    match file.lines(&file.patches[index]) {
        _ if !filter.is_given() => {}
        Some((diff, hunk)) => filter.narrow(diff, file.readable().unwrap_or(diff), hunk, &mut mask),
        None => mask.fill(filter.matching.is_none()),
    }
    let asked = file.patches[index]
        .chosen
        .iter_mut()
        .zip(mask)
        .filter(|(_, asked)| *asked);
    asked.fold((0, 0), |(asked, taken), (line, _)| {
        (
            asked + 1,
            taken + usize::from(*line.get_or_insert(number) == number),
        )
    })
}

/// For IDs that were not found: a line on each that does name a patch, on another side or in another file.
pub(crate) fn whereabouts(files: &[FilePatches], missing: &[&SelectedId]) -> String {
    let (finder, mut lines) = (IdIndex::new(files, &|_| true), String::new());
    for named in missing.iter().take(MAX_SHOWN) {
        let anywhere = SelectedId::anywhere(named.wanted.clone());
        let Ok(Some((at, _))) = finder.find(files, &anywhere) else {
            continue;
        };
        let (change, id) = (&files[at].change, &named.wanted.prefix);
        if !named.admits(change) {
            let path = &change.path;
            put!(lines, "{id} is in {path}, not in the path given for it.");
        } else if change.is_staged() {
            put!(lines, "{id} is staged.");
        } else {
            put!(lines, "{id} is not staged.");
        }
    }
    lines
}

/// The error for IDs that all name patches, but in other files than the paths given beside them.
pub(crate) fn misplaced(files: &[FilePatches], missing: &[&SelectedId]) -> Option<Error> {
    let finder = IdIndex::new(files, &|_| true);
    for named in missing {
        let anywhere = SelectedId::anywhere(named.wanted.clone());
        let (at, _) = finder.find(files, &anywhere).ok()??;
        if named.admits(&files[at].change) {
            return None;
        }
    }
    Some(ErrorKind::Stale.error(
        whereabouts(files, missing).trim_end(),
        "Nothing was changed. Beside IDs, paths only say where the IDs are. To take another file too, give its IDs.",
    ))
}

/// The error for IDs that name nothing. `files` are those that they were last seen in.
pub(crate) fn stale<'a>(
    ids: &[&str],
    sides: Sides,
    notes: &str,
    files: impl Iterator<Item = &'a FilePatches>,
) -> Error {
    let mut message = format!(
        "No {}patch has the ID {}.\n{notes}",
        sides.word(),
        ids.join(", ")
    );
    let mut room = MAX_SHOWN;
    for file in files {
        if room == 0 {
            break;
        }
        let side = if file.change.is_staged() {
            "staged "
        } else {
            ""
        };
        let shown = room.min(file.patches.len());
        let first = if shown < file.patches.len() {
            format!(", the first {shown}")
        } else {
            String::new()
        };
        put!(
            message,
            "{} now has {}{first}:",
            file.change.path,
            count(file.patches.len(), &format!("{side}patch"))
        );
        for patch in &file.patches[..shown] {
            let Some((diff, hunk)) = file.lines(patch) else {
                put!(
                    message,
                    "{} {}",
                    patch.id,
                    file.change.kind(patch.part).name()
                );
                continue;
            };
            let (sign, skipped) = if hunk.new.is_empty() {
                ('-', 0)
            } else {
                ('+', hunk.old.len())
            };
            let line = diff
                .lines(hunk)
                .skip(skipped)
                .map(<[u8]>::trim_ascii)
                .find(|line| !line.is_empty());
            let line = line.unwrap_or_default().to_str_lossy();
            put!(
                message,
                "{} L{} {sign}{}",
                patch.id,
                hunk.header_starts().1,
                clip(&line, 60)
            );
        }
        room -= shown;
    }
    let how = match sides {
        Sides::Staged => message!(", with {},", argument("status").set_to("staged")),
        Sides::Commits => message!(", with `revision`,"),
        Sides::Unstaged | Sides::Either => Message::default(),
    };
    let hint = message!(
        "Nothing was changed. Run <git_list_patches> again{} for the present IDs.",
        how
    );
    ErrorKind::Stale.error(message.trim_end(), hint)
}
