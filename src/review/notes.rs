//! What to say of a diff that would mislead on its own.

use std::collections::HashSet;

use super::scan::Summary;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::revision::SHALLOW;
use crate::git::{Comparison, Repo};
use crate::reply::Budget;
use crate::tools::spec::Context;

/// In less room, the diff itself comes first.
const LEAST_ROOM: usize = 300;

/// What to say of an empty diff; `not_found` if that is because none of `paths` exists.
pub(crate) fn why_empty(
    cx: &Context,
    repo: &Repo,
    comparison: &Comparison,
    paths: &[RelPath],
) -> Result<String> {
    if !paths.is_empty() && !repo.has_any(comparison, paths)? {
        cx.root().check_own_repository(&paths[0])?;
        cx.root().check_exists(&paths[0])?;
        if !matches!(comparison, Comparison::Trees { .. }) {
            return Ok(format!(
                "{} is untracked, so it is in no diff. read_file shows it.",
                paths[0]
            ));
        }
    }
    Ok(match comparison {
        Comparison::Unstaged => "No unstaged changes. git_status shows staged and untracked files.",
        Comparison::Staged { .. } => "No staged changes.",
        Comparison::Trees { .. } => "No changes.",
    }
    .to_owned())
}

/// Why files look new or deleted that are not: a shallow clone, or `paths` that hold one side of a rename.
pub(crate) fn why_one_sided(
    repo: &Repo,
    comparison: &Comparison,
    paths: &[RelPath],
    summary: &Summary,
    budget: Option<Budget>,
) -> Result<Option<String>> {
    if summary.one_sided.is_empty() || budget.is_some_and(|budget| budget.room() < LEAST_ROOM) {
        return Ok(None);
    }
    if let Comparison::Trees { old, new } = comparison
        && *old == repo.empty_tree()
    {
        return Ok(repo
            .shallow_commits()
            .contains(new)
            .then(|| format!("Every file shows as new. {SHALLOW}")));
    }
    if paths.is_empty() {
        return Ok(None);
    }
    let one_sided: HashSet<_> = summary
        .one_sided
        .iter()
        .map(|index| &summary.files[*index].path)
        .collect();
    let mut halves = repo.renames(comparison)?;
    halves.retain(|[old, new]| one_sided.contains(old) != one_sided.contains(new));
    Ok(halves.first().map(|[old, new]| {
        let more = if halves.len() > 1 {
            format!(" (and {} more files likewise)", halves.len() - 1)
        } else {
            String::new()
        };
        format!("{old} was renamed to {new}{more}: give both as `paths` to see only what changed.")
    }))
}

/// Points to the other diff tool, where the call has an argument that only that one takes.
pub(crate) fn other_tool(cx: &Context) -> Option<String> {
    let was_ignored = |name: &str| cx.arguments.ignored.iter().any(|ignored| ignored == name);
    match () {
        () if was_ignored("revision") => {
            Some("These are uncommitted changes; git_diff_commit takes a `revision`.".into())
        }
        () if was_ignored("status") => {
            Some("This is a commit's diff; git_diff_file takes a `status`.".into())
        }
        () => None,
    }
}
