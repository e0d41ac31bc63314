//! A long rebase takes a few git processes in all, and still ends as git's does.

use serde_json::json;

use super::forked;
use crate::support::Scratch;

/// `topic` edits every third line of `dir/f`, one in each commit, and `main` its first line. `attributes` are for `f`.
fn long_branch(commits: usize, attributes: &str) -> Scratch {
    let repo = forked(&["dir/f", "dir/other"]);
    repo.write(".git/info/attributes", format!("f {attributes}\n"));
    for number in 1..=commits {
        repo.commit_edit("dir/f", 3 * number, &format!("edit {number}"));
    }
    repo.main_edits("dir/f", 1, "from main");
    repo
}

/// Rebases with git and then with morsel, which must give the same trees. Returns how many git processes morsel started.
fn rebase_as_git_does(mut repo: Scratch) -> usize {
    let trees = |repo: &Scratch| repo.git(&["log", "--format=%T", "main.."]);
    let start = repo.sha("HEAD");
    repo.git(&["rebase", "-q", "main"]);
    let expected = trees(&repo);
    repo.git(&["reset", "-q", "--hard", &start]);
    let processes = repo.processes_of("git_rewrite", json!({"onto": "main"}));
    assert_eq!(trees(&repo), expected);
    processes
}

#[test]
fn the_processes_do_not_grow_with_the_commits() {
    let [few, many] = [2, 9].map(|commits| rebase_as_git_does(long_branch(commits, "")));
    assert_eq!(few, many);
}

#[test]
fn a_file_too_large_to_predict_is_left_to_git() {
    let repo = long_branch(3, "");
    repo.commit_on("main", "Grow", || {
        repo.write("dir/f", repo.read("dir/f") + &"more\n".repeat(60_000))
    });
    rebase_as_git_does(repo);
}

#[test]
fn a_driver_overrules_the_prediction() {
    for driver in ["true", "sort %B > %A"] {
        let repo = long_branch(3, "merge=own");
        // Something must be left of each commit.
        repo.write("dir/other", "edited\n");
        repo.git(&["commit", "-qa", "--amend", "--no-edit"]);
        repo.git(&["config", "merge.own.driver", driver]);
        rebase_as_git_does(repo);
    }
}

#[test]
fn attributes_that_change_on_the_way_count_from_there() {
    let repo = long_branch(2, "");
    repo.git(&["config", "merge.own.driver", "sort %B > %A"]);
    repo.write("dir/.gitattributes", "f merge=own\n");
    repo.commit("Sort what is merged");
    repo.commit_edit("dir/f", 20, "late edit");
    rebase_as_git_does(repo);
}

#[test]
fn a_file_that_both_sides_removed_may_be_two_renames() {
    let repo = forked(&["dir/f"]);
    repo.git(&["mv", "dir/f", "dir/one"]);
    repo.commit("Call it one");
    repo.commit_on("main", "Call it two", || {
        _ = repo.git(&["mv", "dir/f", "dir/two"])
    });
    let error = repo.error("git_rewrite", json!({"onto": "main"}));
    assert_eq!(error.json()["error"]["conflicts"][0]["kind"], "rename");
}
