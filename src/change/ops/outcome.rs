//! What a write did, or in a dry run would do.

use std::thread::{self, JoinHandle};

use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::change::list::file::{FilePatches, decoded};
use crate::change::list::stopped::ConflictSet;
use crate::change::plan::syntax::stops_parsing;
use crate::change::plan::timeline::{Timeline, Version};
use crate::git::{Mode, Oid};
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
    /// The branch that they are on, unless it is the present one.
    pub place: Option<String>,
    /// What else the caller should know, that is no cause for a warning.
    pub notes: Vec<String>,
    /// Patches that were selected and left where they are, each with the reason.
    pub stayed: Vec<(Id, RelPath, &'static str)>,
    pub preview: Vec<FilePreview>,
    pub warnings: Vec<String>,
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

/// Looks, while the write goes on, for files that a partial selection leaves unable to parse.
pub(crate) struct SyntaxCheck(JoinHandle<Vec<String>>);

impl SyntaxCheck {
    /// Must start before the timeline is stored, while a null ID still marks a text that is new to git. Each step is
    /// two moments, and the place where the later one ends up.
    pub fn start(
        timeline: &Timeline,
        steps: impl IntoIterator<Item = (Moment, Moment, String)>,
    ) -> Self {
        let (mut checks, mut bytes) = (Vec::new(), 0);
        for (from, to, place) in steps {
            for transition in timeline.transitions(from, to) {
                let Some(after) = transition
                    .after
                    .filter(|after| after.oid.is_null() && after.mode != Mode::Symlink)
                else {
                    continue;
                };
                // A new file is measured against its whole self.
                let before = transition
                    .before
                    .or_else(|| transition.track.at(Moment::Step(usize::MAX)));
                bytes += after.text.as_ref().map_or(0, |text| text.bytes().len());
                checks.extend((bytes <= MAX_CHECKED_BYTES).then(|| (before, after, place.clone())));
            }
        }
        Self(thread::spawn(move || {
            let broken = checks.into_iter().filter(|(before, after, _)| {
                before.as_ref().is_some_and(|before| {
                    stops_parsing(&after.path, bytes_of(after), &[bytes_of(before)])
                })
            });
            broken
                .map(|(_, after, place)| format!("{} no longer parses in {place}.", after.path))
                .collect()
        }))
    }

    pub fn warnings(self) -> Vec<String> {
        self.0.join().unwrap_or_default()
    }
}

fn bytes_of(version: &Version) -> &[u8] {
    version.text.as_ref().map_or(&[], |text| text.bytes())
}
