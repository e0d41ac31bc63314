//! Git doing the same job in a copy of the repository, with every conflict settled for one side.

use std::collections::BTreeSet;

use crate::support::Scratch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    Rebase,
    Merge,
    Pick,
    Revert,
    /// A commit on `main`, with a switch to it.
    Switch,
}

/// The file that [`Job::Switch`] commits.
pub const NOTE: &str = "note";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Current,
    Incoming,
}

pub enum Verdict {
    /// It went through. Where git had to be told to go on, it has also cleaned up the message.
    Done { was_continued: bool },
    /// Git has no way to take one side of this conflict, or it stumbled over its own checkout.
    Unknown,
}

/// A copy with the same history, index, files and settings.
pub fn copy_of(repo: &Scratch) -> Scratch {
    let copy = Scratch::folder();
    let sources = [repo.root.clone(), repo.root.with_file_name(".gitconfig")];
    let status = repo
        .command("cp")
        .arg("-a")
        .args(sources)
        .arg(copy.home.path())
        .status();
    assert!(status.unwrap().success());
    copy
}

fn try_git(repo: &Scratch, arguments: &[&str]) -> Result<(), String> {
    let output = repo
        .command("git")
        .args(arguments)
        .env("GIT_EDITOR", ":")
        .output()
        .unwrap();
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

impl Job {
    fn command(self) -> &'static [&'static str] {
        match self {
            // Which commits are left out is a law of its own.
            Self::Rebase => &["rebase", "--reapply-cherry-picks", "main"],
            Self::Merge => &["merge", "--no-edit", "main"],
            Self::Pick => &[
                "cherry-pick",
                "--allow-empty",
                "--allow-empty-message",
                "HEAD..main",
            ],
            Self::Revert => &["revert", "--no-edit"],
            Self::Switch => &["switch", "main"],
        }
    }

    /// The paths at which git first stops when it is given no side, or `None` if it fails for another reason.
    pub fn first_conflicts(self, repo: &Scratch, reverted: &str) -> Option<BTreeSet<String>> {
        let mut result = try_git(repo, &self.with(reverted, None));
        while let Err(output) = result {
            let paths: BTreeSet<_> = unmerged(repo).into_iter().map(|row| row.path).collect();
            if !paths.is_empty() {
                return Some(paths);
            }
            if !is_empty_step(&output) {
                return None;
            }
            result = self.skip(repo);
        }
        Some(BTreeSet::new())
    }

    pub fn run(self, repo: &Scratch, reverted: &str, side: Side) -> Verdict {
        let mut result = try_git(repo, &self.with(reverted, Some(side)));
        let mut was_continued = false;
        while let Err(output) = result {
            let stages = unmerged(repo);
            if stages.is_empty() && is_empty_step(&output) {
                result = self.skip(repo);
            } else if !stages.is_empty() && take_whole_files(repo, &stages, side, &output) {
                was_continued = true;
                result = try_git(repo, &[self.command()[0], "--continue"]);
            } else {
                return Verdict::Unknown;
            }
        }
        if self == Self::Switch {
            repo.write(NOTE, "1\n");
            repo.git(&["add", NOTE]);
            repo.git(&["commit", "-qm", NOTE]);
        }
        Verdict::Done { was_continued }
    }

    fn with(self, reverted: &str, side: Option<Side>) -> Vec<&str> {
        let mut words = self.command().to_vec();
        match side {
            _ if self == Self::Switch => {}
            Some(Side::Current) => words.insert(1, "-Xours"),
            Some(Side::Incoming) => words.insert(1, "-Xtheirs"),
            None => {}
        }
        if self == Self::Revert {
            words.push(reverted);
        }
        words
    }

    /// Goes on past a commit that has nothing to add.
    fn skip(self, repo: &Scratch) -> Result<(), String> {
        match self {
            Self::Revert => Ok(()),
            _ => try_git(repo, &[self.command()[0], "--skip"]),
        }
    }
}

fn is_empty_step(output: &str) -> bool {
    output.contains("is now empty") || output.contains("nothing to commit")
}

struct Stage {
    /// `MODE,ID`.
    entry: String,
    number: String,
    path: String,
}

fn unmerged(repo: &Scratch) -> Vec<Stage> {
    let rows = repo.git(&["-c", "core.quotePath=false", "ls-files", "--unmerged"]);
    let stage = |row: &str| {
        let fields: Vec<_> = row.split([' ', '\t']).collect();
        Stage {
            entry: fields[..2].join(","),
            number: fields[2].to_owned(),
            path: fields[3].to_owned(),
        }
    };
    rows.lines().map(stage).collect()
}

/// Settles what `-X` leaves, if those are conflicts of one path each: a deletion, a driver's failure or a submodule.
fn take_whole_files(repo: &Scratch, stages: &[Stage], side: Side, output: &str) -> bool {
    let mut kinds = output.split("CONFLICT (").skip(1);
    let is_simple = |kind: &str| {
        ["content", "modify/delete", "submodule"]
            .iter()
            .any(|simple| kind.starts_with(simple))
    };
    if !kinds.all(is_simple) {
        return false;
    }
    let number = if side == Side::Current { "2" } else { "3" };
    for path in stages
        .iter()
        .map(|stage| &stage.path)
        .collect::<BTreeSet<_>>()
    {
        match stages
            .iter()
            .find(|stage| stage.path == *path && stage.number == number)
        {
            Some(stage) => {
                repo.git(&[
                    "update-index",
                    "--cacheinfo",
                    &format!("{},{path}", stage.entry),
                ]);
                repo.git(&["checkout", "--", path]);
            }
            None => _ = repo.git(&["rm", "-qf", "--sparse", "--", path]),
        }
    }
    true
}
