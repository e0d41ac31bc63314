//! Diffs with content that cannot be shown: a blob that git lacks, or a denied file under a new name.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Scratch, numbered};

#[test]
fn a_file_whose_blob_is_missing_is_named_and_the_rest_is_shown() {
    let repo = Scratch::with(&[("a", "a\n"), ("lost", "lost\n"), ("z", "z\n")]);
    let blob = repo.git(&["rev-parse", "HEAD:lost"]);
    let object = format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim());
    for path in [&object, "lost"] {
        std::fs::remove_file(repo.root.join(path)).unwrap();
    }
    repo.write("a", "a2\n");
    repo.write("z", "z2\n");
    assert_snapshot!(repo.shown("git_diff_file", json!({})), @"
    diff --git a/a b/a
    index 7898192..c1827f0 100644
    --- a/a
    +++ b/a
    @@ -1 +1 @@
    -a
    +a2
    diff --git a/z b/z
    index b680253..67d0c15 100644
    --- a/z
    +++ b/z
    @@ -1 +1 @@
    -z
    +z2
    Left out, since git lacks a blob (try `git fetch`, or `git fsck`): lost. Compared: index → work tree.
    ");
    assert_snapshot!(repo.shown("git_diff", json!({"hunks": false})), @"
    Compared: index → work tree.
    2 files +2 -2
    a +1 -1 #1-7
    z +1 -1 #8-14
    Left out, since git lacks a blob (try `git fetch`, or `git fsck`): lost. git_diff_file has the hunks.
    ");
    assert_snapshot!(repo.shown("git_diff_file", json!({"paths": "lost"})), @"No change can be shown. Left out, since git lacks a blob (try `git fetch`, or `git fsck`): lost. Compared: index → work tree.");
}

#[test]
fn denied_content_stays_denied_under_the_name_it_was_renamed_to() {
    let secret = numbered(20).replace("line", "SECRET");
    let repo = Scratch::with(&[(".env", &secret)]);
    let check = |tool: &str, mut arguments: serde_json::Value| {
        for paths in [json!([]), json!(["conf"])] {
            arguments["paths"] = paths;
            let reply = repo.call(tool, arguments.clone());
            let both = format!("{}{}", reply.text(), reply.json());
            assert!(!both.contains("SECRET"), "{tool} {arguments}: {both}");
            assert!(both.contains("conf"), "{tool} {arguments}: {both}");
        }
    };
    repo.git(&["mv", ".env", "conf"]);
    repo.write("conf", secret.replace("SECRET 5", "SECRET five"));
    for tool in ["git_diff_file", "git_diff"] {
        check(tool, json!({}));
        check(tool, json!({"status": "staged"}));
        check(tool, json!({"against": "HEAD"}));
        check(tool, json!({"since": "HEAD"}));
    }
    repo.commit("rename");
    check("git_diff_commit", json!({}));
    check("git_diff", json!({"revision": "HEAD"}));
    check("git_log", json!({"patch": true}));
}
