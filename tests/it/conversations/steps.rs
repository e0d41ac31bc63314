//! Whose a change is, by the steps that were open when it happened.

use insta::assert_snapshot;
use serde_json::json;

use super::{Agent, committed, since_start, since_start_commit, status};
use crate::support::Scratch;

fn repo() -> Scratch {
    Scratch::with(&[("f", "f\n"), ("g", "g\n"), ("h", "h\n")])
}

#[test]
fn a_long_steps_changes_are_listed_as_unsure_and_taken_only_by_path_or_id() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.write("f", "f\nsure\n");
    a.long_shell("echo 1 >> g; echo 2 >> h; echo 3 > new");
    assert_snapshot!(a.shown("git_list_patches", since_start()), @r#"
    4 unstaged patches. Select with the same `since`.
    f:
    c1b5ce8d3b29 L2
     f
    [0]+sure
    g:
    199c7f17714f L2 (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran)
     g
    [0]+1
    h:
    14173d84aadc L2 (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran)
     h
    [0]+2
    new:
    2f96d4198668 new (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran)
    [0]+3
    "#);
    let everything = json!({"since": "start", "paths": ["."], "message": "m"});
    assert_snapshot!(a.shown("git_commit", everything), @r#"
    Committed 1 patch (operation 1).
    [sha1] m (f)
    Left alone: g (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran), h (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran), new (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran). An unsure change is taken by its file's path or its ID.
    "#);
    assert_eq!(status(&repo), " M g\n M h\n?? new\n");
    a.call(
        "git_commit",
        json!({"since": "start", "paths": ["g"], "message": "m"}),
    );
    let listed = a.call("git_list_patches", since_start());
    let id = &listed.json()["patches"][0]["id"];
    a.call("git_discard", json!({"since": "start", "ids": [id]}));
    assert_snapshot!(a.shown("git_discard", since_start()), @r#"
    error (invalid_argument): The selection has no unstaged changed line of yours since the checkpoint.
    Left alone: new (unsure: "echo 1 >> g; echo 2 >> h; echo 3 > new" ran). An unsure change is taken by its file's path or its ID.
    hint: git_list_patches shows what there is to select.
    "#);
    assert_eq!(status(&repo), "?? new\n");
}

#[test]
fn only_what_changes_while_two_shell_steps_overlap_is_unsure() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    let step = a.open_shell("make");
    repo.write("f", "before the overlap\n");
    b.shell("echo during > g");
    a.close(&step);
    assert_snapshot!(a.shown("git_commit", since_start_commit()), @r#"
    Committed 1 patch (operation 1).
    [sha1] Mine (f)
    Left alone: g (unsure: "echo during > g" ran). An unsure change is taken by its file's path or its ID.
    "#);
    assert_snapshot!(b.shown("git_commit", since_start_commit()), @r#"
    error (invalid_argument): The selection has no changed line of yours since the checkpoint.
    Left alone: g (unsure: "echo during > g" ran). An unsure change is taken by its file's path or its ID.
    hint: git_list_patches shows what there is to select.
    "#);
}

#[test]
fn an_edit_or_a_write_inside_anothers_shell_step_is_its_own() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    repo.write("h", "a person's\n");
    let step = a.open_shell("make");
    b.write("g", "by b\n");
    b.call("git_discard", json!({"paths": ["h"]}));
    repo.write("f", "by the command\n");
    assert_eq!(a.close(&step), None);
    a.commit();
    assert_eq!(status(&repo), " M g\n");
    b.call("git_discard", since_start());
    assert_eq!([repo.read("g"), repo.read("h")], ["g\n", "a person's\n"]);
}

#[test]
fn an_edit_owns_only_the_file_that_it_names() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    let step = a.open_edit("f");
    repo.write("f", "edited\n");
    repo.write("g", "saved by a person meanwhile\n");
    a.close(&step);
    a.commit();
    assert_eq!(status(&repo), " M g\n");
}

#[test]
fn a_step_that_is_never_closed_owns_nothing() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    a.open_shell("refused");
    b.open_edit("f");
    repo.write("g", "a person's\n");
    a.write("f", "own\n");
    a.shell("echo own > h");
    a.commit();
    assert_eq!(status(&repo), " M g\n");
}

#[test]
fn a_failed_edit_owns_nothing() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    let mut step = a.open_edit("f");
    repo.write("f", "a person's, which made the edit fail\n");
    step.has_failed = true;
    a.close(&step);
    assert_eq!(a.call("git_list_patches", since_start()).json()["total"], 0);
}

#[test]
fn morsel_inside_a_shell_step_knows_the_conversation_and_the_lines_so_far() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    b.write("g", "by b\n");
    a.shell("echo own >> f && morsel commit --since start -m first && echo later >> h");
    assert_eq!(committed(&repo, "f"), "f\nown\n");
    assert_eq!(status(&repo), " M g\n M h\n");
    a.commit();
    assert_eq!(status(&repo), " M g\n");
}

#[test]
fn a_file_that_only_comes_into_view_is_nobodys() {
    let repo = Scratch::with(&[("f", "f\n"), (".gitignore", "local/\n")]);
    let a = Agent::new(&repo, "a");
    repo.write("local/notes", "a person's\n");
    repo.git(&["update-index", "--assume-unchanged", "f"]);
    repo.write("f", "a person's\n");
    // The file system's clock must pass the time of these files.
    a.shell("sleep 0.05");
    a.shell(": > .gitignore; git update-index --no-assume-unchanged f");
    a.call("git_discard", since_start());
    assert_eq!(
        [repo.read("f"), repo.read("local/notes")],
        ["a person's\n"; 2]
    );
}

#[test]
fn the_only_copy_of_an_ignored_folder_is_not_deleted() {
    let repo = Scratch::with(&[(".gitignore", "data/\n")]);
    repo.write("data/set", "precious\n");
    let a = Agent::new(&repo, "a");
    a.shell("mv data kept");
    assert_snapshot!(a.shown("git_discard", since_start()), @"
    error (conflict): data was recorded by name only and is gone, so these new files may be its only copy: kept/set.
    hint: Nothing was changed. To discard such a file, name it in `paths`.
    ");
    a.call(
        "git_discard",
        json!({"since": "start", "paths": ["kept/set"]}),
    );
    assert_eq!(status(&repo), "");
}

#[test]
fn a_step_is_recorded_in_the_work_tree_of_its_files() {
    let repo = repo();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    let in_main = Agent::new(&repo, "a");
    let mut in_linked = Agent::new(&repo, "a");
    in_linked.folder = repo.root.with_file_name("linked");
    in_main.write("../linked/f", "from the main folder\n");
    in_linked.shell("echo own > g");
    repo.write("../linked/h", "a person's\n");
    in_linked.commit();
    assert_eq!(
        repo.git(&["-C", "../linked", "status", "--porcelain"]),
        " M h\n"
    );
}

#[test]
fn a_file_that_was_moved_out_of_an_ignored_folder_is_deleted_only_by_name() {
    for has_hooks in [true, false] {
        let repo = Scratch::with(&[(".gitignore", "out/\n"), ("f", "f\n")]);
        let a = Agent::new(&repo, "a");
        repo.write("out/report", "precious\n");
        repo.write("out/stays", "");
        a.run_unrecorded("touch -t 202001010000 out/report f");
        a.begin();
        let command = "mv out/report report; mv f renamed";
        if has_hooks {
            a.shell(command);
        } else {
            a.run_unrecorded(command);
        }
        let refusal = a.shown("git_discard", since_start());
        insta::allow_duplicates!(assert_snapshot!(refusal, @"
        error (conflict): These files may have been moved here from an ignored folder or from outside, and be the only copy: report.
        hint: Nothing was changed. To discard such a file, name it in `paths`.
        "));
        a.call(
            "git_discard",
            json!({"since": "start", "paths": [".", "report"]}),
        );
        assert_eq!(status(&repo), "");
    }
}

#[test]
fn a_file_that_was_moved_in_is_guarded_wherever_it_goes() {
    for commands in [
        &["mv out/report f"][..],
        &["mv out/report one", "mv one two"],
        &["mv out/report one", "git stash -uq", "git stash pop -q"],
    ] {
        let repo = Scratch::with(&[(".gitignore", "out/\n"), ("f", "f\n")]);
        let a = Agent::new(&repo, "a");
        repo.write("out/report", "precious\n");
        repo.write("out/stays", "");
        a.run_unrecorded("touch -t 202001010000 out/report");
        a.begin();
        for command in commands {
            a.shell(command);
        }
        let refusal = a.shown("git_discard", since_start());
        assert!(
            refusal.contains("be the only copy"),
            "{commands:?}: {refusal}"
        );
    }
}

#[test]
fn a_denied_file_that_is_moved_over_a_tracked_one_is_neither_shown_nor_discarded() {
    let repo = Scratch::with(&[("f", "f\n")]);
    let a = Agent::new(&repo, "a");
    repo.write(".env", "SECRET\n");
    a.run_unrecorded("touch -t 202001010000 .env");
    a.begin();
    a.shell("mv .env f");
    let replies = a.shown("git_diff", since_start()) + &a.shown("git_discard", since_start());
    assert_snapshot!(replies, @"
    Compared: without this conversation's lines → work tree.
    Left alone: f (may be a denied file that was moved here). No changes.
    error (invalid_argument): The selection has no unstaged changed line of yours since the checkpoint.
    Left alone: f (may be a denied file that was moved here).
    hint: git_list_patches shows what there is to select.
    ");
    a.shown("git_restore", json!({"source": "HEAD", "paths": ["."]}));
    assert_eq!(repo.read("f"), "SECRET\n");
}

#[test]
fn a_denied_file_that_a_command_renames_is_neither_shown_nor_committed() {
    for setup in [
        "true",
        "git add .env; git commit -qm env",
        "echo .env > .git/info/exclude",
    ] {
        let repo = repo();
        let a = Agent::new(&repo, "a");
        repo.write(".env", "SECRET=hunter2\n");
        a.run_unrecorded(&format!(
            "mkdir -p .git/info; touch -t 202001010000 .env; {setup}"
        ));
        a.shell("mv .env conf; echo own >> f");
        for tool in ["git_diff_file", "git_list_patches"] {
            assert!(!a.shown(tool, since_start()).contains("hunter2"), "{setup}");
        }
        if setup.contains("commit") {
            assert!(!a.shown("git_list_patches", json!({})).contains("hunter2"));
        }
        a.commit();
        assert!(status(&repo).contains("?? conf"), "{setup}");
    }
}

#[test]
fn a_plain_discard_of_a_folder_spares_the_only_copy_of_a_moved_file() {
    let repo = Scratch::with(&[(".gitignore", "out/\n"), ("f", "f\n"), ("g", "g\n")]);
    let a = Agent::new(&repo, "a");
    repo.write("out/report", "precious\n");
    repo.write("out/stays", "copied\n");
    a.run_unrecorded("touch -t 202001010000 out/*");
    a.shell("mv out/report f");
    a.shell("cp -p out/stays g");
    assert_snapshot!(a.shown("git_discard", json!({"paths": ".", "tracked": true})), @"
    error (conflict): These files may have been moved here from an ignored folder or from outside, and be the only copy: f.
    hint: Nothing was changed. To discard such a file, name it in `paths`.
    ");
    a.call("git_discard", json!({"paths": [".", "f"]}));
    assert_eq!(status(&repo), "");
}

#[test]
fn a_restore_spares_anothers_line_that_the_caller_only_rewrote() {
    for rewrites in [
        &["s/weigh/measure/"][..],
        &["s/^total/    total/"],
        &["s/^total/  total/", "s/weigh/measure/"],
    ] {
        let repo = repo();
        let a = Agent::new(&repo, "a");
        a.shell("true");
        a.run_unrecorded("echo 'total = weigh(all_the_parcels)' >> f");
        let persons = repo.read("f");
        a.call("git_checkpoint", json!({"name": "before"}));
        for script in rewrites {
            a.shell(&format!("sed '{script}' f > t; cat t > f; rm t"));
        }
        let restore = |source| a.shown("git_restore", json!({"source": source, "paths": "f"}));
        assert!(
            restore("HEAD").starts_with("error (conflict): That would overwrite"),
            "{rewrites:?}"
        );
        restore("before");
        assert_eq!(repo.read("f"), persons, "{rewrites:?}");
    }
}

#[test]
#[cfg(unix)]
fn another_hands_chmod_is_neither_restored_away_nor_committed() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    a.shell("echo own > new; chmod +x g");
    a.run_unrecorded("chmod +x f new");
    let restore = |path| a.shown("git_restore", json!({"source": "HEAD", "paths": path}));
    assert_snapshot!(restore("f"), @r#"
    error (conflict): That would overwrite uncommitted changes which this conversation did not make, in f.
    hint: git_discard with `since` takes back only its own lines. If the others are to go too, this goes on: git_restore {"source":"HEAD","paths":["f"],"accept":true}
    "#);
    assert_snapshot!(restore("g"), @"Restored g (operation 1).");
    a.commit();
    assert!(repo.git(&["ls-tree", "HEAD", "new"]).starts_with("100644"));
    assert_eq!(status(&repo), " M f\n M new\n");
}

#[test]
fn a_script_that_a_parent_or_its_subagent_may_have_run_takes_nobodys_lines() {
    let repo = repo();
    let (parent, subagent) = (Agent::new(&repo, "a"), Agent::new(&repo, "a/x"));
    parent.write("f", "the parent's\n");
    subagent.write("g", "the subagent's\n");
    let from_script = |words: &[&str]| {
        let mut morsel = repo.morsel();
        let output = morsel
            .env("CLAUDE_CODE_SESSION_ID", "a")
            .args(words)
            .output();
        let output = output.unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    subagent.open_shell("make");
    let script = parent.open_shell("sh tidy.sh");
    assert_snapshot!(from_script(&["discard", "--since", "start", "."]), @"
    error (conflict): Several conversations are at work here, and this call belongs to none that is known, so these changed files may not all be yours: g.
    hint: Nothing was changed. Name your own files by paths or IDs. Or call again: from a shell, with morsel in the command itself and not in a script, so that the hook sees whose call it is.
    ");
    assert_eq!(status(&repo), " M f\n M g\n");
    parent.close(&script);

    Agent::new(&repo, "b").open_shell("morsel discard --since start");
    assert_snapshot!(from_script(&["discard", "--since", "start"]), @"
    Discarded 1 patch in g (operation 1).
    Left alone: f (another conversation).
    ");
    assert_eq!(status(&repo), " M f\n");
}

#[test]
fn a_ref_that_moves_between_two_hooks_is_seen_however_git_stores_it() {
    for storing in ["true", "git pack-refs --all"] {
        let repo = repo();
        let a = Agent::new(&repo, "a");
        for (making, dropping) in [
            (
                "git switch -qc a/b; git commit -qam x; git switch -q main",
                "git branch -D a/b",
            ),
            (
                "git stash; echo more >> g; git stash",
                "git stash drop 'stash@{1}'",
            ),
            ("git stash", "git stash clear"),
        ] {
            a.shell("sleep 0.02");
            a.run_unrecorded(&format!("echo work >> f; {making}; {storing}; sleep 0.02"));
            a.shell("true");
            assert_ne!(a.shell(dropping), None, "{storing}, {dropping}");
        }
    }
}

#[test]
fn a_backup_whose_original_has_gone_is_discarded_only_by_name() {
    let repo = repo();
    let a = Agent::new(&repo, "a");
    repo.write("notes", "a person's\n");
    a.shell("cp notes notes.copy");
    a.run_unrecorded("rm notes");
    assert_snapshot!(a.shown("git_discard", since_start()), @"
    error (conflict): notes.copy is the only copy of another hand's file, which has since been removed.
    hint: Nothing was changed. To discard such a file, name it in `paths`.
    ");
}

#[test]
fn an_mcp_call_that_two_subagents_have_announced_is_not_their_parents() {
    let repo = repo();
    for (name, path) in [("a/x", "f"), ("a/y", "g")] {
        let subagent = Agent::new(&repo, name);
        subagent.write(path, "own\n");
        subagent.open(morsel::ToolUse::Morsel {
            tool: "git_discard".into(),
            arguments: since_start(),
        });
    }
    Agent::new(&repo, "a").write("h", "own\n");
    let server = repo.toolbox().called_by(morsel::Caller {
        named: None,
        inherited: Some("a".into()),
        via: morsel::Via::Mcp,
    });
    let refusal = server.call("git_discard", since_start()).err().unwrap();
    assert_eq!(refusal.kind().as_str(), "conflict");
    assert_eq!(status(&repo), " M f\n M g\n M h\n");
}

#[test]
fn an_amend_stops_at_a_commit_that_another_conversation_has_made_meanwhile() {
    let repo = repo();
    let (a, b) = (Agent::new(&repo, "a"), Agent::new(&repo, "b"));
    for (agent, path) in [(&a, "f"), (&b, "g")] {
        agent.write(path, "own\n");
        agent.commit();
    }
    let amend = |accept| json!({"since": "start", "amend": true, "accept": accept});
    b.write("g", "own\nmore\n");
    b.call("git_commit", amend(false));
    a.write("f", "own\nmore\n");
    assert_snapshot!(a.shown("git_commit", amend(false)), @r#"
    error (conflict): The last commit, [sha1], is another conversation's. This one's is [sha2].
    hint: Nothing was changed. git_absorb with `into` adds to an earlier commit. To amend the last one all the same, this goes on: git_commit {"since":"start","amend":true,"accept":true}
    "#);
    a.call("git_commit", amend(true));
}

#[test]
fn a_discard_does_not_bring_back_a_moved_line_that_its_writer_took_out() {
    let repo = repo();
    let [a, b, writer] = ["a", "b", "c"].map(|name| Agent::new(&repo, name));
    let (f, g) = (repo.read("f"), repo.read("g"));
    writer.shell("echo 'total = weigh(all_the_parcels)' >> f");
    a.shell("tail -n 1 f >> g; git checkout -q f");
    b.shell("tail -n 1 g > new; git checkout -q g");
    writer.shell(": > new");
    for mover in [a, b] {
        _ = mover.try_call("git_discard", since_start());
        assert_eq!((repo.read("f"), repo.read("g")), (f.clone(), g.clone()));
    }
}
