//! Puts a branch on another commit. It is all worked out in memory, and then written as one operation, or not at all.

use std::cell::RefCell;
use std::collections::HashMap;

use super::losses;
use super::outcome::{MadeCommit, Outcome};
use super::replay::{Replay, Unsettled};
use super::session::{Attempt, Session};
use super::stack::{name, own_commits, published};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, some_of};
use crate::change::errors::not_writable;
use crate::change::plan::resolution::Resolution;
use crate::change::write::operation::{BranchMove, FileSwap, Operation};
use crate::change::write::transaction::Transaction;
use crate::change::write::{blobs, work_tree};
use crate::git::{CommitObject, Comparison, Mode, Oid, Swap, Writer, short_name};

pub(crate) struct RebasePlan<'a> {
    pub onto: &'a str,
    /// The commit after which the branch's own begin. By default they are those that `onto` lacks.
    pub base: Option<&'a str>,
    pub resolutions: &'a [Resolution],
    /// Whether the local branches among those commits move too. By default, as `rebase.updateRefs` says.
    pub stack: Option<bool>,
    pub force: bool,
    /// Commits from elsewhere, to replay instead of the branch's own.
    pub picks: &'a [String],
}

/// With any conflict unsettled, nothing has changed.
pub(crate) fn rebase(session: &Session, plan: &RebasePlan) -> Result<(Outcome, Unsettled)> {
    let unsettled = RefCell::default();
    let outcome = session.run(|attempt| {
        // Merging stores objects, so a dry run needs the lock too.
        let writer = attempt.transaction.map_or_else(
            || attempt.repo.writer(),
            |transaction| Ok(transaction.writer.clone()),
        )?;
        unsettled.replace(try_rebase(attempt, &writer, plan)?);
        Ok(())
    })?;
    Ok((outcome, unsettled.into_inner()))
}

fn try_rebase(attempt: &mut Attempt, writer: &Writer, plan: &RebasePlan) -> Result<Unsettled> {
    let onto = writer.commit(plan.onto)?;
    let base = plan
        .base
        .map_or(Ok(onto.clone()), |base| writer.commit(base))?;
    let (branch, head, own) = own_commits(writer, Some(&base))?;
    let is_on_top = match own.first() {
        Some(first) => first.parents.first() == Some(&onto),
        None => head == onto,
    };
    if is_on_top && plan.picks.is_empty() {
        attempt.outcome.notes.push(format!(
            "The branch is on top of {} already.",
            clip(plan.onto, 60)
        ));
        return Ok(Unsettled::default());
    }
    let picked = plan
        .picks
        .iter()
        .map(|revision| pick(writer, revision))
        .collect::<Result<Vec<_>>>()?;
    let commits = [&own[..], &picked].concat();
    check_possible(writer, &own, plan.force)?;

    let (mut replay, mut objects) = (Replay::new(writer, plan.resolutions)?, writer.objects()?);
    let mut tip = objects.commit(&onto)?;
    let (known, signs) = (
        writer.commits_also_in(&onto, &head)?,
        writer.signs_commits()?,
    );
    let (mut new_of, mut rewritten, mut left_out) = (HashMap::new(), Vec::new(), Vec::new());
    for (index, commit) in commits.iter().enumerate() {
        writer.control().report(&format!(
            "Replaying commit {} of {}",
            index + 1,
            commits.len()
        ));
        let parent = objects.commit(&commit.parents[0])?;
        let tree = match known.contains(&commit.oid) {
            true => tip.tree.clone(),
            false => replay.merge(&name(commit), &parent, &tip.tree, &commit.tree)?,
        };
        if tree == tip.tree && commit.tree != parent.tree {
            left_out.push(name(commit));
        } else {
            let paths = swaps(writer, &tip.tree, &tree)?
                .into_iter()
                .map(|swap| swap.path)
                .collect();
            tip = CommitObject {
                tree,
                parents: vec![tip.oid],
                ..commit.clone()
            };
            let is_kept = attempt.transaction.is_some() && replay.is_settled();
            tip.oid = writer.commit_tree(&tip, signs && is_kept)?;
            rewritten.extend((index < own.len()).then(|| (commit.oid.clone(), tip.oid.clone())));
            attempt.outcome.commits.push(MadeCommit {
                sha: is_kept.then(|| tip.oid.clone()),
                subject: commit.subject(),
                paths,
                ..MadeCommit::default()
            });
        }
        new_of.insert(&commit.oid, tip.oid.clone());
    }

    // What is staged follows as one more commit, and what is not as another.
    let (old_head, [index, work_tree]) = (objects.commit(&head)?, writer.uncommitted_trees()?);
    replay.takes_paths = false;
    let new_index = replay.merge("the staged changes", &old_head, &tip.tree, &index)?;
    let mut staged = CommitObject {
        tree: index.clone(),
        parents: vec![head.clone()],
        ..old_head
    };
    staged.oid = writer.commit_tree(&staged, false)?;
    let new_work_tree = replay.merge("the unstaged changes", &staged, &new_index, &work_tree)?;
    let unsettled = replay.finish()?;
    if !unsettled.files.is_empty() {
        return Ok(unsettled);
    }

    let others = followers(writer, &branch, &own, &new_of, plan.stack)?;
    let moved: Vec<_> = others
        .iter()
        .map(|other| other.name.as_str())
        .chain([branch.as_str()])
        .collect();
    let outcome = &mut attempt.outcome;
    outcome
        .warnings
        .extend(losses::warnings(writer, &own, &moved, signs)?);
    outcome.notes.extend((!left_out.is_empty()).then(|| {
        format!(
            "Left out, with nothing to add: {}.",
            some_of(left_out.iter())
        )
    }));
    outcome.notes.extend((!others.is_empty()).then(|| {
        format!(
            "Moved along: {}.",
            some_of(others.iter().map(|other| short_name(&other.name)))
        )
    }));
    if outcome.commits.is_empty() && picked.is_empty() {
        outcome
            .notes
            .push(format!("The branch moves to {}.", name(&tip)));
    }
    let changes = swaps(writer, &work_tree, &new_work_tree)?;
    let is_taken = |swap: &&Swap| {
        swap.before.is_none() && attempt.root.raw(&swap.path).is_ok_and(|raw| raw.is_some())
    };
    let taken: Vec<_> = changes
        .iter()
        .filter(is_taken)
        .map(|swap| &swap.path)
        .collect();
    if !taken.is_empty() {
        let message = format!(
            "That would overwrite what git does not track: {}.",
            some_of(taken.iter())
        );
        return Err(ErrorKind::Conflict.error(
            message,
            "Nothing was changed. Move it out of the way, or commit it.",
        ));
    }
    if let Some(transaction) = attempt.transaction {
        let operation = Operation {
            index: swaps(writer, &index, &new_index)?,
            files: file_swaps(transaction, changes)?,
            branch: Some(BranchMove {
                name: branch,
                before: Some(head),
                after: Some(tip.oid),
                checked_out: true,
                committing: None,
            }),
            others,
            ..Operation::new(format!(
                "{} {} onto {}",
                if picked.is_empty() { "rebase" } else { "pick" },
                count(commits.len(), "commit"),
                onto.short()
            ))
        };
        attempt.outcome.operation = Some(transaction.perform(operation)?);
        if !rewritten.is_empty() {
            writer.committed().announce_rewrite(&rewritten);
        }
    }
    Ok(unsettled)
}

fn pick(writer: &Writer, revision: &str) -> Result<CommitObject> {
    let commit = writer.objects()?.commit(&writer.commit(revision)?)?;
    if commit.parents.len() != 1 {
        let message = format!(
            "{} is a merge or a first commit, which morsel does not pick.",
            name(&commit)
        );
        return Err(ErrorKind::Unsupported.error(message, "Use `git cherry-pick`."));
    }
    Ok(commit)
}

fn check_possible(writer: &Writer, commits: &[CommitObject], force: bool) -> Result<()> {
    if let Some(entry) = writer.unmerged()?.first() {
        return Err(not_writable(&entry.path, "has a merge conflict"));
    }
    if writer.is_sparse()? {
        return Err(ErrorKind::Unsupported.error(
            "morsel does not rebase in a sparse checkout.",
            "Use `git rebase`.",
        ));
    }
    let Some(first) = commits.first() else {
        return Ok(());
    };
    if first.parents.is_empty() {
        return Err(ErrorKind::Unsupported.error(
            "The branch shares no history with `onto`.",
            "Give `base`, or use `git rebase`.",
        ));
    }
    match writer.published_on(&first.oid)?.filter(|_| !force) {
        Some(remote) => Err(published(&name(first), &remote)),
        None => Ok(()),
    }
}

/// The moves of the other local branches whose tips are among `commits`.
fn followers(
    writer: &Writer,
    own: &str,
    commits: &[CommitObject],
    new_of: &HashMap<&Oid, Oid>,
    stack: Option<bool>,
) -> Result<Vec<BranchMove>> {
    let follows = stack.map_or_else(|| writer.updates_refs(), Ok)?;
    let Some(first) = commits.first().filter(|_| follows) else {
        return Ok(Vec::new());
    };
    let mut moves = Vec::new();
    for (name, tip) in writer
        .refs_with(&first.oid)?
        .into_iter()
        .filter(|(name, _)| name.starts_with("refs/heads/") && name != own)
    {
        if let Some(new) = new_of.get(&tip) {
            writer.check_movable(&name)?;
            moves.push(BranchMove {
                name,
                before: Some(tip),
                after: Some(new.clone()),
                checked_out: false,
                committing: None,
            });
        }
    }
    Ok(moves)
}

/// The root is the top of the work tree here, so git's paths are the root's.
fn swaps(writer: &Writer, old: &Oid, new: &Oid) -> Result<Vec<Swap>> {
    let changes = writer.differing(&Comparison::Trees {
        old: old.clone(),
        new: new.clone(),
    })?;
    Ok(changes
        .into_iter()
        .map(|(path, [before, after])| Swap {
            path: RelPath::new(path),
            before,
            after,
        })
        .collect())
}

fn file_swaps(transaction: &Transaction, changes: Vec<Swap>) -> Result<Vec<FileSwap>> {
    let befores = changes
        .iter()
        .map(|swap| transaction.root.raw(&swap.path))
        .collect::<Result<Vec<_>>>()?;
    // The bytes that were just read must be the ones that were merged.
    let merged = changes.iter().filter_map(|swap| {
        Some((
            &swap.path,
            &swap
                .before
                .as_ref()
                .filter(|entry| entry.mode != Mode::Submodule)?
                .oid,
        ))
    });
    blobs::store_files(&transaction.writer, &merged.collect::<Vec<_>>())?;
    let wanted: Vec<_> = changes
        .iter()
        .zip(&befores)
        .map(|(swap, before)| (&swap.path, swap.after.as_ref(), before.as_ref()))
        .collect();
    let afters = work_tree::checkouts(&transaction.writer, &wanted)?;
    let files = changes
        .into_iter()
        .zip(befores)
        .zip(afters)
        .map(|((swap, before), after)| FileSwap {
            path: swap.path,
            before,
            after,
        });
    Ok(files.filter(|swap| swap.before != swap.after).collect())
}
