//! `read_file` on one file: whole, by range, by symbol, by pattern and at a revision.

use insta::assert_snapshot;
use morsel::{ErrorKind, ReplyLimit};
use serde_json::json;

use super::{OUTLINE, column, content, folder_with, pages_within, python};
use crate::support::{Scratch, numbered, tokens};

const SHAPES: &str = "\
import math

class Circle:
    @property
    def area(self):
        return math.pi * self.r ** 2

class Square:
    def area(self):
        return self.side ** 2

LIMIT = 2
";

#[test]
fn a_short_file_comes_whole_with_no_notes() {
    for (text, lines) in [
        ("a\nb\n", 2),
        ("a\nb", 2),
        ("", 0),
        ("\n", 1),
        ("a\r\nb\rc\r\n", 2),
        (&numbered(1000), 1000),
    ] {
        let reply = folder_with("a.py", text).json("fs_read_file", json!({"path": "a.py"}));
        let expected = json!({"path": "a.py", "start_line": 1, "end_line": lines, "total_lines": lines, "content": text});
        assert_eq!(reply, expected);
    }
}

#[test]
fn the_text_form_fences_content_and_says_what_cannot_be_seen() {
    let text = |content: &str| folder_with("a", content).text("read_file", json!({"path": "a"}));
    assert_eq!(text("x\n"), "a, 1 line\n```\nx\n```\n");
    assert_eq!(
        text("x\r\ny"),
        "a, 2 lines, CRLF, no final newline\n```\nx\r\ny\n```\n"
    );
    assert_eq!(
        text("```\nnext: x\n"),
        "a, 2 lines\n````\n```\nnext: x\n````\n"
    );
    assert_eq!(text(""), "a, 0 lines\n");
}

#[test]
fn a_long_file_gives_its_first_lines_and_its_outline() {
    let source = python(60);
    let scratch = folder_with("a.py", &source);
    let pages = scratch.pages("read_file", json!({"path": "a.py"}));
    let first = pages[0].json();
    let notice = "File truncated. Showing first 1000 of 1260 lines. Code definitions are provided for a high-level overview.";
    assert_eq!(first["info"], notice);
    assert_eq!(
        first["content"],
        source.split_inclusive('\n').take(1000).collect::<String>()
    );
    assert_eq!(
        first["definitions"],
        scratch.json(OUTLINE, json!({"path": "a.py"}))["definitions"]
    );
    assert_eq!(content(&pages), source);
    assert!(pages[1].json().get("definitions").is_none());
}

#[test]
fn a_long_file_with_no_grammar_gives_its_first_page_and_says_so() {
    let mut scratch = folder_with("a.xyz", numbered(5000));
    scratch.options.max_read_lines = 7;
    let reply = scratch.json("read_file", json!({"path": "a.xyz"}));
    assert_eq!(
        (&reply["content"], &reply["definitions"]),
        (&json!(numbered(7)), &json!([]))
    );
    let info = reply["info"].as_str().unwrap();
    assert_snapshot!(info, @"File truncated. Showing first 7 of 5000 lines. No code definitions were found, so there is no outline: there is no grammar for this kind of file.");
}

#[test]
fn a_tight_first_page_shares_the_budget_with_an_outline_of_the_whole_file() {
    let scratch = folder_with("a.py", python(400));
    let page = scratch.call("read_file", json!({"path": "a.py", "max_tokens": 3000}));
    let (reply, outline) = (
        page.json(),
        page.body().split_once("gives more.\n").unwrap().1,
    );
    assert!((380..500).contains(&tokens(outline)), "{}", tokens(outline));
    assert!(
        reply["info"]
            .as_str()
            .unwrap()
            .contains(&format!("first {} of 8400 lines", reply["end_line"]))
    );
    assert!(
        reply["definitions"].as_array().unwrap().last().unwrap()["line"]
            .as_u64()
            .unwrap()
            > 8200
    );
}

#[test]
fn a_range_is_exactly_those_lines_whatever_their_size() {
    let mut scratch = folder_with("a.py", numbered(3000));
    scratch.options.max_tokens = 300;
    let read = |arguments| scratch.json("read_file", arguments);
    assert_eq!(
        read(json!({"path": "a.py", "start_line": 2, "end_line": 3}))["content"],
        "line 2\nline 3\n"
    );
    assert_eq!(
        read(json!({"path": "a.py", "start_line": 3000, "end_line": 9999}))["end_line"],
        3000
    );
    let whole = json!({"path": "a.py", "start_line": 1, "end_line": 2000, "total_lines": 3000, "content": numbered(2000)});
    assert_eq!(read(json!({"path": "a.py", "end_line": 2000})), whole);
}

#[test]
fn a_range_is_paged_when_the_caller_the_operator_or_the_client_says_so() {
    let mut scratch = folder_with("a", numbered(3000));
    let range = json!({"path": "a", "end_line": 500});
    assert_eq!(
        content(&pages_within(&scratch, "read_file", range.clone(), 300)),
        numbered(500)
    );
    let mut limit = ReplyLimit::default();
    (limit.bytes, limit.lines) = (Some(2000), Some(100));
    let page = scratch
        .toolbox()
        .limited(limit)
        .call("read_file", range.clone())
        .unwrap();
    assert!((90..=100).contains(&page.text().lines().count()) && page.next().is_some());
    (scratch.options.budget_ranges, scratch.options.max_tokens) = (true, 300);
    let pages = scratch.pages("read_file", range);
    assert!(pages.len() > 5 && content(&pages) == numbered(500));
}

#[test]
fn bad_ranges_are_refused() {
    let scratch = folder_with("a", numbered(3));
    for (mut arguments, words) in [
        (json!({"start_line": 0}), "is 0"),
        (json!({"end_line": 0}), "is 0"),
        (json!({"start_line": 3, "end_line": 2}), "after"),
        (json!({"start_line": 4}), "3 lines"),
        (json!({"start_line": 4, "pattern": "x"}), "3 lines"),
        (json!({"start_column": 0}), "is 0"),
        (json!({"start_line": 2, "start_column": 9}), "line 2"),
        (json!({"pattern": "("}), "regex"),
    ] {
        arguments["path"] = "a".into();
        let error = scratch.error("read_file", arguments);
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.message().contains(words),
            "{error}"
        );
    }
}

#[test]
fn columns_count_characters_and_numbers_are_optional() {
    let scratch = folder_with("a", "é語😀x\ny\n");
    assert_eq!(
        scratch.json("read_file", json!({"path": "a", "start_column": 3}))["content"],
        "😀x\ny\n"
    );
    assert_eq!(
        scratch.json("read_file", json!({"path": "a", "line_numbers": true}))["content"],
        "1:é語😀x\n2:y\n"
    );
}

#[test]
fn a_symbol_is_its_whole_span() {
    let scratch = folder_with("a.py", SHAPES);
    let reply = scratch.json(
        "read_file",
        json!({"path": "a.py", "symbol": "Circle.area"}),
    );
    let text = "    @property\n    def area(self):\n        return math.pi * self.r ** 2\n";
    assert_eq!(
        reply,
        json!({"path": "a.py", "start_line": 4, "end_line": 6, "total_lines": 12, "content": text})
    );
    let scratch = folder_with("a.md", "# Top\n## Usage\nrun it\n## End\n");
    assert_eq!(
        scratch.json("read_file", json!({"path": "a.md", "symbol": "Usage"}))["content"],
        "## Usage\nrun it\n"
    );
}

#[test]
fn several_matches_of_a_symbol_are_listed_and_shown_in_order() {
    let scratch = folder_with("a.py", SHAPES);
    let reply = scratch.call("read_file", json!({"path": "a.py", "symbol": "area"}));
    assert_eq!(
        column(&reply.json()["definitions"], "parent"),
        ["Circle", "Square"]
    );
    assert_snapshot!(reply.text(), @"
    a.py Circle.area, lines 4-6 of 12
    ```
        @property
        def area(self):
            return math.pi * self.r ** 2
    ```
    a.py Square.area, lines 9-10 of 12
    ```
        def area(self):
            return self.side ** 2
    ```
    ");
    let second = scratch.json(
        "read_file",
        json!({"path": "a.py", "symbol": "area", "start_line": 8}),
    );
    assert_eq!(
        second["content"],
        "    def area(self):\n        return self.side ** 2\n"
    );
    let outside = scratch.error(
        "read_file",
        json!({"path": "a.py", "symbol": "area", "end_line": 2}),
    );
    assert_snapshot!(outside.text(), @r#"
    error (invalid_argument): "area" is outside the range, at lines 4-6.
    hint: Leave out `start_line` and `end_line`.
    "#);
}

#[test]
fn symbols_that_pass_the_budget_are_paged() {
    let method = |number: usize| {
        format!(
            "    def run(self):\n{}",
            format!("        step({number})\n").repeat(number % 7 * 20 + 1)
        )
    };
    let source: String = (0..40)
        .map(|number| format!("class C{number}:\n{}\n", method(number)))
        .collect();
    let scratch = folder_with("a.py", source);
    for budget in [200, 900] {
        let pages = pages_within(
            &scratch,
            "read_file",
            json!({"path": "a.py", "symbol": "run"}),
            budget,
        );
        assert_eq!(content(&pages), (0..40).map(method).collect::<String>());
    }
}

#[test]
fn a_function_of_a_long_file_costs_little_more_than_itself() {
    let scratch = folder_with("src/handlers.py", python(340));
    let arguments = json!({"path": "src/handlers.py", "symbol": "Handler200.step_200_3"});
    let reply = scratch.call("read_file", arguments.clone());
    assert!(
        tokens(&arguments.to_string()) + tokens(reply.text()) <= tokens(&content(&[reply])) + 50
    );
}

#[test]
fn a_wrong_path_or_symbol_gets_near_names() {
    let scratch = Scratch::with(&[("src/shapes.py", SHAPES), ("notes.xyz", "x")]);
    for (arguments, hint) in [
        (json!({"path": "src/shape.py"}), "src/shapes.py"),
        (json!({"path": "shapes.py"}), "src/shapes.py"),
        (
            json!({"path": "src/Shapes.ts", "revision": "HEAD"}),
            "src/shapes.py",
        ),
        (json!({"path": "notes.xyz/inside"}), "list_files"),
        (
            json!({"path": "src/shapes.py", "symbol": "Square.aera"}),
            "mean Square.area or Circle.area",
        ),
        (
            json!({"path": "src/shapes.py", "symbol": "circle"}),
            "Circle",
        ),
        (json!({"path": "notes.xyz", "symbol": "x"}), "pattern"),
        (json!({"path": "notes.xyz", "revision": "mian"}), "main"),
    ] {
        let error = scratch.error("read_file", arguments);
        assert!(
            error.kind() == ErrorKind::NotFound && error.hint().contains(hint),
            "{}",
            error.text()
        );
    }
}

#[test]
fn a_pattern_gives_numbered_lines_under_their_definitions() {
    let scratch = folder_with("a.py", SHAPES.replace('\n', "\r\n"));
    let read = |arguments| {
        scratch.json("read_file", arguments)["content"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let both = "[Circle.area 4-6]\n5-    def area(self):\n6:        return math.pi * self.r ** 2\n7-\n\
        [Square.area 9-10]\n9-    def area(self):\n10:        return self.side ** 2\n11-\n";
    assert_eq!(
        read(json!({"path": "a.py", "pattern": r"\*\* 2$", "context": 1})),
        both
    );
    let in_range = "[Square.area 9-10]\n10:        return self.side ** 2\n11-\n";
    assert_eq!(
        read(json!({"path": "a.py", "pattern": "return", "start_line": 10, "end_line": 11})),
        in_range
    );
    assert_eq!(
        read(json!({"path": "a.py", "pattern": "return", "symbol": "Square", "context": 0}))
            .lines()
            .count(),
        2
    );
    assert_eq!(
        scratch.text(
            "read_file",
            json!({"path": "a.py", "pattern": r"math\s+class"})
        ),
        "a.py, 12 lines, 0 matches\n"
    );
}

#[test]
fn paging_a_pattern_gives_each_match_once_with_any_context() {
    let scratch = folder_with("a", numbered(900));
    for context in [0, 2, 30, 100_000] {
        let pages = pages_within(
            &scratch,
            "read_file",
            json!({"path": "a", "pattern": "[37]$", "context": context}),
            250,
        );
        let text = content(&pages);
        let matched: Vec<usize> = text
            .lines()
            .filter_map(|row| row.split_once(':')?.0.parse().ok())
            .collect();
        assert_eq!(
            matched,
            (1..=900)
                .filter(|line| [3, 7].contains(&(line % 10)))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_revision_gives_the_file_as_it_was() {
    let scratch = Scratch::with(&[("lib/a.py", SHAPES)]);
    scratch.git(&["rm", "-rq", "lib"]);
    scratch.commit("remove");
    assert_eq!(
        scratch.json(
            "read_file",
            json!({"path": "lib/a.py", "revision": "HEAD~1"})
        )["content"],
        SHAPES
    );
    assert_eq!(
        scratch.json(
            "read_file",
            json!({"path": "lib/a.py", "revision": "HEAD~1", "symbol": "Square"})
        )["end_line"],
        10
    );
    assert_eq!(
        column(
            &scratch.json(OUTLINE, json!({"revision": "HEAD~1"}))["files"],
            "path"
        ),
        ["lib/a.py"]
    );
    assert_eq!(
        scratch
            .error("read_file", json!({"path": "lib", "revision": "HEAD~1"}))
            .kind(),
        ErrorKind::Unsupported
    );
    assert_eq!(
        scratch
            .error("read_file", json!({"path": "lib/a.py", "revision": "HEAD"}))
            .kind(),
        ErrorKind::NotFound
    );
    scratch.error(
        "read_file",
        json!({"path": "lib/a.py", "revision": "--output=x"}),
    );
    assert!(!scratch.root.join("x").exists());
}

#[test]
fn an_edit_of_the_same_size_and_time_is_seen() {
    let scratch = folder_with("a.py", "def old(): pass\n");
    let (toolbox, path) = (scratch.toolbox(), scratch.root.join("a.py"));
    let name = || {
        toolbox
            .call(OUTLINE, json!({"path": "a.py"}))
            .unwrap()
            .json()["definitions"][0]["name"]
            .clone()
    };
    let modified = path.metadata().unwrap().modified().unwrap();
    assert_eq!(name(), "old");
    scratch.write("a.py", "def new(): pass\n");
    std::fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!(name(), "new");
}

#[cfg(unix)]
#[test]
fn a_repeated_call_follows_every_change_to_its_file() {
    let scratch = Scratch::with(&[("a", "one\n"), ("b", "one\n"), (".env", "one\n")]);
    let toolbox = scratch.toolbox();
    let read = |revision| {
        toolbox
            .call("read_file", json!({"path": "a", "revision": revision}))
            .map_or_else(|error| error.text(), |reply| reply.text().into())
    };
    let relink = |target| {
        std::fs::remove_file(scratch.root.join("a")).unwrap();
        std::os::unix::fs::symlink(target, scratch.root.join("a")).unwrap();
    };
    assert!(read("") == read("") && read("HEAD").contains("one"));
    scratch.write("a", "\u{feff}one\n");
    assert!(read("").contains("BOM"));
    scratch.commit("mark");
    assert!(read("HEAD").contains("BOM"));
    relink("b");
    assert!(read("").starts_with("b, 1 line"));
    relink(".env");
    assert!(read("").starts_with("error (denied)"));
}
