//! Checkpoints, and `since` in diffs, listings and writes.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;
use crate::support::seeds;

fn checkpoint(repo: &Scratch) -> String {
    let before = repo.state() + &repo.git(&["count-objects", "-v"]);
    let text = repo.text("git_checkpoint", json!({}));
    assert_eq!(repo.state() + &repo.git(&["count-objects", "-v"]), before);
    text
}

#[test]
fn since_a_revision_is_the_net_diff_from_the_merge_base() {
    let repo = edited(&[]);
    let base = repo.sha("HEAD");
    repo.git(&["branch", "topic"]);
    repo.write("elsewhere", "x\n");
    repo.commit("main moves on");
    repo.git(&["switch", "-q", "topic"]);
    repo.write("f", with_edits(&[2, 12]));
    repo.commit("two");
    repo.write("f", with_edits(&[2, 22]));
    repo.write("new", "new\n");
    let objects = repo.git(&["count-objects"]);
    let diff = repo.json("git_diff_file", json!({"since": "main"}));
    assert_eq!(
        repo.json("git_diff", json!({"since": "main"}))["total_files"],
        2
    );
    assert_eq!(repo.git(&["count-objects"]), objects);
    repo.git(&["add", "-A"]);
    assert_eq!(diff["diff"], repo.git(&["diff", "--cached", &base]));
    repo.refused(
        "git_commit",
        json!({"since": "main", "message": "m"}),
        "invalid_argument",
    );
    repo.git(&["checkout", "-q", "--orphan", "apart"]);
    repo.commit("apart");
    assert_snapshot!(repo.stable(&repo.refused("git_diff", json!({"since": "main"}), "not_found")), @"
    error (not_found): main and HEAD have no merge base.
    hint: Compare the commits with A..B. In a shallow clone, fetch more history.
    ");
}

#[test]
fn later_lines_are_committed_or_discarded_and_earlier_ones_stay() {
    for seed in seeds(6) {
        let mut rng = Rng::with_seed(seed);
        let mut lines: Vec<_> = (1..=9).collect();
        rng.shuffle(&mut lines);
        let (earlier, later) = (&lines[..3], &lines[3..6]);
        let repo = edited(earlier);
        repo.write("theirs", "untracked\n");
        checkpoint(&repo);
        repo.write("f", with_edits(&lines[..6]));
        repo.write("mine", "new\n");
        repo.call("git_discard", json!({"since": "start"}));
        assert_eq!(
            (repo.read("f"), repo.git(&["status", "--porcelain"])),
            (with_edits(earlier), " M f\n?? theirs\n".into())
        );
        repo.call("git_undo", json!({}));
        match seed % 3 {
            0 => _ = repo.git(&["add", "-A"]),
            1 => _ = repo.call("git_commit", json!({"since": "start", "ids": repo.ids_of(json!({"since": "start"}))[0], "message": "part"})),
            _ => {}
        }
        assert!(
            repo.text("git_commit", json!({"since": "start", "message": "mine"}))
                .contains("mine)")
        );
        assert_eq!(
            (repo.at("HEAD", "f"), repo.read("f")),
            (with_edits(later), with_edits(&lines[..6])),
            "seed {seed}"
        );
        assert_eq!(repo.git(&["ls-tree", "--name-only", "HEAD"]), "f\nmine\n");
    }
}

#[test]
fn a_line_changed_before_and_after_is_no_part_of_a_commit_and_a_discard_restores_it() {
    let repo = edited(&[2]);
    checkpoint(&repo);
    repo.edit("f", "edit 2", "again");
    assert_snapshot!(repo.shown("git_commit", json!({"since": "start", "message": "m"})), @"
    error (conflict): f:2 (6d016f2c748f) was changed both before and after the checkpoint.
    hint: Its changes cannot be told apart. Select the others by `ids` or `paths`, and this one without `since`.
    ");
    repo.call("git_discard", json!({"since": "start"}));
    assert_eq!(repo.read("f"), with_edits(&[2]));
}

#[test]
fn what_a_checkpoint_left_out_is_never_selected() {
    let repo = edited(&[]);
    repo.write(".git/info/exclude", "local/\n");
    repo.write("local/notes", "private\n");
    repo.write(".env", "KEY=1\n");
    assert!(checkpoint(&repo).contains(".env"));
    repo.write(".git/info/exclude", "");
    repo.write(".env", "KEY=2\n");
    repo.write("mine", "new\n");
    assert_eq!(
        repo.json("git_diff", json!({"since": "start"}))["total_files"],
        1
    );
    assert_eq!(
        repo.json("git_discard", json!({"since": "start"}))["files"],
        json!(["mine"])
    );
}

#[test]
fn a_checkpoint_outlives_gc_and_undo_and_is_named_clearly() {
    let repo = edited(&[2]);
    repo.write("g", "committed\n");
    repo.call("git_commit", json!({"paths": "g", "message": "g"}));
    checkpoint(&repo);
    assert!(checkpoint(&repo).starts_with("Replaced"));
    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    let diff = repo.text("git_diff_file", json!({"since": "start"}));
    assert!(
        diff.contains("-committed") && diff.contains("-edit 2"),
        "{diff}"
    );
    assert_eq!(repo.json("git_undo", json!({"list": true}))["total"], 2);
    assert_snapshot!(repo.stable(&repo.refused("git_diff", json!({"since": "begin"}), "not_found")), @r#"
    error (not_found): There is no checkpoint or revision "begin".
    hint: The checkpoints are start.
    "#);
    repo.git(&["branch", "start"]);
    assert_snapshot!(repo.stable(&repo.refused("git_diff", json!({"since": "start"}), "invalid_argument")), @r#"
    error (invalid_argument): "start" is both a checkpoint and a revision.
    hint: Write checkpoint:start for the one, or start^0 for the other.
    "#);
    repo.call("git_diff", json!({"since": "checkpoint:start"}));
    repo.call("git_checkpoint", json!({"delete": true}));
    assert_eq!(
        repo.json("git_checkpoint", json!({"list": true}))["checkpoints"],
        json!([])
    );
}

#[test]
fn a_rename_does_not_make_earlier_work_later() {
    let repo = edited(&[5]);
    repo.write("notes", "mine\n");
    repo.call("git_checkpoint", json!({}));
    repo.git(&["mv", "f", "g"]);
    repo.edit("g", "line 20", "edit 20");
    repo.call("git_discard", json!({"since": "start"}));
    assert_eq!(repo.read("g"), with_edits(&[5]));
    std::fs::rename(repo.root.join("notes"), repo.root.join("moved")).unwrap();
    repo.call("git_discard", json!({"since": "start"}));
    assert_eq!(repo.read("notes"), "mine\n");
    assert!(!repo.root.join("moved").exists());
}

#[test]
fn a_checkpoint_outlives_the_remote_branch_that_it_was_taken_on() {
    let repo = edited(&[]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("new", "pushed\n");
    repo.commit("pushed");
    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    repo.call("git_checkpoint", json!({}));
    for line in [
        "switch -q main",
        "branch -qD topic",
        "branch -qrD origin/topic",
        "reflog expire --expire=now --all",
        "gc -q --prune=now",
    ] {
        repo.git(&line.split(' ').collect::<Vec<_>>());
    }
    assert_snapshot!(repo.stable(&repo.text("git_diff_file", json!({"since": "start"}))), @"
    diff --git a/new b/new
    deleted file mode 100644
    index 89e64b8..0000000
    --- a/new
    +++ /dev/null
    @@ -1 +0,0 @@
    -pushed
    By time, as no hooks record this conversation: anyone's edits since the start count. HEAD has moved since, so this includes what was committed, pulled or switched to. Compared: checkpoint start → work tree.
    ");
}

#[test]
fn a_file_that_was_made_and_staged_since_is_all_later() {
    let repo = edited(&[]);
    repo.call("git_checkpoint", json!({}));
    repo.write("new", "one\ntwo\n");
    repo.git(&["add", "new"]);
    repo.write("new", "one\nthree\n");
    repo.call("git_discard", json!({"since": "start"}));
    assert_eq!(repo.read("new"), "one\ntwo\n");
}

#[test]
fn an_empty_since_on_the_command_line_widens_no_write() {
    let repo = edited(&[2]);
    let ended = repo
        .morsel()
        .args(["discard", "--since", "", "f"])
        .output()
        .unwrap();
    assert_eq!(ended.status.code(), Some(2));
    assert_eq!(repo.read("f"), with_edits(&[2]));
}

#[test]
fn a_checkpoint_that_cannot_be_read_is_counted_and_keeps_its_objects() {
    let repo = edited(&[2]);
    checkpoint(&repo);
    let entries = std::fs::read_dir(repo.root.join(".git/morsel/checkpoints")).unwrap();
    let stored = entries
        .map(|entry| entry.unwrap().path())
        .find(|path| path.is_file())
        .unwrap();
    let bytes = std::fs::read(&stored).unwrap();
    repo.write(&stored, r#"{"version": 99}"#);
    repo.write("f", with_edits(&[2, 12]));
    repo.call("git_checkpoint", json!({"name": "later"}));
    assert!(
        repo.text("git_checkpoint", json!({"list": true}))
            .contains("1 more cannot be read")
    );
    repo.write(&stored, bytes);
    assert_eq!(
        repo.json("git_list_patches", json!({"since": "start"}))["total"],
        1
    );
}

#[test]
fn an_empty_since_or_matching_widens_no_write() {
    let repo = edited(&[2]);
    assert_snapshot!(repo.shown("git_discard", json!({"since": "", "paths": ["f"]})), @"
    error (invalid_argument): `since` is empty, and without it the write would take more.
    hint: Give it a value, or leave it out.
    ");
    let plan = json!({"commits": [{"matching": "", "paths": ["f"], "message": "m"}]});
    assert_snapshot!(repo.shown("git_commit", plan), @"
    error (invalid_argument): `matching` is empty, and without it the write would take more.
    hint: Give it a value, or leave it out.
    ");
}
