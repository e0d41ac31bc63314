//! Staging and unstaging: the selection goes between the index and what lies on either side of it.

use std::sync::Arc;

use super::alignments::FinalTimes;
use super::outcome::{self, Outcome, SyntaxCheck};
use super::select::Selected;
use super::session::{Attempt, Session};
use crate::base::error::{Error, ErrorKind, Result};
use crate::change::errors::changed_meanwhile;
use crate::change::list::file::FilePatches;
use crate::change::list::sides::Sides;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::Timeline;
use crate::change::write::blobs;
use crate::change::write::operation::Operation;
use crate::git::{Comparison, LargeFiles, Oid};
use crate::patch::{Diff, Hunk, Moment, Placement, Text, Time, without_ending};

/// What stays staged comes first, then the selection, then what stays unstaged.
const STAGED: Time = 1;
const CHOSEN: Time = 2;
const UNSTAGED: Time = 3;

pub(crate) fn stage(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|attempt| {
        let (selected, head) = select(attempt, selection, Sides::Unstaged)?;
        swap(attempt, &selected, head, "stage", CHOSEN)
    })
}

pub(crate) fn unstage(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|attempt| {
        let (selected, head) = select(attempt, selection, Sides::Staged)?;
        swap(attempt, &selected, head, "unstage", STAGED)
    })
}

/// Stages `text` in place of the old lines of the one selected patch.
pub(crate) fn stage_text(session: &Session, selection: &Selection, text: &str) -> Result<Outcome> {
    session.run(|attempt| {
        attempt.loader.large_files = LargeFiles::All;
        let (mut selected, head) = select(attempt, selection, Sides::Unstaged)?;
        if let Some(at) = selected.files.iter().position(FilePatches::is_chosen) {
            let steps = by_way_of(&selected.files[at], text)?;
            selected.files.splice(at..=at, steps);
        }
        swap(attempt, &selected, head, "stage", CHOSEN)
    })
}

fn select(attempt: &mut Attempt, selection: &Selection, sides: Sides) -> Result<(Selected, Oid)> {
    let head = attempt
        .repo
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

/// Makes the index what the files are at `index`.
fn swap(
    attempt: &mut Attempt,
    selected: &Selected,
    head: Oid,
    verb: &str,
    index: Time,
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
            let message = format!(
                "The selected change to {} has later staged changes built on it.",
                files[dependency.needed].change.path
            );
            ErrorKind::Conflict.error(message, "Select from git_list_patches with status staged.")
        },
    )?;
    timeline.check_paths(index)?;
    let (from, to) = (timeline.old_index, Moment::Time(index));
    let check = SyntaxCheck::start(&timeline, [(from, to, "the index".to_owned())]);
    if let Some(transaction) = attempt.transaction {
        blobs::store(&transaction.writer, &mut timeline, index)?;
        let operation = Operation {
            head: Some(head),
            ..Operation::of_index(&timeline, index, attempt.outcome.summary(verb))
        };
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

/// The file's change as two steps: `text` in place of the chosen patch's old lines, which is chosen, and all the rest.
fn by_way_of(file: &FilePatches, text: &str) -> Result<[FilePatches; 2]> {
    let path = &file.change.path;
    let Some((diff, hunk)) = file
        .patches
        .iter()
        .find(|patch| patch.is_chosen())
        .and_then(|patch| file.lines(patch))
    else {
        return Err(Error::invalid(
            format!("That patch of {path} has no lines to replace."),
            "Stage it with git_stage_patch.",
        ));
    };
    if !text.is_ascii()
        && [&diff.old, &diff.new]
            .iter()
            .any(|side| str::from_utf8(side.bytes()).is_err())
    {
        let message = format!("{path} is not UTF-8, so `text` would mix two encodings in it.");
        return Err(
            ErrorKind::Unsupported.error(message, "Choose `lines`, or keep `text` to ASCII.")
        );
    }
    let lines = in_style_of(diff, hunk, text);
    let mut first = Diff::replacing(
        diff.old.clone(),
        [(hunk.old.clone(), &lines, 0..lines.len())],
    );
    let placed = first.hunks[0].new.clone();
    first.hunks = first.refine(&first.hunks[0]);
    if first.hunks.is_empty() {
        return Err(Error::invalid(
            "`text` is what the index has there already.",
            "Give the lines that are to be staged.",
        ));
    }
    let mut second = Diff {
        old: first.new.clone(),
        new: Arc::clone(&diff.new),
        hunks: Vec::new(),
    };
    let hunks = diff.hunks.iter().flat_map(|other| {
        let shifted = |line: usize| line - hunk.old.end + placed.end;
        match other.new.start.cmp(&hunk.new.start) {
            std::cmp::Ordering::Less => vec![other.clone()],
            std::cmp::Ordering::Equal => second.refine(&Hunk {
                old: placed.clone(),
                new: hunk.new.clone(),
            }),
            std::cmp::Ordering::Greater => {
                vec![Hunk {
                    old: shifted(other.old.start)..shifted(other.old.end),
                    new: other.new.clone(),
                }]
            }
        }
    });
    second = second
        .realigned(hunks.collect())
        .ok_or_else(|| changed_meanwhile(path))?;
    let [mut first, second] = file.split(first, second);
    first
        .patches
        .iter_mut()
        .for_each(|patch| patch.chosen.fill(Some(0)));
    Ok([first, second])
}

/// `text` with the file's line ending, its BOM if the lines open it, and its lack of a last ending if they close it.
fn in_style_of(diff: &Diff, hunk: &Hunk, text: &str) -> Text {
    const BOM: &str = "\u{feff}";
    let ending = diff
        .old
        .ending_near(hunk.old.start)
        .or_else(|| diff.new.ending_near(hunk.new.start))
        .unwrap_or(b"\n");
    let keeps_bom = hunk.old.start == 0
        && diff.new.bytes().starts_with(BOM.as_bytes())
        && !text.starts_with(BOM);
    let given = Text::new([if keeps_bom { BOM } else { "" }, text].concat());
    let mut bytes: Vec<u8> = given
        .lines(0..given.len())
        .flat_map(|line| [without_ending(line), ending])
        .flatten()
        .copied()
        .collect();
    let is_open = |side: &[u8]| side.last().is_some_and(|byte| *byte != b'\n');
    if is_open(diff.new.slice(hunk.new.clone()))
        && !text.ends_with('\n')
        && (diff.old.len() == 0 || is_open(diff.old.bytes()))
    {
        bytes.truncate(bytes.len() - ending.len());
    }
    Text::new(bytes)
}
