//! A line on standard error that says what a slow call is doing, and is wiped before the reply.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use morsel::{Control, Error, Output, Toolbox};
use serde_json::Value;

use super::output::visible;
use super::signal;
use crate::common::definitions;

const QUIET: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(100);
/// Fits a narrow terminal, since a line that wraps cannot be wiped.
const WIDTH: usize = 50;

pub fn call_with_progress(
    toolbox: &Toolbox,
    tool: &str,
    arguments: Value,
) -> Result<Output, Error> {
    let writes = definitions::find(tool).is_some_and(|spec| !spec.is_read_only());
    let (sender, steps) = mpsc::channel();
    let reporter = sender.clone();
    let control = Control::with_progress(move |step| _ = reporter.send(Some(step.to_owned())));
    if writes {
        signal::cancel_on_termination(&control);
    }
    thread::scope(|scope| {
        if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
        {
            // A write may ask for a passphrase on the same terminal, so its line is drawn only when it changes.
            scope.spawn(move || show(&steps, !writes));
        }
        let _ended = Ended(sender);
        toolbox.call_with(tool, arguments, &control)
    })
}

/// Stops the drawing, however the call ends.
struct Ended(Sender<Option<String>>);

impl Drop for Ended {
    fn drop(&mut self) {
        _ = self.0.send(None);
    }
}

/// Draws until the call ends.
fn show(steps: &Receiver<Option<String>>, spins: bool) {
    let start = Instant::now();
    let mut step = String::from("working");
    let mut drawn = String::new();
    loop {
        match steps.recv_timeout(FRAME) {
            Ok(Some(next)) => {
                step = visible(&next)
                    .chars()
                    .filter(|c| !c.is_control())
                    .take(WIDTH - 2)
                    .collect()
            }
            Err(RecvTimeoutError::Timeout) => {}
            Ok(None) | Err(RecvTimeoutError::Disconnected) => break,
        }
        let frame = (start.elapsed().as_millis() / FRAME.as_millis()) as usize;
        let line = format!(
            "{} {step}",
            if spins {
                ['|', '/', '-', '\\'][frame % 4]
            } else {
                '*'
            }
        );
        if start.elapsed() >= QUIET && line != drawn {
            _ = write!(io::stderr(), "\r{line:WIDTH$}\r");
            drawn = line;
        }
    }
    if !drawn.is_empty() {
        _ = write!(io::stderr(), "\r{:WIDTH$}\r", "");
    }
}
