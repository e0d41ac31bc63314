//! Absorbing, rewriting, and writing across branches.
#![cfg(unix)]

mod absorb;
mod across;
mod conversions;
mod drivers;
mod guards;
mod laws;
mod long;
mod merge_and_revert;
mod merges_in_the_branch;
mod names;
mod random;
mod rebase;
mod recipes;
mod rewrite;
mod sparse;
mod stacked;
mod twins;

use crate::staging::{edited, with_edits};
use crate::support::Scratch;

/// The branch `topic` off `main`, with a commit for each of `lines` that edits it, by an author of its own.
fn stack(lines: &[usize]) -> Scratch {
    let repo = edited(&[]);
    repo.git(&["checkout", "-qb", "topic"]);
    for (index, line) in lines.iter().enumerate() {
        repo.write("f", with_edits(&lines[..=index]));
        let (author, date) = (
            format!("--author=Author {line} <{line}@example.com>"),
            format!("--date=@{} +0530", 1_000_000_000 + line),
        );
        repo.git(&["commit", "-qam", &format!("Edit {line}"), &author, &date]);
    }
    repo
}

fn authorship(repo: &Scratch) -> Vec<String> {
    repo.git(&[
        "log",
        "--reverse",
        "--format=%an %ae %ad",
        "--date=raw",
        "main..",
    ])
    .lines()
    .map(str::to_owned)
    .collect()
}

/// Files of thirty numbered lines on `main`, with `topic` checked out at the same commit.
fn forked(paths: &[&str]) -> Scratch {
    let text = with_edits(&[]);
    let files: Vec<_> = paths.iter().map(|path| (*path, text.as_str())).collect();
    let repo = Scratch::with(&files);
    repo.git(&["switch", "-qc", "topic"]);
    repo
}

impl Scratch {
    /// Makes a commit of whatever `change` does on `branch`, and returns to the branch that was checked out.
    fn commit_on(&self, branch: &str, message: &str, change: impl FnOnce()) -> String {
        self.git(&["switch", "-q", branch]);
        change();
        let sha = self.commit(message);
        self.git(&["switch", "-q", "-"]);
        sha
    }

    /// Commits the replacement of `line N` in a file.
    fn commit_edit(&self, path: &str, line: usize, text: &str) -> String {
        self.edit(path, &format!("line {line}"), text);
        self.commit(text)
    }

    fn main_edits(&self, path: &str, line: usize, text: &str) -> String {
        self.commit_on("main", text, || {
            self.edit(path, &format!("line {line}"), text)
        })
    }

    /// The shape of the history of HEAD, with its subjects.
    fn graph(&self) -> String {
        let graph = self.git(&["log", "--graph", "--topo-order", "--format=%s"]);
        graph
            .lines()
            .map(|line| line.trim_end().to_owned() + "\n")
            .collect()
    }

    /// Runs a command line, and checks that one undo takes all of it back. It is then run again. Gives its output.
    #[track_caller]
    fn run_undoably(&self, words: &[&str]) -> String {
        let before = self.state();
        let reply = self.run(words);
        self.run(&["undo"]);
        assert_eq!(self.state(), before);
        self.run(words);
        self.stable(&reply)
    }

    /// A command line that must fail and change nothing. Gives its error.
    #[track_caller]
    fn run_refused(&self, words: &[&str]) -> String {
        let before = self.state();
        let output = self.morsel().args(words).output().unwrap();
        assert!(!output.status.success(), "{words:?} went through");
        assert_eq!(self.state(), before);
        self.stable(&String::from_utf8_lossy(&output.stderr))
    }
}
