//! Goes through the text of every file that a search covers, in the work tree or a revision.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::file::Content;
use super::origin::Source;
use super::role::Role;
use super::walk::{Glob, Kind, Visit, Walked};
use super::workspace::Workspace;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;

/// The files that a call searches.
pub(crate) struct Scope<'a> {
    workspace: &'a Workspace,
    /// Reading a revision takes its one git process.
    revision: Option<Mutex<Source<'a>>>,
    /// The files and folders that the caller named.
    pub starts: Vec<RelPath>,
    /// Those that [`Self::pass_over_missing`] took out of `starts`.
    pub missing: Vec<RelPath>,
    pub glob: Glob,
    pub with_ignored: bool,
}

/// What a search found, and what it passed over. Each list is in the order of the paths.
pub(crate) struct Survey<T> {
    pub found: Vec<(RelPath, T)>,
    pub denied: Vec<RelPath>,
    pub unreadable: Vec<RelPath>,
    pub unreadable_folders: Vec<RelPath>,
    pub links: Vec<RelPath>,
    /// Files that are not text, though their names say that they are code.
    pub binary_code: Vec<RelPath>,
    /// Whether there was any file to search, once the glob had its say.
    pub any_picked: bool,
}

/// What came of one file, unless it was simply not wanted or had nothing.
enum FileOutcome<T> {
    Found(T),
    Denied,
    Unreadable,
    Link,
    BinaryCode,
}

impl<'a> Scope<'a> {
    /// With no `paths`, the whole root.
    pub fn new(workspace: &'a Workspace, revision: Option<&str>, paths: &[String]) -> Result<Self> {
        let mut source = Source::new(workspace, revision)?;
        let mut starts = paths
            .iter()
            .map(|path| source.resolve(path))
            .collect::<Result<Vec<_>>>()?;
        if starts.is_empty() {
            starts.push(RelPath::default());
        }
        starts.sort_unstable();
        starts.dedup();
        let glob = Glob::new(workspace.root(), None)?;
        Ok(Self {
            workspace,
            revision: revision.map(|_| Mutex::new(source)),
            starts,
            missing: Vec::new(),
            glob,
            with_ignored: false,
        })
    }

    /// Leaves out the starts that do not exist, unless none does. A survey fails on any that it still has.
    pub fn pass_over_missing(&mut self) -> Result<()> {
        let (present, missing): (Vec<_>, Vec<_>) = self.with_source(|source| {
            Ok(self
                .starts
                .iter()
                .cloned()
                .partition(|start| source.has(&start.to_argument())))
        })?;
        if !present.is_empty() {
            self.starts = present;
            self.missing = missing;
        }
        Ok(())
    }

    pub fn is_work_tree(&self) -> bool {
        self.revision.is_none()
    }

    /// What a file that a survey came by holds.
    pub fn content(&self, path: &RelPath) -> Result<Content> {
        match &self.revision {
            Some(source) => source
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .content(path),
            None => self.workspace.root().walked_content(path),
        }
    }

    /// Keeps what `look` gives for each file that `wanted` admits, on all cores.
    pub fn survey<T: Send>(
        &self,
        wanted: impl Fn(&RelPath) -> bool + Sync,
        look: impl Fn(&RelPath, Content) -> Result<Option<T>> + Sync,
    ) -> Result<Survey<T>> {
        self.workspace.control.report("Searching the files");
        let any_picked = AtomicBool::new(false);
        let examine = |path: &RelPath| {
            any_picked.store(true, Ordering::Relaxed);
            if !wanted(path) {
                return None;
            }
            self.examine(path, &look)
                .unwrap_or(Some(FileOutcome::Unreadable))
        };
        let mut outcomes = Vec::new();
        let mut unreadable_folders = Vec::new();
        for start in &self.starts {
            let walked = self.walk(start, &examine)?;
            outcomes.extend(walked.found);
            unreadable_folders.extend(walked.unreadable);
        }
        self.workspace.control.check()?;
        outcomes.sort_by(|(a, _), (b, _)| a.cmp(b));
        outcomes.dedup_by(|(a, _), (b, _)| a == b);
        let mut survey = Survey {
            found: Vec::new(),
            denied: Vec::new(),
            unreadable: Vec::new(),
            unreadable_folders,
            links: Vec::new(),
            binary_code: Vec::new(),
            any_picked: any_picked.into_inner(),
        };
        for (path, outcome) in outcomes {
            match outcome {
                FileOutcome::Found(kept) => survey.found.push((path, kept)),
                FileOutcome::Denied => survey.denied.push(path),
                FileOutcome::Unreadable => survey.unreadable.push(path),
                FileOutcome::Link => survey.links.push(path),
                FileOutcome::BinaryCode => survey.binary_code.push(path),
            }
        }
        Ok(survey)
    }

    fn examine<T>(
        &self,
        path: &RelPath,
        look: impl Fn(&RelPath, Content) -> Result<Option<T>>,
    ) -> Result<Option<FileOutcome<T>>> {
        if self.workspace.root().hides_content(path) {
            return Ok(Some(FileOutcome::Denied));
        }
        let content = self.content(path)?;
        let is_binary_code = matches!(content, Content::Binary { .. }) && Role::is_code(path);
        Ok(match look(path, content)? {
            Some(found) => Some(FileOutcome::Found(found)),
            None if is_binary_code => Some(FileOutcome::BinaryCode),
            None => None,
        })
    }

    /// Examines the file `start`, or the files below that folder which the glob picks.
    fn walk<T: Send>(
        &self,
        start: &RelPath,
        examine: &(impl Fn(&RelPath) -> Option<FileOutcome<T>> + Sync),
    ) -> Result<Walked<FileOutcome<T>>> {
        let visit = |visit: &Visit| match visit.kind {
            _ if !self.glob.picks(visit.path, start) => None,
            Kind::File => examine(visit.path),
            Kind::Symlink => Some(FileOutcome::Link),
            Kind::Folder | Kind::Special => None,
        };
        let mut walked = Walked {
            found: Vec::new(),
            unreadable: Vec::new(),
        };
        if !self.with_source(|source| source.is_folder(start))? {
            // One file that is not text is an error; among several it is passed over, as in a folder.
            if self.starts.len() == 1 {
                self.with_source(|source| source.content(start)?.text(start))?;
            }
            walked
                .found
                .extend(examine(start).map(|outcome| (start.clone(), outcome)));
        } else if !self.is_work_tree() {
            let paths = self.with_source(|source| source.files_below(start))?.files;
            let visit_file = |path: &RelPath| {
                Some((
                    path.clone(),
                    visit(&Visit {
                        path,
                        kind: Kind::File,
                        size: None,
                    })?,
                ))
            };
            walked
                .found
                .extend(parallel::map(&paths, visit_file).into_iter().flatten());
        } else if self.with_ignored {
            walked = self.workspace.walk_with_ignored(start, visit)?;
        } else {
            walked = self.workspace.walk(start, visit)?;
        }
        Ok(walked)
    }

    fn with_source<R>(&self, ask: impl FnOnce(&mut Source) -> Result<R>) -> Result<R> {
        match &self.revision {
            Some(source) => ask(&mut source.lock().unwrap_or_else(PoisonError::into_inner)),
            None => ask(&mut Source::new(self.workspace, None)?),
        }
    }
}
