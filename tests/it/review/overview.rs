//! `git_diff`: every file is seen, source comes before noise, and the budget holds.

use insta::assert_snapshot;
use morsel::ErrorKind;
use serde_json::{Value, json};

use super::diff::{conflicted, oracle};
use crate::support::{Scratch, numbered, tokens};

fn file<'a>(reply: &'a Value, path: &str) -> &'a Value {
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

fn functions(count: usize, body: &str) -> String {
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
fn a_giant_file_does_not_crowd_out_the_rest() {
    let scratch = Scratch::with(&[("a.py", &functions(300, "old"))]);
    (0..14).for_each(|n| scratch.write(format!("s{n}.txt"), "before\n"));
    scratch.commit("small");
    scratch.write("a.py", functions(300, "new"));
    (0..14).for_each(|n| scratch.write(format!("s{n}.txt"), format!("after {n}\n")));
    for (arguments, least, most) in [
        (json!({}), 15_000, 22_000),
        (json!({"max_tokens": 6000}), 4500, 6600),
    ] {
        let reply = scratch.call("git_diff", arguments);
        assert!((0..14).all(|n| reply.text().contains(&format!("-before\n+after {n}\n"))));
        assert!(
            reply.text().contains("-    value = old(value, 0)")
                && reply.text().contains("+    value = new(value, 0)")
        );
        assert!(
            (least..most).contains(&tokens(reply.text())),
            "{}",
            tokens(reply.text())
        );
        assert!(
            reply.json()["info"]
                .as_str()
                .unwrap()
                .contains("git_diff_file")
                && reply.next().is_none()
        );
        let small = file(reply.json(), "s3.txt");
        let window = json!({"start_line": small["start_line"], "end_line": small["end_line"]});
        assert_eq!(
            scratch.json("git_diff_file", window)["diff"],
            oracle(&scratch, &["s3.txt"])
        );
    }
}

#[test]
fn the_default_budget_is_filled_unless_hunks_are_declined() {
    let scratch = Scratch::with(&[("a.py", &functions(40, "old")), ("b.txt", "before\n")]);
    scratch.write("a.py", functions(40, "new"));
    scratch.write("b.txt", "after\n");
    let reply = scratch.json("git_diff", json!({}));
    assert_eq!(
        reply,
        scratch.json("git_diff", json!({"max_tokens": 20_000}))
    );
    assert!(oracle(&scratch, &["a.py"]).ends_with(&format!(
        "b/a.py\n{}",
        file(&reply, "a.py")["diff"].as_str().unwrap()
    )));

    let names = scratch.json("git_diff", json!({"hunks": false}));
    assert_eq!(
        file(&names, "a.py")["symbols"],
        file(&reply, "a.py")["symbols"]
    );
    assert_snapshot!(scratch.run(&["show", "--status", "unstaged", "--no-hunks"]), @"
    Compared: index → work tree.
    2 files +321 -321
    a.py +320 -320 #1-725: f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, f33, f34, f35, f36, f37, f38, f39
    b.txt +1 -1 #726-732
    `morsel diff` has the hunks.
    ");
}

#[test]
fn noise_takes_one_line() {
    let lock = |version: &str| {
        format!(
            "[[package]]\nname = \"serde\"\nversion = \"{version}\"\nchecksum = \"NOISE{version}\"\n"
        )
    };
    let attributes = "made.txt linguist-generated\nvendor/own.c -linguist-vendored\n";
    let scratch = Scratch::with(&[
        ("Cargo.lock", &lock("1.0.1")),
        (".gitattributes", attributes),
    ]);
    let noise = [
        ("Cargo.lock", lock("1.0.2"), "lock file"),
        ("made.txt", "NOISE\n".into(), "generated"),
        (
            "api.go",
            "// Code generated by a tool. DO NOT EDIT.\nNOISE\n".into(),
            "generated",
        ),
        ("vendor/x.c", "NOISE\n".into(), "vendored"),
        ("app.js", "NOISE();".repeat(500), "minified"),
        ("logo.png", "\0NOISE".into(), "binary"),
        (".env", "def NOISE(): pass\n".into(), "denied"),
    ];
    noise
        .iter()
        .for_each(|(path, content, _)| scratch.write(path, content));
    scratch.write("vendor/own.c", "// IDs are generated here.\n");
    scratch.commit("noise");
    let reply = scratch.call("git_diff", json!({"revision": "HEAD"}));
    assert!(!reply.json().to_string().contains("NOISE"));
    assert_snapshot!(after_heading(&scratch.stable(reply.text())), @r#"
    noise

    Compared: [sha2] → [sha1].
    8 files +9 -2
    .env +1 #1-6 (new, denied)
    Cargo.lock +2 -2 #7-17 (lock file): serde 1.0.1→1.0.2
    api.go +2 #18-25 (new, generated)
    app.js +1 #26-33 (new, minified)
    logo.png #34-37 (new, binary)
    made.txt +1 #38-44 (new, generated)
    vendor/own.c +1 #45-51 (new)
    vendor/x.c +1 #52-58 (new, vendored)
    === vendor/own.c
    @@ -0,0 +1 @@
    +// IDs are generated here.
    Hunks are left out in 5 files: read them with git_diff_commit {"revision":"HEAD"}, by `paths` or by #lines as `start_line`/`end_line`.
    "#);
    for (path, _, kind) in noise {
        assert_eq!(
            file(reply.json(), path)["notes"]
                .as_array()
                .unwrap()
                .last()
                .unwrap(),
            kind
        );
    }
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
fn many_files_and_a_huge_message_page_within_the_budget() {
    let scratch = Scratch::with(&[]);
    let mut paths: Vec<_> = (0..300).map(|n| format!("d{}/file{n}.py", n % 7)).collect();
    paths
        .iter()
        .for_each(|path| scratch.write(path, functions(1, path)));
    paths.sort();
    assert!(
        scratch
            .text("git_diff", json!({"max_tokens": 500}))
            .contains("all 300 untracked")
    );
    scratch.commit(&numbered(5000));
    for max_tokens in [220, 1500, 20_000] {
        let pages = scratch.pages(
            "git_diff",
            json!({"revision": "HEAD", "max_tokens": max_tokens}),
        );
        let listed = pages
            .iter()
            .flat_map(|page| page.json()["files"].as_array().unwrap());
        assert_eq!(
            listed
                .map(|file| file["path"].as_str().unwrap())
                .collect::<Vec<_>>(),
            paths
        );
        assert!(
            pages
                .iter()
                .all(|page| tokens(page.text()) <= max_tokens * 11 / 10)
        );
        assert!(
            pages[0].json()["info"]
                .as_str()
                .unwrap()
                .contains("git_log")
        );
    }
    let stale = json!({"revision": "HEAD", "offset": 5, "snapshot": "0"});
    assert_eq!(scratch.error("git_diff", stale).kind(), ErrorKind::Stale);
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
fn a_small_share_passes_over_imports_and_tells_reformatting() {
    let scratch = Scratch::with(&[
        ("a.py", &format!("import a\n\n{}", functions(40, "old"))),
        ("b.py", "f(1,2)\n"),
    ]);
    scratch.write("a.py", format!("import b\n\n{}", functions(40, "new")));
    scratch.write("b.py", "f(\n  1, 2\n)\n");
    assert_snapshot!(scratch.shown("git_diff", json!({"max_tokens": 400})), @"
    Compared: index → work tree.
    2 files +324 -322
    a.py +321 -321 #1-728: f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, f33, f34, f35, f36, f37, f38, f39
    b.py +3 -1 #729-737 (whitespace only)
    === a.py (14 of 642 lines)
    @@ -4,7 +4,7 @@
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    -    value = old(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    +    value = new(value, 0)
    === b.py
    @@ -1 +1,3 @@
    -f(1,2)
    +f(
    +  1, 2
    +)
    Hunks are left out in 1 file: read them with git_diff_file, by `paths` or by #lines as `start_line`/`end_line`.
    ");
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
fn source_gets_the_budget_before_tests_docs_and_snapshots() {
    let others: Vec<String> = (0..8)
        .flat_map(|n| {
            [
                format!("tests/test_{n}.py"),
                format!("docs/{n}.md"),
                format!("tests/{n}.snap"),
            ]
        })
        .collect();
    let repo = Scratch::with(&[("src/core.py", &functions(12, "old"))]);
    for path in &others {
        repo.write(path, functions(3, "old"));
    }
    repo.commit("more");
    for path in &others {
        repo.write(path, functions(3, "new"));
    }
    repo.write("src/core.py", functions(12, "new"));
    let reply = repo.json("git_diff", json!({"max_tokens": 4000}));
    assert_eq!(file(&reply, "src/core.py").get("cut"), None);
    assert!(others.iter().all(|path| file(&reply, path)["cut"] == true));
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

#[test]
fn a_change_cannot_mark_its_own_files_as_noise() {
    let body = numbered(12);
    let repo = Scratch::with(&[
        ("by_attribute.txt", "a\n"),
        ("by_comment.py", "x = 1\n"),
        ("by_length.js", "a();\n"),
        ("by_name.c", &body),
        ("was.py", "# @generated\nx = 1\n"),
    ]);
    repo.write(".gitattributes", "by_attribute.txt linguist-generated\n");
    repo.write("by_attribute.txt", "b\n");
    repo.write("by_comment.py", "# @generated\nx = 2\n");
    repo.write("by_length.js", "b();".repeat(2000));
    repo.git(&["rm", "-q", "by_name.c"]);
    repo.write("vendor/by_name.c", body + "more\n");
    repo.write("was.py", "# @generated\nx = 2\n");
    let notes = |arguments: Value| {
        let reply = repo.json("git_diff", arguments);
        let files = reply["files"].as_array().unwrap().iter();
        let hidden = files.filter(|file| file.get("diff").is_none());
        hidden
            .map(|file| format!("{} {}", file["path"], file["notes"]))
            .collect::<Vec<_>>()
    };
    let only_the_old_one = [r#""was.py" ["generated"]"#];
    assert_eq!(notes(json!({})), only_the_old_one);
    repo.git(&["add", "-A"]);
    assert_eq!(notes(json!({"status": "staged"})), only_the_old_one);
    repo.commit("hide");
    assert_eq!(notes(json!({"revision": "HEAD"})), only_the_old_one);

    repo.write("by_attribute.txt", "c\n");
    assert_eq!(notes(json!({})), [r#""by_attribute.txt" ["generated"]"#]);
}

#[test]
fn a_lock_file_names_a_source_that_changes_beside_a_bump() {
    let cargo = |version: &str, owner: &str| {
        format!(
            "[[package]]\nname = \"a\"\nversion = \"{version}\"\n\n\
             [[package]]\nname = \"b\"\nversion = \"1.0\"\nsource = \"git+https://host.test/{owner}/b#1f\"\n"
        )
    };
    let pnpm = |version: &str| {
        format!("---\npackages:\n  pnpm@9.0: {{}}\n---\npackages:\n  c@{version}: {{}}\n")
    };
    let repo = Scratch::with(&[
        ("Cargo.lock", &cargo("1.0", "us")),
        ("pnpm-lock.yaml", &pnpm("1.0")),
    ]);
    repo.write("Cargo.lock", cargo("1.1", "them"));
    repo.write("pnpm-lock.yaml", pnpm("1.1"));
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    2 files +3 -3
    Cargo.lock +2 -2 #1-15 (lock file): b 1.0 (source host.test/us/b → host.test/them/b), a 1.0→1.1
    pnpm-lock.yaml +1 -1 #16-25 (lock file): c 1.0→1.1
    Hunks are left out in 2 files: read them with git_diff_file, by `paths` or by #lines as `start_line`/`end_line`.
    ");
}
