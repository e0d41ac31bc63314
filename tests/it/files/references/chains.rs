//! `from`: the run of calls between two definitions.

use insta::assert_snapshot;
use serde_json::json;

use super::repo_of;

const APP: &str = "
--- app.py
from store import Store, flush
def main():
    far()
    Job()
def far():
    further()
def further():
    furthest()
def furthest():
    save(None)
class Job:
    def __init__(self):
        save(None)
def save(store: Store):
    store.write()
def guess(thing):
    thing.write()
def idle():
    idle()
--- store.py
class Store:
    def write(self): pass
class Disk(Store):
    def write(self):
        flush()
def flush(): pass";

#[test]
fn the_shortest_run_goes_through_constructors_and_overrides() {
    assert_snapshot!(repo_of(APP).run(&["refs", "flush", "--from", "main"]), @"
    store.py:6 flush
     [main] app.py:4: Job()
     [Job.__init__] app.py:13: save(None)
     [save] app.py:15? store.write()
     [Disk.write] store.py:5: flush()
    4 calls from main.
    ");
}

#[test]
fn a_call_that_only_shares_a_name_is_possible() {
    let reply = repo_of(APP).json(
        "find_references",
        json!({"symbol": "flush", "from": "app.py:17"}),
    );
    assert_eq!(
        reply["chain"],
        json!([
            {"path": "app.py", "line": 17, "symbol": "guess", "calls": "Disk.write", "text": "thing.write()", "certainty": "possible"},
            {"path": "store.py", "line": 5, "symbol": "Disk.write", "calls": "flush", "text": "flush()", "certainty": "resolved"},
        ])
    );
}

#[test]
fn without_a_run_it_says_how_far_it_looked() {
    let repo = repo_of(APP);
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "flush", "from": "idle"})), @"
    store.py:6 flush
    No run of calls from idle was found. The search reached 1 definition, up to 0 calls away, which is all that it could follow. It does not follow calls through variables or strings.
    ");
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "flush", "from": "mian"})), @r#"
    error (not_found): No file that was searched defines "mian".
    hint: find_code takes plain words, and grep_files exact text.
    "#);
}
