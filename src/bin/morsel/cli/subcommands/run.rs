//! Builds each subcommand, and runs the one that was named.

use clap::{ArgMatches, Command};
use morsel::ErrorKind;

use super::folder::Folder;
use super::subcommand::Subcommand;
use super::{flags, next, parse, table};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::{self, Settings};
use crate::terminal::{self, Terminal};

/// Adds the flags that work before and after every subcommand.
pub fn with_shared_flags(command: Command) -> Command {
    command.args(terminal::flags()).args(settings::flags())
}

pub fn commands() -> impl Iterator<Item = Command> {
    table::all().map(|subcommand| {
        Command::new(subcommand.name)
            .about(subcommand.about)
            .defer(|command| {
                let subcommand = named(command.get_name());
                with_shared_flags(flags::add(command, subcommand))
                    .after_help(examples(subcommand.examples))
            })
    })
}

pub fn run(
    name: &str,
    matches: &ArgMatches,
    settings: &Settings,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let toolbox = settings.toolbox(terminal.json)?;
    let folder = Folder::new(toolbox.root(), settings::current_folder()?);
    let (tool, arguments) = parse::read(named(name), matches, &folder, settings.max_tokens)?;
    let guessed_revision = arguments.contains_key("revision") && !matches.contains_id("revision");
    let output = terminal::call_with_progress(&toolbox, tool, arguments.into()).map_err(
        |error| match error.kind() {
            kind @ ErrorKind::NotFound if guessed_revision => kind.error(
                error.message(),
                format!(
                    "{} A path that no longer exists goes after --.",
                    error.hint()
                ),
            ),
            _ => error,
        },
    )?;
    let next = output
        .next()
        .map(|(tool, arguments)| next::command_line(tool, arguments, &folder, settings));
    terminal.reply(tool, &output, next.as_deref())
}

fn named(name: &str) -> &'static Subcommand {
    table::all()
        .find(|subcommand| subcommand.name == name)
        .expect("clap knows only the table's names")
}
