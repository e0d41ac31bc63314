//! Rewrites a branch by one plan: which commits and patches each new commit holds.

use std::collections::HashSet;
use std::sync::Arc;

use super::lookup::find_all;
use super::outcome::{self, Outcome};
use super::select::Selected;
use super::session::{Attempt, Session};
use super::stack::{Base, Rebuild, Rebuilt, Stack, name};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{count, some_of};
use crate::change::errors::not_writable;
use crate::change::list::file::FilePatches;
use crate::change::list::sides::Sides;
use crate::change::plan::selection::{self, SelectedId, Selection};
use crate::change::plan::timeline::{Dependency, Timeline};
use crate::git::{CommitObject, Comparison, Oid, Repo};
use crate::patch::{Moment, PatchRef, Placement};

#[derive(Clone)]
pub(crate) struct NewCommit {
    /// Whole commits, less the patches that any entry names.
    pub from: Vec<String>,
    pub ids: Vec<PatchRef>,
    pub message: Option<String>,
}

pub(crate) struct RewritePlan {
    pub base: Option<String>,
    /// The oldest first. None keeps all that are not dropped.
    pub commits: Option<Vec<NewCommit>>,
    /// SHAs and IDs whose changes leave the branch, and stay in the work tree.
    pub drop: Vec<String>,
    pub force: bool,
    /// Whether the commits that the plan does not name stay as they are.
    pub partial: bool,
}

/// What an entry of the plan, or last of all `drop`, takes: commits by their indexes, and patches.
struct PlanEntry {
    commits: Vec<usize>,
    selection: Selection,
    /// The commit of its first patch.
    first_source: Option<usize>,
}

pub(crate) fn rewrite(session: &Session, plan: &RewritePlan) -> Result<Outcome> {
    session.run(|attempt| {
        let base = match earliest_named(attempt.repo, plan)? {
            Some(first) => Base::parent_of(attempt.repo, first.as_str())?,
            None => Base::find(attempt.repo, plan.base.as_deref())?,
        };
        let (stack, mut files) = Stack::read(attempt, &base)?;
        let dropping = PlanEntry::of_drop(attempt, &stack, &plan.drop)?;
        let new_commits = match &plan.commits {
            Some(whole) if !plan.partial => whole.clone(),
            some => completed(
                attempt.repo,
                &stack,
                &files,
                some.as_deref().unwrap_or_default(),
                &dropping.commits,
            )?,
        };
        let entries = assign(attempt, &stack, &mut files, &new_commits, dropping)?;
        let last = new_commits.len();
        // After the new commits: what is staged, what is dropped, and what the plan forgot.
        let (staged, dropped, forgotten) = (last + 1, last + 2, last + 3);
        let left_out = leaves_out(&stack, &files, &base);
        if !plan.drop.is_empty() {
            let mut scan = attempt.loader.scan(
                &Comparison::Staged {
                    head: stack.head.clone(),
                },
                &[],
            );
            files.extend(attempt.loader.finish(&mut scan)?);
            scan.conflicted.first().map_or(Ok(()), |path| {
                Err(not_writable(path, "has a merge conflict"))
            })?;
        }
        let time_of = |entry: usize| if entry == last { dropped } else { entry + 1 };
        let rest = |at: usize| {
            if files[at].change.is_staged() {
                staged
            } else {
                forgotten
            }
        };
        let explain = |Dependency { early, needed }| {
            let (path, source, other) = (
                &files[early].change.path,
                stack.source(early),
                stack.source(needed),
            );
            let message = format!(
                "In {path}, {source} builds on {other}, which the plan puts later or drops."
            );
            let hint = "Keep those two changes in their order, or in one commit.";
            left_out
                .clone()
                .unwrap_or_else(|| ErrorKind::Conflict.error(message, hint))
        };
        let mut timeline = Timeline::new(
            &files,
            Placement::Strict,
            &mut |at, patch, _| patch.times(time_of, rest(at)),
            &explain,
        )?;
        if let Some(error) = left_out.filter(|_| {
            !timeline
                .transitions(Moment::Time(dropped), Moment::Time(forgotten))
                .is_empty()
        }) {
            return Err(error);
        }

        let commits: Vec<_> = new_commits
            .iter()
            .zip(&entries)
            .map(|(new, entry)| rebuilt(&stack, new, entry))
            .collect::<Result<_>>()?;
        // Commits that lose a line, and entries that gain one.
        let mut disturbed = HashSet::<&usize>::new();
        for (file, owner) in files.iter().zip(&stack.owners) {
            let moved = file
                .patches
                .iter()
                .flat_map(|patch| &patch.chosen)
                .filter(|entry| **entry != Some(*owner));
            disturbed.extend(moved.flat_map(|entry| entry.iter().chain([owner])));
        }
        let is_unchanged = |index: &usize| {
            entries[*index].commits == [*index]
                && commits[*index].message.is_none()
                && !disturbed.contains(index)
        };
        let unchanged = (0..last).take_while(is_unchanged).count();
        let summary = format!("rewrite {} as {last}", count(stack.commits.len(), "commit"));
        attempt.outcome.paths =
            outcome::paths(&timeline, Moment::Time(staged), Moment::Time(dropped));
        let selected = Selected::of_outcome(attempt)?;
        stack.rebuild(
            attempt,
            &mut timeline,
            Rebuild {
                commits,
                unchanged,
                force: plan.force,
                summary: &summary,
            },
        )?;
        if attempt.outcome.operation.is_some() {
            selected.report_remaining(attempt);
        }
        // Where a file has uncommitted edits, they may have taken the dropped lines out already.
        let (edited, kept): (Vec<_>, Vec<_>) = attempt
            .outcome
            .paths
            .iter()
            .partition(|path| selected.has_patches_in(path));
        let notes = &mut attempt.outcome.notes;
        if !kept.is_empty() {
            let files = count(kept.len(), "file");
            notes.push(format!(
                "The dropped changes stay in the work tree, unstaged, in {files}."
            ));
        }
        if !edited.is_empty() {
            notes.push(format!(
                "Edited since, and left as on disk: {}.",
                some_of(edited.iter())
            ));
        }
        Ok(())
    })
}

/// Where a partial plan with no `base` begins, if it names only whole commits.
fn earliest_named(repo: &Repo, plan: &RewritePlan) -> Result<Option<Oid>> {
    let entries = plan.commits.iter().flatten();
    if !plan.partial
        || plan.base.is_some()
        || !plan.drop.is_empty()
        || entries.clone().any(|entry| !entry.ids.is_empty())
    {
        return Ok(None);
    }
    let mut named = Vec::new();
    for revision in entries.flat_map(|entry| &entry.from) {
        let commit = repo.commit(revision)?;
        named.push((repo.count_after(&commit, "HEAD")?, commit));
    }
    Ok(named
        .into_iter()
        .max_by_key(|(distance, _)| *distance)
        .map(|(_, commit)| commit))
}

/// The whole plan for a partial one. An entry takes the place of its first `from`, and one with only `ids` goes before
/// the commit that they came from.
fn completed(
    repo: &Repo,
    stack: &Stack,
    files: &[FilePatches],
    some: &[NewCommit],
    dropped: &[usize],
) -> Result<Vec<NewCommit>> {
    let (mut placed, mut named) = (Vec::new(), dropped.iter().copied().collect::<HashSet<_>>());
    for entry in some {
        let whole = entry
            .from
            .iter()
            .map(|revision| stack.position(repo, revision))
            .collect::<Result<Vec<_>>>()?;
        let ids = PlanEntry::new(Vec::new(), entry.ids.clone()).selection.ids;
        let source = find_all(files, Sides::Commits, &ids.iter().collect::<Vec<_>>(), &[])?
            .first()
            .map(|(at, _)| stack.owners[*at]);
        placed.push((
            (whole.first().copied().or(source), !whole.is_empty()),
            entry.clone(),
        ));
        named.extend(whole);
    }
    for (index, old) in stack
        .commits
        .iter()
        .enumerate()
        .filter(|(index, _)| !named.contains(index))
    {
        placed.push((
            (Some(index), true),
            NewCommit {
                from: vec![old.oid.to_string()],
                ids: Vec::new(),
                message: None,
            },
        ));
    }
    placed.sort_by_key(|(place, _)| *place);
    Ok(placed.into_iter().map(|(_, entry)| entry).collect())
}

/// The error for a plan in which no entry takes some of the stack's changes.
fn leaves_out(stack: &Stack, files: &[FilePatches], base: &Base) -> Option<Error> {
    let mut left: Vec<_> = (0..files.len())
        .filter(|at| {
            !files[*at]
                .patches
                .iter()
                .all(|patch| patch.is_wholly_chosen())
        })
        .collect();
    left.dedup_by_key(|at| stack.owners[*at]);
    let lines: String = left
        .iter()
        .map(|at| format!("\n{}, in {}", stack.source(*at), files[*at].change.path))
        .collect();
    let message = format!(
        "The plan leaves out changes of {} after {}:{lines}",
        count(left.len(), "commit"),
        base.name
    );
    (!left.is_empty()).then(|| {
        ErrorKind::Conflict.error(message, "Put each in some `from`, or name it in `drop`.")
    })
}

impl PlanEntry {
    fn new(commits: Vec<usize>, ids: Vec<PatchRef>) -> Self {
        let ids = ids
            .into_iter()
            .map(|wanted| SelectedId {
                wanted,
                within: Arc::new([]),
            })
            .collect();
        Self {
            commits,
            selection: Selection {
                ids,
                ..Selection::default()
            },
            first_source: None,
        }
    }

    fn of_drop(attempt: &Attempt, stack: &Stack, names: &[String]) -> Result<Self> {
        let (mut commits, mut ids) = (Vec::new(), Vec::new());
        for name in names {
            match PatchRef::parse(name) {
                Ok(wanted) if attempt.repo.find_commit(name)?.is_none() => ids.push(wanted),
                _ => commits.push(stack.position(attempt.repo, name)?),
            }
        }
        Ok(Self::new(commits, ids))
    }
}

/// Marks each line with the entry that takes it: named patches first, then whole commits.
fn assign(
    attempt: &mut Attempt,
    stack: &Stack,
    files: &mut [FilePatches],
    plan: &[NewCommit],
    dropping: PlanEntry,
) -> Result<Vec<PlanEntry>> {
    let mut entries = Vec::new();
    for new in plan {
        let commits = new
            .from
            .iter()
            .map(|revision| stack.position(attempt.repo, revision))
            .collect::<Result<_>>()?;
        entries.push(PlanEntry::new(commits, new.ids.clone()));
    }
    entries.push(dropping);

    let ids: Vec<_> = entries
        .iter()
        .flat_map(|entry| &entry.selection.ids)
        .collect();
    let places = find_all(files, Sides::Commits, &ids, &[])?;
    let (mut rest, mut taker) = (&places[..], vec![None; stack.commits.len()]);
    for (number, entry) in entries.iter_mut().enumerate() {
        let own = rest
            .split_off(..entry.selection.ids.len())
            .unwrap_or_default();
        selection::mark(files, &|_| true, (number, &entry.selection), own)?;
        entry.first_source = own.first().map(|(at, _)| stack.owners[*at]);
        for index in &entry.commits {
            if taker[*index].replace(number).is_some() {
                let hint = "Name it once; to split it, give some of its patches to another entry by `ids`.";
                return Err(Error::invalid(
                    format!("{} is in the plan twice.", name(&stack.commits[*index])),
                    hint,
                ));
            }
        }
    }
    for (file, owner) in files.iter_mut().zip(&stack.owners) {
        file.patches
            .iter_mut()
            .flat_map(|patch| &mut patch.chosen)
            .for_each(|line| *line = line.or(taker[*owner]));
    }
    let has_changes: HashSet<_> = stack.owners.iter().collect();
    let empty =
        (0..taker.len()).filter(|index| taker[*index].is_none() && !has_changes.contains(index));
    attempt.outcome.warnings.extend(empty.map(|index| {
        format!(
            "The empty commit {} is left out.",
            name(&stack.commits[index])
        )
    }));
    Ok(entries)
}

/// A new commit has the author of its first source, and unless it is given one, the messages of its whole commits.
fn rebuilt(stack: &Stack, new: &NewCommit, entry: &PlanEntry) -> Result<Rebuilt> {
    let whole: Vec<&CommitObject> = entry
        .commits
        .iter()
        .map(|index| &stack.commits[*index])
        .collect();
    let like = whole
        .first()
        .copied()
        .or_else(|| entry.first_source.map(|index| &stack.commits[index]));
    let like = like.ok_or_else(|| {
        Error::invalid(
            "An entry of `commits` has neither `from` nor `ids`.",
            "Give it one.",
        )
    })?;
    let message = match (&new.message, whole.as_slice()) {
        (Some(message), [one]) if message.trim() == one.text().trim() => None,
        (Some(message), _) => Some(message.clone()),
        (None, []) => {
            return Err(Error::invalid(
                "An entry of `commits` with no `from` needs a `message`.",
                "Give it one.",
            ));
        }
        (None, [_]) => None,
        (None, many) => Some(
            many.iter()
                .map(|commit| commit.text())
                .collect::<Vec<_>>()
                .join("\n"),
        ),
    };
    Ok(Rebuilt {
        like: like.clone(),
        message,
        replaces: whole.iter().map(|commit| commit.oid.clone()).collect(),
    })
}
