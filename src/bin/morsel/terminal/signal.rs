//! Lets a write that is told to stop leave things in order, as a harness's time-out tells it.

use morsel::Control;

/// The first SIGTERM or Ctrl-C cancels the call, which then rolls back or finishes. A second ends the process.
#[cfg(unix)]
pub fn cancel_on_termination(control: &Control) {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGINT]) else {
        return;
    };
    let control = control.clone();
    std::thread::spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        control.cancel();
        signals.for_each(|signal| _ = signal_hook::low_level::emulate_default_handler(signal));
    });
}

#[cfg(not(unix))]
pub fn cancel_on_termination(_: &Control) {}
