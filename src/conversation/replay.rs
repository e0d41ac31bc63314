//! Replays a file's versions line by line, in git's form of the file.

use std::sync::Arc;

use bstr::ByteSlice;

use super::applying::Cause;
use super::authorship::Authorship;
use super::lines::{FileLines, Hand, NOBODY};
use super::log::{Author, Import};
use super::moves::find_moves;
use super::versions::{FileHistory, FileVersion, Kept, PastFile};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::Oid;
use crate::patch::Text;
use crate::source::contents::OnDisk;

/// Of a file with more versions, the older are replayed only where the author changes.
const EXACT_VERSIONS: usize = 32;

impl Authorship {
    /// Replays the files that differ from HEAD, and those that lost uncommitted lines which may live on in these.
    pub(super) fn replay_uncommitted(&mut self) -> Result<()> {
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
                claimed: self.claimed_by(version),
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

    /// For one of morsel's writes, the unsure hands that may be its caller's.
    fn claimed_by(&self, version: &FileVersion) -> Vec<Hand> {
        let mut hands = Vec::new();
        for (number, author) in self.authors.iter().enumerate() {
            if version.claims(author) {
                hands.push(Hand(number));
            }
        }
        hands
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
