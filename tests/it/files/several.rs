//! `read_file` on several files in one budget.

use std::collections::BTreeMap;

use morsel::ErrorKind;
use serde_json::json;

use super::{column, items, pages_within, python};
use crate::support::{Scratch, numbered, tokens};

#[test]
fn following_next_gives_every_file_exactly_once() {
    let mut files: BTreeMap<String, String> = (0..8)
        .map(|number| (format!("{number}"), numbered(number * 9)))
        .collect();
    files.extend([
        ("a.py".into(), python(15)),
        ("b".into(), "語 x".repeat(1500)),
        ("c".into(), numbered(1100)),
    ]);
    let scratch = Scratch::folder();
    files
        .iter()
        .for_each(|(path, text)| scratch.write(path, text));
    for budget in [300, 1000, 4000, 20_000] {
        let pages = pages_within(
            &scratch,
            "read_file",
            json!({"paths": files.keys().rev().collect::<Vec<_>>()}),
            budget,
        );
        let mut rebuilt = BTreeMap::<String, String>::new();
        for file in items(&pages, "files") {
            rebuilt
                .entry(file["path"].as_str().unwrap().into())
                .or_default()
                .push_str(file["content"].as_str().unwrap());
        }
        assert_eq!(rebuilt, files);
    }
}

#[test]
fn a_large_file_does_not_crowd_out_the_others() {
    let scratch = Scratch::with(&[
        ("big", &numbered(900)),
        ("other", &numbered(800)),
        ("small", "tiny\n"),
    ]);
    let page = scratch.call(
        "read_file",
        json!({"paths": ["big", "other", "small"], "max_tokens": 2000}),
    );
    let files = &page.json()["files"];
    assert_eq!(files[2]["content"], "tiny\n");
    assert!(
        files[0]["end_line"]
            .as_u64()
            .unwrap()
            .abs_diff(files[1]["end_line"].as_u64().unwrap())
            < 10
    );
    assert!(tokens(page.text()) > 1700);
}

#[test]
fn the_other_arguments_apply_to_each_file() {
    let scratch = Scratch::with(&[("a", &numbered(500)), ("b", &numbered(600))]);
    let reply = scratch.json(
        "read_file",
        json!({"path": "a", "paths": ["b", "a"], "start_line": 2, "end_line": 2}),
    );
    assert_eq!(column(&reply["files"], "content"), ["line 2\n", "line 2\n"]);
    let pages = pages_within(
        &scratch,
        "read_file",
        json!({"paths": ["a", "b"], "pattern": "5$", "context": 0, "end_line": 550}),
        300,
    );
    assert_eq!(
        items(&pages, "files")
            .iter()
            .map(|file| file["content"].as_str().unwrap().lines().count())
            .sum::<usize>(),
        105
    );
}

#[test]
fn one_bad_path_costs_only_itself() {
    let scratch = Scratch::with(&[("a.txt", "text\n"), (".env", "KEY=1\n")]);
    let reply = scratch.json("read_file", json!({"paths": ["b.txt", "a.txt", ".env"]}));
    assert_eq!(reply["files"][0]["error"]["kind"], "not_found");
    assert_eq!(reply["files"][1]["content"], "text\n");
    assert_eq!(reply["files"][2]["error"]["kind"], "denied");
    assert_eq!(
        scratch
            .error("read_file", json!({"paths": ["b.txt"]}))
            .kind(),
        ErrorKind::NotFound
    );
    assert_eq!(
        scratch
            .error("read_file", json!({"paths": ["a.txt"], "resume": "x"}))
            .kind(),
        ErrorKind::InvalidArgument
    );
}
