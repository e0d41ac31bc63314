//! What differs on other machines: a file system that ignores case, and a git folder that a sandbox has made read-only.
//!
//! The tests of spellings hold on both kinds of file system. `checks/ignoring-case` runs them on the other kind.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use insta::assert_snapshot;
use serde_json::json;

use crate::conversations::Agent;
use crate::front::run_with;
use crate::support::Scratch;

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

fn ignores_case(repo: &Scratch) -> bool {
    repo.root.join(".GIT").exists()
}

fn status(repo: &Scratch) -> String {
    repo.git(&["status", "--porcelain"])
}

/// Every file as the disk spells it, with its content.
fn on_disk(repo: &Scratch) -> String {
    let output = repo
        .command("grep")
        .args(["-r", "--exclude-dir=.git", "", "."])
        .output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines.join("\n")
}

#[test]
fn no_spelling_of_a_denied_file_shows_it() {
    let spellings = |name: &str| [name.to_owned(), name.to_uppercase()];
    for (rule, stored) in [
        ("keys", "keys"),
        (COMPOSED, COMPOSED),
        (COMPOSED, DECOMPOSED),
        (DECOMPOSED, COMPOSED),
    ] {
        for is_clients in [false, true] {
            let mut repo = Scratch::repo();
            repo.write(format!("{stored}/k"), "SECRET\n");
            if is_clients {
                let settings = json!({"permissions": {"deny": [format!("Read(./{rule}/**)")]}});
                repo.write(".claude/settings.json", settings.to_string());
                repo.options.client_rules = true;
            } else {
                repo.options.deny.push(rule.into());
            }
            for folder in ["keys", COMPOSED, DECOMPOSED]
                .into_iter()
                .flat_map(spellings)
            {
                let read = repo.shown("read_file", json!({"path": format!("{folder}/k")}));
                let found = repo.shown("grep_files", json!({"pattern": "S.CRET", "path": folder}));
                assert!(
                    !(read + &found).contains("SECRET"),
                    "{rule:?} {stored:?} {folder:?}"
                );
            }
        }
    }
    let mut repo = Scratch::with(&[("keys/k", "SECRET\n")]);
    repo.options.deny.push("Keys".into());
    let read = repo.toolbox().call("read_file", json!({"path": "keys/k"}));
    assert_eq!(read.is_err(), ignores_case(&repo));
}

#[test]
fn a_path_means_the_file_that_the_system_opens_by_it() {
    let accented = format!("Src/{DECOMPOSED}");
    for (stored, given) in [
        ("Src/Main.py", "src/main.PY".to_owned()),
        (&accented, format!("SRC/{COMPOSED}")),
    ] {
        let repo = Scratch::with(&[(stored, "old\n")]);
        let agent = Agent::new(&repo, "a");
        let opens = repo.root.join(&given).exists();
        agent.write(if opens { &given } else { stored }, "new\n");
        for tool in ["git_diff_file", "git_list_patches"] {
            let shown = agent.shown(tool, json!({"paths": [given], "since": "start"}));
            assert_eq!(shown.contains("+new"), opens, "{tool} {given}: {shown}");
        }
        repo.shown("git_stage_patch", json!({"paths": [given]}));
        assert_eq!(status(&repo).starts_with("M "), opens, "{given}");
    }
}

#[test]
fn gits_spelling_of_a_tracked_file_holds_where_the_disk_has_another() {
    let repo = Scratch::with(&[("Readme", "old\n")]);
    std::fs::rename(repo.root.join("Readme"), repo.root.join("README")).unwrap();
    repo.write("README", "new\n");
    repo.call("git_stage_patch", json!({"paths": "Readme"}));
    let expected = if ignores_case(&repo) {
        "M  Readme\n"
    } else {
        "D  Readme\n?? README\n"
    };
    assert_eq!(status(&repo), expected);
}

#[test]
fn a_rebase_over_a_change_of_case_carries_edits_and_can_be_undone() {
    for is_edited in [false, true] {
        let text = "one\ntwo\nthree\nfour\n";
        let repo = Scratch::with(&[("Readme", text), ("Src/a", "a\n")]);
        repo.git(&["branch", "topic"]);
        for (from, to) in [("Readme", "README"), ("Src", "tmp"), ("tmp", "src")] {
            repo.git(&["mv", from, to]);
        }
        repo.commit("respell");
        repo.git(&["switch", "-q", "topic"]);
        repo.write("topic", "topic\n");
        repo.commit("topic");
        if is_edited {
            repo.write("Readme", format!("{text}edit\n"));
        }
        let before = on_disk(&repo);
        repo.run(&["rebase", "main"]);
        assert_eq!(
            on_disk(&repo),
            before.replace("Readme", "README").replace("Src", "src")
        );
        assert_eq!(status(&repo), if is_edited { " M README\n" } else { "" });
        repo.run(&["undo"]);
        assert_eq!(on_disk(&repo), before);
    }
}

#[test]
fn a_lost_change_of_case_comes_back() {
    for edit in ["", "edit\n"] {
        let repo = Scratch::with(&[("Readme", "text\n"), ("other", "")]);
        repo.git(&["mv", "Readme", "README"]);
        repo.write("README", format!("text\n{edit}"));
        repo.write("other", "a person's\n");
        let before = (on_disk(&repo), status(&repo));
        let agent = Agent::new(&repo, "a");
        agent.shell("git reset --hard");
        agent.call("git_undo", json!({}));
        assert_eq!((on_disk(&repo), status(&repo)), before, "{edit:?}");
    }
}

#[test]
fn what_differs_only_in_case_never_overwrites_its_namesake() {
    let repo = Scratch::with(&[("f", "f\n")]);
    repo.git(&["switch", "-qc", "other"]);
    repo.write("notes", "theirs\n");
    repo.commit("notes");
    repo.git(&["switch", "-q", "main"]);
    repo.write("NOTES", "mine\n");
    let picked = repo.morsel().args(["pick", "other"]).output().unwrap();
    assert_eq!(picked.status.success(), !ignores_case(&repo));
    assert_eq!(repo.read("NOTES"), "mine\n");

    let main = repo.git(&["rev-parse", "main"]);
    let commit = json!({"paths": "NOTES", "message": "m", "branch": "MAIN"});
    assert_eq!(
        repo.toolbox().call("git_commit", commit).is_err(),
        ignores_case(&repo)
    );
    assert_eq!(repo.git(&["rev-parse", "main"]), main);
}

/// The binary, bound by permissions even where the tests run as root.
fn morsel_without_privileges(repo: &Scratch) -> Command {
    if repo.root.metadata().unwrap().uid() != 0 {
        return repo.morsel();
    }
    let mut command = repo.command("setpriv");
    command.args([
        "--bounding-set=-all",
        "--inh-caps=-all",
        env!("CARGO_BIN_EXE_morsel"),
    ]);
    command
}

#[test]
fn with_a_read_only_git_folder_reads_work_a_write_says_why_not_and_hooks_pass() {
    let repo = Scratch::with(&[("a.py", "def f():\n    return 1\n")]);
    repo.git(&["branch", "old"]);
    repo.write("b", "b\n");
    repo.commit("second");
    let agent = Agent::new(&repo, "a");
    agent.write("a.py", "def f():\n    return 2\n");
    agent.call("git_checkpoint", json!({"name": "saved"}));
    let chmod = |mode| {
        repo.command("chmod")
            .args(["-R", mode, ".git"])
            .status()
            .unwrap()
    };
    let before = repo.state();
    chmod("a-w");
    let run = |line: &str| {
        let mut morsel = morsel_without_privileges(&repo);
        let output = morsel
            .args(line.split(' '))
            .env("MORSEL_CONVERSATION", "a")
            .output();
        repo.stable(&String::from_utf8_lossy(&output.unwrap().stderr))
    };
    let reads = "read a.py;read a.py --revision saved;ls;grep f;find return;refs f;outline a.py;status;diff;\
        diff --since old;diff --since saved;diff --since start;show;show --previous old;log;blame a.py;patches;\
        patches --since start;conflicts;undo --list;checkpoint --list;commit --since start -m m --dry-run";
    for line in reads.split(';') {
        assert_eq!(run(line), "", "{line}");
    }
    let refusal = run("stage .");
    let writes = "unstage .;discard .;commit . -m m;restore --source old .;checkpoint;undo;absorb .;\
        reword HEAD -m m;revert HEAD;resolve --then abort";
    for line in writes.split(';') {
        assert_eq!(run(line), refusal, "{line}");
    }
    let event = json!({
        "session_id": "b", "cwd": repo.root, "tool_name": "Bash", "tool_input": {"command": "make"},
    });
    for hook in ["session-start", "before-tool", "after-tool"] {
        let mut morsel = morsel_without_privileges(&repo);
        let ended = run_with(
            morsel.args([hook, "claude-code"]),
            event.to_string().as_bytes(),
        );
        assert_eq!(ended.ok(), "");
    }
    chmod("u+w");
    assert_eq!(repo.state(), before);
    assert_snapshot!(refusal, @"
    error (io): The git folder is read-only, so nothing was changed. Could not write in [home]/root/.git/morsel: Permission denied (os error 13).
    hint: If a sandbox protects it, ask for this command to run outside it, or call morsel's MCP tool. Reading works.
    ");
}
