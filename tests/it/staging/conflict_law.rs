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

use crate::support::{Scratch, numbered, seeds};

const CASES: usize = 20;
const COMMON_LINES: [&str; 3] = ["}", "", "    end"];
const LIKE_MARKERS: [&str; 7] = [
    "<<<<<<< HEAD",
    "<<<<<<< ours",
    "||||||| base",
    "=======",
    ">>>>>>> side",
    ">>>>>>> theirs",
    ">>> 1 + 1",
];
/// Attributes under which git merges a file by its lines.
const BY_LINES: [&str; 11] = [
    "",
    "",
    "",
    "conflict-marker-size=32",
    "conflict-marker-size=4",
    "eol=crlf",
    "text=auto eol=crlf",
    "filter=rot13",
    "working-tree-encoding=UTF-16LE",
    "merge=union",
    "merge=ours",
];
/// Attributes under which a conflict is settled by a side's whole file.
const WHOLE: [&str; 5] = [
    "filter=lfs diff=lfs merge=lfs -text",
    "filter=base64",
    "merge=fails",
    "merge=garbles",
    "binary",
];
const SETTINGS: [(&str, &str); 10] = [
    ("filter.rot13.clean", "tr a-z n-za-m"),
    ("filter.rot13.smudge", "tr a-z n-za-m"),
    ("filter.base64.clean", "base64 | tr -d '\\n'"),
    ("filter.base64.smudge", "base64 -d"),
    ("filter.lfs.process", "git-lfs filter-process"),
    ("filter.lfs.required", "true"),
    ("merge.ours.driver", "true"),
    ("merge.fails.driver", "false"),
    ("merge.garbles.driver", "echo half done > %A; false"),
    ("core.safecrlf", "false"),
];

/// What a version has at a path.
#[derive(Clone)]
enum Thing {
    File(String),
    Executable(String),
    Link(&'static str),
    Submodule(char),
}

type Version = Vec<(&'static str, Thing)>;

struct Case {
    attributes: &'static str,
    is_by_lines: bool,
    base: Version,
    current: Version,
    incoming: Version,
}

fn draw_case(random: &mut Rng) -> Case {
    let file = |name, text: &str| (name, Thing::File(text.to_owned()));
    let long = format!("{}{}", numbered(12), random.u64(..))
        .replace("line", &format!("{}", random.u64(..)));
    let edited = |word: &str| long.replacen('\n', &format!(" {word}\n"), 1);
    let whole = |attributes, base, current, incoming| Case {
        attributes,
        is_by_lines: false,
        base,
        current,
        incoming,
    };
    let marker_size = random
        .choice(["", "conflict-marker-size=12", "conflict-marker-size=4"])
        .unwrap();
    match random.u8(..18) {
        0..=2 => whole(
            random.choice(WHOLE).unwrap(),
            vec![file("f", &long)],
            vec![file("f", &edited("ours"))],
            vec![file("f", &edited("theirs"))],
        ),
        3 => whole(
            marker_size,
            vec![file("f", &long)],
            vec![file("one", &edited("ours"))],
            vec![file("two", &edited("theirs"))],
        ),
        4 => whole(
            "",
            vec![file("f", &long)],
            vec![],
            vec![file(
                random.choice(["f", "renamed"]).unwrap(),
                &edited("theirs"),
            )],
        ),
        5 => whole(
            "",
            vec![],
            vec![file("d/inner", &long)],
            vec![file("d", "a file\n")],
        ),
        6 => {
            let other = if random.bool() {
                Thing::Link("theirs")
            } else {
                Thing::File(long.clone())
            };
            whole(
                "",
                vec![("f", Thing::Link("base"))],
                vec![("f", Thing::Link("ours"))],
                vec![("f", other)],
            )
        }
        7 => {
            let text = if random.bool() {
                long.clone()
            } else {
                edited("theirs")
            };
            whole(
                "",
                vec![],
                vec![file("f", &long)],
                vec![("f", Thing::Executable(text))],
            )
        }
        8 => whole(
            "",
            vec![("m", Thing::Submodule('1'))],
            vec![("m", Thing::Submodule('2'))],
            vec![("m", Thing::Submodule('3'))],
        ),
        // One side renames a file that both edit to a name that the other side gives to a new file.
        9 => {
            let renaming = vec![file("new", &edited("theirs"))];
            whole(
                marker_size,
                vec![file("f", &long)],
                vec![file("f", &edited("ours")), file("new", "other\n")],
                renaming,
            )
        }
        _ => draw_texts(random),
    }
}

/// Three texts with many lines in common.
fn draw_texts(random: &mut Rng) -> Case {
    let has_marker_lines = random.u8(..3) == 0;
    let line = |random: &mut Rng, word: &str| match random.u8(..10) {
        0..=2 => random.choice(COMMON_LINES).unwrap().to_owned(),
        3 if has_marker_lines => random.choice(LIKE_MARKERS).unwrap().to_owned(),
        _ => format!("{word} {}", random.u32(..)),
    };
    let base: Vec<_> = (0..random.usize(1..25))
        .map(|_| line(random, "base"))
        .collect();
    let (mut current, mut incoming) = (Vec::new(), Vec::new());
    for kept in base.iter().map(Some).chain([None]) {
        let is_contested = random.u8(..7) == 0;
        let shared: Vec<_> = (0..random.usize(..6))
            .map(|_| line(random, "shared"))
            .collect();
        for (word, side) in [("ours", &mut current), ("theirs", &mut incoming)] {
            if !is_contested && random.u8(..20) > 0 {
                side.extend(kept.cloned());
                continue;
            }
            side.extend((0..random.usize(..3)).map(|_| line(random, word)));
            if is_contested {
                side.extend(shared.clone());
                side.extend((0..random.usize(..2)).map(|_| line(random, word)));
            }
            if random.bool() {
                side.extend(kept.cloned());
            }
        }
    }
    let mut version = |lines: Vec<String>| {
        let ending = if random.u8(..8) == 0 { "" } else { "\n" };
        vec![("f", Thing::File(lines.join("\n") + ending))]
    };
    let (base, current, incoming) = (version(base), version(current), version(incoming));
    Case {
        attributes: random.choice(BY_LINES).unwrap(),
        is_by_lines: true,
        base,
        current,
        incoming,
    }
}

fn commit_version(repo: &Scratch, cases: &[Case], version: fn(&Case) -> &Version) {
    let mut submodules = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        _ = std::fs::remove_dir_all(repo.root.join(format!("{number}")));
        repo.write(
            format!("{number}/.gitattributes"),
            format!("[a-z]* {}\n", case.attributes),
        );
        for (name, thing) in version(case) {
            let path = format!("{number}/{name}");
            match thing {
                Thing::File(text) if case.attributes.contains("UTF-16") => {
                    repo.write(
                        &path,
                        text.encode_utf16()
                            .flat_map(u16::to_le_bytes)
                            .collect::<Vec<_>>(),
                    );
                }
                Thing::File(text) => repo.write(&path, text),
                Thing::Executable(text) => {
                    repo.write(&path, text);
                    repo.chmod(&path, 0o755);
                }
                Thing::Link(target) => {
                    std::os::unix::fs::symlink(target, repo.root.join(&path)).unwrap()
                }
                Thing::Submodule(digit) => {
                    std::fs::create_dir(repo.root.join(&path)).unwrap();
                    submodules.push(format!("160000,{},{path}", digit.to_string().repeat(40)));
                }
            }
        }
    }
    for entry in submodules {
        repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
    }
    repo.commit("a version");
}

/// `main` is the current side and is checked out, and `side` is the incoming one.
fn repository(cases: &[Case], style: &str) -> Scratch {
    let repo = Scratch::repo();
    let mut config = repo.read(".git/config");
    for (key, value) in SETTINGS.into_iter().chain([("merge.conflictStyle", style)]) {
        let (section, name) = key.rsplit_once('.').unwrap();
        config += &format!("[{section}]\n{name} = {value:?}\n");
    }
    repo.write(".git/config", config);
    commit_version(&repo, cases, |case| &case.base);
    repo.git(&["tag", "base"]);
    commit_version(&repo, cases, |case| &case.incoming);
    repo.git(&["branch", "side"]);
    repo.git(&["reset", "-q", "--hard", "base"]);
    commit_version(&repo, cases, |case| &case.current);
    repo.git(&["reset", "-q", "--hard"]);
    repo
}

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
