//! Finds the commit behind each side of a conflict: the one that removed and added most of the same lines.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{CommitObject, Oid, Repo};
use crate::patch::Diff;

/// A side's older commits are not looked at.
const MAX_COMMITS: usize = 200;

/// A line that was added or removed, without the white space around it. It holds no text, since a line may be huge.
#[derive(PartialEq, Eq, Hash)]
struct ChangedLine {
    is_added: bool,
    hash: u64,
    length: usize,
}

/// What the commits of one side did to some files.
#[derive(Default)]
pub(crate) struct SideHistory {
    /// The newest first.
    commits: Vec<CommitObject>,
    changes: HashMap<RelPath, Vec<(usize, HashSet<ChangedLine>)>>,
}

impl SideHistory {
    pub fn read(repo: &Repo, base: &Oid, tip: &Oid, paths: &[RelPath]) -> Result<Self> {
        let oids = repo.commits_changing(base, tip, paths, MAX_COMMITS)?;
        let mut objects = repo.objects()?;
        let mut changes = HashMap::<_, Vec<_>>::new();
        repo.deltas_of_commits(&oids.iter().collect::<Vec<_>>(), paths, |index, file| {
            let hunks = file.edits.iter().flat_map(|edits| edits.iter());
            let lines = hunks
                .flat_map(|(hunk, lines)| changed(hunk.old.len(), lines))
                .collect();
            changes.entry(file.path).or_default().push((index, lines));
            Ok(())
        })?;
        let commits = oids
            .iter()
            .map(|oid| objects.commit(oid))
            .collect::<Result<_>>()?;
        Ok(Self { commits, changes })
    }

    /// With no `diff`, the last commit that changed the file.
    pub fn behind(&self, path: &RelPath, diff: Option<&Diff>) -> Option<&CommitObject> {
        let changes = self.changes.get(path)?;
        let Some(diff) = diff else {
            return changes.first().map(|(index, _)| &self.commits[*index]);
        };
        let lines: Vec<_> = diff
            .hunks
            .iter()
            .flat_map(|hunk| changed(hunk.old.len(), diff.lines(hunk)))
            .collect();
        let shared = |own: &HashSet<_>| {
            lines
                .iter()
                .filter(|line| own.contains(*line))
                .map(|line| line.length)
                .sum::<usize>()
        };
        let (index, bytes) = changes
            .iter()
            .rev()
            .map(|(index, own)| (*index, shared(own)))
            .max_by_key(|(_, bytes)| *bytes)?;
        (bytes > 0).then(|| &self.commits[index])
    }
}

fn changed<'a>(
    removed: usize,
    lines: impl Iterator<Item = &'a [u8]>,
) -> impl Iterator<Item = ChangedLine> {
    lines.enumerate().map(move |(at, line)| ChangedLine {
        is_added: at >= removed,
        hash: FxBuildHasher.hash_one(line.trim_ascii()),
        length: line.trim_ascii().len(),
    })
}
