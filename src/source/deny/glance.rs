//! Rules out, from the bytes of the index, that a denied file has been moved.
//!
//! Every read asks that, and to start git for it would take longer than the read. This decides nothing but whether git
//! is asked: wherever the bytes leave a doubt, it is.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use super::names;
use crate::base::path::RelPath;

#[derive(Clone, Copy)]
pub(super) struct IndexGlance {
    /// Whether it may track a file that a built-in name denies.
    pub may_have_denied_name: bool,
    /// Whether an entry may have been added or removed since git last made a tree of it, or read it from one.
    pub may_have_staged_changes: bool,
}

impl IndexGlance {
    pub const UNKNOWN: Self = Self {
        may_have_denied_name: true,
        may_have_staged_changes: true,
    };
    const NO_INDEX: Self = Self {
        may_have_denied_name: false,
        may_have_staged_changes: false,
    };

    pub fn at(root: &Path) -> Self {
        let git_folder = root.join(".git");
        let Ok(index) = fs::read(git_folder.join("index")) else {
            let is_new = git_folder.is_dir() && !git_folder.join("index").exists();
            let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
            return if is_new || !is_in_repository {
                Self::NO_INDEX
            } else {
                Self::UNKNOWN
            };
        };
        // Versions 2 and 3 have each path in full, ended by a NUL. A split index, with its `link`, has some elsewhere.
        let has_whole_paths = matches!(index.get(..8), Some(b"DIRC\0\0\0\x02" | b"DIRC\0\0\0\x03"));
        if !has_whole_paths || index.contains_str("link\0\0") {
            return Self::UNKNOWN;
        }
        let mut dots = memchr::memchr_iter(b'.', &index);
        Self {
            may_have_denied_name: dots.any(|dot| begins_with_denied_name(&index[dot..])),
            may_have_staged_changes: !has_valid_tree(&index),
        }
    }
}

/// The extension `TREE` has four bytes of length, the top folder's empty name, and then its count of entries. Git sets
/// that to -1 when an entry changes.
fn has_valid_tree(index: &[u8]) -> bool {
    let Some(start) = index.rfind("TREE") else {
        return false;
    };
    matches!(index.get(start + 8..start + 10), Some([0, b'0'..=b'9']))
}

/// Of the names that are denied even when tracked, each begins with `.env`.
fn begins_with_denied_name(rest: &[u8]) -> bool {
    if !rest
        .get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case(b".env"))
    {
        return false;
    }
    let name = rest.split_str("\0").next().unwrap_or_default();
    names::always_denied(&RelPath::new(name)).is_some()
}
