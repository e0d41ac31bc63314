//! Refuses a carry that would lose lines to a clean or a smudge filter.
//!
//! Uncommitted work is merged as its clean filter leaves it, and the result is written through a smudge filter. Its lines
//! come back only if the clean filter takes none out, as one does with a notebook's outputs, and if the two filters belong
//! together. They may not, where the merge changes `.gitattributes` or renames the file. The attribute `ident` counts as a
//! filter, since it takes out whatever stands between `$Id:` and `$`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{NoExpand, Regex};

use super::files::FileUpdate;
use super::replay::Replay;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::changed_meanwhile;
use crate::change::list::conflicts::LFS_POINTER;
use crate::git::{Attributes, Oid, TreeEntry};
use crate::source::Root;

pub(super) struct FilterCheck<'a> {
    pub root: &'a Root,
    pub updates: &'a [FileUpdate],
    /// The tracked files as they are to be on disk, and so the attributes that edited files get.
    pub new_work_tree: &'a Oid,
    /// For each path that has uncommitted work, the entry which that builds on.
    pub committed: &'a HashMap<RelPath, Option<TreeEntry>>,
}

/// A file that is on disk now, and has an update.
struct Present<'a> {
    update: &'a FileUpdate,
    entry: &'a TreeEntry,
}

impl FilterCheck<'_> {
    pub fn run(&self, replay: &mut Replay) -> Result<()> {
        let mut edited = Vec::new();
        let mut unedited = Vec::new();
        for update in self.updates {
            match update.regular_before() {
                Some(entry) if update.is_edited => edited.push(Present { update, entry }),
                Some(entry) => unedited.push(Present { update, entry }),
                None => {}
            }
        }
        self.check_edited(replay, edited)?;
        if !replay.accept {
            self.check_unedited(replay, unedited)?;
        }
        Ok(())
    }

    fn check_edited(&self, replay: &mut Replay, files: Vec<Present>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let writer = replay.writer.clone();
        let new_tree = self.new_work_tree;
        let new_paths: Vec<_> = files
            .iter()
            .map(|file| file.update.new_path.clone())
            .collect();
        let has_filter = writer.are_filtered(&paths_of(&files), Attributes::OnDisk)?;
        let gets_filter =
            writer.are_filtered(&new_paths, Attributes::Of(new_tree, &mut replay.sandbox))?;
        let mut filtered = Vec::new();
        for (index, file) in files.iter().enumerate() {
            if has_filter[index] || gets_filter[index] {
                filtered.push(file);
            }
        }

        let here: Vec<_> = filtered
            .iter()
            .map(|file| (&file.update.path, file.entry))
            .collect();
        let there: Vec<_> = filtered
            .iter()
            .map(|file| (&file.update.new_path, file.entry))
            .collect();
        let as_now = writer.check_out(&here, Attributes::OnDisk)?;
        let anew = writer.check_out(&there, Attributes::Of(new_tree, &mut replay.sandbox))?;
        for ((file, as_now), anew) in filtered.into_iter().zip(as_now).zip(anew) {
            let path = &file.update.path;
            let is_converted_alike = as_now.bytes == anew.bytes;
            // Such a file is not written at all.
            if is_converted_alike && file.update.keeps_its_edits() {
                continue;
            }
            let on_disk = self.on_disk(path)?;
            let mut lost = lines_missing(on_disk.lines(), &anew.bytes);
            // What becomes of the committed lines is the business of whoever changed the filter.
            if !lost.is_empty()
                && let Some(Some(committed)) = self.committed.get(path)
                && committed.mode.is_regular()
            {
                for committed in writer.check_out(&[(path, committed)], Attributes::OnDisk)? {
                    lost = lines_missing(lost, &committed.bytes);
                }
            }
            if lost.is_empty() {
                continue;
            }
            let message = if is_converted_alike {
                format!(
                    "{path} has uncommitted lines that its clean filter takes out, so a merge would lose them."
                )
            } else {
                format!(
                    "The filter of {path} would change, and its uncommitted lines would not come through that."
                )
            };
            return Err(ErrorKind::Conflict.error(
                message,
                "Nothing was changed. Commit that file first, or copy it elsewhere and discard its changes.",
            ));
        }
        Ok(())
    }

    /// These look unchanged to git, which would overwrite them.
    fn check_unedited(&self, replay: &mut Replay, files: Vec<Present>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let has_filter = replay
            .writer
            .are_filtered(&paths_of(&files), Attributes::OnDisk)?;
        let objects = &mut replay.sandbox.builder.objects;
        let mut filtered = Vec::new();
        for (file, has_filter) in files.iter().zip(has_filter) {
            // Git LFS loses nothing, and to check a file out it may have to download it.
            if has_filter && !objects.read(&file.entry.oid)?.starts_with(LFS_POINTER) {
                filtered.push((&file.update.path, file.entry));
            }
        }
        let as_now = replay.writer.check_out(&filtered, Attributes::OnDisk)?;
        for ((path, entry), as_now) in filtered.into_iter().zip(as_now) {
            let on_disk = self.on_disk(path)?;
            let lost = lines_missing(on_disk.lines(), &as_now.bytes);
            // A file that was checked out before it had a filter still has the stored lines.
            if !lost.is_empty() && !lines_missing(lost, &objects.read(&entry.oid)?).is_empty() {
                let error = ErrorKind::Conflict.error(
                    format!("{path} has lines that its clean filter takes out, and it would be written anew without them."),
                    "Nothing was changed. Copy that file elsewhere if they matter. Then",
                );
                return Err(error.lifted_by("accept"));
            }
        }
        Ok(())
    }

    fn on_disk(&self, path: &RelPath) -> Result<Vec<u8>> {
        let file = self
            .root
            .raw(path)?
            .ok_or_else(|| changed_meanwhile(path))?;
        Ok(file.bytes)
    }
}

fn paths_of(files: &[Present]) -> Vec<RelPath> {
    files.iter().map(|file| file.update.path.clone()).collect()
}

/// Those of `lines` that `text` lacks. Line endings play no part, nor does the blob ID that `ident` writes into a line.
fn lines_missing<'a>(lines: impl IntoIterator<Item = &'a [u8]>, text: &[u8]) -> Vec<&'a [u8]> {
    let present: HashSet<_> = text.lines().map(without_blob_ids).collect();
    let lines = lines.into_iter();
    lines
        .filter(|line| !present.contains(&*without_blob_ids(line)))
        .collect()
}

fn without_blob_ids(line: &[u8]) -> Cow<'_, [u8]> {
    static EXPANDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$Id: [0-9a-f]{40}([0-9a-f]{24})? \$").expect("the pattern is valid")
    });
    EXPANDED.replace_all(line, NoExpand(b"$Id$"))
}
