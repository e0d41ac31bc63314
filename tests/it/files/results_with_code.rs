//! Searches that spare a read: results with their code, and grep's own flags.

use insta::assert_snapshot;
use serde_json::json;

use super::one_call::POOL;
use super::{brief_folder, pages_within};

#[test]
fn the_best_results_come_with_their_code() {
    let folder = brief_folder(&[("db.py", POOL)]);
    assert_snapshot!(folder.shown("find_code", json!({"query": "支付失败重试", "count": 1})), @"
    db.py
     19-21 with_retry
    19:def with_retry(pool):
    20:    # 支付失败时自动重试
    21:    return pool.acquire()
    ");
    assert_snapshot!(folder.run(&["find", "exhausted", "--no-code", "-n", "1"]), @r#"
    db.py
     7-17 Pool.acquire  17: raise Busy("pool exhausted")
    "#);
}

#[test]
fn a_name_gives_its_definition_first_however_many_files_use_it() {
    let folder = brief_folder(&[("lib/a.py", "class Session:\n    pass\n")]);
    for number in 0..30 {
        folder.write(
            format!("session/session{number}.py"),
            "def session(session):\n    return Session(Session, session)\n",
        );
    }
    let first = &folder.json("find_code", json!({"query": "Session"}))["results"][0];
    assert_eq!(
        (&first["path"], &first["content"]),
        (&json!("lib/a.py"), &json!("1:class Session:\n2:    pass\n"))
    );
}

#[test]
fn function_context_gives_the_code_around_the_best_matches_and_lists_the_others() {
    let long = format!(
        "def migrate():\n{}    acquire()\n{0}",
        "    step()\n".repeat(100)
    );
    let folder = brief_folder(&[
        (
            "api.py",
            "from db import acquire\n\ndef get():\n    return acquire()\n",
        ),
        ("db.py", "def acquire():\n    return 1\n"),
        ("tests/test_db.py", "def test_it():\n    acquire()\n"),
    ]);
    assert_snapshot!(folder.run(&["grep", "-W", "acquire"]), @"
    db.py
     1-2 acquire
    1:def acquire():
    2:    return 1
    api.py
     3-4 get
    3:def get():
    4:    return acquire()
    other matches:
    api.py
    1:from db import acquire
    tests/test_db.py
    [test_it 1-2]
    2:    acquire()
    ");
    assert_snapshot!(folder.run(&["grep", "-W", "acquire", "tests"]), @"
    tests/test_db.py
     1-2 test_it
    1:def test_it():
    2:    acquire()
    ");
    let files_only = json!({"pattern": "acquire", "function_context": true, "files_only": true});
    assert_snapshot!(folder.shown("grep_files", files_only), @"
    error (invalid_argument): `function_context` cannot go with `files_only`, `invert_match` or `only_matching`.
    hint: Leave one of them out.
    ");
    assert_snapshot!(folder.run(&["grep", "--no-tests", "-l", "acquire"]), @"
    api.py
    db.py
    ");

    folder.write("long.py", long);
    let arguments = json!({"pattern": "acquire", "paths": ["long.py"], "function_context": true});
    let reply = folder.json("grep_files", arguments);
    let lines: Vec<_> = reply["definitions"][0]["content"]
        .as_str()
        .unwrap()
        .lines()
        .collect();
    assert_eq!(
        lines[..4],
        ["1:def migrate():", "2:    step()", "…", "92:    step()"]
    );
    assert_eq!((lines[13], lines.len()), ("102:    acquire()", 34));
    assert_eq!(reply["matches"][0]["line"], 102);
}

#[test]
fn code_beside_a_result_never_stands_in_for_a_match_or_context_that_it_lacks() {
    let columns = "o.column, ".repeat(24);
    let text = format!("def report():\n    return '{columns}deleted_at'\nAFTER = 1\n");
    let folder = brief_folder(&[("q.py", &text)]);
    let shown = |words: &[&str]| folder.run(words).replace("o.column, ", "");
    assert_snapshot!(shown(&["grep", "-W", "deleted_at"]), @"
    q.py
     1-2 report
    1:def report():
    2:    return 'o.column… [23 more characters]
    other matches:
    q.py
    [report 1-2]
    2:    return 'deleted_at'
    ");
    assert_snapshot!(shown(&["find", "deleted_at"]), @"
    q.py
     1-2 report  2: …deleted_at'
    1:def report():
    2:    return 'o.column… [23 more characters]
     3 AFTER
    3:AFTER = 1
    ");
    assert_snapshot!(shown(&["grep", "-W", "-A2", "def report"]), @"
    q.py
     1-2 report
    1:def report():
    2:    return 'o.column… [23 more characters]
    other matches:
    q.py
    [1-2]
    1:def report():
    2-    return 'deleted_at'
    3-AFTER = 1
    ");
    assert_snapshot!(folder.shown("read_file", json!({"path": "q.py:999"})), @"
    error (invalid_argument): `start_line` 999 is past the end, after 3 lines.
    hint: Use a `start_line` from 1 to 3.
    ");
}

#[test]
fn function_context_keeps_to_any_budget_and_loses_no_match() {
    let folder = brief_folder(&[]);
    for number in 0..40 {
        let body = "    wait()\n".repeat(number);
        folder.write(
            format!("m{number}.py"),
            format!("def f{number}():\n{body}    acquire()\n"),
        );
    }
    for max_tokens in [200, 450, 1000, 5000] {
        let arguments =
            json!({"pattern": "acquire", "function_context": true, "max_tokens": max_tokens});
        let pages = pages_within(&folder, "grep_files", arguments, max_tokens);
        let matches = pages
            .iter()
            .map(|page| page.json()["matches"].as_array().unwrap().len());
        assert_eq!(matches.sum::<usize>(), 40);
        assert!(pages[0].json()["definitions"][0].is_object());
    }
}

#[test]
fn grep_takes_the_flags_that_hands_know() {
    let folder = brief_folder(&[("a.txt", "a1 a2\nb\na3\n"), ("db.py", POOL)]);
    let mut shown = String::new();
    for words in [
        &["-m", "1", "a", "a.txt"][..],
        &["-v", "a", "a.txt"],
        &["-o", r"a\d", "a.txt"],
        &["", "a.txt"],
        &["b", "a.txt", "gone"],
        &["acquire|def with", "db.py"],
    ] {
        shown += &format!(
            "$ grep {words:?}\n{}",
            folder.run(&[&["grep"], words].concat())
        );
    }
    assert_snapshot!(shown, @r#"
    $ grep ["-m", "1", "a", "a.txt"]
    a.txt
    1:a1 a2
    $ grep ["-v", "a", "a.txt"]
    a.txt
    2:b
    $ grep ["-o", "a\\d", "a.txt"]
    a.txt
    1:a1
    1:a2
    3:a3
    $ grep ["", "a.txt"]
    a.txt
    1:a1 a2
    2:b
    3:a3
    $ grep ["b", "a.txt", "gone"]
    a.txt
    2:b
    There is no gone.
    $ grep ["acquire|def with", "db.py"]
    db.py
    [7-17 in Pool]
    7:    def acquire(
    [19-21]
    19:def with_retry(pool):
    21:    return pool.acquire()
    "#);
}
