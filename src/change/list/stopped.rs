//! The conflicts that git has left in the index and the work tree, and the two sides that they come from.

use std::collections::HashSet;

use serde::Serialize;

use super::conflicts::{self, ConflictedFile, MergeFacts, MergedFiles};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Objects, Repo, Stopped, Unmerged, short_name};
use crate::patch::Oid;
use crate::source::Root;

/// How many entries of the stash are tried as the one that was popped.
const MAX_STASHES: usize = 20;

#[derive(Clone, Default, Serialize)]
pub(crate) struct SideName {
    pub name: String,
    pub sha: Option<Oid>,
    pub subject: Option<String>,
}

#[derive(Default)]
pub(crate) struct Merge {
    /// None where git has no step to take, as after a stash pop.
    pub stopped: Option<Stopped>,
    pub is_stash: bool,
    pub current: SideName,
    pub incoming: SideName,
    /// The commit of each side of the merge, the base first, where they are known.
    pub commits: Option<[Oid; 3]>,
    pub files: Vec<ConflictedFile>,
    /// How many unmerged paths lie outside the root.
    pub outside: usize,
    /// In memory: how many later changes are to the unsettled files, and so cannot be tried yet.
    pub pending: usize,
}

impl Merge {
    pub fn read(repo: &Repo, root: &Root) -> Result<Self> {
        let (stopped, all) = (repo.stopped()?, repo.unmerged()?);
        if stopped.is_none() && all.is_empty() {
            return Ok(Self::default());
        }
        let inside = all.iter().filter_map(|entry| {
            Some(Unmerged {
                path: repo.root_path(entry.path.as_bytes())?,
                stages: entry.stages.clone(),
            })
        });
        let inside: Vec<_> = inside.collect();
        let mut merge = Self {
            stopped,
            outside: all.len() - inside.len(),
            ..Self::default()
        };
        let mut objects = repo.objects()?;
        merge.name_sides(repo, &mut objects, &inside)?;

        let paths = || inside.iter().map(|entry| &entry.path);
        let converted = paths()
            .zip(repo.are_converted(paths())?)
            .filter(|(_, is_converted)| *is_converted);
        let mut files = WorkTreeFiles {
            repo,
            root,
            converted: converted.map(|(path, _)| path.clone()).collect(),
        };
        // The same lines may conflict again in the next commit of a series, and are then another conflict.
        let scope = merge
            .incoming
            .sha
            .as_ref()
            .map_or("", Oid::as_str)
            .as_bytes();
        let facts = MergeFacts {
            repo,
            scope,
            trees: merge.commits.as_ref(),
        };
        merge.files = conflicts::read(&facts, &mut objects, &mut files, inside)?;
        Ok(merge)
    }

    /// Whether the incoming side is a whole branch, and not one change.
    pub fn is_of_branches(&self) -> bool {
        self.stopped
            .as_ref()
            .is_some_and(|stopped| stopped.command == "merge")
    }

    pub fn is_in_memory(&self) -> bool {
        self.files.iter().any(|file| file.commit.is_some())
    }

    /// "rebase, 2 of 5", or "stash pop".
    pub fn in_progress(&self) -> Option<String> {
        let stash = self.is_stash.then(|| "stash pop".to_owned());
        self.stopped.as_ref().map(Stopped::progress).or(stash)
    }

    fn name_sides(
        &mut self,
        repo: &Repo,
        objects: &mut Objects,
        unmerged: &[Unmerged],
    ) -> Result<()> {
        let (head, stopped) = (repo.head()?, self.stopped.clone().unwrap_or_default());
        let mut incoming = stopped.incoming.clone();
        let incoming_name = match (stopped.command, &incoming) {
            ("merge", Some(merged)) => repo.name_at(merged)?.unwrap_or(merged.short().to_owned()),
            ("rebase", _) => stopped.branch.clone().unwrap_or("HEAD".to_owned()),
            ("revert", _) => "the reverse of a commit".to_owned(),
            ("am", _) => "the patch".to_owned(),
            ("", _) => match find_stash(repo, unmerged)? {
                Some((number, stash)) => {
                    (incoming, self.is_stash) = (Some(stash), true);
                    format!("stash@{{{number}}}")
                }
                None => "uncommitted changes".to_owned(),
            },
            (_, commit) => commit.as_ref().map_or("a commit", Oid::short).to_owned(),
        };
        let current_name = match &stopped.onto {
            Some(onto) => repo.name_at(onto)?.unwrap_or(onto.short().to_owned()),
            None => short_name(&repo.current_ref()?).to_owned(),
        };
        let mut side = |name: String, sha: &Option<Oid>| -> Result<_> {
            let commit = sha.as_ref().map(|sha| objects.commit(sha)).transpose()?;
            let subject = commit.as_ref().map(|commit| commit.subject());
            let parent = commit.and_then(|commit| commit.parents.into_iter().next());
            Ok((
                SideName {
                    name,
                    sha: sha.clone(),
                    subject,
                },
                parent,
            ))
        };
        let parent;
        (self.current, _) = side(current_name, &head)?;
        (self.incoming, parent) = side(incoming_name, &incoming)?;
        self.incoming.subject = self.incoming.subject.take().or(stopped.patch_subject);
        if let (Some(head), Some(incoming)) = (head, incoming) {
            self.commits = match stopped.command {
                "revert" => parent.map(|parent| [incoming, head, parent]),
                _ if repo.git_dir().join("MERGE_HEAD").exists() => repo
                    .merge_base(&head, &incoming)?
                    .map(|base| [base, head, incoming]),
                _ => parent.map(|parent| [parent, head, incoming]),
            };
        }
        Ok(())
    }
}

/// Git keeps no note of a pop, so it is the entry of the stash that has the incoming side of the conflicts.
fn find_stash(repo: &Repo, unmerged: &[Unmerged]) -> Result<Option<(usize, Oid)>> {
    for (number, stash) in repo.stashes(MAX_STASHES)?.into_iter().enumerate() {
        let mut tree = repo.tree(&stash)?;
        let mut base = repo
            .parent(&stash)?
            .map(|parent| repo.tree(&parent))
            .transpose()?;
        for Unmerged { path, stages } in unmerged {
            let has_base = match &mut base {
                Some(base) => base.entry(path)? == stages[0],
                None => false,
            };
            if has_base && tree.entry(path)? == stages[2] {
                return Ok(Some((number, stash)));
            }
        }
    }
    Ok(None)
}

struct WorkTreeFiles<'a> {
    repo: &'a Repo,
    root: &'a Root,
    /// The files whose bytes on disk differ from git's in more than their line endings.
    converted: HashSet<RelPath>,
}

impl MergedFiles for WorkTreeFiles<'_> {
    fn read(&mut self, _: &mut Objects, path: &RelPath) -> Result<Option<Vec<u8>>> {
        match self.root.raw(path)? {
            Some(_) if self.converted.contains(path) => self.repo.cleaned(path).map(Some),
            raw => Ok(raw.map(|raw| raw.bytes)),
        }
    }

    fn has_folder(&mut self, path: &RelPath) -> Result<bool> {
        Ok(self.root.has(path) && self.root.raw(path)?.is_none())
    }

    /// Where an attribute keeps git from merging lines, it leaves the current side's file, with no markers.
    fn may_be_edited(&mut self, path: &RelPath, is_as_current: bool) -> Result<bool> {
        Ok(!is_as_current || self.repo.flags(["merge"], [path].into_iter())? == [[None]])
    }
}
