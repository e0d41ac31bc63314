//! Every kind of file and repository: it works, or is refused with the reason.
#![cfg(unix)]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;

/// A work tree with one change of every kind.
fn change_everything(repo: &Scratch) {
    for name in [
        "text",
        "gone",
        "mode",
        "both",
        "to-link",
        "to-folder",
        "folder/file",
        "emptied",
    ] {
        repo.write(name, format!("{name}\nsame\nend"));
    }
    repo.write("binary", b"\0one");
    repo.write("gone-empty", "");
    repo.write("latin", b"caf\xe9\n");
    ["link", "from-link"]
        .iter()
        .for_each(|name| symlink("text", repo.root.join(name)).unwrap());
    repo.commit("base");
    for name in [
        "gone",
        "gone-empty",
        "to-link",
        "to-folder",
        "link",
        "from-link",
        "folder/file",
    ] {
        fs::remove_file(repo.root.join(name)).unwrap();
    }
    fs::remove_dir(repo.root.join("folder")).unwrap();
    ["link", "to-link", "new-link"]
        .iter()
        .for_each(|name| symlink("/nowhere", repo.root.join(name)).unwrap());
    for name in [
        "text",
        "both",
        "from-link",
        "to-folder/file",
        "folder",
        "new/deep/file",
        "new-script",
    ] {
        repo.write(name, format!("{name} 2\nsame\nend\n"));
    }
    for name in [
        "a b",
        "q\"uote",
        "t\tab",
        "new\nline",
        "é",
        "[id].tsx",
        "*",
        "-n",
        ":(top)x",
        "back\\slash",
    ] {
        repo.write(name, name);
    }
    repo.write(OsStr::from_bytes(b"caf\xe9"), "x\n");
    repo.write("latin", b"caf\xe9 cr\xe8me\n");
    ["binary", "new-binary"]
        .iter()
        .for_each(|name| repo.write(name, b"\0two"));
    ["emptied", "new-empty"]
        .iter()
        .for_each(|name| repo.write(name, ""));
    ["mode", "both", "new-script"]
        .iter()
        .for_each(|name| repo.chmod(name, 0o755));
}

/// Stages, unstages, commits and discards all of it, and undoes each.
fn check_every_write(repo: &Scratch) {
    let (changed, index) = (repo.state(), repo.git(&["ls-files", "--stage"]));
    repo.check_staging_everything();
    let tree = repo.git(&["write-tree"]);
    repo.call("git_unstage", json!({"ids": repo.staged_ids()}));
    assert_eq!(repo.git(&["ls-files", "--stage"]), index);
    repo.call("git_commit", json!({"paths": ".", "message": "all"}));
    assert_eq!(
        (
            repo.git(&["rev-parse", "HEAD^{tree}"]),
            repo.git(&["status", "--porcelain"])
        ),
        (tree, String::new())
    );
    repo.call("git_undo", json!({}));
    repo.call("git_discard", json!({"paths": "."}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), changed);
}

#[test]
fn every_kind_of_change_goes_through_every_write() {
    let repo = Scratch::repo();
    change_everything(&repo);
    let kinds = |path: &str| {
        repo.patches(json!({"files": [path]}))
            .iter()
            .map(|patch| patch["kind"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let paths = [
        "both",
        "binary",
        "gone",
        "new-empty",
        "to-link",
        "*",
        ":(top)x",
        r#""caf\351""#,
    ];
    assert_eq!(
        paths.map(kinds),
        [
            "mode text text",
            "binary",
            "deleted",
            "new",
            "symlink",
            "new",
            "new",
            "new"
        ]
    );
    assert_eq!(
        repo.patches(json!({"files": "latin"}))[0]["lines"][1]["text"],
        "café crème"
    );
    check_every_write(&repo);
}

#[test]
fn sha256_reftable_and_a_split_index_work() {
    for flag in ["--object-format=sha256", "--ref-format=reftable"] {
        let repo = Scratch::folder();
        // Reftable came with git 2.45.
        if !repo
            .command("git")
            .args(["init", "-q", "-b", "main", flag])
            .output()
            .unwrap()
            .status
            .success()
        {
            assert_eq!(flag, "--ref-format=reftable");
            continue;
        }
        repo.git(&["config", "core.splitIndex", "true"]);
        change_everything(&repo);
        check_every_write(&repo);
        repo.call(
            "git_commit",
            json!({"paths": "text", "message": "aside", "branch": "side"}),
        );
        assert_eq!(
            (repo.at("side", "text"), repo.sha("side^")),
            (repo.read("text"), repo.sha("main"))
        );
    }
}

#[test]
fn a_linked_work_tree_has_its_own_index_and_journal() {
    let mut repo = edited(&[2]);
    repo.call("git_stage_patch", json!({"paths": "f"}));
    repo.git(&["worktree", "add", "-q", "../linked"]);
    repo.root.set_file_name("linked");
    repo.refused("git_undo", json!({}), "not_found");
    change_everything(&repo);
    check_every_write(&repo);
}

#[test]
fn a_repository_with_no_commit_stages_commits_and_undoes() {
    let repo = Scratch::repo();
    repo.write("f", "a\nb\n");
    let before = repo.state();
    repo.call(
        "git_stage_patch",
        json!({"ids": [format!("{}:1", repo.ids()[0])]}),
    );
    repo.call("git_commit", json!({"message": "first"}));
    assert_eq!(repo.at("HEAD", "f"), "b\n");
    (0..2).for_each(|_| _ = repo.call("git_undo", json!({})));
    assert_eq!(repo.state(), before);
}

#[test]
fn one_hunk_of_a_crlf_file_leaves_every_other_byte() {
    let crlf = |lines: &[usize]| with_edits(lines).replace('\n', "\r\n");
    for (autocrlf, stored) in [
        ("false", crlf(&[12])),
        ("true", with_edits(&[12])),
        ("input", with_edits(&[12])),
    ] {
        let repo = Scratch::repo();
        repo.git(&["config", "core.autocrlf", autocrlf]);
        repo.write("f", crlf(&[]));
        repo.commit("base");
        repo.write("f", crlf(&[2, 12, 22]).replace("edit 22\r", "edit 22"));
        let ids = repo.ids();
        repo.call("git_stage_patch", json!({"ids": [ids[1]]}));
        repo.call("git_discard", json!({"ids": [ids[0]]}));
        assert_eq!(
            (repo.staged("f"), repo.read("f")),
            (stored, crlf(&[12, 22]).replace("edit 22\r", "edit 22"))
        );
        repo.check_staging_everything();
    }
}

#[test]
fn crlf_that_is_in_the_index_stays_under_text_auto() {
    let repo = Scratch::with(&[("f", "a\r\nb\r\nc\r\n")]);
    repo.write(".gitattributes", "* text=auto\n");
    repo.write("f", "a\r\nB\r\nc\r\n");
    repo.write("new", "x\r\n");
    assert_eq!(repo.patches(json!({"files": "f"}))[0]["old_lines"], 1);
    repo.check_staging_everything();
}

#[test]
fn a_file_with_a_working_tree_encoding_is_staged_and_discarded_by_hunk() {
    let utf16 = |lines: &[usize]| {
        with_edits(lines)
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let repo = Scratch::with(&[(".gitattributes", "f working-tree-encoding=UTF-16LE\n")]);
    repo.write("f", utf16(&[]));
    repo.commit("f");
    repo.write("f", utf16(&[2, 12, 22]));
    let ids = repo.ids();
    repo.call("git_stage_patch", json!({"ids": [ids[0]]}));
    repo.call("git_discard", json!({"ids": [ids[1]]}));
    assert_eq!(
        (repo.staged("f"), fs::read(repo.root.join("f")).unwrap()),
        (with_edits(&[2]), utf16(&[2, 22]))
    );
}

#[test]
fn a_lossy_filter_allows_a_whole_discard_only() {
    let repo = edited(&[]);
    repo.git(&["config", "filter.strip.clean", "grep -v local"]);
    repo.write(".git/info/attributes", "f filter=strip\n");
    repo.write("f", with_edits(&[2, 12]) + "local\n");
    repo.refused("git_discard", json!({"ids": [repo.ids()[0]]}), "conflict");
    repo.call("git_discard", json!({"paths": "f"}));
    assert_eq!(repo.read("f"), with_edits(&[]));
    repo.call("git_undo", json!({}));
    assert_eq!(repo.read("f"), with_edits(&[2, 12]) + "local\n");
    repo.check_staging_everything();
}

#[test]
fn an_lfs_pointer_is_one_whole_patch() {
    let repo = Scratch::with(&[(".gitattributes", "*.bin filter=lfs -text\n")]);
    let clean = r#"printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1\n' "$(wc -c)""#;
    repo.git(&["config", "filter.lfs.clean", &clean.replace('%', "%%")]);
    repo.write("old.bin", "1");
    repo.commit("pointer");
    ["old.bin", "new.bin"]
        .iter()
        .for_each(|path| repo.write(path, "22"));
    assert!(
        repo.patches(json!({}))
            .iter()
            .all(|patch| patch["kind"] == "binary" && patch["lines"] == json!([]))
    );
    repo.check_staging_everything();
}

#[test]
fn submodules_are_staged_whole_and_never_discarded() {
    let repo = edited(&[]);
    let commit_inside = || repo.git(&["-C", "sub", "commit", "-q", "--allow-empty", "-m", "m"]);
    repo.git(&["init", "-q", "sub"]);
    assert_eq!(repo.ids(), [""; 0]);
    for _ in 0..2 {
        commit_inside();
        assert_eq!(repo.patches(json!({}))[0]["kind"], "submodule");
        repo.refused("git_discard", json!({"paths": "."}), "unsupported");
        repo.check_staging_everything();
        repo.call("git_commit", json!({"message": "sub"}));
    }
    fs::remove_dir_all(repo.root.join("sub")).unwrap();
    repo.check_staging_everything();
}

#[test]
fn a_staged_rename_with_edits_comes_apart() {
    let repo = edited(&[2]);
    repo.git(&["mv", "f", "g"]);
    repo.git(&["add", "g"]);
    repo.write("g", with_edits(&[2, 22]));
    let staged = repo.patches(json!({"status": "staged", "files": "g"}));
    assert_eq!(
        (
            &staged[0]["kind"],
            &staged[0]["old_path"],
            &staged[1]["kind"]
        ),
        (&json!("rename"), &json!("f"), &json!("text"))
    );
    repo.call("git_unstage", json!({"ids": [staged[0]["id"]]}));
    assert_eq!(
        (repo.staged("f"), repo.staged_ids()),
        (with_edits(&[2]), vec![super::id(&staged[1])])
    );
    repo.call("git_undo", json!({}));
    repo.call(
        "git_commit",
        json!({"ids": [staged[0]["id"], repo.ids()[0]], "message": "move"}),
    );
    assert_eq!(
        (repo.at("HEAD", "g"), repo.staged("g")),
        (with_edits(&[22]), with_edits(&[2, 22]))
    );
}

#[test]
fn intent_to_add_is_a_new_file_and_comes_back_on_undo() {
    let repo = edited(&[]);
    repo.write("new", "a\nb\n");
    repo.git(&["add", "-N", "new"]);
    assert_eq!(
        (&repo.patches(json!({}))[0]["kind"], repo.staged_ids().len()),
        (&json!("new"), 0)
    );
    repo.check_staging_everything();
    repo.call("git_undo", json!({}));
    assert_eq!(repo.git(&["status", "--porcelain"]), " A new\n");
    repo.call("git_commit", json!({"paths": "new", "message": "m"}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_file_in_the_way_of_a_folder_must_go_with_it() {
    let repo = edited(&[]);
    fs::remove_file(repo.root.join("f")).unwrap();
    repo.write("f/inner", "x\n");
    let ids = repo.ids();
    repo.refused("git_stage_patch", json!({"ids": [ids[1]]}), "conflict");
    repo.refused("git_discard", json!({"ids": [ids[0]]}), "conflict");
    repo.call("git_stage_patch", json!({"ids": [ids[0]]}));
    repo.refused(
        "git_commit",
        json!({"ids": [ids[1]], "message": "m"}),
        "conflict",
    );
}

#[test]
fn files_that_git_is_told_to_overlook_are_refused() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = edited(&[2]);
        repo.git(&["add", "f"]);
        repo.git(&["update-index", flag, "f"]);
        repo.write("f", "changed\n");
        for tool in ["git_stage_patch", "git_unstage", "git_discard"] {
            assert!(
                repo.refused(tool, json!({"paths": "f"}), "conflict")
                    .contains(&flag[2..])
            );
        }
    }
}

#[test]
fn a_sparse_index_keeps_what_is_outside_the_cone() {
    let repo = Scratch::with(&[("in/f", "a\n"), ("out/g", "b\n")]);
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    repo.write("in/f", "A\n");
    repo.write("in/new", "n\n");
    repo.write("other/new", "n\n");
    repo.refused("git_stage_patch", json!({"paths": "other"}), "conflict");
    repo.call("git_commit", json!({"paths": "in", "message": "m"}));
    assert_eq!(repo.git(&["ls-files", "-t"]), "H in/f\nH in/new\nS out/g\n");
    assert_eq!(
        repo.git(&["ls-tree", "-r", "--name-only", "HEAD"]),
        "in/f\nin/new\nout/g\n"
    );
}

#[test]
fn a_root_below_the_top_sees_and_writes_only_itself() {
    let mut repo = Scratch::with(&[("sub/f", "a\n"), ("top", "a\n")]);
    ["sub/f", "sub/new", "top"]
        .iter()
        .for_each(|path| repo.write(path, "b\n"));
    repo.git(&["add", "top"]);
    repo.root.push("sub");
    assert_eq!(
        repo.patches(json!({}))
            .iter()
            .map(|patch| &patch["path"])
            .collect::<Vec<_>>(),
        ["f", "new"]
    );
    repo.refused("git_commit", json!({"message": "m"}), "outside_root");
    repo.call("git_commit", json!({"paths": "f", "message": "m"}));
    repo.call("git_discard", json!({"paths": "."}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "M  top\n");
}

#[test]
fn an_edit_within_the_same_second_still_shows() {
    let repo = edited(&[2]);
    repo.write("v", "aaa\n");
    repo.git(&["add", "v"]);
    repo.write("v", "bbb\n");
    // Git takes a file as unchanged only once the index is younger than it by its clock's step.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    repo.call("git_stage_patch", json!({"paths": "f"}));
    assert_eq!(repo.git(&["status", "--porcelain"]), "M  f\nAM v\n");
}

#[test]
fn trees_built_under_a_sparse_index_are_whole() {
    let repo = Scratch::with(&[("in/a", "a\n"), ("out/o", "o\n")]);
    ["out/o", "out/p"]
        .iter()
        .for_each(|path| repo.write(path, "changed\n"));
    repo.commit("outside");
    let tree = repo.sha("HEAD^{tree}");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    repo.call(
        "git_rewrite",
        json!({"base": "HEAD~", "commits": [{"from": "HEAD", "message": "reworded"}]}),
    );
    assert_eq!(repo.sha("HEAD^{tree}"), tree);
    repo.git(&["reset", "-q", "--soft", "HEAD~"]);
    repo.call("git_commit", json!({"message": "again"}));
    assert_eq!(repo.sha("HEAD^{tree}"), tree);
}

#[test]
fn where_git_has_no_symlinks_a_deleted_one_comes_back_as_a_plain_file() {
    let repo = edited(&[]);
    symlink("f", repo.root.join("link")).unwrap();
    repo.commit("link");
    repo.git(&["config", "core.symlinks", "false"]);
    fs::remove_file(repo.root.join("link")).unwrap();
    repo.call("git_discard", json!({"paths": "link"}));
    assert_eq!(
        [repo.read("link"), repo.git(&["status", "--porcelain"])],
        ["f", ""]
    );
}

#[test]
fn a_file_that_git_cannot_read_is_named_and_the_others_still_work() {
    let repo = edited(&[2]);
    repo.write("pipe", "text\n");
    repo.git(&["add", "pipe"]);
    fs::remove_file(repo.root.join("pipe")).unwrap();
    assert!(
        repo.command("mkfifo")
            .arg("pipe")
            .status()
            .unwrap()
            .success()
    );
    let text = repo.error("git_list_patches", json!({})).text().to_owned();
    assert!(
        text.contains("pipe") && text.contains("Name other paths"),
        "{text}"
    );
    repo.call("git_stage_patch", json!({"paths": "f"}));
    assert_eq!(repo.staged("f"), with_edits(&[2]));
}
