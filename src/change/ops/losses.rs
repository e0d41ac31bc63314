//! Names what old commits carry that their new versions will not.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::wording::{clip, some_of};
use crate::git::{CommitObject, Oid, Repo, short_name};

/// Warnings about the `replaced` commits, the oldest first. `moved` are the branches that follow the rewrite.
pub(super) fn warnings(
    repo: &Repo,
    replaced: &[CommitObject],
    moved: &[&str],
    signs: bool,
) -> Result<Vec<String>> {
    let Some(first) = replaced.first() else {
        return Ok(Vec::new());
    };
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
    let mut warnings: Vec<_> = lost.collect();
    let refs = repo.refs_with(&first.oid)?;
    let left: Vec<_> = refs
        .iter()
        .filter(|(name, _)| !moved.contains(&name.as_str()))
        .collect();
    if !left.is_empty() {
        let names = left
            .iter()
            .map(|(name, _)| short_name(name).replacen("refs/tags/", "tag ", 1));
        warnings.push(format!(
            "Left behind on the old commits: {}.",
            some_of(names)
        ));
    }
    Ok(warnings)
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
