//! The two sides of a diff by name, and what lies outside them.

use serde::Serialize;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, some_of};
use crate::git::{Comparison, Oid, Repo, Status};
use crate::source::Workspace;
use crate::source::checkpoint::{Since, snapshot};

const WORK_TREE: &str = "work tree";

/// What a call asked to compare.
pub(crate) struct Sides {
    pub repo: Repo,
    pub comparison: Comparison,
    pub compared: Compared,
    /// As the caller spelt it.
    pub revision: Option<String>,
    /// The changed files that a snapshot of the work tree does not hold.
    unrecorded: Vec<RelPath>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Compared {
    from: String,
    to: String,
}

impl Compared {
    pub fn sentence(&self) -> String {
        format!("Compared: {} → {}.", self.from, self.to)
    }
}

impl Sides {
    pub fn of_status(repo: Repo, status: Status) -> Result<Self> {
        let comparison = repo.compare_status(status)?;
        Ok(Self::new(repo, comparison, None))
    }

    pub fn of_revision(repo: Repo, revision: &str) -> Result<Self> {
        let comparison = repo.compare_revision(revision)?;
        Ok(Self::new(repo, comparison, Some(revision.to_owned())))
    }

    /// From a checkpoint, or a revision's merge base with HEAD, to the work tree with its untracked files.
    pub fn since(workspace: &Workspace, given: &str) -> Result<Self> {
        let (repo, root) = (workspace.repo()?, workspace.root());
        let (since, overlay) = (Since::find(&repo, given)?, repo.overlay()?);
        let (from, old, (_, new, mut unrecorded)) = match &since {
            Since::Checkpoint(checkpoint) => {
                let is_unknown = checkpoint.blind_spots(&repo);
                let now = snapshot(root, &overlay, |path| {
                    is_unknown(path) || root.is_denied(path)
                })?;
                (
                    format!("checkpoint {}", checkpoint.name),
                    checkpoint.work_tree.clone(),
                    now,
                )
            }
            Since::Revision(commit) => {
                let base = repo.merge_base(commit, &repo.commit("HEAD")?)?.ok_or_else(|| {
                    let message = format!("{} and HEAD have no merge base.", clip(given, 60));
                    ErrorKind::NotFound.error(message, "Compare the commits with A..B. In a shallow clone, fetch more history.")
                })?;
                (
                    base.short().to_owned(),
                    base,
                    snapshot(root, &overlay, |_| false)?,
                )
            }
        };
        unrecorded.sort();
        let compared = Compared {
            from,
            to: WORK_TREE.to_owned(),
        };
        Ok(Self {
            repo: overlay.repo,
            comparison: Comparison::Trees { old, new },
            compared,
            revision: None,
            unrecorded,
        })
    }

    /// The one of the three that a call names.
    pub fn named(
        workspace: &Workspace,
        revision: Option<&str>,
        status: Status,
        since: Option<&str>,
    ) -> Result<Self> {
        match (revision, status, since) {
            (None, Status::Unstaged, Some(since)) => Self::since(workspace, since),
            (.., Some(_)) => Err(Error::invalid(
                "`since` reaches to the work tree, so it takes no `revision` or `status`.",
                "Give one of them.",
            )),
            (Some(_), Status::Staged, _) => Err(Error::invalid(
                "A revision has no staged changes.",
                "Give `revision` or `status`.",
            )),
            (Some(revision), ..) => Self::of_revision(workspace.repo()?, revision),
            (None, status, _) => Self::of_status(workspace.repo()?, status),
        }
    }

    fn new(repo: Repo, comparison: Comparison, revision: Option<String>) -> Self {
        let name = |side: &Oid| {
            if *side == repo.empty_tree() {
                "nothing"
            } else {
                side.short()
            }
            .to_owned()
        };
        let (from, to) = match &comparison {
            Comparison::Unstaged => ("index".to_owned(), WORK_TREE.to_owned()),
            Comparison::Staged { .. } => ("HEAD".to_owned(), "index".to_owned()),
            Comparison::Trees { old, new } => (name(old), name(new)),
        };
        Self {
            repo,
            comparison,
            compared: Compared { from, to },
            revision,
            unrecorded: Vec::new(),
        }
    }

    /// Names the uncommitted changes that a caller may have expected in the diff. Those that git's own diff also
    /// leaves out are named only where nothing was found.
    pub fn left_out(&self, paths: &[RelPath], found_nothing: bool) -> Result<Option<String>> {
        let since = match (&self.comparison, &self.revision) {
            (Comparison::Trees { new, .. }, Some(revision)) => {
                let is_head = self.repo.head()?.as_ref() == Some(new);
                match revision.split_once("..") {
                    Some((base, _)) if is_head && !base.is_empty() => base,
                    None if is_head => "HEAD",
                    None if found_nothing => revision,
                    _ => return Ok(None),
                }
            }
            (Comparison::Trees { .. }, None) => {
                let wanted = PathSet::new(paths);
                let names: Vec<_> = self
                    .unrecorded
                    .iter()
                    .filter(|path| wanted.has(path))
                    .collect();
                return Ok((!names.is_empty())
                    .then(|| format!("Not compared: {}.", some_of(names.iter()))));
            }
            _ if found_nothing => "HEAD",
            _ => return Ok(None),
        };
        let (_, files) = self.repo.status(paths)?;
        let staged =
            files.staged.len() * usize::from(!matches!(self.comparison, Comparison::Staged { .. }));
        let unstaged = (files.unstaged.len() + files.conflicted.len())
            * usize::from(self.comparison != Comparison::Unstaged);
        let kinds = [
            (staged, "staged file"),
            (unstaged, "unstaged file"),
            (files.untracked.len(), "untracked file"),
        ];
        let mut parts: Vec<_> = kinds
            .iter()
            .filter(|(files, _)| *files > 0)
            .map(|(files, noun)| count(*files, noun))
            .collect();
        if let Some(last) = parts
            .last_mut()
            .filter(|_| found_nothing && (1..=3).contains(&files.untracked.len()))
        {
            *last += &format!(" ({})", some_of(files.untracked.iter()));
        }
        let call = format!("`since` {}", clip(since, 60));
        Ok((!parts.is_empty())
            .then(|| format!("Not in this diff: {}; {call} has them.", parts.join(", "))))
    }
}
