//! The subcommands: their words and flags reach the right tool, and `next` can be pasted.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{morsel, run, run_with, shell};
use crate::support::{Scratch, numbered};

/// Two commits, then one staged change and two unstaged patches.
fn project() -> Scratch {
    let scratch = Scratch::with(&[
        ("src/a.py", "def one():\n    return 1\n"),
        ("b.txt", "b\n"),
        ("c.txt", &numbered(30)),
    ]);
    scratch.write(
        "src/a.py",
        "def one():\n    return 1\n\n\ndef two():\n    return 2\n",
    );
    scratch.commit("second");
    scratch.write("b.txt", "staged\n");
    scratch.git(&["add", "b.txt"]);
    scratch.write(
        "c.txt",
        numbered(30)
            .replace("line 3\n", "three\n")
            .replace("line 25\n", "x\ny\n"),
    );
    scratch
}

fn in_src(scratch: &Scratch, line: &str) -> super::Ran {
    run(shell(scratch, &format!("morsel {line}")).current_dir(scratch.root.join("src")))
}

fn ids(scratch: &Scratch) -> Vec<String> {
    let listing = scratch.json("git_list_patches", json!({}));
    listing["patches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|patch| patch["id"].as_str().unwrap().into())
        .collect()
}

#[test]
fn each_reading_subcommand_is_its_tool() {
    let scratch = project();
    let cases: &[(&str, &str, Value)] = &[
        (
            "read a.py -s two -n",
            "read_file",
            json!({"path": "src/a.py", "symbol": "two", "line_numbers": true}),
        ),
        (
            "read a.py ../b.txt",
            "read_file",
            json!({"paths": ["src/a.py", "b.txt"]}),
        ),
        (
            "read --path ../c.txt -L 2,4 -r HEAD",
            "read_file",
            json!({"path": "c.txt", "start_line": 2, "end_line": 4, "revision": "HEAD"}),
        ),
        (
            "outline",
            "list_code_definition_names",
            json!({"path": "src"}),
        ),
        (
            "grep -i E",
            "grep_files",
            json!({"pattern": "E", "ignore_case": true, "paths": "src"}),
        ),
        (
            "grep -e '-*three' ..",
            "grep_files",
            json!({"pattern": "-*three"}),
        ),
        ("ls ..", "list_files", json!({})),
        ("status", "git_status", json!({})),
        ("diff", "git_diff_file", json!({})),
        (
            "diff --cached ../b.txt",
            "git_diff_file",
            json!({"status": "staged", "paths": "b.txt"}),
        ),
        (
            "diff HEAD^! a.py",
            "git_diff_commit",
            json!({"revision": "HEAD", "paths": "src/a.py"}),
        ),
        (
            "diff HEAD HEAD~ -- .",
            "git_diff_commit",
            json!({"revision": "HEAD..HEAD~", "paths": "src"}),
        ),
        ("show HEAD", "git_diff", json!({"revision": "HEAD"})),
        ("show --staged", "git_diff", json!({"status": "staged"})),
        (
            "log HEAD~ a.py -n 1",
            "git_log",
            json!({"revision": "HEAD~", "paths": "src/a.py", "count": 1}),
        ),
        (
            "blame a.py -s one",
            "git_blame",
            json!({"path": "src/a.py", "symbol": "one"}),
        ),
        (
            "patches ../c.txt -C 0",
            "git_list_patches",
            json!({"files": "c.txt", "context": 0}),
        ),
    ];
    for (line, tool, arguments) in cases {
        assert_eq!(
            in_src(&scratch, line).ok(),
            scratch
                .text(tool, arguments.clone())
                .replace("`since`", "--since"),
            "{line}"
        );
    }
    std::fs::remove_file(scratch.root.join("src/a.py")).unwrap();
    assert_snapshot!(scratch.stable(&in_src(&scratch, "diff a.py").fails(1)), @r#"
    error (not_found): There is no commit "a.py".
    hint: Give a branch, a tag or a SHA. A file goes among the paths. A path that no longer exists goes after --.
    "#);
    for line in ["diff -- a.py", "diff ./a.py", "diff -r HEAD a.py"] {
        assert!(in_src(&scratch, line).ok().contains("def two"), "{line}");
    }
    assert_snapshot!(scratch.stable(&in_src(&scratch, "diff -r HEAD --staged")
            .fails(2)), @"
    error: --status cannot be used with --revision

    Usage: morsel diff [OPTIONS] [REVISION|PATH]... [-- <PATH>...]

    For more information, try '--help'.
    ");
}

#[test]
fn pasting_next_rebuilds_the_whole() {
    let scratch = Scratch::with(&[("src/keep", "")]);
    let paths = ["src/it's $a \"b\".txt", "-dash", "src/new\nline", "src/[1]"];
    paths
        .iter()
        .for_each(|path| scratch.write(path, numbered(250)));
    scratch.git(&["add", "-A"]);
    let follow = |first: &str, field: &str| {
        let (mut line, mut whole, mut pages) = (first.to_owned(), String::new(), 0);
        loop {
            whole += in_src(&scratch, &format!("--json {line}")).json()[field]
                .as_str()
                .unwrap();
            pages += 1;
            match in_src(&scratch, &line)
                .ok()
                .lines()
                .last()
                .unwrap()
                .strip_prefix("next: morsel ")
            {
                Some(next) => line = next.to_owned(),
                None => return (whole, pages > 1),
            }
        }
    };
    for word in ["it*", "../-dash", "new*", "'[1]'"] {
        assert_eq!(
            follow(&format!("read {word} --max-tokens 500"), "content"),
            (numbered(250), true),
            "{word}"
        );
    }
    let diff = scratch.git(&["diff", "--cached", "--", "src"]);
    assert_eq!(
        follow("--max-diff-lines 100 diff --staged .", "diff"),
        (diff, true)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::repo();
    let name = std::ffi::OsStr::from_bytes(b"src/caf\xe9");
    scratch.write(name, "the content\n");
    assert_snapshot!(scratch.stable(&run(scratch.morsel().arg("read").arg(name))
            .ok()), @r#"
    "src/caf\351", 1 line
    ```
    the content
    ```
    "#);
    assert_snapshot!(scratch.stable(&in_src(&scratch, r#"read '"caf\351"'"#)
            .ok()), @r#"
    "src/caf\351", 1 line
    ```
    the content
    ```
    "#);
}

#[test]
fn from_outside_the_root_a_path_may_start_at_either() {
    let scratch = project();
    let expected = scratch.text("read_file", json!({"path": "src/a.py"}));
    for path in ["src/a.py", "root/src/a.py"] {
        assert_eq!(
            run(scratch
                .morsel()
                .args(["--root", "root", "read", path])
                .current_dir(scratch.home.path()))
            .ok(),
            expected
        );
    }
    assert_snapshot!(scratch.stable(&in_src(&scratch, "read ../../.gitconfig")
            .fails(1)), @r#"
    error (outside_root): "src/../../.gitconfig" leads outside the root.
    hint: Give a path inside [home]/root. To read another folder, start morsel with --also-read DIR.
    "#);
}

#[test]
fn writes_take_ids_lines_and_paths() {
    let scratch = project();
    let ids = ids(&scratch);
    let staged = || scratch.git(&["show", ":c.txt"]);
    let steps = [
        (format!("stage {}", &ids[0][..7]), ("line 3\n", "three\n")),
        (format!("stage {}:0,1", ids[1]), ("line 25\n", "x\n")),
        (
            format!("stage {} ../c.txt --lines 0,1:2", ids[1]),
            ("line 25\n", "x\ny\n"),
        ),
        (format!("stage {} --text -z", ids[1]), ("line 25\n", "-z\n")),
        (
            format!(
                r#"stage --patches '[{{"path": "../c.txt", "ids": ["{}"]}}]'"#,
                ids[0]
            ),
            ("line 3\n", "three\n"),
        ),
    ];
    for (line, (old, new)) in steps {
        in_src(&scratch, &line).ok();
        assert_eq!(staged(), numbered(30).replace(old, new), "{line}");
        in_src(&scratch, "unstage ../c.txt").ok();
        assert_eq!(staged(), numbered(30));
    }
    in_src(&scratch, &format!("discard {} ../c.txt", ids[0])).ok();
    assert_eq!(
        scratch.read("c.txt"),
        numbered(30).replace("line 25\n", "x\ny\n")
    );
    in_src(&scratch, "undo").ok();
    assert!(scratch.read("c.txt").contains("three"));
}

#[test]
fn commit_takes_paragraphs_or_a_plan() {
    let scratch = project();
    let ids = ids(&scratch);
    morsel(
        &scratch,
        &["commit", &ids[0], "-m", "Subject", "-m", "- body"],
    )
    .ok();
    assert_eq!(
        scratch.git(&["log", "-1", "--format=%B"]),
        "Subject\n\n- body\n\n"
    );
    let plan = json!([{"message": "c", "ids": [ids[1]]}, {"message": "b", "paths": ["b.txt"]}])
        .to_string();
    run_with(
        scratch.morsel().args(["commit", "--commits", "-"]),
        plan.as_bytes(),
    )
    .ok();
    assert_eq!(
        scratch.git(&["log", "-2", "--format=%s", "--name-only"]),
        "b\n\nb.txt\nc\n\nc.txt\n"
    );
}

#[test]
fn a_doubtful_word_never_widens_a_write() {
    let scratch = project();
    scratch.write("src/abcdef0", "new\n");
    let before = scratch.git(&["status", "--short"]);
    for line in [
        "discard ''",
        "discard .. --matching ''",
        "discard .. --ids ''",
        "discard .. --excluding --dry-run",
        "discard .. --excluding x --excluding y",
        "stage abcdef0",
        "stage .. --lines 0",
    ] {
        in_src(&scratch, line).fails(2);
    }
    let unselected = in_src(&scratch, "discard").fails(1);
    assert_snapshot!(unselected.lines().next().unwrap(), @"error (invalid_argument): Nothing is selected.");
    assert_snapshot!(scratch.stable(&in_src(&scratch, "--read-only discard ..")
            .fails(1)), @"
    error (denied): `morsel discard` writes, and morsel runs with --read-only.
    hint: Ask the user to start morsel without --read-only.
    ");
    assert_eq!(scratch.git(&["status", "--short"]), before);
}

#[test]
fn every_example_in_the_help_is_a_right_command_line() {
    let scratch = project();
    let help = morsel(&scratch, &["--help"]).ok();
    let names = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .filter_map(|line| line.split_whitespace().next());
    for name in names
        .take_while(|name| *name != "help")
        .filter(|name| *name != "mcp")
    {
        let help = morsel(&scratch, &[name, "--help"]).ok();
        let examples: Vec<_> = help
            .split("Examples:")
            .nth(1)
            .unwrap()
            .lines()
            .filter(|line| line.contains("morsel "))
            .collect();
        assert!(!examples.is_empty(), "{name}");
        scratch.write("src/app.py", "");
        for line in examples
            .iter()
            .filter(|line| !line.contains(['<', '|']) && !line.contains("--user"))
        {
            let ran = run(&mut shell(&scratch, line));
            assert!(
                matches!(ran.code, Some(0 | 1)) && !ran.stderr.contains("There is no tool"),
                "{line}: {ran:?}"
            );
        }
    }
}

#[test]
fn counts_in_ranges_and_paths_for_status_read_as_in_git() {
    let scratch = Scratch::with(&[("a", "1\n2\n3\n4\n5\n")]);
    let printed = |words: &[&str]| {
        String::from_utf8(scratch.morsel().args(words).output().unwrap().stdout).unwrap()
    };
    assert_snapshot!(scratch.stable(&printed(&["read", "a", "-L", "3,+2"])), @"
    a, lines 3-4 of 5
    ```
    3
    4
    ```
    ");
    scratch.write("kept", "");
    scratch.write("other", "");
    assert_snapshot!(scratch.stable(&printed(&["status", "kept"])), @"
    On main at [sha1]
    untracked:
    ?? kept
    ");
}

#[test]
fn a_subcommands_help_has_its_own_flags_and_the_others_are_still_taken() {
    let scratch = project();
    let help = morsel(&scratch, &["reword", "--help"]).ok();
    let rows = help
        .lines()
        .map(str::trim_start)
        .filter(|row| row.starts_with('-'));
    let flags: Vec<_> = rows.filter_map(|row| row.split("  ").next()).collect();
    assert_snapshot!(flags.join("; "), @"-m, --message <MESSAGE>; --stack; --force; --accept; -n, --dry-run; --text <ID=LINES>; -h, --help; --json; --max-tokens <N>");
    let hidden = [
        "reword",
        "HEAD",
        "-m",
        "again",
        "--base",
        "HEAD~",
        "--dry-run",
    ];
    assert_snapshot!(morsel(&scratch, &hidden).ok().lines().next().unwrap(), @"Dry run: would write 1 commit.");
}
