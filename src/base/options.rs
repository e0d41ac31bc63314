//! The operator's settings.

use std::ffi::OsString;
use std::path::PathBuf;

use super::error::{ErrorKind, Result};

const DEFAULT_MAX_TOKENS: usize = 20_000;

/// The settings of a [`Toolbox`](crate::Toolbox). Start from [`Options::default`] and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The lines that a read with no range gives before it turns to an outline. 1000 by default.
    pub max_read_lines: usize,
    /// The lines that a diff with no range gives. 500 by default.
    pub max_diff_lines: usize,
    /// The budget of a reply whose call names none. 20,000 by default.
    pub max_tokens: usize,
    /// Holds explicit line ranges to the budget too.
    pub budget_ranges: bool,
    /// The size past which a listing gives way to a summary, unless the call or these options set a budget. 0, which
    /// is off, by default. 2500 suits a model.
    pub brief_tokens: usize,
    /// Hides and refuses every tool that writes.
    pub read_only: bool,
    /// The toolsets on offer, from `read`, `review`, `stage` and `history`. The first three by default.
    pub toolsets: Vec<String>,
    /// Globs of files whose content is never shown, beside `.git/`, `.env`, untracked keys and the like.
    pub deny: Vec<String>,
    /// Globs that lift a denial.
    pub allow: Vec<String>,
    /// Also follows, at each call, the `Read(…)` deny rules in Claude Code's settings, and `.geminiignore`,
    /// `.cursorignore` and `.clineignore`. Off by default. The command line and the server turn it on.
    pub client_rules: bool,
    /// Folders beside the root that the tools of the toolset `read` may look into, such as that of the dependencies.
    pub also_read: Vec<PathBuf>,
    /// Lets `work_tree` and absolute paths reach the repository's linked work trees wherever they are. Off by default,
    /// so that only those below the root are reached.
    pub linked_work_trees: bool,
    /// Variables for every git process, such as `GIT_AUTHOR_NAME`.
    pub git_env: Vec<(OsString, OsString)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_read_lines: 1000,
            max_diff_lines: 500,
            max_tokens: DEFAULT_MAX_TOKENS,
            budget_ranges: false,
            brief_tokens: 0,
            read_only: false,
            toolsets: ["read", "review", "stage"].map(String::from).into(),
            deny: Vec::new(),
            allow: Vec::new(),
            client_rules: false,
            also_read: Vec::new(),
            linked_work_trees: false,
            git_env: Vec::new(),
        }
    }
}

impl Options {
    /// Whether the operator chose the budget of replies.
    pub(crate) fn has_own_budget(&self) -> bool {
        self.budget_ranges || self.max_tokens != DEFAULT_MAX_TOKENS
    }

    /// Fails as `denied` unless the toolset that `what` belongs to is on.
    pub(crate) fn check_toolset(&self, toolset: &str, what: &str) -> Result<()> {
        if self.toolsets.iter().any(|offered| offered == toolset) {
            return Ok(());
        }
        let message = format!("{what} is in the toolset `{toolset}`, which is off.");
        Err(ErrorKind::Denied.error(
            message,
            format!("Ask the user to add {toolset} to --toolsets."),
        ))
    }
}

/// The size above which a client cuts a reply itself. See [`Toolbox::limited`](crate::Toolbox::limited).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ReplyLimit {
    /// The most tokens, by morsel's estimate.
    pub tokens: Option<usize>,
    /// The most bytes of UTF-8.
    pub bytes: Option<usize>,
    /// The most lines.
    pub lines: Option<usize>,
}
