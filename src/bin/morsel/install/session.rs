//! `morsel session-start`, which a client's hook runs: it takes the `start` checkpoint of a new conversation.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};
use morsel::Toolbox;
use serde_json::{Value, json};

use super::config::Config;
use super::places::Scope;
use super::{clients, entry, hooks};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::json::read_json;
use crate::common::root;
use crate::common::settings::{Settings, current_folder};

/// The values of an event's `source` for a new conversation. Others, such as `resume` and `compact`, go on with one.
const BEGINNINGS: [&str; 3] = ["startup", "new", "clear"];

pub fn session_start_command() -> Command {
    let user = Arg::new("user").long("user").action(ArgAction::SetTrue);
    Command::new(hooks::SUBCOMMAND)
        .hide(true)
        .about("Take the `start` checkpoint in silence, if the event on standard input begins a conversation")
        .arg(clients::argument().help("The client whose entry has the settings"))
        .arg(user.help("The entry is the user's, not the project's"))
        .after_help(examples(&["morsel install claude-code --hooks # have the client run it"]))
}

/// Never fails, and prints nothing: a client would show it to the user, or hand it to the model.
pub fn session_start(matches: &ArgMatches, settings: &Settings) -> Result<(), Failure> {
    let event = match io::stdin().is_terminal() {
        true => Some(Value::Null),
        false => read_json("-").ok(),
    };
    let begins = |event: &Value| {
        event["source"]
            .as_str()
            .is_none_or(|source| BEGINNINGS.contains(&source))
    };
    if let Some(toolbox) = event
        .filter(begins)
        .and_then(|event| toolbox(&event, matches, settings))
    {
        // If the new one fails or is cut short, an earlier conversation's must not pass for it.
        for arguments in [json!({"delete": true}), json!({})] {
            _ = toolbox.call("git_checkpoint", arguments);
        }
    }
    Ok(())
}

/// The same folder and settings as the client's server has, so that a denied file stays out of the checkpoint.
fn toolbox(event: &Value, matches: &ArgMatches, own: &Settings) -> Option<Toolbox> {
    let told = [
        &event["cwd"],
        &event["working_dir"],
        &event["workspace_roots"][0],
    ];
    let folder = match told.into_iter().find_map(Value::as_str) {
        Some(folder) => PathBuf::from(folder).canonicalize().ok()?,
        None => current_folder().ok()?,
    };
    let project = own.root.clone().unwrap_or_else(|| root::unnamed(folder));
    let scope = match matches.get_flag("user") {
        true => Scope::User(std::env::home_dir()?),
        false => Scope::Project(project.clone()),
    };
    let installed = match Config::installed(clients::named(matches), &scope) {
        Some(config) => Some(entry::settings(&config)?),
        None => None,
    };
    let settings = installed.as_ref().unwrap_or(own);
    // A conversation about another project must leave the checkpoint of the entry's own root alone.
    let folder = match &settings.root {
        Some(named) => project
            .join(named)
            .canonicalize()
            .ok()
            .filter(|named| named.starts_with(&project) || project.starts_with(named))?,
        None => project,
    };
    (!root::is_too_wide(&folder)).then(|| Toolbox::new(folder, settings.for_models(false)).ok())?
}
