//! What the user's settings would have `git merge` do.

use schemars::JsonSchema;
use serde::Deserialize;

use super::refs::short_name;
use super::repo::Repo;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::clip;

/// The options of `git merge` that change neither its commit nor the files that it leaves.
const WITHOUT_EFFECT: [&str; 14] = [
    "--commit",
    "--no-squash",
    "--edit",
    "--no-edit",
    "--stat",
    "--no-stat",
    "-n",
    "--quiet",
    "-q",
    "--verbose",
    "-v",
    "--progress",
    "--no-progress",
    "--autostash",
];

/// When a merge only moves the branch, instead of making a commit.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FastForward {
    Allow,
    Never,
    Only,
}

impl Repo {
    /// What the settings say about a merge into `branch`, which is a full name. Fails on a setting that would give git
    /// another result, and that morsel does not follow.
    pub fn merge_settings(&self, branch: &str) -> Result<FastForward> {
        let settings = self.settings()?;
        let setting = |key: &str| settings.text(key).unwrap_or_default();
        if self.switch("merge.verifySignatures")? == Some(true) {
            return Err(not_followed("merge.verifySignatures", "true"));
        }
        let strategy = setting("pull.twohead");
        if !matches!(strategy.as_str(), "" | "ort" | "recursive") {
            return Err(not_followed("pull.twohead", &strategy));
        }

        let mut fast_forward = if setting("merge.ff") == "only" {
            FastForward::Only
        } else if self.switch("merge.ff")? == Some(false) {
            FastForward::Never
        } else {
            FastForward::Allow
        };
        let key = format!("branch.{}.mergeOptions", short_name(branch));
        let options = setting(&key);
        for option in options.split_whitespace() {
            match option {
                "--ff" => fast_forward = FastForward::Allow,
                "--no-ff" => fast_forward = FastForward::Never,
                "--ff-only" => fast_forward = FastForward::Only,
                _ if WITHOUT_EFFECT.contains(&option) => {}
                _ => return Err(not_followed(&key, &options)),
            }
        }
        Ok(fast_forward)
    }
}

fn not_followed(key: &str, value: &str) -> Error {
    ErrorKind::Unsupported.error(
        format!(
            "{key} is {:?}, which morsel's merge does not follow.",
            clip(value, 80)
        ),
        "Nothing was changed. Use `git merge`.",
    )
}
