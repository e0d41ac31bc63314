//! The tools as ordinary subcommands. Flags and help come from each tool's schema, and only once it is named.

mod flags;
mod folder;
mod next;
mod request;
mod table;

use clap::{ArgMatches, Command};
use morsel::{ErrorKind, ToolSpec};
use serde_json::Value;

use crate::failure::Failure;
use crate::settings::{self, Settings};
use crate::terminal::{self, Terminal};
use crate::{cli, definitions};
use folder::Folder;
use table::{SUBCOMMANDS, Subcommand};

/// The arguments that hold paths, which the command line takes relative to the current folder.
const PATH_ARGUMENTS: [&str; 3] = ["path", "paths", "files"];

pub fn commands() -> impl Iterator<Item = Command> {
    SUBCOMMANDS.iter().map(|subcommand| {
        Command::new(subcommand.name)
            .about(subcommand.about)
            .defer(|command| {
                let subcommand = named(command.get_name());
                cli::with_shared_flags(flags::add(command, subcommand))
                    .after_help(cli::examples(subcommand.examples))
            })
    })
}

pub fn run(
    name: &str,
    matches: &ArgMatches,
    settings: &Settings,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let toolbox = settings.toolbox()?;
    let folder = Folder::new(toolbox.root(), settings::current_folder()?);
    let (tool, arguments) = request::read(named(name), matches, &folder, settings.max_tokens)?;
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
    SUBCOMMANDS
        .iter()
        .find(|subcommand| subcommand.name == name)
        .expect("clap knows only the table's names")
}

impl Subcommand {
    fn specs(&self) -> impl Iterator<Item = &'static ToolSpec> {
        [self.tool]
            .into_iter()
            .chain(self.variant.map(|(tool, _)| tool))
            .filter_map(definitions::find)
    }

    /// The arguments of its tools, each once, with their schemas.
    fn properties(&self) -> Vec<(&'static str, &'static Value)> {
        let mut all: Vec<(&str, &Value)> = Vec::new();
        for (name, schema) in self.specs().flat_map(properties) {
            if all.iter().all(|(seen, _)| *seen != name) {
                all.push((name, schema));
            }
        }
        all
    }
}

fn properties(spec: &'static ToolSpec) -> impl Iterator<Item = (&'static str, &'static Value)> {
    let properties = spec.documented_schema()["properties"]
        .as_object()
        .into_iter()
        .flatten();
    properties.map(|(name, schema)| (name.as_str(), schema))
}

fn flag_name(argument: &str) -> String {
    argument.replace('_', "-")
}
