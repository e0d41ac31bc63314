//! `git_diff`: every file is seen, with what changed in it and the call that reads the rest.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::diff::{conflicted, oracle};
use crate::support::{Scratch, numbered};

pub fn file<'a>(reply: &'a Value, path: &str) -> &'a Value {
    reply["files"]
        .as_array()
        .unwrap()
        .iter()
        .find(|file| file["path"] == path)
        .unwrap()
}

/// A commit's overview without its heading, which has a date.
pub fn after_heading(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

pub fn functions(count: usize, body: &str) -> String {
    (0..count)
        .map(|n| {
            format!(
                "def f{n}(value):\n{}\n",
                format!("    value = {body}(value, {n})\n").repeat(8)
            )
        })
        .collect()
}

#[test]
fn a_small_commit_is_whole_with_its_message_and_definitions() {
    let old = "class A:\n    def kept(self):\n        return 1\n\n    def edited(self):\n        return 1\n\ndef gone():\n    pass\n";
    let new = "class A:\n    def kept(self):\n        return 1\n\n    def edited(self):\n        return 2\n\n    def born(self):\n        return 3\n\nclass B:\n    def inner(self):\n        return 4\n";
    let scratch = Scratch::with(&[("a.py", old)]);
    scratch.write("a.py", new);
    let unstaged = scratch.json("git_diff", json!({}));
    let sha = scratch.commit("Subject\n\nBody.");
    let reply = scratch.json("git_show", json!({"revision": "HEAD"}));
    assert_eq!(
        (&reply["sha"], &reply["author"]),
        (&json!(sha), &json!("Author"))
    );
    assert_eq!(
        (&reply["message"], reply.get("info")),
        (&json!("Subject\n\nBody."), None)
    );
    let a = file(&reply, "a.py");
    assert_eq!(
        a["symbols"],
        json!(["A.edited", "A.born", "B", "B.inner", "gone"])
    );
    assert_eq!(
        (&a["added_symbols"], &a["removed_symbols"]),
        (&json!(["A.born", "B", "B.inner"]), &json!(["gone"]))
    );
    assert!(
        oracle(&scratch, &["HEAD^", "HEAD"])
            .ends_with(&format!("b/a.py\n{}", a["diff"].as_str().unwrap()))
    );
    assert_eq!(unstaged["files"], reply["files"]);
}

#[test]
fn a_long_new_file_shows_its_outline() {
    let scratch = Scratch::with(&[]);
    scratch.write(
        "new.py",
        functions(8, "step").replace("\n\n", &format!("\n{}\n", "    pass\n".repeat(90))),
    );
    scratch.commit("new");
    let text = scratch.shown("git_diff", json!({"revision": "HEAD", "max_tokens": 2000}));
    assert_snapshot!(after_heading(&text), @r#"
    new

    Compared: [sha2] → [sha1].
    new.py +800 #1-806 (new): +f0, +f1, +f2, +f3, +f4, +f5, +f6, +f7
    === new.py (outline)
    1 def f0(value)
    101 def f1(value)
    201 def f2(value)
    301 def f3(value)
    401 def f4(value)
    501 def f5(value)
    601 def f6(value)
    701 def f7(value)
    Hunks are left out in 1 file: read them with git_diff_commit {"revision":"HEAD"}, by `paths` or by #lines as `start_line`/`end_line`.
    "#);
}

#[cfg(unix)]
#[test]
fn renames_modes_conflicts_and_untracked_files_take_a_few_words() {
    let scratch = super::diff::every_kind();
    scratch.write("loose", "");
    assert_snapshot!(scratch.shown("git_diff", json!({"status": "staged", "hunks": false})), @r#"
    Compared: HEAD → index.
    17 files +41 -13
    -dash +4 -1 #1-10
    :colon +4 -1 #11-20
    [id].tsx +4 -1 #21-30
    a b.txt +4 -1 #31-40
    blob #41-43 (binary)
    code.py +2 #44-60: f
    empty #61-63 (new)
    gone -1 #64-70 (deleted)
    mode #71-73 (now executable)
    "new\nline" +4 -2 #74-84
    open +1 -1 #85-93
    q"uote +4 -1 #94-103
    tab	here +4 -1 #104-113
    there/moved +1 #114-125 (renamed from moved)
    typed +1 -1 #126-140 (type changed, symlink)
    x b/y +4 -1 #141-150
    é.txt +4 -1 #151-160
    untracked: loose
    git_diff_file {"status":"staged"} has the hunks.
    "#);
    let conflicted = conflicted();
    assert_snapshot!(conflicted.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    4 files +9 -0
    sub/.env +4 #1-5 (conflict, denied)
    sub/both +4 #6-17 (conflict)
    sub/a +1 #18-23
    sub/lost #24-24 (conflict)
    === sub/both
    @@@ -1,3 -1,3 +1,7 @@@
      a
    ++<<<<<<< HEAD
     +ours
    ++=======
    + theirs
    ++>>>>>>> side
      c
    === sub/a
    @@ -0,0 +1 @@
    +plain
    ");
    assert!(
        !conflicted
            .json("git_diff", json!({}))
            .to_string()
            .contains("hunter")
    );
}

#[test]
fn git_processes_do_not_grow_with_the_files() {
    let processes = |files: usize| {
        let mut scratch = Scratch::with(&[]);
        (0..files).for_each(|n| scratch.write(format!("{n}.py"), functions(1, "a")));
        scratch.commit("files");
        scratch
            .options
            .git_env
            .push(("GIT_TRACE".into(), scratch.home.path().join("trace").into()));
        scratch.call("git_diff", json!({"revision": "HEAD"}));
        scratch.read("../trace").matches("built-in: git").count()
    };
    assert!(processes(1) > 0 && processes(1) == processes(40));
}

#[test]
fn a_large_file_has_its_names_looked_up_when_asked_for_alone() {
    let scratch = Scratch::with(&[]);
    scratch.write(
        "a.py",
        format!(
            "def f():\n    pass\n{}",
            "# padding padding padding padding\n".repeat(32_000)
        ),
    );
    scratch.write("b.py", "def g():\n    pass\n");
    scratch.commit("large");
    let both = scratch.shown("git_diff", json!({"revision": "HEAD", "hunks": false}));
    assert_snapshot!(after_heading(&both), @r#"
    large

    Compared: [sha2] → [sha1].
    2 files +32004 -0
    a.py +32002 #1-32008 (new)
    b.py +2 #32009-32016 (new): +g
    Names are left out in 1 file; fewer `paths` give more. git_diff_commit {"revision":"HEAD"} has the hunks.
    "#);
    assert_eq!(
        scratch.json("git_diff", json!({"revision": "HEAD", "paths": "a.py"}))["files"][0]["symbols"],
        json!(["f"])
    );
}

#[test]
fn the_call_that_a_cut_overview_names_pages_the_same_diff() {
    let scratch = Scratch::with(&[("a", ""), ("d/b", ""), ("d/c", "")]);
    for path in ["a", "d/b", "d/c"] {
        scratch.write(path, numbered(400));
    }
    scratch.git(&["add", "-A"]);
    let check = |mut arguments: Value| {
        arguments["max_tokens"] = json!(500);
        let overview = scratch.json("git_diff", arguments);
        let hint = overview["info"].as_str().unwrap();
        let (tool, call) = hint[hint.find("git_diff_").unwrap()..]
            .split_once(' ')
            .unwrap();
        let mut call: Value = serde_json::from_str(&call[..=call.find('}').unwrap()]).unwrap();
        call["start_line"] = file(&overview, "d/c")["start_line"].clone();
        let page = scratch.json(tool, call);
        assert!(
            page["diff"]
                .as_str()
                .unwrap()
                .starts_with("diff --git a/d/c"),
            "{page}"
        );
    };
    check(json!({"status": "staged"}));
    check(json!({"status": "staged", "paths": ["d"], "hunks": false}));
    scratch.commit("Fill");
    scratch.commit("Nothing");
    check(json!({"revision": "HEAD~", "paths": ["d"]}));
}

#[test]
fn the_call_for_left_out_hunks_keeps_the_status() {
    let repo = Scratch::with(&[("f", "")]);
    repo.write("f", crate::support::numbered(3000));
    repo.git(&["add", "f"]);
    let reply = repo.json("git_diff", json!({"status": "staged", "max_tokens": 400}));
    assert_snapshot!(reply["info"].as_str().unwrap(), @r#"Hunks are left out in 1 file: read them with git_diff_file {"status":"staged"}, by `paths` or by #lines as `start_line`/`end_line`."#);
}

#[test]
fn no_tests_leaves_out_tests_and_docs_and_counts_them() {
    let paths = [
        "README.md",
        "src/a.py",
        "tests/test_a.py",
        "tests/test_b.py",
        "z.py",
    ];
    let repo = Scratch::with(&paths.map(|path| (path, "x = 1\n")));
    for path in paths {
        repo.write(path, "x = 2\n");
    }
    assert_snapshot!(repo.shown("git_diff", json!({"no_tests": true})), @"
    Compared: index → work tree.
    2 files +2 -2
    src/a.py +1 -1 #8-14
    z.py +1 -1 #29-35
    === src/a.py
    @@ -1 +1 @@
    -x = 1
    +x = 2
    === z.py
    @@ -1 +1 @@
    -x = 1
    +x = 2
    `no_tests` left out 2 test files and 1 doc file.
    ");
    let second = repo.json("git_diff", json!({"no_tests": true, "offset": 1}));
    assert_eq!(second["files"][0]["path"], "z.py");
    assert_eq!(second["left_out"], json!({"tests": 2, "docs": 1}));
}
