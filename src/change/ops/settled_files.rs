//! Turns settled conflicts into the steps of an operation: what each path holds afterwards, on disk and in the index.
//!
//! Each kind of work is done for all the files at once, so any number of conflicts takes the same git processes.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;

use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::{count, some_of};
use crate::change::errors::changed_meanwhile;
use crate::change::list::conflicts::ConflictedFile;
use crate::change::plan::resolution::{Resolved, Settlement};
use crate::change::write::checkout::{Checkout, checkouts, with_mode};
use crate::change::write::operation::Operation;
use crate::change::write::step::{FileSwap, StageSwap};
use crate::change::write::transaction::Transaction;
use crate::git::{Attributes, Mode, Oid, Stages, TreeEntry, Writer};
use crate::source::{RawFile, RawKind};

pub(super) struct SettledFile<'a> {
    pub file: &'a ConflictedFile,
    pub settlement: Settlement,
}

/// One path on its way to what was chosen for it.
struct SettledPath<'a> {
    path: &'a RelPath,
    /// Whether its file has no conflict left, so that it is staged.
    is_complete: bool,
    before: Option<RawFile>,
    source: ContentSource<'a>,
    /// What the index is to have. Unless `source` has it, it is filled in when the content is stored.
    entry: Option<TreeEntry>,
}

enum ContentSource<'a> {
    /// `entry` is checked out.
    Entry,
    /// Content in git's form, which is stored and checked out.
    Stored { bytes: &'a [u8], mode: Mode },
    /// The file on disk with some of its lines replaced, so that its other bytes stay as they are.
    Edited { bytes: &'a [u8], mode: Mode },
    /// The file on disk as it is.
    OnDisk { mode: Mode },
}

pub(super) fn operation(transaction: &Transaction, settled: &[SettledFile]) -> Result<Operation> {
    let writer = &transaction.writer;
    let mut paths = Vec::new();
    for SettledFile { file, settlement } in settled {
        for (path, resolved) in &settlement.changes {
            paths.push(settled_path(
                transaction,
                file,
                path,
                resolved,
                settlement.is_complete,
            )?);
        }
    }
    let with_other_endings = store_files_on_disk(writer, &mut paths)?;
    store_new_contents(writer, &mut paths, &with_other_endings)?;
    let afters = files_afterwards(writer, &paths)?;

    let conflicts = settled
        .iter()
        .map(|each| each.settlement.settled.len().max(1))
        .sum();
    let place = some_of(settled.iter().map(|each| &each.file.path));
    let mut operation = Operation::new(format!(
        "resolve {} in {place}",
        count(conflicts, "conflict")
    ));
    let names: Vec<_> = paths.iter().map(|each| each.path.clone()).collect();
    let index = writer.stages(&names)?;
    let during = writer.merge_identity()?;
    let mut change = |path: &RelPath,
                      before: Option<RawFile>,
                      after: Option<RawFile>,
                      stages: Option<Stages>| {
        if before != after {
            operation.add(FileSwap {
                path: path.clone(),
                before,
                after,
            });
        }
        let before = index.get(path).cloned().unwrap_or_default();
        let after = stages.unwrap_or_else(|| before.clone());
        operation.add(StageSwap {
            path: path.clone(),
            before,
            after,
            during: during.clone(),
        });
    };
    let own: HashSet<_> = names.iter().collect();
    for (each, after) in paths.into_iter().zip(afters) {
        // Directory/file conflict: if the file wins, remove the entries under the directory, and journal them for undo.
        if each.entry.is_some() {
            for below in paths_below(&index, each.path).filter(|below| !own.contains(below)) {
                change(
                    below,
                    transaction.root.raw(below)?,
                    None,
                    Some(Stages::default()),
                );
            }
        }
        change(
            each.path,
            each.before,
            after,
            each.is_complete.then_some(Stages::settled(each.entry)),
        );
    }
    Ok(operation)
}

fn paths_below<'a>(
    index: &'a BTreeMap<RelPath, Stages>,
    folder: &'a RelPath,
) -> impl Iterator<Item = &'a RelPath> {
    let first = RelPath::new([folder.as_bytes(), b"/"].concat());
    index
        .range(first..)
        .map(|(path, _)| path)
        .take_while(|path| path.is_within(folder))
}

fn settled_path<'a>(
    transaction: &Transaction,
    file: &ConflictedFile,
    path: &'a RelPath,
    resolved: &'a Resolved,
    is_complete: bool,
) -> Result<SettledPath<'a>> {
    let before = transaction.root.raw(path)?;
    let mut entry = None;
    let source = match (resolved, &before) {
        (Resolved::Entry(chosen), _) => {
            entry = chosen.clone();
            ContentSource::Entry
        }
        (Resolved::Blob { bytes, mode }, _) => match &file.text {
            Some(text) if !file.is_converted => {
                if before
                    .as_ref()
                    .is_none_or(|before| before.bytes != text.as_written())
                {
                    return Err(changed_meanwhile(path));
                }
                ContentSource::Edited { bytes, mode: *mode }
            }
            _ => ContentSource::Stored { bytes, mode: *mode },
        },
        (Resolved::AsItIs, None) if transaction.root.has(path) => {
            return Err(Error::invalid(
                format!("{path} is a folder on disk."),
                message!("Give `take` as current or incoming."),
            ));
        }
        (Resolved::AsItIs, None) => ContentSource::Entry,
        (Resolved::AsItIs, Some(raw)) if raw.kind == RawKind::Symlink => ContentSource::OnDisk {
            mode: Mode::Symlink,
        },
        (Resolved::AsItIs, Some(_)) => ContentSource::OnDisk {
            mode: file.mode_for(None),
        },
    };
    Ok(SettledPath {
        path,
        is_complete,
        before,
        source,
        entry,
    })
}

/// Stores the files that are taken as they are. Only git knows whether it turns a file's CRLF into LF, so the edited
/// files that have any are stored too, markers and all; those that came out shorter are returned.
fn store_files_on_disk(writer: &Writer, paths: &mut [SettledPath]) -> Result<HashSet<RelPath>> {
    let mut wanted: Vec<_> = paths
        .iter_mut()
        .filter(|each| match each.source {
            ContentSource::OnDisk { .. } => true,
            ContentSource::Edited { bytes, .. } => each.is_complete && bytes.contains_str("\r\n"),
            ContentSource::Entry | ContentSource::Stored { .. } => false,
        })
        .collect();
    let mut with_other_endings = HashSet::new();
    if wanted.is_empty() {
        return Ok(with_other_endings);
    }
    let oids = writer.store_files(&wanted.iter().map(|each| each.path).collect::<Vec<_>>())?;
    let mut objects = writer.objects()?;
    for (each, oid) in wanted.iter_mut().zip(oids) {
        let (Some(oid), Some(before)) = (oid, &each.before) else {
            return Err(changed_meanwhile(each.path));
        };
        if let ContentSource::OnDisk { mode } = each.source {
            each.entry = Some(TreeEntry { mode, oid });
        } else if objects.size(&oid)? < before.bytes.len() as u64 {
            with_other_endings.insert(each.path.clone());
        }
    }
    Ok(with_other_endings)
}

fn store_new_contents(
    writer: &Writer,
    paths: &mut [SettledPath],
    with_other_endings: &HashSet<RelPath>,
) -> Result<()> {
    let mut contents = Vec::new();
    let mut waiting: Vec<(&mut Option<TreeEntry>, Mode)> = Vec::new();
    for each in paths {
        let (bytes, mode) = match each.source {
            ContentSource::Edited { .. } if !each.is_complete => continue,
            ContentSource::Edited { bytes, mode } if with_other_endings.contains(each.path) => {
                (bytes.replace("\r\n", "\n"), mode)
            }
            ContentSource::Edited { bytes, mode } | ContentSource::Stored { bytes, mode } => {
                (bytes.to_vec(), mode)
            }
            ContentSource::Entry | ContentSource::OnDisk { .. } => continue,
        };
        contents.push(bytes);
        waiting.push((&mut each.entry, mode));
    }
    let oids: Vec<Oid> =
        writer.store_blobs(&contents.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    for ((entry, mode), oid) in waiting.into_iter().zip(oids) {
        *entry = Some(TreeEntry { mode, oid });
    }
    Ok(())
}

/// What is to be on disk at each path.
fn files_afterwards(writer: &Writer, paths: &[SettledPath]) -> Result<Vec<Option<RawFile>>> {
    let from_git = paths.iter().filter(|each| {
        matches!(
            each.source,
            ContentSource::Entry | ContentSource::Stored { .. }
        )
    });
    let wanted: Vec<_> = from_git
        .map(|each| Checkout {
            path: each.path,
            entry: each.entry.as_ref(),
            replaces: each.before.as_ref(),
        })
        .collect();
    let mut checked_out = checkouts(writer, &wanted, Attributes::OnDisk)?.into_iter();
    let after = |each: &SettledPath| match each.source {
        ContentSource::Entry | ContentSource::Stored { .. } => checked_out.next().flatten(),
        ContentSource::Edited { bytes, mode } => {
            let kind = with_mode(each.before.as_ref()?.kind, mode);
            Some(RawFile {
                kind,
                bytes: bytes.to_vec(),
            })
        }
        ContentSource::OnDisk { .. } => each.before.clone(),
    };
    Ok(paths.iter().map(after).collect())
}
