//! The events of each client, through the commands that `install --hooks` writes.

use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use super::{committed, status};
use crate::front::{run_with, shell};
use crate::support::Scratch;

/// A client as its own documentation describes its hooks.
pub struct FakeClient<'a> {
    pub repo: &'a Scratch,
    pub name: &'static str,
    pub session: &'static str,
}

pub const CLIENTS: [&str; 3] = ["claude-code", "codex", "gemini"];

impl FakeClient<'_> {
    fn settings(&self) -> Value {
        let file = match self.name {
            "claude-code" => ".claude/settings.json",
            "codex" => ".codex/hooks.json",
            _ => ".gemini/settings.json",
        };
        serde_json::from_str(&self.repo.read(self.repo.home.path().join(file))).unwrap()
    }

    /// Runs the installed hooks that match, and gives what they print.
    fn fire(&self, name: &str, tool: &str, input: &Value) -> String {
        let mut event = json!({
            "session_id": self.session,
            "transcript_path": "/nowhere",
            "cwd": self.repo.root,
            "hook_event_name": name,
            "tool_name": tool,
            "tool_input": input,
        });
        if self.name != "gemini" {
            event["tool_use_id"] = format!("use-{input}").into();
        }
        let mut printed = String::new();
        for group in self.settings()["hooks"][name].as_array().unwrap() {
            if Regex::new(group["matcher"].as_str().unwrap())
                .unwrap()
                .is_match(tool)
            {
                let mut hook = shell(self.repo, group["hooks"][0]["command"].as_str().unwrap());
                printed += &run_with(&mut hook, event.to_string().as_bytes()).ok();
            }
        }
        printed
    }

    /// `work` does what the tool does, and says whether it succeeded. Gives what the second hook prints.
    fn use_tool(&self, tool: &str, input: &Value, work: impl FnOnce() -> bool) -> String {
        let before = if self.name == "gemini" {
            "BeforeTool"
        } else {
            "PreToolUse"
        };
        assert_eq!(self.fire(before, tool, input), "");
        let after = match (self.name, work()) {
            ("gemini", _) => "AfterTool",
            ("claude-code", false) => "PostToolUseFailure",
            _ => "PostToolUse",
        };
        self.fire(after, tool, input)
    }

    pub fn shell(&self, command: &str) -> String {
        let tool = if self.name == "gemini" {
            "run_shell_command"
        } else {
            "Bash"
        };
        self.use_tool(tool, &json!({"command": command}), || {
            shell(self.repo, command).output().unwrap().status.success()
        })
    }

    fn write(&self, path: &str, content: &str) {
        let absolute = self.repo.root.join(path);
        let patch = format!("*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch\n");
        let (tool, input) = match self.name {
            "claude-code" => ("Write", json!({"file_path": absolute, "content": content})),
            "codex" => ("apply_patch", json!({"command": patch})),
            _ => ("write_file", json!({"file_path": path, "content": content})),
        };
        let printed = self.use_tool(tool, &input, || {
            self.repo.write(path, content);
            true
        });
        assert_eq!(printed, "");
    }
}

pub fn installed(client: &str, files: &[(&str, &str)]) -> Scratch {
    let repo = Scratch::with(files);
    repo.run(&["install", client, "--user", "--hooks"]);
    repo
}

#[test]
fn two_conversations_of_each_client_commit_their_own_lines_from_the_shell() {
    for name in CLIENTS {
        let repo = installed(name, &[("f", "one\ntwo\n")]);
        let [a, b] = ["a", "b"].map(|session| FakeClient {
            repo: &repo,
            name,
            session,
        });
        a.write("f", "ONE\ntwo\n");
        b.write("f", "ONE\nTWO\n");
        assert_eq!(a.shell("echo three >> f; false"), "");
        assert_eq!(a.shell("morsel commit --since start -m a"), "");
        assert_eq!(committed(&repo, "f"), "ONE\ntwo\nthree\n", "{name}");
        assert_eq!(b.shell("morsel commit --since start -m b"), "");
        assert_eq!(status(&repo), "", "{name}");
    }
}

#[test]
fn the_hook_on_an_mcp_call_tells_the_server_whose_it_is() {
    let tools = [
        ("claude-code", "mcp__morsel__git_commit"),
        ("claude-code", "mcp__plugin_morsel_morsel__git_commit"),
        ("codex", "mcp__morsel__git_commit"),
        ("gemini", "mcp_morsel_git_commit"),
    ];
    for (name, tool) in tools {
        let repo = installed(name, &[("f", "f\n")]);
        let [a, b] = ["a", "b"].map(|session| FakeClient {
            repo: &repo,
            name,
            session,
        });
        a.write("by-a", "a\n");
        b.write("by-b", "b\n");
        // The server outlived a `/clear`, so its variable names the other conversation.
        let server = repo.toolbox().called_by(morsel::Caller {
            named: None,
            inherited: Some("b".into()),
            via: morsel::Via::Mcp,
        });
        let arguments = super::since_start_commit();
        a.use_tool(tool, &arguments, || {
            server.call("git_commit", arguments.clone()).is_ok()
        });
        assert_eq!(status(&repo), "?? by-b\n", "{tool}");
    }
}

#[test]
fn the_hooks_never_store_what_the_servers_entry_denies() {
    let repo = Scratch::with(&[("f", "f\n")]);
    repo.run(&[
        "install", "codex", "--user", "--hooks", "--deny", "*.secret",
    ]);
    let client = FakeClient {
        repo: &repo,
        name: "codex",
        session: "a",
    };
    client.shell("printf hunter%s 2 | tee a.secret .env; printf harm%s less > plain");
    let holds = |text: &str| {
        let grep = repo
            .command("grep")
            .args(["-rq", text, ".git/morsel"])
            .status();
        grep.unwrap().success()
    };
    assert!(holds("harmless") && !holds("hunter2"));
    let readable = repo
        .command("find")
        .args([".git/morsel/steps", "-perm", "/077"])
        .output();
    assert_eq!(String::from_utf8_lossy(&readable.unwrap().stdout), "");
}

#[test]
fn the_plugin_and_the_extension_have_the_hooks_that_install_writes() {
    for (client, bundled, settings) in [
        (
            "claude-code",
            "plugin/hooks/hooks.json",
            ".claude/settings.json",
        ),
        ("gemini", "hooks/hooks.json", ".gemini/settings.json"),
    ] {
        let repo = Scratch::folder();
        shell(&repo, &format!("morsel install {client} --hooks"))
            .output()
            .unwrap();
        let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap()["hooks"].take();
        let bundled = repo.read(Path::new(env!("CARGO_MANIFEST_DIR")).join(bundled));
        assert_eq!(parse(bundled), parse(repo.read(settings)), "{client}");
    }
}
