//! The deny list and the rules of clients, through every tool that can show a file's content.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::OUTLINE;
use crate::support::Scratch;

/// Each version of a hidden file has this word, and no reply may.
const SECRET: &str = "hush";

fn secret(version: &str) -> String {
    format!("from app import send\n\ndef {SECRET}_{version}():\n    send('{SECRET} {version}')\n")
}

fn settings(rules: &[&str]) -> String {
    json!({"permissions": {"deny": rules}}).to_string()
}

/// A repository whose calls follow the clients' rules, with the scratch folder's own user settings.
fn repo_with(files: &[(&str, &str)]) -> Scratch {
    let mut repo = Scratch::with(files);
    repo.options.client_rules = true;
    let folder = repo.home.path().join(".claude");
    repo.options
        .git_env
        .push(("CLAUDE_CONFIG_DIR".into(), folder.into()));
    repo
}

fn read(repo: &Scratch, path: &str) -> String {
    repo.shown("read_file", json!({"path": path}))
}

/// The first line of a read of each path.
fn first_lines(repo: &Scratch, paths: &[&str]) -> String {
    let first_line = |path: &&str| format!("{}\n", read(repo, path).lines().next().unwrap());
    paths.iter().map(first_line).collect()
}

/// Every call that could show some text of `path`.
fn calls_about(path: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("read_file", json!({"path": path})),
        ("read_file", json!({"path": path, "revision": "HEAD"})),
        ("read_file", json!({"paths": [path, "app.py"]})),
        (OUTLINE, json!({"path": path})),
        (OUTLINE, json!({})),
        (OUTLINE, json!({"revision": "HEAD"})),
        ("grep_files", json!({"pattern": "def|send"})),
        (
            "grep_files",
            json!({"pattern": "def|send", "revision": "HEAD"}),
        ),
        (
            "grep_files",
            json!({"pattern": "def|send", "ignored": true}),
        ),
        ("list_files", json!({})),
        ("find_code", json!({"query": "send"})),
        ("find_references", json!({"symbol": "send"})),
        ("git_diff_file", json!({})),
        ("git_diff_file", json!({"status": "staged"})),
        ("git_diff_file", json!({"since": "HEAD~1"})),
        ("git_diff_file", json!({"pattern": "def"})),
        ("git_diff_commit", json!({"commit": "HEAD"})),
        ("git_diff", json!({})),
        ("git_diff", json!({"revision": "HEAD"})),
        ("git_diff", json!({"since": "HEAD~1"})),
        ("git_log", json!({"patch": true, "count": 1})),
        ("git_log", json!({"paths": [path], "patch": true})),
        ("git_blame", json!({"path": path})),
        ("git_status", json!({})),
        ("git_list_patches", json!({})),
        ("git_list_patches", json!({"status": "staged"})),
        ("git_list_conflicts", json!({})),
        ("git_stage_patch", json!({"paths": [path], "dry_run": true})),
        ("git_discard", json!({"paths": [path], "dry_run": true})),
    ]
}

/// The tools whose reply has the secret.
fn leaks(repo: &Scratch, path: &str) -> Vec<String> {
    let mut leaks = Vec::new();
    for (tool, arguments) in calls_about(path) {
        let reply = match repo.toolbox().call(tool, arguments.clone()) {
            Ok(output) => format!("{}{}", output.text(), output.json()),
            Err(error) => error.json().to_string(),
        };
        if reply.contains(SECRET) {
            leaks.push(format!("{tool} {arguments}"));
        }
    }
    leaks
}

const APP: (&str, &str) = ("app.py", "def send(text):\n    return text\n");

#[test]
fn no_tool_shows_an_untracked_key_or_a_copy_of_a_denied_file() {
    let repo = repo_with(&[APP]);
    repo.commit("second");
    for path in ["prod.env", "tls/server.key", "tls/.server.key.swp", ".env~"] {
        repo.write(path, secret("untracked"));
    }
    assert_eq!(leaks(&repo, "prod.env"), [""; 0]);
    repo.git(&["add", "--intent-to-add", "."]);
    assert_eq!(leaks(&repo, "prod.env"), [""; 0]);
}

#[test]
fn a_denial_names_its_rule() {
    let mut repo = repo_with(&[
        (".claude/settings.json", &settings(&["Read(./project)"])),
        (".geminiignore", "\u{feff}gemini\r\n"),
        (".clineignore", "!include more\n"),
        ("more", "cline\n"),
        ("fixture.pem", "tracked\n"),
    ]);
    repo.options.deny = vec!["flag".into()];
    repo.write(".claude/settings.local.json", settings(&["Read(/local)"]));
    repo.write(
        "../.claude/settings.json",
        settings(&["Read(~/root/user)", "Read(/shown)"]),
    );
    let paths = [
        ".env",
        "flag",
        "project",
        "local",
        "user",
        "gemini",
        "cline",
        "id_rsa",
        ".netrc",
        "project.orig",
        "#.envrc#",
        "shown",
        "sample.env",
        "id_rsa.pub",
        "fixture.pem",
        "fixture.pem.orig",
    ];
    for path in paths.iter().filter(|path| **path != "fixture.pem") {
        repo.write(path, format!("the text of {path}\n"));
    }
    assert_snapshot!(first_lines(&repo, &paths), @"
    error (denied): .env is on the deny list, by the built-in rule .env.
    error (denied): flag is on the deny list, by --deny flag.
    error (denied): project is on the deny list, by Read(./project) in .claude/settings.json.
    error (denied): local is on the deny list, by Read(/local) in .claude/settings.local.json.
    error (denied): user is on the deny list, by Read(~/root/user) in [home]/.claude/settings.json.
    error (denied): gemini is on the deny list, by gemini in .geminiignore.
    error (denied): cline is on the deny list, by cline in .clineignore.
    error (denied): id_rsa is on the deny list, by the built-in rule id_rsa* for untracked files.
    error (denied): .netrc is on the deny list, by the built-in rule .netrc for untracked files.
    error (denied): project.orig is on the deny list, by Read(./project) in .claude/settings.json, as a copy of project.
    error (denied): #.envrc# is on the deny list, by the built-in rule .envrc for untracked files, as a copy of .envrc.
    shown, 1 line
    sample.env, 1 line
    id_rsa.pub, 1 line
    fixture.pem, 1 line
    fixture.pem.orig, 1 line
    ");
    repo.options.allow = vec!["project".into(), "id_rsa".into(), "gemini".into()];
    assert_snapshot!(first_lines(&repo, &["project", "project.orig", "id_rsa", "gemini"]), @"
    project, 1 line
    project.orig, 1 line
    id_rsa, 1 line
    gemini, 1 line
    ");
}

#[test]
fn a_key_that_git_tracked_is_shown_in_history_and_in_a_submodule() {
    let repo = repo_with(&[("old.pem", "public\n")]);
    repo.git(&["rm", "-q", "old.pem"]);
    assert!(
        repo.text("git_diff_file", json!({"status": "staged"}))
            .contains("-public")
    );
    repo.write("inner/ca.pem", "tracked there\n");
    repo.write("inner/own.pem", SECRET);
    repo.git(&["-C", "inner", "init", "-q"]);
    repo.git(&["-C", "inner", "add", "ca.pem"]);
    assert_snapshot!(first_lines(&repo, &["inner/ca.pem", "inner/own.pem"]), @"
    inner/ca.pem, 1 line
    error (denied): inner/own.pem is on the deny list, by the built-in rule *.pem for untracked files.
    ");
}

#[test]
fn the_rules_are_read_at_each_call_and_the_library_must_ask_for_them() {
    let mut repo = repo_with(&[("notes", "plain\n")]);
    let toolbox = repo.toolbox();
    let is_read = || toolbox.call("read_file", json!({"path": "notes"})).is_ok();
    assert!(is_read());
    repo.write(".cursorignore", "notes\n");
    assert!(!is_read());

    repo.options.client_rules = morsel::Options::default().client_rules;
    assert_eq!(
        repo.json("read_file", json!({"path": "notes"}))["content"],
        "plain\n"
    );
    let refused = repo.morsel().args(["read", "notes"]).output().unwrap();
    assert_snapshot!(String::from_utf8_lossy(&refused.stderr), @"
    error (denied): notes is on the deny list, by notes in .cursorignore.
    hint: Ask the user for what you need from it, or to start morsel with --allow for it.
    ");
    assert!(
        repo.run(&["--allow", "notes", "read", "notes"])
            .contains("plain")
    );
}

#[test]
fn the_rules_of_the_main_work_tree_and_of_the_top_hold_below_and_beside_it() {
    let mut repo = repo_with(&[
        ("sub/a", SECRET),
        ("sub/b", SECRET),
        (".cursorignore", "/sub/a\n"),
    ]);
    repo.write(".claude/settings.local.json", settings(&["Read(/sub/b)"]));
    repo.git(&["worktree", "add", "-q", "../linked"]);
    let main = repo.root.clone();
    repo.root = main.join("sub");
    assert_snapshot!(first_lines(&repo, &["a", "b"]), @"
    error (denied): a is on the deny list, by /sub/a in [home]/root/.cursorignore.
    error (denied): b is on the deny list, by Read(/sub/b) in [home]/root/.claude/settings.local.json.
    ");
    repo.root = main.with_file_name("linked");
    assert_snapshot!(first_lines(&repo, &["sub/a", "sub/b"]), @"
    error (denied): sub/a is on the deny list, by /sub/a in .cursorignore.
    error (denied): sub/b is on the deny list, by Read(/sub/b) in [home]/root/.claude/settings.local.json.
    ");
}

#[test]
fn a_rule_that_the_user_has_just_written_guards_an_untracked_secret() {
    let repo = repo_with(&[(".claude/settings.json", "{}"), ("tracked", "a\n")]);
    repo.write(".claude/settings.json", settings(&["Read(./token)"]));
    repo.write(
        ".claude/settings.local.json",
        settings(&["Read(./tracked)"]),
    );
    repo.write("token", SECRET);
    repo.write("tracked", SECRET);
    for tool in ["git_diff_file", "git_diff", "git_list_patches"] {
        for arguments in [json!({}), json!({"since": "HEAD"})] {
            assert!(!repo.shown(tool, arguments).contains(SECRET), "{tool}");
        }
    }
}

#[test]
fn an_ignore_file_hides_content_but_keeps_no_file_from_a_write() {
    let repo = repo_with(&[(".cursorignore", "*.lock\n"), ("a.lock", "1\n")]);
    repo.call("git_checkpoint", json!({"name": "before"}));
    repo.write("a.lock", SECRET);
    repo.write("new.lock", SECRET);
    assert_snapshot!(repo.shown("git_commit", json!({"since": "before", "message": "Lock"})), @"
    Committed 2 patches (operation 1).
    [sha1] Lock (a.lock, new.lock)
    ");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn no_tool_shows_what_a_client_hides() {
    for (file, rules) in [
        (".claude/settings.json", settings(&["Read(./vault/**)"])),
        (".cursorignore", "vault/\n".to_owned()),
    ] {
        let mut repo = repo_with(&[APP, (file, &rules)]);
        let path = "vault/keys.py";
        for version in ["first", "second"] {
            repo.write(path, secret(version));
            repo.commit(version);
        }
        repo.write(path, secret("staged"));
        repo.git(&["add", path]);
        repo.write(path, secret("unstaged"));
        repo.write("vault/new.py", secret("untracked"));
        assert_eq!(leaks(&repo, path), [""; 0], "{file}");

        repo.commit("third");
        repo.git(&["checkout", "-qb", "topic", "HEAD~1"]);
        repo.write(path, secret("topic"));
        repo.commit("topic");
        repo.git_stops(&["merge", "main"]);
        assert_eq!(leaks(&repo, path), [""; 0], "{file}, in a conflict");

        // The same calls do show it where no rule holds, so the check above can fail.
        repo.options.allow = vec!["vault/".into()];
        assert!(leaks(&repo, path).len() >= 15, "{:?}", leaks(&repo, path));
    }
}

#[test]
fn a_rule_that_a_change_adds_does_not_hide_that_change() {
    for (file, old_rules, new_rules) in [
        (
            ".cursorignore",
            "old.py\n".to_owned(),
            "old.py\nauth.py\n".to_owned(),
        ),
        (
            ".claude/settings.json",
            settings(&["Read(old.py)"]),
            settings(&["Read(old.py)", "Read(auth.py)"]),
        ),
    ] {
        let repo = repo_with(&[
            (file, &old_rules),
            ("auth.py", "check()\n"),
            ("old.py", "a\n"),
        ]);
        let check = |tool: &str, arguments: Value| {
            let reply = repo.text(tool, arguments);
            assert!(
                reply.contains("skip_check()") && !reply.contains(SECRET),
                "{file} {tool}:\n{reply}"
            );
        };
        repo.write(file, new_rules);
        repo.write("auth.py", "skip_check()\n");
        repo.write("old.py", SECRET);
        // A user adds a rule for Claude Code to keep it out of what is on disk.
        let check_uncommitted = |tool: &str, arguments: Value| {
            if file == ".cursorignore" {
                return check(tool, arguments);
            }
            let reply = repo.text(tool, arguments);
            assert!(
                reply.contains("auth.py") && !reply.contains("check()"),
                "{tool}:\n{reply}"
            );
        };
        check_uncommitted("git_diff_file", json!({}));
        check_uncommitted("git_list_patches", json!({}));
        check_uncommitted("git_diff_file", json!({"since": "HEAD"}));
        repo.git(&["add", "-A"]);
        check_uncommitted("git_diff_file", json!({"status": "staged"}));
        repo.commit("Tidy");
        check("git_diff_commit", json!({"commit": "HEAD"}));
        check("git_diff_file", json!({"against": "HEAD~"}));
        check("git_diff_file", json!({"since": "HEAD~"}));

        repo.write("auth.py", SECRET);
        assert!(!repo.text("git_diff_file", json!({})).contains(SECRET));
        if file != ".cursorignore" {
            for argument in ["against", "since"] {
                assert!(
                    !repo
                        .text("git_diff_file", json!({argument: "HEAD~"}))
                        .contains(SECRET)
                );
            }
        }
    }
}

#[test]
fn a_denied_file_that_was_moved_behind_gits_back_stays_denied() {
    for (rules, secret) in [
        (settings(&[]), "a/.env"),
        (settings(&["Read(keys)"]), "keys"),
    ] {
        let content = format!("A={SECRET}\nB=1\n");
        let repo = repo_with(&[(".claude/settings.json", &rules), (secret, &content)]);
        std::fs::remove_file(repo.root.join(secret)).unwrap();
        repo.write("conf", content + "C=edited since\n");
        repo.write("template", "A=\nB=1\n");
        let error = repo.refused("read_file", json!({"path": "conf"}), "denied");
        assert!(
            error.contains(&format!("as the content of {secret}")),
            "{error}"
        );
        for (tool, arguments) in [
            ("git_list_patches", json!({})),
            ("git_diff", json!({})),
            ("git_diff_file", json!({"since": "HEAD"})),
            ("grep_files", json!({"pattern": "A="})),
        ] {
            assert!(!repo.text(tool, arguments).contains(SECRET), "{tool}");
        }
        repo.call("read_file", json!({"path": "template"}));
        repo.git(&["add", "conf"]);
        assert!(
            !repo
                .text("git_diff_file", json!({"status": "staged"}))
                .contains(SECRET)
        );
        repo.call("git_stage_patch", json!({"paths": secret}));
        assert_eq!(repo.git(&["ls-files", secret]), "");
        repo.refused("read_file", json!({"path": "conf"}), "denied");
    }
}

#[test]
fn a_denied_file_stays_denied_after_git_mv_until_that_is_committed() {
    let repo = repo_with(&[(".env", &format!("A={SECRET}\n")), ("plain", "A=1\n")]);
    repo.git(&["mv", ".env", "conf"]);
    repo.git(&["mv", "plain", "other"]);
    assert_snapshot!(repo.shown("read_file", json!({"path": "conf"})), @"
    error (denied): conf is on the deny list, by the built-in rule .env, as the content of .env.
    hint: Ask the user for what you need from it, or to start morsel with --allow for it.
    ");
    assert_snapshot!(repo.shown("grep_files", json!({"pattern": "A="})), @"
    other
    1:A=1
    Skipped 1 denied file: conf.
    ");
    repo.call("git_commit", json!({"message": "Rename"}));
    assert_eq!(
        repo.git(&["ls-tree", "--name-only", "HEAD"]),
        "conf\nother\n"
    );
    repo.call("read_file", json!({"path": "conf"}));
}

#[test]
fn an_anchored_rule_holds_in_a_linked_work_tree_below_the_root() {
    let repo = repo_with(&[("sec/x", SECRET), ("plain/sec/x", "plain\n")]);
    repo.write(".claude/settings.local.json", settings(&["Read(/sec/**)"]));
    repo.git(&["worktree", "add", "-q", ".claude/w"]);
    repo.refused("read_file", json!({"path": ".claude/w/sec/x"}), "denied");
    repo.call("read_file", json!({"path": "plain/sec/x"}));
}

#[test]
fn an_untracked_key_stays_denied_in_the_stash() {
    let repo = Scratch::with(&[("app.py", "pass\n")]);
    repo.write("k.pem", secret("key"));
    repo.write("notes.txt", "plain\n");
    repo.git(&["stash", "-uq"]);
    for (tool, arguments) in [
        (
            "read_file",
            json!({"paths": ["k.pem", "notes.txt"], "revision": "stash^3"}),
        ),
        (
            "grep_files",
            json!({"pattern": "send|plain", "revision": "stash^3"}),
        ),
        ("git_diff_commit", json!({"revision": "stash^3"})),
    ] {
        let reply = repo.shown(tool, arguments);
        assert!(
            reply.contains("plain") && !reply.contains(SECRET),
            "{reply}"
        );
    }
}

#[test]
fn a_key_in_an_older_entry_of_the_stash_stays_denied_though_a_newer_one_is_damaged() {
    let repo = Scratch::with(&[("app.py", "pass\n")]);
    for name in ["k.pem", "notes.txt"] {
        repo.write(name, secret(name));
        repo.git(&["stash", "-uq"]);
    }
    let older = json!({"path": "k.pem", "revision": "stash@{1}^3"});
    repo.refused("read_file", older.clone(), "denied");
    let tree = repo.git(&["rev-parse", "stash^3^{tree}"]);
    let (folder, name) = tree.trim().split_at(2);
    std::fs::remove_file(repo.root.join(format!(".git/objects/{folder}/{name}"))).unwrap();
    repo.refused("read_file", older, "denied");
}

#[test]
fn a_key_in_the_stash_is_not_picked_into_the_history() {
    let repo = Scratch::with(&[("app.py", "pass\n")]);
    repo.write("k.pem", secret("key"));
    repo.git(&["stash", "-uq"]);
    let pick = |flags: &[&str]| {
        let output = repo
            .morsel()
            .args(["pick", "stash^3"])
            .args(flags)
            .output()
            .unwrap();
        repo.stable(&String::from_utf8_lossy(&output.stderr))
    };
    assert_snapshot!(pick(&[]), @r#"
    error (conflict): That would commit k.pem, a denied file that the stash has as an untracked one.
    hint: Nothing was changed. If the user wants it in the history, this goes on: `morsel rewrite --partial --commits '[{"from":["stash^3"],"pick":true}]' --accept`
    "#);
    assert_eq!(repo.git(&["ls-files"]), "app.py\n");
    pick(&["--accept"]);
    assert_eq!(repo.git(&["ls-files"]), "app.py\nk.pem\n");
}
