//! Input that is broken or huge gives the weaker answer, and says why.

use insta::assert_snapshot;
use serde_json::json;

use super::{check, repo_of};
use crate::support::tokens;

#[test]
fn a_manifest_that_does_not_parse_makes_its_imports_possible() {
    let repo = check(
        "load",
        r#"
--- db/src/lib.rs
pub fn load() {}
--- db/Cargo.toml
[package
name = "db"
--- app/Cargo.toml
[dependencies]
db = "1"
--- app/src/main.rs
fn main() { db::load() } // =MAYBE"#,
    );
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "load"})), @r#"
    db/src/lib.rs:1 load: 1 use, 1 of them only possible (?)
    app/src/main.rs
     [main] 1? fn main() { db::load() } // =MAYBE
    db/Cargo.toml does not parse, so what it would resolve is only possible: "unclosed table, expected `]`".
    "#);
}

#[test]
fn cycles_of_imports_and_of_bases_end() {
    check(
        "load",
        "
--- c.py
def load(): pass
--- a.py
from b import load # =MAYBE
from b import *
class A(B): pass
--- b.py
from a import load # =MAYBE
from a import *
class B(A): pass
load() # =MAYBE
B().load() # =MAYBE",
    );
}

#[test]
fn nothing_is_proven_near_a_syntax_error() {
    let repo = check(
        "load",
        "
--- a.js
export function load() {}
--- b.js
import { load } from './a' // =YES
function broken(load) { // =MAYBE
  if (a b) {}
  load() // =MAYBE
}
function whole(load) { load() }",
    );
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "load"})), @"
    a.js:1 load: 3 uses, 2 of them only possible (?)
    b.js
     1: import { load } from './a' // =YES
     [broken] 2? function broken(load) { // =MAYBE
     4? load() // =MAYBE
    Left out: 2 of variables and other kinds of name.
    Uses near a syntax error are only possible, in 1 file: b.js.
    ");
}

#[test]
fn a_syntax_error_that_hides_a_definition_is_named() {
    let repo = repo_of(
        "\n--- a.go\npackage a\nfunc (r *R) run() {\n\tr.send(all {{\n}\nfunc (r *R) send(all int) {\n}",
    );
    let reply = repo.shown("find_references", json!({"symbol": "R.send"}));
    assert!(
        reply.contains("near a syntax error are only possible, in 1 file: a.go"),
        "{reply}"
    );
}

#[test]
fn a_name_with_very_many_uses_is_counted_within_the_budget() {
    let repo = repo_of("\n--- a.py\ndef f(): pass");
    repo.write(
        "b.py",
        format!("from a import f\n{}", "f()\n".repeat(20_000)),
    );
    let reply = repo.call("find_references", json!({"symbol": "f", "max_tokens": 500}));
    assert_eq!(reply.json()["total"], 20_001);
    assert!(tokens(reply.text()) <= 500);
}

#[test]
fn very_long_chains_and_deep_nesting_are_possible_uses() {
    let repo = repo_of("\n--- a.js\nclass A { f() {} }");
    repo.write(
        "b.js",
        format!(
            "x{}\n{}y.f(){}\n",
            ".f()".repeat(3000),
            "[".repeat(2000),
            "]".repeat(2000)
        ),
    );
    let reply = repo.json("find_references", json!({"symbol": "A.f"}));
    assert_eq!(reply["references"][0]["count"], 3000);
    assert_eq!(reply["total"], 2);
}
