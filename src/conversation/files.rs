//! The small JSON files that several hooks and calls change at once, and the locks on which they queue.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde::Deserialize;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, ErrorKind, Result};
use crate::git::make_private_folder;
use crate::source::contents::write_private_file;
use crate::source::snapshot::FileStamp;

/// The format of every file here.
pub(super) const VERSION: u32 = 1;
/// Short, since an agent's command waits for its hook.
const LOCK_WAIT: Duration = Duration::from_secs(1);
const LOCK_POLL: Duration = Duration::from_millis(2);

/// Nanoseconds since 1970.
pub(crate) fn now() -> u64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_nanos() as u64
}

/// How long ago a time from [`now`] was.
pub(crate) fn age(time: u64) -> Duration {
    Duration::from_nanos(now().saturating_sub(time))
}

/// A lock that the system frees however its holder ends.
pub(super) struct FileLock(File);

impl FileLock {
    pub fn take(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(format_args!("lock {}", path.display()), &cause);
        make_private_folder(path.parent().unwrap_or(path)).map_err(failed)?;
        let file = private().open(path).map_err(failed)?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_WAIT => {
                    let message = format!("Another process holds {}.", path.display());
                    return Err(ErrorKind::Locked.error(message, "Call again."));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_POLL),
            }
        }
    }

    /// The time that the file system gives a file which is changed now. Its clock lags the system's by up to a tick.
    pub fn file_system_time(&self) -> io::Result<u64> {
        io::Seek::rewind(&mut &self.0)?;
        (&self.0).write_all(b"\n")?;
        let metadata = cap_std::fs::Metadata::from_file(&self.0)?;
        Ok(FileStamp::of(&metadata).changed)
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough while a child of another thread has a copy of the descriptor.
        _ = self.0.unlock();
    }
}

/// Opens for writing, and creates a file that only its owner can read.
pub(super) fn private() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(false);
    options
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

/// A file that is missing or damaged reads as `None`. One from a newer morsel is an error, so that nothing replaces it.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Ok(bytes) = fs::read(path) else {
        return Ok(None);
    };
    if let Ok(stored) = serde_json::from_slice::<Versioned<T>>(&bytes)
        && stored.version == VERSION
    {
        return Ok(Some(stored.data));
    }
    let stored: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if stored["version"].as_u64() > Some(VERSION.into()) {
        let message = format!("{} is from a newer morsel.", path.display());
        return Err(ErrorKind::Unsupported.error(message, "Upgrade morsel."));
    }
    Ok(None)
}

pub(crate) fn save(path: &Path, data: &impl Serialize) -> Result<()> {
    let stored = Versioned {
        version: VERSION,
        data,
    };
    let write = || write_private_file(path, &serde_json::to_vec(&stored)?);
    write().map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause))
}
