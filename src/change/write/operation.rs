//! One write as data: its steps, and what the journal says about it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::step::{EntrySwap, OperationStep, StepVariant};
use crate::base::conversation::ConversationId;
use crate::change::plan::timeline::Timeline;
use crate::git::{Oid, Swap};
use crate::patch::{Moment, Time};

#[derive(Clone, Default)]
pub(crate) struct Operation {
    pub info: OperationInfo,
    /// In any order. `apply.rs` decides which kind goes first.
    pub steps: Vec<OperationStep>,
    /// For a loss, the files that are as git checks them out, or absent, both before and after. A rebase or an `rm -r`
    /// may change thousands, so their bytes are not stored. An undo turns them into steps.
    pub clean_files: Vec<Swap>,
    /// For a change of the index alone, the commit that it was staged against: HEAD, or the empty tree.
    pub staged_against: Option<Oid>,
    /// Set while a git command is running whose result cannot be known in advance.
    pub open_end: Option<OpenEnd>,
    /// For each branch, the oldest of the commits that the operation put on it and that no remote had then. Once one of
    /// these is pushed, an undo would rewrite published history. `None` where that was not recorded.
    pub unpushed: Option<Vec<Oid>>,
    /// A git pack of the objects that only the state before reaches, since `git gc` may prune them.
    pub pack: Vec<u8>,
    /// Objects to leave out of the pack: HEAD reaches them, and must still do so for an undo to go ahead.
    pub reachable: HashSet<Oid>,
}

/// What can be read of an operation without loading its steps.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct OperationInfo {
    pub summary: String,
    /// Seconds since 1970. The transaction sets it.
    pub time: u64,
    /// Set if this operation undoes or redoes another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<UndoLink>,
    /// The conversation that made it, if one is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationId>,
    /// The commits that it replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub successors: Vec<Successor>,
    /// The packs of the checkpoints that it replaced, deleted or took.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checkpoint_packs: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct UndoLink {
    /// The first operation of the chain of undos and redos.
    pub origin: u64,
    /// Whether this puts the origin's changes back, rather than taking them away.
    pub redoes: bool,
}

/// A commit that a rewrite replaced, and the commit that took its place.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Successor {
    pub old: Oid,
    pub new: Oid,
}

/// Which of an operation's states afterwards are not known yet. After a kill, recovery reads them from the repository.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OpenEnd {
    /// The branch's: `git commit` is moving it.
    Commits(Committing),
    /// The files': a command such as `git merge --abort` is overwriting them.
    Files,
}

/// A series of commits that is being made.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Committing {
    /// Begins the reflog entry of each commit.
    pub marker: String,
    pub count: usize,
    /// Whether further steps depend on the commits, and so are not journalled yet. Recovery cannot finish such a series.
    #[serde(default)]
    pub lacks_steps: bool,
}

impl OperationInfo {
    /// Which change the operation `number` is about, and whether it puts that change in place.
    pub fn effect(&self, number: u64) -> UndoLink {
        self.undo.unwrap_or(UndoLink {
            origin: number,
            redoes: true,
        })
    }

    /// The description of an operation that takes back this one, whose number is `number`.
    pub fn of_undoing(&self, number: u64) -> Self {
        let UndoLink { origin, redoes } = self.effect(number);
        // The summary of an undo is "undo 3: stage a.rs", and that of its own undo "redo 3: stage a.rs".
        let what = match self.summary.split_once(": ") {
            Some((_, what)) if self.undo.is_some() => what,
            _ => &self.summary,
        };
        let verb = if redoes { "undo" } else { "redo" };
        Self {
            summary: format!("{verb} {origin}: {what}"),
            undo: Some(UndoLink {
                origin,
                redoes: !redoes,
            }),
            ..Self::default()
        }
    }
}

impl Operation {
    pub fn new(summary: String) -> Self {
        Self {
            info: OperationInfo {
                summary,
                ..OperationInfo::default()
            },
            ..Self::default()
        }
    }

    /// The operation that makes the index what the timeline's files are at the time `index`.
    pub fn of_index(timeline: &Timeline, index: Time, summary: String) -> Self {
        let files = timeline.tracks.iter().flat_map(|track| &track.steps);
        let intents: HashSet<_> = files
            .filter(|file| file.change.intent_to_add)
            .map(|file| &file.change.path)
            .collect();
        let mut operation = Self::new(summary);
        for swap in timeline.swaps(timeline.old_index, Moment::Time(index)) {
            operation.add(EntrySwap {
                is_intent_to_add: intents.contains(&swap.path),
                is_sparse: false,
                swap,
            });
        }
        operation
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.clean_files.is_empty()
    }

    pub fn add(&mut self, step: impl Into<OperationStep>) {
        self.steps.push(step.into());
    }

    pub fn add_all(&mut self, steps: impl IntoIterator<Item = impl Into<OperationStep>>) {
        self.steps.extend(steps.into_iter().map(Into::into));
    }

    /// The steps of one kind, as in `operation.all::<FileSwap>()`.
    pub fn all<K: StepVariant>(&self) -> impl Iterator<Item = &K> {
        self.steps.iter().filter_map(K::of)
    }

    pub fn all_mut<K: StepVariant>(&mut self) -> impl Iterator<Item = &mut K> {
        self.steps.iter_mut().filter_map(K::of_mut)
    }

    pub fn has<K: StepVariant>(&self) -> bool {
        self.all::<K>().next().is_some()
    }

    /// Removes the steps of one kind that `keep` refuses. Steps of other kinds stay.
    pub fn retain<K: StepVariant>(&mut self, mut keep: impl FnMut(&K) -> bool) {
        self.steps.retain(|step| K::of(step).is_none_or(&mut keep));
    }

    pub fn index_swaps(&self) -> Vec<Swap> {
        let entries = self.all::<EntrySwap>();
        entries.map(|entry| entry.swap.clone()).collect()
    }

    /// Replaces the swaps of index entries. A path that had one before stays intent-to-add or sparse, if it was.
    pub fn set_index_swaps(&mut self, swaps: Vec<Swap>) {
        let mut intents = HashSet::new();
        let mut sparse = HashSet::new();
        for entry in self.all::<EntrySwap>() {
            if entry.is_intent_to_add {
                intents.insert(entry.swap.path.clone());
            }
            if entry.is_sparse {
                sparse.insert(entry.swap.path.clone());
            }
        }
        self.retain(|_: &EntrySwap| false);
        for swap in swaps {
            self.add(EntrySwap {
                is_intent_to_add: intents.contains(&swap.path),
                is_sparse: sparse.contains(&swap.path),
                swap,
            });
        }
    }

    /// The operation that leads from the state after to the state before. Its steps keep their positions.
    pub fn reversed(mut self) -> Self {
        self.reachable.clear();
        self.unpushed = None;
        for step in &mut self.steps {
            step.reverse();
        }
        for swap in &mut self.clean_files {
            std::mem::swap(&mut swap.before, &mut swap.after);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undos_and_redos_all_name_the_first_operation() {
        let stage = Operation::new("commit \"fix: typo\"".to_owned()).info;
        let undo = stage.of_undoing(3);
        let redo = undo.of_undoing(7);
        assert_eq!(undo.summary, "undo 3: commit \"fix: typo\"");
        assert_eq!(redo.summary, "redo 3: commit \"fix: typo\"");
        assert_eq!(redo.effect(8), stage.effect(3));
        assert_eq!(redo.of_undoing(8).undo, undo.undo);
    }
}
