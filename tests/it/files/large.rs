//! Files that are read from the disk in blocks, and lines that are longer than a page.

use morsel::{Control, ErrorKind};
use serde_json::json;

use super::encodings::utf16;
use super::{content, folder_with, pages_within};
use crate::support::Scratch;

/// More than is held in memory.
const LARGE: usize = 33 << 20;

fn row(number: usize) -> String {
    format!("{number} é語 {}\n", "-".repeat(1000))
}

#[test]
fn a_large_log_gives_its_first_page_its_last_lines_and_its_matches() {
    let lines = LARGE / 1000;
    let log: String = (1..=lines).map(row).collect();
    let scratch = Scratch::repo();
    super::ignore_nothing(&scratch);
    scratch.write("plain.log", &log);
    scratch.commit("add");
    let path = "plain.log";
    for revision in ["", "HEAD"] {
        let first = scratch.json(
            "read_file",
            json!({"path": path, "revision": revision, "max_tokens": 500}),
        );
        assert!(
            log.starts_with(first["content"].as_str().unwrap()) && first["total_lines"] == lines
        );
        let last = scratch.json(
            "read_file",
            json!({"path": path, "revision": revision, "start_line": lines - 1}),
        );
        assert_eq!(last["content"], row(lines - 1) + &row(lines));
        let found = scratch.json(
            "read_file",
            json!({"path": path, "revision": revision, "pattern": "^17000 é", "context": 1}),
        );
        assert_eq!(
            found["content"],
            format!(
                "16999-{}17000:{}17001-{}",
                row(16_999),
                row(17_000),
                row(17_001)
            )
        );
    }
    assert_eq!(
        scratch.json("grep_files", json!({"pattern": "0 é", "max_tokens": 300}))["total"],
        lines / 10
    );
    let error = scratch.error("read_file", json!({"path": "plain.log", "start_line": 1}));
    assert!(error.kind() == ErrorKind::TooLarge && error.message().contains("16 MiB"));
}

#[test]
fn a_large_file_is_decoded_as_it_is_read() {
    let (head, row) = (utf16("\u{feff}first\n", u16::to_le_bytes), row(7));
    let scratch = folder_with(
        "a",
        [head, utf16(&row, u16::to_le_bytes).repeat(LARGE / 2000)].concat(),
    );
    let last = scratch.json(
        "read_file",
        json!({"path": "a", "start_line": LARGE / 2000 + 1}),
    );
    assert_eq!(
        (&last["content"], &last["encoding"]),
        (&json!(row), &json!("UTF-16LE"))
    );
}

#[test]
fn one_huge_line_is_searched_and_read_by_column() {
    // The needle lies across the edge of a block.
    let before = (2 << 20) - 5;
    let line = format!(
        "é{}needle{}end",
        " ".repeat(before),
        "語 ".repeat(LARGE / 4)
    );
    let scratch = folder_with("a", format!("{line}\nlast"));
    let found = scratch.json("grep_files", json!({"pattern": "needle", "context": 1}));
    let (found, column) = (&found["matches"][0], &found["matches"][0]["column"]);
    let excerpt = found["text"].as_str().unwrap().trim_matches('…');
    assert!(excerpt.contains("needle語") && found["after"] == json!(["last"]));
    assert!(
        scratch.json("read_file", json!({"path": "a", "start_column": column}))["content"]
            .as_str()
            .unwrap()
            .starts_with(excerpt)
    );
    for (pattern, total) in [("^語|^ | $|語$", 0), ("end$", 1), ("^last$", 1)] {
        assert_eq!(
            scratch.json("grep_files", json!({"pattern": pattern}))["total"],
            total,
            "{pattern}"
        );
    }
    let tail = scratch.json(
        "read_file",
        json!({"path": "a", "start_column": line.chars().count() - 4}),
    );
    assert_eq!(tail["content"], "語 end\nlast");
}

#[test]
fn next_reaches_the_end_of_a_line_of_two_megabytes() {
    let line = "information          ".repeat(100_000);
    assert!(
        content(&pages_within(
            &folder_with("a.js", &line),
            "read_file",
            json!({"path": "a.js"}),
            20_000
        )) == line
    );
}

#[test]
fn a_cancelled_call_stops() {
    let scratch = folder_with("a.py", "def f(): pass\n");
    let control = Control::default();
    control.cancel();
    for (tool, arguments) in [
        ("grep_files", json!({"pattern": "f"})),
        ("list_files", json!({})),
        (super::OUTLINE, json!({})),
        ("read_file", json!({"path": "a.py", "pattern": "f"})),
        ("read_file", json!({"paths": ["a.py"]})),
    ] {
        assert!(
            scratch
                .toolbox()
                .call_with(tool, arguments, &control)
                .unwrap_err()
                .message()
                .contains("cancelled")
        );
    }
}
