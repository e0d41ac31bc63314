//! The two sides of a diff by name, and what lies outside them.

use serde::Serialize;
use serde_json::{Map, Value};

use super::previous::Versions;
use super::since::{SinceCaveats, SinceTrees};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, argument, message};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, some_of};
use crate::git::comparison::Ends;
use crate::git::{Comparison, Oid, Repo, Status};
use crate::patch::Change;
use crate::source::Workspace;

const WORK_TREE: &str = "work tree";

/// Past this many files with a missing blob, the repository is damaged or its remote is gone, and the diff fails.
const MAX_UNREADABLE_FILES: usize = 500;

/// The arguments by which a call says what to compare.
#[derive(Default)]
pub(crate) struct SideNames<'a> {
    pub revision: Option<&'a str>,
    pub status: Status,
    pub since: Option<&'a str>,
    pub against: Option<&'a str>,
    pub previous: Option<&'a str>,
    pub globs: &'a [String],
}

/// What a call asked to compare.
pub(crate) struct DiffSides {
    pub repo: Repo,
    pub comparison: Comparison,
    pub compared: Compared,
    /// As the caller spelt it.
    pub revision: Option<String>,
    /// Those by which `git_diff` compares the same.
    pub arguments: Map<String, Value>,
    /// The changed files that a snapshot of the work tree does not hold.
    unrecorded: Vec<RelPath>,
    /// For two versions of a branch: how the old side was made.
    about_versions: Option<Message>,
    caveats: SinceCaveats,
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

impl DiffSides {
    pub fn named(workspace: &Workspace, names: &SideNames) -> Result<Self> {
        names.check()?;
        let repo = workspace.repo()?;
        let mut sides = if let Some(since) = names.since {
            Self::since(workspace, since)?
        } else if let Some(previous) = names.previous {
            Self::of_versions(workspace, repo, previous, names.revision.unwrap_or("HEAD"))?
        } else if let Some(revision) = names.revision {
            // `COMMIT^!` is git's way to say what a bare commit means here.
            let revision = revision.strip_suffix("^!").unwrap_or(revision);
            let comparison = repo.compare_revision(revision)?;
            Self::new(repo, comparison, Some(revision.to_owned()))
        } else if let Some(against) = names.against {
            let comparison = repo.compare_against(against, names.status)?;
            Self::new(repo, comparison, None)
        } else {
            let comparison = repo.compare_status(names.status)?;
            let mut sides = Self::new(repo, comparison, None);
            if names.status == Status::Staged {
                sides.compared.from = "HEAD".to_owned();
            }
            sides
        };
        sides.repo.diff_filter.set_globs(names.globs)?;
        sides.arguments = names.as_arguments();
        Ok(sides)
    }

    /// Makes a `reply` of the diff. Git gives up at a blob that it cannot read, so the reply is then made again
    /// without the files that have one, and [`DiffSides::left_out`] names them.
    pub fn around_missing_blobs<T>(
        mut self,
        paths: &[RelPath],
        reply: impl Fn(&Self) -> Result<T>,
    ) -> Result<T> {
        let error = match reply(&self) {
            Err(error) if matches!(error.kind, ErrorKind::Git | ErrorKind::Io) => error,
            settled => return settled,
        };
        let unreadable = self.repo.with_missing_blobs(&self.comparison, paths);
        let unreadable = unreadable.unwrap_or_default();
        if unreadable.is_empty() {
            return Err(error);
        }
        if unreadable.len() > MAX_UNREADABLE_FILES {
            let cause = format!("Git lacks the content of {}.", some_of(unreadable.iter()));
            return Err(ErrorKind::Git.error(cause, "Run `git fetch`, or `git fsck`."));
        }
        self.repo.diff_filter.left_out = unreadable;
        reply(&self)
    }

    /// From a checkpoint, or a revision's merge base with HEAD, to the work tree with its untracked files.
    fn since(workspace: &Workspace, given: &str) -> Result<Self> {
        let trees = SinceTrees::find(workspace, given)?;
        Ok(Self {
            repo: trees.repo,
            comparison: Comparison::Trees {
                old: trees.old,
                new: trees.new,
            },
            compared: Compared {
                from: trees.old_name,
                to: WORK_TREE.to_owned(),
            },
            revision: None,
            about_versions: None,
            arguments: Map::new(),
            unrecorded: trees.unrecorded,
            caveats: trees.caveats,
        })
    }

    fn of_versions(workspace: &Workspace, repo: Repo, before: &str, after: &str) -> Result<Self> {
        let versions = Versions::compare(workspace.root(), repo, Change { before, after })?;
        let tips = &versions.tips;
        let range = format!("{}..{}", tips.before, tips.after);
        let comparison = Comparison::Trees {
            old: versions.old_side.clone(),
            new: tips.after.clone(),
        };
        let mut sides = Self::new(versions.repo, comparison, Some(range));
        sides.compared.from = tips.before.short().to_owned();
        if versions.is_rebased {
            sides.compared.from += ", rebased";
        }
        sides.about_versions = Some(versions.note);
        Ok(sides)
    }

    fn new(repo: Repo, comparison: Comparison, revision: Option<String>) -> Self {
        let name = |side: &Oid| {
            if *side == repo.empty_tree() {
                "nothing".to_owned()
            } else {
                side.short().to_owned()
            }
        };
        let (from, to) = match &comparison {
            Comparison::Unstaged => ("index".to_owned(), WORK_TREE.to_owned()),
            Comparison::Staged { head } => (name(head), "index".to_owned()),
            Comparison::WorkTree { old } => (name(old), WORK_TREE.to_owned()),
            Comparison::Trees { old, new } => (name(old), name(new)),
        };
        Self {
            repo,
            comparison,
            compared: Compared { from, to },
            revision,
            unrecorded: Vec::new(),
            about_versions: None,
            arguments: Map::new(),
            caveats: SinceCaveats::default(),
        }
    }

    /// The commit that the diff ends at, unless it is of uncommitted changes.
    pub fn new_commit(&self) -> Option<&str> {
        match (&self.comparison, &self.revision) {
            (Comparison::Trees { new, .. }, Some(_)) => Some(new.as_str()),
            _ => None,
        }
    }

    /// Names what a caller may have expected in the diff, and it does not have.
    pub fn left_out(&self, paths: &[RelPath], found_nothing: bool) -> Result<Option<Message>> {
        let mut note = self.about_versions.clone().unwrap_or_default();
        let unreadable = &self.repo.diff_filter.left_out;
        if !unreadable.is_empty() {
            note.push_sentence(format!(
                "Left out, since git lacks a blob (try `git fetch`, or `git fsck`): {}.",
                some_of(unreadable.iter())
            ));
        }
        let wanted = PathSet::new(paths);
        let mut unrecorded = self.unrecorded.clone();
        unrecorded.retain(|path| wanted.has(path));
        if !unrecorded.is_empty() {
            note.push_sentence(format!(
                "Not compared, as denied, very large, another repository or ignored earlier: {}.",
                some_of(unrecorded.iter())
            ));
        }
        for sentence in self.caveats.sentences(&wanted) {
            note.push_sentence(sentence);
        }
        if let Some(since) = self.since_with_uncommitted_changes(found_nothing)? {
            note.push_sentence(self.uncommitted_changes(paths, since, found_nothing)?);
        }
        Ok((!note.is_empty()).then_some(note))
    }

    /// The `since` that would add the uncommitted changes to this diff, if a caller may miss them. Those that git's
    /// own diff also leaves out are missed only where nothing was found.
    fn since_with_uncommitted_changes(&self, found_nothing: bool) -> Result<Option<&str>> {
        let Comparison::Trees { new, .. } = &self.comparison else {
            return Ok(found_nothing.then_some("HEAD"));
        };
        let Some(revision) = &self.revision else {
            return Ok(None);
        };
        let ends_at_head = self.repo.head()?.as_ref() == Some(new);
        Ok(match Ends::of(revision) {
            Some(_) if ends_at_head && self.about_versions.is_some() => Some("HEAD"),
            Some(ends) if ends_at_head => Some(ends.old),
            None if ends_at_head => Some("HEAD"),
            None if found_nothing => Some(revision),
            _ => None,
        })
    }

    /// Counts the uncommitted changes that this diff does not have.
    fn uncommitted_changes(
        &self,
        paths: &[RelPath],
        since: &str,
        found_nothing: bool,
    ) -> Result<Option<Message>> {
        let (_, files) = self.repo.status(paths)?;
        let has_staged = matches!(
            self.comparison,
            Comparison::Staged { .. } | Comparison::WorkTree { .. }
        );
        let unstaged = files.unstaged.len() + files.conflicted.len();
        let mut parts = Vec::new();
        if !has_staged && !files.staged.is_empty() {
            parts.push(count(files.staged.len(), "staged file"));
        }
        if !self.comparison.ends_in_work_tree() && unstaged > 0 {
            parts.push(count(unstaged, "unstaged file"));
        }
        match files.untracked.len() {
            0 => {}
            few @ 1..=3 if found_nothing => {
                let names = some_of(files.untracked.iter());
                parts.push(format!("{} ({names})", count(few, "untracked file")));
            }
            many => parts.push(count(many, "untracked file")),
        }
        if parts.is_empty() {
            return Ok(None);
        }
        Ok(Some(message!(
            "Not in this diff: {}; {} has them.",
            parts.join(", "),
            argument("since").set_to(clip(since, 60))
        )))
    }
}

impl SideNames<'_> {
    /// Without the globs.
    fn as_arguments(&self) -> Map<String, Value> {
        let named = [
            ("revision", self.revision),
            ("since", self.since),
            ("against", self.against),
            ("previous", self.previous),
        ];
        let mut arguments = Map::new();
        for (name, value) in named {
            if let Some(value) = value {
                arguments.insert(name.to_owned(), value.into());
            }
        }
        if self.status == Status::Staged {
            arguments.insert("status".to_owned(), "staged".into());
        }
        arguments
    }

    /// Refuses arguments that contradict each other.
    fn check(&self) -> Result<()> {
        let is_staged = self.status == Status::Staged;
        let cause = if self.previous.is_some()
            && (self.against.or(self.since).is_some() || is_staged)
        {
            message!("`previous` compares commits, so it takes no `since`, `against` or `status`.")
        } else if self.against.is_some() && self.revision.or(self.since).is_some() {
            message!("`against` names the old side, so it takes no `revision` or `since`.")
        } else if self.since.is_some() && (self.revision.is_some() || is_staged) {
            message!("`since` reaches to the work tree, so it takes no `revision` or `status`.")
        } else if self.revision.is_some() && is_staged {
            message!("A `revision` has no staged changes, so it takes no `status`.")
        } else {
            return Ok(());
        };
        Err(Error::invalid(cause, "Give one of them."))
    }
}
