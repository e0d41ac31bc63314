//! Finds the commits of a series in the branch's reflog.
//!
//! `git commit` does not say which commit it made, and a hook or another program may move the branch at any moment. So
//! each commit's reflog entry begins with a marker: `morsel commit 1a2b.2: subject` is the second of the series `1a2b`.

use crate::base::error::{Error, ErrorKind, Result};
use crate::change::write::apply::move_branches;
use crate::change::write::operation::Committing;
use crate::change::write::step::BranchMove;
use crate::git::{CommitObject, CommitRequest, Move, Objects, Oid, Writer};

/// How far back a reflog is searched beyond the planned commits, for those that hooks and others add.
const EXTRA_MOVES: usize = 50;

/// The latest moves of a branch, the newest first, among which a series may be.
pub(in crate::change::write) struct SeriesLog<'a> {
    branch: &'a BranchMove,
    series: &'a Committing,
    moves: Vec<Move>,
}

impl<'a> SeriesLog<'a> {
    pub fn read(writer: &Writer, branch: &'a BranchMove, series: &'a Committing) -> Result<Self> {
        let moves = writer.moves(&branch.name, series.count + EXTRA_MOVES)?;
        Ok(Self {
            branch,
            series,
            moves,
        })
    }

    fn is_ours(&self, made: &Move) -> bool {
        made.reason.starts_with(&format!("{}.", self.series.marker))
    }

    fn newest(&self) -> Option<&Move> {
        self.moves.iter().find(|made| self.is_ours(made))
    }

    /// The newest commit of the series. `None` if it made none.
    pub fn last_made(&self) -> Option<Oid> {
        Some(self.newest()?.to.clone())
    }

    /// Whether the last planned commit was made, and the series began where the branch was expected to be.
    pub fn is_complete(&self) -> bool {
        let oldest = self.moves.iter().rposition(|made| self.is_ours(made));
        let earlier = oldest.and_then(|oldest| self.moves.get(oldest + 1));
        if let (Some(earlier), Some(expected)) = (earlier, &self.branch.before)
            && earlier.to != *expected
        {
            return false;
        }
        let last = format!("{}.{}:", self.series.marker, self.series.count);
        self.newest()
            .is_some_and(|made| made.reason.starts_with(&last))
    }

    /// Where the branch was before the newest unbroken run of the series' commits.
    pub fn start_of_last_run(&self) -> Option<Oid> {
        let mut from_ours = self.moves.iter().skip_while(|made| !self.is_ours(made));
        match from_ours.find(|made| !self.is_ours(made)) {
            Some(earlier) => Some(earlier.to.clone()),
            None => self.branch.before.clone(),
        }
    }

    /// Takes the series' commits off the top of the branch. Returns false if some lie under another's, and so stay.
    pub fn take_off(&self, writer: &Writer) -> Result<bool> {
        let on_top = self
            .moves
            .iter()
            .take_while(|made| self.is_ours(made))
            .count();
        if on_top > 0 {
            let back = BranchMove {
                before: self.last_made(),
                after: self.start_of_last_run(),
                ..self.branch.clone()
            };
            move_branches(writer, &[&back], "roll back")?;
        }
        Ok(!self.moves[on_top..].iter().any(|made| self.is_ours(made)))
    }
}

/// The commit that `request` has just made on `branch`.
///
/// It must follow `tip`. Its tree was built on that, so on top of any other commit it would revert what came between.
pub(super) fn find_made(
    writer: &Writer,
    objects: &mut Objects,
    branch: &str,
    request: &CommitRequest,
    tip: Option<&Oid>,
) -> Result<CommitObject> {
    let moves = writer.moves(branch, EXTRA_MOVES)?;
    let prefix = format!("{}:", request.marker);
    let is_ours = |made: &Move| made.reason.starts_with(&prefix);
    // There are several if a `post-commit` hook has amended it, since the hook inherits the marker.
    let (Some(newest), Some(oldest)) = (
        moves.iter().position(is_ours),
        moves.iter().rposition(is_ours),
    ) else {
        // Within one second, an amend that changes nothing gives the very same commit, and git logs no move.
        return match tip {
            Some(tip) if request.amend && moves.first().is_none_or(|last| last.to == *tip) => {
                objects.commit(tip)
            }
            _ => Err(branch_moved()),
        };
    };
    let first = objects.commit(&moves[oldest].to)?;
    let follows = match tip {
        Some(tip) if request.amend => {
            let replaces_tip = moves
                .get(oldest + 1)
                .is_none_or(|earlier| earlier.to == *tip);
            replaces_tip && first.parents == objects.commit(tip)?.parents
        }
        _ => first.parents.first() == tip,
    };
    if !follows {
        return Err(branch_moved());
    }
    objects.commit(&moves[newest].to)
}

pub(super) fn branch_moved() -> Error {
    ErrorKind::Conflict.error(
        "The branch moved while the commit was being made.",
        "List the patches again, then commit.",
    )
}
