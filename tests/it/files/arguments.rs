//! Arguments as models send them.

use insta::assert_snapshot;
use morsel::ErrorKind;
use serde_json::json;

use super::folder_with;
use crate::support::{numbered, tokens};

#[test]
fn strings_nulls_and_empty_values_are_read_as_meant() {
    let scratch = folder_with("a", numbered(11));
    let reply = scratch.json(
        "read_file",
        json!({"start_line": "10", "paths": "[\"a\"]", "symbol": "", "end_line": null}),
    );
    assert_eq!(reply["files"][0]["content"], "line 10\nline 11\n");
    let reply = scratch.json(
        "read_file",
        json!({"path": ["a"], "end_line": 1.0, "line_numbers": "true", "paths": []}),
    );
    assert_eq!(reply["content"], "1:line 1\n");
    assert_eq!(
        scratch.json("read_file", json!(r#"{"path": "a", "max_tokens": 0}"#))["content"],
        numbered(11)
    );
}

#[test]
fn the_names_for_paths_stand_for_one_another() {
    let scratch = folder_with("a", "x\n");
    scratch.write("b", "x\n");
    for name in ["path", "paths", "files"] {
        assert_eq!(
            scratch.json("grep_files", json!({"pattern": "x", name: "a"}))["total"],
            1
        );
        assert_eq!(scratch.json("list_files", json!({name: ["a"]}))["total"], 1);
    }
}

#[test]
fn an_unknown_argument_is_named_in_a_warning_within_the_budget() {
    let scratch = folder_with("a", numbered(500));
    let page = scratch.call(
        "read_file",
        json!({"path": "a", "startline": 2, "wait_for_previous": true, "max_tokens": 200}),
    );
    assert_eq!(
        page.json()["warnings"],
        json!(["Ignored unknown argument `startline`. Did you mean `start_line`?"])
    );
    assert!(
        tokens(page.text()) <= 220 && page.text().lines().last().unwrap().starts_with("next: ")
    );
}

#[test]
fn a_bad_value_is_an_error_that_names_it() {
    let scratch = folder_with("a", numbered(500));
    for (tool, arguments, name) in [
        ("read_file", json!({}), "`path`"),
        (
            "read_file",
            json!({"path": "a", "start_line": -1}),
            "`start_line`",
        ),
        (
            "read_file",
            json!({"path": "a", "end_line": 1.5}),
            "`end_line`",
        ),
        ("read_file", json!({"path": "a", "max_tokens": 5}), "budget"),
        ("grep_files", json!({"pattern": ""}), "`pattern`"),
        (
            "grep_files",
            json!({"pattern": "a", "glob": "{a"}),
            "`glob`",
        ),
        (
            "grep_files",
            json!({"pattern": "1", "offset": 9999}),
            "`offset`",
        ),
        ("list_files", json!({"depth": 0}), "`depth`"),
    ] {
        let error = scratch.error(tool, arguments);
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.message().contains(name), "{}", error.text());
    }
}

#[test]
fn an_error_fits_the_budget() {
    let error = folder_with("a", "").error(
        "read_file",
        json!({"path": "語/".repeat(900), "max_tokens": 200}),
    );
    assert!(error.kind() == ErrorKind::NotFound && tokens(&error.text()) <= 220);
}

#[test]
fn a_call_that_cannot_find_anything_says_why() {
    let scratch = super::folder_with("d", "a\nb\n");
    assert_snapshot!(scratch.shown("grep_files", json!({"pattern": "a", "paths": "*.py"})), @"
    error (not_found): There is no *.py.
    hint: Paths are literal. grep_files and list_files take a `glob`.
    ");
    assert_snapshot!(scratch.shown("grep_files", json!({"pattern": r"a\nb"})), @r"No matches. A pattern sees one line at a time, without its \n, unless `multiline` is set.");
    assert_eq!(
        scratch.text("grep_files", json!({"pattern": r"a\nb", "literal": true})),
        "No matches.\n"
    );
    assert_eq!(
        scratch.error("read_file", json!({"path": "x"})).hint(),
        "list_files shows what there is."
    );
    assert_eq!(
        scratch
            .json(super::OUTLINE, json!({"path": "d"}))
            .get("language"),
        Some(&json!(null))
    );
}
