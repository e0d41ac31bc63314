//! Puts together the unmerged paths that are one conflict, and says what the two sides did where lines cannot show it.

use std::collections::{BTreeMap, HashMap, HashSet};

use bstr::ByteSlice;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::Unmerged;
use crate::patch::{Merge, MergeSide, Mode, TreeEntry};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ConflictKind {
    Text,
    Deleted,
    Added,
    Rename,
    /// Git did not merge it by lines that a reader could choose among.
    Binary,
    Mode,
    Submodule,
}

/// How the unmerged paths of one conflict belong together.
#[derive(Clone)]
pub(crate) enum ConflictShape {
    OnePath,
    /// The sides renamed a file differently, and it is unmerged under its name in each version.
    RenamedApart(Merge<RelPath>),
    /// The sides have different types of thing at `origin`, so git put one or both beside it, as `origin~SIDE`.
    Displaced {
        origin: RelPath,
    },
}

pub(super) struct ConflictGroup {
    pub shape: ConflictShape,
    /// Never empty. The first names the conflict.
    pub members: Vec<Unmerged>,
}

/// For each side, the new name of each file that it renamed. The base's is empty.
pub(super) type Renames = Merge<HashMap<RelPath, RelPath>>;

/// The unmerged paths that no group has taken yet.
type Ungrouped = BTreeMap<RelPath, Unmerged>;

/// `has_folder` says whether the merge left a folder at a path.
pub(super) fn group(
    unmerged: Vec<Unmerged>,
    renames: &Renames,
    mut has_folder: impl FnMut(&RelPath) -> Result<bool>,
) -> Result<Vec<ConflictGroup>> {
    let mut rest: Ungrouped = unmerged
        .into_iter()
        .map(|entry| (entry.path.clone(), entry))
        .collect();
    let mut groups = Vec::new();
    for names in renamed_apart(&rest, renames) {
        let in_order = [&names.current, &names.incoming, &names.base];
        groups.push(ConflictGroup {
            members: in_order
                .into_iter()
                .filter_map(|path| rest.remove(path))
                .collect(),
            shape: ConflictShape::RenamedApart(names),
        });
    }
    let mut displaced = BTreeMap::<RelPath, Vec<RelPath>>::new();
    for entry in rest.values() {
        if let Some(origin) = displaced_from(entry, &rest, &mut has_folder)? {
            displaced
                .entry(origin)
                .or_default()
                .push(entry.path.clone());
        }
    }
    for (origin, paths) in displaced {
        let members: Vec<_> = paths
            .iter()
            .chain([&origin])
            .filter_map(|path| rest.remove(path))
            .collect();
        if !members.is_empty() {
            groups.push(ConflictGroup {
                members,
                shape: ConflictShape::Displaced { origin },
            });
        }
    }
    for entry in rest.into_values() {
        groups.push(ConflictGroup {
            shape: ConflictShape::OnePath,
            members: vec![entry],
        });
    }
    groups.sort_by(|a, b| a.members[0].path.cmp(&b.members[0].path));
    Ok(groups)
}

/// The names of each file that the sides renamed differently. Each name has the stage of its own version alone.
fn renamed_apart(unmerged: &Ungrouped, renames: &Renames) -> Vec<Merge<RelPath>> {
    let only_in: Merge<HashSet<&RelPath>> = Merge::from_fn(|side| {
        let entries = unmerged.values().filter(|entry| {
            entry.stages[side].is_some() && entry.stages.iter().flatten().count() == 1
        });
        entries.map(|entry| &entry.path).collect()
    });
    let new_name = |old: &RelPath, side: MergeSide| match renames[side].get(old) {
        Some(new) => only_in[side].get(new).copied(),
        // Where the renames are not known, as during `am`, one old name and one new name still belong together.
        None if only_in.base.len() == 1 && only_in[side].len() == 1 => {
            only_in[side].iter().next().copied()
        }
        None => None,
    };
    let mut found = Vec::new();
    for &old in &only_in.base {
        if let Some(current) = new_name(old, MergeSide::Current)
            && let Some(incoming) = new_name(old, MergeSide::Incoming)
        {
            found.push(
                Merge {
                    base: old,
                    current,
                    incoming,
                }
                .map(RelPath::clone),
            );
        }
    }
    found
}

/// The path that git moved `entry` away from, by adding `~SIDE` to its name.
fn displaced_from(
    entry: &Unmerged,
    unmerged: &Ungrouped,
    has_folder: &mut impl FnMut(&RelPath) -> Result<bool>,
) -> Result<Option<RelPath>> {
    if entry.stages.current.is_some() == entry.stages.incoming.is_some() {
        return Ok(None);
    }
    let path = entry.path.as_bytes();
    let (_, name) = entry.path.folder_and_name();
    for tilde in name.find_iter("~").filter(|at| *at > 0) {
        let with_tilde = &path[..=path.len() - name.len() + tilde];
        let origin = RelPath::new(&with_tilde[..with_tilde.len() - 1]);
        let beside = unmerged
            .range(RelPath::new(with_tilde)..)
            .take_while(|(other, _)| other.as_bytes().starts_with(with_tilde));
        if unmerged.contains_key(&origin) || beside.take(2).count() == 2 || has_folder(&origin)? {
            return Ok(Some(origin));
        }
    }
    Ok(None)
}

impl ConflictGroup {
    /// The kind of conflict as far as the entries tell it, and a note on what the sides did. `renamed_from` is the file's
    /// name in the base, if a side renamed it.
    pub fn classify(&self, renamed_from: Option<&RelPath>) -> (ConflictKind, Option<String>) {
        let Merge {
            base,
            current,
            incoming,
        } = &self.members[0].stages;
        let (keeper, other) = if current.is_some() {
            ("current", "incoming")
        } else {
            ("incoming", "current")
        };
        let (kind, note) = match (&self.shape, current.as_ref().or(incoming.as_ref())) {
            (_, None) => (
                ConflictKind::Deleted,
                "neither side has it under this name".to_owned(),
            ),
            (
                ConflictShape::RenamedApart(Merge {
                    base,
                    current,
                    incoming,
                }),
                _,
            ) => (
                ConflictKind::Rename,
                format!("current renamed {base} to {current}, and incoming to {incoming}"),
            ),
            (ConflictShape::Displaced { origin }, Some(own)) => {
                let mut others = self.members[1..].iter().filter_map(|member| {
                    member
                        .stages
                        .current
                        .as_ref()
                        .or(member.stages.incoming.as_ref())
                });
                let theirs = others.next().map_or("a folder", type_of);
                let own = type_of(own);
                (
                    ConflictKind::Added,
                    format!(
                        "at {origin}, {keeper} has {own} and {other} has {theirs}; taking one removes all of the other"
                    ),
                )
            }
            (ConflictShape::OnePath, _) => match (current, incoming, renamed_from) {
                (Some(current), Some(incoming), _) => {
                    return classify_two_entries(base.is_some(), current, incoming);
                }
                _ if base.is_none() => (
                    ConflictKind::Rename,
                    format!(
                        "only {keeper} has it, in a folder that {other} renamed; taking {other} removes it"
                    ),
                ),
                (.., Some(old)) => (
                    ConflictKind::Rename,
                    format!("{other} deleted {old}, and {keeper} renamed it to this"),
                ),
                (.., None) => (
                    ConflictKind::Deleted,
                    format!("{other} deleted it, and {keeper} changed it"),
                ),
            },
        };
        (kind, Some(note))
    }
}

/// The same for a path that both sides have.
fn classify_two_entries(
    has_base: bool,
    current: &TreeEntry,
    incoming: &TreeEntry,
) -> (ConflictKind, Option<String>) {
    let either_is = |mode: Mode| current.mode == mode || incoming.mode == mode;
    if either_is(Mode::Submodule) {
        let note = format!(
            "current is at {}, incoming at {}",
            current.oid.short(),
            incoming.oid.short()
        );
        return (ConflictKind::Submodule, Some(note));
    }
    if either_is(Mode::Symlink) {
        let note = format!(
            "current has {}, incoming {}",
            type_of(current),
            type_of(incoming)
        );
        return (ConflictKind::Binary, Some(note));
    }
    if has_base {
        return (ConflictKind::Text, None);
    }
    if current.mode == incoming.mode {
        return (ConflictKind::Added, None);
    }
    let kind = if current.oid == incoming.oid {
        ConflictKind::Mode
    } else {
        ConflictKind::Added
    };
    (
        kind,
        Some(format!(
            "current has mode {}, incoming {}",
            current.mode.octal(),
            incoming.mode.octal()
        )),
    )
}

fn type_of(entry: &TreeEntry) -> &'static str {
    match entry.mode {
        Mode::Symlink => "a symlink",
        Mode::Submodule => "a submodule",
        _ => "a file",
    }
}
