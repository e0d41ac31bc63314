//! Random edits and writes on files full of repeated lines, against a plain model and against git.

mod writes;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::ops::Range;
use std::process::Stdio;

use fastrand::Rng;
use morsel::Toolbox;
use serde_json::{Value, json};

use super::id;
use crate::support::Scratch;
use crate::support::seeds;

const OPERATIONS_PER_SEED: usize = 100;
/// Only the last comes and goes, so that git finds no renames.
const PATHS: [&str; 3] = ["a", "crlf", "fleeting"];
const ENDINGS: [&str; 3] = ["\n", "\r\n", "\n"];
/// Some are alike, so that a line's counterpart is not always the one at its position.
const LINES: [&str; 10] = [
    "x", "x", "x", "y", "y", "}", "", "sum = 1", "sum = 2", "sum = 3",
];
const HEAD: usize = 0;
const INDEX: usize = 1;
const WORK_TREE: usize = 2;

type Lines = Vec<String>;
/// For HEAD, the index and the work tree, each file.
type State = [[Option<Lines>; 3]; 3];

#[derive(Clone, Debug, PartialEq)]
struct Patch {
    id: String,
    file: usize,
    old: Range<usize>,
    new: Range<usize>,
}

/// A patch, and which of its lines are taken.
type Pick = (Patch, Vec<bool>);

struct Machine {
    repo: Scratch,
    toolbox: Toolbox,
    rng: Rng,
    state: State,
    /// The staged and the unstaged listing: each lies between the state at its index and the next.
    listed: [Vec<Patch>; 2],
    /// What each ID has ever meant.
    meanings: HashMap<String, String>,
    journal: Vec<(State, State)>,
}

#[test]
fn random_operations_keep_the_id_rules_and_the_bytes() {
    for seed in seeds(3) {
        println!("seed {seed}");
        let mut machine = Machine::new(seed);
        for _ in 0..OPERATIONS_PER_SEED {
            machine.step();
        }
    }
}

impl Machine {
    fn new(seed: u64) -> Self {
        let (repo, rng) = (Scratch::repo(), Rng::with_seed(seed));
        let mut machine = Self {
            toolbox: repo.toolbox(),
            repo,
            rng,
            state: State::default(),
            listed: [vec![], vec![]],
            meanings: HashMap::new(),
            journal: vec![],
        };
        for (file, path) in PATHS.iter().enumerate() {
            let block = machine.random_lines(file, 7);
            let lines = [
                block.clone(),
                machine.random_lines(file, 9),
                block.clone(),
                block,
            ]
            .concat();
            machine.repo.write(path, lines.concat());
            machine
                .state
                .iter_mut()
                .for_each(|side| side[file] = Some(lines.clone()));
        }
        machine.repo.commit("base");
        machine
    }

    fn random_lines(&mut self, file: usize, count: usize) -> Lines {
        (0..count)
            .map(|_| format!("{}{}", self.rng.choice(LINES).unwrap(), ENDINGS[file]))
            .collect()
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.toolbox.call(tool, arguments).unwrap().json().clone()
    }

    fn step(&mut self) {
        match self.rng.usize(0..20) {
            0..=7 => self.edit(),
            8..=10 => self.stage(),
            11..=12 => self.take_back("git_unstage", HEAD),
            13..=14 => self.take_back("git_discard", INDEX),
            15..=16 => self.commit(),
            17 => self.send_an_old_id(),
            _ => self.undo(),
        }
    }

    fn lines(&self, side: usize, file: usize) -> Lines {
        self.state[side][file].clone().unwrap_or_default()
    }

    fn edit(&mut self) {
        let file = self.rng.usize(0..PATHS.len());
        let (before, mut lines) = (self.lines(WORK_TREE, file), self.lines(WORK_TREE, file));
        let start = self.rng.usize(0..=lines.len());
        let removed = start..lines.len().min(start + self.rng.usize(0..3));
        let count = self.rng.usize(0..4);
        lines.splice(removed.clone(), self.random_lines(file, count));
        end_lines(&mut lines, ENDINGS[file]);
        let opens_last_line =
            self.rng.usize(0..12) == 0 && lines.last().is_some_and(|last| !last.trim().is_empty());
        lines
            .last_mut()
            .filter(|_| opens_last_line)
            .into_iter()
            .for_each(|last| *last = last.trim_end().to_owned());
        if file == 2 && self.rng.usize(0..8) == 0 {
            _ = std::fs::remove_file(self.repo.root.join(PATHS[file]));
            self.state[WORK_TREE][file] = None;
            return self.list(INDEX);
        }
        self.repo.write(PATHS[file], lines.concat());
        self.state[WORK_TREE][file] = Some(lines.clone());
        let earlier = self.listed[INDEX].clone();
        self.list(INDEX);
        // Rule 1: an edit more than three lines away leaves an ID alone, but for twins and a new alignment.
        let index = self.lines(INDEX, file);
        for patch in earlier
            .iter()
            .filter(|patch| patch.file != file || !opens_last_line)
        {
            let is_far = patch.new.end + 4 < removed.start || removed.end + 4 < patch.new.start;
            let shift = |line: usize| {
                if patch.file == file && removed.end < line {
                    line + count - removed.len()
                } else {
                    line
                }
            };
            let same = self.listed[INDEX].iter().find(|now| {
                (now.file, &now.old, now.new.clone())
                    == (
                        patch.file,
                        &patch.old,
                        shift(patch.new.start)..shift(patch.new.end),
                    )
            });
            if patch.file != file {
                assert!(self.listed[INDEX].contains(patch));
            } else if let Some(now) = same.filter(|now| {
                is_far
                    && !is_twin(&before, &patch.new, &index[patch.old.clone()])
                    && !is_twin(&lines, &now.new, &index[now.old.clone()])
            }) {
                assert_eq!(now.id, patch.id);
            }
        }
    }

    /// Lists a side, and checks that its patches lead from its old state to its new, and mean what they always did.
    fn list(&mut self, side: usize) {
        let arguments =
            json!({"status": if side == HEAD { "staged" } else { "unstaged" }, "context": 0});
        let listed = self.call("git_list_patches", arguments)["patches"]
            .as_array()
            .unwrap()
            .clone();
        let range = |patch: &Value, side: &str| {
            let [start, lines] = ["start", "lines"]
                .map(|field| patch[format!("{side}_{field}")].as_u64().unwrap() as usize);
            start - lines.min(1)..start - lines.min(1) + lines
        };
        let file = |patch: &Value| {
            PATHS
                .iter()
                .position(|path| patch["path"] == *path)
                .unwrap()
        };
        self.listed[side] = listed
            .iter()
            .map(|p| Patch {
                id: id(p),
                file: file(p),
                old: range(p, "old"),
                new: range(p, "new"),
            })
            .collect();
        let all: Vec<_> = self.listed[side]
            .iter()
            .map(|patch| (patch.clone(), vec![true; patch.old.len() + patch.new.len()]))
            .collect();
        assert_eq!(self.applied(side, &all), self.state[side + 1]);
        assert_eq!(
            all.iter()
                .map(|(patch, _)| &patch.id)
                .collect::<HashSet<_>>()
                .len(),
            all.len()
        );
        for (patch, shown) in self.listed[side].iter().zip(&listed) {
            let (old, new) = (
                self.lines(side, patch.file),
                self.lines(side + 1, patch.file),
            );
            let texts = shown["lines"]
                .as_array()
                .unwrap()
                .iter()
                .map(|line| line["text"].as_str().unwrap());
            assert!(
                texts.eq(old[patch.old.clone()]
                    .iter()
                    .chain(&new[patch.new.clone()])
                    .map(|line| line.trim_end_matches('\n')))
            );
            // Rule 2: the same lines in the same surroundings, and for a twin the same place in the same file.
            let (anchor, own, other) = if side == HEAD {
                (&old, &patch.old, &new[patch.new.clone()])
            } else {
                (&new, &patch.new, &old[patch.old.clone()])
            };
            let around = &anchor[own.start.saturating_sub(3)..anchor.len().min(own.end + 3)];
            let meaning = format!(
                "{side} {} {other:?} {around:?} {:?}",
                patch.file,
                is_twin(anchor, own, other).then_some((anchor, own))
            );
            assert_eq!(
                *self
                    .meanings
                    .entry(patch.id.clone())
                    .or_insert_with(|| meaning.clone()),
                meaning
            );
        }
    }

    /// The old files of a side with the picked lines of its patches applied.
    fn applied(&self, side: usize, picks: &[Pick]) -> [Option<Lines>; 3] {
        [0, 1, 2].map(|file| {
            let (mut lines, new) = (self.lines(side, file), self.lines(side + 1, file));
            let mut picks: Vec<_> = picks
                .iter()
                .filter(|(patch, _)| patch.file == file)
                .collect();
            picks.sort_by_key(|(patch, _)| patch.old.start);
            for (patch, taken) in picks.iter().rev() {
                let kept = lines[patch.old.clone()]
                    .iter()
                    .zip(taken)
                    .filter(|(_, taken)| !**taken);
                let added = new[patch.new.clone()]
                    .iter()
                    .zip(&taken[patch.old.len()..])
                    .filter(|(_, taken)| **taken);
                let replacement: Lines = kept.chain(added).map(|(line, _)| line.clone()).collect();
                lines.splice(patch.old.clone(), replacement);
            }
            end_lines(&mut lines, ENDINGS[file]);
            let is_gone = if picks.is_empty() {
                self.state[side][file].is_none()
            } else {
                self.state[side + 1][file].is_none() && lines.is_empty()
            };
            (!is_gone).then_some(lines)
        })
    }

    /// Some patches in any order. Of some only a part, such that its order is beyond doubt.
    fn pick(&mut self, side: usize) -> Vec<Pick> {
        let mut patches = self.listed[side].clone();
        self.rng.shuffle(&mut patches);
        patches.truncate(self.rng.usize(1..4));
        let picks = patches.into_iter().map(|patch| {
            let (removed, size, style) = (
                patch.old.len(),
                patch.old.len() + patch.new.len(),
                self.rng.usize(0..6),
            );
            let mut line = |index: usize| match style {
                0 => index < removed && self.rng.bool(),
                1 => index < removed || self.rng.bool(),
                _ => true,
            };
            let taken: Vec<_> = (0..size).map(&mut line).collect();
            // A lone open line could be given either ending.
            let is_plain = taken.contains(&true)
                && [side, side + 1].iter().all(|side| {
                    self.lines(*side, patch.file)
                        .last()
                        .is_none_or(|last| last.ends_with('\n'))
                });
            (patch, if is_plain { taken } else { vec![true; size] })
        });
        picks.collect()
    }

    /// Sends the picks, with one twice (rule 4), and checks the state and that every new ID is reported (rule 1).
    fn write(&mut self, tool: &str, picks: &[Pick], expected: State) {
        let names = picks.iter().chain(picks.first()).map(|(patch, taken)| {
            let lines: Vec<_> = (0..taken.len())
                .filter(|index| taken[*index])
                .map(|index| index.to_string())
                .collect();
            if lines.len() == taken.len() {
                patch.id.clone()
            } else {
                format!("{}:{}", patch.id, lines.join(","))
            }
        });
        let mut arguments = json!({"ids": names.collect::<Vec<_>>()});
        if tool == "git_commit" {
            arguments["message"] = json!("m");
        }
        if expected == self.state {
            // Patches can cancel out, as when one moves a line within a run of its like.
            _ = self.toolbox.call(tool, arguments);
            return self.observe(expected);
        }
        let (reply, earlier) = (self.call(tool, arguments), self.listed.clone());
        self.journal.push((self.state.clone(), expected.clone()));
        self.observe(expected);
        let reported: HashSet<_> = ["remaining", "merged"]
            .iter()
            .flat_map(|field| reply[field].as_array().into_iter().flatten())
            .map(id)
            .collect();
        let own = usize::from(tool != "git_unstage");
        for patch in &self.listed[own] {
            assert!(
                reported.contains(&patch.id)
                    || earlier[own].iter().any(|known| known.id == patch.id),
                "{patch:?} is new: {reply}"
            );
        }
        let others = earlier[own].iter().filter(|patch| {
            tool != "git_discard" && picks.iter().all(|(picked, _)| picked.id != patch.id)
        });
        for patch in
            others.filter(|patch| self.state[own][patch.file] != self.state[own + 1][patch.file])
        {
            assert!(
                self.listed[own].iter().any(|now| now.id == patch.id),
                "{patch:?} lost its ID"
            );
        }
    }

    /// Checks git and the disk against the model, and lists both sides.
    fn observe(&mut self, expected: State) {
        let mut git = self
            .repo
            .command("git")
            .args(["cat-file", "--batch=%(objectsize)"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut names, mut answers) = (String::new(), String::new());
        for (side, prefix) in [(HEAD, "HEAD:"), (INDEX, ":")] {
            for (path, lines) in PATHS.iter().zip(&expected[side]) {
                names += &format!("{prefix}{path}\n");
                let content = lines.as_ref().map(|lines| lines.concat());
                answers += &content.map_or(format!("{prefix}{path} missing\n"), |content| {
                    format!("{}\n{content}\n", content.len())
                });
            }
        }
        git.stdin
            .take()
            .unwrap()
            .write_all(names.as_bytes())
            .unwrap();
        assert_eq!(
            String::from_utf8(git.wait_with_output().unwrap().stdout).unwrap(),
            answers
        );
        for (path, lines) in PATHS.iter().zip(&expected[WORK_TREE]) {
            assert_eq!(
                std::fs::read_to_string(self.repo.root.join(path)).ok(),
                lines.as_ref().map(|lines| lines.concat())
            );
        }
        self.state = expected;
        [HEAD, INDEX].into_iter().for_each(|side| self.list(side));
    }
}

/// Only the last line may lack its ending.
fn end_lines(lines: &mut Lines, ending: &str) {
    lines
        .iter_mut()
        .rev()
        .skip(1)
        .filter(|line| !line.ends_with('\n'))
        .for_each(|line| line.push_str(ending));
}

/// Whether the lines around `own`, with those or the `other` lines between them, occur elsewhere in the text.
fn is_twin(text: &Lines, own: &Range<usize>, other: &[String]) -> bool {
    let padded = [
        &vec!["^".to_owned(); 3],
        &text[..],
        &vec!["$".to_owned(); 3],
    ]
    .concat();
    let (above, below) = (
        &padded[own.start..own.start + 3],
        &padded[own.end + 3..own.end + 6],
    );
    let count = |middle: &[String]| {
        padded
            .windows(middle.len() + 6)
            .filter(|window| *window == [above, middle, below].concat())
            .count()
    };
    count(&text[own.clone()]) > 1 || count(other) > 0
}
