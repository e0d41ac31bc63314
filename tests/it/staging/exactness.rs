//! A write does what was asked for, where it was meant, and says truly why it could not.
#![cfg(unix)]

use insta::assert_snapshot;
use serde_json::json;

use super::{edited, with_edits};
use crate::support::Scratch;

/// A conflict between `main` and a commit of `topic` by another author, with `topic` checked out.
fn diverged(repo: Scratch, subject: &str) -> Scratch {
    repo.write("f", "base\n");
    repo.commit("base");
    repo.git(&["branch", "topic"]);
    repo.write("f", "main\n");
    repo.commit("main");
    repo.git(&["switch", "-q", "topic"]);
    repo.write("f", "topic\n");
    repo.git(&[
        "commit",
        "-qam",
        subject,
        "--author=Other <other@example.com>",
        "--date=@1000000000 +0000",
    ]);
    repo
}

/// Runs a git command that stops on the conflict, and resolves it.
fn stop_and_resolve(repo: &Scratch, command: &[&str]) {
    assert!(
        !repo
            .command("git")
            .args(command)
            .output()
            .unwrap()
            .status
            .success()
    );
    repo.write("f", "resolved\n");
    repo.git(&["add", "f"]);
}

fn last_commit(repo: &Scratch) -> String {
    repo.git(&["log", "-1", "--format=%an %at %B"])
        .trim()
        .to_owned()
}

#[test]
fn unknown_arguments_and_empty_strings_never_widen_a_write() {
    let repo = edited(&[2]);
    repo.call(
        "git_stage_patch",
        json!({"paths": "f", "max_tokens": 500, "other": null, "wait_for_previous": true}),
    );
    repo.write("f", with_edits(&[2, 12]));
    for (tool, arguments) in [
        ("git_discard", json!({"paths": ["."], "keep": ["a"]})),
        ("git_discard", json!({"paths": ["f"], "ids": ""})),
        ("git_discard", json!({"paths": ["f"], "patches": ""})),
        ("git_commit", json!({"ids": "", "message": "m"})),
        ("git_commit", json!({"paths": "", "message": "m"})),
        (
            "git_commit",
            json!({"commits": [{"paths": "f", "message": "m", "but": "x"}]}),
        ),
        ("git_undo", json!({"action": "list"})),
    ] {
        repo.refused(tool, arguments, "invalid_argument");
    }
}

#[test]
fn a_hook_that_reformats_leaves_no_reversal_staged() {
    let repo = edited(&[2]);
    repo.git(&["add", "f"]);
    repo.write("f", with_edits(&[2, 3, 20]));
    repo.hook(
        "pre-commit",
        "sed -i.bak s/edit/EDIT/ f; rm f.bak; git add f",
    );
    // The hook stages all of the file, and so also lines that were not selected.
    repo.call(
        "git_commit",
        json!({"ids": repo.ids().last(), "message": "m", "accept": true}),
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_command_line_follows_gits_variables_unless_a_root_is_named() {
    let outer = edited(&[]);
    outer.git(&["init", "-q", "--bare", "-b", "main", "dots.git"]);
    outer.write("home/rc", "set\n");
    let commit = |words: &[&str]| {
        let mut morsel = outer.morsel();
        morsel
            .current_dir(outer.root.join("home"))
            .env("GIT_DIR", "../dots.git")
            .env("GIT_WORK_TREE", ".");
        assert!(
            morsel
                .args(["commit", "rc"])
                .args(words)
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    commit(&["-m", "inner"]);
    assert_eq!(
        outer.git(&["--git-dir=dots.git", "show", "main:rc"]),
        "set\n"
    );
    assert_eq!(outer.subjects(), ["base"]);
    commit(&["-m", "outer", "--root", ".."]);
    assert_eq!(outer.subjects(), ["base", "outer"]);

    let repo = edited(&[2]);
    repo.hook(
        "pre-commit",
        &format!(
            "{:?} diff --staged > .git/seen",
            env!("CARGO_BIN_EXE_morsel")
        ),
    );
    repo.git(&["commit", "-qam", "all"]);
    assert!(repo.read(".git/seen").contains("+edit 2"));
}

#[test]
fn a_branch_that_a_rebase_will_update_is_not_committed_to() {
    let repo = diverged(Scratch::repo(), "low");
    repo.git(&["branch", "low"]);
    repo.commit("high");
    stop_and_resolve(&repo, &["rebase", "--update-refs", "main"]);
    repo.write("new", "new\n");
    repo.refused(
        "git_commit",
        json!({"paths": "new", "branch": "low", "message": "m"}),
        "conflict",
    );
}

#[test]
fn a_concluded_pick_keeps_its_message_and_author_through_an_undo() {
    for (format, cleanup) in [
        ("files", "scissors"),
        ("files", "default"),
        ("reftable", "default"),
    ] {
        let mut repo = Scratch::folder();
        // A git without reftable ignores this.
        repo.options
            .git_env
            .push(("GIT_DEFAULT_REF_FORMAT".into(), format.into()));
        repo.git(&["init", "-q", "-b", "main"]);
        repo.git(&["config", "commit.cleanup", cleanup]);
        let repo = diverged(repo, "#123 fix it");
        repo.git(&["switch", "-q", "main"]);
        stop_and_resolve(&repo, &["cherry-pick", "topic"]);
        repo.call("git_commit", json!({}));
        repo.call("git_undo", json!({}));
        repo.call("git_commit", json!({}));
        assert_eq!(last_commit(&repo), "Other 1000000000 #123 fix it");
    }
}

#[test]
fn a_commit_in_a_stopped_rebase_keeps_the_message_and_the_author() {
    for (backend, message) in [
        ("--merge", None),
        ("--merge", Some("Reworded")),
        ("--apply", None),
    ] {
        let repo = diverged(Scratch::repo(), "Mine");
        stop_and_resolve(&repo, &["rebase", backend, "main"]);
        repo.call("git_commit", json!({"message": message}));
        assert_eq!(
            last_commit(&repo),
            format!("Other 1000000000 {}", message.unwrap_or("Mine"))
        );
        repo.write("new", "new\n");
        repo.refused("git_commit", json!({"paths": "new"}), "invalid_argument");
    }
}

#[test]
fn a_rewrite_names_what_it_cannot_keep() {
    let repo = edited(&[2]);
    repo.commit("two");
    repo.write(
        ".git/object",
        repo.git(&["cat-file", "commit", "HEAD"])
            .replacen("\n\n", "\nchange-id zyx\n\n", 1),
    );
    repo.git(&[
        "reset",
        "-q",
        repo.git(&["hash-object", "-w", "-t", "commit", ".git/object"])
            .trim(),
    ]);
    repo.git(&["notes", "add", "-m", "seen"]);
    repo.git(&["branch", "low"]);
    repo.git(&["tag", "v1"]);
    repo.edit("f", "edit 2", "mended");
    let text = repo.text("git_absorb", json!({"paths": "f", "base": "HEAD~"}));
    insta::assert_snapshot!(repo.stable(&text), @r#"
    Absorbed 1 patch (operation 1).
    [sha1] two (gets adf112d624dd)
    warning: The new commits lack the "change-id" header of [sha2].
    warning: The new commits lack the note in refs/notes/commits of [sha2].
    warning: Left behind on the old commits: low, tag v1. With `stack`, branches follow.
    "#);
}

#[test]
fn a_rewrite_says_only_what_is_so() {
    let repo = diverged(Scratch::repo(), "Mine");
    assert!(
        repo.text(
            "git_rewrite",
            json!({"base": "main", "commits": [{"from": "HEAD"}]})
        )
        .contains("1 commit behind main")
    );
    repo.write("f", "base\n");
    assert!(
        !repo
            .text("git_rewrite", json!({"base": "main", "drop": "HEAD"}))
            .contains("stay in the work tree")
    );
}

#[test]
fn a_marked_file_that_was_removed_is_nothing_to_commit() {
    let repo = edited(&[2]);
    repo.commit("two");
    repo.write("n", "n\n");
    repo.git(&["add", "-N", "n"]);
    std::fs::remove_file(repo.root.join("n")).unwrap();
    repo.refused(
        "git_commit",
        json!({"paths": "n", "message": "m"}),
        "invalid_argument",
    );
    repo.refused(
        "git_absorb",
        json!({"paths": "n", "base": "HEAD~"}),
        "invalid_argument",
    );
}

#[test]
fn a_linked_work_tree_inside_is_committed_only_by_name() {
    let repo = edited(&[]);
    repo.git(&["worktree", "add", "-q", "inner"]);
    assert_snapshot!(repo.shown("git_commit", json!({"paths": ".", "message": "m"})), @"
    error (invalid_argument): The selection has no changed line. Left alone, as a linked work tree: inner. Its own path takes it.
    hint: git_list_patches shows what there is to select.
    ");
}

#[test]
fn committing_a_repository_inside_earns_a_warning() {
    let repo = edited(&[]);
    repo.git(&["init", "-q", "inner"]);
    repo.git(&["-C", "inner", "commit", "-q", "--allow-empty", "-m", "m"]);
    assert_snapshot!(repo.shown("git_commit", json!({"paths": ".", "message": "m"})), @"
    Committed 1 patch (operation 1).
    [sha1] m (inner)
    warning: inner is another git repository: only a link to its commit is taken, and a clone will not have its files.
    ");
}

#[test]
fn a_failed_commit_names_the_true_cause() {
    let repo = edited(&[2]);
    repo.git(&["commit", "-q", "--amend", "--allow-empty-message", "-m", ""]);
    assert_snapshot!(repo.stable(&repo.refused(
            "git_commit",
            json!({"paths": "f", "amend": true}),
            "invalid_argument"
        )), @"
    error (invalid_argument): The commit's message would be empty.
    hint: Give a `message`.
    ");
    let commit = json!({"paths": "f", "message": "m"});
    repo.write(".git/refs/heads/main.lock", "");
    assert_snapshot!(repo.stable(&repo.refused("git_commit", commit.clone(), "locked")), @"
    error (locked): Another process holds the branch: [home]/root/.git/refs/heads/main.lock exists.
    hint: Call again when it is done. If no git is running, ask the user to remove [home]/root/.git/refs/heads/main.lock.
    ");
    repo.hook("pre-commit", "seq 400000; echo the real error; exit 1");
    assert!(
        repo.refused("git_commit", commit, "hook_failed")
            .contains("the real error")
    );
}

#[test]
fn a_filters_child_that_keeps_standard_error_is_not_waited_for() {
    let repo = edited(&[2]);
    repo.write(".git/info/attributes", "f filter=lingering\n");
    let child = "(while [ -d \"$PWD\" ] && [ ! -e .git/done ]; do sleep 0.05; done) </dev/null >/dev/null &";
    repo.git(&["config", "filter.lingering.clean", &format!("{child} cat")]);
    assert_eq!(repo.ids().len(), 1);
    repo.write(".git/done", "");
}

#[test]
fn a_large_untracked_file_is_one_line_until_it_is_named() {
    let repo = edited(&[2]);
    let log = format!("{}\n", "x".repeat(999)).repeat(9000);
    repo.write("big.log", &log);
    let listed = repo.patches(json!({}));
    assert_eq!(
        (&listed[0]["path"], &listed[0]["lines"], listed.len()),
        (&json!("big.log"), &json!([]), 2)
    );
    let named = &repo.json("git_list_patches", json!({"files": "big.log"}))["patches"][0];
    assert_eq!(
        (&named["id"], &named["new_lines"]),
        (&listed[0]["id"], &json!(9000))
    );
    repo.call("git_discard", json!({"ids": named["id"]}));
    repo.call("git_undo", json!({}));
    repo.call("git_stage_patch", json!({"ids": named["id"]}));
    assert!(repo.staged("big.log") == log);
}

#[test]
fn a_discard_past_the_limit_is_refused_before_anything_is_read() {
    let repo = edited(&[]);
    // With this filter, any attempt to read the file fails.
    repo.write(".git/info/attributes", "huge filter=never\n");
    repo.git(&["config", "filter.never.required", "true"]);
    std::fs::File::create(repo.root.join("huge"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    assert_eq!(
        repo.error("git_discard", json!({"paths": "."}))
            .kind()
            .as_str(),
        "too_large"
    );
}

#[test]
fn post_rewrite_is_run_by_git_wherever_git_finds_it() {
    let repo = edited(&[2]);
    let old = repo.commit("two");
    repo.hook("post-rewrite", "cat > .git/rewritten");
    repo.git(&["config", "hook.own.event", "post-rewrite"]);
    repo.git(&["config", "hook.own.command", "touch .git/configured #"]);
    let marker = repo.root.join(".git/configured");
    repo.git(&["hook", "run", "post-rewrite"]);
    let git_runs_it = std::fs::remove_file(&marker).is_ok();
    repo.edit("f", "edit 2", "mended");
    repo.call("git_absorb", json!({"paths": "f", "base": "HEAD~"}));
    assert_eq!(
        (repo.read(".git/rewritten"), marker.exists()),
        (format!("{old} {}\n", repo.sha("HEAD")), git_runs_it)
    );
}

#[test]
fn a_path_beside_ids_that_are_elsewhere_is_not_blamed_on_the_ids() {
    let repo = edited(&[2]);
    repo.write("notes", "notes\n");
    let listed = repo.call("git_list_patches", json!({"files": "f"}));
    let call = json!({"ids": listed.json()["patches"][0]["id"], "paths": "notes", "message": "m"});
    insta::assert_snapshot!(repo.refused("git_commit", call, "stale"), @"
    error (stale): f7f2eefae2fb is in f, not in the path given for it.
    hint: Nothing was changed. Beside IDs, paths only say where the IDs are. To take another file too, give its IDs.
    ");
}
