//! `previous`: how a branch's own change differs from an earlier version of it. `git rebase` is the oracle.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Scratch, numbered, seeds};

/// Changes one line of the file `f`, and commits that.
fn edit(repo: &Scratch, line: usize, subject: &str) {
    let mut lines: Vec<_> = repo.read("f").lines().map(String::from).collect();
    lines[line - 1] = subject.to_owned();
    repo.write("f", lines.join("\n") + "\n");
    repo.commit(subject);
}

/// Runs git commands that are parted by `; `.
fn git(repo: &Scratch, commands: &str) {
    for command in commands.split("; ") {
        repo.git(&Vec::from_iter(command.split(' ')));
    }
}

/// `topic` has two commits on `main`, and is pushed.
fn pushed_topic() -> Scratch {
    let repo = Scratch::with(&[("f", &numbered(200))]);
    git(
        &repo,
        "init -q --bare ../remote; remote add origin ../remote; switch -qc topic",
    );
    edit(&repo, 10, "own one");
    edit(&repo, 20, "own two");
    git(&repo, "push -qu origin topic; tag v1");
    repo
}

fn changed_lines(diff: &str) -> Vec<&str> {
    let is_header = |line: &str| line.starts_with("--- ") || line.starts_with("+++ ");
    let lines = diff.lines();
    lines
        .filter(|line| line.starts_with(['+', '-']) && !is_header(line))
        .collect()
}

fn diff(repo: &Scratch, arguments: Value) -> String {
    let reply = repo.json("git_diff_commit", arguments);
    reply["diff"].as_str().unwrap().to_owned()
}

#[test]
fn since_push_shows_the_authors_changes_and_nothing_of_the_rebase() {
    let repo = pushed_topic();
    git(&repo, "switch -q main");
    edit(&repo, 100, "upstream");
    git(&repo, "switch -q topic; rebase -q main");
    edit(&repo, 20, "own two, reviewed");
    let before = repo.git(&["count-objects"]);
    assert_snapshot!(repo.stable(&repo.run(&["show", "--since-push"])), @"
    Compared: [sha1], rebased → [sha2].
    f +1 -1 #1-13
    === f
    @@ -17,7 +17,7 @@ line 16
     line 17
     line 18
     line 19
    -own two
    +own two, reviewed
     line 21
     line 22
     line 23
    The earlier version was first moved from [sha3] to [sha4], on main, so nothing that came with that is shown.
    ");
    assert_eq!(repo.git(&["count-objects"]), before);
    let paged = repo.run(&["diff", "--previous", "v1", "topic"]);
    assert_eq!(changed_lines(&paged), ["-own two", "+own two, reviewed"]);
}

#[test]
fn the_diff_is_from_gits_rebase_of_the_earlier_version() {
    for seed in seeds(12) {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Scratch::with(&[("f", &numbered(200))]);
        let mut free: Vec<_> = (1..40).map(|place| place * 5).collect();
        random.shuffle(&mut free);
        let mut work = |subject: &str| {
            let line = free.pop().unwrap();
            edit(&repo, line, &format!("{subject} {line}"));
        };
        let parent = ["main", "develop"][random.usize(..2)];
        git(&repo, &format!("switch -qC {parent}"));
        work("parent");
        git(&repo, "tag fork; switch -qc topic");
        work("own");
        if random.bool() {
            git(&repo, "branch older-backup");
        }
        work("own");
        git(&repo, "tag v1");
        if random.bool() {
            git(&repo, "branch backup");
        }
        git(&repo, "switch -q main");
        work("upstream");
        git(&repo, &format!("switch -q {parent}"));
        let is_parent_rewritten = parent != "main" && random.bool();
        if is_parent_rewritten {
            git(&repo, "rebase -q main; reset -q --hard HEAD~");
        }
        work("parent");
        git(&repo, "switch -q topic");
        if is_parent_rewritten || random.bool() {
            git(&repo, &format!("rebase -q --onto {parent} fork"));
        } else {
            git(&repo, &format!("merge -q --no-edit {parent}"));
        }
        match random.usize(..3) {
            0 => work("added"),
            1 if repo.git(&["log", "-1", "--merges"]).is_empty() => {
                git(&repo, "reset -q --hard HEAD~");
                work("replaced");
            }
            _ => {}
        }
        if random.bool() {
            git(&repo, "switch -qc child");
            work("stacked");
            git(&repo, "switch -q topic");
        }
        let ours = diff(&repo, json!({"previous": "v1"}));
        let named = json!({"previous": "fork..v1", "revision": format!("{parent}..topic")});
        assert_eq!(diff(&repo, named), ours, "seed {seed}");
        git(
            &repo,
            &format!("switch -q --detach v1; rebase -q --onto {parent} fork"),
        );
        assert_eq!(ours, repo.git(&["diff", "HEAD", "topic"]), "seed {seed}");
    }
}

#[test]
fn a_conflict_of_the_rebase_shows_as_its_resolution() {
    let repo = pushed_topic();
    git(&repo, "switch -q main");
    edit(&repo, 20, "upstream");
    git(&repo, "switch -q topic; rebase -q -X theirs main");
    assert_snapshot!(repo.shown("git_diff", json!({"previous": "origin/topic"})), @"
    Compared: [sha1], rebased → [sha2].
    f -4 #1-16
    === f
    @@ -17,11 +17,7 @@ line 16
     line 17
     line 18
     line 19
    -<<<<<<< the new base
    -upstream
    -=======
     own two
    ->>>>>>> the earlier version
     line 21
     line 22
     line 23
    The earlier version was first moved from [sha3] to [sha4], on main, so nothing that came with that is shown. That conflicts in f, where the diff shows the resolution. Its markers were never committed.
    ");
}

#[test]
fn a_first_commit_that_main_has_taken_since_is_no_difference() {
    let repo = pushed_topic();
    git(&repo, "switch -q main");
    edit(&repo, 100, "upstream");
    git(&repo, "cherry-pick topic~; switch -q topic; rebase -q main");
    assert_eq!(diff(&repo, json!({"previous": "v1"})), "");
}

#[test]
fn a_branch_that_tracks_main_and_was_never_pushed_is_all_new() {
    let repo = pushed_topic();
    git(&repo, "switch -q main");
    edit(&repo, 100, "upstream");
    git(
        &repo,
        "push -q origin main; switch -q topic; branch -q -u origin/main; branch -qdr origin/topic",
    );
    let lines = diff(&repo, json!({"previous": "@{upstream}"}));
    assert_eq!(
        changed_lines(&lines),
        ["-line 10", "+own one", "-line 20", "+own two"]
    );
}

#[test]
fn what_cannot_be_told_is_said() {
    let repo = Scratch::with(&[("f", "1\n")]);
    edit(&repo, 1, "2");
    git(&repo, "tag v1; commit -q --amend -m again");
    assert_snapshot!(repo.shown("git_diff", json!({"previous": "v1"})), @"
    Compared: [sha1] → [sha2].
    No other branch shows what the two are built on, so this has all that differs. To leave out what a rebase brought, give `revision` and `previous` as BASE..TIP. No changes.
    ");
    assert_snapshot!(repo.shown("git_diff", json!({"previous": "@{upstream}"})), @r#"
    error (not_found): There is no commit "@{upstream}".
    hint: The branch has no upstream, or that is gone; `git push -u` sets one. Give a branch, a tag or a SHA.
    "#);
    assert_snapshot!(repo.shown("git_diff", json!({"previous": "v1", "since": "v1"})), @"
    error (invalid_argument): `previous` compares commits, so it takes no `since`, `against` or `status`.
    hint: Give one of them.
    ");
}

#[test]
fn a_denied_file_that_either_version_renamed_stays_hidden() {
    for renamer in ["topic", "main"] {
        let repo = Scratch::with(&[(".env", &numbered(20)), ("f", &numbered(20))]);
        git(&repo, "switch -qc topic");
        edit(&repo, 10, "own");
        git(
            &repo,
            &format!("switch -q {renamer}; mv .env conf; commit -qm move"),
        );
        git(&repo, "switch -q topic; tag v1; rebase -q main");
        repo.write("conf", numbered(20) + "SECRET\n");
        git(&repo, "commit -qa --amend --no-edit");
        let text = repo.text("git_diff", json!({"previous": "v1"}));
        assert!(
            text.contains("not shown: conf") && !text.contains("SECRET"),
            "{text}"
        );
    }
}
