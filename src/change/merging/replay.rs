//! Merges one change after another in memory, settling conflicts by the caller's resolutions and gathering the rest.

use std::collections::{BTreeSet, VecDeque};

use super::ahead::MergesAhead;
use super::blocked::BlockedFiles;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::errors::not_writable;
use crate::change::list::conflicts::{self, ConflictedFile, MergeFacts};
use crate::change::list::stopped::ConflictSet;
use crate::change::plan::resolution::{ConflictRef, Resolution, Resolutions, Resolved, settle};
use crate::git::{
    CommitObject, Comparison, Drivers, MergedTree, Mode, Oid, Sandbox, Swap, TreeEntry, Writer,
    holds_attributes,
};
use crate::patch::{Change, Merge};

/// What is being brought in.
#[derive(Clone, Copy)]
enum Incoming<'a> {
    /// A commit, by its name in replies.
    Commit(&'a str),
    /// Uncommitted work, which has no other copy. No merge driver sees it, and no resolution by path applies to it,
    /// since either could throw away lines that the caller has not been shown.
    Uncommitted(&'a str),
}

/// One merge of committed changes that was made.
pub(crate) struct TreeMerge {
    pub trees: Merge<Oid>,
    pub result: Oid,
}

pub(crate) struct Replay<'a> {
    pub writer: Writer,
    pub sandbox: Sandbox,
    resolutions: Resolutions<'a>,
    /// Whether doubtful content goes through, such as a taken side that leaves its file unable to parse.
    pub(super) accept: bool,
    /// The uncommitted state of the index and the work tree, once it has been read.
    uncommitted: Option<UncommittedTrees>,
    /// Uncommitted edits of `.gitattributes` files that count for each merge.
    attribute_edits: Vec<Swap>,
    /// The conflicts that have no resolution, with the names of their two sides.
    pub unsettled: ConflictSet,
    blocked: BlockedFiles,
    ahead: MergesAhead,
    /// The paths whose conflicts a resolution settled.
    pub settled: BTreeSet<RelPath>,
    pub merges: Vec<TreeMerge>,
    pub warnings: Vec<Message>,
}

/// The index, and the tracked files as they are on disk.
#[derive(Clone)]
pub(super) struct UncommittedTrees {
    pub index: Oid,
    pub work_tree: Oid,
}

impl<'a> Replay<'a> {
    pub fn new(writer: Writer, resolutions: &'a [Resolution], accept: bool) -> Result<Self> {
        let mut unsettled = ConflictSet::default();
        unsettled.current.name = "the new commits".to_owned();
        unsettled.incoming.name = "the change that is replayed".to_owned();
        Ok(Self {
            sandbox: writer.sandbox()?,
            writer,
            resolutions: Resolutions::new(resolutions)?,
            accept,
            uncommitted: None,
            attribute_edits: Vec::new(),
            unsettled,
            blocked: BlockedFiles::default(),
            ahead: MergesAhead::default(),
            settled: BTreeSet::new(),
            merges: Vec::new(),
            warnings: Vec::new(),
        })
    }

    pub fn is_settled(&self) -> bool {
        self.unsettled.files.is_empty()
    }

    /// Adds their warnings, and fails for one that met no conflict. Call it once all is merged and settled.
    pub fn conclude_resolutions(&mut self) -> Result<()> {
        self.warnings
            .extend(self.resolutions.warnings().into_iter().map(Message::from));
        let mut unused = self.resolutions.unused();
        // A side for the whole root is git's `-X`, which may be given just in case.
        unused.retain(|target| **target != ConflictRef::Path(RelPath::default()));
        if unused.is_empty() {
            return Ok(());
        }
        Err(ErrorKind::Stale.error(
            format!("No conflict has {}.", some_of(unused.iter())),
            "Call again without that resolution.",
        ))
    }

    pub fn commit(&mut self, oid: &Oid) -> Result<CommitObject> {
        self.sandbox.builder.objects.commit(oid)
    }

    /// The tree of a commit, or with `None` the empty tree.
    pub fn tree_of(&mut self, commit: Option<&Oid>) -> Result<Oid> {
        match commit {
            Some(commit) => Ok(self.commit(commit)?.tree),
            None => Ok(self.writer.empty_tree()),
        }
    }

    pub fn tree_with(&mut self, tree: &Oid, swaps: &[Swap]) -> Result<Oid> {
        let entries = swaps.iter().map(|swap| (&swap.path, swap.after.as_ref()));
        self.sandbox.builder.tree_with(tree, entries)
    }

    /// The files that `planned` swaps add to the index count as tracked.
    pub(super) fn uncommitted(&mut self, planned: &[Swap]) -> Result<UncommittedTrees> {
        let mut added = planned
            .iter()
            .filter(|swap| swap.before.is_none())
            .peekable();
        if let (Some(known), None) = (&self.uncommitted, added.peek()) {
            return Ok(known.clone());
        }
        let copy = self.writer.copy_of_index()?;
        let index = copy.write_tree();
        if index.is_err()
            && let Some(entry) = self.writer.unmerged()?.first()
        {
            return Err(not_writable(&entry.path, "has a merge conflict"));
        }
        let index = index?;
        copy.set(added.map(|swap| (swap.path.as_bytes().to_vec(), swap.after.as_ref())))?;
        copy.add_tracked_files()?;
        let on_disk = copy.write_tree()?;
        // Git leaves a submodule's folder at whatever commit it is at, and does not take that for an edit to carry.
        let mut submodules = self.writer.swaps(&Comparison::of_trees(&on_disk, &index))?;
        submodules.retain(|swap| {
            swap.after
                .as_ref()
                .is_some_and(|old| old.mode == Mode::Submodule)
        });
        let work_tree = self.tree_with(&on_disk, &submodules)?;
        Ok(self
            .uncommitted
            .insert(UncommittedTrees { index, work_tree })
            .clone())
    }

    /// Lets uncommitted edits of `.gitattributes` count, as they do in `git merge`, `cherry-pick` and `revert`. A rebase
    /// sets such edits aside first. `head` is the tree of HEAD.
    pub fn mind_edited_attributes(&mut self, head: &Oid) -> Result<()> {
        let work_tree = self.uncommitted(&[])?.work_tree;
        self.attribute_edits = self.writer.swaps(&Comparison::of_trees(head, &work_tree))?;
        self.attribute_edits
            .retain(|swap| holds_attributes(&swap.path));
        Ok(())
    }

    /// Tells which changes [`Self::apply`] is going to get, each on the result of the one before. It only saves time.
    pub fn expect(&mut self, changes: VecDeque<Change<Oid>>) {
        // Merges that are made ahead have the attributes of their own trees.
        if self.attribute_edits.is_empty() {
            self.ahead.expect(changes);
        }
    }

    /// The tree `current` with the changes from `base` to `incoming`, which are those of the commit called `name`.
    /// A file whose conflict is not settled stays as `current` has it.
    pub fn apply(&mut self, name: &str, trees: Merge<&Oid>) -> Result<Oid> {
        self.merge(Incoming::Commit(name), trees)
    }

    /// The same for the staged or the unstaged changes.
    pub(super) fn apply_uncommitted(&mut self, name: &str, trees: Merge<&Oid>) -> Result<Oid> {
        self.merge(Incoming::Uncommitted(name), trees)
    }

    fn merge(&mut self, incoming: Incoming, trees: Merge<&Oid>) -> Result<Oid> {
        if self.blocked.follow(&self.writer, change_of(trees))? {
            self.unsettled.pending += 1;
        }
        if let Some(result) = self.ahead.result(&mut self.sandbox, trees)? {
            // It has no conflict, but may have merged lines.
            if trees.trivial().is_none() {
                self.note_merge(incoming, trees, &result);
            }
            return Ok(result);
        }
        let drivers = match incoming {
            Incoming::Commit(_) => Drivers::All,
            Incoming::Uncommitted(_) => Drivers::None,
        };
        let checked_out = self.with_attribute_edits(trees.current)?;
        let merged = self.sandbox.merge_trees(trees, &checked_out, drivers)?;
        self.settle_tree(incoming, trees, merged)
    }

    /// The tree of `git merge`, which brings the commit `incoming` into `current`. `base` is their merge base.
    pub fn merge_commits(&mut self, name: &str, commits: Merge<&Oid>) -> Result<Oid> {
        let trees = commits.try_map(|commit| self.tree_of(Some(commit)))?;
        let checked_out = self.with_attribute_edits(&trees.current)?;
        let merged = self.sandbox.merge_commits(
            commits.current,
            commits.incoming,
            &checked_out,
            Drivers::All,
        )?;
        self.settle_tree(Incoming::Commit(name), trees.as_ref(), merged)
    }

    fn with_attribute_edits(&mut self, tree: &Oid) -> Result<Oid> {
        self.tree_with(tree, &self.attribute_edits.clone())
    }

    fn settle_tree(
        &mut self,
        incoming: Incoming,
        trees: Merge<&Oid>,
        merged: MergedTree,
    ) -> Result<Oid> {
        let (Incoming::Commit(name) | Incoming::Uncommitted(name)) = incoming;
        let all_trees = trees.map(Oid::clone);
        let mut files = Vec::new();
        if !merged.unmerged.is_empty() {
            let facts = MergeFacts {
                repo: &self.writer,
                scope: name.as_bytes(),
                trees: Some(&all_trees),
            };
            files = conflicts::of_tree(&facts, &merged.tree, merged.unmerged)?;
        }

        let mut entries = Vec::new();
        let mut open = Vec::new();
        let mut deferred = Vec::new();
        for mut file in files {
            let is_blocked = self.blocked.covers_file(&file);
            if !is_blocked && self.settle_file(incoming, &mut file, &mut entries)? {
                continue;
            }
            for member in &file.members {
                entries.push((member.path.clone(), member.stages.current.clone()));
            }
            file.commit = Some(name.to_owned());
            if is_blocked {
                deferred.push(file);
            } else {
                open.push(file);
            }
        }
        let unsettled: Vec<_> = open.iter().chain(&deferred).collect();
        self.blocked
            .add(&self.writer, &unsettled, change_of(trees))?;
        self.unsettled.files.extend(open);

        let entries = entries.iter().map(|(path, entry)| (path, entry.as_ref()));
        let result = self.sandbox.builder.tree_with(&merged.tree, entries)?;
        self.note_merge(incoming, trees, &result);
        Ok(result)
    }

    fn note_merge(&mut self, incoming: Incoming, trees: Merge<&Oid>, result: &Oid) {
        if matches!(incoming, Incoming::Commit(_)) {
            self.merges.push(TreeMerge {
                trees: trees.map(Oid::clone),
                result: result.clone(),
            });
        }
    }

    /// If the resolutions settle all of the file, adds what its paths become to `entries` and returns true.
    fn settle_file(
        &mut self,
        incoming: Incoming,
        file: &mut ConflictedFile,
        entries: &mut Vec<(RelPath, Option<TreeEntry>)>,
    ) -> Result<bool> {
        let by_path = matches!(incoming, Incoming::Commit(_));
        let chosen = self.resolutions.choose(file, by_path);
        let Some(settlement) = settle(file, &chosen)? else {
            return Ok(false);
        };
        if !settlement.is_complete {
            file.settled = settlement.settled;
            return Ok(false);
        }
        if let Some(warning) = settlement.check_syntax(file, self.accept)? {
            self.warnings.push(warning.into());
        }
        self.warnings.extend(settlement.doubling_warning(file));
        if !by_path && chosen.leaves_out_incoming_lines() {
            self.warnings.push(message!(
                "Uncommitted lines of {} give way to the resolution. Undoing this operation brings them back.",
                file.shown_path()
            ));
        }
        for (path, resolved) in settlement.changes {
            let entry = match resolved {
                Resolved::Entry(entry) => entry,
                Resolved::Blob { bytes, mode } => {
                    let oid = self.sandbox.builder.blob(&bytes)?;
                    Some(TreeEntry { mode, oid })
                }
                Resolved::AsItIs => {
                    return Err(Error::invalid(
                        "This merge is in memory, so the work tree has no version of it to take.",
                        message!("Take a side, or give `text`."),
                    ));
                }
            };
            self.settled.insert(path.clone());
            entries.push((path, entry));
        }
        Ok(true)
    }
}

/// What the incoming side changed.
fn change_of(trees: Merge<&Oid>) -> Change<&Oid> {
    Change {
        before: trees.base,
        after: trees.incoming,
    }
}
