//! The subcommands that a client's hooks run, with its event on standard input.
//!
//! None of them fails or prints an error: a client would show that to the user, or stop the agent's tool for it.
//! `MORSEL_LOG` tells what went wrong.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};
use morsel::Hooks;
use serde_json::Value;

use super::config::Config;
use super::hooks::{AFTER_TOOL, BEFORE_TOOL, SESSION_START};
use super::places::InstallScope;
use super::{clients, entry};
use crate::common::help::examples;
use crate::common::json::read_json;
use crate::common::root;
use crate::common::settings::{Settings, current_folder};
use crate::terminal;

/// The values of an event's `source` for a new conversation. Others, such as `compact`, go on with one.
const BEGINNINGS: [&str; 3] = ["startup", "new", "clear"];
/// Where the clients' events have the conversation, and the agent's folder.
const CONVERSATION_FIELDS: [&str; 3] = ["/session_id", "/sessionId", "/conversation_id"];
const FOLDER_FIELDS: [&str; 3] = ["/cwd", "/working_dir", "/workspace_roots/0"];

pub fn hook_commands() -> [Command; 3] {
    let command = |name: &'static str, about: &'static str| {
        let user = Arg::new("user").long("user").action(ArgAction::SetTrue);
        Command::new(name)
            .hide(true)
            .about(about)
            .arg(clients::argument().help("The client whose entry has the settings"))
            .arg(user.help("The entry is the user's, not the project's"))
            .after_help(examples(&[
                "morsel install claude-code --hooks # have the client run it",
            ]))
    };
    [
        command(
            SESSION_START,
            "Take the `start` checkpoint in silence, if the event on standard input begins a conversation",
        ),
        command(
            BEFORE_TOOL,
            "Open a step for the shell command or edit whose event is on standard input",
        ),
        command(
            AFTER_TOOL,
            "Close that step, and tell the agent if it destroyed another hand's work",
        ),
    ]
}

pub fn is_hook(subcommand: &str) -> bool {
    [SESSION_START, BEFORE_TOOL, AFTER_TOOL].contains(&subcommand)
}

/// Runs one of the [`hook_commands`].
pub fn run_hook(subcommand: &str, matches: &ArgMatches, own_settings: &Settings) {
    let event = if io::stdin().is_terminal() {
        Value::Null
    } else if let Ok(event) = read_json("-") {
        event
    } else {
        return log::debug!("the event is not JSON, or is too large");
    };
    let folder = match first_text(&event, &FOLDER_FIELDS) {
        Some(folder) => Some(PathBuf::from(folder)),
        None => current_folder().ok(),
    };
    let Some(folder) = folder else {
        return;
    };
    let Some(hooks) = hooks_for(&folder, matches, own_settings) else {
        return log::debug!("{folder:?} is in no project that the client's entry serves");
    };
    let outcome = if subcommand == SESSION_START {
        begin_or_resume(&hooks, &event, &folder)
    } else {
        around_tool(subcommand, &hooks, &event, matches)
    };
    if let Err(error) = outcome {
        log::debug!("nothing was recorded: {error}");
    }
}

fn begin_or_resume(hooks: &Hooks, event: &Value, folder: &Path) -> Result<(), morsel::Error> {
    let conversation = first_text(event, &CONVERSATION_FIELDS);
    match (event["source"].as_str(), conversation) {
        (Some("resume"), Some(conversation)) => hooks.resume(conversation),
        (Some(source), _) if !BEGINNINGS.contains(&source) => Ok(()),
        _ => hooks.begin(conversation, folder),
    }
}

fn around_tool(
    subcommand: &str,
    hooks: &Hooks,
    event: &Value,
    matches: &ArgMatches,
) -> Result<(), morsel::Error> {
    let Some(client) = clients::named(matches).tool_hooks else {
        return Ok(());
    };
    // An event of another name is from a version of the client that morsel does not know.
    let is_known = event["hook_event_name"].as_str().is_none_or(|name| {
        if subcommand == BEFORE_TOOL {
            name == client.before
        } else {
            client.after_events().any(|after| after == name)
        }
    });
    let (true, Some(tool_event)) = (is_known, client.parse(event)) else {
        log::debug!("the event is not one that morsel records");
        return Ok(());
    };
    if subcommand == BEFORE_TOOL {
        return hooks.before_tool(&tool_event);
    }
    if let Some(text) = hooks.after_tool(&tool_event)? {
        _ = terminal::print_json(&client.answer(event, &text));
    }
    Ok(())
}

fn first_text<'a>(event: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    let mut texts = pointers.iter().filter_map(|at| event.pointer(at)?.as_str());
    texts.find(|text| !text.is_empty())
}

/// Hooks with the same root and settings as the client's server has, so that a denied file is never stored.
fn hooks_for(folder: &Path, matches: &ArgMatches, own_settings: &Settings) -> Option<Hooks> {
    // The command that has just run may have removed the folder.
    let folder = folder.ancestors().find_map(|at| at.canonicalize().ok())?;
    let project = match &own_settings.root {
        Some(root) => root.clone(),
        None => root::unnamed(folder),
    };
    let scope = if matches.get_flag("user") {
        InstallScope::User(std::env::home_dir()?)
    } else {
        InstallScope::Project(project.clone())
    };
    let installed = match Config::installed(clients::named(matches), &scope) {
        Some(config) => Some(entry::settings(&config)?),
        None => None,
    };
    let settings = installed.as_ref().unwrap_or(own_settings);
    let root = match &settings.root {
        Some(named) => project.join(named).canonicalize().ok()?,
        None => project.clone(),
    };
    // A conversation about another project must leave the entry's own root alone.
    let is_related = root.starts_with(&project) || project.starts_with(&root);
    let options = settings.for_models(false);
    let may_write = !options.read_only && options.toolsets.iter().any(|set| set == "stage");
    if !is_related || !may_write || root::is_too_wide(&root) {
        return None;
    }
    Hooks::new(root, options).ok()
}
