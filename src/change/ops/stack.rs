//! The commits of a branch after a base, if they can be rewritten now.

use super::session::Attempt;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{clip, count};
use crate::change::list::file::FilePatches;
use crate::git::{CommitObject, Oid, Repo, short_name};

pub(super) const MAX_COMMITS: usize = 1000;
/// The fewest digits of a SHA that are taken for one without asking git.
const SHA_DIGITS: usize = 7;

pub(crate) struct Stack {
    pub branch: String,
    pub head: Oid,
    /// None where the stack begins with the root commit.
    pub base: Option<Oid>,
    /// The oldest first.
    pub commits: Vec<CommitObject>,
    /// For each file that [`Stack::read_files`] gave, the index of its commit.
    pub owners: Vec<usize>,
}

impl Stack {
    pub fn open(repo: &Repo, base: &Base) -> Result<Self> {
        let (branch, head) = (repo.current_ref()?, repo.commit("HEAD")?);
        check_at_top(repo)?;
        check_idle(repo)?;
        repo.check_movable(&branch)?;
        let commits = repo.commits_after(base.commit.as_ref(), &head, MAX_COMMITS + 1)?;
        if commits.len() > MAX_COMMITS {
            return Err(ErrorKind::TooLarge.error(
                "There are more commits after `base` than the limit of 1000.",
                "Give a nearer `base`.",
            ));
        }
        if let Some(merge) = commits.iter().rfind(|commit| commit.parents.len() > 1) {
            let hint = format!("Give {} as `base`, or a later commit.", merge.oid.short());
            return Err(ErrorKind::Conflict.error(
                format!("{} is a merge, which morsel does not rewrite.", name(merge)),
                hint,
            ));
        }
        let base = commits
            .first()
            .map_or(Some(head.clone()), |first| first.parents.first().cloned());
        if let (Some(base), Some(first)) = (&base, commits.first())
            && repo.find_commit(base.as_str())?.is_none()
        {
            return Err(Error::invalid(
                format!("The history before {} is not in this clone.", name(first)),
                "Give a later `base`.",
            ));
        }
        Ok(Self {
            branch,
            head,
            base,
            commits,
            owners: Vec::new(),
        })
    }

    /// For a rewrite that leaves the branch where it is based: there must be a commit to change.
    pub fn check_in_place(&self, attempt: &mut Attempt, base: &Base) -> Result<()> {
        if self.commits.is_empty() {
            let hint = "Give an earlier `base`, such as main or HEAD~3. Commits that were pushed also need `force`.";
            return Err(Error::invalid(
                format!("There is no commit after the base, {}.", base.name),
                hint,
            ));
        }
        if let Some(named) = base
            .commit
            .as_ref()
            .filter(|named| self.base.as_ref() != Some(named))
        {
            let behind = count(
                attempt.repo.count_after(&self.head, named.as_str())?,
                "commit",
            );
            attempt.outcome.notes.push(format!(
                "The branch is {behind} behind {}, and is not put on top of it.",
                base.name
            ));
        }
        Ok(())
    }

    /// The changed files of each commit in turn.
    pub fn read_files(&mut self, attempt: &mut Attempt) -> Result<Vec<FilePatches>> {
        let files;
        (self.owners, files) = attempt
            .loader
            .files_of_commits(&self.commits)?
            .into_iter()
            .unzip();
        Ok(files)
    }

    /// The index of the commit that `revision` names, or else that commit.
    pub fn find(&self, repo: &Repo, revision: &str) -> Result<Result<usize, Oid>> {
        let mut begun = (0..self.commits.len())
            .filter(|index| self.commits[*index].oid.as_str().starts_with(revision));
        if let (Some(only), None, SHA_DIGITS..) = (begun.next(), begun.next(), revision.len()) {
            return Ok(Ok(only));
        }
        let oid = repo.commit(revision)?;
        Ok(self
            .commits
            .iter()
            .position(|commit| commit.oid == oid)
            .ok_or(oid))
    }

    /// The same for a commit that must be among them.
    pub fn position(&self, repo: &Repo, revision: &str) -> Result<usize> {
        self.find(repo, revision)?.map_err(|oid| not_among(&oid))
    }

    /// The commit before the one at `index`.
    pub fn before(&self, index: usize) -> Option<&Oid> {
        index
            .checked_sub(1)
            .map(|last| &self.commits[last].oid)
            .or(self.base.as_ref())
    }

    /// What the change in the file at `index` belongs to.
    pub fn source(&self, index: usize) -> String {
        self.owners.get(index).map_or_else(
            || "uncommitted work".to_owned(),
            |owner| name(&self.commits[*owner]),
        )
    }
}

/// What a stack comes after.
pub(crate) struct Base {
    /// None is the place before the first commit.
    pub commit: Option<Oid>,
    pub name: String,
}

impl Base {
    /// The one named, or where the branch leaves its upstream or else the nearest default branch. `root`, unless a ref
    /// has that name, is before the first commit.
    pub fn find(repo: &Repo, given: Option<&str>) -> Result<Self> {
        let named = Self::named;
        match given {
            Some(name @ "root") => return Ok(named(name, repo.find_commit(name)?)),
            Some(name) => return Ok(named(name, Some(repo.commit(name)?))),
            None => {}
        }
        if let Some(name) = repo.upstream()? {
            return Ok(named(&name, Some(repo.commit(&name)?)));
        }
        Self::default_branch(repo)?.ok_or_else(|| {
    let message = "This branch has no upstream, and no default branch to leave, so its own commits cannot be told.";
    Error::invalid(message, "Give `base`: the commit before the first that may change, such as HEAD~3.")
})
    }

    /// The default branch that this one has the fewest commits beyond.
    pub fn default_branch(repo: &Repo) -> Result<Option<Self>> {
        let (current, mut found) = (repo.current_ref()?, Vec::new());
        for name in repo
            .default_branches()?
            .into_iter()
            .filter(|name| *name != current)
        {
            if let Some(commit) = repo.find_commit(&name)? {
                found.push((
                    repo.count_after(&commit, "HEAD")?,
                    Self::named(&name, Some(commit)),
                ));
            }
        }
        Ok(found
            .into_iter()
            .min_by_key(|(distance, _)| *distance)
            .map(|(_, base)| base))
    }

    pub fn named(name: &str, commit: Option<Oid>) -> Self {
        Self {
            commit,
            name: clip(short_name(name), 80).into_owned(),
        }
    }

    pub fn parent_of(repo: &Repo, revision: &str) -> Result<Self> {
        Ok(Self {
            commit: repo.parent(&repo.commit(revision)?)?,
            name: format!("{}~", clip(revision, 80)),
        })
    }
}

pub(crate) fn name(commit: &CommitObject) -> String {
    format!("{} {:?}", commit.oid.short(), clip(&commit.subject(), 60))
}

pub(super) fn not_among(commit: &Oid) -> Error {
    let message = format!(
        "{} is not among this branch's commits after the base.",
        commit.short()
    );
    Error::invalid(
        message,
        "git_log shows them; a rewrite gives them new SHAs.",
    )
}

pub(super) fn check_at_top(repo: &Repo) -> Result<()> {
    if repo.prefix().is_empty() {
        return Ok(());
    }
    let message =
        "Commits may change files outside the root, which is not the top of the work tree.";
    Err(ErrorKind::OutsideRoot.error(message, "Run morsel from the top."))
}

pub(super) fn check_idle(repo: &Repo) -> Result<()> {
    match repo.stopped()? {
        Some(stopped) => Err(ErrorKind::Conflict.error(
            format!("A {} is in progress.", stopped.command()),
            "Finish or abort it first.",
        )),
        None => Ok(()),
    }
}
