//! Which files' content is never shown.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::glob;
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;

const TEMPLATE_ENDINGS: [&[u8]; 3] = [b".example", b".sample", b".template"];

/// The built-in denials and the operator's globs, which read as lines of a `.gitignore`. `allow` has the last word.
#[derive(Clone)]
pub(super) struct DenyList {
    deny: Gitignore,
    allow: Gitignore,
}

impl DenyList {
    pub fn new(root: &Path, deny: &[String], allow: &[String]) -> Result<Self> {
        Ok(Self {
            deny: compile(root, deny)?,
            allow: compile(root, allow)?,
        })
    }

    pub fn denies(&self, path: &RelPath) -> bool {
        let matches = |globs: &Gitignore| {
            !globs.is_empty()
                && !path.is_root()
                && globs
                    .matched_path_or_any_parents(path.to_os(), false)
                    .is_ignore()
        };
        (is_denied_by_default(path) || matches(&self.deny)) && !matches(&self.allow)
    }
}

/// Case is ignored, since many file systems ignore it too.
fn is_denied_by_default(path: &RelPath) -> bool {
    let path = path.as_bytes().to_ascii_lowercase();
    let mut parts = path.rsplit(|byte| *byte == b'/');
    let name = parts.clone().next().unwrap_or_default();
    let is_template = TEMPLATE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    name == b".env"
        || (name.starts_with(b".env.") && !is_template)
        || parts.any(|part| part == b".git")
}

fn compile(root: &Path, globs: &[String]) -> Result<Gitignore> {
    let bad = |cause| {
        Error::invalid(
            format!("A --deny or --allow glob is wrong: {cause}."),
            "Write it as in .gitignore.",
        )
    };
    let mut builder = GitignoreBuilder::new("");
    for given in globs {
        let Some(line) = glob::as_line(root, given) else {
            let message =
                format!("The --deny or --allow glob {given:?} can match nothing in the root.");
            return Err(Error::invalid(
                message,
                format!("Write it from {}, with no `..`.", root.display()),
            ));
        };
        builder.add_line(None, &line).map_err(bad)?;
        // `/x` is also a line that starts at the root, and a guard must hold whichever was meant.
        if given.starts_with('/') {
            builder.add_line(None, given).map_err(bad)?;
        }
    }
    builder.build().map_err(bad)
}
