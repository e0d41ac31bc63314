//! `git_absorb`.

use insta::assert_snapshot;
use serde_json::json;

use super::{authorship, stack};
use crate::staging::with_edits;

#[test]
fn each_patch_goes_to_the_commit_that_owns_its_lines() {
    let repo = stack(&[5, 15, 25]);
    repo.write("f", format!("shifting\nlines\n{}", repo.read("f")));
    repo.commit("Shift");
    let (first, authors) = (repo.sha("HEAD~3"), authorship(&repo));
    repo.edit("f", "edit 15", "mended 15");
    repo.edit("f", "edit 25", "edit 25\nadded");
    repo.edit("f", "line 10", "nobody's");
    repo.write("new", "file\n");
    let (ids, work_tree, before) = (repo.ids(), repo.read("f"), repo.state());
    let reply = repo.json("git_absorb", json!({"paths": "."}));
    assert_eq!(reply["applied"], json!([ids[1], ids[2]]));
    assert_eq!(
        [&reply["stayed"][0]["id"], &reply["stayed"][1]["id"]],
        [&ids[0], &ids[3]]
    );
    assert_eq!(
        (
            &reply["commits"][0]["sha"],
            &reply["commits"][0]["absorbed"]
        ),
        (&json!(repo.sha("HEAD~2")), &json!([ids[1]]))
    );
    assert_eq!(
        repo.at("HEAD~2", "f"),
        with_edits(&[5]).replace("line 15", "mended 15")
    );
    assert!(repo.at("HEAD~1", "f").contains("edit 25\nadded\n"));
    assert_eq!(
        (repo.sha("HEAD~3"), authorship(&repo), repo.read("f")),
        (first, authors, work_tree)
    );
    assert_eq!(
        (repo.ids(), repo.staged_ids().len()),
        (vec![ids[0].clone(), ids[3].clone()], 0)
    );
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
}

#[test]
fn with_no_selection_it_takes_what_is_staged() {
    let repo = stack(&[5, 15]);
    repo.refused("git_absorb", json!({}), "invalid_argument");
    repo.edit("f", "edit 5", "staged");
    repo.git(&["add", "f"]);
    repo.edit("f", "edit 15", "unstaged");
    let before = repo.state();
    assert_snapshot!(repo.stable(&repo.text("git_absorb", json!({"dry_run": true}))), @"
    Dry run: would absorb 1 patch.
    [sha1] Edit 5 (gets 61296656ac83)
    [sha2] Edit 15
    ");
    assert_eq!(repo.state(), before);
    repo.call("git_absorb", json!({}));
    assert!(repo.at("HEAD~", "f").contains("staged") && repo.at("HEAD", "f").contains("edit 15"));
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f\n");
}

#[test]
fn a_rename_is_followed_to_the_owner() {
    let repo = stack(&[5]);
    repo.git(&["mv", "f", "g"]);
    repo.commit("Move");
    repo.edit("g", "edit 5", "mended");
    repo.call("git_absorb", json!({"paths": "g"}));
    assert_eq!(
        (repo.at("HEAD~", "f"), repo.at("HEAD", "g")),
        (repo.read("g"), repo.read("g"))
    );
}

#[test]
fn into_names_the_commit_unless_the_patch_builds_on_a_later_one() {
    let repo = stack(&[5, 15]);
    repo.edit("f", "edit 15", "mended");
    repo.write("new", "file\n");
    let text = repo.refused(
        "git_absorb",
        json!({"paths": ".", "into": "HEAD~"}),
        "conflict",
    );
    assert_snapshot!(repo.stable(&text), @r#"
    error (conflict): The selected change to f builds on [sha1] "Edit 15", which comes later.
    hint: Leave out `into`, or name that commit or a later one.
    "#);
    repo.call("git_absorb", json!({"paths": "new", "into": "HEAD~"}));
    assert_eq!(repo.at("HEAD~", "new"), "file\n");
}

#[test]
fn the_base_is_the_upstream_and_published_commits_need_force() {
    let repo = stack(&[5, 15]);
    repo.git(&["remote", "add", "origin", "../nowhere"]);
    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD~"]);
    repo.git(&["branch", "-qu", "origin/topic"]);
    repo.edit("f", "edit 5", "mended");
    let reply = repo.json("git_absorb", json!({"paths": "f"}));
    assert!(
        reply["operation"].is_null() && reply["stayed"][0]["path"] == "f",
        "{reply}"
    );
    repo.refused(
        "git_absorb",
        json!({"paths": "f", "base": "main"}),
        "denied",
    );
    repo.call(
        "git_absorb",
        json!({"paths": "f", "base": "main", "force": true}),
    );
    assert!(repo.at("HEAD~", "f").contains("mended"));
}

#[test]
fn half_of_a_move_is_not_absorbed() {
    let repo = stack(&[]);
    repo.write("old", "content\n");
    repo.commit("Add");
    std::fs::rename(repo.root.join("old"), repo.root.join("new")).unwrap();
    assert_eq!(
        repo.json("git_absorb", json!({"paths": "."}))["stayed"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(repo.at("HEAD", "old"), "content\n");
}

#[test]
fn the_default_base_is_the_nearest_default_branch_and_is_named() {
    let repo = stack(&[2, 12]);
    repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD~"]);
    repo.edit("f", "edit 2", "mended");
    assert_snapshot!(repo.stable(&repo.text("git_absorb", json!({"paths": "f"}))), @"
    Nothing was changed.
    adf112d624dd in f stays: no commit after the base changed its lines.
    The base is origin/main; give an earlier `base`, or `into`.
    ");
}

#[test]
fn force_alone_reaches_the_commits_of_a_pushed_branch() {
    let repo = stack(&[2, 12]);
    repo.git(&["remote", "add", "origin", "../nowhere"]);
    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    repo.git(&["branch", "-qu", "origin/topic"]);
    repo.edit("f", "edit 2", "mended");
    repo.refused("git_absorb", json!({"paths": "."}), "invalid_argument");
    assert_snapshot!(repo.stable(&repo.text("git_absorb", json!({"paths": ".", "force": true}))), @"
    Absorbed 1 patch (operation 1).
    [sha1] Edit 2 (gets adf112d624dd)
    [sha2] Edit 12
    This went back past origin/topic, to the fork from main.
    ");
    assert!(repo.at("HEAD~", "f").contains("mended"));
}

#[test]
fn a_dry_run_says_where_each_patch_would_go() {
    let repo = stack(&[5, 15]);
    repo.write("f", repo.read("f").replace("edit 5\n", "fixed 5\n"));
    let reply = repo.shown("git_absorb", json!({"paths": ["f"], "dry_run": true}));
    assert_snapshot!(reply, @"
    Dry run: would absorb 1 patch.
    [sha1] Edit 5 (gets 11aedbd783dd)
    [sha2] Edit 15
    ");
}
