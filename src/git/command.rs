//! Runs one git process: a clean environment, no deadlock on its pipes, and an end when the call is cancelled.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use bstr::ByteSlice;
use shared_child::SharedChild;

use crate::base::control::{Control, Interrupt};
use crate::base::error::{Error, ErrorKind, Result};

/// Inherited variables that would point git at another repository, or change what it prints or what a path means.
const DROPPED_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX GIT_DIFF_OPTS \
    GIT_EXTERNAL_DIFF GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_FLUSH";

/// English messages, since some are matched; and no reading command takes a lock or asks a question.
const SET_VARIABLES: [(&str, &str); 3] = [
    ("LANGUAGE", "en"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

const MAX_STDERR_BYTES: u64 = 1 << 20;

/// A git command that is being put together.
pub(crate) struct Git {
    command: Command,
    control: Control,
    input: Option<Vec<u8>>,
}

/// A git process that has ended, well or badly.
pub(super) struct Finished {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
    name: String,
}

impl Finished {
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

    /// Git's own failures exit with 128, so where `hooks_exit_1`, a 1 is a hook's refusal.
    pub(super) fn refusal(&self, hooks_exit_1: bool) -> Error {
        if (hooks_exit_1 && self.code == Some(1)) || self.stderr.contains("aborted by hook") {
            let output = if self.stderr.is_empty() {
                " It printed nothing."
            } else {
                &format!("\n{}", self.stderr)
            };
            return ErrorKind::HookFailed.error(
                format!("A git hook refused.{output}"),
                "Mend what it names, then call again.",
            );
        }
        if self.stderr.contains(".lock': File exists") {
            return ErrorKind::Locked.error(
                "Another process holds the branch.",
                "Call again when it is done.",
            );
        }
        self.failure()
    }

    pub(super) fn failure(&self) -> Error {
        let cause = if self.stderr.is_empty() {
            "it gave no reason"
        } else {
            &self.stderr
        };
        let hint = match cause.contains("fatal: cannot hash ") {
            true => {
                "Git cannot read that file. Name other paths, or make it a readable file, or have git ignore it."
            }
            false => "Mend the cause, then call again.",
        };
        ErrorKind::Git.error(format!("git {} failed: {cause}", self.name), hint)
    }
}

impl Git {
    pub(super) fn new(folder: &Path, variables: &[(OsString, OsString)], control: Control) -> Self {
        Self::program("git".as_ref(), folder, variables, control)
    }

    /// A program that runs as git would, such as a hook.
    pub(super) fn program(
        program: &OsStr,
        folder: &Path,
        variables: &[(OsString, OsString)],
        control: Control,
    ) -> Self {
        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .envs(variables.iter().cloned())
            .envs(SET_VARIABLES);
        for name in DROPPED_VARIABLES.split_whitespace() {
            command.env_remove(name);
        }
        Self {
            command,
            control,
            input: None,
        }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    /// Runs it to the end, and fails if git does.
    pub fn output(self) -> Result<Vec<u8>> {
        self.finish()?.ok()
    }

    /// The same for output that is one line of text, without its line end.
    pub fn line(self) -> Result<String> {
        Ok(self.output()?.trim_end().to_str_lossy().into_owned())
    }

    /// Runs it to the end, and leaves the exit code to the caller.
    pub(super) fn finish(self) -> Result<Finished> {
        self.stream()?.wait()
    }

    /// Gives it a process group of its own, so that a kill of ours cannot strand the lock that it holds for a moment.
    pub(super) fn sheltered(mut self) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        self
    }

    /// Runs a command that writes, so that it ends the same whether or not this process lives to see it: files stand
    /// in for pipes, and its standard output is `lock`, which therefore stays held until it ends.
    pub(super) fn finish_holding(mut self, lock: &File, scratch: &Path) -> Result<Finished> {
        let failed = |cause| Error::io("run git", &cause);
        let mut connect = || {
            let (mut input, messages) = (
                tempfile::tempfile_in(scratch)?,
                tempfile::tempfile_in(scratch)?,
            );
            input.write_all(&self.input.take().unwrap_or_default())?;
            input.rewind()?;
            self.command
                .stdin(input)
                .stdout(lock.try_clone()?)
                .stderr(messages.try_clone()?);
            Ok(messages)
        };
        let mut messages = connect().map_err(failed)?;
        let code = self.spawn()?.wait().map_err(failed)?.code();
        let mut stderr = Vec::new();
        _ = messages
            .rewind()
            .and_then(|()| messages.take(MAX_STDERR_BYTES).read_to_end(&mut stderr));
        Ok(Finished {
            code,
            stdout: Vec::new(),
            stderr: stderr.trim().to_str_lossy().into_owned(),
            name: self.name(),
        })
    }

    /// Starts it, for output that is read as it comes.
    pub fn stream(mut self) -> Result<Stream> {
        let input = self.input.take();
        let (stream, stdin) = self.converse()?;
        if let Some(input) = input {
            let mut stdin = stdin;
            // If git stops reading, its exit code tells why.
            thread::spawn(move || _ = stdin.write_all(&input));
        }
        Ok(stream)
    }

    /// Starts it, for questions and answers in turn.
    pub(super) fn converse(mut self) -> Result<(Stream, ChildStdin)> {
        self.command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let child = self.spawn()?;
        let (Some(stdin), Some(stdout), Some(mut stderr)) =
            (child.take_stdin(), child.take_stdout(), child.take_stderr())
        else {
            return Err(Error::io("talk to git", &io::ErrorKind::BrokenPipe.into()));
        };
        let stderr = thread::spawn(move || {
            let mut kept = Vec::new();
            _ = stderr
                .by_ref()
                .take(MAX_STDERR_BYTES)
                .read_to_end(&mut kept);
            _ = io::copy(&mut stderr, &mut io::sink());
            kept
        });
        let stdout = BufReader::with_capacity(1 << 16, stdout);
        Ok((
            Stream {
                child,
                stdout,
                stderr: Some(stderr),
                name: self.name(),
                control: self.control,
            },
            stdin,
        ))
    }

    fn spawn(&mut self) -> Result<Arc<SharedChild>> {
        self.control.check()?;
        let child = Arc::new(SharedChild::spawn(&mut self.command).map_err(|cause| {
            ErrorKind::Git.error(
                format!("Could not start git: {cause}."),
                "morsel needs git 2.39 or newer on the PATH.",
            )
        })?);
        self.control.watch(&child);
        Ok(child)
    }

    /// The subcommand, for messages.
    fn name(&self) -> String {
        let mut words = self.command.get_args().map(OsStr::to_string_lossy);
        words
            .find(|word| !word.starts_with('-') && !word.contains('='))
            .unwrap_or_default()
            .into_owned()
    }
}

/// The output of a running git process. Dropping it ends the process.
pub(crate) struct Stream {
    child: Arc<SharedChild>,
    stdout: BufReader<ChildStdout>,
    stderr: Option<JoinHandle<Vec<u8>>>,
    name: String,
    control: Control,
}

impl Stream {
    /// Fails if git did. Call it after reading to the end, since output that stops early looks no different.
    pub fn finish(self) -> Result<()> {
        self.wait()?.ok().map(drop)
    }

    fn wait(mut self) -> Result<Finished> {
        let mut stdout = Vec::new();
        let ended = self
            .stdout
            .read_to_end(&mut stdout)
            .and_then(|_| self.child.wait());
        self.control.check()?;
        let code = ended
            .map_err(|cause| Error::io("read from git", &cause))?
            .code();
        let stderr = self
            .stderr
            .take()
            .and_then(|reader| reader.join().ok())
            .unwrap_or_default();
        Ok(Finished {
            code,
            stdout,
            stderr: stderr.trim().to_str_lossy().into_owned(),
            name: self.name.clone(),
        })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stdout.read(buffer)
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.stdout.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.stdout.consume(amount);
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.child.interrupt();
        _ = self.child.wait();
    }
}

impl Interrupt for SharedChild {
    /// Git removes its lock files on SIGTERM, and cannot on SIGKILL.
    #[cfg(unix)]
    fn interrupt(&self) {
        _ = shared_child::unix::SharedChildExt::send_signal(self, libc::SIGTERM);
    }

    #[cfg(not(unix))]
    fn interrupt(&self) {
        _ = self.kill();
    }
}
