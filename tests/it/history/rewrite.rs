//! `git_rewrite`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{authorship, stack};
use crate::staging::with_edits;

fn from(commits: &[&str]) -> Value {
    commits
        .iter()
        .map(|commit| json!({"from": [commit]}))
        .collect()
}

#[test]
fn one_plan_rewords_squashes_and_reorders_around_uncommitted_work() {
    let repo = stack(&[2, 8, 14, 20]);
    repo.write("f", with_edits(&[2, 8, 14, 20, 26]));
    repo.git(&["add", "f"]);
    repo.write("f", "unstaged\n");
    repo.hook("post-rewrite", r#"{ echo "$1"; cat; } > .git/rewritten"#);
    let (old, authors, before) = (
        ["HEAD~3", "HEAD~2", "HEAD~1", "HEAD"].map(|name| repo.sha(name)),
        authorship(&repo),
        repo.state(),
    );
    let plan = json!([{"from": [old[0]]}, {"from": [old[3]], "message": "Twenty"}, {"from": [old[1], old[2]]}]);
    assert_snapshot!(repo.stable(&repo.text("git_rewrite", json!({"commits": plan, "dry_run": true}))), @r#"
    Dry run: would rewrite the branch as 3 commits.
    [sha1] Edit 2
    (new) Twenty (f)
    (new) Edit 8 (f)
    warning: "Edit 8" no longer names Author 14 <14@example.com> as an author.
    "#);
    assert_eq!(repo.state(), before);
    repo.call("git_rewrite", json!({"commits": plan}));
    assert_eq!(
        (repo.sha("HEAD~2"), repo.at("HEAD~1", "f")),
        (old[0].clone(), with_edits(&[2, 20]))
    );
    assert_eq!(
        repo.git(&["log", "-2", "--format=%B"]),
        "Edit 8\n\nEdit 14\n\nTwenty\n\n"
    );
    assert_eq!(
        authorship(&repo),
        [0, 3, 1].map(|index| authors[index].clone())
    );
    assert_eq!(
        (repo.staged("f"), repo.read("f")),
        (with_edits(&[2, 8, 14, 20, 26]), "unstaged\n".to_owned())
    );
    let [middle, tip] = ["HEAD~", "HEAD"].map(|name| repo.sha(name));
    assert_eq!(
        repo.read(".git/rewritten"),
        format!(
            "rebase\n{} {middle}\n{} {tip}\n{} {tip}\n",
            old[3], old[1], old[2]
        )
    );
    assert!(
        repo.git(&["reflog", "-1", "topic"])
            .contains("morsel: rewrite 4 commits as 3")
    );
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
}

#[test]
fn both_parts_of_a_split_keep_the_author_and_are_signed() {
    let repo = stack(&[2, 12]);
    repo.call(
        "git_rewrite",
        json!({"commits": [{"from": ["HEAD~", "HEAD"], "message": "Both"}]}),
    );
    let (ids, author) = (
        repo.ids_of(json!({"revision": "HEAD"})),
        authorship(&repo).remove(0),
    );
    repo.sign_commits();
    repo.call(
        "git_rewrite",
        json!({"base": "main", "commits": [{"ids": [ids[1]], "message": "Twelve"}, {"from": "HEAD"}]}),
    );
    assert_eq!(
        (repo.at("HEAD~", "f"), repo.at("HEAD", "f")),
        (with_edits(&[12]), with_edits(&[2, 12]))
    );
    assert_eq!(
        (repo.subjects()[1..].join(" "), authorship(&repo)),
        ("Twelve Both".to_owned(), vec![author; 2])
    );
    assert!(
        repo.git(&["cat-file", "commit", "HEAD~"])
            .contains("gpgsig")
    );
}

#[test]
fn a_plan_that_changes_nothing_keeps_every_sha() {
    let repo = stack(&[2, 12]);
    let before = repo.state();
    assert!(
        repo.json("git_rewrite", json!({"commits": from(&["HEAD~", "HEAD"])}))["operation"]
            .is_null()
    );
    assert_eq!(repo.state(), before);
}

#[test]
fn what_is_left_out_must_be_dropped_and_then_stays_unstaged() {
    let repo = stack(&[2, 12, 22]);
    let text = repo.refused(
        "git_rewrite",
        json!({"commits": from(&["HEAD~2", "HEAD"])}),
        "conflict",
    );
    assert_snapshot!(repo.stable(&text), @r#"
    error (conflict): The plan leaves out changes of 1 commit after main:
    [sha1] "Edit 12", in f
    hint: Put each in some `from`, or give `partial` to leave them as they are. `drop` takes one off the branch.
    "#);
    let last = &repo.ids_of(json!({"revision": "HEAD"}))[0];
    repo.call(
        "git_rewrite",
        json!({"commits": from(&["HEAD~2"]), "drop": [&repo.sha("HEAD~")[..12], last]}),
    );
    assert_eq!(
        (repo.at("HEAD", "f"), repo.read("f")),
        (with_edits(&[2]), with_edits(&[2, 12, 22]))
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f\n");
}

#[test]
fn a_conflict_names_the_commits_and_the_file() {
    let repo = stack(&[2]);
    repo.edit("f", "edit 2", "again");
    repo.commit("Again");
    let text = repo.refused(
        "git_rewrite",
        json!({"commits": from(&["HEAD", "HEAD~"])}),
        "conflict",
    );
    let why = text
        .lines()
        .find(|line| line.contains("builds on"))
        .unwrap();
    assert_snapshot!(repo.stable(why), @r#"Pending, until those are settled: 1 later change to the same files. In f, [sha1] "Again" builds on [sha2] "Edit 2", which the plan puts later or drops."#);
}

#[test]
fn bad_plans_are_refused() {
    let repo = stack(&[2, 12]);
    repo.refused(
        "git_rewrite",
        json!({"commits": from(&["HEAD~", "HEAD", "HEAD"])}),
        "invalid_argument",
    );
    repo.refused(
        "git_rewrite",
        json!({"commits": from(&["main", "HEAD~", "HEAD"])}),
        "invalid_argument",
    );
    repo.refused(
        "git_rewrite",
        json!({"commits": [{"message": "empty"}, {"from": ["HEAD~", "HEAD"]}]}),
        "invalid_argument",
    );
    repo.refused(
        "git_rewrite",
        json!({"commits": [{"ids": ["0123456789ab"], "message": "m"}]}),
        "stale",
    );
    repo.refused(
        "git_rewrite",
        json!({"base": "--root", "commits": from(&["HEAD"])}),
        "not_found",
    );
    repo.refused("git_rewrite", json!({"commits": []}), "conflict");
    repo.hook("commit-msg", "exit 2");
    repo.refused(
        "git_rewrite",
        json!({"commits": [{"from": ["HEAD~", "HEAD"], "message": "m"}]}),
        "hook_failed",
    );
}

#[test]
fn published_and_shared_commits_are_refused() {
    let repo = stack(&[2, 12]);
    let swap = json!({"base": "main", "commits": from(&["HEAD", "HEAD~"])});
    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD~"]);
    assert_snapshot!(repo.stable(&repo.refused("git_rewrite", swap.clone(), "denied")), @r#"
    error (denied): [sha1] "Edit 2" is on origin/topic already.
    hint: Make a new commit instead. If the user wants published history rewritten, this goes on: git_rewrite {"base":"main","commits":[{"from":["HEAD"]},{"from":["HEAD~"]}],"force":true}
    "#);
    repo.call(
        "git_rewrite",
        json!({"commits": [{"from": "HEAD~"}, {"from": "HEAD", "message": "Unpublished"}]}),
    );
    repo.git(&["worktree", "add", "-qf", "../linked", "topic"]);
    assert_snapshot!(repo.stable(&repo.refused("git_rewrite", swap, "conflict")), @r#"
    error (conflict): topic is checked out in "[home]/linked".
    hint: Work on it there, or switch that work tree to another branch.
    "#);
}

#[test]
fn the_root_commit_can_be_rewritten() {
    let repo = stack(&[2]);
    repo.call(
        "git_rewrite",
        json!({"base": "root", "commits": [{"from": ["HEAD~", "HEAD"], "message": "One"}]}),
    );
    assert_eq!(
        (repo.subjects(), repo.at("HEAD", "f")),
        (vec!["One".to_owned()], with_edits(&[2]))
    );
}

#[test]
fn drop_alone_keeps_the_other_commits() {
    let repo = stack(&[2, 12, 22]);
    repo.refused("git_rewrite", json!({}), "invalid_argument");
    let text = repo.refused(
        "git_rewrite",
        json!({"commits": [{"from": "HEAD"}]}),
        "conflict",
    );
    assert_snapshot!(repo.stable(&text), @r#"
    error (conflict): The plan leaves out changes of 2 commits after main:
    [sha1] "Edit 2", in f
    [sha2] "Edit 12", in f
    hint: Put each in some `from`, or give `partial` to leave them as they are. `drop` takes one off the branch.
    "#);
    assert_snapshot!(repo.stable(&repo.text("git_rewrite", json!({"drop": "HEAD~"}))), @r#"
    Rewrote the branch as 2 commits (operation 1).
    [sha1] Edit 2
    [sha2] Edit 22
    Taken off the branch: [sha3] "Edit 12". The dropped changes stay in the work tree, unstaged, in 1 file.
    "#);
    assert_eq!(repo.subjects(), ["base", "Edit 2", "Edit 22"]);
}

#[test]
fn a_patch_that_merges_with_a_dropped_change_gets_its_new_id() {
    let repo = stack(&[2, 12]);
    repo.edit("f", "line 13", "unstaged");
    let before = repo.ids();
    let reply = repo.json("git_rewrite", json!({"drop": "HEAD"}));
    assert_ne!(repo.ids(), before);
    assert_eq!(reply["remaining"][0]["id"], repo.ids()[0]);
}

#[test]
fn autosquash_gives_the_commits_that_git_gives() {
    let repo = stack(&[2, 12]);
    let first = repo.sha("HEAD~");
    for (edits, message) in [
        (&[2, 4, 12][..], "fixup! Edit 2"),
        (&[2, 4, 12, 20], "Edit 20"),
        (&[2, 4, 12, 14, 20], "squash! Edit 1\n\nAnd 14"),
        (&[2, 4, 6, 12, 14, 20], &format!("fixup! {}", &first[..8])),
        (&[2, 4, 6, 8, 12, 14, 20], "fixup! fixup! Edit 2"),
        (&[2, 4, 6, 8, 12, 14, 20, 22], "amend! Edit 20\n\nTwenty"),
        (&[2, 4, 6, 8, 12, 14, 20, 22, 26], "fixup! Nothing"),
    ] {
        repo.write("f", with_edits(edits));
        repo.commit(message);
    }
    let (old, log) = (repo.sha("HEAD"), || repo.git(&["log", "--format=%T %B"]));
    repo.git(&[
        "-c",
        "core.editor=true",
        "rebase",
        "-i",
        "--autosquash",
        "main",
    ]);
    let wanted = log();
    for line in [
        &["rebase", "-i", "--autosquash", "main"][..],
        &["rebase", "--autosquash"],
    ] {
        repo.git(&["reset", "--hard", &old]);
        let reply = repo.run(line);
        assert!(reply.contains("name no commit after the base"), "{reply}");
        assert_eq!(log(), wanted);
    }
}

#[test]
fn a_squash_drops_the_mark_of_a_fixup_and_keeps_what_it_says() {
    let repo = stack(&[2]);
    repo.write("f", with_edits(&[2, 4]));
    repo.commit("fixup! Edit 2\n\nWhy it was wrong");
    repo.run(&["squash", "HEAD~", "HEAD"]);
    assert_eq!(
        repo.git(&["log", "-1", "--format=%B"]),
        "Edit 2\n\nWhy it was wrong\n\n"
    );
}
