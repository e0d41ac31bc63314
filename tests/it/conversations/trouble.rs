//! Bad input and bad luck: a hook exits 0 in silence, and what it could not record is never taken for a conversation's.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Agent, since_start, since_start_commit, status};
use crate::front::run_with;
use crate::support::Scratch;

fn event(repo: &Scratch, name: &str) -> Value {
    json!({
        "session_id": "a",
        "cwd": repo.root,
        "hook_event_name": name,
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    })
}

#[track_caller]
fn fire(repo: &Scratch, subcommand: &str, event: &[u8]) {
    let ended = run_with(repo.morsel().args([subcommand, "claude-code"]), event);
    assert_eq!(ended.ok(), "");
}

fn own_patches(agent: &Agent) -> usize {
    let listed = agent.call("git_list_patches", since_start());
    let patches = listed.json()["patches"].as_array().unwrap();
    patches
        .iter()
        .filter(|patch| patch["note"].is_null())
        .count()
}

#[test]
fn a_bad_event_is_ignored_in_silence() {
    let repo = Scratch::with(&[("f", "f\n")]);
    let changed = |field: &str, value: Value| {
        let mut event = event(&repo, "PreToolUse");
        event[field] = value;
        event.to_string().into_bytes()
    };
    for bytes in [
        b"".to_vec(),
        b"{\"session_id\": ".to_vec(),
        b"\xff\xfe".to_vec(),
        b"[1]".to_vec(),
        changed("hook_event_name", "PreToolUseV9".into()),
        changed("session_id", 7.into()),
        changed("tool_input", "text".into()),
        changed("tool_name", "Read".into()),
        changed("cwd", json!(repo.home.path())),
        changed("cwd", "/no/such\0folder".into()),
    ] {
        fire(&repo, "before-tool", &bytes);
        fire(&repo, "after-tool", &bytes);
    }
    assert!(!repo.root.join(".git/morsel/steps").exists());
    let outside = Scratch::folder();
    fire(
        &outside,
        "before-tool",
        event(&outside, "PreToolUse").to_string().as_bytes(),
    );
    assert_eq!(fs::read_dir(&outside.root).unwrap().count(), 0);
}

#[test]
fn a_step_whose_first_hook_met_a_held_lock_is_unsure() {
    let repo = Scratch::with(&[("f", "f\n")]);
    let a = Agent::new(&repo, "a");
    a.shell("true");
    repo.write("f", "a person's\n");
    let lock = fs::File::open(repo.root.join(".git/morsel/steps/lock")).unwrap();
    lock.lock().unwrap();
    fire(
        &repo,
        "before-tool",
        event(&repo, "PreToolUse").to_string().as_bytes(),
    );
    lock.unlock().unwrap();
    fire(
        &repo,
        "after-tool",
        event(&repo, "PostToolUse").to_string().as_bytes(),
    );
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @r#"
    error (invalid_argument): The selection has no changed line of yours since the checkpoint.
    Left alone: f (unsure: "make" ran). An unsure change is taken by its file's path or its ID.
    hint: git_list_patches shows what there is to select.
    "#);
}

#[test]
fn a_write_that_holds_morsels_lock_does_not_stop_a_step() {
    let repo = Scratch::with(&[("f", "f\n")]);
    repo.write(".git/morsel/lock", "");
    let lock = fs::File::open(repo.root.join(".git/morsel/lock")).unwrap();
    lock.lock().unwrap();
    let a = Agent::new(&repo, "a");
    a.write("f", "own\n");
    lock.unlock().unwrap();
    a.commit();
}

#[test]
fn where_the_git_folder_cannot_be_written_nothing_is_recorded() {
    let repo = Scratch::with(&[("f", "f\n")]);
    // A file in the folder's place stops even root.
    repo.write(".git/morsel", "");
    fire(
        &repo,
        "before-tool",
        event(&repo, "PreToolUse").to_string().as_bytes(),
    );
    repo.write("f", "changed\n");
    fire(
        &repo,
        "after-tool",
        event(&repo, "PostToolUse").to_string().as_bytes(),
    );
    assert_snapshot!(Agent::new(&repo, "a").shown("git_list_patches", since_start()), @r#"
    error (not_found): There is no checkpoint or revision "start".
    hint: There are no checkpoints; git_checkpoint takes one.
    "#);
}

#[test]
fn a_damaged_store_makes_lines_nobodys_and_a_newer_one_is_left_alone() {
    for damaged in ["state.json", "log-0"] {
        let repo = Scratch::with(&[("f", "f\n"), ("g", "g\n")]);
        let a = Agent::new(&repo, "a");
        a.write("f", "own\n");
        let file = repo.root.join(".git/morsel/steps").join(damaged);
        let length = fs::read(&file).unwrap().len();
        repo.write(&file, "\n".repeat(length));
        a.write("g", "own\n");
        a.commit();
        assert_eq!(status(&repo), " M f\n", "{damaged}");
    }
    let repo = Scratch::with(&[("f", "f\n")]);
    repo.write(".git/morsel/steps/state.json", r#"{"version": 99}"#);
    fire(
        &repo,
        "before-tool",
        event(&repo, "PreToolUse").to_string().as_bytes(),
    );
    assert_eq!(
        repo.read(".git/morsel/steps/state.json"),
        r#"{"version": 99}"#
    );
}

#[test]
fn a_huge_untracked_folder_is_recorded_by_name_and_hides_no_neighbour() {
    let repo = Scratch::with(&[("f", "f\n")]);
    let a = Agent::new(&repo, "a");
    let step = a.open_shell("npm install");
    for number in 0..2_100 {
        repo.write(format!("src/modules/{}/{number}", number % 7), "");
    }
    repo.write("src/own", "own\n");
    a.close(&step);
    assert_eq!(
        fs::read_dir(repo.root.join(".git/morsel/steps/contents"))
            .unwrap()
            .count(),
        1
    );
    // Now that it is small, its files are listed one by one, and still nobody's.
    a.shell("rm -r src/modules/[1-6]");
    assert_eq!(own_patches(&a), 1);
}

#[test]
fn the_log_is_cut_and_keeps_the_lines_that_are_still_uncommitted() {
    let repo = Scratch::with(&[("f", "f\n")]);
    let a = Agent::new(&repo, "a");
    a.write("f", "the oldest change\n");
    let folder = "a-long-name/".repeat(60);
    for round in 0..4 {
        let step = a.open_shell("build");
        for number in 0..700 {
            repo.write(format!("{folder}{round}-{number}"), "");
        }
        a.close(&step);
        // Committed files are the first to be forgotten.
        a.shell("git add a-long-name; git commit -qm built; git rm -rq a-long-name; git commit -qm gone");
    }
    let logs = fs::read_dir(repo.root.join(".git/morsel/steps"))
        .unwrap()
        .flatten();
    let logs: Vec<_> = logs
        .filter(|file| file.file_name().to_string_lossy().starts_with("log-"))
        .collect();
    assert!(logs.len() == 1 && logs[0].file_name() != "log-0");
    assert!(logs[0].metadata().unwrap().len() <= 4 << 20);
    assert_eq!(own_patches(&a), 1);
}

#[test]
fn the_agent_is_told_of_a_step_that_ran_out_of_time() {
    let repo = Scratch::with(&[("f", "f\n")]);
    let a = Agent::new(&repo, "a");
    let step = a.open_shell("git checkout f");
    // A file of the same size must be read to be compared, and so goes through the filter.
    repo.write(".git/info/attributes", "f filter=slow\n");
    repo.git(&["config", "filter.slow.clean", "exec sleep 20"]);
    repo.write("f", "g\n");
    assert_snapshot!(a.close(&step).unwrap(), @"morsel ran out of time to record that step. Its changes do not count as this conversation's, and no undo takes them back.");
}
