//! Runs one git process: a clean environment, no deadlock on its pipes, and an end when the call is cancelled.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::IsTerminal;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use shared_child::SharedChild;

use super::children;
use super::finished::{END_OF_MESSAGES, Finished, read_messages};
use super::hook_trace;
use crate::base::control::{Control, Interrupt};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::os_string;

/// Inherited variables that would point git at another repository, or change what it prints or what a path means.
const DROPPED_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX GIT_DIFF_OPTS \
    GIT_EXTERNAL_DIFF GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_FLUSH";

/// English messages, since some are matched; and no reading command takes a lock or asks a question.
const SET_VARIABLES: [(&str, &str); 3] = [
    ("LANGUAGE", "en"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

const WATCHDOG_POLL: Duration = Duration::from_millis(100);

/// The operator's variables, less those that are dropped.
pub(crate) fn allowed_variables(given: &[(OsString, OsString)]) -> Vec<(OsString, OsString)> {
    let is_dropped = |name: &OsString| {
        DROPPED_VARIABLES
            .split_whitespace()
            .any(|dropped| name == dropped)
    };
    given
        .iter()
        .filter(|(name, _)| !is_dropped(name))
        .cloned()
        .collect()
}

/// A git command that is being put together.
pub(crate) struct Git {
    command: Command,
    control: Control,
    input: Option<Vec<u8>>,
    /// Tells the processes that it starts from all others.
    mark: String,
    needs_filters: bool,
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
        for name in DROPPED_VARIABLES.split_whitespace() {
            command.env_remove(name);
        }
        let mark = children::new_mark();
        command
            .current_dir(folder)
            .envs(variables.iter().cloned())
            .envs(SET_VARIABLES)
            .env(children::VARIABLE, &mark);
        Self {
            command,
            control,
            input: None,
            mark,
            needs_filters: false,
        }
    }

    /// With `true`, it fails if a clean or smudge filter does, even where git carries on.
    pub(super) fn needing_filters(mut self, needs_filters: bool) -> Self {
        self.needs_filters = needs_filters;
        self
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

    pub(super) fn in_folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Sets a configuration value, as `-c` does, but for a key that may have `=` in it. It goes before the subcommand.
    pub(super) fn setting(self, key: &[u8], value: &[u8]) -> Self {
        let variable = format!("MORSEL_SETTING_{}", self.command.get_args().len());
        let flag = [b"--config-env=", key, b"=", variable.as_bytes()].concat();
        self.env(&variable, os_string(value)).arg(os_string(&flag))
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
    ///
    /// `call` is the call's own handle. A command that cancelling does not end is still ended if it hangs.
    pub(super) fn finish_holding(
        mut self,
        lock: &File,
        scratch: &Path,
        call: &Control,
    ) -> Result<Finished> {
        // A signal to our whole group would end a hook before it has put the user's edits back. At a terminal it must stay
        // in the group, since signing may ask for a passphrase there.
        if !io::stdin().is_terminal() && !io::stderr().is_terminal() {
            self = self.sheltered();
        }
        let failed = |cause| Error::io(format_args!("write in {}", scratch.display()), &cause);
        // If this process is killed, the file's name tells the next writer whose children to wait for.
        let messages = scratch.join(&self.mark);
        let trace = scratch.join(format!("trace-{}", self.mark));
        self.command.env(hook_trace::VARIABLE, &trace);
        let mut connect = || {
            let mut input = tempfile::tempfile_in(scratch)?;
            input.write_all(&self.input.take().unwrap_or_default())?;
            input.rewind()?;
            self.command
                .stdin(input)
                .stdout(lock.try_clone()?)
                .stderr(File::create(&messages)?);
            Ok(())
        };
        connect().map_err(failed)?;
        let timing = Timing::start(&self.command);
        let child = self.spawn()?;
        let (status, has_hung) = wait_unless_hung(&child, call).map_err(failed)?;
        drop(timing);
        if has_hung {
            children::see_out(&self.mark, Duration::ZERO);
            let message = format!(
                "The call was cancelled, and git {} had to be ended: a hook or a filter of it hung.",
                self.name()
            );
            return Err(ErrorKind::Io.error(message, "Mend that, then call again."));
        }
        let was_ended = status.code().is_none() || self.control.check().is_err();
        let hook_was_stopped = was_ended && children::see_out(&self.mark, children::HOOK_GRACE);
        let stderr = File::open(&messages).map(read_messages).map_err(failed)?;
        if !status.success() && stderr.is_empty() {
            // On a full disk git could not even say so.
            std::fs::write(&messages, [0; 8192]).map_err(failed)?;
        }
        _ = std::fs::remove_file(&messages);
        if hook_was_stopped {
            let hint = "If the hook had set edits aside, look where it keeps them, as in `git stash list` or pre-commit's cache.";
            return Err(ErrorKind::Io.error(
                "The call was cancelled, and a hook that ran on had to be interrupted.",
                hint,
            ));
        }
        let mut finished = Finished::new(self.name(), status, Vec::new(), stderr);
        if !status.success()
            && let Ok(events) = File::open(&trace)
        {
            finished.failed_hook = hook_trace::failed_hook(BufReader::new(events));
        }
        _ = std::fs::remove_file(&trace);
        Ok(finished)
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
        let failed = |cause| Error::io("talk to git", &cause);
        let (messages, stderr) = io::pipe().map_err(failed)?;
        self.command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone().map_err(failed)?);
        let timing = Timing::start(&self.command);
        let child = self.spawn()?;
        let (Some(stdin), Some(stdout)) = (child.take_stdin(), child.take_stdout()) else {
            return Err(failed(io::ErrorKind::BrokenPipe.into()));
        };
        let stream = Stream {
            child,
            stdout: BufReader::with_capacity(1 << 16, stdout),
            stderr,
            messages: Some(thread::spawn(move || read_messages(messages))),
            name: self.name(),
            mark: self.mark,
            needs_filters: self.needs_filters,
            control: self.control,
            _timing: timing,
        };
        Ok((stream, stdin))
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

/// Logs a command line and how long it ran, when dropped. A command's input and output are never logged.
struct Timing {
    command_line: String,
    start: Instant,
}

impl Timing {
    /// `None` if nobody reads the log.
    fn start(command: &Command) -> Option<Self> {
        if !log::log_enabled!(log::Level::Debug) {
            return None;
        }
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        Some(Self {
            command_line: words.join(" "),
            start: Instant::now(),
        })
    }
}

impl Drop for Timing {
    fn drop(&mut self) {
        log::debug!("{:.1?} {}", self.start.elapsed(), self.command_line);
    }
}

/// Waits for `child`. Once `call` is cancelled it gets a grace, and is then ended. Also returns whether it was.
fn wait_unless_hung(child: &SharedChild, call: &Control) -> io::Result<(ExitStatus, bool)> {
    let (ended, has_ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let watchdog = scope.spawn(move || {
            let mut since_cancelled = Duration::ZERO;
            while has_ended.recv_timeout(WATCHDOG_POLL) == Err(RecvTimeoutError::Timeout) {
                if call.check().is_err() {
                    since_cancelled += WATCHDOG_POLL;
                }
                if since_cancelled >= children::HOOK_GRACE {
                    child.interrupt();
                    return true;
                }
            }
            false
        });
        let status = child.wait();
        drop(ended);
        Ok((status?, watchdog.join().unwrap_or(false)))
    })
}

/// The output of a running git process. Dropping it ends the process.
pub(crate) struct Stream {
    child: Arc<SharedChild>,
    stdout: BufReader<ChildStdout>,
    stderr: io::PipeWriter,
    messages: Option<JoinHandle<String>>,
    mark: String,
    needs_filters: bool,
    name: String,
    control: Control,
    _timing: Option<Timing>,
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
        let status = ended.map_err(|cause| Error::io("read from git", &cause))?;
        _ = self.stderr.write_all(END_OF_MESSAGES);
        let stderr = self.messages.take().and_then(|reader| reader.join().ok());
        let stderr = stderr.unwrap_or_default();
        let finished = Finished::new(self.name.clone(), status, stdout, stderr);
        if self.needs_filters && finished.met_failing_filter() {
            return Err(finished.failure());
        }
        Ok(finished)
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
        if self.control.check().is_err() {
            children::see_out(&self.mark, Duration::ZERO);
        }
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
