//! The tree of commands, and what is generated from it: completions and manual pages.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::subcommands::{self, with_shared_flags};
use super::{call, tools};
use crate::common::failure::Failure;
use crate::common::help::{STYLES, examples};
use crate::common::settings::Settings;
use crate::install;
use crate::terminal::{self, Terminal};

pub fn run() -> ExitCode {
    let matches = command()
        .try_get_matches()
        .unwrap_or_else(|error| subcommands::advise(error, named_subcommand().as_deref()).exit());
    let (name, own) = matches.subcommand().expect("a subcommand is required");
    let levels = [&matches, own];
    if install::is_hook(name) {
        // A hook must not fail, not even for a bad setting.
        if let Ok(settings) = Settings::read(levels) {
            install::run_hook(name, own, &settings);
        }
        return ExitCode::SUCCESS;
    }
    let terminal = Terminal::new(levels);
    let outcome = Settings::read(levels).and_then(|settings| match name {
        "call" => call::run(own, &settings, &terminal),
        "tools" => tools::run(own, &settings),
        #[cfg(feature = "mcp")]
        "mcp" => crate::mcp::run(own, &settings),
        "install" | "uninstall" => install::run(name == "install", own, &settings, &terminal),
        "completions" => print_completions(own),
        "man" => print_manual(own),
        _ => subcommands::run(name, own, &settings, &terminal),
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => exit_with_usage(name, &terminal::visible(&message)),
        Err(Failure::Error(error)) => {
            terminal.error(&error);
            ExitCode::FAILURE
        }
    }
}

fn command() -> Command {
    let others = [
        call::command(),
        tools::command(),
        #[cfg(feature = "mcp")]
        crate::mcp::command(),
        install::install_command(),
        install::uninstall_command(),
        completions(),
        manual(),
    ];
    let morsel = Command::new("morsel")
        .bin_name("morsel")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .styles(STYLES)
        .max_term_width(120)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(subcommands::commands())
        .subcommands(others.map(|command| command.defer(with_shared_flags)))
        .subcommands(install::hook_commands().map(|command| command.defer(with_shared_flags)))
        .after_help(examples(&[
            "morsel read src/app.py --symbol Flask.run # one definition of a long file",
            "morsel show HEAD # every file of a commit, within the budget",
            "morsel patches # the uncommitted changes, each with an ID",
            "morsel commit 3f2a9c1 -m 'Fix the parser' # commit just that change",
            "morsel install claude-code # give an agent the same tools",
        ]));
    with_shared_flags(morsel)
}

/// The subcommand of a command line that was refused.
fn named_subcommand() -> Option<String> {
    let matches = command().ignore_errors(true).try_get_matches().ok()?;
    matches.subcommand_name().map(str::to_owned)
}

/// Ends the process as clap does for a command line that it refuses itself.
fn exit_with_usage(subcommand: &str, message: &str) -> ! {
    let mut morsel = command();
    morsel.build();
    let mut command = morsel
        .find_subcommand(subcommand)
        .unwrap_or(&morsel)
        .clone();
    command
        .error(clap::error::ErrorKind::ValueValidation, message)
        .exit()
}

fn completions() -> Command {
    Command::new("completions")
        .about("Print the completion script for a shell")
        .arg(
            Arg::new("shell")
                .value_name("SHELL")
                .required(true)
                .value_parser(value_parser!(Shell)),
        )
        .after_help(examples(&[
            "source <(morsel completions bash) # in ~/.bashrc",
        ]))
}

fn print_completions(matches: &ArgMatches) -> Result<(), Failure> {
    let shell: Shell = *matches.get_one("shell").expect("the shell is required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "morsel", &mut script);
    terminal::print(&script)
}

fn manual() -> Command {
    let folder = Arg::new("folder")
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf));
    Command::new("man")
        .about("Print the manual page, or write all the pages to a folder")
        .arg(folder.help("Write morsel.1 and a page for each subcommand here"))
        .after_help(examples(&[
            "morsel man | man -l - # read it",
            "morsel man ~/.local/share/man/man1 # install it",
        ]))
}

fn print_manual(matches: &ArgMatches) -> Result<(), Failure> {
    if let Some(folder) = matches.get_one::<PathBuf>("folder") {
        let written = std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command(), folder));
        return written
            .map_err(|cause| Failure::io(format_args!("write to {}", folder.display()), &cause));
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(command())
        .render(&mut page)
        .map_err(|cause| Failure::io("render the page", &cause))?;
    terminal::print(&page)
}
