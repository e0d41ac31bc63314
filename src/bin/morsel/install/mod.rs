//! Puts the server, the skills, the instructions and the hooks into a client's files, and takes them out.

mod clients;
mod command;
mod config;
mod entry;
mod events;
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
pub use session::{hook_commands, is_hook, run_hook};
