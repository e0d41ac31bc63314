//! What a change leaves to do: uses of what is gone, calls and implementations that did not follow, and tests.

use insta::assert_snapshot;
use serde_json::json;

use super::refactoring::briefly;
use crate::support::Scratch;

/// What `morsel diff` says after git's own text.
fn left_to_do(repo: &Scratch) -> String {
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
