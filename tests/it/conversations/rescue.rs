//! Undo for what a shell command destroyed.
#![cfg(unix)]

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::Agent;
use super::clients::{CLIENTS, FakeClient};
use crate::staging::with_edits;
use crate::support::{Scratch, seeds};

impl Agent<'_> {
    /// What it is told after a shell command.
    pub(super) fn told(&self, command: &str) -> String {
        self.repo.stable(&self.shell(command).unwrap_or_default())
    }

    #[track_caller]
    pub(super) fn silently(&self, command: &str) {
        assert_eq!(self.told(command), "", "{command}");
    }

    pub(super) fn undo(&self) -> String {
        self.shown("git_undo", json!({}))
    }

    fn undo_of(&self, operation: u64) -> String {
        self.shown("git_undo", json!({"operation": operation}))
    }
}

/// Runs a command between no hooks, and returns what it printed.
fn shell(repo: &Scratch, command: &str) -> String {
    let output = crate::front::shell(repo, command).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn operations(repo: &Scratch) -> Value {
    repo.json("git_undo", json!({"list": true}))["total"].clone()
}

/// The bytes, the modes, the index, the branches, HEAD, the stash, and whether a merge is under way.
fn everything(repo: &Scratch) -> String {
    let rest =
        "git status --porcelain --branch; git stash list --format='%H %gs'; cat .git/MERGE_*";
    repo.state() + &shell(repo, rest)
}

/// On `topic`, whose two commits conflict with `main`'s one.
fn project() -> Scratch {
    let base = with_edits(&[]);
    let files = ["f", "src/a", "src/b", "src/deep/c"].map(|name| (name, base.as_str()));
    let repo = Scratch::with(&files);
    repo.write(".git/info/exclude", "target\n");
    repo.edit("f", "line 2", "main 2");
    repo.write("added-on-main", "main\n");
    repo.commit("main");
    repo.git(&["switch", "-qc", "topic", "HEAD~"]);
    repo.edit("f", "line 2", "topic 2");
    repo.commit("two");
    repo.edit("src/b", "line 12", "topic 12");
    repo.commit("twelve");
    repo
}

/// The same with a person's uncommitted work of every kind.
fn dirty_project() -> Scratch {
    let repo = project();
    for name in ["older", "newer"] {
        repo.write("src/b", format!("{name} idea\n"));
        repo.write("sketch", format!("{name} sketch\n"));
        repo.git(&["stash", "push", "-qu", "-m", name]);
    }
    repo.edit("src/a", "line 5", "staged 5");
    repo.git(&["add", "src/a"]);
    repo.edit("src/a", "line 25", "unstaged 25\r");
    repo.edit("f", "line 20", "unstaged 20");
    repo.chmod("f", 0o750);
    repo.write("notes/todo", b"caf\xe9\r\n\0");
    repo.chmod("notes/todo", 0o600);
    repo.write("planned", "planned\n");
    repo.git(&["add", "-N", "planned"]);
    std::os::unix::fs::symlink("f", repo.root.join("link")).unwrap();
    repo
}

#[test]
fn each_destructive_command_is_undone_in_one_call_with_each_client() {
    let commands = [
        (dirty_project as fn() -> Scratch, "git reset --hard"),
        (dirty_project, "git checkout -- ."),
        (dirty_project, "git clean -fd"),
        (dirty_project, "git stash drop 'stash@{1}'"),
        (dirty_project, "rm -rf src"),
        (project, "git rebase -X ours main"),
    ];
    let notices = CLIENTS.map(|name| {
        let mut notices = String::new();
        for (set_up, command) in commands {
            let repo = set_up();
            repo.run(&["install", name, "--user", "--hooks"]);
            let before = everything(&repo);
            let client = FakeClient {
                repo: &repo,
                name,
                session: "a",
            };
            let answer: Value = serde_json::from_str(&client.shell(command)).expect(command);
            assert_ne!(everything(&repo), before, "{command}");
            assert_eq!(client.shell("morsel undo"), "");
            assert_eq!(everything(&repo), before, "{name}, {command}");
            let told = answer["hookSpecificOutput"]["additionalContext"].as_str();
            notices += &format!("$ {command}\n{}\n", repo.stable(told.unwrap()));
        }
        notices
    });
    assert_eq!(notices, [&notices[0]; 3].map(String::clone));
    assert_snapshot!(notices[0], @r#"
    $ git reset --hard
    That removed uncommitted work which this conversation did not write: f, planned, src/a. If that was not intended, `morsel undo 1` brings it back.
    $ git checkout -- .
    That removed uncommitted work which this conversation did not write: f, planned, src/a. If that was not intended, `morsel undo 1` brings it back.
    $ git clean -fd
    That removed uncommitted work which this conversation did not write: link, notes/todo. If that was not intended, `morsel undo 1` brings it back.
    $ git stash drop 'stash@{1}'
    That dropped stashed work which this conversation did not write: "On topic: older". If that was not intended, `morsel undo 1` brings it back.
    $ rm -rf src
    That removed uncommitted work which this conversation did not write: src/a. If that was not intended, `morsel undo 1` brings it back.
    $ git rebase -X ours main
    That dropped committed work which this conversation did not write: topic was at [sha1]. If that was not intended, `morsel undo 1` brings it back.
    "#);
}

#[test]
fn so_are_their_relatives() {
    let commands = [
        (dirty_project as fn() -> Scratch, "git reset --hard HEAD~2"),
        (dirty_project, "git checkout -f main"),
        (dirty_project, "git stash clear"),
        (project, "git rebase main || git rebase --skip"),
        (project, "git branch -D main"),
    ];
    let mut notices = String::new();
    for (set_up, command) in commands {
        let repo = set_up();
        let before = everything(&repo);
        let agent = Agent::new(&repo, "a");
        notices += &format!("$ {command}\n{}\n", agent.told(command));
        let reply = agent.undo();
        assert_eq!(everything(&repo), before, "{command}: {reply}");
    }
    assert_snapshot!(notices, @r#"
    $ git reset --hard HEAD~2
    That removed uncommitted work which this conversation did not write: f, planned, src/a. That dropped committed work which this conversation did not write: topic was at [sha1]. If that was not intended, `morsel undo 1` brings it back.
    $ git checkout -f main
    That removed uncommitted work which this conversation did not write: f, planned, src/a. If that was not intended, `morsel undo 1` brings it back.
    $ git stash clear
    That dropped stashed work which this conversation did not write: "On topic: newer", "On topic: older". If that was not intended, `morsel undo 1` brings it back.
    $ git rebase main || git rebase --skip
    That dropped committed work which this conversation did not write: topic was at [sha1]. If that was not intended, `morsel undo 1` brings it back.
    $ git branch -D main
    That dropped committed work which this conversation did not write: main was at [sha1]. If that was not intended, `morsel undo 1` brings it back.
    "#);
}

#[test]
fn after_any_loss_one_undo_gives_everything_back() {
    let commands = [
        "git reset -q --hard",
        "git reset -q --hard HEAD~",
        "git reset -q --hard main",
        "git checkout -q -- src",
        "git checkout -q main -- f",
        "git restore --staged --worktree .",
        "git checkout -qf main",
        "git checkout -qf --detach HEAD~",
        "git checkout -qfB topic main",
        "git clean -qfd",
        "git stash drop -q",
        "rm -rf src",
        "rm -rf notes link",
        "git rm -qrf src",
    ];
    for seed in seeds(8) {
        let mut rng = Rng::with_seed(seed);
        let repo = dirty_project();
        let prepare = [
            "true",
            "git add -u",
            "git reset -q",
            "rm src/b",
            "git mv src/b moved",
            "git checkout -q --detach",
        ];
        let prepare = rng.choice(prepare).unwrap();
        shell(&repo, prepare);
        let before = everything(&repo);
        let chosen = (0..rng.usize(1..4)).map(|_| rng.choice(commands).unwrap());
        let mut command = chosen.collect::<Vec<_>>().join("; ");
        if rng.bool() {
            command = format!("{command}; git reflog expire --expire-unreachable=now HEAD topic");
        }
        let agent = Agent::new(&repo, "a");
        let told = agent.told(&command);
        let after = everything(&repo);
        // As when all is staged, and the command checks out from the index.
        if after == before {
            assert_eq!(told, "");
            continue;
        }
        repo.git(&["gc", "-q", "--prune=now"]);
        let reply = agent.undo();
        let context = format!("seed {seed}: {prepare}, then {command}\n{told}\n{reply}");
        assert!(told.contains("morsel undo 1"), "{context}");
        assert_eq!(everything(&repo), before, "{context}");
        let reply = agent.undo_of(2);
        // A redo leaves the mark of `git add -N` on the file that it removes.
        let unmarked = |state: &str| {
            state
                .lines()
                .filter(|line| !line.contains("planned"))
                .collect::<Vec<_>>()
                .join("\n")
        };
        assert_eq!(
            unmarked(&everything(&repo)),
            unmarked(&after),
            "{context}{reply}"
        );
    }
}

#[test]
fn a_rebase_that_is_botched_over_several_steps_goes_back_to_before_it_began() {
    let repo = project();
    repo.edit("src/a", "line 5", "dirty 5");
    let before = everything(&repo);
    let agent = Agent::new(&repo, "a");
    agent.silently("git rebase --autostash main");
    agent.silently("git checkout --ours f && git add f");
    assert_snapshot!(agent.told("GIT_EDITOR=: git rebase --continue"), @"That dropped committed work which this conversation did not write: topic was at [sha1]. If that was not intended, `morsel undo 1` brings it back.");
    agent.undo();
    assert_eq!(everything(&repo), before);
}

#[test]
fn a_half_resolved_merge_comes_back() {
    let repo = project();
    repo.git_stops(&["merge", "main"]);
    repo.write("f", "a careful resolution\n");
    let before = everything(&repo);
    let agent = Agent::new(&repo, "a");
    assert_snapshot!(agent.told("git merge --abort"), @"That removed uncommitted work which this conversation did not write: f. If that was not intended, `morsel undo 1` brings it back.");
    agent.undo();
    assert_eq!(everything(&repo), before);
}

#[test]
fn a_day_of_ordinary_work_prints_nothing() {
    let repo = dirty_project();
    repo.git(&["add", "planned"]);
    repo.write(".env", "secret\n");
    repo.write(".git/info/exclude", "target\n.env\n");
    let agent = Agent::new(&repo, "a");
    let no_loss = [
        "git stash -u",
        "git stash pop",
        "git stash && git switch main && git switch - && git stash pop",
        "mkdir -p target && echo built > target/out",
        "rm -rf target",
        "mv notes/todo notes/later",
        "git mv src/a src/renamed",
        "sed s/line/Line/ f > f.new && cat f.new > f && rm f.new",
        "echo notes >> .git/info/exclude",
        "git add -A && git commit -qm work",
        "echo more >> src/b",
        "echo formatted >> src/b && git commit -qam more",
        "git switch -qc side",
        "echo side > side && git add side && git commit -qm side && git switch -q topic",
        "git merge -q side && git branch -d side",
        "git checkout -q HEAD~",
        "git checkout -q topic",
        "git rebase main",
        "git rebase --abort",
    ];
    for command in no_loss {
        agent.silently(command);
        assert_eq!(operations(&repo), 0, "{command}");
    }
    let silent_losses = [
        "echo scratch > scratch.txt",
        "rm scratch.txt",
        "echo debug >> src/b",
        "git checkout -- src/b",
        "sed 1d src/b > target; cat target > src/b",
        "git restore src/b",
        "echo mine >> src/b",
        "git stash -q",
        "git stash drop",
        "git commit -q --amend -m reworded",
        "echo changed > side && git commit -qa --amend --no-edit",
        "git reset -q --soft HEAD~3",
        "git commit -qm squashed",
        "echo scratch > tmp; tar cf target tmp; rm tmp",
        "tar xf target",
        "mv tmp tmp2",
        "rm tmp2",
        "git merge main",
        "git merge --abort",
    ];
    for command in silent_losses {
        agent.silently(command);
    }
}

#[test]
fn a_rebase_that_keeps_every_change_or_merges_by_hand_is_silent() {
    let repo = project();
    let agent = Agent::new(&repo, "a");
    agent.silently("git rebase main");
    repo.write(
        "f",
        with_edits(&[]).replace("line 2\n", "main and topic 2\n"),
    );
    agent.silently("git add f && GIT_EDITOR=: git rebase --continue");
    agent.silently("git switch -q main && git mv src/b src/renamed && echo top > added-on-main && git commit -qam on");
    agent.silently("git rebase main topic");
    assert_eq!(repo.subjects(), ["base", "main", "on", "two", "twelve"]);
    assert_eq!(operations(&repo), 2);
}

#[test]
fn the_undo_of_a_loss_merges_with_later_edits_and_takes_paths() {
    let repo = dirty_project();
    let agent = Agent::new(&repo, "a");
    agent.told("git reset --hard && echo new > created");
    repo.edit("src/a", "line 15", "later 15");
    repo.git(&["commit", "-qam", "later"]);
    repo.edit("f", "line 20", "clash");
    assert_snapshot!(agent.undo(), @"
    error (conflict): Since operation 1, f has changed, and undoing it would lose that.
    hint: If morsel made that change, undo it first; git_undo with `list` shows its writes. Given `paths`, it brings back only those files. The earlier bytes are kept in [home]/root/.git/morsel/journal/1.told.
    ");
    agent.call("git_undo", json!({"operation": 1, "paths": "planned"}));
    assert_eq!(repo.read("planned"), "planned\n");
    repo.edit("f", "clash", "line 20");
    repo.git(&["add", "-N", "planned"]);
    assert_snapshot!(agent.undo_of(1), @"Undid operation 1: shell command `git reset --hard && echo new > created` (operation 3).");
    assert_snapshot!(repo.git(&["diff", "--cached", "-U0"]).lines().last().unwrap(), @"+staged 5");
    let both = repo.read("src/a");
    assert!(both.contains("later 15") && both.contains("unstaged 25"));
    assert_eq!(repo.read("created"), "new\n");
}

#[test]
fn a_bare_undo_takes_the_conversations_own_write_and_asks_if_a_loss_is_newer() {
    let repo = project();
    let [a, b] = ["a", "b"].map(|name| Agent::new(&repo, name));
    for (agent, path) in [(&a, "of-a"), (&b, "of-b")] {
        agent.write(path, path);
        agent.call("git_stage_patch", json!({"paths": path}));
    }
    assert_snapshot!(repo.shown("git_undo", json!({})), @"
    error (invalid_argument): 2 conversations are at work here, and this call belongs to none that is known. The latest operations are 2 (stage 1 patch in of-b), 1 (stage 1 patch in of-a).
    hint: Name the `operation` to take back; `list` shows them.
    ");
    a.silently("echo scratch > scratch");
    a.silently("rm scratch");
    assert_snapshot!(a.undo(), @r#"
    error (conflict): That could mean operation 3 (shell command `rm scratch`), or this conversation's last write, operation 1 (stage 1 patch in of-a).
    hint: git_undo {"operation":"3"} takes back the one, and git_undo {"operation":"1"} the other.
    "#);
    assert_snapshot!(a.undo_of(1), @"Undid operation 1: stage 1 patch in of-a (operation 4).");
    assert_snapshot!(a.undo(), @"Undid operation 3: shell command `rm scratch` (operation 5).");
    assert_snapshot!(a.undo(), @"
    error (not_found): This conversation has nothing left to undo. Operation 2 (stage 1 patch in of-b) is not its own.
    hint: If the user wants that taken back, name it as `operation`.
    ");
    assert_eq!(
        repo.git(&["status", "--porcelain"]),
        "A  of-b\n?? of-a\n?? scratch\n"
    );

    // Just after it was told of a loss, that is what it means.
    assert_snapshot!(b.told("git clean -fd"), @"That removed uncommitted work which this conversation did not write: of-a, scratch. If that was not intended, `morsel undo 6` brings it back.");
    b.undo();
    assert_eq!(repo.read("of-a"), "of-a");
}

#[test]
fn a_loss_is_undone_within_the_same_command() {
    let repo = dirty_project();
    let before = everything(&repo);
    Agent::new(&repo, "a").silently("git reset --hard; morsel undo");
    assert_eq!(everything(&repo), before);
}

#[test]
fn a_denied_file_is_named_and_never_stored() {
    let repo = project();
    repo.write(".env", "TOKEN=hunter2\n");
    repo.write("notes", "notes\n");
    assert_snapshot!(Agent::new(&repo, "a").told("git clean -fd"), @"That removed uncommitted work which this conversation did not write: notes. If that was not intended, `morsel undo 1` brings it back. The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: .env.");
    assert_eq!(shell(&repo, "grep -rl hunter2 .git"), "");
}

#[test]
fn overlapping_commands_record_a_loss_once() {
    let repo = dirty_project();
    let [a, b] = ["a", "b"].map(|name| Agent::new(&repo, name));
    let tests = b.open_shell("make test");
    assert_ne!(a.told("git checkout -- ."), "");
    assert_eq!(b.close(&tests), None);
    assert_eq!(operations(&repo), 1);
}

#[test]
fn losses_push_out_no_write_and_the_told_ones_go_last() {
    let repo = dirty_project();
    repo.call("git_stage_patch", json!({"paths": "f"}));
    let agent = Agent::new(&repo, "a");
    agent.told("git clean -fd");
    agent.silently("echo scratch > scratch");
    agent.silently("rm scratch");
    let silent = std::fs::read(repo.root.join(".git/morsel/journal/3.loss")).unwrap();
    for number in 4..=600 {
        repo.write(format!(".git/morsel/journal/{number}.loss"), &silent);
    }
    agent.silently("echo scratch > scratch");
    agent.silently("rm scratch");
    let kept = "ls .git/morsel/journal | sort -n | sed -n '1,3p;$p;$='";
    assert_snapshot!(shell(&repo, kept), @"
    1.op
    2.told
    503.loss
    601.loss
    101
    ");
}

#[test]
fn a_restore_spares_another_hands_lines_unless_they_are_accepted() {
    let repo = project();
    let agent = Agent::new(&repo, "a");
    agent.silently("echo mine >> f; echo mine >> src/a");
    repo.edit("src/a", "line 5", "a person's 5");
    let restore = |paths: Value, accept: bool| {
        agent.shown(
            "git_restore",
            json!({"source": "main", "paths": paths, "accept": accept}),
        )
    };
    assert_snapshot!(restore(json!(["f", "src"]), false), @r#"
    error (conflict): That would overwrite uncommitted changes which this conversation did not make, in src/a.
    hint: git_discard with `since` takes back only its own lines. If the others are to go too, this goes on: git_restore {"source":"main","paths":["f","src"],"accept":true}
    "#);
    assert_snapshot!(restore(json!(["f", "src/b"]), false), @"
    Restored f, src/b (operation 1).
    Remaining, with new IDs:
    f:
    2622f75892d7 L2
    [0]-topic 2
    [1]+main 2
    ");
    assert_snapshot!(restore(json!(["src"]), true), @"Restored src/a (operation 2).");
}

#[test]
fn ignored_files_are_named_if_they_are_denied_or_go_with_other_work() {
    let repo = project();
    repo.write(".git/info/exclude", "target\n.env\n");
    let agent = Agent::new(&repo, "a");
    repo.write("target/out", "built\n");
    agent.silently("git clean -fdx");
    repo.write(".env", "TOKEN=1\n");
    assert_snapshot!(agent.told("git clean -fdx"), @"The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: .env.");
    repo.write("target/out", "built\n");
    repo.write("notes", "notes\n");
    assert_snapshot!(agent.told("git clean -fdx"), @"That removed uncommitted work which this conversation did not write: notes. If that was not intended, `morsel undo 1` brings it back. The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: target.");
}

#[test]
fn a_restore_spares_another_hands_deletions_too() {
    let repo = project();
    let agent = Agent::new(&repo, "a");
    agent.replace("f", "line 5\n", "");
    agent.replace("src/a", "line 25\n", "mine\n");
    shell(
        &repo,
        "sed 5,9d src/a > target; cat target > src/a; rm src/b",
    );
    let restore =
        |path: &str| agent.try_call("git_restore", json!({"source": "HEAD", "paths": path}));
    for path in ["src/a", "src/b"] {
        assert_eq!(restore(path).err().unwrap().kind().as_str(), "conflict");
    }
    restore("f").unwrap();
}

#[test]
fn a_folder_that_took_a_lost_files_place_gives_way() {
    let repo = project();
    repo.write("n", "precious\n");
    let before = everything(&repo);
    let agent = Agent::new(&repo, "a");
    agent.told("rm n; mkdir n; echo x > n/x");
    let reply = agent.undo();
    assert_eq!(everything(&repo), before, "{reply}");
}

#[test]
fn a_persons_lines_are_still_theirs_to_lose_after_the_agent_has_reworded_them() {
    let repo = Scratch::with(&[("f", "one\ntwo\n")]);
    let agent = Agent::new(&repo, "a");
    agent.begin();
    repo.write("f", "one\ntwo\ncall old_name\n");
    agent.replace("f", "old_name", "new_name");
    assert_snapshot!(agent.shell("git checkout -q .").unwrap_or_default(), @"That removed uncommitted work which this conversation did not write: f. If that was not intended, `morsel undo 1` brings it back.");

    repo.write("f", "one\ntwo\ndef scale(old):\n    return old * 42\n");
    agent.shell("sed -i.bak '3,4s/^/  /' f && rm f.bak");
    assert!(agent.shell("git checkout -q .").is_some());

    let repo = Scratch::with(&[("f", "one\ntwo\n")]);
    let agent = Agent::new(&repo, "a");
    agent.write("f", "one\ntwo\ncall old_name\n");
    agent.replace("f", "old_name", "new_name");
    assert_eq!(agent.shell("git checkout -q ."), None);
}
