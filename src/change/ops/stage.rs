//! Staging and unstaging: the selection goes between the index and what lies on either side of it.

use super::alignments::FinalTimes;
use super::outcome::{self, Outcome, SyntaxCheck};
use super::resolve;
use super::select::Selected;
use super::session::{Attempt, Session};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{call, message};
use crate::change::errors::builds_on_unstaged;
use crate::change::list::sides::Sides;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::Timeline;
use crate::change::write::blobs;
use crate::change::write::operation::Operation;
use crate::change::write::step::StageSwap;
use crate::git::{Comparison, Oid};
use crate::patch::{Moment, Placement, Time};

/// What stays staged comes first, then the selection, then what stays unstaged.
const STAGED: Time = 1;
const CHOSEN: Time = 2;
const UNSTAGED: Time = 3;

pub(crate) fn stage(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(
        |attempt| match select(attempt, selection, Sides::Unstaged) {
            Ok((selected, head)) => swap(
                attempt,
                &selected,
                head,
                "stage",
                CHOSEN,
                Operation::default(),
            ),
            Err(error) if error.kind() == ErrorKind::Conflict && error.race.is_none() => {
                stage_with_unmerged(attempt, selection, error)
            }
            Err(error) => Err(error),
        },
    )
}

/// Whole paths also take the unmerged files among them whose markers are gone. `refusal` is for any other selection.
fn stage_with_unmerged(attempt: &mut Attempt, selection: &Selection, refusal: Error) -> Result<()> {
    if selection.paths.is_empty() || selection.filter.is_given() || selection.since.is_some() {
        return Err(refusal);
    }
    let settled = resolve::as_edited(attempt, &selection.paths)?.ok_or(refusal)?;
    let others = attempt
        .loader
        .files(&Comparison::Unstaged, &selection.paths)?;
    let rest = Selection {
        paths: others.into_iter().map(|file| file.change.path).collect(),
        ..selection.clone()
    };
    if rest.paths.is_empty() && rest.ids.is_empty() {
        attempt.outcome.operation = attempt
            .transaction
            .map(|transaction| transaction.perform(settled))
            .transpose()?;
        return Ok(());
    }
    let unmerged = std::mem::take(&mut attempt.outcome.paths);
    let (selected, head) = select(attempt, &rest, Sides::Unstaged)?;
    attempt.outcome.paths.extend(unmerged);
    swap(attempt, &selected, head, "stage", CHOSEN, settled)
}

pub(crate) fn unstage(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|attempt| {
        let (selected, head) = select(attempt, selection, Sides::Staged)?;
        swap(
            attempt,
            &selected,
            head,
            "unstage",
            STAGED,
            Operation::default(),
        )
    })
}

fn select(attempt: &mut Attempt, selection: &Selection, sides: Sides) -> Result<(Selected, Oid)> {
    let head = attempt
        .loader
        .objects()?
        .head()?
        .unwrap_or_else(|| attempt.repo.empty_tree());
    Ok((
        Selected::take(
            attempt,
            &[selection],
            sides,
            Some(&Comparison::Staged { head: head.clone() }),
        )?,
        head,
    ))
}

/// Makes the index what the files are at `index`, and settles the conflicts of `settled`.
fn swap(
    attempt: &mut Attempt,
    selected: &Selected,
    head: Oid,
    verb: &str,
    index: Time,
    settled: Operation,
) -> Result<()> {
    let files = &selected.files;
    let rest = |at: usize| {
        if files[at].change.is_staged() {
            STAGED
        } else {
            UNSTAGED
        }
    };
    let mut timeline = Timeline::new(
        files,
        Placement::Loose,
        &mut |at, patch, _| patch.times(|_| CHOSEN, rest(at)),
        &|dependency| {
            if !files[dependency.early].change.is_staged() {
                return builds_on_unstaged(&files[dependency.early].change.path);
            }
            let message = format!(
                "The selected change to {} has later staged changes built on it.",
                files[dependency.needed].change.path
            );
            ErrorKind::Conflict.error(
                message,
                message!(
                    "Select from {}.",
                    call("git_list_patches").with("status", "staged")
                ),
            )
        },
    )?;
    timeline.check_paths(index)?;
    let (from, to) = (timeline.old_index, Moment::Time(index));
    let check = SyntaxCheck::start(&timeline, [(from, to, "the index".to_owned())]);
    if let Some(transaction) = attempt.transaction {
        blobs::store(&transaction.writer, &mut timeline, index)?;
        let mut operation = Operation {
            staged_against: Some(head),
            reachable: timeline.blobs_of_head(),
            ..Operation::of_index(&timeline, index, attempt.outcome.summary(verb))
        };
        operation.add_all(settled.all::<StageSwap>().cloned());
        if operation.is_empty() {
            return Err(Error::invalid(
                "The selection leaves the index as it is.",
                "Select other lines.",
            ));
        }
        attempt.outcome.operation = Some(transaction.perform(operation)?);
        selected.keep_ids(
            attempt,
            &timeline,
            FinalTimes {
                head: 0,
                index,
                work_tree: UNSTAGED,
            },
        );
    } else {
        attempt.outcome.preview = outcome::preview(&timeline, from, to);
    }
    attempt.outcome.warnings.extend(check.warnings());
    Ok(())
}
