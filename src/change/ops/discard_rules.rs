//! Keeps a discard from working by rules that the same discard changes.

use bstr::ByteSlice;

use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::plan::timeline::{Transition, Version};
use crate::patch::Moment;

/// Words of the attributes that change a file's bytes on its way to the disk.
const CONVERSIONS: [&str; 7] = [
    "text",
    "binary",
    "eol",
    "crlf",
    "filter",
    "ident",
    "working-tree-encoding",
];

/// Refuses to restore files under a `.gitattributes` that is about to convert them differently, and to remove files
/// under a `.gitignore` that is about to get lines back, and so may ignore them.
pub(crate) fn check(transitions: &[Transition], now: Moment, afterwards: Moment) -> Result<()> {
    for transition in transitions {
        let Some(Version { path, .. }) = transition.before.as_ref().or(transition.after.as_ref())
        else {
            continue;
        };
        let (folder, name) = path.folder_and_name();
        let (folder, diff) = (RelPath::new(folder), || {
            transition.track.diff(now, afterwards)
        });
        let is_below = |version: &Version| version.path.is_within(&folder) && version.path != *path;
        let converts = |line: &[u8]| CONVERSIONS.iter().any(|word| line.contains_str(word));
        let (affected, how) = match name {
            b".gitattributes"
                if diff().is_some_and(|d| {
                    d.hunks.iter().flat_map(|hunk| d.lines(hunk)).any(converts)
                }) =>
            {
                (
                    transitions
                        .iter()
                        .find_map(|other| other.after.as_ref().filter(|after| is_below(after))),
                    "converted",
                )
            }
            b".gitignore"
                if diff()
                    .is_some_and(|diff| diff.hunks.iter().any(|hunk| !hunk.new.is_empty())) =>
            {
                let removed = transitions.iter().filter(|other| other.after.is_none());
                (
                    removed
                        .filter_map(|other| other.before.as_ref())
                        .find(|before| is_below(before)),
                    "ignored",
                )
            }
            _ => continue,
        };
        if let Some(other) = affected {
            let message = format!(
                "{path} is selected, and decides whether {} is {how}.",
                other.path
            );
            return Err(ErrorKind::Conflict.error(
                message,
                format!("Discard {path} alone first, then the rest."),
            ));
        }
    }
    Ok(())
}
