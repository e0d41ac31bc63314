//! The commits that a pick or a revert names, each with the parent against which its change counts.

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{argument, message};
use crate::base::wording::{clip, count};
use crate::change::history::stack::MAX_COMMITS;
use crate::git::{CommitObject, Oid, Repo, commit_name};

#[derive(Default)]
pub(crate) struct PickOptions {
    /// For a merge, the number of the parent that its change is taken against, from 1. It is git's `-m`.
    pub mainline: Option<usize>,
    /// Whether the copy's message names the original, as with git's `-x`.
    pub record_origin: bool,
}

#[derive(Clone)]
pub(super) struct Pick {
    pub commit: CommitObject,
    /// `None` for a root commit.
    pub parent: Option<Oid>,
}

pub(super) fn is_range(word: &str) -> bool {
    word.contains("..") && !word.starts_with(":/")
}

/// The commits that `word` names, the oldest first, with the messages that their copies get.
pub(super) fn to_pick(repo: &Repo, word: &str, options: &PickOptions) -> Result<Vec<Pick>> {
    let oids = if is_range(word) {
        range(repo, word)?
    } else {
        vec![repo.commit(word)?]
    };
    let mut picks = with_parents(repo, &oids, options.mainline)?;
    if options.record_origin {
        for pick in &mut picks {
            pick.commit.message = repo.message_with_origin(&pick.commit)?;
        }
    }
    Ok(picks)
}

/// The commits of `A..B`, the oldest first.
pub(super) fn range(repo: &Repo, word: &str) -> Result<Vec<Oid>> {
    let shown = clip(word, 100);
    let (start, end) = word.split_once("..").unwrap_or_default();
    if end.starts_with('.') {
        return Err(Error::invalid(
            format!("{shown} has the commits of two branches."),
            "Give a range with two dots, such as main..fix.",
        ));
    }
    let commit = |name: &str| repo.commit(if name.is_empty() { "HEAD" } else { name });
    let ancestry = repo.ancestry(Some(&commit(start)?), &commit(end)?, MAX_COMMITS + 1)?;
    if ancestry.is_empty() {
        return Err(Error::invalid(
            format!("The range {shown} has no commit."),
            "A..B has the commits of B that A lacks, so the earlier one goes first.",
        ));
    }
    if ancestry.len() > MAX_COMMITS {
        return Err(ErrorKind::TooLarge.error(
            format!("The range {shown} has more commits than the limit of {MAX_COMMITS}."),
            "Take it in parts.",
        ));
    }
    Ok(ancestry.into_iter().map(|row| row.commit).collect())
}

pub(super) fn with_parents(
    repo: &Repo,
    oids: &[Oid],
    mainline: Option<usize>,
) -> Result<Vec<Pick>> {
    let mut objects = repo.objects()?;
    let shallow = repo.shallow_commits();
    let mut picks = Vec::new();
    for oid in oids {
        let commit = objects.commit(oid)?;
        if shallow.contains(oid) && !commit.parents.is_empty() {
            return Err(Error::invalid(
                format!(
                    "This shallow clone lacks the parent of {}, so what it changed is not known.",
                    commit_name(&commit)
                ),
                "Nothing was changed. `git fetch --deepen=1` gets it.",
            ));
        }
        let parent = parent(&commit, mainline)?;
        picks.push(Pick { commit, parent });
    }
    Ok(picks)
}

fn parent(commit: &CommitObject, mainline: Option<usize>) -> Result<Option<Oid>> {
    let number = match mainline {
        Some(number) => number,
        None if !commit.is_merge() => 1,
        None => {
            return Err(Error::invalid(
                format!(
                    "{} is a merge, so its change depends on the parent that it is compared with.",
                    commit_name(commit)
                ),
                message!(
                    "Give {} for what it brought into the branch that it was made on.",
                    argument("mainline").set_to(1)
                ),
            ));
        }
    };
    match commit.parents.get(number.wrapping_sub(1)) {
        Some(parent) => Ok(Some(parent.clone())),
        None if number == 1 => Ok(None),
        None => Err(Error::invalid(
            format!(
                "{} has {}, so it has no parent {number}.",
                commit_name(commit),
                count(commit.parents.len(), "parent")
            ),
            message!("`mainline` counts from 1."),
        )),
    }
}
