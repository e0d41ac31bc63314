//! Puts the server, the skills, the instructions and the hook into a client's files, and takes them out.

mod clients;
mod command;
mod config;
mod entry;
mod files;
mod hooks;
mod instructions;
mod job;
mod json;
mod launcher;
mod lines;
mod places;
mod session;
mod stamp;
mod toml;

pub use command::{install_command, run, uninstall_command};
pub use session::{session_start, session_start_command};
