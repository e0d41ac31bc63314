//! `git_diff`: the budget holds, and is shared fairly, with source first.

use insta::assert_snapshot;
use morsel::ErrorKind;
use serde_json::json;

use super::diff::oracle;
use super::overview::{file, functions};
use crate::support::{Scratch, numbered, tokens};

#[test]
fn a_giant_file_does_not_crowd_out_the_rest() {
    let scratch = Scratch::with(&[("a.py", &functions(300, "old"))]);
    (0..14).for_each(|n| scratch.write(format!("s{n}.txt"), "before\n"));
    scratch.commit("small");
    scratch.write("a.py", functions(300, "new"));
    (0..14).for_each(|n| scratch.write(format!("s{n}.txt"), format!("after {n}\n")));
    for (arguments, least, most) in [
        (json!({}), 15_000, 22_000),
        (json!({"max_tokens": 6000}), 4500, 6600),
    ] {
        let reply = scratch.call("git_diff", arguments);
        assert!((0..14).all(|n| reply.text().contains(&format!("-before\n+after {n}\n"))));
        assert!(
            reply.text().contains("-    value = old(value, 0)")
                && reply.text().contains("+    value = new(value, 0)")
        );
        assert!(
            (least..most).contains(&tokens(reply.text())),
            "{}",
            tokens(reply.text())
        );
        assert!(
            reply.json()["info"]
                .as_str()
                .unwrap()
                .contains("git_diff_file")
                && reply.next().is_none()
        );
        let small = file(reply.json(), "s3.txt");
        let window = json!({"start_line": small["start_line"], "end_line": small["end_line"]});
        assert_eq!(
            scratch.json("git_diff_file", window)["diff"],
            oracle(&scratch, &["s3.txt"])
        );
    }
}

#[test]
fn the_default_budget_is_filled_unless_hunks_are_declined() {
    let scratch = Scratch::with(&[("a.py", &functions(40, "old")), ("b.txt", "before\n")]);
    scratch.write("a.py", functions(40, "new"));
    scratch.write("b.txt", "after\n");
    let reply = scratch.json("git_diff", json!({}));
    assert_eq!(
        reply,
        scratch.json("git_diff", json!({"max_tokens": 20_000}))
    );
    assert!(oracle(&scratch, &["a.py"]).ends_with(&format!(
        "b/a.py\n{}",
        file(&reply, "a.py")["diff"].as_str().unwrap()
    )));

    let names = scratch.json("git_diff", json!({"hunks": false}));
    assert_eq!(
        file(&names, "a.py")["symbols"],
        file(&reply, "a.py")["symbols"]
    );
    assert_snapshot!(scratch.run(&["show", "--status", "unstaged", "--no-hunks"]), @"
    Compared: index → work tree.
    2 files +321 -321
    a.py +320 -320 #1-725: f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, f33, f34, f35, f36, f37, f38, f39
    b.txt +1 -1 #726-732
    `morsel diff` has the hunks.
    ");
}

#[test]
fn many_files_and_a_huge_message_page_within_the_budget() {
    let scratch = Scratch::with(&[]);
    let mut paths: Vec<_> = (0..300).map(|n| format!("d{}/file{n}.py", n % 7)).collect();
    paths
        .iter()
        .for_each(|path| scratch.write(path, functions(1, path)));
    paths.sort();
    assert!(
        scratch
            .text("git_diff", json!({"max_tokens": 500}))
            .contains("all 300 untracked")
    );
    scratch.commit(&numbered(5000));
    for max_tokens in [220, 1500, 20_000] {
        let pages = scratch.pages(
            "git_diff",
            json!({"revision": "HEAD", "max_tokens": max_tokens}),
        );
        let listed = pages
            .iter()
            .flat_map(|page| page.json()["files"].as_array().unwrap());
        assert_eq!(
            listed
                .map(|file| file["path"].as_str().unwrap())
                .collect::<Vec<_>>(),
            paths
        );
        assert!(
            pages
                .iter()
                .all(|page| tokens(page.text()) <= max_tokens * 11 / 10)
        );
        assert!(
            pages[0].json()["info"]
                .as_str()
                .unwrap()
                .contains("git_log")
        );
    }
    let stale = json!({"revision": "HEAD", "offset": 5, "snapshot": "0"});
    assert_eq!(scratch.error("git_diff", stale).kind(), ErrorKind::Stale);
}

#[test]
fn a_small_share_passes_over_imports_and_tells_reformatting() {
    let scratch = Scratch::with(&[
        ("a.py", &format!("import a\n\n{}", functions(40, "old"))),
        ("b.py", "f(1,2)\n"),
    ]);
    scratch.write("a.py", format!("import b\n\n{}", functions(40, "new")));
    scratch.write("b.py", "f(\n  1, 2\n)\n");
    assert_snapshot!(scratch.shown("git_diff", json!({"max_tokens": 400})), @"
    Compared: index → work tree.
    2 files +324 -322
    a.py +321 -321 #1-728: f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, f33, f34, f35, f36, f37, f38, f39
    b.py +3 -1 #729-737 (whitespace only)
    === a.py (14 of 642 lines)
    @@ -4,7 +4,7 @@
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    === b.py
    @@ -1 +1,3 @@
    -f(1,2)
    +f(
    +  1, 2
    +)
    Hunks are left out in 1 file: read them with git_diff_file, by `paths` or by #lines as `start_line`/`end_line`.
    ");
}

#[test]
fn source_gets_the_budget_before_tests_docs_and_snapshots() {
    let others: Vec<String> = (0..8)
        .flat_map(|n| {
            [
                format!("tests/test_{n}.py"),
                format!("docs/{n}.md"),
                format!("tests/{n}.snap"),
            ]
        })
        .collect();
    let repo = Scratch::with(&[("src/core.py", &functions(12, "old"))]);
    for path in &others {
        repo.write(path, functions(3, "old"));
    }
    repo.commit("more");
    for path in &others {
        repo.write(path, functions(3, "new"));
    }
    repo.write("src/core.py", functions(12, "new"));
    let reply = repo.json("git_diff", json!({"max_tokens": 4000}));
    assert_eq!(file(&reply, "src/core.py").get("cut"), None);
    assert!(others.iter().all(|path| file(&reply, path)["cut"] == true));
}
