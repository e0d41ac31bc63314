//! Runs `git commit` for each planned commit, then checks its parent and tree. If a hook refuses, or another commit gets
//! in first, the commits made so far are taken off the branch again.

use std::collections::{BTreeMap, HashSet};
use std::time::SystemTime;

use super::apply::{move_branches, waiting};
use super::check::is_as_before;
use super::merging::{apart_from, merge};
use super::operation::{Committing, OpenEnd, Operation};
use super::step::{BranchMove, EntrySwap, HeadMove, OperationStep};
use super::transaction::Transaction;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::errors::after_a_change;
use crate::change::list::loader::PatchLoader;
use crate::git::{
    Changes, CommitObject, CommitRequest, Comparison, Credit, Move, Oid, RefUpdate, ScratchIndex,
    Swap, TreeEntry, Writer, short_name,
};
use crate::patch::Merge;

/// How far back a branch's log is searched beyond the planned commits, for those that hooks and others add.
const EXTRA_MOVES: usize = 50;

/// By git's path, what the plan has and what a hook made of it.
type Deviations = BTreeMap<Vec<u8>, [Option<TreeEntry>; 2]>;

pub(crate) struct CommitStep<'a> {
    pub message: Option<&'a str>,
    pub changes: Changes,
}

pub(crate) struct CommitSeries<'a> {
    pub branch: BranchMove,
    /// The commit that the first step changes: the tip, or HEAD for a new branch.
    pub start: Option<Oid>,
    pub amend: bool,
    /// The commit that a stopped rebase is replaying. The first step keeps its author, and by default its message.
    pub replays: Option<CommitObject>,
    pub steps: Vec<CommitStep<'a>>,
    pub credit: &'a Credit,
}

#[derive(Default)]
pub(crate) struct MadeCommits {
    pub operation: u64,
    pub commits: Vec<CommitObject>,
    pub warnings: Vec<String>,
}

/// `operation` has what the index is to become. `go_along` is given the first commit once all are made, and may add steps
/// that depend on it. If it fails, the commits are taken back.
pub(crate) fn commit(
    transaction: &Transaction,
    loader: &mut PatchLoader,
    series: CommitSeries,
    mut operation: Operation,
    go_along: &dyn Fn(&CommitObject, &mut Operation) -> Result<()>,
) -> Result<MadeCommits> {
    let nanos = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.subsec_nanos());
    let committing = Committing {
        marker: format!("morsel commit {nanos:x}"),
        count: series.steps.len(),
    };
    // Recovery takes the first branch for the one that is committed to.
    operation.steps.insert(0, series.branch.clone().into());
    operation.open_end = Some(OpenEnd::Commits(committing.clone()));
    if operation.has::<EntrySwap>() {
        transaction.await_index()?;
    }
    let number = transaction.begin(&mut operation)?;
    let mut made = MadeCommits {
        operation: number,
        ..MadeCommits::default()
    };
    let result = make_commits(
        &transaction.writer,
        loader,
        &series,
        &committing.marker,
        &mut made,
    );
    let transaction = transaction.uncancellable();
    let journalled = result.and_then(|(tip, deviations)| {
        operation.open_end = None;
        let first = made.commits.iter().take(1);
        operation.unpushed = Some(first.map(|commit| commit.oid.clone()).collect());
        operation.steps[0] = OperationStep::Branch(BranchMove {
            after: Some(tip),
            ..series.branch.clone()
        });
        if series.branch.checked_out || operation.has::<HeadMove>() {
            let warnings = &mut made.warnings;
            let swaps = bring_index_along(loader, &transaction, &operation, deviations, warnings)?;
            operation.set_index_swaps(swaps);
        }
        if let Some(first) = made.commits.first() {
            go_along(first, &mut operation)?;
        }
        operation.pack = transaction.pack_for_undo(&operation)?;
        let journal = &transaction.journal;
        journal.put_pending(&transaction.writer, number, &operation)
    });
    if let Err(error) = journalled {
        return Err(give_up(
            &transaction,
            number,
            &series.branch,
            &committing,
            error,
        ));
    }
    // `git commit` has moved the branch, and removed the files of a merge that it concluded.
    let mut due = operation.clone();
    due.steps.remove(0);
    due.steps
        .retain(|step| !matches!(step, OperationStep::StopFile(_)));
    transaction.complete(number, &operation, &due)?;
    Ok(made)
}

/// Takes the commits made so far off the branch again. Returns `error`, with whatever had to stay.
fn give_up(
    transaction: &Transaction,
    number: u64,
    branch: &BranchMove,
    committing: &Committing,
    error: Error,
) -> Error {
    let name = short_name(&branch.name);
    match take_back(transaction, branch, committing) {
        Ok(true) => {
            transaction.journal.abandon(number);
            error
        }
        Ok(false) => {
            transaction.note_change();
            transaction.journal.abandon(number);
            let state = format!(
                "Some of the commits stay on {name}, since another was made on top of them."
            );
            Error {
                race: None,
                ..error
            }
            .with_notes([state])
        }
        Err(cause) => {
            transaction.note_change();
            transaction.journal.mark_failed(number);
            let state =
                format!("Rolling back failed too: {cause}\nLeft changed: the branch {name}.");
            after_a_change(error, &state)
        }
    }
}

fn make_commits(
    writer: &Writer,
    loader: &mut PatchLoader,
    series: &CommitSeries,
    marker: &str,
    done: &mut MadeCommits,
) -> Result<(Oid, Deviations)> {
    let CommitSeries { branch, start, .. } = series;
    if branch.before.is_none() && start.is_some() {
        let creation = RefUpdate {
            name: &branch.name,
            old: None,
            new: start.as_ref(),
        };
        let reason = format!("{marker}.0: created from HEAD");
        waiting(&branch.name, || writer.update_refs(&[creation], &reason))?;
    }
    let index = writer.copy_of_index()?;
    let mut tip = start.clone();
    index.reset(tip.as_ref().unwrap_or(&writer.empty_tree()))?;
    let mut deviations = Deviations::new();
    for (number, step) in series.steps.iter().enumerate() {
        writer.control().report(&format!(
            "Committing {} of {}",
            number + 1,
            series.steps.len()
        ));
        let planned = set(loader, &index, &step.changes, &mut deviations, writer)?;
        check_only_selected(writer, tip.as_ref(), &planned, step)?;
        let request = CommitRequest {
            message: step.message,
            amend: series.amend && number == 0,
            replays: series.replays.as_ref().filter(|_| number == 0),
            other_branch: (!branch.checked_out).then_some(&branch.name),
            marker: &format!("{marker}.{}", number + 1),
            credit: series.credit,
        };
        if let Err(error) = index.commit(&request) {
            let moved = error.kind() == ErrorKind::Git && writer.find_commit(&branch.name)? != tip;
            return Err(if moved { branch_moved() } else { error });
        }
        let made = find(writer, loader, &branch.name, &request, tip.as_ref())?;
        if made.tree != planned {
            let changes = writer.differing(&Comparison::Trees {
                old: planned,
                new: made.tree.clone(),
            })?;
            let paths: Vec<_> = changes
                .iter()
                .map(|(path, _)| RelPath::new(path.clone()).to_string())
                .collect();
            let warning = format!(
                "A hook put changes that were not selected into {}: {}.",
                made.oid.short(),
                paths.join(", ")
            );
            done.warnings.push(warning);
            for (path, [planned, actual]) in changes {
                deviations.entry(path).or_insert([planned, None])[1] = actual;
            }
        }
        if request.amend
            && let [parent] = &made.parents[..]
            && loader
                .objects()?
                .commit(parent)
                .is_ok_and(|parent| parent.tree == made.tree)
        {
            done.warnings
                .push("The amended commit has no changes.".to_owned());
        }
        // A hook may also have staged files after the commit was made.
        if number + 1 < series.steps.len() {
            index.reset(&made.oid)?;
        }
        tip = Some(made.oid.clone());
        done.commits.push(made);
    }
    Ok((tip.unwrap_or_else(|| writer.null_oid()), deviations))
}

/// Puts a step's changes into the index, on top of what hooks did to the same files, and gives the tree.
fn set(
    loader: &mut PatchLoader,
    index: &ScratchIndex,
    changes: &Changes,
    deviations: &mut Deviations,
    writer: &Writer,
) -> Result<Oid> {
    let mut entries = Vec::new();
    for (path, [_, after]) in changes {
        let mut entry = after.clone();
        if let Some([planned, actual]) = deviations.remove(path) {
            entry = merge(
                loader,
                writer,
                Merge {
                    base: &planned,
                    current: after,
                    incoming: &actual,
                },
            )?
            .unwrap_or(entry);
            deviations
                .extend((entry != *after).then(|| (path.clone(), [after.clone(), entry.clone()])));
        }
        entries.push((path, entry));
    }
    index.set(
        entries
            .iter()
            .map(|(path, entry)| ((*path).clone(), entry.as_ref())),
    )?;
    index.write_tree()
}

/// The last guard: by git's own account, the tree differs from the tip in no file but those of the step.
fn check_only_selected(
    writer: &Writer,
    tip: Option<&Oid>,
    tree: &Oid,
    step: &CommitStep,
) -> Result<()> {
    let old = tip.cloned().unwrap_or_else(|| writer.empty_tree());
    let selected: HashSet<_> = step.changes.iter().map(|(path, _)| path).collect();
    let changes = writer.differing(&Comparison::Trees {
        old,
        new: tree.clone(),
    })?;
    let Some((path, _)) = changes
        .into_iter()
        .find(|(path, _)| !selected.contains(path))
    else {
        return Ok(());
    };
    let message = format!(
        "The commit would also change {}, which was not selected.",
        RelPath::new(path)
    );
    Err(ErrorKind::Conflict.error(message, "Select that too."))
}

/// The commit that `request` made, if it follows `tip`. Otherwise it would revert whatever came between.
fn find(
    writer: &Writer,
    loader: &mut PatchLoader,
    branch: &str,
    request: &CommitRequest,
    tip: Option<&Oid>,
) -> Result<CommitObject> {
    let moves = writer.moves(branch, EXTRA_MOVES)?;
    let prefix = format!("{}:", request.marker);
    let ours: Vec<_> = (0..moves.len())
        .filter(|index| moves[*index].reason.starts_with(&prefix))
        .collect();
    if let (Some(newest), Some(oldest)) = (ours.first(), ours.last()) {
        let objects = loader.objects()?;
        let first = objects.commit(&moves[*oldest].to)?;
        let follows = match tip {
            Some(tip) if request.amend => {
                first.parents == objects.commit(tip)?.parents
                    && moves
                        .get(oldest + 1)
                        .is_none_or(|earlier| earlier.to == *tip)
            }
            _ => first.parents.first() == tip,
        };
        if follows {
            return objects.commit(&moves[*newest].to);
        }
    }
    // Within one second, an amend that changes nothing gives the very same commit, and git logs no move.
    if let Some(tip) = tip.filter(|tip| {
        request.amend && ours.is_empty() && moves.first().is_none_or(|last| last.to == **tip)
    }) {
        return loader.objects()?.commit(tip);
    }
    Err(branch_moved())
}

fn branch_moved() -> Error {
    ErrorKind::Conflict.error(
        "The branch moved while the commit was being made.",
        "List the patches again, then commit.",
    )
}

/// The swaps from the index as it is now. What hooks committed, and what others staged meanwhile, is merged in.
fn bring_index_along(
    loader: &mut PatchLoader,
    transaction: &Transaction,
    operation: &Operation,
    deviations: Deviations,
    warnings: &mut Vec<String>,
) -> Result<Vec<Swap>> {
    let mut swaps: BTreeMap<_, _> = operation
        .index_swaps()
        .into_iter()
        .map(|swap| (swap.path.clone(), swap))
        .collect();
    let deviations: Vec<_> = deviations
        .into_iter()
        .filter_map(|(path, sides)| Some((transaction.writer.root_path(&path)?, sides)))
        .collect();
    let paths: Vec<_> = swaps
        .keys()
        .chain(deviations.iter().map(|(path, _)| path))
        .cloned()
        .collect();
    let entries = if paths.is_empty() {
        BTreeMap::new()
    } else {
        transaction.writer.index_entries(&paths)?
    };
    let present = |path: &RelPath| entries.get(path).map(|found| found.entry.clone());
    for step in operation.all::<EntrySwap>() {
        if !is_as_before(&transaction.writer, step, &entries)
            && let Some(swap) = swaps.get_mut(&step.swap.path)
        {
            let now = present(&swap.path);
            swap.after = merge(
                loader,
                &transaction.writer,
                Merge {
                    base: &swap.before,
                    current: &now,
                    incoming: &swap.after,
                },
            )?
            .unwrap_or(now.clone());
            swap.before = now;
        }
    }
    for (path, [planned, actual]) in deviations {
        let swap = swaps.entry(path.clone()).or_insert_with(|| Swap {
            before: present(&path),
            after: present(&path),
            path,
        });
        // What is still staged beside the hook's lines would stand in the index as a reversal of them.
        let apart = apart_from(
            loader,
            &transaction.writer,
            Merge {
                base: &planned,
                current: &swap.after,
                incoming: &actual,
            },
        )?;
        let merged = merge(
            loader,
            &transaction.writer,
            Merge {
                base: &planned,
                current: &apart,
                incoming: &actual,
            },
        )?;
        if apart != swap.after || merged.is_none() {
            warnings.push(format!(
                "Staged lines of {} gave way to what the hook committed there.",
                swap.path
            ));
        }
        swap.after = merged.unwrap_or(actual);
    }
    Ok(swaps
        .into_values()
        .filter(|swap| swap.before != swap.after)
        .collect())
}

/// Takes our commits off the branch, and off any other that was checked out while the hooks ran. False if some are
/// under another's commit, and so have to stay.
fn take_back(
    transaction: &Transaction,
    branch: &BranchMove,
    committing: &Committing,
) -> Result<bool> {
    let current = transaction.writer.current_ref()?;
    let switched = (branch.checked_out && current != branch.name).then(|| BranchMove {
        name: current,
        ..branch.clone()
    });
    let all_gone = switched.map_or(Ok(true), |other| take_off(transaction, &other, committing))?;
    Ok(take_off(transaction, branch, committing)? && all_gone)
}

fn take_off(
    transaction: &Transaction,
    branch: &BranchMove,
    committing: &Committing,
) -> Result<bool> {
    let moves = transaction
        .writer
        .moves(&branch.name, committing.count + EXTRA_MOVES)?;
    let is_ours = |reason: &str| reason.starts_with(&format!("{}.", committing.marker));
    let on_top = moves
        .iter()
        .take_while(|made| is_ours(&made.reason))
        .count();
    if on_top > 0 {
        let after = moves
            .get(on_top)
            .map(|earlier| earlier.to.clone())
            .or_else(|| branch.before.clone());
        let back = BranchMove {
            before: Some(moves[0].to.clone()),
            after,
            ..branch.clone()
        };
        move_branches(&transaction.writer, &[&back], "roll back")?;
    }
    Ok(!moves[on_top..].iter().any(|made| is_ours(&made.reason)))
}

/// The newest commit of a series that a kill cut short.
pub(super) struct LastMade {
    pub commit: Oid,
    /// Whether it is the last that was planned, and the series begins where the branch was.
    pub completes_the_series: bool,
}

/// Looks in the branch's reflog for the commits of a series. `None` if none was made.
pub(super) fn last_made(
    writer: &Writer,
    branch: &BranchMove,
    committing: &Committing,
) -> Result<Option<LastMade>> {
    let moves = writer.moves(&branch.name, committing.count + EXTRA_MOVES)?;
    let is_ours = |reason: &str| reason.starts_with(&format!("{}.", committing.marker));
    let oldest = moves.iter().rposition(|made| is_ours(&made.reason));
    let earlier = oldest.and_then(|oldest| moves.get(oldest + 1));
    let follows = earlier
        .zip(branch.before.as_ref())
        .is_none_or(|(earlier, before)| earlier.to == *before);
    let last = format!("{}.{}:", committing.marker, committing.count);
    let newest = moves.iter().find(|made| is_ours(&made.reason));
    Ok(newest.map(|made| LastMade {
        commit: made.to.clone(),
        completes_the_series: follows && made.reason.starts_with(&last),
    }))
}

/// Where the branch was before the first of the commits that a kill cut short, or after another's that lies among them.
pub(super) fn start_of(
    writer: &Writer,
    branch: &BranchMove,
    committing: &Committing,
) -> Result<Option<Oid>> {
    let moves = writer.moves(&branch.name, committing.count + EXTRA_MOVES)?;
    let is_ours = |made: &&Move| made.reason.starts_with(&format!("{}.", committing.marker));
    let earlier = moves
        .iter()
        .skip_while(|made| !is_ours(made))
        .find(|made| !is_ours(made));
    Ok(earlier
        .map(|made| made.to.clone())
        .or_else(|| branch.before.clone()))
}
