//! What an engine can reach in one call: the settings, the root, the repository, and the handle that cancels it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Outlines, Root};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::options::Options;
use crate::git::{Location, Repo};

#[derive(Clone)]
pub(crate) struct Workspace {
    shared: Arc<Shared>,
    pub control: Control,
}

/// What outlives a call.
struct Shared {
    options: Options,
    root: Root,
    outlines: Outlines,
    /// Set once it is found, since a repository may be made while a server runs.
    location: OnceLock<Arc<Location>>,
}

impl Workspace {
    pub fn open(root: &Path, options: Options) -> Result<Self> {
        let shared = Arc::new(Shared {
            root: Root::open(root, &options.deny, &options.allow)?,
            options,
            outlines: Outlines::default(),
            location: OnceLock::new(),
        });
        let control = Control::default();
        Ok(Self { shared, control })
    }

    /// The same workspace, for the call that `control` can cancel.
    pub fn for_call(&self, control: &Control) -> Self {
        let (shared, control) = (Arc::clone(&self.shared), control.clone());
        Self { shared, control }
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    pub fn root(&self) -> &Root {
        &self.shared.root
    }

    pub fn outlines(&self) -> &Outlines {
        &self.shared.outlines
    }

    /// The git repository around the root, or `not_found`.
    pub fn repo(&self) -> Result<Repo> {
        let location = match self.shared.location.get() {
            Some(location) => location,
            None => {
                let found =
                    Location::find(self.root().path(), &self.options().git_env, &self.control)?;
                self.shared.location.get_or_init(|| Arc::new(found))
            }
        };
        Ok(Repo::new(Arc::clone(location), self.control.clone()))
    }
}
