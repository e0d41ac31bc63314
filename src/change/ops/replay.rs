//! Merges one change after another in memory, settling conflicts by a caller's resolutions and gathering the rest.

use std::collections::HashSet;

use super::outcome::Outcome;
use super::session::Attempt;
use super::stack::name;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::list::conflicts::{self, MergeFacts};
use crate::change::list::stopped::{ConflictSet, SideName};
use crate::change::plan::resolution::{Resolution, Resolutions, Resolved, settle};
use crate::git::{CommitObject, Comparison, Oid, TreeEntry, Writer};
use crate::patch::Merge;

/// Whose a new commit is, and what it says.
#[derive(Clone)]
pub(super) struct Rebuilt {
    /// The commit whose author and message it has.
    pub like: CommitObject,
    /// A message to use instead.
    pub message: Option<String>,
    /// The commits of the branch that it stands for.
    pub replaces: Vec<Oid>,
}

impl Rebuilt {
    pub fn of(commit: &CommitObject) -> Self {
        Self {
            like: commit.clone(),
            message: None,
            replaces: vec![commit.oid.clone()],
        }
    }

    pub fn subject(&self) -> String {
        let given = self
            .message
            .as_ref()
            .and_then(|message| message.trim().lines().next());
        given.map_or_else(|| self.like.subject(), str::to_owned)
    }

    /// A commit with its author and message. Only one that `is_kept` troubles the `commit-msg` hook.
    pub fn model(&self, writer: &Writer, is_kept: bool) -> Result<CommitObject> {
        let Some(message) = &self.message else {
            return Ok(self.like.clone());
        };
        let message = if is_kept {
            writer.checked_message(message)?
        } else {
            message.clone().into_bytes()
        };
        Ok(CommitObject {
            message,
            encoding: None,
            ..self.like.clone()
        })
    }
}

/// A commit to make by merging.
pub(super) struct Step {
    pub rebuilt: Rebuilt,
    /// The commits whose changes it has, each with the name that its conflicts go by.
    pub parts: Vec<(String, CommitObject)>,
}

impl Step {
    pub fn of(commit: &CommitObject) -> Self {
        Self {
            rebuilt: Rebuilt::of(commit),
            parts: vec![(name(commit), commit.clone())],
        }
    }
}

pub(super) struct Replay<'a> {
    pub writer: Writer,
    is_dry_run: bool,
    resolutions: Resolutions<'a>,
    /// The commits whose changes the new base has already.
    pub known: HashSet<Oid>,
    /// Old commits, each with the new one that a branch at it goes to; and those that have a new version.
    pub places: Vec<(Oid, Oid)>,
    pub rewritten: Vec<(Oid, Oid)>,
    left_out: Vec<String>,
    pub unsettled: ConflictSet,
    /// The paths of `unsettled`.
    blocked: HashSet<RelPath>,
}

/// What is being brought in, by name.
#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    Committed(&'a str),
    /// No resolution by path applies to it: that must not throw away work which the caller has not been shown.
    Uncommitted(&'a str),
}

impl<'a> Replay<'a> {
    pub fn new(attempt: &Attempt, given: &'a [Resolution]) -> Result<Self> {
        Ok(Self {
            writer: attempt.writer()?,
            is_dry_run: attempt.transaction.is_none(),
            resolutions: Resolutions::new(given)?,
            known: HashSet::new(),
            places: Vec::new(),
            rewritten: Vec::new(),
            left_out: Vec::new(),
            unsettled: ConflictSet {
                incoming: SideName {
                    name: "the change that is replayed".to_owned(),
                    ..SideName::default()
                },
                current: SideName {
                    name: "the new commits".to_owned(),
                    ..SideName::default()
                },
                ..ConflictSet::default()
            },
            blocked: HashSet::new(),
        })
    }

    /// Notes that `new` is the commit that was made for `rebuilt`.
    pub fn note(&mut self, rebuilt: &Rebuilt, new: &Oid) {
        let pairs = rebuilt
            .replaces
            .iter()
            .map(|old| (old.clone(), new.clone()));
        self.places.extend(pairs.clone());
        self.rewritten.extend(pairs);
    }

    /// Makes a commit for each step that has something to add, after `start`.
    pub fn commits(
        &mut self,
        start: Option<&Oid>,
        steps: Vec<Step>,
        signs: bool,
    ) -> Result<Vec<CommitObject>> {
        let (writer, total) = (self.writer.clone(), steps.len());
        let (mut objects, mut made) = (writer.objects()?, Vec::new());
        let mut tip = start.map(|start| objects.commit(start)).transpose()?;
        for (number, Step { rebuilt, parts }) in (1..).zip(steps) {
            writer
                .control()
                .report(&format!("Replaying commit {number} of {total}"));
            let before = tip
                .as_ref()
                .map_or_else(|| writer.empty_tree(), |tip| tip.tree.clone());
            let (mut tree, mut had_changes) = (before.clone(), false);
            for (label, part) in &parts {
                let parent = match part.parents.first() {
                    Some(parent) => objects.commit(parent)?,
                    None => writer.stand_in(&writer.empty_tree(), None)?,
                };
                had_changes |= part.tree != parent.tree;
                if !self.known.contains(&part.oid) {
                    tree = self.merge(Change::Committed(label), &parent, &tree, &part.tree)?;
                }
            }
            if let Some(tip) = tip.as_ref().filter(|_| tree == before && had_changes) {
                self.left_out.push(name(&rebuilt.like));
                self.places.extend(
                    rebuilt
                        .replaces
                        .into_iter()
                        .map(|old| (old, tip.oid.clone())),
                );
                continue;
            }
            let is_kept = !self.is_dry_run && self.is_settled();
            let parents = tip.into_iter().map(|tip| tip.oid).collect();
            let mut commit = CommitObject {
                tree,
                parents,
                ..rebuilt.model(&writer, is_kept)?
            };
            commit.oid = writer.commit_tree(&commit, signs && is_kept)?;
            self.note(&rebuilt, &commit.oid);
            made.push(commit.clone());
            tip = Some(commit);
        }
        Ok(made)
    }

    pub fn is_settled(&self) -> bool {
        self.unsettled.files.is_empty()
    }

    /// The tree `current` with the changes from `base` to `incoming`. A file that is not settled
    /// stays as `current` has it.
    pub fn merge(
        &mut self,
        change: Change,
        base: &CommitObject,
        current: &Oid,
        incoming: &Oid,
    ) -> Result<Oid> {
        let (Change::Committed(label) | Change::Uncommitted(label), writer) =
            (change, &self.writer.clone());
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
        let trees = Merge {
            base: base.tree.clone(),
            current: current.clone(),
            incoming: incoming.clone(),
        };
        let facts = MergeFacts {
            repo: writer,
            scope: label.as_bytes(),
            trees: Some(&trees),
        };
        let mut entries = Vec::new();
        for mut file in conflicts::of_tree(&facts, &tree, unmerged)? {
            let is_blocked = file
                .members
                .iter()
                .any(|member| self.blocked.contains(&member.path));
            let settlement = if is_blocked {
                None
            } else {
                settle(
                    &file,
                    &self
                        .resolutions
                        .choose(&file, matches!(change, Change::Committed(_))),
                )?
            };
            match settlement {
                Some(settlement) if settlement.is_complete => {
                    for (path, resolved) in settlement.changes {
                        entries.push((path, self.entry(resolved)?));
                    }
                }
                partial => {
                    entries.extend(
                        file.members
                            .iter()
                            .map(|member| (member.path.clone(), member.stages.current.clone())),
                    );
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

    fn entry(&self, resolved: Resolved) -> Result<Option<TreeEntry>> {
        let (bytes, mode) = match resolved {
            Resolved::Entry(entry) => return Ok(entry),
            Resolved::Blob { bytes, mode } => (bytes, mode),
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

    /// False, with the conflicts in `outcome`, unless all is settled. Then a resolution that met none is a mistake.
    pub fn finish(self, outcome: &mut Outcome) -> Result<bool> {
        if !self.is_settled() {
            *outcome = Outcome {
                conflicts: self.unsettled,
                ..Outcome::default()
            };
            return Ok(false);
        }
        let unused = self.resolutions.unused();
        if !unused.is_empty() {
            return Err(ErrorKind::Stale.error(
                format!("No conflict has {}.", some_of(unused.iter())),
                "Call again without that resolution.",
            ));
        }
        if !self.left_out.is_empty() {
            outcome.notes.push(format!(
                "Left out, with nothing to add: {}.",
                some_of(self.left_out.iter())
            ));
        }
        Ok(true)
    }
}
