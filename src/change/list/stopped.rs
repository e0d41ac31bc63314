//! The conflicts that git has left in the index and the work tree, and the two sides that they come from.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use serde::Serialize;

use super::conflicts::{self, ConflictedFile, MergeFacts, MergedFiles, NOT_BY_LINES};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::git::{
    CommitObject, Comparison, Objects, Repo, Stopped, Swap, TreeReader, Unmerged, short_name,
};
use crate::patch::{MarkedText, Merge, Oid, TreeEntry};
use crate::source::{RawKind, Root};

/// How many entries of the stash are tried as the one that was popped.
const MAX_STASHES: usize = 20;

/// A side of a merge, as a reply names it.
#[derive(Clone, Default, Serialize)]
pub(crate) struct SideName {
    pub name: String,
    pub sha: Option<Oid>,
    pub subject: Option<String>,
}

impl SideName {
    fn of(name: String, commit: Option<&CommitObject>) -> Self {
        Self {
            name,
            sha: commit.map(|commit| commit.oid.clone()),
            subject: commit.map(CommitObject::subject),
        }
    }
}

/// The unsettled conflicts of one of git's stops, or of a write that merged in memory.
#[derive(Default)]
pub(crate) struct ConflictSet {
    /// The innermost operation. None where git has no step to take, as after a stash pop.
    pub stopped: Option<Stopped>,
    pub is_stash: bool,
    pub current: SideName,
    pub incoming: SideName,
    /// The commits that were merged, where they are known.
    pub commits: Option<Merge<Oid>>,
    pub files: Vec<ConflictedFile>,
    /// How many unmerged paths lie outside the root.
    pub outside: usize,
    /// In memory: how many later changes are to the unsettled files, and so cannot be tried yet.
    pub pending: usize,
}

impl ConflictSet {
    /// What git has stopped at now.
    pub fn read(repo: &Repo, root: &Root) -> Result<Self> {
        let stopped = repo
            .stopped()?
            .as_ref()
            .and_then(Stopped::innermost)
            .cloned();
        let mut set = Self {
            stopped,
            ..Self::default()
        };
        let mut inside = Vec::new();
        for Unmerged { path, stages } in repo.unmerged()? {
            match repo.root_path(path.as_bytes()) {
                Some(path) => inside.push(Unmerged { path, stages }),
                None => set.outside += 1,
            }
        }
        if set.stopped.is_none() && inside.is_empty() && set.outside == 0 {
            return Ok(set);
        }
        let mut objects = repo.objects()?;
        set.name_sides(repo, &mut objects, &inside)?;
        if inside.is_empty() {
            return Ok(set);
        }
        let mut trees = None;
        if let Some(commits) = &set.commits {
            // The parent of a shallow clone's first commit is not there.
            trees = commits
                .as_ref()
                .try_map(|oid| objects.commit(oid).map(|commit| commit.tree))
                .ok();
        }
        let facts = MergeFacts {
            repo,
            // The same lines may conflict again in the next commit of a series, and are then another conflict.
            scope: set.incoming.sha.as_ref().map_or("", Oid::as_str).as_bytes(),
            trees: trees.as_ref(),
        };
        let mut files = WorkTreeFiles::new(repo, root, &inside)?;
        set.files = conflicts::read(&facts, &mut objects, &mut files, inside)?;
        for file in &mut set.files {
            file.is_converted = files.cleaned.contains_key(&file.path);
        }
        if trees.is_none() {
            set.find_denied_former_names(repo, root)?;
        }
        if let Some(commits) = set.commits.clone()
            && trees.is_some()
            && !set.is_of_branches()
            && let Some(fork) = repo.merge_base(&commits.current, &commits.incoming)?
        {
            set.follow_denied_renames(repo, root, &fork, &commits.incoming)?;
        }
        Ok(set)
    }

    /// Where the merged trees are not known, a rename shows only in a side that is the very blob of a denied file.
    fn find_denied_former_names(&mut self, repo: &Repo, root: &Root) -> Result<()> {
        for (path, blob) in repo.possible_former_files()? {
            if !root.hides_content(&path) || blob == repo.empty_blob() {
                continue;
            }
            for file in &mut self.files {
                let has_blob = |member: &Unmerged| {
                    member
                        .stages
                        .iter()
                        .flatten()
                        .any(|entry| entry.oid == blob)
                };
                if file.members.iter().any(has_blob) {
                    file.former_names.push(path.clone());
                }
            }
        }
        Ok(())
    }

    /// In a series of merges, each knows a file only by its latest names. This adds the denied name that it had in `old`,
    /// if it was renamed on the way to `new`, so that its content stays hidden.
    pub fn follow_denied_renames(
        &mut self,
        repo: &Repo,
        root: &Root,
        old: &Oid,
        new: &Oid,
    ) -> Result<()> {
        let comparison = Comparison::Trees {
            old: old.clone(),
            new: new.clone(),
        };
        for renamed in root.renames_from_hidden(repo, &comparison, &[])? {
            for file in &mut self.files {
                if file.names().any(|name| *name == renamed.path) {
                    file.former_names.push(renamed.old_path.clone());
                }
            }
        }
        Ok(())
    }

    /// Whether the incoming side is a whole branch, and not one change.
    pub fn is_of_branches(&self) -> bool {
        self.stopped.as_ref().is_some_and(Stopped::is_merging)
    }

    pub fn is_in_memory(&self) -> bool {
        self.files.iter().any(|file| file.is_in_memory)
    }

    /// "rebase, 2 of 5", or "stash pop".
    pub fn in_progress(&self) -> Option<String> {
        match &self.stopped {
            Some(stopped) => Some(stopped.progress()),
            None if self.is_stash => Some("stash pop".to_owned()),
            None => None,
        }
    }

    fn name_sides(
        &mut self,
        repo: &Repo,
        objects: &mut Objects,
        unmerged: &[Unmerged],
    ) -> Result<()> {
        let head = objects
            .head()?
            .map(|oid| objects.commit(&oid))
            .transpose()?;
        self.current = SideName::of(
            current_name(repo, self.stopped.as_ref(), head.as_ref())?,
            head.as_ref(),
        );

        let (name, incoming) = match &self.stopped {
            Some(stopped) => (incoming_name(repo, stopped)?, stopped.incoming().cloned()),
            None => match find_stash(repo, objects, unmerged)? {
                Some((number, stash)) => {
                    self.is_stash = true;
                    (format!("stash@{{{number}}}"), Some(stash))
                }
                None => ("uncommitted changes".to_owned(), None),
            },
        };
        let incoming = incoming.map(|oid| objects.commit(&oid)).transpose()?;
        self.incoming = SideName::of(name, incoming.as_ref());
        if let Some(Stopped::Am { subject, .. }) = &self.stopped {
            self.incoming.subject = subject.clone();
        }

        let (Some(head), Some(incoming), false) = (head, incoming, unmerged.is_empty()) else {
            return Ok(());
        };
        let base = if self.is_of_branches() {
            repo.merge_base(&head.oid, &incoming.oid)?
        } else {
            incoming.parents.first().cloned()
        };
        self.commits = base.map(|base| match self.stopped {
            // A revert merges the way from a commit back to its parent.
            Some(Stopped::Revert(_)) => Merge {
                base: incoming.oid,
                current: head.oid,
                incoming: base,
            },
            _ => Merge {
                base,
                current: head.oid,
                incoming: incoming.oid,
            },
        });
        Ok(())
    }
}

/// The branch that is checked out; during a rebase, its new base and what has been put on that so far.
fn current_name(
    repo: &Repo,
    stopped: Option<&Stopped>,
    head: Option<&CommitObject>,
) -> Result<String> {
    let onto = match stopped {
        Some(Stopped::Rebase(rebase)) => rebase.onto.as_ref(),
        _ => None,
    };
    let Some(onto) = onto else {
        return Ok(short_name(&repo.current_ref()?).to_owned());
    };
    let name = repo.name_at(onto)?;
    if head.is_none_or(|head| head.oid == *onto) {
        return Ok(name);
    }
    Ok(format!(
        "{name} with {} replayed",
        count(repo.count_after(onto, "HEAD")?, "commit")
    ))
}

fn incoming_name(repo: &Repo, stopped: &Stopped) -> Result<String> {
    Ok(match stopped {
        Stopped::Merge { incoming, .. } => repo.name_at(incoming)?,
        Stopped::Rebase(rebase) => rebase.branch.as_deref().unwrap_or("HEAD").to_owned(),
        Stopped::Revert(_) => "the reverse of a commit".to_owned(),
        Stopped::Am { .. } => "the patch".to_owned(),
        Stopped::CherryPick(_) | Stopped::Bisect => {
            stopped.incoming().map_or("a commit", Oid::short).to_owned()
        }
    })
}

/// Git keeps no note of a pop, so it is the entry of the stash that has the incoming side of the conflicts.
fn find_stash(
    repo: &Repo,
    objects: &mut Objects,
    unmerged: &[Unmerged],
) -> Result<Option<(usize, Oid)>> {
    for (number, stash) in repo.stashes(MAX_STASHES)?.into_iter().enumerate() {
        let commit = objects.commit(&stash)?;
        let Some(parent) = commit.parents.first() else {
            continue;
        };
        // The path is no guide, since the current side may have renamed the file.
        let is_in_conflict = |swap: &Swap| {
            unmerged.iter().any(|Unmerged { stages, .. }| {
                swap.before == stages.base && swap.after == stages.incoming
            })
        };
        if repo
            .swaps(&Comparison::of_trees(
                &objects.commit(parent)?.tree,
                &commit.tree,
            ))?
            .iter()
            .any(is_in_conflict)
        {
            return Ok(Some((number, stash)));
        }
    }
    Ok(None)
}

/// The unmerged files as they are on disk.
struct WorkTreeFiles<'a> {
    repo: &'a Repo,
    root: &'a Root,
    paths: Vec<RelPath>,
    /// The files whose bytes on disk differ from git's in more than their line endings, as git would store them.
    cleaned: HashMap<RelPath, Vec<u8>>,
    /// Read when the first file without markers is met.
    evidence: Option<EditEvidence>,
}

/// What tells a file whose markers were edited away from one that never had any.
struct EditEvidence {
    /// The tree that git's merge wrote to the work tree.
    auto_merge: Option<TreeReader>,
    with_driver: HashSet<RelPath>,
    with_filter: HashSet<RelPath>,
}

impl<'a> WorkTreeFiles<'a> {
    fn new(repo: &'a Repo, root: &'a Root, unmerged: &[Unmerged]) -> Result<Self> {
        let is_file =
            |entry: &Option<TreeEntry>| entry.as_ref().is_some_and(|entry| entry.mode.is_regular());
        let merged = unmerged
            .iter()
            .filter(|entry| is_file(&entry.stages.current) && is_file(&entry.stages.incoming));
        let paths: Vec<_> = merged.map(|entry| entry.path.clone()).collect();
        let mut converted = Vec::new();
        for (path, is_converted) in paths.iter().zip(repo.are_converted(paths.iter())?) {
            if is_converted
                && root
                    .raw(path)?
                    .is_some_and(|raw| raw.kind != RawKind::Symlink)
            {
                converted.push(path.clone());
            }
        }
        let contents = repo.cleaned(&converted)?;
        Ok(Self {
            repo,
            root,
            paths,
            cleaned: converted.into_iter().zip(contents).collect(),
            evidence: None,
        })
    }

    fn read_evidence(&self) -> Result<EditEvidence> {
        let mut evidence = EditEvidence {
            auto_merge: self
                .repo
                .auto_merge()?
                .map(|tree| self.repo.bare_tree(&tree))
                .transpose()?,
            with_driver: HashSet::new(),
            with_filter: HashSet::new(),
        };
        let attributes = self.repo.flags(["merge", "filter"], self.paths.iter())?;
        for (path, [merge, filter]) in self.paths.iter().zip(attributes) {
            if merge.is_some() {
                evidence.with_driver.insert(path.clone());
            }
            if filter == Some(true) {
                evidence.with_filter.insert(path.clone());
            }
        }
        Ok(evidence)
    }
}

impl MergedFiles for WorkTreeFiles<'_> {
    fn is_in_memory(&self) -> bool {
        false
    }

    fn read(&mut self, _: &mut Objects, path: &RelPath) -> Result<Option<Vec<u8>>> {
        match self.cleaned.get(path) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => Ok(self.root.raw(path)?.map(|raw| raw.bytes)),
        }
    }

    fn has_folder(&mut self, path: &RelPath) -> Result<bool> {
        Ok(self.root.has(path) && self.root.raw(path)?.is_none())
    }

    fn why_unsettled(&mut self, path: &RelPath, text: &MarkedText) -> Result<Option<&'static str>> {
        let evidence = match self.evidence.take() {
            Some(evidence) => evidence,
            None => self.read_evidence()?,
        };
        let evidence = self.evidence.insert(evidence);
        let has_lines_of = |other: &[u8]| text.text.bytes().lines().eq(other.lines());
        // Where an attribute keeps git from merging lines, it leaves the current side's file.
        if evidence.with_driver.contains(path) && has_lines_of(text.versions.current.bytes()) {
            return Ok(Some(NOT_BY_LINES));
        }
        // A driver that fails may leave anything.
        if let Some(tree) = &mut evidence.auto_merge
            && let Some(entry) = tree.entry(path)?.filter(|entry| entry.mode.is_regular())
            && has_lines_of(&tree.objects.read(&entry.oid)?)
        {
            return Ok(Some(NOT_BY_LINES));
        }
        // Git merges the filtered form, and a filter that encodes its input turns the markers into noise on disk.
        if evidence.with_filter.contains(path) {
            return Ok(Some(
                "its filter may have garbled the markers; if it was edited since, take `worktree`",
            ));
        }
        Ok(None)
    }
}
