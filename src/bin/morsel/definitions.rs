//! The tools' definitions in the form that each kind of model API takes, and `morsel tools`, which prints them.

use clap::{Arg, ArgMatches, Command};
use morsel::{ToolSpec, Toolbox};
use serde_json::{Value, json};

use crate::cli::examples;
use crate::failure::Failure;
use crate::settings::Settings;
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
        .after_help(examples(&[(
            "morsel tools --format anthropic --read-only",
            "the reading tools, for your own agent",
        )]))
}

pub fn run(matches: &ArgMatches, settings: &Settings) -> Result<(), Failure> {
    let define = match matches.get_one::<String>("format").map(String::as_str) {
        Some("openai") => openai,
        Some("anthropic") => anthropic,
        _ => mcp,
    };
    let toolbox = Toolbox::new(settings.root_or_default()?, settings.for_models())?;
    terminal::print_json(&toolbox.specs().map(define).collect())
}

/// The tool with this name or alias, whatever the settings.
pub fn find(tool: &str) -> Option<&'static ToolSpec> {
    Toolbox::all_specs().find(|spec| spec.name() == tool || spec.aliases().contains(&tool))
}

pub fn mcp(spec: &ToolSpec) -> Value {
    json!({
        "name": spec.name(),
        "description": spec.description(),
        "inputSchema": spec.input_schema(),
        "annotations": {
            "readOnlyHint": spec.is_read_only(),
            "destructiveHint": spec.is_destructive(),
            "idempotentHint": spec.is_read_only(),
            "openWorldHint": false,
        },
    })
}

fn openai(spec: &ToolSpec) -> Value {
    let function = json!({"name": spec.name(), "description": spec.description(), "parameters": spec.input_schema()});
    json!({"type": "function", "function": function})
}

fn anthropic(spec: &ToolSpec) -> Value {
    json!({"name": spec.name(), "description": spec.description(), "input_schema": spec.input_schema()})
}
