//! `morsel tools`: prints the tool definitions.

use clap::{Arg, ArgMatches, Command};
use morsel::Toolbox;

use crate::common::definitions::{anthropic, mcp, openai};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::Settings;
use crate::terminal;

pub fn command() -> Command {
    let format = Arg::new("format")
        .long("format")
        .value_name("FORMAT")
        .help("The API that will take them");
    Command::new("tools")
        .about("Print the tool definitions as a JSON array")
        .arg(
            format
                .value_parser(["mcp", "openai", "anthropic"])
                .default_value("mcp"),
        )
        .after_help(examples(&[
            "morsel tools --format anthropic --read-only # the reading tools, for your own agent",
        ]))
}

pub fn run(matches: &ArgMatches, settings: &Settings) -> Result<(), Failure> {
    let define = match matches.get_one::<String>("format").map(String::as_str) {
        Some("openai") => openai,
        Some("anthropic") => anthropic,
        _ => mcp,
    };
    let toolbox = Toolbox::new(settings.root_or_default()?, settings.for_models(false))?;
    terminal::print_json(&toolbox.specs().map(define).collect())
}
