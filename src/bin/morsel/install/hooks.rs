//! Puts morsel's hooks into a client's settings, and takes them out.

use serde_json::{Value, json};

use super::clients::{Client, HookFormat};
use super::files::FileEdit;
use super::json::Json;
use super::launcher;
use super::places::InstallScope;
use super::stamp::{self, JAVASCRIPT};
use crate::common::failure::Failure;

pub const SESSION_START: &str = "session-start";
pub const BEFORE_TOOL: &str = "before-tool";
pub const AFTER_TOOL: &str = "after-tool";

/// A project's hook also runs for those who have no morsel, or an older one, whose exit code 2 would block the tool.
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

/// One event of a client, and what morsel runs at it.
struct Hook {
    event: &'static str,
    subcommand: &'static str,
    /// The regex of the tools for which it runs.
    matcher: Option<String>,
}

/// What one run does to the hooks in a client's file.
pub struct HookPlan<'a> {
    pub client: &'a Client,
    pub format: HookFormat,
    pub scope: &'a InstallScope,
    pub goal: HookGoal,
    /// Whether a hook that the user has edited is replaced or removed too.
    pub force: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookGoal {
    Add,
    /// Bring those that are there up to date.
    Renew,
    Remove,
}

/// Whether the text has any of this client's hooks. Two clients may share a file.
pub fn is_in(text: &str, client: &Client) -> bool {
    [SESSION_START, BEFORE_TOOL, AFTER_TOOL]
        .iter()
        .any(|subcommand| runs(text, subcommand, client))
}

fn runs(text: &str, subcommand: &str, client: &Client) -> bool {
    let name = client.name;
    text.contains(&format!("{subcommand} {name}"))
        || text.contains(&format!("\"{subcommand}\",\"{name}\""))
}

impl HookPlan<'_> {
    pub fn apply(&self, file: &mut FileEdit) -> Result<(), Failure> {
        let is_wanted = self.goal != HookGoal::Remove;
        let launcher = if is_wanted {
            launcher::words(self.scope)?
        } else {
            Vec::new()
        };
        if self.format == HookFormat::Module {
            let words = [launcher, self.arguments(SESSION_START)].concat();
            let text = MODULE.replace("WORDS", &Value::from(words).to_string());
            stamp::plan_file(file, &text, JAVASCRIPT, is_wanted, self.force);
            return Ok(());
        }
        let mut json =
            Json::parse(file.after.as_deref()).map_err(|cause| file.refuse(self.scope, &cause))?;
        let mut hooks = self.hooks();
        // Taking out is the exact inverse of putting in only in the opposite order.
        if !is_wanted {
            hooks.reverse();
        }
        for hook in &hooks {
            self.apply_one(file, &mut json, hook, &launcher)?;
        }
        file.plan(json.text(), "{}\n");
        Ok(())
    }

    fn hooks(&self) -> Vec<Hook> {
        let event = if self.format == HookFormat::Flat {
            "sessionStart"
        } else {
            "SessionStart"
        };
        let mut hooks = vec![Hook {
            event,
            subcommand: SESSION_START,
            matcher: None,
        }];
        if let Some(tools) = self.client.tool_hooks {
            let around_tool = |event, subcommand| Hook {
                event,
                subcommand,
                matcher: Some(tools.matcher()),
            };
            hooks.push(around_tool(tools.before, BEFORE_TOOL));
            for event in tools.after_events() {
                hooks.push(around_tool(event, AFTER_TOOL));
            }
        }
        hooks
    }

    /// The words after the program.
    fn arguments(&self, subcommand: &str) -> Vec<String> {
        let mut arguments = vec![subcommand.to_owned(), self.client.name.into()];
        if matches!(self.scope, InstallScope::User(_)) {
            arguments.push("--user".into());
        }
        arguments
    }

    fn apply_one(
        &self,
        file: &mut FileEdit,
        json: &mut Json,
        hook: &Hook,
        launcher: &[String],
    ) -> Result<(), Failure> {
        let event = ["hooks", hook.event];
        let list = json.get(&event).unwrap_or(json!([]));
        let (Some(list), true) = (list.as_array(), json.has_room(&event)) else {
            let cause = format!("it has no single list at `{}`", event.join("."));
            return Err(file.refuse(self.scope, &cause));
        };
        let arguments = self.arguments(hook.subcommand);
        let words = launcher.iter().chain(&arguments).map(String::as_str);
        let command = shlex::try_join(words).expect("a path has no NUL") + QUIETLY;
        let Some((steps, old_command)) = self.find(list, hook) else {
            if self.goal == HookGoal::Add {
                self.add(json, hook, command);
            }
            return Ok(());
        };
        let mut path = event.to_vec();
        path.extend(steps.iter().map(String::as_str));
        if !self.force && !is_untouched(old_command, &arguments) {
            file.kept = Some(stamp::EDITED);
        } else if self.goal == HookGoal::Remove {
            remove(json, &path);
        } else {
            path.push("command");
            json.set(&path, command.into());
        }
        Ok(())
    }

    fn add(&self, json: &mut Json, hook: &Hook, command: String) {
        let is_new_file = json.get(&["hooks"]).is_none() && json.get(&["version"]).is_none();
        let mut item = json!({"type": "command", "command": command});
        if self.format == HookFormat::Grouped {
            item = match &hook.matcher {
                Some(matcher) => json!({"matcher": matcher, "hooks": [item]}),
                None => json!({"hooks": [item]}),
            };
        }
        match json.get(&["hooks", hook.event]) {
            Some(_) => json.set(&["hooks", hook.event, "new"], item),
            None => json.set(&["hooks", hook.event], json!([item])),
        }
        // People put `version` first. Coming last, it is known to be morsel's.
        if self.format == HookFormat::Flat && is_new_file {
            json.set(&["version"], 1.into());
        }
    }

    /// The path from an event's list to morsel's hook in it, and that hook's command.
    fn find<'a>(&self, list: &'a [Value], hook: &Hook) -> Option<(Vec<String>, &'a str)> {
        for (position, item) in list.iter().enumerate() {
            let mut steps = vec![position.to_string()];
            if let Some(group) = item["hooks"].as_array() {
                if let Some((inner_steps, command)) = self.find(group, hook) {
                    steps.push("hooks".into());
                    steps.extend(inner_steps);
                    return Some((steps, command));
                }
            } else if let Some(command) = item["command"].as_str()
                && runs(command, hook.subcommand, self.client)
            {
                return Some((steps, command));
            }
        }
        None
    }
}

/// Takes out the hook at `path`, with its group if it is alone there, and with the `version` that came with it.
fn remove(json: &mut Json, mut path: &[&str]) {
    let top = json.get(&[]).unwrap_or_default();
    let keys = top.as_object().into_iter().flat_map(|top| top.keys());
    let added_version = keys.rev().take(2).eq(["version", "hooks"]);
    if let [group @ .., "hooks", _] = path
        && let Some(found) = json.get(group)
        && !found["matcher"].is_null()
        && found["hooks"].as_array().is_some_and(|all| all.len() == 1)
    {
        path = group;
    }
    json.remove(path);
    if added_version && json.get(&["hooks"]).is_none() {
        json.remove(&["version"]);
    }
}

fn is_untouched(command: &str, arguments: &[String]) -> bool {
    let words = shlex::split(command.strip_suffix(QUIETLY).unwrap_or(command)).unwrap_or_default();
    words.strip_suffix(arguments).is_some_and(launcher::is_ours)
}
