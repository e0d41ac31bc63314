//! Files that were not written here, but came from a place of which nothing is recorded: an ignored folder, a denied
//! file, or outside the root. A file's modification time gives it away, since `mv` keeps that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::authorship::Authorship;
use super::file_authors::{is_last_work_only_by, last_dirty};
use super::replay::without_cr;
use super::versions::{FileVersion, Kept};
use crate::base::conversation::ConversationId;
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

    /// The files that `conversation` seems to have written, but only moved to their place: from another hand's
    /// uncommitted file that went by that move, or from where nothing is recorded.
    pub fn brought_in_by(&mut self, conversation: &ConversationId) -> HashSet<RelPath> {
        let mut arrived: BTreeMap<u64, Vec<FileVersion>> = BTreeMap::new();
        for history in self.histories.values() {
            for (position, version) in history.versions.iter().enumerate() {
                // A backup that is moved back is whose the file was then.
                let mut earlier = history.versions[..position].iter();
                if version.was_moved_here && earlier.all(|other| other.kept != version.kept) {
                    let versions = arrived.entry(version.interval).or_default();
                    versions.push(version.clone());
                }
            }
        }
        let mut foreign = HashSet::new();
        for (interval, versions) in arrived {
            let sources = self.replaced_in(interval, conversation, &foreign);
            for version in versions {
                let source = self.identity(&version).and_then(|id| sources.get(&id));
                if let (Kept::Raw(disk), None | Some(true)) = (version.kept, source) {
                    foreign.insert(disk);
                }
            }
        }
        let mut files = HashSet::new();
        for (path, history) in &self.histories {
            if has_any(last_dirty(&history.versions), &foreign) {
                files.insert(path.clone());
            }
        }
        files
    }

    /// The files that are exact copies of an untracked file which another hand wrote, and has since removed.
    pub fn last_copies(&self) -> HashSet<&RelPath> {
        let mut removed = HashSet::new();
        for history in self.histories.values() {
            if let [earlier @ .., last] = &history.versions[..]
                && let Some(Kept::Raw(disk)) = earlier.last().map(|version| &version.kept)
                && last.is_clean()
                && last.head == last.head_before
                && !last.author.may_be(&self.asker)
                && !is_last_work_only_by(earlier, &self.asker)
            {
                removed.extend(disk.digest());
            }
        }
        removed.remove(hex_digest(&[b""]).as_str());
        let mut copies = HashSet::new();
        for (path, history) in &self.histories {
            if let Some(Kept::Raw(disk)) = history.versions.last().map(|version| &version.kept)
                && disk.digest().is_some_and(|digest| removed.contains(digest))
            {
                copies.insert(path);
            }
        }
        copies
    }

    /// The contents that an interval replaced, each with whether it was another hand's file that is gone from its place.
    fn replaced_in(
        &mut self,
        interval: u64,
        conversation: &ConversationId,
        foreign: &HashSet<OnDisk>,
    ) -> HashMap<String, bool> {
        let mut replaced = Vec::new();
        for history in self.histories.values() {
            let versions = &history.versions;
            let position = versions.iter().rposition(|each| each.interval == interval);
            let Some((after, earlier @ [.., before])) =
                position.and_then(|position| versions[..=position].split_last())
            else {
                continue;
            };
            // After `sed -i.bak` or `mv a a.old; edit a.old > a`, the work goes on in its old place.
            let is_gone = after.is_clean() || after.kept == Kept::Raw(OnDisk::Absent);
            let is_own = is_last_work_only_by(earlier, conversation)
                && !has_any(last_dirty(earlier), foreign);
            replaced.push((before.clone(), is_gone && !before.is_clean() && !is_own));
        }
        let mut contents = HashMap::new();
        for (version, is_foreign) in replaced {
            if let Some(identity) = self.identity(&version) {
                *contents.entry(identity).or_default() |= is_foreign;
            }
        }
        contents
    }

    /// What a version keeps when it is moved: its digest or, if it was recorded by name only, its size and time.
    fn identity(&mut self, version: &FileVersion) -> Option<String> {
        match &version.kept {
            Kept::Raw(OnDisk::NameOnly { fingerprint }) => Some(fingerprint.clone()),
            _ => self.digest(version),
        }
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

fn has_any(versions: &[FileVersion], contents: &HashSet<OnDisk>) -> bool {
    let mut kept = versions.iter().map(|version| &version.kept);
    kept.any(|kept| matches!(kept, Kept::Raw(disk) if contents.contains(disk)))
}
