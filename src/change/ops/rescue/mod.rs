//! Undo for what a shell command destroyed.
//!
//! The hooks take a snapshot before and after each shell command. A *loss* is a command that put dirty files back to
//! their committed state, removed untracked ones, dropped a stash, or left commits on no branch. It is journalled as an
//! operation that has already happened, so `git_undo` reverses it like any other.
//!
//! | File | Job |
//! |---|---|
//! | `files`, `conflicts`, `commits` | find what was lost |
//! | `places`, `work` | look for the same work elsewhere, which tells a commit, a stash or a move from a loss |
//! | `steps` | makes the operation |
//! | `notice` | tells the agent, if work that is not its own is now nowhere |
//! | `work_trees` | keeps a copy of the changes in a linked work tree that is removed, journal and all |

mod commits;
mod conflicts;
mod files;
mod findings;
mod notice;
mod places;
mod steps;
mod work;
pub(crate) mod work_trees;

use self::findings::{LeftTip, LostThings};
use self::notice::Notice;
use self::places::Places;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::change::write::journal::{EntryState, Journal};
use crate::change::write::operation::Operation;
use crate::change::write::step::{BranchMove, FileSwap, StashSwap};
use crate::change::write::transaction::Transaction;
use crate::conversation::ShellRun;
use crate::git::{Repo, Stash};
use crate::source::contents::ContentStore;
use crate::source::{Root, Workspace};

const SUMMARY_CHARS: usize = 80;
/// How many of the latest operations are searched for a loss that another conversation has recorded too.
const RECENT_OPERATIONS: usize = 10;

/// What may have been lost, as far as that shows without taking the lock or reading any object.
struct Suspects<'a> {
    files: Vec<&'a RelPath>,
    unkept: Vec<RelPath>,
    stashes: Vec<&'a Stash>,
    tips: Vec<LeftTip>,
}

/// Journals each of the runs that is a loss. Returns what to tell the agent, if anything.
pub(crate) fn record_losses(workspace: &Workspace, runs: &[ShellRun]) -> Result<Option<String>> {
    let mut notices = Vec::new();
    for run in runs {
        let repo = workspace.repo()?;
        // A hook gives up after a few seconds. Here, where the only copy of something may be at stake, that ends
        // nothing but the wait for another's write.
        let suspects = Suspects::find(&repo.uninterruptible(), workspace.root(), run)?;
        if !suspects.is_empty() {
            let transaction = Transaction::new(repo.writer()?, workspace).uncancellable();
            notices.extend(record(workspace, &transaction, run, suspects)?);
        }
    }
    Ok(Some(notices.join("\n")).filter(|text| !text.is_empty()))
}

/// The same for a caller that holds the lock, as a write does that runs inside the shell command.
pub(super) fn record_losses_in(
    workspace: &Workspace,
    transaction: &Transaction,
    runs: &[ShellRun],
) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    for run in runs {
        let suspects = Suspects::find(&transaction.writer, transaction.root, run)?;
        if !suspects.is_empty() {
            notices.extend(record(workspace, transaction, run, suspects)?);
        }
    }
    Ok(notices)
}

impl<'a> Suspects<'a> {
    fn find(repo: &Repo, root: &Root, run: &'a ShellRun) -> Result<Self> {
        Ok(Self {
            files: files::suspects(root, &ContentStore::of(repo), run)?,
            unkept: [
                files::unkept(root, run),
                files::overwritten_unkept(root, run),
                files::removed_ignored(root, run, true),
            ]
            .concat(),
            stashes: commits::missing_stashes(repo, run),
            tips: commits::left_tips(repo, run)?,
        })
    }

    fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.unkept.is_empty()
            && self.stashes.is_empty()
            && self.tips.is_empty()
    }

    fn examine(self, transaction: &Transaction, run: &ShellRun) -> Result<LostThings> {
        let mut places = Places::new(&transaction.writer, run)?;
        let mut findings = LostThings {
            unkept: self.unkept,
            ..LostThings::default()
        };
        for path in self.files {
            findings
                .files
                .extend(files::examine(&mut places, run, path)?);
        }
        for stash in self.stashes {
            findings
                .stashes
                .extend(commits::examine_stash(&mut places, run, stash)?);
        }
        for tip in self.tips {
            findings
                .tips
                .push(commits::examine_tip(&mut places, run, tip)?);
        }
        Ok(findings)
    }
}

fn record(
    workspace: &Workspace,
    transaction: &Transaction,
    run: &ShellRun,
    suspects: Suspects,
) -> Result<Option<String>> {
    let findings = suspects.examine(transaction, run)?;
    let mut operation = Operation::default();
    if findings.is_a_loss() {
        operation = steps::operation_of(transaction, run, &findings)?;
    }
    if !run.is_sure && is_recorded_by_another(&transaction.writer, run, &findings, &operation) {
        return Ok(None);
    }
    let notice = Notice::of(workspace, run, &findings)?;
    let mut number = None;
    if !operation.is_empty() {
        let command = run.command.split_whitespace().collect::<Vec<_>>().join(" ");
        let command = clip(&command, SUMMARY_CHARS).replace(char::is_control, "\u{fffd}");
        operation.info.summary = format!("shell command `{command}`");
        operation.info.conversation = Some(run.conversation.clone());
        number = Some(transaction.record_loss(operation, notice.offers_undo())?);
    }
    Ok(notice.text(number))
}

/// Where two conversations' commands overlap, each sees what the other destroyed. The one that ends first records it.
fn is_recorded_by_another(
    repo: &Repo,
    run: &ShellRun,
    findings: &LostThings,
    operation: &Operation,
) -> bool {
    let journal = Journal::new(repo);
    let mut recent = journal.log().take(RECENT_OPERATIONS).filter(|logged| {
        let conversation = logged
            .info
            .as_ref()
            .ok()
            .and_then(|info| info.conversation.as_ref());
        logged.state != EntryState::Write
            && !logged.is_undone
            && conversation != Some(&run.conversation)
    });
    let covers = |other: Operation| {
        let has_file = |step: &FileSwap| {
            let is_lost = findings.files.iter().any(|found| found.thing == step.path);
            let mut theirs = other.all::<FileSwap>();
            !is_lost || theirs.any(|their| their.path == step.path && their.before == step.before)
        };
        let has_tip = |tip: &LeftTip| {
            let mut theirs = other.all::<BranchMove>();
            theirs.any(|their| their.before.as_ref() == Some(&tip.commit))
        };
        let has_stash = |stash: &Stash| {
            other
                .all::<StashSwap>()
                .any(|their| their.commit == stash.oid)
        };
        operation.all::<FileSwap>().all(has_file)
            && findings.tips.iter().all(|found| has_tip(&found.thing))
            && findings.stashes.iter().all(|found| has_stash(&found.thing))
    };
    !operation.steps.is_empty()
        && recent.any(|logged| journal.read(logged.number).is_ok_and(covers))
}
