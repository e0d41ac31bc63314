//! The law of conflicts, on random merges, at git's own stops and in memory: a conflict's base, current and incoming
//! are what those versions have there; each listed ID can be settled, and is the same a second later; taking a side
//! never commits markers; and `both` gives two whole sides.
//!
//! Each repository has several cases, one to a folder. The oracle for a file that git merges by lines is `git merge -X`
//! for the same side. For any other, it is that side's own tree.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use fastrand::Rng;
use serde_json::{Value, json};

use super::random_merges::{Case, draw_case, repository};
use crate::support::{Scratch, numbered, seeds};

const CASES: usize = 20;

fn succeeds(repo: &Scratch, arguments: &[&str]) -> bool {
    repo.command("git")
        .args(arguments)
        .output()
        .unwrap()
        .status
        .success()
}

/// The rows of `git ls-files --stage` that each case must end with, for `side`.
fn expected_entries(repo: &Scratch, cases: &[Case], side: &str) -> Vec<String> {
    let (option, commit) = if side == "current" {
        ("-Xours", "main")
    } else {
        ("-Xtheirs", "side")
    };
    succeeds(repo, &["merge", "--no-commit", "--no-ff", option, "side"]);
    let merged = repo.git(&["ls-files", "--stage"]);
    repo.git(&["reset", "-q", "--hard"]);
    let own = repo.git(&[
        "ls-tree",
        "-r",
        "--format=%(objectmode) %(objectname) 0%x09%(path)",
        commit,
    ]);
    let mut rows = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let all = if case.is_by_lines { &merged } else { &own };
        // The renamed file has left its old name, whichever side wins the new one.
        let is_renamed_away = |row: &str| case.current.len() == 2 && row.ends_with("/f");
        let of_case = all
            .lines()
            .filter(|row| row.contains(&format!("\t{number}/")) && !is_renamed_away(row));
        rows.extend(of_case.map(str::to_owned));
    }
    rows.sort_by_key(|row| row.split_once('\t').unwrap().1.to_owned());
    rows
}

/// A running `git cat-file --batch`, since a process for each side of each conflict would take most of the test's time.
struct Blobs {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    fn of(repo: &Scratch) -> Self {
        let mut command = repo.command("git");
        command.args(["cat-file", "--batch"]);
        let mut git = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(git.stdout.take().unwrap());
        Self { git, answers }
    }

    /// A file in a commit, or with `""` in the index.
    fn at(&mut self, commit: &str, path: &str) -> String {
        writeln!(self.git.stdin.as_mut().unwrap(), "{commit}:{path}").unwrap();
        let mut header = String::new();
        self.answers.read_line(&mut header).unwrap();
        let size: usize = header
            .split_whitespace()
            .nth(2)
            .expect(&header)
            .parse()
            .unwrap();
        let mut content = vec![0; size + 1];
        self.answers.read_exact(&mut content).unwrap();
        String::from_utf8_lossy(&content[..size]).into_owned()
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        _ = self.git.wait();
    }
}

/// For each place where `lines` occur in `text`, the line above and the line below.
fn surroundings(text: &str, lines: &str) -> HashSet<(Option<String>, Option<String>)> {
    let all: Vec<_> = text.lines().collect();
    let wanted: Vec<_> = lines.lines().collect();
    let places = (0..=all.len()).filter(|at| all[*at..].starts_with(&wanted));
    let line = |index: Option<usize>| all.get(index?).map(ToString::to_string);
    places
        .map(|at| (line(at.checked_sub(1)), line(Some(at + wanted.len()))))
        .collect()
}

/// Each version must have its side's lines, between the same two lines as the other versions have theirs.
#[track_caller]
fn check_sides_are_true(blobs: &mut Blobs, conflict: &Value, seed: u64) {
    let path = conflict["path"].as_str().unwrap();
    let mut shared: Option<HashSet<_>> = None;
    for (side, commit) in [("base", "base"), ("current", "main"), ("incoming", "side")] {
        if let Some(lines) = conflict[side].as_str() {
            let found = surroundings(&blobs.at(commit, path), lines);
            assert!(!found.is_empty(), "seed {seed}: {side} of {conflict:#}");
            shared = Some(shared.map_or(found.clone(), |shared| &shared & &found));
        }
    }
    assert!(
        conflict["base"].is_null() || shared.is_some_and(|shared| !shared.is_empty()),
        "seed {seed}: {conflict:#}"
    );
}

/// Where the conflicts are: at a stop of this git command, or with `None` in a rebase in memory.
type Stop = Option<&'static [&'static str]>;

fn list(repo: &Scratch, stop: Stop) -> Vec<Value> {
    let listed = match stop {
        Some(_) => repo.json("git_list_conflicts", json!({}))["conflicts"].clone(),
        None => match repo
            .toolbox()
            .call("git_rewrite", json!({"onto": "main", "dry_run": true}))
        {
            Ok(_) => json!([]),
            Err(error) => error.json()["error"]["conflicts"].clone(),
        },
    };
    listed.as_array().unwrap().clone()
}

fn settle(repo: &Scratch, stop: Stop, resolutions: Vec<Value>) {
    match stop {
        Some(_) => repo.call("git_resolve", json!({"resolutions": resolutions})),
        None => repo.call(
            "git_rewrite",
            json!({"onto": "main", "resolutions": resolutions}),
        ),
    };
}

/// Gives how many conflicts have lines, and how many of those have a base.
fn check_seed(seed: u64) -> (usize, usize) {
    let mut random = Rng::with_seed(seed);
    let cases: Vec<_> = (0..CASES).map(|_| draw_case(&mut random)).collect();
    let mut repo = repository(
        &cases,
        random
            .choice(["merge", "merge", "diff3", "zdiff3"])
            .unwrap(),
    );
    repo.options.max_tokens = 1_000_000;
    let side = random.choice(["current", "incoming"]).unwrap();
    let expected = expected_entries(&repo, &cases, side);
    let stops: [Stop; 4] = [
        Some(&["merge", "--no-commit", "side"]),
        Some(&["cherry-pick", "side"]),
        Some(&["rebase", "main", "side"]),
        None,
    ];
    let stop = stops[seed as usize % stops.len()];
    let main = repo.sha("main");
    let went_through = match stop {
        Some(command) => succeeds(&repo, command),
        None => !succeeds(&repo, &["switch", "-q", "side"]),
    };
    let listed = list(&repo, stop);
    if went_through || listed.is_empty() {
        assert_eq!(repo.git(&["ls-files", "--unmerged"]), "", "seed {seed}");
        return (0, 0);
    }
    assert_eq!(repo.sha("main"), main);
    repo.options
        .git_env
        .push(("GIT_COMMITTER_DATE".into(), "2040-01-01T00:00:00Z".into()));
    assert_eq!(list(&repo, stop), listed, "seed {seed}");
    let has_lines =
        |conflict: &&Value| conflict["kind"] == "text" && conflict.get("current").is_some();
    let with_lines: Vec<_> = listed.iter().filter(has_lines).collect();
    let mut blobs = Blobs::of(&repo);
    for conflict in &with_lines {
        check_sides_are_true(&mut blobs, conflict, seed);
    }

    let before = repo.state();
    settle(
        &repo,
        stop,
        listed
            .iter()
            .map(|conflict| json!({"id": conflict["id"], "take": side}))
            .collect(),
    );
    let entries = repo.git(&["ls-files", "--stage"]);
    for (found, expected) in entries
        .lines()
        .zip(&expected)
        .filter(|(found, expected)| found != expected)
    {
        let oid = |row: &str| row.split(' ').nth(1).unwrap().to_owned();
        println!(
            "{found}\n{expected}\n{}",
            repo.git(&["diff", "-U99", &oid(expected), &oid(found)])
        );
    }
    assert!(entries.lines().eq(&expected), "seed {seed}, {side}");
    assert_eq!(
        repo.git(&["diff", "--ignore-submodules"]) + &repo.git(&["ls-files", "--others"]),
        "",
        "seed {seed}"
    );
    repo.call("git_undo", json!({}));
    assert_eq!(repo.state(), before, "seed {seed}");

    let choice = |conflict: &Value| json!({"id": conflict["id"], "take": if has_lines(&conflict) { "both" } else { side }});
    settle(&repo, stop, listed.iter().map(choice).collect());
    let mut blobs = Blobs::of(&repo);
    for conflict in &with_lines {
        let lines = |side: &str| {
            conflict[side]
                .as_str()
                .unwrap()
                .lines()
                .map(|line| format!("{line}\n"))
                .collect::<String>()
        };
        let settled = blobs.at("", conflict["path"].as_str().unwrap());
        assert!(
            !surroundings(&settled, &(lines("current") + &lines("incoming"))).is_empty(),
            "seed {seed}: {conflict:#}"
        );
    }
    (
        with_lines.len(),
        with_lines
            .iter()
            .filter(|conflict| conflict["base"].is_string())
            .count(),
    )
}

#[test]
fn listed_sides_are_true_and_each_can_be_taken() {
    let (mut with_lines, mut with_base) = (0, 0);
    for seed in seeds(4) {
        let counts = check_seed(seed);
        with_lines += counts.0;
        with_base += counts.1;
    }
    println!("{with_base} of {with_lines} conflicts of lines had their base");
    assert!(
        with_base * 10 >= with_lines * 9,
        "{with_base} of {with_lines}"
    );
}

/// Undoing a discard merges three texts: the file after the discard, as it was edited since, and as it was before.
#[test]
fn undo_merges_texts_as_git_merge_file_does() {
    let base = numbered(8);
    let repo = Scratch::with(&[("f", &base)]);
    for seed in seeds(25) {
        let mut random = Rng::with_seed(seed);
        let mut edited = || {
            let mut text = String::new();
            for (number, line) in base.split_inclusive('\n').enumerate() {
                match random.u8(..16) {
                    0 => {}
                    1 => text += &format!("changed {number}\n"),
                    2 => text += &format!("new {number}\n{line}"),
                    _ => text += line,
                }
            }
            text
        };
        let (discarded, later) = (edited(), edited());
        if discarded == base {
            continue;
        }
        repo.write("f", &discarded);
        repo.call("git_discard", json!({"paths": ["f"]}));
        repo.write("f", &later);
        repo.write("../base", &base);
        repo.write("../discarded", &discarded);
        let oracle = repo
            .command("git")
            .args(["merge-file", "-p", "f", "../base", "../discarded"])
            .output()
            .unwrap();
        let undone = repo.toolbox().call("git_undo", json!({}));
        let expected = if oracle.status.success() {
            String::from_utf8(oracle.stdout).unwrap()
        } else {
            later.clone()
        };
        assert_eq!(repo.read("f"), expected, "seed {seed}");
        assert!(oracle.status.success() || undone.is_err(), "seed {seed}");
    }
}
