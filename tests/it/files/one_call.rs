//! What lets one call do the work of several: places, folded docs, results with their code, and grep's own flags.

use insta::assert_snapshot;
use serde_json::json;

use super::{OUTLINE, brief_folder, content, pages_within};
use crate::support::numbered;

const POOL: &str = r#""""Connections.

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
    assert_snapshot!(folder.shown("read_file", json!({"paths": paths})), @"");
    assert_snapshot!(folder.run(&["read", "db.py:with_retry", "a.txt:1-1"]), @"");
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
    assert_snapshot!(folder.run(&["read", "db.py", "A.java", "--no-docs", "-n"]), @"");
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
    assert_snapshot!(frame.join("\n"), @"");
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
    assert_snapshot!(folder.shown("read_file", json!({"symbol": "load"})), @"");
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
fn the_best_results_come_with_their_code() {
    let folder = brief_folder(&[("db.py", POOL)]);
    assert_snapshot!(folder.shown("find_code", json!({"query": "支付失败重试", "count": 1})), @"");
    assert_snapshot!(folder.run(&["find", "exhausted", "--no-code", "-n", "1"]), @"");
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
    assert_snapshot!(shown, @"");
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
    assert_snapshot!(folder.shown("list_files", json!({})), @"");
    assert_snapshot!(folder.shown(OUTLINE, json!({})), @"");
}
