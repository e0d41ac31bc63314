//! Decides which operation an undo takes back.
//!
//! A bare undo takes the caller's own last write. It takes a [loss](crate::change::ops::rescue) instead if the caller
//! has just been told of it, or has no write to undo. Where it could mean either, it asks.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use crate::base::conversation::ConversationId;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{call, message};
use crate::base::wording::clip;
use crate::change::write::journal::{EntryState, Journal};
use crate::change::write::operation::{Operation, OperationInfo};
use crate::conversation;
use crate::git::Repo;

/// For this long after a conversation was told of a loss, a bare undo means that loss.
const JUST_TOLD: Duration = Duration::from_secs(10 * 60);
/// A conversation that has written this lately is active, even if it has no hooks.
const ACTIVE_WRITER: Duration = Duration::from_secs(30 * 60);
const SUMMARY_CHARS: usize = 60;

/// An operation whose changes are in place.
struct Undoable {
    number: u64,
    info: OperationInfo,
}

/// Reads the operation that the caller `named`, or else the one that a bare undo of `caller` means, with its number.
pub(super) fn choose(
    repo: &Repo,
    caller: Option<&ConversationId>,
    named: Option<u64>,
) -> Result<(u64, Operation)> {
    let journal = Journal::new(repo);
    let number = match named {
        Some(number) if journal.state_of_finished(number).is_some() => number,
        Some(number) => {
            return Err(ErrorKind::NotFound.error(
                format!("The journal has no operation {number}."),
                message!("<git_undo> with `list` shows those it has."),
            ));
        }
        None => latest(repo, &journal, caller)?,
    };
    Ok((number, journal.read(number)?))
}

fn latest(repo: &Repo, journal: &Journal, caller: Option<&ConversationId>) -> Result<u64> {
    if caller.is_none() {
        check_at_most_one_is_active(repo, journal)?;
    }
    let mut loss: Option<Undoable> = None;
    let mut anothers = None;
    let mut is_callers_latest = true;
    for logged in journal.log() {
        let candidate = Undoable {
            number: logged.number,
            info: logged.info?,
        };
        let is_in_place = !logged.is_undone && candidate.info.effect(logged.number).redoes;
        if caller.is_some() && candidate.info.conversation.as_ref() != caller {
            if is_in_place {
                anothers.get_or_insert(candidate);
            }
            continue;
        }
        let is_fresh = is_callers_latest && candidate.age() < JUST_TOLD;
        is_callers_latest = false;
        match logged.state {
            _ if !is_in_place => {}
            EntryState::ToldLoss if is_fresh => return Ok(candidate.number),
            EntryState::ToldLoss | EntryState::SilentLoss => _ = loss.get_or_insert(candidate),
            _ if journal.is_empty(candidate.number) => {}
            _ => {
                return match loss {
                    Some(loss) => Err(loss_or_write(&loss, &candidate)),
                    None => Ok(candidate.number),
                };
            }
        }
    }
    match loss {
        Some(loss) => Ok(loss.number),
        None => Err(nothing_to_undo(anothers)),
    }
}

/// A caller of no known conversation could be any of those that are at work.
fn check_at_most_one_is_active(repo: &Repo, journal: &Journal) -> Result<()> {
    let mut active = BTreeSet::from_iter(conversation::active(repo));
    let mut recent = Vec::new();
    for logged in journal.log() {
        let Ok(info) = logged.info else { continue };
        let is_in_place = !logged.is_undone && info.effect(logged.number).redoes;
        let number = logged.number;
        let candidate = Undoable { number, info };
        if candidate.age() > ACTIVE_WRITER {
            break;
        }
        active.extend(candidate.info.conversation.clone());
        if is_in_place && recent.len() < 3 {
            recent.push(candidate.to_string());
        }
    }
    if active.len() <= 1 {
        return Ok(());
    }
    let mut text = format!(
        "{} conversations are at work here, and this call belongs to none that is known.",
        active.len()
    );
    if !recent.is_empty() {
        text += &format!(" The latest operations are {}.", recent.join(", "));
    }
    Err(Error::invalid(
        text,
        message!("Name the `operation` to take back; `list` shows them."),
    ))
}

fn loss_or_write(loss: &Undoable, write: &Undoable) -> Error {
    ErrorKind::Conflict.error(
        format!("That could mean operation {loss}, or this conversation's last write, operation {write}."),
        message!(
            "{} takes back the one, and {} the other.",
            call("git_undo").with("operation", loss.number.to_string()),
            call("git_undo").with("operation", write.number.to_string())
        ),
    )
}

/// `anothers` is the latest operation in place that is not the caller's.
fn nothing_to_undo(anothers: Option<Undoable>) -> Error {
    match anothers {
        Some(other) => ErrorKind::NotFound.error(
            format!(
                "This conversation has nothing left to undo. Operation {other} is not its own."
            ),
            message!("If the user wants that taken back, name it as `operation`."),
        ),
        None => ErrorKind::NotFound.error(
            "There is nothing left to undo.",
            message!("<git_undo> with `list` shows what can be redone."),
        ),
    }
}

impl Undoable {
    fn age(&self) -> Duration {
        let time = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(self.info.time));
        time.and_then(|time| time.elapsed().ok())
            .unwrap_or_default()
    }
}

impl std::fmt::Display for Undoable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} ({})",
            self.number,
            clip(&self.info.summary, SUMMARY_CHARS)
        )
    }
}
