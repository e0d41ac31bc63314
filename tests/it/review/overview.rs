//! `git_diff`: every file is seen, source comes before noise, and the budget holds.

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

    let brief = scratch.call("git_diff", json!({"hunks": false}));
    assert_eq!(
        file(brief.json(), "a.py")["symbols"],
        file(&reply, "a.py")["symbols"]
    );
    assert!(
        !brief.text().contains("===") && brief.text().ends_with("\ngit_diff_file has the hunks.\n"),
        "{}",
        brief.text()
    );
    let printed = scratch
        .morsel()
        .args(["show", "--status=unstaged", "--no-hunks"])
        .output()
        .unwrap()
        .stdout;
    assert_eq!(
        String::from_utf8(printed).unwrap(),
        brief.text().replace("git_diff_file", "`morsel diff`")
    );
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
    assert!(
        !reply.json().to_string().contains("NOISE")
            && reply.text().contains("+// IDs are generated here.\n")
    );
    assert!(reply.text().contains("(lock file): serde 1.0.1→1.0.2\n"));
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
    let text = scratch.text("git_diff", json!({"revision": "HEAD", "max_tokens": 2000}));
    assert!(
        text.contains("=== new.py (outline)\n1 def f0(value)") && !text.contains("step("),
        "{text}"
    );
}

#[cfg(unix)]
#[test]
fn renames_modes_conflicts_and_untracked_files_take_a_few_words() {
    let scratch = super::diff::every_kind();
    scratch.write("loose", "");
    let text = scratch.text("git_diff", json!({"status": "staged"}));
    let words = [
        "(renamed from moved)",
        "(now executable)",
        "(type changed, symlink)",
        "(deleted)",
        "untracked: loose\n",
    ];
    assert!(words.iter().all(|words| text.contains(words)), "{text}");
    let reply = conflicted().json("git_diff", json!({}));
    assert_eq!(file(&reply, "sub/lost")["notes"], json!(["conflict"]));
    assert!(
        file(&reply, "sub/both")["diff"]
            .as_str()
            .unwrap()
            .contains("++<<<<<<<")
    );
    assert!(!reply.to_string().contains("hunter"));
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
    let reply = scratch.json("git_diff", json!({"max_tokens": 400}));
    assert!(
        file(&reply, "a.py")["diff"]
            .as_str()
            .unwrap()
            .starts_with("@@ -4,"),
        "{reply}"
    );
    assert_eq!(
        (
            file(&reply, "a.py").get("notes"),
            &file(&reply, "b.py")["notes"]
        ),
        (None, &json!(["whitespace only"]))
    );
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
    let both = scratch.json("git_diff", json!({"revision": "HEAD"}));
    assert!(
        both["info"]
            .as_str()
            .unwrap()
            .contains("Names are left out in 1 file")
    );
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
    let text = repo.text("git_diff", json!({"status": "staged", "max_tokens": 400}));
    assert!(
        text.contains(r#"git_diff_file {"status":"staged"}"#),
        "{text}"
    );
}
