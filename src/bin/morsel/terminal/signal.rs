//! Lets a write that is told to stop leave things in order, as a harness's time-out tells it.

use morsel::Control;

/// The first signal cancels the call, which then rolls back or finishes. Ctrl-C a second later ends the process; `timeout`
/// sends its signal twice at once.
#[cfg(unix)]
pub fn cancel_on_termination(control: &Control) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP]) else {
        return;
    };
    let control = control.clone();
    std::thread::spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        control.cancel();
        let cancelled = std::time::Instant::now();
        for signal in signals {
            if signal == SIGINT && cancelled.elapsed().as_secs() > 0 {
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
}

#[cfg(not(unix))]
pub fn cancel_on_termination(_: &Control) {}
