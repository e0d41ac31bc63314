//! `git_discard`.
#![cfg(unix)]

use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;

#[test]
fn only_the_selected_lines_go_and_the_mode_stays() {
    let repo = edited(&[2, 3, 12]);
    repo.chmod("f", 0o600);
    repo.call("git_discard", json!({"paths": "f", "matching": "edit 3"}));
    assert_eq!(
        (repo.read("f"), repo.staged("f")),
        (with_edits(&[2, 12]), with_edits(&[]))
    );
    assert_eq!(
        repo.root.join("f").metadata().unwrap().mode() & 0o777,
        0o600
    );
}

#[test]
fn what_is_staged_stays() {
    let repo = edited(&[2]);
    repo.git(&["add", "f"]);
    repo.write("f", with_edits(&[2, 3]));
    repo.call("git_discard", json!({"paths": "f"}));
    assert_eq!(repo.read("f"), with_edits(&[2]));
}

#[test]
fn a_deleted_file_is_not_restored_through_a_symlink() {
    let repo = Scratch::with(&[("dir/f", "a\n"), ("other/g", "b\n")]);
    std::fs::remove_dir_all(repo.root.join("dir")).unwrap();
    symlink("other", repo.root.join("dir")).unwrap();
    let deleted = repo
        .patches(json!({}))
        .into_iter()
        .find(|patch| patch["kind"] == "deleted")
        .unwrap();
    repo.refused("git_discard", json!({"ids": [deleted["id"]]}), "conflict");
}

#[test]
fn a_failure_on_the_second_file_restores_the_first() {
    let repo = Scratch::with(&[("a", "a\n"), ("b", "b\n"), (".gitignore", "ignored\n")]);
    repo.write("a", "edited\n");
    std::fs::remove_file(repo.root.join("b")).unwrap();
    repo.write("b/ignored", "in the way\n");
    repo.refused("git_discard", json!({"paths": "."}), "conflict");
    repo.refused("git_undo", json!({}), "not_found");
}

#[test]
fn what_comes_back_is_what_a_checkout_gives() {
    let cases: [(&str, &[u8], &str); 5] = [
        ("working-tree-encoding=ISO-8859-1", b"a\ncaf\xe9\n", "a\n"),
        ("working-tree-encoding=UTF-16LE", b"a\0\n\0", ""),
        ("filter=key", b"a\nSECRET\n", "a\n"),
        ("eol=crlf", b"a\r\nb\r\n", ""),
        ("eol=crlf", b"a\r\nb\r\n", "a"),
    ];
    for (attribute, content, edited) in cases {
        let repo = Scratch::with(&[(".gitattributes", &format!("f {attribute}\n"))]);
        repo.git(&["config", "filter.key.clean", "sed s/SECRET/KEY/"]);
        repo.git(&["config", "filter.key.smudge", "sed s/KEY/SECRET/"]);
        repo.write("f", content);
        repo.commit("add");
        repo.write("f", edited);
        repo.call("git_discard", json!({"paths": "f"}));
        assert_eq!(
            std::fs::read(repo.root.join("f")).unwrap(),
            content,
            "{attribute}"
        );
    }
}

#[test]
fn the_current_folder_is_spared() {
    let repo = edited(&[]);
    repo.write("outer/inner/new", "new\n");
    let discarded = repo
        .morsel()
        .current_dir(repo.root.join("outer"))
        .args(["discard", "."])
        .output()
        .unwrap();
    assert!(discarded.status.success() && repo.root.join("outer").read_dir().unwrap().count() == 0);
}

#[test]
fn a_side_that_it_cannot_take_from_is_refused() {
    edited(&[2]).refused(
        "git_discard",
        json!({"paths": "f", "status": "staged"}),
        "invalid_argument",
    );
}

#[test]
fn rules_are_discarded_before_the_files_that_they_govern() {
    let repo = Scratch::with(&[
        (".gitattributes", "f eol=crlf\n"),
        (".gitignore", "data\n"),
        ("f", "a\r\n"),
        ("data", "kept"),
    ]);
    [".gitattributes", ".gitignore", "f"]
        .iter()
        .for_each(|path| std::fs::remove_file(repo.root.join(path)).unwrap());
    for rules in [".gitattributes", ".gitignore"] {
        assert!(
            repo.refused("git_discard", json!({"paths": "."}), "conflict")
                .contains(&format!("Discard {rules} alone"))
        );
        repo.call("git_discard", json!({"paths": rules}));
    }
    std::fs::remove_file(repo.root.join(".gitattributes")).unwrap();
    repo.call("git_discard", json!({"paths": ["f"]}));
    assert_eq!([repo.read("f"), repo.read("data")], ["a\r\n", "kept"]);
}
