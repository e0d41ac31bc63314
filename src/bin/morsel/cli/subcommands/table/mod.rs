//! Every subcommand, in a file for each toolset.

mod history;
mod reading;
mod reviewing;
mod staging;

use super::subcommand::Subcommand;

/// In the order of the help. A tool's `next` is written as the first subcommand that has the tool.
pub fn all() -> impl Iterator<Item = &'static Subcommand> {
    [
        reading::SUBCOMMANDS,
        reviewing::SUBCOMMANDS,
        staging::SUBCOMMANDS,
        history::SUBCOMMANDS,
    ]
    .into_iter()
    .flatten()
}

pub fn with_tool(tool: &str) -> Option<&'static Subcommand> {
    all().find(|subcommand| subcommand.specs().any(|spec| spec.name() == tool))
}
