//! Reads the command line, and hands over to the command that it names.

mod call;
mod commands;
mod subcommands;
mod tools;

pub use commands::run;
