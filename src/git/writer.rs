//! The right to write: morsel's own writers queue on a lock that the system frees however its holder ends.
//!
//! Git's `index.lock` is never taken by morsel, only by the git commands that it runs, each for a moment.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use tempfile::TempDir;

use super::children;
use super::command::Git;
use super::finished::Finished;
use super::repo::Repo;
use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};

/// Long, since the writer ahead may be running hooks.
const QUEUE_WAIT: Duration = Duration::from_secs(120);
const QUEUE_POLL: Duration = Duration::from_millis(4);
/// Tells the hooks of a write which lock it holds, so that a morsel among them does not wait for its own parent.
const HOLDER: &str = "MORSEL_WRITER";

/// The repository, with morsel's lock held. Every command that changes it is a method of this.
#[derive(Clone)]
pub(crate) struct Writer {
    repo: Repo,
    /// The call's own handle, which `repo` does not have while the writer is uncancellable.
    call: Control,
    lock: Arc<HeldLock>,
}

/// How a command that needs one of git's own locks ended.
pub(crate) enum LockOutcome {
    Done,
    /// Another process holds this lock file of git's.
    HeldByAnother(String),
}

struct HeldLock {
    file: File,
    scratch: PathBuf,
}

impl Repo {
    /// Where morsel keeps its lock, its journal and its cache.
    pub fn own_folder(&self) -> PathBuf {
        self.git_dir().join("morsel")
    }

    /// Takes morsel's lock, after waiting for the writers ahead.
    pub fn writer(&self) -> Result<Writer> {
        let folder = self.own_folder();
        let scratch = folder.join("tmp");
        let failed = |cause| cannot_write_in(&folder, &cause);
        make_private_folder(&folder).map_err(failed)?;
        let mut options = File::options();
        let lock = options.create(true).append(true).open(folder.join("lock"));
        let file = lock.map_err(failed)?;
        let start = Instant::now();
        while let Err(cause) = file.try_lock() {
            if let TryLockError::Error(cause) = cause {
                return Err(failed(cause));
            }
            if self
                .variable(HOLDER)
                .is_some_and(|holder| holder == scratch)
            {
                let message = "This runs in a hook of another morsel write, which holds the lock.";
                return Err(ErrorKind::Locked.error(message, "Use plain git in the hook."));
            }
            if start.elapsed() > QUEUE_WAIT {
                return Err(ErrorKind::Locked.error(
                    "Another morsel has been writing for 2 minutes.",
                    "Wait for it and its hooks to end, then call again.",
                ));
            }
            self.control().check()?;
            thread::sleep(QUEUE_POLL);
        }
        clear_scratch(&scratch).map_err(failed)?;
        Ok(Writer {
            repo: self.clone(),
            call: self.control().clone(),
            lock: Arc::new(HeldLock { file, scratch }),
        })
    }
}

/// Empties the folder of temporary files. Whatever is there was left by a writer that was killed, whose hooks may
/// still be running.
fn clear_scratch(scratch: &Path) -> io::Result<()> {
    for entry in fs::read_dir(scratch).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if let Some(mark) = name.to_str().filter(|name| name.starts_with("run-")) {
            children::see_out(mark, children::HOOK_GRACE);
        }
    }
    _ = fs::remove_dir_all(scratch);
    make_private_folder(scratch)
}

/// Makes a folder, if need be, and closes it to all but its owner. morsel's folders hold uncommitted content.
pub(crate) fn make_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    make_private(folder);
    Ok(())
}

/// Takes away the permissions of the group and of others, where the file system has any.
pub(crate) fn make_private(path: &Path) {
    #[cfg(unix)]
    if let Ok(metadata) = fs::metadata(path) {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode();
        if mode & 0o077 != 0 {
            _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700));
        }
    }
    #[cfg(not(unix))]
    let _ = path;
}

fn cannot_write_in(folder: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::ReadOnlyFilesystem | io::ErrorKind::PermissionDenied => ErrorKind::Io.error(
            format!(
                "The git folder is read-only, so nothing was changed. Could not write in {}: {cause}.",
                folder.display()
            ),
            "If a sandbox protects it, ask for this command to run outside it, or call morsel's MCP tool. Reading works.",
        ),
        _ => Error::io(format_args!("write in {}", folder.display()), cause),
    }
}

impl Writer {
    /// The same writer, for work that must finish even if the call is cancelled.
    pub fn uncancellable(&self) -> Self {
        Self {
            repo: self.repo.uninterruptible(),
            ..self.clone()
        }
    }

    /// The same writer, which also sees the objects of the checkpoints. What it stores is gone afterwards.
    pub fn in_overlay(&self, overlay: Repo) -> Self {
        Self {
            repo: overlay,
            ..self.clone()
        }
    }

    pub(super) fn run(&self, git: Git) -> Result<Finished> {
        git.env(HOLDER, &self.lock.scratch).finish_holding(
            &self.lock.file,
            &self.lock.scratch,
            &self.call,
        )
    }

    /// Replaces a file in morsel's own folder in one step. Only its owner can read it.
    pub fn put_own_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.put_own_file_with(path, |file| file.write_all(bytes))
    }

    /// The same, with the content that `write` produces.
    pub fn put_own_file_with(
        &self,
        path: &Path,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        if let Some(folder) = path.parent() {
            make_private_folder(folder)?;
        }
        let mut file = tempfile::NamedTempFile::new_in(&self.lock.scratch)?;
        write(file.as_file_mut())?;
        file.persist(path)?;
        Ok(())
    }

    /// The time that a file gets which is written now. It may lag the system's clock.
    pub fn file_system_time(&self) -> Result<SystemTime> {
        let file = tempfile::tempfile_in(&self.lock.scratch);
        file.and_then(|file| file.metadata()?.modified())
            .map_err(|cause| Error::io("write a temporary file", &cause))
    }

    pub(super) fn scratch_folder(&self) -> Result<TempDir> {
        TempDir::new_in(&self.lock.scratch)
            .map_err(|cause| Error::io("make a temporary folder", &cause))
    }
}

impl Finished {
    pub(super) fn lock_outcome(self) -> Result<LockOutcome> {
        match self.held_lock() {
            Some(lock) => Ok(LockOutcome::HeldByAnother(lock)),
            None if self.succeeded() => Ok(LockOutcome::Done),
            None => Err(self.refusal()),
        }
    }
}

pub(super) fn write_scratch(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|cause| Error::io("write a temporary file", &cause))
}

impl Deref for Writer {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        // Closing is not enough while a child of another thread has a copy of the descriptor.
        _ = self.file.unlock();
    }
}
