//! Follows files through a series of changes, each part of which has been given a time, and tells what every file is
//! at any moment: its path, its mode and its content.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::list::file::{Change, File, Part, Patch};
use crate::change::write::transaction::moved;
use crate::git::{Mode, Oid, Swap, TreeEntry, Writer};
use crate::patch::{Diff, Mark, Moment, Placement, Text, Time, Weave};

/// A file at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub path: RelPath,
    pub mode: Mode,
    /// Null for a text that git has not seen yet.
    pub oid: Oid,
    pub text: Option<Arc<Text>>,
    stored: bool,
}

impl Version {
    pub fn entry(&self) -> TreeEntry {
        TreeEntry {
            mode: self.mode,
            oid: self.oid.clone(),
        }
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        if self.oid.is_null() || other.oid.is_null() {
            self.text == other.text
        } else {
            self.oid == other.oid
        }
    }
}

/// How one file differs between two moments.
pub(crate) struct Shift<'t> {
    pub track: &'t Track<'t>,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl Shift<'_> {
    pub fn is_rename(&self) -> bool {
        self.before
            .as_ref()
            .zip(self.after.as_ref())
            .is_some_and(|(before, after)| before.path != after.path)
    }
}

/// Content from one whole-file change to the next.
struct Era<'a> {
    since: Mark,
    weave: Option<Weave<'a>>,
    /// The versions that git has named: the first, and any after it by their text. With whether each is stored.
    known: Vec<(Option<&'a Arc<Text>>, &'a Oid, bool)>,
}

/// One file, under any of its names.
#[derive(Default)]
pub(crate) struct Track<'a> {
    pub steps: Vec<&'a File>,
    places: Vec<(Mark, Option<&'a RelPath>)>,
    modes: Vec<(Mark, Mode)>,
    eras: Vec<Era<'a>>,
    last_edit: Mark,
    /// The file at time 0, and at each time when something happens to it.
    states: BTreeMap<Time, Option<Version>>,
}

/// Gives each line of a patch its time, knowing the change that each cannot come before.
pub(crate) type Schedule<'s> = dyn FnMut(usize, &Patch, &[Mark]) -> Vec<Time> + 's;

/// A change that was given a time before one that it builds on. Both are indexes of files.
pub(crate) struct Dependency {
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
        files: &'a [File],
        placement: Placement,
        schedule: &mut Schedule,
        explain: &dyn Fn(Dependency) -> Error,
    ) -> Result<Self> {
        let (mut tracks, mut by_path) = (Vec::<Track>::new(), HashMap::new());
        for (index, file) in files.iter().enumerate() {
            let change = &file.change;
            let at = by_path
                .remove(&change.old_path)
                .filter(|_| change.old.is_some())
                .unwrap_or_else(|| {
                    tracks.push(Track::starting_with(file));
                    tracks.len() - 1
                });
            if tracks[at]
                .steps
                .last()
                .is_some_and(|last| last.change.new != change.old)
            {
                return Err(moved(&change.path));
            }
            by_path.extend(change.new.is_some().then_some((&change.path, at)));
            let added = tracks[at].add(file, index + 1, placement, &mut |_, patch, needs| {
                schedule(index, patch, needs)
            });
            added.map_err(|needed| {
                explain(Dependency {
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
        let before_first = |is: fn(&Change) -> bool| {
            Moment::Step(files.iter().take_while(|file| !is(&file.change)).count())
        };
        let old_head = before_first(|change| change.is_staged() || change.is_unstaged());
        Ok(Self {
            tracks,
            old_head,
            old_index: before_first(Change::is_unstaged),
        })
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

    /// Stores what the files are up to `time`, and names every later text.
    pub fn store(&mut self, writer: &Writer, time: Time) -> Result<()> {
        let (mut texts, mut files) = (Vec::new(), Vec::new());
        for track in &mut self.tracks {
            let states = track.states.iter_mut();
            let due = states.filter_map(|(at, state)| {
                state
                    .as_mut()
                    .filter(|version| *at <= time || version.oid.is_null())
            });
            for version in due.filter(|version| !version.stored && version.mode != Mode::Submodule)
            {
                match track.steps.last() {
                    // On disk it has its latest name, whatever it was called then.
                    Some(latest) if version.text.is_none() => {
                        files.push((&latest.change.path, &version.oid))
                    }
                    _ => texts.push(version),
                }
            }
        }
        let contents: Vec<_> = texts
            .iter()
            .filter_map(|version| version.text.as_deref().map(Text::bytes))
            .collect();
        let oids = writer.store_blobs(&contents)?;
        texts
            .into_iter()
            .zip(oids)
            .for_each(|(version, oid)| version.oid = oid);
        let paths: Vec<_> = files.iter().map(|(path, _)| *path).collect();
        let mut stored = files.iter().zip(writer.store_files(&paths)?);
        stored
            .find(|((_, listed), oid)| oid.as_ref() != Some(listed))
            .map_or(Ok(()), |((path, _), _)| Err(moved(path)))
    }

    pub fn shifts(&self, from: Moment, to: Moment) -> Vec<Shift<'_>> {
        let may_differ = |track: &&Track| match (from, to) {
            (Moment::Time(from), Moment::Time(to)) => track
                .states
                .range(from.min(to) + 1..from.max(to) + 1)
                .next()
                .is_some(),
            _ => true,
        };
        let shifts = self.tracks.iter().filter(may_differ).map(|track| Shift {
            track,
            before: track.at(from),
            after: track.at(to),
        });
        let differs = |shift: &Shift| match (&shift.before, &shift.after) {
            (Some(a), Some(b)) => a.path != b.path || a.mode != b.mode || !a.has_content_of(b),
            (before, after) => before.is_some() || after.is_some(),
        };
        let mut shifts: Vec<_> = shifts.filter(differs).collect();
        // A file that goes and comes back the same is two tracks, and no change.
        let gone = shifts
            .iter()
            .filter(|shift| shift.after.is_none())
            .filter_map(|shift| shift.before.as_ref());
        let gone: HashMap<_, _> = gone.map(|version| (&version.path, version)).collect();
        let back = shifts
            .iter()
            .filter(|shift| shift.before.is_none())
            .filter_map(|shift| shift.after.as_ref());
        let back = back.filter(|new| {
            gone.get(&new.path)
                .is_some_and(|old| old.mode == new.mode && old.has_content_of(new))
        });
        let back: BTreeSet<_> = back.map(|version| version.path.clone()).collect();
        shifts.retain(|shift| {
            shift
                .before
                .as_ref()
                .xor(shift.after.as_ref())
                .is_none_or(|only| !back.contains(&only.path))
        });
        shifts
    }

    /// The same by path, as an index takes it. The later moment must have been stored.
    pub fn swaps(&self, from: Moment, to: Moment) -> Vec<Swap> {
        let mut entries: BTreeMap<RelPath, [Option<TreeEntry>; 2]> = BTreeMap::new();
        for shift in self.shifts(from, to) {
            for (side, version) in [shift.before, shift.after].into_iter().enumerate() {
                version.into_iter().for_each(|version| {
                    entries.entry(version.path.clone()).or_default()[side] = Some(version.entry())
                });
            }
        }
        let swaps = entries.into_iter().map(|(path, [before, after])| Swap {
            path,
            before,
            after,
        });
        swaps.filter(|swap| swap.before != swap.after).collect()
    }
}

pub(crate) fn in_the_way(path: &RelPath) -> Error {
    let message = format!("{path} would be in the way of another file or folder of that name.");
    ErrorKind::Conflict.error(
        message,
        "Take the patch that removes the one along with the patch that adds the other.",
    )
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
    fn starting_with(file: &'a File) -> Self {
        let mut track = Self::default();
        if let Some(old) = &file.change.old {
            track.begin(Mark::default(), &file.change.old_path, old, true);
        }
        track
    }

    fn begin(&mut self, since: Mark, path: &'a RelPath, entry: &'a TreeEntry, stored: bool) {
        self.places.push((since, Some(path)));
        self.modes.push((since, entry.mode));
        self.eras.push(Era {
            since,
            weave: None,
            known: vec![(None, &entry.oid, stored)],
        });
    }

    /// Fails with the mark of a change that would come too late.
    fn add(
        &mut self,
        file: &'a File,
        step: usize,
        placement: Placement,
        schedule: &mut Schedule,
    ) -> Result<(), Mark> {
        let change = &file.change;
        let is_stored = |entry: &TreeEntry| !change.is_unstaged() && !entry.oid.is_null();
        if let (Some(diff), Some(era)) = (&file.diff, self.eras.last_mut()) {
            era.weave
                .get_or_insert_with(|| Weave::new(&diff.old, era.since));
            era.known[0].0.get_or_insert(&diff.old);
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
        let mut hunk_times = Vec::new();
        for (patch, times) in file.patches.iter().zip(times) {
            let (first, last) = (mark(times.iter().min()), mark(times.iter().max()));
            match (patch.part, &change.old, &change.new) {
                (Part::Rename, ..) => self.places.push((first, Some(&change.path))),
                (Part::Mode, _, Some(new)) => self.modes.push((first, new.mode)),
                // A file comes with its first line, and goes with its last.
                (_, None, Some(new)) => self.begin(first, &change.path, new, is_stored(new)),
                (_, _, None) => self.places.push((last, None)),
                (Part::Whole, Some(old), Some(new)) => {
                    self.modes.extend(
                        (old.mode.is_regular() != new.mode.is_regular() || !new.mode.is_regular())
                            .then_some((first, new.mode)),
                    );
                    self.eras.push(Era {
                        since: first,
                        weave: None,
                        known: vec![(None, &new.oid, is_stored(new))],
                    });
                }
                (Part::Hunk(_), ..) => {}
            }
            if matches!(patch.part, Part::Whole | Part::Hunk(_)) {
                self.last_edit = self.last_edit.max(last);
                hunk_times.push(times);
            }
        }
        if let (Some(diff), Some(era)) = (&file.diff, self.eras.last_mut()) {
            era.weave
                .get_or_insert_with(|| Weave::new(&diff.old, era.since))
                .add(diff, &hunk_times, step);
            era.known[0].0.get_or_insert(&diff.new);
            era.known.extend(
                change
                    .new
                    .as_ref()
                    .map(|new| (Some(&diff.new), &new.oid, is_stored(new))),
            );
        }
        self.steps.push(file);
        Ok(())
    }

    fn needs(&self, file: &File, patch: &Patch, placement: Placement) -> Vec<Mark> {
        let (place, mode) = (last_mark(&self.places), last_mark(&self.modes));
        let same_for_all = match (patch.part, self.eras.last(), &file.change.new) {
            (Part::Rename, ..) => place,
            (Part::Mode, ..) => mode,
            (_, None, _) => Mark::default(),
            (_, _, None) => self.last_edit.max(place).max(mode),
            (
                Part::Hunk(index),
                Some(Era {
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

    fn era(&self, moment: Moment) -> Option<&Era<'a>> {
        self.eras
            .iter()
            .rfind(|era| moment.has(era.since))
            .or(self.eras.first())
    }

    fn work_out(&self, moment: Moment) -> Option<Version> {
        let (path, mode, era) = (
            latest(&self.places, moment)??.clone(),
            latest(&self.modes, moment)?,
            self.era(moment)?,
        );
        let text = era.weave.as_ref().map(|weave| weave.text(moment));
        let same = era
            .known
            .iter()
            .filter(|(known, ..)| known.map(|known| &**known) == text.as_ref());
        Some(
            match same.max_by_key(|(_, oid, stored)| (*stored, !oid.is_null())) {
                Some((text, oid, stored)) => Version {
                    path,
                    mode,
                    oid: (*oid).clone(),
                    text: text.cloned(),
                    stored: *stored,
                },
                None => Version {
                    path,
                    mode,
                    oid: Oid::new("0"),
                    text: text.map(Arc::new),
                    stored: false,
                },
            },
        )
    }

    pub fn at(&self, moment: Moment) -> Option<Version> {
        match moment {
            Moment::Time(time) => self.states.range(..=time).next_back()?.1.clone(),
            Moment::Step(_) => self.work_out(moment),
        }
    }

    /// Its lines between two moments, unless a whole-file change lies between them.
    pub fn diff(&self, from: Moment, to: Moment) -> Option<Diff> {
        let era = self
            .era(from)
            .filter(|era| self.era(to).is_some_and(|other| std::ptr::eq(*era, other)))?;
        Some(era.weave.as_ref()?.diff(from, to))
    }
}
