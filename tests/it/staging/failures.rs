//! An error means that nothing changed, or says what did, also when rolling back fails.
#![cfg(unix)]

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::json;

use super::{edited, writes};
use crate::support::{Scratch, seeds};

/// The git commands that write to disk, as a pattern for their arguments with a space at each end.
const WRITING: &str = r#"*" apply "*|*" update-ref "*|*" symbolic-ref -m "*|*" update-index "*|*" commit "*|*" add "*|*" commit-tree "*|*" hash-object -w "*|*" write-tree "*|*" read-tree "*|*" checkout-index "*|*" fast-import "*|*" unpack-objects "*"#;
const DISK_IS_FULL: &str = "{ echo 'fatal: No space left on device' >&2; exit 128; }";

/// Shell code under which the `first` to the `last` of the writing commands fail. With `is_late`, only those count that
/// run once the operation is journalled.
fn filling(repo: &Scratch, first: usize, last: usize, is_late: bool) -> String {
    let journal = repo.root.join(".git/morsel/journal");
    let mut script = String::new();
    if is_late {
        script = format!(
            "for entry in {journal:?}/*.pending; do [ -e \"$entry\" ] || exec git \"$@\"; done\n"
        );
    }
    let counter = repo.counter();
    script
        + &format!(
            "case \" $* \" in {WRITING}) {counter}; [ $count -lt {first} ] || [ $count -gt {last} ] || {DISK_IS_FULL};; esac"
        )
}

#[test]
fn an_error_means_that_nothing_changed_or_says_what_did() {
    let results: Vec<_> = writes::ALL.iter().map(writes::Write::result).collect();
    for seed in seeds(26) {
        let mut rng = Rng::with_seed(seed);
        let kind = seed as usize % writes::ALL.len();
        let write = &writes::ALL[kind];
        let repo = (write.set_up)();
        let (old, old_state) = (repo.contents(), repo.state());
        let first = 1 + rng.usize(0..4) * rng.usize(1..4);
        let last = first + rng.choice([0, 1, 1000]).unwrap();
        let script = filling(&repo, first, last, rng.u8(0..4) > 0);
        let output = repo.call_with_git_wrapped(&script, write.tool, &(write.arguments)(&repo));
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let context = format!(
            "seed {seed}, {} failing from {first} to {last}: {said}",
            write.tool
        );
        if output.status.success() {
            assert_eq!(repo.contents(), results[kind], "{context}");
            continue;
        }
        assert!(said.contains("The disk is full."), "{context}");
        let is_unchanged = repo.state() == old_state && repo.contents() == old;
        assert_eq!(
            said.contains("Nothing was changed."),
            is_unchanged,
            "{context}"
        );
        assert_eq!(said.contains("Left changed:"), !is_unchanged, "{context}");
        let recovery = repo.recover();
        assert_eq!(repo.contents(), old, "{context}{recovery}");
    }
}

#[test]
fn a_rebase_that_cannot_be_rolled_back_says_that_the_branch_has_moved() {
    let repo = writes::dirty_and_behind();
    let before = repo.state();
    // Once the branches have moved, the file cannot be written, and no git command can write either.
    let fill = format!(
        "case \" $* \" in {WRITING}) [ ! -e .git/full ] || {DISK_IS_FULL};; esac
        case \" $* \" in *\" update-ref \"*) touch .git/full; mkdir .morsel-7c41e09b5d.tmp;; esac"
    );
    let output = repo.call_with_git_wrapped(&fill, "git_rewrite", &json!({"onto": "main"}));
    assert_snapshot!(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), @"
    error (io): The disk is full. Could not write f: File exists (os error 17).
    Rolling back failed too: git apply failed: fatal: No space left on device
    Left changed: the branch topic, the index's f.
    hint: Mend the cause. The next write of morsel's then puts this right first.
    ");
    std::fs::remove_dir(repo.root.join(".morsel-7c41e09b5d.tmp")).unwrap();
    assert_snapshot!(repo.recover(), @"
    error (not_found): There is no nowhere.
    An interrupted write (rebase 1 commit onto main) was rolled back first.
    hint: list_files shows what there is.
    ");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_hook_that_refuses_or_cannot_start_is_named() {
    let mut errors = String::new();
    for hook in ["pre-commit", "commit-msg", "reference-transaction"] {
        let repo = edited(&[2]);
        repo.hook(hook, "echo 'not today' >&2; exit 1");
        let arguments = json!({"paths": "f", "message": "m"});
        let error = repo.refused("git_commit", arguments, "hook_failed");
        errors += &format!("{}\n", error.lines().next().unwrap());
    }
    assert_snapshot!(errors, @"
    error (hook_failed): The pre-commit hook refused.
    error (hook_failed): The commit-msg hook refused.
    error (hook_failed): The reference-transaction hook refused.
    ");

    let repo = edited(&[2]);
    repo.hook("pre-commit", "");
    repo.write(".git/hooks/pre-commit", "#!/no/such/shell\n");
    let arguments = json!({"paths": "f", "message": "m"});
    let error = repo.refused("git_commit", arguments, "hook_failed");
    assert_snapshot!(error.lines().next().unwrap(), @"error (hook_failed): The pre-commit hook refused.");
}

/// Takes as long as the grace that a cancelled hook gets.
#[test]
fn a_hook_that_hangs_while_branches_move_can_be_cancelled() {
    let repo = writes::dirty_and_behind();
    let hang = r#"[ "$1" != prepared ] || { kill $(cat .git/pid); exec sleep 600; }"#;
    repo.hook("reference-transaction", hang);
    let before = repo.state();
    let output = repo.run_with_pid(&["rebase", "main"]);
    assert_snapshot!(String::from_utf8_lossy(&output.stderr), @"
    error (io): The call was cancelled, and git update-ref had to be ended: a hook or a filter of it hung.
    hint: Mend that, then call again.
    ");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_filter_that_fails_or_is_missing_is_named_and_nothing_changes() {
    let calls = [
        ("clean", "git_stage_patch", json!({"paths": "f"})),
        ("clean", "git_commit", json!({"paths": "f", "message": "m"})),
        ("clean", "git_rewrite", json!({"onto": "main"})),
        ("process", "git_stage_patch", json!({"paths": "f"})),
        ("smudge", "git_discard", json!({"paths": "f"})),
        ("smudge", "git_rewrite", json!({"onto": "main"})),
        (
            "smudge",
            "git_restore",
            json!({"source": "main", "paths": "f"}),
        ),
    ];
    for (filter, tool, arguments) in calls {
        for program in ["false", "no-such-filter"] {
            let repo = writes::dirty_and_behind();
            repo.write(".git/info/attributes", "f filter=broken\n");
            repo.git(&["config", &format!("filter.broken.{filter}"), program]);
            let error = repo.refused(tool, arguments.clone(), "git");
            // The rest is git's own wording, which differs between its versions.
            assert!(
                error.contains(program) && error.contains("A filter"),
                "{filter}, {tool}: {error}"
            );
        }
    }
}

#[test]
fn a_filters_process_that_ends_late_is_named() {
    let repo = writes::dirty_and_behind();
    repo.write(".git/info/attributes", "f filter=late\n");
    // It reads all of git's greeting, so that git is waiting for an answer when it ends.
    repo.git(&["config", "filter.late.process", "head -c 40 >/dev/null"]);
    let error = repo.refused("git_stage_patch", json!({"paths": "f"}), "git");
    assert!(error.contains("late (head -c 40 >/dev/null)"), "{error}");
}

#[test]
fn a_filter_that_hangs_can_be_cancelled() {
    for (filter, words) in [("clean", ["stage", "f"]), ("smudge", ["discard", "f"])] {
        let repo = edited(&[2]);
        repo.write(".git/info/attributes", "f filter=slow\n");
        let before = repo.state();
        let hang = format!(
            "kill $(cat {:?}); exec sleep 600",
            repo.root.join(".git/pid")
        );
        repo.git(&["config", &format!("filter.slow.{filter}"), &hang]);
        assert_eq!(repo.run_with_pid(&words).status.code(), Some(1));
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn with_a_read_only_git_folder_reads_work_and_a_write_names_the_cause() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    let repo = edited(&[2]);
    repo.call("git_checkpoint", json!({}));
    let before = repo.state();
    let home = repo.home.path();
    let tool = |words: &[&str]| repo.command(words[0]).args(&words[1..]).status().unwrap();
    // Permissions do not bind root, so then another user runs a copy of the program.
    let is_root = home.metadata().unwrap().uid() == 0;
    let mut program = env!("CARGO_BIN_EXE_morsel").to_owned();
    if is_root {
        tool(&["cp", &program, "../morsel"]);
        tool(&["chown", "-R", "65534", ".."]);
        program = home.join("morsel").to_str().unwrap().to_owned();
    }
    tool(&["chmod", "-R", "a-w", ".git"]);
    let run = |words: &str| {
        let mut command = repo.command(&program);
        if is_root {
            command.uid(65534);
        }
        command.args(words.split(' ')).output().unwrap()
    };
    for read in [
        "status",
        "diff",
        "patches",
        "show --since start",
        "undo --list",
        "stage f --dry-run",
    ] {
        let output = run(read);
        assert!(output.status.success(), "{read}: {output:?}");
    }
    let error = run("commit f -m m").stderr;
    tool(&["chmod", "-R", "u+w", ".git"]);
    if is_root {
        tool(&["chown", "-R", "0", ".."]);
    }
    assert_snapshot!(repo.stable(&String::from_utf8_lossy(&error)), @"
    error (io): The git folder is read-only, so nothing was changed. Could not write in [home]/root/.git/morsel: Permission denied (os error 13).
    hint: If a sandbox protects it, ask for this command to run outside it, or call morsel's MCP tool. Reading works.
    ");
    assert_eq!(repo.state(), before);
}
