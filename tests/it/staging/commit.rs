//! `git_commit`.
#![cfg(unix)]

use insta::assert_snapshot;
use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;

#[test]
fn a_selection_is_committed_alone_and_the_rest_stays_staged() {
    let repo = edited(&[2]);
    repo.write("other", "staged\n");
    repo.git(&["add", "-A"]);
    repo.write("f", with_edits(&[2, 12, 22]));
    let ids = repo.ids();
    let reply = repo.json(
        "git_commit",
        json!({"ids": [ids[0]], "message": "Twelve\n\n# 12 is meant"}),
    );
    assert_eq!(
        (&reply["commits"][0]["sha"], &reply["commits"][0]["subject"]),
        (&json!(repo.sha("HEAD")), &json!("Twelve"))
    );
    assert_eq!(repo.git(&["log", "-1", "--format=%b"]), "# 12 is meant\n\n");
    assert_eq!(
        (repo.at("HEAD", "f"), repo.staged("f")),
        (with_edits(&[12]), with_edits(&[2, 12]))
    );
    assert_eq!(
        (repo.git(&["status", "--porcelain"]), repo.ids()),
        ("MM f\nA  other\n".to_owned(), ids[1..].to_vec())
    );
}

#[test]
fn a_change_that_builds_on_a_staged_one_needs_it_too() {
    let repo = edited(&[2]);
    repo.git(&["add", "f"]);
    repo.edit("f", "edit 2", "again");
    repo.refused(
        "git_commit",
        json!({"ids": repo.ids(), "message": "m"}),
        "conflict",
    );
    repo.call("git_commit", json!({"paths": "f", "message": "m"}));
    assert_eq!(repo.at("HEAD", "f"), repo.read("f"));
}

#[test]
fn a_plan_refers_to_one_listing() {
    let repo = edited(&[2, 3, 12, 22]);
    let ids = repo.ids();
    let entry = |message: &str, id: String| json!({"message": message, "ids": [id]});
    repo.refused(
        "git_commit",
        json!({"commits": [entry("a", ids[1].clone()), entry("b", ids[1].clone())]}),
        "invalid_argument",
    );
    let plan = [
        entry("three", format!("{}:1,3", ids[0])),
        entry("last", ids[2].clone()),
        entry("two", format!("{}:0,2", ids[0])),
        json!({"message": "rest", "paths": "."}),
    ];
    repo.call("git_commit", json!({"commits": plan}));
    assert_eq!(repo.subjects(), ["base", "three", "last", "two", "rest"]);
    assert_eq!(
        ["HEAD~3", "HEAD~2", "HEAD~1"].map(|commit| repo.at(commit, "f")),
        [&[3][..], &[3, 22], &[2, 3, 22]].map(with_edits)
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_refused_third_commit_leaves_no_first_and_second() {
    let repo = edited(&[2, 12, 22]);
    repo.hook(
        "commit-msg",
        r#"! grep -q 2 "$1" || { echo 'no twos' >&2; exit 3; }"#,
    );
    let plan: Vec<_> = repo
        .ids()
        .iter()
        .enumerate()
        .map(|(n, id)| json!({"message": format!("commit {n}"), "ids": [id]}))
        .collect();
    assert_snapshot!(repo.stable(&repo.refused("git_commit", json!({"commits": plan}), "hook_failed")), @"
    error (hook_failed): The commit-msg hook refused.
    no twos
    hint: Mend what it names, then call again.
    ");
    repo.refused("git_undo", json!({}), "not_found");
}

#[test]
fn with_no_selection_it_takes_what_is_staged_and_names_it() {
    let repo = edited(&[2]);
    repo.refused("git_commit", json!({"message": "m"}), "invalid_argument");
    ["a", "b", "c", "d"]
        .iter()
        .for_each(|path| repo.write(path, path));
    repo.git(&["add", "a", "b", "c", "d"]);
    repo.refused("git_commit", json!({}), "invalid_argument");
    assert_snapshot!(repo.shown("git_commit", json!({"message": "m"})), @"
    Committed 4 patches (operation 1).
    [sha1] m (a, b, c, d)
    ");
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f\n");
}

#[test]
fn amending_keeps_the_author_and_the_message() {
    let repo = edited(&[2]);
    repo.git(&[
        "commit",
        "-qam",
        "Two",
        "--author=Other <other@example.com>",
        "--date=2001-02-03T04:05:06Z",
    ]);
    repo.write("f", with_edits(&[2, 12, 22]));
    repo.call("git_commit", json!({"ids": [repo.ids()[0]], "amend": true}));
    assert_eq!(
        (
            repo.git(&["log", "-1", "--format=%an %at %s"]),
            repo.at("HEAD", "f")
        ),
        ("Other 981173106 Two\n".to_owned(), with_edits(&[2, 12]))
    );
    repo.call("git_commit", json!({"amend": true, "message": "Reworded"}));
    assert_eq!(repo.subjects(), ["base", "Reworded"]);
}

#[test]
fn hooks_see_the_selection_and_what_they_add_is_reported() {
    let repo = edited(&[2, 12]);
    repo.write("g", "new\n");
    repo.hook(
        "pre-commit",
        "git diff --cached --name-only >> .git/seen; git diff --cached --name-only >> log; git add log",
    );
    let ids = repo.ids();
    let reply = repo.json(
        "git_commit",
        json!({"commits": [{"message": "a", "ids": [ids[0]]}, {"message": "b", "paths": "g"}]}),
    );
    assert_eq!(
        (repo.read(".git/seen"), repo.at("HEAD", "log")),
        ("f\ng\n".to_owned(), "f\ng\n".to_owned())
    );
    assert!(
        reply["warnings"][0].as_str().unwrap().ends_with(": log."),
        "{reply}"
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f\n");
}

#[test]
fn lines_that_a_hook_sweeps_in_are_not_reverted_by_the_index_or_the_next_commit() {
    let repo = edited(&[2, 12, 22]);
    repo.hook("pre-commit", "git add f");
    let ids = repo.ids();
    repo.call(
        "git_commit",
        json!({"commits": [{"message": "a", "ids": [ids[0]]}], "accept": true}),
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_hook_may_stage_its_own_changes_but_no_unselected_work() {
    let repo = edited(&[2, 12]);
    repo.write(".env", "KEY=secret\n");
    let first_patch = json!({"message": "m", "paths": "f", "matching": "edit 2"});
    repo.hook("pre-commit", "git add -A");
    assert_snapshot!(repo.refused("git_commit", first_patch.clone(), "conflict"), @r#"
    error (conflict): A hook staged uncommitted work that was not selected, in .env, f.
    hint: No commit was kept. Select that work too, or have the hook stage only its own changes. To let it in, this goes on: git_commit {"message":"m","paths":["f"],"matching":"edit 2","accept":true}
    "#);

    repo.hook(
        "pre-commit",
        "sed 's/ /  /' f >new && mv new f && git add f",
    );
    repo.error("git_commit", first_patch);
    assert_eq!(repo.subjects(), ["base"]);
    repo.hook("pre-commit", "echo formatted >>f && git add f");
    repo.call("git_commit", json!({"message": "m", "paths": "f"}));
    assert!(repo.at("HEAD", "f").ends_with("formatted\n"));
}

#[test]
fn a_selected_file_whose_changes_cancel_out_is_named() {
    let repo = Scratch::with(&[("a", "a\n"), ("b", "b\n")]);
    repo.git(&["rm", "-q", "--cached", "b"]);
    repo.write("a", "edited\n");
    assert_snapshot!(repo.shown("git_commit", json!({"paths": ["a", "b"], "message": "m"})), @"
    Committed 3 patches (operation 1).
    [sha1] m (a)
    warning: The staged and the unstaged changes cancel out in b, which the commit leaves as it was.
    ");
}

#[test]
fn short_markers_count_where_git_is_set_to_write_them() {
    let repo = Scratch::with(&[(".gitattributes", "short conflict-marker-size=4\n")]);
    for path in ["short", "prose"] {
        repo.write(path, "<<<< ours\none\n====\ntwo\n>>>> theirs\n");
    }
    repo.refused(
        "git_commit",
        json!({"paths": "short", "message": "m"}),
        "conflict",
    );
    repo.call("git_commit", json!({"paths": "prose", "message": "m"}));
}

#[test]
fn a_commit_that_lands_meanwhile_is_not_reverted() {
    let repo = edited(&[2]);
    repo.hook(
        "pre-commit",
        "git update-ref HEAD $(git commit-tree -p HEAD -m theirs HEAD^{tree})",
    );
    assert_eq!(
        repo.error("git_commit", json!({"paths": "f", "message": "ours"}))
            .kind()
            .as_str(),
        "conflict"
    );
    assert_eq!(repo.subjects(), ["base", "theirs"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f\n");
}

impl Scratch {
    /// Signs every commit with a stand-in for gpg.
    pub fn sign_commits(&self) {
        self.hook("gpg", r"cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\n\nx\n-----END PGP SIGNATURE-----\n'");
        self.git(&["config", "gpg.program", ".git/hooks/gpg"]);
        self.git(&["config", "commit.gpgsign", "true"]);
    }
}

#[test]
fn commits_are_signed_or_not_made() {
    let repo = edited(&[2, 12]);
    repo.sign_commits();
    repo.call(
        "git_commit",
        json!({"ids": [repo.ids()[0]], "message": "m"}),
    );
    assert!(repo.git(&["cat-file", "commit", "HEAD"]).contains("gpgsig"));
    repo.git(&["config", "gpg.program", "false"]);
    repo.refused("git_commit", json!({"paths": "f", "message": "m"}), "git");
}

#[test]
fn a_merge_is_concluded_whole_and_comes_back_on_undo() {
    let repo = edited(&[]);
    for (branch, line) in [("side", "theirs"), ("main", "ours")] {
        repo.git(&["checkout", "-qB", branch, "main"]);
        repo.edit("f", "line 2", line);
        repo.write(branch, "file\n");
        repo.commit(line);
    }
    repo.command("git")
        .args(["merge", "side"])
        .output()
        .unwrap();
    assert_snapshot!(repo.shown("git_list_patches", json!({})), @"0 unstaged patches. Not listed, for a merge conflict: f. 2 files are listed with `status` staged.");
    repo.refused("git_stage_patch", json!({"paths": "f"}), "conflict");
    repo.refused("git_commit", json!({"message": "m"}), "conflict");
    repo.write("f", with_edits(&[2]));
    repo.git(&["add", "f"]);
    repo.refused(
        "git_commit",
        json!({"paths": "f", "message": "m"}),
        "conflict",
    );
    repo.call("git_commit", json!({}));
    assert_eq!(
        (repo.sha("HEAD^2"), repo.git(&["log", "-1", "--format=%B"])),
        (repo.sha("side"), "Merge branch 'side'\n\n".to_owned())
    );
    repo.call("git_undo", json!({}));
    assert_eq!(repo.sha("MERGE_HEAD"), repo.sha("side"));
}

#[test]
fn a_file_that_goes_and_comes_back_makes_no_commit() {
    let repo = edited(&[]);
    repo.git(&["rm", "-q", "--cached", "f"]);
    assert_snapshot!(repo.stable(&repo.refused(
            "git_commit",
            json!({"paths": "f", "message": "m"}),
            "invalid_argument"
        )), @"
    error (invalid_argument): The staged and the unstaged changes selected for the commit cancel out.
    hint: Select one side by its IDs, or other patches.
    ");
}

#[test]
fn a_message_is_labelled_as_the_utf8_that_it_is() {
    let repo = edited(&[2]);
    repo.git(&["config", "i18n.commitEncoding", "ISO-8859-1"]);
    repo.call("git_commit", json!({"paths": "f", "message": "café"}));
    assert_eq!(
        repo.git(&["log", "-1", "--encoding=UTF-8", "--format=%s"]),
        "café\n"
    );
}

#[test]
fn an_amend_that_empties_the_commit_warns() {
    let repo = edited(&[2]);
    repo.commit("two");
    repo.edit("f", "edit 2", "line 2");
    assert_snapshot!(repo.shown("git_commit", json!({"paths": "f", "amend": true})), @"
    Amended with 1 patch (operation 1).
    [sha1] two (f)
    warning: The amended commit has no changes.
    ");
}

#[test]
fn a_binary_is_committed_under_the_name_that_it_had_before_a_staged_rename() {
    let repo = Scratch::with(&[("old", "\0a")]);
    repo.git(&["mv", "old", "new"]);
    repo.write("new", "\0b");
    repo.call("git_commit", json!({"ids": repo.ids(), "message": "m"}));
    assert_eq!([repo.at("HEAD", "old"), repo.staged("new")], ["\0b", "\0b"]);
}

#[test]
fn two_empty_files_are_no_rename() {
    let repo = Scratch::with(&[("x", "")]);
    repo.git(&["mv", "x", "y"]);
    repo.call("git_commit", json!({"paths": "y", "message": "m"}));
    assert_eq!(repo.git(&["ls-tree", "--name-only", "HEAD"]), "x\ny\n");
}

#[test]
fn a_commit_starts_no_collection_that_would_prune_what_stays_staged() {
    let repo = edited(&[2]);
    repo.write("staged", "only in the index\n");
    repo.git(&["add", "staged"]);
    for (name, value) in [
        ("gc.autoPackLimit", "1"),
        ("gc.pruneExpire", "now"),
        ("gc.autoDetach", "false"),
    ] {
        repo.git(&["config", name, value]);
    }
    let packs = "for n in 1 2 3; do echo $n | git hash-object -w --stdin | git pack-objects -q .git/objects/pack/pack; done";
    assert!(
        repo.command("sh")
            .args(["-c", packs])
            .output()
            .unwrap()
            .status
            .success()
    );
    repo.call("git_commit", json!({"paths": "f", "message": "m"}));
    assert_eq!(repo.staged("staged"), "only in the index\n");
}

#[test]
fn a_merge_with_an_autostash_is_left_to_git() {
    let repo = edited(&[]);
    repo.git(&["checkout", "-qb", "other"]);
    repo.write("new", "new\n");
    repo.commit("new");
    repo.git(&["checkout", "-q", "main"]);
    repo.edit("f", "line 2", "stashed");
    repo.git(&[
        "merge",
        "-q",
        "--autostash",
        "--no-ff",
        "--no-commit",
        "other",
    ]);
    assert_snapshot!(repo.stable(&repo.refused("git_commit", json!({}), "conflict")), @r#"
    error (conflict): The merge has an autostash, which its commit would apply to the work tree.
    hint: git_resolve {"then":"continue"} has git conclude it.
    "#);
}

#[test]
fn a_commit_takes_an_author_and_a_sign_off() {
    let repo = edited(&[2]);
    repo.refused(
        "git_commit",
        json!({"paths": "f", "message": "m", "author": "Author"}),
        "invalid_argument",
    );
    repo.call(
        "git_commit",
        json!({"paths": "f", "message": "m", "author": "-x <x@example.com>", "signoff": true}),
    );
    assert_eq!(
        repo.git(&["log", "-1", "--format=%an %ae %b"]).trim(),
        "-x x@example.com Signed-off-by: Committer <committer@example.com>"
    );
}

#[test]
fn a_plan_goes_through_states_in_between() {
    let repo = edited(&[2, 12, 22]);
    let ids = repo.ids();
    let text = |id: &str, text: &str| json!([{"id": id, "text": text}]);
    let late =
        json!([{"message": "a", "ids": ids[0]}, {"message": "b", "texts": text(&ids[0], "late")}]);
    repo.refused("git_commit", json!({"commits": late}), "invalid_argument");
    repo.call("git_commit", json!({"commits": [
        {"message": "a", "texts": text(&ids[0], "one\ntwo"), "ids": ids[1]},
        {"message": "b", "texts": [{"id": ids[0], "text": "three"}, {"id": ids[2], "text": ""}]},
        {"message": "c", "ids": ids[0]},
    ]}));
    assert_eq!(
        repo.at("HEAD~2", "f"),
        with_edits(&[12]).replace("line 2\n", "one\ntwo\n")
    );
    assert_eq!(
        repo.at("HEAD~", "f"),
        with_edits(&[12])
            .replace("line 2\n", "three\n")
            .replace("line 22\n", "")
    );
    assert_eq!(
        repo.at("HEAD", "f"),
        with_edits(&[2, 12]).replace("line 22\n", "")
    );
    assert_eq!(
        (repo.read("f"), repo.git(&["status", "--porcelain"])),
        (with_edits(&[2, 12, 22]), " M f\n".into())
    );
}

#[test]
fn amending_names_the_signature_and_the_note_that_stay_behind() {
    let repo = edited(&[2]);
    let signed = repo
        .git(&["cat-file", "commit", "HEAD"])
        .replacen("\n\n", "\ngpgsig x\n\n", 1);
    repo.write(".git/signed", signed);
    let signed = repo.git(&["hash-object", "-w", "-t", "commit", ".git/signed"]);
    repo.git(&["update-ref", "HEAD", signed.trim()]);
    repo.git(&["notes", "add", "-m", "tested"]);
    let text = repo.text("git_commit", json!({"amend": true, "paths": "f"}));
    assert_snapshot!(repo.stable(&text), @"
    Amended with 1 patch (operation 1).
    [sha1] base (f)
    warning: The new commits lack the note in refs/notes/commits of [sha2].
    warning: The new commits lack the signature of [sha2].
    ");
    assert!(!repo.git(&["cat-file", "commit", "HEAD"]).contains("gpgsig"));
    assert_eq!(repo.git(&["log", "-1", "--format=%N"]).trim(), "");
}
