//! Listing and settling the conflicts that git leaves.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::seeds;

type Files<'a> = &'a [(&'a str, Option<&'a [u8]>)];

fn commit(repo: &Scratch, files: Files, message: &str) {
    for (path, content) in files {
        match content {
            Some(content) => repo.write(path, content),
            None => std::fs::remove_file(repo.root.join(path)).unwrap(),
        }
    }
    repo.commit(message);
}

/// The branch that is checked out, and `side`, each with one commit on a common base.
fn forked(base: Files, current: Files, incoming: Files) -> Scratch {
    let repo = Scratch::repo();
    commit(&repo, base, "base");
    repo.git(&["switch", "-qc", "side"]);
    commit(&repo, incoming, "incoming\n\n#12 is the cause");
    repo.git(&["switch", "-q", "-"]);
    commit(&repo, current, "current");
    repo
}

const BASE: &str =
    "def a():\n    return 1\n\n\ndef keep():\n    pass\n\n\ndef z():\n    return 1\n";

fn two_conflicts() -> Scratch {
    let [current, incoming] = ["2", "3"].map(|number| BASE.replace('1', number));
    forked(
        &[("f.py", Some(BASE.as_bytes()))],
        &[("f.py", Some(current.as_bytes()))],
        &[("f.py", Some(incoming.as_bytes()))],
    )
}

#[test]
fn each_side_of_a_conflict_in_a_huge_line_shows_its_own_text() {
    let [base, current, incoming] =
        ["old", "ours", "theirs"].map(|word| format!("v = {word};{}\n", " f(x);".repeat(50_000)));
    let repo = forked(
        &[("bundle.js", Some(base.as_bytes()))],
        &[("bundle.js", Some(current.as_bytes()))],
        &[("bundle.js", Some(incoming.as_bytes()))],
    );
    repo.git_stops(&["merge", "side"]);
    let listing = repo.text("git_list_conflicts", json!({}));
    assert!(listing.contains("v = ours;") && listing.contains("v = theirs;"));
}

/// On `side`, whose two commits each conflict with the commit that is given.
fn two_commits_to_rebase() -> (Scratch, String) {
    let repo = two_conflicts();
    let onto = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["switch", "-q", "side"]);
    commit(
        &repo,
        &[("f.py", Some(BASE.replace('1', "4").as_bytes()))],
        "second",
    );
    (repo, onto)
}

pub(super) fn conflicts(repo: &Scratch) -> Vec<Value> {
    repo.json("git_list_conflicts", json!({}))["conflicts"]
        .as_array()
        .unwrap()
        .clone()
}

pub(super) fn take(path: &str, side: &str) -> Value {
    json!({"resolutions": [{"path": path, "take": side}]})
}

#[test]
fn a_merge_is_settled_in_two_calls_in_any_style() {
    for style in ["merge", "diff3", "zdiff3"] {
        let repo = two_conflicts();
        repo.git_stops(&[
            "-c",
            &format!("merge.conflictStyle={style}"),
            "merge",
            "side",
        ]);
        let [first, last] = &conflicts(&repo)[..] else {
            panic!("{style}")
        };
        let sides =
            ["symbol", "base", "current", "incoming"].map(|field| last[field].as_str().unwrap());
        assert_eq!(
            sides,
            ["z", "    return 1\n", "    return 2\n", "    return 3\n"]
        );
        let resolutions = json!([{"id": first["id"], "take": "incoming"}, {"id": last["id"], "text": "    return 5"}]);
        assert_eq!(
            repo.json(
                "git_resolve",
                json!({"resolutions": resolutions, "then": "continue"})
            )["remaining"],
            0
        );
        assert_eq!(
            repo.git(&["show", "HEAD:f.py"]),
            BASE.replacen('1', "3", 1).replace('1', "5")
        );
        assert_eq!(
            repo.git(&["log", "-1", "--format=%P"]).split(' ').count(),
            2
        );
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        repo.call("git_undo", json!({}));
        assert_eq!(repo.sha("MERGE_HEAD"), repo.sha("side"));
        repo.call("git_undo", json!({}));
        assert_eq!(conflicts(&repo).len(), 2);
    }
}

#[test]
fn settling_one_keeps_the_other_and_undo_restores_both() {
    let repo = two_conflicts();
    repo.git_stops(&["merge", "side"]);
    repo.write("f.py", repo.read("f.py").replace("pass", "edited()"));
    let (before, stages, listed) = (
        repo.read("f.py"),
        repo.git(&["ls-files", "-s"]),
        conflicts(&repo),
    );
    let first = json!([{"id": listed[0]["id"], "take": "current"}]);
    assert_eq!(
        repo.error(
            "git_resolve",
            json!({"resolutions": first, "then": "continue"})
        )
        .kind(),
        morsel::ErrorKind::Conflict
    );
    assert_eq!(repo.read("f.py"), before);
    assert_eq!(
        repo.json("git_resolve", json!({"resolutions": first}))["conflicts"][0]["id"],
        listed[1]["id"]
    );
    assert_eq!(
        repo.error("git_resolve", json!({"resolutions": first}))
            .kind(),
        morsel::ErrorKind::Stale
    );
    assert_eq!(
        repo.error("git_resolve", take("f.py", "worktree")).kind(),
        morsel::ErrorKind::Conflict
    );
    repo.call("git_resolve", take("f.py", "current"));
    assert_eq!(
        repo.git(&["show", ":f.py"]),
        BASE.replace('1', "2").replace("pass", "edited()")
    );
    repo.call("git_undo", json!({}));
    repo.call("git_undo", json!({}));
    assert_eq!(
        (repo.read("f.py"), repo.git(&["ls-files", "-s"])),
        (before, stages)
    );
}

#[test]
fn a_resolution_is_not_undone_once_the_merge_is_over() {
    let repo = two_conflicts();
    repo.git_stops(&["merge", "side"]);
    repo.call("git_resolve", take("f.py", "current"));
    repo.git(&["merge", "--abort"]);
    assert_eq!(
        repo.error("git_undo", json!({})).kind(),
        morsel::ErrorKind::Conflict
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_rebase_stops_at_the_next_conflict_and_keeps_messages() {
    let (repo, onto) = two_commits_to_rebase();
    let messages = repo.git(&["log", "-2", "--format=%an%B"]);
    repo.git_stops(&["rebase", onto.trim()]);
    assert_eq!(
        repo.json("git_list_conflicts", json!({}))["in_progress"],
        "rebase, 1 of 2"
    );
    assert_snapshot!(repo.shown("git_status", json!({})), @"
    Detached HEAD at [sha1], even with main
    rebase in progress
    conflicted:
       f.py (both modified)
    Stopped at [sha2] (rebase, 1 of 2).
    ");
    let go_on = |side: &str| {
        repo.json(
            "git_resolve",
            json!({"resolutions": [{"path": ".", "take": side}], "then": "continue"}),
        )
    };
    let reply = go_on("both");
    assert_eq!(
        (&reply["in_progress"], &reply["incoming"]["subject"]),
        (&json!("rebase, 2 of 2"), &json!("second"))
    );
    assert_eq!(go_on("incoming")["in_progress"], Value::Null);
    assert_eq!(repo.git(&["log", "-2", "--format=%an%B"]), messages);
}

#[test]
fn an_abort_journals_the_edits_that_it_destroys() {
    let repo = two_conflicts();
    repo.git_stops(&["cherry-pick", "side"]);
    repo.write("f.py", "an hour of work\n");
    assert_eq!(
        repo.json("git_list_conflicts", json!({}))["ready"],
        json!(["f.py"])
    );
    repo.call("git_resolve", json!({"then": "abort"}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.call("git_undo", json!({}));
    assert_eq!(repo.read("f.py"), "an hour of work\n");
}

#[test]
fn a_stash_pop_says_that_the_stash_stays() {
    let repo = Scratch::with(&[("f", "1\n")]);
    repo.write("f", "2\n");
    repo.git(&["stash"]);
    commit(&repo, &[("f", Some(b"3\n"))], "three");
    repo.git_stops(&["stash", "pop"]);
    assert_snapshot!(repo.shown("git_resolve", take("f", "incoming")), @"
    Resolved 1 conflict in 1 file (operation 1).
    stash pop: 0 conflicts
    stash@{0} is still there; `git stash drop` removes it.
    ");
    assert_eq!(repo.read("f"), "2\n");
}

#[test]
fn conflicts_without_markers_take_a_whole_side() {
    let long = crate::support::numbered(20);
    for (side, commit) in [("current", "HEAD"), ("incoming", "side")] {
        let repo = forked(
            &[
                ("gone", Some(b"1\n")),
                ("image", Some(b"\x001")),
                ("old", Some(long.as_bytes())),
                ("a.lock", Some(b"1\n")),
                (".env", Some(b"1\n")),
            ],
            &[
                ("gone", None),
                ("image", Some(b"\x002")),
                ("old", None),
                ("one", Some(long.as_bytes())),
                ("both", Some(b"2\n")),
                ("a.lock", Some(b"2\n")),
                (".env", Some(b"secret\n")),
            ],
            &[
                ("gone", Some(b"3\n")),
                ("image", Some(b"\x003")),
                ("old", None),
                ("two", Some(long.as_bytes())),
                ("both", Some(b"3\n")),
                ("a.lock", Some(b"3\n")),
                (".env", Some(b"3\n")),
            ],
        );
        repo.git_stops(&["merge", "side"]);
        let listed = conflicts(&repo);
        let kinds: Vec<_> = listed
            .iter()
            .map(|each| each["kind"].as_str().unwrap())
            .collect();
        assert_eq!(
            kinds,
            ["text", "text", "added", "deleted", "binary", "rename"]
        );
        assert!(
            listed[..2].iter().all(|each| each.get("current").is_none()),
            "{listed:?}"
        );
        let before = repo.git(&["ls-files", "-s"]);
        repo.call("git_resolve", take(".", side));
        assert_eq!(
            repo.git(&["write-tree"]),
            repo.git(&["rev-parse", &format!("{commit}^{{tree}}")])
        );
        assert_eq!(repo.git(&["ls-files", "-mo"]), "");
        repo.call("git_undo", json!({}));
        assert_eq!(repo.git(&["ls-files", "-s"]), before);
    }
}

#[test]
fn random_merges_end_as_gits_own_choice_of_a_side() {
    let mut conflicted = 0;
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let mut version = |mark: &str, share: u8| -> String {
            (0..30)
                .map(|line| match random.u8(..30) {
                    0 if share > 0 => String::new(),
                    draw if draw < share => format!("{mark} {line}\n"),
                    _ => format!("line {line}\n"),
                })
                .collect()
        };
        let [base, current, incoming] = [
            version("", 0),
            version("current", 7),
            version("incoming", 7),
        ];
        let repo = forked(
            &[("f", Some(base.as_bytes()))],
            &[("f", Some(current.as_bytes()))],
            &[("f", Some(incoming.as_bytes()))],
        );
        repo.git(&[
            "config",
            "core.autocrlf",
            if random.bool() { "true" } else { "false" },
        ]);
        let (side, option) = [("current", "-Xours"), ("incoming", "-Xtheirs")][random.usize(..2)];
        repo.git(&["merge", "--no-commit", option, "side"]);
        let wanted = (repo.git(&["write-tree"]), repo.read("f"));
        repo.git(&["merge", "--abort"]);
        if repo
            .command("git")
            .args(["merge", "--no-commit", "side"])
            .output()
            .unwrap()
            .status
            .success()
        {
            continue;
        }
        conflicted += 1;
        let before = (repo.git(&["ls-files", "-s"]), repo.read("f"));
        for conflict in conflicts(&repo) {
            repo.call(
                "git_resolve",
                json!({"resolutions": [{"id": conflict["id"], "take": side}]}),
            );
        }
        assert_eq!(repo.git(&["write-tree"]), wanted.0, "seed {seed}");
        assert_eq!(
            repo.read("f").replace('\r', ""),
            wanted.1.replace('\r', ""),
            "seed {seed}"
        );
        assert_eq!(
            repo.read("f").matches('\n').count() * usize::from(before.1.contains('\r')),
            repo.read("f").matches('\r').count()
        );
        while repo.toolbox().call("git_undo", json!({})).is_ok() {}
        assert_eq!(
            (repo.git(&["ls-files", "-s"]), repo.read("f")),
            before,
            "seed {seed}"
        );
    }
    assert!(conflicted > 0);
}

#[test]
fn markers_are_not_committed_by_mistake() {
    let repo = two_conflicts();
    repo.git_stops(&["merge", "side"]);
    repo.git(&["add", "f.py"]);
    assert_eq!(
        repo.error("git_commit", json!({})).kind(),
        morsel::ErrorKind::Conflict
    );
    assert_eq!(
        repo.json("git_commit", json!({"accept": true}))["warnings"][0],
        "The commit adds conflict markers to f.py."
    );
}

#[test]
fn undoing_a_skip_does_not_write_over_the_next_conflict() {
    let (repo, onto) = two_commits_to_rebase();
    repo.git_stops(&["rebase", onto.trim()]);
    assert_eq!(
        repo.json("git_resolve", json!({"then": "skip"}))["remaining"],
        2
    );
    let next = repo.read("f.py");
    assert_eq!(
        repo.error("git_undo", json!({})).kind(),
        morsel::ErrorKind::Conflict
    );
    assert_eq!(repo.read("f.py"), next);
}

#[test]
fn each_side_names_the_commit_that_changed_those_lines() {
    let repo = two_conflicts();
    commit(
        &repo,
        &[(
            "f.py",
            Some(BASE.replacen('1', "2", 1).replace('1', "7").as_bytes()),
        )],
        "only z",
    );
    repo.git_stops(&["merge", "side"]);
    let subjects: Vec<_> = conflicts(&repo)
        .iter()
        .map(|each| {
            [&each["current_commit"], &each["incoming_commit"]]
                .map(|commit| commit["subject"].clone())
        })
        .collect();
    assert_eq!(subjects, [["current", "incoming"], ["only z", "incoming"]]);
}

#[test]
fn staging_takes_a_conflicted_file_once_its_markers_are_gone() {
    let repo = two_conflicts();
    repo.git_stops(&["merge", "side"]);
    repo.write("other", "new\n");
    assert_snapshot!(repo.stable(&repo.refused("git_stage_patch", json!({"paths": "."}), "conflict")), @"
    error (conflict): f.py still has a conflict marker, on line 2.
    hint: Edit the markers away, or take a side.
    ");
    repo.write("f.py", "settled\n");
    let before = repo.state();
    repo.call("git_stage_patch", json!({"paths": "."}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "M  f.py\nA  other\n");
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
    repo.call("git_stage_patch", json!({"paths": "f.py"}));
    assert_eq!(repo.staged("f.py"), "settled\n");
}

#[test]
fn a_file_takes_the_place_of_a_folder_and_back() {
    for (side, commit) in [("current", "HEAD"), ("incoming", "side")] {
        let repo = forked(
            &[("a", Some(b"1\n"))],
            &[("d/one", Some(b"1\n")), ("d/two", Some(b"2\n"))],
            &[("d", Some(b"file\n"))],
        );
        repo.git_stops(&["merge", "side"]);
        let before = repo.state();
        repo.call("git_resolve", take(".", side));
        assert_eq!(
            repo.git(&["write-tree"]).trim(),
            repo.sha(&format!("{commit}^{{tree}}"))
        );
        assert_eq!(repo.git(&["ls-files", "-mo"]), "");
        repo.call("git_undo", json!({}));
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn both_warns_where_it_keeps_a_line_beside_its_edit() {
    let repo = forked(
        &[
            ("edits", Some(b"top\none\ntwo\n")),
            ("additions", Some(b"top\n")),
        ],
        &[
            ("edits", Some(b"top\nONE\ntwo\n")),
            ("additions", Some(b"top\none\n")),
        ],
        &[
            ("edits", Some(b"top\none\nTWO\n")),
            ("additions", Some(b"top\ntwo\n")),
        ],
    );
    repo.git_stops(&["merge", "side"]);
    let both = json!({"resolutions": [{"path": ".", "take": "both"}]});
    assert_snapshot!(repo.shown("git_resolve", both), @"
    Resolved 2 conflicts in 2 files (operation 1).
    warning: `both` wrote two whole sides at edits:2, so a line that one side left alone is there twice, or beside the other's edit of it. Check that place: only `text` combines two edits.
    merge: 0 conflicts
    ");
}
