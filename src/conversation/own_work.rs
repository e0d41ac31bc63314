//! Whether work that a command has destroyed was a conversation's own, where its lines on disk do not tell.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::authorship::Authorship;
use super::versions::{FileVersion, Kept};
use crate::base::conversation::ConversationId;
use crate::base::path::RelPath;

/// What a conversation wrote in one file and put away at once.
#[derive(Default)]
pub(crate) struct PutAway {
    /// The lines that it added, without their endings.
    pub lines: HashSet<Vec<u8>>,
    /// The versions that it made of a clean file. A deleted file is an empty one.
    pub versions: Vec<Vec<u8>>,
}

impl Authorship {
    /// Whether a command of the conversation may have written a file at or below `path`, as a build does.
    pub fn may_have_written_in(&self, path: &RelPath, conversation: &ConversationId) -> bool {
        let mut histories = self.histories.iter();
        histories.any(|(file, history)| {
            let mut versions = history.versions.iter();
            file.is_within(path) && versions.any(|version| version.author.may_be(conversation))
        })
    }

    /// Every line that the conversation has written in a file which has been replayed, without its ending. A rebase may
    /// since have taken it out and put it back, after which it is nobody's.
    pub fn ever_written_by(&self, conversation: &ConversationId, path: &RelPath) -> HashSet<&[u8]> {
        let mut written = HashSet::new();
        if let Some(Some(file)) = self.lines.get(path) {
            for line in &file.lines {
                let writer = &self.authors[line.events[0].hand.0];
                if line.source.is_none() && writer.is(conversation) {
                    written.extend(line.text.lines());
                }
            }
        }
        written
    }

    pub fn put_away_by(&mut self, conversation: &ConversationId, path: &RelPath) -> PutAway {
        let mut put_away = PutAway::default();
        for each in &self.unseen_writes {
            if each.path != *path || !each.author.is(conversation) {
                continue;
            }
            let mut content = |kept: Kept| {
                let file = self.reader.file(&FileVersion::found(path, kept, None, 0));
                self.reader.bytes(&file)
            };
            let in_base = Kept::InGit(each.write.base.clone());
            let on_disk = each.write.dirty_before.clone().map(Kept::Raw);
            let (Some(written), Some(base), Some(earlier)) = (
                content(Kept::InGit(Some(each.write.commit.clone()))),
                content(in_base),
                content(on_disk.unwrap_or(Kept::InGit(each.head_before.clone()))),
            ) else {
                continue;
            };
            let known: HashSet<_> = base.lines().chain(earlier.lines()).collect();
            let added = written.lines().filter(|line| !known.contains(line));
            put_away.lines.extend(added.map(<[u8]>::to_vec));
            if base == earlier {
                put_away.versions.push(written);
            }
        }
        put_away
    }
}
