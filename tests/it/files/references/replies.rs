//! The form of the replies: headings, counts, notes and pages.

use insta::assert_snapshot;
use serde_json::json;

use super::repo_of;
use crate::files::column;

const POOL: &str = "
--- db.py
class Base:
    def close(self): pass
class Pool(Base):
    def close(self): pass
class Small(Pool):
    def close(self): pass
class File:
    def close(self): pass
--- app.py
import os
from db import Base, File, Pool
def stop(pool: Pool, base: Base, file: File, close):
    pool.close(); pool.close()
    base.close()
    file.close()  # close it
    os.close('close')
--- tests/test_db.py
from db import Pool
def test_close():
    Pool().close()
--- api.md
Call `close`.
--- settings.yml
hook: close";

#[test]
fn relations_come_first_and_what_is_left_out_is_counted() {
    let repo = repo_of(POOL);
    let arguments = json!({"symbol": "Pool.close"});
    assert_snapshot!(repo.shown("find_references", arguments.clone()), @r#"
    db.py:4 Pool.close: 3 uses, 1 of them only possible (?); 1 implementation
    implementations:
    db.py
     [Small.close] 6: def close(self): pass
    implements or overrides:
    db.py
     [Base.close] 2: def close(self): pass
    uses:
    app.py
     [stop] 4: pool.close(); pool.close()
     5? base.close() (through Base.close)
    in tests:
    tests/test_db.py
     [test_close] 3: Pool().close()
    Left out: 1 in comments, 1 in strings, 2 of db.py:8, 1 of "os", 1 of variables and other kinds of name.
    The word is also in 1 document: api.md. The word is also in 1 data file: settings.yml.
    "#);
    let reply = repo.json("find_references", arguments);
    assert_eq!(
        reply["elsewhere"],
        json!([{"path": "db.py", "line": 8, "count": 2}, {"package": "os", "count": 1}, {"local": true, "count": 1}])
    );
    assert_eq!(
        reply["excluded"],
        json!({"comments": 1, "strings": 1, "elsewhere": 4})
    );
    assert_eq!(reply["references"][0]["redefines"], true);
    assert_eq!(reply["references"][2]["count"], 2);
}

#[test]
fn several_definitions_are_a_choice_with_counts() {
    assert_snapshot!(repo_of(POOL).shown("find_references", json!({"symbol": "close"})), @"
    db.py:2 Base.close: 1 resolved, 0 possible
    db.py:4 Pool.close: 2 resolved, 1 possible
    db.py:6 Small.close: 0 resolved, 3 possible
    db.py:8 File.close: 1 resolved, 0 possible
    Several definitions have this name. Choose one by its whole name, or by `path` and `line`.
    ");
}

#[test]
fn narrowing_counts_what_it_leaves_out() {
    let arguments = json!({"path": "db.py:4", "paths": ["app.py", "tests"], "no_tests": true});
    assert_snapshot!(repo_of(POOL).shown("find_references", arguments), @r#"
    db.py:4 Pool.close: 2 uses, 1 of them only possible (?)
    app.py
     [stop] 4: pool.close(); pool.close()
     5? base.close() (through Base.close)
    Left out: 1 in comments, 1 in strings, 2 of db.py:8, 1 of "os", 1 of variables and other kinds of name.
    The word is also in 1 document: api.md. The word is also in 1 data file: settings.yml. 2 more uses in other files. 1 more use in tests.
    "#);
}

#[test]
fn a_mistyped_name_gets_the_nearest() {
    assert_snapshot!(repo_of(POOL).shown("find_references", json!({"symbol": "Poool"})), @r#"
    error (not_found): No file that was searched defines "Poool".
    hint: Did you mean Pool?
    "#);
}

#[test]
fn a_prototype_is_no_second_definition() {
    let repo = repo_of("\n--- a.h\nint add(int a);\n--- a.c\nint add(int a) { return add(a); }");
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "add"})), @"
    a.c:1 add: 1 use, 1 of them only possible (?)
    also declared:
    a.h
     [add] 1: int add(int a);
    uses:
    a.c
     [add] 1? int add(int a) { return add(a); }
    ");
}

#[test]
fn no_uses_is_said_with_what_may_call_it_unseen() {
    let repo = repo_of(
        "\n--- a.py\nimport threading\nclass Job(threading.Thread):\n    def run(self): pass",
    );
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "run"})), @"
    a.py:3 Job.run: 0 uses
    It may be called through Thread, which is not in the root.
    ");
}

#[test]
fn pages_give_every_use_once() {
    let repo = repo_of(&format!(
        "\n--- a.py\ndef f(): pass\n{}",
        "f()\n".repeat(400)
    ));
    let pages = repo.pages(
        "find_references",
        json!({"symbol": "f", "max_tokens": 1000}),
    );
    let mut lines = Vec::new();
    for page in &pages {
        let page = page.json();
        lines.extend(
            page["references"]
                .as_array()
                .unwrap()
                .iter()
                .map(|each| each["line"].as_u64().unwrap()),
        );
    }
    assert!(pages.len() > 1);
    assert_eq!(lines, Vec::from_iter(2..402));
}

#[test]
fn a_read_lists_what_its_text_calls() {
    let calls = repo_of(POOL).json("read_file", json!({"symbol": "stop", "calls": true}));
    assert_eq!(
        column(&calls["calls"], "name"),
        ["Pool.close", "Base.close", "File.close"]
    );
    let repo =
        repo_of("\n--- a.go\npackage p\n\nfunc f() {\n\tall[0].Go(func() { _ = x.(int) })\n}");
    assert_snapshot!(repo.shown("read_file", json!({"symbol": "f", "calls": true})), @"
    a.go, lines 3-5 of 5
    ```
    func f() {
    	all[0].Go(func() { _ = x.(int) })
    }
    ```
    Calls whose target the text does not show: Go.
    ");
}

#[test]
fn the_log_says_why_a_name_was_resolved_so() {
    let repo = repo_of(
        "\n--- a.py\nclass A:\n    def go(self): pass\n--- b.py\nfrom a import A\nA().go()",
    );
    let done = repo
        .morsel()
        .env("MORSEL_LOG", "morsel::read=debug")
        .args(["refs", "go"])
        .output()
        .unwrap();
    let log = String::from_utf8(done.stderr).unwrap();
    assert!(
        log.contains("b.py:2 go is a member of [an instance of a.py:1], and leads to [a.py:2]"),
        "{log}"
    );
}

#[test]
fn the_line_of_a_field_means_the_field() {
    let reply = repo_of("\n--- a.py\nclass Pool:\n    size = 1")
        .json("find_references", json!({"path": "a.py:2"}));
    assert_eq!(column(&reply["definitions"], "name"), ["Pool.size"]);
}
