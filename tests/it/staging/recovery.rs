//! Cancelled hooks, and recovery and undo in a world that has moved on.
#![cfg(unix)]

use std::fs;

use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;

const JOURNAL: &str = ".git/morsel/journal";

/// Runs a subcommand whose hooks can read morsel's process ID from `.git/pid`.
fn run_with_pid(repo: &Scratch, words: &[&str]) -> std::process::Output {
    let script = r#"echo $$ > .git/pid; exec "$0" "$@""#;
    repo.command("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_morsel")])
        .args(words)
        .output()
        .unwrap()
}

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
        run_with_pid(&repo, &["commit", "--commits", &json!(plan).to_string()])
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
            run_with_pid(&repo, &["commit", &repo.ids()[0], "-m", "m"])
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
    assert!(
        repo.text("git_stage_patch", json!({"paths": "other"}))
            .contains("has moved since")
    );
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
    for commands in moves {
        let repo = killed_plan(1);
        commands.iter().for_each(|command| _ = repo.git(command));
        let tip = repo.sha("main");
        assert!(
            repo.text("git_stage_patch", json!({"paths": "other"}))
                .contains(&tip[..10])
        );
        assert_eq!(repo.sha("main"), tip);
    }
}

#[test]
fn a_roll_back_can_be_undone() {
    let repo = killed_plan(1);
    let tip = repo.sha("main");
    assert!(
        repo.text("git_stage_patch", json!({"paths": "other"}))
            .contains(&tip[..10])
    );
    assert_eq!(repo.subjects(), ["base"]);
    repo.call("git_undo", json!({"operation": 2}));
    assert_eq!(repo.sha("main"), tip);
}

#[test]
fn a_killed_discard_discards_no_more_once_a_file_is_edited() {
    let names = ["a", "b", "c", "d"];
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
        assert!(repo.text("git_undo", json!({})).contains("left as it was"));
        names.iter().for_each(|name| {
            assert_eq!(
                repo.read(name),
                if *name == touched { "newer\n" } else { "new\n" }
            )
        });
    }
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
    assert!(
        repo.refused("git_undo", json!({"operation": 2}), "io")
            .contains("checksum")
    );
    assert_eq!(repo.json("git_undo", json!({"list": true}))["total"], 3);
    repo.call("git_undo", json!({}));
    assert_eq!(repo.read("c"), "precious\n");
}

/// The entries are what the first release wrote for staging `a` and discarding `b`.
#[test]
fn a_journal_of_version_1_opens_whole() {
    let mut repo = Scratch::repo();
    let dates = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]
        .map(|name| (name.into(), "2026-01-01T00:00:00Z".into()));
    repo.options.git_env.extend(dates);
    repo.write("a", "a\n");
    repo.write("b", "b\n");
    repo.chmod("b", 0o644);
    repo.commit("base");
    repo.write("a", "A\n");
    repo.git(&["add", "a"]);
    repo.write(
        format!("{JOURNAL}/1.op"),
        include_bytes!("../../fixtures/journal-1/1.op"),
    );
    repo.write(
        format!("{JOURNAL}/2.op"),
        include_bytes!("../../fixtures/journal-1/2.op"),
    );
    repo.call("git_undo", json!({}));
    repo.call("git_undo", json!({}));
    assert_eq!([repo.read("b"), repo.staged("a")], ["B\n", "a\n"]);
}
