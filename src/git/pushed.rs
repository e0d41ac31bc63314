//! Whether a commit has been pushed, so that taking it off its branch would rewrite published history.

use std::fmt;

use super::repo::Repo;
use super::upstream::Upstream;
use crate::base::error::{Error, ErrorKind, Result};
use crate::patch::Oid;

/// Why a commit counts as pushed.
pub(crate) enum Pushed {
    /// This remote-tracking branch has it.
    On(String),
    /// Its branch has an upstream on this remote, which the clone does not track, so nothing shows what is there.
    Presumed { remote: String },
}

impl Pushed {
    /// The error for a call that would take `commit` off its branch.
    pub fn refusal(&self, commit: &str) -> Error {
        let hint = "Make a new commit instead. If the user wants published history rewritten,";
        ErrorKind::Denied
            .error(format!("{commit} is {self}."), hint)
            .lifted_by("force")
    }
}

/// Completes "The commit is …".
impl fmt::Display for Pushed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::On(branch) => write!(f, "on {branch} already"),
            Self::Presumed { remote } => write!(
                f,
                "taken to be on {remote} already, since this clone does not track the branch's upstream there"
            ),
        }
    }
}

impl Repo {
    /// Whether `commit` counts as pushed. `branch` is the full name of the branch that would lose it.
    ///
    /// A shallow or single-branch clone tracks only some branches, so a push of any other leaves no remote-tracking ref.
    /// There, all of a branch that has an upstream counts as pushed. An undo passes `None`, and goes by the refs alone.
    pub fn pushed(&self, commit: &Oid, branch: Option<&str>) -> Result<Option<Pushed>> {
        if let Some(name) = self.published_on(commit)? {
            return Ok(Some(Pushed::On(name)));
        }
        let Some(branch) = branch.filter(|name| name.starts_with("refs/heads/")) else {
            return Ok(None);
        };
        let Some(Upstream { remote, .. }) = self
            .upstream_of(branch)?
            .filter(|upstream| upstream.remote != ".")
        else {
            return Ok(None);
        };
        // Git names the upstream whenever a fetch refspec covers it, even if it has been deleted since.
        let upstream = self
            .git(["for-each-ref", "--format=%(upstream)", branch])
            .line()?;
        let any_tracked = self
            .git(["for-each-ref", "--count=1", "refs/remotes"])
            .line()?;
        if !upstream.is_empty() || any_tracked.is_empty() {
            return Ok(None);
        }
        // The setting may be a URL, and a URL may hold a password.
        let remote = if remote.contains(':') {
            "its remote".to_owned()
        } else {
            remote
        };
        Ok(Some(Pushed::Presumed { remote }))
    }
}
