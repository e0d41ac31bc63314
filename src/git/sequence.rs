//! Git's own ways on from a stop, `--continue`, `--skip` and `--abort`, and what a reply needs to describe the stop.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Deserialize;

use super::command::Git;
use super::commits::{as_author, without_git_comments};
use super::refs::short_name;
use super::repo::Repo;
use super::stopped::{StopReason, Stopped};
use super::writer::Writer;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::patch::Oid;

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
            let runs_hooks = !matches!(stopped, Stopped::Rebase(_));
            self.run_step(commit, runs_hooks)?;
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
            return self.run_step(
                self.git(["commit", "--quiet", "--no-edit", "--cleanup=strip"]),
                true,
            );
        }
        let git = self.git([stopped.command(), &format!("--{}", step.name())]);
        self.run_step(git, false)
    }

    /// `is_commit` says that the command is a `git commit` that runs hooks.
    fn run_step(&self, git: Git, is_commit: bool) -> Result<()> {
        let answer = self.run(git.env("GIT_EDITOR", ":"))?;
        self.control().check()?;
        if answer.succeeded() {
            return Ok(());
        }
        // A hook's refusal ends `git commit` with 1. Git's own failures, such as that of signing, end it with 128.
        Err(answer.refusal(is_commit && answer.code == Some(1) && self.has_commit_hook()?))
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
