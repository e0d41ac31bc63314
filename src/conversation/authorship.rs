//! Whose each uncommitted line is.
//!
//! Where the caller's steps are recorded, the log tells. Otherwise a checkpoint does, less well: all that has changed
//! since counts as the caller's. Either way each file gets a list of versions, which are replayed line by line.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use bstr::ByteSlice;

use super::lines::{Cause, FileLines, Hand, NOBODY};
use super::log::{Author, Import};
use super::moves::find_moves;
use super::recorder::{Recorder, is_recorded};
use super::versions::{
    self, FileHistory, FileVersion, Histories, Kept, PastFile, Restart, VersionReader,
};
use super::whole_files::{WholeChange, whole_changes};
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::git::{Comparison, Mode, Oid, Overlay, TreeEntry};
use crate::patch::{Diff, Hunk, Text, hex_digest};
use crate::source::Workspace;
use crate::source::checkpoint::{Checkpoint, START, Since};
use crate::source::contents::{ContentStore, OnDisk};
use crate::source::snapshot::{SnapshotTrees, TreeRules};

/// Of a file with more versions, the older are replayed only where the author changes.
const EXACT_VERSIONS: usize = 32;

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
    pub(super) head: Option<Oid>,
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
        let (log, store) = Recorder::read_up_to_now(workspace)?;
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
        let histories = versions::from_log(&log, restart);
        let (root, overlay) = (workspace.root(), workspace.repo()?.overlay()?);
        let rules = TreeRules {
            leaves_out: &|path| root.is_denied(path) || !histories.contains_key(path),
            leaves_out_huge_folders: false,
            sees_overlooked_edits: false,
        };
        let now = SnapshotTrees::take(root, &overlay, &rules)?;
        let mut trees = vec![&now.work_tree];
        trees.extend(&now.index);
        let reader = VersionReader::new(&overlay.repo, store, &trees)?;
        let mut authorship = Self::new(workspace, overlay, now, reader, histories)?;
        authorship.is_by_steps = true;
        authorship.checkpoint = start;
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
        let mut histories = Histories::new();
        let mut paths = BTreeSet::new();
        // A file that is as it was may have been changed, staged and changed back.
        for new in [&now.work_tree].into_iter().chain(&now.index) {
            let (old, new) = (checkpoint.work_tree.clone(), new.clone());
            let changed = overlay.repo.differing(&Comparison::Trees { old, new })?;
            paths.extend(changed.iter().filter_map(|(name, _)| repo.root_path(name)));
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
            let later = FileVersion {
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
        authorship.checkpoint = Some(checkpoint);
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
            head: overlay.repo.head()?,
            whole: whole_changes(&histories, &mut reader),
            now,
            overlay,
            reader,
            histories,
            lines: BTreeMap::new(),
            authors: vec![Author::Nobody],
        })
    }

    /// Replays the files that differ from HEAD, and those that lost uncommitted lines which may live on in these.
    fn replay_uncommitted(&mut self) -> Result<()> {
        let mut paths = Vec::new();
        for (path, history) in &self.histories {
            let in_head = self.reader.in_git(self.head.as_ref(), path);
            let mut trees = [&self.now.work_tree].into_iter().chain(&self.now.index);
            let is_dirty = trees.any(|tree| self.reader.in_git(Some(tree), path) != in_head);
            let has_lost_lines = history.versions.windows(2).any(|pair| {
                let was_stored = matches!(pair[0].kept, Kept::Raw(OnDisk::Stored { .. }));
                was_stored
                    && pair[0].author != pair[1].author
                    && !pair[1].imports.contains(&Import::Merge)
            });
            if is_dirty || has_lost_lines {
                paths.push(path.clone());
            }
        }
        self.replay(&paths)
    }

    /// Replays those of `paths` that have not been, and looks for moves among all that have.
    pub(super) fn replay(&mut self, paths: &[RelPath]) -> Result<()> {
        let mut is_any_new = false;
        for path in paths {
            if let (Some(history), false) =
                (self.histories.get(path), self.lines.contains_key(path))
            {
                self.overlay.repo.control().check()?;
                let lines = self.replay_file(path, &history.clone());
                self.lines.insert(path.clone(), lines);
                is_any_new = true;
            }
        }
        if is_any_new {
            let files = self.lines.iter_mut();
            let files = files.filter_map(|(path, lines)| Some((path, lines.as_mut()?)));
            find_moves(&mut Vec::from_iter(files));
        }
        Ok(())
    }

    /// `None` if some version is not text, or a filter makes git's form of the file another than that on disk.
    fn replay_file(&mut self, path: &RelPath, history: &FileHistory) -> Option<FileLines> {
        let now = self.reader.in_git(Some(&self.now.work_tree), path);
        let now_text = self.reader.text(&now)?;
        let strips_cr = self.git_strips_cr(path, history, &now_text)?;
        let mut file: Option<FileLines> = None;
        let mut head_entry = PastFile::Unknown;
        let versions = &history.versions;
        for (position, version) in versions.iter().enumerate() {
            if position + EXACT_VERSIONS < versions.len()
                && position > 0
                && is_superseded(version, &versions[position + 1])
            {
                continue;
            }
            let committed = self.committed(history, version.head_before.as_ref(), &version.path);
            if committed != head_entry {
                let text = self.reader.text(&committed).unwrap_or_default();
                match &mut file {
                    Some(file) => file.set_head(&text, NOBODY),
                    None => file = Some(FileLines::committed(&text)),
                }
                head_entry = committed;
            }
            let content = self.reader.file(version);
            let mut text = self.reader.text(&content)?;
            if strips_cr && matches!(content, PastFile::Raw(_)) {
                text = without_cr(&text);
            }
            let cause = Cause {
                hand: self.hand_of(&version.author),
                interval: version.interval,
                is_morsels: version.is_morsels,
                imported: self.reader.imported(version),
            };
            file.get_or_insert_default().apply(&text, &cause);
        }
        let mut file = file?;
        // The file may have been checked out since its last recorded change.
        let mut unrecorded = Cause::default();
        unrecorded.imported.is_everything = true;
        file.apply(&now_text, &unrecorded);

        let mut unseen = NOBODY;
        if let (Some(checkpoint), false) = (&self.checkpoint, self.is_by_steps) {
            let staged_then = self
                .reader
                .text_in(checkpoint.index.as_ref(), &versions[0].path);
            file.locate(&staged_then, NOBODY);
            unseen = self.hand_of(&Author::Conversation(self.asker.clone()));
        }
        let committed = self.committed(history, self.head.clone().as_ref(), path);
        file.set_head(&self.reader.text(&committed).unwrap_or_default(), unseen);
        Some(file)
    }

    /// The file in a commit, under its name `path` or, if it has been renamed, under its other one.
    fn committed(
        &mut self,
        history: &FileHistory,
        commit: Option<&Oid>,
        path: &RelPath,
    ) -> PastFile {
        match (self.reader.in_git(commit, path), &history.renamed) {
            (PastFile::Absent, Some(rename)) => self.reader.in_git(commit, &rename.from),
            (found, _) => found,
        }
    }

    /// Whether git turns the file's CRLF into LF. `None` if it converts the file in another way.
    fn git_strips_cr(&mut self, path: &RelPath, history: &FileHistory, now: &Text) -> Option<bool> {
        let has_crlf = |text: &Text| text.bytes().contains_str("\r\n");
        let in_head = self.committed(history, self.head.clone().as_ref(), path);
        let is_tracked_with_lf = in_head != PastFile::Absent
            && !has_crlf(&self.reader.text(&in_head).unwrap_or_default());
        let last = history.versions.last()?;
        let is_current = self.reader.in_git(Some(&self.now.work_tree), path) != in_head;
        if let (PastFile::Raw(raw), true) = (self.reader.file(last), is_current)
            && raw.bytes != now.bytes()
        {
            let is_only_endings = *without_cr(&Text::new(raw.bytes)) == *now;
            return is_only_endings.then_some(true);
        }
        Some(is_tracked_with_lf && !has_crlf(now))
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

    /// Whose the change to a file's content is, taken as one.
    pub fn whole_share(&self, path: &RelPath) -> Share {
        let authors = self.whole.get(path).map(|change| &change.authors);
        let authors = Vec::from_iter(authors.into_iter().flatten());
        let surely = authors.iter().find(|author| author.is(&self.asker));
        let perhaps = authors.iter().find(|author| author.may_be(&self.asker));
        let author = surely.or(perhaps).or(authors.last()).copied();
        Share {
            author: author.cloned().unwrap_or_default(),
            is_entangled: surely.is_some() && authors.iter().any(|other| !other.is(&self.asker)),
        }
    }

    /// Who last made a file appear or vanish.
    pub fn author_of_existence(&mut self, path: &RelPath) -> Author {
        self.last_change(path, |before, after| before.is_some() != after.is_some())
    }

    /// Who last changed the mode of a file.
    pub fn author_of_mode(&mut self, path: &RelPath) -> Author {
        self.last_change(path, |before, after| {
            before.is_some() && after.is_some() && before != after
        })
    }

    pub fn author_of_rename(&mut self, from: &RelPath, to: &RelPath) -> Author {
        match self
            .histories
            .get(to)
            .and_then(|history| history.renamed.as_ref())
        {
            Some(rename) if rename.from == *from => rename.author.clone(),
            _ => self.author_of_existence(from),
        }
    }

    /// The author of the last version whose mode, or absence, `differs` from that of the one before.
    fn last_change(
        &mut self,
        path: &RelPath,
        differs: impl Fn(Option<Mode>, Option<Mode>) -> bool,
    ) -> Author {
        let Some(history) = self.histories.get(path) else {
            return Author::Nobody;
        };
        let mut pairs = history.versions.windows(2).rev();
        match pairs.find(|pair| differs(self.reader.mode(&pair[0]), self.reader.mode(&pair[1]))) {
            // What a stash or a merge brings is whose it was.
            Some([_, last])
                if last.imports.contains(&Import::Merge)
                    || last.is_morsels
                    || self.reader.is_from_stash(last) =>
            {
                let mut earlier = pairs.filter(|pair| {
                    self.reader.mode(&pair[1]) == self.reader.mode(last)
                        && self.reader.mode(&pair[0]) != self.reader.mode(last)
                });
                match earlier.next() {
                    Some(pair) => pair[1].author.clone(),
                    None if last.is_morsels => last.author.clone(),
                    None => Author::Nobody,
                }
            }
            Some(pair) => pair[1].author.clone(),
            None => Author::Nobody,
        }
    }

    /// Whether any change to the file is known.
    pub fn has_changed(&self, path: &RelPath) -> bool {
        self.histories.contains_key(path)
    }

    pub fn content(&mut self, file: &PastFile) -> Option<Vec<u8>> {
        self.reader.bytes(file)
    }

    /// Whether every change to the file since it was last clean was `conversation`'s. If it is clean now, this is
    /// about the changes before the one that made it so.
    pub fn changed_only_by(&self, path: &RelPath, conversation: &ConversationId) -> bool {
        let Some(history) = self.histories.get(path) else {
            return false;
        };
        let newest_first = history.versions.iter().rev();
        let dirty = newest_first.skip_while(|version| version.is_clean());
        let mut dirty = dirty.take_while(|version| !version.is_clean()).peekable();
        dirty.peek().is_some() && dirty.all(|version| version.author.is(conversation))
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

    /// Whose each line of a present or recent version of a file is. For a file that is not text, there is one author
    /// for the whole.
    pub fn of_lines(&mut self, path: &RelPath, bytes: &[u8]) -> Result<Vec<Author>> {
        self.replay(std::slice::from_ref(path))?;
        let text = Text::new(bytes);
        let file = match self.lines.get(path) {
            None => return Ok(vec![Author::Nobody; text.len().max(1)]),
            Some(None) => return Ok(vec![self.author_of_content(path, bytes); text.len().max(1)]),
            Some(Some(file)) => file,
        };
        let has_cr = file.lines.iter().any(|line| line.text.ends_with(b"\r\n"));
        let text = if has_cr {
            Arc::new(text)
        } else {
            without_cr(&text)
        };
        let mut file = file.clone();
        let ids = file.locate(&text, NOBODY);
        // A line that a checkout has restored is still its first writer's.
        let writer = |id: &usize| match &file.lines[*id] {
            line if line.source.is_some() => line.owner(),
            line => line.events[0].hand,
        };
        Ok(ids
            .iter()
            .map(|id| self.authors[writer(id).0].clone())
            .collect())
    }

    /// The author of the first version with these bytes, if the versions since the file was clean are all that one's.
    fn author_of_content(&self, path: &RelPath, bytes: &[u8]) -> Author {
        let digest = hex_digest(&[bytes]);
        let mut authors = BTreeSet::new();
        for version in self
            .histories
            .get(path)
            .into_iter()
            .flat_map(|history| &history.versions)
        {
            if version.is_clean() {
                authors.clear();
                continue;
            }
            authors.insert(&version.author);
            if matches!(&version.kept, Kept::Raw(disk) if disk.digest() == Some(&digest)) {
                return if authors.len() == 1 {
                    version.author.clone()
                } else {
                    Author::Nobody
                };
            }
        }
        Author::Nobody
    }
}

/// A caller of no known conversation can only select by time, where it stands for every hand since the checkpoint.
fn asker_of(workspace: &Workspace) -> ConversationId {
    let known = workspace.conversation().cloned();
    known.unwrap_or_else(|| ConversationId::new(""))
}

/// Whether replaying only `next` gives its author the same lines.
fn is_superseded(version: &FileVersion, next: &FileVersion) -> bool {
    let is_plain = |version: &FileVersion| {
        version.imports.is_empty() && !version.is_morsels && version.head == version.head_before
    };
    version.author == next.author
        && is_plain(version)
        && is_plain(next)
        && version.head == next.head
}

pub(super) fn without_cr(text: &Text) -> Arc<Text> {
    Arc::new(Text::new(text.bytes().replace("\r\n", "\n")))
}
