//! `install` over what another morsel wrote.

use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use super::{ARGS, entry, morsel};
use crate::support::Scratch;

const SKILL: &str = ".claude/skills/git-history/SKILL.md";

#[test]
fn a_skill_that_some_morsel_wrote_is_replaced_unless_edited() {
    let hash = String::from_iter(
        Sha1::digest("Other.")[..6]
            .iter()
            .map(|byte| format!("{byte:02x}")),
    );
    let stamped = format!("Other.\n\n<!-- written by morsel install, {hash} -->\n");
    let scratch = Scratch::folder();
    morsel(&scratch, "install claude-code").ok();
    let current = scratch.read(SKILL);
    for old in [stamped.as_str(), &current.clone()] {
        let (added_to, changed) = (format!("{old}Mine.\n"), format!("Mine. {old}"));
        for (text, expected) in [
            (old, current.as_str()),
            (&old.replace('\n', "\r\n"), &current.replace('\n', "\r\n")),
            (&added_to, &added_to),
            (&changed, &changed),
        ] {
            scratch.write(SKILL, text);
            morsel(&scratch, "install claude-code").ok();
            assert_eq!(scratch.read(SKILL), expected);
        }
        scratch.write(SKILL, old);
        morsel(&scratch, "uninstall claude-code").ok();
        assert!(!scratch.root.join(SKILL).exists());
    }
}

#[test]
fn an_entry_gets_every_toolset_unless_it_names_its_own() {
    let typed = |command: &str, args: Value| json!({"command": command, "args": args});
    let own_variable =
        json!({"command": "morsel", "args": ["mcp"], "env": {"MORSEL_TOOLSETS": "read"}});
    let own_flag = typed("morsel", json!(["mcp", "--toolsets=read"]));
    for (old, new) in [
        (
            typed("morsel", json!(["mcp"])),
            typed("morsel", json!(ARGS)),
        ),
        (
            typed("uvx", json!(["--from", "git-morsel", "morsel", "mcp"])),
            typed("morsel", json!(ARGS)),
        ),
        (
            typed("nice", json!(["morsel", "mcp"])),
            typed("nice", json!(["morsel", ARGS[0], ARGS[1], ARGS[2]])),
        ),
        (own_flag.clone(), own_flag),
        (own_variable.clone(), own_variable),
    ] {
        let scratch = Scratch::folder();
        scratch.write(
            ".mcp.json",
            json!({"mcpServers": {"morsel": old}}).to_string(),
        );
        morsel(&scratch, "install claude-code").ok();
        assert_eq!(entry(&scratch, ".mcp.json", "mcpServers"), new);
    }
}

#[test]
fn a_copy_of_morsel_gives_way_but_a_wrapper_stays() {
    let scratch = Scratch::folder();
    let old = scratch.root.join("morsel-0.1");
    scratch.write(
        ".mcp.json",
        json!({"mcpServers": {"morsel": {"command": old, "args": ["mcp"]}}}).to_string(),
    );
    for (content, command) in [("#!/bin/sh\n", json!(old)), ("\x7fELF", json!("morsel"))] {
        scratch.write(&old, content);
        morsel(&scratch, "install claude-code").ok();
        assert_eq!(
            entry(&scratch, ".mcp.json", "mcpServers")["command"],
            command
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn vs_codes_entry_for_all_windows_loses_the_folder_variable() {
    let (scratch, file) = (Scratch::folder(), "../.config/Code/User/mcp.json");
    let old = json!({"command": "/old/morsel", "args": ["mcp"], "env": {"MORSEL_ROOT": "${workspaceFolder}"}});
    scratch.write(file, format!("{:#}", json!({"servers": {"morsel": old}})));
    for line in ["install vscode --user", "install vscode --user --force"] {
        morsel(&scratch, line).ok();
        assert!(entry(&scratch, file, "servers")["env"].is_null(), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn from_a_runners_cache_the_entry_names_the_wheel_and_never_the_package() {
    let scratch = Scratch::folder();
    let cache = scratch.root.with_file_name("uv").join("archive-v0/x");
    std::fs::create_dir_all(cache.join("bin")).unwrap();
    // `cp`, since a file that this process has open for writing cannot be run.
    let copy = scratch
        .command("cp")
        .arg(env!("CARGO_BIN_EXE_morsel"))
        .arg(cache.join("bin"))
        .status();
    assert!(copy.unwrap().success());
    let install = || {
        crate::front::run(
            scratch
                .command(cache.join("bin/morsel"))
                .args(["install", "claude-code"]),
        )
    };
    assert!(install().fails(1).contains("uv tool install"));

    let version = env!("CARGO_PKG_VERSION");
    let record =
        format!("lib/python3.11/site-packages/git_morsel-{version}.dist-info/direct_url.json");
    scratch.write(
        cache.join(record),
        r#"{"url": "file:///w/m.whl", "archive_info": {}}"#,
    );
    assert!(
        install()
            .ok()
            .contains("uvx --from file:///w/m.whl morsel mcp")
    );
}
