//! What `git_commit` and `git_resolve` refuse by default, and the one flag that lifts each refusal.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

const MARKED: &str = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> side\n";

/// A repository on `main`, which is pushed to the bare repository `origin.git` beside it.
fn with_remote() -> Scratch {
    let repo = Scratch::with(&[("f", "1\n")]);
    repo.git(&["init", "-q", "--bare", "-b", "main", "../origin.git"]);
    repo.git(&["remote", "add", "origin", "../origin.git"]);
    repo.git(&["push", "-qu", "origin", "main"]);
    repo
}

/// The call must be refused with nothing changed, also with the other flag, and the call in its hint must go through.
#[track_caller]
fn refusal_lifted_by(flag: &str, repo: &Scratch, tool: &str, arguments: Value) -> String {
    let (kind, other_flag) = if flag == "force" {
        ("denied", "accept")
    } else {
        ("conflict", "force")
    };
    let text = repo.refused(tool, arguments.clone(), kind);
    if tool == "git_commit" {
        let mut with_other = arguments;
        with_other[other_flag] = json!(true);
        repo.refused(tool, with_other, kind);
    }
    let (_, hinted) = text.split_once(&format!("goes on: {tool} ")).unwrap();
    let reply = repo.text(tool, serde_json::from_str(hinted).unwrap());
    repo.stable(&format!("{text}--\n{reply}"))
}

#[test]
fn a_pushed_commit_is_amended_only_with_force() {
    let repo = with_remote();
    let arguments = json!({"amend": true, "message": "reworded"});
    assert_snapshot!(refusal_lifted_by("force", &repo, "git_commit", arguments), @r#"
    error (denied): [sha1] is on origin/main already.
    hint: Make a new commit instead. If the user wants published history rewritten, this goes on: git_commit {"amend":true,"message":"reworded","force":true}
    --
    Amended 1 commit (operation 1).
    [sha2] reworded
    warning: The amended commit is on origin/main already, so a push will be refused.
    "#);
}

#[test]
fn a_branch_whose_upstream_the_clone_does_not_track_counts_as_pushed() {
    let repo = with_remote();
    repo.git(&["remote", "set-branches", "origin", "main"]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("mine");
    repo.call(
        "git_commit",
        json!({"amend": true, "message": "not pushed yet"}),
    );
    repo.git(&["push", "-qu", "origin", "topic"]);
    let arguments = json!({"amend": true, "message": "reworded"});
    assert_snapshot!(refusal_lifted_by("force", &repo, "git_commit", arguments), @r#"
    error (denied): [sha1] is taken to be on origin already, since this clone does not track the branch's upstream there.
    hint: Make a new commit instead. If the user wants published history rewritten, this goes on: git_commit {"amend":true,"message":"reworded","force":true}
    --
    Amended 1 commit (operation 2).
    [sha2] reworded
    warning: The amended commit is taken to be on origin already, since this clone does not track the branch's upstream there, so a push will be refused.
    warning: The amended commit has no changes.
    "#);
    repo.call("git_undo", json!({}));

    // With a refspec that covers it, an upstream without a ref is one that was deleted.
    repo.git(&["remote", "set-branches", "origin", "*"]);
    repo.call(
        "git_commit",
        json!({"amend": true, "message": "free again"}),
    );
}

#[test]
fn new_conflict_markers_are_committed_only_with_accept() {
    let repo = Scratch::with(&[("f", "1\n"), (".gitattributes", "lock -diff\n")]);
    repo.write("f", format!("1\n{MARKED}"));
    let arguments = json!({"paths": ["f"], "message": "m"});
    assert_snapshot!(refusal_lifted_by("accept", &repo, "git_commit", arguments), @r#"
    error (conflict): The commit would add conflict markers to f, from line 2.
    hint: Edit them away. If they belong there, this goes on: git_commit {"paths":["f"],"message":"m","accept":true}
    --
    Committed 1 patch (operation 1).
    [sha1] m (f)
    warning: The commit adds conflict markers to f.
    "#);

    repo.write("lock", MARKED);
    repo.refused(
        "git_commit",
        json!({"paths": ["lock"], "message": "m"}),
        "conflict",
    );
    repo.git(&["add", "lock"]);
    repo.refused("git_commit", json!({"message": "m"}), "conflict");
}

#[test]
fn markers_pass_in_a_rename_in_a_replay_and_in_a_file_that_has_some() {
    let repo = Scratch::with(&[("manual", MARKED)]);
    std::fs::rename(repo.root.join("manual"), repo.root.join("guide")).unwrap();
    repo.call("git_commit", json!({"paths": ["."], "message": "rename"}));
    repo.write(
        "guide",
        format!(
            "{MARKED}{}",
            MARKED.replace("HEAD", "main").replace("side", "topic")
        ),
    );
    repo.call(
        "git_commit",
        json!({"paths": ["."], "message": "another example"}),
    );

    repo.git(&["switch", "-qc", "side"]);
    repo.write("fixture", MARKED);
    repo.commit("add a fixture");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-commit", "side"]);
    repo.call("git_commit", json!({}));
    assert_eq!(repo.at("HEAD", "fixture"), MARKED);
}

/// The function's body is wrapped in an `if`, which takes two patches.
fn wrapped_body() -> Scratch {
    let repo = Scratch::with(&[("a.rs", "fn f() {\n    g();\n}\n")]);
    repo.write("a.rs", "fn f() {\n    if x {\n    g();\n    } // x\n}\n");
    repo
}

#[test]
fn a_part_of_a_file_that_does_not_parse_is_committed_only_with_accept() {
    let repo = wrapped_body();
    let arguments = json!({"ids": [repo.ids()[0]], "message": "half"});
    assert_snapshot!(refusal_lifted_by("accept", &repo, "git_commit", arguments), @r#"
    error (conflict): a.rs would not parse in the commit, which takes only part of its changes; with all of them it does.
    hint: Select the lines that are missing too. If it is meant so, this goes on: git_commit {"ids":["fed2c63045dc"],"message":"half","accept":true}
    --
    Committed 1 patch (operation 1).
    [sha1] half (a.rs)
    warning: a.rs no longer parses in the commit.
    "#);
}

#[test]
fn staging_such_a_part_warns_and_committing_it_is_refused() {
    let repo = wrapped_body();
    let reply = repo.json("git_stage_patch", json!({"ids": [repo.ids()[0]]}));
    assert_eq!(
        reply["warnings"],
        json!(["a.rs no longer parses in the index."])
    );
    repo.refused("git_commit", json!({"message": "half"}), "conflict");
}

#[test]
fn a_whole_file_and_the_callers_own_text_only_warn() {
    let repo = wrapped_body();
    let own = json!({"message": "own", "texts": [{"id": repo.ids()[0], "text": "    if {"}]});
    let reply = repo.json("git_commit", json!({"commits": [own], "dry_run": true}));
    assert_eq!(
        reply["warnings"],
        json!(["a.rs no longer parses in the commit."])
    );

    repo.write("a.rs", "fn f() {\n");
    let reply = repo.json("git_commit", json!({"paths": ["a.rs"], "message": "whole"}));
    assert_eq!(
        reply["warnings"],
        json!(["a.rs no longer parses in the commit."])
    );
}

#[test]
fn sides_that_do_not_parse_together_are_taken_only_with_accept() {
    let repo = Scratch::with(&[("a.rs", "fn f() {\n    g();\n}\n")]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("a.rs", "fn f(b: u8) {\n    g();\n}\n");
    repo.commit("b");
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.rs", "fn f(a: u8) {\n    g();\n}\n");
    repo.commit("a");
    repo.git_stops(&["merge", "side"]);
    let own = json!({"resolutions": [{"path": "a.rs", "text": "fn f( {"}], "dry_run": true});
    assert_eq!(
        repo.json("git_resolve", own)["warnings"],
        json!(["a.rs no longer parses."])
    );
    let both = json!({"resolutions": [{"path": "a.rs", "take": "both"}], "then": "continue"});
    assert_snapshot!(refusal_lifted_by("accept", &repo, "git_resolve", both), @r#"
    error (conflict): a.rs would no longer parse with the sides that are taken, though both sides do.
    hint: Nothing was changed. Give `text` for its conflicts. If it is meant so, this goes on: git_resolve {"resolutions":[{"path":"a.rs","take":"both"}],"then":"continue","accept":true}
    --
    Resolved 1 conflict in 1 file (operation 1).
    warning: a.rs no longer parses.
    warning: a.rs no longer parses in the commit.
    Committed the merge as [sha1] (operation 2).
    "#);
}

#[test]
fn a_branch_that_only_a_remote_has_is_started_from_there_and_tracked() {
    for switch in [false, true] {
        let repo = with_remote();
        repo.git(&["switch", "-qc", "topic"]);
        repo.write("theirs", "2\n");
        let theirs = repo.commit("a colleague's");
        repo.git(&["push", "-q", "origin", "topic"]);
        repo.git(&["switch", "-q", "main"]);
        repo.git(&["branch", "-qD", "topic"]);
        repo.write("f", "mine\n");
        let before = (repo.state(), repo.git(&["config", "--local", "--list"]));

        repo.refused(
            "git_commit",
            json!({"paths": ["f"], "branch": "topic", "amend": true}),
            "denied",
        );
        repo.call(
            "git_commit",
            json!({"paths": ["f"], "message": "m", "branch": "topic", "switch": switch}),
        );
        assert_eq!(repo.sha("topic~"), theirs);
        assert_eq!(
            repo.git(&["rev-parse", "--abbrev-ref", "topic@{upstream}"]),
            "origin/topic\n"
        );
        assert_eq!(repo.root.join("theirs").exists(), switch);

        repo.call("git_undo", json!({}));
        assert_eq!(
            (repo.state(), repo.git(&["config", "--local", "--list"])),
            before
        );
    }
}

#[test]
fn a_branch_that_two_remotes_have_is_not_guessed() {
    let repo = with_remote();
    for remote in ["fork", "origin"] {
        repo.git(&["config", &format!("remote.{remote}.url"), "../origin.git"]);
        repo.git(&[
            "update-ref",
            &format!("refs/remotes/{remote}/topic"),
            "HEAD",
        ]);
    }
    repo.write("f", "mine\n");
    let arguments = json!({"paths": ["f"], "message": "m", "branch": "topic"});
    assert_snapshot!(repo.shown("git_commit", arguments.clone()), @"
    error (invalid_argument): Several remotes have a branch topic: fork, origin.
    hint: Make the local branch first with `git branch --track NAME REMOTE/NAME`, or set checkout.defaultRemote.
    ");
    repo.git(&["config", "checkout.defaultRemote", "fork"]);
    assert_snapshot!(repo.shown("git_commit", arguments), @"
    Committed 1 patch on the new branch topic, which tracks fork/topic (operation 1).
    [sha1] m (f)
    The edits are still uncommitted here; `switch` would have ended on that branch.
    ");
}
