//! Whose each uncommitted line is.
//!
//! Where the caller's steps are recorded, the log tells. Otherwise a checkpoint does, less well: all that has changed
//! since counts as the caller's. Either way each file gets a list of versions, which are replayed line by line.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::by_time::by_time_note;
use super::lines::{FileLines, Hand, NOBODY};
use super::log::{Author, Import};
use super::made_at_once::{self, AttributedWrite};
use super::recorder::{Recorder, is_recorded};
use super::versions::{
    self, FileHistory, FileVersion, Histories, Kept, PastFile, Restart, VersionReader,
};
use super::whole_files::{WholeChange, whole_changes};
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::git::{Comparison, Oid, Overlay, TreeEntry};
use crate::patch::{Diff, Hunk};
use crate::source::Workspace;
use crate::source::checkpoint::{Checkpoint, START, Since};
use crate::source::contents::ContentStore;
use crate::source::snapshot::{SnapshotTrees, TreeRules};

pub(crate) struct Authorship {
    /// The conversation that asks.
    pub asker: ConversationId,
    /// Whether it rests on recorded steps, and not on time alone.
    pub is_by_steps: bool,
    /// The checkpoint that `since` names. With steps, there need be none.
    pub checkpoint: Option<Checkpoint>,
    /// The index and the work tree as they are now, and the repository that has those trees.
    pub now: SnapshotTrees,
    pub overlay: Overlay,
    /// The files that may be the only copy of something that was never recorded.
    pub arrivals: BTreeSet<RelPath>,
    /// Those of them that may be a denied file under a new name. `since` neither shows nor selects them.
    pub withheld: BTreeSet<RelPath>,
    /// What a reply says if it rests on time alone.
    pub(super) by_time_note: Option<&'static str>,
    pub(super) head: Option<Oid>,
    pub(super) unseen_writes: Vec<AttributedWrite>,
    pub(super) reader: VersionReader,
    pub(super) histories: Histories,
    pub(super) whole: HashMap<RelPath, WholeChange>,
    /// The files that have been replayed by lines. `None` for one that cannot be.
    pub(super) lines: BTreeMap<RelPath, Option<FileLines>>,
    /// The author of each [`Hand`].
    pub(super) authors: Vec<Author>,
}

/// Whose one patch is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Share {
    pub author: Author,
    /// Whether it is the asker's, and cannot be had without part of another hand's work.
    pub is_entangled: bool,
}

impl Authorship {
    /// By the recorded steps. With none, every line is nobody's.
    pub fn read(workspace: &Workspace) -> Result<Self> {
        Self::by_steps(workspace, None)
    }

    /// By what a caller's `since` means.
    pub fn since(workspace: &Workspace, given: &str) -> Result<Self> {
        if Since::is_start(given) && is_recorded(workspace) {
            return Self::by_steps(workspace, Checkpoint::find(workspace, START)?);
        }
        match Since::find(workspace, given)? {
            Since::Checkpoint(checkpoint) => Self::by_time(workspace, checkpoint),
            Since::Revision(_) => Err(Error::invalid(
                message!("Here `since` must be a checkpoint, not a revision."),
                message!(
                    "<git_diff> takes a revision as `since`. To select by time, run <git_checkpoint> first."
                ),
            )),
        }
    }

    fn by_steps(workspace: &Workspace, start: Option<Checkpoint>) -> Result<Self> {
        let recorded = Recorder::read_up_to_now(workspace)?;
        // A conversation that takes its `start` again begins anew.
        let restart = match (&start, workspace.conversation()) {
            (Some(start), Some(conversation))
                if !start.is_automatic && start.conversation().as_ref() == Some(conversation) =>
            {
                let time = start.exact_time();
                Some(Restart { conversation, time })
            }
            _ => None,
        };
        let histories = versions::from_log(&recorded.log, &recorded.now, restart);
        let (root, overlay) = (workspace.root(), workspace.repo()?.overlay()?);
        let rules = TreeRules {
            leaves_out: &|path| root.is_denied(path) || !histories.contains_key(path),
            leaves_out_huge_folders: false,
            sees_overlooked_edits: false,
        };
        let now = SnapshotTrees::take(root, &overlay, &rules)?;
        let mut trees = vec![&now.work_tree];
        trees.extend(&now.index);
        let reader = VersionReader::new(&overlay.repo, recorded.store, &trees)?;
        let mut authorship = Self::new(workspace, overlay, now, reader, histories)?;
        authorship.is_by_steps = true;
        authorship.checkpoint = start;
        authorship.unseen_writes = made_at_once::from_log(&recorded.log);
        authorship.find_arrivals(root);
        authorship.replay_uncommitted()?;
        Ok(authorship)
    }

    fn by_time(workspace: &Workspace, checkpoint: Checkpoint) -> Result<Self> {
        let (repo, root) = (workspace.repo()?, workspace.root());
        let overlay = repo.overlay()?;
        let now = checkpoint.comparable_trees(root, &overlay)?;
        let mut trees = vec![&now.work_tree, &checkpoint.work_tree, &checkpoint.head];
        trees.extend(now.index.iter().chain(&checkpoint.index));
        let store = ContentStore::without_saving(&repo);
        let mut reader = VersionReader::new(&overlay.repo, store, &trees)?;

        let asker = Author::Conversation(asker_of(workspace));
        let (head_then, head_now) = (Some(checkpoint.head.clone()), repo.head()?);
        let is_unknown = checkpoint.blind_spots(&repo);
        let taken = checkpoint.file_system_time(&repo);
        let mut histories = Histories::new();
        let mut paths = BTreeSet::new();
        // A file that is as it was may have been changed, staged and changed back.
        for new in [&now.work_tree].into_iter().chain(&now.index) {
            let (old, new) = (checkpoint.work_tree.clone(), new.clone());
            let changed = overlay.repo.swaps(&Comparison::Trees { old, new })?;
            paths.extend(
                changed
                    .iter()
                    .filter_map(|swap| repo.root_path(swap.path.as_bytes())),
            );
        }
        for path in paths {
            if is_unknown(&path) || root.is_denied(&path) {
                continue;
            }
            let mut kept_as = |tree: &Oid, head: &Option<Oid>| {
                let is_clean =
                    reader.in_git(Some(tree), &path) == reader.in_git(head.as_ref(), &path);
                Kept::InGit(if is_clean {
                    head.clone()
                } else {
                    Some(tree.clone())
                })
            };
            let then = kept_as(&checkpoint.work_tree, &head_then);
            let mut earlier = FileVersion::found(&path, then, head_then.clone(), 0);
            earlier.author = Author::BeforeCheckpoint;
            let was_written_earlier = root
                .stamp(&path)
                .is_some_and(|stamp| stamp.modified < taken);
            let later = FileVersion {
                is_older_than_its_name: was_written_earlier,
                kept: kept_as(&now.work_tree, &head_now),
                author: asker.clone(),
                interval: 1,
                head: head_now.clone(),
                imports: vec![Import::Checkout],
                ..earlier.clone()
            };
            let versions = vec![earlier, later];
            let renamed = None;
            histories.insert(path, FileHistory { versions, renamed });
        }
        let mut authorship = Self::new(workspace, overlay, now, reader, histories)?;
        authorship.by_time_note = by_time_note(workspace, &checkpoint);
        authorship.checkpoint = Some(checkpoint);
        authorship.find_arrivals(root);
        let paths: Vec<_> = authorship.histories.keys().cloned().collect();
        authorship.replay(&paths)?;
        Ok(authorship)
    }

    fn new(
        workspace: &Workspace,
        overlay: Overlay,
        now: SnapshotTrees,
        mut reader: VersionReader,
        mut histories: Histories,
    ) -> Result<Self> {
        reader.follow_renames(&mut histories)?;
        Ok(Self {
            asker: asker_of(workspace),
            is_by_steps: false,
            checkpoint: None,
            by_time_note: None,
            unseen_writes: Vec::new(),
            head: overlay.repo.head()?,
            whole: whole_changes(&histories, &mut reader),
            now,
            overlay,
            reader,
            histories,
            arrivals: BTreeSet::new(),
            withheld: BTreeSet::new(),
            lines: BTreeMap::new(),
            authors: vec![Author::Nobody],
        })
    }

    pub(super) fn hand_of(&mut self, author: &Author) -> Hand {
        let known = self.authors.iter().position(|known| known == author);
        Hand(known.unwrap_or_else(|| {
            self.authors.push(author.clone());
            self.authors.len() - 1
        }))
    }

    /// The hand behind a line that the index has and no recorded version had: the only one at work in the file, if
    /// there is just one.
    pub(super) fn sole_hand(&mut self, path: &RelPath) -> Hand {
        if !self.is_by_steps {
            return self.hand_of(&Author::Conversation(self.asker.clone()));
        }
        let authors = self.whole.get(path).map(|change| change.authors.clone());
        match Vec::from_iter(authors.unwrap_or_default()).as_slice() {
            [only] => self.hand_of(only),
            _ => NOBODY,
        }
    }

    /// The hunks of a diff of `path`, cut by author, so that two may touch. `None` if the file has no known lines.
    pub fn divide(&mut self, path: &RelPath, diff: &Diff) -> Option<Vec<(Hunk, Share)>> {
        let unseen = self.sole_hand(path);
        let file = self.lines.get_mut(path)?.as_mut()?;
        let old = file.locate(&diff.old, unseen);
        let new = file.locate(&diff.new, unseen);
        let mut hunks = Vec::new();
        for part in file.divide(&old, &new, &|hand| self.authors[hand.0].is(&self.asker)) {
            let share = Share {
                author: self.authors[part.hand.0].clone(),
                is_entangled: part.is_entangled,
            };
            let refined = diff.refine(&part.hunk).into_iter();
            hunks.extend(refined.map(|hunk| (hunk, share.clone())));
        }
        Some(hunks)
    }

    /// Whether any change to the file is known.
    pub fn has_changed(&self, path: &RelPath) -> bool {
        self.histories.contains_key(path)
    }

    pub fn content(&mut self, file: &PastFile) -> Option<Vec<u8>> {
        self.reader.bytes(file)
    }

    /// By time: whether the index had this entry at the checkpoint.
    pub fn was_staged_then(&mut self, path: &RelPath, entry: Option<&TreeEntry>) -> bool {
        let Some(index) = self
            .checkpoint
            .as_ref()
            .and_then(|checkpoint| checkpoint.index.clone())
        else {
            return false;
        };
        let expected = entry.cloned().map_or(PastFile::Absent, PastFile::InGit);
        self.reader.in_git(Some(&index), path) == expected
    }
}

/// A caller of no known conversation can only select by time, where it stands for every hand since the checkpoint.
fn asker_of(workspace: &Workspace) -> ConversationId {
    let known = workspace.conversation().cloned();
    known.unwrap_or_else(|| ConversationId::new(""))
}
