//! Finds the stashes that a shell command dropped and the commits that it left on no branch, and what of their work is
//! now nowhere.

use super::findings::{GoneWork, LeftTip, LostThing};
use super::places::Places;
use super::work::Work;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::conversation::ShellRun;
use crate::git::{Comparison, Keepers, Oid, Repo, Stash};
use crate::source::contents::OnDisk;

/// Once so many files of a stash or a branch are known to have lost work, the rest are not read.
const MAX_GONE_FILES: usize = 50;
/// How many of the commits that are on no branch are looked for among the new ones.
const MAX_COMMITS: usize = 1000;

/// The stashes that have left the list, by a pop or a drop.
pub(super) fn missing_stashes<'a>(repo: &Repo, run: &'a ShellRun) -> Vec<&'a Stash> {
    let is_listed = |stash: &Stash| run.after.stashes.iter().any(|now| now.oid == stash.oid);
    let mut missing: Vec<_> = run
        .before
        .stashes
        .iter()
        .filter(|old| !is_listed(old))
        .collect();
    // All work trees share the stash, so a pop in another one would look like a drop in this.
    if !run.command.contains("stash") && repo.has_linked_work_trees() {
        missing.clear();
    }
    missing
}

/// The earlier tips, of branches and of a detached HEAD, that are now on no branch.
pub(super) fn left_tips(repo: &Repo, run: &ShellRun) -> Result<Vec<LeftTip>> {
    let (before, after) = (&run.before, &run.after);
    let mut tips = Vec::new();
    for (name, commit) in &before.branches {
        if after.branches.get(name) == Some(commit) || repo.is_kept_by(commit, Keepers::Branches)? {
            continue;
        }
        // All work trees share the branches, and somebody else may be at work in another.
        let is_here = [&before.branch, &after.branch].contains(&&Some(name.clone()));
        let may_be_ours = run.command.contains("git") || !repo.has_linked_work_trees();
        if is_here || (may_be_ours && repo.check_movable(name).is_ok()) {
            let (name, commit) = (name.clone(), commit.clone());
            tips.push(LeftTip { name, commit });
        }
    }
    // During a rebase, HEAD is detached at copies of the branch's commits.
    if let Some(commit) = &before.head
        && before.branch.is_none()
        && !before.is_stopped
        && before.head != after.head
        && !repo.is_kept_by(commit, Keepers::AllRefs)?
    {
        let (name, commit) = ("HEAD".to_owned(), commit.clone());
        tips.push(LeftTip { name, commit });
    }
    Ok(tips)
}

/// Tells a dropped stash from a popped one, whose changes have come into the work tree.
pub(super) fn examine_stash(
    places: &mut Places,
    run: &ShellRun,
    stash: &Stash,
) -> Result<Option<LostThing<Stash>>> {
    let parents = places.writer.objects()?.commit(&stash.oid)?.parents;
    let mut gone = gone_between(places, parents.first(), &stash.oid, |_| None)?;
    if let Some(untracked) = parents.get(2) {
        gone.extend(gone_between(places, None, untracked, |_| None)?);
    }
    let has_changed_files =
        run.before.files != run.after.files || run.before.head != run.after.head;
    // After a pop, the same command may have gone on to edit the lines.
    let says_pop = run.command.contains("stash pop") && !run.command.contains("stash drop");
    let is_dirty = |work: &GoneWork| run.after.files.contains_key(&work.path);
    if has_changed_files && (gone.is_empty() || (says_pop && gone.iter().all(is_dirty))) {
        return Ok(None);
    }
    let thing = stash.clone();
    Ok(Some(LostThing { thing, gone }))
}

pub(super) fn examine_tip(
    places: &mut Places,
    run: &ShellRun,
    tip: LeftTip,
) -> Result<LostThing<LeftTip>> {
    let gone = gone_with_tip(places, run, &tip)?;
    Ok(LostThing { thing: tip, gone })
}

fn gone_with_tip(places: &mut Places, run: &ShellRun, tip: &LeftTip) -> Result<Vec<GoneWork>> {
    let repo = places.writer;
    let unkept = repo.unkept_commits(&tip.commit, MAX_COMMITS)?;
    if unkept.commits.is_empty() {
        return Ok(Vec::new());
    }
    let new_tip = match tip.name.as_str() {
        "HEAD" => run.after.head.as_ref(),
        branch => run.after.branches.get(branch),
    };
    let mut objects = repo.objects()?;
    // An amend replaces a commit on purpose, whatever it changes.
    if let Some(new) = new_tip
        && places.was_made_now(new)
        && repo
            .moves(&tip.name, 1)?
            .iter()
            .any(|last| last.reason.starts_with("commit (amend)"))
        && objects.commit(new)?.parents == objects.commit(&tip.commit)?.parents
    {
        return Ok(Vec::new());
    }
    // Where a file had uncommitted edits, those are the latest word on the commits' lines.
    let was_checked_out = run.before.head.as_ref() == Some(&tip.commit);
    let edited = |path: &RelPath| match run.before.files.get(path) {
        Some(file) if was_checked_out => Some(file.disk.clone()),
        _ => None,
    };
    let mut gone = gone_between(places, unkept.base.as_ref(), &tip.commit, edited)?;
    if let Some(new) = new_tip
        && !gone.is_empty()
        && let Some(onto) = rebased_onto(repo, &unkept.commits, new)?
    {
        leave_out_resolved_by_hand(places, &mut gone, [&tip.commit, &onto], new)?;
    }
    Ok(gone)
}

/// The work from `base` to `commit` that is in none of the places. `edited` gives a later version of a file, if any.
fn gone_between(
    places: &mut Places,
    base: Option<&Oid>,
    commit: &Oid,
    edited: impl Fn(&RelPath) -> Option<OnDisk>,
) -> Result<Vec<GoneWork>> {
    let repo = places.writer;
    let comparison = Comparison::Trees {
        old: base.cloned().unwrap_or_else(|| repo.empty_tree()),
        new: commit.clone(),
    };
    let mut gone = Vec::new();
    for change in repo.swaps(&comparison)? {
        let Some(path) = repo.root_path(change.path.as_bytes()) else {
            continue;
        };
        if gone.len() >= MAX_GONE_FILES {
            break;
        }
        if places.has_entry(&path, change.after.as_ref())? {
            continue;
        }
        let mut work = Work {
            base: places.stored(change.before.as_ref())?,
            version: places.stored(change.after.as_ref())?,
        };
        let mut versions = places.versions(&path)?;
        if work.missing_from(&versions).is_none() {
            continue;
        }
        if let Some(disk) = edited(&path) {
            work.version = places.on_disk(&path, &disk)?;
        }
        if let Some(version) = &work.version
            && versions.iter().all(Option::is_none)
        {
            let renamed = places.arrivals_like(&path, Some(commit))?.into_iter();
            versions.extend(renamed.filter(|other| version.resembles(other)).map(Some));
        }
        if let Some(missing) = work.missing_from(&versions) {
            gone.push(GoneWork::new(&path, work, missing));
        }
    }
    Ok(gone)
}

/// If the commits at `new` are copies of the `old` ones, the commit that they were put on.
fn rebased_onto(repo: &Repo, old: &[Oid], new: &Oid) -> Result<Option<Oid>> {
    let mut objects = repo.objects()?;
    let mut originals = Vec::new();
    for oid in old {
        let commit = objects.commit(oid)?;
        originals.push((commit.subject(), commit.author));
    }
    let mut onto = None;
    let mut commit = objects.commit(new)?;
    while let Some(parent) = commit.parents.first().cloned()
        && originals.contains(&(commit.subject(), commit.author.clone()))
    {
        commit = objects.commit(&parent)?;
        onto = Some(parent);
    }
    Ok(onto)
}

/// A file of `new` with lines that neither of the two `sides` of a rebase has was merged by hand. The old lines gave
/// way to those on purpose, unlike where one side was simply taken.
fn leave_out_resolved_by_hand(
    places: &mut Places,
    gone: &mut Vec<GoneWork>,
    sides: [&Oid; 2],
    new: &Oid,
) -> Result<()> {
    let mut new = places.writer.tree(new)?;
    let mut sides = [places.writer.tree(sides[0])?, places.writer.tree(sides[1])?];
    for work in std::mem::take(gone) {
        let mut known = Vec::new();
        for side in &mut sides {
            known.push(places.stored(side.entry(&work.path)?.as_ref())?);
        }
        let known: Vec<_> = known.iter().map(Option::as_ref).collect();
        let result = places.stored(new.entry(&work.path)?.as_ref())?;
        if result.is_none_or(|result| result.lines_not_in(&known).is_empty()) {
            gone.push(work);
        }
    }
    Ok(())
}
