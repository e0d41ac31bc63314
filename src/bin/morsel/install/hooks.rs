//! The hook by which a client runs `morsel session-start`.

use serde_json::{Value, json};

use super::clients::{Client, Hook};
use super::files::Change;
use super::json::Json;
use super::launcher;
use super::places::Scope;
use super::stamp::{self, JAVASCRIPT};
use crate::common::failure::Failure;

pub const SUBCOMMAND: &str = "session-start";

/// A project's hook also runs for those who have no morsel, or an older one.
const QUIETLY: &str = if cfg!(windows) {
    ""
} else {
    " 2>/dev/null || true"
};

const MODULE: &str = r#"// Takes morsel's `start` checkpoint when a conversation begins.
import { spawnSync } from "node:child_process";

const [program, ...args] = WORDS;

export const Morsel = async ({ directory }) => ({
  event: async ({ event }) => {
    // A subagent's session has a parent.
    if (event.type === "session.created" && !event.properties.info.parentID) {
      spawnSync(program, args, { cwd: directory, stdio: "ignore", timeout: 60000 });
    }
  },
});
"#;

/// Whether the text has this client's hook. Two clients may share a file.
pub fn is_in(text: &str, client: &Client) -> bool {
    [
        format!("{SUBCOMMAND} {}", client.name),
        format!("\"{SUBCOMMAND}\",\"{}\"", client.name),
    ]
    .iter()
    .any(|words| text.contains(words))
}

/// Plans the file with the hook if it is `wanted`, and else without.
pub fn plan(
    file: &mut Change,
    client: &Client,
    form: Hook,
    scope: &Scope,
    wanted: bool,
    force: bool,
) -> Result<(), Failure> {
    let mut arguments = vec![SUBCOMMAND.to_owned(), client.name.into()];
    arguments.extend(matches!(scope, Scope::User(_)).then(|| "--user".into()));
    let launcher = if wanted {
        launcher::words(scope)?
    } else {
        Vec::new()
    };
    let words = [launcher, arguments.clone()].concat();
    if form == Hook::Module {
        let text = MODULE.replace("WORDS", &Value::from(words).to_string());
        stamp::plan_file(file, &text, JAVASCRIPT, wanted, force);
        return Ok(());
    }

    let event = [
        "hooks",
        if form == Hook::Flat {
            "sessionStart"
        } else {
            "SessionStart"
        },
    ];
    let mut json =
        Json::parse(file.after.as_deref()).map_err(|cause| file.refuse(scope, &cause))?;
    let list = json.get(&event).unwrap_or(json!([]));
    let Some(list) = list.as_array().filter(|_| json.has_room(&event)) else {
        let cause = format!("it has no single list at `{}`", event.join("."));
        return Err(file.refuse(scope, &cause));
    };
    let command =
        shlex::try_join(words.iter().map(String::as_str)).expect("a path has no NUL") + QUIETLY;
    match find(list, client) {
        Some((_, old)) if !force && !is_untouched(old, &arguments) => {
            file.kept = Some(stamp::EDITED)
        }
        Some((steps, _)) => {
            let path = Vec::from_iter(event.into_iter().chain(steps.iter().map(String::as_str)));
            match wanted {
                true => json.set(&[&path[..], &["command"]].concat(), command.into()),
                false => remove(&mut json, &path),
            }
        }
        None if wanted => add(&mut json, form, event, command),
        None => {}
    }
    file.plan(json.text(), "{}\n");
    Ok(())
}

fn add(json: &mut Json, form: Hook, event: [&str; 2], command: String) {
    let needs_version = form == Hook::Flat
        && ["hooks", "version"]
            .iter()
            .all(|key| json.get(&[key]).is_none());
    let mut item = json!({"type": "command", "command": command});
    if form == Hook::Grouped {
        item = json!({"hooks": [item]});
    }
    match json.get(&event) {
        Some(_) => json.set(&[event[0], event[1], "new"], item),
        None => json.set(&event, json!([item])),
    }
    // People put it first. Coming last, it is known to be morsel's.
    if needs_version {
        json.set(&["version"], 1.into());
    }
}

fn remove(json: &mut Json, path: &[&str]) {
    let top = json.get(&[]).unwrap_or_default();
    let keys = top.as_object().into_iter().flat_map(|top| top.keys());
    let added_version = keys.rev().take(2).eq(["version", "hooks"]);
    json.remove(path);
    if added_version && json.get(&["hooks"]).is_none() {
        json.remove(&["version"]);
    }
}

/// The path from the event's list to the client's hook, and its command.
fn find<'a>(list: &'a [Value], client: &Client) -> Option<(Vec<String>, &'a str)> {
    list.iter().enumerate().find_map(|(at, item)| {
        let (steps, command) = match item["hooks"].as_array() {
            Some(group) => find(group, client)
                .map(|(steps, command)| ([vec!["hooks".into()], steps].concat(), command))?,
            None => (
                Vec::new(),
                item["command"]
                    .as_str()
                    .filter(|command| is_in(command, client))?,
            ),
        };
        Some(([vec![at.to_string()], steps].concat(), command))
    })
}

fn is_untouched(command: &str, arguments: &[String]) -> bool {
    let words = shlex::split(command.strip_suffix(QUIETLY).unwrap_or(command)).unwrap_or_default();
    words.strip_suffix(arguments).is_some_and(launcher::is_ours)
}
