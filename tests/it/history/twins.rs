//! Which commits a rebase leaves out as being there already.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::json;

use super::forked;
use crate::support::{Scratch, seeds};

fn own_subjects(repo: &Scratch) -> Vec<String> {
    let log = repo.git(&["log", "--reverse", "--format=%s", "main.."]);
    log.lines().map(str::to_owned).collect()
}

fn squash_into_main(repo: &Scratch, branch: &str) -> String {
    repo.commit_on("main", "Squashed", || {
        _ = repo.git(&["merge", "-q", "--squash", branch])
    })
}

#[test]
fn a_change_that_the_target_made_and_reverted_is_kept() {
    for call in [
        &["rebase", "main"][..],
        &["rebase", "--onto", "main", "old"],
    ] {
        let repo = forked(&["f"]);
        repo.git(&["branch", "old"]);
        repo.commit_on("main", "Add z", || repo.write("z", "z\n"));
        repo.commit_on("main", "Revert", || _ = repo.git(&["rm", "-q", "z"]));
        repo.write("z", "z\n");
        repo.commit("Add z again");
        repo.run(call);
        assert_eq!(
            (own_subjects(&repo), repo.read("z")),
            (vec!["Add z again".into()], "z\n".into())
        );
    }
}

#[test]
fn one_line_at_two_depths_is_two_changes() {
    let repo = forked(&["f"]);
    repo.write("a.py", "if ready:\n    start()\n");
    repo.commit("Add");
    repo.git(&["branch", "-f", "main"]);
    repo.commit_on("main", "Inside", || {
        repo.write("a.py", "if ready:\n    start()\n    stop()\n")
    });
    repo.write("a.py", "if ready:\n    start()\nstop()\n");
    repo.commit("Outside");
    repo.refused("git_rewrite", json!({"onto": "main"}), "conflict");
}

#[test]
fn a_squashed_parent_branch_is_left_out_though_it_was_pushed_and_edited_since() {
    let repo = forked(&["f", "g"]);
    repo.commit_edit("f", 5, "draft");
    repo.edit("f", "draft", "final");
    repo.commit("final");
    repo.git(&["update-ref", "refs/remotes/origin/parent", "HEAD"]);
    repo.commit_edit("g", 5, "child");
    repo.main_edits("f", 20, "before");
    squash_into_main(&repo, "origin/parent");
    repo.commit_on("main", "Edit it further", || {
        repo.edit("f", "final", "further")
    });
    assert_snapshot!(repo.run_undoably(&["rebase", "main"]), @r#"
    Rebased 1 commit (operation 1).
    [sha1] child
    Left out, with nothing to add to [sha2] "Squashed": [sha3] "draft", [sha4] "final".
    "#);
    assert_eq!(own_subjects(&repo), ["child"]);
}

#[test]
fn a_squashed_branch_may_have_had_main_merged_in_with_a_conflict() {
    let repo = forked(&["f", "g"]);
    repo.commit_edit("f", 5, "parent");
    repo.main_edits("f", 5, "main");
    repo.git_stops(&["merge", "main"]);
    repo.write("f", repo.at("main", "f").replace("main", "both"));
    repo.commit("Merge main");
    repo.commit_edit("f", 15, "more");
    repo.git(&["branch", "parent"]);
    repo.commit_edit("g", 5, "child");
    squash_into_main(&repo, "parent");
    repo.run(&["rebase", "main"]);
    assert_eq!(own_subjects(&repo), ["child"]);
}

#[test]
fn lines_that_the_target_moved_elsewhere_do_not_come_back() {
    let repo = forked(&["f", "g"]);
    repo.write("new", "one\ntwo\nthree\n");
    repo.commit("Add");
    repo.commit_edit("g", 5, "child");
    squash_into_main(&repo, "topic~");
    repo.commit_on("main", "Move", || _ = repo.git(&["mv", "new", "moved"]));
    repo.run(&["rebase", "main"]);
    assert_eq!(own_subjects(&repo), ["child"]);
    assert!(!repo.root.join("new").exists());
}

#[test]
fn commits_up_to_the_base_are_named_as_lost() {
    let repo = forked(&["f", "g"]);
    repo.commit_edit("f", 5, "one");
    repo.commit_edit("f", 15, "two");
    repo.commit_edit("g", 5, "three");
    assert_snapshot!(repo.run_undoably(&["rebase", "--onto", "main", "HEAD~"]), @r#"
    Rebased 1 commit (operation 1).
    [sha1] three
    warning: The branch no longer has [sha2] "one", which is before the base.
    warning: The branch no longer has [sha3] "two", which is before the base.
    "#);
}

/// Each commit of the branch changes a line of its own, so the content tells which commits the result has. The target
/// takes runs of them, and then edits some further and reverts others.
#[test]
fn a_commit_is_left_out_only_if_the_target_has_its_change() {
    for seed in seeds(8) {
        let mut rng = Rng::with_seed(seed);
        let repo = forked(&["f", "g"]);
        let mut edits = Vec::new();
        for number in 0..rng.usize(2..6) {
            let (path, line) = (rng.choice(["f", "g"]).unwrap(), 2 + 5 * number);
            edits.push((
                path,
                format!("own {number}"),
                repo.commit_edit(path, line, &format!("own {number}")),
            ));
        }
        repo.main_edits("f", 30, "unrelated");
        let mut wanted = Vec::new();
        for run in edits.chunk_by(|_, _| rng.bool()).collect::<Vec<_>>() {
            let fate = rng.usize(..4);
            if fate < 2 {
                wanted.extend(run.iter().map(|(_, subject, _)| subject.clone()));
            }
            if fate == 0 {
                continue;
            }
            let squashed = repo.commit_on("main", "Squashed", || {
                for (.., sha) in run {
                    repo.git(&["cherry-pick", "-n", sha]);
                }
            });
            let (path, text, _) = &run[0];
            match fate {
                1 => {
                    _ = repo.commit_on("main", "Reverted", || {
                        _ = repo.git(&["revert", "-n", &squashed])
                    })
                }
                2 => {
                    _ = repo.commit_on("main", "Edited", || {
                        repo.edit(path, text, &format!("{text}, edited"))
                    })
                }
                _ => {}
            }
        }
        repo.call("git_rewrite", json!({"onto": "main"}));
        assert_eq!(own_subjects(&repo), wanted, "seed {seed}");
    }
}

#[test]
fn a_change_that_the_target_took_back_by_a_longer_way_is_not_left_out() {
    type Step = fn(&Scratch);
    let five: Step = |repo| repo.edit("f", "line 5", "five");
    let cases: [(Step, &[Step]); 7] = [
        (
            five,
            &[
                |repo| _ = repo.git(&["mv", "f", "g"]),
                |repo| repo.write("g", repo.read("g").replace('\n', "\n  ")),
                |repo| repo.edit("g", "  five", "  line 5"),
            ],
        ),
        (
            five,
            &[
                |repo| repo.write("f", repo.read("f").replace('\n', "\n  ")),
                |repo| repo.edit("f", "  five", "  line 5"),
            ],
        ),
        (
            five,
            &[
                |repo| _ = repo.git(&["mv", "f", "g"]),
                |repo| repo.edit("g", "five", "line 5"),
            ],
        ),
        (
            five,
            &[
                |repo| repo.edit("f", "five", "between"),
                |repo| repo.edit("f", "between", "line 5"),
            ],
        ),
        (
            |repo| repo.write("f", repo.read("f").replace("line 5\n", "")),
            &[
                |repo| repo.edit("f", "line 4", "four"),
                |repo| repo.edit("f", "four", "four\nline 5"),
            ],
        ),
        (
            |repo| repo.write("z", "z\n"),
            &[
                |repo| _ = repo.git(&["mv", "z", "y"]),
                |repo| _ = repo.git(&["rm", "-q", "y"]),
            ],
        ),
        (
            |repo| _ = repo.git(&["rm", "-q", "f"]),
            &[|repo| repo.write("f", repo.at("HEAD~", "f") + "more\n")],
        ),
    ];
    for (number, (change, later)) in cases.into_iter().enumerate() {
        let repo = forked(&["f", "other"]);
        change(&repo);
        repo.commit("own");
        squash_into_main(&repo, "topic");
        for step in later {
            repo.commit_on("main", "later", || step(&repo));
        }
        repo.run(&["rebase", "main", ".=incoming"]);
        assert_eq!(own_subjects(&repo), ["own"], "case {number}");
    }
}

#[test]
fn a_revert_that_only_its_subject_gives_away_counts() {
    let repo = forked(&["f"]);
    repo.commit_edit("f", 5, "five");
    squash_into_main(&repo, "topic");
    repo.commit_on("main", "Format", || {
        repo.write("f", repo.read("f").replace('\n', ";\n"))
    });
    repo.commit_on("main", "Revert \"Squashed\" (#2)", || {
        repo.edit("f", "five;", "line 5;")
    });
    repo.refused("git_rewrite", json!({"onto": "main"}), "conflict");
}
