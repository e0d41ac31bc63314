//! A branch that has merges in it: a rebase flattens them, and any other rewrite keeps them.

use insta::assert_snapshot;
use serde_json::json;

use super::forked;
use crate::support::Scratch;

/// `topic` has `one` and `two`, a merge of `main`, and `three`.
fn with_main_merged() -> Scratch {
    let repo = forked(&["f", "g"]);
    repo.commit_edit("f", 2, "one");
    repo.commit_edit("f", 8, "two");
    repo.main_edits("f", 14, "main");
    repo.git(&["merge", "-q", "-m", "Merge main", "main"]);
    repo.commit_edit("f", 20, "three");
    repo
}

/// `topic` has `one`, then `two` on one side of a merge and `side` and `more` on the other.
fn with_a_side_branch() -> Scratch {
    let repo = forked(&["f", "g"]);
    repo.commit_edit("f", 2, "one");
    repo.git(&["switch", "-qc", "side"]);
    repo.commit_edit("g", 2, "side");
    repo.commit_edit("g", 8, "more");
    repo.git(&["switch", "-q", "topic"]);
    repo.commit_edit("f", 8, "two");
    repo.git(&["merge", "-q", "-m", "Merge side", "side"]);
    repo.git(&["branch", "-qd", "side"]);
    repo
}

#[test]
fn a_rebase_flattens_merges_as_git_does_and_names_them() {
    let repo = with_main_merged();
    repo.main_edits("g", 2, "later");
    let log = || repo.git(&["log", "--format=%T %an %ad %B"]);
    repo.git(&["rebase", "-q", "main"]);
    let wanted = log();
    repo.git(&["reset", "-q", "--hard", "ORIG_HEAD"]);
    assert_snapshot!(repo.run_undoably(&["rebase", "main"]), @r#"
    Rebased 3 commits (operation 1).
    [sha1] one
    [sha2] two
    [sha3] three
    Flattened: [sha4] "Merge main".
    "#);
    assert_eq!(log(), wanted);
}

#[test]
fn a_conflict_that_a_merge_settled_takes_a_second_call() {
    let repo = forked(&["f"]);
    repo.commit_edit("f", 2, "topic");
    repo.main_edits("f", 2, "main");
    repo.git_stops(&["merge", "main"]);
    repo.write("f", repo.at("main", "f").replace("main", "both"));
    repo.commit("Merge main");
    repo.refused("git_rewrite", json!({"onto": "main"}), "conflict");
    repo.run_undoably(&["rebase", "main", "f=incoming"]);
    assert_eq!(repo.subjects(), ["base", "main", "topic"]);
}

#[test]
fn a_merges_own_change_is_not_lost_without_accept() {
    for conflicts in [false, true] {
        let repo = forked(&["f"]);
        repo.commit_edit("f", 2, "topic");
        repo.main_edits("f", if conflicts { 2 } else { 10 }, "main");
        repo.git(&["merge", "-q", "--no-commit", "-Xours", "main"]);
        repo.edit("f", "line 20", "only in the merge");
        repo.commit("Merge main");
        let mut call = json!({"onto": "main", "force": true});
        if conflicts {
            call["resolutions"] = json!([{"path": "f", "take": "incoming"}]);
        }
        assert!(
            repo.refused("git_rewrite", call.clone(), "conflict")
                .contains("changes of its own in f")
        );
        call["accept"] = true.into();
        repo.call("git_rewrite", call);
    }
}

#[test]
fn an_octopus_merge_is_flattened_too() {
    let repo = forked(&["f", "g", "h"]);
    for (branch, path) in [("first", "g"), ("second", "h")] {
        repo.git(&["branch", branch]);
        repo.commit_on(branch, branch, || repo.edit(path, "line 2", branch));
    }
    repo.commit_edit("f", 2, "topic");
    repo.git(&["merge", "-q", "--no-edit", "first", "second"]);
    repo.main_edits("f", 20, "main");
    repo.run_undoably(&["rebase", "main"]);
    assert_eq!(
        repo.subjects(),
        ["base", "main", "topic", "first", "second"]
    );
}

#[test]
fn rewording_squashing_and_reordering_keep_the_merge() {
    let repo = with_main_merged();
    let tree = repo.sha("HEAD^{tree}");
    repo.run_undoably(&["reword", "HEAD~3", "-m", "first"]);
    repo.run_undoably(&["move", "HEAD~2", "--before", "HEAD~3"]);
    repo.run_undoably(&["squash", "HEAD~3", "HEAD~2", "-m", "both"]);
    repo.run_undoably(&["reword", "HEAD~", "-m", "Take main in"]);
    assert_snapshot!(repo.graph(), @r"
    * three
    *   Take main in
    |\
    | * main
    * | both
    |/
    * base
    ");
    assert_eq!(
        (repo.sha("HEAD^{tree}"), repo.sha("HEAD~^2")),
        (tree, repo.sha("main"))
    );
}

#[test]
fn either_side_of_a_merge_can_be_rewritten() {
    let repo = with_a_side_branch();
    let plan = json!([{"from": "HEAD^", "message": "2"}, {"from": "HEAD^2", "message": "More"}, {"from": "HEAD~2", "message": "1"}]);
    assert_snapshot!(repo.shown("git_rewrite", json!({"partial": true, "commits": plan})), @"
    Wrote 4 commits (operation 1).
    [sha1] 1
    [sha2] 2
    [sha3] Merge side
    [sha4] More
    ");
    repo.run_undoably(&["squash", "HEAD^2^", "HEAD^2", "-m", "The side"]);
    assert_snapshot!(repo.graph(), @r"
    *   Merge side
    |\
    | * The side
    * | 2
    |/
    * 1
    * base
    ");
    assert_snapshot!(repo.run_refused(&["squash", "HEAD^", "HEAD^2"]), @"
    error (invalid_argument): [sha1] is on another side of a merge than other commits of the plan.
    hint: Make a call for each side.
    ");
}

#[test]
fn a_merge_is_neither_squashed_nor_dropped() {
    let repo = with_main_merged();
    assert_snapshot!(repo.run_refused(&["squash", "HEAD~", "HEAD"]), @r#"
    error (conflict): [sha1] "Merge main" is a merge, which a plan cannot squash, drop or move past another.
    hint: Give it an entry of its own, or leave it to --partial. A rebase with --onto flattens it, and --revert takes back what it brought.
    "#);
    repo.refused("git_rewrite", json!({"drop": "HEAD~"}), "conflict");
    repo.refused(
        "git_rewrite",
        json!({"commits": [{"from": ["HEAD~3", "HEAD~2"]}, {"from": "HEAD"}]}),
        "conflict",
    );
}

#[test]
fn a_fix_is_absorbed_below_a_merge_and_mains_lines_stay() {
    let repo = with_main_merged();
    repo.edit("f", "one", "mended");
    repo.edit("f", "main", "not ours");
    assert_snapshot!(repo.run_undoably(&["absorb", "."]), @"
    Absorbed 1 patch (operation 1).
    [sha1] one (gets e0fb95f253ad)
    [sha2] two
    [sha3] Merge main
    [sha4] three
    92b9fd972a81 in f stays: its lines came in with a merge.
    --into names a commit for them, on either side of the merge.
    ");
    assert!(
        repo.at("HEAD~3", "f").contains("mended") && !repo.at("HEAD", "f").contains("not ours")
    );
    assert_eq!(repo.sha("HEAD~^2"), repo.sha("main"));
    assert_eq!(
        repo.git(&["show", "--remerge-diff", "--format=", "HEAD~"]),
        ""
    );
}

#[test]
fn a_fix_below_a_fork_reaches_both_sides() {
    let repo = with_a_side_branch();
    let shape = repo.graph();
    repo.edit("f", "one", "mended");
    repo.run_undoably(&["absorb", "."]);
    assert_eq!(repo.graph(), shape);
    assert!(repo.at("HEAD^2", "f").contains("mended"));
    repo.edit("g", "side", "mended");
    repo.run_undoably(&["absorb", ".", "--into", "HEAD^2^"]);
    assert_eq!(
        (repo.graph(), repo.git(&["status", "--porcelain"])),
        (shape, String::new())
    );
    assert_eq!(
        repo.git(&["show", "--remerge-diff", "--format=", "HEAD"]),
        ""
    );
}
