//! The plan for merging another commit into the branch, as `git merge` would.

use bstr::ByteSlice;

use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::change::history::base::Base;
use crate::change::history::pipeline;
use crate::change::history::plan::{Draft, DraftContent, HistoryOptions, Model, Plan, PlanKind};
use crate::change::history::stack::Stack;
use crate::change::ops::outcome::Outcome;
use crate::change::ops::session::{Attempt, Session};
use crate::git::{FastForward, Oid, Repo, short_name};
use crate::patch::Merge;

pub(crate) struct MergeRequest {
    pub revision: String,
    /// By default, git's.
    pub message: Option<String>,
    /// By default, as git's settings say.
    pub fast_forward: Option<FastForward>,
    pub options: HistoryOptions,
}

pub(crate) fn merge(session: &Session, request: &MergeRequest) -> Result<Outcome> {
    session.run(|attempt| try_merge(attempt, request))
}

fn try_merge(attempt: &mut Attempt, request: &MergeRequest) -> Result<()> {
    let repo = attempt.repo;
    let stack = Stack::at_head(repo)?;
    let head = &stack.head.oid;
    let commit = repo.commit(&request.revision)?;
    let incoming = Base::named(&request.revision, Some(commit.clone()));
    let name = incoming.name.clone();
    let base = merge_base(repo, head, &commit, &name)?;
    if base == commit {
        attempt
            .outcome
            .notes
            .push(message!("The branch has {} already.", name));
        return Ok(());
    }
    let by_default = repo.merge_settings(&stack.branch)?;
    let fast_forward = request.fast_forward.unwrap_or(by_default);
    if base != *head && fast_forward == FastForward::Only {
        return Err(ErrorKind::Conflict.error(
            format!(
                "The branch has commits that {name} lacks, and only a fast-forward is allowed."
            ),
            message!("Rebase with `onto`, or ask for a merge commit with `fast_forward` never."),
        ));
    }

    let mut replay = pipeline::replay(attempt, &request.options)?;
    let mut plan = Plan::new(PlanKind::Merge, &stack, format!("merge {name}"));
    attempt.outcome.object = Some(name.clone());
    if base == *head && fast_forward != FastForward::Never {
        plan.onto = Some(incoming);
    } else {
        replay.unsettled.current.name = short_name(&stack.branch).to_owned();
        replay.unsettled.incoming.name = name.clone();
        replay.unsettled.commits = Some(Merge {
            base: base.clone(),
            current: head.clone(),
            incoming: commit.clone(),
        });
        let message = match &request.message {
            Some(message) => message.clone(),
            None => repo
                .merge_message(&request.revision, &commit)?
                .to_str_lossy()
                .into_owned(),
        };
        let name = format!("merge of {}", commit.short());
        plan.drafts.push(Draft {
            model: Model::new(repo.blank_commit()?, Some(message)),
            content: DraftContent::MergeOf { commit, base, name },
        });
    }
    pipeline::run(attempt, replay, plan, &request.options)
}

fn merge_base(repo: &Repo, head: &Oid, commit: &Oid, name: &str) -> Result<Oid> {
    if let Some(base) = repo.merge_base(head, commit)? {
        return Ok(base);
    }
    let hint = if repo.shallow_commits().is_empty() {
        "Nothing was changed. If they are to be joined all the same, use `git merge --allow-unrelated-histories`."
    } else {
        "Nothing was changed. This clone is shallow; `git fetch --unshallow` gets the earlier history."
    };
    Err(ErrorKind::Conflict.error(format!("The branch shares no history with {name}."), hint))
}
