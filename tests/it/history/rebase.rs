//! `git_rewrite` with `onto`, against `git rebase`.

use fastrand::Rng;
use insta::assert_snapshot;
use morsel::ErrorKind;
use serde_json::{Value, json};

use crate::staging::with_edits;
use crate::support::seeds;
use crate::support::{Scratch, numbered};

fn edit(repo: &Scratch, path: &str, line: usize, text: &str) {
    let mut lines: Vec<_> = repo.read(path).lines().map(str::to_owned).collect();
    lines[line] = text.to_owned();
    repo.write(path, lines.join("\n") + "\n");
}

/// `topic` has two commits, with `lower` at the first. Each conflicts with `trunk`, in a file of its own.
fn diverged() -> Scratch {
    let text = numbered(30);
    let repo = Scratch::with(&[("a", &text), ("b", &text), ("c", &text)]);
    repo.git(&["switch", "-qc", "trunk"]);
    for path in ["a", "b", "c"] {
        edit(&repo, path, 0, "trunk");
    }
    repo.write("new", "from trunk\n");
    repo.commit("trunk");
    repo.git(&["switch", "-qc", "topic", "HEAD~"]);
    edit(&repo, "a", 0, "first");
    repo.commit("first");
    repo.git(&["branch", "lower"]);
    edit(&repo, "b", 0, "second");
    repo.commit("second");
    repo
}

fn state(repo: &Scratch) -> [String; 4] {
    [
        &["for-each-ref"][..],
        &["ls-files", "-s"],
        &["diff"],
        &["status", "--porcelain"],
    ]
    .map(|words| repo.git(words))
}

fn taking(side: &str) -> Value {
    json!({"onto": "trunk", "resolutions": [{"path": ".", "take": side}]})
}

#[test]
fn a_dirty_stacked_branch_goes_through_two_conflicts_in_two_calls() {
    let repo = diverged();
    edit(&repo, "c", 10, "staged");
    repo.git(&["add", "c"]);
    edit(&repo, "c", 20, "unstaged");
    repo.write("untracked", "mine\n");
    let before = state(&repo);
    let error = repo
        .error("git_rewrite", json!({"onto": "trunk", "stack": true}))
        .json();
    let [first, second] = &error["error"]["conflicts"].as_array().unwrap()[..] else {
        panic!("{error}")
    };
    assert!(second["commit"].as_str().unwrap().ends_with("\"second\""));
    assert_eq!(state(&repo), before);

    let resolutions =
        json!([{"id": first["id"], "take": "both"}, {"id": second["id"], "text": "merged"}]);
    repo.call(
        "git_rewrite",
        json!({"onto": "trunk", "stack": true, "resolutions": resolutions}),
    );
    assert_eq!(
        repo.git(&["log", "-3", "--format=%s %D"]),
        "second HEAD -> topic\nfirst lower\ntrunk trunk\n"
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "MM c\n?? untracked\n");
    assert!(repo.read("a").starts_with("trunk\nfirst\n") && repo.read("b").starts_with("merged\n"));
    assert!(repo.read("c").starts_with("trunk\n") && repo.read("c").contains("\nunstaged\n"));
    assert!(
        !repo.git(&["show", ":c"]).contains("unstaged")
            && repo.git(&["show", ":c"]).contains("staged")
    );

    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    repo.call("git_undo", json!({}));
    assert_eq!(state(&repo), before);
    repo.git(&["fsck"]);
}

#[test]
fn nothing_changes_where_something_would_be_lost() {
    let repo = diverged();
    let refused = |arguments: Value, kind| {
        let before = state(&repo);
        let error = repo.error("git_rewrite", arguments);
        assert_eq!((error.kind(), state(&repo)), (kind, before), "{error}");
        error.json()
    };
    repo.write("new", "mine\n");
    refused(taking("incoming"), ErrorKind::Conflict);
    assert_eq!(repo.read("new"), "mine\n");
    repo.git(&["clean", "-qf"]);

    let stale = json!([{"path": ".", "take": "incoming"}, {"id": "0123456789ab", "take": "base"}]);
    refused(
        json!({"onto": "trunk", "resolutions": stale}),
        ErrorKind::Stale,
    );
    edit(&repo, "c", 0, "clash");
    let error = refused(taking("current"), ErrorKind::Conflict);
    assert_eq!(
        error["error"]["conflicts"][0]["commit"],
        "the unstaged changes"
    );

    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    refused(taking("incoming"), ErrorKind::Denied);
}

#[test]
fn a_commit_that_the_target_has_is_left_out_and_named() {
    let repo = diverged();
    repo.git(&["switch", "-qc", "ahead", "lower~"]);
    repo.git(&["cherry-pick", "-x", "lower"]);
    edit(&repo, "a", 0, "edited since");
    repo.commit("later");
    repo.git(&["switch", "-q", "topic"]);
    let text = repo.text("git_rewrite", json!({"onto": "ahead"}));
    assert_snapshot!(repo.stable(&text), @r#"
    Rebased 1 commit (operation 1).
    [sha1] second
    warning: Left behind on the old commits: lower. With `stack`, branches follow.
    Left out, with nothing to add to [sha2] "first": [sha3] "first".
    "#);
    assert_eq!(repo.git(&["log", "-2", "--format=%s"]), "second\nlater\n");
}

#[test]
fn random_rebases_give_gits_trees_and_are_undone_whole() {
    for seed in seeds(6) {
        let (mut random, text) = (Rng::with_seed(seed), numbered(12));
        let repo = Scratch::with(&[("a", &text), ("b", &text)]);
        repo.git(&["branch", "topic"]);
        repo.git(&["branch", "trunk"]);
        for branch in ["trunk", "topic"] {
            repo.git(&["switch", "-q", branch]);
            for commit in 0..3 {
                for _ in 0..2 {
                    edit(
                        &repo,
                        ["a", "b"][random.usize(..2)],
                        random.usize(..12),
                        &format!("{branch} {}", random.u32(..)),
                    );
                }
                repo.commit(&format!("{branch} {commit}"));
            }
        }
        let (side, option) = [("current", "-Xours"), ("incoming", "-Xtheirs")][random.usize(..2)];
        let before = state(&repo);
        repo.git(&["rebase", "-q", option, "trunk"]);
        let wanted = repo.git(&["log", "--format=%T %s %an %ad"]);
        repo.git(&["reset", "-q", "--hard", "ORIG_HEAD"]);
        let has_conflicts = repo
            .toolbox()
            .call("git_rewrite", json!({"onto": "trunk", "dry_run": true}))
            .is_err();
        repo.call(
            "git_rewrite",
            if has_conflicts {
                taking(side)
            } else {
                json!({"onto": "trunk"})
            },
        );
        assert_eq!(
            repo.git(&["log", "--format=%T %s %an %ad"]),
            wanted,
            "seed {seed}"
        );
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        repo.call("git_undo", json!({}));
        assert_eq!(state(&repo), before, "seed {seed}");
    }
}

#[test]
fn short_edits_leave_the_other_commits_as_they_are() {
    let repo = diverged();
    let run = |words: &[&str]| {
        repo.run(words);
        repo.git(&["log", "--format=%s", "trunk~..HEAD"])
    };
    let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
    assert_eq!(run(&["reword", "HEAD~", "-m", "one"]), "second\none\n");
    assert_eq!(run(&["squash", "HEAD~", "HEAD", "-m", "both"]), "both\n");
    let patches = repo.json("git_list_patches", json!({"revision": "HEAD"}));
    let id = patches["patches"][1]["id"].as_str().unwrap();
    assert_eq!(run(&["split", id, "-m", "part"]), "both\npart\n");
    assert_eq!(run(&["move", "HEAD", "--before", "HEAD~"]), "part\nboth\n");
    assert_eq!(run(&["move", "HEAD~", "--after", "HEAD"]), "both\npart\n");
    assert_eq!(repo.git(&["rev-parse", "HEAD^{tree}"]), tree);
    assert_eq!(run(&["pick", "trunk", ".=incoming"]), "trunk\nboth\npart\n");
    assert_eq!(repo.git(&["diff", "trunk"]), "");
    assert_eq!(run(&["rebase", "trunk", ".=current"]), "trunk\n");
}

#[test]
fn patches_move_into_an_earlier_commit() {
    let repo = super::stack(&[2, 12, 22]);
    let id = repo.ids_of(json!({"revision": "HEAD"})).remove(0);
    repo.run(&["move", &id, "--into", "HEAD~2"]);
    assert_eq!(repo.at("HEAD~2", "f"), with_edits(&[2, 22]));
}

#[test]
fn a_plan_goes_along_with_a_rebase() {
    let repo = diverged();
    edit(&repo, "c", 20, "third");
    edit(&repo, "c", 25, "dropped");
    repo.commit("third");
    let (ids, before) = (repo.ids_of(json!({"revision": "HEAD"})), repo.state());
    let plan = json!([{"from": "HEAD~2", "ids": ids[0], "message": "one"}, {"from": ["HEAD~", "HEAD"], "message": "two"}]);
    let mut call = json!({"onto": "trunk", "commits": plan, "drop": ids[1], "stack": true});
    let listed = repo.error("git_rewrite", call.clone()).json()["error"]["conflicts"].take();
    call["resolutions"] = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|each| json!({"id": each["id"], "take": "incoming"}))
        .collect();
    repo.call("git_rewrite", call);
    assert_eq!(
        repo.git(&["log", "-3", "--format=%s %D"]),
        "two HEAD -> topic\none lower\ntrunk trunk\n"
    );
    assert!(repo.at("lower", "c").contains("third") && !repo.at("HEAD", "c").contains("dropped"));
    assert!(repo.read("c").starts_with("trunk\n") && repo.read("c").contains("dropped"));
    assert_eq!(repo.git(&["status", "--porcelain"]), " M c\n");
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
}

#[test]
fn commits_that_build_on_each_other_change_places_by_resolutions() {
    let repo = super::stack(&[2]);
    repo.edit("f", "edit 2", "again");
    repo.commit("again");
    let mut call = json!({"commits": [{"from": "HEAD"}, {"from": "HEAD~"}], "resolutions": []});
    for _ in 0..2 {
        let error = repo.error("git_rewrite", call.clone());
        assert!(error.message().contains("builds on"), "{error}");
        call["resolutions"]
            .as_array_mut()
            .unwrap()
            .push(json!({"id": error.json()["error"]["conflicts"][0]["id"], "take": "incoming"}));
    }
    call["force"] = true.into();
    let error = repo.refused("git_rewrite", call.clone(), "conflict");
    assert_snapshot!(error.lines().next().unwrap(), @"error (conflict): In that order, the branch would end with other content in f.");
    call["accept"] = true.into();
    repo.call("git_rewrite", call);
    assert!(repo.at("HEAD~", "f").contains("again"));
    assert_eq!(
        [repo.at("HEAD", "f"), repo.read("f")],
        [with_edits(&[2]), with_edits(&[2])]
    );
}

#[test]
fn branches_built_on_the_range_follow_an_absorb() {
    let repo = super::stack(&[2, 12]);
    repo.git(&["branch", "inside", "HEAD~"]);
    for name in ["above", "higher"] {
        repo.git(&["switch", "-qc", name]);
        repo.write(name, "new\n");
        repo.commit(name);
    }
    repo.git(&["switch", "-q", "topic"]);
    repo.edit("f", "edit 2", "mended");
    let (before, call) = (repo.state(), json!({"paths": "f", "stack": true}));
    repo.git(&["worktree", "add", "-q", "../other", "above"]);
    repo.refused("git_absorb", call.clone(), "conflict");
    repo.git(&["worktree", "remove", "../other"]);
    repo.call("git_absorb", call);
    assert_eq!(
        repo.git(&["log", "-4", "--format=%D", "higher"]),
        "higher\nabove\nHEAD -> topic\ninside\n"
    );
    assert!(repo.at("inside", "f").contains("mended") && repo.at("higher", "f").contains("mended"));
    repo.git(&[
        "-c",
        "gc.reflogExpireUnreachable=now",
        "gc",
        "-q",
        "--prune=now",
    ]);
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
}

#[test]
fn a_sparse_checkout_stays_sparse() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = Scratch::with(&[("in/a", "1\n"), ("out/a", "1\n"), ("out/gone", "1\n")]);
        repo.git(&["switch", "-qc", "trunk"]);
        ["in/a", "in/new", "out/a", "out/new"]
            .iter()
            .for_each(|path| repo.write(path, "trunk\n"));
        repo.git(&["rm", "-q", "out/gone"]);
        repo.commit("trunk");
        repo.git(&["switch", "-q", "main"]);
        repo.write("in/own", "own\n");
        repo.commit("own");
        repo.git(&["sparse-checkout", "set", "--cone", index, "in"]);
        let before = repo.state();
        repo.call("git_rewrite", json!({"onto": "trunk"}));
        assert_eq!(
            repo.git(&["ls-files", "-t"]),
            "H in/a\nH in/new\nH in/own\nS out/a\nS out/new\n"
        );
        assert!(!repo.root.join("out").exists() && repo.git(&["status", "--porcelain"]).is_empty());
        repo.call("git_undo", json!({}));
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn an_untracked_file_above_or_below_a_new_one_is_in_the_way() {
    for (incoming, untracked) in [("x/y", "x"), ("x", "x/y")] {
        let repo = super::stack(&[2]);
        repo.git(&["switch", "-q", "main"]);
        repo.write(incoming, "new\n");
        repo.commit("new");
        repo.git(&["switch", "-q", "topic"]);
        repo.write(untracked, "mine\n");
        for dry_run in [true, false] {
            assert!(
                repo.refused(
                    "git_rewrite",
                    json!({"onto": "main", "dry_run": dry_run}),
                    "conflict"
                )
                .contains("does not track")
            );
        }
    }
}
