//! A changed file as a list of patches, each with its ID.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use serde::{Serialize, Serializer};

use crate::base::matcher::Matcher;
use crate::base::path::RelPath;
use crate::conversation::Author;
use crate::git::{Comparison, Mode, Oid, TreeEntry};
use crate::patch::{Anchor, Diff, Edits, FileDiff, Hunk, Id, Text, Time};
use crate::source::decode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchKind {
    Text,
    New,
    Deleted,
    Binary,
    Mode,
    Symlink,
    Submodule,
    Rename,
}

impl PatchKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::New => "new",
            Self::Deleted => "deleted",
            Self::Binary => "binary",
            Self::Mode => "mode",
            Self::Symlink => "symlink",
            Self::Submodule => "submodule",
            Self::Rename => "rename",
        }
    }
}

impl Serialize for PatchKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How a patch stands to a call's `since`. With no `since`, every patch counts as later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Age {
    /// It was made before the checkpoint, or by another hand.
    Earlier,
    /// It is the caller's.
    Later,
    /// It was made while a command of the caller's ran, but perhaps by another hand.
    Unsure,
    /// It is the caller's, and changes or is changed by another's work at this line. 0 is the whole file.
    Both(usize),
}

/// What a patch changes of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchPart {
    Rename,
    Mode,
    /// Content that is not taken apart, or the coming or going of an empty file.
    Whole,
    Hunk(usize),
}

/// A changed file as git lists it, which is enough to count and search its patches.
#[derive(Clone, Debug)]
pub(crate) struct FileChange {
    pub side: Comparison,
    pub path: RelPath,
    pub old_path: RelPath,
    pub old: Option<TreeEntry>,
    pub new: Option<TreeEntry>,
    /// No hunks where the content is the same, or is one whole patch.
    pub edits: Edits,
    pub binary: bool,
    pub denied: bool,
    pub intent_to_add: bool,
    pub large: bool,
}

impl FileChange {
    pub(crate) fn new(side: &Comparison, delta: FileDiff, denied: bool) -> Self {
        let FileDiff {
            path,
            old_path,
            old,
            new,
            edits,
            untracked,
            large,
            ..
        } = delta;
        let binary = edits.as_ref().map_or(!large, is_lfs_pointer);
        let has_lines =
            !binary && !denied && old.iter().chain(&new).all(|entry| entry.mode.is_regular());
        let intent_to_add = *side == Comparison::Unstaged && old.is_none() && !untracked;
        let edits = match edits {
            Some(edits) if has_lines => edits,
            _ => Edits::default(),
        };
        Self {
            side: side.clone(),
            path,
            old_path,
            old,
            new,
            edits,
            binary,
            denied,
            intent_to_add,
            large,
        }
    }

    pub fn is_unstaged(&self) -> bool {
        self.side == Comparison::Unstaged
    }

    pub fn is_untracked(&self) -> bool {
        self.is_unstaged() && self.old.is_none() && !self.intent_to_add
    }

    pub fn is_staged(&self) -> bool {
        matches!(self.side, Comparison::Staged { .. })
    }

    /// Its patches, in the order that they are listed in.
    pub fn parts(&self) -> impl Iterator<Item = PatchPart> + use<> {
        let (mode, content) = match (&self.old, &self.new) {
            (Some(old), Some(new)) if old.mode.is_regular() && new.mode.is_regular() => {
                (old.mode != new.mode, old.oid != new.oid)
            }
            (old, new) => (false, old != new),
        };
        let hunks = self.edits.hunks.len();
        let whole = [
            (self.path != self.old_path, PatchPart::Rename),
            (mode, PatchPart::Mode),
            (content && hunks == 0, PatchPart::Whole),
        ];
        whole
            .into_iter()
            .filter_map(|(has, part)| has.then_some(part))
            .chain((0..hunks).map(PatchPart::Hunk))
    }

    pub fn kind(&self, part: PatchPart) -> PatchKind {
        let has = |mode: Mode| {
            self.old
                .iter()
                .chain(&self.new)
                .any(|entry| entry.mode == mode)
        };
        match part {
            PatchPart::Rename => PatchKind::Rename,
            PatchPart::Mode => PatchKind::Mode,
            _ if has(Mode::Submodule) => PatchKind::Submodule,
            _ if has(Mode::Symlink) => PatchKind::Symlink,
            _ if self.binary => PatchKind::Binary,
            _ if self.old.is_none() => PatchKind::New,
            _ if self.new.is_none() => PatchKind::Deleted,
            _ => PatchKind::Text,
        }
    }

    pub fn hunk(&self, part: PatchPart) -> Option<&Hunk> {
        if let PatchPart::Hunk(index) = part {
            self.edits.hunks.get(index)
        } else {
            None
        }
    }

    /// The text that stays put while this side's patches are staged or unstaged.
    pub fn anchor(&self) -> Anchor {
        if self.is_unstaged() {
            Anchor::New
        } else {
            Anchor::Old
        }
    }
}

/// Half of an LFS pointer points nowhere, so it is never taken apart.
fn is_lfs_pointer(edits: &Edits) -> bool {
    let is_oid = |line: &[u8]| {
        line.strip_prefix(b"oid sha256:")
            .is_some_and(|digits| digits.trim_ascii().len() == 64)
    };
    edits
        .iter()
        .take_while(|(hunk, _)| hunk.old.end.max(hunk.new.end) < 16)
        .any(|(_, mut lines)| lines.any(is_oid))
}

#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub id: Id,
    /// The ID that it had before morsel staged it.
    pub(crate) unstaged_id: Option<Id>,
    pub part: PatchPart,
    pub age: Age,
    /// Known only in a call with `since`.
    pub author: Author,
    /// For each line, or for a patch with none for itself: which of the call's selections took it.
    pub(crate) chosen: Vec<Option<usize>>,
    /// The states on its way that selections take, each with the selection's number.
    pub(crate) texts: Vec<(usize, String)>,
}

impl Patch {
    pub(crate) fn is_chosen(&self) -> bool {
        !self.texts.is_empty() || self.chosen.iter().any(Option::is_some)
    }

    pub(crate) fn has_text_in(&self, selection: usize) -> bool {
        self.texts.iter().any(|(number, _)| *number == selection)
    }

    /// A time for each line: the one that `chosen` gives its selection, or else `rest`.
    pub(crate) fn times(&self, chosen: impl Fn(usize) -> Time, rest: Time) -> Vec<Time> {
        self.chosen
            .iter()
            .map(|selection| selection.map_or(rest, &chosen))
            .collect()
    }

    pub(crate) fn is_wholly_chosen(&self) -> bool {
        self.chosen.iter().all(Option::is_some)
    }
}

/// A changed file with its two texts, which its IDs depend on.
#[derive(Clone, Debug)]
pub(crate) struct FilePatches {
    pub change: FileChange,
    /// There if it has hunks.
    pub diff: Option<Diff>,
    pub patches: Vec<Patch>,
    readable: OnceLock<Option<Diff>>,
}

/// The same diff in UTF-8, where its texts can be decoded line for line.
pub(crate) fn decoded(diff: &Diff) -> Diff {
    let in_utf8 = |text: &Arc<Text>| {
        let decoded = (!text.bytes().is_utf8())
            .then(|| decode(text.bytes()))
            .flatten();
        let decoded = decoded.map(|decoded| Text::new(decoded.as_bytes()));
        decoded
            .filter(|decoded| decoded.len() == text.len())
            .map_or_else(|| Arc::clone(text), Arc::new)
    };
    Diff {
        old: in_utf8(&diff.old),
        new: in_utf8(&diff.new),
        hunks: diff.hunks.clone(),
    }
}

impl FilePatches {
    pub(crate) fn new(change: FileChange, diff: Option<Diff>) -> Self {
        let side = match &change.side {
            Comparison::Unstaged => "unstaged".to_owned(),
            Comparison::Staged { .. } => "staged".to_owned(),
            Comparison::WorkTree { old } => format!("{old}.."),
            Comparison::Trees { old, new } => format!("{old}..{new}"),
        };
        // The old path, so that unstaging a rename leaves the IDs of the file's other patches alone.
        let scope = |part| {
            [
                format!("{side} {} ", change.kind(part).name()).as_bytes(),
                change.old_path.as_bytes(),
            ]
            .concat()
        };
        let hunk_ids = diff
            .as_ref()
            .map(|diff| Id::of_hunks(&scope(PatchPart::Hunk(0)), diff, change.anchor()))
            .unwrap_or_default();
        let sides = |field: fn(&TreeEntry) -> &str| {
            [&change.old, &change.new]
                .map(|side| side.as_ref().map_or("", field))
                .join(" ")
        };
        let patches = change.parts().map(|part| {
            let id = match part {
                PatchPart::Rename => Id::of(&[&scope(part), change.path.as_bytes()]),
                PatchPart::Mode => {
                    Id::of(&[&scope(part), sides(|entry| entry.mode.octal()).as_bytes()])
                }
                // A large file has the same ID with its lines as without.
                _ if change.large => Id::of(&[
                    b"large",
                    change.path.as_bytes(),
                    sides(|entry| entry.oid.as_str()).as_bytes(),
                ]),
                PatchPart::Whole => {
                    Id::of(&[&scope(part), sides(|entry| entry.oid.as_str()).as_bytes()])
                }
                PatchPart::Hunk(index) => hunk_ids[index].clone(),
            };
            Patch {
                id,
                unstaged_id: None,
                part,
                age: Age::Later,
                author: Author::Nobody,
                texts: Vec::new(),
                chosen: vec![None; change.hunk(part).map_or(1, Hunk::size)],
            }
        });
        Self {
            patches: patches.collect(),
            change,
            diff,
            readable: OnceLock::new(),
        }
    }

    /// Its diff as callers see it, and as their regexes are tried on it.
    pub fn readable(&self) -> Option<&Diff> {
        self.readable
            .get_or_init(|| self.diff.as_ref().map(decoded))
            .as_ref()
    }

    /// The indexes of its patches with a changed line that matches; with no matcher, of all.
    pub fn matching_parts(&self, matcher: Option<&Matcher>) -> Vec<usize> {
        let matches = |patch: &Patch, matcher: &Matcher| {
            let lines = self.readable().zip(self.change.hunk(patch.part));
            lines.is_some_and(|(diff, hunk)| diff.lines(hunk).any(|line| matcher.is_match(line)))
        };
        (0..self.patches.len())
            .filter(|index| matcher.is_none_or(|matcher| matches(&self.patches[*index], matcher)))
            .collect()
    }

    /// The lines of a patch, if it has any.
    pub fn lines(&self, patch: &Patch) -> Option<(&Diff, &Hunk)> {
        self.diff.as_ref().zip(self.change.hunk(patch.part))
    }

    pub(crate) fn is_chosen(&self) -> bool {
        self.patches.iter().any(Patch::is_chosen)
    }

    /// The same change under the hunks of `diff`, which has the same two texts.
    pub(crate) fn with_hunks(self, diff: Diff) -> Self {
        let change = FileChange {
            edits: diff.edits(),
            large: false,
            ..self.change
        };
        let mut file = Self::new(change, Some(diff));
        let old = self.patches.into_iter();
        let mut former_ids: HashMap<_, _> = old.map(|old| (old.id, old.unstaged_id)).collect();
        for patch in &mut file.patches {
            patch.unstaged_id = former_ids.remove(&patch.id).flatten();
        }
        file
    }

    /// The same change in two steps, by way of a text that git has not seen. A rename goes with the first step, and a
    /// change of mode with the second.
    pub(crate) fn split(&self, first: Diff, second: Diff) -> [Self; 2] {
        let FileChange { old, new, .. } = &self.change;
        let oid = match (old, new) {
            (Some(old), _) if first.hunks.is_empty() => old.oid.clone(),
            (_, Some(new)) if second.hunks.is_empty() => new.oid.clone(),
            _ => Oid::not_stored(),
        };
        let middle = old.as_ref().or(new.as_ref()).map(|entry| TreeEntry {
            mode: entry.mode,
            oid,
        });
        let step = |change: FileChange, diff: Diff| {
            Self::new(
                FileChange {
                    edits: diff.edits(),
                    large: false,
                    ..change
                },
                Some(diff),
            )
        };
        [
            step(
                FileChange {
                    new: middle.clone(),
                    ..self.change.clone()
                },
                first,
            ),
            step(
                FileChange {
                    old: middle,
                    old_path: self.change.path.clone(),
                    ..self.change.clone()
                },
                second,
            ),
        ]
    }
}
