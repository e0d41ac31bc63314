//! The whole list of new commits that a request stands for, and which commits and lines each of them takes.

use std::collections::{HashMap, HashSet};

use super::fixups::{self, Joining};
use super::picks::Pick;
use super::request::{Named, RequestedCommit, RewriteRequest};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::wording::{count, some_of};
use crate::change::history::base::Base;
use crate::change::history::checks::losses;
use crate::change::history::plan::Model;
use crate::change::history::stack::Stack;
use crate::change::history::trees::by_lines::StackFiles;
use crate::change::list::sides::Sides;
use crate::change::ops::outcome::Notes;
use crate::change::plan::lookup::find_all;
use crate::change::plan::selection::{self, SelectedId, Selection};
use crate::git::{CommitObject, Oid, commit_name};

pub(super) enum EntrySource {
    /// A commit of the branch, by its index in the stack.
    Own(usize),
    Picked(Pick),
}

impl EntrySource {
    pub fn commit<'a>(&'a self, stack: &'a Stack) -> &'a CommitObject {
        match self {
            Self::Own(index) => &stack.commits[*index],
            Self::Picked(pick) => &pick.commit,
        }
    }
}

/// What a new commit takes, or what is dropped.
#[derive(Default)]
pub(super) struct PlanEntry {
    pub from: Vec<EntrySource>,
    selection: Selection,
    message: Option<String>,
    /// The index in the stack of the commit that has its first patch.
    first_source: Option<usize>,
}

/// Where an entry of a partial plan goes, relative to a commit of the stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    Instead,
    After,
}

pub(super) struct PlanEntries {
    /// One for each new commit, the oldest first.
    pub kept: Vec<PlanEntry>,
    pub dropped: PlanEntry,
    /// New messages for commits beside the stack's line.
    pub side_messages: HashMap<Oid, String>,
    joining: Joining,
}

impl PlanEntries {
    /// Each fix with the commit that it names. Also returns a warning if some name none.
    pub fn autosquash(stack: &Stack) -> (Self, Option<Message>) {
        let groups = fixups::group(&stack.commits);
        let entries = Self {
            kept: groups.commits.into_iter().map(PlanEntry::whole).collect(),
            dropped: PlanEntry::default(),
            side_messages: HashMap::new(),
            joining: Joining::Autosquash,
        };
        if groups.strays.is_empty() {
            return (entries, None);
        }
        let strays = some_of(
            groups
                .strays
                .iter()
                .map(|index| commit_name(&stack.commits[*index])),
        );
        let warning = message!(
            "Left as they are, since they name no commit after the base: {}.",
            strays
        );
        (entries, Some(warning))
    }

    /// `files` must be there if the request names patches.
    pub fn read(
        request: &RewriteRequest,
        named: &Named,
        stack: &Stack,
        files: Option<&StackFiles>,
    ) -> Result<Self> {
        let mut dropped = PlanEntry::default();
        dropped.selection.ids = named
            .dropped_patches
            .iter()
            .cloned()
            .map(SelectedId::anywhere)
            .collect();
        for commit in &named.dropped_commits {
            dropped.from.push(EntrySource::Own(stack.position(commit)?));
        }

        let is_whole = request.commits.is_some() && !request.partial;
        let mut placed = Vec::new();
        let mut side_messages = HashMap::new();
        for (number, requested) in request.entries().iter().enumerate() {
            if let Some(commit) = beside_the_line(requested, named, stack) {
                if let Some(message) = &requested.message {
                    side_messages.insert(commit.clone(), message.clone());
                }
                continue;
            }
            for entry in PlanEntry::read(requested, number, named, stack, files)? {
                placed.push((place(requested, &entry, is_whole, named, stack)?, entry));
            }
        }
        if !is_whole {
            let entries = placed.iter().map(|(_, entry)| entry).chain([&dropped]);
            let taken: HashSet<_> = entries.flat_map(PlanEntry::own).collect();
            for index in (0..stack.commits.len()).filter(|index| !taken.contains(index)) {
                placed.push(((index, Side::Instead), PlanEntry::whole(vec![index])));
            }
        }
        placed.sort_by_key(|(place, _)| *place);
        Ok(Self {
            kept: placed.into_iter().map(|(_, entry)| entry).collect(),
            dropped,
            side_messages,
            joining: Joining::Squash,
        })
    }

    /// The entries of the new commits, and last that of what is dropped.
    fn all(&self) -> impl Iterator<Item = &PlanEntry> {
        self.kept.iter().chain([&self.dropped])
    }

    pub fn picks(&self) -> impl Iterator<Item = &Pick> {
        self.kept
            .iter()
            .flat_map(|entry| &entry.from)
            .filter_map(|source| match source {
                EntrySource::Own(_) => None,
                EntrySource::Picked(pick) => Some(pick),
            })
    }

    pub fn drops_anything(&self) -> bool {
        !self.dropped.from.is_empty() || !self.dropped.selection.ids.is_empty()
    }

    /// Whether the new commits take each commit of the stack whole, and no single patch.
    pub fn take_all_commits_whole(&self, stack: &Stack) -> bool {
        !self.drops_anything()
            && self.kept.iter().all(|entry| entry.selection.ids.is_empty())
            && self.kept.iter().flat_map(PlanEntry::own).count() == stack.commits.len()
    }

    /// Whether the stack's commits stay in their order.
    pub fn keep_the_order(&self) -> bool {
        self.kept.iter().flat_map(PlanEntry::own).is_sorted()
    }

    /// Fails if a commit is taken twice, or if a merge would not stay one.
    pub fn check(&self, stack: &Stack) -> Result<()> {
        let mut taken = HashSet::new();
        for index in self.all().flat_map(PlanEntry::own) {
            if !taken.insert(index) {
                return Err(Error::invalid(
                    format!(
                        "{} is in the plan twice.",
                        commit_name(&stack.commits[index])
                    ),
                    message!(
                        "Name it once; to split it, give some of its patches to another entry by `ids`."
                    ),
                ));
            }
        }
        let mut later_entries = self.kept.iter();
        for (index, merge) in stack.commits.iter().enumerate() {
            let is_its_entry = |entry: &PlanEntry| matches!(entry.from[..], [EntrySource::Own(own)] if own == index);
            if merge.is_merge() && !later_entries.any(is_its_entry) {
                return Err(ErrorKind::Conflict.error(
                    format!("{} is a merge, which a plan cannot squash, drop or move past another.", commit_name(merge)),
                    message!(
                        "Give it an entry of its own, or leave it to `partial`. A rebase with `onto` flattens it, and \
                         `revert` takes back what it brought."
                    ),
                ));
            }
        }
        Ok(())
    }

    /// The author and the message of each new commit.
    pub fn models(&self, stack: &Stack, warnings: &mut Notes) -> Result<Vec<Model>> {
        self.kept
            .iter()
            .map(|entry| entry.model(stack, self.joining, warnings))
            .collect()
    }

    /// Marks each line with the number of the entry that takes it: named patches first, then whole commits. What is
    /// dropped has the number after the last entry's.
    pub fn mark(&self, stack: &Stack, files: &mut StackFiles) -> Result<()> {
        let ids: Vec<_> = self.all().flat_map(|entry| &entry.selection.ids).collect();
        let places = find_all(&files.files, Sides::Commits, &ids, &[])?;
        let mut rest = &places[..];
        let mut taker = vec![None; stack.commits.len()];
        for (number, entry) in self.all().enumerate() {
            let own = rest
                .split_off(..entry.selection.ids.len())
                .unwrap_or_default();
            selection::mark(&mut files.files, &|_| true, (number, &entry.selection), own)?;
            for index in entry.own() {
                taker[index] = Some(number);
            }
        }
        for (file, owner) in files.files.iter_mut().zip(&files.owners) {
            for line in file.patches.iter_mut().flat_map(|patch| &mut patch.chosen) {
                *line = line.or(taker[*owner]);
            }
        }
        Ok(())
    }
}

/// The commit of an entry that only rewords it, if it is on another side of a merge than the stack's line.
fn beside_the_line<'a>(
    requested: &RequestedCommit,
    named: &'a Named,
    stack: &Stack,
) -> Option<&'a Oid> {
    if !requested.only_rewords() || requested.pick || stack.is_flattened {
        return None;
    }
    let commit = named.own.get(requested.from[0].as_str())?;
    let is_in_range = stack.range.iter().any(|other| other.oid == *commit);
    (is_in_range && stack.index_of(commit).is_none()).then_some(commit)
}

/// Sorting by this puts the entries in their order. In a whole plan they all have one place, and so stay as given.
fn place(
    requested: &RequestedCommit,
    entry: &PlanEntry,
    is_whole: bool,
    named: &Named,
    stack: &Stack,
) -> Result<(usize, Side)> {
    let position = |word: &String| stack.position(&named.own[word.as_str()]);
    match (&requested.before, &requested.after) {
        (None, None) if is_whole => Ok((0, Side::Instead)),
        (None, None) => Ok(match entry.from.first() {
            Some(EntrySource::Own(index)) => (*index, Side::Instead),
            Some(EntrySource::Picked(_)) => (stack.commits.len(), Side::After),
            None => (entry.first_source.unwrap_or_default(), Side::Before),
        }),
        (Some(later), None) if !is_whole => Ok((position(later)?, Side::Before)),
        (None, Some(earlier)) if !is_whole => Ok((position(earlier)?, Side::After)),
        _ => Err(Error::invalid(
            message!("`before` or `after` places an entry of a `partial` plan."),
            message!("Give one of them, with `partial`."),
        )),
    }
}

impl PlanEntry {
    fn whole(indexes: Vec<usize>) -> Self {
        Self {
            from: indexes.into_iter().map(EntrySource::Own).collect(),
            ..Self::default()
        }
    }

    /// The entry for the requested commit at `number`. A range that is picked alone gives one for each of its commits.
    fn read(
        requested: &RequestedCommit,
        number: usize,
        named: &Named,
        stack: &Stack,
        files: Option<&StackFiles>,
    ) -> Result<Vec<Self>> {
        let mut entry = Self {
            message: requested.message.clone(),
            ..Self::default()
        };
        for word in &requested.from {
            match named.picked.get(&(number, word.as_str())) {
                Some(picks) => entry
                    .from
                    .extend(picks.iter().cloned().map(EntrySource::Picked)),
                None => entry
                    .from
                    .push(EntrySource::Own(stack.position(&named.own[word.as_str()])?)),
            }
        }
        if let Some(files) = files
            && !requested.ids.is_empty()
        {
            entry.selection.ids = requested
                .ids
                .iter()
                .cloned()
                .map(SelectedId::anywhere)
                .collect();
            let ids: Vec<_> = entry.selection.ids.iter().collect();
            let places = find_all(&files.files, Sides::Commits, &ids, &[])?;
            entry.first_source = places.first().map(|(file, _)| files.owners[*file]);
        } else if requested.from.len() == 1 && requested.message.is_none() {
            let single = |source| Self {
                from: vec![source],
                ..Self::default()
            };
            return Ok(entry.from.into_iter().map(single).collect());
        }
        Ok(vec![entry])
    }

    /// The indexes of the stack's commits that it takes whole.
    pub fn own(&self) -> impl Iterator<Item = usize> {
        self.from.iter().filter_map(|source| match source {
            EntrySource::Own(index) => Some(*index),
            EntrySource::Picked(_) => None,
        })
    }

    /// A new commit has the author of its first source, and unless it is given one, the messages of its whole commits.
    fn model(&self, stack: &Stack, joining: Joining, warnings: &mut Notes) -> Result<Model> {
        let whole: Vec<_> = self
            .from
            .iter()
            .map(|source| source.commit(stack))
            .collect();
        let first_source = self.first_source.map(|index| &stack.commits[index]);
        let Some(like) = whole.first().copied().or(first_source) else {
            return Err(Error::invalid(
                message!("An entry of `commits` has neither `from` nor `ids`."),
                "Give it one.",
            ));
        };
        let message = match (&self.message, whole.as_slice()) {
            (Some(message), [one]) if message.trim() == one.text().trim() => None,
            (Some(message), _) => Some(message.clone()),
            (None, []) => {
                return Err(Error::invalid(
                    message!("An entry of `commits` with no `from` needs a `message`."),
                    "Give it one.",
                ));
            }
            (None, several) => fixups::joined_message(several, joining),
        };
        warnings.extend(losses::other_authors(like, &whole));
        let mut model = Model::new(like.clone(), message);
        model.replaces = self
            .own()
            .map(|index| stack.commits[index].oid.clone())
            .collect();
        if whole.is_empty() {
            model.split_from = Some(like.oid.clone());
        }
        Ok(model)
    }
}

/// The error for a plan in which no entry takes some of the marked lines, if there are such.
pub(super) fn leaves_out(stack: &Stack, files: &StackFiles, base: &Base) -> Option<Error> {
    let mut left = Vec::new();
    for (index, file) in files.files.iter().enumerate() {
        if !file.patches.iter().all(|patch| patch.is_wholly_chosen()) {
            left.push(index);
        }
    }
    left.dedup_by_key(|index| files.owners[*index]);
    if left.is_empty() {
        return None;
    }
    let mut message = format!(
        "The plan leaves out changes of {} after {}:",
        count(left.len(), "commit"),
        base.name
    );
    for index in left {
        message += &format!(
            "\n{}, in {}",
            files.source(stack, index),
            files.files[index].change.path
        );
    }
    let hint = message!(
        "Put each in some `from`, or give `partial` to leave them as they are. `drop` takes one off the branch."
    );
    Some(ErrorKind::Conflict.error(message, hint))
}
