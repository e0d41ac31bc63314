//! Staging and unstaging: the selection goes between the index and what lies on either side of it.

use std::sync::Arc;

use super::outcome::{self, Outcome, SyntaxCheck};
use super::session::{Session, Work};
use super::survey::{Survey, Times};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::count;
use crate::change::list::file::File;
use crate::change::plan::selection::Selection;
use crate::change::plan::source::Source;
use crate::change::plan::timeline::Timeline;
use crate::change::write::operation::Operation;
use crate::change::write::transaction::moved;
use crate::git::{Comparison, Oid};
use crate::patch::{Diff, Hunk, Moment, Placement, Text, Time, without_ending};

/// What stays staged comes first, then the selection, then what stays unstaged.
const STAGED: Time = 1;
const CHOSEN: Time = 2;
const UNSTAGED: Time = 3;

pub(crate) fn stage(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|work| {
        let (survey, head) = survey(work, selection, Source::Unstaged)?;
        swap(work, &survey, head, "stage", CHOSEN)
    })
}

pub(crate) fn unstage(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|work| {
        let (survey, head) = survey(work, selection, Source::Staged)?;
        swap(work, &survey, head, "unstage", STAGED)
    })
}

/// Stages `text` in place of the old lines of the one selected patch.
pub(crate) fn stage_text(session: &Session, selection: &Selection, text: &str) -> Result<Outcome> {
    session.run(|work| {
        let (mut survey, head) = survey(work, selection, Source::Unstaged)?;
        if let Some(at) = survey.files.iter().position(File::is_chosen) {
            let steps = by_way_of(&survey.files[at], text)?;
            survey.files.splice(at..=at, steps);
        }
        swap(work, &survey, head, "stage", CHOSEN)
    })
}

fn survey(work: &mut Work, selection: &Selection, source: Source) -> Result<(Survey, Oid)> {
    let head = work.repo.head()?.unwrap_or_else(|| work.repo.empty_tree());
    Ok((
        Survey::take(
            work,
            &[selection],
            source,
            Some(&Comparison::Staged { head: head.clone() }),
        )?,
        head,
    ))
}

/// Makes the index what the files are at `index`.
fn swap(work: &mut Work, survey: &Survey, head: Oid, verb: &str, index: Time) -> Result<()> {
    let files = &survey.files;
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
    if let Some(transaction) = work.transaction {
        timeline.store(&transaction.writer, index)?;
        let operation = Operation {
            head: Some(head),
            ..index_operation(&timeline, index, summary(verb, work))
        };
        if operation.is_empty() {
            return Err(Error::invalid(
                "The selection leaves the index as it is.",
                "Select other lines.",
            ));
        }
        work.outcome.operation = Some(transaction.perform(operation)?);
        survey.settle(
            work,
            &timeline,
            Times {
                head: 0,
                index,
                work_tree: UNSTAGED,
            },
        );
    } else {
        work.outcome.preview = outcome::preview(&timeline, from, to);
    }
    work.outcome.warnings.extend(check.warnings());
    Ok(())
}

/// The operation that makes the index what the files are at `index`.
pub(crate) fn index_operation(timeline: &Timeline, index: Time, summary: String) -> Operation {
    let files = timeline.tracks.iter().flat_map(|track| &track.steps);
    let intents = files
        .filter(|file| file.change.intent_to_add)
        .map(|file| file.change.path.clone())
        .collect();
    Operation {
        index: timeline.swaps(timeline.old_index, Moment::Time(index)),
        intents,
        ..Operation::new(summary)
    }
}

/// "stage 2 patches in a.rs".
pub(crate) fn summary(verb: &str, work: &Work) -> String {
    let place = match work.outcome.paths.as_slice() {
        [path] => path.to_string(),
        paths => count(paths.len(), "file"),
    };
    format!(
        "{verb} {} in {place}",
        count(work.outcome.applied.len(), "patch")
    )
}

/// The file's change as two steps: `text` in place of the chosen patch's old lines, which is chosen, and all the rest.
fn by_way_of(file: &File, text: &str) -> Result<[File; 2]> {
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
        .ok_or_else(|| moved(path))?;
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
