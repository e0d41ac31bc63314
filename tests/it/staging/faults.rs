//! Other callers, locks, kills and a full disk.
#![cfg(unix)]

use std::thread;

use serde_json::{Value, json};

use super::{edited, with_edits};
use crate::support::{Scratch, numbered};

#[test]
fn sixteen_callers_on_one_file_all_succeed() {
    let repo = Scratch::with(&[("f", &numbered(160))]);
    repo.write("f", numbered(160).replace("0\n", "0 edited\n"));
    let ids = repo.ids();
    let callers: Vec<_> = ids
        .iter()
        .map(|id| {
            repo.morsel()
                .args(["stage", id])
                .stdout(std::process::Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    assert!(
        callers.len() == 16
            && callers
                .into_iter()
                .all(|mut caller| caller.wait().unwrap().success())
    );
    assert_eq!(repo.staged("f"), repo.read("f"));
}

#[test]
fn anothers_index_lock_is_waited_for_and_never_removed() {
    let repo = edited(&[2]);
    let lock = repo.root.join(".git/index.lock");
    repo.write(&lock, "");
    repo.refused("git_stage_patch", json!({"paths": "f"}), "locked");
    thread::scope(|scope| {
        let staging = scope.spawn(|| repo.call("git_stage_patch", json!({"paths": "f"})));
        while !staging.is_finished() && !repo.root.join(".git/morsel/journal/1.pending").exists() {
            thread::yield_now();
        }
        std::fs::remove_file(&lock).unwrap();
    });
    assert_eq!(repo.staged("f"), with_edits(&[2]));
}

/// Runs a call with a `git` that kills morsel just before its `nth` start. Gives the exit code if it ended first.
pub(super) fn killed_before_git(
    repo: &Scratch,
    nth: usize,
    tool: &str,
    arguments: &Value,
) -> Option<i32> {
    let path = std::env::var("PATH").unwrap();
    let count = repo.home.path().join("count");
    repo.write(&count, "");
    let script = format!(
        "PATH='{path}'; printf . >> {count:?}; read -r dots < {count:?}\n[ ${{#dots}} -lt {nth} ] || {{ kill -9 $PPID; exit 1; }}\nexec git \"$@\""
    );
    repo.hook("git", &script);
    let mut morsel = repo.morsel();
    morsel.env(
        "PATH",
        format!("{}:{path}", repo.root.join(".git/hooks").display()),
    );
    let output = morsel
        .args(["call", tool, &arguments.to_string()])
        .output()
        .unwrap();
    output.status.code()
}

/// Kills the call at each step in turn, from the `first`. After the next write, `observe` must give the old state or the new.
fn check_kills(
    first: usize,
    set_up: fn() -> Scratch,
    tool: &str,
    arguments: fn(&Scratch) -> Value,
) {
    let observe = |repo: &Scratch| {
        (
            repo.subjects(),
            repo.at("HEAD", "f"),
            repo.staged("f"),
            repo.read("f"),
            repo.git(&["branch", "--format=%(HEAD)%(refname) %(tree)"]),
        )
    };
    let done = set_up();
    let old = observe(&done);
    done.call(tool, arguments(&done));
    let (new, mut repo) = (observe(&done), set_up());
    for nth in first.. {
        if let Some(code) = killed_before_git(&repo, nth, tool, &arguments(&repo)) {
            assert_eq!(code, 0);
            assert!(nth > first + 7);
            break;
        }
        // Even a write that then fails puts things right first.
        repo.error("git_stage_patch", json!({"paths": "nowhere"}));
        assert!(!repo.root.join(".git/index.lock").exists());
        if observe(&repo) != old {
            assert_eq!(observe(&repo), new, "killed before git {nth}");
            repo.call("git_undo", json!({}));
            assert_eq!(observe(&repo), old, "killed before git {nth}");
            repo = set_up();
        }
    }
}

#[test]
fn a_killed_plan_of_commits_is_finished_or_rolled_back() {
    let plan = |repo: &Scratch| json!({"commits": repo.ids().iter().enumerate().map(|(n, id)| json!({"message": n, "ids": [id]})).collect::<Vec<_>>()});
    check_kills(1, || edited(&[2, 12]), "git_commit", plan);
}

#[test]
fn a_killed_absorb_is_finished_or_rolled_back() {
    let set_up = || {
        let repo = edited(&[2]);
        repo.commit("two");
        repo.edit("f", "edit 2", "mended");
        repo
    };
    check_kills(
        1,
        set_up,
        "git_absorb",
        |_| json!({"paths": "f", "base": "HEAD~"}),
    );
}

/// Before so many git processes, a write that merges has only stored objects.
const MERGING_STEPS: usize = 36;

/// On `topic`, with `lower` inside it and two edits, while `main` has moved on.
fn dirty_and_behind() -> Scratch {
    let repo = edited(&[2]);
    repo.commit("main");
    repo.git(&["switch", "-qc", "topic", "HEAD~"]);
    repo.edit("f", "line 12", "edit 12");
    repo.commit("topic");
    repo.git(&["branch", "lower"]);
    repo.write("f", with_edits(&[12, 20, 28]));
    repo
}

#[test]
fn a_killed_rebase_is_finished_or_rolled_back() {
    check_kills(
        MERGING_STEPS,
        dirty_and_behind,
        "git_rewrite",
        |_| json!({"onto": "main", "stack": true}),
    );
}

#[test]
fn a_killed_commit_that_switches_is_finished_or_rolled_back() {
    check_kills(
        MERGING_STEPS,
        dirty_and_behind,
        "git_commit",
        |repo| json!({"ids": repo.ids()[0], "message": "m", "branch": "main", "switch": true}),
    );
}

#[test]
fn a_discard_killed_between_two_files_is_finished() {
    let repo = Scratch::with(&[("a", "a\n"), ("b", "b\n")]);
    ["a", "b"]
        .iter()
        .for_each(|path| repo.write(path, "edited\n"));
    let before = repo.state();
    repo.call("git_discard", json!({"paths": "."}));
    repo.write("b", "edited\n");
    repo.write(".morsel-7c41e09b5d.tmp", "b");
    std::fs::rename(
        repo.root.join(".git/morsel/journal/1.op"),
        repo.root.join(".git/morsel/journal/1.pending"),
    )
    .unwrap();
    assert!(
        repo.text("git_undo", json!({}))
            .contains("was finished first")
    );
    assert_eq!(repo.state(), before);
}

#[test]
fn a_disk_that_takes_no_more_loses_nothing() {
    let repo = Scratch::with(&[("f", &numbered(5000))]);
    repo.edit("f", "line 2", "edited");
    repo.edit("f", "line 20", "edited");
    let (before, ids) = (repo.state(), repo.ids());
    for words in [
        &["stage", &ids[0]][..],
        &["discard", &ids[0]],
        &["commit", &ids[0], "-m", "m"],
    ] {
        let mut limited = repo.command("sh");
        limited.args([
            "-c",
            r#"trap '' XFSZ; ulimit -f 8; exec "$@""#,
            "sh",
            env!("CARGO_BIN_EXE_morsel"),
        ]);
        assert_eq!(limited.args(words).output().unwrap().status.code(), Some(1));
        assert_eq!(repo.state(), before);
    }
    repo.check_staging_everything();
}

#[test]
fn a_write_from_a_hook_does_not_wait_for_its_own_parent() {
    let repo = edited(&[2]);
    repo.hook(
        "pre-commit",
        &format!("{:?} stage f", env!("CARGO_BIN_EXE_morsel")),
    );
    assert!(
        repo.refused(
            "git_commit",
            json!({"paths": "f", "message": "m"}),
            "hook_failed"
        )
        .contains("in a hook")
    );
}

#[test]
fn a_held_branch_is_locked() {
    let repo = edited(&[2]);
    repo.write(".git/refs/heads/main.lock", "");
    repo.refused(
        "git_commit",
        json!({"paths": "f", "message": "m"}),
        "locked",
    );
}

#[test]
fn a_commit_that_is_told_to_stop_during_a_hook_is_not_made() {
    let repo = edited(&[2]);
    // The hook goes on only once git has been ended.
    repo.hook(
        "pre-commit",
        "kill $(cat .git/morsel-pid); while kill -0 $PPID; do sleep 0.01; done",
    );
    let (before, script) = (
        repo.state(),
        r#"echo $$ > .git/morsel-pid; exec "$0" commit f -m m"#,
    );
    let output = repo
        .command("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_morsel")])
        .output()
        .unwrap();
    assert_eq!((output.status.code(), repo.state()), (Some(1), before));
}

#[test]
fn a_signal_to_the_whole_group_lets_a_hook_put_edits_back() {
    use std::os::unix::process::CommandExt;
    let repo = edited(&[2, 12]);
    let stop = "kill -TERM -$(cat .git/morsel-pid); kill -TERM $(cat .git/morsel-pid); while kill -0 $PPID; do sleep 0.01; done";
    repo.hook(
        "pre-commit",
        &format!("cp f .git/kept; git checkout -q -- f; {stop}; cp .git/kept f"),
    );
    let (before, script) = (
        repo.state(),
        r#"echo $$ > .git/morsel-pid; exec "$0" commit "$1" -m m"#,
    );
    let output = repo
        .command("sh")
        .process_group(0)
        .args(["-c", script, env!("CARGO_BIN_EXE_morsel"), &repo.ids()[0]])
        .output()
        .unwrap();
    assert_eq!((output.status.code(), repo.state()), (Some(1), before));
}

#[test]
fn a_commit_is_taken_off_a_branch_that_was_checked_out_meanwhile() {
    let repo = edited(&[2]);
    repo.hook(
        "pre-commit",
        "git branch other; git symbolic-ref HEAD refs/heads/other",
    );
    assert_eq!(
        repo.error("git_commit", json!({"paths": "f", "message": "m"}))
            .kind()
            .as_str(),
        "conflict"
    );
    assert_eq!(repo.sha("other"), repo.sha("main"));
}

#[test]
fn a_clean_filter_whose_output_varies_is_named_after_a_few_tries() {
    let repo = edited(&[2]);
    repo.write(".git/info/attributes", "f filter=stamp\n");
    let clean = "cat; echo >> .git/runs; wc -l < .git/runs";
    repo.git(&["config", "filter.stamp.clean", clean]);
    let error = repo.refused("git_discard", json!({"paths": "f"}), "conflict");
    assert!(error.contains("clean filter of f"), "{error}");
    assert!(repo.read(".git/runs").len() < 30);
}
