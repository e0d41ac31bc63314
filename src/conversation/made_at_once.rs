//! Lines that one shell command both wrote and put away in a commit or a stash, so that no snapshot saw them on disk.
//!
//! They never are uncommitted lines, and matter only when that commit or stash is dropped: the agent is not told of
//! the loss of its own work.

use std::collections::{BTreeMap, HashSet};

use super::command::CommandWords;
use super::log::{Author, Endings, LogEntry, UnseenWrite};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Oid, Repo};
use crate::source::snapshot::Snapshot;

/// Of a command that commits or stashes more files, the rest have no known author.
const MAX_FILES: usize = 200;
/// How far back HEAD's reflog is read.
const MAX_MOVES: usize = 50;

pub(super) type UnseenWrites = BTreeMap<RelPath, Vec<UnseenWrite>>;

/// An [`UnseenWrite`] as the log explains it.
pub(super) struct AttributedWrite {
    pub path: RelPath,
    pub write: UnseenWrite,
    pub author: Author,
    /// HEAD before the command. After `git reset --soft`, a commit has lines of this one that its base lacks.
    pub head_before: Option<Oid>,
}

/// A commit, or a part of a stash, that a command made from the work tree.
struct FreshCommit {
    /// HEAD just before. `None` stands for no files.
    base: Option<Oid>,
    commit: Oid,
}

/// The files in the commits and stashes that `commands` made between two snapshots.
pub(super) fn find(
    repo: &Repo,
    before: &Snapshot,
    after: &Snapshot,
    commands: &[&str],
) -> Result<UnseenWrites> {
    // These would bring lines into the commit that the command did not write.
    let may_take_others_lines = |command: &&str| {
        let applies_stash = command.contains("stash pop") || command.contains("stash apply");
        applies_stash || CommandWords::of(command).moves_files()
    };
    let mut writes = UnseenWrites::new();
    if commands.is_empty() || commands.iter().any(may_take_others_lines) {
        return Ok(writes);
    }
    let mut fresh = fresh_commits(repo, before, after)?;
    fresh.extend(fresh_stashes(repo, before, after)?);
    for FreshCommit { base, commit } in fresh {
        let comparison = Comparison::Trees {
            old: base.clone().unwrap_or_else(|| repo.empty_tree()),
            new: commit.clone(),
        };
        for swap in repo.swaps(&comparison)? {
            if let Some(path) = repo.root_path(swap.path.as_bytes())
                && writes.len() < MAX_FILES
                && !before.hides(&path)
            {
                let write = UnseenWrite {
                    base: base.clone(),
                    commit: commit.clone(),
                    dirty_before: before.files.get(&path).map(|file| file.disk.clone()),
                };
                writes.entry(path).or_default().push(write);
            }
        }
    }
    Ok(writes)
}

/// The commits that `git commit` made here, as HEAD's reflog tells, on the way to a tip that is new.
fn fresh_commits(repo: &Repo, before: &Snapshot, after: &Snapshot) -> Result<Vec<FreshCommit>> {
    let old_tips: HashSet<_> = before.head.iter().chain(before.branches.values()).collect();
    let mut wanted: HashSet<_> = after.head.iter().chain(after.branches.values()).collect();
    wanted.retain(|tip| !old_tips.contains(tip));
    let mut fresh = Vec::new();
    if wanted.is_empty() {
        return Ok(fresh);
    }
    let moves = repo.moves("HEAD", MAX_MOVES)?;
    for pair in moves.windows(2) {
        let (latest, previous) = (&pair[0], &pair[1]);
        let reason = latest.reason.as_str();
        if reason.starts_with("checkout:") || reason == "reset: moving to HEAD" {
            continue;
        }
        let is_commit = reason.starts_with("commit:") || reason.starts_with("commit (amend):");
        if !is_commit || !wanted.contains(&latest.to) || old_tips.contains(&latest.to) {
            break;
        }
        wanted.insert(&previous.to);
        fresh.push(FreshCommit {
            base: Some(previous.to.clone()),
            commit: latest.to.clone(),
        });
    }
    Ok(fresh)
}

fn fresh_stashes(repo: &Repo, before: &Snapshot, after: &Snapshot) -> Result<Vec<FreshCommit>> {
    let mut fresh = Vec::new();
    for stash in &after.stashes {
        if before.stashes.contains(stash) {
            continue;
        }
        let parents = repo.objects()?.commit(&stash.oid)?.parents;
        // All work trees share the stash, so another may have made this one.
        if parents.first() != before.head.as_ref() {
            continue;
        }
        fresh.push(FreshCommit {
            base: before.head.clone(),
            commit: stash.oid.clone(),
        });
        // The third parent has the untracked files.
        if let Some(untracked) = parents.get(2) {
            fresh.push(FreshCommit {
                base: None,
                commit: untracked.clone(),
            });
        }
    }
    Ok(fresh)
}

pub(super) fn from_log(log: &[LogEntry]) -> Vec<AttributedWrite> {
    let endings = Endings::of(log);
    let mut attributed = Vec::new();
    for entry in log {
        let LogEntry::Interval(interval) = entry else {
            continue;
        };
        for (path, writes) in &interval.unseen_writes {
            for write in writes {
                attributed.push(AttributedWrite {
                    path: path.clone(),
                    write: write.clone(),
                    author: endings.shell_author(&interval.shells, &[]),
                    head_before: interval.head_before.clone(),
                });
            }
        }
    }
    attributed
}
