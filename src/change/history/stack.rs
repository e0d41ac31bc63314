//! The commits of a branch after a base, if they can be rewritten now.
//!
//! A plan works on a list of commits. Where the branch has merges, that list is made in one of two ways. A rebase
//! *flattens* them, as git does. Any other rewrite keeps them, and works on one *line* from the base to the tip, on
//! which a merge is a commit like the others:
//!
//! ```text
//! base - A - B - M - C     the line is A, B, M, C
//!         \     /
//!          S - T           S and T are beside it, and are replayed if A changes
//! ```

use std::collections::{HashMap, HashSet};

use super::base::Base;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::wording::count;
use crate::change::ops::preconditions::{check_at_top, check_idle};
use crate::git::{Ancestry, CommitObject, Objects, Oid, Repo, commit_name};

pub(super) const MAX_COMMITS: usize = 1000;
/// Commits that were merged in from the default branch are read too, but only as IDs, and they stay as they are.
const MAX_ANCESTORS: usize = 100_000;

/// What becomes of the merges after the base.
pub(super) enum MergeTreatment<'a> {
    Flattened,
    Kept {
        /// The commits that the line must pass through. Elsewhere it follows first parents.
        through: &'a [Oid],
        /// More commits that may change, on the line or beside it.
        also: &'a [Oid],
    },
}

pub(super) struct Stack {
    /// The full name of the branch, or `HEAD` if that is detached.
    pub branch: String,
    pub head: CommitObject,
    /// The commit before the first of `commits`, or `None` if that is a root commit.
    pub base: Option<Oid>,
    /// The base as the caller gave it, which may have commits that the branch lacks.
    pub named_base: Option<Oid>,
    /// What a plan works on, the oldest first: the line, or all but the merges.
    pub commits: Vec<CommitObject>,
    /// Every commit that may be replaced, each after its parents.
    pub range: Vec<CommitObject>,
    pub is_flattened: bool,
}

impl Stack {
    /// No commits: for a write that only adds to the branch.
    pub fn at_head(repo: &Repo) -> Result<Self> {
        Self::at_head_through(repo, &mut repo.objects()?)
    }

    fn at_head_through(repo: &Repo, objects: &mut Objects) -> Result<Self> {
        let head = repo.existing_head(objects)?;
        let head = objects.commit(&head)?;
        let branch = repo.current_ref()?;
        check_at_top(repo)?;
        check_idle(repo)?;
        repo.check_movable(&branch)?;
        Ok(Self {
            branch,
            base: Some(head.oid.clone()),
            named_base: None,
            head,
            commits: Vec::new(),
            range: Vec::new(),
            is_flattened: false,
        })
    }

    pub fn open(repo: &Repo, base: &Base, shape: MergeTreatment) -> Result<Self> {
        let mut objects = repo.objects()?;
        let mut stack = Self::at_head_through(repo, &mut objects)?;
        stack.named_base = base.commit.clone();
        let most = match shape {
            MergeTreatment::Flattened => MAX_COMMITS,
            MergeTreatment::Kept { .. } => MAX_ANCESTORS,
        };
        let ancestry = repo.ancestry(base.commit.as_ref(), &stack.head.oid, most + 1)?;
        let (listed, may_change) = match shape {
            MergeTreatment::Flattened => flattened(&ancestry),
            MergeTreatment::Kept { through, also } => {
                let line = line_through(&ancestry, through);
                let may_change = with_descendants(&ancestry, line.iter().copied().chain(also));
                (line, may_change)
            }
        };
        if ancestry.len() > most || may_change.len() > MAX_COMMITS {
            return Err(too_many(base, &shape));
        }

        let shallow = repo.shallow_commits();
        let replaced = repo.replaced_objects()?;
        let listed: HashSet<_> = listed.into_iter().collect();
        for oid in may_change {
            let commit = objects.commit(oid)?;
            if shallow.contains(oid) && !commit.parents.is_empty() {
                return Err(Error::invalid(
                    format!(
                        "The history before {} is not in this shallow clone.",
                        commit_name(&commit)
                    ),
                    "Nothing was changed. `git fetch --unshallow` gets it.",
                ));
            }
            if replaced.contains(oid) {
                return Err(ErrorKind::Unsupported.error(
                    format!("Git shows another commit in the place of {}, and a rewrite would copy that one.", oid.short()),
                    format!("Nothing was changed. `git replace -d {}` takes the replacement away.", oid.short()),
                ));
            }
            if listed.contains(oid) {
                stack.commits.push(commit.clone());
            }
            stack.range.push(commit);
        }
        if let Some(first) = stack.commits.first() {
            stack.base = first.parents.first().cloned();
        }
        stack.is_flattened =
            matches!(shape, MergeTreatment::Flattened) && stack.merges().next().is_some();
        Ok(stack)
    }

    /// For a write that leaves the branch where it is based: there must be a commit to change.
    pub fn check_has_commits(&self, base: &Base) -> Result<()> {
        if self.commits.is_empty() {
            return Err(Error::invalid(
                format!("There is no commit after the base, {}.", base.name),
                message!(
                    "Give an earlier `base`, such as main or HEAD~3. Commits that were pushed also need `force`."
                ),
            ));
        }
        Ok(())
    }

    /// The same for a rewrite. Returns a note if the base has commits that the branch lacks, since the caller may expect a
    /// rebase.
    pub fn check_in_place(&self, repo: &Repo, base: &Base) -> Result<Option<Message>> {
        self.check_has_commits(base)?;
        let Some(named) = &base.commit else {
            return Ok(None);
        };
        if self.base.as_ref() == Some(named) {
            return Ok(None);
        }
        match repo.count_after(&self.head.oid, named.as_str())? {
            0 => Ok(None),
            behind => Ok(Some(message!(
                "The branch is {} behind {}, and is not put on top of it.",
                count(behind, "commit"),
                base.name
            ))),
        }
    }

    pub fn merges(&self) -> impl Iterator<Item = &CommitObject> {
        self.range.iter().filter(|commit| commit.is_merge())
    }

    /// The index of a commit in `commits`.
    pub fn index_of(&self, oid: &Oid) -> Option<usize> {
        self.commits.iter().position(|commit| commit.oid == *oid)
    }

    /// The same for a commit that must be among them.
    pub fn position(&self, oid: &Oid) -> Result<usize> {
        self.index_of(oid).ok_or_else(|| {
            let commit = oid.short();
            if self.is_flattened && self.range.iter().any(|merge| merge.oid == *oid) {
                Error::invalid(
                    format!("{commit} is a merge, and a rebase flattens those."),
                    "Leave it out of the plan.",
                )
            } else if self.range.iter().any(|beside| beside.oid == *oid) {
                Error::invalid(
                    format!(
                        "{commit} is on another side of a merge than other commits of the plan."
                    ),
                    "Make a call for each side.",
                )
            } else {
                Error::invalid(
                    format!("{commit} is not among this branch's commits after the base."),
                    message!(
                        "<git_log> shows them. To reach further back, give an earlier `base`."
                    ),
                )
            }
        })
    }

    /// The parent against which the commit at `index` has its changes. For a merge, that is the one on the line.
    pub fn parent_of(&self, index: usize) -> Option<&Oid> {
        let commit = &self.commits[index];
        if commit.is_merge() && index > 0 {
            return Some(&self.commits[index - 1].oid);
        }
        commit.parents.first()
    }
}

/// All but the merges, and then all.
fn flattened(ancestry: &[Ancestry]) -> (Vec<&Oid>, Vec<&Oid>) {
    let plain = ancestry.iter().filter(|row| row.parents.len() <= 1);
    let all = ancestry.iter().map(|row| &row.commit);
    (plain.map(|row| &row.commit).collect(), all.collect())
}

/// The path of parents down from the tip that meets the most of `through`, the oldest first. Of equal ones it is that of
/// first parents. `ancestry` has each commit after its parents, and so the tip last.
fn line_through<'a>(ancestry: &'a [Ancestry], through: &[Oid]) -> Vec<&'a Oid> {
    let through: HashSet<_> = through.iter().collect();
    // For each commit, how many of `through` its best path meets, and the parent by which that path goes on.
    let mut best: HashMap<&Oid, (usize, Option<&Oid>)> = HashMap::new();
    for Ancestry { commit, parents } in ancestry {
        let met_by = |parent: &Oid| best.get(parent).map_or(0, |(met, _)| *met);
        let parent = parents.iter().rev().max_by_key(|parent| met_by(parent));
        let met = parent.map_or(0, met_by) + usize::from(through.contains(commit));
        best.insert(commit, (met, parent));
    }
    let mut line = Vec::new();
    let mut next = ancestry.last().map(|tip| &tip.commit);
    while let Some(commit) = next
        && let Some((_, parent)) = best.get(commit)
    {
        line.push(commit);
        next = *parent;
    }
    line.reverse();
    line
}

/// Those of `ancestry` that are among `commits` or descend from one of them.
fn with_descendants<'a, 'c>(
    ancestry: &'a [Ancestry],
    commits: impl Iterator<Item = &'c Oid>,
) -> Vec<&'a Oid> {
    let given: HashSet<_> = commits.collect();
    let mut found = HashSet::new();
    let mut in_order = Vec::new();
    for Ancestry { commit, parents } in ancestry {
        if given.contains(commit) || parents.iter().any(|parent| found.contains(parent)) {
            found.insert(commit);
            in_order.push(commit);
        }
    }
    in_order
}

fn too_many(base: &Base, shape: &MergeTreatment) -> Error {
    let hint = match shape {
        // With `onto`, a nearer base would take the commits before it off the branch.
        MergeTreatment::Flattened => message!("Use `merge` instead, or `git rebase`."),
        MergeTreatment::Kept { .. } => message!("Give a nearer `base`."),
    };
    let message = format!(
        "There are more commits after {} than the limit of {MAX_COMMITS}.",
        base.name
    );
    ErrorKind::TooLarge.error(message, hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The graph of the module's comment. Each word is a commit and then its parents, one letter each.
    fn graph() -> Vec<Ancestry> {
        let oid = |letter: u8| Oid::new([letter]);
        let rows = "A0 BA SA TS MBT CM".split(' ').map(|word| Ancestry {
            commit: oid(word.as_bytes()[0]),
            parents: word.bytes().skip(1).map(oid).collect(),
        });
        rows.collect()
    }

    fn letters(commits: Vec<&Oid>) -> String {
        commits.into_iter().map(Oid::as_str).collect()
    }

    #[test]
    fn the_line_follows_first_parents_unless_it_must_meet_a_commit() {
        assert_eq!(letters(line_through(&graph(), &[])), "ABMC");
        assert_eq!(letters(line_through(&graph(), &[Oid::new("S")])), "ASTMC");
    }

    #[test]
    fn only_descendants_may_change() {
        let commits = [Oid::new("T")];
        assert_eq!(letters(with_descendants(&graph(), commits.iter())), "TMC");
    }
}
