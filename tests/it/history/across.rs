//! `git_commit` with `branch`, and `git_discard` with `revision`.

use insta::assert_snapshot;
use serde_json::json;

use super::stack;
use crate::staging::edited;
use crate::staging::with_edits;

#[test]
fn a_new_branch_gets_the_commit_and_the_edits_stay() {
    let repo = stack(&[2]);
    repo.write("f", with_edits(&[2, 12, 22]));
    repo.hook(
        "pre-commit",
        "git branch --show-current > .git/seen; git diff --cached --stat >> .git/seen",
    );
    let (ids, before) = (repo.ids(), repo.state());
    repo.call(
        "git_commit",
        json!({"ids": [ids[0]], "message": "Aside", "branch": "fix"}),
    );
    assert_eq!(
        (repo.sha("fix^"), repo.at("fix", "f"), repo.ids()),
        (repo.sha("topic"), with_edits(&[2, 12]), ids)
    );
    assert!(repo.read(".git/seen").starts_with("fix\n f | 2 +-"));
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
    repo.hook("pre-commit", "exit 1");
    repo.refused(
        "git_commit",
        json!({"paths": "f", "message": "m", "branch": "fix"}),
        "hook_failed",
    );
    repo.refused(
        "git_commit",
        json!({"paths": "f", "message": "m", "branch": "-f"}),
        "invalid_argument",
    );
}

#[test]
fn an_existing_branch_gets_just_the_selection_or_a_conflict() {
    let mut repo = stack(&[2]);
    repo.write("f", with_edits(&[2, 12]).replace("edit 2\n", "again\n"));
    let ids = repo.ids();
    assert_snapshot!(repo.stable(&repo.refused(
            "git_commit",
            json!({"ids": [ids[0]], "message": "m", "branch": "main"}),
            "conflict"
        )), @"
    error (conflict): The selection conflicts with main ([sha1]) in f.
    hint: Commit it here, or on a new branch.
    ");
    repo.call(
        "git_commit",
        json!({"ids": [ids[1]], "message": "m", "branch": "main"}),
    );
    assert_eq!(repo.at("main", "f"), with_edits(&[12]));
    repo.git(&["worktree", "add", "-q", "../linked", "main"]);
    assert_snapshot!(repo.stable(&repo.refused(
            "git_commit",
            json!({"paths": "f", "message": "m", "branch": "main"}),
            "conflict"
        )), @r#"
    error (conflict): main is checked out in "[home]/linked".
    hint: Work on it there, or switch that work tree to another branch.
    "#);
    repo.options.toolsets.pop();
    repo.refused(
        "git_commit",
        json!({"paths": "f", "message": "m", "branch": "new"}),
        "denied",
    );
}

#[test]
fn a_commits_patch_is_reverted_in_the_work_tree_only() {
    let repo = stack(&[12, 22]);
    repo.write(
        "f",
        format!("uncommitted\n{}", repo.read("f")).replace("edit 22", "again"),
    );
    let (ids, before) = (repo.ids_of(json!({"revision": "HEAD~"})), repo.state());
    repo.refused(
        "git_discard",
        json!({"revision": "HEAD", "paths": "f"}),
        "conflict",
    );
    repo.call("git_discard", json!({"revision": "HEAD~", "ids": ids}));
    assert_eq!(
        repo.read("f"),
        format!(
            "uncommitted\n{}",
            with_edits(&[]).replace("line 22", "again")
        )
    );
    assert_eq!(repo.staged("f"), with_edits(&[12, 22]));
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before);
}

#[test]
fn reverting_takes_away_a_file_and_a_rename() {
    let repo = stack(&[]);
    repo.git(&["mv", "f", "g"]);
    repo.write("added", "new\n");
    repo.commit("Move and add");
    repo.call("git_discard", json!({"revision": "HEAD", "paths": "."}));
    assert_eq!(
        (repo.git(&["status", "--porcelain"]), repo.read("f")),
        (" D added\n D g\n?? f\n".to_owned(), with_edits(&[]))
    );
}

#[test]
fn a_revert_leaves_a_file_whose_edits_git_overlooks() {
    let repo = stack(&[2]);
    repo.git(&["update-index", "--assume-unchanged", "f"]);
    repo.edit("f", "line 22", "local");
    assert_snapshot!(repo.stable(&repo.refused(
            "git_discard",
            json!({"revision": "HEAD", "paths": "f"}),
            "conflict"
        )), @"
    error (conflict): f is marked assume-unchanged.
    hint: Settle that with git first, or leave the file out.
    ");
}

#[test]
fn a_dry_run_on_another_branch_fails_as_the_call_would() {
    let repo = stack(&[2]);
    repo.edit("f", "edit 2", "again");
    let on =
        |branch: &str| json!({"paths": "f", "message": "m", "branch": branch, "dry_run": true});
    repo.refused("git_commit", on("main"), "conflict");
    assert_snapshot!(repo.stable(&repo.text("git_commit", on("fresh"))), @"
    Dry run: would commit 1 patch on the new branch fresh.
    (new) m (f)
    f:
    @@ -1,4 +1,4 @@
     line 1
    -edit 2
    +again
     line 3
     line 4
    ");
}

#[test]
fn a_branch_that_is_published_or_being_rebased_is_left_alone() {
    let repo = stack(&[2]);
    repo.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    repo.write("new", "new\n");
    repo.refused(
        "git_commit",
        json!({"paths": "new", "message": "m", "branch": "origin/main"}),
        "invalid_argument",
    );
    repo.refused(
        "git_commit",
        json!({"paths": "new", "amend": true, "branch": "main"}),
        "denied",
    );
    repo.git(&[
        "-c",
        "sequence.editor=echo break >",
        "rebase",
        "-qi",
        "main",
    ]);
    let text = repo.refused(
        "git_commit",
        json!({"paths": "new", "message": "m", "branch": "topic"}),
        "conflict",
    );
    assert_snapshot!(repo.stable(&text), @"
    error (conflict): topic is being rebased.
    hint: Finish or abort that first.
    ");
    repo.call(
        "git_commit",
        json!({"paths": "new", "amend": true, "branch": "main", "force": true}),
    );
    assert_eq!(repo.at("main", "new"), "new\n");
}

#[test]
fn another_branch_gets_the_identity_of_this_repository() {
    let mut repo = stack(&[]);
    repo.options
        .git_env
        .retain(|(name, _)| name != "GIT_AUTHOR_EMAIL");
    repo.write("../work", "[user]\nemail = work@example.com\n");
    let include = format!(
        "[includeIf \"gitdir:{}/.git\"]\npath = work\n",
        repo.root.display()
    );
    repo.write(
        "../.gitconfig",
        format!("[user]\nemail = home@example.com\n{include}"),
    );
    repo.write("new", "new\n");
    repo.call(
        "git_commit",
        json!({"paths": "new", "message": "m", "branch": "aside"}),
    );
    assert_eq!(
        repo.git(&["log", "-1", "--format=%ae", "aside"]),
        "work@example.com\n"
    );
}

#[test]
fn a_deleted_line_comes_back_once_and_only_where_its_place_still_is() {
    let repo = stack(&[]);
    repo.write("f", repo.read("f").replace("line 12\n", ""));
    let revert = json!({"revision": repo.commit("Remove one"), "paths": "f"});
    repo.call("git_discard", revert.clone());
    repo.refused("git_discard", revert.clone(), "conflict");

    repo.write(
        "f",
        with_edits(&[]).replace("line 11\nline 12\nline 13\n", ""),
    );
    repo.commit("Remove its neighbours");
    repo.refused("git_discard", revert, "conflict");
    repo.refused("git_rewrite", json!({"drop": "HEAD~"}), "conflict");
}

#[test]
fn a_deleted_line_does_not_come_back_among_strangers() {
    for (deleted, neighbours) in [(30, &[29][..]), (1, &[2]), (12, &[11, 13]), (12, &[13, 11])] {
        let repo = stack(&[]);
        let remove = |line: &usize| {
            repo.write(
                "f",
                &format!("\n{}", repo.read("f")).replace(&format!("\nline {line}\n"), "\n")[1..],
            );
            repo.commit("Remove")
        };
        let first = remove(&deleted);
        neighbours.iter().for_each(|line| _ = remove(line));
        repo.refused(
            "git_discard",
            json!({"revision": first, "paths": "f"}),
            "conflict",
        );
        repo.refused("git_rewrite", json!({"drop": first}), "conflict");
    }
}

#[test]
fn a_file_does_not_take_the_place_of_a_folder_that_was_not_selected() {
    let repo = stack(&[]);
    repo.write("d/x", "x\n");
    repo.commit("Folder");
    std::fs::remove_dir_all(repo.root.join("d")).unwrap();
    repo.write("d", "file\n");
    repo.refused(
        "git_commit",
        json!({"ids": [repo.ids()[0]], "message": "m", "branch": "aside"}),
        "conflict",
    );
}

#[test]
fn a_reverted_rename_gets_the_bytes_of_its_old_name() {
    let repo = stack(&[]);
    repo.write(".git/info/attributes", "*.bat eol=crlf\n");
    std::fs::remove_file(repo.root.join("f")).unwrap();
    repo.write("f.bat", with_edits(&[]).replace('\n', "\r\n"));
    repo.call(
        "git_discard",
        json!({"revision": repo.commit("Rename"), "paths": "."}),
    );
    assert_eq!(repo.read("f"), with_edits(&[]));
}

#[test]
fn a_selected_file_that_the_merge_leaves_alone_is_named() {
    let repo = stack(&[2]);
    repo.edit("f", "edit 2", "line 2");
    repo.write("new", "new\n");
    let reply = repo.json(
        "git_commit",
        json!({"paths": ".", "message": "m", "branch": "main"}),
    );
    assert_eq!(reply["commits"][0]["files"], json!(["new"]));
    assert!(
        reply["warnings"][0]
            .as_str()
            .unwrap()
            .ends_with("does not change f.")
    );
}

#[test]
fn an_alias_of_the_present_branch_is_that_branch() {
    let repo = stack(&[]);
    repo.git(&["symbolic-ref", "refs/heads/alias", "refs/heads/topic"]);
    repo.edit("f", "line 2", "edited");
    repo.call(
        "git_commit",
        json!({"paths": "f", "message": "m", "branch": "alias"}),
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn switch_ends_on_a_new_branch_with_the_rest_still_pending() {
    for detached in [false, true] {
        let repo = edited(&[2, 12]);
        if detached {
            repo.git(&["switch", "-q", "--detach"]);
        }
        let (ids, before) = (repo.ids(), (repo.state(), repo.read(".git/HEAD")));
        repo.call(
            "git_commit",
            json!({"ids": ids[0], "message": "m", "branch": "fix", "switch": true}),
        );
        assert_eq!(repo.git(&["status", "--porcelain", "-b"]), "## fix\n M f\n");
        assert_eq!(
            (repo.ids(), repo.at("HEAD", "f"), repo.at("main", "f")),
            (ids[1..].to_vec(), with_edits(&[2]), with_edits(&[]))
        );
        repo.call("git_undo", json!({}));
        assert_eq!((repo.state(), repo.read(".git/HEAD")), before);
        repo.call("git_undo", json!({"operation": 2}));
        assert_eq!(repo.git(&["status", "--porcelain", "-b"]), "## fix\n M f\n");
    }
}

#[test]
fn switch_carries_the_rest_to_a_branch_that_is_elsewhere() {
    let repo = stack(&[2]);
    repo.write("f", with_edits(&[2, 3, 12]));
    let call =
        |ids: Vec<String>| json!({"ids": ids[1], "message": "m", "branch": "main", "switch": true});
    assert_snapshot!(repo.stable(&repo.refused("git_commit", call(repo.ids()), "conflict")), @"
    error (conflict): Uncommitted work in f conflicts with main.
    hint: Leave out `switch`, or commit that work first.
    ");
    repo.write("f", with_edits(&[2, 12, 22]));
    let before = repo.state();
    repo.call("git_commit", call(repo.ids()));
    assert_eq!(
        repo.git(&["status", "--porcelain", "-b"]),
        "## main\n M f\n"
    );
    assert_eq!(
        [repo.at("HEAD", "f"), repo.read("f")],
        [&[22][..], &[12, 22]].map(with_edits)
    );
    repo.call("git_undo", json!({}));
    assert_eq!(
        (repo.state(), repo.git(&["branch", "--show-current"])),
        (before, "topic\n".into())
    );
}
