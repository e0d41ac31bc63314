//! What the work tree would be without the asking conversation's changes.
//!
//! A discard makes it so, and a diff compares with it.

use std::collections::{HashMap, HashSet};

use super::authorship::{Authorship, without_cr};
use super::lines::{Hand, LineId};
use super::log::{Author, Import};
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
        let returns =
            |path: &RelPath, id: LineId| returning.get(path).is_some_and(|ids| ids.contains(&id));

        let mut reversals = Vec::new();
        for path in &paths {
            let history = self.histories[path].clone();
            let now = match self.reader.in_git(Some(&self.now.work_tree), path) {
                _ if self.now.left_out.contains(path) => continue,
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
        let path = &reversal.path;
        let mode_now = reversal.now.as_ref().map(|entry| entry.mode);
        let staged = self
            .reader
            .in_git(self.index_or_head().as_ref(), path)
            .mode();
        let (existence, mode_change) = (self.author_of_existence(path), self.author_of_mode(path));
        let modes: Vec<_> = history
            .versions
            .iter()
            .map(|version| self.reader.mode(version))
            .collect();

        // The last version that had a file, and how the file was before it last came or went.
        let last_present = modes.iter().rposition(Option::is_some);
        let mut mode = last_present.and_then(|position| modes[position]);
        if mode_now.is_some() {
            mode = mode_now;
        }
        if counts(&mode_change, &self.asker, path, scope) && !(scope.keeps_staged && staged == mode)
        {
            let other = modes
                .iter()
                .rev()
                .flatten()
                .find(|other| Some(**other) != mode);
            mode = other.copied().or(mode);
        }
        if diff.old.len() == 0 {
            let last_content =
                last_present.map(|position| self.reader.file(&history.versions[position]));
            let was_empty = last_content
                .and_then(|file| self.reader.bytes(&file))
                .is_some_and(|bytes| bytes.is_empty());
            let is_askers = counts(&existence, &self.asker, path, scope);
            let is_settled = |exists: bool| scope.keeps_staged && staged.is_some() == exists;
            let exists = match mode_now {
                Some(_) => !is_askers || is_settled(true),
                // An untracked file is in no index, so its removal is never staged.
                None => {
                    is_askers && was_empty && !(is_settled(false) && history.versions[0].is_clean())
                }
            };
            if !exists {
                mode = None;
            }
        }
        for version in history.versions.iter().rev() {
            if let Kept::Raw(OnDisk::Stored { .. }) = version.kept
                && mode_now.is_none()
                && let file @ PastFile::Raw(_) = self.reader.file(version)
                && file.mode() == mode
                && let PastFile::Raw(raw) = file
                && (raw.bytes == diff.old.bytes()
                    || without_cr(&Text::new(raw.bytes.clone())) == diff.old)
            {
                reversal.exact = Some(raw);
                break;
            }
        }
        reversal.before = Reversed::Lines { diff, mode };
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
        let staged = self.reader.in_git(self.index_or_head().as_ref(), &path);
        let versions = &history.versions;
        let mut first_own = versions.len();
        while first_own > 1 {
            let version = &versions[first_own - 1];
            let is_imported =
                version.imports.contains(&Import::Merge) || self.reader.is_from_stash(version);
            if is_imported || !counts(&version.author, &self.asker, &path, scope) {
                break;
            }
            first_own -= 1;
        }
        reversal.before = Reversed::Whole(now.clone());
        let (Some(last), Some(earlier)) = (
            versions.get(first_own..).and_then(<[_]>::last),
            versions.get(first_own - 1),
        ) else {
            let authors = &self.whole[&path].authors;
            if now != staged
                && authors.len() > 1
                && authors.iter().any(|author| author.is(&self.asker))
            {
                reversal.overwritten = Some(0);
            }
            return;
        };
        let committed = |version: &FileVersion, this: &mut Self| {
            this.reader.in_git(version.head.as_ref(), &version.path)
        };
        let has_new_commit =
            committed(earlier, self) != self.reader.in_git(self.head.clone().as_ref(), &path);
        let mut before = self.reader.file(earlier);
        if scope.keeps_staged {
            // A checkout by the asker also leaves the file as the index has it, and that is reversed.
            let is_checkout = last.is_clean() && !has_new_commit;
            if now == staged && !is_checkout {
                return;
            }
            let staged_bytes = self.reader.bytes(&staged);
            let has_staged_own = versions[first_own..].iter().any(|version| {
                let file = self.reader.file(version);
                !version.is_clean()
                    && staged != PastFile::Absent
                    && self.reader.bytes(&file) == staged_bytes
            });
            let has_staged_since =
                !self.is_by_steps && !self.was_staged_then(&path, staged.entry());
            if earlier.is_clean() || has_new_commit || has_staged_own || has_staged_since {
                before = staged;
            }
        }
        if before == PastFile::Unknown {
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
