//! `morsel call`: one tool, with its arguments as JSON, and exactly the text that a model gets.

use clap::{Arg, ArgMatches, Command};

use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::json::read_json;
use crate::common::settings::Settings;
use crate::terminal::{self, Terminal};

pub fn command() -> Command {
    let arguments = Arg::new("arguments").value_name("JSON").default_value("{}");
    Command::new("call")
        .about("Run any tool with JSON arguments, and print what a model gets")
        .arg(
            Arg::new("tool")
                .value_name("TOOL")
                .required(true)
                .help("A name that `morsel tools` lists"),
        )
        .arg(arguments.help(
            "The arguments, or - to read them from standard input. Paths are relative to the root",
        ))
        .after_help(examples(&[
            r#"morsel call read_file '{"path": "src/app.py", "symbol": "main"}' # the text form"#,
            "morsel call git_commit - --json < plan.json # JSON in, JSON out",
        ]))
}

pub fn run(matches: &ArgMatches, settings: &Settings, terminal: &Terminal) -> Result<(), Failure> {
    let word = |name| matches.get_one::<String>(name).map_or("", String::as_str);
    let (tool, arguments) = (word("tool"), read_json(word("arguments"))?);
    let output = terminal::call_with_progress(&settings.toolbox(terminal.json)?, tool, arguments)?;
    terminal.reply(tool, &output)
}
