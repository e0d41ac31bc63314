//! Conflicts that git's markers misrepresent, and going on from each kind of stop.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::conflicts::{conflicts, take};
use crate::support::{Scratch, numbered};

/// Gives `path` its three versions. `main`, the current side, is checked out, and `side` has the incoming one.
fn fork(repo: &Scratch, path: &str, [base, current, incoming]: [&str; 3]) {
    repo.write(path, base);
    repo.commit("base");
    repo.git(&["switch", "-qc", "side"]);
    repo.write(path, incoming);
    repo.commit("incoming\n\n#12 is the cause");
    repo.git(&["switch", "-q", "main"]);
    repo.write(path, current);
    repo.commit("current");
}

fn forked(path: &str, versions: [&str; 3]) -> Scratch {
    let repo = Scratch::repo();
    fork(&repo, path, versions);
    repo
}

/// The listing of one conflict. Its ID depends on the commits' dates, so it becomes `[id]`.
fn listing(repo: &Scratch) -> String {
    let id = conflicts(repo)[0]["id"].as_str().unwrap().to_owned();
    repo.shown("git_list_conflicts", json!({}))
        .replace(&id, "[id]")
}

fn take_and_continue(path: &str, side: &str) -> Value {
    json!({"resolutions": [{"path": path, "take": side}], "then": "continue"})
}

#[test]
fn a_file_in_lfs_is_one_conflict_and_a_side_is_its_content() {
    let repo = Scratch::repo();
    repo.git(&["config", "filter.lfs.process", "git-lfs filter-process"]);
    repo.write(
        ".gitattributes",
        "*.bin filter=lfs diff=lfs merge=lfs -text\n",
    );
    fork(&repo, "a.bin", ["base\n", "ours\n", "theirs\n"]);
    repo.git_stops(&["merge", "side"]);
    assert_snapshot!(listing(&repo), @"
    merge: 1 conflict
    current is main ([sha1])
    incoming is side ([sha2])
    [id] a.bin (both sides changed this Git LFS file)
    ");
    assert_snapshot!(repo.refused("git_resolve", take("a.bin", "worktree"), "conflict"), @"
    error (conflict): a.bin still has a conflict marker, on line 2.
    hint: Edit the markers away, or take a side.
    ");
    repo.refused("git_stage_patch", json!({"paths": ["a.bin"]}), "conflict");
    repo.call("git_resolve", take_and_continue(".", "incoming"));
    assert_eq!(repo.read("a.bin"), "theirs\n");
    assert_eq!(repo.sha("HEAD:a.bin"), repo.sha("side:a.bin"));
}

#[test]
fn a_change_that_both_sides_made_beside_a_conflict_is_part_of_it() {
    let repo = forked("f", ["a\nx = old\n", "a\nx = new\n", "A\nx = new\n"]);
    repo.git_stops(&["merge", "side"]);
    let sides = ["base", "current", "incoming"].map(|side| conflicts(&repo)[0][side].clone());
    assert_eq!(sides, ["a\nx = old\n", "a\nx = new\n", "A\nx = new\n"]);
    repo.call("git_resolve", take("f", "base"));
    assert_eq!(repo.read("f"), "a\nx = old\n");
}

#[test]
fn both_does_not_double_the_lines_between_conflicts_that_git_joined() {
    let with = |line: &str| format!("fn a() {{\n{line}}}\nfn b() {{\n{line}}}\n");
    let repo = forked(
        "a.rs",
        [&with(""), &with("    ours();\n"), &with("    theirs();\n")],
    );
    repo.git_stops(&["merge", "side"]);
    assert_eq!(repo.read("a.rs").matches("<<<<<<<").count(), 1);
    let listed = conflicts(&repo);
    assert_eq!(listed.len(), 2);
    for conflict in listed {
        repo.call(
            "git_resolve",
            json!({"resolutions": [{"id": conflict["id"], "take": "both"}]}),
        );
    }
    assert_eq!(repo.staged("a.rs"), with("    ours();\n    theirs();\n"));
}

#[test]
fn content_of_a_popped_stash_stays_denied_under_a_new_name() {
    let secret = |value: &str| format!("KEY={value}\n{}", numbered(9));
    let repo = Scratch::with(&[(".env", &secret("base"))]);
    repo.write(".env", secret("stashed"));
    repo.git(&["stash", "-q"]);
    repo.git(&["mv", ".env", "conf"]);
    repo.write("conf", secret("ours"));
    repo.commit("rename");
    repo.git_stops(&["stash", "pop"]);
    assert_eq!(conflicts(&repo)[0]["note"], "denied");
}

#[test]
fn content_stays_denied_under_a_new_name_where_git_notes_no_trees() {
    let secret = |value: &str| format!("KEY={value}\n{}", numbered(9));
    for way in ["checkout", "the patch renames", "the branch renames"] {
        let repo = Scratch::with(&[(".env", &secret("base"))]);
        repo.git(&["switch", "-qc", "renamed"]);
        repo.git(&["mv", ".env", "conf"]);
        repo.write("conf", secret("renamed"));
        repo.commit("Rename");
        repo.git(&["switch", "-q", "main"]);
        repo.write(".env", secret("edited"));
        if way == "checkout" {
            repo.git(&["checkout", "-m", "renamed"]);
        } else {
            repo.commit("Edit");
            let [onto, patched] = if way == "the patch renames" {
                ["main", "renamed"]
            } else {
                ["renamed", "main"]
            };
            repo.write(
                "../patch",
                repo.git(&["format-patch", "-1", "--stdout", patched]),
            );
            repo.git(&["switch", "-q", onto]);
            repo.git(&["reflog", "expire", "--expire=now", "--all"]);
            repo.git_stops(&["am", "-3", "../patch"]);
        }
        let listing = repo.text("git_list_conflicts", json!({}));
        assert!(
            listing.contains("denied") && !listing.contains("KEY"),
            "{way}: {listing}"
        );
    }
}

#[test]
fn an_unstaged_edit_that_stops_a_rebase_is_named_and_so_is_its_loss() {
    let repo = forked("f", ["a\n", "ours\n", "theirs\n"]);
    repo.write("other", "committed\n");
    repo.commit("Add another");
    repo.git_stops(&["rebase", "main", "side"]);
    repo.write("other", "edited\n");
    let mut arguments = take("f", "both");
    arguments["then"] = "continue".into();
    assert_snapshot!(repo.refused("git_resolve", arguments, "conflict"), @"
    error (conflict): Git does not continue a rebase while there are unstaged edits, as in other.
    hint: Nothing was changed. If they belong in this commit, stage them. If not, git_discard sets them aside, and git_undo with its `operation` brings them back after the rebase.
    ");
    assert_snapshot!(repo.shown("git_resolve", json!({"then": "abort"})), @r#"
    warning: Git also removed unstaged edits outside the conflicts: other.
    Undoing operation 1 brings back the files as they were, but not the rebase. Ran git's rebase --abort, which undo cannot take back. HEAD is [sha1] "incoming".
    "#);
}

#[test]
fn a_line_longer_than_any_reply_is_cut_in_the_listing_and_whole_in_the_file() {
    let [base, current, incoming] =
        ["base", "ours", "theirs"].map(|word| format!("{word} {}\n", "x ".repeat(1_200_000)));
    let repo = forked("f.js", [&base, &current, &incoming]);
    repo.git_stops(&["merge", "side"]);
    let listed = repo.json("git_list_conflicts", json!({"max_tokens": 1000}));
    assert_eq!(listed["conflicts"][0]["cut"], true);
    assert!(
        listed["conflicts"][0]["incoming"]
            .as_str()
            .unwrap()
            .starts_with("theirs x x")
    );
    repo.call("git_resolve", take("f.js", "incoming"));
    assert!(repo.staged("f.js") == incoming);
}

#[test]
fn edits_of_neighbouring_lines_show_all_that_text_replaces() {
    let [current, incoming] = [
        "value = first\nunit = second.strip()\n",
        "value = first.trim()\nunit = second\n",
    ];
    let repo = forked("f", ["value = first\nunit = second\n", current, incoming]);
    repo.git_stops(&["merge", "side"]);
    let listing = repo.shown("git_list_conflicts", json!({}));
    let id = conflicts(&repo)[0]["id"].clone();
    assert_snapshot!(listing.replace(id.as_str().unwrap(), "[id]"), @"
    merge: 1 conflict
    current is main ([sha1])
    incoming is side ([sha2])
    [id] f:1 (the sides edit neighbouring lines; to keep both edits, give text for all of them)
    current ([sha1] current):
     value = first
    -unit = second
    +unit = second.strip()
    incoming ([sha2] incoming):
    -value = first
    +value = first.trim()
     unit = second
    ");
}

#[test]
fn undo_after_a_rebase_went_on_says_why_it_cannot() {
    let repo = forked("f", ["a\n", "ours\n", "theirs\n"]);
    repo.write("other", "new\n");
    repo.commit("Add another");
    repo.git_stops(&["rebase", "main", "side"]);
    repo.call("git_resolve", take("f", "both"));
    repo.call("git_resolve", json!({"then": "continue"}));
    repo.write("f", "edited by a later commit\n");
    assert_snapshot!(repo.shown("git_undo", json!({})), @"
    error (conflict): Operation 1 was made while git was stopped. Git has gone on or given up since, and undo cannot take that back.
    hint: `git reflog` has the commit from before the merge or rebase. The earlier bytes are kept in [home]/root/.git/morsel/journal/1.op.
    ");
}

#[test]
fn the_base_gets_the_line_endings_of_the_checkout() {
    let repo = forked("f", ["a\nb\nc\n", "a\nours\nc\n", "a\ntheirs\nc\n"]);
    repo.git(&["config", "core.autocrlf", "true"]);
    repo.git_stops(&["merge", "side"]);
    repo.call("git_resolve", take("f", "base"));
    assert_eq!(repo.read("f"), "a\r\nb\r\nc\r\n");
    assert_eq!(repo.staged("f"), "a\nb\nc\n");
}

#[test]
fn both_gives_two_whole_functions() {
    let function = |name: &str| format!("\nfunction {name}() {{\n  return '{name}';\n}}\n");
    let base = function("first");
    let [current, incoming] = ["ours", "theirs"].map(|name| base.clone() + &function(name));
    let repo = forked("a.js", [&base, &current, &incoming]);
    let both = current.clone() + &function("theirs");

    repo.git_stops(&["merge", "side"]);
    repo.call("git_resolve", take("a.js", "both"));
    assert_eq!(repo.read("a.js"), both);

    repo.git(&["reset", "-q", "--hard"]);
    repo.git(&["switch", "-q", "side"]);
    repo.call(
        "git_rewrite",
        json!({"onto": "main", "resolutions": [{"path": "a.js", "take": "both"}]}),
    );
    assert_eq!(repo.read("a.js"), both);
}

#[test]
fn a_rebase_in_memory_has_no_work_tree_to_take() {
    let repo = forked("f", ["1\n", "2\n", "3\n"]);
    repo.git(&["switch", "-q", "side"]);
    let arguments = json!({"onto": "main", "resolutions": [{"path": "f", "take": "worktree"}]});
    assert_snapshot!(repo.refused("git_rewrite", arguments, "invalid_argument"), @"
    error (invalid_argument): This merge is made in memory, so the work tree has no merged f for `worktree` to take.
    hint: Take a side, or give `text`.
    ");
}

#[test]
fn content_stays_denied_under_the_name_that_a_side_gave_it() {
    let secret = |value: &str| format!("KEY={value}\n{}", numbered(9));
    let repo = forked(
        ".env",
        [&secret("base"), &secret("ours"), &secret("theirs")],
    );
    repo.git(&["mv", ".env", "conf"]);
    repo.commit("rename");
    repo.git_stops(&["merge", "side"]);
    assert_snapshot!(listing(&repo), @"
    merge: 1 conflict
    current is main ([sha1])
    incoming is side ([sha2])
    [id] conf (denied)
    ");
    assert!(
        !repo
            .json("git_list_conflicts", json!({}))
            .to_string()
            .contains("KEY")
    );

    repo.git(&["merge", "--abort"]);
    repo.git(&["switch", "-q", "side"]);
    assert!(
        !repo
            .error("git_rewrite", json!({"onto": "main"}))
            .json()
            .to_string()
            .contains("KEY")
    );
}

#[test]
fn a_commit_with_a_hash_line_that_is_left_empty_is_dropped_as_by_git() {
    let repo = forked("f", ["1\n", "2\n", "3\n"]);
    repo.git_stops(&["rebase", "main", "side"]);
    assert_snapshot!(repo.shown("git_resolve", take_and_continue("f", "current")), @r#"
    Resolved 1 conflict in 1 file (operation 1).
    Left out, with nothing to add: [sha1] "incoming". Ran git's rebase --continue, which undo cannot take back. HEAD is [sha2] "current".
    "#);
    assert_eq!(repo.sha("side"), repo.sha("main"));
}

#[test]
fn continuing_from_an_edit_stop_amends_and_keeps_the_message() {
    for has_staged in [false, true] {
        let repo = forked("f", ["1\n", "2\n", "3\n"]);
        repo.git(&["switch", "-q", "side"]);
        let messages = repo.git(&["log", "--format=%an%B"]);
        repo.git(&[
            "-c",
            "sequence.editor=echo edit side >",
            "rebase",
            "-qi",
            "HEAD~",
        ]);
        if has_staged {
            repo.write("more", "1\n");
            repo.git(&["add", "more"]);
        }
        repo.call("git_resolve", json!({"then": "continue"}));
        assert_eq!(repo.git(&["log", "--format=%an%B", "side"]), messages);
        assert_eq!(
            repo.git(&["status", "--porcelain", "--branch"]),
            "## side\n"
        );
    }
}

#[test]
fn a_failure_to_sign_is_not_blamed_on_a_hook() {
    for command in [
        &["merge", "side"][..],
        &["cherry-pick", "side"],
        &["rebase", "-S", "main", "side"],
    ] {
        let repo = forked("f", ["1\n", "2\n", "3\n"]);
        repo.hook("pre-commit", "true");
        repo.git(&["config", "commit.gpgSign", "true"]);
        repo.git(&["config", "gpg.program", "false"]);
        repo.git_stops(command);
        let error = repo.error("git_resolve", take_and_continue("f", "incoming"));
        assert_eq!(error.kind().as_str(), "git", "{}", error.text());
        assert!(error.message().contains("sign"), "{}", error.text());
    }
}

#[test]
fn a_later_stop_of_a_rebase_names_what_has_been_replayed() {
    let repo = forked("f", ["1\n", "2\n", "3\n"]);
    repo.git(&["switch", "-q", "side"]);
    repo.write("f", "4\n");
    repo.commit("second");
    repo.git_stops(&["rebase", "main"]);
    let reply = repo.json("git_resolve", take_and_continue("f", "both"));
    assert_eq!(reply["current"]["name"], "main with 1 commit replayed");
    assert_eq!(reply["current"]["sha"], repo.sha("HEAD"));
}

#[test]
fn a_merge_that_was_continued_is_undone_to_its_bytes() {
    let repo = forked("f", ["1\n", "2\n", "3\n"]);
    repo.git_stops(&["merge", "side"]);
    repo.write(".git/MERGE_MSG", b"Merge caf\xe9\n");
    let stopped = repo.state();
    let reply = repo.json("git_resolve", take_and_continue("f", "incoming"));
    repo.call("git_undo", json!({"operation": reply["operation"]}));
    assert_eq!(
        std::fs::read(repo.root.join(".git/MERGE_MSG")).unwrap(),
        b"Merge caf\xe9\n"
    );
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), stopped);
}

/// How many git processes one call takes to settle `files` conflicts of each of five kinds.
fn processes_to_settle(files: usize) -> usize {
    let mut repo = Scratch::repo();
    repo.write(".gitattributes", "crlf* eol=crlf\nident* ident\n");
    for (version, branch) in ["base", "side", "main"].into_iter().enumerate() {
        if version > 0 {
            repo.git(&["switch", "-qC", branch, "base"]);
        }
        for number in 0..files {
            for kind in ["text", "crlf", "ident", "edited"] {
                repo.write(
                    format!("{kind}{number}"),
                    format!("{kind} {number} {branch}\n"),
                );
            }
            repo.write(format!("binary{number}"), format!("\0{number} {branch}"));
        }
        repo.commit(branch);
        if version == 0 {
            repo.git(&["tag", "base"]);
        }
    }
    repo.git_stops(&["merge", "side"]);
    for number in 0..files {
        repo.write(format!("edited{number}"), "settled\n");
    }
    let processes = repo.processes_of("git_resolve", take(".", "incoming"));
    assert_eq!(repo.git(&["ls-files", "--unmerged"]), "");
    processes
}

#[test]
fn any_number_of_conflicts_takes_at_most_thirty_processes() {
    for files in [1, 40] {
        let processes = processes_to_settle(files);
        assert!(processes <= 30, "{processes} for {files} of each kind");
    }
}
