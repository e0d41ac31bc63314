//! References, on files whose lines say what is expected of them: `=YES` resolved, `=MAYBE` possible, or else nothing.

use serde_json::json;

use super::column;
use crate::support::Scratch;

#[track_caller]
fn check(symbol: &str, files: &[(&str, &str)]) -> Scratch {
    let repo = Scratch::with(files);
    let mut expected = Vec::new();
    for (path, text) in files {
        for (line, text) in (1..).zip(text.lines()) {
            let marks = [("=YES", "resolved"), ("=MAYBE", "possible")];
            expected.extend(
                marks
                    .iter()
                    .filter(|(mark, _)| text.ends_with(mark))
                    .map(|(_, certainty)| format!("{path}:{line} {certainty}")),
            );
        }
    }
    let reply = repo.json(
        "find_references",
        json!({"symbol": symbol, "path": files[0].0}),
    );
    let found = reply["references"].as_array().unwrap().iter();
    let mut found: Vec<_> = found
        .map(|each| {
            format!("{}:{} {}", each["path"], each["line"], each["certainty"]).replace('"', "")
        })
        .collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    repo
}

#[test]
fn python_follows_aliases_re_exports_shadowing_and_receivers() {
    let db = "def connect(): pass\nclass Base:\n    def close(self): pass\nclass Pool(Base):\n    def close(self): pass\nclass File:\n    def close(self): pass\n";
    check(
        "connect",
        &[
            ("pkg/db.py", db),
            (
                "pkg/__init__.py",
                "from .db import connect as open_db # =YES\n",
            ),
            (
                "app.py",
                "import pkg.db, socket\nfrom pkg import open_db # =YES\nopen_db() # =YES\npkg.db.connect() # =YES\nsocket.connect()\n\
            def f(connect):\n    connect('connect') # connect\n",
            ),
        ],
    );
    let user = "from db import Base, File, Pool\ndef make() -> 'Pool': pass\nclass App:\n    def __init__(self):\n        self.pool = Pool()\n\
        \x20   def stop(self, base: Base, file: File, other):\n        self.pool.close() # =YES\n        make().close() # =YES\n\
        \x20       base.close() # =MAYBE\n        file.close()\n        other.close() # =MAYBE\n";
    let repo = check(
        "Pool.close",
        &[
            (
                "db.py",
                &db.replacen("close(self): pass", "close(self): pass # =MAYBE", 1),
            ),
            ("app.py", user),
        ],
    );
    assert!(
        repo.text("find_references", json!({"symbol": "Pool.close"}))
            .contains("(through Base.close)")
    );
    let choice = repo.json("find_references", json!({"symbol": "close"}));
    assert_eq!(
        column(&choice["definitions"], "name"),
        ["Base.close", "Pool.close", "File.close"]
    );
    assert_eq!(choice["definitions"][1]["resolved"], 2);
    assert_eq!(
        repo.json("find_references", json!({"symbol": "App.pool"}))["resolved"],
        2
    );
    assert!(
        repo.error("find_references", json!({"symbol": "Poool"}))
            .hint()
            .contains("Pool")
    );
    let calls = repo.json("read_file", json!({"symbol": "App.stop", "calls": true}));
    assert_eq!(
        column(&calls["calls"], "name"),
        ["make", "Pool.close", "Base.close", "File.close"]
    );
}

#[test]
fn a_keyword_before_a_bracket_is_no_call() {
    let repo = Scratch::with(&[(
        "a.go",
        "package p\n\nfunc f() {\n\tall[0].Go(func() { _ = x.(int) })\n}\n",
    )]);
    let text = repo.text("read_file", json!({"symbol": "f", "calls": true}));
    assert!(text.contains("does not show: Go."), "{text}");
}

#[test]
fn scripts_follow_default_exports_barrels_and_require() {
    check(
        "load",
        &[
            (
                "src/load.ts",
                "export default function load() {}\nexport { load } // =YES\n",
            ),
            ("src/index.ts", "export * from './load.js'\n"),
            (
                "src/a.ts",
                "import fetchAll from './load' // =YES\nimport * as all from '.'\nfetchAll() // =YES\nall.load() // =YES\n{ const load = 1; load }\n",
            ),
            (
                "src/b.js",
                "const { load } = require('./index') // =YES\nload() // =YES\n",
            ),
            ("src/c.vue", "<script>\nload() // =MAYBE\n</script>\n"),
        ],
    );
    check(
        "Pool.#free",
        &[(
            "a.ts",
            "class Pool {\n #free() {}\n close() { this.#free() } // =YES\n}\nclass B {\n #free() {}\n f() { this.#free() }\n}\n",
        )],
    );
}

#[test]
fn rust_follows_modules_results_and_macros() {
    check(
        "Pool::close",
        &[
            (
                "src/db.rs",
                "pub struct Pool;\nimpl Pool {\n pub fn new() -> Result<Self> { todo!() }\n pub fn close(&self) {}\n}\npub struct File;\nimpl File { fn close(&self) {} }\n",
            ),
            (
                "src/lib.rs",
                "mod db;\nuse crate::db::{File, Pool};\nfn f(file: &File) {\n let pool = Pool::new()?;\n pool.close(); // =YES\n\
            assert!(pool.close()); // =YES\n file.close();\n let pool = other();\n pool.close(); // =MAYBE\n}\n",
            ),
        ],
    );
}

#[test]
fn go_follows_packages_embedding_and_interfaces() {
    check(
        "Pool.Close",
        &[
            (
                "db/pool.go",
                "package db\ntype Pool struct{}\nfunc (p *Pool) Close() {}\nfunc New() (*Pool, error) { return nil, nil }\n",
            ),
            ("go.mod", "module example.com/app\n"),
            (
                "main.go",
                "package main\nimport \"example.com/app/db\"\ntype Closer interface{ Close() }\ntype App struct{ *db.Pool }\ntype File struct{}\n\
            func (f File) Close() {}\nfunc run(c Closer, a App, f File) {\n p, _ := db.New()\n p.Close() // =YES\n a.Close() // =YES\n c.Close() // =MAYBE\n f.Close()\n}\n",
            ),
        ],
    );
}

#[test]
fn java_follows_packages_fields_and_inheritance() {
    check(
        "Pool.close",
        &[
            (
                "src/db/Pool.java",
                "package db;\npublic class Pool {\n public void close() {}\n}\n",
            ),
            (
                "src/app/App.java",
                "package app;\nimport db.Pool;\nimport java.io.File;\nclass App extends Pool {\n Pool pool;\n void f(File file) {\n\
            pool.close(); // =YES\n close(); // =YES\n file.close();\n}\n}\n",
            ),
            (
                "src/app/InFull.java",
                "package app;\nclass InFull {\n void f(db.Pool pool, java.io.File file) {\n\
            pool.close(); // =YES\n new db.Pool().close(); // =YES\n file.close();\n}\n}\n",
            ),
        ],
    );
}

#[test]
fn other_languages_leave_out_comments_and_strings() {
    let repo = check(
        "close",
        &[(
            "a.rb",
            "def close\nend\nclose # =MAYBE\nputs 'close' # close\n",
        )],
    );
    assert_eq!(
        repo.json("find_references", json!({"path": "a.rb:1"}))["excluded"],
        json!({"comments": 1, "strings": 1, "elsewhere": 0})
    );
}

#[test]
fn documents_that_have_the_name_are_named() {
    let repo = Scratch::with(&[
        ("a.py", "def close(): ...\n"),
        ("api.md", "Call `close`.\n"),
    ]);
    let text = repo.text("find_references", json!({"symbol": "close"}));
    assert!(
        text.contains("The word is also in 1 document") && text.contains("api.md"),
        "{text}"
    );
}
