//! Diffs under the user's settings, and in repositories that are out of the ordinary.

use super::*;

#[cfg(unix)]
#[test]
fn no_setting_changes_a_reply_and_nothing_writes_the_index() {
    let mut scratch = every_kind();
    scratch.write(".gitattributes", "*.py diff=own\n");
    scratch.commit("all");
    scratch.git(&["reset", "-q", "--soft", "HEAD^"]);
    scratch.write("code.py", scratch.read("code.py").replace("c()", "d()"));
    scratch.write("é.txt", "again\n");
    scratch.write("open", "b");
    scratch.write("loose", "");
    let calls = [
        ("git_diff_file", json!({})),
        ("git_diff_file", json!({"status": "staged"})),
        ("git_diff_commit", json!({"revision": "HEAD@{1}"})),
        ("git_diff", json!({})),
        ("git_diff", json!({"revision": "HEAD@{1}"})),
        ("git_status", json!({})),
        ("git_log", json!({"revision": "HEAD@{1}", "query": "A"})),
        ("git_log", json!({"content": "x"})),
        (
            "git_log",
            json!({"revision": "HEAD@{1}", "path": "there/moved"}),
        ),
        (
            "git_log",
            json!({"revision": "HEAD@{1}", "path": "code.py", "symbol": "f"}),
        ),
        ("git_blame", json!({"path": "code.py"})),
    ];
    let index = std::fs::read(scratch.root.join(".git/index")).unwrap();
    let replies = |scratch: &Scratch| {
        calls
            .clone()
            .map(|(tool, arguments)| scratch.text(tool, arguments))
    };
    let before = replies(&scratch);
    let settings = "color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.srcPrefix=x/ diff.external=false \
        diff.interHunkContext=50 diff.context=9 diff.algorithm=patience diff.renames=false diff.renameLimit=1 \
        diff.indentHeuristic=false diff.suppressBlankEmpty=true diff.orderFile=missing diff.relative=true \
        diff.submodule=log diff.ignoreSubmodules=all core.abbrev=20 core.quotePath=true core.bigFileThreshold=1 \
        diff.own.textconv=false diff.own.command=false diff.own.binary=true diff.own.xfuncname=a \
        diff.default.binary=true diff.own.algorithm=histogram core.pager=false log.showSignature=true log.follow=true \
        log.date=relative log.decorate=full log.showRoot=false format.pretty=oneline i18n.logOutputEncoding=UTF-16 \
        grep.patternType=perl blame.ignoreRevsFile=missing blame.showEmail=true status.showUntrackedFiles=no \
        status.renames=false status.aheadBehind=false status.showStash=true";
    for (name, value) in settings
        .split_whitespace()
        .filter_map(|setting| setting.split_once('='))
    {
        scratch.git(&["config", "--global", name, value]);
    }
    scratch.write("../.config/git/attributes", "*.txt -diff\n");
    scratch.options.git_env.extend([
        ("GIT_DIFF_OPTS".into(), "-u9".into()),
        ("GIT_EXTERNAL_DIFF".into(), "false".into()),
    ]);
    assert_eq!(replies(&scratch), before);
    assert!(std::fs::read(scratch.root.join(".git/index")).unwrap() == index);
}

#[test]
fn the_users_own_line_ending_rules_still_hold() {
    let scratch = Scratch::repo();
    scratch.write("../.config/git/attributes", "* text\n");
    scratch.write("a", "1\r\n2\r\n");
    scratch.commit("base");
    scratch.write("a", "1\r\n3\r\n");
    assert_snapshot!(scratch.stable(&scratch
            .text("git_diff_file", json!({}))), @"
    diff --git a/a b/a
    index 1191247..2b2f2e1 100644
    --- a/a
    +++ b/a
    @@ -1,2 +1,2 @@
     1
    -2
    +3
    Compared: index → work tree.
    ");
}

#[test]
fn a_denied_file_is_one_line_even_when_renamed() {
    let secret = format!("KEY=hunter2\n{}", numbered(9));
    let scratch = Scratch::with(&[
        (".env", &secret),
        ("a/.env.local", "KEY=hunter3\n"),
        ("z", "1\n"),
    ]);
    scratch.git(&["mv", ".env", "settings"]);
    scratch.write("settings", secret.replace("hunter2", "hunter4"));
    scratch.write("a/.env.local", "KEY=hunter5");
    scratch.write("z", "2\n");
    scratch.commit("move");
    let reply = scratch.json("git_diff_commit", json!({}));
    assert!(!reply.to_string().contains("hunter") && diff_of(&reply).ends_with("-1\n+2\n"));
    assert_eq!(diff_of(&reply).matches("deny list").count(), 2);
    assert_eq!(reply["total_lines"], diff_of(&reply).lines().count());
    let probe = |pattern: &str| scratch.text("git_diff_commit", json!({"pattern": pattern}));
    assert_eq!(probe("hunter2"), probe("hunter9"));
    assert!(
        !scratch
            .text("git_diff_commit", json!({"revision": "HEAD..HEAD^"}))
            .contains("hunter")
    );
}

#[test]
fn conflicts_read_as_git_prints_them() {
    let mut scratch = conflicted();
    assert!(!bare_diff(&scratch, json!({})).contains("hunter"));
    let found = scratch.text("git_diff_file", json!({"pattern": "theirs", "context": 0}));
    assert_snapshot!(scratch.stable(&found), @"
    diff --cc sub/both
    index 070e23d,4e36794..0000000
    --- a/sub/both
    +++ b/sub/both
    @@@ -2,0 -2,1 +5,1 @@@
    + theirs
    Matches at #15. Compared: index → work tree.
    ");
    scratch.options.allow.push(".env".into());
    assert_eq!(bare_diff(&scratch, json!({})), oracle(&scratch, &[]));
    assert_eq!(
        bare_diff(&scratch, json!({"status": "staged"})),
        oracle(&scratch, &["--cached"])
    );
    scratch.root.push("sub");
    scratch.options.max_diff_lines = 1;
    let reply = scratch.json("git_diff_file", json!({}));
    let paths: Vec<_> = reply["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| &file["path"])
        .collect();
    assert_eq!(paths, [".env", "both", "a", "lost"]);
}

#[test]
fn a_root_below_the_top_sees_only_itself() {
    let mut scratch = Scratch::with(&[("sub/a", "1\n"), ("subway", "1\n")]);
    scratch.write("sub/a", "2\n");
    scratch.write("subway", "2\n");
    scratch.root.push("sub");
    assert_eq!(
        bare_diff(&scratch, json!({})),
        oracle(&scratch, &["--relative"])
    );
    assert_eq!(
        scratch
            .error("git_diff_file", json!({"paths": "../subway"}))
            .kind(),
        ErrorKind::OutsideRoot
    );
}

#[test]
fn bytes_that_are_not_utf8_are_named() {
    let scratch = Scratch::with(&[("a", "1\n")]);
    scratch.write("a", b"caf\xe9\n");
    let reply = scratch.json("git_diff_file", json!({}));
    assert_eq!(diff_of(&reply), oracle(&scratch, &[]));
    assert_snapshot!(scratch.stable(reply["info"].as_str().unwrap()), @"Bytes that are not UTF-8 show as �; read_file decodes the file.");
}

#[test]
fn submodules_and_intent_to_add_read_as_git_prints_them() {
    let scratch = Scratch::repo();
    scratch.git(&["init", "-q", "inner"]);
    scratch.git(&["-C", "inner", "commit", "-q", "--allow-empty", "-m", "one"]);
    scratch.write(
        ".gitmodules",
        "[submodule \"inner\"]\npath = inner\nurl = ./inner\n",
    );
    scratch.commit("base");
    scratch.git(&["-C", "inner", "commit", "-q", "--allow-empty", "-m", "two"]);
    scratch.write("inner/untracked", "");
    scratch.write("later", "1\n");
    scratch.git(&["add", "-N", "later"]);
    let wanted = oracle(&scratch, &[]);
    scratch.git(&["config", "submodule.inner.ignore", "all"]);
    assert_eq!(bare_diff(&scratch, json!({})), wanted);
    assert_eq!(
        diff_of(&scratch.json("git_diff_file", json!({"status": "staged"}))),
        ""
    );
}
