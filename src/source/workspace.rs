//! What an engine can reach in one call: the settings, the root, the repository, and the handle that cancels it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::outlines::Outlines;
use super::root::{Root, find_root};
use crate::base::control::Control;
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, ErrorKind, Race, Result};
use crate::base::options::Options;
use crate::base::path::RelPath;
use crate::git::{Activity, Location, Repo, allowed_variables};

/// A file that was written this lately is taken to be in use.
const JUST_NOW: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Workspace {
    shared: Arc<Shared>,
    /// The root and the repository are found for each call, since either may be made anew while a server runs.
    root: Arc<Root>,
    location: Arc<OnceLock<Result<Arc<Location>>>>,
    /// Git's environment. It may pin git to one work tree, so it does not follow a call into another.
    variables: Arc<[(OsString, OsString)]>,
    conversation: Option<ConversationId>,
    pub control: Control,
}

/// What outlives a call.
struct Shared {
    options: Options,
    outlines: Outlines,
}

impl Workspace {
    pub fn open(root: &Path, options: Options) -> Result<Self> {
        Self::with_variables(root, allowed_variables(&options.git_env), options)
    }

    /// The work tree around `folder`, or the one that git's own variables name.
    pub fn discover(folder: &Path, options: Options) -> Result<Self> {
        let variables = allowed_variables(&options.git_env);
        match Location::inherited(folder, &variables)? {
            Some((top, variables)) => Self::with_variables(&top, variables, options),
            None => Self::with_variables(&find_root(folder), variables, options),
        }
    }

    fn with_variables(
        root: &Path,
        variables: Vec<(OsString, OsString)>,
        mut options: Options,
    ) -> Result<Self> {
        for folder in &mut options.also_read {
            *folder = folder
                .canonicalize()
                .ok()
                .filter(|real| real.is_dir())
                .ok_or_else(|| {
                    ErrorKind::NotFound.error(
                        format!("There is no folder {folder:?}."),
                        "Give --also-read a folder that exists.",
                    )
                })?;
        }
        Ok(Self {
            root: Arc::new(Root::open(root, &options, &variables)?),
            shared: Arc::new(Shared {
                options,
                outlines: Outlines::default(),
            }),
            location: Arc::default(),
            variables: variables.into(),
            conversation: None,
            control: Control::default(),
        })
    }

    /// The same workspace, for the call that `control` can cancel.
    pub fn for_call(&self, control: &Control, only_reads_files: bool) -> Self {
        let others = if only_reads_files {
            &self.options().also_read[..]
        } else {
            &[]
        };
        Self {
            root: self
                .root
                .reopened(others)
                .map_or_else(|| Arc::clone(&self.root), Arc::new),
            location: Arc::default(),
            control: control.clone(),
            ..self.clone()
        }
    }

    /// The same call in another work tree of this repository, where the root is `root`.
    pub(super) fn in_linked_work_tree(&self, root: &Path) -> Result<Self> {
        self.moved_to(root, true)
    }

    /// The same call in the submodule or other repository whose top is `folder`.
    pub fn in_nested_repository(&self, folder: &RelPath) -> Result<Self> {
        self.moved_to(&self.root.path().join(folder.to_os()), false)
    }

    fn moved_to(&self, path: &Path, is_linked: bool) -> Result<Self> {
        let root = self.root.moved_to(path, is_linked).ok_or_else(|| {
            ErrorKind::NotFound.error(
                format!("The folder {path:?} cannot be opened."),
                "Start morsel in that work tree.",
            )
        })?;
        Ok(Self {
            root: Arc::new(root),
            location: Arc::default(),
            variables: allowed_variables(&self.variables).into(),
            ..self.clone()
        })
    }

    /// The same workspace, for a call of that conversation.
    pub fn in_conversation(&self, conversation: Option<ConversationId>) -> Self {
        Self {
            conversation,
            ..self.clone()
        }
    }

    /// The conversation that the call belongs to, if that is known.
    pub fn conversation(&self) -> Option<&ConversationId> {
        self.conversation.as_ref()
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub fn outlines(&self) -> &Outlines {
        &self.shared.outlines
    }

    /// The git repository around the root, or `not_found`.
    pub fn repo(&self) -> Result<Repo> {
        let find =
            || Location::find(self.root.path(), &self.variables, &self.control).map(Arc::new);
        Ok(Repo::new(
            self.location.get_or_init(find).clone()?,
            self.control.clone(),
        ))
    }

    /// Spares [`Workspace::repo`] its git process, if hooks have recorded steps at the top of this work tree before.
    /// That process would be a quarter of a hook's time.
    pub fn recall_repo(&self) {
        let root = self.root.path();
        if root.join(".git/morsel/steps").is_dir()
            && let Some(location) = Location::of_ordinary(root, &self.variables)
        {
            _ = self.location.set(Ok(Arc::new(location)));
        }
    }

    /// Runs `work` while git is asked which files were changed lately.
    pub fn with_activity<T>(&self, work: impl FnOnce() -> T) -> (T, Activity) {
        std::thread::scope(|scope| {
            let activity =
                scope.spawn(|| self.repo().map(|repo| repo.activity()).unwrap_or_default());
            (work(), activity.join().unwrap_or_default())
        })
    }

    /// Turns a failure of git into a `conflict`, where a file that is being written explains it.
    pub fn name_unstable_file(&self, error: Error) -> Error {
        if !matches!(error.race, Some(Race::Suspected)) {
            return error;
        }
        let files = self
            .repo()
            .and_then(|repo| repo.known_files(&RelPath::default()));
        let aged = files.into_iter().flatten().filter_map(|path| {
            let written = self
                .root
                .dir
                .symlink_metadata(path.to_os())
                .ok()?
                .modified()
                .ok()?;
            Some((written.into_std().elapsed().ok()?, path))
        });
        match aged.min() {
            Some((age, path)) if age < JUST_NOW => ErrorKind::Conflict.error(
                format!("{path} keeps changing while git reads it."),
                "Call again once the other program is done, or name other paths.",
            ),
            _ => error,
        }
    }
}
