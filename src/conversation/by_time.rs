//! Without recorded steps, `start` is only a moment, and everything after it counts as the caller's.

use std::time::Duration;

use super::files;
use super::ledger::Ledger;
use super::registry::{ACTIVE_LIMIT, Registry};
use crate::base::conversation::ConversationId;
use crate::base::error::Result;
use crate::source::Workspace;
use crate::source::checkpoint::{Checkpoint, START};

/// What a reply says of the weaker answer. A checkpoint of another name promises no more than a moment.
pub(crate) fn by_time_note(workspace: &Workspace, checkpoint: &Checkpoint) -> Option<&'static str> {
    if checkpoint.shown_name() != START {
        return None;
    }
    Some(if is_unnamed_among_recorded(workspace, 1) {
        "By time, as this call belongs to no known conversation: anyone's edits since the start count."
    } else {
        "By time, as no hooks record this conversation: anyone's edits since the start count."
    })
}

/// Whether the call belongs to no known conversation, while hooks have lately recorded at least so many here.
pub(crate) fn is_unnamed_among_recorded(workspace: &Workspace, at_least: usize) -> bool {
    let (None, Ok(repo)) = (workspace.conversation(), workspace.repo()) else {
        return false;
    };
    let last_steps = Ledger::read(&repo).conversations.into_values();
    let active = last_steps.filter(|time| files::age(*time) < ACTIVE_LIMIT);
    active.count() >= at_least
}

/// Why the changes since a `start` are likely not all the caller's, if they are.
pub(crate) fn why_start_is_ambiguous(
    workspace: &Workspace,
    start: &Checkpoint,
) -> Result<Option<&'static str>> {
    if start.shown_name() != START {
        return Ok(None);
    }
    if is_unnamed_among_recorded(workspace, 2) {
        return Ok(Some(
            "Several conversations are at work here, and this call belongs to none that is known",
        ));
    }
    let repo = workspace.repo()?;
    let own = workspace.conversation().cloned().or(start.conversation());
    let is_own = |other: &ConversationId| {
        own.as_ref()
            .is_some_and(|own| own.includes(other) || other.includes(own))
    };
    let starts = Checkpoint::starts(&repo);
    for resumed in Registry::read(&repo).resumed_after(start.exact_time()) {
        if is_own(resumed) {
            return Ok(Some("This conversation was resumed since its start"));
        }
        if starts
            .iter()
            .any(|other| other.conversation().as_ref() == Some(resumed))
        {
            return Ok(Some("Another conversation has gone on since the start"));
        }
    }
    for (other, last_step) in Ledger::read(&repo).conversations {
        if last_step > start.exact_time() && !is_own(&other) {
            return Ok(Some("Another conversation has worked here since the start"));
        }
    }
    for other in starts.iter().filter(|other| other.name != start.name) {
        let is_anothers = other.conversation().is_some_and(|other| !is_own(&other));
        if other.exact_time() > start.exact_time() && is_anothers {
            return Ok(Some("Another conversation has begun since the start"));
        }
        // A caller of no known conversation was given the newest `start`, and may have meant this one.
        let apart = Duration::from_nanos(start.exact_time().abs_diff(other.exact_time()));
        let is_guess = workspace.conversation().is_none() && start.conversation().is_some();
        if is_guess && apart < ACTIVE_LIMIT {
            return Ok(Some(
                "Several conversations have begun here, and this call names none",
            ));
        }
    }
    Ok(None)
}
