//! Reads both versions of the files in a diff, any number of them through one git process.

use super::deny::ChangeRules;
use super::workspace::Workspace;
use crate::base::error::Result;
use crate::git::{Comparison, Objects, Oid, Repo};
use crate::patch::{Change, FileDiff};

/// A call reads no more than this of all files together.
const MAX_TOTAL_BYTES: usize = 32 << 20;

pub(crate) struct ChangedFileReader<'a> {
    workspace: &'a Workspace,
    rules: ChangeRules<'a>,
    objects: Objects,
    /// Whether the new versions are on disk, and not among git's objects.
    ends_in_work_tree: bool,
    bytes_left: usize,
}

impl<'a> ChangedFileReader<'a> {
    pub fn new(
        workspace: &'a Workspace,
        repo: &Repo,
        comparison: &Comparison,
        ends_in_work_tree: bool,
    ) -> Result<Self> {
        Ok(Self {
            workspace,
            rules: workspace.root().rules_for_change(repo, comparison),
            objects: repo.objects()?,
            ends_in_work_tree,
            bytes_left: MAX_TOTAL_BYTES,
        })
    }

    /// The same process for another pass over the files, with a total of its own.
    pub fn renewed(self, ends_in_work_tree: bool) -> Self {
        Self {
            ends_in_work_tree,
            bytes_left: MAX_TOTAL_BYTES,
            ..self
        }
    }

    /// The bytes of a regular file before and after. A version in which it does not exist is empty. `None` if it is
    /// denied under either name, if a version is over `max_bytes`, or once the call has read its total.
    pub fn read(&mut self, file: &FileDiff, max_bytes: usize) -> Result<Option<Change<Vec<u8>>>> {
        let root = self.workspace.root();
        if self.rules.hides_content(&file.path) || self.rules.hides_content(&file.old_path) {
            return Ok(None);
        }
        let max_bytes = max_bytes.min(self.bytes_left);
        let [old_blob, new_blob] = file.blobs();
        let Some(before) = self.blob(old_blob, max_bytes)? else {
            return Ok(None);
        };
        let after = if self.ends_in_work_tree && !file.is_deleted() {
            root.read_bytes(&file.path, max_bytes)
        } else {
            self.blob(new_blob, max_bytes)?
        };
        let bytes_read = before.len() + after.as_ref().map_or(0, Vec::len);
        self.bytes_left = self.bytes_left.saturating_sub(bytes_read);
        Ok(after.map(|after| Change { before, after }))
    }

    fn blob(&mut self, oid: Option<&Oid>, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let Some(oid) = oid else {
            return Ok(Some(Vec::new()));
        };
        if self.objects.size(oid)? > max_bytes as u64 {
            return Ok(None);
        }
        self.objects.read(oid).map(Some)
    }
}
