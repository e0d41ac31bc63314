//! The commits of a branch after a base, and the building of new ones in their place without touching the work tree.

use std::collections::{HashMap, HashSet};

use super::losses;
use super::outcome::{self, MadeCommit};
use super::session::Attempt;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{clip, count};
use crate::change::list::file::FilePatches;
use crate::change::plan::timeline::Timeline;
use crate::change::write::blobs;
use crate::change::write::operation::{BranchMove, Operation};
use crate::git::{CommitObject, Comparison, Oid, Repo, Swap, short_name};
use crate::patch::Moment;

const MAX_COMMITS: usize = 1000;

pub(crate) struct Stack {
    branch: String,
    pub head: Oid,
    /// None where the stack begins with the root commit.
    base: Option<Oid>,
    /// The oldest first.
    pub commits: Vec<CommitObject>,
    /// For each of the files that came with it, the index of its commit.
    pub owners: Vec<usize>,
}

/// A commit of the new stack. Its content is the timeline at its position, counted from 1.
pub(crate) struct Rebuilt {
    /// The commit whose author and message it has.
    pub like: CommitObject,
    /// A message to use instead.
    pub message: Option<String>,
    /// The old commits that it stands for.
    pub replaces: Vec<Oid>,
}

pub(crate) struct Rebuild<'a> {
    pub commits: Vec<Rebuilt>,
    /// How many of the first commits stay as they are.
    pub unchanged: usize,
    pub force: bool,
    pub summary: &'a str,
}

impl Stack {
    /// Reads the commits after `base`, with the changed files of each.
    pub fn read(attempt: &mut Attempt, base: &Base) -> Result<(Self, Vec<FilePatches>)> {
        let repo = attempt.repo;
        let (branch, head, commits) = own_commits(repo, base.commit.as_ref())?;
        let Some(first) = commits.first() else {
            let hint = "Give an earlier `base`, such as main or HEAD~3. Commits that were pushed also need `force`.";
            return Err(Error::invalid(
                format!("There is no commit after the base, {}.", base.name),
                hint,
            ));
        };
        if let Some(named) = base
            .commit
            .as_ref()
            .filter(|named| first.parents.first() != Some(named))
        {
            let behind = count(repo.count_after(&head, named.as_str())?, "commit");
            attempt.outcome.notes.push(format!(
                "The branch is {behind} behind {}, and is not put on top of it.",
                base.name
            ));
        }
        let base = first.parents.first().cloned();
        if base.as_ref().is_some_and(|base| {
            repo.find_commit(base.as_str())
                .is_ok_and(|found| found.is_none())
        }) {
            return Err(Error::invalid(
                format!("The history before {} is not in this clone.", name(first)),
                "Give a later `base`.",
            ));
        }
        let (mut files, mut owners) = (Vec::new(), Vec::new());
        for (index, commit) in commits.iter().enumerate() {
            repo.control().report(&format!(
                "Reading commit {} of {}",
                index + 1,
                commits.len()
            ));
            let old = commit
                .parents
                .first()
                .cloned()
                .unwrap_or_else(|| repo.empty_tree());
            files.extend(attempt.loader.files(
                &Comparison::Trees {
                    old,
                    new: commit.oid.clone(),
                },
                &[],
            )?);
            owners.resize(files.len(), index);
        }
        Ok((
            Self {
                branch,
                head,
                base,
                commits,
                owners,
            },
            files,
        ))
    }

    /// The index of the commit that `revision` names.
    pub fn position(&self, repo: &Repo, revision: &str) -> Result<usize> {
        let oid = repo.commit(revision)?;
        self.commits
            .iter()
            .position(|commit| commit.oid == oid)
            .ok_or_else(|| {
                let message = format!(
                    "{} is not among this branch's commits after the base.",
                    oid.short()
                );
                Error::invalid(
                    message,
                    "git_log shows them; a rewrite gives them new SHAs.",
                )
            })
    }

    /// What the change in the file at `index` belongs to.
    pub fn source(&self, index: usize) -> String {
        self.owners.get(index).map_or_else(
            || "uncommitted work".to_owned(),
            |owner| name(&self.commits[*owner]),
        )
    }

    /// Builds the new commits, and moves the branch and the index to them in one operation.
    pub fn rebuild(
        &self,
        attempt: &mut Attempt,
        timeline: &mut Timeline,
        plan: Rebuild,
    ) -> Result<()> {
        let (last, unchanged) = (plan.commits.len(), plan.unchanged);
        if let Some(first) = self.commits.get(unchanged).filter(|_| !plan.force)
            && let Some(remote) = attempt.repo.published_on(&first.oid)?
        {
            return Err(published(&name(first), &remote));
        }
        for time in unchanged + 1..=last + 1 {
            let place = plan
                .commits
                .get(time - 1)
                .map_or_else(|| "the index".to_owned(), |commit| name(&commit.like));
            timeline.check_paths(time).map_err(|error| Error {
                message: format!("In {place}: {}", error.message),
                ..error
            })?;
        }
        let sign = attempt.repo.signs_commits()?;
        let replaced = self.commits.get(unchanged..).unwrap_or_default();
        attempt.outcome.warnings.extend(losses::warnings(
            attempt.repo,
            replaced,
            &[&self.branch],
            sign,
        )?);
        let by_oid: HashMap<_, _> = self
            .commits
            .iter()
            .map(|commit| (&commit.oid, commit))
            .collect();
        let with_changes: HashSet<_> = self
            .owners
            .iter()
            .map(|owner| &self.commits[*owner].oid)
            .collect();
        for (time, commit) in (1..).zip(&plan.commits) {
            let subject = commit
                .message
                .as_ref()
                .and_then(|message| message.trim().lines().next());
            let subject = subject.map_or_else(|| commit.like.subject(), str::to_owned);
            let paths = outcome::paths(timeline, Moment::Time(time - 1), Moment::Time(time));
            if paths.is_empty() && time > unchanged && with_changes.contains(&commit.like.oid) {
                attempt
                    .outcome
                    .warnings
                    .push(format!("{:?} is left with no changes.", clip(&subject, 60)));
            }
            let squashed = commit
                .replaces
                .iter()
                .filter_map(|old| by_oid.get(old).copied());
            attempt
                .outcome
                .warnings
                .extend(losses::other_authors(&commit.like, squashed));
            let sha = (time <= unchanged).then(|| commit.like.oid.clone());
            attempt.outcome.commits.push(MadeCommit {
                sha,
                subject,
                paths,
                ..MadeCommit::default()
            });
        }
        let Some(transaction) = attempt
            .transaction
            .filter(|_| unchanged < last.max(self.commits.len()))
        else {
            return Ok(());
        };
        let writer = &transaction.writer;
        blobs::store(writer, timeline, last + 1)?;
        let mut tip = unchanged
            .checked_sub(1)
            .map(|kept| self.commits[kept].oid.clone())
            .or_else(|| self.base.clone());
        let (index, mut rewritten) = (writer.empty_index()?, Vec::new());
        index.reset(tip.as_ref().unwrap_or(&writer.empty_tree()))?;
        for (
            time,
            Rebuilt {
                mut like,
                message,
                replaces,
            },
        ) in (1..).zip(plan.commits).skip(unchanged)
        {
            writer
                .control()
                .report(&format!("Building commit {time} of {last}"));
            let swaps = timeline.swaps(Moment::Time(time - 1), Moment::Time(time));
            index.set(
                swaps
                    .iter()
                    .map(|swap| (writer.git_path(&swap.path), swap.after.as_ref())),
            )?;
            (like.tree, like.parents) = (index.write_tree()?, tip.into_iter().collect());
            if let Some(message) = message {
                (like.message, like.encoding) = (writer.checked_message(&message)?, None);
            }
            let oid = writer.commit_tree(&like, sign)?;
            rewritten.extend(replaces.into_iter().map(|old| (old, oid.clone())));
            let made = &mut attempt.outcome.commits[time - 1];
            (made.sha, made.subject, tip) = (Some(oid.clone()), like.subject(), Some(oid));
        }
        let mut operation = Operation::of_index(timeline, last + 1, plan.summary.to_owned());
        let before = Some(self.head.clone());
        let Some(new) = tip.clone() else {
            return Err(Error::invalid(
                "The plan leaves the branch with no commit.",
                "Keep at least one.",
            ));
        };
        self.check_tip(
            writer,
            timeline.swaps(timeline.old_head, Moment::Time(last)),
            new,
        )?;
        operation.branch = (tip != before).then(|| BranchMove {
            name: self.branch.clone(),
            before,
            after: tip,
            checked_out: true,
            committing: None,
        });
        if !operation.is_empty() {
            attempt.outcome.operation = Some(transaction.perform(operation)?);
            writer.committed().announce_rewrite(&rewritten);
        }
        Ok(())
    }

    /// The last guard: by git's own account, the new tip differs from the old in just what was planned.
    fn check_tip(&self, repo: &Repo, planned: Vec<Swap>, new: Oid) -> Result<()> {
        let planned: HashSet<_> = planned
            .into_iter()
            .map(|swap| (repo.git_path(&swap.path), [swap.before, swap.after]))
            .collect();
        let found = repo.differing(&Comparison::Trees {
            old: self.head.clone(),
            new,
        })?;
        if found.len() == planned.len() && found.iter().all(|change| planned.contains(change)) {
            return Ok(());
        }
        Err(ErrorKind::Git.error(
            "The new commits do not hold what was planned.",
            "Nothing was changed. Report this.",
        ))
    }
}

/// What a stack comes after.
pub(crate) struct Base {
    /// None is the place before the first commit.
    commit: Option<Oid>,
    pub name: String,
}

impl Base {
    /// The one named, or where the branch leaves its upstream or else the nearest default branch. `root`, unless a ref
    /// has that name, is before the first commit.
    pub fn find(repo: &Repo, given: Option<&str>) -> Result<Self> {
        let named = |name: &str, commit| Self {
            commit,
            name: clip(short_name(name), 80).into_owned(),
        };
        match given {
            Some(name @ "root") => return Ok(named(name, repo.find_commit(name)?)),
            Some(name) => return Ok(named(name, Some(repo.commit(name)?))),
            None => {}
        }
        if let Some(name) = repo.upstream()? {
            return Ok(named(&name, Some(repo.commit(&name)?)));
        }
        let (current, mut found) = (repo.current_ref()?, Vec::new());
        for name in repo
            .default_branches()?
            .into_iter()
            .filter(|name| *name != current)
        {
            if let Some(commit) = repo.find_commit(&name)? {
                found.push((
                    repo.count_after(&commit, "HEAD")?,
                    named(&name, Some(commit)),
                ));
            }
        }
        found.into_iter().min_by_key(|(distance, _)| *distance).map(|(_, base)| base).ok_or_else(|| {
            let message =
                "This branch has no upstream, and no default branch to leave, so its own commits cannot be told.";
            Error::invalid(message, "Give `base`: the commit before the first that may change, such as HEAD~3.")
        })
    }

    pub fn parent_of(repo: &Repo, revision: &str) -> Result<Self> {
        Ok(Self {
            commit: repo.parent(&repo.commit(revision)?)?,
            name: format!("{}~", clip(revision, 80)),
        })
    }
}

pub(crate) fn published(commit: &str, remote: &str) -> Error {
    let hint =
        "Make a new commit instead, or pass `force` if the user wants published history rewritten.";
    ErrorKind::Denied.error(format!("{commit} is on {remote} already."), hint)
}

pub(crate) fn name(commit: &CommitObject) -> String {
    format!("{} {:?}", commit.oid.short(), clip(&commit.subject(), 60))
}

/// The branch, its tip, and its commits after `base`, if they can be rewritten now.
pub(super) fn own_commits(
    repo: &Repo,
    base: Option<&Oid>,
) -> Result<(String, Oid, Vec<CommitObject>)> {
    let (branch, head) = (repo.current_ref()?, repo.commit("HEAD")?);
    if !repo.prefix().is_empty() {
        let message =
            "Commits may change files outside the root, which is not the top of the work tree.";
        return Err(ErrorKind::OutsideRoot.error(message, "Run morsel from the top."));
    }
    if let Some(operation) = repo.operation_in_progress()? {
        return Err(ErrorKind::Conflict.error(
            format!("A {operation} is in progress."),
            "Finish or abort it first.",
        ));
    }
    repo.check_movable(&branch)?;
    let commits = repo.commits_after(base, &head, MAX_COMMITS + 1)?;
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
    Ok((branch, head, commits))
}
