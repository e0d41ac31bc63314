//! `git_diff_file` and `git_diff_commit`: the text, its pages and its map.

mod repositories;

use insta::assert_snapshot;
use morsel::{ErrorKind, Output};
use serde_json::{Value, json};

use crate::support::{Scratch, numbered, tokens};

pub fn diff_of(reply: &Value) -> &str {
    reply["diff"].as_str().unwrap()
}

pub fn oracle(scratch: &Scratch, arguments: &[&str]) -> String {
    scratch.git(&[&["-c", "core.quotePath=false", "diff"], arguments].concat())
}

fn joined(pages: &[Output]) -> String {
    pages.iter().map(|page| diff_of(page.json())).collect()
}

fn lines(text: &str, entry: &Value) -> String {
    let [start, end] =
        ["start_line", "end_line"].map(|bound| entry[bound].as_u64().unwrap() as usize);
    text.split_inclusive('\n')
        .take(end)
        .skip(start - 1)
        .collect()
}

/// Fifteen files of 100 lines, all rewritten in the work tree.
fn fifteen_files() -> Scratch {
    let scratch = Scratch::repo();
    (0..15).for_each(|file| scratch.write(format!("src/f{file:02}.txt"), numbered(100)));
    scratch.commit("base");
    (0..15).for_each(|file| {
        scratch.write(
            format!("src/f{file:02}.txt"),
            numbered(100).replace("line", "row"),
        )
    });
    scratch
}

/// Every kind of change, staged.
#[cfg(unix)]
pub fn every_kind() -> Scratch {
    let names = [
        "a b.txt",
        "tab\there",
        "q\"uote",
        "é.txt",
        "-dash",
        ":colon",
        "[id].tsx",
        "x b/y",
        "new\nline",
    ];
    let scratch = Scratch::with(&[
        ("gone", "x\n"),
        ("mode", "m\n"),
        ("typed", "t\n"),
        ("blob", "\0a"),
        ("open", "a"),
    ]);
    names
        .iter()
        .for_each(|name| scratch.write(name, format!("{name}\n")));
    scratch.write("moved", numbered(30));
    scratch.write("code.py", format!("def f():\n{}", "    a()\n\n".repeat(20)));
    scratch.commit("more");
    names.iter().for_each(|name| {
        scratch.write(name, "-- a/x\n++ b/x\n@@ -1 +1 @@\ndiff --git a/x b/x\r\n")
    });
    scratch.write(
        "code.py",
        format!(
            "def f():\n{0}    b()\n{0}    c()\n",
            "    a()\n\n".repeat(10)
        ),
    );
    scratch.git(&["rm", "-q", "gone", "typed", "moved"]);
    std::os::unix::fs::symlink("mode", scratch.root.join("typed")).unwrap();
    scratch.write("there/moved", numbered(31));
    [("blob", "\0b"), ("open", "b"), ("empty", "")]
        .iter()
        .for_each(|(path, text)| scratch.write(path, text));
    scratch.git(&["add", "--chmod=+x", "mode"]);
    scratch
        .command("chmod")
        .args(["+x", "mode"])
        .status()
        .unwrap();
    scratch.git(&["add", "-A"]);
    scratch
}

#[test]
fn a_short_diff_is_just_the_diff() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    assert_eq!(scratch.json("git_diff_file", json!({}))["total_lines"], 0);
    scratch.write("a", "2\n");
    assert_eq!(bare_diff(&scratch, json!({})), oracle(&scratch, &[]));
    assert_eq!(
        diff_of(&scratch.json("git_diff_file", json!({"status": "staged"}))),
        ""
    );
    assert_eq!(
        scratch.error("git_diff_file", json!({"paths": "b"})).kind(),
        ErrorKind::NotFound
    );
    scratch.git(&["rm", "-qf", "a"]);
    assert_snapshot!(scratch.stable(&scratch
            .text("git_diff_file", json!({"paths": "a"}))), @"No unstaged changes. Not in this diff: 1 staged file; `since` HEAD has them. Compared: index → work tree.");
}

#[test]
fn a_cut_diff_maps_every_file() {
    let scratch = fifteen_files();
    let (whole, reply) = (
        oracle(&scratch, &[]),
        scratch.call("git_diff_file", json!({})),
    );
    let json = reply.json();
    assert_eq!(
        (&json["end_line"], &json["total_lines"]),
        (&json!(500), &json!(whole.lines().count()))
    );
    assert_eq!(diff_of(json), lines(&whole, json));
    assert_snapshot!(json["info"], @r#""Lines 1-500 of 3075. Search with `pattern`, or read on with `start_line`/`end_line`. Files and their #lines:""#);
    assert!(
        reply
            .text()
            .contains("\n... (truncated after line #500) ...\n")
    );
    assert_eq!(json["files"].as_array().unwrap().len(), 15);
    for file in json["files"].as_array().unwrap() {
        assert_eq!(
            lines(&whole, file),
            oracle(&scratch, &["--", file["path"].as_str().unwrap()])
        );
        assert_eq!(
            (&file["added"], &file["removed"]),
            (&json!(100), &json!(100))
        );
    }
}

#[test]
fn next_rebuilds_the_diff_within_any_budget() {
    let scratch = fifteen_files();
    for (max_tokens, paths) in [(20_000, "src"), (2000, "src"), (170, "src/f01.txt")] {
        let pages = scratch.pages(
            "git_diff_file",
            json!({"max_tokens": max_tokens, "paths": paths}),
        );
        assert_eq!(joined(&pages), oracle(&scratch, &["--", paths]));
        assert!(
            pages
                .iter()
                .all(|page| tokens(page.text()) <= max_tokens * 11 / 10)
        );
    }
}

#[test]
fn a_window_is_whole_and_marked() {
    let scratch = fifteen_files();
    let whole = oracle(&scratch, &[]);
    let window = json!({"start_line": 10, "end_line": 1200});
    let reply = scratch.call("git_diff_file", window.clone());
    let wanted = lines(&whole, &window);
    assert_eq!(diff_of(reply.json()), wanted);
    assert_eq!(
        reply.text(),
        format!(
            "... (starting from line #10) ...\n{wanted}... (truncated after line #1200) ...\nCompared: index → work tree.\n"
        )
    );
    assert_eq!(bare_diff(&scratch, json!({"end_line": 99_999})), whole);
    let budgeted = scratch.pages(
        "git_diff_file",
        json!({"start_line": 10, "end_line": 1200, "max_tokens": 2000}),
    );
    assert!(budgeted.len() > 1 && joined(&budgeted) == wanted);
    for bad in [
        json!({"start_line": 0}),
        json!({"start_line": 5, "end_line": 4}),
        json!({"start_column": 900}),
    ] {
        assert_eq!(
            scratch.error("git_diff_file", bad).kind(),
            ErrorKind::InvalidArgument
        );
    }
    assert_snapshot!(scratch.stable(&scratch
            .error("git_diff_file", json!({"start_line": 9999}))
            .text()), @"
    error (invalid_argument): `start_line` 9999 is past the end, after 3075 lines.
    hint: Use a `start_line` from 1 to 3075.
    ");
}

#[test]
fn paging_a_diff_that_changed_is_stale() {
    let scratch = fifteen_files();
    let first = scratch.call("git_diff_file", json!({}));
    scratch.write("src/f14.txt", numbered(100).replace("line", "raw"));
    assert_eq!(
        scratch
            .error("git_diff_file", first.next().unwrap().1.clone())
            .kind(),
        ErrorKind::Stale
    );
}

#[test]
fn a_long_line_never_floods_and_is_all_reached() {
    let scratch = Scratch::with(&[("a", "1\n"), ("z", "1\n")]);
    scratch.write("a", format!("{}\n", "some wörds 日本 ".repeat(30_000)));
    scratch.write("z", "2\n");
    let pages = scratch.pages("git_diff_file", json!({}));
    assert!(joined(&pages) == oracle(&scratch, &[]));
    assert!(pages.len() > 3 && pages.iter().all(|page| tokens(page.text()) <= 22_000));
}

#[test]
fn a_window_past_the_size_of_any_reply_is_refused() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    scratch.write("a", format!("{}\n", "x".repeat(17 << 20)));
    assert_eq!(
        scratch
            .error("git_diff_file", json!({"start_line": 1}))
            .kind(),
        ErrorKind::TooLarge
    );
    let end = json!({"start_line": 7, "start_column": (17 << 20) - 1, "max_tokens": 500});
    assert_eq!(diff_of(&scratch.json("git_diff_file", end)), "xxx\n");
}

#[test]
fn a_crowded_map_is_grouped_by_folder() {
    let scratch = Scratch::with(&[("top", "")]);
    (0..600).for_each(|file| scratch.write(format!("pkg/m{}/file{file}.txt", file % 6), "new\n"));
    scratch.write("top", "1\n");
    scratch.commit("many");
    let whole = oracle(&scratch, &["HEAD^", "HEAD"]);
    let reply = scratch.call(
        "git_diff_commit",
        json!({"revision": "HEAD", "max_tokens": 2000}),
    );
    let entries = reply.json()["files"].as_array().unwrap();
    assert_eq!(
        (
            entries.len(),
            &entries[0]["path"],
            &entries[0]["file_count"]
        ),
        (7, &json!("pkg/m0/"), &json!(100))
    );
    for entry in entries {
        assert_eq!(
            lines(&whole, entry),
            oracle(
                &scratch,
                &["HEAD^", "HEAD", "--", entry["path"].as_str().unwrap()]
            )
        );
    }
    assert!(tokens(reply.text()) <= 2200);
}

#[test]
fn merges_roots_and_ranges() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    let diff = |revision: &str| {
        diff_of(&scratch.json("git_diff_commit", json!({"revision": revision}))).to_owned()
    };
    assert_eq!(diff("HEAD"), scratch.git(&["show", "--format="]));
    scratch.git(&["checkout", "-qb", "side"]);
    scratch.write("b", "2\n");
    scratch.commit("side");
    scratch.git(&["checkout", "-q", "main"]);
    scratch.write("c", "3\n");
    scratch.commit("main");
    for range in ["main..side", "main...side"] {
        assert_eq!(diff(range), oracle(&scratch, &[range]));
    }
    scratch.git(&["merge", "-q", "--no-edit", "side"]);
    assert_eq!(diff("HEAD"), oracle(&scratch, &["HEAD^", "HEAD"]));
}

#[test]
fn a_revision_is_never_an_option() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    for revision in ["--output=x", "HEAD..--output=x"] {
        assert_eq!(
            scratch
                .error("git_diff_commit", json!({"revision": revision}))
                .kind(),
            ErrorKind::NotFound
        );
    }
    assert!(!scratch.root.join("x").exists());
}

#[cfg(unix)]
#[test]
fn every_kind_of_change_is_mapped_as_git_counts_it() {
    let mut scratch = every_kind();
    scratch.options.max_diff_lines = 5;
    let whole = oracle(&scratch, &["--cached"]);
    let pages = scratch.pages("git_diff_file", json!({"status": "staged"}));
    assert_eq!(joined(&pages), whole);
    let files = pages[0].json()["files"].as_array().unwrap();
    let row = |file: &Value| {
        format!(
            "{}\t{}\t{}\0",
            file["added"],
            file["removed"],
            file["path"].as_str().unwrap()
        )
    };
    let numstat = oracle(&scratch, &["--cached", "--numstat", "-z"])
        .replace("-\t-", "0\t0")
        .replace("\0moved\0", "");
    assert_eq!(files.iter().map(row).collect::<String>(), numstat);
    assert_eq!(
        files
            .iter()
            .map(|file| lines(&whole, file))
            .collect::<String>(),
        whole
    );
}

#[test]
fn a_long_line_after_short_ones_is_cut_to_fill_the_page() {
    let text = format!("short\n{}\nend\n", "wörd ".repeat(1500));
    let scratch = Scratch::with(&[("a", &text)]);
    let diff = scratch.pages("git_diff_commit", json!({"max_tokens": 1000}));
    assert_eq!(joined(&diff), scratch.git(&["show", "--format="]));
    let blame = scratch.pages("git_blame", json!({"path": "a", "max_tokens": 1000}));
    let ranges = blame
        .iter()
        .flat_map(|page| page.json()["ranges"].as_array().unwrap());
    assert_eq!(
        ranges
            .map(|range| range["content"].as_str().unwrap())
            .collect::<String>(),
        text
    );
    for page in diff
        .iter()
        .chain(&blame)
        .filter(|page| page.next().is_some())
    {
        assert!(
            (500..=1100).contains(&tokens(page.text())),
            "{}",
            page.text()
        );
    }
}

/// The text of a diff that is shown whole, less the line that names its sides.
fn bare_diff(scratch: &Scratch, arguments: Value) -> String {
    let text = scratch.text("git_diff_file", arguments);
    let (diff, sides) = text.rsplit_once("Compared: ").unwrap();
    assert_eq!(sides.lines().count(), 1);
    diff.to_owned()
}

/// A merge that stopped at `sub/both`, `sub/.env` and `sub/lost`.
pub fn conflicted() -> Scratch {
    let scratch = Scratch::with(&[
        ("sub/both", "a\nb\nc\n"),
        ("sub/.env", "0\n"),
        ("sub/lost", "1\n"),
        ("sub/a", ""),
    ]);
    scratch.git(&["checkout", "-qb", "side"]);
    [
        ("sub/both", "a\ntheirs\nc\n"),
        ("sub/.env", "hunter1\n"),
        ("sub/lost", "2\n"),
    ]
    .iter()
    .for_each(|(path, text)| scratch.write(path, text));
    scratch.commit("side");
    scratch.git(&["checkout", "-q", "main"]);
    scratch.write("sub/both", "a\nours\nc\n");
    scratch.write("sub/.env", "hunter2\n");
    scratch.git(&["rm", "-q", "sub/lost"]);
    scratch.commit("main");
    assert!(
        !scratch
            .command("git")
            .args(["merge", "side"])
            .output()
            .unwrap()
            .status
            .success()
    );
    scratch.write("sub/a", "plain\n");
    scratch
}
