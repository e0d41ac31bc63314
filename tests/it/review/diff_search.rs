//! `pattern` in the diff tools: slice first, true headers, markers last.

use serde_json::json;

use super::diff::{diff_of, oracle};
use crate::support::{Scratch, numbered, tokens};

/// One hunk: after five header lines, 50 removals, then `row 1` to `row 50`.
fn rewritten() -> Scratch {
    let scratch = Scratch::with(&[("a", &numbered(50))]);
    scratch.write("a", numbered(50).replace("line", "row"));
    scratch
}

fn hunks(scratch: &Scratch, arguments: serde_json::Value) -> String {
    let reply = scratch.json("git_diff_file", arguments);
    assert!(
        diff_of(&reply).starts_with("diff --git a/a b/a\n"),
        "{reply}"
    );
    diff_of(&reply)
        .split_once("+++ b/a\n")
        .unwrap()
        .1
        .to_owned()
}

#[test]
fn regions_get_true_headers() {
    let scratch = rewritten();
    assert_eq!(
        hunks(&scratch, json!({"pattern": " 20$", "context": 1})),
        "@@ -19,3 +0,0 @@\n-line 19\n-line 20\n-line 21\n@@ -50,0 +19,3 @@\n+row 19\n+row 20\n+row 21\n"
    );
    for pattern in ["^row 7$", r"^\+row 7$"] {
        assert_eq!(
            hunks(&scratch, json!({"pattern": pattern, "context": 0})),
            "@@ -50,0 +7 @@\n+row 7\n"
        );
    }
}

#[test]
fn searching_for_changes_gives_gits_own_hunks() {
    let text: String = (1..200).map(|number| format!("{number}\n")).collect();
    let scratch = Scratch::with(&[("a", &text), ("b", "x\ny")]);
    scratch.write(
        "a",
        text.replace("\n17\n", "\n")
            .replace("\n21\n", "\nx\ny\n")
            .replace("\n90\n", "\n90\nz\n"),
    );
    scratch.write("b", "x\nz");
    for context in 0..=3 {
        let reply = scratch.json(
            "git_diff_file",
            json!({"pattern": "^[+-]", "context": context}),
        );
        assert_eq!(
            diff_of(&reply),
            oracle(&scratch, &[&format!("-U{context}")]).replace("@@ x\n", "@@\n")
        );
    }
}

#[test]
fn the_window_is_sliced_first_and_marked_last() {
    let scratch = rewritten();
    let window = |pattern: &str| json!({"pattern": pattern, "start_line": 25, "end_line": 26});
    assert_eq!(
        hunks(&scratch, window(" 20$")),
        "@@ -20,2 +0,0 @@\n-line 20\n-line 21\n"
    );
    let none = scratch.call("git_diff_file", window("row"));
    assert_eq!(
        none.text(),
        "... (starting from line #25) ...\n... (truncated after line #26) ...\nNo line matches. Compared: index → work tree.\n"
    );
    assert_eq!(diff_of(none.json()), "");
}

#[test]
fn content_that_looks_like_a_header_is_content() {
    let scratch = Scratch::with(&[("a", "-- a/x\n@@ -9 +9 @@\nend\n")]);
    scratch.write("a", "++ b/x\n@@ -9 +9 @@\nEND\n");
    assert_eq!(
        hunks(&scratch, json!({"pattern": "END|/x", "context": 0})),
        { "@@ -1 +1 @@\n--- a/x\n+++ b/x\n@@ -3,0 +3 @@\n+END\n" }
    );
}

#[test]
fn a_match_in_a_header_shows_the_header() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    scratch.git(&["mv", "a", "b"]);
    let reply = scratch.json(
        "git_diff_file",
        json!({"status": "staged", "pattern": "^rename"}),
    );
    assert_eq!(diff_of(&reply), oracle(&scratch, &["--cached"]));
}

#[test]
fn pages_give_each_match_once() {
    let scratch = Scratch::with(&[("a", ""), ("b", "")]);
    ["a", "b"]
        .iter()
        .for_each(|path| scratch.write(path, numbered(1500)));
    for (max_tokens, context) in [(20_000, 3), (1500, 0), (1500, 500)] {
        let pages = scratch.pages(
            "git_diff_file",
            json!({"pattern": "7$", "max_tokens": max_tokens, "context": context}),
        );
        assert!(pages.len() > 1 && diff_of(pages[0].json()).lines().count() <= 500);
        assert!(
            pages
                .iter()
                .all(|page| tokens(page.text()) <= max_tokens * 11 / 10)
        );
        let lines = pages.iter().flat_map(|page| diff_of(page.json()).lines());
        let found: Vec<_> = lines
            .filter(|line| line.starts_with("+line") && line.ends_with('7'))
            .collect();
        let wanted: Vec<_> = (0..300)
            .map(|index| format!("+line {}", index % 150 * 10 + 7))
            .collect();
        assert_eq!(found, wanted);
    }
}

#[test]
fn a_match_in_a_long_line_shows_its_surroundings() {
    let scratch = Scratch::with(&[("a", "")]);
    scratch.write(
        "a",
        format!("{0}needle {0}\nafter\n", "hay ".repeat(1_200_000)),
    );
    for max_tokens in [20_000, 200] {
        let reply = scratch
            .pages(
                "git_diff_file",
                json!({"pattern": "needle", "max_tokens": max_tokens}),
            )
            .remove(0);
        assert!(
            reply.text().contains("\n+…") && reply.text().contains(" needle "),
            "{}",
            reply.text()
        );
        assert!(
            reply.text().len() < 1000 && reply.json()["info"].as_str().unwrap().contains("cut")
        );
    }
}

#[test]
fn gits_own_lines_match_a_pattern_that_spells_them_out() {
    let body = numbered(20).replace("line", " ");
    let scratch = Scratch::with(&[("a", &format!("first\n{body}last"))]);
    scratch.write("a", format!("first\nnew\n{body}last\n"));
    let whole = oracle(&scratch, &[]);
    let starting = |start: &str| {
        whole
            .split_inclusive('\n')
            .filter(|line| line.starts_with(start))
            .collect::<String>()
    };
    let header = &whole[..whole.find("@@").unwrap()];
    let found =
        |pattern: &str| scratch.json("git_diff_file", json!({"pattern": pattern, "context": 1}));
    assert_eq!(
        diff_of(&found("^@@")),
        format!("{header}{}", starting("@@"))
    );
    assert_eq!(
        diff_of(&found("@@.*first")),
        format!("{header}@@ -19,4 +20,4 @@ first\n")
    );
    for pattern in [r"^\+\+\+ ", "^--- a", "^index"] {
        assert_eq!(diff_of(&found(pattern)), header);
    }
    assert!(diff_of(&found("No newline")).ends_with(&format!("-last\n{}", starting("\\"))));
    assert_eq!(
        found("-19,4")["info"],
        "No line matches, except for git's own, first the @@ at #11."
    );
}
