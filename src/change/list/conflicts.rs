//! The conflicts of a merge, file by file, each with its kind and its ID.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Objects, Repo, Unmerged};
use crate::patch::{Id, MarkedText, MergeSide, Mode, Oid, Text, TreeEntry};

/// Git merges no larger file by its lines either, as far as a reader could follow.
const MAX_TEXT_BYTES: u64 = 64 << 20;
/// How much of a file git looks at to call it binary.
const BINARY_PROBE: usize = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ConflictKind {
    Text,
    Deleted,
    Added,
    Rename,
    Binary,
    Mode,
    Submodule,
}

/// One unmerged file, under all of its names.
#[derive(Clone)]
pub(crate) struct ConflictedFile {
    /// Names all of its conflicts at once.
    pub id: Id,
    pub path: RelPath,
    pub kind: ConflictKind,
    /// What the two sides did, where lines do not show it.
    pub note: Option<String>,
    /// The first is at `path`.
    pub members: Vec<Unmerged>,
    /// The path that git put the file beside, as `PATH~SIDE`, because the other side has something else there.
    pub displaced_from: Option<RelPath>,
    /// The merged file, where it is text that git merges by lines.
    pub text: Option<MarkedText>,
    /// One for each conflict in `text`.
    pub region_ids: Vec<Id>,
    /// Of a file that one side deleted: its text in the base, and on the other side.
    pub survivor: Option<[Text; 2]>,
    /// Whether it has been edited until no conflict is left.
    pub is_ready: bool,
    /// In a rebase in memory: the change that it is in, and those of its conflicts that have a resolution.
    pub commit: Option<String>,
    pub settled: Vec<Id>,
}

impl ConflictedFile {
    pub fn stage(&self, side: MergeSide) -> Option<&TreeEntry> {
        self.members[0].stages[side as usize].as_ref()
    }

    /// The mode of `side`, or else that of the side which changed it.
    pub fn mode_for(&self, side: Option<MergeSide>) -> Mode {
        let modes = self.members[0].stages.each_ref().map(|entry| {
            entry
                .as_ref()
                .map(|entry| entry.mode)
                .filter(|mode| mode.is_regular())
        });
        let [base, current, incoming] = modes;
        let merged = if current == base {
            incoming.or(current)
        } else {
            current.or(incoming)
        };
        side.and_then(|side| modes[side as usize])
            .or(merged)
            .unwrap_or(Mode::File)
    }

    /// The IDs that a listing gives it.
    pub fn ids(&self) -> &[Id] {
        match self.region_ids.as_slice() {
            [] if self.is_ready => &[],
            [] => std::slice::from_ref(&self.id),
            ids => ids,
        }
    }
}

/// Where the files of a merge are read from.
pub(crate) trait MergedFiles {
    /// A file as it was merged, with any markers, in the form that git stores; none if nothing is there.
    fn read(&mut self, objects: &mut Objects, path: &RelPath) -> Result<Option<Vec<u8>>>;

    /// Whether a folder is at `path`.
    fn has_folder(&mut self, path: &RelPath) -> Result<bool>;

    /// Whether someone may have edited the file since git merged it.
    fn may_be_edited(&mut self, path: &RelPath, is_as_current: bool) -> Result<bool>;
}

/// What tells one merge from another.
pub(crate) struct MergeFacts<'a> {
    pub repo: &'a Repo,
    /// Part of every ID.
    pub scope: &'a [u8],

    /// The commit or tree of each [`MergeSide`], where known.
    pub trees: Option<&'a [Oid; 3]>,
}

pub(crate) fn read(
    facts: &MergeFacts,
    objects: &mut Objects,
    merged: &mut dyn MergedFiles,
    unmerged: Vec<Unmerged>,
) -> Result<Vec<ConflictedFile>> {
    let renames = renames(facts, &unmerged)?;
    let mut files = Vec::new();
    for (members, displaced_from) in group(unmerged, &renames, merged)? {
        facts.repo.control().check()?;
        let path = members[0].path.clone();
        let mut file = ConflictedFile {
            id: Id::of(&[]),
            kind: ConflictKind::Text,
            note: None,
            path,
            members,
            displaced_from,
            text: None,
            region_ids: Vec::new(),
            survivor: None,
            is_ready: false,
            commit: None,
            settled: Vec::new(),
        };
        (file.kind, file.note) = classify(&file, &renames);
        load_text(&mut file, objects, merged)?;
        name_targets(&mut file, objects)?;
        let name = file.displaced_from.as_ref().unwrap_or(&file.path);
        let scope = [facts.scope, b" ", name.as_bytes()].concat();
        let stages: String = file.members[0]
            .stages
            .iter()
            .map(|stage| stage.as_ref().map_or("-", |entry| entry.oid.as_str()))
            .collect();
        file.id = Id::of(&[&scope, stages.as_bytes()]);
        file.region_ids = file.text.iter().flat_map(|text| text.ids(&scope)).collect();
        files.push(file);
    }
    Ok(files)
}

/// For the current and the incoming side, the new name of each file that it renamed.
type Renames = [HashMap<RelPath, RelPath>; 2];

/// Asks git only where a rename could be the cause.
fn renames(facts: &MergeFacts, unmerged: &[Unmerged]) -> Result<Renames> {
    let lacks_a_side = |entry: &Unmerged| entry.stages[0].is_some() && entry.stages.contains(&None);
    let mut renames = Renames::default();
    if let Some([base, sides @ ..]) = facts.trees.filter(|_| unmerged.iter().any(lacks_a_side)) {
        for (side, renames) in sides.iter().zip(&mut renames) {
            let found = facts.repo.renames(&Comparison::Trees {
                old: base.clone(),
                new: side.clone(),
            })?;
            renames.extend(found.into_iter().map(|file| (file.old_path, file.path)));
        }
    }
    Ok(renames)
}

/// Puts together the entries that are one conflict, with the path that one of them was displaced from.
fn group(
    unmerged: Vec<Unmerged>,
    renames: &Renames,
    merged: &mut dyn MergedFiles,
) -> Result<Vec<(Vec<Unmerged>, Option<RelPath>)>> {
    let by_path: HashMap<_, _> = unmerged.iter().map(|entry| (&entry.path, entry)).collect();
    let only = |side: usize| {
        let has_only =
            move |entry: &&Unmerged| (0..3).all(|at| entry.stages[at].is_some() == (at == side));
        unmerged.iter().filter(has_only).collect::<Vec<_>>()
    };
    let (mut groups, [old_names, new_names @ ..]) = (Vec::new(), [0, 1, 2].map(only));
    // A file that the sides renamed differently is unmerged under all three names.
    for old in &old_names {
        let new =
            [0, 1].map(
                |side| match (renames[side].get(&old.path), new_names[side].as_slice()) {
                    (Some(path), _) => by_path
                        .get(path)
                        .copied()
                        .filter(|new| new.stages[2 - side].is_none()),
                    (None, [one]) if old_names.len() == 1 => Some(*one),
                    (None, _) => None,
                },
            );
        if let [Some(current), Some(incoming)] = new {
            groups.push((vec![current, incoming, *old], None));
        }
    }
    let paths_in = |groups: &[(Vec<&Unmerged>, _)]| -> HashSet<RelPath> {
        groups
            .iter()
            .flat_map(|(members, _)| members)
            .map(|entry| entry.path.clone())
            .collect()
    };
    let taken = paths_in(&groups);
    let mut displaced: HashMap<RelPath, Vec<&Unmerged>> = HashMap::new();
    for entry in unmerged.iter().filter(|entry| !taken.contains(&entry.path)) {
        let (folder, name) = entry.path.folder_and_name();
        let is_one_sided = entry.stages[1].is_some() != entry.stages[2].is_some();
        for tilde in name.find_iter("~").filter(|at| *at > 0 && is_one_sided) {
            let origin = RelPath::new(
                &entry.path.as_bytes()[..folder.len() + usize::from(!folder.is_empty()) + tilde],
            );
            let is_twin = |other: &&Unmerged| {
                other.path != entry.path
                    && other
                        .path
                        .as_bytes()
                        .starts_with(&[origin.as_bytes(), b"~"].concat())
            };
            if by_path.contains_key(&origin)
                || merged.has_folder(&origin)?
                || unmerged.iter().any(|other| is_twin(&other))
            {
                displaced.entry(origin).or_default().push(entry);
                break;
            }
        }
    }
    for (origin, mut members) in displaced {
        members.extend(by_path.get(&origin));
        groups.push((members, Some(origin)));
    }
    let taken = paths_in(&groups);
    groups.extend(
        unmerged
            .iter()
            .filter(|entry| !taken.contains(&entry.path))
            .map(|entry| (vec![entry], None)),
    );
    groups.sort_by_key(|(members, _)| &members[0].path);
    Ok(groups
        .into_iter()
        .map(|(members, origin)| (members.into_iter().cloned().collect(), origin))
        .collect())
}

fn classify(file: &ConflictedFile, renames: &Renames) -> (ConflictKind, Option<String>) {
    let [base, current, incoming] = &file.members[0].stages;
    let (keeper, other) = if current.is_some() {
        ("current", "incoming")
    } else {
        ("incoming", "current")
    };
    let what = |entry: &TreeEntry| match entry.mode {
        Mode::Symlink => "a symlink",
        Mode::Submodule => "a submodule",
        _ => "a file",
    };
    let renamed_from = || {
        renames
            .iter()
            .flatten()
            .find(|(_, new)| **new == file.path)
            .map(|(old, _)| old)
    };
    let (kind, note) = match (base, current, incoming) {
        (_, Some(own), _) | (_, _, Some(own)) if file.displaced_from.is_some() => {
            let others = file.members[1..]
                .iter()
                .flat_map(|member| member.stages[1..].iter().flatten());
            let theirs = others.map(what).next().unwrap_or("a folder");
            let origin = file.displaced_from.clone().unwrap_or_default();
            let note = format!(
                "at {origin}, {keeper} has {} and {other} has {theirs}; taking one removes all of the other",
                what(own)
            );
            (ConflictKind::Added, note)
        }
        _ if file.members.len() == 3 => {
            let [current, incoming, old] = [0, 1, 2].map(|member| &file.members[member].path);
            (
                ConflictKind::Rename,
                format!("current renamed {old} to {current}, and incoming to {incoming}"),
            )
        }
        (_, Some(current), Some(incoming)) => {
            let modes = [current.mode, incoming.mode];
            if modes.contains(&Mode::Submodule) {
                let note = format!(
                    "current is at {}, incoming at {}",
                    current.oid.short(),
                    incoming.oid.short()
                );
                (ConflictKind::Submodule, note)
            } else if modes.contains(&Mode::Symlink) {
                (
                    ConflictKind::Binary,
                    format!("current has {}, incoming {}", what(current), what(incoming)),
                )
            } else if base.is_none() && modes[0] != modes[1] {
                let kind = if current.oid == incoming.oid {
                    ConflictKind::Mode
                } else {
                    ConflictKind::Added
                };
                (
                    kind,
                    format!(
                        "current has mode {}, incoming {}",
                        modes[0].octal(),
                        modes[1].octal()
                    ),
                )
            } else {
                return (
                    if base.is_some() {
                        ConflictKind::Text
                    } else {
                        ConflictKind::Added
                    },
                    None,
                );
            }
        }
        (_, None, None) => (
            ConflictKind::Deleted,
            "neither side has it under this name".to_owned(),
        ),
        (Some(_), ..) => match renamed_from() {
            Some(old) => (
                ConflictKind::Rename,
                format!("{other} deleted {old}, and {keeper} renamed it to this"),
            ),
            None => (
                ConflictKind::Deleted,
                format!("{other} deleted it, and {keeper} changed it"),
            ),
        },
        (None, ..) => {
            let note = format!(
                "only {keeper} has it, in a folder that {other} renamed; taking {other} removes it"
            );
            (ConflictKind::Rename, note)
        }
    };
    (kind, Some(note))
}

/// Reads the lines that a listing shows, and tells a file that git does not merge by lines.
fn load_text(
    file: &mut ConflictedFile,
    objects: &mut Objects,
    merged: &mut dyn MergedFiles,
) -> Result<()> {
    let [_, current, incoming] = &file.members[0].stages;
    let has_both = current.is_some() && incoming.is_some();
    let by_lines = matches!(file.kind, ConflictKind::Text | ConflictKind::Added) && has_both;
    if !by_lines && file.kind != ConflictKind::Deleted {
        return Ok(());
    }
    let mut versions = [(); 3].map(|()| Text::default());
    for (version, entry) in versions.iter_mut().zip(&file.members[0].stages) {
        let Some(entry) = entry else { continue };
        let is_small = entry.mode.is_regular() && objects.size(&entry.oid)? <= MAX_TEXT_BYTES;
        let bytes = is_small.then(|| objects.read(&entry.oid)).transpose()?;
        match bytes.filter(|bytes| !bytes[..bytes.len().min(BINARY_PROBE)].contains(&0)) {
            Some(bytes) => *version = Text::new(bytes),
            // A base of another type is merged as if there were none.
            None if by_lines && !entry.mode.is_regular() => {}
            None => {
                file.kind = if by_lines {
                    ConflictKind::Binary
                } else {
                    file.kind
                };
                return Ok(());
            }
        }
    }
    if !by_lines {
        let [base, one, other] = versions;
        file.survivor = (current.is_some() || incoming.is_some())
            .then(|| [base, if current.is_some() { one } else { other }]);
        return Ok(());
    }
    let Some(bytes) = merged.read(objects, &file.path)? else {
        file.note = Some("it is gone from the work tree".to_owned());
        return Ok(());
    };
    let is_as_current = bytes.lines().eq(versions[1].bytes().lines());
    let text = MarkedText::new(Text::new(bytes), versions);
    match (text.regions.is_empty(), text.stray) {
        (true, None) if merged.may_be_edited(&file.path, is_as_current)? => file.is_ready = true,
        (true, None) => {
            file.kind = ConflictKind::Binary;
            file.note = Some("git did not merge it by lines".to_owned());
            return Ok(());
        }
        (_, Some(line)) => {
            file.note = Some(format!(
                "line {} has a marker that belongs to no conflict",
                line + 1
            ))
        }
        (false, None) => {}
    }
    file.text = Some(text);
    Ok(())
}

/// Adds where each side's symlink leads to the note.
fn name_targets(file: &mut ConflictedFile, objects: &mut Objects) -> Result<()> {
    for (side, entry) in ["current", "incoming"]
        .into_iter()
        .zip(&file.members[0].stages[1..])
    {
        if let (Some(link), Some(note)) = (
            entry.as_ref().filter(|entry| entry.mode == Mode::Symlink),
            &mut file.note,
        ) {
            *note += &format!(
                "; {side} leads to {}",
                RelPath::new(objects.read(&link.oid)?)
            );
        }
    }
    Ok(())
}
