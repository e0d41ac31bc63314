//! Files that were not written here, but came from a place of which nothing is recorded: an ignored folder, a denied
//! file, or outside the root. A file's modification time gives it away, since `mv` keeps that.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::authorship::Authorship;
use super::replay::without_cr;
use super::versions::{FileVersion, Kept};
use crate::base::path::RelPath;
use crate::patch::{Text, hex_digest};
use crate::source::Root;
use crate::source::contents::OnDisk;

/// The versions of one interval in which a file was moved.
#[derive(Default)]
struct MovedFiles {
    /// Those that were written before it began.
    arrived: Vec<FileVersion>,
    /// Those that it replaced, which is where the others may have come from.
    replaced: Vec<FileVersion>,
}

impl Authorship {
    /// Sets [`Authorship::arrivals`], and [`Authorship::withheld`] if a denied file has gone that they may be.
    pub(super) fn find_arrivals(&mut self, root: &Root) {
        let mut intervals: BTreeMap<u64, MovedFiles> = BTreeMap::new();
        for version in self
            .histories
            .values()
            .flat_map(|history| &history.versions)
        {
            if version.is_older_than_its_name {
                let moved = intervals.entry(version.interval).or_default();
                moved.arrived.push(version.clone());
            }
        }
        if intervals.is_empty() {
            return;
        }
        let mut has_lost_denied = false;
        for (path, history) in &self.histories {
            for pair in history.versions.windows(2) {
                if let Some(moved) = intervals.get_mut(&pair[1].interval) {
                    let is_denied = root.is_denied(path);
                    let is_name_only = matches!(pair[0].kept, Kept::Raw(OnDisk::NameOnly { .. }));
                    has_lost_denied |= (is_denied || is_name_only) && !root.has(path);
                    if !is_denied {
                        moved.replaced.push(pair[0].clone());
                    }
                }
            }
        }

        // Content stays foreign through a second move, a stash, or a commit that is taken back.
        let mut foreign = HashSet::new();
        for moved in intervals.values() {
            let replaced = moved.replaced.iter();
            let known: HashSet<_> = replaced
                .filter_map(|version| self.digest(version))
                .collect();
            for version in &moved.arrived {
                if let Some(digest) = self.digest(version)
                    && !known.contains(&digest)
                {
                    foreign.insert(digest);
                }
            }
        }
        let mut arrivals = BTreeSet::new();
        for (path, version) in self.uncommitted_versions() {
            if arrivals.contains(&path) || (foreign.is_empty() && !version.is_older_than_its_name) {
                continue;
            }
            let is_foreign = match self.digest(&version) {
                Some(digest) => foreign.contains(&digest),
                None => version.is_older_than_its_name,
            };
            if is_foreign {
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

    /// Each file's versions since it was last as committed. Of the earlier ones git has a copy.
    fn uncommitted_versions(&self) -> Vec<(RelPath, FileVersion)> {
        let mut versions = Vec::new();
        for (path, history) in &self.histories {
            let newest_first = history.versions.iter().rev();
            for version in newest_first.take_while(|version| !version.is_clean()) {
                versions.push((path.clone(), version.clone()));
            }
        }
        versions
    }

    /// A digest of a version's content that does not depend on its line endings. `None` if it is not known.
    fn digest(&mut self, version: &FileVersion) -> Option<String> {
        let file = self.reader.file(version);
        let text = Text::new(self.reader.bytes(&file)?);
        Some(hex_digest(&[without_cr(&text).bytes()]))
    }
}
