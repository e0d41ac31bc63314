//! The right to write: morsel's own writers queue on a lock that the system frees however its holder ends.
//!
//! Git's `index.lock` is never taken by morsel, only by the git commands that it runs, each for a moment.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::children;
use super::command::Git;
use super::finished::Finished;
use super::repo::Repo;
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

    pub fn writer(&self) -> Result<Writer> {
        let folder = self.own_folder();
        let failed = |cause| Error::io(format_args!("write in {}", folder.display()), &cause);
        fs::create_dir_all(&folder).map_err(failed)?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(folder.join("lock"))
            .map_err(failed)?;
        let start = Instant::now();
        while let Err(cause) = file.try_lock() {
            if let TryLockError::Error(cause) = cause {
                return Err(failed(cause));
            }
            if self
                .variable(HOLDER)
                .is_some_and(|scratch| scratch == folder.join("tmp"))
            {
                let message = "This runs in a hook of another morsel write, which holds the lock.";
                return Err(ErrorKind::Locked.error(message, "Use plain git in the hook."));
            }
            if start.elapsed() > QUEUE_WAIT {
                let hint = "Wait for it and its hooks to end, then call again.";
                return Err(
                    ErrorKind::Locked.error("Another morsel has been writing for 2 minutes.", hint)
                );
            }
            self.control().check()?;
            thread::sleep(QUEUE_POLL);
        }
        // Whatever is there was left by a writer that was killed.
        let scratch = folder.join("tmp");
        for entry in fs::read_dir(&scratch).into_iter().flatten().flatten() {
            if let Some(mark) = entry
                .file_name()
                .to_str()
                .filter(|name| name.starts_with("run-"))
            {
                children::see_out(mark, children::HOOK_GRACE);
            }
        }
        _ = fs::remove_dir_all(&scratch);
        fs::create_dir_all(&scratch).map_err(failed)?;
        Ok(Writer {
            repo: self.clone(),
            lock: Arc::new(HeldLock { file, scratch }),
        })
    }
}

impl Writer {
    /// The same writer, for work that must finish even if the call is cancelled.
    pub fn uncancellable(&self) -> Self {
        Self {
            repo: self.repo.uninterruptible(),
            lock: Arc::clone(&self.lock),
        }
    }

    pub(super) fn run(&self, git: Git) -> Result<Finished> {
        git.env(HOLDER, &self.lock.scratch)
            .finish_holding(&self.lock.file, &self.lock.scratch)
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
            fs::create_dir_all(folder)?;
        }
        let mut file = tempfile::NamedTempFile::new_in(&self.lock.scratch)?;
        write(file.as_file_mut())?;
        file.persist(path)?;
        Ok(())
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
            None => Err(self.refusal(false)),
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
