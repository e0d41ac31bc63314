//! Absorbing, rewriting, and writing across branches.
#![cfg(unix)]

mod absorb;
mod across;
mod random;
mod rebase;
mod rewrite;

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
