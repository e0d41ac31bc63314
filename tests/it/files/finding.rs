//! Finding code by words, by name and by line, and the options of a search.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::column;
use crate::support::Scratch;

const POOL: &str = "class Pool:
    def acquire(self):
        if not self.free:
            raise Busy('pool exhausted')

    def close(self):
        self.free = []

def withRetries(call):
    return call()
";

fn project() -> Scratch {
    Scratch::with(&[
        ("src/db.py", POOL),
        (
            "src/net.py",
            "class Socket:\n    def close(self):\n        pass\n",
        ),
        (
            "tests/test_db.py",
            "def acquire():\n    raise Busy('pool exhausted')\n",
        ),
        ("notes.txt", "Nothing about it.\nThe zebra crossing.\n"),
        (".env", "SECRET=pool exhausted\n"),
    ])
}

#[test]
fn words_messages_and_traces_find_the_innermost_definition() {
    let repo = project();
    let first = |query: &str| repo.json("find_code", json!({"query": query}))["results"][0].clone();
    let expected = json!({"path": "src/db.py", "symbol": "Pool.acquire", "start_line": 2, "end_line": 4, "line": 4, "text": "raise Busy('pool exhausted')"});
    assert_eq!(first("when are the pools exhausted?"), expected);
    assert_eq!(first("retrying")["symbol"], "withRetries");
    assert_eq!(
        first(
            "Traceback:\n  File \"/srv/src/db.py\", line 10, in x\n  File \"/srv/src/db.py\", line 7, in y\nOops"
        )["symbol"],
        "Pool.close"
    );
    assert_eq!(
        (&first("zebra")["symbol"], &first("zebra")["line"]),
        (&Value::Null, &json!(2))
    );
    assert!(
        !repo
            .text("find_code", json!({"query": "secret pool"}))
            .contains(".env")
    );
    assert_snapshot!(repo.shown("find_code", json!({"query": "giraffe"})), @"No file has these words. Try others, or grep_files for exact text. Skipped 1 denied file: .env. Files above 4 MiB are not ranked.");
    assert_snapshot!(repo.shown("find_code", json!({"query": ""})), @"
    error (invalid_argument): `query` has no word to look for.
    hint: Say what the code does or prints. grep_files finds exact text.
    ");
}

#[test]
fn of_equal_matches_a_phrase_code_and_a_like_commit_come_first() {
    let function = |body: &str| format!("def work():\n    {body}\n");
    let first = |repo: &Scratch| {
        repo.json("find_code", json!({"query": "cache expiry"}))["results"][0]["path"].clone()
    };
    for (worse, better) in [
        ("run(expiry, cache)", "run(cache, expiry)"),
        (
            "# cache expiry\n    run()",
            "# and so on\n    cache.expiry()",
        ),
    ] {
        let repo = Scratch::with(&[("a.py", &function(worse)), ("b.py", &function(better))]);
        assert_eq!(first(&repo), "b.py", "{better}");
    }
    let same = function("run(cache, expiry)");
    let repo = Scratch::with(&[("a.py", &same), ("b.py", &same)]);
    for (path, subject) in [("b.py", "Shorten the cache expiry"), ("a.py", "Tidy up")] {
        repo.write(path, format!("{same}\n"));
        repo.commit(subject);
    }
    (0..8).for_each(|_| _ = repo.commit("Nothing"));
    assert_eq!(first(&repo), "b.py");
}

#[test]
fn a_module_of_tests_inside_the_source_ranks_as_tests() {
    let source = "fn load() {\n    timeout();\n}\nmod tests {\n    fn timeout_holds() {\n        timeout();\n    }\n}\n";
    let repo = Scratch::with(&[("src/lib.rs", source)]);
    let found = repo.json("find_code", json!({"query": "timeout"}));
    assert_eq!(found["results"][0]["symbol"], "load");
}

#[test]
fn a_definition_is_read_by_its_name_alone_or_by_a_line() {
    let repo = project();
    let acquire = repo.json(
        "read_file",
        json!({"path": "src/db.py", "symbol": "Pool.acquire"}),
    )["content"]
        .clone();
    for arguments in [
        json!({"symbol": "acquire"}),
        json!({"symbol": "db.Pool.acquire"}),
        json!({"path": "src/db.py:4"}),
        json!({"path": "src/db.py:3:9"}),
    ] {
        let read = repo.json("read_file", arguments);
        assert_eq!(
            (&read["path"], &read["content"]),
            (&json!("src/db.py"), &acquire)
        );
    }
    assert_eq!(
        column(
            &repo.json("read_file", json!({"symbol": "close"}))["definitions"],
            "path"
        ),
        ["src/db.py", "src/net.py"]
    );
    let several = repo.json(
        "read_file",
        json!({"symbols": ["Socket.close", "acquire", "close"]}),
    );
    assert_eq!(
        (
            &several["files"][0]["path"],
            &several["files"][1]["content"]
        ),
        (&json!("src/net.py"), &acquire)
    );
    assert_eq!(several["files"][2]["error"]["kind"], "invalid_argument");
    assert_snapshot!(repo.shown("read_file", json!({"symbol": "with_retries"})), @r#"
    error (not_found): No file that was searched defines "with_retries".
    Skipped 1 denied file: .env.
    hint: Did you mean withRetries?
    "#);
    assert_snapshot!(repo.shown("read_file", json!({"path": "notes.txt", "line": 2})), @"
    notes.txt, 2 lines
    ```
    Nothing about it.
    The zebra crossing.
    ```
    No definition holds line 2.
    ");
    assert_eq!(
        repo.error("read_file", json!({"path": "notes.txt", "line": 9}))
            .kind()
            .as_str(),
        "invalid_argument"
    );
}

#[test]
fn the_options_of_a_search_agree_with_git_grep() {
    let repo = project();
    repo.write(
        "src/db.py",
        POOL.replace("free", "freed").replace('\n', "\r\n"),
    );
    repo.write(".git/info/exclude", "build\n");
    repo.write("build/out.py", "free\n");
    let total = |arguments: Value| {
        repo.json("grep_files", arguments)["total"]
            .as_u64()
            .unwrap() as usize
    };
    let oracle = |words: &[&str]| repo.git(&[&["grep"], words].concat()).lines().count();
    assert_eq!(
        total(json!({"pattern": "free", "word": true, "revision": "HEAD"})),
        oracle(&["-w", "free", "HEAD"])
    );
    assert_eq!(total(json!({"pattern": "free", "word": true})), 0);
    assert_eq!(
        total(json!({"pattern": "free", "word": true, "ignored": true})),
        1
    );
    assert_eq!(
        total(json!({"pattern": "def", "exclude": ["tests", "net.*"]})),
        oracle(&["def", "src/db.py"])
    );
    assert_eq!(
        total(json!({"pattern": r"freed:\n\s+raise", "multiline": true})),
        2
    );
    let around = &repo.json(
        "grep_files",
        json!({"pattern": "raise", "paths": "src", "before": 2}),
    )["matches"][0];
    assert_eq!(
        (
            around["before"].as_array().unwrap().len(),
            around.get("after")
        ),
        (2, None)
    );
}

#[test]
fn another_folder_opens_only_to_the_reading_tools() {
    let mut repo = project();
    let folder = repo.root.with_file_name("deps");
    ["lib/util.py", ".env", "key.pem"]
        .iter()
        .for_each(|name| repo.write(folder.join(name), "def helper(): pass\n"));
    let kind = |repo: &Scratch, tool: &str, path: &str| {
        repo.error(tool, json!({"path": path})).kind().as_str()
    };
    assert_eq!(
        kind(&repo, "read_file", "../deps/lib/util.py"),
        "outside_root"
    );
    repo.options.also_read.push(folder.clone());
    repo.options.deny.push("*.pem".into());
    let found = repo.json(
        "grep_files",
        json!({"pattern": "helper", "paths": "../deps"}),
    );
    assert_eq!(
        column(&found["matches"], "path"),
        [folder.join("lib/util.py").to_str().unwrap()]
    );
    assert_eq!(
        repo.json("read_file", json!({"path": found["matches"][0]["path"]}))["total_lines"],
        1
    );
    assert!(
        repo.text("list_files", json!({"path": "../deps"}))
            .contains("lib/\n util.py")
    );
    for path in ["../deps/.env", "../deps/key.pem"] {
        assert_eq!(kind(&repo, "read_file", path), "denied");
    }
    for (tool, path) in [
        ("git_discard", "../deps/lib/util.py"),
        ("git_stage_patch", "../deps"),
        ("read_file", "../deps/../.gitconfig"),
    ] {
        assert_eq!(kind(&repo, tool, path), "outside_root");
    }
}
