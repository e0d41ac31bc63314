//! References, on files whose lines say what is expected of them.
//!
//! | A line that ends in | Is listed as |
//! |---|---|
//! | `=YES` | a resolved use |
//! | `=MAYBE` | a possible use |
//! | `=IMPL`, `=IMPL?` | an implementation, resolved or possible |
//! | `=BASE` | a member that the definition implements |
//! | `=DECL` | another declaration of the definition |
//!
//! No other line is listed.

mod bad_input;
mod chains;
mod ecmascript;
mod go;
mod java;
mod law;
mod layouts;
mod other_languages;
mod python;
mod receivers;
mod replies;
mod rust;
mod shadowing;
mod stand_ins;
mod unproven;
mod unspelt;

use serde_json::{Value, json};

use crate::support::Scratch;

const MARKS: [&str; 6] = ["=YES", "=MAYBE", "=IMPL", "=IMPL?", "=BASE", "=DECL"];

/// The files of a text in which a line such as `--- src/a.py` begins each.
fn files_of(text: &str) -> Vec<(&str, &str)> {
    let files = text.split("\n--- ").skip(1);
    files
        .map(|file| file.split_once('\n').unwrap_or((file, "")))
        .collect()
}

fn repo_of(text: &str) -> Scratch {
    let repo = Scratch::folder();
    for (path, text) in files_of(text) {
        repo.write(path, format!("{text}\n"));
    }
    repo
}

fn mark_of(reference: &Value) -> &'static str {
    let is_resolved = reference["certainty"] == "resolved";
    match reference["relation"].as_str() {
        Some("base") => "=BASE",
        Some(_) if is_resolved => "=IMPL",
        Some(_) => "=IMPL?",
        None if reference["kind"] == "declaration" => "=DECL",
        None if is_resolved => "=YES",
        None => "=MAYBE",
    }
}

/// Asks for `symbol` as the first file defines it, and compares the listed lines with the marks.
#[track_caller]
fn check(symbol: &str, text: &str) -> Scratch {
    let files = files_of(text);
    let mut expected = Vec::new();
    for (path, text) in &files {
        for (line, text) in (1..).zip(text.lines()) {
            if let Some(mark) = MARKS
                .iter()
                .find(|mark| text.trim_end_matches(['"', ',']).ends_with(**mark))
            {
                expected.push(format!("{path}:{line} {mark}"));
            }
        }
    }
    let repo = repo_of(text);
    let arguments = json!({"symbol": symbol, "path": files[0].0});
    let reply = repo.json("find_references", arguments.clone());
    let describe = |each: &Value| {
        format!(
            "{}:{} {}",
            each["path"].as_str().unwrap(),
            each["line"],
            mark_of(each)
        )
    };
    let mut found: Vec<_> = reply["references"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    found.sort();
    expected.sort();
    assert_eq!(
        found,
        expected,
        "\n{}",
        repo.text("find_references", arguments)
    );
    repo
}
