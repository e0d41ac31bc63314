//! New files that were not written here, but came from a place of which nothing is recorded: an ignored folder, a denied
//! file, or outside the root. A file's modification time gives it away, since `mv` keeps that.

use std::collections::{BTreeSet, HashSet};

use super::authorship::Authorship;
use super::replay::without_cr;
use super::versions::{FileVersion, Kept};
use crate::base::path::RelPath;
use crate::patch::{Text, hex_digest};
use crate::source::Root;
use crate::source::contents::OnDisk;

impl Authorship {
    /// Sets [`Authorship::arrivals`], and [`Authorship::withheld`] if a denied file has gone that they may be.
    pub(super) fn find_arrivals(&mut self, root: &Root) {
        let mut suspects: Vec<(RelPath, FileVersion)> = Vec::new();
        for (path, history) in &self.histories {
            // Once a file has been committed, git has a copy.
            let newest_first = history.versions.iter().rev();
            let mut uncommitted = newest_first.take_while(|version| !version.is_clean());
            if let Some(version) = uncommitted.find(|version| version.is_older_than_its_name) {
                suspects.push((path.clone(), version.clone()));
            }
        }
        if suspects.is_empty() {
            return;
        }
        let intervals: HashSet<_> = suspects
            .iter()
            .map(|(_, version)| version.interval)
            .collect();
        let mut replaced = Vec::new();
        let mut has_lost_denied = false;
        for (path, history) in &self.histories {
            for pair in history.versions.windows(2) {
                if intervals.contains(&pair[1].interval) {
                    let is_denied = root.is_denied(path);
                    let is_name_only = matches!(pair[0].kept, Kept::Raw(OnDisk::NameOnly { .. }));
                    has_lost_denied |= (is_denied || is_name_only) && !root.has(path);
                    if !is_denied {
                        replaced.push(pair[0].clone());
                    }
                }
            }
        }
        let known: HashSet<_> = replaced
            .iter()
            .filter_map(|version| self.digest(version))
            .collect();
        let mut arrivals = BTreeSet::new();
        for (path, version) in suspects {
            if self
                .digest(&version)
                .is_none_or(|digest| !known.contains(&digest))
            {
                arrivals.insert(path);
            }
        }
        if let Some(checkpoint) = &self.checkpoint {
            let names = checkpoint.names_only(&self.overlay.repo);
            has_lost_denied |= names
                .iter()
                .any(|path| !root.has(path) && root.is_denied(path));
        }
        if has_lost_denied {
            self.withheld = arrivals.clone();
        }
        self.arrivals = arrivals;
    }

    /// A digest of a version's content that does not depend on its line endings. `None` if it is not known.
    fn digest(&mut self, version: &FileVersion) -> Option<String> {
        let file = self.reader.file(version);
        let text = Text::new(self.reader.bytes(&file)?);
        Some(hex_digest(&[without_cr(&text).bytes()]))
    }
}
