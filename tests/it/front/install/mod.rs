//! `morsel install` and `uninstall`.

mod hooks;
mod instructions;
mod round_trip;
mod sharing;
mod upgrades;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::client::Client;
use super::{Ran, run, shell};
use crate::support::Scratch;

const ARGS: [&str; 3] = ["mcp", "--toolsets", "read,review,stage,history"];

/// Each client with its project file (if any), its user file on Linux, and the key that holds its servers.
const CLIENTS: [(&str, &str, &str, &str); 11] = [
    ("claude-code", ".mcp.json", ".claude.json", "mcpServers"),
    (
        "codex",
        ".codex/config.toml",
        ".codex/config.toml",
        "mcp_servers",
    ),
    (
        "cursor",
        ".cursor/mcp.json",
        ".cursor/mcp.json",
        "mcpServers",
    ),
    (
        "gemini",
        ".gemini/settings.json",
        ".gemini/settings.json",
        "mcpServers",
    ),
    (
        "opencode",
        "opencode.json",
        ".config/opencode/opencode.json",
        "mcp",
    ),
    (
        "vscode",
        ".vscode/mcp.json",
        ".config/Code/User/mcp.json",
        "servers",
    ),
    (
        "copilot",
        ".mcp.json",
        ".copilot/mcp-config.json",
        "mcpServers",
    ),
    (
        "goose",
        ".agents/plugins/morsel/.mcp.json",
        ".agents/plugins/morsel/.mcp.json",
        "mcpServers",
    ),
    ("kilo", "kilo.json", ".config/kilo/kilo.json", "mcp"),
    (
        "zed",
        ".zed/settings.json",
        ".config/zed/settings.json",
        "context_servers",
    ),
    (
        "cline",
        "",
        ".cline/data/settings/cline_mcp_settings.json",
        "mcpServers",
    ),
];

fn morsel(scratch: &Scratch, line: &str) -> Ran {
    let mut command = shell(scratch, &format!("morsel {line}"));
    for name in [
        "CLINE_DATA_DIR",
        "CLINE_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
        "GEMINI_CLI_HOME",
        "GOOSE_PATH_ROOT",
    ] {
        command.env_remove(name);
    }
    run(&mut command)
}

/// Every file and folder below `folder`.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    walk.map(|entry| entry.unwrap().into_path())
        .map(|path| (path.clone(), std::fs::read(path).ok()))
        .collect()
}

fn gemini_variables() -> Value {
    json!({
        "SSH_AUTH_SOCK": "${SSH_AUTH_SOCK}",
        "MORSEL_GIT_AUTHOR_NAME": "${GIT_AUTHOR_NAME}",
        "MORSEL_GIT_AUTHOR_EMAIL": "${GIT_AUTHOR_EMAIL}",
    })
}

fn entry(scratch: &Scratch, file: &str, section: &str) -> Value {
    let text = scratch.read(file);
    if !file.ends_with(".toml") {
        return serde_json::from_str::<Value>(&text).unwrap()[section]["morsel"].clone();
    }
    let entry = &text.parse::<toml_edit::DocumentMut>().unwrap()[section]["morsel"];
    let arguments: Vec<_> = entry["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str())
        .collect();
    json!({"command": entry["command"].as_str(), "args": arguments})
}

#[test]
fn each_project_file_is_as_its_client_documents_it() {
    let scratch = Scratch::folder();
    let plain = json!({"command": "morsel", "args": ARGS});
    let typed = json!({"type": "stdio", "command": "morsel", "args": ARGS});
    let editor = json!({"type": "stdio", "command": "morsel", "args": ARGS, "env": {"MORSEL_ROOT": "${workspaceFolder}"}});
    let gemini = json!({"command": "morsel", "args": ARGS, "env": gemini_variables()});
    let copilot = json!({"type": "stdio", "command": "morsel", "args": ARGS, "tools": ["*"]});
    let local = json!({"type": "local", "command": ["morsel", ARGS[0], ARGS[1], ARGS[2]]});
    for ((client, file, _, section), expected) in CLIENTS.iter().zip([
        &typed, &plain, &editor, &gemini, &local, &editor, &copilot, &plain, &local, &plain,
    ]) {
        morsel(&scratch, &format!("install {client}")).ok();
        assert_eq!(&entry(&scratch, file, section), expected, "{client}");
    }
    for skill in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/skills"))
        .unwrap()
        .map(Result::unwrap)
    {
        for folder in [".claude/skills", ".agents/skills"] {
            let installed =
                scratch.read(Path::new(folder).join(skill.file_name()).join("SKILL.md"));
            assert!(installed.starts_with(&scratch.read(skill.path().join("SKILL.md"))));
            assert!(installed.starts_with(&format!(
                "---\nname: {}\ndescription: ",
                skill.file_name().display()
            )));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_starts_from_each_file_and_uninstall_leaves_no_trace() {
    for (client, project_file, user_file, section) in CLIENTS {
        for (flag, file) in [
            ("", project_file.to_owned()),
            ("--user", format!("../{user_file}")),
        ] {
            let scratch = Scratch::folder();
            if file.is_empty() {
                assert!(
                    morsel(&scratch, &format!("install {client}"))
                        .fails(2)
                        .contains("add --user")
                );
                continue;
            }
            let flag = if client == "cline" {
                assert!(
                    morsel(&scratch, "install cline --user")
                        .fails(2)
                        .contains("--root DIR")
                );
                "--user --root ."
            } else {
                flag
            };
            scratch.write("a.txt", "in the project\n");
            let before = tree(scratch.home.path());
            assert!(
                morsel(
                    &scratch,
                    &format!("install {client} {flag} --instructions --hooks --dry-run")
                )
                .ok()
                .contains("created")
            );
            assert_eq!(tree(scratch.home.path()), before);

            morsel(
                &scratch,
                &format!("install {client} {flag} --instructions --hooks --toolsets read,stage"),
            )
            .ok();
            let installed = tree(scratch.home.path());
            let again = morsel(
                &scratch,
                &format!("install {client} {} --json", flag.replace("--root .", "")),
            )
            .json();
            assert!(
                again["files"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|file| file["action"] == "unchanged"),
                "{again}"
            );
            assert_eq!(tree(scratch.home.path()), installed);

            let entry = entry(&scratch, &file, section);
            let words = [&entry["command"], &entry["args"]]
                .map(|field| field.as_array().cloned().unwrap_or(vec![field.clone()]));
            let mut command = shell(&scratch, r#"exec "$0" "$@""#);
            command.args(words.iter().flatten().filter_map(Value::as_str));
            for (name, value) in entry["env"].as_object().into_iter().flatten() {
                if name != "MORSEL_ROOT" {
                    continue;
                }
                let value = value
                    .as_str()
                    .unwrap()
                    .replace("${workspaceFolder}", scratch.root.to_str().unwrap());
                command.env(name, value).current_dir(scratch.home.path());
            }
            let mut server = Client::new(&mut command);
            assert!(
                server
                    .text("read_file", json!({"path": "a.txt"}))
                    .contains("in the project"),
                "{client} {flag}"
            );
            assert!(!server.names("tools").contains(&"git_diff_file".into()));

            morsel(&scratch, &format!("uninstall {client} {flag}")).ok();
            assert_eq!(tree(scratch.home.path()), before, "{client} {flag}");
        }
    }
}

#[test]
fn an_inline_table_of_servers_gets_the_entry_too() {
    let scratch = Scratch::folder();
    scratch.write(
        ".codex/config.toml",
        "mcp_servers = { other = { command = 'x' } }\n",
    );
    morsel(&scratch, "install codex").ok();
    assert_eq!(
        entry(&scratch, ".codex/config.toml", "mcp_servers"),
        json!({"command": "morsel", "args": ARGS})
    );
    assert!(
        scratch
            .read(".codex/config.toml")
            .contains("other = { command = 'x' }")
    );
}

#[test]
fn a_file_that_cannot_be_edited_is_left_alone() {
    let json: [&[u8]; 6] = [
        b"{\"a\": ",
        b"[]",
        b"{a: 1}",
        b"{\"mcpServers\": []}",
        b"{\"mcpServers\": {}, \"mcpServers\": {}}",
        b"\xff\xfe{\0}\0",
    ];
    let toml: [&[u8]; 2] = [b"key = secret", b"mcp_servers = 1"];
    let cases = json
        .map(|text| ("claude-code", ".mcp.json", text))
        .into_iter();
    for (client, file, text) in cases.chain(toml.map(|text| ("codex", ".codex/config.toml", text)))
    {
        let scratch = Scratch::folder();
        scratch.write(file, text);
        let before = tree(&scratch.root);
        for verb in ["install --force", "uninstall"] {
            let error = morsel(&scratch, &format!("{verb} {client}")).fails(1);
            assert!(error.contains(file) && !error.contains("secret"), "{error}");
        }
        assert_eq!(tree(&scratch.root), before);
    }
}

#[test]
fn what_the_user_changed_stays_unless_forced() {
    let scratch = Scratch::folder();
    let skill = ".claude/skills/git-reading/SKILL.md";
    let own = json!({"command": "/old/morsel", "args": ["mcp", "--read-only"], "env": {"A": "b"}});
    scratch.write(
        ".mcp.json",
        json!({"mcpServers": {"morsel": own}}).to_string(),
    );
    scratch.write(skill, "mine\n");
    assert!(
        morsel(&scratch, "install claude-code")
            .ok()
            .contains("kept")
    );
    let moved = json!({"command": "morsel", "args": ["mcp", "--read-only", ARGS[1], ARGS[2]], "env": {"A": "b"}});
    assert_eq!(entry(&scratch, ".mcp.json", "mcpServers"), moved);
    morsel(&scratch, "uninstall claude-code").ok();
    assert_eq!(scratch.read(skill), "mine\n");

    scratch.write(
        ".mcp.json",
        r#"{"mcpServers": {"morsel": {"type": "http", "url": "http://localhost:1/mcp"}}}"#,
    );
    assert!(
        morsel(&scratch, "install claude-code")
            .fails(1)
            .starts_with("error (conflict)")
    );
    morsel(&scratch, "install claude-code --force").ok();
    assert_eq!(
        entry(&scratch, ".mcp.json", "mcpServers"),
        json!({"type": "stdio", "command": "morsel", "args": ARGS})
    );
    assert_ne!(scratch.read(skill), "mine\n");
}

#[cfg(unix)]
#[test]
fn links_and_modes_stay_but_a_project_cannot_lead_outside() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::folder();
    let (real, link) = (
        scratch.root.with_file_name("dotfile"),
        scratch.root.with_file_name(".claude.json"),
    );
    scratch.write(&real, "{}\n");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&real, scratch.root.join(".mcp.json")).unwrap();
    assert!(
        morsel(&scratch, "install claude-code")
            .fails(1)
            .starts_with("error (outside_root)")
    );
    assert_eq!(scratch.read(&real), "{}\n");

    symlink(&real, &link).unwrap();
    morsel(&scratch, "install claude-code --user").ok();
    assert!(link.is_symlink() && scratch.read(&real).contains(env!("CARGO_BIN_EXE_morsel")));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    morsel(&scratch, "uninstall claude-code --user").ok();
    assert_eq!(scratch.read(&link), "{}\n");
}

#[test]
fn clients_that_clear_the_environment_pass_on_what_git_needs() {
    let scratch = Scratch::repo();
    let entry = json!({"command": "morsel", "args": ARGS, "env": {"OWN": "1"}});
    scratch.write(
        ".gemini/settings.json",
        json!({"mcpServers": {"morsel": entry}}).to_string(),
    );
    ["codex", "gemini"]
        .iter()
        .for_each(|client| _ = morsel(&scratch, &format!("install {client}")).ok());
    let codex = scratch.read(".codex/config.toml");
    assert!(
        ["env_vars", "XDG_CONFIG_HOME", "SSH_AUTH_SOCK"]
            .iter()
            .all(|word| codex.contains(word))
    );
    let gemini: Value = serde_json::from_str(&scratch.read(".gemini/settings.json")).unwrap();
    let mut variables = gemini_variables();
    variables["OWN"] = "1".into();
    assert_eq!(gemini["mcpServers"]["morsel"]["env"], variables);

    // Gemini CLI makes a variable that is not set empty.
    let mut server = scratch.morsel();
    server
        .arg("mcp")
        .env("MORSEL_GIT_AUTHOR_NAME", "Passed")
        .env("MORSEL_GIT_AUTHOR_EMAIL", "");
    scratch.write("a.txt", "a\n");
    Client::new(&mut server).text("git_commit", json!({"paths": "a.txt", "message": "m"}));
    assert_eq!(
        scratch.git(&["log", "--format=%an %ae"]),
        "Passed author@example.com\n"
    );
}

#[test]
fn a_users_files_follow_the_clients_variable() {
    let cases = [
        (
            "claude-code",
            "CLAUDE_CONFIG_DIR",
            ".claude.json skills CLAUDE.md settings.json",
        ),
        ("cline", "CLINE_DIR", "data/settings"),
        ("codex", "CODEX_HOME", "config.toml AGENTS.md hooks.json"),
        (
            "copilot",
            "COPILOT_HOME",
            "mcp-config.json copilot-instructions.md hooks",
        ),
        (
            "gemini",
            "GEMINI_CLI_HOME",
            ".gemini/settings.json .gemini/GEMINI.md .agents/skills",
        ),
    ];
    for (client, variable, files) in cases {
        let mut scratch = Scratch::folder();
        let folder = scratch.root.with_file_name("elsewhere");
        scratch
            .options
            .git_env
            .push((variable.into(), folder.clone().into()));
        super::morsel(
            &scratch,
            &[
                "install",
                client,
                "--user",
                "--root=.",
                "--instructions",
                "--hooks",
            ],
        )
        .ok();
        assert!(
            files.split(' ').all(|file| folder.join(file).exists()),
            "{client}"
        );
    }
}

#[test]
fn the_plugin_and_the_extension_are_this_version_with_every_toolset() {
    for file in ["plugin/.claude-plugin/plugin.json", "gemini-extension.json"] {
        let text = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
        let manifest: Value = serde_json::from_slice(&text).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"), "{file}");
        assert_eq!(
            manifest["mcpServers"]["morsel"]["args"],
            json!(ARGS),
            "{file}"
        );
    }
}
