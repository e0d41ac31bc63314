//! The operator's settings: flags before or after the subcommand, then `MORSEL_` variables, then the defaults.

use std::env;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use morsel::{Caller, Options, Toolbox, Via};

use super::failure::Failure;

const TOOLSETS: [&str; 4] = ["read", "review", "stage", "history"];

const BRIEF_TOKENS_OF_TEXT: usize = 2500;

const HEADING: &str = "Settings (each also a variable, such as MORSEL_MAX_TOKENS)";

/// The matches before the subcommand, and after it. They are merged here, since clap would drop the first `--deny`.
pub type Levels<'a> = [&'a ArgMatches; 2];

/// Each flag with the name of its value, if it takes one, and its help.
const FLAGS: [(&str, Option<&str>, &str); 12] = [
    (
        "root",
        Some("DIR"),
        "The folder to work in [default: the git work tree around the current folder]",
    ),
    (
        "max-tokens",
        Some("N"),
        "The budget of a reply [default: 20000]",
    ),
    (
        "brief-tokens",
        Some("N"),
        "The size past which a listing gives way to a summary; 0 is never [default: 2500; for JSON 0]",
    ),
    (
        "max-read-lines",
        Some("N"),
        "Lines of a file that a read with no range gives [default: 1000]",
    ),
    (
        "max-diff-lines",
        Some("N"),
        "Lines of a diff that a call with no range gives [default: 500]",
    ),
    (
        "budget-ranges",
        None,
        "Hold explicit line ranges to the budget too",
    ),
    ("read-only", None, "Hide and refuse every tool that writes"),
    (
        "toolsets",
        Some("LIST"),
        "From read,review,stage,history [default: all]",
    ),
    (
        "deny",
        Some("GLOB"),
        "Never show the content of these files; repeatable",
    ),
    (
        "allow",
        Some("GLOB"),
        "Lift a denial, such as that of .env; repeatable",
    ),
    (
        "also-read",
        Some("FOLDER"),
        "Let the reading tools into this folder too, such as that of the dependencies; repeatable",
    ),
    (
        "conversation",
        Some("ID"),
        "The conversation that calls belong to [default: the one that the client or its hooks name]",
    ),
];

pub fn flags() -> impl Iterator<Item = Arg> {
    FLAGS.into_iter().map(|(name, value_name, help)| {
        let flag = Arg::new(name).long(name).help_heading(HEADING).help(help);
        match value_name {
            None => flag.action(ArgAction::SetTrue).overrides_with(name),
            Some("DIR") => flag
                .action(ArgAction::Append)
                .value_name("DIR")
                .value_parser(value_parser!(PathBuf)),
            Some(value_name) => flag.action(ArgAction::Append).value_name(value_name),
        }
    })
}

fn variable(flag: &str) -> String {
    format!("MORSEL_{}", flag.to_uppercase().replace('-', "_"))
}

#[derive(Clone)]
pub struct Settings {
    /// The root, where somebody named one.
    pub root: Option<PathBuf>,
    /// The value of `--max-tokens`, which a tool's subcommand also passes as the call's own.
    pub max_tokens: Option<usize>,
    /// The flags that were given, but for `--root`, as words for another command line.
    pub words: Vec<String>,
    options: Options,
    brief_tokens: Option<usize>,
    conversation: Option<String>,
}

impl Settings {
    pub fn read(levels: Levels) -> Result<Self, Failure> {
        let mut options = Options::default();
        let mut words = Vec::new();
        for (name, value_name, _) in &FLAGS[1..] {
            match value_name {
                None if is_set(levels, name) => words.push(format!("--{name}")),
                None => {}
                Some(_) => {
                    words.extend(given(levels, name).flat_map(|value| flag_words(name, value)))
                }
            }
        }
        let budget = number(levels, "max-tokens")?;
        options.max_tokens = budget.unwrap_or(options.max_tokens);
        let brief_tokens = budget.map(|_| 0).or(number(levels, "brief-tokens")?);
        options.max_read_lines =
            number(levels, "max-read-lines")?.unwrap_or(options.max_read_lines);
        options.max_diff_lines =
            number(levels, "max-diff-lines")?.unwrap_or(options.max_diff_lines);
        options.budget_ranges = switch(levels, "budget-ranges")?;
        options.read_only = switch(levels, "read-only")?;
        options.deny = globs(levels, "deny")?;
        options.allow = globs(levels, "allow")?;
        options.client_rules = true;
        options.also_read = globs(levels, "also-read")?
            .into_iter()
            .map(PathBuf::from)
            .collect();
        options.toolsets = toolsets(levels)?.unwrap_or_else(|| TOOLSETS.map(String::from).into());

        let flagged = levels
            .iter()
            .filter_map(|level| level.get_many::<PathBuf>("root"))
            .flatten()
            .last()
            .cloned();
        let root = flagged.or_else(|| folder_variable("MORSEL_ROOT"));
        let max_tokens = given(levels, "max-tokens")
            .last()
            .and_then(|text| text.trim().parse().ok());
        Ok(Self {
            root,
            max_tokens,
            words,
            options,
            brief_tokens,
            conversation: conversation(levels)?,
        })
    }

    /// The library's options. Text is for a model, so its replies are brief; JSON is for a program.
    pub fn for_models(&self, is_json: bool) -> Options {
        let mut options = self.options.clone();
        let usual = if is_json { 0 } else { BRIEF_TOKENS_OF_TEXT };
        options.linked_work_trees = self.root.is_none();
        options.brief_tokens = self.brief_tokens.unwrap_or(usual);
        options
    }

    /// The same settings with `folder` as one more `--also-read`, which a reply's next command then repeats.
    pub fn also_reading(&self, folder: Option<&std::path::Path>) -> Self {
        let mut settings = self.clone();
        if let Some(folder) = folder {
            settings.options.also_read.push(folder.to_owned());
            settings
                .words
                .extend(flag_words("also-read", &folder.to_string_lossy()));
        }
        settings
    }

    /// The named root, or the usual one.
    pub fn root_or_default(&self) -> Result<PathBuf, Failure> {
        self.root
            .clone()
            .map_or_else(|| current_folder().map(Toolbox::find_root), Ok)
    }

    /// The toolbox of one call from the command line.
    pub fn toolbox(&self, is_json: bool) -> Result<Toolbox, Failure> {
        let options = self.for_models(is_json);
        let toolbox = match &self.root {
            Some(root) => Toolbox::new(root, options)?,
            None => Toolbox::discover(current_folder()?, options)?,
        };
        let words = env::args_os().skip(1);
        let words = words.map(|word| word.to_string_lossy().into_owned());
        Ok(toolbox.called_by(self.caller(Via::CommandLine(words.collect()))))
    }

    /// What the flags and the environment say of the conversation.
    pub fn caller(&self, via: Via) -> Caller {
        Caller {
            named: self.conversation.clone(),
            inherited: inherited_conversation(),
            via,
        }
    }
}

/// The conversation that a client's variable names.
pub fn inherited_conversation() -> Option<String> {
    let mut ids = Caller::VARIABLES.iter().flat_map(env::var);
    ids.find(|id| is_conversation_id(id))
}

pub fn current_folder() -> Result<PathBuf, Failure> {
    env::current_dir()
        .and_then(|folder| folder.canonicalize())
        .map_err(|e| Failure::io("find the current folder", &e))
}

/// A folder from the environment. An editor with no folder open leaves `${workspaceFolder}` as it is.
pub fn folder_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty() && !value.as_encoded_bytes().starts_with(b"${"))
        .map(Into::into)
}

/// A flag and its value, joined where the value would look like another flag.
pub fn flag_words(name: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("--{name}={value}")]
    } else {
        vec![format!("--{name}"), value.into()]
    }
}

fn given<'a>(levels: Levels<'a>, name: &'a str) -> impl Iterator<Item = &'a String> {
    levels
        .into_iter()
        .filter_map(move |level| level.get_many(name))
        .flatten()
}

fn is_set(levels: Levels, name: &str) -> bool {
    levels.iter().any(|level| level.get_flag(name))
}

/// A variable's name and value. An empty one is not set.
fn from_environment(name: String) -> Result<Option<(String, String)>, Failure> {
    match env::var(&name) {
        Ok(value) if !value.trim().is_empty() => Ok(Some((name, value))),
        Err(env::VarError::NotUnicode(_)) => Err(Failure::usage(format!("{name} is not UTF-8"))),
        _ => Ok(None),
    }
}

fn number(levels: Levels, name: &str) -> Result<Option<usize>, Failure> {
    let mut found = given(levels, name)
        .last()
        .map(|value| (format!("--{name}"), value.clone()));
    if found.is_none() {
        found = from_environment(variable(name))?;
    }
    if found.is_none() && name == "max-read-lines" {
        found = from_environment("MAX_READ_LINES".into())?;
    }
    let Some((source, value)) = found else {
        return Ok(None);
    };
    match value.trim().parse::<u32>() {
        Ok(0) if name == "max-tokens" => Ok(None),
        Ok(0) if name == "brief-tokens" => Ok(Some(0)),
        Ok(number @ 1..) => Ok(Some(number as usize)),
        _ => Err(Failure::usage(format!(
            "{source} must be a whole number from 1 to {}, not {value:?}",
            u32::MAX
        ))),
    }
}

/// An ID is stored and shown, so it must be one short line.
pub fn is_conversation_id(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= 200 && !text.contains(char::is_control)
}

fn conversation(levels: Levels) -> Result<Option<String>, Failure> {
    let id = match given(levels, "conversation").last() {
        Some(id) => Some(id.clone()),
        None => from_environment(variable("conversation"))?.map(|(_, id)| id),
    };
    if id.as_ref().is_some_and(|id| !is_conversation_id(id)) {
        return Err(Failure::usage(
            "a conversation's ID must be one line of 1 to 200 bytes",
        ));
    }
    Ok(id)
}

fn switch(levels: Levels, name: &str) -> Result<bool, Failure> {
    let Some((source, value)) = from_environment(variable(name))? else {
        return Ok(is_set(levels, name));
    };
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(is_set(levels, name)),
        _ => Err(Failure::usage(format!(
            "{source} must be true or false, not {value:?}"
        ))),
    }
}

/// The variable's globs and the flags' add up, so that one more `--deny` never lifts another.
fn globs(levels: Levels, name: &str) -> Result<Vec<String>, Failure> {
    let mut globs = from_environment(variable(name))?
        .map(|(_, list)| split_list(&list))
        .unwrap_or_default();
    globs.extend(given(levels, name).cloned());
    Ok(globs)
}

fn toolsets(levels: Levels) -> Result<Option<Vec<String>>, Failure> {
    let mut lists: Vec<String> = given(levels, "toolsets").cloned().collect();
    if lists.is_empty() {
        let Some((_, list)) = from_environment(variable("toolsets"))? else {
            return Ok(None);
        };
        lists.push(list);
    }
    let names = split_list(&lists.join(","));
    if names.is_empty() || names.iter().any(|name| !TOOLSETS.contains(&name.as_str())) {
        let message = format!(
            "the toolsets must be from {}, not {:?}",
            TOOLSETS.join(", "),
            lists.join(",")
        );
        return Err(Failure::usage(message));
    }
    Ok(Some(names))
}

/// Splits at line ends and at commas, but not at those inside a glob's `{a,b}`.
fn split_list(list: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let items = list.split(|c| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == '\n' || (c == ',' && depth == 0)
    });
    items
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(String::from)
        .collect()
}
