//! When the agent is told of a loss: whoever moved the work, and in whichever work tree it was.
#![cfg(unix)]

use insta::assert_snapshot;

use super::Agent;
use crate::support::Scratch;

fn repo() -> Scratch {
    let repo = Scratch::with(&[("f", "one\ntwo\n"), ("g", "g\n")]);
    repo.write(".git/info/exclude", "out\n");
    repo
}

/// Each command after `$`, and what the agent is told of it.
fn transcript(agent: &Agent, commands: &[&str]) -> String {
    let mut text = String::new();
    for command in commands {
        text += &format!("$ {command}\n");
        if let Some(notice) = agent.shell(command) {
            text += &format!("{notice}\n");
        }
    }
    agent.repo.stable(&text)
}

#[test]
fn moving_a_file_does_not_make_it_the_conversations_own() {
    let repo = repo();
    let agent = Agent::new(&repo, "a");
    for name in [".env", "server.key", "notes", "out/report", "out/.env"] {
        repo.write(name, format!("the content of {name}\n"));
    }
    repo.write(".git/info/exclude", "out\nserver.key\n");
    agent.run_unrecorded("touch -t 202001010000 .env server.key notes out/*");
    let commands = [
        "mv .env one",
        "mv one two",
        "git clean -f two",
        "mv server.key g",
        "git checkout g",
        "mv notes renamed",
        "rm renamed",
        "mv out/report report",
        "rm report",
    ];
    assert_snapshot!(transcript(&agent, &commands), @"
    $ mv .env one
    $ mv one two
    $ git clean -f two
    The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: two.
    $ mv server.key g
    $ git checkout g
    The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: g.
    $ mv notes renamed
    $ rm renamed
    That removed uncommitted work which this conversation did not write: renamed. If that was not intended, `morsel undo 1` brings it back.
    $ mv out/report report
    $ rm report
    That removed uncommitted work which this conversation did not write: report. If that was not intended, `morsel undo 2` brings it back.
    ");
    let stored = repo
        .command("grep")
        .args(["-rq", "content of server", ".git"])
        .status();
    assert!(!stored.unwrap().success());
}

#[test]
fn a_backup_of_a_file_that_stays_and_a_renamed_clean_file_go_in_silence() {
    let repo = repo();
    let agent = Agent::new(&repo, "a");
    repo.write("f", "a person's\n");
    for command in [
        "sleep 0.02",
        "mv f f.old; sed s/person/Person/ f.old > f",
        "rm f.old",
        "git mv g moved",
        "rm moved",
        "git checkout -qb fix; git reset -q; sed s/a/A/ f > out; cat out > f",
        "echo own > own; cp own out; sleep 0.02",
        "echo experiment > own",
        "mv out own",
        "rm own",
        "rm -f *.o; sed s/Person/user/ f > out; cat out > f",
    ] {
        agent.silently(command);
    }
}

#[test]
fn what_a_partial_discard_leaves_is_still_the_conversations_own() {
    let repo = repo();
    let agent = Agent::new(&repo, "a");
    agent.write("f", "two\ndebug\n");
    agent.silently("morsel discard f --matching debug");
    assert_eq!(repo.read("f"), "two\n");
    agent.silently("git checkout f");
}

#[test]
fn a_file_that_is_removed_and_made_anew_was_lost() {
    for removal in ["git clean -qfd", "rm -r notes", "rm notes/*"] {
        let repo = repo();
        let agent = Agent::new(&repo, "a");
        repo.write("notes/todo", "precious\n");
        let told = agent.told(&format!("{removal}; mkdir -p notes; echo new > notes/todo"));
        insta::allow_duplicates!(
            assert_snapshot!(told, @"That removed uncommitted work which this conversation did not write: notes/todo. If that was not intended, `morsel undo 1` brings it back.")
        );
        agent.undo();
        assert_eq!(repo.read("notes/todo"), "precious\n");
    }
}

#[test]
fn work_that_one_command_wrote_and_put_away_is_the_conversations_own_and_no_more() {
    for (putting_away, dropping) in [
        ("git commit -qam own", "git reset --hard HEAD~"),
        ("git stash -u", "git stash drop"),
        (
            "git switch -c side; git add -A; git commit -m own; git switch -",
            "git branch -D side",
        ),
    ] {
        for writing in ["echo own >> f; echo own > new", "echo one > f", "rm g"] {
            let repo = repo();
            let agent = Agent::new(&repo, "a");
            agent.silently(&format!("{writing}; {putting_away}"));
            assert_eq!(agent.told(dropping), "", "{writing}; {putting_away}");
        }
        let repo = repo();
        let agent = Agent::new(&repo, "a");
        repo.write("f", "one\ntwo\na person's\n");
        agent.silently(&format!("echo own >> f; {putting_away}"));
        assert_ne!(agent.told(dropping), "", "{putting_away}");
    }
}

#[test]
fn squashing_anothers_commit_does_not_make_it_the_conversations_own() {
    let repo = repo();
    repo.git(&["branch", "base"]);
    repo.write("f", "a person's\n");
    repo.commit("theirs");
    let agent = Agent::new(&repo, "a");
    agent.silently("git reset --soft base; echo own >> f; git commit -qam squashed");
    assert_ne!(agent.told("git reset --hard base"), "");
}

#[test]
fn a_command_is_seen_in_each_work_tree_that_it_enters() {
    let repo = repo();
    repo.git(&["worktree", "add", "-q", "../linked"]);
    let agent = Agent::new(&repo, "a");
    for command in [
        "(cd ../linked && git checkout -q .)",
        "set -e; cd ..; cd linked; git checkout -q .",
        "true && git -C ../linked reset -q --hard",
        "rm ../linked/f",
    ] {
        repo.write("../linked/f", "a person's\n");
        assert_ne!(agent.told(command), "", "{command}");
        repo.run(&["undo", "--work-tree", "../linked", "--conversation", "a"]);
        assert_eq!(repo.read("../linked/f"), "a person's\n");
    }
}

#[test]
fn the_changes_in_a_removed_work_tree_are_kept() {
    for (place, command) in [
        ("../linked", "git worktree remove --force ../linked"),
        ("../linked", "git worktree remove -f linked"),
        ("../all/linked", "rm -rf ../all"),
        ("below/linked", "git clean -ffd"),
    ] {
        let repo = repo();
        repo.git(&["worktree", "add", "-q", place]);
        let agent = Agent::new(&repo, "a");
        agent.write(&format!("{place}/own"), "own\n");
        repo.write(format!("{place}/f"), "a person's\n");
        repo.write(format!("{place}/.env"), "SECRET\n");
        let told = agent.shell(command).expect(command);
        let (_, copy) = told.split_once("copy it back from ").expect(&told);
        let (copy, _) = copy.split_once(". ").unwrap();
        assert_eq!(repo.read(format!("{copy}/f")), "a person's\n");
        assert_eq!(repo.read(format!("{copy}/own")), "own\n");
        assert!(!repo.root.join(copy).join(".env").exists());
        if place == "below/linked" {
            assert_snapshot!(repo.stable(&told.replace(copy, "[copy]")), @"That removed the work tree [home]/root/below/linked. It had uncommitted work which this conversation did not write: f. If that was not intended, copy it back from [copy]. Of its denied or very large files and its symlinks, morsel keeps no copy: .env.");
        }
    }
}

#[test]
fn a_work_tree_goes_in_silence_unless_anothers_work_goes_with_it() {
    let repo = repo();
    let agent = Agent::new(&repo, "a");
    let add = |flag: &str| repo.git(&["worktree", "add", "-q", flag, "linked"]);
    add("-bclean");
    agent.silently("git worktree remove linked");
    add("-bown");
    agent.write("linked/f", "own\n");
    agent.silently("git worktree remove --force linked");
    add("-bcommitted");
    repo.write("linked/f", "a person's\n");
    agent.silently("false && rm -rf linked");
    agent.silently("git -C linked commit -qam kept && git worktree remove --force linked");
    add("--detach");
    repo.git(&["-C", "linked", "commit", "--allow-empty", "-m", "loose"]);
    assert_snapshot!(agent.told("git worktree remove --force linked"), @"That removed the work tree [home]/root/linked. Its HEAD was at [sha1], which is on no branch.");
}

#[test]
fn work_that_the_conversation_only_brought_back_is_still_anothers() {
    for steps in [
        &["git stash", "git stash pop"][..],
        &["git checkout f", "morsel undo"],
        &["git commit -qam all", "git reset HEAD~"],
        &["cp f out; git checkout f", "cat out > f"],
    ] {
        let repo = repo();
        let agent = Agent::new(&repo, "a");
        repo.write("f", "one\ntwo\na line that a person has written\n");
        transcript(&agent, steps);
        assert_ne!(agent.told("git reset --hard"), "", "{steps:?}");
    }
}

#[test]
fn a_file_is_named_that_was_first_ignored_and_then_removed_or_that_a_copy_replaced() {
    let repo = repo();
    let agent = Agent::new(&repo, "a");
    repo.write("notes", "a person's\n");
    repo.write(".env", "SECRET=a person's\n");
    let commands = [
        "mkdir built; echo object > built/a",
        "printf 'notes\\nbuilt\\n' > .git/info/exclude",
        "rm -r built",
        "rm notes",
        "echo MORE=1 >> .env",
        "cp g .env",
    ];
    assert_snapshot!(transcript(&agent, &commands), @r"
    $ mkdir built; echo object > built/a
    $ printf 'notes\nbuilt\n' > .git/info/exclude
    $ rm -r built
    $ rm notes
    The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: notes.
    $ echo MORE=1 >> .env
    $ cp g .env
    The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: .env.
    ");
}

/// `main` and `other` have changed the first line of `f` in different ways.
fn diverged() -> Scratch {
    let repo = repo();
    repo.git(&["switch", "-qc", "other"]);
    repo.write("f", "other\ntwo\n");
    repo.commit("other");
    repo.git(&["switch", "-q", "main"]);
    repo.write("f", "main\ntwo\n");
    repo.commit("main");
    repo
}

#[test]
fn taking_a_side_is_a_loss_only_of_lines_that_no_commit_has() {
    for (staging, taking) in [
        ("true", "git checkout --theirs f && git add f"),
        ("true", "git restore --ours f"),
        ("git add f", "git checkout -m f"),
        ("git add f", "git checkout other -- f"),
        ("git add f", "git merge --abort"),
    ] {
        for is_by_hand in [true, false] {
            let repo = diverged();
            let agent = Agent::new(&repo, "a");
            agent.silently("git merge other");
            if is_by_hand {
                repo.write("f", "settled by a person\ntwo\n");
            }
            agent.run_unrecorded(staging);
            assert_eq!(agent.shell(taking).is_some(), is_by_hand, "{taking}");
            if is_by_hand {
                let reply = agent.undo();
                assert_eq!(
                    repo.read("f"),
                    "settled by a person\ntwo\n",
                    "{taking}: {reply}"
                );
            }
        }
    }
}

#[test]
fn a_side_of_a_conflict_may_be_uncommitted_work() {
    let repo = diverged();
    let agent = Agent::new(&repo, "a");
    repo.write("f", "a person's\ntwo\n");
    agent.silently("git checkout -m other");
    assert_ne!(agent.told("git checkout --ours f"), "");
    agent.undo();
    assert!(repo.read("f").contains("a person's"));
}

#[test]
fn a_stashed_replacement_that_met_a_conflict_stays_one_hands() {
    let settle = "git checkout --theirs f; git reset -q; git stash drop";
    let at_once = format!("git stash pop; {settle}");
    for steps in [&["git stash pop", settle][..], &[&at_once]] {
        let repo = repo();
        let agent = Agent::new(&repo, "a");
        repo.write("f", "a person's\ntwo\n");
        agent.silently("git stash");
        agent.silently("printf 'own\\ntwo\\n' > f; git commit -qam own");
        transcript(&agent, steps);
        agent.write("g", "own\n");
        agent.commit();
        assert_eq!(super::committed(&repo, "f"), "own\ntwo\n", "{steps:?}");
        agent.shown("git_discard", super::since_start());
        assert_eq!(repo.read("f"), "a person's\ntwo\n", "{steps:?}");
    }
}

#[test]
fn a_commit_stays_the_conversations_own_through_a_rebase() {
    let repo = diverged();
    let agent = Agent::new(&repo, "a");
    agent.silently("git switch -qc own main~");
    agent.write("f", "own\ntwo\nown too\n");
    agent.commit();
    for command in [
        "git rebase other",
        "morsel resolve f=incoming --then continue",
        "git switch -q main",
        "git switch -q own",
        "morsel rebase main f=incoming",
        "git reset --hard HEAD~",
    ] {
        agent.silently(command);
    }
}
