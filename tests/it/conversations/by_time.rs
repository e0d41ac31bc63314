//! Without steps, `since` selects by time. It says so, and refuses where that would take another's work.

use insta::assert_snapshot;
use morsel::Hooks;
use serde_json::json;

use super::{Agent, since_start, since_start_commit, status};
use crate::support::Scratch;

fn repo() -> Scratch {
    Scratch::with(&[("f", "f\n"), ("g", "g\n")])
}

#[test]
fn once_another_conversation_has_begun_a_write_must_name_its_files() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.begin();
    repo.write("f", "by a\n");
    b.begin();
    repo.write("g", "by b\n");
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @"
    error (conflict): Another conversation has begun since the start, so these changed files may not all be yours: f, g.
    hint: Nothing was changed. Name your own by `paths` or `ids`. With `morsel install CLIENT --hooks`, morsel knows whose each line is.
    ");
    assert_snapshot!(repo.shown("git_discard", since_start()), @"
    error (conflict): Several conversations have begun here, and this call names none, so these changed files may not all be yours: g.
    hint: Nothing was changed. Name your own by `paths` or `ids`. With `morsel install CLIENT --hooks`, morsel knows whose each line is.
    ");
    assert_snapshot!(b.shown("git_commit", since_start_commit()), @"
    Committed 1 patch (operation 1).
    [sha1] Mine (g)
    By time, as no hooks record this conversation: anyone's edits since the start count.
    ");
    a.call(
        "git_commit",
        json!({"since": "start", "paths": ["f"], "message": "m"}),
    );
    assert_eq!(status(&repo), "");
}

#[test]
fn a_resumed_conversation_must_name_its_files() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.begin();
    repo.write("f", "by anyone\n");
    let hooks = Hooks::new(&repo.root, repo.options.clone()).unwrap();
    hooks.resume("a").unwrap();
    assert_snapshot!(a.shown("git_discard", since_start()), @"
    error (conflict): This conversation was resumed since its start, so these changed files may not all be yours: f.
    hint: Nothing was changed. Name your own by `paths` or `ids`. With `morsel install CLIENT --hooks`, morsel knows whose each line is.
    ");
    a.call("git_checkpoint", json!({}));
    repo.write("g", "by a\n");
    a.commit();
    assert_eq!(status(&repo), " M f\n");
}

#[test]
fn a_start_of_no_conversation_serves_those_that_have_none_and_the_reverse() {
    let repo = repo();
    repo.call("git_checkpoint", json!({}));
    repo.write("f", "later\n");
    Agent::new(&repo, "a").commit();
    repo.call("git_checkpoint", json!({"delete": true}));
    Agent::new(&repo, "b").begin();
    repo.write("g", "later\n");
    repo.call("git_commit", since_start_commit());
    assert_eq!(status(&repo), "");
}

#[test]
fn conversations_starts_are_not_listed_to_others_and_do_not_count() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.begin();
    let folder = repo.root.join(".git/morsel/checkpoints");
    let mut files = std::fs::read_dir(&folder).unwrap().flatten();
    let stored = repo.read(files.find(|file| file.path().is_file()).unwrap().path());
    for number in 0..50 {
        let others = stored.replace("start:a", &format!("start:{number}"));
        repo.write(folder.join(format!("{number}.json")), others);
    }
    a.call("git_checkpoint", json!({"name": "named"}));
    let listed = a.call("git_checkpoint", json!({"list": true}));
    let names = listed.json()["checkpoints"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(names.map(|row| &row["name"])),
        ["named", "start"]
    );
}

#[test]
fn earlier_work_that_was_moved_deleted_or_reformatted_comes_back() {
    let repo = repo();
    let earlier = [
        ("f", "f\nto be moved\n"),
        ("g", "g\nto be indented\n"),
        ("notes", "to be deleted\n"),
    ];
    for (path, text) in earlier {
        repo.write(path, text);
    }
    repo.call("git_checkpoint", json!({}));
    repo.write("f", "f\n");
    repo.write("new", "own\nto be moved\n");
    repo.write("g", "g\n    to be indented\n");
    std::fs::remove_file(repo.root.join("notes")).unwrap();
    assert_snapshot!(repo.shown("git_discard", json!({"since": "start", "paths": ["new"]})), @"
    error (conflict): new has the only copy of earlier work that was moved there from f.
    hint: Nothing was changed. Select all of f too, so that the work goes back.
    ");
    assert_snapshot!(repo.shown("git_discard", since_start()), @"
    Discarded 4 patches in f, g, new, notes (operation 1).
    By time, as no hooks record this conversation: anyone's edits since the start count.
    ");
    for (path, text) in earlier {
        assert_eq!(repo.read(path), text);
    }
    assert!(!repo.root.join("new").exists());
}

#[test]
fn a_discard_brings_back_what_a_checkout_and_a_clean_took() {
    let repo = repo();
    repo.write("f", "earlier\n");
    repo.write("folder/image", b"\0earlier");
    repo.call("git_checkpoint", json!({}));
    repo.git(&["checkout", "--", "."]);
    repo.git(&["clean", "-fdq"]);
    repo.call("git_discard", since_start());
    assert_eq!(
        [repo.read("f"), repo.read("folder/image")],
        ["earlier\n", "\0earlier"]
    );
}

#[test]
fn the_only_copy_of_an_ignored_folder_is_not_deleted() {
    let repo = Scratch::with(&[(".gitignore", "data/\n")]);
    repo.write("data/set", "precious\n");
    repo.call("git_checkpoint", json!({}));
    std::fs::rename(repo.root.join("data"), repo.root.join("kept")).unwrap();
    assert_snapshot!(repo.shown("git_discard", since_start()), @"
    error (conflict): data was recorded by name only and is gone, so these new files may be its only copy: kept/set.
    hint: Nothing was changed. To discard such a file, name it in `paths`.
    ");
}

#[test]
fn a_checkpoint_sees_edits_that_git_was_told_to_overlook() {
    for mark in ["assume-unchanged", "skip-worktree"] {
        let repo = repo();
        repo.git(&["update-index", &format!("--{mark}"), "f"]);
        repo.write("f", "local setting\n");
        repo.call("git_checkpoint", json!({}));
        assert_eq!(repo.json("git_diff", since_start())["total_files"], 0);
        repo.git(&["update-index", &format!("--no-{mark}"), "f"]);
        repo.write("g", "later\n");
        repo.call("git_discard", since_start());
        assert_eq!(status(&repo), " M f\n");
    }
}

#[test]
fn after_a_pull_a_diff_says_that_head_moved_and_a_discard_keeps_what_came() {
    let repo = repo();
    repo.git(&["switch", "-qc", "upstream"]);
    repo.write("f", "upstream's\nf\n");
    repo.commit("upstream");
    repo.git(&["switch", "-q", "main"]);
    repo.call("git_checkpoint", json!({}));
    repo.git(&["merge", "-q", "upstream"]);
    repo.write("f", "upstream's\nf\nown\n");
    assert_snapshot!(repo.shown("git_diff_file", since_start()), @"
    diff --git a/f b/f
    index 6a69f92..d7791b1 100644
    --- a/f
    +++ b/f
    @@ -1 +1,3 @@
    +upstream's
     f
    +own
    By time, as no hooks record this conversation: anyone's edits since the start count. HEAD has moved since, so this includes what was committed, pulled or switched to. Compared: checkpoint start → work tree.
    ");
    repo.call("git_discard", since_start());
    assert_eq!(status(&repo), "");
}

#[test]
fn a_write_by_time_does_not_pass_over_another_conversations_steps() {
    let repo = repo();
    let (hooked, unhooked) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    hooked.begin();
    unhooked.begin();
    hooked.write("f", "by a\n");
    assert_snapshot!(unhooked.shown("git_commit", since_start_commit()), @"
    error (conflict): Another conversation has worked here since the start, so these changed files may not all be yours: f.
    hint: Nothing was changed. Name your own by `paths` or `ids`. With `morsel install CLIENT --hooks`, morsel knows whose each line is.
    ");
}
