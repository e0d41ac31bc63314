//! What a change leaves to do: uses of what is gone, calls and implementations that did not follow, and tests.

use insta::assert_snapshot;
use serde_json::json;

use super::refactoring::briefly;
use crate::support::Scratch;

/// What `morsel diff` says after git's own text.
pub fn left_to_do(repo: &Scratch) -> String {
    let text = repo.text("git_diff_file", json!({}));
    let (_, after_sides) = text.split_once("work tree.\n").unwrap();
    after_sides.to_owned()
}

fn edit(repo: &Scratch, path: &str, old: &str, new: &str) {
    assert!(repo.read(path).contains(old));
    repo.write(path, repo.read(path).replace(old, new));
}

const SEND: [(&str, &str); 3] = [
    ("lib.py", "def send(body):\n    pass\n"),
    (
        "app.py",
        "from lib import send\nsend(1)\nsend(\n    2,\n)\n",
    ),
    ("other.py", "def send(): ...\nsend()\n"),
];

#[test]
fn a_changed_signature_names_the_calls_that_were_left_behind() {
    let repo = briefly(&SEND);
    edit(&repo, "lib.py", "body", "body, retries");
    edit(&repo, "app.py", "2,", "2, 3,");
    assert_snapshot!(left_to_do(&repo), @"Signature of send changed; calls not updated: app.py:2");
    let wanted = json!([{"path": "app.py", "line": 2, "certainty": "resolved"}]);
    let callers = |arguments| repo.json("git_diff", arguments)["signatures"][0]["callers"].clone();
    assert_eq!(callers(json!({})), wanted);
    assert_eq!(callers(json!({"paths": ["lib.py"]})), wanted);
    assert_eq!(callers(json!({"hunks": false})), json!(null));
    repo.git(&["add", "lib.py"]);
    assert_eq!(callers(json!({"status": "staged"})), wanted);
    repo.commit("retries");
    repo.write("app.py", "");
    assert_eq!(callers(json!({"revision": "HEAD"})), wanted);
}

#[test]
fn the_text_is_silent_where_old_calls_still_fit() {
    for new in ["body, retries=3", "payload", "body: bytes"] {
        let repo = briefly(&SEND);
        edit(&repo, "lib.py", "body", new);
        assert_eq!(left_to_do(&repo), "", "{new}");
        let reply = repo.json("git_diff", json!({}));
        assert_eq!(reply["signatures"][0]["callers"][0]["fits"], true);
    }
}

#[test]
fn a_function_that_is_passed_as_a_value_with_no_declared_type_is_only_counted() {
    let repo = briefly(&[
        SEND[0],
        ("app.py", "from lib import send\nHOOKS = (send,)\n"),
    ]);
    edit(&repo, "lib.py", "body", "body, retries");
    assert_snapshot!(left_to_do(&repo), @"Possible uses, not proven to be affected: send (1)");
}

#[test]
fn a_call_that_was_edited_wrongly_is_named() {
    let repo = briefly(&SEND);
    edit(&repo, "lib.py", "body", "body, *, retries");
    edit(&repo, "app.py", "(1)", "(1, retries=2)");
    edit(&repo, "app.py", "2,\n", "2, tries=2,\n");
    assert_snapshot!(left_to_do(&repo), @"Signature of send changed; calls not updated: app.py:3");
}

#[test]
fn only_a_brief_diff_with_no_window_or_pattern_ends_with_it() {
    let repo = briefly(&SEND);
    edit(&repo, "lib.py", "body", "body, retries");
    assert_snapshot!(repo.shown("git_diff_file", json!({})), @"
    diff --git a/lib.py b/lib.py
    index f131d40..77dd862 100644
    --- a/lib.py
    +++ b/lib.py
    @@ -1,2 +1,2 @@
    -def send(body):
    +def send(body, retries):
         pass
    Compared: index → work tree.
    Signature of send changed; calls not updated: app.py:2, app.py:3
    ");
    for arguments in [
        json!({"start_line": 1}),
        json!({"pattern": "send"}),
        json!({"max_tokens": 5000}),
    ] {
        assert!(!repo.text("git_diff_file", arguments).contains("app.py"));
    }
}

#[test]
fn the_callers_of_a_constructor_are_those_of_its_class() {
    let class = "class Pool:\n    def __init__(self, size):\n        pass\n";
    let uses = "from lib import Pool\nPool(1)\nclass Other(Exception):\n    def f(self):\n        super().__init__()\n";
    let repo = briefly(&[("lib.py", class), ("app.py", uses)]);
    edit(&repo, "lib.py", "size", "least, most");
    assert_snapshot!(left_to_do(&repo), @"Signature of Pool.__init__ changed; calls not updated: app.py:2");
}

#[test]
fn thousands_of_places_are_counted_within_the_budget() {
    let calls = format!("from lib import send\n{}", "send(1)\n".repeat(3000));
    let repo = briefly(&[SEND[0], ("app.py", &calls)]);
    edit(&repo, "lib.py", "body", "body, retries");
    let reply = repo.call("git_diff", json!({"max_tokens": 400}));
    let signature = &reply.json()["signatures"][0];
    let named = signature["callers"].as_array().unwrap().len();
    assert_eq!(signature["more_callers"], 3000 - named);
    assert!(reply.text().contains(&format!(", {} more\n", 3000 - named)));
    assert!(crate::support::tokens(reply.text()) <= 440);
}

const POOL: [(&str, &str); 4] = [
    (
        "pool.py",
        "class Pool:\n    def acquire(self):\n        return 1\n\n    def drain(self):\n        self.acquire()\n\ndef unused():\n    pass\n",
    ),
    (
        "jobs.py",
        "from pool import Pool\n\ndef run(pool: Pool, other):\n    pool.acquire()\n    other.acquire()  # acquire\n",
    ),
    (
        "tests/test_pool.py",
        "from pool import Pool\n\ndef test_acquire():\n    Pool().acquire()\n",
    ),
    (
        "tests/test_jobs.py",
        "from jobs import run\n\ndef test_run():\n    run(1, 2)\n",
    ),
];

#[test]
fn a_renamed_method_names_its_old_uses_and_counts_the_possible_ones() {
    let repo = briefly(&POOL);
    edit(&repo, "pool.py", "def acquire", "def take");
    edit(&repo, "pool.py", "\ndef unused():\n    pass\n", "");
    assert_snapshot!(left_to_do(&repo), @"Still used: Pool.acquire, which was renamed to take, at jobs.py:4, pool.py:6, tests/test_pool.py:4, 1 possible");
    assert_snapshot!(repo.json("git_diff", json!({}))["still_used"], @r#"[{"symbol":"Pool.acquire","path":"pool.py","renamed_to":"take","places":[{"path":"jobs.py","line":4,"certainty":"resolved"},{"path":"pool.py","line":6,"certainty":"resolved"},{"path":"tests/test_pool.py","line":4,"certainty":"resolved"},{"path":"jobs.py","line":5,"certainty":"possible"}]}]"#);
}

#[test]
fn a_finished_rename_leaves_only_the_tests() {
    let repo = briefly(&POOL);
    for (path, _) in &POOL[..3] {
        edit(&repo, path, ".acquire", ".take");
    }
    edit(&repo, "pool.py", "def acquire", "def take");
    assert_snapshot!(left_to_do(&repo), @"Tests that use it: tests/test_jobs.py, tests/test_pool.py");
}

#[test]
fn tests_are_those_of_a_definition_and_of_its_callers() {
    let repo = briefly(&POOL);
    edit(&repo, "pool.py", "return 1", "return 2");
    assert_snapshot!(repo.json("git_diff", json!({}))["tests"], @r#"[{"symbol":"Pool.acquire","path":"pool.py","places":[{"path":"tests/test_pool.py","line":4,"certainty":"resolved","symbol":"test_acquire"},{"path":"tests/test_jobs.py","line":4,"certainty":"resolved","symbol":"test_run"}]}]"#);
}

#[test]
fn a_moved_function_is_still_used_only_through_its_old_module() {
    let repo = briefly(&SEND);
    repo.write("mail.py", SEND[0].1);
    repo.write("lib.py", "LIMIT = 1\n");
    assert_snapshot!(left_to_do(&repo), @"Still used: send, which is gone from lib.py, at app.py:1, app.py:2, app.py:3");
    repo.write("lib.py", "from mail import send\n");
    assert_eq!(left_to_do(&repo), "");
}

#[test]
fn a_file_that_is_deleted_or_renamed_leaves_its_importers() {
    let repo = briefly(&SEND);
    repo.git(&["mv", "lib.py", "mail.py"]);
    assert_snapshot!(repo.json("git_diff", json!({"status": "staged"}))["still_used"], @r#"[{"symbol":"send","path":"lib.py","places":[{"path":"app.py","line":1,"certainty":"resolved"},{"path":"app.py","line":2,"certainty":"resolved"},{"path":"app.py","line":3,"certainty":"resolved"}]}]"#);
    repo.git(&["reset", "-q", "--hard"]);
    std::fs::remove_file(repo.root.join("lib.py")).unwrap();
    assert_snapshot!(left_to_do(&repo), @"Still used: send, which is gone from lib.py, at app.py:1, app.py:2, app.py:3");
}

#[test]
fn implementations_must_follow_a_signature_and_a_name() {
    let store = "package a\n\ntype Store interface {\n\tPut(key string) error\n}\n\nfunc save(s Store) { s.Put(\"k\") }\n";
    let member = |name: &str| {
        format!(
            "package a\n\ntype {name} struct{{}}\n\nfunc (s {name}) Put(key string) error {{ return nil }}\n"
        )
    };
    let repo = briefly(&[
        ("go.mod", "module m\n"),
        ("store.go", store),
        ("disk.go", &member("Disk")),
        ("memory.go", &member("Memory")),
    ]);
    for path in ["store.go", "disk.go"] {
        edit(&repo, path, "key string", "key string, size int");
    }
    assert_snapshot!(left_to_do(&repo), @"Signature of Store.Put changed; calls not updated: store.go:7; implementations not updated: memory.go:5");

    repo.git(&["checkout", "-q", "."]);
    for path in ["store.go", "disk.go"] {
        edit(&repo, path, "Put", "Write");
    }
    assert_snapshot!(left_to_do(&repo), @"Still used: Store.Put, which was renamed to Write, at memory.go:5");
}

#[test]
fn a_monorepo_is_followed_across_its_packages() {
    let repo = briefly(&[
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        (
            "packages/core/package.json",
            r#"{"name": "@x/core", "main": "src/index.ts"}"#,
        ),
        ("packages/core/src/index.ts", "export * from './cache'\n"),
        (
            "packages/core/src/cache.ts",
            "export class Cache {\n  clear() {}\n}\nexport function open(name: string) {\n  return new Cache()\n}\n",
        ),
        ("packages/app/package.json", r#"{"name": "@x/app"}"#),
        (
            "packages/app/src/main.ts",
            "import { Cache, open as start } from '@x/core'\nfunction reset(cache: Cache) {\n  cache.clear()\n  new Map().clear()\n}\nstart('a')\n",
        ),
    ]);
    edit(&repo, "packages/core/src/cache.ts", "clear", "empty");
    edit(
        &repo,
        "packages/core/src/cache.ts",
        "name: string",
        "name: string, size: number",
    );
    assert_snapshot!(left_to_do(&repo), @"
    Still used: Cache.clear, which was renamed to empty, at packages/app/src/main.ts:3
    Signature of open changed; calls not updated: packages/app/src/main.ts:6
    ");
}

#[test]
fn a_call_whose_import_was_updated_without_it_is_named() {
    let repo = briefly(&SEND);
    edit(&repo, "lib.py", "send", "post");
    edit(
        &repo,
        "app.py",
        "import send\nsend(1)",
        "import post\npost(1)",
    );
    assert_snapshot!(left_to_do(&repo), @"Still used: send, which was renamed to post, at app.py:3");
}

#[test]
fn a_function_that_moves_and_changes_its_signature_names_its_calls() {
    let repo = briefly(&[
        ("go.mod", "module m\n"),
        ("a.go", "package a\n\nfunc Foo(a int) {}\n"),
        ("b.go", "package a\n"),
        ("u.go", "package a\n\nfunc use() { Foo(1) }\n"),
    ]);
    repo.write("a.go", "package a\n");
    repo.write("b.go", "package a\n\nfunc Foo(a, b int) {}\n");
    assert_snapshot!(left_to_do(&repo), @"Signature of Foo changed; calls not updated: u.go:3");
}

#[test]
fn fields_variants_and_short_variables_are_definitions_too() {
    let repo = briefly(&[
        ("Cargo.toml", "[package]\nname = \"a\"\n"),
        (
            "src/lib.rs",
            "mod u;\npub enum E {\n    Alpha,\n    Beta,\n}\npub struct S {\n    pub old: u8,\n}\n",
        ),
        (
            "src/u.rs",
            "use crate::{E, S};\nfn f(s: S) {\n    g(E::Beta);\n    g(s.old);\n}\n",
        ),
        ("l.py", "settings = make()\nlimit = 2\n"),
        ("u.py", "from l import limit, settings\nprint(limit)\n"),
    ]);
    edit(&repo, "src/lib.rs", "    Beta,\n", "");
    edit(&repo, "src/lib.rs", "old", "new");
    edit(&repo, "l.py", "limit = 2\n", "");
    assert_snapshot!(left_to_do(&repo), @"
    Still used: limit, which is gone from l.py, at u.py:1, u.py:2
    Still used: E.Beta, which is gone from src/lib.rs, at src/u.rs:3
    Still used: S.old, which is gone from src/lib.rs, at src/u.rs:4
    ");
}
