//! What the work tree would be without the asking conversation's changes.
//!
//! A discard makes it so, and a diff compares with it.

use std::collections::{HashMap, HashSet};

use super::authorship::Authorship;
use super::lines::{Hand, LineId};
use super::log::{Author, Import};
use super::replay::without_cr;
use super::versions::{FileHistory, FileVersion, Kept, PastFile};
use crate::base::conversation::ConversationId;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Mode, NewBlob, Oid, TreeEntry};
use crate::patch::{Diff, Text};
use crate::source::RawFile;
use crate::source::contents::OnDisk;

/// Which changes are reversed.
pub(crate) struct ReversalScope<'a> {
    /// Whether those that have been staged or committed stay.
    pub keeps_staged: bool,
    /// The files in which unsure changes count as the asker's.
    pub takes_unsure: &'a dyn Fn(&RelPath) -> bool,
}

/// How one file would change.
pub(crate) struct Reversal {
    pub path: RelPath,
    /// The name that it had before the asker renamed it.
    pub renamed_from: Option<RelPath>,
    /// The file as it is, in git's form.
    pub now: Option<TreeEntry>,
    pub before: Reversed,
    /// The very bytes and permissions that `before` had on disk, if they are known.
    pub exact: Option<RawFile>,
    /// The present lines, by index, that are the only copy of another hand's, with the file that they were moved from.
    pub moved_in: Vec<(usize, RelPath)>,
    /// The index of a line in which another hand has since changed one of the asker's.
    pub overwritten: Option<usize>,
}

pub(crate) enum Reversed {
    /// From the file without the asker's lines to the file as it is. With no `mode`, there would be no file.
    Lines {
        diff: Diff,
        mode: Option<Mode>,
    },
    Whole(PastFile),
}

impl Authorship {
    /// The files that the asker has changed, each with what it would be without those changes.
    pub fn reversals(&mut self, scope: &ReversalScope) -> Result<Vec<Reversal>> {
        let mut paths = Vec::new();
        for (path, history) in &self.histories {
            let is_askers = |version: &FileVersion| version.author.may_be(&self.asker);
            if history.versions.iter().any(is_askers) {
                paths.push(path.clone());
            }
        }
        self.replay(&paths)?;
        // Another hand may have moved the asker's lines into a file that the asker never touched.
        paths.extend(self.lines.keys().cloned());
        paths.sort();
        paths.dedup();

        let mut kept: HashMap<&RelPath, Option<Vec<LineId>>> = HashMap::new();
        let mut returning: HashMap<&RelPath, HashSet<LineId>> = HashMap::new();
        for path in &paths {
            let (unseen, index) = (self.sole_hand(path), self.index_or_head());
            let Some(Some(file)) = self.lines.get_mut(path) else {
                continue;
            };
            let mut staged = None;
            if scope.keeps_staged {
                staged = Some(file.locate(&self.reader.text_in(index.as_ref(), path), unseen));
            }
            let is_mine = |hand: Hand| counts(&self.authors[hand.0], &self.asker, path, scope);
            returning.insert(path, file.returning(staged.as_deref(), &is_mine));
            kept.insert(path, staged);
        }
        for (path, id) in self.moved_and_then_removed() {
            let is_kept = |staged: &Vec<LineId>| staged.contains(&id);
            if let Some(ids) = returning.get_mut(path)
                && ids.contains(&id)
                && !kept[path].as_ref().is_some_and(is_kept)
            {
                ids.remove(&id);
            }
        }
        let returns =
            |path: &RelPath, id: LineId| returning.get(path).is_some_and(|ids| ids.contains(&id));

        let mut reversals = Vec::new();
        for path in &paths {
            let history = self.histories[path].clone();
            let now = match self.reader.in_git(Some(&self.now.work_tree), path) {
                _ if self.withheld.contains(path) => continue,
                _ if self.now.left_out.binary_search(path).is_ok() => continue,
                PastFile::InGit(entry) => Some(entry),
                _ => None,
            };
            let mut reversal = Reversal {
                path: path.clone(),
                renamed_from: None,
                now,
                before: Reversed::Whole(PastFile::Unknown),
                exact: None,
                moved_in: Vec::new(),
                overwritten: None,
            };
            if let (Some(rename), false) = (&history.renamed, scope.keeps_staged)
                && rename.author.is(&self.asker)
            {
                reversal.renamed_from = Some(rename.from.clone());
            }
            if let Some(file) = &self.lines[path] {
                let is_mine = |hand: Hand| counts(&self.authors[hand.0], &self.asker, path, scope);
                let result = file.without_mine(path, kept[path].as_deref(), &is_mine, &returns);
                reversal.moved_in = result.moved_in;
                reversal.overwritten = result.overwritten;
                self.reverse_lines(&mut reversal, result.diff, &history, scope);
            } else {
                self.reverse_whole(&mut reversal, &history, scope);
            }
            if reversal.changes_something() || reversal.overwritten.is_some() {
                reversals.push(reversal);
            }
        }
        Ok(reversals)
    }

    /// The lines that were moved, and that their writer then took out at their last place. To reverse a move of such a
    /// line must not bring it back.
    fn moved_and_then_removed(&self) -> HashSet<(&RelPath, LineId)> {
        let mut found = HashSet::new();
        for file in self.lines.values().flatten() {
            for last in file
                .lines
                .iter()
                .filter(|line| line.is_lost() && !line.was_moved)
            {
                let is_by_writer = last
                    .removal()
                    .is_some_and(|event| event.hand == last.owner());
                if !is_by_writer || self.authors[last.owner().0].may_be(&self.asker) {
                    continue;
                }
                let mut copy = last;
                while let Some(source) = &copy.source
                    && let Some(Some(home)) = self.lines.get(&source.path)
                    && found.insert((&source.path, source.line))
                {
                    copy = &home.lines[source.line];
                }
            }
        }
        found
    }

    /// An unmerged index has no tree.
    fn index_or_head(&self) -> Option<Oid> {
        self.now.index.clone().or(self.head.clone())
    }

    fn reverse_lines(
        &mut self,
        reversal: &mut Reversal,
        diff: Diff,
        history: &FileHistory,
        scope: &ReversalScope,
    ) {
        let mut mode = self.mode_without_own_changes(reversal, history, scope);
        if diff.old.len() == 0 && !self.exists_without_lines(reversal, history, scope) {
            mode = None;
        }
        if reversal.now.is_none() && mode.is_some() {
            reversal.exact = self.stored_version(history, &diff.old, mode);
        }
        reversal.before = Reversed::Lines { diff, mode };
    }

    /// The mode that the file has, or had last, unless the asker gave it that.
    fn mode_without_own_changes(
        &mut self,
        reversal: &Reversal,
        history: &FileHistory,
        scope: &ReversalScope,
    ) -> Option<Mode> {
        let path = &reversal.path;
        let mut newest_first = Vec::from_iter(reversal.now.as_ref().map(|entry| entry.mode));
        for version in history.versions.iter().rev() {
            newest_first.extend(self.reader.mode(version));
        }
        newest_first.dedup();
        let latest = newest_first.first().copied();
        let is_staged = scope.keeps_staged && self.staged(path).mode() == latest;
        if !is_staged && counts(&self.author_of_mode(path), &self.asker, path, scope) {
            return newest_first.get(1).copied().or(latest);
        }
        latest
    }

    /// Whether a file that has no lines without the asker's changes would be there, empty.
    fn exists_without_lines(
        &mut self,
        reversal: &Reversal,
        history: &FileHistory,
        scope: &ReversalScope,
    ) -> bool {
        let path = &reversal.path;
        let is_askers = counts(&self.author_of_existence(path), &self.asker, path, scope);
        let is_in_index = self.staged(path) != PastFile::Absent;
        if reversal.now.is_some() {
            // Whoever made the file may only have renamed one of the asker's.
            let is_only_renamed = self.whole[path].moved_from.is_some() && !is_in_index;
            return !(is_askers || is_only_renamed) || (scope.keeps_staged && is_in_index);
        }
        let mut newest_first = history.versions.iter().rev();
        let Some(deleted) = newest_first.find(|version| self.reader.mode(version).is_some()) else {
            return false;
        };
        let file = self.reader.file(deleted);
        let was_empty = self
            .reader
            .bytes(&file)
            .is_some_and(|bytes| bytes.is_empty());
        let is_deletion_staged = scope.keeps_staged && deleted.is_clean() && !is_in_index;
        is_askers && was_empty && !is_deletion_staged
    }

    /// The latest stored version with this text and mode.
    fn stored_version(
        &mut self,
        history: &FileHistory,
        text: &Text,
        mode: Option<Mode>,
    ) -> Option<RawFile> {
        for version in history.versions.iter().rev() {
            if let Kept::Raw(OnDisk::Stored { .. }) = version.kept
                && self.reader.mode(version) == mode
                && let PastFile::Raw(raw) = self.reader.file(version)
                && (raw.bytes == text.bytes()
                    || *without_cr(&Text::new(raw.bytes.clone())) == *text)
            {
                return Some(raw);
            }
        }
        None
    }

    fn staged(&mut self, path: &RelPath) -> PastFile {
        self.reader.in_git(self.index_or_head().as_ref(), path)
    }

    /// Goes back to the version before the asker's last run of changes.
    fn reverse_whole(
        &mut self,
        reversal: &mut Reversal,
        history: &FileHistory,
        scope: &ReversalScope,
    ) {
        let path = reversal.path.clone();
        let now = reversal
            .now
            .clone()
            .map_or(PastFile::Absent, PastFile::InGit);
        reversal.before = Reversed::Whole(now.clone());

        let mut own_count = 0;
        for version in history.versions.iter().skip(1).rev() {
            let is_imported =
                version.imports.contains(&Import::Merge) || self.reader.is_from_stash(version);
            if is_imported || !counts(&version.author, &self.asker, &path, scope) {
                break;
            }
            own_count += 1;
        }
        let (others, own) = history
            .versions
            .split_at(history.versions.len() - own_count);
        let (Some(earlier), false) = (others.last(), own.is_empty()) else {
            if now != self.staged(&path) && self.whole_share(&path).is_entangled {
                reversal.overwritten = Some(0);
            }
            return;
        };
        // The asker has discarded an unsure change, and so claimed it.
        if own.iter().all(|version| version.claims(&earlier.author)) {
            return;
        }
        let before = if scope.keeps_staged {
            self.whole_file_before(&path, &now, earlier, own)
        } else {
            self.reader.file(earlier)
        };
        if before == PastFile::Unknown || before == now {
            return;
        }
        if let Some(from) = &self.whole[&path].moved_from {
            reversal.moved_in.push((0, from.clone()));
        }
        if let PastFile::Raw(raw) = &before {
            reversal.exact = Some(raw.clone());
        }
        reversal.before = Reversed::Whole(before);
    }

    /// What a file goes back to if the asker's versions `own` are reversed: the `earlier` one, or the index's where one
    /// of them has been staged or committed.
    fn whole_file_before(
        &mut self,
        path: &RelPath,
        now: &PastFile,
        earlier: &FileVersion,
        own: &[FileVersion],
    ) -> PastFile {
        let staged = self.staged(path);
        let has_new_commit = self.reader.in_git(earlier.head.as_ref(), &earlier.path)
            != self.reader.in_git(self.head.as_ref(), path);
        // A checkout by the asker also leaves the file as the index has it, and that is reversed.
        let is_checked_out = own.last().is_some_and(FileVersion::is_clean) && !has_new_commit;
        if (*now == staged && !is_checked_out) || earlier.is_clean() || has_new_commit {
            return staged;
        }
        let has_staged_own = if self.is_by_steps {
            let staged_bytes = self.reader.bytes(&staged);
            own.iter().any(|version| {
                let file = self.reader.file(version);
                matches!(file, PastFile::Raw(_))
                    && staged != PastFile::Absent
                    && self.reader.bytes(&file) == staged_bytes
            })
        } else {
            !is_checked_out && !self.was_staged_then(path, staged.entry())
        };
        if has_staged_own {
            return staged;
        }
        self.reader.file(earlier)
    }

    /// The files and folders that were recorded by name only, whether they are still there or not.
    pub fn names_only(&self) -> Vec<RelPath> {
        let mut paths = Vec::new();
        if let Some(checkpoint) = &self.checkpoint {
            paths = checkpoint.names_only(&self.overlay.repo);
        }
        for (path, history) in &self.histories {
            let is_name_only =
                |version: &FileVersion| matches!(version.kept, Kept::Raw(OnDisk::NameOnly { .. }));
            if history.versions.iter().any(is_name_only) {
                paths.push(path.clone());
            }
        }
        paths
    }

    /// The tree of the work tree without the asker's changes, committed ones too. It is in [`Authorship::overlay`].
    pub fn tree_without_own_changes(&mut self) -> Result<Oid> {
        let scope = ReversalScope {
            keeps_staged: false,
            takes_unsure: &|_| false,
        };
        let mut files = Vec::new();
        for reversal in self.reversals(&scope)? {
            let content = match &reversal.before {
                Reversed::Lines { diff, mode } => {
                    mode.map(|mode| (mode, diff.old.bytes().to_vec()))
                }
                Reversed::Whole(file) if file.mode() == Some(Mode::Submodule) => continue,
                Reversed::Whole(file) => file.mode().zip(self.reader.bytes(file)),
            };
            let content = content.map(|(mode, bytes)| NewBlob { mode, bytes });
            if let Some(from) = reversal.renamed_from {
                files.push((reversal.path, None));
                files.push((from, content));
            } else {
                files.push((reversal.path, content));
            }
        }
        self.overlay.tree_with(&self.now.work_tree, &files)
    }
}

fn counts(author: &Author, asker: &ConversationId, path: &RelPath, scope: &ReversalScope) -> bool {
    author.is(asker) || (author.may_be(asker) && (scope.takes_unsure)(path))
}

impl Reversal {
    pub fn changes_something(&self) -> bool {
        let mode_now = self.now.as_ref().map(|entry| entry.mode);
        let differs = match &self.before {
            Reversed::Lines { diff, mode } => !diff.hunks.is_empty() || *mode != mode_now,
            Reversed::Whole(PastFile::Raw(_)) => true,
            Reversed::Whole(file) => file.entry() != self.now.as_ref(),
        };
        differs || self.renamed_from.is_some()
    }
}
