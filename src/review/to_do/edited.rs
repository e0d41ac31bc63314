//! Reads the files of code that a change edits.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Mode, Repo};
use crate::outline::{Language, Outline};
use crate::patch::{Change, Diff, FileDiff, Hunk, Text};
use crate::source::{ChangedFileReader, Workspace, decode};

const MAX_FILE_BYTES: usize = 1 << 20;
/// Of a larger change, the rest is not looked at.
const MAX_FILES: usize = 1000;

/// A file of code before and after a change.
pub(super) struct EditedFile {
    pub paths: Change<RelPath>,
    /// With LF for each line end. A version in which the file does not exist is empty.
    pub texts: Change<String>,
    /// The runs of lines that differ, indexed from 0.
    pub hunks: Vec<Hunk>,
}

impl EditedFile {
    fn new(header: FileDiff, contents: &Change<Vec<u8>>) -> Option<Self> {
        let texts = Change {
            before: decode(&contents.before)?.replace("\r\n", "\n"),
            after: decode(&contents.after)?.replace("\r\n", "\n"),
        };
        let lines = texts.as_ref().map(|text| Arc::new(Text::new(text.clone())));
        Some(Self {
            paths: Change {
                before: header.old_path,
                after: header.path,
            },
            hunks: Diff::compute(lines.before, lines.after).hunks,
            texts,
        })
    }

    pub fn language(&self) -> Option<Language> {
        let text = if self.texts.after.is_empty() {
            &self.texts.before
        } else {
            &self.texts.after
        };
        Language::detect(self.paths.after.as_bytes(), text.as_bytes())
    }

    pub fn outlines(&self, workspace: &Workspace) -> Option<Change<Arc<Outline>>> {
        let outline = |path, text: &str| {
            if text.is_empty() {
                return Some(Arc::default());
            }
            workspace.outlines().of_bytes(path, text.as_bytes())
        };
        Some(Change {
            before: outline(&self.paths.before, &self.texts.before)?,
            after: outline(&self.paths.after, &self.texts.after)?,
        })
    }

    /// The hunks that add to these lines of the new version, or remove from between them.
    pub fn hunks_in(&self, lines: RangeInclusive<usize>) -> &[Hunk] {
        let first = self
            .hunks
            .partition_point(|hunk| hunk.new.end < *lines.start());
        let past = self
            .hunks
            .partition_point(|hunk| hunk.new.start < *lines.end());
        &self.hunks[first..past.max(first)]
    }
}

/// Gathers edited files.
pub(super) struct EditReader<'a> {
    workspace: &'a Workspace,
    repo: &'a Repo,
    /// Whether the new versions are those on disk, whatever a comparison ends at.
    from_work_tree: bool,
    pub files: Vec<EditedFile>,
    /// How many more were passed over, for their size or their number.
    pub passed_over: usize,
}

impl<'a> EditReader<'a> {
    pub fn new(workspace: &'a Workspace, repo: &'a Repo, from_work_tree: bool) -> Self {
        Self {
            workspace,
            repo,
            from_work_tree,
            files: Vec::new(),
            passed_over: 0,
        }
    }

    /// Adds those of `wanted` that differ in `comparison`. They lie within `paths`.
    pub fn read(
        &mut self,
        comparison: &Comparison,
        paths: &[RelPath],
        wanted: &HashSet<&RelPath>,
    ) -> Result<()> {
        let mut headers = Vec::new();
        self.repo.deltas(comparison, paths, true, |mut file| {
            let is_text = file.edits.take().is_some() && !file.unmerged;
            let is_regular = file.modes().into_iter().flatten().all(Mode::is_regular);
            if is_text && is_regular && wanted.contains(&file.path) {
                headers.push(file);
            }
            true
        })?;
        self.passed_over += headers.len().saturating_sub(MAX_FILES);
        let mut reader =
            ChangedFileReader::new(self.workspace, self.repo, comparison, self.from_work_tree)?;
        for header in headers.into_iter().take(MAX_FILES) {
            self.workspace.control.check()?;
            match reader.read(&header, MAX_FILE_BYTES)? {
                Some(contents) => self.files.extend(EditedFile::new(header, &contents)),
                None => self.passed_over += 1,
            }
        }
        Ok(())
    }
}
