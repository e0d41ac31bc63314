//! What must hold before a write may take the work tree to another commit.

use crate::base::error::{ErrorKind, Result};
use crate::git::Repo;

pub(crate) fn check_at_top(repo: &Repo) -> Result<()> {
    if repo.prefix().is_empty() {
        return Ok(());
    }
    Err(ErrorKind::OutsideRoot.error(
        "Commits may change files outside the root, which is not the top of the work tree.",
        "Run morsel from the top.",
    ))
}

/// Fails while git is stopped in a merge, a rebase or the like.
pub(crate) fn check_idle(repo: &Repo) -> Result<()> {
    match repo.stopped()? {
        Some(stopped) => Err(ErrorKind::Conflict.error(
            format!("A {} is in progress.", stopped.command()),
            "Finish or abort it first.",
        )),
        None => Ok(()),
    }
}
