//! Where git's own answer would mislead, the reply says so and names the way on.

use insta::assert_snapshot;
use morsel::ErrorKind;
use serde_json::{Value, json};

use super::diff::{diff_of, oracle};
use crate::support::{Scratch, numbered};

/// The notes of a reply.
#[track_caller]
fn info(scratch: &Scratch, tool: &str, arguments: Value) -> String {
    let reply = scratch.json(tool, arguments);
    scratch.stable(reply["info"].as_str().unwrap_or_default())
}

#[test]
fn one_side_of_a_rename_names_the_other() {
    let scratch = Scratch::with(&[("old", &numbered(30))]);
    scratch.git(&["mv", "old", "new"]);
    scratch.write("born", "x\n");
    let note = info(
        &scratch,
        "git_diff_file",
        json!({"status": "staged", "paths": "new"}),
    );
    assert_snapshot!(note, @"old was renamed to new: give both as `paths` to see only what changed.");
    scratch.commit("move");
    for tool in ["git_diff", "git_diff_commit"] {
        for path in ["old", "new"] {
            let arguments = json!({"revision": "HEAD", "paths": path});
            assert_eq!(info(&scratch, tool, arguments), note);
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
    let mut in_each = Vec::new();
    for folder in ["shallow", "linked"] {
        scratch.root.set_file_name(folder);
        let mut said = String::new();
        for tool in ["git_diff", "git_diff_commit", "git_blame", "git_log"] {
            let note = info(&scratch, tool, json!({"revision": "HEAD", "path": "a"}));
            said += &format!("{tool}: {note}\n");
        }
        said += &scratch.shown("git_diff", json!({"revision": "HEAD~1"}));
        in_each.push(said);
    }
    assert_eq!(in_each[0], in_each[1]);
    assert_snapshot!(in_each[0], @r#"
    git_diff: Every file shows as new. This clone is shallow; `git fetch --unshallow` gets the earlier history.
    git_diff_commit: Every file shows as new. This clone is shallow; `git fetch --unshallow` gets the earlier history.
    git_blame: Lines of [sha1] may be older. This clone is shallow; `git fetch --unshallow` gets the earlier history.
    git_log: This clone is shallow; `git fetch --unshallow` gets the earlier history.
    error (not_found): There is no commit "HEAD~1".
    hint: This clone is shallow; `git fetch --unshallow` gets the earlier history.
    "#);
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
    assert_snapshot!(info(&scratch, "git_diff_file", json!({"paths": "link"})), @"link is untracked, so it is in no diff. read_file shows it. Not in this diff: 1 untracked file (link); `since` HEAD has them.");
    assert_snapshot!(info(&scratch, "git_log", json!({"paths": "link"})), @"No commit matches.");
}

#[test]
fn an_argument_of_the_other_diff_tool_names_that_tool() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    assert_snapshot!(scratch.shown("git_diff_file", json!({"revision": "HEAD"})), @"
    No unstaged changes. These are uncommitted changes; git_diff_commit takes a `revision`. Compared: index → work tree.
    warning: Ignored unknown argument `revision`.
    ");
    assert_snapshot!(info(&scratch, "git_diff_commit", json!({"status": "staged"})), @"This is a commit's diff; git_diff_file takes a `status`.");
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
    assert_snapshot!(scratch.stable(&scratch
            .error("git_log", json!({"path": "a.py", "symbol": "fresh"}))
            .text()), @r#"
    error (not_found): At HEAD, a.py has no definition "fresh".
    hint: list_code_definition_names shows what it has; grep_files looks elsewhere. For one that was removed, give its name as `content`.
    "#);
    assert_snapshot!(scratch.stable(&scratch
            .error("git_log", json!({"revision": "gone/file.py"}))
            .text()), @r#"
    error (not_found): There is no commit "gone/file.py".
    hint: Give a branch, a tag or a SHA. A file goes among the `paths`.
    "#);
}
