//! Puts the server and the skills into a client's files, and takes them out.

mod clients;
mod command;
mod config;
mod files;
mod launcher;

pub use command::{install_command, run, uninstall_command};
