//! Reads a plan for a branch: where it begins, and which commits and lines each new commit takes.

use std::collections::HashSet;

use super::fixups;
use super::lookup::find_all;
use super::losses;
use super::replay::Rebuilt;
use super::restack::HistoryOptions;
use super::session::Attempt;
use super::stack::{Base, Stack, name, not_among};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{count, some_of};
use crate::change::list::file::FilePatches;
use crate::change::list::sides::Sides;
use crate::change::plan::selection::{self, IdIndex, SelectedId, Selection};
use crate::git::{CommitObject, Oid, Repo};
use crate::patch::PatchRef;

/// How far back a partial plan with no base looks for the commits of its patches, each time that it has not found them.
const SEARCHED_COMMITS: [usize; 3] = [4, 32, 256];

pub(crate) struct NewCommit {
    /// Whole commits, less the patches that any entry names.
    pub from: Vec<String>,
    pub ids: Vec<PatchRef>,
    pub message: Option<String>,
    /// In a partial plan: the commit that it goes before, or else after.
    pub before: Option<String>,
    pub after: Option<String>,
}

pub(crate) struct RewritePlan {
    pub base: Option<String>,
    pub onto: Option<String>,
    /// The oldest first. None keeps all that are not dropped.
    pub commits: Option<Vec<NewCommit>>,
    /// SHAs and IDs whose changes leave the branch, and stay in the work tree.
    pub drop: Vec<String>,
    /// Whether the commits that the plan does not name stay as they are.
    pub partial: bool,
    /// Whether each commit that is marked as a fix joins the one that it names. There is no other plan then.
    pub autosquash: bool,
    pub options: HistoryOptions,
}

pub(super) enum Source {
    /// By its index in the stack.
    Own(usize),
    /// A commit from elsewhere.
    Picked(CommitObject),
}

/// What a new commit, or `drop`, takes.
#[derive(Default)]
pub(super) struct Entry {
    pub from: Vec<Source>,
    pub selection: Selection,
    message: Option<String>,
    /// The commit of its first patch.
    first_source: Option<usize>,
}

impl RewritePlan {
    /// Where the commits that may change begin. A partial plan begins at the earliest that it names.
    pub(super) fn base(&self, attempt: &mut Attempt) -> Result<Base> {
        let (repo, given) = (attempt.repo, self.base.as_deref().or(self.onto.as_deref()));
        if !self.partial || given.is_some() {
            return Base::find(repo, given);
        }
        let (head, mut named, mut ids) = (repo.commit("HEAD")?, Vec::new(), Vec::new());
        for new in self.commits.iter().flatten() {
            for revision in new.from.iter().chain(&new.before).chain(&new.after) {
                named.push(repo.commit(revision)?);
            }
            ids.extend(new.ids.iter().cloned());
        }
        for word in &self.drop {
            match patch_named(repo, word)? {
                Some(id) => ids.push(id),
                None => named.push(repo.commit(word)?),
            }
        }
        named.extend(earliest_with(attempt, &head, ids)?);
        let mut own = Vec::new();
        for commit in named {
            if !is_elsewhere(repo, &head, &commit)? {
                own.push((repo.count_after(&commit, "HEAD")?, commit));
            }
        }
        match own.into_iter().max_by_key(|(distance, _)| *distance) {
            Some((_, first)) => Base::parent_of(repo, first.short()),
            None => Ok(Base::named("HEAD", Some(head))),
        }
    }

    /// The whole plan, the oldest commit first, and last what is dropped.
    pub(super) fn entries(
        &self,
        repo: &Repo,
        stack: &Stack,
        files: &[FilePatches],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Entry>> {
        let mut dropping = Entry::default();
        if self.autosquash {
            let (groups, strays) = fixups::groups(&stack.commits);
            let strays = strays.iter().map(|index| name(&stack.commits[*index]));
            warnings.extend((strays.len() > 0).then(|| {
                format!(
                    "Left as they are, since they name no commit after the base: {}.",
                    some_of(strays)
                )
            }));
            return Ok(groups
                .into_iter()
                .map(Entry::whole)
                .chain([dropping])
                .collect());
        }
        for word in &self.drop {
            match patch_named(repo, word)? {
                Some(id) => dropping.selection.ids.push(SelectedId::anywhere(id)),
                None => dropping.from.push(Source::Own(stack.position(repo, word)?)),
            }
        }
        let is_whole = self.commits.is_some() && !self.partial;
        // Each commit of the stack has three places: before it, its own, and after it.
        let mut placed = Vec::new();
        for new in self.commits.iter().flatten() {
            let entry = Entry::read(repo, stack, files, new)?;
            let place = match (&new.before, &new.after, entry.from.first()) {
                (None, None, _) if is_whole => (0, 0),
                (None, None, Some(Source::Own(index))) => (*index, 1),
                (None, None, Some(Source::Picked(_))) => (usize::MAX, 0),
                (None, None, None) => (entry.first_source.unwrap_or_default(), 0),
                (Some(later), None, _) if !is_whole => (stack.position(repo, later)?, 0),
                (None, Some(earlier), _) if !is_whole => (stack.position(repo, earlier)?, 2),
                _ => {
                    return Err(Error::invalid(
                        "`before` or `after` places an entry of a `partial` plan.",
                        "Give one of them, with `partial`.",
                    ));
                }
            };
            placed.push((place, entry));
        }
        let named: HashSet<_> = placed
            .iter()
            .map(|(_, entry)| entry)
            .chain([&dropping])
            .flat_map(Entry::own)
            .collect();
        for index in (0..stack.commits.len()).filter(|index| !is_whole && !named.contains(index)) {
            placed.push(((index, 1), Entry::whole(vec![index])));
        }
        placed.sort_by_key(|(place, _)| *place);
        Ok(placed
            .into_iter()
            .map(|(_, entry)| entry)
            .chain([dropping])
            .collect())
    }
}

/// The patch that a word of `drop` names, unless it names a commit.
fn patch_named(repo: &Repo, word: &str) -> Result<Option<PatchRef>> {
    match PatchRef::parse(word) {
        Ok(id) if repo.find_commit(word)?.is_none() => Ok(Some(id)),
        _ => Ok(None),
    }
}

fn is_elsewhere(repo: &Repo, head: &Oid, commit: &Oid) -> Result<bool> {
    Ok(repo.count_after(head, commit.as_str())? > 0)
}

/// The earliest of the commits that have these patches, among those since the last merge.
fn earliest_with(attempt: &mut Attempt, head: &Oid, ids: Vec<PatchRef>) -> Result<Option<Oid>> {
    if ids.is_empty() {
        return Ok(None);
    }
    let ids: Vec<_> = ids.into_iter().map(SelectedId::anywhere).collect();
    let merge = attempt.repo.last_merge(None)?;
    for most in SEARCHED_COMMITS {
        let commits = attempt.repo.commits_after(merge.as_ref(), head, most)?;
        let (owners, files): (Vec<_>, Vec<_>) = attempt
            .loader
            .files_of_commits(&commits)?
            .into_iter()
            .unzip();
        let index = IdIndex::new(&files, &|_| true);
        let places = ids
            .iter()
            .map(|id| index.find(&files, id))
            .collect::<Result<Option<Vec<_>>>>()?;
        if let Some((first, _)) = places.into_iter().flatten().min() {
            return Ok(Some(commits[owners[first]].oid.clone()));
        }
    }
    let hint = "git_list_patches with `revision` has a commit's IDs; a rewrite gives them new ones. For an old commit, give `base`.";
    Err(ErrorKind::Stale.error(
        "The branch's last commits do not have every patch that the plan names.",
        hint,
    ))
}

impl Entry {
    fn whole(indexes: Vec<usize>) -> Self {
        Self {
            from: indexes.into_iter().map(Source::Own).collect(),
            ..Self::default()
        }
    }

    fn read(repo: &Repo, stack: &Stack, files: &[FilePatches], new: &NewCommit) -> Result<Self> {
        let mut entry = Self {
            message: new.message.clone(),
            ..Self::default()
        };
        for revision in &new.from {
            entry.from.push(match stack.find(repo, revision)? {
                Ok(index) => Source::Own(index),
                Err(oid) if is_elsewhere(repo, &stack.head, &oid)? => {
                    Source::Picked(pick(repo, &oid)?)
                }
                Err(oid) => return Err(not_among(&oid)),
            });
        }
        entry.selection.ids = new.ids.iter().cloned().map(SelectedId::anywhere).collect();
        if !new.ids.is_empty() {
            let places = find_all(
                files,
                Sides::Commits,
                &entry.selection.ids.iter().collect::<Vec<_>>(),
                &[],
            )?;
            entry.first_source = places.first().map(|(at, _)| stack.owners[*at]);
        }
        Ok(entry)
    }

    /// The indexes of the stack's commits that it takes whole.
    pub fn own(&self) -> impl Iterator<Item = usize> {
        self.from.iter().filter_map(|source| match source {
            Source::Own(index) => Some(*index),
            Source::Picked(_) => None,
        })
    }

    /// A new commit has the author of its first source, and unless it is given one, the messages of its whole commits.
    pub fn rebuilt(&self, stack: &Stack, warnings: &mut Vec<String>) -> Result<Rebuilt> {
        let whole: Vec<_> = self
            .from
            .iter()
            .map(|source| source.commit(stack))
            .collect();
        let like = whole
            .first()
            .copied()
            .or_else(|| self.first_source.map(|index| &stack.commits[index]));
        let like = like.ok_or_else(|| {
            Error::invalid(
                "An entry of `commits` has neither `from` nor `ids`.",
                "Give it one.",
            )
        })?;
        let message = match (&self.message, whole.as_slice()) {
            (Some(message), [one]) if message.trim() == one.text().trim() => None,
            (Some(message), _) => Some(message.clone()),
            (None, []) => {
                return Err(Error::invalid(
                    "An entry of `commits` with no `from` needs a `message`.",
                    "Give it one.",
                ));
            }
            (None, [_]) => None,
            (None, many) => Some(fixups::joined_message(many)),
        };
        warnings.extend(losses::other_authors(like, whole.iter().copied()));
        Ok(Rebuilt {
            like: like.clone(),
            message,
            replaces: self
                .own()
                .map(|index| stack.commits[index].oid.clone())
                .collect(),
        })
    }
}

impl Source {
    pub fn commit<'a>(&'a self, stack: &'a Stack) -> &'a CommitObject {
        match self {
            Self::Own(index) => &stack.commits[*index],
            Self::Picked(commit) => commit,
        }
    }
}

fn pick(repo: &Repo, oid: &Oid) -> Result<CommitObject> {
    let commit = repo.objects()?.commit(oid)?;
    if commit.parents.len() > 1 {
        let message = format!("{} is a merge, which morsel does not pick.", name(&commit));
        return Err(ErrorKind::Unsupported.error(message, "Use `git cherry-pick -m 1`."));
    }
    Ok(commit)
}

/// Marks each line with the entry that takes it: named patches first, then whole commits.
pub(super) fn assign(
    attempt: &mut Attempt,
    stack: &Stack,
    files: &mut [FilePatches],
    entries: &[Entry],
) -> Result<()> {
    let ids: Vec<_> = entries
        .iter()
        .flat_map(|entry| &entry.selection.ids)
        .collect();
    let places = find_all(files, Sides::Commits, &ids, &[])?;
    let (mut rest, mut taker) = (&places[..], vec![None; stack.commits.len()]);
    for (number, entry) in entries.iter().enumerate() {
        let own = rest
            .split_off(..entry.selection.ids.len())
            .unwrap_or_default();
        selection::mark(files, &|_| true, (number, &entry.selection), own)?;
        for index in entry.own() {
            if taker[index].replace(number).is_some() {
                let hint = "Name it once; to split it, give some of its patches to another entry by `ids`.";
                return Err(Error::invalid(
                    format!("{} is in the plan twice.", name(&stack.commits[index])),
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
    Ok(())
}

/// The error for a plan in which no entry takes some of the stack's changes.
pub(super) fn leaves_out(stack: &Stack, files: &[FilePatches], base: &Base) -> Option<Error> {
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
