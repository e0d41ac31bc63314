//! How a git process ended, and the true cause where it failed.

use std::io::Read;
use std::process::ExitStatus;

use bstr::ByteSlice;

use crate::base::error::{Error, ErrorKind, Result};

/// So much is kept of each end of a process's messages.
const MESSAGE_END_BYTES: usize = 256 << 10;
/// Written after git has ended. A filter's child may hold the pipe open for much longer.
pub(super) const END_OF_MESSAGES: &[u8] = b"\0\xffend of messages\xff\0";
/// What git says of a file that changes or goes while it is read.
const UNSTABLE_FILE: [&str; 5] = [
    "short read",
    "file changed as we read it",
    "unstable object source",
    "failed to read",
    "': No such file or directory",
];

/// What git says when a clean or smudge filter fails or cannot be started. Unless the filter is `required`, git then goes
/// on with the unfiltered content.
const FILTER_FAILURE: [&str; 4] = [
    "error: external filter '",
    "error: cannot fork to run external filter '",
    "error: cannot fork to run subprocess '",
    "error: initialization for subprocess '",
];

pub(super) struct Finished {
    pub code: Option<i32>,
    pub signal: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub name: String,
    /// The hook that made it fail, where that is known.
    pub failed_hook: Option<String>,
}

impl Finished {
    pub fn new(name: String, status: ExitStatus, stdout: Vec<u8>, stderr: String) -> Self {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&status);
        #[cfg(not(unix))]
        let signal = None;
        Self {
            code: status.code(),
            signal,
            stdout,
            stderr,
            name,
            failed_hook: None,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    /// The output, or the failure as a `git` error.
    pub fn ok(self) -> Result<Vec<u8>> {
        if self.succeeded() {
            Ok(self.stdout)
        } else {
            Err(self.failure())
        }
    }

    /// The lock file of git's that another process holds, if that is why it failed.
    pub fn held_lock(&self) -> Option<String> {
        if self.succeeded() {
            return None;
        }
        if self.stderr.contains("cannot lock references") {
            return Some("reftable/tables.list.lock in the git folder".to_owned());
        }
        let (before, _) = self.stderr.split_once(".lock': File exists")?;
        Some(format!("{}.lock", before.rsplit_once(" '")?.1))
    }

    /// The error of a command that runs hooks, or takes a lock of git's.
    pub fn refusal(&self) -> Error {
        if let Some(hook) = &self.failed_hook {
            return self.refusal_by(hook);
        }
        match self.held_lock() {
            Some(lock) => locked("the branch", &lock),
            None => self.failure(),
        }
    }

    /// The error of a command that `hook` is known to have made fail.
    pub fn refusal_by(&self, hook: &str) -> Error {
        let message = if self.stderr.is_empty() {
            format!("The {hook} hook refused. It printed nothing.")
        } else {
            format!("The {hook} hook refused.\n{}", self.stderr)
        };
        ErrorKind::HookFailed.error(message, "Mend what it names, then call again.")
    }

    pub fn met_failing_filter(&self) -> bool {
        let mut failures = FILTER_FAILURE.iter();
        failures.any(|words| self.stderr.contains(words))
    }

    pub fn failure(&self) -> Error {
        if self.met_failing_filter() {
            return ErrorKind::Git.error(
                format!("A filter that .gitattributes names has failed.\n{}", self.stderr),
                "Install or mend that program, then call again. `git config --get-regexp ^filter` lists the filters.",
            );
        }
        let cause = match self.signal {
            _ if !self.stderr.is_empty() => self.stderr.clone(),
            Some(signal) => format!("signal {signal} ended it"),
            None => format!(
                "it exited with {}, and gave no reason",
                self.code.unwrap_or_default()
            ),
        };
        let hint = if cause.contains("fatal: cannot hash ") {
            "Git cannot read that file. Name other paths, or make it a readable file, or have git ignore it."
        } else {
            "Mend the cause, then call again."
        };
        let error = ErrorKind::Git.error(format!("git {} failed: {cause}", self.name), hint);
        if self.met_unstable_file() {
            error.perhaps_a_race()
        } else {
            error
        }
    }

    fn met_unstable_file(&self) -> bool {
        // Git maps a file into memory, and dies if it shrinks.
        #[cfg(unix)]
        if self.signal == Some(libc::SIGBUS) {
            return true;
        }
        UNSTABLE_FILE
            .iter()
            .any(|words| self.stderr.contains(words))
    }
}

pub(crate) fn locked(what: &str, lock: &str) -> Error {
    let hint =
        format!("Call again when it is done. If no git is running, ask the user to remove {lock}.");
    ErrorKind::Locked.error(
        format!("Another process holds {what}: {lock} exists."),
        hint,
    )
}

/// What a process printed, up to [`END_OF_MESSAGES`]. Of a flood, both ends are kept: the cause tends to come last.
pub(super) fn read_messages(mut source: impl Read) -> String {
    let mut kept = Vec::new();
    let mut cut = 0;
    let mut block = [0; 16 << 10];
    while let Ok(count @ 1..) = source.read(&mut block) {
        let unsearched = kept.len().saturating_sub(END_OF_MESSAGES.len());
        kept.extend_from_slice(&block[..count]);
        if let Some(end) = kept[unsearched..].find(END_OF_MESSAGES) {
            kept.truncate(unsearched + end);
            break;
        }
        if kept.len() > 3 * MESSAGE_END_BYTES {
            cut += kept
                .drain(MESSAGE_END_BYTES..kept.len() - MESSAGE_END_BYTES)
                .len();
        }
    }
    if cut > 0 {
        kept.splice(
            MESSAGE_END_BYTES..MESSAGE_END_BYTES,
            format!("[… {cut} bytes cut …]").bytes(),
        );
    }
    kept.trim().to_str_lossy().into_owned()
}
