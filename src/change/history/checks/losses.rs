//! Names what old commits carry that their new versions will not: signatures, other headers, notes and authors.
//! It also names the commit that a switch leaves on no branch.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::wording::{clip, some_of};
use crate::change::ops::commit_target::CommitTarget;
use crate::git::{CommitObject, Repo, commit_name};

pub(in crate::change::history) fn of_rewriting(
    repo: &Repo,
    replaced: &[&CommitObject],
) -> Result<Vec<Message>> {
    warnings(repo, replaced, Some("rebase"))
}

/// Git copies no note to a pick, and the original keeps its own, so only headers count.
pub(in crate::change::history) fn of_picking(
    repo: &Repo,
    picked: &[&CommitObject],
) -> Result<Vec<Message>> {
    warnings(repo, picked, None)
}

/// Git itself carries the other headers over to the commit that amends `tip`.
pub(in crate::change::history) fn of_amending(
    repo: &Repo,
    tip: &CommitObject,
) -> Result<Vec<Message>> {
    let mut commit = tip.clone();
    commit.other_headers.retain(|name| is_signature(name));
    warnings(repo, &[&commit], Some("amend"))
}

/// A switch away from a detached HEAD leaves behind the commits that no branch or tag has.
pub(in crate::change::history) fn of_switching(
    repo: &Repo,
    target: &CommitTarget,
) -> Result<Option<Message>> {
    let Some(head) = &target.head else {
        return Ok(None);
    };
    if target.switch.is_none()
        || !target.is_elsewhere()
        || !repo.refs_with(head)?.is_empty()
        || repo.published_on(head)?.is_some()
    {
        return Ok(None);
    }
    Ok(Some(message!(
        "{} is left behind, on no branch. `git branch NAME {}` keeps it.",
        commit_name(&repo.objects()?.commit(head)?),
        head.short()
    )))
}

fn is_signature(header: &str) -> bool {
    header.starts_with("gpgsig")
}

/// `command` is git's word for the rewrite, by which its settings decide whether notes are copied.
fn warnings(
    repo: &Repo,
    replaced: &[&CommitObject],
    command: Option<&str>,
) -> Result<Vec<Message>> {
    if replaced.is_empty() {
        return Ok(Vec::new());
    }
    let mut headers = replaced.iter().flat_map(|commit| &commit.other_headers);
    let loses_signatures = headers.any(|name| is_signature(name)) && !repo.signs_commits()?;
    let mut losses = BTreeMap::<String, BTreeSet<&str>>::new();
    for commit in replaced {
        for header in &commit.other_headers {
            let what = if !is_signature(header) {
                format!("{:?} header", clip(header, 40))
            } else if loses_signatures {
                "signature".to_owned()
            } else {
                continue;
            };
            losses.entry(what).or_default().insert(commit.oid.short());
        }
    }
    let uncopied = command
        .map(|command| repo.uncopied_notes(command))
        .transpose()?;
    for notes in uncopied.unwrap_or_default() {
        let noted: HashSet<_> = notes.commits.iter().collect();
        for commit in replaced.iter().filter(|commit| noted.contains(&commit.oid)) {
            let what = format!("note in {}", clip(&notes.name, 80));
            losses.entry(what).or_default().insert(commit.oid.short());
        }
    }
    let lost = losses.iter().map(|(what, commits)| {
        message!(
            "The new commits lack the {} of {}.",
            what,
            some_of(commits.iter())
        )
    });
    Ok(lost.collect())
}

/// A warning where the commit `kept` takes in commits by other authors.
pub(in crate::change::history) fn other_authors(
    kept: &CommitObject,
    squashed: &[&CommitObject],
) -> Option<Message> {
    let person = |commit: &CommitObject| {
        let before_date = commit.author.split_inclusive(|byte| *byte == b'>').next();
        before_date.unwrap_or_default().to_str_lossy().into_owned()
    };
    let mut others: BTreeSet<_> = squashed.iter().map(|commit| person(commit)).collect();
    others.remove(&person(kept));
    if others.is_empty() {
        return None;
    }
    let subject = format!("{:?}", clip(&kept.subject(), 60));
    Some(message!(
        "{} no longer names {} as an author.",
        subject,
        some_of(others.iter())
    ))
}
