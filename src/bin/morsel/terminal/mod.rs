//! Everything that is printed: replies, errors and progress.

mod output;
mod paint;
mod progress;
mod signal;

pub use output::{Terminal, flags, print, print_json, visible};
pub use progress::call_with_progress;
