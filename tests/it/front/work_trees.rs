//! A call reaches the work tree that it means, and a server never writes to one on a guess.

use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use morsel::Toolbox;
use serde_json::{Value, json};

use super::client::Client;
use super::{run, run_with, shell};
use crate::support::{Scratch, numbered};

const INNER: &str = ".claude/worktrees/x";

fn project() -> Scratch {
    Scratch::with(&[("a.py", "a = 1\n"), (".gitignore", ".claude/\n")])
}

/// Adds a linked work tree on a branch of that name, with an edit.
fn add_work_tree(repo: &Scratch, folder: &str) -> PathBuf {
    repo.git(&["worktree", "add", "-q", folder]);
    repo.write(format!("{folder}/a.py"), "a = 'agent'\n");
    repo.root.join(folder).canonicalize().unwrap()
}

/// Adds the submodule `sub`, with an edit.
fn add_submodule(repo: &Scratch) {
    repo.git(&["init", "-q", "-b", "main", "sub"]);
    repo.write("sub/s.py", "s = 1\n");
    repo.git(&["-C", "sub", "add", "."]);
    repo.git(&["-C", "sub", "commit", "-qm", "inner"]);
    repo.git(&["submodule", "add", "-q", "./sub", "sub"]);
    repo.git(&["submodule", "--quiet", "absorbgitdirs"]);
    repo.commit("add sub");
    repo.write("sub/s.py", "s = 2\n");
}

fn server(repo: &Scratch, flags: &[&str]) -> Client {
    Client::new(repo.morsel().arg("mcp").args(flags))
}

fn subjects(repo: &Scratch, branch: &str) -> String {
    repo.git(&["log", "--format=%s", branch])
}

#[test]
fn a_server_does_not_commit_the_users_edit_for_an_agent_in_another_work_tree() {
    let repo = project();
    let mut client = server(&repo, &[]);
    repo.write("a.py", "a = 'user'\n");
    let inner = add_work_tree(&repo, INNER);
    let mut commit = |arguments: Value| repo.stable(&client.text("git_commit", arguments));
    assert_snapshot!(commit(json!({"paths": ["a.py"], "message": "guess"})), @"
    error (invalid_argument): Nothing was written, since it is not clear which work tree is meant. This server started in [home]/root (main). New or changed since then: [home]/root/.claude/worktrees/x (x).
    hint: Repeat the call with `work_tree` set to the folder that you work in.
    ");
    assert_snapshot!(commit(json!({"paths": ["a.py"], "message": "named", "work_tree": INNER})), @"
    Work tree: [home]/root/.claude/worktrees/x
    Committed 1 patch (operation 1).
    [sha1] named (a.py)
    ");
    repo.write(inner.join("a.py"), "a = 'again'\n");
    assert_snapshot!(commit(json!({"paths": [inner.join("a.py")], "message": "implied"})), @"
    Work tree: [home]/root/.claude/worktrees/x (paths count from there; give it as `work_tree` in later calls)
    Committed 1 patch (operation 2).
    [sha1] implied (a.py)
    ");
    assert_eq!(subjects(&repo, "x"), "implied\nnamed\nbase\n");
    assert_eq!(subjects(&repo, "main"), "base\n");
    commit(json!({"paths": ["a.py"], "message": "own", "work_tree": "."}));
    assert_eq!(subjects(&repo, "main"), "own\nbase\n");
}

#[test]
fn only_a_work_tree_that_was_used_since_the_start_raises_the_doubt() {
    let uses = [
        ("git status", false),
        ("cat a.py", false),
        ("echo more >> a.py", true),
        ("echo new > new", true),
        ("rm .gitignore", true),
        ("git add a.py", true),
        ("git commit -qam work", true),
        ("git switch -qc another", true),
    ];
    for (line, is_refused) in uses {
        let repo = project();
        let other = add_work_tree(&repo, "../other");
        let mut client = server(&repo, &[]);
        assert_eq!(run(shell(&repo, line).current_dir(other)).code, Some(0));
        repo.write("a.py", "a = 2\n");
        let reply = client.text("git_stage_patch", json!({"paths": "a.py"}));
        let staged = repo.git(&["diff", "--cached", "--name-only"]);
        assert_eq!(staged.is_empty(), is_refused, "{line}: {reply}");
    }
}

/// Runs both of Claude Code's hooks around `work`, as if the agent's shell stood in `folder`.
fn hooked<T>(
    repo: &Scratch,
    folder: &Path,
    tool: &str,
    input: &Value,
    work: impl FnOnce() -> T,
) -> T {
    let fire = |subcommand: &str, name: &str| {
        let event = json!({
            "session_id": "one", "cwd": folder, "hook_event_name": name,
            "tool_name": tool, "tool_input": input, "tool_use_id": input.to_string(),
        });
        let mut hook = repo.morsel();
        hook.args([subcommand, "claude-code"]).current_dir(folder);
        run_with(&mut hook, event.to_string().as_bytes()).ok();
    };
    fire("before-tool", "PreToolUse");
    let result = work();
    fire("after-tool", "PostToolUse");
    result
}

#[test]
fn a_hooks_folder_decides_unless_the_last_edit_was_elsewhere() {
    for folder in [INNER, "../outer"] {
        let repo = project();
        let mut client = server(&repo, &[]);
        let other = add_work_tree(&repo, folder);
        let mut call = |from: &Path, tool: &str, arguments: Value| {
            let name = format!("mcp__morsel__{tool}");
            hooked(&repo, from, &name, &arguments, || {
                client.text(tool, arguments.clone())
            })
        };
        let edit = |shell_folder: &Path, path: PathBuf| {
            let input = json!({"file_path": path});
            hooked(&repo, shell_folder, "Write", &input, || {
                repo.write(&path, "new\n")
            });
        };
        let staged = |top: &Path| {
            repo.git(&[
                "-C",
                top.to_str().unwrap(),
                "diff",
                "--cached",
                "--name-only",
            ])
        };
        repo.write("a.py", "a = 'user'\n");
        let read = call(&other, "read_file", json!({"path": "a.py"}));
        assert!(read.contains("a = 'agent'"), "{read}");
        call(&other, "git_stage_patch", json!({"paths": ["a.py"]}));
        assert_eq!([staged(&other), staged(&repo.root)], ["a.py\n", ""]);

        edit(&repo.root, other.join("b.py"));
        let refusal = call(&repo.root, "git_stage_patch", json!({"paths": ["."]}));
        assert!(
            refusal.starts_with("error (invalid_argument)"),
            "{folder}: {refusal}"
        );
        edit(&repo.root, repo.root.join("c.py"));
        call(&repo.root, "git_stage_patch", json!({"paths": ["c.py"]}));
        assert_eq!([staged(&other), staged(&repo.root)], ["a.py\n", "c.py\n"]);

        let input = json!({"command": format!("cd {folder} && echo more >> b.py")});
        hooked(&repo, &repo.root, "Bash", &input, || {
            repo.write(other.join("b.py"), "new\nmore\n")
        });
        let refusal = call(&repo.root, "git_discard", json!({"paths": ["a.py"]}));
        assert_eq!(repo.read("a.py"), "a = 'user'\n", "{refusal}");
    }
}

#[test]
fn a_flag_a_variable_or_a_calls_meta_names_the_conversation() {
    let repo = project();
    let path = repo.root.join("mine.py");
    hooked(
        &repo,
        &repo.root,
        "Write",
        &json!({"file_path": path}),
        || repo.write(&path, "1\n"),
    );
    repo.write("theirs.py", "2\n");
    let line = "diff --since start --name-only";
    for command in [
        format!("morsel --conversation one {line}"),
        format!("MORSEL_CONVERSATION=one CLAUDE_CODE_SESSION_ID=other morsel {line}"),
        format!("CLAUDE_CODE_SESSION_ID=one morsel {line}"),
    ] {
        assert_eq!(
            run(&mut shell(&repo, &command)).stdout,
            "mine.py\n",
            "{command}"
        );
    }
    let mut stale = repo.morsel();
    stale
        .args(["mcp", "--format=json"])
        .env("CLAUDE_CODE_SESSION_ID", "other");
    let call =
        json!({"name": "git_diff", "arguments": {"since": "start"}, "_meta": {"threadId": "one"}});
    let reply = Client::new(&mut stale).request("tools/call", call);
    let reply = &reply["structuredContent"];
    assert_eq!(
        (&reply["total_files"], &reply["files"][0]["path"]),
        (&json!(1), &json!("mine.py"))
    );
}

#[test]
fn a_named_root_reaches_only_the_work_trees_below_it_and_needs_no_guess() {
    let repo = project();
    let mut client = server(&repo, &["--root", "."]);
    add_work_tree(&repo, INNER);
    let outer = add_work_tree(&repo, "../outer");
    repo.write("a.py", "a = 2\n");
    let mut shown = |tool, arguments| repo.stable(&client.text(tool, arguments));
    assert_snapshot!(shown("git_stage_patch", json!({"paths": "a.py"})), @"
    Work tree: [home]/root
    Staged 1 patch in a.py (operation 1).
    ");
    assert_snapshot!(shown("read_file", json!({"path": "a.py", "work_tree": INNER})), @"
    Work tree: [home]/root/.claude/worktrees/x
    a.py, 1 line
    ```
    a = 'agent'
    ```
    ");
    assert_snapshot!(shown("git_status", json!({"work_tree": outer})), @r#"
    error (outside_root): "[home]/outer" lies outside the root that morsel was given.
    hint: Give `work_tree` a submodule or repository below the root, or one of [home]/root, [home]/root/.claude/worktrees/x.
    "#);
    let absolute = json!({"path": outer.join("a.py")});
    assert_eq!(
        repo.error("read_file", absolute).kind().as_str(),
        "outside_root"
    );
}

#[test]
fn every_tool_is_served_from_the_work_tree_that_it_names() {
    let mut repo = project();
    let outer = add_work_tree(&repo, "../outer");
    repo.options.linked_work_trees = true;
    repo.write(outer.join("only.py"), "def only():\n    pass\n\nonly()\n");
    let there = Toolbox::new(&outer, repo.options.clone()).unwrap();
    let text = |reply: Result<morsel::Output, morsel::Error>| match reply {
        Ok(output) => output.text().to_owned(),
        Err(error) => error.text(),
    };
    let carried = format!(r#""work_tree":{}"#, json!(outer));
    for spec in Toolbox::all_specs() {
        let given = json!({
            "paths": ["only.py"], "pattern": "only", "query": "only", "message": "m", "dry_run": true, "list": true,
        });
        let mut arguments = given.as_object().unwrap().clone();
        let properties = &spec.input_schema()["properties"];
        assert_eq!(properties["work_tree"], json!({"type": "string"}));
        arguments.retain(|name, _| properties.get(name).is_some());
        if spec.name() == "find_references" {
            arguments.insert("symbol".into(), "only".into());
        }
        let wanted = text(there.call(spec.name(), arguments.clone().into()));
        arguments.insert("work_tree".into(), json!(outer));
        let got = text(repo.toolbox().call(spec.name(), arguments.into()));
        let got = got.replace(&format!(",{carried}"), "");
        assert_eq!(got.replace(&format!(" {{{carried}}}"), ""), wanted);
    }
}

#[test]
fn next_stays_in_the_work_tree_and_within_the_budget() {
    let repo = project();
    let inner = add_work_tree(&repo, INNER);
    repo.write(inner.join("a.py"), numbered(400));
    let first = json!({"path": inner.join("a.py"), "max_tokens": 400});
    let pages = repo.pages("read_file", first);
    let content = pages
        .iter()
        .map(|page| page.json()["content"].as_str().unwrap());
    assert_eq!(content.collect::<String>(), numbered(400));
    assert!(
        pages
            .iter()
            .all(|page| crate::support::tokens(page.text()) <= 400)
    );

    for first in [
        format!("morsel read a.py --work-tree {INNER}"),
        format!("morsel --root . read {INNER}/a.py --work-tree {INNER}"),
        format!("morsel diff -- {INNER}/a.py"),
    ] {
        let mut line = first.replace("morsel", "morsel --max-tokens 700");
        let mut lines = 0;
        loop {
            let page = run(&mut shell(&repo, &line)).ok();
            let is_content = |line: &&str| line.trim_start_matches('+').starts_with("line ");
            lines += page.lines().filter(is_content).count();
            match page.lines().last().unwrap().strip_prefix("next: ") {
                Some(next) => line = next.to_owned(),
                None => break,
            }
        }
        assert_eq!(lines, 400, "{first}");
    }
}

#[test]
fn a_path_in_another_repository_is_never_said_to_have_no_changes() {
    let repo = project();
    add_submodule(&repo);
    add_work_tree(&repo, INNER);
    assert_snapshot!(repo.shown("git_list_patches", json!({"files": "sub/s.py"})), @"
    Work tree: [home]/root/sub (paths count from there; give it as `work_tree` in later calls)
    1 unstaged patch.
    s.py:
    22f8c1caca9d L1
    [0]-s = 1
    [1]+s = 2
    ");
    assert_snapshot!(repo.shown("git_status", json!({"paths": INNER})), @"
    Work tree: [home]/root/.claude/worktrees/x (paths count from there; give it as `work_tree` in later calls)
    On x at [sha1], even with main
    unstaged:
     M a.py
    ");
    assert_snapshot!(repo.shown("git_list_patches", json!({"files": "sub"})), @"0 unstaged patches. Not looked into, as a submodule or another work tree: sub. For the changes in there, give it as `work_tree`.");
    assert_snapshot!(repo.shown("git_diff_file", json!({"paths": ["a.py", "sub/s.py"]})), @"
    error (not_found): sub/s.py is in sub, a submodule or another work tree with changes and a history of its own.
    hint: Make a call with `work_tree` [home]/root/sub, and with only its paths, which count from there.
    ");
    assert_snapshot!(repo.shown("git_discard", json!({"paths": "sub/s.py"})), @"
    error (not_found): sub/s.py is in sub, a submodule or another work tree with changes and a history of its own.
    hint: Make a call with `work_tree` [home]/root/sub, and with only its paths, which count from there.
    ");
    assert_eq!(repo.read("sub/s.py"), "s = 2\n");
    repo.run(&["commit", "--work-tree", "sub", "s.py", "-m", "inside"]);
    assert_eq!(
        repo.git(&["-C", "sub", "log", "--format=%s"]),
        "inside\ninner\n"
    );
}

#[test]
fn on_the_command_line_a_path_into_a_neighbouring_work_tree_names_it() {
    let repo = project();
    add_work_tree(&repo, "../outer");
    repo.write("a.py", "a = 'user'\n");
    repo.run(&["commit", "../outer/a.py", "-m", "there"]);
    assert_eq!(
        [subjects(&repo, "outer"), subjects(&repo, "main")],
        ["there\nbase\n", "base\n"]
    );
}

#[test]
fn a_folder_that_is_no_work_tree_is_refused() {
    let mut repo = project();
    repo.options.linked_work_trees = true;
    repo.write("src/b.py", "");
    repo.git(&["init", "-q", "../stranger"]);
    let replaced = add_work_tree(&repo, "../replaced");
    std::fs::remove_file(replaced.join(".git")).unwrap();
    repo.git(&["init", "-q", "../replaced"]);
    let folders = ["src", ".git", "missing", "../stranger", "../replaced"];
    let first_line = |folder| {
        let reply = repo.shown("git_status", json!({"work_tree": folder}));
        format!("{}\n", reply.lines().next().unwrap())
    };
    assert_snapshot!(folders.map(first_line).concat(), @r#"
    error (invalid_argument): "src" is not the top folder of a work tree.
    error (invalid_argument): ".git" is not the top folder of a work tree.
    error (not_found): There is no work tree "missing".
    error (outside_root): "../stranger" is no work tree of this repository, nor below the root.
    error (outside_root): [home]/replaced now holds another repository.
    "#);
}

#[test]
fn the_deny_list_follows_a_call_into_any_work_tree() {
    let mut repo = project();
    add_submodule(&repo);
    add_work_tree(&repo, INNER);
    let outer = add_work_tree(&repo, "../outer");
    repo.options.linked_work_trees = true;
    let absolute = repo.root.join("a.py").to_str().unwrap().to_owned();
    repo.options.deny = vec![absolute, "sub/s.py".into()];
    repo.options.client_rules = true;
    repo.write("sub/local", "");
    let settings = json!({"permissions": {"deny": ["Read(./sub/local)"]}});
    repo.write("../user/settings.json", settings.to_string());
    let user_folder = repo.root.with_file_name("user").into();
    repo.options
        .git_env
        .push(("CLAUDE_CONFIG_DIR".into(), user_folder));
    for (work_tree, path) in [
        (json!(INNER), "a.py"),
        (json!(outer), "a.py"),
        (json!("sub"), "s.py"),
        (json!("sub"), "local"),
        (json!("sub"), ".git"),
    ] {
        let error = repo.error("read_file", json!({"path": path, "work_tree": work_tree}));
        assert_eq!(error.kind().as_str(), "denied", "{work_tree} {path}");
    }
}

#[test]
fn a_root_below_the_top_is_the_same_folder_of_the_other_work_tree() {
    let mut repo = Scratch::with(&[("a.py", "top\n"), ("pkg/a.py", "package\n")]);
    let outer = add_work_tree(&repo, "../outer");
    repo.write(outer.join("pkg/a.py"), "package, edited\n");
    repo.options.linked_work_trees = true;
    repo.root.push("pkg");
    let read = repo.json("read_file", json!({"path": "a.py", "work_tree": outer}));
    assert_eq!(read["content"], "package, edited\n");
    let above = json!({"path": "../a.py", "work_tree": outer});
    assert_eq!(
        repo.error("read_file", above).kind().as_str(),
        "outside_root"
    );
}
