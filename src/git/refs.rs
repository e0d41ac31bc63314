//! Branches: where they are, who has them, and moving them by compare-and-swap.

use std::fs;

use bstr::ByteSlice;

use super::oid::Oid;
use super::repo::Repo;
use super::writer::{LockOutcome, Writer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::clip;

pub(super) const USUAL_DEFAULT_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

/// Where git notes the branch that a detached HEAD will return to.
const USERS_OF_A_BRANCH: [(&str, &str); 3] = [
    ("rebase-merge/head-name", "rebased"),
    ("rebase-apply/head-name", "rebased"),
    ("BISECT_START", "bisected"),
];

pub(crate) fn short_name(full: &str) -> &str {
    full.strip_prefix("refs/heads/")
        .or_else(|| full.strip_prefix("refs/remotes/"))
        .unwrap_or(full)
}

/// One move of a ref, from its log.
pub(crate) struct Move {
    pub to: Oid,
    pub reason: String,
}

/// A compare-and-swap of one ref. `None` means that the ref does not exist.
#[derive(Clone, Copy)]
pub(crate) struct RefUpdate<'a> {
    pub name: &'a str,
    pub old: Option<&'a Oid>,
    pub new: Option<&'a Oid>,
}

impl Repo {
    /// The full name of the ref that a commit would move: the branch, or `HEAD` when it is detached.
    pub fn current_ref(&self) -> Result<String> {
        self.followed("HEAD")
    }

    /// The ref that `name` is an alias of, or else `name`.
    fn followed(&self, name: &str) -> Result<String> {
        let answer = self.git(["symbolic-ref", "--quiet", name]).finish()?;
        if answer.code == Some(1) {
            return Ok(name.to_owned());
        }
        String::from_utf8(answer.ok()?.trim_end().to_vec()).map_err(|_| {
            ErrorKind::Unsupported.error(
                "The branch's name is not UTF-8.",
                "Rename it with `git branch -m`.",
            )
        })
    }

    /// The full name of the branch `name`, which need not exist.
    pub fn branch_ref(&self, name: &str) -> Result<String> {
        let full = format!(
            "refs/heads/{}",
            name.strip_prefix("refs/heads/").unwrap_or(name)
        );
        let is_odd =
            name.starts_with('-') || name == "HEAD" || name.contains('\0') || name.len() > 1000;
        if is_odd || !self.git(["check-ref-format", &full]).finish()?.succeeded() {
            return Err(Error::invalid(
                format!("{:?} cannot name a branch.", clip(name, 80)),
                "Use a name like fix/typo.",
            ));
        }
        self.followed(&full)
    }

    /// Fails if moving the branch would pull it from under another work tree, a rebase or a bisect.
    pub fn check_movable(&self, branch: &str) -> Result<()> {
        let name = short_name(branch);
        if let Some(folder) = self.checked_out_elsewhere(branch)? {
            let hint = "Work on it there, or switch that work tree to another branch.";
            return Err(
                ErrorKind::Conflict.error(format!("{name} is checked out in {folder:?}."), hint)
            );
        }
        let common = self.common_dir();
        let linked = fs::read_dir(common.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        for folder in linked.chain([common]) {
            let to_update =
                fs::read_to_string(folder.join("rebase-merge/update-refs")).unwrap_or_default();
            if to_update.lines().any(|line| line == branch) {
                let message = format!("A rebase in progress is going to move {name}.");
                return Err(ErrorKind::Conflict.error(message, "Finish or abort that first."));
            }
            for (file, what) in USERS_OF_A_BRANCH {
                if fs::read_to_string(folder.join(file))
                    .is_ok_and(|used| short_name(used.trim()) == name)
                {
                    return Err(ErrorKind::Conflict.error(
                        format!("{name} is being {what}."),
                        "Finish or abort that first.",
                    ));
                }
            }
        }
        Ok(())
    }

    /// The folder of a work tree other than this one that has the branch checked out.
    fn checked_out_elsewhere(&self, branch: &str) -> Result<Option<String>> {
        if !self.common_dir().join("worktrees").exists() {
            return Ok(None);
        }
        let listing = self
            .git(["worktree", "list", "--porcelain", "-z"])
            .output()?;
        let wanted = format!("branch {branch}");
        let trees = listing
            .split_str("\0\0")
            .filter(|tree| tree.split_str("\0").any(|line| line == wanted.as_bytes()));
        let folders: Vec<_> = trees
            .filter_map(|tree| tree.split_str("\0").next()?.strip_prefix(b"worktree "))
            .collect();
        // Git may list this work tree under another path, as it does for a submodule.
        if folders.len() == 1 && self.current_ref()? == branch {
            return Ok(None);
        }
        let mut others = folders.into_iter();
        let other = others.find(|folder| folder.to_os_str_lossy() != self.top().as_os_str());
        Ok(other.map(|folder| folder.to_str_lossy().into_owned()))
    }

    /// Whether the repository has `commit` and all that it reaches.
    pub fn is_connected(&self, commit: &Oid) -> Result<bool> {
        let git = self.git([
            "rev-list",
            "--objects",
            "--quiet",
            commit.as_str(),
            "--not",
            "--all",
            "--",
        ]);
        Ok(git.finish()?.succeeded())
    }

    /// The local branches and the tags that have `commit`, by their full names, each with what it points at.
    pub fn refs_with(&self, commit: &Oid) -> Result<Vec<(String, Oid)>> {
        let git = self.git([
            "for-each-ref",
            "--format=%(refname) %(objectname) %(symref)",
            "--contains",
            commit.as_str(),
        ]);
        let listing = git.args(["refs/heads", "refs/tags"]).output()?;
        let rows = listing
            .lines()
            .filter_map(|row| match row.fields().collect::<Vec<_>>()[..] {
                [name, oid] => Some((name.to_str_lossy().into_owned(), Oid::new(oid))),
                _ => None,
            });
        Ok(rows.collect())
    }

    /// A remote branch that has `commit`.
    pub fn published_on(&self, commit: &Oid) -> Result<Option<String>> {
        let names = self.git([
            "for-each-ref",
            "--format=%(refname:lstrip=2)",
            "--contains",
            commit.as_str(),
        ]);
        let names = names.arg("refs/remotes").line()?;
        Ok(names
            .lines()
            .min_by_key(|name| name.ends_with("/HEAD"))
            .map(str::to_owned))
    }

    /// The oldest commit on the first-parent line of `tip` that neither `base` nor any remote branch has. With no
    /// `base`, HEAD stands for it.
    pub fn oldest_unpushed(&self, tip: &Oid, base: Option<&Oid>) -> Result<Option<Oid>> {
        let git = self.git([
            "rev-list",
            "--first-parent",
            "--ignore-missing",
            tip.as_str(),
        ]);
        let git = git.args(["--not", "--remotes", base.map_or("HEAD", Oid::as_str), "--"]);
        Ok(git.output()?.lines().next_back().map(Oid::new))
    }

    /// The names to try for the branch that work is merged into, the likeliest first.
    pub fn default_branches(&self) -> Result<Vec<String>> {
        let remote_heads = self
            .git(["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"])
            .line()?;
        let configured = self.settings()?.text("init.defaultBranch");
        let usual = USUAL_DEFAULT_BRANCHES
            .into_iter()
            .chain(configured.as_deref());
        let usual = usual.flat_map(|name| {
            [
                format!("refs/heads/{name}"),
                format!("refs/remotes/origin/{name}"),
            ]
        });
        Ok(remote_heads
            .lines()
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .chain(usual)
            .collect())
    }

    /// The full name of the present branch's upstream.
    pub fn upstream(&self) -> Result<Option<String>> {
        let answer = self
            .git([
                "rev-parse",
                "--verify",
                "--quiet",
                "--symbolic-full-name",
                "@{upstream}",
            ])
            .finish()?;
        Ok(answer
            .succeeded()
            .then(|| answer.stdout.trim().to_str_lossy().into_owned()))
    }

    /// At most `most` of the commits after `base` that change `paths`, the newest first and without merges.
    pub fn commits_changing(
        &self,
        base: &Oid,
        tip: &Oid,
        paths: &[RelPath],
        most: usize,
    ) -> Result<Vec<Oid>> {
        let git = self.git([
            "rev-list",
            "--no-merges",
            &format!("-n{most}"),
            tip.as_str(),
            &format!("^{base}"),
        ]);
        Ok(git
            .args(self.few_pathspecs(paths))
            .output()?
            .lines()
            .map(Oid::new)
            .collect())
    }

    /// How many commits `tip` has that `base` has not.
    pub fn count_after(&self, base: &Oid, tip: &str) -> Result<usize> {
        let count = self
            .git(["rev-list", "--count", tip, &format!("^{base}"), "--"])
            .line()?;
        Ok(count.parse().unwrap_or(usize::MAX))
    }

    /// The latest `count` moves of a ref, the newest first. None if it has no log.
    pub fn moves(&self, name: &str, count: usize) -> Result<Vec<Move>> {
        let log = self.git([
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--no-color",
            "--format=%H %gs",
        ]);
        let log = log
            .args([&format!("-n{count}"), name, "--"])
            .finish()?
            .stdout;
        let moves = log.lines().filter_map(|line| line.split_once_str(" "));
        Ok(moves
            .map(|(to, reason)| Move {
                to: Oid::new(to),
                reason: reason.to_str_lossy().into_owned(),
            })
            .collect())
    }
}

impl Writer {
    /// Makes HEAD stand for a branch, by its full name, or else detaches it at a commit. No file changes.
    pub fn point_head(&self, from: &str, to: &str) -> Result<LockOutcome> {
        // `git switch -` looks for these words.
        let reason = format!(
            "checkout: moving from {} to {}",
            short_name(from),
            short_name(to)
        );
        let git = if to.starts_with("refs/") {
            self.git(["symbolic-ref"])
        } else {
            self.git(["update-ref", "--no-deref"])
        };
        self.run(git.args(["-m", &reason, "HEAD", to]).sheltered())?
            .lock_outcome()
    }

    /// Moves all the refs or none: each must still be at its `old` commit. `reason` goes into their reflogs.
    pub fn update_refs(&self, updates: &[RefUpdate], reason: &str) -> Result<LockOutcome> {
        let null = self.null_oid();
        let mut commands = String::new();
        for RefUpdate { name, old, new } in updates {
            let (old, new) = (old.unwrap_or(&null), new.unwrap_or(&null));
            commands += &format!("update {name}\0{new}\0{old}\0");
        }
        let git = self.git([
            "update-ref",
            "--create-reflog",
            "-m",
            reason,
            "-z",
            "--stdin",
        ]);
        self.run(git.input(commands).sheltered())?.lock_outcome()
    }
}
