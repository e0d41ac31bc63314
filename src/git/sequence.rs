//! Git's own ways on from a stop, `--continue`, `--skip` and `--abort`, and what a reply needs to describe the stop.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Deserialize;

use super::command::Git;
use super::commits::{as_author, without_git_comments};
use super::comparison::Comparison;
use super::deltas::MAX_PATHSPECS;
use super::refs::short_name;
use super::repo::Repo;
use super::stopped::{StopReason, Stopped};
use super::writer::Writer;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::{RelPath, os_string};
use crate::patch::{Mode, Oid};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SequenceStep {
    Continue,
    Skip,
    Abort,
}

impl SequenceStep {
    pub fn name(self) -> &'static str {
        match self {
            Self::Continue => "continue",
            Self::Skip => "skip",
            Self::Abort => "abort",
        }
    }
}

impl Repo {
    /// The tracked files that differ from HEAD's, on disk or in the index.
    pub fn edited_since_head(&self) -> Result<BTreeSet<RelPath>> {
        let names = self
            .git(["diff-index", "-z", "--name-only", "HEAD", "--"])
            .output()?;
        let names = names.split_str("\0").filter(|name| !name.is_empty());
        let outside = || {
            ErrorKind::OutsideRoot.error(
                "That would destroy edits outside the root.",
                "Run morsel from the top of the work tree.",
            )
        };
        names
            .map(|name| self.root_path(name).ok_or_else(outside))
            .collect()
    }

    /// The root's files that differ from their entries in the index, but for submodules and unmerged files.
    pub fn with_unstaged_edits(&self) -> Result<Vec<RelPath>> {
        let mut paths = Vec::new();
        let mut unmerged = BTreeSet::new();
        self.deltas(&Comparison::Unstaged, &[], false, |file| {
            if file.unmerged {
                unmerged.insert(file.path);
            } else if file.old.is_none_or(|old| old.mode != Mode::Submodule) {
                paths.push(file.path);
            }
            true
        })?;
        paths.retain(|path| !unmerged.contains(path));
        Ok(paths)
    }

    /// For a conflict that git left with no note of what it merged: the files that may have had its content under
    /// another name, with their blobs. Those are the ones that the merge removed, that a `checkout --merge` left behind,
    /// and that a patch of `am --3way` changed.
    pub fn possible_former_files(&self) -> Result<Vec<(RelPath, Oid)>> {
        let Some(head) = self.head()? else {
            return Ok(Vec::new());
        };
        let mut swaps = self.swaps(&Comparison::Staged { head: head.clone() })?;
        if let Some(before) = self.find_commit("HEAD@{1}")? {
            swaps.extend(self.swaps(&Comparison::of_trees(&before, &head))?);
        }
        let mut files = Vec::new();
        for swap in swaps {
            files.extend(
                self.root_path(swap.path.as_bytes())
                    .zip(swap.before.map(|old| old.oid)),
            );
        }
        let patched = self.git_dir().join("rebase-apply/patch-merge-index");
        if patched.exists() {
            let entries = self.entries_of(self.git([]).env("GIT_INDEX_FILE", patched), &[])?;
            files.extend(
                entries
                    .into_iter()
                    .map(|(path, found)| (path, found.entry.oid)),
            );
        }
        Ok(files)
    }

    /// The untracked files, ignored ones too, that are in the way of a commit which a rebase or a series of picks may yet
    /// check out, or go back to. Git overwrites an ignored file without a word, and as it aborts, any other.
    pub fn untracked_in_the_way(&self) -> Result<BTreeSet<RelPath>> {
        let only_names = ["-z", "--name-only", "--no-renames", "--no-relative"];
        let log = || {
            let git = self.git([
                "log",
                "--format=",
                "--no-show-signature",
                "--ignore-missing",
            ]);
            git.args(["--root", "--diff-merges=first-parent"])
                .args(only_names)
        };
        let mut names = Vec::new();
        for file in [
            "rebase-merge/orig-head",
            "rebase-apply/orig-head",
            "sequencer/head",
        ] {
            let start = self.state(file);
            if is_object_id(&start) {
                let diff = self.git(["diff-tree", "-r"]).args(only_names);
                names.extend(diff.args(["HEAD", &start, "--"]).output()?);
                names.extend(log().args([&start, "^HEAD", "--"]).output()?);
            }
        }
        let to_do =
            self.state("rebase-merge/git-rebase-todo") + "\n" + &self.state("sequencer/todo");
        let commits = to_do.lines().filter_map(|line| line.split(' ').nth(1));
        let commits: Vec<_> = commits.filter(|word| is_object_id(word)).collect();
        if !commits.is_empty() {
            let git = log().args(["--no-walk", "--stdin"]);
            names.extend(git.input(commits.join("\n") + "\n").output()?);
        }

        let names = names.split_str("\0").filter(|name| !name.is_empty());
        let paths: BTreeSet<_> = names.filter_map(|name| self.root_path(name)).collect();
        // A file is also in the way of a folder.
        let mut places = BTreeSet::new();
        for path in &paths {
            for place in path.and_folders().filter(|place| !place.is_root()) {
                let on_disk = self.top().join(os_string(&self.git_path(&place)));
                if on_disk
                    .symlink_metadata()
                    .is_ok_and(|found| !found.is_dir() || place == *path)
                {
                    places.insert(place);
                }
            }
        }
        let mut untracked = BTreeSet::new();
        for places in Vec::from_iter(places).chunks(MAX_PATHSPECS) {
            untracked.extend(self.all_untracked_in(places)?);
        }
        Ok(untracked)
    }

    /// The tree that git's last merge wrote to the work tree, markers and all.
    pub fn auto_merge(&self) -> Result<Option<Oid>> {
        let answer = self
            .git(["rev-parse", "--verify", "--quiet", "AUTO_MERGE^{tree}"])
            .finish()?;
        Ok(answer.succeeded().then(|| Oid::new(answer.stdout)))
    }

    /// The entries of the stash, the newest first.
    pub fn stashes(&self, most: usize) -> Result<Vec<Oid>> {
        Ok(self
            .moves("refs/stash", most)?
            .into_iter()
            .map(|entry| entry.to)
            .collect())
    }

    /// A name for a commit: a branch or a tag that is at it, or else its short ID.
    pub fn name_at(&self, commit: &Oid) -> Result<String> {
        let names = self.git([
            "for-each-ref",
            "--format=%(refname)",
            "--points-at",
            commit.as_str(),
        ]);
        let names = names
            .args(["refs/heads", "refs/remotes", "refs/tags"])
            .line()?;
        // Of several, the message of a merge has the one that was asked for.
        let message = self.state("MERGE_MSG");
        let names = names.lines().filter(|name| !name.ends_with("/HEAD"));
        let names = names.map(|name| name.strip_prefix("refs/tags/").unwrap_or(short_name(name)));
        Ok(names
            .min_by_key(|name| !message.contains(&format!("'{name}'")))
            .unwrap_or(commit.short())
            .to_owned())
    }
}

impl Writer {
    /// Takes git's own step, with no editor. Git also fails when it stops at the next conflict.
    pub fn take_step(&self, stopped: &Stopped, step: SequenceStep) -> Result<()> {
        if step == SequenceStep::Continue
            && let Some(commit) = self.commit_keeping_message(stopped)?
        {
            self.run_step(commit)?;
            // The commit was all that a single cherry-pick had left to do.
            if self
                .stopped()?
                .as_ref()
                .and_then(Stopped::innermost)
                .map(Stopped::command)
                != Some(stopped.command())
            {
                return Ok(());
            }
        }
        if step == SequenceStep::Continue && matches!(stopped, Stopped::Merge { .. }) {
            // An editor that does nothing would leave git's comments in the message under other settings.
            return self.run_step(self.git(["commit", "--quiet", "--no-edit", "--cleanup=strip"]));
        }
        let git = self.git([stopped.command(), &format!("--{}", step.name())]);
        self.run_step(git)
    }

    fn run_step(&self, git: Git) -> Result<()> {
        let answer = self.run(git.env("GIT_EDITOR", ":"))?;
        self.control().check()?;
        if answer.succeeded() {
            return Ok(());
        }
        Err(answer.refusal())
    }

    /// The commit that git is about to make as it continues, where git's own way would change the message: it takes each
    /// line that begins with `#` for a comment. `None` also where git would make no commit, since nothing is staged.
    fn commit_keeping_message(&self, stopped: &Stopped) -> Result<Option<Git>> {
        let (original, amends) = match stopped {
            Stopped::CherryPick(pick) => (pick.commit.clone(), false),
            Stopped::Rebase(rebase) if rebase.reason == StopReason::Conflict => {
                (rebase.commit.clone(), false)
            }
            Stopped::Rebase(rebase) if rebase.reason == StopReason::Edit => (self.head()?, true),
            _ => return Ok(None),
        };
        let Some(original) = original else {
            return Ok(None);
        };
        let original = self.objects()?.commit(&original)?;
        let sign = self.comment_sign()?;
        if !original
            .message
            .lines()
            .any(|line| line.starts_with_str(&sign))
            || !self.has_staged_changes()?
        {
            return Ok(None);
        }
        let mut git = self.git(["commit", "--quiet"]);
        if let Stopped::Rebase(rebase) = stopped {
            git = git.arg("--no-verify").args(&rebase.signing);
        }
        if amends {
            return Ok(Some(git.args([
                "--amend",
                "--no-edit",
                "--cleanup=verbatim",
            ])));
        }
        // What git has prepared also has the lines of `-x` and `--signoff`, and then its own comments.
        let prepared = self.operation_file("MERGE_MSG").unwrap_or(original.message);
        let git = as_author(
            git.args(["--cleanup=whitespace", "--file=-"]),
            &original.author,
        );
        Ok(Some(git.input(without_git_comments(&prepared, &sign))))
    }

    fn has_staged_changes(&self) -> Result<bool> {
        let git = self.git([
            "diff-index",
            "--cached",
            "--quiet",
            "--ignore-submodules=none",
            "HEAD",
            "--",
        ]);
        Ok(!git.finish()?.succeeded())
    }
}

/// Whether a word of git's state files is a commit's ID, whole or abbreviated.
fn is_object_id(word: &str) -> bool {
    word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
