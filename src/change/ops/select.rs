//! Reads the files that a selection concerns and marks what it takes; after the write, keeps the other IDs good.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::alignments::{FinalTimes, note_alignments};
use super::choose::choose;
use super::lookup::where_to_look;
use super::outcome::ListedPatches;
use super::session::Attempt;
use crate::base::error::{Error, Result};
use crate::base::path::{PathSet, RelPath};
use crate::change::errors::not_writable;
use crate::change::list::file::{FileChange, FilePatches, Patch};
use crate::change::list::loader::PatchLoader;
use crate::change::list::sides::Sides;
use crate::change::list::since::Divider;
use crate::change::list::staged_ids;
use crate::change::plan::between::in_steps;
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
        let takes_lines = |selection: &&Selection| {
            selection.filter.is_given()
                || selection
                    .ids
                    .iter()
                    .any(|id| id.wanted.lines.is_some() || id.text.is_some())
        };
        if selections.iter().any(takes_lines) {
            attempt.loader.large_files = LargeFiles::All;
        }
        let mut unstaged = attempt.loader.scan(&Comparison::Unstaged, &paths);
        let (mut files, mut conflicted) = (Vec::new(), Vec::new());
        if let Some(side) = staged {
            // A commit must know of every staged file that could be in the way of a new one.
            let mut scan = attempt
                .loader
                .scan(side, if sides == Sides::Either { &[] } else { &paths });
            files = attempt.loader.finish(&mut scan)?;
            let seen = PathSet::new(&paths);
            conflicted.extend(scan.conflicted.into_iter().filter(|path| seen.has(path)));
            let renames = files
                .iter()
                .map(|file| [&file.change.path, &file.change.old_path]);
            let unseen: Vec<_> = renames
                .filter(|[new, old]| seen.has(new) != seen.has(old))
                .flatten()
                .cloned()
                .collect();
            if !unseen.is_empty() {
                unstaged = attempt
                    .loader
                    .scan(&Comparison::Unstaged, &[paths, unseen].concat());
            }
        }
        let mut unstaged_files = attempt.loader.finish(&mut unstaged)?;
        if let Some(Comparison::Staged { head }) = staged.filter(|_| sides == Sides::Either) {
            drop_vanished_intents(attempt.repo, head, &files, &mut unstaged_files)?;
        }
        conflicted.extend(unstaged.conflicted);
        let listed = &ids(&files) | &ids(&unstaged_files);
        let wanted = selections
            .iter()
            .filter(|_| sides != Sides::Unstaged)
            .flat_map(|selection| &selection.ids);
        files = staged_ids::attach(
            &mut attempt.loader,
            files,
            &wanted.map(|named| &named.wanted).collect::<Vec<_>>(),
        )?;
        files.extend(unstaged_files);
        let mut checkpoints: BTreeSet<_> = selections
            .iter()
            .filter_map(|selection| selection.since.as_ref())
            .collect();
        if let Some(since) = checkpoints.pop_first() {
            if !checkpoints.is_empty() {
                return Err(Error::invalid(
                    "The plan names several checkpoints as `since`.",
                    "Make a call for each.",
                ));
            }
            files = Divider::open(attempt.repo, attempt.root, since)?.divide_all(files)?;
            attempt.outcome.names_all_files = true;
        }
        let whole: Vec<_> = selections
            .iter()
            .flat_map(|selection| selection.paths.iter().cloned())
            .collect();
        if let Some(path) = conflicted
            .iter()
            .find(|path| whole.iter().any(|folder| path.is_within(folder)))
        {
            return Err(not_writable(path, "has a merge conflict"));
        }
        choose(attempt, &mut files, sides, selections, &hinted)?;

        let touched: HashSet<_> = attempt.outcome.paths.iter().collect();
        let is_touched = |change: &FileChange| {
            touched.contains(&change.path) || touched.contains(&change.old_path)
        };
        let untouched = untouched(
            files.iter().filter(|file| is_touched(&file.change)),
            &listed,
        );
        let frees_a_path = |change: &FileChange| {
            change.is_staged() && (change.new.is_none() || change.path != change.old_path)
        };
        files.retain(|file| {
            is_touched(&file.change) || (sides == Sides::Either && frees_a_path(&file.change))
        });
        let files = files
            .into_iter()
            .map(in_steps)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        Ok(Self {
            files,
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
        scan.conflicted.first().map_or(Ok(()), |path| {
            Err(not_writable(path, "has a merge conflict"))
        })?;
        if files.is_empty() {
            return Err(nothing_staged());
        }
        choose(attempt, &mut files, Sides::Staged, &[everything], &[])?;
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
        for status in [Status::Staged, Status::Unstaged]
            .into_iter()
            .filter(|_| !attempt.outcome.paths.is_empty())
        {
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
            list.extend((!patches.is_empty()).then_some(ListedPatches { file, patches }));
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
        r#"Select by `ids` or `paths` (["."] is everything)."#,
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
