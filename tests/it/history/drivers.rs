//! Merge drivers: they decide what git would let them decide, and never touch uncommitted work.

use serde_json::json;

use super::forked;
use crate::support::Scratch;

/// Both branches change `conf`, which has the driver `own`.
fn with_driver(command: &str) -> Scratch {
    let repo = forked(&["conf", "other"]);
    repo.git(&["config", "merge.own.driver", command]);
    repo.write(".git/info/attributes", "conf merge=own\n");
    repo.main_edits("conf", 1, "main");
    repo.commit_edit("conf", 10, "topic");
    repo
}

#[test]
fn a_driver_that_writes_its_file_reaches_no_edit() {
    for target in ["%P", "ROOT/%P", "\"$(git rev-parse --show-toplevel)\"/%P"] {
        let repo = with_driver("true");
        let target = target.replace("ROOT", repo.root.to_str().unwrap());
        repo.git(&["merge", "-q", "--no-edit", "main"]);
        repo.git(&[
            "config",
            "merge.own.driver",
            &format!("git merge-file %A %O %B && cp %A {target}"),
        ]);
        repo.edit("conf", "line 20", "uncommitted");
        let before = repo.state();
        repo.run(&["--read-only", "show", "HEAD"]);
        repo.run(&["rebase", "main", "--dry-run", "--accept"]);
        assert_eq!(repo.state(), before);
        repo.run(&["rebase", "main", "--accept"]);
        assert!(
            repo.read("conf").starts_with("main\n") && repo.read("conf").contains("uncommitted")
        );
    }
}

#[test]
fn a_read_runs_no_driver() {
    let repo = with_driver("true");
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    let evidence = repo.home.path().join("ran");
    repo.git(&[
        "config",
        "merge.own.driver",
        &format!("touch {}", evidence.display()),
    ]);
    repo.call("git_diff", json!({"revision": "HEAD"}));
    assert!(!evidence.exists());
}

#[test]
fn uncommitted_work_is_merged_by_its_lines_whatever_the_driver() {
    let calls: [&[&str]; 4] = [
        &["rebase", "main"],
        &["pick", "main"],
        &["merge", "main"],
        &["commit", "other", "-m", "m", "--branch", "main", "--switch"],
    ];
    for call in calls {
        let repo = forked(&["conf", "other"]);
        repo.git(&["config", "merge.ours.driver", "true"]);
        repo.write(".git/info/attributes", "conf merge=ours\n");
        repo.main_edits("conf", 1, "main");
        repo.commit_edit("other", 5, "topic");
        repo.edit("conf", "line 20", "uncommitted");
        repo.edit("other", "line 20", "selected");
        repo.run_undoably(call);
        assert!(
            repo.read("conf").starts_with("main\n") && repo.read("conf").contains("uncommitted"),
            "{call:?}"
        );
    }
}

#[test]
fn not_even_union_settles_a_clash_with_uncommitted_work() {
    let repo = forked(&["NEWS"]);
    repo.write(".git/info/attributes", "NEWS merge=union\n");
    repo.main_edits("NEWS", 30, "main");
    repo.edit("NEWS", "line 30", "uncommitted");
    repo.refused("git_rewrite", json!({"onto": "main"}), "conflict");
}

#[test]
fn a_selection_reaches_another_branch_past_its_driver() {
    let repo = with_driver("true");
    repo.edit("conf", "line 20", "selected");
    repo.run(&["commit", "conf", "-m", "m", "--branch", "main"]);
    assert!(repo.at("main", "conf").contains("selected"));
}

#[test]
fn a_driver_that_the_target_adds_counts() {
    let repo = forked(&["NEWS", ".gitattributes"]);
    repo.commit_on("main", "main", || {
        repo.write(".gitattributes", "NEWS merge=union\n");
        repo.edit("NEWS", "line 30", "line 30\nmain");
    });
    repo.commit_edit("NEWS", 30, "line 30\ntopic");
    repo.run(&["rebase", "main"]);
    assert!(repo.read("NEWS").ends_with("line 30\nmain\ntopic\n"));
}

#[test]
fn a_driver_may_be_a_script_that_git_does_not_track() {
    let repo = with_driver("sh .git/merge.sh %A");
    repo.write(".git/merge.sh", "echo by the driver > \"$1\"\n");
    repo.run(&["rebase", "main"]);
    assert_eq!(repo.read("conf"), "by the driver\n");
}

#[test]
fn a_driver_that_fails_is_a_conflict() {
    let repo = with_driver("exit 3");
    let error = repo.error("git_rewrite", json!({"onto": "main"})).json();
    assert_eq!(error["error"]["conflicts"][0]["path"], "conf");
    repo.run(&["rebase", "main", "conf=incoming"]);
    assert!(repo.read("conf").contains("topic"));
}

#[test]
fn a_submodule_moves_to_the_later_of_two_commits() {
    let repo = forked(&["f"]);
    repo.git(&["init", "-q", "module"]);
    let commits = ["one", "two", "three"].map(|message| {
        repo.git(&[
            "-C",
            "module",
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            message,
        ]);
        repo.git(&["-C", "module", "rev-parse", "HEAD"])
            .trim()
            .to_owned()
    });
    let record = |commit: &str| _ = repo.git(&["-C", "module", "checkout", "-q", commit]);
    record(&commits[0]);
    repo.commit("Add the module");
    repo.git(&["branch", "-f", "main"]);
    repo.commit_on("main", "main", || record(&commits[1]));
    record(&commits[2]);
    repo.commit("topic");
    // Its folder is at another commit than the index says, which is no edit to carry.
    record(&commits[0]);
    repo.run(&["rebase", "main"]);
    assert_eq!(repo.sha("HEAD:module"), commits[2]);
}
