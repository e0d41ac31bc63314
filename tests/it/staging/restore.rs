//! `git_restore`, reading from a checkpoint, and undoing what was done to one.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Scratch;

/// Uncommitted work of several kinds, and the checkpoint `start` of it.
fn checkpointed() -> Scratch {
    let repo = Scratch::with(&[("src/a", "a\n"), ("src/b", "b\n"), (".gitignore", "data\n")]);
    repo.write("src/a", "edited\n");
    repo.write("tools/run", "#!/bin/sh\n");
    repo.chmod("tools/run", 0o755);
    std::os::unix::fs::symlink("src/a", repo.root.join("link")).unwrap();
    repo.write("data/big", "ignored\n");
    repo.call("git_checkpoint", json!({}));
    repo
}

#[test]
fn one_call_brings_back_what_checkout_and_clean_took() {
    let repo = checkpointed();
    let before = repo.git(&["status", "--porcelain", "-uall"]);
    repo.git(&["checkout", "--", "."]);
    repo.git(&["clean", "-qfd"]);
    let cleaned = repo.state();
    let everything = json!({"source": "start", "paths": ".", "dry_run": true});
    assert_snapshot!(repo.shown("git_restore", everything), @"Dry run: would restore link, src/a, tools/run.");
    assert_eq!(repo.state(), cleaned);
    assert_snapshot!(repo.run(&["restore", "--source", "start", "."]), @"Restored link, src/a, tools/run (operation 1).");
    assert_eq!(repo.git(&["status", "--porcelain", "-uall"]), before);
    assert_eq!(repo.read("link"), "edited\n");
    assert_ne!(
        repo.root
            .join("tools/run")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o100,
        0
    );
    assert_snapshot!(repo.run(&["restore", "--source", "start", "."]), @"
    Nothing was changed.
    The files are already as they are at start.
    ");
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), cleaned);
}

#[test]
fn a_private_file_comes_back_private_and_none_is_opened_up() {
    let repo = Scratch::with(&[("tracked", "old\n")]);
    let names = ["removed", "staged", "remade", "tracked", "closed-later"];
    for name in names {
        repo.write(name, "secret\n");
        repo.chmod(name, if name == "closed-later" { 0o640 } else { 0o600 });
    }
    repo.git(&["add", "staged"]);
    repo.call("git_checkpoint", json!({}));
    repo.git(&["reset", "-q", "--hard"]);
    repo.git(&["clean", "-qf"]);
    repo.write("remade", "other\n");
    repo.write("closed-later", "other\n");
    repo.chmod("closed-later", 0o600);
    repo.call("git_restore", json!({"source": "start", "paths": "."}));
    for name in names {
        let mode = repo
            .root
            .join(name)
            .metadata()
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(
            (repo.read(name).as_str(), mode & 0o777),
            ("secret\n", 0o600),
            "{name}"
        );
    }
}

#[test]
fn a_file_is_deleted_only_if_it_is_named() {
    let repo = checkpointed();
    repo.write("src/new", "new\n");
    repo.call("git_restore", json!({"source": "HEAD", "paths": "src"}));
    assert_eq!([repo.read("src/a"), repo.read("src/new")], ["a\n", "new\n"]);
    assert_snapshot!(repo.shown("git_restore", json!({"source": "start", "paths": "src/new"})), @"
    Restored src/new (operation 2).
    Not at start, and so deleted: src/new.
    ");
    assert!(!repo.root.join("src/new").exists());
    for (source, path) in [
        ("HEAD", "tools"),
        ("HEAD", "data/big"),
        ("HEAD", ".git/config"),
        ("start", "data/big"),
        ("start", "typo"),
        ("typo", "src"),
    ] {
        repo.refused(
            "git_restore",
            json!({"source": source, "paths": path}),
            "not_found",
        );
    }
    repo.refused(
        "git_restore",
        json!({"source": "HEAD", "paths": []}),
        "invalid_argument",
    );
}

#[test]
fn a_denied_file_is_not_put_back_to_the_index_in_the_name_of_a_checkpoint() {
    let repo = Scratch::with(&[(".env", "committed\n"), ("a", "a\n")]);
    repo.write(".env", "secret\n");
    repo.call("git_checkpoint", json!({}));
    repo.write("a", "later\n");
    assert_snapshot!(repo.shown("git_restore", json!({"source": "start", "paths": "."})), @"
    Restored a (operation 1).
    Left alone, since start has only their names: .env.
    ");
    assert_eq!(repo.read(".env"), "secret\n");
}

#[test]
fn read_file_takes_a_checkpoint_as_its_revision() {
    let repo = checkpointed();
    repo.git(&["checkout", "--", "."]);
    let read =
        |path, revision| repo.shown("read_file", json!({"path": path, "revision": revision}));
    assert_snapshot!(read("src/a", "start"), @"
    src/a, 1 line
    ```
    edited
    ```
    ");
    assert_snapshot!(read("data/big", "start"), @"
    error (not_found): The checkpoint has only the name of data/big, which was ignored, denied or very large.
    hint: Its content from that time is not kept.
    ");
    repo.git(&["branch", "start"]);
    assert_eq!(read("src/a", "start"), read("src/a", "HEAD"));
    assert_snapshot!(read("src/a", "checkpoint:start"), @"
    src/a, 1 line
    ```
    edited
    ```
    ");
}

#[test]
fn replacing_or_deleting_a_checkpoint_can_be_undone() {
    let repo = checkpointed();
    let read = || repo.text("read_file", json!({"path": "src/a", "revision": "start"}));
    let first = read();
    repo.write("src/a", "later\n");
    assert_snapshot!(repo.shown("git_checkpoint", json!({})), @r#"Replaced the checkpoint "start" (operation 1)."#);
    let second = read();
    assert_ne!(second, first);
    assert_snapshot!(repo.shown("git_checkpoint", json!({"delete": true})), @r#"Deleted the checkpoint "start" (operation 2)."#);
    assert_snapshot!(repo.shown("git_undo", json!({})), @r#"Undid operation 2: delete the checkpoint "start" (operation 3)."#);
    assert_eq!(read(), second);
    repo.call("git_undo", json!({}));
    assert_eq!(read(), first);
}

#[test]
fn only_the_latest_replaced_checkpoints_keep_their_files() {
    let repo = checkpointed();
    repo.call("git_checkpoint", json!({"delete": true}));
    for round in 0..21 {
        repo.write("src/a", format!("{round}\n"));
        repo.call("git_checkpoint", json!({"name": "other"}));
    }
    assert_snapshot!(repo.refused("git_undo", json!({"operation": 1}), "conflict"), @r#"
    error (conflict): The files of the earlier checkpoint "start" are no longer kept.
    hint: Only the latest 20 replaced or deleted checkpoints can be brought back.
    "#);
}

#[test]
fn what_holds_uncommitted_content_is_for_its_owner_only() {
    let repo = checkpointed();
    repo.call("git_discard", json!({"paths": "src/a"}));
    let open = [
        "-perm",
        "/077",
        "!",
        "-name",
        "lock",
        "!",
        "-path",
        "*/cache-*",
    ];
    let found = repo
        .command("find")
        .arg(".git/morsel")
        .args(open)
        .output()
        .unwrap();
    assert!(found.status.success());
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
}

#[test]
fn a_folder_spares_untracked_files_that_are_denied_or_ignored() {
    let repo = Scratch::with(&[(".env", "old\n"), ("local", "old\n"), ("plain", "old\n")]);
    repo.git(&["rm", "-q", "--cached", ".env", "local", "plain"]);
    repo.write(".git/info/exclude", "local\n");
    for name in [".env", "local", "plain"] {
        repo.write(name, "mine\n");
    }
    assert_snapshot!(repo.shown("git_restore", json!({"source": "HEAD", "paths": "."})), @"
    Restored plain (operation 1).
    Remaining, with new IDs:
    plain:
    1ec547606c0a new
    [0]+old
    Left alone, as untracked and denied or ignored: .env, local. A file's own path takes it.
    ");
    assert_eq!([repo.read(".env"), repo.read("local")], ["mine\n"; 2]);
    assert_snapshot!(repo.shown("git_restore", json!({"source": "HEAD", "paths": ".env"})), @"
    Restored .env (operation 2).
    warning: .env is on the deny list, and is part of this write.
    Remaining, with new IDs:
    .env:
    67bfd4ad8d29 new (denied: content not shown)
    ");
}
