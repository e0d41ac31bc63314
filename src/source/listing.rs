//! What is searched and listed: in a repository, what git tracks or would add, less what `.ignore` names.

use std::collections::HashMap;
use std::fs;

use ignore::Match;
use ignore::gitignore::Gitignore;

use super::walk::{Kind, Visit, Walked};
use super::workspace::Workspace;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::git::Repo;

/// Few enough that the cores share the work evenly, and enough that handing it out costs little.
const FILES_PER_TASK: usize = 32;

impl Workspace {
    /// Visits every file below `folder`, on all cores, and keeps what `visit` gives. A file is visited itself, and a
    /// folder that is ignored is looked into, since the caller named it.
    pub fn walk<T: Send>(
        &self,
        folder: &RelPath,
        visit: impl Fn(&Visit) -> Option<T> + Sync,
    ) -> Result<Walked<T>> {
        if folder.is_outside() {
            return self.walk_with_ignored(folder, visit);
        }
        let root = self.root();
        let (repo, top) = match self.repo() {
            Ok(repo) if root.dir.is_dir(folder.to_os()) => self.innermost(repo, folder),
            _ => return root.walk(folder, true, &self.control, visit),
        };
        // The folder as that repository names it.
        let below = &folder.as_bytes()[top.as_bytes().len()..];
        let below = RelPath::new(below.strip_prefix(b"/").unwrap_or(below));
        if repo.ignores_folder(&below)? {
            return root.walk(folder, true, &self.control, visit);
        }
        let mut walked = Walked {
            found: Vec::new(),
            unreadable: Vec::new(),
        };
        let mut rules = IgnoreFiles {
            workspace: self,
            start: folder,
            folders: HashMap::new(),
        };
        // Git lists a submodule or another repository as one path, which is then asked for its own files.
        let mut pending = vec![(repo, top, below)];
        while let Some((repo, top, below)) = pending.pop() {
            repo.with_known_files(&below, |known| {
                walked
                    .unreadable
                    .extend(known.unreadable.iter().map(|path| top.join(path)));
                let paths = known.paths.iter().map(|path| top.join(path));
                let paths: Vec<_> = paths.filter(|path| rules.admit(path)).collect();
                let tasks: Vec<_> = paths.chunks(FILES_PER_TASK).collect();
                let results = parallel::map(&tasks, |paths| self.visit_all(paths, &visit));
                for (found, folders) in results {
                    walked.found.extend(found);
                    let nested = folders
                        .into_iter()
                        .filter(|folder| *folder != top && rules.folder(folder).is_some());
                    pending.extend(nested.filter_map(|folder| {
                        Some((self.nested(&folder)?, folder, RelPath::default()))
                    }));
                }
            })?;
            self.control.check()?;
        }
        walked.found.sort_by(|a, b| a.0.cmp(&b.0));
        walked.found.dedup_by(|a, b| a.0 == b.0);
        Ok(walked)
    }

    /// The same with no file left out.
    pub fn walk_with_ignored<T: Send>(
        &self,
        folder: &RelPath,
        visit: impl Fn(&Visit) -> Option<T> + Sync,
    ) -> Result<Walked<T>> {
        self.root().walk(folder, false, &self.control, visit)
    }

    /// What `visit` gives for the files among `paths`, and the folders among them.
    fn visit_all<T>(
        &self,
        paths: &[RelPath],
        visit: impl Fn(&Visit) -> Option<T>,
    ) -> (Vec<(RelPath, T)>, Vec<RelPath>) {
        let mut found = Vec::new();
        let mut folders = Vec::new();
        for path in paths.iter().take_while(|_| self.control.check().is_ok()) {
            let Ok(metadata) = fs::symlink_metadata(self.root().path().join(path.to_os())) else {
                continue;
            };
            match Kind::of(metadata.file_type()) {
                Kind::Folder => folders.push(path.clone()),
                kind => {
                    let size = (kind == Kind::File).then_some(metadata.len());
                    found.extend(
                        visit(&Visit { path, kind, size }).map(|kept| (path.clone(), kept)),
                    );
                }
            }
        }
        (found, folders)
    }

    /// The repository that has `folder`, and the path of the root from which its own paths count.
    fn innermost(&self, outer: Repo, folder: &RelPath) -> (Repo, RelPath) {
        let mut tops = folder.and_folders().filter(|top| !top.is_root());
        tops.find_map(|top| Some((self.nested(&top)?, top)))
            .unwrap_or((outer, RelPath::default()))
    }

    fn nested(&self, folder: &RelPath) -> Option<Repo> {
        self.root()
            .dir
            .symlink_metadata(folder.to_os().join(".git"))
            .ok()?;
        self.repo().ok()?.nested(folder).ok()
    }

    /// What a walk of `folders` passes over because git ignores it, or `.ignore` does.
    pub fn ignored(&self, folders: &[RelPath]) -> Vec<RelPath> {
        let Ok(repo) = self.repo() else {
            return folders
                .iter()
                .flat_map(|folder| self.root().ignored_at_top(folder))
                .collect();
        };
        let mut ignored = repo.ignored(folders).unwrap_or_default();
        for folder in folders {
            let mut rules = IgnoreFiles {
                workspace: self,
                start: folder,
                folders: HashMap::new(),
            };
            let known = repo.known_files(folder).unwrap_or_default();
            ignored.extend(
                known
                    .into_iter()
                    .filter(|path| self.root().has(path) && !rules.admit(path)),
            );
        }
        ignored
    }
}

/// The `.ignore` files, each read once.
struct IgnoreFiles<'a> {
    workspace: &'a Workspace,
    start: &'a RelPath,
    /// For each folder, the rules that hold in it, the nearest first. None if it is ignored, or is no real folder.
    folders: HashMap<RelPath, Option<Rules>>,
}

type Rules = Vec<std::rc::Rc<Gitignore>>;

impl IgnoreFiles<'_> {
    fn admit(&mut self, path: &RelPath) -> bool {
        let rules = self.folder(&RelPath::new(path.folder_and_name().0));
        rules.is_some_and(|rules| !self.is_ignored(&rules, path, false))
    }

    fn is_ignored(&self, rules: &Rules, path: &RelPath, is_folder: bool) -> bool {
        let whole = || self.workspace.root().path().join(path.to_os());
        let decision = rules
            .iter()
            .map(|rule| rule.matched(whole(), is_folder))
            .find(|found| !found.is_none());
        matches!(decision, Some(Match::Ignore(_))) && !self.start.is_within(path)
    }

    fn folder(&mut self, folder: &RelPath) -> Option<Rules> {
        if !self.folders.contains_key(folder) {
            let rules = self.read(folder);
            self.folders.insert(folder.clone(), rules);
        }
        self.folders[folder].clone()
    }

    fn read(&mut self, folder: &RelPath) -> Option<Rules> {
        let mut rules = if folder.is_root() {
            Rules::new()
        } else {
            self.folder(&RelPath::new(folder.folder_and_name().0))?
        };
        let whole = self.workspace.root().path().join(folder.to_os());
        // Git's index may still name files below a folder that has become a symlink.
        if self.is_ignored(&rules, folder, true) || !fs::symlink_metadata(&whole).ok()?.is_dir() {
            return None;
        }
        let file = whole
            .components()
            .collect::<std::path::PathBuf>()
            .join(".ignore");
        if file.is_file() {
            rules.insert(0, Gitignore::new(file).0.into());
        }
        Some(rules)
    }
}
