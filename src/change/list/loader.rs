//! Finds the changed files of one side, in the order of their paths, and loads those whose IDs are needed.

use std::collections::HashSet;
use std::iter::Peekable;
use std::sync::{Arc, mpsc};
use std::thread;

use super::cache::IdCache;
use super::file::{FileChange, FilePatches};
use crate::base::error::{ErrorKind, Result};
use crate::base::matcher::Matcher;
use crate::base::path::{PathSet, RelPath};
use crate::change::errors::changed_meanwhile;
use crate::git::{CommitObject, Comparison, LargeFiles, Objects, Oid, Repo, Status};
use crate::patch::{FileDiff, Id, PatchRef, Text};
use crate::source::{ChangeTexts, Root};

type Deltas = Peekable<Box<dyn Iterator<Item = Result<FileDiff>> + Send>>;

/// Git at work on one side, in the background.
pub(crate) struct ChangeScan {
    side: Comparison,
    paths: PathSet,
    tracked: Deltas,
    untracked: Deltas,
    /// The files met so far that have a merge conflict, and so no patches.
    pub conflicted: Vec<RelPath>,
}

pub(crate) struct PatchLoader<'a> {
    repo: Repo,
    texts: ChangeTexts<'a>,
    pub(crate) cache: IdCache,
    pub large_files: LargeFiles,
    pub is_for_a_write: bool,
}

impl<'a> PatchLoader<'a> {
    pub fn new(repo: &Repo, root: &'a Root) -> Self {
        Self {
            repo: repo.clone(),
            texts: ChangeTexts::new(repo, root),
            cache: IdCache::new(repo),
            large_files: LargeFiles::None,
            is_for_a_write: false,
        }
    }

    pub fn scan(&self, side: &Comparison, paths: &[RelPath]) -> ChangeScan {
        let (repo, comparison, wanted) = (self.repo.clone(), side.clone(), paths.to_vec());
        let tracked = in_background(move |take| tracked(&repo, &comparison, &wanted, take));

        let repo = self.repo.clone();
        let wanted = paths.to_vec();
        let has_untracked = *side == Comparison::Unstaged;
        let Self {
            large_files,
            is_for_a_write,
            ..
        } = *self;
        let untracked = in_background(move |take| {
            if !has_untracked {
                return Ok(());
            }
            let names = repo.untracked_names(&wanted, is_for_a_write)?;
            repo.untracked_deltas(&wanted, &names, large_files, take)
        });
        ChangeScan {
            side: side.clone(),
            paths: PathSet::new(paths),
            tracked,
            untracked,
            conflicted: Vec::new(),
        }
    }

    /// The scan's next file.
    pub fn next(&mut self, scan: &mut ChangeScan) -> Result<Option<FileChange>> {
        loop {
            let untracked_first = match (scan.tracked.peek(), scan.untracked.peek()) {
                (Some(Ok(tracked)), Some(Ok(untracked))) => untracked.path < tracked.path,
                (tracked, _) => !matches!(tracked, Some(Err(_))) && scan.untracked.peek().is_some(),
            };
            let source = if untracked_first {
                &mut scan.untracked
            } else {
                &mut scan.tracked
            };
            let Some(delta) = source.next().transpose()? else {
                return Ok(None);
            };
            if !scan.paths.has(&delta.path) && !scan.paths.has(&delta.old_path) {
                continue;
            }
            if !delta.unmerged {
                return self.change(&scan.side, delta).map(Some);
            }
            scan.conflicted.push(delta.path);
        }
    }

    /// The rest of the scan, loaded.
    pub fn finish(&mut self, scan: &mut ChangeScan) -> Result<Vec<FilePatches>> {
        let mut files = Vec::new();
        while let Some(change) = self.next(scan)? {
            files.push(self.load(change)?);
        }
        Ok(files)
    }

    pub fn files(&mut self, side: &Comparison, paths: &[RelPath]) -> Result<Vec<FilePatches>> {
        self.finish(&mut self.scan(side, paths))
    }

    /// The changed files of each commit in turn, each with the index of its commit.
    pub fn files_of_commits(
        &mut self,
        commits: &[CommitObject],
    ) -> Result<Vec<(usize, FilePatches)>> {
        let repo = self.repo.clone();
        let mut files = Vec::new();
        let oids: Vec<_> = commits.iter().map(|commit| &commit.oid).collect();
        repo.deltas_of_commits(&oids, &[], |index, delta| {
            repo.control().report(&format!(
                "Reading commit {} of {}",
                index + 1,
                commits.len()
            ));
            let old = commits[index]
                .parents
                .first()
                .cloned()
                .unwrap_or_else(|| repo.empty_tree());
            let change = self.change(
                &Comparison::Trees {
                    old,
                    new: oids[index].clone(),
                },
                delta,
            )?;
            files.push((index, self.load(change)?));
            Ok(())
        })?;
        Ok(files)
    }

    /// The files at exactly `paths`, with each rename as a deletion and a new file.
    pub(crate) fn files_without_renames(
        &mut self,
        side: &Comparison,
        paths: &[RelPath],
    ) -> Result<Vec<FilePatches>> {
        let wanted: HashSet<_> = paths.iter().collect();
        let mut deltas = Vec::new();
        self.repo.deltas(side, paths, false, |delta| {
            if wanted.contains(&delta.path) {
                deltas.push(delta);
            }
            true
        })?;
        deltas
            .into_iter()
            .map(|delta| {
                self.change(side, delta)
                    .and_then(|change| self.load(change))
            })
            .collect()
    }

    /// Git's hunks, unless morsel's last write to the file left others: a diff may align differently after a write,
    /// and the IDs that the caller holds would go stale.
    fn change(&mut self, side: &Comparison, delta: FileDiff) -> Result<FileChange> {
        let denied = self.texts.is_hidden(side, &delta)?;
        let mut change = FileChange::new(side, delta, denied);
        let status = if change.is_staged() {
            Status::Staged
        } else {
            Status::Unstaged
        };
        if let (Some(old), Some(new), false) =
            (&change.old, &change.new, change.edits.hunks.is_empty())
            && (change.is_staged() || change.is_unstaged())
            && let Some(hunks) = self.cache.get(&self.cache.alignment_key(
                status,
                &change.path,
                &old.oid,
                &new.oid,
            ))
            && hunks != change.edits.hunks
            && let Some(diff) = change
                .edits
                .apply(self.text(&old.oid)?)
                .and_then(|diff| diff.realigned(hunks))
        {
            change.edits = diff.edits();
        }
        Ok(change)
    }

    pub fn load(&mut self, change: FileChange) -> Result<FilePatches> {
        self.repo.control().check()?;
        if change.edits.hunks.is_empty() {
            return Ok(FilePatches::new(change, None));
        }
        let old = change
            .old
            .as_ref()
            .map(|old| self.text(&old.oid))
            .transpose()?
            .unwrap_or_default();
        let diff = change
            .edits
            .apply(old)
            .ok_or_else(|| changed_meanwhile(&change.path))?;
        Ok(FilePatches::new(change, Some(diff)))
    }

    /// As [`FilePatches::matching_parts`], but it loads the file only to decode it: one line is too short to tell an encoding.
    pub fn matching_parts(
        &mut self,
        change: &FileChange,
        matcher: Option<&Matcher>,
    ) -> Result<Vec<usize>> {
        let all = change.parts().count();
        let Some(matcher) = matcher else {
            return Ok((0..all).collect());
        };
        let mut lines = change.edits.iter().flat_map(|(_, lines)| lines);
        if lines.any(|line| str::from_utf8(line).is_err()) {
            return Ok(self.load(change.clone())?.matching_parts(Some(matcher)));
        }
        let hunks = (all - change.edits.hunks.len()..).zip(change.edits.iter());
        let matching = hunks.filter_map(|(index, (_, mut lines))| {
            lines.any(|line| matcher.is_match(line)).then_some(index)
        });
        Ok(matching.collect())
    }

    pub(crate) fn text(&mut self, blob: &Oid) -> Result<Arc<Text>> {
        self.texts.text(blob)
    }

    pub(crate) fn objects(&mut self) -> Result<&mut Objects> {
        self.texts.objects()
    }

    /// Notes where IDs that a caller is shown are, so that a write need not diff every file to find them.
    pub fn hint<'f>(&self, files: impl Iterator<Item = (&'f RelPath, Vec<&'f Id>)>) {
        self.cache.hint(files);
    }

    /// For each wanted ID, the files that it was last listed in; none if that is not known.
    pub(crate) fn hinted_paths(&self, wanted: &[&PatchRef]) -> Vec<Vec<RelPath>> {
        self.cache.hinted_paths(wanted)
    }
}

fn tracked(
    repo: &Repo,
    side: &Comparison,
    paths: &[RelPath],
    take: &mut dyn FnMut(FileDiff) -> bool,
) -> Result<()> {
    if *side == Comparison::Unstaged || paths.is_empty() {
        return repo.deltas(side, paths, *side != Comparison::Unstaged, take);
    }
    // A file that comes or goes may be half of a rename, which git sees only with both halves in view.
    let (mut found, mut may_be_renamed) = (Vec::new(), false);
    repo.deltas(side, paths, false, |delta| {
        may_be_renamed = !delta.unmerged && (delta.old.is_none() || delta.new.is_none());
        found.push(delta);
        !may_be_renamed
    })?;
    if may_be_renamed {
        return repo.deltas(side, &[], true, take);
    }
    found.into_iter().all(take);
    Ok(())
}

/// Runs `produce` on a thread, so that git is not kept waiting while the first files are worked on.
fn in_background(
    produce: impl FnOnce(&mut dyn FnMut(FileDiff) -> bool) -> Result<()> + Send + 'static,
) -> Deltas {
    let (sender, receiver) = mpsc::channel();
    let mut producer = Some(thread::spawn(move || {
        produce(&mut |delta| sender.send(delta).is_ok())
    }));
    let deltas = std::iter::from_fn(move || match receiver.recv() {
        Ok(delta) => Some(Ok(delta)),
        Err(_) => {
            let broken =
                |_| Err(ErrorKind::Io.error("Reading git's diff broke off.", "Report this."));
            producer
                .take()?
                .join()
                .unwrap_or_else(broken)
                .err()
                .map(Err)
        }
    });
    (Box::new(deltas) as Box<dyn Iterator<Item = _> + Send>).peekable()
}
