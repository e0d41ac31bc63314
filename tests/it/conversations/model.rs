//! Three conversations, a person and plain git take random turns in two work trees, and hooks and writes are killed.
//!
//! Every line is unique, so the model knows who wrote and who removed each. The laws:
//! 1. A write by `since` takes no line that another hand wrote or removed. A commit takes all that are surely its own.
//! 2. After a loss, one undo gives back the bytes, the modes, the index and the branch.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;

use super::{Agent, since_start, since_start_commit};
use crate::front::shell;
use crate::support::{Scratch, seeds};

const FILES: [&str; 3] = ["f", "g", "new"];
const PERSON: &str = "person";
const LOSSES: [&str; 6] = [
    "git reset -q --hard",
    "git checkout -q -- .",
    "git clean -fdq",
    "git reset -q --hard HEAD~",
    "git stash -uq && git stash drop -q",
    "rm -f new && git checkout -q HEAD -- f",
];

/// What the model knows of one work tree.
#[derive(Default)]
struct Model {
    folder: PathBuf,
    /// The hands that have written each line, or moved it once it was committed.
    writers: BTreeMap<String, BTreeSet<String>>,
    removers: BTreeMap<String, BTreeSet<String>>,
    /// The lines that were written in a step which morsel can be sure of, with the writer.
    sure: BTreeMap<String, String>,
    /// Whether some shell step was never closed, which makes later ones of other conversations unsure.
    has_open_step: bool,
}

struct Game<'a> {
    repo: &'a Scratch,
    rng: Rng,
    line_count: usize,
    /// What was done, for the message of a failure.
    story: Vec<String>,
}

impl Model {
    fn sh(&self, repo: &Scratch, command: &str) -> String {
        let output = shell(repo, command).current_dir(&self.folder).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    fn lines_of(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.folder.join(file)).unwrap_or_default();
        text.lines().map(String::from).collect()
    }

    fn on_disk(&self) -> BTreeSet<String> {
        FILES.iter().flat_map(|file| self.lines_of(file)).collect()
    }

    /// The lines of HEAD, or with `--cached` of the index.
    fn in_git(&self, repo: &Scratch, place: &str) -> BTreeSet<String> {
        let command = match place {
            "--cached" => "git grep -h --cached ''".to_owned(),
            commit => format!("git grep -h '' {commit}"),
        };
        self.sh(repo, &command).lines().map(String::from).collect()
    }

    fn state(&self, repo: &Scratch) -> String {
        let files = "ls -ln f g new 2>/dev/null | cut -c1-10; cat f g new 2>/dev/null";
        self.sh(
            repo,
            &format!("git rev-parse HEAD; git ls-files -s; git stash list; {files}"),
        )
    }
}

impl Game<'_> {
    /// Inserts, replaces, deletes or moves a line of `file`, as `hand`.
    fn change(&mut self, model: &mut Model, hand: &str, file: &str, is_sure: bool) {
        let mut lines = model.lines_of(file);
        let kind = if lines.is_empty() {
            0
        } else {
            self.rng.usize(0..8)
        };
        let mut position = self.rng.usize(0..=lines.len());
        let mut removed = None;
        if kind >= 4 {
            position = self.rng.usize(0..lines.len());
            let line = lines.remove(position);
            model
                .removers
                .entry(line.clone())
                .or_default()
                .insert(hand.into());
            model.sure.remove(&line);
            removed = Some(line);
        }
        match (kind, removed) {
            (6, _) => {}
            (7, Some(moved)) => {
                // Git may take a neighbour for the line that moved.
                let committed = model.in_git(self.repo, "HEAD");
                for line in lines.iter().chain([&moved]) {
                    model.sure.remove(line);
                    if committed.contains(line) {
                        model
                            .writers
                            .entry(line.clone())
                            .or_default()
                            .insert(hand.into());
                    }
                }
                lines.insert(self.rng.usize(0..=lines.len()), moved);
            }
            _ => {
                self.line_count += 1;
                let line = format!("{hand}{}", self.line_count);
                model
                    .writers
                    .entry(line.clone())
                    .or_default()
                    .insert(hand.into());
                if is_sure {
                    model.sure.insert(line.clone(), hand.into());
                }
                lines.insert(position, line);
            }
        }
        self.story
            .push(format!("  {hand} makes {file}: {}", lines.join(" ")));
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        std::fs::write(model.folder.join(file), text).unwrap();
    }

    fn turn(&mut self, model: &mut Model, agent: &Agent, other: &Agent) {
        let (name, file) = (agent.name.as_str(), FILES[self.rng.usize(0..3)]);
        let turn = self.rng.usize(0..22);
        self.story.push(format!(
            "turn {turn} by {name} in {:?}",
            model.folder.file_name().unwrap()
        ));
        match turn {
            0..=4 => {
                let step = agent.open_edit(file);
                self.change(model, name, file, true);
                agent.close(&step);
            }
            5 | 6 => {
                let started = Instant::now();
                let step = agent.open_shell("sed");
                self.change(model, name, file, !model.has_open_step);
                agent.close(&step);
                forget_sure_lines_if_slow(model, started);
            }
            7 | 8 => self.change(model, PERSON, file, false),
            9 => {
                let mut step = agent.open_shell("make");
                self.change(model, PERSON, file, false);
                step.duration = Some(Duration::from_secs(6));
                agent.close(&step);
            }
            10 => {
                let steps = [agent.open_shell("one"), other.open_shell("other")];
                self.change(model, &other.name, file, false);
                agent.close(&steps[0]);
                other.close(&steps[1]);
            }
            11 => {
                let step = agent.open_shell("test");
                let edit = other.open_edit(file);
                self.change(model, &other.name, file, true);
                other.close(&edit);
                agent.close(&step);
            }
            12 => self.killed_hook(model, agent, file),
            13 => {
                agent.shell("git stash -uq");
                other.shell("git stash pop -q --index");
            }
            14 => {
                let command =
                    ["git add -A", "git reset -q", "git commit -qam all"][self.rng.usize(0..3)];
                self.story.push(format!("  {command}"));
                model.sh(self.repo, command);
            }
            15 => self.lose_and_undo(model, agent),
            _ => self.write_by_since(model, agent, turn),
        }
    }

    /// An edit whose second hook is killed at a random moment.
    fn killed_hook(&mut self, model: &mut Model, agent: &Agent, file: &str) {
        let step = agent.open_edit(file);
        self.change(model, &agent.name, file, false);
        let event = json!({
            "session_id": agent.name,
            "tool_use_id": step.id,
            "cwd": model.folder,
            "tool_name": "Edit",
            "tool_input": {"file_path": file},
        });
        let mut hook = self.repo.morsel();
        hook.args(["after-tool", "claude-code"]);
        self.kill_soon(&mut hook, event.to_string().as_bytes(), 15);
        model.has_open_step = true;
    }

    fn kill_soon(&mut self, command: &mut Command, input: &[u8], milliseconds: u64) {
        let command = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(input);
        std::thread::sleep(Duration::from_millis(self.rng.u64(0..milliseconds)));
        _ = child.kill();
        child.wait().unwrap();
    }

    fn lose_and_undo(&mut self, model: &mut Model, agent: &Agent) {
        let command = LOSSES[self.rng.usize(0..LOSSES.len())];
        self.story.push(format!("  {command}"));
        let last_operation = || {
            let listed = agent.call("git_undo", json!({"list": true}));
            listed.json()["operations"][0]["operation"].clone()
        };
        let (before, earlier_operation) = (model.state(self.repo), last_operation());
        agent.shell(command);
        if model.state(self.repo) != before {
            let operation = last_operation();
            assert_ne!(
                operation,
                earlier_operation,
                "no loss was recorded: {}",
                self.told()
            );
            agent.call("git_undo", json!({"operation": operation}));
            assert_eq!(model.state(self.repo), before, "{}", self.told());
        }
    }

    fn write_by_since(&mut self, model: &mut Model, agent: &Agent, turn: usize) {
        let name = &agent.name;
        // A conversation is recorded from its first hook on.
        agent.shell("true");
        let places = ["HEAD", "--cached"];
        let in_git_before = places.map(|place| model.in_git(self.repo, place));
        let on_disk_before = model.on_disk();
        let mut has_committed = false;
        match turn {
            16 => has_committed = agent.try_call("git_commit", since_start_commit()).is_ok(),
            17 => _ = agent.shell("morsel commit --since start -m mine"),
            18 => _ = agent.try_call("git_stage_patch", since_start()),
            19 => _ = agent.try_call("git_discard", since_start()),
            20 => _ = agent.shell("morsel discard --since start"),
            _ => {
                let mut write = self.repo.morsel();
                write
                    .current_dir(&model.folder)
                    .env("MORSEL_CONVERSATION", name);
                write.args(["commit", "--since", "start", "-m", "killed"]);
                self.kill_soon(&mut write, b"", 120);
                // The next write waits for git, and puts right what was cut short.
                _ = agent.try_call("git_discard", json!({"paths": ["no-such-file"]}));
            }
        }
        let is_by = |hands: &BTreeMap<String, BTreeSet<String>>, line: &String| {
            hands.get(line).is_some_and(|hands| hands.contains(name))
        };
        let in_git = places.map(|place| model.in_git(self.repo, place));
        for (before, after) in in_git_before.iter().zip(&in_git) {
            for line in after.difference(before) {
                assert!(
                    is_by(&model.writers, line),
                    "{name} took {line}: {}",
                    self.told()
                );
            }
            for line in before.difference(after) {
                let is_own = is_by(&model.removers, line) || is_by(&model.writers, line);
                assert!(is_own, "{name} took the removal of {line}: {}", self.told());
            }
        }
        let on_disk = model.on_disk();
        for line in on_disk_before.difference(&on_disk) {
            assert!(
                is_by(&model.writers, line),
                "{name} discarded {line}: {}",
                self.told()
            );
            model
                .removers
                .entry(line.clone())
                .or_default()
                .insert(name.clone());
            model.sure.remove(line);
        }
        for line in on_disk.difference(&on_disk_before) {
            assert!(
                is_by(&model.removers, line),
                "{name} brought back {line}: {}",
                self.told()
            );
            // The index may have lost it meanwhile, and then this is a new change.
            model
                .writers
                .entry(line.clone())
                .or_default()
                .insert(name.clone());
        }
        for (line, writer) in &model.sure {
            if has_committed && writer == name && on_disk.contains(line) {
                assert!(
                    in_git[0].contains(line),
                    "{name} left {line}: {}",
                    self.told()
                );
            }
        }
    }

    fn told(&self) -> String {
        format!("\n{}", self.story.join("\n"))
    }
}

/// On a busy machine a step that is meant to be short may not be.
fn forget_sure_lines_if_slow(model: &mut Model, started: Instant) {
    if started.elapsed() > Duration::from_secs(4) {
        model.sure.clear();
    }
}

#[test]
fn since_takes_only_the_callers_lines_and_one_undo_takes_back_a_loss() {
    for seed in seeds(3) {
        let repo = Scratch::with(&[("f", "f1\nf2\nf3\nf4\n")]);
        repo.git(&["worktree", "add", "-q", "../linked"]);
        // Each branch has a last commit of its own, so that resetting it is a loss.
        for folder in ["../root", "../linked"] {
            repo.write(format!("{folder}/g"), "g1\ng2\ng3\n");
            repo.git(&["-C", folder, "add", "g"]);
            repo.git(&["-C", folder, "commit", "-qm", folder]);
        }
        let mut models = ["root", "linked"].map(|name| Model {
            folder: repo.root.with_file_name(name),
            ..Model::default()
        });
        let mut agents = ["a", "b", "c"].map(|name| Agent::new(&repo, name));
        let mut game = Game {
            repo: &repo,
            rng: Rng::with_seed(seed),
            line_count: 0,
            story: vec![format!("seed {seed}")],
        };
        for _ in 0..40 {
            let model = &mut models[usize::from(game.rng.usize(0..4) == 0)];
            game.rng.shuffle(&mut agents);
            for agent in &mut agents {
                agent.folder = model.folder.clone();
            }
            game.turn(model, &agents[0], &agents[1]);
        }
    }
}
