//! Builds each subcommand, and runs the one that was named.

use clap::{ArgMatches, Command};
use morsel::ErrorKind;
use serde_json::Value;

use super::folder::Folder;
use super::parse::Call;
use super::spelling::Spelling;
use super::subcommand::Subcommand;
use super::views::View;
use super::wording::Wording;
use super::{flags, next, parse, table};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::{self, Settings};
use crate::terminal::{self, Terminal};

/// Adds the flags that work before and after every subcommand.
pub fn with_shared_flags(command: Command) -> Command {
    command
        .args(terminal::flags())
        .args(settings::flags())
        .arg(flags::switch("no-pager", "").hide(true))
}

pub fn commands() -> impl Iterator<Item = Command> {
    table::all().map(|subcommand| {
        Command::new(subcommand.name)
            .about(subcommand.about)
            .visible_aliases(subcommand.aliases)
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
    let subcommand = named(name);
    let toolbox = if terminal.json {
        toolbox
    } else {
        toolbox.worded(Spelling {
            subcommand,
            folder: folder.clone(),
            settings: settings.clone(),
        })
    };
    let Call {
        tool,
        arguments,
        note,
    } = parse::read(subcommand, &toolbox, matches, &folder, settings.max_tokens)?;
    let guessed_revision = arguments.contains_key("revision") && !matches.contains_id("revision");
    let arguments = Value::from(arguments);
    let wording = Wording {
        subcommand,
        said: arguments.to_string(),
        folder: &folder,
        settings,
    };
    let output = terminal::call_with_progress(&toolbox, tool, arguments).map_err(|error| {
        let error = match error.kind() {
            kind @ ErrorKind::NotFound if guessed_revision && tool != "read_file" => kind.error(
                error.message(),
                format!(
                    "{} A path that no longer exists goes after --.",
                    error.hint()
                ),
            ),
            _ => error,
        };
        if terminal.json {
            error
        } else {
            wording.error(&error)
        }
    })?;
    if terminal.json {
        return terminal::print_json(output.json());
    }
    let view = View::asked_for(matches);
    let next = output.next().map(|(tool, arguments)| {
        let line = next::command_line(tool, arguments, &folder, settings);
        let flag = view
            .filter(|_| !line.contains(" call "))
            .map(|view| format!(" --{}", view.flag))
            .unwrap_or_default();
        let (flags, paths) = line.split_at(line.find(" -- ").unwrap_or(line.len()));
        format!("next: {flags}{flag}{paths}\n")
    });
    let mut text = view.map_or_else(|| wording.reply(&output), |view| view.lines(output.json()));
    let info = output.json()["info"]
        .as_str()
        .filter(|_| view.is_some())
        .map(|info| wording.sentence(info));
    for line in info.into_iter().chain(note) {
        // A whole list of names goes to a pipe alone.
        match view.is_some() && next.is_none() {
            true => terminal.aside(&line),
            false => text += &format!("{line}\n"),
        }
    }
    text.extend(next);
    terminal.painted(tool, &text)
}

fn named(name: &str) -> &'static Subcommand {
    table::all()
        .find(|subcommand| subcommand.name == name)
        .expect("clap knows only the table's names")
}
