//! Where the other local branches go when their commits are rewritten.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::json;

use super::forked;
use crate::support::{Scratch, seeds};

fn add_file(repo: &Scratch, name: &str) -> String {
    repo.write(name, format!("{name}\n"));
    repo.commit(name)
}

fn files(repo: &Scratch, branch: &str) -> Vec<String> {
    let names = repo.git(&["ls-tree", "--name-only", branch]);
    names.lines().map(str::to_owned).collect()
}

/// Each commit adds a file, so a branch's files tell which commits it has.
#[test]
fn a_branch_that_follows_keeps_every_change_that_it_had() {
    for seed in seeds(6) {
        let mut rng = Rng::with_seed(seed);
        let repo = forked(&["f"]);
        let mut commits = Vec::new();
        let mut branches = Vec::new();
        for number in 0..4 {
            commits.push(add_file(&repo, &format!("file{number}")));
            let name = format!("at{number}");
            repo.git(&["branch", &name]);
            if rng.bool() {
                repo.commit_on(&name, "own", || repo.write(&name, "own\n"));
            }
            branches.push((files(&repo, &name), name));
        }
        rng.shuffle(&mut commits);
        let groups = commits.chunk_by(|_, _| rng.usize(..3) == 0);
        let plan: Vec<_> = groups.map(|group| json!({"from": group})).collect();
        let call = json!({"base": "main", "commits": plan, "stack": true});
        repo.call("git_rewrite", call);
        for (before, name) in branches {
            let after = files(&repo, &name);
            assert!(
                before.iter().all(|file| after.contains(file)),
                "seed {seed}: {name} had {before:?}, and has {after:?}"
            );
        }
    }
}

#[test]
fn a_branch_at_a_fixup_ends_where_git_puts_it() {
    let repo = forked(&["f"]);
    add_file(&repo, "one");
    add_file(&repo, "two");
    repo.write("one", "fixed\n");
    repo.commit("fixup! one");
    repo.git(&["branch", "same"]);
    repo.run_undoably(&["rebase", "--autosquash", "main", "--stack"]);
    assert_eq!(repo.sha("same"), repo.sha("topic"));
}

#[test]
fn a_stacked_commit_that_an_amend_empties_is_named() {
    let repo = forked(&["f"]);
    add_file(&repo, "one");
    repo.git(&["branch", "child"]);
    repo.commit_on("child", "Fix", || repo.write("one", "fixed\n"));
    repo.write("one", "fixed\n");
    assert_snapshot!(repo.run_undoably(&["commit", "one", "--amend", "--stack"]), @r#"
    Amended with 1 patch (operation 1).
    [sha1] one (one)
    warning: [sha2] "Fix" is left out, with nothing to add.
    Moved along: child.
    "#);
}

#[test]
fn a_switch_names_the_commit_that_it_leaves_on_no_branch() {
    let repo = forked(&["f"]);
    repo.git(&["switch", "-q", "--detach"]);
    add_file(&repo, "detached");
    repo.edit("f", "line 5", "five");
    let reply = repo.run(&["commit", "f", "-m", "Five", "-b", "topic", "--switch"]);
    assert_snapshot!(repo.stable(&reply), @r#"
    Committed 1 patch on topic, switching to it (operation 1).
    [sha1] Five (f)
    warning: [sha2] "detached" is left behind, on no branch. `git branch NAME [sha2]` keeps it.
    "#);
}
