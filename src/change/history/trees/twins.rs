//! Finds the commits of a branch that the target of a rebase has already, singly or squashed into one.
//!
//! A commit of the target is the *twin* of a run of the branch's commits if replaying the run on the twin's parent gives
//! the twin's tree, and no later commit has reverted it. Git goes by patch IDs instead, which ignore white space, know
//! nothing of reverts, and match only single commits.
//!
//! That proof takes a merge, so two cheap sums pick the candidates: one over the names of the changed files, and one
//! over the lines that are added less those that are removed. Neither depends on how a diff aligns, and the sums of a
//! run are those of its commits added up.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::history::plan::Twin;
use crate::change::history::stack::Stack;
use crate::change::merging::Replay;
use crate::git::{CommitObject, Comparison, Drivers, Mode, Oid, Swap, TreeEntry};
use crate::patch::{Change, Merge};

/// How many of the target's latest commits to the branch's files are looked at.
const MAX_CANDIDATES: usize = 5000;
/// How many merges may fail to prove a twin before the search ends, and how many later commits are tried as its revert.
const MAX_TRIALS: usize = 100;
/// A larger file counts as one line.
const MAX_TEXT_BYTES: u64 = 4 << 20;

/// For the hash of each line whose number of copies changes, by how many.
type NetLines = HashMap<u64, i64>;

/// A commit that is no merge, or a run of commits, as one change.
struct Changeset {
    trees: Change<Oid>,
    swaps: Vec<Swap>,
}

/// Commits of the branch whose sums are those of a commit of the target.
struct PossibleTwin {
    covers: Vec<Oid>,
    trees: Change<Oid>,
    /// An index in [`TwinSearch::candidates`].
    candidate: usize,
}

struct TwinSearch<'a, 'r> {
    replay: &'a mut Replay<'r>,
    /// The target's commits, the newest first.
    candidates: Vec<(CommitObject, Changeset)>,
    by_names: HashMap<u64, Vec<usize>>,
    /// The candidates by their sums of names and of lines, for those sums of names that some run has had.
    by_lines: HashMap<u64, HashMap<u64, Vec<usize>>>,
    sums: HashMap<TreeEntry, u64>,
}

pub(in crate::change::history) fn find(
    replay: &mut Replay,
    stack: &Stack,
    onto: &Oid,
) -> Result<Vec<Twin>> {
    let own = changesets(replay, &stack.commits)?;
    let paths: BTreeSet<_> = own
        .iter()
        .flat_map(|change| &change.swaps)
        .map(|swap| &swap.path)
        .collect();
    let paths: Vec<_> = paths.into_iter().cloned().collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut search = TwinSearch::new(replay, &stack.head.oid, onto, &paths)?;
    if search.candidates.is_empty() {
        return Ok(Vec::new());
    }
    let mut matches = search.straight_runs(stack, &own)?;
    matches.extend(search.runs_with_merges(stack, onto)?);
    // A squash of A and B may also match A alone, if B changes nothing in the end. The longest run goes first.
    matches.sort_by_key(|found| std::cmp::Reverse(found.covers.len()));

    let mut twins: Vec<Twin> = Vec::new();
    let mut covered = HashSet::new();
    let mut failures = 0;
    for found in matches {
        let commit = search.candidates[found.candidate].0.clone();
        let is_taken = twins.iter().any(|twin| twin.commit.oid == commit.oid);
        if is_taken || found.covers.iter().any(|oid| covered.contains(oid)) {
            continue;
        }
        if search.gives_its_tree(&found)? && !search.is_reverted(found.candidate, onto)? {
            covered.extend(found.covers.iter().cloned());
            let covers = found.covers;
            twins.push(Twin { commit, covers });
        } else {
            failures += 1;
            if failures == MAX_TRIALS {
                break;
            }
        }
    }
    Ok(twins)
}

/// What each of `commits`, none of which is a merge, changes.
fn changesets(replay: &mut Replay, commits: &[CommitObject]) -> Result<Vec<Changeset>> {
    let mut trees = Vec::new();
    for commit in commits {
        trees.push(Change {
            before: replay.tree_of(commit.parents.first())?,
            after: commit.tree.clone(),
        });
    }
    changesets_between(replay, trees)
}

fn changesets_between(replay: &Replay, trees: Vec<Change<Oid>>) -> Result<Vec<Changeset>> {
    let pairs: Vec<_> = trees.iter().map(Change::as_ref).collect();
    let swaps = replay.writer.swaps_between(&pairs)?;
    let both = trees.into_iter().zip(swaps);
    Ok(both
        .map(|(trees, swaps)| Changeset { trees, swaps })
        .collect())
}

impl<'a, 'r> TwinSearch<'a, 'r> {
    fn new(replay: &'a mut Replay<'r>, head: &Oid, onto: &Oid, paths: &[RelPath]) -> Result<Self> {
        let mut oids = replay.writer.commits_touching(head, onto, paths)?;
        oids.truncate(MAX_CANDIDATES);
        // What the first commit of a shallow clone changed is not known.
        let shallow = replay.writer.shallow_commits();
        let mut commits = Vec::new();
        for oid in oids.iter().filter(|oid| !shallow.contains(oid)) {
            commits.push(replay.commit(oid)?);
        }
        let changes = changesets(replay, &commits)?;
        let mut by_names: HashMap<_, Vec<_>> = HashMap::new();
        for (index, change) in changes.iter().enumerate() {
            by_names
                .entry(sum_of_names(&change.swaps))
                .or_default()
                .push(index);
        }
        Ok(Self {
            replay,
            candidates: commits.into_iter().zip(changes).collect(),
            by_names,
            by_lines: HashMap::new(),
            sums: HashMap::new(),
        })
    }

    /// The matches among the runs in which each commit is the parent of the next.
    fn straight_runs(&mut self, stack: &Stack, own: &[Changeset]) -> Result<Vec<PossibleTwin>> {
        let commits = &stack.commits;
        let mut matches = Vec::new();
        for first in 0..commits.len() {
            self.replay.writer.control().check()?;
            let mut run = RunSums::default();
            for last in first..commits.len() {
                if last > first && commits[last].parents.first() != Some(&commits[last - 1].oid) {
                    break;
                }
                run.add(&own[last].swaps);
                // An empty commit at either end of a run is not part of what was squashed.
                let has_empty_end = own[first].swaps.is_empty() || own[last].swaps.is_empty();
                if has_empty_end || !self.by_names.contains_key(&run.names) {
                    continue;
                }
                for swap in run.unsummed.drain(..) {
                    run.lines = run
                        .lines
                        .wrapping_add(self.sum_of_lines(std::slice::from_ref(swap))?);
                }
                for candidate in self.candidates_with(run.names, run.lines)? {
                    matches.push(PossibleTwin {
                        covers: commits[first..=last]
                            .iter()
                            .map(|commit| commit.oid.clone())
                            .collect(),
                        trees: Change {
                            before: own[first].trees.before.clone(),
                            after: own[last].trees.after.clone(),
                        },
                        candidate,
                    });
                }
            }
        }
        Ok(matches)
    }

    /// The matches among the beginnings of the branch that have a merge in them. A branch that had the target merged
    /// into it is squashed as its difference from their last merge base.
    fn runs_with_merges(&mut self, stack: &Stack, onto: &Oid) -> Result<Vec<PossibleTwin>> {
        let mut bases: HashMap<&Oid, Oid> = HashMap::new();
        let mut ends = Vec::new();
        let mut trees = Vec::new();
        for commit in &stack.range {
            let base = if commit.is_merge() {
                self.replay.writer.merge_base(&commit.oid, onto)?
            } else {
                commit
                    .parents
                    .first()
                    .and_then(|parent| bases.get(parent))
                    .cloned()
            };
            let Some(base) = base else { continue };
            trees.push(Change {
                before: self.replay.tree_of(Some(&base))?,
                after: commit.tree.clone(),
            });
            bases.insert(&commit.oid, base);
            ends.push(&commit.oid);
        }
        let mut matches = Vec::new();
        for (end, change) in ends
            .into_iter()
            .zip(changesets_between(self.replay, trees)?)
        {
            let names = sum_of_names(&change.swaps);
            if !self.by_names.contains_key(&names) {
                continue;
            }
            let lines = self.sum_of_lines(&change.swaps)?;
            for candidate in self.candidates_with(names, lines)? {
                matches.push(PossibleTwin {
                    covers: ancestors(stack, end),
                    trees: change.trees.clone(),
                    candidate,
                });
            }
        }
        Ok(matches)
    }

    /// Only here are the candidates' files read, so that a partial clone fetches few of them.
    fn candidates_with(&mut self, names: u64, lines: u64) -> Result<Vec<usize>> {
        if !self.by_lines.contains_key(&names) {
            let mut by_lines: HashMap<_, Vec<_>> = HashMap::new();
            for index in self.by_names.get(&names).cloned().unwrap_or_default() {
                let swaps = self.candidates[index].1.swaps.clone();
                by_lines
                    .entry(self.sum_of_lines(&swaps)?)
                    .or_default()
                    .push(index);
            }
            self.by_lines.insert(names, by_lines);
        }
        Ok(self.by_lines[&names]
            .get(&lines)
            .cloned()
            .unwrap_or_default())
    }

    fn gives_its_tree(&mut self, found: &PossibleTwin) -> Result<bool> {
        let twin = self.candidates[found.candidate].1.trees.clone();
        Ok(self.replayed(&found.trees, &twin.before)? == Some(twin.after))
    }

    /// Whether a later commit took some of the twin's change back. One that edits its lines further, or moves them
    /// elsewhere, does not.
    fn is_reverted(&mut self, candidate: usize, onto: &Oid) -> Result<bool> {
        let (twin, change) = &self.candidates[candidate];
        // What git and the forges write in the message of a revert.
        let by_id = format!("This reverts commit {}", twin.oid);
        let by_subject = format!("Revert \"{}", without_number(&twin.subject()));
        let twin = twin.oid.clone();
        let trees = change.trees.clone();
        let paths: Vec<_> = change.swaps.iter().map(|swap| swap.path.clone()).collect();
        let tip = self.replay.tree_of(Some(onto))?;
        let on_tip = self.replayed(&trees, &tip)?;
        if on_tip.as_ref() == Some(&tip) {
            return Ok(false);
        }
        let mut later = Vec::new();
        let oids = self.replay.writer.commits_touching(&twin, onto, &paths)?;
        for oid in oids.iter().rev().take(MAX_TRIALS) {
            let commit = self.replay.commit(oid)?;
            if commit.message.contains_str(&by_id) || commit.subject().starts_with(&by_subject) {
                return Ok(true);
            }
            if let Some(again) = self.replayed(&trees, &commit.tree)?
                && again != commit.tree
                && self.takes_back(&commit, &again)?
            {
                return Ok(true);
            }
            later.push(commit);
        }

        // No single commit took it back, but several may have, or one that came after a rename.
        let mut paths: HashSet<_> = paths.into_iter().collect();
        let missing = if let Some(restored) = &on_tip {
            // Its lines may have gone to any file that changed together with its own.
            for change in changesets(self.replay, &later)? {
                paths.extend(change.swaps.into_iter().map(|swap| swap.path));
            }
            self.net_lines(
                &self
                    .replay
                    .writer
                    .swaps(&Comparison::of_trees(&tip, restored))?,
            )?
        } else {
            // Its lines were changed again, so those that it added are gone either way. Those that it removed tell.
            let mut removed = self.net_lines(&self.candidates[candidate].1.swaps.clone())?;
            removed.retain(|_, count| *count < 0);
            if removed.is_empty() {
                return Ok(false);
            }
            // A file that is renamed and then reformatted is no longer like its old self, so go commit by commit.
            for change in changesets(self.replay, &later)? {
                let is_gone = |swap: &Swap| swap.after.is_none() && paths.contains(&swap.path);
                if change.swaps.iter().any(is_gone) {
                    let created = change
                        .swaps
                        .into_iter()
                        .filter(|swap| swap.before.is_none());
                    paths.extend(created.map(|swap| swap.path));
                }
            }
            removed
        };
        let done = self.net_lines_in(&trees.after, &tip, paths)?;
        Ok(undoes_most(&done, &missing))
    }

    /// Whether `commit` itself undid most of what leads from its tree to `restored`, and put it nowhere else.
    fn takes_back(&mut self, commit: &CommitObject, restored: &Oid) -> Result<bool> {
        let parent = self.replay.tree_of(commit.parents.first())?;
        let done = self.net_lines(
            &self
                .replay
                .writer
                .swaps(&Comparison::of_trees(&parent, &commit.tree))?,
        )?;
        let missing = self.net_lines(
            &self
                .replay
                .writer
                .swaps(&Comparison::of_trees(&commit.tree, restored))?,
        )?;
        Ok(undoes_most(&done, &missing))
    }

    /// The net lines from one tree to another, in the files at `paths` and in what they were renamed to.
    fn net_lines_in(
        &mut self,
        old: &Oid,
        new: &Oid,
        mut paths: HashSet<RelPath>,
    ) -> Result<NetLines> {
        let mut swaps = self.replay.writer.swaps(&Comparison::of_trees(old, new))?;
        let is_gone = |swap: &Swap| swap.after.is_none() && paths.contains(&swap.path);
        if swaps.iter().any(is_gone) {
            let comparison = Comparison::Trees {
                old: old.clone(),
                new: new.clone(),
            };
            for renamed in self.replay.writer.renames(&comparison)? {
                if paths.contains(&renamed.old_path) {
                    paths.insert(renamed.path);
                }
            }
        }
        swaps.retain(|swap| paths.contains(&swap.path));
        self.net_lines(&swaps)
    }

    /// The tree `onto` with `change` merged in, or `None` if they conflict.
    fn replayed(&mut self, change: &Change<Oid>, onto: &Oid) -> Result<Option<Oid>> {
        let trees = Merge {
            base: &change.before,
            current: onto,
            incoming: &change.after,
        };
        if let Some(result) = trees.trivial() {
            return Ok(Some(Oid::clone(result)));
        }
        let merged = self
            .replay
            .sandbox
            .merge_trees(trees, onto, Drivers::None)?;
        Ok(merged.unmerged.is_empty().then_some(merged.tree))
    }

    fn sum_of_lines(&mut self, swaps: &[Swap]) -> Result<u64> {
        let mut sum = 0u64;
        for swap in swaps {
            sum = sum.wrapping_add(self.sum_of_file(swap.after.as_ref())?);
            sum = sum.wrapping_sub(self.sum_of_file(swap.before.as_ref())?);
        }
        Ok(sum)
    }

    fn sum_of_file(&mut self, entry: Option<&TreeEntry>) -> Result<u64> {
        let Some(entry) = entry else { return Ok(0) };
        if !self.sums.contains_key(entry) {
            let sum = self.lines(entry)?.into_iter().fold(0, u64::wrapping_add);
            self.sums.insert(entry.clone(), sum);
        }
        Ok(self.sums[entry])
    }

    fn net_lines(&mut self, swaps: &[Swap]) -> Result<NetLines> {
        let mut counts = HashMap::new();
        for swap in swaps {
            for (entry, sign) in [(&swap.before, -1), (&swap.after, 1)] {
                let Some(entry) = entry else { continue };
                for line in self.lines(entry)? {
                    *counts.entry(line).or_default() += sign;
                }
            }
        }
        counts.retain(|_, count| *count != 0);
        Ok(counts)
    }

    /// A hash of each line of a file, and one of its mode. A line stays the same when it is indented anew.
    fn lines(&mut self, entry: &TreeEntry) -> Result<Vec<u64>> {
        let objects = &mut self.replay.sandbox.builder.objects;
        let mut lines = vec![hash(entry.mode)];
        if entry.mode == Mode::Submodule || objects.size(&entry.oid)? > MAX_TEXT_BYTES {
            lines.push(hash(&entry.oid));
        } else {
            let text = objects.read(&entry.oid)?;
            lines.extend(text.lines().map(|line| hash(line.trim_ascii())));
        }
        Ok(lines)
    }
}

/// The sums of a run, kept up as it grows by one commit at a time.
#[derive(Default)]
struct RunSums<'a> {
    /// What each path that the run has touched had before it.
    originals: HashMap<&'a RelPath, &'a Option<TreeEntry>>,
    names: u64,
    lines: u64,
    /// The changes that `lines` does not have yet. Most runs match no candidate's names, and need no file read.
    unsummed: Vec<&'a Swap>,
}

impl<'a> RunSums<'a> {
    fn add(&mut self, swaps: &'a [Swap]) {
        for swap in swaps {
            let original = *self.originals.entry(&swap.path).or_insert(&swap.before);
            if swap.before == *original {
                self.names = self.names.wrapping_add(hash(&swap.path));
            } else if swap.after == *original {
                self.names = self.names.wrapping_sub(hash(&swap.path));
            }
            self.unsummed.push(swap);
        }
    }
}

/// Whether `done` goes the other way for most lines of `change`. A change that only reorders lines shows in no count, so
/// nothing proves that it still stands.
fn undoes_most(done: &NetLines, change: &NetLines) -> bool {
    let mut undone = 0;
    for (line, count) in change {
        if done.get(line).is_some_and(|own| own * count < 0) {
            undone += 1;
        }
    }
    change.is_empty() || undone * 2 > change.len()
}

/// A forge adds the number of the pull request to a squash's subject, and may leave it out when it quotes that.
fn without_number(subject: &str) -> &str {
    subject
        .rsplit_once(" (#")
        .map_or(subject, |(title, _)| title)
}

fn sum_of_names(swaps: &[Swap]) -> u64 {
    swaps
        .iter()
        .map(|swap| hash(&swap.path))
        .fold(0, u64::wrapping_add)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// `end`, and the commits of the stack that it descends from, the oldest first.
fn ancestors(stack: &Stack, end: &Oid) -> Vec<Oid> {
    let mut wanted = HashSet::from([end]);
    let mut found = Vec::new();
    for commit in stack.range.iter().rev() {
        if wanted.contains(&commit.oid) {
            wanted.extend(&commit.parents);
            found.push(commit.oid.clone());
        }
    }
    found.reverse();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swap(path: &str, before: &str, after: &str) -> Swap {
        let entry = |oid: &str| {
            Some(TreeEntry {
                mode: Mode::File,
                oid: Oid::new(oid),
            })
        };
        Swap {
            path: RelPath::new(path),
            before: entry(before),
            after: entry(after),
        }
    }

    #[test]
    fn a_file_that_a_run_changes_back_is_not_among_its_names() {
        let commits = [
            vec![swap("a", "1", "2"), swap("b", "1", "2")],
            vec![swap("a", "2", "3"), swap("b", "2", "1")],
        ];
        let mut run = RunSums::default();
        commits.iter().for_each(|swaps| run.add(swaps));
        assert_eq!(run.names, sum_of_names(&[swap("a", "1", "3")]));
    }
}
