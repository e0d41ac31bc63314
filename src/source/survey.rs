//! Goes through the text of every file that a search covers, in the work tree or a revision.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::file::Content;
use super::origin::Source;
use super::role::Role;
use super::walk::{Glob, Kind, Visit};
use super::workspace::Workspace;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;

/// The files that a call searches.
pub(crate) struct Scope<'a> {
    workspace: &'a Workspace,
    /// Reading a revision takes its one git process.
    revision: Option<Mutex<Source<'a>>>,
    pub starts: Vec<RelPath>,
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
    pub any_picked: bool,
}

enum Outcome<T> {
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
        starts.extend(paths.is_empty().then(RelPath::default));
        starts.sort_unstable();
        starts.dedup();
        let glob = Glob::new(workspace.root(), None)?;
        Ok(Self {
            workspace,
            revision: revision.map(|_| Mutex::new(source)),
            starts,
            glob,
            with_ignored: false,
        })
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
        let (workspace, any_picked) = (self.workspace, AtomicBool::new(false));
        let examine = |path: &RelPath| {
            any_picked.store(true, Ordering::Relaxed);
            match () {
                () if !wanted(path) => None,
                () if workspace.root().hides_content(path) => Some(Outcome::Denied),
                () => {
                    let outcome = self.content(path).and_then(|content| {
                        let is_odd =
                            matches!(content, Content::Binary { .. }) && Role::is_code(path);
                        Ok(look(path, content)?
                            .map(Outcome::Found)
                            .or(is_odd.then_some(Outcome::BinaryCode)))
                    });
                    outcome.unwrap_or(Some(Outcome::Unreadable))
                }
            }
        };
        let (mut outcomes, mut unreadable_folders) = (Vec::new(), Vec::new());
        for start in &self.starts {
            let visit = |visit: &Visit| match visit.kind {
                _ if !self.glob.picks(visit.path, start) => None,
                Kind::File => examine(visit.path),
                kind => (kind == Kind::Symlink).then_some(Outcome::Link),
            };
            if !self.with_source(|source| source.is_folder(start))? {
                // One file that is not text is an error; among several it is passed over, as in a folder.
                if self.starts.len() == 1 {
                    self.with_source(|source| source.content(start)?.text(start))?;
                }
                outcomes.extend(examine(start).map(|outcome| (start.clone(), outcome)));
            } else if self.is_work_tree() {
                let walked = if self.with_ignored {
                    workspace.walk_with_ignored(start, visit)?
                } else {
                    workspace.walk(start, visit)?
                };
                outcomes.extend(walked.found);
                unreadable_folders.extend(walked.unreadable);
            } else {
                let (paths, _) = self.with_source(|source| source.files(start))?;
                let visited = parallel::map(&paths, |path| {
                    visit(&Visit {
                        path,
                        kind: Kind::File,
                        size: None,
                    })
                });
                outcomes.extend(
                    paths
                        .into_iter()
                        .zip(visited)
                        .filter_map(|(path, outcome)| Some((path, outcome?))),
                );
            }
        }
        workspace.control.check()?;
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        outcomes.dedup_by(|a, b| a.0 == b.0);
        let (found, denied, unreadable, links) = Default::default();
        let mut survey = Survey {
            found,
            denied,
            unreadable,
            unreadable_folders,
            links,
            binary_code: Vec::new(),
            any_picked: any_picked.into_inner(),
        };
        for (path, outcome) in outcomes {
            match outcome {
                Outcome::Found(kept) => survey.found.push((path, kept)),
                Outcome::Denied => survey.denied.push(path),
                Outcome::Unreadable => survey.unreadable.push(path),
                Outcome::Link => survey.links.push(path),
                Outcome::BinaryCode => survey.binary_code.push(path),
            }
        }
        Ok(survey)
    }

    fn with_source<R>(&self, ask: impl FnOnce(&mut Source) -> Result<R>) -> Result<R> {
        match &self.revision {
            Some(source) => ask(&mut source.lock().unwrap_or_else(PoisonError::into_inner)),
            None => ask(&mut Source::new(self.workspace, None)?),
        }
    }
}
