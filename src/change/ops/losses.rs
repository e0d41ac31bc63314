//! Names what old commits carry that their new versions will not.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::wording::{clip, some_of};
use crate::git::{CommitObject, Oid, Repo};

/// Warnings about the `replaced` commits, the oldest first.
pub(super) fn warnings(repo: &Repo, replaced: &[CommitObject], signs: bool) -> Result<Vec<String>> {
    if replaced.is_empty() {
        return Ok(Vec::new());
    }
    let noted: HashSet<Oid> = repo.with_unkept_notes()?.into_iter().collect();
    let mut losses = BTreeMap::<String, BTreeSet<&str>>::new();
    for commit in replaced {
        let headers =
            commit
                .other_headers
                .iter()
                .filter_map(|name| match name.starts_with("gpgsig") {
                    true => (!signs).then(|| "signature".to_owned()),
                    false => Some(format!("{:?} header", clip(name, 40))),
                });
        for what in headers.chain(noted.contains(&commit.oid).then(|| "note".to_owned())) {
            losses.entry(what).or_default().insert(commit.oid.short());
        }
    }
    let lost = losses.iter().map(|(what, commits)| {
        format!(
            "The new commits lack the {what} of {}.",
            some_of(commits.iter())
        )
    });
    Ok(lost.collect())
}

/// Git itself carries the other headers over to the commit that amends `tip`.
pub(super) fn of_amending(repo: &Repo, tip: &Oid) -> Result<Vec<String>> {
    let mut commit = repo.objects()?.commit(tip)?;
    commit
        .other_headers
        .retain(|name| name.starts_with("gpgsig"));
    let signs = !commit.other_headers.is_empty() && repo.signs_commits()?;
    warnings(repo, &[commit], signs)
}

/// A warning where the commit `kept` takes in commits by other authors.
pub(super) fn other_authors<'a>(
    kept: &CommitObject,
    squashed: impl Iterator<Item = &'a CommitObject>,
) -> Option<String> {
    let person = |commit: &CommitObject| {
        commit
            .author
            .split_str(">")
            .next()
            .unwrap_or_default()
            .to_str_lossy()
            .into_owned()
            + ">"
    };
    let others: BTreeSet<_> = squashed
        .map(person)
        .filter(|author| *author != person(kept))
        .collect();
    (!others.is_empty()).then(|| {
        format!(
            "{:?} no longer names {} as an author.",
            clip(&kept.subject(), 60),
            some_of(others.iter())
        )
    })
}
