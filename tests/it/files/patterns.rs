//! A regex means the same in every tool: it sees one decoded line at a time, without its line end.

use serde_json::json;

use crate::support::Scratch;

/// Adds `added` to a file, and checks that every tool finds `pattern` in just the lines `expected` of it.
#[track_caller]
fn check(before: &[u8], added: &[&[u8]], pattern: &str, expected: &[usize]) {
    let scratch = Scratch::repo();
    scratch.write("a.txt", before);
    scratch.commit("base");
    scratch.write("a.txt", [before, &added.concat()].concat());
    let call = json!({"path": "a.txt", "pattern": pattern});
    let any = !expected.is_empty();

    assert_eq!(
        scratch.json("grep_files", call.clone())["total"],
        expected.len()
    );
    assert_eq!(
        scratch.json("read_file", call.clone())["total_matches"],
        expected.len()
    );
    assert_eq!(
        scratch.json("git_list_patches", call.clone())["total"],
        usize::from(any)
    );
    assert_eq!(
        scratch
            .text("git_diff_file", call)
            .contains("No line matches"),
        !any
    );

    let selection = json!({"paths": ["a.txt"], "matching": pattern});
    assert_eq!(
        scratch.toolbox().call("git_stage_patch", selection).is_ok(),
        any
    );
    let staged: Vec<_> = expected.iter().map(|index| added[*index]).collect();
    assert_eq!(
        scratch.git_bytes(&["show", ":a.txt"]),
        [before, &staged.concat()].concat()
    );
}

#[test]
fn a_line_end_is_no_part_of_the_line() {
    let lines: [&[u8]; 3] = [b"x\r\n", b"\r\n", b"y\r\n"];
    for pattern in [r"[xy]\s+$", r"x\r", r"x\s*y", r"x\n", r"y[^z]"] {
        check(b"top\r\n", &lines, pattern, &[]);
    }
    check(b"top\r\n", &lines, "x$", &[0]);
    check(b"top\r\n", &[b"x \r\n", b"y\r\n"], r"\s+$", &[0]);
    check(b"top\n", &[b"x\ry\n", b"xy\n"], "x.y", &[0]);
    check(b"top\n", &[b"x\ry\n"], "x$|^y", &[]);
}

#[test]
fn blank_lines_with_crlf_have_no_trailing_space() {
    let scratch = super::folder_with("a", "x\r\n\r\ny\r\n");
    assert_eq!(
        scratch.json("grep_files", json!({"pattern": r"\s+$"}))["total"],
        0
    );
    assert_eq!(
        scratch.json("grep_files", json!({"pattern": "^$"}))["total"],
        1
    );
}

#[test]
fn the_anchors_of_a_text_are_those_of_a_line() {
    let lines: [&[u8]; 2] = [b"foo bar\r\n", b"bar foo\r\n"];
    check(b"top\r\n", &lines, r"\Afoo", &[0]);
    check(b"top\r\n", &lines, r"foo\z", &[1]);
    check(b"top\r\n", &lines, r"(?-m)^bar", &[1]);
}

#[test]
fn a_short_line_is_decoded_as_its_file_is() {
    let encode = |text| encoding_rs::WINDOWS_1251.encode(text).0;
    let before = encode("Читает файл настроек и возвращает словарь.\n");
    check(&before, &[&encode("да\n"), &encode("нет\n")], "^да$", &[0]);
}
