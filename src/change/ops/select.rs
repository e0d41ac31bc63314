//! Reads the files that a selection concerns and marks what it takes; after the write, keeps the other IDs good.

use std::collections::{HashMap, HashSet};

use super::alignments::{FinalTimes, note_alignments};
use super::choose::{SelectionSet, choose};
use super::outcome::ListedPatches;
use super::session::Attempt;
use super::since;
use crate::base::error::{Error, Result};
use crate::base::message::{argument, message};
use crate::base::path::{PathSet, RelPath};
use crate::change::errors::not_writable;
use crate::change::list::file::{FileChange, FilePatches, Patch};
use crate::change::list::loader::PatchLoader;
use crate::change::list::sides::Sides;
use crate::change::list::since::divide_all;
use crate::change::list::staged_ids;
use crate::change::plan::between::in_steps;
use crate::change::plan::lookup::where_to_look;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::Timeline;
use crate::git::{Comparison, LargeFiles, Oid, Repo, Status};
use crate::patch::Id;

/// How often, in operations, the cache is pruned.
const PRUNE_EVERY: u64 = 64;

/// The staged and then the unstaged changes of some files.
pub(crate) struct Selected {
    pub files: Vec<FilePatches>,
    sides: Sides,
    /// The IDs that a listing gave before the write, less those that it takes, each with its file and side.
    untouched: HashMap<Id, (RelPath, bool)>,
    listed: HashSet<Id>,
}

impl Selected {
    /// Reads the files, marks each selection's lines with its number, and drops the files that play no part.
    pub fn take(
        attempt: &mut Attempt,
        selections: &[&Selection],
        sides: Sides,
        staged: Option<&Comparison>,
    ) -> Result<Self> {
        attempt.repo.control().report("Reading the changes");
        let (paths, hinted) = where_to_look(&attempt.loader, selections);
        if selections.iter().any(|selection| selection.takes_lines()) {
            attempt.loader.large_files = LargeFiles::All;
        }
        let changes = SelectableChanges::read(attempt, paths, sides, staged)?;
        let listed = &ids(&changes.staged) | &ids(&changes.unstaged);
        let mut wanted = Vec::new();
        if sides != Sides::Unstaged {
            let named = selections.iter().flat_map(|selection| &selection.ids);
            wanted.extend(named.map(|named| &named.wanted));
        }
        let mut files = staged_ids::attach(&mut attempt.loader, changes.staged, &wanted)?;
        files.extend(changes.unstaged);
        for folder in selections.iter().flat_map(|selection| &selection.paths) {
            if let Some(path) = changes
                .conflicted
                .iter()
                .find(|path| path.is_within(folder))
            {
                return Err(not_writable(path, "has a merge conflict"));
            }
        }
        let choice = SelectionSet {
            sides,
            selections,
            hinted: &hinted,
        };
        if let Some(mut authorship) = since::authorship(attempt, selections)? {
            files = divide_all(&mut authorship, attempt.root, files)?;
            let chosen = choose(attempt, &mut files, &choice);
            let note = since::note(&authorship, &files, selections);
            chosen.map_err(|error| error.with_notes(note.clone()))?;
            since::check_unambiguous(attempt, &authorship, selections)?;
            since::check_not_entangled(&authorship, &files, selections)?;
            attempt.outcome.notes.extend(note);
            attempt.outcome.names_all_files = true;
        } else {
            choose(attempt, &mut files, &choice)?;
        }

        let touched: HashSet<_> = attempt.outcome.paths.iter().collect();
        let is_touched = |change: &FileChange| {
            touched.contains(&change.path) || touched.contains(&change.old_path)
        };
        let touched_files = files.iter().filter(|file| is_touched(&file.change));
        let untouched = untouched(touched_files, &listed);
        let frees_a_path = |change: &FileChange| {
            change.is_staged() && (change.new.is_none() || change.path != change.old_path)
        };
        let mut steps = Vec::new();
        for file in files {
            if is_touched(&file.change) || (sides == Sides::Either && frees_a_path(&file.change)) {
                steps.extend(in_steps(file)?);
            }
        }
        Ok(Self {
            files: steps,
            sides,
            untouched,
            listed,
        })
    }

    /// The same for a selection of all that is staged, for which the work tree need not be read.
    pub fn of_staged(attempt: &mut Attempt, staged: &Comparison) -> Result<Self> {
        let everything = &Selection {
            paths: vec![RelPath::default()],
            ..Selection::default()
        };
        let mut scan = attempt.loader.scan(staged, &[]);
        let mut files = attempt.loader.finish(&mut scan)?;
        if let Some(path) = scan.conflicted.first() {
            return Err(not_writable(path, "has a merge conflict"));
        }
        if files.is_empty() {
            return Err(nothing_staged());
        }
        let choice = SelectionSet {
            sides: Sides::Staged,
            selections: &[everything],
            hinted: &[],
        };
        choose(attempt, &mut files, &choice)?;
        attempt.outcome.names_all_files = true;
        Ok(Self {
            sides: Sides::Staged,
            untouched: HashMap::new(),
            listed: ids(&files),
            files,
        })
    }

    /// For a write that takes no staged or unstaged patch: it only remembers the IDs that these files have.
    pub fn of_listed(files: &[FilePatches]) -> Self {
        let listed = ids(files);
        Self {
            files: Vec::new(),
            sides: Sides::Commits,
            untouched: untouched(files.iter(), &listed),
            listed,
        }
    }

    /// The same for the files at the outcome's paths, which it reads.
    pub fn of_outcome(attempt: &mut Attempt) -> Result<Self> {
        let mut listed = Vec::new();
        if attempt.outcome.paths.is_empty() {
            return Ok(Self::of_listed(&listed));
        }
        for status in [Status::Staged, Status::Unstaged] {
            listed.extend(attempt.loader.files(
                &attempt.repo.compare_status(status)?,
                &attempt.outcome.paths,
            )?);
        }
        Ok(Self::of_listed(&listed))
    }

    /// Whether the file had a staged or an unstaged patch that the write leaves alone.
    pub fn has_patches_in(&self, path: &RelPath) -> bool {
        self.untouched.values().any(|(other, _)| other == path)
    }

    /// Notes how the files now align, and reports the patches whose IDs are new all the same.
    pub fn keep_ids(&self, attempt: &mut Attempt, timeline: &Timeline, times: FinalTimes) {
        note_alignments(
            &attempt.loader,
            timeline,
            times,
            self.sides == Sides::Unstaged && times.index > 1,
        );
        if attempt
            .outcome
            .operation
            .is_some_and(|number| number % PRUNE_EVERY == 0)
        {
            attempt.loader.cache.prune();
        }
        // Where all was taken, no patch is left to have a new ID.
        if !self
            .files
            .iter()
            .flat_map(|file| &file.patches)
            .all(Patch::is_wholly_chosen)
        {
            self.report_remaining(attempt);
        }
    }

    pub fn report_remaining(&self, attempt: &mut Attempt) {
        let mut loader = PatchLoader::new(&attempt.repo.uninterruptible(), attempt.root);
        if attempt.outcome.paths.is_empty() {
            return;
        }
        if let Err(error) = self.list_again(attempt, &mut loader) {
            attempt.outcome.warnings.push(format!(
                "The write is done, but what remains could not be listed: {error}"
            ));
        }
    }

    fn list_again(&self, attempt: &mut Attempt, loader: &mut PatchLoader) -> Result<()> {
        let mut scans = Vec::new();
        for (status, other) in [
            (Status::Staged, Sides::Unstaged),
            (Status::Unstaged, Sides::Staged),
        ] {
            // On the other side, only an ID that was there can have changed.
            if self.sides != other
                || self
                    .untouched
                    .values()
                    .any(|(_, staged)| *staged == (status == Status::Staged))
            {
                scans.push(loader.scan(
                    &attempt.repo.uninterruptible().compare_status(status)?,
                    &attempt.outcome.paths,
                ));
            }
        }
        let files: Vec<_> = scans
            .iter_mut()
            .map(|scan| loader.finish(scan))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let present: HashSet<_> = files
            .iter()
            .flat_map(|file| &file.patches)
            .map(|patch| &patch.id)
            .collect();
        let lost: HashSet<_> = self
            .untouched
            .iter()
            .filter(|(id, _)| !present.contains(id))
            .map(|(_, place)| place)
            .collect();
        for file in files {
            let patches: Vec<_> = (0..file.patches.len())
                .filter(|index| !self.listed.contains(&file.patches[*index].id))
                .collect();
            let has_lost = |path: &RelPath| lost.contains(&(path.clone(), file.change.is_staged()));
            let list = match self.sides {
                sides if sides.offers(&file.change) => &mut attempt.outcome.remaining,
                _ if !has_lost(&file.change.path) && !has_lost(&file.change.old_path) => continue,
                Sides::Commits => &mut attempt.outcome.remaining,
                _ => &mut attempt.outcome.merged,
            };
            if !patches.is_empty() {
                list.push(ListedPatches { file, patches });
            }
        }
        let new = attempt
            .outcome
            .remaining
            .iter()
            .chain(&attempt.outcome.merged);
        loader.hint(new.map(|ListedPatches { file, patches }| {
            (
                &file.change.path,
                patches
                    .iter()
                    .map(|index| &file.patches[*index].id)
                    .collect(),
            )
        }));
        Ok(())
    }
}

/// The uncommitted changes that a selection may concern.
struct SelectableChanges {
    staged: Vec<FilePatches>,
    unstaged: Vec<FilePatches>,
    conflicted: Vec<RelPath>,
}

impl SelectableChanges {
    /// Reads the files at `paths`, none meaning all, and the other halves of their staged renames.
    fn read(
        attempt: &mut Attempt,
        mut paths: Vec<RelPath>,
        sides: Sides,
        staged_side: Option<&Comparison>,
    ) -> Result<Self> {
        let loader = &mut attempt.loader;
        let mut unstaged_scan = loader.scan(&Comparison::Unstaged, &paths);
        let mut staged = Vec::new();
        let mut conflicted = Vec::new();
        if let Some(side) = staged_side {
            // A commit must know of every staged file that could be in the way of a new one.
            let mut scan = loader.scan(side, if sides == Sides::Either { &[] } else { &paths });
            staged = loader.finish(&mut scan)?;
            let seen = PathSet::new(&paths);
            conflicted.extend(scan.conflicted.into_iter().filter(|path| seen.has(path)));
            let path_count = paths.len();
            for FilePatches { change, .. } in &staged {
                if seen.has(&change.path) != seen.has(&change.old_path) {
                    paths.extend([change.path.clone(), change.old_path.clone()]);
                }
            }
            if paths.len() > path_count {
                unstaged_scan = loader.scan(&Comparison::Unstaged, &paths);
            }
        }
        let mut unstaged = loader.finish(&mut unstaged_scan)?;
        if let (Some(Comparison::Staged { head }), Sides::Either) = (staged_side, sides) {
            drop_vanished_intents(attempt.repo, head, &staged, &mut unstaged)?;
        }
        conflicted.extend(unstaged_scan.conflicted);
        Ok(Self {
            staged,
            unstaged,
            conflicted,
        })
    }
}

/// A file that `git add -N` marked, and that was then removed, is listed as deleted although no commit has it.
fn drop_vanished_intents(
    repo: &Repo,
    head: &Oid,
    staged: &[FilePatches],
    unstaged: &mut Vec<FilePatches>,
) -> Result<()> {
    let mut vanished = HashSet::new();
    for FilePatches { change, .. } in &*unstaged {
        if change.new.is_none()
            && change
                .old
                .as_ref()
                .is_some_and(|old| old.oid == repo.empty_blob())
            && staged.iter().all(|file| file.change.path != change.path)
            && (*head == repo.empty_tree() || repo.tree(head)?.entry(&change.path)?.is_none())
        {
            vanished.insert(change.path.clone());
        }
    }
    unstaged.retain(|file| !vanished.contains(&file.change.path));
    Ok(())
}

pub(crate) fn nothing_staged() -> Error {
    Error::invalid(
        "Nothing is staged, and nothing was selected.",
        message!(
            "Select by `ids` or `paths` ({} is everything).",
            argument("paths").set_to(["."])
        ),
    )
}

fn untouched<'a>(
    files: impl Iterator<Item = &'a FilePatches>,
    listed: &HashSet<Id>,
) -> HashMap<Id, (RelPath, bool)> {
    let patches = files
        .filter(|file| Sides::Either.offers(&file.change))
        .flat_map(|file| file.patches.iter().map(move |patch| (file, patch)));
    let patches = patches.filter(|(_, patch)| !patch.is_chosen() && listed.contains(&patch.id));
    patches
        .map(|(file, patch)| {
            (
                patch.id.clone(),
                (file.change.path.clone(), file.change.is_staged()),
            )
        })
        .collect()
}

fn ids(files: &[FilePatches]) -> HashSet<Id> {
    files
        .iter()
        .flat_map(|file| &file.patches)
        .map(|patch| patch.id.clone())
        .collect()
}
