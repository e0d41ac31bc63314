//! A subcommand's flags and help, derived from its tools' schemas.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::Value;

use super::habits;
use super::request::PATH_ARGUMENTS;
use super::subcommand::{Subcommand, Words, flag_name};

/// The IDs of what is no tool's argument.
pub const WORDS: &str = "words";
pub const AFTER_DASHES: &str = "after-dashes";
pub const RANGE: &str = "line-range";
pub const STAGED: &str = "only-staged";

/// The argument that every tool has, and that is read before the others.
pub const WORK_TREE: &str = "work_tree";

/// The argument whose flag takes every word after it.
pub const DROP: &str = "drop";

/// The boolean arguments whose flag turns them off, as `--no-hunks` does.
const ON_BY_DEFAULT: &[&str] = &["hunks", "docs", "code"];

pub fn is_on_by_default(argument: &str) -> bool {
    ON_BY_DEFAULT.contains(&argument)
}

/// An argument has the same letter wherever a subcommand has it.
const SHORT_FLAGS: &[(&str, char)] = &[
    ("pattern", 'e'),
    ("context", 'C'),
    ("symbol", 's'),
    ("revision", 'r'),
    ("depth", 'd'),
    ("glob", 'g'),
    ("ignore_case", 'i'),
    ("literal", 'F'),
    ("content", 'S'),
    ("message", 'm'),
    ("line_numbers", 'n'),
    ("count", 'n'),
    ("dry_run", 'n'),
];

pub fn add(mut command: Command, subcommand: &Subcommand) -> Command {
    if subcommand.shows.is_none() {
        let mut about = format!("{}.", subcommand.about);
        for spec in subcommand.specs() {
            about += &format!("\n\n{}: {}", spec.name(), unwrap(spec.help()));
        }
        command = command.long_about(about);
    }
    for word in positionals(subcommand.words) {
        // Such a subcommand is about commits, and takes no paths.
        let is_hidden = subcommand.shows.is_some() && word.get_id() == AFTER_DASHES;
        command = command.arg(word.hide(is_hidden));
    }
    for (name, schema) in subcommand.properties() {
        let is_shown = subcommand.shows.is_none_or(|shown| shown.contains(&name));
        for flag in flags_of_argument(subcommand, name, schema) {
            let is_hidden = flag.is_hide_set() || !is_shown;
            command = command.arg(flag.hide(is_hidden));
        }
    }
    habits::add((subcommand.flags)(command))
}

/// An argument's own flag, and any that is short for it.
fn flags_of_argument(subcommand: &Subcommand, name: &'static str, schema: &Value) -> Vec<Arg> {
    let short = SHORT_FLAGS.iter().find(|(long, _)| *long == name);
    // In a write, a regex whose value is missing must not swallow the `--dry-run` after it.
    let only_reads = subcommand.specs().all(|spec| spec.is_read_only());
    let takes_dashes =
        (only_reads && schema["type"] == "string") || matches!(name, "message" | "text");
    let own = flag(name, schema)
        .short(short.map(|(_, short)| *short))
        .allow_hyphen_values(takes_dashes);
    match name {
        // It is among the settings.
        "max_tokens" => Vec::new(),
        "status" => {
            let staged = Arg::new(STAGED)
                .long("staged")
                .visible_alias("cached")
                .action(ArgAction::SetTrue)
                .conflicts_with("status")
                .help("Short for --status staged");
            vec![own, staged]
        }
        "end_line" => {
            let range = Arg::new(RANGE)
                .short('L')
                .value_name("START,END")
                .value_parser(range)
                .conflicts_with_all(["start_line", "end_line"])
                .help("Short for --start-line and --end-line; either may be left out, and +N as END is a count");
            vec![own, range]
        }
        // Elsewhere the words after it are the commits that the subcommand is about.
        DROP if matches!(subcommand.name, "rewrite" | "rebase") => {
            vec![own.num_args(1..).value_name("COMMIT")]
        }
        WORK_TREE => vec![own.value_name("DIR").value_parser(value_parser!(PathBuf))],
        // Positional words say the same.
        "globs" => vec![own.hide(true)],
        _ => vec![own],
    }
}

fn positionals(words: Words) -> Vec<Arg> {
    let word = |id: &'static str, name: &str, help: &'static str| {
        Arg::new(id)
            .value_name(name.to_owned())
            .value_parser(value_parser!(PathBuf))
            .help(help)
    };
    let many = |name, help| word(WORDS, name, help).action(ArgAction::Append);
    let paths = word(AFTER_DASHES, "PATH", "Paths, whatever they look like")
        .action(ArgAction::Append)
        .last(true);
    match words {
        Words::Only(name) => vec![word(
            WORDS,
            &name.to_uppercase(),
            "The same as the flag of that name",
        )],
        Words::Paths => vec![many("PATH", "Relative to the current folder")],
        Words::Folder => vec![many(
            "PATH",
            "A file or a folder [default: the current folder]",
        )],
        Words::PatternAndPaths => {
            vec![many(
                "PATTERN PATH",
                "A regex, unless -e gives it; then paths [default: the current folder]",
            )]
        }
        Words::RevisionAndPaths => {
            vec![
                many(
                    "REVISION|PATH",
                    "Revisions as in git, then paths that exist",
                ),
                paths,
            ]
        }
        Words::Own(name, help) => vec![many(name, help), paths],
        Words::Selection => {
            let help = "Patch IDs (ID, or ID:0,2-4 for some lines), or paths. Beside IDs, paths only say where they are";
            vec![many("ID|PATH", help), paths]
        }
    }
}

fn flag(name: &'static str, schema: &Value) -> Arg {
    let help = schema["description"]
        .as_str()
        .unwrap_or_default()
        .trim_end_matches('.');
    let flag = Arg::new(name).long(flag_name(name)).help(help.to_owned());
    if PATH_ARGUMENTS.contains(&name) {
        // Positional words say the same, so these are only for callers who know the tool's schema.
        return flag
            .action(ArgAction::Append)
            .value_name("PATH")
            .value_parser(value_parser!(PathBuf))
            .hide(true);
    }
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<String> = choices
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect();
        return flag.value_name(name.to_uppercase()).value_parser(choices);
    }
    let text = flag.clone().value_name(name.to_uppercase());
    match schema["type"].as_str() {
        Some("boolean") if is_on_by_default(name) => flag
            .long(format!("no-{name}"))
            .action(ArgAction::SetTrue)
            .help(format!("Leave out the {name}")),
        Some("boolean") => flag.action(ArgAction::SetTrue),
        Some("integer") => flag.value_name("N").value_parser(value_parser!(u64)),
        _ if holds_objects(schema) => flag
            .value_name("JSON")
            .help(format!("{help} [JSON, or - for standard input]")),
        // An empty word is most often an unset shell variable, and must not widen a write to everything.
        _ if name == "message" => text.action(ArgAction::Append),
        Some("array") => text
            .action(ArgAction::Append)
            .value_parser(NonEmptyStringValueParser::new()),
        _ => text.value_parser(NonEmptyStringValueParser::new()),
    }
}

pub fn holds_objects(schema: &Value) -> bool {
    schema["items"]["type"] == "object"
}

/// What `-L` names.
#[derive(Clone, Default)]
pub struct Range {
    pub start: Option<u64>,
    pub end: Option<u64>,
    pub symbol: Option<String>,
}

fn range(text: &str) -> Result<Range, &'static str> {
    let lines = |start, end| Range {
        start,
        end,
        symbol: None,
    };
    let bound = |text: &str| (!text.is_empty()).then(|| text.parse::<u64>()).transpose();
    let (start, end) = text.split_once([',', '-', ':']).unwrap_or((text, ""));
    match (bound(start), bound(end)) {
        // As in git, `+` makes it a count.
        (Ok(start), Ok(Some(count))) if end.starts_with('+') => Ok(lines(
            start,
            Some(start.unwrap_or(1).saturating_add(count).saturating_sub(1)),
        )),
        (Ok(start), Ok(end)) if start.or(end).is_some() => Ok(lines(start, end)),
        (_, Err(_)) if text.starts_with(':') => Ok(Range {
            symbol: Some(end.to_owned()),
            ..Range::default()
        }),
        _ => {
            Err("give line numbers, as in 10,20 or 10,+5 or 10, or ,20; or :NAME for a definition")
        }
    }
}

/// Joins the lines of each Markdown paragraph, so that the help can wrap to the terminal.
fn unwrap(markdown: &str) -> String {
    let paragraphs = markdown.split("\n\n").map(|paragraph| {
        let keeps_lines = paragraph.starts_with(['|', ' ']) || paragraph.starts_with("```");
        let items = paragraph
            .split("\n- ")
            .map(|item| item.split_whitespace().collect::<Vec<_>>().join(" "));
        if keeps_lines {
            paragraph.to_owned()
        } else {
            items.collect::<Vec<_>>().join("\n- ")
        }
    });
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

/// In git's `commit`, `merge`, `cherry-pick` and `revert`, `-n` does not mean a dry run.
pub fn without_short_dry_run(command: Command) -> Command {
    command.mut_arg("dry_run", |flag| flag.short(None))
}

/// A flag with no value, which is no tool's argument.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .action(ArgAction::SetTrue)
        .help(help)
}
