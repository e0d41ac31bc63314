//! Where the repository is, and how the root's paths map to git's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use tempfile::TempDir;

use super::command::{Git, allowed_variables};
use super::diff_filter::DiffFilter;
use super::oid::Oid;
use super::settings::Settings;
use crate::base::control::Control;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::{PathSet, RelPath, os_string};

const EMPTY_BLOB_SHA1: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const EMPTY_BLOB_SHA256: &str = "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813";
const EMPTY_TREE_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

type Variables = Vec<(OsString, OsString)>;

/// What does not change during a call.
#[derive(Clone)]
pub(crate) struct Location {
    top: PathBuf,
    git_dir: PathBuf,
    /// The root below `top`, with its final `/`; empty where the root is the top.
    prefix: Vec<u8>,
    sha256: bool,
    variables: Variables,
}

impl Location {
    /// Where this process's own variables point git from `folder`, if it has any: the top of the work tree, and
    /// `variables` with those added in a form that holds from every folder.
    pub fn inherited(
        folder: &Path,
        variables: &[(OsString, OsString)],
    ) -> Result<Option<(PathBuf, Variables)>> {
        let names = [
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_COMMON_DIR",
        ];
        let set = |name: &&str| {
            Some((
                name.into(),
                std::env::var_os(name).filter(|value| !value.is_empty())?,
            ))
        };
        let inherited: Variables = names.iter().filter_map(set).collect();
        if inherited.is_empty() {
            return Ok(None);
        }
        let all = [variables, &inherited].concat();
        let ask = |question: &[&str]| -> Result<OsString> {
            let git = Git::new(folder, &all, Control::default())
                .args(["rev-parse", "--path-format=absolute"]);
            let answer = git.args(question).output().map_err(|error| {
                ErrorKind::NotFound.error(
                    error.message,
                    "Mend GIT_DIR and GIT_WORK_TREE, or name a --root.",
                )
            })?;
            Ok(os_string(answer.strip_suffix(b"\n").unwrap_or(&answer)))
        };
        let top = ask(&["--show-toplevel"])?;
        let mut pinned = variables.to_vec();
        if inherited.iter().any(|(name, _)| name != "GIT_INDEX_FILE") {
            pinned.extend([
                ("GIT_WORK_TREE".into(), top.clone()),
                ("GIT_DIR".into(), ask(&["--git-dir"])?),
            ]);
        }
        for (name, question) in [
            ("GIT_INDEX_FILE", &["--git-path", "index"][..]),
            ("GIT_COMMON_DIR", &["--git-common-dir"]),
        ] {
            if inherited.iter().any(|(given, _)| given == name) {
                pinned.push((name.into(), ask(question)?));
            }
        }
        Ok(Some((top.into(), pinned)))
    }

    /// What [`Location::find`] would say of the top of an ordinary main work tree, without starting git. It is for a
    /// root of which git has said that before, and gives `None` for any other kind of repository.
    pub fn of_ordinary(root: &Path, variables: &[(OsString, OsString)]) -> Option<Self> {
        let git_dir = root.join(".git");
        let config = std::fs::read(git_dir.join("config")).ok()?.to_lowercase();
        let is_unusual = |line: &[u8]| {
            let settings = ["worktree", "objectformat", "bare = true"];
            settings
                .iter()
                .any(|start| line.trim().starts_with_str(start))
        };
        if git_dir.is_symlink() || config.lines().any(is_unusual) {
            return None;
        }
        Some(Self {
            top: root.into(),
            git_dir,
            prefix: Vec::new(),
            sha256: false,
            variables: variables.into(),
        })
    }

    pub fn find(
        root: &Path,
        variables: &[(OsString, OsString)],
        control: &Control,
    ) -> Result<Self> {
        let ask = |questions: &[&str]| {
            let answer = Git::new(root, variables, control.clone())
                .arg("rev-parse")
                .args(questions)
                .finish()?;
            if answer.stderr.contains("not a git repository")
                || answer.stderr.contains("must be run in a work tree")
            {
                let hint = "Run `git init` there, or start morsel with --root in a work tree.";
                return Err(ErrorKind::NotFound.error(
                    format!("{} is not in a git repository.", root.display()),
                    hint,
                ));
            }
            answer.ok()
        };
        // The answers come a line each; only the last may hold a newline of its own.
        let answer = ask(&["--show-object-format", "--show-cdup", "--absolute-git-dir"])?;
        let mut lines = answer
            .strip_suffix(b"\n")
            .unwrap_or(&answer)
            .splitn_str(3, "\n");
        let sha256 = lines.next() == Some(b"sha256");
        let (up, Some(git_dir)) = (lines.next().unwrap_or_default(), lines.next()) else {
            let message = format!("{} is not in a git work tree.", root.display());
            return Err(
                ErrorKind::NotFound.error(message, "Start morsel with --root in a work tree.")
            );
        };
        let top = root
            .ancestors()
            .nth(up.find_iter("../").count())
            .unwrap_or(root);
        let mut prefix = root
            .strip_prefix(top)
            .map(RelPath::from_os)
            .unwrap_or_default()
            .as_bytes()
            .to_vec();
        if !prefix.is_empty() {
            prefix.push(b'/');
        }
        Ok(Self {
            top: top.into(),
            git_dir: os_string(git_dir).into(),
            prefix,
            sha256,
            variables: variables.into(),
        })
    }
}

/// The repository, for the length of one call. The root may be a folder below the top of its work tree.
#[derive(Clone)]
pub(crate) struct Repo {
    location: Arc<Location>,
    control: Control,
    /// Where new objects go, if not into the repository.
    _overlay: Option<Arc<TempDir>>,
    reading: Arc<Mutex<Option<Arc<IndexReading>>>>,
    /// Read when the first is needed.
    settings: Arc<Mutex<Option<Arc<Settings>>>>,
    /// Narrows [`Repo::default_diff`], and nothing else.
    pub diff_filter: DiffFilter,
    /// Whether a command fails when a clean or smudge filter does. Git itself goes on with the unfiltered content.
    needs_filters: bool,
}

/// What `ls-files` printed of some paths. It holds for as long as the index has the same checksum.
pub(super) struct IndexReading {
    pub stamp: [u8; 20],
    pub paths: Vec<RelPath>,
    pub rows: Vec<u8>,
}

impl IndexReading {
    pub fn covers(&self, paths: &[RelPath]) -> bool {
        let (read, whole) = (PathSet::new(&self.paths), [RelPath::default()]);
        if paths.is_empty() { &whole } else { paths }
            .iter()
            .all(|path| read.has(path))
    }
}

impl Repo {
    pub fn new(location: Arc<Location>, control: Control) -> Self {
        Self {
            location,
            control,
            _overlay: None,
            reading: Arc::default(),
            settings: Arc::default(),
            diff_filter: DiffFilter::default(),
            needs_filters: false,
        }
    }

    /// The same repository for a write, which must never store or check out content that has missed its filter.
    pub fn needing_filters(self) -> Self {
        Self {
            needs_filters: true,
            ..self
        }
    }

    /// A command that runs from the top of the work tree.
    pub(super) fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        Git::new(
            &self.location.top,
            &self.location.variables,
            self.control.clone(),
        )
        .needing_filters(self.needs_filters)
        .args(arguments)
    }

    /// A command for one of the user's hooks.
    pub(super) fn hook(&self, program: &Path) -> Git {
        Git::program(
            program.as_ref(),
            &self.location.top,
            &self.location.variables,
            self.control.clone(),
        )
    }

    pub(super) fn remember(&self, reading: IndexReading) {
        *self.reading.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(reading));
    }

    pub(super) fn last_reading(&self) -> Option<Arc<IndexReading>> {
        self.reading
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The same repository, for work that must finish even if the call is cancelled.
    pub fn uninterruptible(&self) -> Self {
        Self {
            control: Control::default(),
            ..self.clone()
        }
    }

    /// The same repository with `folder` as its object store.
    pub(super) fn storing_in(&self, folder: TempDir) -> Self {
        let mut location = Location::clone(&self.location);
        location
            .variables
            .push(("GIT_OBJECT_DIRECTORY".into(), folder.path().into()));
        Self {
            _overlay: Some(Arc::new(folder)),
            needs_filters: self.needs_filters,
            ..Self::new(Arc::new(location), self.control.clone())
        }
    }

    /// The top of the work tree.
    pub(super) fn top(&self) -> &Path {
        &self.location.top
    }

    /// An environment variable as git sees it, unless it is empty.
    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        let own = self
            .location
            .variables
            .iter()
            .rfind(|(own, _)| own == name)
            .map(|(_, value)| value.clone());
        own.or_else(|| std::env::var_os(name))
            .filter(|value| !value.is_empty())
    }

    /// This work tree's own git folder.
    pub fn git_dir(&self) -> &Path {
        &self.location.git_dir
    }

    pub fn index_path(&self) -> PathBuf {
        let named = self
            .location
            .variables
            .iter()
            .find(|(name, _)| name == "GIT_INDEX_FILE");
        named.map_or_else(|| self.git_dir().join("index"), |(_, path)| path.into())
    }

    /// The repository whose work tree is `folder` of the root, such as a submodule.
    pub fn nested(&self, folder: &RelPath) -> Result<Self> {
        let top = self.top().join(os_string(&self.git_path(folder)));
        let location = Location::find(
            &top,
            &allowed_variables(&self.location.variables),
            &self.control,
        )?;
        Ok(Self::new(Arc::new(location), self.control.clone()))
    }

    /// The git folder that all work trees share.
    pub(super) fn common_dir(&self) -> PathBuf {
        let way_there = std::fs::read(self.git_dir().join("commondir")).unwrap_or_default();
        self.git_dir().join(os_string(way_there.trim_ascii_end()))
    }

    /// The root as git names it, with its final `/`; empty where the root is the top.
    pub fn prefix(&self) -> &[u8] {
        &self.location.prefix
    }

    /// A path of the root as git names it.
    pub fn git_path(&self, path: &RelPath) -> Vec<u8> {
        let joined = [self.prefix(), path.as_bytes()].concat();
        joined.strip_suffix(b"/").unwrap_or(&joined).to_vec()
    }

    /// Paths as the input of a command with `-z --stdin`.
    pub(super) fn names<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> Vec<u8> {
        paths
            .flat_map(|path| self.git_path(path).into_iter().chain([0]))
            .collect()
    }

    /// A path that git printed as the root names it, unless it is outside.
    pub fn root_path(&self, git_path: &[u8]) -> Option<RelPath> {
        git_path.strip_prefix(self.prefix()).map(RelPath::new)
    }

    /// The last arguments of a command that is to see only `paths`, taken literally; with none, the whole root.
    pub fn pathspecs(&self, paths: &[RelPath]) -> Vec<OsString> {
        let whole = [RelPath::default()];
        let paths = if paths.is_empty() || paths.iter().any(RelPath::is_root) {
            &whole
        } else {
            paths
        };
        let paths = paths
            .iter()
            .map(|path| self.git_path(path))
            .filter(|path| !path.is_empty());
        ["--".into()]
            .into_iter()
            .chain(paths.map(|path| os_string(&[b":(literal)", &path[..]].concat())))
            .collect()
    }

    /// The same with the [`DiffFilter`].
    pub(super) fn filtered_pathspecs(&self, paths: &[RelPath]) -> Vec<OsString> {
        let mut pathspecs = if paths.is_empty() && self.diff_filter.picks_files() {
            vec!["--".into()]
        } else if self.prefix().is_empty() && paths.iter().any(RelPath::is_root) {
            // The whole work tree needs a name here, or the globs alone would pick.
            vec!["--".into(), ".".into()]
        } else {
            self.pathspecs(paths)
        };
        pathspecs.extend(self.diff_filter.pathspecs(self.prefix()));
        pathspecs
    }

    pub(super) fn settings(&self) -> Result<Arc<Settings>> {
        let mut known = self.settings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(settings) = &*known {
            return Ok(Arc::clone(settings));
        }
        let listing = self.git(["config", "-z", "--list"]).output()?;
        Ok(Arc::clone(
            known.insert(Arc::new(Settings::parse(&listing))),
        ))
    }

    /// Makes the next question about a setting read them all anew.
    pub(super) fn forget_settings(&self) {
        *self.settings.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// The value of a boolean setting, if it has one.
    pub(super) fn switch(&self, key: &str) -> Result<Option<bool>> {
        Ok(self.settings()?.switch(key))
    }

    /// The file that `core.attributesFile` names, if it is set. Git expands a `~` in it.
    pub(super) fn configured_attributes_file(&self) -> Result<Option<PathBuf>> {
        const KEY: &str = "core.attributesFile";
        if self.settings()?.text(KEY).is_none() {
            return Ok(None);
        }
        let path = self.git(["config", "--type=path", KEY]).output()?;
        Ok(Some(self.top().join(os_string(path.trim_end()))))
    }

    /// Whether git fetches the objects that it lacks when they are needed, as in a blobless clone.
    pub fn is_partial_clone(&self) -> Result<bool> {
        Ok(self.settings()?.iter().any(|setting| {
            setting.key == b"extensions.partialclone"
                || (setting.section() == b"remote"
                    && setting.name_in_subsection() == Some(b"promisor"))
        }))
    }

    /// Where git checks out no symlinks, a plain file that holds the target stands for one.
    pub fn has_symlinks(&self) -> Result<bool> {
        Ok(self.switch("core.symlinks")?.unwrap_or(true))
    }

    /// The row of zeros that stands for no object.
    pub fn null_oid(&self) -> Oid {
        Oid::new("0".repeat(self.empty_tree().as_str().len()))
    }

    pub fn empty_blob(&self) -> Oid {
        Oid::new(if self.location.sha256 {
            EMPTY_BLOB_SHA256
        } else {
            EMPTY_BLOB_SHA1
        })
    }

    pub fn empty_tree(&self) -> Oid {
        Oid::new(if self.location.sha256 {
            EMPTY_TREE_SHA256
        } else {
            EMPTY_TREE_SHA1
        })
    }
}
