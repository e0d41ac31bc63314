//! `morsel merge`, `revert` and `pick`, against git's own.

use insta::assert_snapshot;
use serde_json::json;

use super::forked;
use crate::support::Scratch;

fn diverged() -> Scratch {
    let repo = forked(&["f", "g"]);
    repo.main_edits("f", 2, "first");
    repo.main_edits(
        "f",
        8,
        "second\n\nSigned-off-by: Author <author@example.com>",
    );
    repo.commit_edit("f", 20, "topic");
    repo
}

/// Runs the same job with git and with morsel, and compares the commits.
#[track_caller]
fn check_as_git(repo: &Scratch, gits: &[&str], ours: &[&str]) {
    let start = repo.sha("HEAD");
    let log = || repo.git(&["log", "--graph", "--topo-order", "--format=%T %an %B"]);
    repo.git(gits);
    let wanted = log();
    repo.git(&["reset", "-q", "--hard", &start]);
    repo.run_undoably(ours);
    assert_eq!(log(), wanted, "{ours:?}");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.git(&["reset", "-q", "--hard", &start]);
}

#[test]
fn a_merge_has_gits_message_for_each_kind_of_name() {
    let repo = diverged();
    repo.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    repo.git(&["tag", "-am", "The first release", "v1", "main"]);
    for name in [
        "main",
        "origin/main",
        "v1",
        "main~",
        "main~1",
        &repo.sha("main")[..8],
    ] {
        check_as_git(&repo, &["merge", "--no-edit", name], &["merge", name]);
    }
    check_as_git(
        &repo,
        &["merge", "-m", "Mine", "main"],
        &["merge", "-m", "Mine", "main"],
    );
    repo.git(&["config", "merge.log", "true"]);
    check_as_git(&repo, &["merge", "--no-edit", "main"], &["merge", "main"]);
}

#[test]
fn a_merge_goes_around_uncommitted_work_and_takes_resolutions() {
    let repo = diverged();
    repo.commit_edit("f", 2, "clash");
    repo.edit("f", "line 28", "unstaged");
    repo.edit("g", "line 2", "staged");
    repo.git(&["add", "g"]);
    assert_snapshot!(repo.run_refused(&["merge", "main"]).lines().next().unwrap(), @"error (conflict): Nothing was changed: 1 conflict");
    assert_snapshot!(repo.run_undoably(&["merge", "main", "f=both"]), @"
    Merged main (operation 1).
    [sha1] Merge branch 'main' into topic
    ");
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f\nM  g\n");
    assert!(repo.read("f").contains("clash\nfirst\n") && !repo.at("HEAD", "g").contains("staged"));
}

#[test]
fn a_fast_forward_is_as_the_flags_and_the_settings_say() {
    let repo = diverged();
    assert_snapshot!(repo.run_refused(&["merge", "--ff-only", "main"]), @"
    error (conflict): The branch has commits that main lacks, and only a fast-forward is allowed.
    hint: Rebase with --onto, or ask for a merge commit with --fast-forward never.
    ");
    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
    check_as_git(&repo, &["merge", "main"], &["merge", "main"]);
    check_as_git(
        &repo,
        &["merge", "--no-ff", "--no-edit", "main"],
        &["merge", "--no-ff", "main"],
    );
    repo.git(&["config", "merge.ff", "false"]);
    check_as_git(&repo, &["merge", "--no-edit", "main"], &["merge", "main"]);
    assert_snapshot!(repo.run_undoably(&["merge", "--ff", "main"]), @r#"
    Merged main (operation 10).
    The branch moves to [sha1] "second".
    "#);
    assert_snapshot!(repo.run(&["merge", "main~"]), @"
    Nothing was changed.
    The branch has main~ already.
    ");
}

#[test]
fn a_merge_that_git_would_refuse_or_morsel_cannot_make_changes_nothing() {
    let repo = diverged();
    let stranger = repo.git(&["commit-tree", "-m", "Stranger", "HEAD^{tree}"]);
    repo.git(&["branch", "stranger", stranger.trim()]);
    assert_snapshot!(repo.run_refused(&["merge", "stranger"]), @"
    error (conflict): The branch shares no history with stranger.
    hint: Nothing was changed. If they are to be joined all the same, use `git merge --allow-unrelated-histories`.
    ");
    assert_snapshot!(repo.run_refused(&["merge", "main", "stranger"]).lines().next().unwrap(), @"error: morsel makes no octopus merge: merge one revision at a time, or use `git merge`");
    assert_snapshot!(repo.shown("git_rewrite", json!({"merge": "main", "onto": "main"})), @"
    error (invalid_argument): `onto` does not go with a merge.
    hint: Leave it out, or make a call for each.
    ");
}

#[test]
fn a_merge_and_a_revert_run_the_hooks_that_git_runs() {
    let repo = diverged();
    for hook in [
        "pre-merge-commit",
        "pre-commit",
        "prepare-commit-msg",
        "commit-msg",
        "post-commit",
        "post-merge",
    ] {
        repo.hook(hook, &format!("echo {hook} $2 >> .git/ran"));
    }
    let start = repo.sha("HEAD");
    for words in [
        ["merge", "--no-edit", "main"],
        ["revert", "--no-edit", "HEAD"],
    ] {
        let ran = |run: &dyn Fn()| {
            repo.write(".git/ran", "");
            run();
            repo.git(&["reset", "-q", "--hard", &start]);
            repo.read(".git/ran")
        };
        assert_eq!(ran(&|| _ = repo.run(&words)), ran(&|| _ = repo.git(&words)));
    }
    repo.hook("pre-merge-commit", "git diff --cached --name-only; exit 1");
    assert_snapshot!(repo.run_refused(&["merge", "main"]), @"
    error (hook_failed): The pre-merge-commit hook refused.
    f
    hint: Mend what it names, then call again.
    ");
}

#[test]
fn a_revert_has_gits_messages() {
    let repo = diverged();
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    check_as_git(
        &repo,
        &["revert", "--no-edit", "-m", "1", "HEAD"],
        &["revert", "-m", "1", "HEAD"],
    );
    check_as_git(
        &repo,
        &["revert", "--no-edit", "main~2..main"],
        &["revert", "main~2..main"],
    );
    check_as_git(
        &repo,
        &["revert", "--no-edit", "main~", "HEAD~"],
        &["revert", "main~", "HEAD~"],
    );
    assert_snapshot!(repo.run_refused(&["revert", "HEAD"]), @r#"
    error (invalid_argument): [sha1] "Merge branch 'main' into topic" is a merge, so its change depends on the parent that it is compared with.
    hint: Give --mainline 1 for what it brought into the branch that it was made on.
    "#);
    assert_snapshot!(repo.run_undoably(&["revert", "main~"]), @r#"
    Reverted 1 commit (operation 10).
    [sha1] Revert "first" (f)
    "#);
    assert_snapshot!(repo.stable(&repo.run(&["revert", "main~"])), @r#"
    Nothing was changed.
    Left out, with nothing to add: [sha1] "first".
    "#);
    check_as_git(&repo, &["revert", "--no-edit", "HEAD"], &["revert", "HEAD"]);
}

#[test]
fn a_pick_takes_ranges_and_merges_and_records_its_origin() {
    let repo = diverged();
    check_as_git(
        &repo,
        &["cherry-pick", "-x", "topic..main"],
        &["pick", "-x", "topic..main"],
    );
    repo.git(&["switch", "-qc", "merged", "main~2"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "main"]);
    repo.git(&["switch", "-q", "topic"]);
    check_as_git(
        &repo,
        &["cherry-pick", "-m", "1", "merged"],
        &["pick", "-m", "1", "merged"],
    );
    assert_snapshot!(repo.run_refused(&["pick", "-m", "3", "merged"]), @r#"
    error (invalid_argument): [sha1] "Merge branch 'main' into merged" has 2 parents, so it has no parent 3.
    hint: --mainline counts from 1.
    "#);
    assert_snapshot!(repo.run_refused(&["pick", "main..main~"]), @"
    error (invalid_argument): The range main..main~ has no commit.
    hint: A..B has the commits of B that A lacks, so the earlier one goes first.
    ");
}

#[test]
fn a_commit_of_the_branch_that_was_reverted_can_be_picked_again() {
    let repo = diverged();
    repo.git(&["revert", "--no-edit", "HEAD"]);
    check_as_git(&repo, &["cherry-pick", "HEAD~"], &["pick", "HEAD~"]);
}

#[test]
fn a_shallow_boundary_is_refused_with_the_way_on() {
    let origin = diverged();
    let repo = Scratch::folder();
    let url = format!("file://{}", origin.root.display());
    repo.git(&["clone", "-q", "--depth=1", "--no-single-branch", &url, "."]);
    let calls: [&[&str]; 4] = [
        &["rebase", "origin/main"],
        &["merge", "origin/main"],
        &["pick", "origin/main"],
        &["revert", "HEAD"],
    ];
    for call in calls {
        assert!(repo.run_refused(call).contains("`git fetch --"), "{call:?}");
    }
}

#[test]
fn a_setting_that_would_give_git_another_merge_is_refused() {
    for (key, value) in [
        ("branch.topic.mergeOptions", "--no-ff -s ours"),
        ("branch.topic.mergeOptions", "--squash"),
        ("merge.verifySignatures", "true"),
        ("pull.twohead", "ours"),
    ] {
        let repo = forked(&["f"]);
        repo.main_edits("f", 1, "main");
        repo.git(&["config", key, value]);
        assert_eq!(
            repo.run_refused(&["merge", "main"]).lines().next().unwrap(),
            format!(
                "error (unsupported): {key} is {value:?}, which morsel's merge does not follow."
            )
        );
    }
}
