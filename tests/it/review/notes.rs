//! Where git's own answer would mislead, the reply says so and names the way on.

use morsel::ErrorKind;
use serde_json::{Value, json};

use super::diff::{diff_of, oracle};
use crate::support::{Scratch, numbered};

#[track_caller]
fn check_info(scratch: &Scratch, tool: &str, arguments: Value, words: &str) {
    let reply = scratch.json(tool, arguments);
    assert!(
        reply["info"]
            .as_str()
            .is_some_and(|info| info.contains(words)),
        "{tool}: {reply}"
    );
}

#[test]
fn one_side_of_a_rename_names_the_other() {
    let scratch = Scratch::with(&[("old", &numbered(30))]);
    scratch.git(&["mv", "old", "new"]);
    scratch.write("born", "x\n");
    check_info(
        &scratch,
        "git_diff_file",
        json!({"status": "staged", "paths": "new"}),
        "old was renamed to new",
    );
    scratch.commit("move");
    for tool in ["git_diff", "git_diff_commit"] {
        for path in ["old", "new"] {
            check_info(
                &scratch,
                tool,
                json!({"revision": "HEAD", "paths": path}),
                "old was renamed to new",
            );
        }
        assert_eq!(
            scratch
                .json(
                    tool,
                    json!({"revision": "HEAD", "paths": ["old", "new", "born"]})
                )
                .get("info"),
            None
        );
    }
    let narrowed = scratch.json("git_diff_commit", json!({"paths": "new"}));
    assert_eq!(
        diff_of(&narrowed),
        oracle(&scratch, &["HEAD^", "HEAD", "--", "new"])
    );
}

#[test]
fn a_shallow_clone_says_where_its_history_ends() {
    let mut scratch = Scratch::with(&[("a", "1\n")]);
    scratch.commit("second");
    assert_eq!(
        scratch
            .json("git_diff", json!({"revision": "HEAD^"}))
            .get("info"),
        None
    );
    scratch.git(&["clone", "-q", "--no-local", "--depth=1", ".", "../shallow"]);
    scratch.git(&["-C", "../shallow", "worktree", "add", "-q", "../linked"]);
    for folder in ["shallow", "linked"] {
        scratch.root.set_file_name(folder);
        for tool in ["git_diff", "git_diff_commit", "git_blame", "git_log"] {
            check_info(
                &scratch,
                tool,
                json!({"revision": "HEAD", "path": "a"}),
                "shallow",
            );
        }
        assert!(
            scratch
                .error("git_diff", json!({"revision": "HEAD~1"}))
                .hint()
                .contains("shallow")
        );
    }
}

#[test]
fn a_file_in_a_submodule_is_served_from_there() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    scratch.git(&["clone", "-q", ".", "inner"]);
    scratch.commit("submodule");
    scratch.write("inner/a", "2\n");
    for tool in [
        "git_diff",
        "git_diff_file",
        "git_diff_commit",
        "git_blame",
        "git_log",
    ] {
        let reply = scratch.json(tool, json!({"path": "inner/a"}));
        assert_eq!(
            reply["work_tree"],
            json!(scratch.root.join("inner")),
            "{tool}"
        );
    }
    let overview = scratch.json("git_diff", json!({}));
    assert_eq!(
        (&overview["files"][0]["notes"], overview.get("info")),
        (&json!(["submodule"]), None)
    );
}

#[cfg(unix)]
#[test]
fn an_untracked_symlink_is_untracked_wherever_it_leads() {
    let scratch = Scratch::with(&[]);
    std::os::unix::fs::symlink("../elsewhere", scratch.root.join("link")).unwrap();
    check_info(
        &scratch,
        "git_diff_file",
        json!({"paths": "link"}),
        "link is untracked",
    );
    check_info(
        &scratch,
        "git_log",
        json!({"paths": "link"}),
        "No commit matches.",
    );
}

#[test]
fn an_argument_of_the_other_diff_tool_names_that_tool() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    check_info(
        &scratch,
        "git_diff_file",
        json!({"revision": "HEAD"}),
        "git_diff_commit",
    );
    check_info(
        &scratch,
        "git_diff_commit",
        json!({"status": "staged"}),
        "git_diff_file",
    );
}

#[test]
fn the_log_refuses_what_it_would_misread() {
    let scratch = Scratch::with(&[("a.py", "x = 1\n")]);
    for since in ["2025-13-45", "2025-02-30", "2025-13", "2025-00-10T10:00:00"] {
        assert_eq!(
            scratch.error("git_log", json!({"since": since})).kind(),
            ErrorKind::InvalidArgument,
            "{since}"
        );
    }
    assert_eq!(
        scratch.json("git_log", json!({"since": "2024-02-29"}))["commits"][0]["subject"],
        "base"
    );
    scratch.write("a.py", "def fresh(): pass\n");
    assert!(
        scratch
            .error("git_log", json!({"path": "a.py", "symbol": "fresh"}))
            .message()
            .starts_with("At HEAD, a.py")
    );
    assert!(
        scratch
            .error("git_log", json!({"revision": "gone/file.py"}))
            .hint()
            .contains("`paths`")
    );
}
