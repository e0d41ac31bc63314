//! What to say of a diff that would mislead on its own.

use std::collections::HashSet;

use super::scan::Summary;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::git::revision::SHALLOW;
use crate::git::{Comparison, Repo};
use crate::reply::Budget;
use crate::source::Workspace;

/// In less room, the diff itself comes first.
pub(super) const LEAST_ROOM: usize = 300;

pub(super) fn not_utf8() -> Message {
    message!("Bytes that are not UTF-8 show as \u{fffd}; <read_file> decodes the file.")
}

pub(super) fn too_large() -> Error {
    let hint = message!("Ask for a smaller range, or pass `max_tokens` and follow `next`.");
    ErrorKind::TooLarge.error("These lines pass the limit of 16 MiB for one reply.", hint)
}

/// The tokens that a page may leave unused, rather than go on into the long line that follows.
pub(super) fn slack(budget: Budget) -> usize {
    (budget.room() / 3).max(100)
}

/// What to say of an empty diff; `not_found` if that is because none of `paths` exists.
pub(crate) fn why_empty(
    workspace: &Workspace,
    repo: &Repo,
    comparison: &Comparison,
    paths: &[RelPath],
) -> Result<Message> {
    if !repo.diff_filter.left_out.is_empty() || repo.diff_filter.hides_changes {
        return Ok("No change can be shown.".into());
    }
    if !paths.is_empty() && !repo.has_any(comparison, paths)? {
        workspace.root().check_own_repository(&paths[0])?;
        workspace.root().check_exists(&paths[0])?;
        if !matches!(comparison, Comparison::Trees { .. }) {
            return Ok(message!(
                "{} is untracked, so it is in no diff. <read_file> shows it.",
                paths[0]
            ));
        }
    }
    if repo.diff_filter.has_globs() {
        return Ok("No changes in the files that the patterns pick.".into());
    }
    if matches!(comparison, Comparison::Unstaged) {
        let entries = repo.index_entries(paths)?;
        let held = entries
            .iter()
            .filter(|(path, entry)| entry.is_trusted && workspace.root().has(path));
        let held: Vec<_> = held.map(|(path, _)| path).collect();
        if !held.is_empty() {
            return Ok(message!(
                "No unstaged changes, but git does not look at what is marked assume-unchanged or skip-worktree: {}.",
                some_of(held.iter())
            ));
        }
    }
    Ok(match comparison {
        Comparison::Unstaged => "No unstaged changes.",
        Comparison::Staged { .. } => "No staged changes.",
        Comparison::WorkTree { .. } | Comparison::Trees { .. } => "No changes.",
    }
    .into())
}

/// Why files look new or deleted that are not: a shallow clone, or `paths` that hold one side of a rename.
pub(crate) fn why_one_sided(
    repo: &Repo,
    comparison: &Comparison,
    paths: &[RelPath],
    summary: &Summary,
    budget: Option<Budget>,
) -> Result<Option<Message>> {
    if summary.one_sided.is_empty() || budget.is_some_and(|budget| budget.room() < LEAST_ROOM) {
        return Ok(None);
    }
    if let Comparison::Trees { old, new } = comparison
        && *old == repo.empty_tree()
    {
        return Ok(repo
            .shallow_commits()
            .contains(new)
            .then(|| message!("Every file shows as new. {}", SHALLOW)));
    }
    if paths.is_empty() {
        return Ok(None);
    }
    let one_sided: HashSet<_> = summary
        .one_sided
        .iter()
        .map(|index| &summary.files[*index].path)
        .collect();
    let mut halves = repo.renames_at_hand(comparison)?;
    halves.retain(|file| one_sided.contains(&file.old_path) != one_sided.contains(&file.path));
    Ok(halves.first().map(|file| {
        let more = if halves.len() > 1 {
            format!(" (and {} more files likewise)", halves.len() - 1)
        } else {
            String::new()
        };
        message!(
            "{} was renamed to {}{}: give both as `paths` to see only what changed.",
            file.old_path,
            file.path,
            more
        )
    }))
}
