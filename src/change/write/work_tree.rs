//! Turns git's view of files into the bytes that they are to have on disk: line endings, filters, modes and symlinks.

use std::collections::BTreeMap;

use super::blobs;
use super::step::FileSwap;
use super::transaction::Transaction;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::{changed_meanwhile, in_the_way};
use crate::change::list::loader::PatchLoader;
use crate::change::plan::timeline::{Timeline, Transition, Version};
use crate::git::{Mode, TreeEntry, Writer};
use crate::patch::{Diff, Moment, Text, without_ending};
use crate::source::{RawFile, RawKind};

/// One file on its way from git's view of it to bytes on disk.
struct FileJob<'a> {
    transition: &'a Transition<'a>,
    raw: Option<RawFile>,
    /// Its lines from now to afterwards, if those on disk differ from git's in their endings at most.
    plain: Option<Diff>,
}

/// What takes the work tree from the timeline's moment `from`, which it must be at, to `to`, which must be stored.
pub(crate) fn swaps(
    transaction: &Transaction,
    loader: &mut PatchLoader,
    timeline: &Timeline,
    [from, to]: [Moment; 2],
) -> Result<Vec<FileSwap>> {
    let (writer, root) = (&transaction.writer, transaction.root);
    let transitions = timeline.transitions(from, to);
    let mut jobs = Vec::new();
    let paths = transitions.iter().filter_map(|transition| {
        Some(
            &transition
                .after
                .as_ref()
                .or(transition.before.as_ref())?
                .path,
        )
    });
    for (transition, is_converted) in transitions.iter().zip(writer.are_converted(paths)?) {
        let raw = transition
            .before
            .as_ref()
            .map(|now| {
                root.raw(&now.path)?
                    .ok_or_else(|| changed_meanwhile(&now.path))
            })
            .transpose()?;
        // The lines on disk must show how a checkout would end those that come back.
        let model = raw
            .as_ref()
            .filter(|raw| !is_converted && !transition.is_rename() && raw.bytes.contains(&b'\n'));
        let plain = transition.track.diff(from, to);
        let plain = plain.filter(|diff| model.is_some_and(|raw| same_lines(&raw.bytes, &diff.old)));
        jobs.push(FileJob {
            transition,
            raw,
            plain,
        });
    }
    // Any other file is what was listed only if git makes the same blob of it again.
    let converted = jobs.iter().filter(|job| job.plain.is_none());
    let listed = converted.flat_map(|job| &job.transition.before);
    blobs::store_files(
        writer,
        &listed.map(|now| (&now.path, &now.oid)).collect::<Vec<_>>(),
    )?;
    check_reversible(writer, &jobs)?;

    let to_smudge: Vec<_> = jobs
        .iter()
        .filter_map(FileJob::needs_checkout)
        .map(|after| (&after.path, after.entry()))
        .collect();
    let mut smudged = writer.smudge(&to_smudge)?.into_iter();
    let restores_link = transitions
        .iter()
        .flat_map(|transition| &transition.after)
        .any(|after| after.mode == Mode::Symlink);
    let link = if restores_link && !writer.has_symlinks()? {
        RawKind::File(0o644)
    } else {
        RawKind::Symlink
    };
    let mut swaps: BTreeMap<&RelPath, [Option<RawFile>; 2]> = BTreeMap::new();
    for job in &jobs {
        if let Some(now) = &job.transition.before {
            swaps.entry(&now.path).or_default()[0] = job.raw.clone();
        }
        if let Some(after) = &job.transition.after {
            let checkout = job.needs_checkout().and_then(|_| smudged.next());
            swaps.entry(&after.path).or_default()[1] =
                Some(job.result(loader, after, checkout, link)?);
        }
    }
    for (path, [before, _]) in &swaps {
        if before.is_none() && root.raw(path)?.is_some() {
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
fn check_reversible(writer: &Writer, jobs: &[FileJob]) -> Result<()> {
    let is_partial = |job: &&FileJob| {
        let mut steps = job.transition.track.steps.iter();
        job.needs_checkout().is_some()
            && (job.transition.is_rename()
                || steps.any(|file| {
                    file.diff.is_some()
                        && !file.patches.iter().all(|patch| patch.is_wholly_chosen())
                }))
    };
    let partial: Vec<_> = jobs
        .iter()
        .filter(is_partial)
        .filter_map(|job| job.transition.before.as_ref().zip(job.raw.as_ref()))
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

impl FileJob<'_> {
    /// The version afterwards, if only git's conversions can give its bytes.
    fn needs_checkout(&self) -> Option<&Version> {
        let is_kept = |after: &Version| {
            let now = self
                .transition
                .before
                .as_ref()
                .filter(|_| !self.transition.is_rename());
            now.is_some_and(|now| now.mode.is_regular() && now.has_content_of(after))
        };
        self.transition
            .after
            .as_ref()
            .filter(|after| after.mode.is_regular() && self.plain.is_none() && !is_kept(after))
    }

    fn result(
        &self,
        loader: &mut PatchLoader,
        after: &Version,
        checkout: Option<(Vec<u8>, u32)>,
        link: RawKind,
    ) -> Result<RawFile> {
        let now = self
            .transition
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
                bytes: loader.objects()?.read(&after.oid)?,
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

/// What a checkout of each entry would put on disk. The file that is there now, if any, lends its permissions.
pub(crate) fn checkouts(
    writer: &Writer,
    files: &[(&RelPath, Option<&TreeEntry>, Option<&RawFile>)],
) -> Result<Vec<Option<RawFile>>> {
    let regular = files.iter().filter_map(|(path, entry, _)| {
        Some((
            *path,
            entry.filter(|entry| entry.mode.is_regular())?.clone(),
        ))
    });
    let (mut smudged, mut objects) = (
        writer.smudge(&regular.collect::<Vec<_>>())?.into_iter(),
        writer.objects()?,
    );
    let checkout = |(_, entry, now): &(_, Option<&TreeEntry>, Option<&RawFile>)| match entry {
        Some(TreeEntry {
            mode: Mode::Symlink,
            oid,
        }) => {
            let kind = if writer.has_symlinks()? {
                RawKind::Symlink
            } else {
                RawKind::File(0o644)
            };
            Ok(Some(RawFile {
                kind,
                bytes: objects.read(oid)?,
            }))
        }
        Some(TreeEntry { mode, .. }) if mode.is_regular() => {
            Ok(smudged.next().map(|(bytes, usual)| {
                let own = now
                    .map(|raw| raw.kind)
                    .filter(|kind| *kind != RawKind::Symlink);
                RawFile {
                    kind: own.map_or(RawKind::File(usual), |kind| with_mode(kind, *mode)),
                    bytes,
                }
            }))
        }
        _ => Ok(None),
    };
    files.iter().map(checkout).collect()
}

/// The same permissions, executable or not as `mode` is.
pub(crate) fn with_mode(kind: RawKind, mode: Mode) -> RawKind {
    match (kind, mode) {
        (RawKind::File(bits), Mode::Executable) if bits & 0o100 == 0 => {
            RawKind::File(bits | (bits & 0o444) >> 2)
        }
        (RawKind::File(bits), Mode::File) if bits & 0o100 != 0 => RawKind::File(bits & !0o111),
        _ => kind,
    }
}
