//! `git_log` and `git_blame`.

use morsel::{ErrorKind, Output};
use serde_json::{Value, json};

use crate::support::{Scratch, numbered, tokens};

fn field(pages: &[Output], list: &str, name: &str) -> Vec<String> {
    let entries = pages
        .iter()
        .flat_map(|page| page.json()[list].as_array().unwrap());
    entries
        .map(|entry| entry[name].as_str().unwrap().to_owned())
        .collect()
}

fn subjects(scratch: &Scratch, arguments: Value) -> Vec<String> {
    field(&scratch.pages("git_log", arguments), "commits", "subject")
}

fn history() -> Scratch {
    let code = |a: &str, b: &str| {
        format!("def first():\n    return {a}\n\n\ndef second():\n    return {b}\n")
    };
    let scratch = Scratch::repo();
    scratch.write("old.py", code("1", "2"));
    scratch.git(&["add", "."]);
    let mut commit = scratch.command("git");
    commit.args([
        "commit",
        "-qm",
        "Start",
        "--author",
        "Élan <e@example.com>",
        "--date",
        "2020-03-01T10:00:00+05:30",
    ]);
    assert!(
        commit
            .env("GIT_COMMITTER_DATE", "2020-03-01T10:00:00+05:30")
            .status()
            .unwrap()
            .success()
    );
    scratch.write("old.py", code("needle(1)", "2"));
    scratch.commit("Fix (a.b) [x]\n\nIn the BODY.");
    scratch.git(&["mv", "old.py", "a.py"]);
    scratch.write(".env", "hunter2\n");
    scratch.commit("Move");
    scratch.write("a.py", code("needle(1)", "3"));
    scratch.commit("Edit axb");
    scratch
}

#[test]
fn each_filter_picks_its_commits() {
    let scratch = history();
    let fix = "Fix (a.b) [x]";
    let cases = [
        (json!({}), vec!["Edit axb", "Move", fix, "Start"]),
        (json!({"count": 2}), vec!["Edit axb", "Move"]),
        (json!({"revision": "HEAD~2..HEAD~1"}), vec!["Move"]),
        (json!({"paths": "a.py"}), vec!["Edit axb", "Move"]),
        (json!({"query": "a.b"}), vec![fix]),
        (json!({"query": ") [X]"}), vec![fix]),
        (json!({"query": "body", "content": "needle("}), vec![fix]),
        (json!({"query": "--all"}), vec![]),
        (json!({"content": "NEEDLE"}), vec![]),
        (json!({"content": "hunter2"}), vec![]),
        (json!({"author": "élan"}), vec!["Start"]),
        (
            json!({"since": "2021-01-01"}),
            vec!["Edit axb", "Move", fix],
        ),
        (json!({"since": "2020-02", "author": "e@"}), vec!["Start"]),
        (
            json!({"since": "2020-03-01", "author": "e@"}),
            vec!["Start"],
        ),
        (json!({"since": "2 weeks ago", "query": "start"}), vec![]),
        (
            json!({"symbol": "first", "path": "a.py"}),
            vec![fix, "Start"],
        ),
        (
            json!({"symbol": "second", "path": "a.py"}),
            vec!["Edit axb", "Start"],
        ),
    ];
    for (arguments, wanted) in cases {
        assert_eq!(subjects(&scratch, arguments.clone()), wanted, "{arguments}");
    }
    assert_eq!(
        scratch.json("git_log", json!({"content": "needle"}))["commits"][0]["files"],
        json!(["old.py"])
    );
}

#[test]
fn bad_requests_are_refused() {
    let scratch = history();
    let cases = [
        (
            "git_log",
            json!({"since": "whenever"}),
            ErrorKind::InvalidArgument,
        ),
        (
            "git_log",
            json!({"symbol": "first"}),
            ErrorKind::InvalidArgument,
        ),
        (
            "git_log",
            json!({"symbol": "frist", "path": "a.py"}),
            ErrorKind::NotFound,
        ),
        ("git_log", json!({"path": "b.py"}), ErrorKind::NotFound),
        (
            "git_log",
            json!({"revision": "--output=x"}),
            ErrorKind::NotFound,
        ),
        ("git_blame", json!({"path": ".env"}), ErrorKind::Denied),
        ("git_blame", json!({"path": "loose"}), ErrorKind::NotFound),
        (
            "git_blame",
            json!({"path": "a.py", "start_line": 7}),
            ErrorKind::InvalidArgument,
        ),
    ];
    scratch.write("loose", "1\n");
    for (tool, arguments, kind) in cases {
        assert_eq!(
            scratch.error(tool, arguments.clone()).kind(),
            kind,
            "{arguments}"
        );
    }
    assert_eq!(
        Scratch::repo().json("git_log", json!({}))["commits"],
        json!([])
    );
}

#[test]
fn pages_hold_still_while_the_branch_moves() {
    let scratch = Scratch::repo();
    (0..45)
        .for_each(|n| _ = scratch.git(&["commit", "-q", "--allow-empty", "-m", &format!("c{n}")]));
    let all: Vec<_> = (0..45).rev().map(|n| format!("c{n}")).collect();
    assert_eq!(
        subjects(
            &scratch,
            json!({"count": 31, "max_tokens": 200, "since": "1 day ago"})
        ),
        all[..31]
    );
    let first = scratch.call("git_log", json!({}));
    scratch.commit("later");
    assert_eq!(
        subjects(&scratch, first.next().unwrap().1.clone()),
        all[20..]
    );
}

#[test]
fn a_huge_message_is_clipped_in_a_list_and_paged_alone() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    let message = "語 word ".repeat(5000) + "end";
    scratch.write("a", "2\n");
    scratch.commit(&message);
    for (tool, arguments) in [
        ("git_log", json!({"max_tokens": 170})),
        ("git_blame", json!({"path": "a", "max_tokens": 170})),
    ] {
        assert!(
            scratch
                .pages(tool, arguments)
                .iter()
                .all(|page| tokens(page.text()) <= 187)
        );
    }
    let pages = scratch.pages("git_log", json!({"count": 1, "max_tokens": 3000}));
    assert!(pages.len() > 1 && field(&pages, "commits", "message").concat() == message);
}

#[test]
fn blame_groups_runs_and_describes_each_commit_once() {
    let scratch = history();
    scratch.write("a.py", scratch.read("a.py") + "# new\n");
    let sha = |revision: &str| scratch.git(&["rev-parse", revision]).trim().to_owned();
    let pages = scratch.pages("git_blame", json!({"path": "a.py"}));
    assert_eq!(
        field(&pages, "ranges", "sha"),
        [sha("@~3"), sha("@~2"), sha("@~3"), sha("@"), "0".repeat(40)]
    );
    assert_eq!(
        field(&pages, "ranges", "content").concat(),
        scratch.read("a.py")
    );
    assert_eq!(
        field(&pages, "commits", "date")[0],
        "2020-03-01T10:00:00+05:30"
    );
    assert_eq!(pages[0].text().matches("Élan: Start").count(), 1);
    let earlier = scratch.json(
        "git_blame",
        json!({"path": "old.py", "symbol": "second", "revision": "@~2"}),
    );
    let run = json!({"sha": sha("@~3"), "start_line": 5, "end_line": 6, "content": "def second():\n    return 2\n"});
    assert_eq!(earlier["ranges"], json!([run]));
}

#[test]
fn blame_pages_long_files_and_long_lines() {
    let text = format!("{}{}\nlast", numbered(1200), "wörd ".repeat(20_000));
    let scratch = Scratch::with(&[("a", &text), ("empty", "")]);
    assert_eq!(
        scratch.json("git_blame", json!({"path": "a"}))["ranges"][0]["end_line"],
        1000
    );
    assert!(
        scratch
            .call("git_blame", json!({"path": "a", "end_line": 1100}))
            .next()
            .is_none()
    );
    assert_eq!(
        scratch.json("git_blame", json!({"path": "empty"}))["ranges"],
        json!([])
    );
    let pages = scratch.pages("git_blame", json!({"path": "a", "max_tokens": 3000}));
    assert!(field(&pages, "ranges", "content").concat() == text);
    assert!(pages.iter().all(|page| tokens(page.text()) <= 3300));
}

#[test]
fn a_file_is_followed_through_a_rename() {
    let repo = Scratch::with(&[("old", "one\ntwo\n")]);
    repo.git(&["mv", "old", "new"]);
    repo.commit("rename");
    let log = repo.json(
        "git_log",
        json!({"paths": "new", "follow": true, "patch": true}),
    );
    let patches: Vec<_> = log["commits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|commit| commit["patch"].as_str().unwrap())
        .collect();
    assert_eq!(
        patches,
        ["HEAD", "HEAD~"].map(|commit| repo.git(&["show", "--format=", commit]))
    );
}

#[test]
fn the_branches_and_tags_at_a_commit_are_named() {
    let mut scratch = Scratch::repo();
    scratch
        .options
        .git_env
        .push(("GIT_AUTHOR_DATE".into(), "2020-01-02T03:04:05Z".into()));
    scratch.commit("one");
    scratch.git(&["tag", "-a", "-m", "release", "v1"]);
    scratch.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    scratch.git(&[
        "symbolic-ref",
        "refs/remotes/origin/HEAD",
        "refs/remotes/origin/main",
    ]);
    scratch.commit("two");
    scratch.commit("three");
    insta::assert_snapshot!(scratch.shown("git_log", json!({})), @"
    [sha1] (main) 2020-01-02 Author: three
    [sha2] 2020-01-02 Author: two
    [sha3] (origin/main, tag: v1) 2020-01-02 Author: one
    ");
    let first = &scratch.json("git_log", json!({}))["commits"][2];
    assert_eq!(first["branches"], json!(["origin/main"]));
    assert_eq!(first["tags"], json!(["v1"]));
}
