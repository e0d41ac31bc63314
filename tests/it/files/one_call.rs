//! What lets one call do the work of several: places, folded docs, packages and related code.

use insta::assert_snapshot;
use serde_json::json;

use super::{OUTLINE, brief_folder, content, pages_within};
use crate::support::numbered;

pub const POOL: &str = r#""""Connections.

They are pooled.
"""

class Pool:
    def acquire(
        self,
    ):
        """Takes a connection.

        Raises if there is none.
        """
        if self.is_empty:
            """Not a docstring,
            but a string."""
        raise Busy("pool exhausted")

def with_retry(pool):
    # 支付失败时自动重试
    return pool.acquire()
"#;

#[test]
fn paths_mix_files_lines_ranges_and_symbols() {
    let folder = brief_folder(&[("db.py", POOL), ("a.txt", "one\ntwo\nthree\n")]);
    let paths = [
        "a.txt",
        "a.txt:2-3",
        "db.py:21",
        "db.py:with_retry",
        "db.py:Gone",
        "gone.py:3",
    ];
    assert_snapshot!(folder.shown("read_file", json!({"paths": paths})), @r#"
    a.txt, 3 lines
    ```
    one
    two
    three
    ```
    a.txt, lines 2-3 of 3
    ```
    two
    three
    ```
    db.py with_retry, lines 19-21 of 21
    ```
    def with_retry(pool):
        # 支付失败时自动重试
        return pool.acquire()
    ```
    db.py, lines 19-21 of 21
    ```
    def with_retry(pool):
        # 支付失败时自动重试
        return pool.acquire()
    ```
    "db.py:Gone": error (not_found): db.py has no definition "Gone". list_code_definition_names shows what it has; grep_files looks elsewhere.
    "gone.py:3": error (not_found): There is no gone.py. list_files shows what there is.
    "#);
    assert_snapshot!(folder.run(&["read", "db.py:with_retry", "a.txt:1-1"]), @"
    db.py, lines 19-21 of 21
    ```
    def with_retry(pool):
        # 支付失败时自动重试
        return pool.acquire()
    ```
    a.txt, line 1 of 3
    ```
    one
    ```
    ");
    assert_eq!(
        folder.json("read_file", json!({"path": "a.txt:2-2"}))["content"],
        "two\n"
    );
}

#[test]
fn ranges_of_several_files_are_paged_to_their_ends_and_no_further() {
    let folder = brief_folder(&[("a", &numbered(900))]);
    let pages = pages_within(&folder, "read_file", json!({"paths": ["a:101-700"]}), 400);
    let texts = pages
        .iter()
        .map(|page| page.json()["files"][0]["content"].as_str().unwrap());
    let expected = &numbered(700)[numbered(100).len()..];
    assert_eq!(texts.collect::<String>(), expected);
    assert_eq!(
        content(&pages_within(
            &folder,
            "read_file",
            json!({"path": "a:101-700"}),
            400
        )),
        expected
    );
}

#[test]
fn docs_fold_to_a_line_and_nothing_else_does() {
    let java = "/**\n * Adds.\n *\n * @return the sum\n */\nclass A {\n  // One.\n  // Two.\n  int a() {\n    // In\n    // the body.\n  }\n}\n";
    let folder = brief_folder(&[("db.py", POOL), ("A.java", java)]);
    assert_snapshot!(folder.run(&["read", "db.py", "A.java", "--no-docs", "-n"]), @r#"
    db.py, 21 lines
    ```
    1:"""Connections. … [4 lines of docs]
    5:
    6:class Pool:
    7:    def acquire(
    8:        self,
    9:    ):
    10:        """Takes a connection. … [4 lines of docs]
    14:        if self.is_empty:
    15:            """Not a docstring,
    16:            but a string."""
    17:        raise Busy("pool exhausted")
    18:
    19:def with_retry(pool):
    20:    # 支付失败时自动重试
    21:    return pool.acquire()
    ```
    A.java, 13 lines
    ```
    1:/** Adds. … [5 lines of docs]
    6:class A {
    7:  // One. … [2 lines of docs]
    9:  int a() {
    10:    // In
    11:    // the body.
    12:  }
    13:}
    ```
    "#);
}

#[test]
fn a_module_of_tests_folds_to_a_line_with_the_docs_inside_it() {
    let tests = "#[cfg(test)]\nmod tests {\n    /// One.\n    /// Two.\n    fn runs() {}\n}\n";
    let text = format!(
        "/// Runs.\n/// Twice.\nfn run() {{}}\n{tests}mod test {{\n    fn command() {{}}\n}}\n"
    );
    let folder = brief_folder(&[("lib.rs", &text)]);
    assert_snapshot!(folder.run(&["read", "lib.rs", "--no-tests", "--no-docs", "-n"]), @"
    lib.rs, 12 lines
    ```
    1:/// Runs. … [2 lines of docs]
    3:fn run() {}
    4:#[cfg(test)] … [6 lines of tests]
    10:mod test {
    11:    fn command() {}
    12:}
    ```
    ");
    assert_snapshot!(folder.run(&["read", "lib.rs:runs", "--no-tests"]), @"
    lib.rs tests::runs, lines 6-8 of 12
    ```
        /// One.
        /// Two.
        fn runs() {}
    ```
    ");
}

#[test]
fn a_line_in_a_very_long_function_gives_its_head_and_a_window() {
    let body: String = (2..=400)
        .map(|line| format!("    step({line})\n"))
        .collect();
    let folder = brief_folder(&[("a.py", &format!("def run():\n{body}"))]);
    let reply = folder.text("read_file", json!({"path": "a.py:300"}));
    let frame: Vec<_> = reply
        .lines()
        .filter(|line| !line.starts_with("    step"))
        .collect();
    assert_snapshot!(frame.join("\n"), @r#"
    a.py run, lines 1-10 of 400
    ```
    def run():
    ```
    a.py, lines 260-340 of 400
    ```
    ```
    It has 400 lines, so this is its head and the part around line 300. read_file {"path":"a.py","start_line":1,"end_line":400} gives all.
    "#);
    let whole = folder.json("read_file", json!({"path": "a.py:300", "max_tokens": 9000}));
    assert_eq!(
        (&whole["start_line"], &whole["end_line"]),
        (&json!(1), &json!(400))
    );
}

#[test]
fn a_few_short_namesakes_are_all_read_and_parameters_pick_an_overload() {
    let java = "class A {\n  int add(int a, int b) {}\n  int add(Map<String, Long> all) {}\n  int add(final String text) {}\n}\n";
    let folder = brief_folder(&[
        ("a.py", "def load():\n    return 1\n"),
        ("b.py", "def load():\n    return 2\n"),
        ("A.java", java),
    ]);
    assert_snapshot!(folder.shown("read_file", json!({"symbol": "load"})), @"
    a.py, 2 lines
    ```
    def load():
        return 1
    ```
    b.py, 2 lines
    ```
    def load():
        return 2
    ```
    ");
    for (symbol, line) in [
        ("add(int, int)", 2),
        ("A.add(Map)", 3),
        ("add(String)", 4),
        ("A.add(a,b)", 2),
    ] {
        let reply = folder.json("read_file", json!({"symbol": symbol}));
        assert_eq!(
            (&reply["start_line"], &reply["end_line"]),
            (&json!(line), &json!(line)),
            "{symbol}"
        );
    }
}

#[test]
fn a_part_of_a_file_beside_a_symbol_is_read_too_and_each_failure_is_named() {
    let folder = brief_folder(&[("db.py", POOL), ("a.txt", "one\ntwo\nthree\n")]);
    assert_snapshot!(folder.run(&["read", "a.txt:2-3", "-s", "with_retry"]), @"
    a.txt, lines 2-3 of 3
    ```
    two
    three
    ```
    db.py, lines 19-21 of 21
    ```
    def with_retry(pool):
        # 支付失败时自动重试
        return pool.acquire()
    ```
    ");
    assert_snapshot!(folder.shown("read_file", json!({"symbols": ["with_retyr", "gone"]})), @r#"
    error (not_found): None of the 2 could be read.
    No file that was searched defines "with_retyr". Did you mean with_retry?
    No file that was searched defines "gone". find_code takes plain words, and grep_files exact text.
    hint: Each line above says why.
    "#);
}

#[test]
fn several_packages_are_listed_and_mapped_by_package() {
    let mut folder = brief_folder(&[("README.md", "# All\n"), ("Cargo.toml", "[workspace]\n")]);
    folder.options.brief_tokens = 600;
    for (name, files, more) in [
        ("app", 20, "[dependencies]\nzone = \"1\"\nlog = \"1\"\n"),
        ("zone", 103, ""),
        ("b", 1, ""),
    ] {
        let manifest =
            format!("[package]\nname = \"{name}\"\ndescription = \"The {name} part\"\n{more}");
        folder.write(format!("crates/{name}/Cargo.toml"), manifest);
        folder.write(format!("crates/{name}/src/lib.rs"), "pub fn start() {}\n");
        for number in 1..files {
            let text = format!(
                "pub struct Part{number};\nimpl Part{number} {{\n    pub fn run() {{}}\n}}\n"
            );
            folder.write(format!("crates/{name}/src/part{number}.rs"), text);
        }
    }
    assert_snapshot!(folder.shown("list_files", json!({})), @r#"
    Cargo.toml
    README.md
    crates/ (124 source, 3 config)
    main packages:
    crates/zone/ (103 source): The zone part. Entry src/lib.rs.
    crates/app/ (20 source): The app part. Entry src/lib.rs. Uses zone.
    crates/b/ (1 source): The b part. Entry src/lib.rs.
    A summary of 129 files: 124 source, 1 docs, 4 config. Give a folder as `path` to list it.
    next: {"tool":"list_files","arguments":{"max_tokens":20000}}
    "#);
    assert_snapshot!(folder.shown(OUTLINE, json!({})), @r#"
    crates/zone/ (103 source): The zone part. Entry src/lib.rs.
     src/lib.rs: start
     src/part1.rs: Part1, run
     src/part10.rs: Part10, run
     src/part100.rs: Part100, run
     src/part101.rs: Part101, run
     src/part102.rs: Part102, run
     src/part11.rs: Part11, run
     src/part12.rs: Part12, run
     src/part13.rs: Part13, run
     src/part14.rs: Part14, run
     src/part15.rs: Part15, run
     src/part16.rs: Part16, run
     src/part17.rs: Part17, run
     src/part18.rs: Part18, run
     src/part19.rs: Part19, run
    crates/app/ (20 source): The app part. Entry src/lib.rs. Uses zone.
     src/lib.rs: start
     src/part1.rs: Part1, run
     src/part10.rs: Part10, run
     src/part11.rs: Part11, run
     src/part12.rs: Part12, run
     src/part13.rs: Part13, run
     src/part14.rs: Part14, run
     src/part15.rs: Part15, run
     src/part16.rs: Part16, run
     src/part17.rs: Part17, run
     src/part18.rs: Part18, run
     src/part19.rs: Part19, run
     src/part2.rs: Part2, run
     src/part3.rs: Part3, run
    crates/b/ (1 source): The b part. Entry src/lib.rs.
     src/lib.rs: start
    readme: README.md
    A map of the main 30 files among 124 source, 1 docs, 4 config. Give a package's folder for its own map.
    next: {"tool":"list_code_definition_names","arguments":{"max_tokens":20000}}
    "#);
}

#[test]
fn related_adds_callers_implementations_tests_and_constants() {
    let folder = brief_folder(&[
        (
            "db.py",
            "LIMITS = {\n    'size': 3,\n}\n\ndef wait():\n    pass\n\nclass Pool:\n    def acquire(self):\n        wait()\n        return LIMITS\n",
        ),
        (
            "api.py",
            "from db import Pool\n\nclass Fast(Pool):\n    def acquire(self):\n        pass\n\ndef get(other):\n    Pool().acquire()\n    other.acquire()\n",
        ),
        (
            "tests/test_db.py",
            "from db import Pool\n\ndef test_acquire():\n    Pool().acquire()\n    Pool().acquire()\n",
        ),
    ]);
    assert_snapshot!(folder.run(&["read", "db.py:Pool.acquire", "--related"]), @"
    db.py, lines 9-11 of 11
    ```
        def acquire(self):
            wait()
            return LIMITS
    ```
    calls in db.py: wait 5
    helpers:
    db.py
     5-6 wait
    5:def wait():
    6:    pass
    constants:
     db.py:1 LIMITS = { 'size': 3, }
    implementations:
     api.py:4 Fast.acquire
    callers:
     api.py:8 get: Pool().acquire()
     api.py:9? get: other.acquire()
    tests:
     tests/test_db.py:4 test_acquire
    ");
}

#[test]
fn standard_input_is_read_as_a_log_and_kept_for_the_next_command() {
    let folder = brief_folder(&[("../input", &(numbered(5000) + "ERROR at last\n"))]);
    let input = std::fs::File::open(folder.home.path().join("input")).unwrap();
    let mut command = folder.morsel();
    let output = command
        .env("TMPDIR", folder.home.path())
        .args(["read", "-"])
        .stdin(input)
        .output()
        .unwrap();
    let shape = String::from_utf8(output.stdout).unwrap();
    assert!(
        shape.contains("1 distinct error:\n5001:ERROR at last\n"),
        "{shape}"
    );
    let next: Vec<_> = shape.lines().last().unwrap().split(' ').skip(2).collect();
    assert!(folder.run(&next).contains("line 2000\n"));
}
