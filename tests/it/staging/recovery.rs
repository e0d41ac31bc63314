//! Cancelled hooks, and recovery and undo in a world that has moved on.
#![cfg(unix)]

use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;

const JOURNAL: &str = ".git/morsel/journal";

/// Commits two patches one by one, and is killed once `made` of the commits are made.
fn killed_plan(made: usize) -> Scratch {
    let repo = edited(&[2, 12]);
    repo.write("other", "other\n");
    repo.hook(
        "post-commit",
        &format!("echo >> .git/made; [ $(wc -l < .git/made) = {made} ] && kill -9 $(cat .git/pid)"),
    );
    let plan: Vec<_> = repo.ids()[..2]
        .iter()
        .map(|id| json!({"message": id, "ids": [id]}))
        .collect();
    assert_eq!(
        repo.run_with_pid(&["commit", "--commits", &json!(plan).to_string()])
            .status
            .code(),
        None
    );
    repo
}

#[test]
fn a_cancelled_hook_gets_to_put_back_what_it_set_aside() {
    for signal in ["TERM", "INT"] {
        let repo = edited(&[2, 12]);
        let aside = "git diff > .git/aside; git checkout -- .";
        repo.hook("pre-commit", &format!("{aside}; kill -{signal} $(cat .git/pid); sleep 0.3; git ls-files --error-unmatch f && git apply .git/aside"));
        let before = repo.state();
        assert_eq!(
            repo.run_with_pid(&["commit", &repo.ids()[0], "-m", "m"])
                .status
                .code(),
            Some(1)
        );
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn no_branch_is_put_back_onto_a_collected_parent() {
    let repo = edited(&[2]);
    repo.call(
        "git_commit",
        json!({"paths": "f", "branch": "nb", "message": "m"}),
    );
    repo.call("git_undo", json!({}));
    repo.git(&["commit", "-q", "--amend", "-m", "amended"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    repo.refused("git_undo", json!({"operation": 2}), "conflict");
    repo.git(&["fsck"]);
}

#[test]
fn a_killed_commit_that_was_abandoned_stays_abandoned() {
    let repo = killed_plan(2);
    repo.git(&["reset", "-q", "--hard", "HEAD~2"]);
    repo.git(&["switch", "-qc", "elsewhere"]);
    assert_snapshot!(repo.shown("git_stage_patch", json!({"paths": "other"})), @"
    Staged 1 patch in other (operation 1).
    warning: An interrupted write (make 2 commits) had made [sha1]. main has moved since, so nothing was changed.
    ");
    assert_eq!(repo.git(&["status", "--porcelain"]), "A  other\n");
    assert_eq!(repo.sha("main"), repo.sha("elsewhere"));
}

#[test]
fn a_killed_plan_is_not_rolled_back_from_under_others() {
    let moves: [&[&[&str]]; 2] = [
        &[&["update-ref", "refs/remotes/origin/main", "main"]],
        &[
            &["switch", "-qc", "elsewhere"],
            &["worktree", "add", "-q", "../second", "main"],
        ],
    ];
    let mut replies = String::new();
    for commands in moves {
        let repo = killed_plan(1);
        commands.iter().for_each(|command| _ = repo.git(command));
        let tip = repo.sha("main");
        replies += &repo.shown("git_stage_patch", json!({"paths": "other"}));
        assert_eq!(repo.sha("main"), tip);
    }
    assert_snapshot!(replies, @"
    Staged 1 patch in other (operation 2).
    warning: An interrupted write (make 2 commits) left main at [sha1], part of the way, as operation 1. It stays there, since origin/main has it.
    Staged 1 patch in other (operation 2).
    warning: An interrupted write (make 2 commits) left main at [sha1], part of the way, as operation 1. It stays there, since another branch is checked out.
    ");
}

#[test]
fn a_roll_back_can_be_undone() {
    let repo = killed_plan(1);
    let tip = repo.sha("main");
    assert_snapshot!(repo.shown("git_stage_patch", json!({"paths": "other"})), @"
    Staged 1 patch in other (operation 3).
    warning: An interrupted write (make 2 commits) was rolled back first: main was at [sha1], and undoing operation 2 puts it there again.
    ");
    assert_eq!(repo.subjects(), ["base"]);
    repo.call("git_undo", json!({"operation": 2}));
    assert_eq!(repo.sha("main"), tip);
}

#[test]
fn a_killed_discard_discards_no_more_once_a_file_is_edited() {
    let names = ["a", "b", "c", "d"];
    let mut replies = String::new();
    for touched in ["b", "c"] {
        let repo = Scratch::with(&names.map(|name| (name, "old\n")));
        names.iter().for_each(|name| repo.write(name, "new\n"));
        repo.call("git_discard", json!({"paths": "."}));
        names[1..].iter().for_each(|name| repo.write(name, "new\n"));
        fs::rename(
            repo.root.join(JOURNAL).join("1.op"),
            repo.root.join(JOURNAL).join("1.pending"),
        )
        .unwrap();
        repo.write(touched, "newer\n");
        replies += &repo.shown("git_undo", json!({}));
        names.iter().for_each(|name| {
            assert_eq!(
                repo.read(name),
                if *name == touched { "newer\n" } else { "new\n" }
            )
        });
    }
    assert_snapshot!(replies, @"
    Undid operation 2: discard 4 patches in 4 files (operation 3).
    warning: An interrupted write (discard 4 patches in 4 files) was left as it was, since something that it concerns has changed. Undoing operation 2 takes back what it had done.
    Undid operation 1: discard 4 patches in 4 files (operation 2).
    warning: An interrupted write (discard 4 patches in 4 files) was left as it was, since something that it concerns has changed. Undoing operation 1 takes back what it had done.
    ");
}

#[test]
fn undoing_a_discard_keeps_later_edits_and_takes_paths() {
    let base = with_edits(&[]);
    let repo = Scratch::with(&["a", "b", "c"].map(|name| (name, base.as_str())));
    ["a", "b", "c"]
        .iter()
        .for_each(|name| repo.write(name, with_edits(&[2])));
    repo.call("git_discard", json!({"paths": "."}));
    repo.write("a", with_edits(&[20]));
    repo.edit("b", "line 2", "clash");
    repo.refused("git_undo", json!({}), "conflict");
    repo.refused("git_undo", json!({"paths": []}), "invalid_argument");
    repo.refused("git_undo", json!({"paths": "d"}), "not_found");
    repo.call("git_undo", json!({"paths": "c"}));
    assert_eq!(
        [repo.read("a"), repo.read("c")],
        [with_edits(&[20]), with_edits(&[2])]
    );
    repo.write("b", &base);
    repo.call("git_undo", json!({"operation": 1}));
    assert_eq!(
        ["a", "b", "c"].map(|name| repo.read(name)),
        [&[2, 20][..], &[2], &[2]].map(with_edits)
    );
    repo.refused("git_undo", json!({"operation": 1}), "conflict");
}

#[test]
fn a_damaged_entry_restores_nothing_and_spoils_no_other() {
    let repo = Scratch::with(&[("a", "a\n"), ("b", "b\n"), ("c", "c\n")]);
    for name in ["a", "b", "c"] {
        repo.write(name, "precious\n");
        repo.call("git_discard", json!({"paths": name}));
    }
    let mut entry = fs::read(repo.root.join(JOURNAL).join("2.op")).unwrap();
    let at = entry
        .windows(8)
        .position(|bytes| bytes == b"precious")
        .unwrap();
    entry[at] ^= 1;
    repo.write(format!("{JOURNAL}/2.op"), entry);
    repo.write(format!("{JOURNAL}/1.op"), "{\"ver");
    assert_snapshot!(repo.stable(&repo.refused("git_undo", json!({"operation": 2}), "io")), @"
    error (io): Operation 2 cannot be read from the journal: its checksum does not match.
    hint: To go on without it, remove its file from [home]/root/.git/morsel/journal.
    ");
    assert_eq!(repo.json("git_undo", json!({"list": true}))["total"], 3);
    repo.call("git_undo", json!({}));
    assert_eq!(repo.read("c"), "precious\n");
}
