//! What the history tools refuse or warn of, and the conflicts that they list.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{forked, stack};
use crate::support::Scratch;

/// A resolution for each conflict that the call lists.
fn taking(repo: &Scratch, call: &Value, side: &str) -> Value {
    let error = repo.error("git_rewrite", call.clone()).json();
    let conflicts = error["error"]["conflicts"].as_array().unwrap().iter();
    conflicts
        .map(|conflict| json!({"id": conflict["id"], "take": side}))
        .collect()
}

#[test]
fn absorbed_content_passes_pre_commit() {
    let repo = stack(&[2]);
    repo.hook("pre-commit", "! git diff --cached | grep secret");
    repo.edit("f", "edit 2", "secret");
    assert_snapshot!(repo.run_refused(&["absorb", "."]), @"
    error (hook_failed): The pre-commit hook refused.
    +secret
    hint: Mend what it names, then call again.
    ");
    repo.edit("f", "secret", "mended");
    repo.edit("f", "line 22", "a secret that has no owner");
    repo.run(&["absorb", "."]);

    repo.hook("pre-commit", "git add f");
    repo.edit("f", "mended", "again");
    repo.refused("git_absorb", json!({"paths": "f"}), "hook_failed");
}

#[test]
fn absorbed_markers_need_accept_which_lifts_no_other_guard() {
    let repo = stack(&[2]);
    repo.edit("f", "edit 2", "<<<<<<< a\none\n=======\ntwo\n>>>>>>> b");
    repo.refused(
        "git_absorb",
        json!({"paths": "f", "force": true}),
        "conflict",
    );
    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    repo.refused(
        "git_absorb",
        json!({"paths": "f", "accept": true}),
        "denied",
    );
    repo.call(
        "git_absorb",
        json!({"paths": "f", "accept": true, "force": true}),
    );
}

#[test]
fn a_rebase_passes_pre_rebase() {
    let repo = stack(&[2]);
    repo.main_edits("f", 22, "main");
    repo.hook("pre-rebase", "echo not onto $1; exit 1");
    assert_snapshot!(repo.run_refused(&["rebase", "main"]), @"
    error (hook_failed): The pre-rebase hook refused.
    not onto main
    hint: Mend what it names, then call again.
    ");
    repo.run(&["rebase", "main", "--dry-run"]);
}

#[test]
fn a_side_that_breaks_its_file_needs_accept() {
    let repo = forked(&["f"]);
    let code = |open: &str, close: &str| {
        format!("fn f() {{\n{open}\n    a();\n    b();\n    c();\n    d();\n{close}}}\n")
    };
    repo.write("a.rs", code("    start();", ""));
    repo.commit("Add");
    repo.git(&["branch", "-f", "main"]);
    repo.commit_on("main", "main", || {
        repo.write("a.rs", code("    if ready() {", "    }\n"))
    });
    repo.write("a.rs", code("    begin();", ""));
    repo.commit("topic");
    assert_snapshot!(repo.run_refused(&["rebase", "main", "a.rs=incoming", "--force"]), @r#"
    error (conflict): a.rs would no longer parse with the sides that are taken, though both sides do.
    hint: Nothing was changed. Give `text` for its conflicts. If it is meant so, this goes on: `morsel rebase --force --onto main --resolutions '[{"path":"a.rs","take":"incoming"}]' --accept`
    "#);
    repo.run(&["rebase", "main", "a.rs=incoming", "--accept"]);
}

#[test]
fn a_branch_that_a_shallow_clone_pushed_is_not_rewritten() {
    let origin = stack(&[2]);
    let repo = Scratch::folder();
    repo.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", origin.root.display()),
        ".",
    ]);
    repo.git(&["switch", "-qc", "own"]);
    repo.commit_edit("f", 12, "own");
    repo.git(&["push", "-qu", "origin", "own"]);
    assert_snapshot!(repo.run_refused(&["reword", "HEAD", "-m", "Other"]), @r#"
    error (denied): [sha1] "own" is taken to be on origin already, since this clone does not track the branch's upstream there.
    hint: Make a new commit instead. If the user wants published history rewritten, this goes on: `morsel rewrite --partial --commits '[{"from":["HEAD"],"message":"Other"}]' --force`
    "#);
}

#[test]
fn a_note_under_any_ref_is_copied_or_named() {
    let repo = stack(&[2]);
    repo.main_edits("f", 22, "main");
    repo.git(&["notes", "add", "-m", "Usual"]);
    repo.git(&["notes", "--ref=review", "add", "-m", "Looks right"]);
    repo.git(&["config", "notes.rewriteRef", "refs/notes/commits"]);
    assert_snapshot!(repo.stable(&repo.run(&["rebase", "main"])), @"
    Rebased 1 commit (operation 1).
    [sha1] Edit 2
    warning: The new commits lack the note in refs/notes/review of [sha2].
    ");
    assert_eq!(repo.git(&["notes", "show"]), "Usual\n");
}

#[test]
fn a_fixup_leaves_its_note_out_and_finds_a_subject_of_two_lines() {
    let repo = forked(&["f"]);
    repo.commit_edit("f", 2, "A subject\nof two lines");
    repo.edit("f", "line 12", "fix");
    repo.run(&["commit", "f", "--fixup", "HEAD", "-m", "note"]);
    repo.run(&["rebase", "--autosquash"]);
    assert_eq!(
        repo.git(&["log", "--format=%B", "main.."]),
        "A subject\nof two lines\n\n"
    );
}

#[test]
fn the_id_of_a_file_that_both_sides_renamed_is_the_same_later() {
    let mut repo = forked(&["f"]);
    let rename = |repo: &Scratch, name: &str| {
        repo.git(&["mv", "f", name]);
        repo.edit(name, "line 2", name);
    };
    repo.commit_on("main", "main", || rename(&repo, "theirs"));
    rename(&repo, "ours");
    repo.commit("topic");
    let mut call = json!({"onto": "main"});
    call["resolutions"] = taking(&repo, &call, "incoming");
    repo.options
        .git_env
        .push(("GIT_COMMITTER_DATE".into(), "@2000000000 +0000".into()));
    repo.call("git_rewrite", call);
    assert_eq!(
        repo.at("HEAD", "ours"),
        crate::staging::with_edits(&[]).replace("line 2\n", "ours\n")
    );
}

#[test]
fn a_conflict_that_depends_on_another_is_not_listed_under_a_later_name() {
    let repo = forked(&["p"]);
    repo.main_edits("p", 2, "main");
    repo.commit_edit("p", 2, "topic");
    repo.git(&["mv", "p", "q"]);
    repo.commit("Rename");
    repo.edit("q", "topic", "again");
    repo.commit("Edit");
    let mut call = json!({"onto": "main"});
    call["resolutions"] = taking(&repo, &call, "incoming");
    assert_eq!(call["resolutions"].as_array().unwrap().len(), 1);
    repo.call("git_rewrite", call);
    assert!(repo.read("q").contains("again"));
}

#[test]
fn a_name_that_both_sides_define_gets_a_warning() {
    let repo = forked(&["f"]);
    let code = "def first():\n    pass\n\n\ndef last():\n    pass\n";
    repo.write("a.py", code);
    repo.commit("Add");
    repo.git(&["branch", "-f", "main"]);
    repo.commit_on("main", "main", || {
        repo.write("a.py", format!("def retry():\n    return 1\n\n\n{code}"))
    });
    repo.write("a.py", format!("{code}\n\ndef retry():\n    return 2\n"));
    repo.commit("topic");
    for call in [
        json!({"onto": "main", "dry_run": true}),
        json!({"merge": "main"}),
    ] {
        let warnings = repo.json("git_rewrite", call)["warnings"].take();
        assert_eq!(
            warnings,
            json!(["As merged, a.py defines retry twice, which neither side did."])
        );
    }
}

#[test]
fn a_commit_that_comes_before_its_definition_gets_a_warning() {
    let repo = forked(&["f"]);
    repo.write(
        "util.py",
        "def retry():\n    pass\n\n\ndef later():\n    pass\n",
    );
    repo.commit("Add retry");
    repo.write(
        "main.py",
        "from util import retry\n\n# Not later.\nretry()\n",
    );
    repo.commit("Use it");
    assert_snapshot!(repo.stable(&repo.run(&["move", "HEAD", "--before", "HEAD~"])), @r#"
    Wrote 2 commits (operation 1).
    [sha1] Use it
    [sha2] Add retry
    warning: "Use it" uses retry, which only the later "Add retry" defines.
    "#);
    assert!(
        !repo
            .run(&["move", "HEAD", "--before", "HEAD~"])
            .contains("warning")
    );
}

#[test]
fn a_conflict_hides_a_denied_file_whose_rename_is_staged() {
    let repo = super::forked(&[".env"]);
    repo.main_edits(".env", 5, "SECRET");
    repo.git(&["mv", ".env", "conf"]);
    repo.edit("conf", "line 5", "SECRET too");
    let refusal = repo.run_refused(&["rebase", "main"]);
    assert!(
        refusal.contains("denied") && !refusal.contains("SECRET"),
        "{refusal}"
    );
}

#[test]
fn a_conflict_hides_a_denied_file_that_an_earlier_commit_renamed() {
    let repo = super::forked(&[".env"]);
    repo.main_edits(".env", 5, "SECRET");
    repo.git(&["mv", ".env", "conf"]);
    repo.commit("Rename");
    repo.edit("conf", "line 5", "SECRET too");
    repo.commit("Edit");
    let in_memory = repo.run_refused(&["rebase", "main"]);
    repo.git(&["switch", "-q", "main"]);
    let picked = repo.run_refused(&["pick", "main..topic"]);
    repo.git(&["switch", "-q", "topic"]);
    repo.git_stops(&["rebase", "main"]);
    for reply in [in_memory, picked, repo.run(&["conflicts"])] {
        assert!(
            reply.contains("denied") && !reply.contains("|SECRET") && !reply.contains("+SECRET"),
            "{reply}"
        );
    }
}

#[test]
fn uncommitted_lines_are_not_carried_out_of_a_denied_file() {
    let repo = super::forked(&[".env"]);
    repo.commit_on("main", "Rename", || _ = repo.git(&["mv", ".env", "conf"]));
    repo.edit(".env", "line 5", "SECRET");
    assert_eq!(
        repo.run_refused(&["rebase", "main"])
            .lines()
            .next()
            .unwrap(),
        "error (conflict): That would move the uncommitted lines of .env, which is denied, to conf, which is not."
    );
}

#[test]
fn a_resolution_that_drops_uncommitted_lines_says_so() {
    let repo = forked(&["f"]);
    repo.main_edits("f", 2, "from main");
    repo.edit("f", "line 2", "uncommitted");
    let error = repo.error("git_rewrite", json!({"onto": "main"}));
    let id = error.json()["error"]["conflicts"][0]["id"].clone();
    let arguments = json!({"onto": "main", "resolutions": [{"id": id, "take": "current"}]});
    assert_snapshot!(repo.shown("git_rewrite", arguments), @r#"
    Rebased nothing (operation 1).
    warning: Uncommitted lines of f give way to the resolution. Undoing this operation brings them back.
    The branch moves to [sha1] "from main".
    "#);
    repo.call("git_undo", json!({}));
    assert!(repo.read("f").contains("uncommitted"));
}

#[test]
fn a_folders_side_keeps_what_git_only_moved_and_names_what_it_removes() {
    let repo = forked(&["d/stays", "moved", "edited", "deleted"]);
    for (number, path) in ["moved", "edited", "deleted"].into_iter().enumerate() {
        repo.write(
            path,
            crate::support::numbered(20).replace("line", &format!("{path} {number}")),
        );
    }
    repo.commit("Tell them apart");
    repo.git(&["branch", "-f", "main"]);
    repo.write("d/new", "new\n");
    repo.git(&["mv", "moved", "edited", "d"]);
    repo.edit("d/edited", "edited 1 20", "from topic");
    repo.edit("deleted", "deleted 2 20", "from topic");
    repo.commit("Fill d");
    repo.commit_on("main", "Rename d", || {
        repo.git(&["mv", "d", "e"]);
        repo.git(&["rm", "-q", "deleted"]);
        repo.edit("edited", "edited 1 2", "from main");
    });
    let check = || {
        assert_eq!(
            repo.git(&["ls-files"]),
            "e/edited\ne/moved\ne/new\ne/stays\n"
        );
        let edited = repo.read("e/edited");
        assert!(
            edited.contains("from main") && edited.contains("from topic"),
            "{edited}"
        );
    };
    assert_snapshot!(repo.run_undoably(&["rebase", "main", ".=current"]), @"
    Rebased 1 commit (operation 1).
    [sha1] Fill d
    warning: The side that was taken removes what the other has at deleted.
    ");
    check();

    repo.run(&["undo"]);
    repo.git_stops(&["merge", "main"]);
    repo.run(&["resolve", ".=incoming"]);
    check();
}
