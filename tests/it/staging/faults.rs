//! Other callers, locks, signals, and a limit on the size of files.
#![cfg(unix)]

use std::thread;

use insta::assert_snapshot;
use serde_json::json;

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
    assert_snapshot!(repo.stable(&repo.text("git_undo", json!({}))), @"
    Undid operation 1: discard 2 patches in 2 files (operation 2).
    warning: An interrupted write (discard 2 patches in 2 files) was finished first, as operation 1.
    ");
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
    assert_snapshot!(repo.stable(&repo.refused(
            "git_commit",
            json!({"paths": "f", "message": "m"}),
            "hook_failed"
        )), @"
    error (hook_failed): The pre-commit hook refused.
    error (locked): This runs in a hook of another morsel write, which holds the lock.
    > hint: Use plain git in the hook.
    hint: Mend what it names, then call again.
    ");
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
    assert_snapshot!(error, @"
    error (conflict): The clean filter of f gives another result each time it runs.
    hint: Nothing was changed. Use git for this file, or make its filter repeatable.
    ");
    assert!(repo.read(".git/runs").len() < 30);
}
