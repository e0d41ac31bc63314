//! `git_undo` and the journal.

use insta::assert_snapshot;
use serde_json::json;

use super::edited;
use crate::support::Scratch;

#[test]
fn each_bare_undo_goes_one_step_back_and_naming_it_redoes() {
    let repo = edited(&[2, 12, 22]);
    let (ids, mut states) = (repo.ids(), Vec::new());
    for (tool, arguments) in [
        ("git_stage_patch", json!({"ids": [ids[0]]})),
        ("git_discard", json!({"ids": [ids[1]]})),
        ("git_commit", json!({"paths": "f", "message": "m"})),
    ] {
        states.push(repo.state());
        repo.call(tool, arguments);
    }
    let (last, mut undos) = (repo.state(), Vec::new());
    for state in states.iter().rev() {
        undos.push(repo.json("git_undo", json!({}))["operation"].clone());
        assert_eq!(repo.state(), *state);
    }
    repo.refused("git_undo", json!({}), "not_found");
    undos
        .iter()
        .rev()
        .for_each(|operation| _ = repo.call("git_undo", json!({"operation": operation})));
    assert_eq!(repo.state(), last);
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), states[2]);
    let list = repo.json("git_undo", json!({"list": true}));
    assert_eq!(
        (
            &list["total"],
            &list["operations"][7]["undone"],
            &list["operations"][8]["undone"]
        ),
        (&json!(10), &json!(true), &json!(false))
    );
}

#[test]
fn what_has_changed_since_is_not_overwritten() {
    let repo = edited(&[2, 12]);
    let operation = &repo.json("git_discard", json!({"ids": [repo.ids()[0]]}))["operation"];
    repo.edit("f", "line 2", "written since");
    repo.refused("git_undo", json!({"operation": operation}), "conflict");
    repo.call("git_commit", json!({"paths": "f", "message": "m"}));
    repo.git(&["checkout", "-qb", "other"]);
    repo.refused("git_undo", json!({}), "conflict");
    repo.git(&["checkout", "-q", "main"]);
    repo.commit("on top");
    repo.refused("git_undo", json!({}), "conflict");
    repo.refused("git_undo", json!({"operation": "99"}), "not_found");
}

#[test]
fn gc_cannot_damage_it() {
    let repo = edited(&[2]);
    repo.commit("to be amended");
    repo.write("only-staged", "nowhere else\n");
    repo.git(&["add", "only-staged"]);
    repo.write("only-staged", "edited\n");
    let before = repo.state();
    repo.call("git_unstage", json!({"paths": "only-staged"}));
    repo.call("git_discard", json!({"paths": "only-staged"}));
    repo.call("git_commit", json!({"amend": true, "message": "amended"}));
    for _ in 0..3 {
        repo.git(&["reflog", "expire", "--expire=now", "--all"]);
        repo.git(&["gc", "-q", "--prune=now"]);
        repo.call("git_undo", json!({}));
    }
    assert_eq!(
        (repo.state(), repo.staged("only-staged")),
        (before, "nowhere else\n".to_owned())
    );
    repo.git(&["fsck", "--no-dangling"]);
}

/// An entry as the first release wrote it, which every later one must read.
const VERSION_1: &str = r#"{"version":1,"summary":"discard 1 patch in f","time":1798192800}
{"index":[],"intents":[],"files":[{"path":"\"f\"","before":{"kind":{"file":420},"length":5},"after":null}],"branch":null,"merge":[],"pack_length":0}
kept
"#;

#[test]
fn a_version_1_entry_is_read_and_a_newer_one_is_refused() {
    let repo = Scratch::with(&[]);
    repo.write(
        ".git/morsel/journal/7.op",
        VERSION_1.replace("\"version\":1", "\"version\":4"),
    );
    repo.refused("git_undo", json!({}), "unsupported");
    repo.write(
        ".git/morsel/journal/7.op",
        &VERSION_1[..VERSION_1.len() - 2],
    );
    repo.refused("git_undo", json!({}), "io");
    repo.write(".git/morsel/journal/7.op", VERSION_1);
    assert_eq!(repo.json("git_undo", json!({}))["operation"], "8");
    assert_eq!(repo.read("f"), "kept\n");
}

#[test]
fn only_the_latest_500_are_kept() {
    let repo = edited(&[2]);
    (1..=510).for_each(|number| repo.write(format!(".git/morsel/journal/{number}.op"), VERSION_1));
    repo.call("git_stage_patch", json!({"paths": "f"}));
    let pages = repo.pages("git_undo", json!({"list": true}));
    let numbers = pages
        .iter()
        .flat_map(|page| page.json()["operations"].as_array().unwrap());
    assert!(
        numbers
            .map(|line| line["operation"].as_str().unwrap().parse::<u32>().unwrap())
            .eq((12..=511).rev())
    );
}

#[test]
fn a_stage_that_was_committed_since_is_not_undone() {
    let repo = edited(&[2]);
    repo.call("git_stage_patch", json!({"paths": "f"}));
    repo.git(&["commit", "-qm", "by git"]);
    assert_snapshot!(repo.stable(&repo.refused("git_undo", json!({}), "conflict")), @"
    error (conflict): The files of operation 1 have been committed since.
    hint: Take that commit back first.
    ");

    repo.edit("f", "line 12", "edit 12");
    repo.call("git_stage_patch", json!({"paths": "f"}));
    repo.write("other", "new\n");
    repo.git(&["add", "other"]);
    repo.git(&["commit", "-qm", "another file", "other"]);
    repo.call("git_undo", json!({}));
    assert_eq!(repo.staged("f"), repo.at("HEAD", "f"));
    assert_snapshot!(repo.stable(&repo.refused("git_undo", json!({"operation": 2}), "conflict")), @"
    error (conflict): Operation 2 was undone already, by operation 3.
    hint: Name that one to redo it.
    ");
}

#[test]
fn a_pushed_commit_is_taken_back_only_with_force() {
    let repo = edited(&[2, 12]);
    let ids = repo.ids();
    let plan = json!([{"message": "one", "ids": ids[0]}, {"message": "two", "ids": ids[1]}]);
    repo.call("git_commit", json!({"commits": plan}));
    repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD~"]);
    assert_snapshot!(repo.stable(&repo.refused("git_undo", json!({}), "denied")), @r#"
    error (denied): [sha1] is on origin/main already.
    hint: Make a new commit instead. If the user wants published history rewritten, this goes on: git_undo {"force":true}
    "#);
    assert_snapshot!(repo.shown("git_undo", json!({"force": true})), @"
    Undid operation 1: make 2 commits (operation 2).
    warning: [sha1] is on origin/main already, and stays there.
    ");
    assert_eq!(repo.subjects(), ["base"]);
}

#[cfg(unix)]
#[test]
fn the_pushed_commits_that_a_rebase_went_onto_do_not_bar_its_undo() {
    let repo = super::writes::dirty_and_behind();
    repo.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    let before = repo.state();
    repo.call("git_rewrite", json!({"onto": "origin/main"}));
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
    repo.call("git_rewrite", json!({"onto": "origin/main"}));
    repo.git(&["update-ref", "refs/remotes/origin/topic", "topic"]);
    repo.refused("git_undo", json!({}), "denied");
}

/// `main` and `side` both change `f`, and neither changes `g`.
fn diverged() -> Scratch {
    let repo = Scratch::with(&[("f", "base\n"), ("g", "g\n")]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("f", "side\n");
    repo.commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo.write("f", "main\n");
    repo.commit("main");
    repo
}

#[test]
fn an_abort_that_fails_or_changes_no_file_leaves_the_write_before_to_undo() {
    for fails in [false, true] {
        let repo = diverged();
        repo.write("g", "precious\n");
        repo.call("git_discard", json!({"paths": "g"}));
        repo.write("notes", "notes\n");
        repo.git(&["merge", "-q", "--no-commit", "-s", "ours", "side"]);
        if fails {
            // Git will not abort over a file that is both staged and edited.
            repo.write("f", "staged\n");
            repo.git(&["add", "f"]);
            repo.write("f", "edited\n");
            repo.error("git_resolve", json!({"then": "abort"}));
        } else {
            repo.write("f", "edited\n");
            repo.call("git_resolve", json!({"then": "abort"}));
        }
        assert_eq!(repo.json("git_undo", json!({}))["undone"], "1");
        assert_eq!([repo.read("f"), repo.read("g")], ["edited\n", "precious\n"]);
    }
}

#[test]
fn undoing_a_merge_commit_brings_back_the_bytes_of_its_message() {
    let repo = diverged();
    repo.git(&["config", "i18n.commitEncoding", "ISO-8859-1"]);
    repo.git(&["merge", "-q", "--no-commit", "-s", "ours", "side"]);
    let message = b"Fusionn\xe9 \"side\"\r\n\\n\n";
    repo.write(".git/MERGE_MSG", message);
    repo.call("git_commit", json!({}));
    repo.call("git_undo", json!({}));
    assert_eq!(
        std::fs::read(repo.root.join(".git/MERGE_MSG")).unwrap(),
        message
    );
}

#[test]
fn a_line_that_was_typed_again_beside_another_edit_is_not_doubled() {
    let repo = Scratch::with(&[("f", "a()\nb()\nc()\nd()\n")]);
    repo.write("f", "a()\nb()\ncharge()\nc()\nd()\n");
    repo.call("git_discard", json!({"paths": "f"}));
    repo.write("f", "a()\nb()\ncharge()\nc(1)\nd()\n");
    assert_snapshot!(repo.stable(&repo.refused("git_undo", json!({}), "conflict")), @"
    error (conflict): Since operation 1, f has changed, and undoing it would lose that.
    hint: If morsel made that change, undo it first; git_undo with `list` shows its writes. The earlier bytes are kept in [home]/root/.git/morsel/journal/1.op.
    ");
}

#[test]
fn an_ignored_file_that_gits_own_step_overwrites_comes_back() {
    let mut replies = String::new();
    for (command, step) in [
        ("rebase", "abort"),
        ("rebase", "skip"),
        ("rebase", "continue"),
        ("cherry-pick", "skip"),
    ] {
        let repo = diverged();
        repo.write("folder/new", "committed\n");
        repo.commit("new");
        if command == "rebase" {
            repo.git_stops(&["rebase", "side"]);
        } else {
            repo.git(&["switch", "-q", "side"]);
            repo.git_stops(&["cherry-pick", "..main"]);
        }
        repo.write(".git/info/exclude", "folder\n");
        repo.write("folder/new", "mine\n");
        let resolutions = json!([{"path": "f", "take": "current"}]);
        repo.call("git_resolve", json!({"resolutions": resolutions}));
        replies += &repo.shown("git_resolve", json!({"then": step}));
        assert_eq!(repo.read("folder/new"), "committed\n");
        repo.call("git_undo", json!({}));
        assert_eq!(repo.read("folder/new"), "mine\n", "{command} --{step}");
    }
    assert_snapshot!(replies, @r#"
    warning: Git overwrote files that it did not track: folder/new.
    Undoing operation 2 brings back the files as they were, but not the rebase. Ran git's rebase --abort, which undo cannot take back. HEAD is [sha1] "new".
    warning: Git overwrote files that it did not track: folder/new.
    Undoing operation 2 brings back the files as they were, but not the rebase. Ran git's rebase --skip, which undo cannot take back. HEAD is [sha1] "new".
    warning: Git overwrote files that it did not track: folder/new.
    Undoing operation 2 brings back the files as they were, but not the rebase. Left out, with nothing to add: [sha1] "main". Ran git's rebase --continue, which undo cannot take back. HEAD is [sha2] "new".
    warning: Git overwrote files that it did not track: folder/new.
    Undoing operation 2 brings back the files as they were, but not the cherry-pick. Ran git's cherry-pick --skip, which undo cannot take back. HEAD is [sha1] "new".
    "#);
}

#[test]
fn the_oldest_commit_of_a_shallow_clone_is_not_amended() {
    let repo = diverged();
    repo.write(".git/shallow", repo.git(&["rev-parse", "main"]));
    let amend = json!({"amend": true, "message": "m"});
    assert_snapshot!(repo.stable(&repo.refused("git_commit", amend, "invalid_argument")), @"
    error (invalid_argument): The history before [sha1] is not in this shallow clone.
    hint: Nothing was changed. `git fetch --deepen=1` gets enough of it.
    ");
}

#[test]
fn a_new_submodule_gets_an_empty_folder_that_an_undo_removes() {
    let repo = diverged();
    repo.git(&["switch", "-qc", "linked"]);
    let link = format!("160000,{},vendor/sub", repo.sha("side"));
    repo.git(&["update-index", "--add", "--cacheinfo", &link]);
    repo.git(&["commit", "-qm", "link"]);
    repo.git(&["switch", "-q", "main"]);
    repo.call("git_rewrite", json!({"merge": "linked"}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert!(repo.root.join("vendor/sub").is_dir());
    repo.call("git_undo", json!({}));
    assert!(!repo.root.join("vendor").exists());
}
