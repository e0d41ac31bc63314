//! `morsel call`: one tool, with its arguments as JSON, and exactly the text that a model gets.

use std::io::{self, Read};

use clap::{Arg, ArgMatches, Command};
use morsel::ErrorKind;
use serde_json::Value;

use crate::cli::examples;
use crate::failure::Failure;
use crate::settings::Settings;
use crate::terminal::{self, Terminal};

/// The most bytes of one call's JSON, whichever way it comes in.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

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
            (
                r#"morsel call read_file '{"path": "src/app.py", "symbol": "main"}'"#,
                "the text form",
            ),
            (
                "morsel call git_commit - --json < plan.json",
                "JSON in, JSON out",
            ),
        ]))
}

pub fn run(matches: &ArgMatches, settings: &Settings, terminal: &Terminal) -> Result<(), Failure> {
    let word = |name| matches.get_one::<String>(name).map_or("", String::as_str);
    let (tool, arguments) = (word("tool"), read_json(word("arguments"))?);
    let output = terminal::call_with_progress(&settings.toolbox()?, tool, arguments)?;
    terminal.reply(tool, &output, None)
}

/// The JSON in a word of the command line, or on standard input where the word is `-`.
pub fn read_json(word: &str) -> Result<Value, Failure> {
    let mut bytes = Vec::new();
    if word == "-" {
        let read = io::stdin()
            .take(MAX_REQUEST_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        if read.map_err(|cause| Failure::io("read standard input", &cause))? > MAX_REQUEST_BYTES {
            return Err(Failure::new(
                ErrorKind::TooLarge,
                "The JSON passes the limit of 16 MiB.",
                "Split the call.",
            ));
        }
    } else {
        bytes.extend(word.as_bytes());
    }
    let json = bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&bytes)
        .trim_ascii_end();
    if json.is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(json).map_err(|cause| {
        let hint = "Give JSON in UTF-8, with its keys and strings in double quotes.";
        Failure::new(
            ErrorKind::InvalidArgument,
            format!("The JSON does not parse: {cause}."),
            hint,
        )
    })
}
