//! `list_files`.

use insta::assert_snapshot;
use serde_json::json;

use super::{column, items, pages_within};
use crate::support::Scratch;

fn project() -> Scratch {
    Scratch::with(&[
        (".gitignore", "*.o\n"),
        ("src/a.c", "12345"),
        ("src/a.o", ""),
        ("src/lib/b.h", ""),
        ("src-z", &"x".repeat(1500)),
    ])
}

#[test]
fn files_come_in_the_order_of_git_with_their_sizes() {
    let scratch = project();
    let reply = scratch.call("list_files", json!({}));
    assert_eq!(
        column(&reply.json()["entries"], "path"),
        scratch.git(&["ls-files"]).lines().collect::<Vec<_>>()
    );
    assert_eq!(
        reply.json()["entries"][2],
        json!({"path": "src/a.c", "type": "file", "size": 5})
    );
    assert_eq!(
        reply.text(),
        ".gitignore 4\nsrc-z 2K\nsrc/\n a.c 5\n lib/\n  b.h 0\n"
    );
}

#[test]
fn path_depth_and_glob_narrow_the_list() {
    let scratch = project();
    let text = |arguments| scratch.text("list_files", arguments);
    assert_eq!(
        text(json!({"path": "src", "depth": 1})),
        "in src/:\na.c 5\nlib/ (1 file)\n"
    );
    assert_eq!(text(json!({"glob": "*.c"})), "src/\n a.c 5\n");
    assert_eq!(text(json!({"path": "src/a.c"})), "in src/:\na.c 5\n");
    assert_eq!(
        text(json!({"glob": "*.none"})),
        "No file matches the glob \"*.none\". Skipped 1 ignored path: src/a.o.\n"
    );
    assert_snapshot!(scratch.shown("list_files", json!({"path": "srcc"})), @"
    error (not_found): There is no srcc.
    hint: Did you mean src?
    ");
}

#[test]
fn a_crowded_folder_is_a_count_and_then_pages() {
    let scratch = project();
    let names: Vec<_> = (0..400)
        .map(|number| format!("data/{number:03}.csv"))
        .collect();
    names.iter().for_each(|name| scratch.write(name, ""));
    let pages = pages_within(&scratch, "list_files", json!({}), 300);
    assert_eq!(
        column(&pages[0].json()["entries"], "path"),
        [".gitignore", "data", "src-z", "src/a.c", "src/lib/b.h"]
    );
    assert_eq!(
        pages[0].json()["entries"][1],
        json!({"path": "data", "type": "directory", "files": 400})
    );
    assert_eq!(pages[0].json()["total"], 404);
    assert_snapshot!(pages[0].text(), @"
    .gitignore 4
    data/ (400 files)
    src-z 2K
    src/
     a.c 5
     lib/
      b.h 0
    1 folder with 400 files shown as a count; give one as `path` to list it.
    ");
    let pages = pages_within(&scratch, "list_files", json!({"path": "data"}), 300);
    assert_eq!(
        items(&pages, "entries")
            .iter()
            .map(|each| each["path"].as_str().unwrap())
            .collect::<Vec<_>>(),
        names
    );
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_are_listed_so_that_they_can_be_read() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::folder();
    for name in [&b"-n"[..], b"a\nb", b"caf\xe9", b"\x1b[2J", b"[1]", b" x "] {
        scratch.write(std::ffi::OsStr::from_bytes(name), "text");
    }
    let reply = scratch.call("list_files", json!({}));
    assert!(reply.text().lines().count() == 6 && !reply.text().contains('\x1b'));
    for path in column(&reply.json()["entries"], "path") {
        assert_eq!(
            scratch.json("read_file", json!({"path": path}))["content"],
            "text"
        );
    }
}
