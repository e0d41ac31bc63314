//! Takes files of the work tree from one moment of a timeline to another, as a discard does.
//!
//! A checkout converts a whole file, and so may change bytes in lines that nobody selected. Wherever git converts no more
//! than line endings, the changed lines are therefore spliced into the bytes on disk instead.

use std::collections::BTreeMap;

use super::blobs;
use super::checkout::{Checkout, checkouts, with_mode};
use super::step::FileSwap;
use super::transaction::Transaction;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::{changed_meanwhile, in_the_way};
use crate::change::plan::timeline::{Timeline, Transition, Version};
use crate::git::{Attributes, Writer};
use crate::patch::{Change, Diff, Moment, Text, without_ending};
use crate::source::RawFile;

/// One file on its way from git's view of it to bytes on disk.
struct FileJob<'a> {
    transition: &'a Transition<'a>,
    /// What is on disk now.
    raw: Option<RawFile>,
    /// Its lines from now to afterwards, if those on disk differ from git's in their endings at most.
    plain: Option<Diff>,
}

/// What takes the work tree from the timeline's moment `from`, which it must be at, to `to`, which must be stored.
pub(crate) fn swaps(
    transaction: &Transaction,
    timeline: &Timeline,
    from: Moment,
    to: Moment,
) -> Result<Vec<FileSwap>> {
    let writer = &transaction.writer;
    let transitions = timeline.transitions(from, to);
    let versions = transitions
        .iter()
        .filter_map(|each| each.after.as_ref().or(each.before.as_ref()));
    let are_converted = writer.are_converted(versions.map(|version| &version.path))?;
    let mut jobs = Vec::new();
    for (transition, is_converted) in transitions.iter().zip(are_converted) {
        let mut job = FileJob {
            transition,
            raw: None,
            plain: None,
        };
        if let Some(now) = &transition.before {
            let raw = transaction
                .root
                .raw(&now.path)?
                .ok_or_else(|| changed_meanwhile(&now.path))?;
            // The lines on disk must show how a checkout would end those that come back.
            if !is_converted && !transition.is_rename() && raw.bytes.contains(&b'\n') {
                let diff = transition.track.diff(from, to);
                job.plain = diff.filter(|diff| same_lines(&raw.bytes, &diff.old));
            }
            job.raw = Some(raw);
        }
        jobs.push(job);
    }
    // Any other file is what was listed only if git makes the same blob of it again.
    let converted = jobs.iter().filter(|job| job.plain.is_none());
    let listed = converted.flat_map(|job| &job.transition.before);
    blobs::store_files(
        writer,
        &listed
            .map(|now| (&now.path, now.entry().oid))
            .collect::<Vec<_>>(),
    )?;
    check_reversible(writer, &jobs)?;

    let mut by_path: BTreeMap<&RelPath, Change<Option<RawFile>>> = BTreeMap::new();
    for (job, result) in jobs.iter().zip(results(writer, &jobs)?) {
        if let Some(now) = &job.transition.before {
            by_path.entry(&now.path).or_default().before = job.raw.clone();
        }
        if let Some(after) = &job.transition.after {
            by_path.entry(&after.path).or_default().after = result;
        }
    }
    let mut swaps = Vec::new();
    for (path, Change { before, after }) in by_path {
        if before.is_none() && transaction.root.raw(path)?.is_some() {
            return Err(in_the_way(path));
        }
        if before != after {
            let path = path.clone();
            swaps.push(FileSwap {
                path,
                before,
                after,
            });
        }
    }
    Ok(swaps)
}

/// What each file is afterwards.
fn results(writer: &Writer, jobs: &[FileJob]) -> Result<Vec<Option<RawFile>>> {
    let entries: Vec<_> = jobs
        .iter()
        .map(|job| job.needs_checkout().map(Version::entry))
        .collect();
    let mut wanted = Vec::new();
    for (job, entry) in jobs.iter().zip(&entries) {
        if let Some(after) = job.needs_checkout() {
            wanted.push(Checkout {
                path: &after.path,
                entry: entry.as_ref(),
                replaces: job.raw.as_ref(),
            });
        }
    }
    let mut checked_out = checkouts(writer, &wanted, Attributes::OnDisk)?.into_iter();
    let mut results = Vec::new();
    for job in jobs {
        let mut result = match job.needs_checkout() {
            Some(_) => checked_out.next().flatten(),
            None => job.edited_in_place(),
        };
        // Where git is set to ignore the executable bit, the one on disk need not be that of the mode.
        if let (Some(before), Some(after)) = (&job.transition.before, &job.transition.after)
            && before.mode == after.mode
            && let (Some(raw), Some(result)) = (&job.raw, &mut result)
        {
            result.kind = raw.kind;
        }
        results.push(result);
    }
    Ok(results)
}

/// Part of a filtered file can be discarded, or a file renamed, only if converting it there and back loses nothing.
fn check_reversible(writer: &Writer, jobs: &[FileJob]) -> Result<()> {
    let mut partial = Vec::new();
    for job in jobs.iter().filter(|job| job.keeps_converted_lines()) {
        if let (Some(now), Some(raw)) = (&job.transition.before, &job.raw)
            && now.mode.is_regular()
        {
            partial.push((&now.path, now.entry(), raw));
        }
    }
    let entries: Vec<_> = partial
        .iter()
        .map(|(path, entry, _)| (*path, entry))
        .collect();
    for ((path, _, raw), again) in partial
        .iter()
        .zip(writer.check_out(&entries, Attributes::OnDisk)?)
    {
        if raw.bytes != again.bytes {
            return Err(ErrorKind::Conflict.error(
                format!("{path} goes through a filter, so discarding part of it would change other bytes too."),
                "Discard the whole file, or edit it.",
            ));
        }
    }
    Ok(())
}

impl FileJob<'_> {
    /// The version afterwards, if only a checkout can give its bytes.
    fn needs_checkout(&self) -> Option<&Version> {
        let after = self.transition.after.as_ref()?;
        if !after.mode.is_regular() {
            return Some(after);
        }
        let is_kept = |now: &Version| now.mode.is_regular() && now.has_content_of(after);
        let keeps_bytes =
            !self.transition.is_rename() && self.transition.before.as_ref().is_some_and(is_kept);
        (self.plain.is_none() && !keeps_bytes).then_some(after)
    }

    /// Whether a checkout would write lines that the selection does not change.
    fn keeps_converted_lines(&self) -> bool {
        let mut files = self.transition.track.steps.iter();
        let is_partial = files.any(|file| {
            file.diff.is_some() && !file.patches.iter().all(|patch| patch.is_wholly_chosen())
        });
        let is_checked_out = self
            .needs_checkout()
            .is_some_and(|after| after.mode.is_regular());
        is_checked_out && (is_partial || self.transition.is_rename())
    }

    /// The file on disk, with its new lines and its new mode.
    fn edited_in_place(&self) -> Option<RawFile> {
        let raw = self.raw.as_ref()?;
        let after = self.transition.after.as_ref()?;
        let bytes = match &self.plain {
            Some(diff) => splice(&raw.bytes, diff),
            None => raw.bytes.clone(),
        };
        let kind = with_mode(raw.kind, after.mode);
        Some(RawFile { kind, bytes })
    }
}

/// Whether the lines on disk are git's, but for endings that git turns from CRLF to LF.
fn same_lines(raw: &[u8], clean: &Text) -> bool {
    let same = |raw: &[u8], clean: &[u8]| {
        raw == clean
            || (raw.ends_with(b"\r\n") && clean.strip_suffix(b"\n") == Some(without_ending(raw)))
    };
    let mut raw = raw.split_inclusive(|byte| *byte == b'\n');
    clean
        .lines(0..clean.len())
        .all(|clean| raw.next().is_some_and(|raw| same(raw, clean)))
        && raw.next().is_none()
}

/// Applies a diff of git's lines to those on disk. A restored line gets the ending that its neighbour has there.
fn splice(raw: &[u8], diff: &Diff) -> Vec<u8> {
    let converted = raw != diff.old.bytes();
    let raw = Text::new(raw);
    let mut bytes = Vec::new();
    let mut copied = 0;
    for hunk in &diff.hunks {
        bytes.extend(raw.slice(copied..hunk.old.start));
        let is_crlf = converted && raw.ending_near(hunk.old.start) == Some(b"\r\n");
        for line in diff.new.lines(hunk.new.clone()) {
            if is_crlf && line.ends_with(b"\n") {
                bytes.extend([without_ending(line), b"\r\n"].concat());
            } else {
                bytes.extend(line);
            }
        }
        copied = hunk.old.end;
    }
    [&bytes, raw.slice(copied..raw.len())].concat()
}
