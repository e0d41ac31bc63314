//! What morsel's entry says: its command, its flags, and the variables that it passes on.

use std::path::PathBuf;

use clap::{Arg, Command};
use serde_json::{Map, Value, json};

use super::clients::{Client, Style};
use super::config::Config;
use super::launcher;
use super::places::InstallScope;
use crate::common::failure::Failure;
use crate::common::settings::{self, Settings};
use crate::common::skills::SKILLS;

const ALL_TOOLSETS: &str = "read,review,stage,history";
/// Copilot CLI shares `.mcp.json` with Claude Code. Its list of tools shows that an entry is for it.
pub const COPILOTS_FIELD: &str = "tools";
const OPEN_FOLDER: &str = "${workspaceFolder}";

/// The variables by which git finds its configuration, the user's identity and the keys to sign with.
const GIT_NEEDS: &str = "XDG_CONFIG_HOME XDG_RUNTIME_DIR SSH_AUTH_SOCK GNUPGHOME GPG_TTY GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_NOSYSTEM GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL EMAIL";

/// Those that Gemini CLI drops for the `AUTH` in their names, each after the name that it is passed under.
const GEMINI_DROPS: [(&str, &str); 3] = [
    ("SSH_AUTH_SOCK", "SSH_AUTH_SOCK"),
    ("MORSEL_GIT_AUTHOR_NAME", "GIT_AUTHOR_NAME"),
    ("MORSEL_GIT_AUTHOR_EMAIL", "GIT_AUTHOR_EMAIL"),
];

/// Makes the entry or brings it up to date, and gives the command that the client will run.
pub fn write(
    config: &mut Config,
    client: &Client,
    scope: &InstallScope,
    given: &[String],
) -> Result<Vec<String>, Failure> {
    let (old, command) = (config.entry().unwrap_or_default(), config.command());
    let (old_launcher, old_flags) = command.clone().unwrap_or_default();
    // Flags such as `--read-only` that the entry has stay, unless new ones are given.
    let mut flags = if given.is_empty() {
        old_flags
    } else {
        given.to_vec()
    };
    let names_toolsets = flags
        .iter()
        .any(|flag| flag.split('=').next() == Some("--toolsets"))
        || ["env", "environment"]
            .iter()
            .any(|key| !old[key]["MORSEL_TOOLSETS"].is_null());
    if !names_toolsets {
        flags.extend(["--toolsets".into(), ALL_TOOLSETS.into()]);
    }
    let launcher = if old.is_null() || launcher::is_ours(&old_launcher) {
        launcher::words(scope)?
    } else {
        old_launcher
    };
    let words = [launcher.clone(), vec!["mcp".into()], flags.clone()].concat();

    // In a window with no folder or with several, VS Code fails on the variable. The server asks for the folder instead.
    let has_folder = client.name != "vscode" || matches!(scope, InstallScope::Project(_));
    let mut fields = Map::new();
    if client.style != Style::Plain && old.is_null() {
        let kind = if client.style == Style::OneList {
            "local"
        } else {
            "stdio"
        };
        fields.insert("type".into(), kind.into());
    }
    if command != Some((launcher, flags)) {
        if client.style == Style::OneList {
            fields.insert("command".into(), words[..].into());
        } else {
            fields.insert("command".into(), words[0].as_str().into());
            fields.insert("args".into(), words[1..].into());
        }
    }
    if client.style == Style::Editor && old.is_null() && has_folder {
        fields.insert("env".into(), json!({"MORSEL_ROOT": OPEN_FOLDER}));
    }
    if client.name == "copilot" && old[COPILOTS_FIELD].is_null() {
        fields.insert(COPILOTS_FIELD.into(), json!(["*"]));
    }
    fields.extend(environment(client, &old));
    config.set(fields);
    if !has_folder && old["env"]["MORSEL_ROOT"] == OPEN_FOLDER {
        config.unset(&["env", "MORSEL_ROOT"]);
    }
    Ok(words)
}

/// Whether morsel was installed for this client, and not just for another that has the same file.
pub fn is_installed(client: &Client, scope: &InstallScope) -> bool {
    let Some(entry) = Config::installed(client, scope).and_then(|config| config.entry()) else {
        return false;
    };
    let is_copilots = !entry[COPILOTS_FIELD].is_null();
    let has_skill = |folder: &PathBuf| SKILLS.iter().any(|skill| folder.join(skill.name).exists());
    match client.name {
        "copilot" => is_copilots,
        "claude-code" => !is_copilots || client.skills.paths(scope).iter().any(has_skill),
        _ => true,
    }
}

/// The settings that the entry's flags give the server, unless it would refuse them.
pub fn settings(config: &Config) -> Option<Settings> {
    let (_, flags) = config.command()?;
    let mcp = Command::new("mcp")
        .no_binary_name(true)
        .args(settings::flags())
        .arg(Arg::new("format").long("format"));
    let [none, own] = [Vec::new(), flags].map(|words| mcp.clone().try_get_matches_from(words));
    Settings::read([&none.ok()?, &own.ok()?]).ok()
}

/// The field, added to those of `entry`, by which a client that clears the environment passes on what git needs.
fn environment(client: &Client, entry: &Value) -> Option<(String, Value)> {
    match client.name {
        "codex" => {
            let named = entry["env_vars"].as_array().cloned().unwrap_or_default();
            let needed = GIT_NEEDS.split_whitespace().map(Value::from);
            let missing = Vec::from_iter(needed.filter(|name| !named.contains(name)));
            (!missing.is_empty() && named.iter().all(Value::is_string))
                .then(|| ("env_vars".into(), [named, missing].concat().into()))
        }
        "gemini" => {
            let is_set = |name| entry["env"].get(name).is_some();
            let missing = GEMINI_DROPS
                .into_iter()
                .filter(|(passed, name)| !is_set(*passed) && !is_set(*name))
                .map(|(passed, name)| (passed, format!("${{{name}}}")));
            Some(("env".into(), missing.collect()))
        }
        _ => None,
    }
}
