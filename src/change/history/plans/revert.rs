//! The plan for commits that take others back, as `git revert` makes them.

use super::picks::{self, Pick};
use crate::base::error::Result;
use crate::base::wording::count;
use crate::change::history::names::CommitNames;
use crate::change::history::pipeline;
use crate::change::history::plan::{
    Draft, DraftContent, HistoryOptions, MergedChange, Model, Plan, PlanKind,
};
use crate::change::history::stack::Stack;
use crate::change::ops::outcome::Outcome;
use crate::change::ops::session::{Attempt, Session};
use crate::git::{CommitObject, commit_name, short_name};
use crate::patch::Change;

pub(crate) struct RevertRequest {
    /// Commits and ranges. They are reverted in this order, and a range from its newest commit.
    pub commits: Vec<String>,
    /// For a merge, the number of the parent whose side is kept, from 1.
    pub mainline: Option<usize>,
    /// By default, git's.
    pub message: Option<String>,
    pub options: HistoryOptions,
}

pub(crate) fn revert(session: &Session, request: &RevertRequest) -> Result<Outcome> {
    session.run(|attempt| try_revert(attempt, request))
}

fn try_revert(attempt: &mut Attempt, request: &RevertRequest) -> Result<()> {
    let repo = attempt.repo;
    let stack = Stack::at_head(repo)?;
    let mut names = CommitNames::new(repo)?;
    let mut oids = Vec::new();
    for word in &request.commits {
        let named = if picks::is_range(word) {
            picks::range(repo, word)?
        } else {
            vec![names.anywhere(word)?]
        };
        names.check_stands_alone(word)?;
        for oid in named.into_iter().rev() {
            if !oids.contains(&oid) {
                oids.push(oid);
            }
        }
    }
    attempt.outcome.notes.extend(names.note());

    let mut replay = pipeline::replay(attempt, &request.options)?;
    replay.unsettled.current.name = short_name(&stack.branch).to_owned();
    replay.unsettled.incoming.name = "the reverse of the commit".to_owned();
    let reverted = count(oids.len(), "commit");
    let mut plan = Plan::new(PlanKind::Revert, &stack, format!("revert {reverted}"));
    let blank = repo.blank_commit()?;
    for Pick { commit, parent } in picks::with_parents(repo, &oids, request.mainline)? {
        let mainline = if commit.is_merge() {
            parent.as_ref()
        } else {
            None
        };
        let message = match &request.message {
            Some(message) => message.clone(),
            None => repo.revert_message(&commit, mainline)?,
        };
        let part = MergedChange {
            name: commit_name(&commit),
            trees: Change {
                before: commit.tree.clone(),
                after: replay.tree_of(parent.as_ref())?,
            },
        };
        // If there is nothing to take back, the reply names the commit by this model.
        let like = CommitObject {
            author: blank.author.clone(),
            other_headers: Vec::new(),
            ..commit
        };
        plan.drafts.push(Draft {
            model: Model::new(like, Some(message)),
            content: DraftContent::Changes(vec![part]),
        });
    }
    pipeline::run(attempt, replay, plan, &request.options)
}
