//! States of a patch that are neither its old lines nor its new ones, as steps on the way from the one to the other.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::change::errors::changed_meanwhile;
use crate::change::list::file::{FilePatches, Patch, PatchPart};
use crate::patch::{Diff, Hunk, Text, without_ending};

/// The file's change as one step for each selection that has a text in it, and a last step with all the rest.
pub(crate) fn in_steps(file: FilePatches) -> Result<Vec<FilePatches>> {
    let numbers: BTreeSet<_> = file
        .patches
        .iter()
        .flat_map(|patch| &patch.texts)
        .map(|(number, _)| *number)
        .collect();
    if numbers.is_empty() {
        return Ok(vec![file]);
    }
    let diff = check_texts(&file)?;
    let with_lines = &file.patches[file.patches.len() - diff.hunks.len()..];
    // The hunks from the latest state to the file's new text.
    let (mut rest, mut unsplit, mut steps) = (diff.clone(), file.clone(), Vec::new());
    for number in numbers {
        let text_of = |(patch, hunk): (&Patch, &Hunk)| {
            let (_, text) = patch.texts.iter().find(|(own, _)| *own == number)?;
            Some(in_style_of(diff, hunk, text))
        };
        let texts: Vec<_> = with_lines.iter().zip(&diff.hunks).map(text_of).collect();
        let parts = rest
            .hunks
            .iter()
            .zip(&texts)
            .map(|(hunk, text)| match text {
                Some(text) => (hunk.old.clone(), text, 0..text.len()),
                None => (hunk.old.clone(), &*rest.old, hunk.old.clone()),
            });
        let mut step = Diff::replacing(Arc::clone(&rest.old), parts);
        let places: Vec<Range<usize>> = step.hunks.iter().map(|hunk| hunk.new.clone()).collect();
        step.hunks = step
            .hunks
            .iter()
            .flat_map(|hunk| step.refine(hunk))
            .collect();
        if step.hunks.is_empty() {
            return Err(Error::invalid(
                message!("`text` is what the index has there already."),
                "Give the lines that are to be staged.",
            ));
        }
        rest.old = Arc::clone(&step.new);
        for (hunk, place) in rest.hunks.iter_mut().zip(places) {
            hunk.old = place;
        }

        let (mut hunks, mut chosen) = (Vec::new(), Vec::new());
        for (patch, hunk) in with_lines.iter().zip(&rest.hunks) {
            if patch.texts.is_empty() {
                hunks.push(hunk.clone());
                chosen.push(patch.chosen.clone());
            } else {
                let pieces = rest.refine(hunk);
                chosen.extend(
                    pieces
                        .iter()
                        .map(|piece| vec![patch.chosen[0]; piece.size()]),
                );
                hunks.extend(pieces);
            }
        }
        let after = rest
            .realigned(hunks)
            .ok_or_else(|| changed_meanwhile(&file.change.path))?;
        let [mut first, mut second] = unsplit.split(step, after);
        for (step, mut chosen) in [(&mut first, None), (&mut second, Some(chosen.into_iter()))] {
            for patch in &mut step.patches {
                let before = file.patches.iter().find(|before| before.part == patch.part);
                match (patch.part, &mut chosen) {
                    (PatchPart::Hunk(_), Some(chosen)) => {
                        patch.chosen = chosen.next().unwrap_or_default()
                    }
                    (PatchPart::Hunk(_), None) => patch.chosen.fill(Some(number)),
                    // The going of a file that a text has emptied.
                    (PatchPart::Whole, _) => patch.chosen.fill(with_lines[0].chosen[0]),
                    _ => patch
                        .chosen
                        .fill(before.and_then(|before| before.chosen[0])),
                }
            }
        }
        steps.push(first);
        unsplit = second;
    }
    steps.push(unsplit);
    Ok(steps)
}

fn check_texts(file: &FilePatches) -> Result<&Diff> {
    let path = &file.change.path;
    let with_texts = file.patches.iter().filter(|patch| !patch.texts.is_empty());
    let has_lines = with_texts.clone().all(|patch| file.lines(patch).is_some());
    let (Some(diff), true) = (&file.diff, has_lines) else {
        return Err(Error::invalid(
            format!("That patch of {path} has no lines to replace."),
            message!("Stage it with <git_stage_patch>."),
        ));
    };
    let is_ascii = with_texts
        .flat_map(|patch| &patch.texts)
        .all(|(_, text)| text.is_ascii());
    if !is_ascii
        && [&diff.old, &diff.new]
            .iter()
            .any(|side| str::from_utf8(side.bytes()).is_err())
    {
        let message = message!(
            "{} is not UTF-8, so `text` would mix two encodings in it.",
            path
        );
        return Err(ErrorKind::Unsupported.error(
            message,
            message!("Choose `lines`, or keep `text` to ASCII."),
        ));
    }
    Ok(diff)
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
