//! Follows files through a series of changes, each part of which has been given a time, and tells what every file is
//! at any moment: its path, its mode and its content.

use std::collections::HashSet;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::change::errors::{changed_meanwhile, in_the_way};
use crate::change::list::file::{FileChange, FilePatches, Patch, PatchPart};
use crate::git::{Mode, Oid, Swap, TreeEntry};
use crate::patch::{Change, Diff, Mark, Moment, Placement, Text, Time, Weave};

/// A file at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub path: RelPath,
    pub mode: Mode,
    /// None for a text that git has not seen yet.
    pub oid: Option<Oid>,
    pub text: Option<Arc<Text>>,
    /// Whether the repository has the blob. A file on disk has an ID before it is stored.
    pub stored: bool,
}

impl Version {
    pub fn entry(&self) -> TreeEntry {
        TreeEntry {
            mode: self.mode,
            oid: self.oid.clone().unwrap_or_else(Oid::not_stored),
        }
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        if self.oid.is_none() || other.oid.is_none() {
            self.text == other.text
        } else {
            self.oid == other.oid
        }
    }
}

/// How one file differs between two moments.
pub(crate) struct Transition<'t> {
    pub track: &'t Track<'t>,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl Transition<'_> {
    pub fn is_rename(&self) -> bool {
        self.before
            .as_ref()
            .zip(self.after.as_ref())
            .is_some_and(|(before, after)| before.path != after.path)
    }
}

/// Content from one whole-file change to the next.
struct ContentSpan<'a> {
    since: Mark,
    weave: Option<Weave<'a>>,
    /// The versions that git has named, the first one first.
    known: Vec<KnownBlob<'a>>,
}

/// A version whose ID git has given. A later version with the same text is that same blob.
struct KnownBlob<'a> {
    /// None for content that is not taken apart into lines.
    text: Option<&'a Arc<Text>>,
    oid: &'a Oid,
    is_stored: bool,
}

/// One file, under any of its names.
#[derive(Default)]
pub(crate) struct Track<'a> {
    pub steps: Vec<&'a FilePatches>,
    places: Vec<(Mark, Option<&'a RelPath>)>,
    modes: Vec<(Mark, Mode)>,
    spans: Vec<ContentSpan<'a>>,
    last_edit: Mark,
    /// The file at time 0, and at each time when something happens to it.
    pub states: BTreeMap<Time, Option<Version>>,
}

/// Gives each line of a patch its time, knowing the change that each cannot come before.
pub(crate) type Schedule<'s> = dyn FnMut(usize, &Patch, &[Mark]) -> Vec<Time> + 's;

/// A change that was given a time before one that it builds on. Both are indexes of files.
pub(crate) struct MisorderedChange {
    pub early: usize,
    pub needed: usize,
}

pub(crate) struct Timeline<'a> {
    pub tracks: Vec<Track<'a>>,
    /// HEAD and the index as they are before the write.
    pub old_head: Moment,
    pub old_index: Moment,
}

impl<'a> Timeline<'a> {
    /// `files` are in the order in which the changes were made; the step of each is its index plus 1.
    pub fn new(
        files: &'a [FilePatches],
        placement: Placement,
        schedule: &mut Schedule,
        explain: &dyn Fn(MisorderedChange) -> Error,
    ) -> Result<Self> {
        let mut tracks = Vec::<Track>::new();
        // The track of the file that has each path after the changes so far.
        let mut by_path = HashMap::new();
        for (index, file) in files.iter().enumerate() {
            let change = &file.change;
            let at = match by_path.remove(&change.old_path) {
                Some(at) if change.old.is_some() => at,
                _ => {
                    tracks.push(Track::starting_with(file));
                    tracks.len() - 1
                }
            };
            if tracks[at]
                .steps
                .last()
                .is_some_and(|last| last.change.new != change.old)
            {
                return Err(changed_meanwhile(&change.path));
            }
            if change.new.is_some() {
                by_path.insert(&change.path, at);
            }
            let added = tracks[at].add(file, index + 1, placement, &mut |_, patch, needs| {
                schedule(index, patch, needs)
            });
            added.map_err(|needed| {
                explain(MisorderedChange {
                    early: index,
                    needed: needed.step - 1,
                })
            })?;
        }
        for track in &mut tracks {
            let times: Vec<_> = track.states.keys().copied().chain([0]).collect();
            track.states = times
                .into_iter()
                .map(|time| (time, track.work_out(Moment::Time(time))))
                .collect();
        }
        let before_first = |is: fn(&FileChange) -> bool| {
            Moment::Step(files.iter().take_while(|file| !is(&file.change)).count())
        };
        let old_head = before_first(|change| change.is_staged() || change.is_unstaged());
        Ok(Self {
            tracks,
            old_head,
            old_index: before_first(FileChange::is_unstaged),
        })
    }

    /// The blobs of HEAD, where the timeline begins there.
    pub fn blobs_of_head(&self) -> HashSet<Oid> {
        self.tracks
            .iter()
            .filter_map(|track| track.at(Moment::Time(0))?.oid)
            .collect()
    }

    /// Fails if at `time` two files have one path, or one lies inside another.
    pub fn check_paths(&self, time: Time) -> Result<()> {
        let mut paths = BTreeSet::new();
        let all: Vec<_> = self
            .tracks
            .iter()
            .filter_map(|track| latest(&track.places, Moment::Time(time))?)
            .collect();
        let twice = all
            .iter()
            .find(|path| !paths.insert(**path))
            .map(|path| (*path).clone());
        let clash = twice.or_else(|| {
            all.iter()
                .find_map(|path| path.and_folders().skip(1).find(|path| paths.contains(path)))
        });
        clash.map_or(Ok(()), |path| Err(in_the_way(&path)))
    }

    pub fn transitions(&self, from: Moment, to: Moment) -> Vec<Transition<'_>> {
        let may_differ = |track: &&Track| match (from, to) {
            (Moment::Time(from), Moment::Time(to)) => track
                .states
                .range(from.min(to) + 1..from.max(to) + 1)
                .next()
                .is_some(),
            _ => true,
        };
        let transitions = self
            .tracks
            .iter()
            .filter(may_differ)
            .map(|track| Transition {
                track,
                before: track.at(from),
                after: track.at(to),
            });
        let differs = |transition: &Transition| match (&transition.before, &transition.after) {
            (Some(a), Some(b)) => a.path != b.path || a.mode != b.mode || !a.has_content_of(b),
            (before, after) => before.is_some() || after.is_some(),
        };
        let mut transitions: Vec<_> = transitions.filter(differs).collect();
        // A file that goes and comes back the same is two tracks, and no change.
        let gone = transitions
            .iter()
            .filter(|transition| transition.after.is_none())
            .filter_map(|transition| transition.before.as_ref());
        let gone: HashMap<_, _> = gone.map(|version| (&version.path, version)).collect();
        let back = transitions
            .iter()
            .filter(|transition| transition.before.is_none())
            .filter_map(|transition| transition.after.as_ref());
        let back = back.filter(|new| {
            gone.get(&new.path)
                .is_some_and(|old| old.mode == new.mode && old.has_content_of(new))
        });
        let back: BTreeSet<_> = back.map(|version| version.path.clone()).collect();
        transitions.retain(|transition| {
            transition
                .before
                .as_ref()
                .xor(transition.after.as_ref())
                .is_none_or(|only| !back.contains(&only.path))
        });
        transitions
    }

    /// The same by path, as an index takes it. The later moment must have been stored.
    pub fn swaps(&self, from: Moment, to: Moment) -> Vec<Swap> {
        let mut entries: BTreeMap<RelPath, Change<Option<TreeEntry>>> = BTreeMap::new();
        for Transition { before, after, .. } in self.transitions(from, to) {
            if let Some(before) = before {
                entries.entry(before.path.clone()).or_default().before = Some(before.entry());
            }
            if let Some(after) = after {
                entries.entry(after.path.clone()).or_default().after = Some(after.entry());
            }
        }
        let swaps = entries
            .into_iter()
            .map(|(path, Change { before, after })| Swap {
                path,
                before,
                after,
            });
        swaps.filter(|swap| swap.before != swap.after).collect()
    }
}

fn latest<T: Copy>(values: &[(Mark, T)], moment: Moment) -> Option<T> {
    values
        .iter()
        .rfind(|(mark, _)| moment.has(*mark))
        .map(|(_, value)| *value)
}

fn last_mark<T>(values: &[(Mark, T)]) -> Mark {
    values.last().map(|(mark, _)| *mark).unwrap_or_default()
}

impl<'a> Track<'a> {
    fn starting_with(file: &'a FilePatches) -> Self {
        let mut track = Self::default();
        if let Some(old) = &file.change.old {
            track.begin(Mark::default(), &file.change.old_path, old, true);
        }
        track
    }

    fn begin(&mut self, since: Mark, path: &'a RelPath, entry: &'a TreeEntry, stored: bool) {
        self.places.push((since, Some(path)));
        self.modes.push((since, entry.mode));
        self.spans.push(ContentSpan {
            since,
            weave: None,
            known: vec![KnownBlob {
                text: None,
                oid: &entry.oid,
                is_stored: stored,
            }],
        });
    }

    /// Fails with the mark of a change that would come too late.
    fn add(
        &mut self,
        file: &'a FilePatches,
        step: usize,
        placement: Placement,
        schedule: &mut Schedule,
    ) -> Result<(), Mark> {
        let change = &file.change;
        let is_stored = |entry: &TreeEntry| !change.is_unstaged() && !entry.oid.is_null();
        if let (Some(diff), Some(span)) = (&file.diff, self.spans.last_mut()) {
            span.weave
                .get_or_insert_with(|| Weave::new(&diff.old, span.since));
            span.known[0].text.get_or_insert(&diff.old);
        }
        let mut times = Vec::new();
        for patch in &file.patches {
            let needs = self.needs(file, patch, placement);
            let given = schedule(step, patch, &needs);
            if let Some((_, needed)) = given
                .iter()
                .zip(&needs)
                .find(|(time, needed)| **time < needed.time)
            {
                return Err(*needed);
            }
            self.states.extend(given.iter().map(|time| (*time, None)));
            times.push(given);
        }
        let mark = |time: Option<&Time>| Mark {
            time: time.copied().unwrap_or_default(),
            step,
        };
        // A file comes with its first line, and goes with its last, however many patches those are in.
        let all_times = || times.iter().flatten();
        match (&change.old, &change.new) {
            _ if times.is_empty() => {}
            (None, Some(new)) => {
                self.begin(mark(all_times().min()), &change.path, new, is_stored(new))
            }
            (_, None) => self.places.push((mark(all_times().max()), None)),
            (Some(_), Some(_)) => {}
        }
        let mut hunk_times = Vec::new();
        for (patch, times) in file.patches.iter().zip(times) {
            let (first, last) = (mark(times.iter().min()), mark(times.iter().max()));
            match (patch.part, &change.old, &change.new) {
                (PatchPart::Rename, ..) => self.places.push((first, Some(&change.path))),
                (PatchPart::Mode, _, Some(new)) => self.modes.push((first, new.mode)),
                (_, None, _) | (_, _, None) => {}
                (PatchPart::Whole, Some(old), Some(new)) => {
                    self.modes.extend(
                        (old.mode.is_regular() != new.mode.is_regular() || !new.mode.is_regular())
                            .then_some((first, new.mode)),
                    );
                    self.spans.push(ContentSpan {
                        since: first,
                        weave: None,
                        known: vec![KnownBlob {
                            text: None,
                            oid: &new.oid,
                            is_stored: is_stored(new),
                        }],
                    });
                }
                (PatchPart::Hunk(_), ..) => {}
            }
            if matches!(patch.part, PatchPart::Whole | PatchPart::Hunk(_)) {
                self.last_edit = self.last_edit.max(last);
                hunk_times.push(times);
            }
        }
        if let (Some(diff), Some(span)) = (&file.diff, self.spans.last_mut()) {
            span.weave
                .get_or_insert_with(|| Weave::new(&diff.old, span.since))
                .add(diff, &hunk_times, step);
            span.known[0].text.get_or_insert(&diff.new);
            span.known.extend(change.new.as_ref().map(|new| KnownBlob {
                text: Some(&diff.new),
                oid: &new.oid,
                is_stored: is_stored(new),
            }));
        }
        self.steps.push(file);
        Ok(())
    }

    fn needs(&self, file: &FilePatches, patch: &Patch, placement: Placement) -> Vec<Mark> {
        let (place, mode) = (last_mark(&self.places), last_mark(&self.modes));
        let same_for_all = match (patch.part, self.spans.last(), &file.change.new) {
            (PatchPart::Rename, ..) => place,
            (PatchPart::Mode, ..) => mode,
            (_, None, _) => Mark::default(),
            (_, _, None) => self.last_edit.max(place).max(mode),
            (
                PatchPart::Hunk(index),
                Some(ContentSpan {
                    since,
                    weave: Some(weave),
                    ..
                }),
                _,
            ) => {
                let needs = weave.needs(&file.change.edits.hunks[index], placement);
                return needs.into_iter().map(|needed| needed.max(*since)).collect();
            }
            _ if file
                .change
                .old
                .iter()
                .chain(&file.change.new)
                .all(|entry| entry.mode.is_regular()) =>
            {
                self.last_edit
            }
            _ => self.last_edit.max(mode),
        };
        vec![same_for_all; patch.chosen.len()]
    }

    fn span(&self, moment: Moment) -> Option<&ContentSpan<'a>> {
        self.spans
            .iter()
            .rfind(|span| moment.has(span.since))
            .or(self.spans.first())
    }

    fn work_out(&self, moment: Moment) -> Option<Version> {
        let span = self.span(moment)?;
        let mut version = Version {
            path: latest(&self.places, moment)??.clone(),
            mode: latest(&self.modes, moment)?,
            oid: None,
            text: None,
            stored: false,
        };
        let text = span.weave.as_ref().map(|weave| weave.text(moment));
        let same = span
            .known
            .iter()
            .filter(|known| known.text.map(|text| &**text) == text.as_ref());
        match same.max_by_key(|known| (known.is_stored, !known.oid.is_null())) {
            Some(known) => {
                version.oid = (!known.oid.is_null()).then(|| known.oid.clone());
                version.text = known.text.cloned();
                version.stored = known.is_stored;
            }
            None => version.text = text.map(Arc::new),
        }
        Some(version)
    }

    /// The file at a moment; none while it does not exist.
    pub fn at(&self, moment: Moment) -> Option<Version> {
        match moment {
            Moment::Time(time) => self.states.range(..=time).next_back()?.1.clone(),
            Moment::Step(_) => self.work_out(moment),
        }
    }

    /// Its lines between two moments, unless a whole-file change lies between them.
    pub fn diff(&self, from: Moment, to: Moment) -> Option<Diff> {
        let span = self.span(from).filter(|span| {
            self.span(to)
                .is_some_and(|other| std::ptr::eq(*span, other))
        })?;
        Some(span.weave.as_ref()?.diff(from, to))
    }
}
