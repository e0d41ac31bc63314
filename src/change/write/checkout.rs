//! What a stored entry is on disk: its bytes after git's conversions, its permissions, and whether it is a symlink.

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Attributes, Mode, TreeEntry, Writer};
use crate::source::{RawFile, RawKind};

pub(crate) struct Checkout<'a> {
    pub path: &'a RelPath,
    pub entry: Option<&'a TreeEntry>,
    /// What is at the path now. A file lends its permissions, which may be narrower than the usual ones.
    pub replaces: Option<&'a RawFile>,
}

/// What a checkout of each entry would put on disk. That is nothing for a submodule, or where there is no entry.
pub(crate) fn checkouts(
    writer: &Writer,
    files: &[Checkout],
    attributes: Attributes,
) -> Result<Vec<Option<RawFile>>> {
    let mut regular = Vec::new();
    for file in files {
        if let Some(entry) = file.entry.filter(|entry| entry.mode.is_regular()) {
            regular.push((file.path, entry));
        }
    }
    let mut converted = writer.check_out(&regular, attributes)?.into_iter();
    let is_link = |file: &Checkout| file.entry.is_some_and(|entry| entry.mode == Mode::Symlink);
    let mut links = None;
    if files.iter().any(is_link) {
        links = Some((writer.objects()?, writer.has_symlinks()?));
    }

    let mut results = Vec::new();
    for file in files {
        results.push(match (file.entry, &mut links) {
            (Some(entry), _) if entry.mode.is_regular() => converted.next().map(|converted| {
                let kind = match file.replaces.map(|raw| raw.kind) {
                    Some(own @ RawKind::File(_)) => with_mode(own, entry.mode),
                    _ => RawKind::File(converted.permissions),
                };
                let bytes = converted.bytes;
                RawFile { kind, bytes }
            }),
            (Some(entry), Some((objects, has_symlinks))) if entry.mode == Mode::Symlink => {
                Some(RawFile {
                    // Where git makes no symlinks, a plain file that holds the target stands for one.
                    kind: if *has_symlinks {
                        RawKind::Symlink
                    } else {
                        RawKind::File(0o644)
                    },
                    bytes: objects.read(&entry.oid)?,
                })
            }
            _ => None,
        });
    }
    Ok(results)
}

/// The same permissions, executable or not as `mode` is. Whoever may read an executable file may run it.
pub(crate) fn with_mode(kind: RawKind, mode: Mode) -> RawKind {
    match (kind, mode) {
        (RawKind::File(bits), Mode::Executable) if bits & 0o100 == 0 => {
            RawKind::File(bits | (bits & 0o444) >> 2)
        }
        (RawKind::File(bits), Mode::File) if bits & 0o100 != 0 => RawKind::File(bits & !0o111),
        _ => kind,
    }
}
