//! Lists what lies below a folder without git's help. It never follows a symlink or enters `.git`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ignore::overrides::{Override, OverrideBuilder};
use ignore::{WalkBuilder, WalkState};
use serde::Serialize;

use super::{Root, glob};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    File,
    #[serde(rename = "directory")]
    Folder,
    Symlink,
    /// A pipe, a socket or a device.
    Special,
}

impl Kind {
    pub(super) fn of(kind: std::fs::FileType) -> Self {
        if kind.is_file() {
            Self::File
        } else if kind.is_dir() {
            Self::Folder
        } else if kind.is_symlink() {
            Self::Symlink
        } else {
            Self::Special
        }
    }
}

/// What a walk found, in the order of the paths.
pub(crate) struct Walked<T> {
    pub found: Vec<(RelPath, T)>,
    /// The folders that could not be read.
    pub unreadable: Vec<RelPath>,
}

/// One entry, as a walk comes by it.
pub(crate) struct Visit<'a> {
    pub path: &'a RelPath,
    pub kind: Kind,
    /// For a regular file.
    pub size: Option<u64>,
}

/// A caller's globs, which read as lines of `.gitignore` that pick files, or with `!` leave them out.
pub(crate) struct Glob {
    picked: Override,
    excluded: Override,
}

impl Glob {
    pub fn new(root: &Root, glob: Option<&str>) -> Result<Self> {
        Self::excluding(root, glob, &[])
    }

    pub fn excluding(root: &Root, glob: Option<&str>, exclude: &[String]) -> Result<Self> {
        let (negated, plain): (Vec<_>, Vec<_>) =
            glob.into_iter().partition(|glob| glob.starts_with('!'));
        let excluded = negated
            .into_iter()
            .chain(exclude.iter().map(String::as_str));
        Ok(Self {
            picked: compile(root, plain)?,
            excluded: compile(
                root,
                excluded.map(|glob| glob.strip_prefix('!').unwrap_or(glob)),
            )?,
        })
    }

    /// A glob with a `/` may start at the root or at `folder`, since callers mean either.
    pub fn picks(&self, path: &RelPath, folder: &RelPath) -> bool {
        if self.picked.is_empty() && self.excluded.is_empty() {
            return true;
        }
        let path = path.to_os();
        let forms = || {
            [Some(path.as_path()), path.strip_prefix(folder.to_os()).ok()]
                .into_iter()
                .flatten()
        };
        let names = |globs: &Override, name: &Path| {
            !name.as_os_str().is_empty() && globs.matched(name, true).is_whitelist()
        };
        // `*.js` does not pick all that is in `chart.js/`, but `!tests` does leave out all that is in `tests/`.
        (self.picked.is_empty() || forms().any(|form| names(&self.picked, form)))
            && !forms()
                .flat_map(Path::ancestors)
                .any(|name| names(&self.excluded, name))
    }
}

fn compile<'a>(root: &Root, globs: impl IntoIterator<Item = &'a str>) -> Result<Override> {
    let bad = |cause: ignore::Error| {
        Error::invalid(
            message!("`glob` is not valid: {}.", cause),
            "Write it as *.rs or src/**/*.{c,h}.",
        )
    };
    let mut builder = OverrideBuilder::new("");
    for given in globs {
        let outside = || {
            Error::invalid(
                message!("`glob` cannot hold `..`."),
                "Write it from the root.",
            )
        };
        builder
            .add(&glob::as_line(root.path(), given).ok_or_else(outside)?)
            .map_err(bad)?;
    }
    builder.build().map_err(bad)
}

impl Root {
    /// The entries of `folder` itself that ignore files hide, where there is no git to ask.
    pub(super) fn ignored_at_top(&self, folder: &RelPath) -> Vec<RelPath> {
        let entries = |follows_rules: bool| {
            let mut walker = self.walker(folder);
            if !follows_rules {
                walker.standard_filters(false);
            }
            walker
                .max_depth(Some(1))
                .build()
                .flatten()
                .map(|entry| self.relative(entry.path()))
                .collect::<BTreeSet<_>>()
        };
        entries(false).difference(&entries(true)).cloned().collect()
    }

    /// Visits everything below `folder`, on all cores, and keeps what `visit` gives. A file is visited itself.
    pub fn walk<T: Send>(
        &self,
        folder: &RelPath,
        follows_ignore_files: bool,
        control: &Control,
        visit: impl Fn(&Visit) -> Option<T> + Sync,
    ) -> Result<Walked<T>> {
        let walked = Mutex::new(Walked {
            found: Vec::new(),
            unreadable: Vec::new(),
        });
        let lock = || walked.lock().unwrap_or_else(PoisonError::into_inner);
        let mut walker = self.walker(folder);
        if !follows_ignore_files {
            walker.standard_filters(false);
        }
        walker.build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) => {
                        if let Some(found) = self.visit_entry(&entry, &visit) {
                            lock().found.push(found);
                        }
                    }
                    Err(cause) => lock()
                        .unreadable
                        .extend(unreadable_path(&cause).map(|path| self.relative(path))),
                }
                if control.check().is_ok() {
                    WalkState::Continue
                } else {
                    WalkState::Quit
                }
            })
        });
        control.check()?;
        let mut walked = walked.into_inner().unwrap_or_else(PoisonError::into_inner);
        walked.found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        walked.unreadable.sort_unstable();
        Ok(walked)
    }

    /// What `visit` gives for an entry, with its path. The folder that a walk starts in is not visited.
    fn visit_entry<T>(
        &self,
        entry: &ignore::DirEntry,
        visit: impl Fn(&Visit) -> Option<T>,
    ) -> Option<(RelPath, T)> {
        let kind = entry.file_type().map_or(Kind::Special, Kind::of);
        let size = match kind {
            Kind::Folder if entry.depth() == 0 => return None,
            Kind::File => entry.metadata().ok().map(|metadata| metadata.len()),
            _ => None,
        };
        let path = self.relative(entry.path());
        let kept = visit(&Visit {
            path: &path,
            kind,
            size,
        })?;
        Some((path, kept))
    }

    pub(super) fn walker(&self, folder: &RelPath) -> WalkBuilder {
        let start = if folder.is_root() {
            self.path().to_owned()
        } else {
            self.path().join(folder.to_os())
        };
        // Inside a repository, ignore files above its top must not count; outside one, `.gitignore` still does.
        let in_repository = self
            .path()
            .ancestors()
            .any(|folder| folder.join(".git").exists());
        let mut builder = WalkBuilder::new(start);
        builder
            .hidden(false)
            .require_git(in_repository)
            .current_dir(self.path());
        builder.filter_entry(|entry| entry.file_name() != ".git");
        builder
    }

    pub(super) fn relative(&self, path: &std::path::Path) -> RelPath {
        RelPath::from_os(path.strip_prefix(self.path()).unwrap_or(path))
    }
}

/// The path of a failure to read. A bad line in an ignore file is none: git passes over it too.
fn unreadable_path(cause: &ignore::Error) -> Option<&std::path::Path> {
    match cause {
        ignore::Error::WithDepth { err, .. } => unreadable_path(err),
        ignore::Error::WithPath { path, err } if err.is_io() => Some(path),
        _ => None,
    }
}
