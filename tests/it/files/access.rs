//! The root and the deny list, through every reading tool.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use morsel::{ErrorKind, Toolbox};
use serde_json::json;

use super::{OUTLINE, column};
use crate::support::Scratch;

const SECRET: &str = "def hush(): pass\n";

/// Each way to the content of `path` fails as `kind`.
#[track_caller]
fn check_refused(scratch: &Scratch, path: &str, kind: ErrorKind) {
    for (tool, revision) in [
        ("read_file", ""),
        ("read_file", "HEAD"),
        (OUTLINE, ""),
        (OUTLINE, "HEAD"),
        ("grep_files", ""),
    ] {
        let error = scratch.error(
            tool,
            json!({"path": path, "revision": revision, "pattern": "."}),
        );
        assert_eq!(error.kind(), kind, "{tool} {path} {revision}: {error}");
    }
}

#[track_caller]
fn check_unseen(scratch: &Scratch) {
    for (tool, arguments) in [
        ("grep_files", json!({"pattern": "."})),
        (OUTLINE, json!({})),
        (OUTLINE, json!({"revision": "HEAD"})),
    ] {
        assert!(!scratch.text(tool, arguments).contains("hush"));
    }
}

#[test]
fn nothing_outside_the_root_is_read() {
    let scratch = Scratch::with(&[("src/a.py", "x = 1\n")]);
    scratch.write("../outside/secret.py", SECRET);
    scratch.write("../root2/secret.py", SECRET);
    let outside = scratch.root.with_file_name("outside");
    symlink(outside.join("secret.py"), scratch.root.join("file.py")).unwrap();
    symlink("../outside", scratch.root.join("folder")).unwrap();
    scratch.commit("links");
    let absolute = outside.join("secret.py").display().to_string();
    for path in [
        "../outside/secret.py",
        "src/../../root2/secret.py",
        &absolute,
        "file.py",
        "folder/secret.py",
        "folder/none",
        "..",
    ] {
        check_refused(&scratch, path, ErrorKind::OutsideRoot);
    }
    assert_eq!(
        scratch
            .error("list_files", json!({"path": "folder"}))
            .kind(),
        ErrorKind::OutsideRoot
    );
    assert_eq!(
        column(&scratch.json("list_files", json!({}))["entries"], "type"),
        ["symlink", "symlink", "file"]
    );
    check_unseen(&scratch);
}

#[test]
fn symlinks_and_absolute_paths_that_stay_inside_work() {
    let scratch = Scratch::with(&[("src/a", "old\n"), ("b", "other\n")]);
    symlink("src", scratch.root.join("folder")).unwrap();
    symlink("folder/a", scratch.root.join("link")).unwrap();
    symlink("loop", scratch.root.join("loop")).unwrap();
    scratch.commit("links");
    let read = |path: &str, revision| {
        scratch.json("read_file", json!({"path": path, "revision": revision}))["content"].clone()
    };
    for path in [
        "link",
        "folder/a",
        "./src/../src//a",
        scratch.root.join("link").to_str().unwrap(),
    ] {
        assert_eq!(
            (read(path, ""), read(path, "HEAD")),
            ("old\n".into(), "old\n".into())
        );
    }
    check_refused(&scratch, "loop", ErrorKind::Unsupported);
    std::fs::remove_file(scratch.root.join("link")).unwrap();
    symlink("b", scratch.root.join("link")).unwrap();
    assert_eq!(
        (read("link", ""), read("link", "HEAD")),
        ("other\n".into(), "old\n".into())
    );
}

#[test]
fn a_root_below_the_top_holds_at_a_revision() {
    let scratch = Scratch::with(&[("secret.py", SECRET), ("sub/a.py", "def own(): pass\n")]);
    let toolbox = Toolbox::new(scratch.root.join("sub"), scratch.options.clone()).unwrap();
    let call = |tool, path| toolbox.call(tool, json!({"path": path, "revision": "HEAD"}));
    assert_eq!(
        call("read_file", "../secret.py").unwrap_err().kind(),
        ErrorKind::OutsideRoot
    );
    assert_eq!(
        call("read_file", "secret.py").unwrap_err().kind(),
        ErrorKind::NotFound
    );
    assert_eq!(
        column(&call(OUTLINE, ".").unwrap().json()["files"], "path"),
        ["a.py"]
    );
}

#[test]
fn denied_files_are_named_and_never_shown() {
    let denied = [".env", "app/.env.local", ".env.py", "keys/a.py", "b.pem"];
    let mut scratch = Scratch::with(&denied.map(|path| (path, SECRET)));
    super::ignore_nothing(&scratch);
    scratch.options.deny = vec!["keys/".into(), "*.pem".into()];
    scratch.write(".env.example", "KEY=\n");
    symlink(".env", scratch.root.join("alias")).unwrap();
    symlink(".env.example", scratch.root.join(".env.prod")).unwrap();
    scratch.commit("links");
    for path in
        denied
            .into_iter()
            .chain(["alias", ".env.prod", "app/../.env", ".git/config", ".git"])
    {
        check_refused(&scratch, path, ErrorKind::Denied);
    }
    check_unseen(&scratch);
    assert_eq!(
        scratch.json("read_file", json!({"path": ".env.example"}))["content"],
        "KEY=\n"
    );
    assert!(
        scratch
            .text("grep_files", json!({"pattern": "hush"}))
            .contains("Skipped 5 denied files: .env,")
    );
    let listing = scratch.json("list_files", json!({}));
    assert!(
        denied
            .iter()
            .all(|path| column(&listing["entries"], "path").contains(path))
    );
    scratch.options.allow = vec![".env".into()];
    assert_eq!(
        scratch.json("read_file", json!({"path": ".env"}))["content"],
        SECRET
    );
}

#[test]
fn a_deny_glob_holds_when_it_is_written_as_a_path() {
    let mut scratch = Scratch::with(&[
        ("keys/a.py", SECRET),
        ("#a.py", "x = 1\n"),
        ("src/keys/b.py", "x = 1\n"),
    ]);
    symlink(&scratch.root, scratch.root.with_file_name("alias")).unwrap();
    let root = scratch.root.display().to_string();
    let absolute = [
        format!("{root}/keys"),
        format!("{root}/keys/*.py"),
        format!("{root}/../alias/keys/"),
    ];
    for glob in ["./keys", "./keys/", ".//keys/./a.py", "/keys"]
        .map(String::from)
        .into_iter()
        .chain(absolute)
    {
        scratch.options.deny = vec![glob.clone()];
        check_refused(&scratch, "keys/a.py", ErrorKind::Denied);
        check_unseen(&scratch);
        assert_eq!(
            scratch.json("read_file", json!({"path": "src/keys/b.py"}))["content"],
            "x = 1\n",
            "{glob}"
        );
    }
    for glob in ["#a.py", ".", &root] {
        scratch.options.deny = vec![glob.into()];
        check_refused(&scratch, "#a.py", ErrorKind::Denied);
    }
    for glob in ["../root/keys", "src/../keys"] {
        scratch.options.deny = vec![glob.into()];
        assert_eq!(
            Toolbox::new(&root, scratch.options.clone())
                .unwrap_err()
                .kind(),
            ErrorKind::InvalidArgument
        );
    }
    let refused = scratch
        .morsel()
        .args(["--deny", "~/root/keys", "read", "keys/a.py"])
        .output()
        .unwrap();
    assert!(refused.stderr.starts_with(b"error (denied)"));
    scratch.options.deny.clear();
    let found = scratch.json(
        "grep_files",
        json!({"pattern": ".", "glob": format!("{root}/keys/*.py")}),
    );
    assert_eq!(column(&found["matches"], "path"), ["keys/a.py"]);
}
