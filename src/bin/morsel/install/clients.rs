//! Where each client keeps its MCP servers and its skills, and how it spells a server.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

/// The variables by which git finds its configuration, the user's identity and the keys to sign with.
const GIT_NEEDS: &str = "XDG_CONFIG_HOME XDG_RUNTIME_DIR SSH_AUTH_SOCK GNUPGHOME GPG_TTY GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_NOSYSTEM GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL EMAIL";

pub struct Client {
    pub name: &'static str,
    project_file: &'static str,
    user_file: fn(home: &Path) -> PathBuf,
    /// The key that holds the servers.
    pub section: &'static str,
    style: Style,
    /// What the user does next.
    pub then: &'static str,
}

#[derive(PartialEq)]
enum Style {
    /// `command` and `args`.
    Plain,
    /// The same with `type`.
    Typed,
    /// The same with the open folder as the root, since an editor may start the server anywhere.
    Editor,
    /// `command` is a list of all the words.
    OneList,
}

pub const CLIENTS: [Client; 6] = [
    Client {
        name: "claude-code",
        project_file: ".mcp.json",
        user_file: |home| {
            folder("CLAUDE_CONFIG_DIR")
                .unwrap_or(home.into())
                .join(".claude.json")
        },
        section: "mcpServers",
        style: Style::Typed,
        then: "Start Claude Code, and approve the server if it asks.",
    },
    Client {
        name: "codex",
        project_file: ".codex/config.toml",
        user_file: |home| {
            folder("CODEX_HOME")
                .unwrap_or(home.join(".codex"))
                .join("config.toml")
        },
        section: "mcp_servers",
        style: Style::Plain,
        then: "Start Codex, and trust the project if it asks.",
    },
    Client {
        name: "cursor",
        project_file: ".cursor/mcp.json",
        user_file: |home| home.join(".cursor/mcp.json"),
        section: "mcpServers",
        style: Style::Editor,
        then: "Turn the server on in Cursor's MCP settings.",
    },
    Client {
        name: "gemini",
        project_file: ".gemini/settings.json",
        user_file: |home| {
            folder("GEMINI_CLI_HOME")
                .unwrap_or(home.into())
                .join(".gemini/settings.json")
        },
        section: "mcpServers",
        style: Style::Plain,
        then: "Start Gemini CLI, and trust the folder if it asks.",
    },
    Client {
        name: "opencode",
        project_file: "opencode.json",
        user_file: |home| xdg_config(home).join("opencode/opencode.json"),
        section: "mcp",
        style: Style::OneList,
        then: "Start opencode.",
    },
    Client {
        name: "vscode",
        project_file: ".vscode/mcp.json",
        user_file: |home| application_settings(home).join("Code/User/mcp.json"),
        section: "servers",
        style: Style::Editor,
        then: "Open the chat in VS Code, and trust the server if it asks.",
    },
];

/// The folder that an installation is for.
pub enum Scope {
    Project(PathBuf),
    User(PathBuf),
}

impl Client {
    pub fn file(&self, scope: &Scope) -> PathBuf {
        let file = match scope {
            Scope::Project(root) => root.join(self.project_file),
            Scope::User(home) => (self.user_file)(home),
        };
        let with_comments = file.with_extension("jsonc");
        if self.name == "opencode" && with_comments.exists() && !file.exists() {
            with_comments
        } else {
            file
        }
    }

    pub fn skills_folder(&self, scope: &Scope) -> PathBuf {
        match (self.name, scope) {
            ("claude-code", Scope::Project(root)) => root.join(".claude/skills"),
            ("claude-code", Scope::User(home)) => folder("CLAUDE_CONFIG_DIR")
                .unwrap_or(home.join(".claude"))
                .join("skills"),
            (_, Scope::Project(base) | Scope::User(base)) => base.join(".agents/skills"),
        }
    }

    /// The fields, added to those of `entry`, by which a client that clears the environment passes on what git needs.
    pub fn environment(&self, entry: &Value) -> Map<String, Value> {
        let mut fields = Map::new();
        if self.name == "codex" {
            let named = entry["env_vars"].as_array().cloned().unwrap_or_default();
            let missing: Vec<_> = GIT_NEEDS
                .split_whitespace()
                .map(Value::from)
                .filter(|name| !named.contains(name))
                .collect();
            if !missing.is_empty() && named.iter().all(Value::is_string) {
                fields.insert("env_vars".into(), [named, missing].concat().into());
            }
        }
        // It drops only the variables whose names look secret.
        if self.name == "gemini" && entry["env"].get("SSH_AUTH_SOCK").is_none() {
            fields.insert("env".into(), json!({"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK}"}));
        }
        fields
    }

    /// The fields that start `words`. A new entry also gets those that the user may later change.
    pub fn fields(&self, words: &[String], is_new: bool) -> Map<String, Value> {
        let mut fields = Map::new();
        if self.style != Style::Plain && is_new {
            fields.insert(
                "type".into(),
                if self.style == Style::OneList {
                    "local"
                } else {
                    "stdio"
                }
                .into(),
            );
        }
        if self.style == Style::OneList {
            fields.insert("command".into(), words.into());
        } else {
            fields.extend([
                ("command".into(), words[0].as_str().into()),
                ("args".into(), words[1..].into()),
            ]);
        }
        if self.style == Style::Editor && is_new {
            fields.insert("env".into(), json!({"MORSEL_ROOT": "${workspaceFolder}"}));
        }
        fields
    }
}

fn folder(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn xdg_config(home: &Path) -> PathBuf {
    folder("XDG_CONFIG_HOME").unwrap_or(home.join(".config"))
}

fn application_settings(home: &Path) -> PathBuf {
    match env::consts::OS {
        "windows" => folder("APPDATA").unwrap_or(home.join("AppData/Roaming")),
        "macos" => home.join("Library/Application Support"),
        _ => xdg_config(home),
    }
}
