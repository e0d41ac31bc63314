//! The `morsel` command: reads the command line, and hands over to the part that it names.

mod call;
mod cli;
mod definitions;
mod failure;
mod install;
#[cfg(feature = "mcp")]
mod mcp;
mod settings;
mod skills;
mod subcommands;
mod terminal;

use std::process::ExitCode;

use clap::ArgMatches;

use failure::Failure;
use settings::Settings;
use terminal::Terminal;

fn main() -> ExitCode {
    let matches = cli::command().get_matches();
    let (name, own) = matches.subcommand().expect("a subcommand is required");
    let levels = [&matches, own];
    let terminal = Terminal::new(levels);
    match Settings::read(levels).and_then(|settings| run(name, own, &settings, &terminal)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => cli::exit_with_usage(name, &terminal::visible(&message)),
        Err(Failure::Error(error)) => {
            terminal.error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(
    name: &str,
    matches: &ArgMatches,
    settings: &Settings,
    terminal: &Terminal,
) -> Result<(), Failure> {
    match name {
        "call" => call::run(matches, settings, terminal),
        "tools" => definitions::run(matches, settings),
        #[cfg(feature = "mcp")]
        "mcp" => mcp::run(matches, settings),
        "install" | "uninstall" => install::run(name == "install", matches, settings, terminal),
        "completions" => cli::print_completions(matches),
        "man" => cli::print_manual(matches),
        _ => subcommands::run(name, matches, settings, terminal),
    }
}
