//! A merge, rebase, cherry-pick, revert or `am` that git has left half done: where it stands, and git's ways on.

use std::collections::BTreeSet;
use std::fs;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Deserialize;

use super::commits::{as_author, without_git_comments};
use super::refs::short_name;
use super::repo::Repo;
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

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Stopped {
    /// The git command.
    pub command: &'static str,
    /// Which commit of how many, in a series.
    pub position: Option<(usize, usize)>,
    /// The commit that is being merged, replayed or reverted.
    pub incoming: Option<Oid>,
    /// The subject of the patch that `am` is applying.
    pub patch_subject: Option<String>,
    /// The branch that is being rebased, and the commit that it is put on.
    pub branch: Option<String>,
    pub onto: Option<Oid>,

    /// Uncommitted work that git put aside, and brings back at the end.
    pub autostash: Option<Oid>,
    /// The line of a rebase's list that it stopped at.
    last_done: String,
}

impl Stopped {
    /// "rebase, 2 of 5".
    pub fn progress(&self) -> String {
        let position = self.position.map(|(at, all)| format!(", {at} of {all}"));
        format!("{}{}", self.command, position.unwrap_or_default())
    }
}

impl Repo {
    /// Tells one stop at a conflict from any other, and from the time after it.
    pub fn merge_identity(&self) -> Result<String> {
        let stopped = self.stopped()?.unwrap_or_default();
        let [head, incoming] = [self.head()?, stopped.incoming.clone()]
            .map(|commit| commit.map(|oid| oid.to_string()).unwrap_or_default());
        Ok(format!("{head} {incoming} {}", stopped.progress()))
    }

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

    /// The text of a file in which git keeps its state; empty if there is none.
    fn state(&self, name: &str) -> String {
        self.operation_file(name)
            .unwrap_or_default()
            .trim()
            .to_owned()
    }

    fn steps_in(&self, name: &str) -> Vec<String> {
        let list = self.state(name);
        let steps = list
            .lines()
            .filter(|line| line.starts_with(|c: char| c.is_ascii_lowercase()));
        steps.map(str::to_owned).collect()
    }

    /// The innermost operation that has stopped: a cherry-pick may be made while a rebase waits.
    pub fn stopped(&self) -> Result<Option<Stopped>> {
        let Some(command) = self
            .operation_in_progress()?
            .filter(|command| *command != "bisect")
        else {
            return Ok(None);
        };
        let commit_in = |name: &str| match self.state(name).lines().last() {
            Some(oid) => self.find_commit(oid),
            None => Ok(None),
        };
        let merged = commit_in("MERGE_HEAD")?;
        let mut outer = None;
        if matches!(command, "rebase" | "am") {
            let is_merging = self.git_dir().join("rebase-merge").exists();
            let (folder, counts) = match is_merging {
                true => ("rebase-merge", ["msgnum", "end"]),
                false => ("rebase-apply", ["next", "last"]),
            };
            let file = |name: &str| format!("{folder}/{name}");
            let [at, all] = counts.map(|name| self.state(&file(name)).parse().ok());
            let series = outer.insert(Stopped {
                command,
                position: at.zip(all),
                incoming: if command == "rebase" {
                    self.find_commit("REBASE_HEAD")?
                } else {
                    None
                },
                patch_subject: self
                    .state(&file("final-commit"))
                    .lines()
                    .next()
                    .map(str::to_owned),
                branch: self
                    .state(&file("head-name"))
                    .strip_prefix("refs/heads/")
                    .map(str::to_owned),
                onto: commit_in(&file("onto"))?,

                autostash: commit_in(&file("autostash"))?,

                last_done: self.steps_in(&file("done")).pop().unwrap_or_default(),
            });
            if series.last_done.starts_with('m') && merged.is_some() {
                series.incoming = merged;
                return Ok(outer);
            }
        }
        if merged.is_some() {
            let autostash = self.find_commit("MERGE_AUTOSTASH")?;
            return Ok(Some(Stopped {
                command: "merge",
                incoming: merged,
                autostash,
                ..Stopped::default()
            }));
        }
        let (command, incoming) = match self.find_commit("REVERT_HEAD")? {
            Some(reverted) => ("revert", Some(reverted)),
            None => match self.find_commit("CHERRY_PICK_HEAD")? {
                Some(picked) => ("cherry-pick", Some(picked)),
                None => (command, None),
            },
        };
        if outer
            .as_ref()
            .is_some_and(|outer| incoming.is_none() || incoming == outer.incoming)
        {
            return Ok(outer);
        }
        let start = commit_in("sequencer/head")?;
        let done = start
            .as_ref()
            .map(|start| self.count_after(start, "HEAD"))
            .transpose()?;
        let position = done.map(|done| (done + 1, done + self.steps_in("sequencer/todo").len()));
        Ok(Some(Stopped {
            command,
            incoming,
            position,
            ..Stopped::default()
        }))
    }

    /// The entries of the stash, the newest first.
    pub fn stashes(&self, most: usize) -> Result<Vec<Oid>> {
        Ok(self
            .moves("refs/stash", most)?
            .into_iter()
            .map(|entry| entry.to)
            .collect())
    }

    /// A name for a commit: a branch or a tag that is at it.
    pub fn name_at(&self, commit: &Oid) -> Result<Option<String>> {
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
            .map(str::to_owned))
    }
}

impl Writer {
    /// Takes git's own step, with no editor. Git also fails when it stops at the next conflict.
    pub fn take_step(&self, stopped: &Stopped, step: SequenceStep) -> Result<()> {
        let git = self.git([stopped.command, &format!("--{}", step.name())]);
        // An editor that does nothing would leave git's comments in a message under other settings.
        let git = match (stopped.command, step) {
            ("merge", SequenceStep::Continue) => {
                self.git(["commit", "--quiet", "--no-edit", "--cleanup=strip"])
            }
            _ => git,
        };
        let answer = self.run(git.env("GIT_EDITOR", ":"))?;
        self.control().check()?;
        match answer.succeeded() {
            true => Ok(()),
            false => {
                Err(answer.refusal(step == SequenceStep::Continue && stopped.command == "merge"))
            }
        }
    }

    /// Makes the commit that a pick has stopped at, if git's own way on would change its message: git takes each line
    /// that begins with `#` for a comment. True if it was made.
    pub fn commit_with_whole_message(&self, stopped: &Stopped) -> Result<bool> {
        let is_pick = stopped.command == "cherry-pick" || stopped.last_done.starts_with(['p', 'e']);
        let Some(picked) = stopped.incoming.as_ref().filter(|_| is_pick) else {
            return Ok(false);
        };
        let commit = self.objects()?.commit(picked)?;
        let sign = self.comment_sign()?;
        if !commit
            .message
            .lines()
            .any(|line| line.starts_with_str(&sign))
        {
            return Ok(false);
        }
        // What git has prepared also has the lines of `-x` and `--signoff`, and then its own comments.
        let prepared = fs::read(self.git_dir().join("MERGE_MSG")).unwrap_or(commit.message.clone());

        let git = self.git(["commit", "--quiet", "--cleanup=whitespace", "--file=-"]);
        let git = as_author(git, &commit.author);
        let git = git.args((stopped.command == "rebase").then_some("--no-verify"));
        let signing = self.state("rebase-merge/gpg_sign_opt");
        let git = git.args(signing.starts_with("-S").then_some(signing));
        let answer = self.run(git.input(without_git_comments(&prepared, &sign)))?;
        match answer.succeeded() {
            true => Ok(true),
            false => Err(answer.refusal(true)),
        }
    }
}
