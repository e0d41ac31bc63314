//! Merges one change after another in memory, settling conflicts by a caller's resolutions and gathering the rest.

use std::collections::HashSet;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::list::conflicts::{self, ConflictedFile, MergeFacts, MergedFiles};
use crate::change::plan::resolution::{Resolution, Resolutions, Resolved, settle, unmarked};
use crate::git::{CommitObject, Comparison, Mode, Objects, Oid, TreeEntry, TreeReader, Writer};
use crate::patch::MergeSide;

#[derive(Default)]
pub(crate) struct Unsettled {
    pub files: Vec<ConflictedFile>,
    /// How many later changes are to those files, and so cannot be tried yet.
    pub pending: usize,
}

pub(super) struct Replay<'a> {
    writer: &'a Writer,
    resolutions: Resolutions<'a>,
    unsettled: Unsettled,
    /// The paths of `unsettled`.
    blocked: HashSet<RelPath>,
    /// Whether a resolution by path applies. It must not throw away uncommitted work that the caller has not been shown.
    pub takes_paths: bool,
}

impl MergedFiles for TreeReader {
    fn read(&mut self, objects: &mut Objects, path: &RelPath) -> Result<Option<Vec<u8>>> {
        self.entry(path)?
            .map(|entry| objects.read(&entry.oid))
            .transpose()
    }

    fn has_folder(&mut self, path: &RelPath) -> Result<bool> {
        Ok(self
            .entry(path)?
            .is_some_and(|entry| entry.mode == Mode::Tree))
    }

    fn may_be_edited(&mut self, _: &RelPath, _: bool) -> Result<bool> {
        Ok(false)
    }
}

impl<'a> Replay<'a> {
    pub fn new(writer: &'a Writer, given: &'a [Resolution]) -> Result<Self> {
        Ok(Self {
            writer,
            resolutions: Resolutions::new(given)?,
            unsettled: Unsettled::default(),
            blocked: HashSet::new(),
            takes_paths: true,
        })
    }

    pub fn is_settled(&self) -> bool {
        self.unsettled.files.is_empty()
    }

    /// The tree `current` with the changes from `base` to `incoming`, which `label` names. A file that is not settled
    /// stays as `current` has it.
    pub fn merge(
        &mut self,
        label: &str,
        base: &CommitObject,
        current: &Oid,
        incoming: &Oid,
    ) -> Result<Oid> {
        let writer = self.writer;
        if base.tree == *incoming || base.tree == *current {
            return Ok(if base.tree == *incoming {
                current
            } else {
                incoming
            }
            .clone());
        }
        if !self.is_settled() {
            let changed = writer.differing(&Comparison::Trees {
                old: base.tree.clone(),
                new: incoming.clone(),
            })?;
            self.unsettled.pending += usize::from(
                changed
                    .into_iter()
                    .any(|(path, _)| self.blocked.contains(&RelPath::new(path))),
            );
        }
        let (tree, unmerged) = writer.merge_with_markers(base, current, incoming)?;
        if unmerged.is_empty() {
            return Ok(tree);
        }
        let trees = [base.tree.clone(), current.clone(), incoming.clone()];
        let facts = MergeFacts {
            repo: writer,
            scope: label.as_bytes(),
            trees: Some(&trees),
        };
        let mut entries = Vec::new();
        for mut file in conflicts::read(
            &facts,
            &mut writer.objects()?,
            &mut writer.bare_tree(&tree)?,
            unmerged,
        )? {
            let is_blocked = file
                .members
                .iter()
                .any(|member| self.blocked.contains(&member.path));
            let settlement = if is_blocked {
                None
            } else {
                settle(&file, &self.resolutions.choose(&file, self.takes_paths))?
            };
            match settlement {
                Some(settlement) if settlement.is_complete => {
                    for (path, resolved) in settlement.changes {
                        entries.push((path, self.entry(&file, resolved)?));
                    }
                }
                partial => {
                    entries.extend(file.members.iter().map(|member| {
                        (
                            member.path.clone(),
                            member.stages[MergeSide::Current as usize].clone(),
                        )
                    }));
                    self.blocked
                        .extend(file.members.iter().map(|member| member.path.clone()));
                    (file.commit, file.settled) = (
                        Some(label.to_owned()),
                        partial.map(|partial| partial.settled).unwrap_or_default(),
                    );
                    self.unsettled.files.extend((!is_blocked).then_some(file));
                }
            }
        }
        let index = writer.empty_index()?;
        index.reset(&tree)?;
        index.set(
            entries
                .iter()
                .map(|(path, entry)| (writer.git_path(path), entry.as_ref())),
        )?;
        index.write_tree()
    }

    fn entry(&self, file: &ConflictedFile, resolved: Resolved) -> Result<Option<TreeEntry>> {
        let (bytes, mode) = match resolved {
            Resolved::Entry(entry) => return Ok(entry),
            Resolved::Text(bytes, side) => (bytes, file.mode_for(side)),
            Resolved::Unmarked(entry, side) => (
                unmarked(self.writer.objects()?.read(&entry.oid)?, side),
                entry.mode,
            ),
            Resolved::AsItIs => {
                return Err(Error::invalid(
                    "This rebase is in memory, so there is no `worktree` to take.",
                    "Take a side, or give `text`.",
                ));
            }
        };
        Ok(self
            .writer
            .store_blobs(&[&bytes])?
            .pop()
            .map(|oid| TreeEntry { mode, oid }))
    }

    /// Once all is settled, a resolution that met no conflict is a mistake.
    pub fn finish(self) -> Result<Unsettled> {
        let unused = self.resolutions.unused();
        if self.is_settled() && !unused.is_empty() {
            return Err(ErrorKind::Stale.error(
                format!("No conflict has {}.", some_of(unused.iter())),
                "Call again without that resolution.",
            ));
        }
        Ok(self.unsettled)
    }
}
