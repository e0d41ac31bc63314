//! `grep_files`, with `git grep` as the oracle.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{column, folder_with, items, pages_within, python};
use crate::support::{Scratch, numbered};

#[test]
fn a_match_names_its_definition() {
    let scratch = folder_with(
        "src/a.py",
        "class A:\n    def f(self):\n        fail('no disk')\nfail('no net')\n",
    );
    let reply = scratch.call(
        "grep_files",
        json!({"pattern": "fail('no", "literal": true}),
    );
    let first =
        json!({"path": "src/a.py", "line": 3, "text": "        fail('no disk')", "symbol": "A.f"});
    assert_eq!(
        (&reply.json()["matches"][0], &reply.json()["total"]),
        (&first, &json!(2))
    );
    assert_eq!(
        reply.text(),
        "src/a.py\n[A.f 2-3]\n3:        fail('no disk')\n[top level]\n4:fail('no net')\n"
    );
    assert_eq!(
        scratch.text("grep_files", json!({"pattern": "FAIL"})),
        "No matches.\n"
    );
    assert_eq!(
        scratch.json(
            "grep_files",
            json!({"pattern": "FAIL", "ignore_case": true})
        )["total"],
        2
    );
}

#[test]
fn paging_gives_what_git_grep_finds() {
    let scratch = Scratch::with(&[
        ("a.py", &python(6)),
        ("a/b.txt", &numbered(70)),
        ("a-z", "\n\nline 1"),
        (".hidden", "1\n \n"),
    ]);
    (0..40).for_each(|number| scratch.write(format!("many/{number}"), "line 1\nx\n"));
    scratch.commit("more");
    for pattern in ["1", "^$", "^", r"1\s*$", "^[^x]*1$", r"\s+r"] {
        let expected = scratch.git(&["grep", "-nE", pattern]);
        // Some versions of git find an empty line after a file's last.
        let exists = |row: &&str| {
            let fields: Vec<_> = row.splitn(3, ':').collect();
            fields[1].parse::<usize>().unwrap() <= scratch.read(fields[0]).lines().count()
        };
        let expected: Vec<_> = expected.lines().filter(exists).collect();
        for (budget, context) in [(20_000, 0), (400, 2)] {
            let pages = pages_within(
                &scratch,
                "grep_files",
                json!({"pattern": pattern, "context": context}),
                budget,
            );
            let row = |each: &&Value| {
                format!(
                    "{}:{}:{}",
                    each["path"].as_str().unwrap(),
                    each["line"],
                    each["text"].as_str().unwrap()
                )
            };
            assert_eq!(
                items(&pages, "matches").iter().map(row).collect::<Vec<_>>(),
                expected,
                "{pattern}"
            );
            assert_eq!(pages[0].json()["total"], expected.len());
        }
    }
}

#[test]
fn context_is_given_once() {
    let text = folder_with("a", numbered(20))
        .text("grep_files", json!({"pattern": " (2|4|9)$", "context": 1}));
    assert_eq!(
        text,
        "a\n1-line 1\n2:line 2\n3-line 3\n4:line 4\n5-line 5\n--\n8-line 8\n9:line 9\n10-line 10\n"
    );
}

#[test]
fn paths_globs_and_ignore_files_pick_the_files() {
    for scratch in [Scratch::folder(), Scratch::repo()] {
        for path in [
            "a.c",
            "src/b.c",
            "src/b.h",
            "src/deep/c.c",
            "src/x.log",
            "out/d.c",
            "pages/[id].c",
        ] {
            scratch.write(path, "hit\n");
        }
        scratch.write(".gitignore", "out/\n*.log\n");
        let found = |mut arguments: Value| {
            arguments["pattern"] = "hit".into();
            column(&scratch.json("grep_files", arguments)["matches"], "path").join(" ")
        };
        assert_eq!(
            found(json!({})),
            "a.c pages/[id].c src/b.c src/b.h src/deep/c.c"
        );
        assert_eq!(
            found(json!({"paths": ["src/deep", "src", "src/b.c"]})),
            "src/b.c src/b.h src/deep/c.c"
        );
        assert_eq!(
            found(json!({"paths": ["src/x.log", "out", "pages/[id].c"]})),
            "out/d.c pages/[id].c src/x.log"
        );
        assert_eq!(found(json!({"glob": "*.{h,log}"})), "src/b.h");
        assert_eq!(found(json!({"glob": "src/*.c"})), "src/b.c");
        assert_eq!(
            found(json!({"glob": "deep/*.c", "path": "src"})),
            "src/deep/c.c"
        );
        assert_eq!(found(json!({"glob": "!src"})), "a.c pages/[id].c");
    }
}

#[test]
fn a_long_line_is_shortened_around_its_match_only_when_it_must_be() {
    let line = format!("{}needle{}", "é, ".repeat(1000), " x,".repeat(1000));
    let scratch = folder_with("a.js", &line);
    assert_eq!(
        scratch.json("grep_files", json!({"pattern": "needle"}))["matches"][0]["text"],
        line
    );
    let pages = pages_within(&scratch, "grep_files", json!({"pattern": "needle"}), 600);
    let found = items(&pages, "matches")[0];
    let excerpt = found["text"].as_str().unwrap().trim_matches('…');
    let from_column: String = line
        .chars()
        .skip(found["column"].as_u64().unwrap() as usize - 1)
        .collect();
    assert!(excerpt.contains("needle") && from_column.starts_with(excerpt));
    assert_snapshot!(pages[0].json()["info"].as_str().unwrap(), @"1 long line cut at …; read_file with `start_line` and `start_column` gives more.");
}

#[test]
fn a_regex_that_looks_past_its_line_still_ends_on_many_matches() {
    let scratch = folder_with("a", "a line of text\n".repeat(100_000));
    assert_eq!(
        scratch.json(
            "grep_files",
            json!({"pattern": "a[^z]*z|a", "max_tokens": 200})
        )["total"],
        100_000
    );
}
