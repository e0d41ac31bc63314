//! What a reply says of the changes that `since` passed over.

use std::collections::{BTreeMap, BTreeSet};

use super::authorship::Authorship;
use super::log::Author;
use crate::base::conversation::ConversationId;
use crate::base::path::RelPath;
use crate::base::wording::some_of;

impl Authorship {
    /// With steps: names `others`, the changes that are not surely the asker's. Without: says that it cannot.
    pub fn note(&self, others: Vec<(RelPath, Author)>) -> Option<String> {
        if !self.is_by_steps {
            return self.by_time_note.map(String::from);
        }
        left_alone_note(&self.asker, others)
    }

    /// The uncommitted changes that are not surely the asker's, by file and author. `dirty` are the changed files.
    pub fn others_in(&self, dirty: impl Iterator<Item = RelPath>) -> Vec<(RelPath, Author)> {
        let renames = self.histories.values().flat_map(|history| &history.renamed);
        let old_names: BTreeSet<_> = renames.map(|rename| &rename.from).collect();
        let mut others = Vec::new();
        for path in dirty {
            let mut authors = BTreeSet::new();
            if self.withheld.contains(&path) {
                authors.insert(&Author::Withheld);
            } else if let Some(Some(file)) = self.lines.get(&path) {
                let hands = file.lines.iter().filter_map(|line| line.changed_by());
                authors.extend(hands.map(|hand| &self.authors[hand.0]));
            } else if let Some(change) = self.whole.get(&path) {
                authors.extend(&change.authors);
            } else if !old_names.contains(&path) {
                authors.insert(&Author::Nobody);
            }
            for author in authors.into_iter().filter(|author| !author.is(&self.asker)) {
                others.push((path.clone(), author.clone()));
            }
        }
        others
    }
}

/// "Left alone: src/db.py (another conversation), NOTES.md (no conversation)."
pub(crate) fn left_alone_note(
    asker: &ConversationId,
    others: Vec<(RelPath, Author)>,
) -> Option<String> {
    let has_unsure = others.iter().any(|(_, author)| author.may_be(asker));
    // Unsure changes come first, since only so many files are named and these may be the asker's own.
    let mut by_file: BTreeMap<RelPath, BTreeSet<String>> = BTreeMap::new();
    let mut unsure = BTreeSet::new();
    for (path, author) in others {
        if author.may_be(asker) {
            unsure.insert(path.clone());
        }
        by_file
            .entry(path)
            .or_default()
            .insert(author.described_to(asker));
    }
    let mut files = Vec::from_iter(by_file);
    files.sort_by_key(|(path, _)| !unsure.contains(path));
    let named = files
        .into_iter()
        .map(|(path, authors)| format!("{path} ({})", Vec::from_iter(authors).join("; ")));
    if named.len() == 0 {
        return None;
    }
    let mut note = format!("Left alone: {}.", some_of(named));
    if has_unsure {
        note += " An unsure change is taken by its file's path or its ID.";
    }
    Some(note)
}
