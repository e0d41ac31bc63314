//! The errors that several layers of a write make.

use crate::base::error::{Error, ErrorKind, Race};
use crate::base::message::message;
use crate::base::path::RelPath;

/// A file or its index entry changed between reading and writing. The whole write is worth another try.
pub(crate) fn changed_meanwhile(path: &RelPath) -> Error {
    lost_race(&path.to_string(), Race::File(path.as_bytes().to_vec()))
}

/// The same for a ref.
pub(crate) fn moved_meanwhile(name: &str) -> Error {
    lost_race(name, Race::Ref)
}

fn lost_race(what: &str, race: Race) -> Error {
    let message = format!("{what} changed while morsel was at work.");
    let hint = "Nothing was changed. Call again once the other program is done.";
    Error {
        race: Some(race),
        ..ErrorKind::Conflict.error(message, hint)
    }
}

/// `reason` completes a sentence, as "has a merge conflict" does.
pub(crate) fn not_writable(path: &RelPath, reason: &str) -> Error {
    let hint = if reason.contains("conflict") {
        message!("Settle it with <git_resolve> first, or leave the file out.")
    } else {
        message!("Settle that with git first, or leave the file out.")
    };
    ErrorKind::Conflict.error(format!("{path} {reason}."), hint)
}

pub(crate) fn in_the_way(path: &RelPath) -> Error {
    let message = format!("{path} would be in the way of another file or folder of that name.");
    let hint = "Take the patch that removes the one along with the patch that adds the other.";
    ErrorKind::Conflict.error(message, hint)
}

/// Only `since`, or a text, makes steps of a file's unstaged change.
pub(crate) fn builds_on_unstaged(path: &RelPath) -> Error {
    let message = format!(
        "The selected change to {path} builds on an earlier one that is not selected, such as the file's creation."
    );
    ErrorKind::Conflict.error(
        message,
        message!("Select the whole file by `paths`, without `since`."),
    )
}

/// The error of a write that has left something changed, as `state` says. Such a write is never simply tried again.
pub(crate) fn after_a_change(error: Error, state: &str) -> Error {
    error.kind().error(
        message!("{}\n{}", error.message, state),
        "Mend the cause. The next write of morsel's then puts this right first.",
    )
}
