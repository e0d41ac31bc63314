//! The subject of a commit that a later `autosquash` is to fold into another.

use super::names::CommitNames;
use crate::base::error::Result;
use crate::base::message::Message;
use crate::git::Repo;

/// `fixup! ` and the subject of the commit that `word` names, as `git commit --fixup` writes it. With it comes a note,
/// if `word` is an old SHA that stood for its successor.
pub(crate) fn fixup_subject(repo: &Repo, word: &str) -> Result<(String, Option<Message>)> {
    let mut names = CommitNames::new(repo)?;
    let (target, ..) = repo.describe(&names.anywhere(word)?)?;
    Ok((format!("fixup! {}", target.subject), names.note()))
}
