//! With steps, `since: "start"` is the conversation's own lines: in writes, listings and diffs.

use insta::assert_snapshot;
use serde_json::json;

use super::{Agent, committed, since_start, since_start_commit, status};
use crate::support::Scratch;

const BASE: &str = "one\ntwo\nthree\nfour\n";

fn repo() -> Scratch {
    Scratch::with(&[("f", BASE), ("g", "other\n")])
}

#[test]
fn two_conversations_commit_their_own_lines_of_one_file() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.begin();
    a.replace("f", "two", "TWO");
    b.begin();
    b.replace("f", "three", "THREE");
    b.write("new", "by b\n");
    repo.write("NOTES", "by a person\n");
    a.shell("echo five >> f");
    assert_snapshot!(a.shown("git_list_patches", since_start()), @"
    2 unstaged patches. Select with the same `since`. Left alone: NOTES (no conversation), f (another conversation), new (another conversation).
    f:
    b53dfb93835e L2
     one
    [0]-two
    [1]+TWO
    d65bca57059c L5
     four
    [0]+five
    ");
    assert_snapshot!(a.shown("git_diff_file", since_start()), @"
    diff --git a/f b/f
    index 7cdb995..cb953dc 100644
    --- a/f
    +++ b/f
    @@ -1,4 +1,5 @@
     one
    -two
    +TWO
     THREE
     four
    +five
    Left alone: NOTES (no conversation), f (another conversation), new (another conversation). Compared: without this conversation's lines → work tree.
    ");
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @"
    Committed 2 patches (operation 1).
    [sha1] Mine (f)
    Remaining, with new IDs:
    f:
    a6c8a05167ea L3
    [0]-three
    [1]+THREE
    Left alone: NOTES (no conversation), f (another conversation), new (another conversation).
    ");
    assert_eq!(committed(&repo, "f"), "one\nTWO\nthree\nfour\nfive\n");
    b.commit();
    assert_eq!(status(&repo), "?? NOTES\n");
}

#[test]
fn functions_that_end_alike_are_each_committed_whole() {
    let function = |name: &str| format!("\nfn {name}() {{\n    work();\n}}\n");
    for (first, is_a_above) in [("a", true), ("b", true), ("a", false), ("b", false)] {
        let base = "fn main() {\n    work();\n}\n";
        let repo = Scratch::with(&[("m.rs", base)]);
        let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
        a.write("m.rs", [base, &function("a")].concat());
        let order = if is_a_above { ["a", "b"] } else { ["b", "a"] };
        b.write("m.rs", base.to_owned() + &order.map(function).concat());
        let (one, other) = if first == "a" { (&a, &b) } else { (&b, &a) };
        one.commit();
        assert_eq!(committed(&repo, "m.rs"), [base, &function(first)].concat());
        other.commit();
        assert_eq!(status(&repo), "");
    }
}

#[test]
fn a_line_between_anothers_in_its_new_file_can_be_staged() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.write("new", "top\nbottom\n");
    b.replace("new", "bottom", "middle\nbottom");
    a.call("git_stage_patch", since_start());
    assert_eq!(repo.git(&["show", ":new"]), "top\nbottom\n");
    a.commit();
    b.commit();
    assert_eq!(status(&repo), "");
}

#[test]
fn changing_anothers_line_is_a_conflict_that_gives_its_id() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    repo.write("f", BASE.replace("two", "a person's"));
    a.replace("f", "a person's", "changed again");
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @r#"
    error (conflict): Both this conversation and another hand changed the same lines: f:2 (713570d2425d).
    hint: Nothing was changed. git_list_patches with `since` shows the patches. Select the others by `ids` or `paths`. `ids` ["713570d2425d"] with `since` takes your side of these, and `paths` without `since` takes both.
    "#);
    let listed = a.call("git_list_patches", since_start());
    let id = &listed.json()["patches"][0]["id"];
    a.call(
        "git_commit",
        json!({"since": "start", "ids": [id], "message": "m"}),
    );
    assert_eq!(status(&repo), "");
}

#[test]
fn work_with_a_hole_that_another_has_filled_is_not_committed_without_it() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.write("new", "open\ntypo\nclose\n");
    repo.write("new", "open\nmended\nclose\n");
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @r#"
    error (conflict): Both this conversation and another hand changed the same lines: new:1 (56d99afcf521), new:3 (67ac5ce5aa70).
    hint: Nothing was changed. git_list_patches with `since` shows the patches. Select the others by `ids` or `paths`. `ids` ["56d99afcf521","67ac5ce5aa70"] with `since` takes your side of these, and `paths` without `since` takes both.
    "#);
    assert_snapshot!(a.shown("git_discard", since_start()), @"
    error (conflict): Another hand has changed this conversation's lines since: new:2.
    hint: Nothing was changed. Select the other changes by `paths` or `ids`, and edit these by hand.
    ");
}

#[test]
fn a_subagents_lines_are_its_parents_too() {
    let repo = repo();
    let (parent, child) = (Agent::new(&repo, "p"), Agent::new(&repo, "p/child"));
    parent.replace("f", "one", "ONE");
    child.replace("f", "four", "FOUR");
    let total =
        |agent: &Agent| agent.call("git_list_patches", since_start()).json()["total"].clone();
    assert_eq!([total(&parent), total(&child)], [2, 1]);
}

#[test]
fn moved_lines_stay_whose_they_were_and_a_discard_moves_them_back() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    let earlier = format!("{BASE}a person's line\n");
    repo.write("f", &earlier);
    a.write("f", BASE);
    a.write("g", "other\nown\na person's line\n");
    assert_snapshot!(a.shown("git_discard", json!({"since": "start", "paths": ["g"]})), @"
    error (conflict): g has the only copy of earlier work that was moved there from f.
    hint: Nothing was changed. Select all of f too, so that the work goes back.
    ");
    a.call("git_discard", since_start());
    assert_eq!(
        [repo.read("f"), repo.read("g")],
        [earlier, "other\n".into()]
    );
    a.call("git_undo", json!({}));
    a.commit();
    assert_eq!(committed(&repo, "g"), "other\nown\n");
}

#[test]
fn undoing_a_checkout_leaves_a_staged_line_removed_by_whoever_had_removed_it() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.write("f", format!("{BASE}staged\n"));
    a.shell("git add f");
    let persons = format!("{BASE}a person's line\n");
    repo.write("f", &persons);
    let refusal = a.shown("git_discard", since_start());
    assert!(refusal.starts_with("error (conflict)"), "{refusal}");
    a.shell("git checkout -q .");
    a.call("git_undo", json!({}));
    assert_eq!(a.shown("git_discard", since_start()), refusal);
    assert_eq!(repo.read("f"), persons);
}

#[test]
fn moving_committed_lines_or_files_is_the_movers_change() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    repo.write("f", BASE.replace("two", "a person's"));
    a.shell("git mv f renamed && mkdir folder && mv g folder/g");
    a.replace("renamed", "four", "FOUR");
    a.commit();
    assert_eq!(committed(&repo, "renamed"), BASE.replace("four", "FOUR"));
    assert_eq!(status(&repo), " M renamed\n");
}

#[test]
fn what_a_stash_brings_back_is_whose_it_was() {
    for (hide, show) in [
        ("git stash -u", "git stash pop"),
        ("git stash -u", "git stash apply"),
    ] {
        let repo = repo();
        let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
        a.write("f", "one\nTWO\nfour\n");
        a.write("image", b"\0a's");
        b.shell(hide);
        b.replace("g", "other", "by b");
        b.shell(show);
        b.commit();
        assert_eq!(status(&repo), " M f\n?? image\n");
        a.commit();
        assert_eq!(status(&repo), "");
    }
}

#[test]
fn a_stash_that_no_step_saw_being_made_is_nobodys() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    repo.write("f", BASE.replace("two", "a person's"));
    repo.write("notes", "a person's\n");
    repo.git(&["stash", "-u"]);
    a.shell("git stash pop && echo own >> f");
    a.commit();
    assert_eq!(committed(&repo, "f"), format!("{BASE}own\n"));
    assert_eq!(status(&repo), " M f\n?? notes\n");
}

#[test]
fn lines_that_an_undo_or_a_reset_brings_back_are_whose_they_were() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.write("f", "one\nTWO\nfour\n");
    b.call("git_discard", json!({"paths": ["f"]}));
    b.call("git_undo", json!({}));
    b.replace("g", "other", "by b");
    b.shell("git commit -qam both && git reset -q HEAD~");
    b.commit();
    assert_eq!(status(&repo), " M f\n");
    a.commit();
    assert_eq!(status(&repo), "");
}

#[test]
fn what_a_pull_or_a_merge_brings_is_nobodys() {
    for command in [
        "git merge -q --autostash side",
        "git merge -q --squash side",
    ] {
        let repo = repo();
        repo.git(&["switch", "-qc", "side"]);
        repo.write("g", "other\nupstream\n");
        repo.commit("upstream");
        repo.git(&["switch", "-q", "main"]);
        let a = Agent::new(&repo, "a");
        a.replace("f", "one", "ONE");
        a.shell(command);
        assert_eq!(a.call("git_diff", since_start()).json()["total_files"], 1);
        a.call("git_discard", since_start());
        assert_eq!(
            [repo.read("f"), repo.read("g")],
            [BASE, "other\nupstream\n"]
        );
    }
}

#[test]
fn a_diff_keeps_the_conversations_committed_lines_and_a_discard_spares_them() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.shell("echo at once >> g && git commit -qam first");
    a.replace("f", "one", "ONE");
    a.commit();
    a.replace("f", "four", "FOUR");
    assert_snapshot!(a.shown("git_diff_file", since_start()), @"
    diff --git a/f b/f
    index f384549..2b0292d 100644
    --- a/f
    +++ b/f
    @@ -1,4 +1,4 @@
    -one
    +ONE
     two
     three
    -four
    +FOUR
    diff --git a/g b/g
    index e45c9c2..9339d51 100644
    --- a/g
    +++ b/g
    @@ -1 +1,2 @@
     other
    +at once
    Compared: without this conversation's lines → work tree.
    ");
    a.call("git_discard", since_start());
    assert_eq!(status(&repo), "");
}

#[cfg(unix)]
#[test]
fn a_discard_brings_back_deleted_files_with_their_very_bytes_and_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let repo = repo();
    let a = Agent::new(&repo, "a");
    repo.write("private", "no ending\r\nhere");
    repo.write("image", b"\0earlier");
    repo.write("empty", "");
    repo.write("f", "one\n  a person's\n");
    let private = repo.root.join("private");
    std::fs::set_permissions(&private, PermissionsExt::from_mode(0o600)).unwrap();
    a.shell(
        "rm private empty; mv image moved; chmod +x g; git checkout f; touch own; ln -s g link",
    );
    a.call("git_discard", since_start());
    assert_eq!(status(&repo), " M f\n?? empty\n?? image\n?? private\n");
    assert_eq!(repo.read("private"), "no ending\r\nhere");
    assert_eq!(repo.read("image"), "\0earlier");
    assert_eq!(repo.read("f"), "one\n  a person's\n");
    assert_eq!(
        private.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_checkout_that_converts_line_endings_changes_no_author() {
    let repo = repo();
    repo.git(&["config", "core.autocrlf", "true"]);
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    repo.write("f", BASE.replace('\n', "\r\n"));
    a.replace("f", "one", "ONE");
    b.replace("f", "two", "TWO");
    a.commit();
    assert_eq!(committed(&repo, "f"), BASE.replace("one", "ONE"));
    b.call("git_discard", since_start());
    assert_eq!(repo.read("f"), "ONE\r\ntwo\r\nthree\r\nfour\r\n");
}

#[test]
fn a_binary_file_that_two_hands_changed_is_a_conflict() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.write("image", b"\0first");
    b.write("image", b"\0second");
    assert_snapshot!(b.shown("git_commit", since_start_commit()), @r#"
    error (conflict): Both this conversation and another hand changed the same lines: image (c9b38cfd8e7b).
    hint: Nothing was changed. git_list_patches with `since` shows the patches. Select the others by `ids` or `paths`. `ids` ["c9b38cfd8e7b"] with `since` takes your side of these, and `paths` without `since` takes both.
    "#);
    assert_snapshot!(a.shown("git_discard", since_start()), @"
    error (conflict): Another hand has changed this conversation's lines since: image.
    hint: Nothing was changed. Select the other changes by `paths` or `ids`, and edit these by hand.
    ");
    b.call("git_discard", since_start());
    assert_eq!(repo.read("image"), "\0first");
}

#[test]
fn taking_start_again_begins_anew() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.replace("f", "one", "ONE");
    a.call("git_checkpoint", json!({}));
    a.replace("f", "four", "FOUR");
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @"
    Committed 1 patch (operation 2).
    [sha1] Mine (f)
    Left alone: f (before the checkpoint).
    ");
    assert_eq!(committed(&repo, "f"), BASE.replace("four", "FOUR"));
}

#[test]
fn whole_files_are_whose_they_were_when_a_commit_is_taken_back() {
    let repo = Scratch::with(&[("f", BASE), ("old-image", "\0old")]);
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.write("image", b"\0new");
    a.shell("rm old-image; touch empty; sleep 0.05");
    a.commit();
    b.shell("git reset -q HEAD~; echo own >> f");
    b.commit();
    assert_eq!(status(&repo), " D old-image\n?? empty\n?? image\n");
    a.commit();
    assert_eq!(status(&repo), "");
}

#[test]
fn anothers_lines_at_either_end_of_a_new_file_are_not_taken() {
    for text in ["own\nother\n", "other\nown\n", "other\nown\nlast\n"] {
        for before_commit in ["true", "git add -N new", "git add new"] {
            let repo = repo();
            let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
            a.write("new", "own\n");
            b.write("new", text);
            b.shell(before_commit);
            a.commit();
            assert_eq!(committed(&repo, "new"), "own\n", "{before_commit}");
        }
    }
}

#[test]
fn a_discard_leaves_no_empty_file_and_names_none_that_it_removed() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    repo.write("notes", "a person's\n");
    a.write("own", "own\n");
    std::fs::rename(repo.root.join("own"), repo.root.join("renamed")).unwrap();
    a.shell("mv notes moved");
    assert_snapshot!(a.shown("git_discard", since_start()), @"Discarded 3 patches in moved, notes, renamed (operation 1).");
    assert_eq!(status(&repo), "?? notes\n");
}
