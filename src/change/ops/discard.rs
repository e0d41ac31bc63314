//! Takes changes out of the work tree: unstaged ones, or those of a commit. Bytes that were not selected stay.

use std::collections::BTreeMap;

use super::outcome::{self, Outcome, SyntaxCheck};
use super::rules;
use super::session::{Session, Work};
use super::stage::summary;
use super::survey::{self, Survey, Times};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::list::file::File;
use crate::change::plan::selection::Selection;
use crate::change::plan::source::Source;
use crate::change::plan::timeline::{Shift, Timeline, Version, in_the_way};
use crate::change::write::operation::{FileSwap, Operation};
use crate::change::write::transaction::{held, moved};
use crate::git::{Comparison, Mode, Status, Writer};
use crate::patch::{Diff, Moment, Placement, Text, Time, without_ending};
use crate::source::{RawFile, RawKind};

/// What stays comes first, so the new work tree is the files before the selection.
const KEPT: Time = 1;
const CHOSEN: Time = 2;
const NOW: Moment = Moment::Time(CHOSEN);
const AFTERWARDS: Moment = Moment::Time(KEPT);

/// The journal must hold every byte that is overwritten.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) fn discard(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|work| {
        let survey = Survey::take(work, &[selection], Source::Unstaged, None)?;
        let timeline = take_out(work, &survey.files, "discard")?;
        if work.transaction.is_some() {
            survey.settle(
                work,
                &timeline,
                Times {
                    head: 0,
                    index: 0,
                    work_tree: KEPT,
                },
            );
        }
        Ok(())
    })
}

/// Takes some of the patches of `revision` out of the work tree.
pub(crate) fn revert(session: &Session, selection: &Selection, revision: &str) -> Result<Outcome> {
    session.run(|work| {
        let side = work.repo.compare_revision(revision)?;
        let mut files = work.inventory.files(&side, &[])?;
        survey::choose(work, &mut files, Source::Commits, &[selection], &[])?;
        files.retain(File::is_chosen);
        // What has happened to those files since, up to the work tree.
        let staged = work.repo.compare_status(Status::Staged)?;
        let (Comparison::Trees { new, .. }, Comparison::Staged { head }) = (side, staged.clone())
        else {
            return Ok(());
        };
        let mut paths = work.outcome.paths.clone();
        for later in [
            Comparison::Trees {
                old: new,
                new: head,
            },
            staged,
            Comparison::Unstaged,
        ] {
            let mut scan = work.inventory.scan(&later, &paths);
            let found = work.inventory.finish(&mut scan)?;
            if let Some(path) = scan.conflicted.first() {
                return Err(held(path, "has a merge conflict"));
            }
            paths.extend(found.iter().map(|file| file.change.path.clone()));
            files.extend(found);
        }
        // Git lists no edits of a file that it was told to overlook.
        let entries = work.repo.index_entries(&paths)?;
        if let Some((path, hold)) = paths
            .iter()
            .find_map(|path| Some((path, entries.get(path)?.hold?)))
        {
            return Err(held(path, hold));
        }
        let survey = Survey::of_listed(&files);
        take_out(work, &files, "revert")?;
        if work.transaction.is_some() {
            survey.report_remaining(work);
        }
        Ok(())
    })
}

fn take_out<'a>(work: &mut Work, files: &'a [File], verb: &str) -> Result<Timeline<'a>> {
    let mut timeline = Timeline::new(
        files,
        Placement::Unbroken,
        &mut |_, patch, _| patch.times(|_| CHOSEN, KEPT),
        &|dependency| {
            let message = format!(
                "A later change to {} builds on the selected one.",
                files[dependency.early].change.path
            );
            ErrorKind::Conflict.error(message, "Revert the later change first, or edit the file.")
        },
    )?;
    timeline.check_paths(KEPT)?;
    let (shifts, mut bytes) = (timeline.shifts(NOW, AFTERWARDS), 0);
    rules::check(&shifts, NOW, AFTERWARDS)?;
    for shift in shifts {
        if let Some(version) = shift
            .before
            .iter()
            .chain(&shift.after)
            .find(|version| version.mode == Mode::Submodule)
        {
            let message = format!(
                "{} is a repository of its own, which morsel does not change.",
                version.path
            );
            return Err(ErrorKind::Unsupported.error(
                message,
                "Leave it out, and use `git submodule update` for it.",
            ));
        }
        bytes += shift
            .before
            .map_or(0, |version| work.root.raw_size(&version.path));
    }
    if bytes > MAX_BYTES {
        let message = "The selected files pass the limit of 1 GiB that one undo can hold.";
        return Err(ErrorKind::TooLarge.error(message, "Select fewer files."));
    }
    let check = SyntaxCheck::start(&timeline, [(NOW, AFTERWARDS, "the work tree".to_owned())]);
    if let Some(transaction) = work.transaction {
        timeline.store(&transaction.writer, KEPT)?;
        let files = file_swaps(work, &transaction.writer, &timeline.shifts(NOW, AFTERWARDS))?;
        if !files.is_empty() {
            work.outcome.operation = Some(transaction.perform(Operation {
                files,
                ..Operation::new(summary(verb, work))
            })?);
        }
    } else {
        work.outcome.preview = outcome::preview(&timeline, NOW, AFTERWARDS);
    }
    work.outcome.warnings.extend(check.warnings());
    Ok(timeline)
}

/// One file on its way from git's view of it to bytes on disk.
struct Job<'a> {
    shift: &'a Shift<'a>,
    raw: Option<RawFile>,
    /// Its lines from now to afterwards, if those on disk differ from git's in their endings at most.
    plain: Option<Diff>,
}

fn file_swaps(work: &mut Work, writer: &Writer, shifts: &[Shift]) -> Result<Vec<FileSwap>> {
    let mut jobs = Vec::new();
    let paths = shifts
        .iter()
        .filter_map(|shift| Some(&shift.after.as_ref().or(shift.before.as_ref())?.path));
    for (shift, is_converted) in shifts.iter().zip(writer.are_converted(paths)?) {
        let raw = shift
            .before
            .as_ref()
            .map(|now| work.root.raw(&now.path)?.ok_or_else(|| moved(&now.path)))
            .transpose()?;
        // The lines on disk must show how a checkout would end those that come back.
        let model = raw
            .as_ref()
            .filter(|raw| !is_converted && !shift.is_rename() && raw.bytes.contains(&b'\n'));
        let plain = shift.track.diff(NOW, AFTERWARDS);
        let plain = plain.filter(|diff| model.is_some_and(|raw| same_lines(&raw.bytes, &diff.old)));
        jobs.push(Job { shift, raw, plain });
    }
    // Any other file is what was listed only if git makes the same blob of it again.
    let converted: Vec<_> = jobs
        .iter()
        .filter(|job| job.plain.is_none())
        .filter_map(|job| job.shift.before.as_ref())
        .collect();
    let stored = writer.store_files(&converted.iter().map(|now| &now.path).collect::<Vec<_>>())?;
    if let Some((now, _)) = converted
        .iter()
        .zip(stored)
        .find(|(now, oid)| oid.as_ref() != Some(&now.oid))
    {
        return Err(moved(&now.path));
    }
    check_reversible(writer, &jobs)?;

    let to_smudge: Vec<_> = jobs
        .iter()
        .filter_map(Job::needs_checkout)
        .map(|after| (&after.path, after.entry()))
        .collect();
    let mut smudged = writer.smudge(&to_smudge)?.into_iter();
    let restores_link = shifts
        .iter()
        .flat_map(|shift| &shift.after)
        .any(|after| after.mode == Mode::Symlink);
    let link = if restores_link && !writer.has_symlinks()? {
        RawKind::File(0o644)
    } else {
        RawKind::Symlink
    };
    let mut swaps: BTreeMap<&RelPath, [Option<RawFile>; 2]> = BTreeMap::new();
    for job in &jobs {
        if let Some(now) = &job.shift.before {
            swaps.entry(&now.path).or_default()[0] = job.raw.clone();
        }
        if let Some(after) = &job.shift.after {
            let checkout = job.needs_checkout().and_then(|_| smudged.next());
            swaps.entry(&after.path).or_default()[1] =
                Some(job.result(work, after, checkout, link)?);
        }
    }
    for (path, [before, _]) in &swaps {
        if before.is_none() && work.root.raw(path)?.is_some() {
            return Err(in_the_way(path));
        }
    }
    let swaps = swaps
        .into_iter()
        .filter(|(_, [before, after])| before != after);
    Ok(swaps
        .map(|(path, [before, after])| FileSwap {
            path: path.clone(),
            before,
            after,
        })
        .collect())
}

/// Part of a filtered file can be discarded, or a file renamed, only if converting it there and back loses nothing.
fn check_reversible(writer: &Writer, jobs: &[Job]) -> Result<()> {
    let is_partial = |job: &&Job| {
        let mut steps = job.shift.track.steps.iter();
        job.needs_checkout().is_some()
            && (job.shift.is_rename()
                || steps.any(|file| {
                    file.diff.is_some()
                        && !file.patches.iter().all(|patch| patch.is_wholly_chosen())
                }))
    };
    let partial: Vec<_> = jobs
        .iter()
        .filter(is_partial)
        .filter_map(|job| job.shift.before.as_ref().zip(job.raw.as_ref()))
        .collect();
    let again = writer.smudge(
        &partial
            .iter()
            .map(|(now, _)| (&now.path, now.entry()))
            .collect::<Vec<_>>(),
    )?;
    match partial
        .iter()
        .zip(again)
        .find(|((_, raw), (bytes, _))| raw.bytes != *bytes)
    {
        Some(((now, _), _)) => Err(ErrorKind::Conflict.error(
            format!(
                "{} goes through a filter, so discarding part of it would change other bytes too.",
                now.path
            ),
            "Discard the whole file, or edit it.",
        )),
        None => Ok(()),
    }
}

impl Job<'_> {
    /// The version afterwards, if only git's conversions can give its bytes.
    fn needs_checkout(&self) -> Option<&Version> {
        let is_kept = |after: &Version| {
            let now = self
                .shift
                .before
                .as_ref()
                .filter(|_| !self.shift.is_rename());
            now.is_some_and(|now| now.mode.is_regular() && now.has_content_of(after))
        };
        self.shift
            .after
            .as_ref()
            .filter(|after| after.mode.is_regular() && self.plain.is_none() && !is_kept(after))
    }

    fn result(
        &self,
        work: &mut Work,
        after: &Version,
        checkout: Option<(Vec<u8>, u32)>,
        link: RawKind,
    ) -> Result<RawFile> {
        let now = self
            .shift
            .before
            .as_ref()
            .map(|now| now.mode)
            .zip(self.raw.as_ref());
        if after.mode == Mode::Symlink {
            let kind = now
                .filter(|(mode, _)| *mode == Mode::Symlink)
                .map_or(link, |(_, raw)| raw.kind);
            return Ok(RawFile {
                kind,
                bytes: work.inventory.objects()?.read(&after.oid)?,
            });
        }
        let (bytes, usual) = match (checkout, &self.plain, &self.raw) {
            (Some(checkout), ..) => checkout,
            (None, Some(diff), Some(raw)) => (splice(&raw.bytes, diff), 0),
            (None, _, raw) => (
                raw.as_ref()
                    .map(|raw| raw.bytes.clone())
                    .unwrap_or_default(),
                0,
            ),
        };
        let permissions = match now.map(|(mode, raw)| (mode, raw.kind)) {
            Some((mode, RawKind::File(bits))) if mode == after.mode => bits,
            Some((Mode::File, RawKind::File(bits))) => bits | (bits & 0o444) >> 2,
            Some((Mode::Executable, RawKind::File(bits))) => bits & !0o111,
            _ => usual,
        };
        Ok(RawFile {
            kind: RawKind::File(permissions),
            bytes,
        })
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
    let (converted, raw) = (raw != diff.old.bytes(), Text::new(raw));
    let (mut bytes, mut copied) = (Vec::new(), 0);
    for hunk in &diff.hunks {
        bytes.extend(raw.slice(copied..hunk.old.start));
        let is_crlf = converted && raw.ending_near(hunk.old.start) == Some(b"\r\n");
        for line in diff.new.lines(hunk.new.clone()) {
            match line.ends_with(b"\n") && is_crlf {
                true => bytes.extend([without_ending(line), b"\r\n"].concat()),
                false => bytes.extend(line),
            }
        }
        copied = hunk.old.end;
    }
    [&bytes, raw.slice(copied..raw.len())].concat()
}
