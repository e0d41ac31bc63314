//! The files of one installation: all are read and checked before any is written, and each changes atomically.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use morsel::ErrorKind;

use super::places::InstallScope;
use crate::common::failure::Failure;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// The files that one run has read, each once however many paths lead to it.
pub struct InstallFiles<'a> {
    scope: &'a InstallScope,
    pub changes: Vec<FileEdit>,
}

impl<'a> InstallFiles<'a> {
    pub fn new(scope: &'a InstallScope) -> Self {
        Self {
            scope,
            changes: Vec::new(),
        }
    }

    /// The file, with the changes that are planned for it so far.
    pub fn open(&mut self, path: PathBuf) -> Result<&mut FileEdit, Failure> {
        let change = FileEdit::read(path, self.scope)?;
        let known = self.changes.iter().position(|c| c.target == change.target);
        let at = known.unwrap_or_else(|| {
            self.changes.push(change);
            self.changes.len() - 1
        });
        Ok(&mut self.changes[at])
    }

    /// Makes all the changes, or none.
    pub fn apply(&self) -> Result<(), Failure> {
        for (done, change) in self.changes.iter().enumerate() {
            change
                .apply()
                .inspect_err(|_| self.changes[..done].iter().for_each(FileEdit::revert))?;
        }
        let (InstallScope::Project(base) | InstallScope::User(base)) = self.scope;
        self.changes.iter().for_each(|change| change.prune(base));
        Ok(())
    }
}

/// Whether two paths lead to one file, which need not exist.
pub fn is_same(one: &Path, other: &Path) -> bool {
    matches!((follow_links(one), follow_links(other)), (Ok(one), Ok(other)) if one == other)
}

/// One file as it is, and as it is to be. `None` is no file.
pub struct FileEdit {
    pub path: PathBuf,
    /// Where symlinks lead, so that a link into a repository of dotfiles stays a link.
    target: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Why morsel's part of it stays as it is, where that needs saying.
    pub kept: Option<&'static str>,
}

impl FileEdit {
    /// The file as it is, with no change yet.
    pub fn read(path: PathBuf, scope: &InstallScope) -> Result<Self, Failure> {
        let failed = |cause| Failure::io(format_args!("read {}", path.display()), &cause);
        let target = follow_links(&path).map_err(failed)?;
        if matches!(scope, InstallScope::Project(root) if !target.starts_with(root)) {
            let message = format!("{} leads outside the project.", path.display());
            return Err(Failure::new(
                ErrorKind::OutsideRoot,
                message,
                "Take out the symlink, or use --user.",
            ));
        }
        let before = match fs::metadata(&target) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Ok(found) if !found.is_file() || found.len() > MAX_FILE_BYTES => {
                let message = format!(
                    "{} is not a regular file of at most 256 MiB.",
                    path.display()
                );
                return Err(Failure::new(
                    ErrorKind::Unsupported,
                    message,
                    "Move it away, then run this again.",
                ));
            }
            _ => Some(fs::read_to_string(&target).map_err(failed)?),
        };
        Ok(Self {
            path,
            target,
            after: before.clone(),
            before,
            kept: None,
        })
    }

    pub fn action(&self) -> &'static str {
        match (&self.before, &self.after) {
            (before, after) if before == after && self.kept.is_some() => "kept",
            (before, after) if before == after => "unchanged",
            (None, _) => "created",
            (_, None) => "removed",
            _ => "updated",
        }
    }

    /// Plans this text. `None` removes the file, but leaves it `emptied` where that would break a symlink.
    pub fn plan(&mut self, text: Option<String>, emptied: &str) {
        self.after = text.or_else(|| self.path.is_symlink().then(|| emptied.into()));
    }

    /// The error for a file whose text has no place for morsel's part.
    pub fn refuse(&self, scope: &InstallScope, cause: &str) -> Failure {
        Failure::new(
            ErrorKind::Conflict,
            format!("{} cannot be edited: {cause}.", scope.shown(&self.path)),
            "It was left alone. Mend it, then run this again.",
        )
    }

    fn apply(&self) -> Result<(), Failure> {
        let written = if self.before == self.after {
            Ok(())
        } else {
            self.put(self.after.as_deref())
        };
        written.map_err(|cause| Failure::io(format_args!("write {}", self.path.display()), &cause))
    }

    /// Takes the change back, as far as the system lets it.
    fn revert(&self) {
        if self.before != self.after {
            _ = self.put(self.before.as_deref());
        }
    }

    fn put(&self, text: Option<&str>) -> io::Result<()> {
        let Some(text) = text else {
            return fs::remove_file(&self.target);
        };
        let folder = self.target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(".morsel-").tempfile_in(folder)?;
        if let Ok(old) = fs::metadata(&self.target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&self.target)
            .map(drop)
            .map_err(|failure| failure.error)
    }

    /// Removes the folders below `base` that taking this file out has left empty.
    fn prune(&self, base: &Path) {
        if self.before.is_some() && self.after.is_none() {
            let folders = self
                .path
                .ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(base) && *folder != base);
            _ = folders.into_iter().try_for_each(fs::remove_dir);
        }
    }
}

/// The path with the symlinks resolved in the part of it that exists. A link that leads nowhere is an error.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let existing = path
        .ancestors()
        .find(|ancestor| ancestor.symlink_metadata().is_ok())
        .unwrap_or(&path);
    let mut real = existing.canonicalize()?;
    real.extend(path.strip_prefix(existing).into_iter().flatten());
    Ok(real)
}
