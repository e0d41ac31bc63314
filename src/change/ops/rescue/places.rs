//! The places where work can be once a shell command has ended: the work tree, the commits that HEAD and the branches
//! have moved to, and new stashes.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::work::FileContent;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::conversation::ShellRun;
use crate::git::{Comparison, Mode, Objects, Oid, TreeEntry, TreeReader, Writer};
use crate::patch::hex_digest;
use crate::source::RawFile;
use crate::source::contents::{ContentStore, OnDisk};
use crate::source::snapshot::MAX_FILE_BYTES;

/// If no more files than this are new, a file that has gone is compared with each. Otherwise only with its namesakes.
const MAX_RENAME_CANDIDATES: usize = 50;

pub(super) struct Places<'a> {
    pub writer: &'a Writer,
    run: &'a ShellRun,
    store: ContentStore,
    objects: Objects,
    commits: Vec<CommitPlace>,
    /// For each commit that has been asked about, the files that have appeared since.
    arrivals: HashMap<Oid, Vec<NewFile>>,
    /// The digests of the dirty and untracked files.
    digests: HashSet<&'a str>,
    /// The paths whose bytes on disk pass through a filter or a change of encoding.
    converted: BTreeSet<RelPath>,
}

struct CommitPlace {
    commit: Oid,
    tree: TreeReader,
    origin: CommitOrigin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CommitOrigin {
    /// `git commit` or `git stash` made it during the command.
    MadeNow,
    /// The same for the third parent of a stash, which has only the untracked files.
    UntrackedOfStash,
    /// HEAD or a branch is at it for another reason, such as a pull or a reset.
    Other,
}

/// A file at a path that had none.
#[derive(Clone)]
struct NewFile {
    path: RelPath,
    /// `None` for a file on disk.
    entry: Option<TreeEntry>,
}

impl<'a> Places<'a> {
    pub fn new(writer: &'a Writer, run: &'a ShellRun) -> Result<Self> {
        let mut places = Self {
            writer,
            run,
            store: ContentStore::of(writer),
            objects: writer.objects()?,
            commits: Vec::new(),
            arrivals: HashMap::new(),
            digests: run
                .after
                .files
                .values()
                .filter_map(|file| file.disk.digest())
                .collect(),
            converted: BTreeSet::new(),
        };
        let (before, after) = (&run.before, &run.after);
        if let Some(head) = &after.head {
            let origin = places.origin("HEAD", before.head.as_ref(), head)?;
            places.add_commit(head, origin)?;
        }
        for (name, tip) in &after.branches {
            let old = before.branches.get(name);
            if old != Some(tip) && after.head.as_ref() != Some(tip) {
                let origin = places.origin(name, old, tip)?;
                places.add_commit(tip, origin)?;
            }
        }
        let is_new = |oid: &&Oid| before.stashes.iter().all(|old| old.oid != **oid);
        let stashes = after.stashes.iter().map(|stash| &stash.oid).filter(is_new);
        let mut stashes: Vec<_> = stashes.cloned().collect();
        if after.is_stopped {
            let stopped = writer.stopped()?;
            stashes.extend(stopped.and_then(|stopped| stopped.autostash().cloned()));
        }
        for stash in stashes {
            places.add_commit(&stash, CommitOrigin::MadeNow)?;
            if let Some(untracked) = places.objects.commit(&stash)?.parents.get(2) {
                places.add_commit(untracked, CommitOrigin::UntrackedOfStash)?;
            }
        }
        let dirty: BTreeSet<_> = before.files.keys().chain(after.files.keys()).collect();
        let conversions = writer.are_converted(dirty.iter().copied())?;
        for (path, is_converted) in dirty.into_iter().zip(conversions) {
            if is_converted {
                places.converted.insert(path.clone());
            }
        }
        Ok(places)
    }

    fn add_commit(&mut self, commit: &Oid, origin: CommitOrigin) -> Result<()> {
        self.commits.push(CommitPlace {
            commit: commit.clone(),
            tree: self.writer.tree(commit)?,
            origin,
        });
        Ok(())
    }

    /// Asks the reflog how the ref `name` has come from `old` to `tip`.
    fn origin(&self, name: &str, old: Option<&Oid>, tip: &Oid) -> Result<CommitOrigin> {
        if old != Some(tip)
            && let [last] = &self.writer.moves(name, 1)?[..]
            && last.to == *tip
            && last.reason.starts_with("commit")
        {
            return Ok(CommitOrigin::MadeNow);
        }
        Ok(CommitOrigin::Other)
    }

    pub fn was_made_now(&self, commit: &Oid) -> bool {
        let mut places = self.commits.iter();
        places.any(|place| place.commit == *commit && place.origin == CommitOrigin::MadeNow)
    }

    /// Whether one of the commits has exactly this at `path`, which spares reading it.
    pub fn has_entry(&mut self, path: &RelPath, entry: Option<&TreeEntry>) -> Result<bool> {
        for place in &mut self.commits {
            let may_lack_it = entry.is_some() || place.origin != CommitOrigin::UntrackedOfStash;
            if may_lack_it && place.tree.entry(path)?.as_ref() == entry {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each version of `path`. `None` is a place where the file does not exist.
    pub fn versions(&mut self, path: &RelPath) -> Result<Vec<Option<FileContent>>> {
        let mut versions = self.committed_versions(path, |_| true)?;
        if let Some(file) = self.run.after.files.get(path) {
            versions.push(self.on_disk(path, &file.disk)?);
        }
        Ok(versions)
    }

    /// The versions of `path` in the commits and stashes that the command made.
    pub fn versions_made_now(&mut self, path: &RelPath) -> Result<Vec<Option<FileContent>>> {
        self.committed_versions(path, |origin| origin != CommitOrigin::Other)
    }

    fn committed_versions(
        &mut self,
        path: &RelPath,
        is_wanted: impl Fn(CommitOrigin) -> bool,
    ) -> Result<Vec<Option<FileContent>>> {
        let mut entries = Vec::new();
        for place in self
            .commits
            .iter_mut()
            .filter(|place| is_wanted(place.origin))
        {
            let entry = place.tree.entry(path)?;
            if entry.is_some() || place.origin != CommitOrigin::UntrackedOfStash {
                entries.push(entry);
            }
        }
        entries
            .iter()
            .map(|entry| self.stored(entry.as_ref()))
            .collect()
    }

    /// The new files that `path` may have been moved or copied to. They are new since the commit `since`.
    pub fn arrivals_like(
        &mut self,
        path: &RelPath,
        since: Option<&Oid>,
    ) -> Result<Vec<FileContent>> {
        let since = since.cloned().unwrap_or_else(|| self.writer.empty_tree());
        if !self.arrivals.contains_key(&since) {
            self.arrivals
                .insert(since.clone(), self.find_arrivals(&since)?);
        }
        let all = &self.arrivals[&since];
        let is_candidate = |arrival: &&NewFile| {
            let is_namesake = arrival.path.folder_and_name().1 == path.folder_and_name().1;
            arrival.path != *path && (is_namesake || all.len() <= MAX_RENAME_CANDIDATES)
        };
        let candidates = all.iter().filter(is_candidate).take(MAX_RENAME_CANDIDATES);
        let mut contents = Vec::new();
        for NewFile { path, entry } in candidates.cloned().collect::<Vec<_>>() {
            contents.extend(match entry {
                Some(entry) => self.stored(Some(&entry))?,
                None => self.on_disk(&path, &self.run.after.files[&path].disk)?,
            });
        }
        Ok(contents)
    }

    fn find_arrivals(&self, old: &Oid) -> Result<Vec<NewFile>> {
        let (before, after) = (&self.run.before, &self.run.after);
        let mut arrivals = Vec::new();
        for (path, file) in &after.files {
            if file.head.is_none() && !before.files.contains_key(path) {
                let path = path.clone();
                arrivals.push(NewFile { path, entry: None });
            }
        }
        for place in self.commits.iter().filter(|place| place.commit != *old) {
            let comparison = Comparison::Trees {
                old: old.clone(),
                new: place.commit.clone(),
            };
            for change in self.writer.swaps(&comparison)? {
                if change.before.is_none()
                    && let Some(path) = self.writer.root_path(change.path.as_bytes())
                {
                    let entry = change.after;
                    arrivals.push(NewFile { path, entry });
                }
            }
        }
        Ok(arrivals)
    }

    /// The content of an entry of a tree or of the index. Its ID stands for one that is very large, or no file.
    pub fn stored(&mut self, entry: Option<&TreeEntry>) -> Result<Option<FileContent>> {
        let Some(TreeEntry { mode, oid }) = entry.filter(|entry| entry.mode != Mode::Tree) else {
            return Ok(None);
        };
        let bytes = if *mode == Mode::Submodule || self.objects.size(oid)? > MAX_FILE_BYTES {
            oid.as_str().into()
        } else {
            self.objects.read(oid)?
        };
        Ok(Some(FileContent { mode: *mode, bytes }))
    }

    pub fn in_commit(&mut self, commit: &Oid, path: &RelPath) -> Result<Option<FileContent>> {
        let entry = self.writer.tree(commit)?.entry(path)?;
        self.stored(entry.as_ref())
    }

    /// Whether a snapshot has lately found a dirty file with these very bytes.
    pub fn was_uncommitted(&self, bytes: &[u8]) -> bool {
        self.store.size(&hex_digest(&[bytes])) > 0
    }

    /// The content of a snapshot's file, after its clean filter.
    pub fn on_disk(&mut self, path: &RelPath, disk: &OnDisk) -> Result<Option<FileContent>> {
        let Some(RawFile { kind, mut bytes }) = self.store.read(disk)? else {
            return Ok(None);
        };
        let mode = kind.mode();
        if mode.is_regular() && self.converted.contains(path) {
            bytes = self.writer.cleaned_as(path, &bytes)?;
        }
        Ok(Some(FileContent { mode, bytes }))
    }

    /// Whether some dirty or untracked file has these very bytes.
    pub fn is_on_disk_somewhere(&self, disk: &OnDisk) -> bool {
        disk.digest()
            .is_some_and(|digest| self.digests.contains(digest))
    }

    pub fn is_converted(&self, path: &RelPath) -> bool {
        self.converted.contains(path)
    }
}
