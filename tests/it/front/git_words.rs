//! Git's words have git's meanings on the command line, with git as the oracle. What is not honoured is refused.

use insta::assert_snapshot;

use super::{run, shell};
use crate::support::{Scratch, numbered};

/// Three commits on `main`, a branch `side` from the first, and staged, unstaged and untracked changes.
fn project() -> Scratch {
    let repo = Scratch::with(&[
        ("src/a.ts", &numbered(20)),
        ("src/a.test.ts", "test\n"),
        ("docs/b.md", "b\n"),
        ("gone", "gone\n"),
    ]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("docs/side.md", "side\n");
    repo.commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo.write("src/a.ts", numbered(21));
    repo.write("image", "\0\x01");
    repo.commit("second");
    repo.write("src/a.test.ts", "test\nmore\n");
    repo.write("docs/b.md", "b2\n");
    repo.commit("third");
    repo.write("src/a.ts", numbered(22));
    repo.git(&["rm", "-q", "gone"]);
    repo.git(&["add", "src"]);
    repo.write("src/a.ts", numbered(23));
    repo.write("src/a.test.ts", "changed\n");
    repo.write("docs/b.md", "b3\n");
    repo.write("untracked", "new\n");
    repo
}

fn printed(repo: &Scratch, folder: &str, line: &str) -> String {
    let ran = run(shell(repo, line).current_dir(repo.root.join(folder)));
    assert_eq!(ran.code, Some(0), "{line}: {ran:?}");
    ran.stdout
}

/// The first line of what morsel says as it refuses a command line.
fn refusal(repo: &Scratch, words: &str) -> String {
    let said = run(&mut shell(repo, &format!("morsel {words}"))).fails(2);
    format!("{words}\n  {}\n", said.lines().next().unwrap())
}

#[test]
fn a_diff_is_gits_for_the_same_words() {
    let repo = project();
    for (folder, words) in [
        (".", "HEAD"),
        (".", "HEAD~2"),
        (".", "side"),
        (".", "--cached HEAD~"),
        (".", "HEAD~ -- src"),
        (".", "HEAD~2 HEAD"),
        (".", "side..main"),
        (".", "side...main"),
        (".", "'HEAD~^!'"),
        (".", "--merge-base side"),
        (".", "--merge-base side HEAD~"),
        (".", "-- . ':!*.test.ts'"),
        (".", "':^src'"),
        (".", "HEAD '*.ts'"),
        (".", "HEAD -- docs '*.test.ts'"),
        (".", "HEAD -- . '*.md'"),
        (".", "HEAD~2 HEAD -- '*.ts' ':(exclude)src/a.ts'"),
        ("src", "HEAD -- '*.ts' ':!*.test.ts'"),
        ("src", "HEAD -- :/docs '../go*'"),
        ("src", "HEAD -- :/ ':/!docs'"),
    ] {
        let reply = printed(&repo, folder, &format!("morsel diff --json {words}"));
        let reply: serde_json::Value = serde_json::from_str(&reply).unwrap();
        let gits = printed(&repo, folder, &format!("git diff {words}"));
        assert!(!gits.is_empty(), "{words}");
        assert_eq!(reply["diff"], gits, "{words}");
        for form in ["--name-only", "--name-status", "--numstat", "--shortstat"] {
            assert_eq!(
                printed(&repo, folder, &format!("morsel diff {form} {words}")),
                printed(&repo, folder, &format!("git diff {form} {words}")),
                "{form} {words}"
            );
        }
    }
}

#[test]
fn a_bare_show_is_head_and_the_released_flags_keep_their_meanings() {
    let repo = project();
    let with_numstat = |words: &str| match words.split_once(' ') {
        Some((command, rest)) => format!("{command} --numstat {rest}"),
        None => format!("{words} --numstat"),
    };
    for (words, gits) in [
        ("show", "show --format="),
        ("show src", "show --format= src"),
        ("show 'HEAD~^!'", "show --format= HEAD~"),
        ("show --status unstaged", "diff"),
        ("diff --revision HEAD~", "show --format= HEAD~"),
    ] {
        assert_eq!(
            printed(&repo, ".", &format!("morsel {words} --numstat")),
            printed(&repo, ".", &format!("git {}", with_numstat(gits))),
            "{words}"
        );
    }
}

#[test]
fn the_next_page_is_of_the_same_diff() {
    let repo = project();
    for number in 0..60 {
        repo.write(format!("many/file{number}.txt"), "1\n");
    }
    repo.git(&["add", "-N", "many"]);
    for words in ["", "HEAD -- ':!*5.txt'"] {
        let mut line = format!("morsel diff --name-only --max-tokens 300 {words}");
        let mut names = String::new();
        let mut pages = 0;
        loop {
            let page = printed(&repo, ".", &line);
            pages += 1;
            for name in page.lines().filter(|line| !line.contains(' ')) {
                names += &format!("{name}\n");
            }
            match page.lines().last().unwrap().strip_prefix("next: ") {
                Some(next) => line = next.to_owned(),
                None => break,
            }
        }
        let gits = format!("git diff --name-only {words}");
        assert_eq!(names, printed(&repo, ".", &gits), "{words}");
        assert!(pages > 1, "{words}");
    }
}

#[test]
fn a_one_line_log_has_names_only_if_asked_to_decorate() {
    let repo = project();
    repo.git(&["tag", "v1", "side"]);
    let log = |words| repo.stable(&printed(&repo, ".", &format!("morsel log side {words}")));
    assert_eq!(
        log("--oneline --decorate"),
        "[sha1] (side, tag: v1) side\n[sha2] base\n"
    );
    assert_eq!(log("--oneline --no-decorate"), "[sha1] side\n[sha2] base\n");
}

#[test]
fn grep_without_headings_is_gits() {
    let repo = project();
    let gits = printed(&repo, ".", "git grep -n -C1 -E 'line (2|3|12)$|b3'");
    assert_eq!(
        printed(
            &repo,
            ".",
            "morsel grep --no-heading -C1 'line (2|3|12)$|b3'"
        ),
        gits.replace("--\n", "")
    );
}

#[test]
fn a_word_that_is_not_honoured_is_refused() {
    let repo = project();
    let before = repo.git(&["status", "--short"]);
    let lines = [
        "add . ':!docs'",
        "discard src '*.md'",
        "log -- ':!docs'",
        "status '*.ts'",
        "grep line . ':!*.md'",
        "diff -- ':(icase)SRC'",
        "diff HEAD HEAD~ HEAD~2",
        "log --grep '^fix'",
        "log --name-status",
    ];
    assert_snapshot!(lines.map(|words| refusal(&repo, words)).concat(), @"
    add . ':!docs'
      error: :!docs is a pattern, and here paths are literal. Name the files; `diff` and `show` take such patterns, and `grep`, `ls` and `outline` take -g. For a file of just that name, write :(literal):!docs
    discard src '*.md'
      error: *.md is a pattern, and here paths are literal. Name the files; `diff` and `show` take such patterns, and `grep`, `ls` and `outline` take -g. For a file of just that name, write :(literal)*.md
    log -- ':!docs'
      error: :!docs is a pattern, and here paths are literal. Name the files; `diff` and `show` take such patterns, and `grep`, `ls` and `outline` take -g. For a file of just that name, write :(literal):!docs
    status '*.ts'
      error: *.ts is a pattern, and here paths are literal. Name the files; `diff` and `show` take such patterns, and `grep`, `ls` and `outline` take -g. For a file of just that name, write :(literal)*.ts
    grep line . ':!*.md'
      error: :!*.md is a pattern, and here paths are literal. Name the files; `diff` and `show` take such patterns, and `grep`, `ls` and `outline` take -g. For a file of just that name, write :(literal):!*.md
    diff -- ':(icase)SRC'
      error: morsel lacks git's :(icase); use git
    diff HEAD HEAD~ HEAD~2
      error: HEAD~2 is no file; give one revision, and gone paths after --
    log --grep '^fix'
      error: morsel searches messages for plain text: give that as --query, or use `git log` for a regex
    log --name-status
      error: unexpected argument '--name-status' found
    ");
    assert_eq!(repo.git(&["status", "--short"]), before);
}

#[test]
fn a_name_that_looks_like_a_pattern_can_still_be_given() {
    let repo = Scratch::with(&[("a*b", "1\n"), ("axb", "1\n"), (":!c", "1\n")]);
    repo.write("axb", "2\n");
    repo.write(":!c", "2\n");
    std::fs::remove_file(repo.root.join("a*b")).unwrap();
    printed(&repo, ".", "morsel add ':(literal)a*b' ':!c'");
    assert_eq!(repo.git(&["status", "--short"]), "M  :!c\nD  a*b\n M axb\n");
    assert_eq!(printed(&repo, ".", "morsel commit -q :/ -m all"), "");
    assert_eq!(repo.git(&["status", "--short"]), "");
}

#[test]
fn drop_takes_every_commit_after_it() {
    for words in [
        "rewrite --drop HEAD~2 HEAD~1",
        "rewrite HEAD~3 --drop HEAD~2 --drop HEAD~1",
        "rebase main --drop HEAD~2 HEAD~1",
        "rebase --drop HEAD~2 HEAD~1 main",
        "rebase --drop HEAD~2 --drop HEAD~1 main",
    ] {
        let repo = Scratch::with(&[("base", "")]);
        repo.git(&["switch", "-qc", "topic"]);
        for name in ["a", "b", "c"] {
            repo.write(name, name);
            repo.commit(name);
        }
        printed(&repo, ".", &format!("morsel {words}"));
        assert_eq!(repo.git(&["log", "--format=%s"]), "c\nbase\n", "{words}");
    }
}

#[test]
fn a_fixup_has_gits_message_and_follows_a_reworded_commit() {
    let repo = Scratch::with(&[("a", "0\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("a", "1\n");
    let target = repo.commit("A subject\nof two lines\n\nThe body");
    let message_of = |line: &str| {
        repo.write("a", "2\n");
        printed(&repo, ".", line);
        let message = repo.git(&["log", "-1", "--format=%B"]);
        repo.git(&["reset", "-q", "--hard", "HEAD~"]);
        message
    };
    let words = format!("commit -a --fixup {target} -m note");
    assert_eq!(
        message_of(&format!("morsel {words}")),
        message_of(&format!("git {words}"))
    );
    repo.run(&["reword", &target, "-m", "Reworded"]);
    assert_eq!(
        message_of(&format!("morsel {words}")),
        "fixup! Reworded\n\nnote\n\n"
    );
}
