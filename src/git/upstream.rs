//! Reads and sets the branch that a local branch tracks.

use serde::{Deserialize, Serialize};

use super::refs::short_name;
use super::repo::Repo;
use super::writer::{LockOutcome, Writer};
use crate::base::error::Result;

/// The exit code of `git config --unset-all` for a key that is not set.
const KEY_IS_NOT_SET: i32 = 5;

/// The settings `branch.NAME.remote` and `branch.NAME.merge`, such as `origin` and `refs/heads/main`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Upstream {
    pub remote: String,
    pub merge: String,
}

impl Repo {
    /// What the configuration says that `branch`, a full name, tracks. The branch need not exist.
    pub fn upstream_of(&self, branch: &str) -> Result<Option<Upstream>> {
        let settings = self.settings()?;
        let value = |name: &str| settings.text(&key(branch, name));
        match (value("remote"), value("merge")) {
            (Some(remote), Some(merge)) => Ok(Some(Upstream { remote, merge })),
            _ => Ok(None),
        }
    }
}

impl Writer {
    /// Makes `branch`, a full name, track `upstream`, or with `None` track nothing.
    pub fn set_upstream(&self, branch: &str, upstream: Option<&Upstream>) -> Result<LockOutcome> {
        let settings = [
            ("remote", upstream.map(|upstream| &upstream.remote)),
            ("merge", upstream.map(|upstream| &upstream.merge)),
        ];
        for (name, value) in settings {
            let key = key(branch, name);
            let git = match value {
                Some(value) => self.git(["config", "--replace-all", "--", &key, value]),
                None => self.git(["config", "--unset-all", "--", &key]),
            };
            self.forget_settings();
            let answer = self.run(git.sheltered())?;
            if value.is_none() && answer.code == Some(KEY_IS_NOT_SET) {
                continue;
            }
            if let held @ LockOutcome::HeldByAnother(_) = answer.lock_outcome()? {
                return Ok(held);
            }
        }
        Ok(LockOutcome::Done)
    }
}

fn key(branch: &str, name: &str) -> String {
    format!("branch.{}.{name}", short_name(branch))
}
