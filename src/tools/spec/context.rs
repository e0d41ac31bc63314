//! What a running tool can reach: the workspace, and the budget of its reply.

use std::ops::Deref;
use std::sync::Arc;

use super::arguments::Arguments;
use super::placement::CallPlacement;
use crate::base::message::{Message, Wording};
use crate::base::options::ReplyLimit;
use crate::base::wording::{self, put};
use crate::reply::{Brief, Budget, Call, Pager};
use crate::source::Workspace;

/// How many calls a reply spells out at most: its `next`, and those in its notes.
const CALLS_IN_A_REPLY: usize = 3;

/// It dereferences to the [`Workspace`], which is all that an engine takes of it.
pub(crate) struct Context {
    pub workspace: Workspace,
    pub arguments: Arguments,
    pub limit: ReplyLimit,
    pub placement: CallPlacement,
    /// How the front end names tools and arguments, unless it does so as the library does.
    pub wording: Option<Arc<dyn Wording>>,
}

impl Deref for Context {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

impl Context {
    /// The pager of the tool's reply. `resume` gives the call that goes on from a position.
    pub fn pager<'a, P, T: Call>(
        &self,
        max_tokens: Option<usize>,
        resume: impl Fn(P) -> T + 'a,
    ) -> Pager<'a, P> {
        let options = self.options();
        let is_brief =
            options.brief_tokens > 0 && max_tokens.is_none() && !options.has_own_budget();
        let brief = Brief {
            tokens: options.brief_tokens,
            whole_tokens: options.max_tokens,
        };
        Pager::new(self.budget(max_tokens), is_brief.then_some(brief), resume)
    }

    /// `message` in the words of the front end.
    pub fn worded(&self, mut message: Message) -> Message {
        if let Some(wording) = &self.wording {
            message.reword(wording.as_ref());
        }
        message
    }

    /// The budget of the tool's reply, given the call's `max_tokens`.
    pub fn budget(&self, max_tokens: Option<usize>) -> Budget {
        let budget = Budget::new(max_tokens.unwrap_or(self.options().max_tokens), self.limit);
        // What is added once the tool has made its page.
        let mut added = wording::warnings(&self.arguments.warnings);
        for line in [&self.placement.heading(), &self.placement.note] {
            if !line.is_empty() {
                put!(added, "{}", line.as_str());
            }
        }
        if let Some(folder) = &self.placement.work_tree {
            added += &format!(r#","work_tree":{folder:?}"#).repeat(CALLS_IN_A_REPLY);
        }
        budget.less(budget.cost(&added))
    }

    /// The budget of an explicit line range, or `None` where the range is the caller's own and comes back whole.
    pub fn range_budget(&self, max_tokens: Option<usize>) -> Option<Budget> {
        let budgeted = max_tokens.is_some()
            || self.options().budget_ranges
            || self.limit != ReplyLimit::default();
        budgeted.then(|| self.budget(max_tokens))
    }
}
