//! The spellings of git, grep and ripgrep, with git as the oracle where it has one.

use insta::assert_snapshot;

use crate::staging::{edited, with_edits};
use crate::support::Scratch;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn refusal(repo: &Scratch, line: &str) -> (Option<i32>, String) {
    let output = repo.morsel().args(words(line)).output().unwrap();
    (
        output.status.code(),
        String::from_utf8_lossy(&output.stderr).into_owned(),
    )
}

#[test]
fn grep_takes_the_flags_of_grep_and_ripgrep() {
    let repo = Scratch::with(&[
        ("a.py", "one\ncats\ncat\n"),
        ("src/b.rs", "cat\na.c\n"),
        ("src/c.md", "Cat\nabc\n"),
    ]);
    for (line, wanted) in [
        ("grep -rlw cat .", "a.py\nsrc/b.rs\n"),
        ("grep -l cat -- *.rs", "src/b.rs\n"),
        ("grep -c cat", "a.py:2\nsrc/b.rs:1\n"),
        ("grep -l -t rust -t md -i cat", "src/b.rs\nsrc/c.md\n"),
        ("grep -l -T py -S cat", "src/b.rs\nsrc/c.md\n"),
        (
            "grep -l -g *.py -g src/*.{md,txt} -i cat",
            "a.py\nsrc/c.md\n",
        ),
        ("grep -l -g *.rs -g *.md -g !c.* -i cat", "src/b.rs\n"),
        ("grep -lF -e one -e a.c", "a.py\nsrc/b.rs\n"),
        (
            "grep -n -B1 -A1 cats --include=*.py",
            "a.py\n1-one\n2:cats\n3-cat\n",
        ),
    ] {
        assert_eq!(repo.run(&words(line)), wanted, "{line}");
    }
}

#[test]
fn an_outline_takes_several_paths_and_a_glob() {
    let repo = Scratch::with(&[
        ("a.py", "def a(): pass\n"),
        ("b.py", "def b(): pass\n"),
        ("d/c.rs", "fn c() {}\n"),
        ("d/e.py", "def e(): pass\n"),
        ("f.txt", "f\n"),
    ]);
    let files = |line| {
        repo.run(&words(line))
            .lines()
            .filter(|line| !line.starts_with(char::is_numeric))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        files("outline d a.py f.txt"),
        "a.py d/c.rs d/e.py No definitions in f.txt."
    );
    assert_eq!(files("outline -g *.py d"), "d/e.py");
}

#[test]
fn short_forms_of_diffs_and_logs_are_gits() {
    let repo = edited(&[2]);
    for number in 0..11 {
        repo.commit(&format!("commit {number}"));
    }
    repo.write("f", with_edits(&[2, 12]));
    repo.write("d/new", "new\n");
    repo.commit("last");
    repo.write("f", with_edits(&[12, 22]));
    for line in [
        "diff --name-only",
        "diff --name-status HEAD~2 HEAD",
        "log --oneline -3",
        "log --oneline -12",
        "log --oneline -n2 -- f",
        "log --oneline --no-merges -2",
        "log --oneline --merges",
        "log --oneline --follow f",
    ] {
        assert_eq!(
            repo.run(&words(line)),
            repo.git(&words(&format!("-c core.abbrev=10 {line}"))),
            "{line}"
        );
    }
    for (line, gits) in [
        ("diff -U0", "diff -U0"),
        ("log -p -1", "show --format="),
        ("show HEAD~:f", "show HEAD~:f"),
    ] {
        assert!(
            repo.run(&words(line)).contains(&repo.git(&words(gits))),
            "{line}"
        );
    }
    assert!(
        repo.run(&words("log --stat -2"))
            .contains("last [d/new, f]")
    );
    assert_snapshot!(repo.stable(&repo.run(&words("read f:3-4"))), @"
    f, lines 3-4 of 30
    ```
    line 3
    line 4
    ```
    ");
    assert!(
        repo.run(&words("blame HEAD~ -L 12,12 -- f"))
            .contains("line 12")
    );
    repo.run(&words("split HEAD d -m part"));
    assert_eq!(
        repo.git(&words("show --name-only --format=%s HEAD~")),
        "part\n\nd/new\n"
    );
    assert_snapshot!(repo.run(&["diff", "--stat"]), @"
    Compared: index → work tree.
    f +2 -2 #1-20
    `morsel diff` has the hunks.
    ");
}

#[test]
fn status_has_gits_columns() {
    let repo = edited(&[2]);
    repo.git(&["add", "f"]);
    repo.write("f", "again\n");
    repo.write("new", "");
    for flags in ["-s", "-sb"] {
        assert_eq!(repo.run(&["status", flags]), repo.git(&["status", flags]));
    }
}

#[test]
fn writes_that_git_keeps_to_tracked_files_leave_the_others() {
    let repo = edited(&[2]);
    repo.write("d/new", "new\n");
    for (line, status) in [
        ("add -u", "M  f\n?? d/\n"),
        ("add -A", "A  d/new\nM  f\n"),
        ("restore --staged .", " M f\n?? d/\n"),
        ("restore .", "?? d/\n"),
        ("undo", " M f\n?? d/\n"),
        ("commit -sam all", "?? d/\n"),
    ] {
        repo.run(&words(line));
        assert_eq!(repo.git(&["status", "--porcelain"]), status, "{line}");
    }
    repo.write("../message", "From a file\n");
    repo.run(&words("commit --amend -F ../message"));
    repo.run(&words("commit --amend --no-edit"));
    let skipping_hooks = repo
        .morsel()
        .args(words("commit d -n -m x"))
        .output()
        .unwrap();
    assert_eq!(skipping_hooks.status.code(), Some(2));
    repo.run(&words("commit d --fixup HEAD"));
    assert_eq!(
        repo.subjects(),
        ["base", "From a file", "fixup! From a file"]
    );
}

#[test]
fn what_morsel_lacks_gets_the_call_that_does_its_job() {
    let repo = edited(&[2]);
    let lines = [
        "commit --no-verify -m x",
        "add -p",
        "rebase -i main",
        "log --graph",
        "grep --pcre2 x",
        "stash",
        "push",
    ];
    let tip = |line| {
        let (code, text) = refusal(&repo, line);
        assert_eq!(code, Some(2), "{line}");
        let said = text
            .lines()
            .filter(|line| line.contains("error:") || line.contains("tip:"));
        format!("$ {line}\n{}\n", said.collect::<Vec<_>>().join("\n"))
    };
    assert_snapshot!(lines.map(tip).concat(), @"
    $ commit --no-verify -m x
    error: unexpected argument '--no-verify' found
      tip: morsel never skips hooks. Mend what the hook names; `--dry-run` shows what would be committed
    $ add -p
    error: unexpected argument '-p' found
      tip: `morsel patches` gives each patch an ID; name those to take
    $ rebase -i main
    error: morsel opens no editor: `morsel reword`, `squash`, `split` and `move` make one edit, and `morsel rewrite --commits` takes a whole plan
    $ log --graph
    error: unexpected argument '--graph' found
      tip: a similar argument exists: '--grep'
      tip: if you meant a flag of `git log`, morsel lacks it: use that
    $ grep --pcre2 x
    error: unexpected argument '--pcre2' found
      tip: if you meant a flag of `rg`, morsel lacks it: use that
    $ stash
    error: unrecognized subcommand 'stash'
      tip: `morsel discard PATH…` sets work aside and `morsel undo` brings it back; `morsel rebase` needs no stash
    $ push
    error: unrecognized subcommand 'push'
      tip: use `git push`
    ");
}

#[test]
fn a_subcommand_speaks_of_subcommands_and_leaves_the_users_words() {
    let repo = Scratch::with(&[(
        "read_file.py",
        "def list_files():\n    return 'git_log `paths`'\n",
    )]);
    repo.write("new", "");
    assert_snapshot!(repo.stable(&repo.run(&["diff", "HEAD^!"])), @"
    diff --git a/read_file.py b/read_file.py
    new file mode 100644
    index 0000000..24eb72a
    --- /dev/null
    +++ b/read_file.py
    @@ -0,0 +1,2 @@
    +def list_files():
    +    return 'git_log `paths`'
    Not in this diff: 1 untracked file; --since HEAD has them. Compared: nothing → [sha1].
    ");
    assert_snapshot!(repo.stable(&repo.run(&["read", "read_file.py"])), @"
    read_file.py, 2 lines
    ```
    def list_files():
        return 'git_log `paths`'
    ```
    ");
    assert_snapshot!(repo.stable(&refusal(&repo, "log nowhere")
            .1), @r#"
    error (not_found): There is no commit "nowhere".
    hint: Give a branch, a tag or a SHA; `morsel log` lists commits. A path that no longer exists goes after --.
    "#);
    assert!(refusal(&repo, "stage 0123456789ab --json").1.is_empty());
    assert_snapshot!(repo.stable(&refusal(&repo, "read -s list_filez")
            .1), @r#"
    error (not_found): No file that was searched defines "list_filez".
    hint: Did you mean list_files?
    "#);
    assert_snapshot!(repo.stable(&refusal(&repo, "read read_fil.py")
            .1), @"
    error (not_found): There is no read_fil.py.
    hint: Did you mean read_file.py?
    ");
    assert_snapshot!(repo.stable(&refusal(&repo, r#"call git_stage_patch {"ids":"0123456789ab"}"#)
            .1), @"
    error (stale): No unstaged patch has the ID 0123456789ab.
    hint: Nothing was changed. Run git_list_patches again for the present IDs.
    ");
}

#[test]
fn a_definition_may_be_named_as_git_does_with_its_range_flag() {
    let repo = Scratch::with(&[("a.py", "def cat():\n    pass\n\ndef dog():\n    pass\n")]);
    for (gits, own) in [
        ("blame -L :dog a.py", "blame -s dog a.py"),
        ("log -L :dog:a.py", "log a.py -s dog -p"),
        ("read a.py -L :3", "read a.py -L 1,3"),
    ] {
        assert_eq!(repo.run(&words(gits)), repo.run(&words(own)));
    }
    assert!(refusal(&repo, "log -L 1,2:a.py").1.contains(":NAME:PATH"));
}

#[test]
fn uses_are_narrowed_by_glob_or_role_and_the_rest_is_counted() {
    let repo = Scratch::with(&[
        ("a.py", "def cat(): pass\n"),
        ("b.py", "from a import cat\n"),
        ("tests/test_a.py", "from a import cat\ncat()\n"),
    ]);
    assert_snapshot!(repo.run(&words("refs cat --no-tests")), @"
    a.py:1 cat: 1 use
    b.py
     1: from a import cat
    2 more uses in tests.
    ");
    assert_snapshot!(repo.run(&words("refs cat -g !tests")), @"
    a.py:1 cat: 1 use
    b.py
     1: from a import cat
    2 more uses in other files.
    ");
    assert_snapshot!(repo.run(&words("refs cat -g test_* -g c.py")), @"
    a.py:1 cat: 2 uses
    in tests:
    tests/test_a.py
     1: from a import cat
     2: cat()
    1 more use in other files.
    ");
}
