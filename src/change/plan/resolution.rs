//! Matches a caller's resolutions with conflicts, and works out what each file becomes.

use std::collections::HashMap;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::list::conflicts::{ConflictKind, ConflictedFile};
use crate::patch::{
    Id, MarkedRegion, MarkedText, MergeSide, Text, TreeEntry, adds_markers, without_ending,
};

const BOM: &str = "\u{feff}";

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Choice {
    Side(MergeSide),
    /// The current side's lines, and then the incoming side's.
    Both,
    /// The file as it was edited.
    WorkTree,
    Text(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ConflictRef {
    /// An ID, or its beginning.
    Id(String),
    /// A file or a folder.
    Path(RelPath),
}

#[derive(Clone)]
pub(crate) struct Resolution {
    pub of: ConflictRef,
    pub choice: Choice,
}

/// The resolutions of one call, and which of them have met their conflict.
pub(crate) struct Resolutions<'a> {
    by_target: HashMap<&'a ConflictRef, (&'a Choice, bool)>,
    given: &'a [Resolution],
}

/// What was chosen for one file: for all of it, and for each of its conflicts.
pub(crate) struct Chosen<'a> {
    pub whole: Option<&'a Choice>,
    pub regions: Vec<Option<&'a Choice>>,
}

impl<'a> Resolutions<'a> {
    pub fn new(given: &'a [Resolution]) -> Result<Self> {
        let mut by_target = HashMap::new();
        for Resolution { of, choice } in given {
            if by_target
                .insert(of, (choice, false))
                .is_some_and(|(other, _)| other != choice)
            {
                return Err(Error::invalid(
                    format!("There are two different resolutions for {of}."),
                    "Give one.",
                ));
            }
        }
        Ok(Self { by_target, given })
    }

    fn take(&mut self, mut names: impl Iterator<Item = ConflictRef>) -> Option<&'a Choice> {
        names.find_map(|name| {
            let (choice, is_used) = self.by_target.get_mut(&name)?;
            *is_used = true;
            Some(*choice)
        })
    }

    fn of_id(&mut self, id: &Id) -> Option<&'a Choice> {
        let id = id.as_str();
        self.take(
            (1..=id.len())
                .rev()
                .map(|digits| ConflictRef::Id(id[..digits].to_owned())),
        )
    }

    /// An ID counts before a path, and a file's path before its folder's.
    pub fn choose(&mut self, file: &ConflictedFile, by_path: bool) -> Chosen<'a> {
        let own = file
            .members
            .iter()
            .map(|member| member.path.clone())
            .chain(file.displaced_from.clone());
        let paths = own
            .chain(file.path.and_folders().skip(1))
            .chain([RelPath::default()])
            .filter(|_| by_path);
        let of_path = self.take(paths.map(ConflictRef::Path));
        // A folder's side does not undo the work on a file that is ready.
        let is_named = self
            .by_target
            .contains_key(&ConflictRef::Path(file.path.clone()));
        let of_path = of_path.map(|choice| {
            if file.is_ready && !is_named {
                &Choice::WorkTree
            } else {
                choice
            }
        });
        Chosen {
            whole: self.of_id(&file.id).or(of_path),
            regions: file.region_ids.iter().map(|id| self.of_id(id)).collect(),
        }
    }

    /// Those that met no conflict.
    pub fn unused(&self) -> Vec<&'a ConflictRef> {
        let targets = self.given.iter().map(|resolution| &resolution.of);
        targets.filter(|of| !self.by_target[of].1).collect()
    }
}

impl std::fmt::Display for ConflictRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Id(id) => write!(f, "the ID {id}"),
            Self::Path(path) => write!(f, "the path {:?}", path.to_argument()),
        }
    }
}

/// What a path is to hold.
pub(crate) enum Resolved {
    Entry(Option<TreeEntry>),
    /// These bytes, with the mode of that side if one is named.
    Text(Vec<u8>, Option<MergeSide>),
    /// What git's merge, or an edit since, has left there.
    AsItIs,
    /// This file, with any markers in it settled for that side.
    Unmarked(TreeEntry, MergeSide),
}

pub(crate) struct Settlement {
    pub changes: Vec<(RelPath, Resolved)>,
    pub settled: Vec<Id>,
    /// Whether the file has no conflict left.
    pub is_complete: bool,
}

/// What the file becomes; none if nothing was chosen. A conflict with no choice keeps its markers.
pub(crate) fn settle(file: &ConflictedFile, chosen: &Chosen) -> Result<Option<Settlement>> {
    let path = &file.path;
    let complete = |changes| {
        Ok(Some(Settlement {
            changes,
            settled: file.ids().to_vec(),
            is_complete: true,
        }))
    };
    if chosen.regions.contains(&Some(&Choice::WorkTree)) {
        return Err(Error::invalid(
            "`worktree` takes a whole file.",
            format!("Give it with the path {path}."),
        ));
    }
    let Some(text) = &file.text else {
        return chosen
            .whole
            .map_or(Ok(None), |choice| complete(whole_file(file, choice)?));
    };
    let first_marker = text
        .regions
        .first()
        .map(|region| region.lines.start)
        .or(text.stray);
    match (chosen.whole, first_marker) {
        (Some(Choice::WorkTree), None) => return complete(vec![(path.clone(), Resolved::AsItIs)]),
        (Some(Choice::WorkTree), Some(line)) => {
            let message = format!("{path} still has a conflict marker, on line {}.", line + 1);
            return Err(
                ErrorKind::Conflict.error(message, "Edit the markers away, or take a side.")
            );
        }
        (Some(_), _) if text.regions.is_empty() => {
            let message =
                format!("{path} was edited, and has no whole conflict left to choose in.");
            return Err(
                ErrorKind::Conflict.error(message, "Take `worktree` once it has no markers.")
            );
        }
        (Some(Choice::Text(given)), _) => check_is_one_conflict(path, text, given)?,
        _ => {}
    }
    let choices: Vec<_> = chosen
        .regions
        .iter()
        .map(|choice| choice.or(chosen.whole))
        .collect();
    if choices.iter().all(Option::is_none) {
        return Ok(None);
    }
    let lines = text.regions.iter().zip(&choices);
    let lines = lines.map(|(region, choice)| {
        choice
            .map(|choice| lines_for(path, text, region, choice))
            .transpose()
    });
    let lines = lines.collect::<Result<Vec<_>>>()?;
    let (merged, _) = text.replaced(|index| lines[index].as_deref());
    // Where the sides added the file with two modes, the side that wins everywhere brings its own.
    let all_incoming = choices
        .iter()
        .all(|choice| *choice == Some(&Choice::Side(MergeSide::Incoming)));
    let mode_of = (file.kind == ConflictKind::Added && all_incoming).then_some(MergeSide::Incoming);
    let settled = file
        .region_ids
        .iter()
        .zip(&choices)
        .filter(|(_, choice)| choice.is_some());
    Ok(Some(Settlement {
        changes: vec![(
            path.clone(),
            Resolved::Text(merged.bytes().to_vec(), mode_of),
        )],
        settled: settled.map(|(id, _)| id.clone()).collect(),
        is_complete: choices.iter().all(Option::is_some) && text.stray.is_none(),
    }))
}

/// With a path, `text` could be meant for the whole file.
fn check_is_one_conflict(path: &RelPath, text: &MarkedText, given: &str) -> Result<()> {
    let above = text.text.slice(0..text.regions[0].lines.start);
    let repeats_above = !above.trim().is_empty()
        && given
            .as_bytes()
            .lines()
            .take(above.lines().count())
            .eq(above.lines());
    if text.regions.len() == 1 && !repeats_above {
        return Ok(());
    }
    Err(Error::invalid(
        format!("`text` replaces the lines of one conflict, not all of {path}."),
        "Give it with that conflict's `id`.",
    ))
}

fn lines_for(
    path: &RelPath,
    text: &MarkedText,
    region: &MarkedRegion,
    choice: &Choice,
) -> Result<Arc<Text>> {
    let [_, current, incoming] = &region.sides;
    let given = match choice {
        Choice::Side(side) => return Ok(Arc::clone(&region.sides[*side as usize])),
        Choice::Text(given) => given,
        Choice::Both | Choice::WorkTree => {
            let has_bom = current.bytes().starts_with_str(BOM);
            let second = incoming
                .bytes()
                .strip_prefix(BOM.as_bytes())
                .filter(|_| has_bom);
            let (mut both, second) = (
                Text::clone(current),
                Text::new(second.unwrap_or(incoming.bytes())),
            );
            both.extend(&second, 0..second.len());
            return Ok(Arc::new(both));
        }
    };
    let is_open = |side: &Text| side.bytes().last().is_some_and(|byte| *byte != b'\n');
    let keeps_bom =
        current.bytes().starts_with_str(BOM) && !given.starts_with(BOM) && !given.is_empty();
    let given = [if keeps_bom { BOM } else { "" }, given].concat();
    // Git ends its markers as the file ends its lines.
    let mut bytes = in_style_of(path, &text.text, region.lines.start, &given)?;
    if is_open(current) && is_open(incoming) && !given.ends_with('\n') {
        bytes.truncate(without_ending(&bytes).len());
    }
    Ok(Arc::new(Text::new(bytes)))
}

/// A caller's lines with the ending that `model` has at a line.
fn in_style_of(path: &RelPath, model: &Text, line: usize, given: &str) -> Result<Vec<u8>> {
    if !given.is_ascii() && !model.bytes().is_utf8() {
        let message = format!("{path} is not UTF-8, so `text` would mix two encodings in it.");
        return Err(ErrorKind::Unsupported.error(message, "Take a side, or keep `text` to ASCII."));
    }
    if adds_markers(given.as_bytes(), [b"", b""]) {
        let message = format!("The `text` for {path} has conflict markers.");
        return Err(Error::invalid(
            message,
            "Give only the lines that are to stay.",
        ));
    }
    let ending = model.ending_near(line).unwrap_or(b"\n");
    Ok(given
        .as_bytes()
        .lines()
        .flat_map(|line| [line, ending])
        .flatten()
        .copied()
        .collect())
}

/// A choice for a conflict that has no markers: each of the file's names gets what that side has.
fn whole_file(file: &ConflictedFile, choice: &Choice) -> Result<Vec<(RelPath, Resolved)>> {
    let members = file.members.iter();
    match (choice, &file.survivor) {
        (Choice::Side(side), _) => {
            if file.stage(MergeSide::Current).is_some() && file.kind == ConflictKind::Text {
                let message = format!(
                    "{} is gone from the work tree, with what had merged in it.",
                    file.path
                );
                return Err(
                    ErrorKind::Conflict.error(message, "Take `worktree` to delete it, or abort.")
                );
            }
            let mut changes: HashMap<_, _> = members
                .map(|member| (&member.path, Resolved::Entry(None)))
                .collect();
            for member in &file.members {
                let Some(entry) = member.stages[*side as usize].clone() else {
                    continue;
                };
                let resolved = match file.members.len() {
                    // Git has merged the content too, and put that under both new names.
                    3 if entry.mode.is_regular() => Resolved::Unmarked(entry, *side),
                    _ => Resolved::Entry(Some(entry)),
                };
                changes.insert(
                    file.displaced_from.as_ref().unwrap_or(&member.path),
                    resolved,
                );
            }
            Ok(changes
                .into_iter()
                .map(|(path, resolved)| (path.clone(), resolved))
                .collect())
        }
        (Choice::WorkTree, _) => Ok(members
            .map(|member| (member.path.clone(), Resolved::AsItIs))
            .collect()),
        (Choice::Both, _) if file.members.len() == 3 => {
            let sides = [MergeSide::Current, MergeSide::Incoming];
            let both = members.map(|member| {
                let own = sides
                    .iter()
                    .find_map(|side| Some((member.stages[*side as usize].clone()?, *side)));
                let resolved = own.map_or(Resolved::Entry(None), |(entry, side)| {
                    Resolved::Unmarked(entry, side)
                });
                (member.path.clone(), resolved)
            });
            Ok(both.collect())
        }
        (Choice::Text(given), Some([_, survivor])) => {
            let side = if file.stage(MergeSide::Current).is_some() {
                MergeSide::Current
            } else {
                MergeSide::Incoming
            };
            let bytes = in_style_of(&file.path, survivor, 0, given)?;
            Ok(vec![(file.path.clone(), Resolved::Text(bytes, Some(side)))])
        }
        (Choice::Both | Choice::Text(_), _) => Err(Error::invalid(
            format!(
                "The conflict in {} is not one of lines, so neither `both` nor `text` can settle it.",
                file.path
            ),
            "Take `current` or `incoming`.",
        )),
    }
}

/// The bytes for [`Resolved::Unmarked`].
pub(crate) fn unmarked(bytes: Vec<u8>, side: MergeSide) -> Vec<u8> {
    // Git makes these markers one longer than usual, which tells them from any that the file has of its own.
    if side == MergeSide::Base || !bytes.lines().any(|line| line.starts_with(b"<<<<<<<< ")) {
        return bytes;
    }
    MarkedText::new(Text::new(bytes), Default::default())
        .taking(side)
        .0
        .bytes()
        .to_vec()
}
