//! What a write did, or in a dry run would do.

use std::thread::{self, JoinHandle};

use crate::base::message::Message;
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::change::list::file::{FilePatches, decoded};
use crate::change::list::stopped::ConflictSet;
use crate::change::plan::syntax::stops_parsing;
use crate::change::plan::timeline::{Timeline, Transition, Version};
use crate::git::Oid;
use crate::patch::{Diff, Id, Moment};

/// Parsing is slow beside the write itself, so a call checks only this much text.
const MAX_CHECKED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Outcome {
    /// None in a dry run, and where nothing needed to change.
    pub operation: Option<u64>,
    /// The operation of the commit that concluded a merge, after `operation` settled its conflicts.
    pub merge_commit: Option<u64>,
    /// The operation that was taken back, with its summary.
    pub undone: Option<(u64, String)>,
    pub applied: Vec<Id>,
    pub paths: Vec<RelPath>,
    /// Whether the caller did not choose the files, and so must be told each.
    pub names_all_files: bool,
    /// The patches left on the side that was chosen from whose IDs are new.
    pub remaining: Vec<ListedPatches>,
    /// The new patches of the other side, in files where they took the place of others.
    pub merged: Vec<ListedPatches>,
    pub commits: Vec<MadeCommit>,
    /// What was merged or reverted, for a reply that names that instead of counting the commits.
    pub object: Option<String>,
    /// The branch that they are on, unless it is the present one.
    pub place: Option<String>,
    /// What else the caller should know, that is no cause for a warning.
    pub notes: Notes,
    /// Patches that were selected and left where they are, each with the reason.
    pub stayed: Vec<(Id, RelPath, &'static str)>,
    pub preview: Vec<FilePreview>,
    pub warnings: Notes,
    /// The conflicts that are left. Where they are of a merge in memory, nothing has changed.
    pub conflicts: ConflictSet,
}

impl Outcome {
    /// "stage 2 patches in a.rs".
    pub fn summary(&self, verb: &str) -> String {
        let place = match self.paths.as_slice() {
            [path] => path.to_string(),
            paths => count(paths.len(), "file"),
        };
        format!("{verb} {} in {place}", count(self.applied.len(), "patch"))
    }
}

/// The sentences of a reply's `info`, or its warnings. Each is a `Message`, or a plain string if it names no tool or argument.
#[derive(Clone, Default)]
pub(crate) struct Notes(Vec<Message>);

impl Notes {
    pub fn push(&mut self, note: impl Into<Message>) {
        self.0.push(note.into());
    }

    pub fn extend(&mut self, notes: impl IntoIterator<Item: Into<Message>>) {
        self.0.extend(notes.into_iter().map(Into::into));
    }
}

impl std::ops::Deref for Notes {
    type Target = [Message];

    fn deref(&self) -> &[Message] {
        &self.0
    }
}

impl IntoIterator for Notes {
    type Item = Message;
    type IntoIter = std::vec::IntoIter<Message>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// Some patches of a file, by their indexes.
pub(crate) struct ListedPatches {
    pub file: FilePatches,
    pub patches: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct MadeCommit {
    pub sha: Option<Oid>,
    /// The commit that it is a new version of.
    pub was: Option<Oid>,
    pub subject: String,
    pub paths: Vec<RelPath>,
    /// The patches that were folded into it.
    pub absorbed: Vec<Id>,
    /// Whether it is an old commit in a new place, whose files the caller need not be told.
    pub is_replayed: bool,
    pub preview: Vec<FilePreview>,
}

pub(crate) struct FilePreview {
    pub path: RelPath,
    /// What its lines do not show, such as "new" or "mode 100755".
    pub notes: Vec<String>,
    pub diff: Option<Diff>,
}

pub(crate) fn preview(timeline: &Timeline, from: Moment, to: Moment) -> Vec<FilePreview> {
    let mut files = Vec::new();
    for transition in timeline.transitions(from, to) {
        let diff = transition.track.diff(from, to).as_ref().map(decoded);
        let notes = match (&transition.before, &transition.after) {
            (None, _) => vec!["new".to_owned()],
            (_, None) => vec!["deleted".to_owned()],
            (Some(before), Some(after)) => {
                let renamed =
                    (before.path != after.path).then(|| format!("renamed from {}", before.path));
                let mode =
                    (before.mode != after.mode).then(|| format!("mode {}", after.mode.octal()));
                let whole = (diff.is_none() && !before.has_content_of(after))
                    .then(|| "replaced whole".to_owned());
                [renamed, mode, whole].into_iter().flatten().collect()
            }
        };
        files.extend(
            transition
                .after
                .or(transition.before)
                .map(|version| FilePreview {
                    path: version.path,
                    notes,
                    diff,
                }),
        );
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

pub(crate) fn paths(timeline: &Timeline, from: Moment, to: Moment) -> Vec<RelPath> {
    let transitions = timeline.transitions(from, to).into_iter();
    let mut paths: Vec<_> = transitions
        .filter_map(|transition| Some(transition.after.or(transition.before)?.path))
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

/// A version that a write makes, to be parsed beside the version that it was made from.
pub(super) struct SyntaxCase {
    before: Version,
    after: Version,
    /// Where `after` ends up, as in "the index".
    place: String,
}

impl SyntaxCase {
    /// None where there is nothing to parse.
    pub fn of(transition: &Transition, place: String) -> Option<Self> {
        let after = transition
            .after
            .clone()
            .filter(|after| after.text.is_some() && after.mode.is_regular())?;
        // A new file is measured against its whole self.
        let before = transition
            .before
            .clone()
            .or_else(|| transition.track.at(Moment::Step(usize::MAX)))?;
        (!before.has_content_of(&after)).then_some(Self {
            before,
            after,
            place,
        })
    }
}

/// Looks, while the write goes on, for files that it leaves unable to parse.
pub(crate) struct SyntaxCheck(JoinHandle<Vec<String>>);

impl SyntaxCheck {
    /// Checks the files that a partial selection makes. It must start before the timeline is stored, while a text
    /// that is new to git still has no ID. Each step is two moments, and the place where the later one ends up.
    pub fn start(
        timeline: &Timeline,
        steps: impl IntoIterator<Item = (Moment, Moment, String)>,
    ) -> Self {
        let mut cases = Vec::new();
        for (from, to, place) in steps {
            let transitions = timeline.transitions(from, to);
            cases.extend(
                transitions
                    .iter()
                    .filter_map(|transition| SyntaxCase::of(transition, place.clone())),
            );
        }
        cases.retain(|case| case.after.oid.is_none());
        Self::of_cases(cases)
    }

    pub(super) fn of_cases(cases: Vec<SyntaxCase>) -> Self {
        Self(thread::spawn(move || {
            let mut warnings = Vec::new();
            let mut checked_bytes = 0;
            for SyntaxCase {
                before,
                after,
                place,
            } in cases
            {
                // A whole file is as its author saved it, so less time goes to those.
                let limit = if after.oid.is_none() {
                    MAX_CHECKED_BYTES
                } else {
                    MAX_CHECKED_BYTES / 16
                };
                if checked_bytes + bytes_of(&after).len() > limit {
                    continue;
                }
                checked_bytes += bytes_of(&after).len();
                if stops_parsing(&after.path, bytes_of(&after), &[bytes_of(&before)]) {
                    warnings.push(format!("{} no longer parses in {place}.", after.path));
                }
            }
            warnings
        }))
    }

    pub fn warnings(self) -> Vec<String> {
        self.0.join().unwrap_or_default()
    }
}

fn bytes_of(version: &Version) -> &[u8] {
    version.text.as_ref().map_or(&[], |text| text.bytes())
}
