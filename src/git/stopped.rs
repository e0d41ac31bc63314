//! What git has stopped in, and why: the one reader of the state that a merge, cherry-pick, revert, rebase, `am` or bisect
//! keeps in the git folder. Where nothing is in progress it starts no process, unless refs are kept in a reftable.

use std::fmt;

use bstr::ByteSlice;

use super::repo::Repo;
use crate::base::error::Result;
use crate::patch::Oid;

/// A git command that has stopped half-way.
#[derive(Clone)]
pub(crate) enum Stopped {
    Merge {
        incoming: Oid,
        /// Uncommitted work that git put aside, and brings back at the end.
        autostash: Option<Oid>,
    },
    CherryPick(StoppedPick),
    Revert(StoppedPick),
    Rebase(StoppedRebase),
    Am {
        position: Option<SeriesPosition>,
        /// The subject of the patch that did not apply.
        subject: Option<String>,
        /// A merge, cherry-pick or revert that was begun while `am` waits.
        inner: Option<Box<Stopped>>,
    },
    Bisect,
}

/// A cherry-pick or a revert, of one commit or of several.
#[derive(Clone)]
pub(crate) struct StoppedPick {
    /// `None` once the commit has been made by hand, while the rest of a series waits.
    pub commit: Option<Oid>,
    pub position: Option<SeriesPosition>,
}

#[derive(Clone)]
pub(crate) struct StoppedRebase {
    pub reason: StopReason,
    pub position: Option<SeriesPosition>,
    /// The commit that it stopped at, or the one that a `merge` line is merging.
    pub commit: Option<Oid>,
    /// The short name of the branch that is being rebased; `None` for a detached HEAD.
    pub branch: Option<String>,
    pub onto: Option<Oid>,
    /// Uncommitted work that git put aside, and brings back at the end.
    pub autostash: Option<Oid>,
    /// The option with which git signs the new commits, such as `-S`.
    pub signing: Option<String>,
    /// A merge, cherry-pick or revert that was begun while the rebase waits.
    pub inner: Option<Box<Stopped>>,
}

/// Why a rebase has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StopReason {
    /// A commit did not apply, and none has been made in its place yet.
    Conflict,
    /// A `merge` line conflicted, and its commit has not been made yet.
    MergeConflict,
    /// An `edit` line made its commit, which is still HEAD. To continue amends it with what is staged.
    Edit,
    /// A `break`, a failed `exec`, a `squash` or `fixup`, or a stop whose commit has been made by hand.
    Other,
}

/// Which commit or patch of a series, counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct SeriesPosition {
    number: usize,
    total: usize,
}

impl fmt::Display for SeriesPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.number, self.total)
    }
}

impl Stopped {
    /// The git command, which also takes `--continue` and `--abort`.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Merge { .. } => "merge",
            Self::CherryPick(_) => "cherry-pick",
            Self::Revert(_) => "revert",
            Self::Rebase(_) => "rebase",
            Self::Am { .. } => "am",
            Self::Bisect => "bisect",
        }
    }

    /// The operation that any conflicts belong to, and that has to be finished first. A bisect has none.
    pub fn innermost(&self) -> Option<&Self> {
        match self {
            Self::Rebase(StoppedRebase {
                inner: Some(inner), ..
            })
            | Self::Am {
                inner: Some(inner), ..
            } => Some(inner),
            Self::Bisect => None,
            _ => Some(self),
        }
    }

    /// The commit that is being merged, replayed or reverted.
    pub fn incoming(&self) -> Option<&Oid> {
        match self {
            Self::Merge { incoming, .. } => Some(incoming),
            Self::CherryPick(pick) | Self::Revert(pick) => pick.commit.as_ref(),
            Self::Rebase(rebase) => rebase.commit.as_ref(),
            Self::Am { .. } | Self::Bisect => None,
        }
    }

    pub fn autostash(&self) -> Option<&Oid> {
        match self {
            Self::Merge { autostash, .. } => autostash.as_ref(),
            Self::Rebase(rebase) => rebase.autostash.as_ref(),
            _ => None,
        }
    }

    /// "merge", or "rebase, 2 of 5".
    pub fn progress(&self) -> String {
        let position = match self {
            Self::CherryPick(pick) | Self::Revert(pick) => pick.position,
            Self::Rebase(rebase) => rebase.position,
            Self::Am { position, .. } => *position,
            Self::Merge { .. } | Self::Bisect => None,
        };
        match position {
            Some(position) => format!("{}, {position}", self.command()),
            None => self.command().to_owned(),
        }
    }

    /// Whether the incoming side is a whole branch, and not one commit's change.
    pub fn is_merging(&self) -> bool {
        match self {
            Self::Merge { .. } => true,
            Self::Rebase(rebase) => rebase.reason == StopReason::MergeConflict,
            _ => false,
        }
    }

    /// The merge, cherry-pick or revert that the next commit would conclude, by its command.
    pub fn concluded_by_commit(&self) -> Option<&'static str> {
        match self.innermost()? {
            stopped if stopped.is_merging() => Some("merge"),
            stopped @ (Self::CherryPick(pick) | Self::Revert(pick)) if pick.commit.is_some() => {
                Some(stopped.command())
            }
            _ => None,
        }
    }

    /// The commit that a rebase stopped at with a conflict, until a commit is made in its place.
    pub fn replayed(&self) -> Option<&Oid> {
        match self.innermost()? {
            Self::Rebase(rebase) if rebase.reason == StopReason::Conflict => rebase.commit.as_ref(),
            _ => None,
        }
    }
}

impl Repo {
    /// The outermost operation that is in progress: the rebase, if a cherry-pick was begun while it waits.
    pub fn stopped(&self) -> Result<Option<Stopped>> {
        let single = self.stopped_single()?;
        if self.has_state("rebase-apply/applying") {
            let message = self.state("rebase-apply/final-commit");
            return Ok(Some(Stopped::Am {
                position: self.series_position("rebase-apply/next", "rebase-apply/last"),
                subject: message.lines().next().map(str::to_owned),
                inner: single.map(Box::new),
            }));
        }
        for folder in ["rebase-merge", "rebase-apply"] {
            if self.has_state(folder) {
                return Ok(Some(Stopped::Rebase(self.stopped_rebase(folder, single)?)));
            }
        }
        if single.is_none() && self.has_state("BISECT_LOG") {
            return Ok(Some(Stopped::Bisect));
        }
        Ok(single)
    }

    /// Tells one stop at a conflict from any other, and from the time after it. Journals store it, so its form is fixed.
    pub fn merge_identity(&self) -> Result<String> {
        let outermost = self.stopped()?;
        let stopped = outermost.as_ref().and_then(Stopped::innermost);
        let head = self.head()?;
        let head = head.as_ref().map_or("", Oid::as_str);
        let incoming = stopped.and_then(Stopped::incoming).map_or("", Oid::as_str);
        let progress = stopped.map(Stopped::progress).unwrap_or_default();
        Ok(format!("{head} {incoming} {progress}"))
    }

    /// A merge, revert or cherry-pick, whether or not a rebase or `am` waits around it.
    fn stopped_single(&self) -> Result<Option<Stopped>> {
        if let Some(incoming) = self.commit_in_state("MERGE_HEAD") {
            let autostash = self.state_ref("MERGE_AUTOSTASH")?;
            return Ok(Some(Stopped::Merge {
                incoming,
                autostash,
            }));
        }
        let reverted = self.state_ref("REVERT_HEAD")?;
        let commit = match &reverted {
            Some(reverted) => Some(reverted.clone()),
            None => self.state_ref("CHERRY_PICK_HEAD")?,
        };
        if commit.is_none() && !self.has_state("sequencer/todo") {
            return Ok(None);
        }
        let todo = self.steps_in("sequencer/todo");
        let mut position = None;
        if let Some(start) = self.commit_in_state("sequencer/head") {
            let done = self.count_after(&start, "HEAD")?;
            position = Some(SeriesPosition {
                number: done + 1,
                total: done + todo.len(),
            });
        }
        let is_between_reverts =
            commit.is_none() && todo.first().is_some_and(|step| step.starts_with("rev"));
        let pick = StoppedPick { commit, position };
        if reverted.is_some() || is_between_reverts {
            Ok(Some(Stopped::Revert(pick)))
        } else {
            Ok(Some(Stopped::CherryPick(pick)))
        }
    }

    /// `folder` is that of the rebase's back end. `single` may be a step of the rebase itself.
    fn stopped_rebase(&self, folder: &str, single: Option<Stopped>) -> Result<StoppedRebase> {
        let file = |name: &str| format!("{folder}/{name}");
        let last_step = self.steps_in(&file("done")).pop().unwrap_or_default();
        let signing = self.state(&file("gpg_sign_opt"));
        let mut rebase = StoppedRebase {
            reason: self.stop_reason(&last_step)?,
            position: self
                .series_position(&file("msgnum"), &file("end"))
                .or_else(|| self.series_position(&file("next"), &file("last"))),
            commit: self.state_ref("REBASE_HEAD")?,
            branch: self
                .state(&file("head-name"))
                .strip_prefix("refs/heads/")
                .map(str::to_owned),
            onto: self.commit_in_state(&file("onto")),
            autostash: self.commit_in_state(&file("autostash")),
            signing: signing.starts_with("-S").then_some(signing),
            inner: None,
        };
        match single {
            Some(Stopped::Merge { incoming, .. }) if last_step.starts_with('m') => {
                rebase.reason = StopReason::MergeConflict;
                rebase.commit = Some(incoming);
            }
            // A rebase picks its own commits, and at times leaves CHERRY_PICK_HEAD as it stops.
            Some(Stopped::CherryPick(pick))
                if pick.commit.is_none() || pick.commit == rebase.commit => {}
            inner => rebase.inner = inner.map(Box::new),
        }
        Ok(rebase)
    }

    /// `last_step` is the line of the todo list that the rebase carried out last.
    fn stop_reason(&self, last_step: &str) -> Result<StopReason> {
        let head_is_in = |name: &str| -> Result<bool> {
            Ok(self
                .head()?
                .is_some_and(|head| head.as_str() == self.state(name)))
        };
        if self.has_state("rebase-apply/rebasing") && head_is_in("rebase-apply/abort-safety")? {
            return Ok(StopReason::Conflict);
        }
        if self.has_state("rebase-merge/amend") {
            if last_step.starts_with('e') && head_is_in("rebase-merge/amend")? {
                return Ok(StopReason::Edit);
            }
        } else if self.has_state("rebase-merge") && self.has_state("MERGE_MSG") {
            return Ok(StopReason::Conflict);
        }
        Ok(StopReason::Other)
    }

    fn has_state(&self, name: &str) -> bool {
        self.git_dir().join(name).exists()
    }

    /// The trimmed text of a file in which git keeps its state; empty if there is none.
    pub(super) fn state(&self, name: &str) -> String {
        let bytes = self.operation_file(name).unwrap_or_default();
        bytes.trim().to_str_lossy().into_owned()
    }

    /// The commit on the last line of such a file, where git has written its full ID.
    fn commit_in_state(&self, name: &str) -> Option<Oid> {
        let state = self.state(name);
        let id = state.lines().last()?;
        let is_id = id.len() == self.null_oid().as_str().len()
            && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_id.then(|| Oid::new(id))
    }

    /// The commit at a ref such as `REBASE_HEAD`, which is a file unless refs are kept in a reftable.
    fn state_ref(&self, name: &str) -> Result<Option<Oid>> {
        match self.commit_in_state(name) {
            None if self.has_reftable() => self.find_commit(name),
            in_file => Ok(in_file),
        }
    }

    fn series_position(&self, number_file: &str, total_file: &str) -> Option<SeriesPosition> {
        Some(SeriesPosition {
            number: self.state(number_file).parse().ok()?,
            total: self.state(total_file).parse().ok()?,
        })
    }

    /// The lines of a todo list, without its comments.
    fn steps_in(&self, name: &str) -> Vec<String> {
        let list = self.state(name);
        let steps = list
            .lines()
            .filter(|line| line.starts_with(|c: char| c.is_ascii_lowercase()));
        steps.map(str::to_owned).collect()
    }
}
