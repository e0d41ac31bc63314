//! Each kind of write, killed at each point in turn. The next write must leave the old state or the new.
#![cfg(unix)]

use serde_json::{Value, json};

use super::writes::{self, Write};
use crate::support::Scratch;

/// Which of a call's git processes count.
pub enum Counted {
    FromTheStart,
    /// Before the operation is journalled, a write has only stored objects.
    OnceJournalled,
}

/// Runs a call, and kills morsel just before it starts git for the `nth` time. Gives the exit code if it ended first.
pub fn killed_before_git(
    repo: &Scratch,
    counted: Counted,
    nth: usize,
    tool: &str,
    arguments: &Value,
) -> Option<i32> {
    let spare = match counted {
        Counted::FromTheStart => String::new(),
        Counted::OnceJournalled => format!(
            "for entry in {:?}/.git/morsel/journal/*.pending; do [ -e \"$entry\" ] || exec git \"$@\"; done",
            repo.root
        ),
    };
    let counter = repo.counter();
    let kill = format!("{spare}\n{counter}\n[ $count -lt {nth} ] || {{ kill -9 $PPID; exit 1; }}");
    let output = repo.call_with_git_wrapped(&kill, tool, arguments);
    output.status.code()
}

fn check_kills(write: &Write) {
    let new = write.result();
    for nth in 1.. {
        let repo = (write.set_up)();
        let old = repo.contents();
        let arguments = (write.arguments)(&repo);
        let code = killed_before_git(&repo, Counted::OnceJournalled, nth, write.tool, &arguments);
        if let Some(code) = code {
            assert_eq!((code, repo.contents()), (0, new));
            assert!(nth > 1, "it was never killed");
            return;
        }
        let said = repo.recover();
        assert!(!repo.root.join(".git/index.lock").exists());
        if repo.contents() != old {
            assert_eq!(repo.contents(), new, "killed before git {nth}: {said}");
            let latest = repo.json("git_undo", json!({"list": true}));
            let latest = &latest["operations"][0]["operation"];
            repo.call("git_undo", json!({"operation": latest}));
            assert_eq!(repo.contents(), old, "killed before git {nth}: {said}");
        }
    }
}

#[test]
fn a_plan_of_commits() {
    check_kills(&writes::PLAN_OF_COMMITS);
}

#[test]
fn a_commit_that_switches() {
    check_kills(&writes::COMMIT_AND_SWITCH);
}

#[test]
fn an_absorb() {
    check_kills(&writes::ABSORB);
}

#[test]
fn a_rebase() {
    check_kills(&writes::REBASE);
}

#[test]
fn a_merge() {
    check_kills(&writes::MERGE);
}

#[test]
fn a_revert() {
    check_kills(&writes::REVERT);
}

#[test]
fn an_amend_that_other_branches_follow() {
    check_kills(&writes::AMEND_WITH_STACK);
}

#[test]
fn an_undo() {
    check_kills(&writes::UNDO_OF_A_SWITCH);
}

#[test]
fn the_undo_of_a_shell_command() {
    check_kills(&writes::UNDO_OF_A_LOSS);
}

#[test]
fn a_resolution() {
    check_kills(&writes::RESOLVE);
}

#[test]
fn an_abort_keeps_the_edits_that_git_destroys() {
    let repo = (writes::RESOLVE.set_up)();
    repo.write("f", "settled by hand\n");
    let kill = r#"case "$*" in *--abort*) git "$@"; kill -9 $PPID; exit;; esac"#;
    let output = repo.call_with_git_wrapped(kill, "git_resolve", &json!({"then": "abort"}));
    assert_eq!(output.status.code(), None);
    assert_ne!(repo.read("f"), "settled by hand\n");
    repo.call("git_undo", json!({}));
    assert_eq!(repo.read("f"), "settled by hand\n");
}
