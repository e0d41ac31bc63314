//! A SHA that morsel has replaced stands for its successor, and no other commit off the branch stands for anything.

use insta::assert_snapshot;
use serde_json::json;

use super::{forked, stack};

#[test]
fn one_listing_serves_for_several_rewrites() {
    let repo = stack(&[2, 12, 22]);
    let [first, second, third] =
        ["HEAD~2", "HEAD~", "HEAD"].map(|name| repo.sha(name)[..10].to_owned());
    repo.run(&["reword", &first, "-m", "One"]);
    repo.run(&["reword", &second, "-m", "Two"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    assert_snapshot!(repo.run_undoably(&["reword", &third, "-m", "Three"]), @"
    Wrote 1 commit (operation 3).
    [sha1] Three
    Rewritten since: [sha2] is now [sha3].
    ");
    repo.edit("f", "line 28", "fix");
    repo.run(&["absorb", ".", "--into", &first]);
    repo.run(&["move", &third, "--before", &second]);
    repo.run(&["revert", &second]);
    assert_eq!(
        repo.subjects(),
        ["base", "One", "Three", "Two", "Revert \"Two\""]
    );
    assert!(repo.at("HEAD~3", "f").contains("fix"));
}

#[test]
fn an_amended_commit_does_not_come_back_under_its_old_name() {
    for by_morsel in [true, false] {
        let repo = forked(&["f"]);
        let old = repo.commit_edit("f", 2, "work\ndebug");
        repo.edit("f", "work\ndebug", "work");
        if by_morsel {
            repo.run(&["commit", "f", "--amend"]);
            repo.run(&["reword", &old, "-m", "Work"]);
            assert_eq!(repo.subjects(), ["base", "Work"]);
        } else {
            repo.git(&["commit", "-qa", "--amend", "--no-edit"]);
            assert_snapshot!(repo.run_refused(&["reword", &old, "-m", "Work"]), @r#"
            error (invalid_argument): [sha1] "work debug" is not on this branch, nor is any commit that morsel made of it.
            hint: `morsel log` lists the branch's commits. To copy this one onto it: `morsel rewrite --partial --commits '[{"from":["[sha1]"],"pick":true}]'`.
            "#);
        }
        assert!(!repo.at("HEAD", "f").contains("debug"));
    }
}

#[test]
fn a_commit_that_was_split_has_no_one_successor() {
    let repo = stack(&[2, 12]);
    repo.run(&["squash", "HEAD~", "HEAD", "-m", "Both"]);
    let old = repo.sha("HEAD");
    repo.run(&[
        "split",
        &repo.ids_of(json!({"revision": "HEAD"}))[0],
        "-m",
        "Part",
    ]);
    let error = repo.refused("git_rewrite", json!({"drop": old}), "invalid_argument");
    assert_snapshot!(repo.stable(&error), @r#"
    error (invalid_argument): [sha1] has since become several commits: [sha2] "Both", [sha3] "Part".
    hint: Nothing was changed. Name the one that you mean.
    "#);
}

#[test]
fn a_pick_a_merge_and_a_rebase_take_the_old_commit_itself() {
    let repo = stack(&[2]);
    let old = repo.sha("HEAD");
    repo.edit("f", "edit 2", "line 2");
    repo.write("other", "other\n");
    repo.run(&["commit", ".", "--amend", "-m", "Other"]);
    let calls: [&[&str]; 3] = [&["pick", &old], &["merge", &old], &["rebase", &old]];
    for call in calls {
        repo.run(call);
        assert!(repo.read("f").contains("edit 2"), "{call:?}");
        repo.run(&["undo"]);
    }
}

#[test]
fn an_amend_names_the_branches_on_it_or_takes_them_along() {
    let repo = stack(&[2]);
    repo.git(&["branch", "above"]);
    repo.commit_on("above", "Above", || repo.edit("f", "line 12", "above"));
    repo.edit("f", "line 22", "amended");
    assert_snapshot!(repo.stable(&repo.run(&["commit", "f", "--amend", "--dry-run"])).lines().skip_while(|line| !line.starts_with("warning")).collect::<String>(), @"warning: Left behind on the old commits: above. With --stack, branches follow.");
    assert_snapshot!(repo.run_undoably(&["commit", "f", "--amend", "--stack"]), @"
    Amended with 1 patch (operation 1).
    [sha1] Edit 2 (f)
    Moved along: above.
    ");
    assert_eq!(repo.sha("above~"), repo.sha("topic"));
    assert!(repo.at("above", "f").contains("amended"));

    repo.edit("f", "line 12", "clash");
    repo.hook("pre-commit", "touch ran");
    assert_snapshot!(repo.run_refused(&["commit", "f", "--amend", "--stack"]), @"
    error (conflict): A branch that is stacked on this commit conflicts with its new version, in f.
    hint: Leave out --stack, and rebase that branch afterwards.
    ");
    repo.run_refused(&["commit", "f", "--amend", "--stack", "--dry-run"]);
}

#[test]
fn a_commit_that_was_squashed_since_is_not_reverted_or_dropped_with_the_others() {
    let repo = stack(&[2, 12]);
    let first = repo.sha("HEAD~")[..10].to_owned();
    repo.run(&["squash", "HEAD~", "HEAD"]);
    let refusal = repo.run_refused(&["revert", &first]);
    assert_snapshot!(refusal, @r#"
    error (invalid_argument): [sha1] has since been squashed with other commits, into [sha2] "Edit 2".
    hint: Nothing was changed. Name that commit if all of it is meant, or else split it first.
    "#);
    assert_eq!(repo.run_refused(&["rewrite", "--drop", &first]), refusal);
}

#[test]
fn a_commit_for_which_git_shows_another_is_not_rewritten() {
    let repo = stack(&[2, 12]);
    let other = repo.git(&["commit-tree", "-p", "main", "-m", "other", "main^{tree}"]);
    repo.git(&["replace", "HEAD~", other.trim()]);
    assert_snapshot!(repo.run_refused(&["reword", "HEAD~", "-m", "first"]), @"
    error (unsupported): Git shows another commit in the place of [sha1], and a rewrite would copy that one.
    hint: Nothing was changed. `git replace -d [sha1]` takes the replacement away.
    ");
}
