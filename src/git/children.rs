//! Finds the hooks and filters that a git process left running when it was ended, and waits for them or ends them.
//!
//! They are found by an environment variable that they inherit. A process group would not do: at a terminal they must stay
//! in ours, so that signing can ask for a passphrase.

use std::ffi::OsString;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};

pub(super) const VARIABLE: &str = "MORSEL_COMMAND";
/// A hook may have set the user's edits aside, and only it can put them back, so it gets time to end by itself.
pub(super) const HOOK_GRACE: Duration = Duration::from_secs(15);
const SIGNAL_GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(25);

/// A value for [`VARIABLE`] that no other command has.
pub(super) fn new_mark() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let time = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_micros();
    format!(
        "run-{}-{time:x}-{}",
        std::process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    )
}

/// Returns once no process has `mark`. Those that outlast `grace` are ended. Returns whether any had to be.
pub(super) fn see_out(mark: &str, grace: Duration) -> bool {
    if have_ended(mark, None, grace) {
        return false;
    }
    // pre-commit, lint-staged and lefthook put the edits back on an interrupt, and on no other signal.
    let signals = [Signal::Interrupt, Signal::Term, Signal::Kill];
    // What gets no grace has set nothing aside.
    let first = if grace.is_zero() { 1 } else { 0 };
    for signal in &signals[first..] {
        if have_ended(mark, Some(*signal), SIGNAL_GRACE) {
            break;
        }
    }
    true
}

/// Sends `signal`, if any, to the processes that have `mark`, and waits up to `patience` for them all to end.
fn have_ended(mark: &str, mut signal: Option<Signal>, patience: Duration) -> bool {
    let variable = OsString::from(format!("{VARIABLE}={mark}"));
    let start = Instant::now();
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_environ(UpdateKind::Always);
    // A process that forks and ends while the list is read can hide its child from one reading.
    let mut empty_readings = 0;
    while empty_readings < 2 {
        // Where processes cannot be listed, there is nothing to wait for.
        let Ok(mut system) = System::new() else {
            return true;
        };
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        // One that leads its own session is a daemon, such as gpg-agent, which is meant to stay.
        let marked = system.processes().values().filter(|process| {
            process.environ().contains(&variable) && process.session_id() != Some(process.pid())
        });
        let marked: Vec<_> = marked.collect();
        if marked.is_empty() {
            empty_readings += 1;
            continue;
        }
        if let Some(signal) = signal.take() {
            for process in marked {
                _ = process.kill_with(signal);
            }
        }
        if start.elapsed() >= patience {
            return false;
        }
        empty_readings = 0;
        thread::sleep(POLL);
    }
    true
}
