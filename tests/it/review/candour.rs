//! A reply says what it looked at, and a label only what was checked.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Scratch;

#[test]
fn a_diff_names_its_sides_and_the_changes_outside_them() {
    let repo = Scratch::with(&[("f", "a\n")]);
    let (search, sha) = (json!({"pattern": "TODO"}), repo.sha("HEAD"));
    assert!(
        !repo
            .text("git_diff_commit", search.clone())
            .contains("Not in this diff")
    );
    repo.write("f", "a\nb\n");
    repo.write("new", "TODO\n");
    let commit = repo.call("git_diff_commit", search.clone());
    assert_eq!(
        commit.json()["compared"],
        json!({"from": "nothing", "to": sha[..10]})
    );
    assert_snapshot!(repo.stable(commit
            .text()), @"No line matches. Not in this diff: 1 unstaged file, 1 untracked file (new); `since` HEAD has them. Compared: nothing → [sha1].");
    assert_snapshot!(repo.stable(&repo.text("git_diff_file", search)), @"No line matches. Not in this diff: 1 untracked file (new); `since` HEAD has them. Compared: index → work tree.");
    assert_eq!(
        repo.json("git_diff", json!({}))["compared"],
        json!({"from": "index", "to": "work tree"})
    );
}

#[test]
fn white_space_that_the_language_reads_is_no_layout() {
    for (path, old, new, is_layout) in [
        (
            "a.py",
            "if a:\n    b()\nif c:\n    d()\n",
            "if a:\n    b()\n    if c:\n        d()\n",
            false,
        ),
        (
            "a.py",
            "if a:\n    b()\nc()\n",
            "if a:\n    b()\n    c()\n",
            false,
        ),
        ("a.py", "f(\"--app\")\n", "f(\"-- app\")\n", false),
        ("a.py", "f(\"\\n\\t\")\n", "f(\"\\n \\t\")\n", false),
        (
            "a.js",
            "function f() { return 1 }\n",
            "function f() { return\n1 }\n",
            false,
        ),
        ("a.js", "x = `${a}${b}`\n", "x = `${a} ${b}`\n", false),
        (
            "a.yaml",
            "a:\n  b: 1\nc: 2\n",
            "a:\n  b: 1\n  c: 2\n",
            false,
        ),
        ("a.sh", "rm -r a/b\n", "rm -r a /b\n", false),
        ("Makefile", "a:\n\tb\n", "a:\n  b\n", false),
        ("a.py", "if a:\n  b(1,2)\n", "if a:\n\n    b(1, 2)\n", true),
        ("a.rs", "fn f(){g();}\n", "fn f() {\n    g();\n}\n", true),
        ("a.txt", "a \n", "a\n", false),
    ] {
        let repo = Scratch::with(&[(path, old)]);
        repo.write(path, new);
        assert_eq!(
            repo.text("git_diff", json!({})).contains("whitespace only"),
            is_layout,
            "{new}"
        );
    }
}

#[test]
fn what_is_searched_is_what_git_tracks_or_would_add() {
    let repo = Scratch::with(&[("src/data/x.py", "needle\n"), ("linked/y", "needle\n")]);
    repo.write(".gitignore", "data/\n*.{log,md}\n");
    repo.write("docs/.ignore", "hidden\n");
    repo.git(&["init", "-q", "inner"]);
    std::fs::remove_dir_all(repo.root.join("linked")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("docs/hidden", repo.root.join("linked")).unwrap();
    for path in ["b.md", "src/data/untracked.py", "docs/hidden/y", "inner/z"] {
        repo.write(path, "needle\n");
    }
    let found = |paths: &[&str]| {
        let reply = repo.json("grep_files", json!({"pattern": "needle", "paths": paths}));
        reply["matches"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["path"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(found(&[]), ["b.md", "inner/z", "src/data/x.py"]);
    assert_eq!(
        found(&["src/data", "docs/hidden", "inner"]),
        [
            "docs/hidden/y",
            "inner/z",
            "src/data/untracked.py",
            "src/data/x.py"
        ]
    );
}

#[test]
fn an_empty_search_names_what_it_passed_over() {
    let repo = Scratch::with(&[(".gitignore", "build/\n"), ("a.ts", "let needle = '\0'\n")]);
    repo.write("build/out", "x\n");
    assert_snapshot!(repo.shown("grep_files", json!({"pattern": "needle"})), @"No matches. Skipped 1 matching binary file: a.ts. Skipped 1 ignored path: build.");
    assert_snapshot!(repo.shown("grep_files", json!({"pattern": "x", "glob": "*.ts,*.tsx"})), @r#"No matches. No file matches the glob "*.ts,*.tsx"; write several as *.{ts,tsx}. Skipped 1 ignored path: build."#);
    assert_snapshot!(repo.shown("list_files", json!({"glob": "*.ts,*.tsx"})), @r#"No file matches the glob "*.ts,*.tsx"; write several as *.{ts,tsx}. Skipped 1 ignored path: build."#);
}

#[test]
fn a_long_line_has_its_matches_counted_and_no_false_label() {
    let fields: Vec<_> = (0..11)
        .map(|number| format!("\"key{number}\": \"needle{}\"", " ".repeat(400)))
        .collect();
    let repo = Scratch::with(&[("a.json", &format!("{{{}}}", fields.join(",")))]);
    let found = &repo.json(
        "grep_files",
        json!({"pattern": "needle", "max_tokens": 130}),
    )["matches"][0];
    assert_eq!(
        (&found["occurrences"], found.get("symbol")),
        (&json!(11), None)
    );
}

#[test]
fn odd_line_ends_and_accents_are_explained_or_read() {
    let repo = Scratch::with(&[
        ("a.py", "def a():\r    pass\r"),
        ("re\u{301}sume\u{301}.md", "text\n"),
    ]);
    let second = repo.json("read_file", json!({"path": "a.py", "start_line": 2}));
    assert_eq!(second["content"], "    pass\r");
    assert_snapshot!(repo.shown("list_code_definition_names", json!({"path": "a.py"})), @"
    a.py
    1-2 def a()
    Its lines end in CR alone, so to git it is one line.
    ");
    assert_snapshot!(repo.shown("grep_files", json!({"pattern": "pass$"})), @"
    a.py
    [a 1-2]
    2:    pass
    ");
    assert_eq!(
        repo.json("read_file", json!({"path": "r\u{e9}sum\u{e9}.md"}))["content"],
        "text\n"
    );
}

#[test]
fn a_repository_can_be_made_anew_under_a_running_server() {
    let repo = Scratch::with(&[("f", "a\n")]);
    let toolbox = repo.toolbox();
    toolbox.call("git_diff_commit", json!({})).unwrap();
    std::fs::remove_dir_all(&repo.root).unwrap();
    repo.write("f", "b\n");
    repo.git(&["init", "-q", "--object-format=sha256"]);
    repo.commit("anew");
    assert_snapshot!(repo.stable(toolbox
            .call("git_diff_commit", json!({}))
            .unwrap()
            .text()), @"
    diff --git a/f b/f
    new file mode 100644
    index 0000000..9b69d30
    --- /dev/null
    +++ b/f
    @@ -0,0 +1 @@
    +b
    Compared: nothing → [sha1].
    ");
    assert_eq!(
        toolbox
            .call("read_file", json!({"path": "f"}))
            .unwrap()
            .json()["content"],
        "b\n"
    );
}

#[test]
fn thousands_of_paths_still_get_a_page_of_status() {
    let repo = Scratch::with(&[]);
    let paths: Vec<_> = (0..1500).map(|number| format!("file-{number}")).collect();
    for path in &paths {
        repo.write(path, "");
    }
    repo.write("other", "");
    let page = repo.call("git_status", json!({"paths": paths, "max_tokens": 1000}));
    assert_eq!(page.json()["total"], 1500);
    assert_snapshot!(page.json()["info"], @r#""Entries 1-156 of 1500 untracked. For more, repeat this call with `offset` 156.""#);
}

#[test]
#[cfg(unix)]
fn git_dying_on_a_file_that_is_being_written_is_tried_again_then_named() {
    for (deaths, expected) in [(2, "+b"), (99, "f keeps changing")] {
        let repo = Scratch::with(&[("f", "a\n")]);
        repo.write(".git/deaths", "");
        let path = std::env::var("PATH").unwrap();
        let die = format!(
            "echo b > f; echo >> .git/deaths; [ $(wc -l < .git/deaths) -gt {deaths} ] || kill -BUS $$"
        );
        repo.hook(
            "git",
            &format!("PATH='{path}'; case \"$*\" in *diff-files*) {die};; esac; exec git \"$@\""),
        );
        let mut morsel = repo.morsel();
        let output = morsel
            .env(
                "PATH",
                format!("{}:{path}", repo.root.join(".git/hooks").display()),
            )
            .arg("patches")
            .output()
            .unwrap();
        assert!(
            String::from_utf8([output.stdout, output.stderr].concat())
                .unwrap()
                .contains(expected)
        );
    }
}

#[test]
fn every_empty_answer_names_what_it_passed_over() {
    let repo = Scratch::with(&[
        ("a.ts", "function odd() { return '\0' }\n"),
        ("b.txt", "needle\n"),
        (".ignore", "b.txt\n"),
        ("c", "1\n"),
    ]);
    repo.write("a.ts", "\0TODO\n function odd() {}\n");
    repo.write("c", "2\n");
    repo.git(&["add", "c"]);
    let calls = [
        ("find_code", json!({"query": "odd"})),
        ("find_references", json!({"symbol": "odd"})),
        ("read_file", json!({"symbol": "odd"})),
        ("list_code_definition_names", json!({})),
        ("git_diff_file", json!({"pattern": "TODO"})),
        ("grep_files", json!({"pattern": "needle"})),
        ("grep_files", json!({"pattern": "2", "exclude": "*"})),
        ("git_status", json!({"paths": "*.ts"})),
        ("git_list_patches", json!({"pattern": "2"})),
    ];
    let exchange = |(tool, arguments): (&str, serde_json::Value)| {
        format!(
            "$ {tool} {arguments}\n{}",
            repo.shown(tool, arguments.clone())
        )
    };
    assert_snapshot!(calls.map(exchange).concat(), @r#"
    $ find_code {"query":"odd"}
    No file has these words. Try others, or grep_files for exact text. Skipped 1 binary file: a.ts. Skipped 1 ignored path: b.txt. Files above 4 MiB are not ranked.
    $ find_references {"symbol":"odd"}
    error (not_found): No file that was searched defines "odd".
    Skipped 1 binary file: a.ts. Skipped 1 ignored path: b.txt.
    hint: find_code takes plain words, and grep_files exact text.
    $ read_file {"symbol":"odd"}
    error (not_found): No file that was searched defines "odd".
    Skipped 1 binary file: a.ts. Skipped 1 ignored path: b.txt.
    hint: find_code takes plain words, and grep_files exact text.
    $ list_code_definition_names {}
    No definitions were found. Skipped 1 binary file: a.ts. Skipped 1 ignored path: b.txt.
    $ git_diff_file {"pattern":"TODO"}
    No line matches. Not searched, as binary or denied: a.ts. Not in this diff: 1 staged file; `since` HEAD has them. Compared: index → work tree.
    $ grep_files {"pattern":"needle"}
    No matches. Skipped 1 ignored path: b.txt. Skipped 1 binary file: a.ts.
    $ grep_files {"pattern":"2","exclude":"*"}
    No matches. No file was searched. Skipped 1 ignored path: b.txt.
    $ git_status {"paths":"*.ts"}
    On main at [sha1]
    No changes.
    There is no *.ts; paths are literal.
    $ git_list_patches {"pattern":"2"}
    0 unstaged patches. Not searched, as binary, denied or large: a.ts. 1 file is listed with `status` staged.
    "#);
}

#[test]
fn more_paths_than_a_reply_could_repeat_still_give_a_page() {
    let mut repo = Scratch::with(&[("f", "1\n")]);
    repo.options.brief_tokens = 2500;
    let paths: Vec<_> = (0..600)
        .map(|number| format!("{}/file_{number}", "a_1_".repeat(12)))
        .collect();
    paths.iter().for_each(|path| repo.write(path, "1\n"));
    repo.git(&["add", "-N", "."]);
    for tool in ["git_status", "git_diff", "git_diff_file"] {
        assert!(
            repo.text(tool, json!({"paths": paths})).contains("file_0"),
            "{tool}"
        );
    }
}

#[test]
fn an_empty_diff_names_the_files_that_git_is_told_not_to_look_at() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = Scratch::with(&[
            ("held.txt", "a\n"),
            ("gone.txt", "a\n"),
            ("plain.txt", "a\n"),
        ]);
        repo.git(&["update-index", flag, "held.txt", "gone.txt"]);
        repo.write("held.txt", "b\n");
        std::fs::remove_file(repo.root.join("gone.txt")).unwrap();
        for tool in ["git_diff", "git_diff_file"] {
            let text = repo.text(tool, json!({}));
            assert!(text.contains("skip-worktree: held.txt."), "{text}");
            assert!(
                !repo
                    .text(tool, json!({"paths": "plain.txt"}))
                    .contains("held")
            );
        }
    }
}
