//! The tools as ordinary subcommands. Flags and help come from each tool's schema, and only once it is named.
//!
//! To add one, add a [`subcommand::Subcommand`] to its toolset's file in `table/`.

mod flags;
mod folder;
mod habits;
mod kept_input;
mod next;
mod parse;
mod pathspecs;
mod request;
mod revisions;
mod run;
mod spelling;
mod subcommand;
mod table;
mod views;

pub use habits::advise;
pub use run::{commands, run, with_shared_flags};
