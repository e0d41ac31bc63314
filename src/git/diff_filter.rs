//! Narrows a diff by more than literal paths: by git's globs, and by files to leave out.

use std::ffi::OsString;

use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::{RelPath, os_string};

const MAX_GLOBS: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct DiffFilter {
    /// Globs that count from the root. A file must match one of these, or lie in one of the call's paths.
    picked: Vec<String>,
    excluded: Vec<String>,
    pub left_out: Vec<RelPath>,
    /// Whether changes were taken out of the diff beforehand, by giving both sides the same entry.
    pub hides_changes: bool,
}

impl DiffFilter {
    /// As in a pathspec, `*` also matches `/`. A glob that opens with `!` leaves files out.
    pub fn set_globs(&mut self, globs: &[String]) -> Result<()> {
        if globs.len() > MAX_GLOBS {
            let cause = message!("`globs` passes the limit of {}.", MAX_GLOBS);
            return Err(Error::invalid(cause, "Give fewer."));
        }
        for given in globs {
            let (list, glob) = match given.strip_prefix('!') {
                Some(glob) => (&mut self.excluded, glob),
                None => (&mut self.picked, given.as_str()),
            };
            let leads_out = glob.starts_with('/') || glob.split('/').any(|part| part == "..");
            if glob.is_empty() || glob.len() > 1024 || glob.contains('\0') || leads_out {
                return Err(Error::invalid(
                    format!("{given:?} is no glob within the root."),
                    "Write it from the root, with no `..`, as in src/*.ts or !*.test.ts.",
                ));
            }
            list.push(glob.to_owned());
        }
        Ok(())
    }

    pub fn has_globs(&self) -> bool {
        !self.picked.is_empty() || !self.excluded.is_empty()
    }

    /// Whether a call with no paths means less than the whole root.
    pub(super) fn picks_files(&self) -> bool {
        !self.picked.is_empty()
    }

    /// `prefix` is the root as git names it.
    pub(super) fn pathspecs(&self, prefix: &[u8]) -> Vec<OsString> {
        let mut escaped_prefix = Vec::new();
        for byte in prefix {
            if b"*?[\\".contains(byte) {
                escaped_prefix.push(b'\\');
            }
            escaped_prefix.push(*byte);
        }
        let mut pathspecs = Vec::new();
        for (magic, globs) in [(":(top)", &self.picked), (":(exclude)", &self.excluded)] {
            for glob in globs {
                let parts = [magic.as_bytes(), &escaped_prefix, glob.as_bytes()];
                pathspecs.push(os_string(&parts.concat()));
            }
        }
        for path in &self.left_out {
            let parts = [b":(exclude,literal)", prefix, path.as_bytes()];
            pathspecs.push(os_string(&parts.concat()));
        }
        pathspecs
    }
}
