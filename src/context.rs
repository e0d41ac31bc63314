//! What a running tool can reach: the settings, the root, the repository and its budget.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::arguments::Arguments;
use crate::control::Control;
use crate::error::Result;
use crate::git::{Location, Repo};
use crate::options::{Options, ReplyLimit};
use crate::replies::Replies;
use crate::reply::{Budget, Next};
use crate::text;
use crate::worktree::{Outlines, Root, Sighting};

/// What outlives a call.
pub(crate) struct Workspace {
    pub options: Options,
    pub root: Root,
    pub outlines: Outlines,
    pub replies: Replies,
    /// Set once it is found, since a repository may be made while a server runs.
    pub location: OnceLock<Arc<Location>>,
}

pub(crate) struct Context<'a> {
    pub workspace: &'a Workspace,
    pub control: &'a Control,
    pub tool: &'static str,
    pub arguments: Arguments,
    pub limit: ReplyLimit,
    /// Set by a tool whose reply follows from its arguments and one file alone, so that it can be given again.
    pub sole_input: OnceLock<Sighting>,
}

impl Context<'_> {
    pub fn options(&self) -> &Options {
        &self.workspace.options
    }

    pub fn root(&self) -> &Root {
        &self.workspace.root
    }

    pub fn outlines(&self) -> &Outlines {
        &self.workspace.outlines
    }

    /// The git repository around the root, or `not_found`.
    pub fn repo(&self) -> Result<Repo> {
        let location = match self.workspace.location.get() {
            Some(location) => location,
            None => {
                let found =
                    Location::find(self.root().path(), &self.options().git_env, self.control)?;
                self.workspace.location.get_or_init(|| Arc::new(found))
            }
        };
        Ok(Repo::new(Arc::clone(location), self.control.clone()))
    }

    /// The budget of the tool's reply, given the call's `max_tokens`.
    pub fn budget(&self, max_tokens: Option<usize>) -> Budget {
        let budget = Budget::new(max_tokens.unwrap_or(self.options().max_tokens), self.limit);
        budget.less(budget.cost(&text::warnings(&self.arguments.warnings)))
    }

    /// The budget of an explicit line range, or `None` where the range is the caller's own and comes back whole.
    pub fn range_budget(&self, max_tokens: Option<usize>) -> Option<Budget> {
        let budgeted = max_tokens.is_some()
            || self.options().budget_ranges
            || self.limit != ReplyLimit::default();
        budgeted.then(|| self.budget(max_tokens))
    }

    /// This call again, with the arguments in the object `changes` set, or taken out where they are null.
    pub fn next(&self, changes: Value) -> Next {
        let mut arguments = self.arguments.values.clone();
        if let Value::Object(changes) = changes {
            arguments.extend(changes);
        }
        arguments.retain(|_, value| !value.is_null());
        Next {
            tool: self.tool,
            arguments,
        }
    }
}
