//! Who changed a file as a whole: its content taken as one, its mode, its name, and whether it exists. Also who wrote
//! a version of it that may be gone.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use bstr::ByteSlice;

use super::authorship::{Authorship, Share};
use super::lines::{FileLines, LineId, NOBODY};
use super::log::{Author, Import};
use super::replay::without_cr;
use super::versions::{FileVersion, Kept};
use crate::base::conversation::ConversationId;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::Mode;
use crate::patch::{Change, Text, hex_digest};
use crate::source::contents::OnDisk;

/// Some lines of a version of a file, which are about to go or have gone.
pub(crate) struct GoingLines<'a> {
    pub indexes: &'a [usize],
    /// The version that takes its place. A rewritten line that comes back in it is not lost.
    pub replaced_by: &'a [u8],
}

pub(crate) struct LineAuthors {
    /// For each line of the version.
    pub writers: Vec<Author>,
    /// The authors of the uncommitted lines that the going ones are rewrites of, as after a rename or a formatter.
    rewritten: Vec<Author>,
}

impl LineAuthors {
    /// Whether another hand's work lives on in the going lines, and nowhere else.
    pub fn has_rewritten_another_than(&self, conversation: &ConversationId) -> bool {
        self.rewritten
            .iter()
            .any(|author| !author.may_be(conversation))
    }
}

impl Authorship {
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
        self.author_of_last(path, |mode| mode.before.is_some() != mode.after.is_some())
            .unwrap_or_default()
    }

    /// Who last changed the mode of a file.
    pub fn author_of_mode(&mut self, path: &RelPath) -> Author {
        self.author_of_mode_change(path).unwrap_or_default()
    }

    /// Whether a recorded change of the file's mode, the last, was surely not the asker's.
    pub fn has_anothers_mode(&mut self, path: &RelPath) -> bool {
        let author = self.author_of_mode_change(path);
        author.is_some_and(|author| !author.may_be(&self.asker))
    }

    fn author_of_mode_change(&mut self, path: &RelPath) -> Option<Author> {
        self.author_of_last(path, |mode| {
            mode.before.is_some() && mode.after.is_some() && mode.before != mode.after
        })
    }

    pub fn author_of_rename(&mut self, from: &RelPath, to: &RelPath) -> Author {
        let history = self.histories.get(to);
        match history.and_then(|history| history.renamed.as_ref()) {
            Some(rename) if rename.from == *from => rename.author.clone(),
            _ => self.author_of_existence(from),
        }
    }

    /// The author of the last change of mode that `counts`. An absent file has no mode. Where a stash, a merge or an
    /// undo made the change, it is whose it was when it was made before.
    fn author_of_last(
        &mut self,
        path: &RelPath,
        counts: impl Fn(&Change<Option<Mode>>) -> bool,
    ) -> Option<Author> {
        let mut author = None;
        let mut mode_now = None;
        let versions = self
            .histories
            .get(path)
            .map_or(&[][..], |history| &history.versions);
        for pair in versions.windows(2).rev() {
            let version = &pair[1];
            let mode = Change {
                before: self.reader.mode(&pair[0]),
                after: self.reader.mode(version),
            };
            if !counts(&mode) || *mode_now.get_or_insert(mode.after) != mode.after {
                continue;
            }
            if version.imports.contains(&Import::Merge) || self.reader.is_from_stash(version) {
                continue;
            }
            author = Some(version.author.clone());
            if !version.is_morsels {
                break;
            }
        }
        author
    }

    /// Whether every change to the file since it was last clean was `conversation`'s. If it is clean now, this is
    /// about the changes before the one that made it so.
    pub fn changed_only_by(&self, path: &RelPath, conversation: &ConversationId) -> bool {
        let history = self.histories.get(path);
        history.is_some_and(|history| is_last_work_only_by(&history.versions, conversation))
    }

    /// Whose the lines of a present or recent version of a file are. If the file is not text, all have one author.
    pub fn of_lines(
        &mut self,
        path: &RelPath,
        bytes: &[u8],
        going: &GoingLines,
    ) -> Result<LineAuthors> {
        self.replay_with_later_changes(path)?;
        let all_by = |author| LineAuthors {
            writers: vec![author; Text::new(bytes).len().max(1)],
            rewritten: Vec::new(),
        };
        let mut file = match self.lines.get(path) {
            None => return Ok(all_by(Author::Nobody)),
            Some(None) => return Ok(all_by(self.author_of_content(path, bytes))),
            Some(Some(file)) => file.clone(),
        };
        let ids = locate_version(&mut file, bytes);
        let mut writers = Vec::new();
        for id in &ids {
            let line = &file.lines[*id];
            // A line that a checkout has restored is still its first writer's.
            let writer = match line.source {
                Some(_) => line.owner(),
                None => line.events[0].hand,
            };
            writers.push(self.authors[writer.0].clone());
        }
        let going_ids = going
            .indexes
            .iter()
            .filter_map(|index| ids.get(*index).copied());
        let replacing: HashSet<&[u8]> = going.replaced_by.lines().map(<[u8]>::trim_ascii).collect();
        let hands = file.rewritten_hands(going_ids.collect(), &|text| {
            replacing.contains(text.trim_ascii())
        });
        let rewritten = hands
            .iter()
            .map(|hand| self.authors[hand.0].clone())
            .collect();
        Ok(LineAuthors { writers, rewritten })
    }

    /// Replays `path`, and with it the files that changed at the same time or later, which are asked for next.
    fn replay_with_later_changes(&mut self, path: &RelPath) -> Result<()> {
        let last_interval =
            |versions: &[FileVersion]| versions.last().map(|version| version.interval);
        let (Some(history), false) = (self.histories.get(path), self.lines.contains_key(path))
        else {
            return Ok(());
        };
        let mut paths = Vec::new();
        for (other, others) in &self.histories {
            if last_interval(&others.versions) >= last_interval(&history.versions) {
                paths.push(other.clone());
            }
        }
        self.replay(&paths)
    }

    /// The author of the first version with these bytes, if the versions since the file was clean are all that one's.
    fn author_of_content(&self, path: &RelPath, bytes: &[u8]) -> Author {
        let digest = hex_digest(&[bytes]);
        let mut authors = BTreeSet::new();
        for version in &self.histories[path].versions {
            if version.is_clean() || version.kept == Kept::Raw(OnDisk::Absent) {
                authors.clear();
                continue;
            }
            authors.insert(&version.author);
            if matches!(&version.kept, Kept::Raw(disk) if disk.digest() == Some(&digest)) {
                if authors.len() == 1 {
                    return version.author.clone();
                }
                break;
            }
        }
        Author::Nobody
    }
}

/// The lines of a version that has these `bytes` on disk, where git may have other line endings.
fn locate_version(file: &mut FileLines, bytes: &[u8]) -> Vec<LineId> {
    let mut text = Arc::new(Text::new(bytes));
    if !file.lines.iter().any(|line| line.text.ends_with(b"\r\n")) {
        text = without_cr(&text);
    }
    file.locate(&text, NOBODY)
}

/// The latest run of versions in which a file differed from HEAD.
pub(super) fn last_dirty(versions: &[FileVersion]) -> &[FileVersion] {
    let mut runs = versions.rsplit(FileVersion::is_clean);
    runs.find(|run| !run.is_empty()).unwrap_or_default()
}

/// Whether all of the [`last_dirty`] versions are the conversation's own. Bringing another hand's content back, by an
/// undo, a stash or a copy, does not make it so.
pub(super) fn is_last_work_only_by(
    versions: &[FileVersion],
    conversation: &ConversationId,
) -> bool {
    let mut was_own: HashMap<&OnDisk, bool> = HashMap::new();
    let mut is_own = false;
    let mut was_clean = true;
    for version in versions {
        if version.is_clean() {
            was_clean = true;
            continue;
        }
        let Kept::Raw(disk) = &version.kept else {
            is_own = false;
            was_clean = false;
            continue;
        };
        let may_be_gits = |import: &Import| !matches!(import, Import::Stashed(_));
        let is_fresh = !version.is_morsels && !version.imports.iter().any(may_be_gits);
        let is_own_content = match was_own.get(disk) {
            Some(was_own) if *disk != OnDisk::Absent || !is_fresh => *was_own,
            // A discard of some lines, or a rebase, can only bring in what another hand has had in the file.
            _ if version.is_morsels => !was_clean && was_own.values().all(|is_own| *is_own),
            _ => is_fresh,
        };
        is_own = (was_clean || is_own) && version.author.is(conversation) && is_own_content;
        was_own.insert(disk, is_own);
        was_clean = false;
    }
    is_own
}
