//! What the releases stored still opens and is undone. Each fixture was written by the release of its version; the tests
//! bring a repository to the same state with plain git, at a fixed date so that the commits are the same.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Scratch;

/// A repository whose first commit has a file for each name, with that name as its one line.
fn dated(names: &[&str]) -> Scratch {
    let mut repo = Scratch::repo();
    for variable in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        let date = "2026-01-01T00:00:00Z".into();
        repo.options.git_env.push((variable.into(), date));
    }
    for name in names {
        repo.write(name, format!("{name}\n"));
    }
    repo.commit("base");
    repo
}

/// The same with `a`, `b` and `c`, and a branch `side` that changes `c`.
fn with_side() -> Scratch {
    let repo = dated(&["a", "b", "c"]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("c", "side\n");
    repo.commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo
}

/// The state, with the permissions that the fixtures have whatever the umask is.
fn state(repo: &Scratch) -> String {
    for name in repo.git(&["ls-files", "--cached", "--others"]).lines() {
        repo.chmod(name, 0o644);
    }
    repo.state() + &repo.git(&["status", "--porcelain", "--branch"])
}

fn install(repo: &Scratch, fixture: &str, folder: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    for entry in fs::read_dir(fixtures.join(fixture)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let copy = Path::new(".git/morsel").join(folder);
            repo.write(
                copy.join(path.file_name().unwrap()),
                fs::read(&path).unwrap(),
            );
        }
    }
}

/// Undoes each stored operation in turn. `states` has the state before each.
fn check_undos(repo: &Scratch, fixture: &str, states: Vec<String>) {
    state(repo);
    install(repo, fixture, "journal");
    for expected in states.iter().rev() {
        repo.call("git_undo", json!({}));
        assert_eq!(state(repo), *expected);
    }
    repo.refused("git_undo", json!({}), "not_found");
}

#[test]
fn journal_1() {
    let repo = dated(&["a", "b"]);
    repo.write("a", "A\n");
    repo.write("b", "B\n");
    let mut states = vec![state(&repo)];
    repo.git(&["add", "a"]);
    states.push(state(&repo));
    repo.git(&["checkout", "-q", "b"]);
    check_undos(&repo, "journal-1", states);
}

#[test]
fn journal_2_of_a_stage_a_discard_a_switch_and_a_stacked_rebase() {
    let repo = with_side();
    repo.write("a", "A\n");
    repo.write("b", "B\n");
    repo.write("n", "new\n");
    repo.git(&["add", "-N", "n"]);
    let mut states = vec![state(&repo)];
    repo.git(&["add", "n"]);
    states.push(state(&repo));
    repo.git(&["checkout", "-q", "b"]);
    states.push(state(&repo));
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("topic");
    repo.git(&["branch", "lower"]);
    let before_rebase = state(&repo);
    repo.git(&["rebase", "-q", "--update-refs", "side"]);
    state(&repo);

    // Only the journal has the commit from before the rebase.
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    install(&repo, "journal-2", "journal");
    repo.call("git_undo", json!({}));
    assert_eq!(state(&repo), before_rebase);
    repo.git(&["branch", "-qD", "lower"]);
    check_undos(&repo, "journal-2", states);
}

#[test]
fn journal_2_of_a_resolution_and_a_merge_commit() {
    let repo = with_side();
    repo.write("c", "main\n");
    repo.commit("main");
    repo.git_stops(&["merge", "side"]);
    let mut states = vec![state(&repo)];
    repo.git(&["checkout", "--theirs", "c"]);
    repo.git(&["add", "c"]);
    states.push(state(&repo));
    repo.git(&["commit", "-qm", "Merge branch 'side'"]);
    check_undos(&repo, "journal-2-merge", states);
    assert_eq!(repo.sha("MERGE_HEAD"), repo.sha("side"));
}

#[test]
fn checkpoint_1() {
    let repo = with_side();
    install(&repo, "checkpoint-1", "checkpoints");
    install(&repo, "checkpoint-1/pack", "checkpoints/pack");
    repo.call("git_checkpoint", json!({"delete": true}));
    repo.call("git_undo", json!({}));
    assert_snapshot!(repo.shown("git_restore", json!({"source": "start", "paths": "."})), @"Restored a, b, n (operation 3).");
    assert_eq!(
        ["a", "b", "n"].map(|name| repo.read(name)),
        ["A\n", "B\n", "new\n"]
    );
}
