//! `install --hooks`, and the command that the hook runs. checks/agents.py has the real clients run it.

use serde_json::{Value, json};

use super::{morsel, tree};
use crate::front::{run_with, shell};
use crate::support::Scratch;

const SETTINGS: &str = ".claude/settings.json";

fn command(scratch: &Scratch, file: &str) -> String {
    let settings: Value = serde_json::from_str(&scratch.read(file)).unwrap();
    settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap()
        .into()
}

#[track_caller]
fn fire(scratch: &Scratch, line: &str, event: &str) {
    assert_eq!(
        run_with(&mut shell(scratch, line), event.as_bytes()).ok(),
        ""
    );
}

/// Whether there is a `start`, which this deletes.
fn had_start(scratch: &Scratch) -> bool {
    morsel(scratch, "checkpoint --delete").code == Some(0)
}

#[test]
fn only_a_new_conversation_takes_start() {
    let scratch = Scratch::with(&[("a.txt", "a\n")]);
    morsel(&scratch, "install claude-code --hooks").ok();
    let line = command(&scratch, SETTINGS);
    for (event, takes) in [
        (r#"{"source": "startup"}"#, true),
        (r#"{"source": "clear"}"#, true),
        (r#"{"source": "new"}"#, true),
        (r#"{"event": "SessionStart"}"#, true),
        (r#"{"source": "resume"}"#, false),
        (r#"{"source": "compact"}"#, false),
        (r#"{"source": "fork"}"#, false),
        (r#"{"source": "#, false),
    ] {
        fire(&scratch, &line, event);
        assert_eq!(had_start(&scratch), takes, "{event}");
    }
    for event in [
        json!({"cwd": scratch.root}),
        json!({"workspace_roots": [scratch.root]}),
    ] {
        fire(&scratch, &format!("cd ..; {line}"), &event.to_string());
        assert!(had_start(&scratch), "{event}");
    }
}

#[test]
fn the_checkpoint_has_the_entrys_denials() {
    let scratch = Scratch::with(&[("a.txt", "a\n"), ("it's.key", "a\n")]);
    morsel(
        &scratch,
        r#"install claude-code --user --hooks --deny "it's*""#,
    )
    .ok();
    scratch.write("it's.key", "before\n");
    fire(
        &scratch,
        &command(&scratch, "../.claude/settings.json"),
        "{}",
    );
    scratch.write("it's.key", "after\n");
    scratch.write("a.txt", "after\n");
    morsel(&scratch, "discard --since start").ok();
    assert_eq!(
        [scratch.read("a.txt"), scratch.read("it's.key")],
        ["a\n", "after\n"]
    );
}

#[test]
fn it_is_silent_and_harmless_where_it_cannot_work() {
    let scratch = Scratch::folder();
    morsel(&scratch, "install claude-code --hooks").ok();
    let line = command(&scratch, SETTINGS);
    for is_home_a_repository in [false, true] {
        let before = tree(scratch.home.path());
        fire(&scratch, "morsel session-start claude-code", "{}");
        fire(
            &scratch,
            "cd ..; morsel session-start claude-code --user",
            "{}",
        );
        fire(&scratch, &format!("PATH=/nowhere; {line}"), "{}");
        assert_eq!(tree(scratch.home.path()), before, "{is_home_a_repository}");
        scratch.git(&["init", "-q", ".."]);
    }
}

#[test]
fn an_old_start_does_not_outlive_a_failure_to_take_the_new() {
    let scratch = Scratch::with(&[("a.txt", "a\n")]);
    morsel(&scratch, "checkpoint").ok();
    scratch.write(".gitattributes", "a.txt filter=broken\n");
    scratch.git(&["config", "filter.broken.clean", "false"]);
    scratch.git(&["config", "filter.broken.required", "true"]);
    scratch.write("a.txt", "changed\n");
    fire(&scratch, "morsel session-start codex", "{}");
    assert!(!had_start(&scratch));
}

#[test]
fn a_hook_that_the_user_edited_stays_and_an_old_one_is_renewed() {
    let scratch = Scratch::folder();
    let settings = |commands: &[&str]| {
        let hooks = Vec::from_iter(commands.iter().map(|command| json!({"command": command})));
        json!({"hooks": {"SessionStart": [{"hooks": hooks}]}}).to_string()
    };
    scratch.write(
        SETTINGS,
        settings(&["'/old place/morsel' session-start claude-code", "mine"]),
    );
    morsel(&scratch, "install claude-code").ok();
    assert!(command(&scratch, SETTINGS).starts_with("morsel session-start claude-code"));
    morsel(&scratch, "uninstall claude-code --hooks").ok();
    assert_eq!(scratch.read(SETTINGS), settings(&["mine"]));
    assert!(scratch.root.join(".mcp.json").exists());

    let edited = settings(&["morsel session-start claude-code && mine"]);
    scratch.write(SETTINGS, &edited);
    for line in ["install claude-code --hooks", "uninstall claude-code"] {
        assert!(morsel(&scratch, line).ok().contains("see --force"));
        assert!(command(&scratch, SETTINGS).ends_with("&& mine"));
    }
    assert_eq!(scratch.read(SETTINGS), edited);
}

#[test]
fn a_hook_that_cannot_be_had_is_said_so() {
    let scratch = Scratch::folder();
    assert!(
        morsel(&scratch, "install codex --hooks --read-only")
            .fails(2)
            .contains("`stage`")
    );
    assert!(
        morsel(&scratch, "install zed --hooks")
            .ok()
            .contains("zed has no hook")
    );
}
