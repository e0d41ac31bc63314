//! `git_status`.

use insta::assert_snapshot;
use serde_json::json;

use super::diff::conflicted;
use crate::support::{Scratch, numbered, tokens};

#[test]
fn each_file_is_in_its_lists() {
    let scratch = Scratch::repo();
    assert_eq!(
        scratch.text("git_status", json!({})),
        "On main, no commit yet\nNo changes.\n"
    );
    [("old name", numbered(9)), ("gone", "1\n".into())]
        .iter()
        .for_each(|(path, text)| scratch.write(path, text));
    scratch.commit("base");
    scratch.git(&["branch", "up"]);
    scratch.git(&["branch", "-q", "-u", "up"]);
    let head = scratch.commit("ahead");
    scratch.git(&["mv", "old name", "new name"]);
    scratch.write("new name", numbered(10));
    scratch.write("dir/loose é", "");
    std::fs::remove_file(scratch.root.join("gone")).unwrap();
    let lists = "staged:\nR  old name -> new name\nunstaged:\n D gone\n M new name\nuntracked:\n?? dir/loose é\n";
    let reply = scratch.call("git_status", json!({}));
    assert_eq!(
        reply.text(),
        format!(
            "On main at {}, 1 ahead and 0 behind up\n{lists}",
            &head[..10]
        )
    );
    assert_eq!(
        reply.json()["staged"],
        json!([{"path": "new name", "change": "renamed", "renamed_from": "old name"}])
    );
    assert_eq!(
        (&reply.json()["branch"], &reply.json()["upstream"]),
        (&json!("main"), &json!("up"))
    );
}

#[test]
fn an_operation_in_progress_is_named_with_its_conflicts() {
    let mut scratch = conflicted();
    assert_eq!(scratch.json("git_status", json!({}))["operation"], "merge");
    for operation in ["cherry-pick", "rebase"] {
        scratch.git(&["reset", "-q", "--hard"]);
        assert!(
            scratch
                .json("git_status", json!({}))
                .get("operation")
                .is_none()
        );
        assert!(
            !scratch
                .command("git")
                .args([operation, "side"])
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(
            scratch.json("git_status", json!({}))["operation"],
            operation
        );
    }
    scratch.root.push("sub");
    let reply = scratch.json("git_status", json!({"paths": ["both", "lost"]}));
    let wanted = json!([{"path": "both", "change": "both modified"}, {"path": "lost", "change": "deleted by them"}]);
    assert_eq!(
        (&reply["conflicted"], &reply["branch"]),
        (&wanted, &json!(null))
    );
}

#[test]
fn a_long_status_pages() {
    let scratch = Scratch::repo();
    (100..200).for_each(|n| scratch.write(format!("a{n}"), ""));
    scratch.git(&["add", "."]);
    (200..500).for_each(|n| scratch.write(format!("a{n}"), ""));
    let pages = scratch.pages("git_status", json!({"max_tokens": 200}));
    let lines = pages
        .iter()
        .flat_map(|page| page.text().lines())
        .filter(|line| line.starts_with(['A', '?']));
    let wanted: Vec<_> = (100..500)
        .map(|n| format!("{} a{n}", if n < 200 { "A " } else { "??" }))
        .collect();
    assert_eq!(lines.collect::<Vec<_>>(), wanted);
    assert!(pages.iter().all(|page| tokens(page.text()) <= 220));
}

#[test]
fn a_branch_is_placed_against_the_default_branch_and_its_stack() {
    let scratch = Scratch::with(&[("f", "1\n")]);
    scratch.git(&["switch", "-qc", "parent"]);
    scratch.commit("one");
    scratch.git(&["switch", "-qc", "child"]);
    scratch.commit("on the parent");
    scratch.git(&["switch", "-q", "main"]);
    scratch.commit("meanwhile");
    assert_snapshot!(scratch.shown("git_status", json!({})), @"
    On main at [sha1]
    No changes.
    ");
    scratch.git(&["switch", "-q", "parent"]);
    scratch.commit("two");
    assert_snapshot!(scratch.shown("git_status", json!({})), @"
    On parent at [sha1], 2 ahead and 1 behind main
    Stacked on it: child
    No changes.
    ");
    let reply = scratch.json("git_status", json!({}));
    assert_eq!(
        reply["default_branch"],
        json!({"name": "main", "ahead": 2, "behind": 1})
    );
    assert_eq!(reply["stacked"], json!(["child"]));
    scratch.git(&["switch", "-q", "child"]);
    assert_snapshot!(scratch.shown("git_status", json!({})), @"
    On child at [sha1], 2 ahead and 1 behind main
    No changes.
    ");
}
