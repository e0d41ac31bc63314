//! Line endings, filters, encodings and LFS, when the work tree follows a rebase.

use insta::assert_snapshot;
use serde_json::json;

use super::forked;
use crate::support::Scratch;

fn bytes(repo: &Scratch, path: &str) -> Vec<u8> {
    std::fs::read(repo.root.join(path)).unwrap()
}

#[test]
fn files_are_converted_by_the_attributes_that_the_target_adds() {
    let cases: [(&str, &[u8]); 3] = [
        ("filter=lfs -text", b"\0large\n"),
        ("eol=crlf", b"one\r\ntwo\r\n"),
        ("working-tree-encoding=UTF-16LE", b"o\0n\0e\0\n\0"),
    ];
    for (attributes, content) in cases {
        let repo = forked(&["f"]);
        repo.git(&["lfs", "install", "--local", "--skip-repo"]);
        repo.write(".gitattributes", "*.other -text\n");
        repo.commit("Attributes");
        repo.git(&["branch", "-f", "main"]);
        repo.commit_on("main", "main", || {
            repo.write(
                ".gitattributes",
                format!("*.other -text\n*.bin {attributes}\n"),
            );
            repo.write("a.bin", content);
        });
        repo.commit_edit("f", 5, "topic");
        repo.run_undoably(&["rebase", "main"]);
        assert_eq!(bytes(&repo, "a.bin"), content, "{attributes}");
        repo.git(&["add", "--renormalize", "."]);
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn the_branchs_own_files_and_the_edited_ones_are_converted_too() {
    let repo = forked(&["f"]);
    repo.commit_on("main", "main", || {
        repo.write(".gitattributes", "*.txt eol=crlf\n")
    });
    repo.write("own.txt", "own\n");
    repo.commit("topic");
    repo.write("edited.txt", "staged\n");
    repo.git(&["add", "edited.txt"]);
    repo.run_undoably(&["rebase", "main"]);
    assert_eq!(
        [repo.read("own.txt"), repo.read("edited.txt")],
        ["own\r\n", "staged\r\n"]
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "A  edited.txt\n");
}

#[test]
fn a_filter_runs_in_the_work_tree_and_its_failure_changes_nothing() {
    let repo = forked(&["f"]);
    repo.commit_on("main", "main", || {
        repo.write(".gitattributes", "*.txt filter=shout\n");
        repo.write("a.txt", "quiet\n");
    });
    repo.git(&["config", "filter.shout.smudge", "sh .git/shout.sh"]);
    repo.git(&["config", "filter.shout.clean", "tr A-Z a-z"]);
    let error = repo.refused("git_rewrite", json!({"onto": "main"}), "git");
    assert!(error.contains("shout.sh"), "{error}");
    repo.write(".git/shout.sh", "tr a-z A-Z\n");
    repo.run(&["rebase", "main"]);
    assert_eq!(repo.read("a.txt"), "QUIET\n");
}

#[test]
fn uncommitted_lines_that_a_clean_filter_hides_are_not_merged_away() {
    let repo = forked(&["f"]);
    repo.write(".git/info/attributes", "f filter=strip\n");
    repo.git(&["config", "filter.strip.clean", "grep -v output"]);
    repo.main_edits("f", 1, "main");
    repo.edit("f", "line 20", "edited\noutput of an hour's work");
    assert_snapshot!(repo.run_refused(&["rebase", "main"]), @"
    error (conflict): f has uncommitted lines that its clean filter takes out, so a merge would lose them.
    hint: Nothing was changed. Commit that file first, or copy it elsewhere and discard its changes.
    ");
}

#[test]
fn a_file_that_git_overlooks_is_refused_for_that_reason() {
    let repo = forked(&["f"]);
    repo.main_edits("f", 1, "main");
    repo.git(&["update-index", "--skip-worktree", "f"]);
    repo.edit("f", "line 20", "local");
    assert_snapshot!(repo.run_refused(&["rebase", "main"]), @"
    error (conflict): That would change f, which is marked skip-worktree, or is outside the sparse checkout, and so may have edits that git overlooks.
    hint: Nothing was changed. Lift the mark with `git update-index --no-skip-worktree` or `--no-assume-unchanged`, and call again: its edits are then carried along.
    ");
    repo.git(&["update-index", "--no-skip-worktree", "f"]);
    repo.run(&["rebase", "main"]);
    assert!(repo.read("f").starts_with("main\n") && repo.read("f").contains("local"));
}

#[test]
fn an_uncommitted_attribute_counts_for_a_merge_as_it_does_in_git() {
    let repo = forked(&["NEWS"]);
    repo.main_edits("NEWS", 30, "main");
    repo.commit_edit("NEWS", 30, "topic");
    repo.write(".gitattributes", "NEWS merge=union\n");
    repo.git(&["add", "-N", ".gitattributes"]);
    repo.run(&["merge", "main"]);
    assert!(repo.read("NEWS").ends_with("topic\nmain\n"));
}

#[test]
fn a_new_file_that_is_committed_on_another_branch_gets_its_attributes() {
    let repo = forked(&["f"]);
    repo.commit_on("main", "main", || {
        repo.write(".gitattributes", "*.txt working-tree-encoding=UTF-16LE\n")
    });
    repo.write("new.txt", "a\n");
    repo.run_undoably(&[
        "commit", "new.txt", "-m", "m", "--branch", "main", "--switch",
    ]);
    assert_eq!(
        (repo.read("new.txt"), repo.at("HEAD", "new.txt")),
        ("a\0\n\0".into(), "a\n".into())
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn lines_that_a_clean_filter_hides_count_even_as_the_only_edit() {
    let repo = forked(&["f"]);
    repo.write(".git/info/attributes", "f filter=strip\n");
    repo.git(&["config", "filter.strip.clean", "grep -v output"]);
    repo.main_edits("f", 1, "main");
    repo.edit("f", "line 20", "line 20\noutput");
    assert_snapshot!(repo.run_refused(&["rebase", "main"]), @"
    error (conflict): f has lines that its clean filter takes out, and it would be written anew without them.
    hint: Nothing was changed. Copy that file elsewhere if they matter. Then this goes on: `morsel rebase --onto main --accept`
    ");
    repo.run_undoably(&["rebase", "main", "--accept"]);
}

#[test]
fn uncommitted_content_is_not_left_as_a_pointer_when_its_filter_goes() {
    let repo = forked(&["f"]);
    repo.git(&["lfs", "install", "--local", "--skip-repo"]);
    repo.write(".gitattributes", "*.bin filter=lfs -text\n");
    repo.commit("Use LFS");
    repo.write("a.bin", "precious\n");
    repo.git(&["add", "a.bin"]);
    assert_snapshot!(repo.run_refused(&["revert", "HEAD"]), @"
    error (conflict): The filter of a.bin would change, and its uncommitted lines would not come through that.
    hint: Nothing was changed. Commit that file first, or copy it elsewhere and discard its changes.
    ");
}

#[test]
fn a_file_that_is_executable_only_on_disk_stays_so() {
    use std::os::unix::fs::PermissionsExt;
    let repo = forked(&["f"]);
    repo.main_edits("f", 1, "main");
    repo.git(&["config", "core.fileMode", "false"]);
    let path = repo.root.join("f");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
    repo.run(&["rebase", "main"]);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn uncommitted_lines_are_not_written_through_another_filter_than_they_were_read_by() {
    const FILTERED: &str = "f filter=swap\n";
    type Step = fn(&Scratch);
    // What the attributes are at first, and what main does.
    let cases: [(&str, Step); 3] = [
        (FILTERED, |repo| _ = repo.git(&["mv", "f", "g"])),
        ("", |repo| repo.write(".gitattributes", FILTERED)),
        (FILTERED, |repo| repo.write(".gitattributes", "")),
    ];
    for (attributes, change) in cases {
        let repo = forked(&["f"]);
        repo.git(&["config", "filter.swap.clean", "tr xy yx"]);
        repo.git(&["config", "filter.swap.smudge", "tr xy yx"]);
        repo.write(".gitattributes", attributes);
        repo.commit("Attributes");
        repo.git(&["branch", "-f", "main"]);
        repo.commit_on("main", "main", || change(&repo));
        repo.edit("f", "line 9", "x");
        assert_eq!(
            repo.run_refused(&["rebase", "main"])
                .lines()
                .next()
                .unwrap(),
            "error (conflict): The filter of f would change, and its uncommitted lines would not come through that."
        );
    }
}

#[test]
fn a_note_that_ident_takes_out_is_not_lost_in_a_carry() {
    let repo = forked(&["f"]);
    repo.write(".git/info/attributes", "f ident\n");
    repo.commit_on("main", "Add the ID", || repo.edit("f", "line 20", "$Id$"));
    repo.git(&["merge", "-q", "main"]);
    // The file keeps the ID of the blob that it was checked out from.
    repo.commit_edit("f", 28, "committed since");
    let expanded = repo.read("f").lines().nth(19).unwrap().to_owned();
    repo.git(&["branch", "-f", "main", "HEAD"]);
    repo.write("../kept", repo.read("f"));
    repo.main_edits("f", 1, "from main");
    repo.write("f", repo.read("../kept"));
    repo.edit("f", "line 9", "uncommitted");

    repo.edit("f", &expanded, "$Id: my note $");
    repo.refused("git_rewrite", json!({"onto": "main"}), "conflict");
    repo.edit("f", "$Id: my note $", &expanded);
    repo.run(&["rebase", "main"]);
    assert!(repo.read("f").contains("uncommitted"));
}
