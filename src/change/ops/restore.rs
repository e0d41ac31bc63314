//! Puts files of the work tree back as a checkpoint or a revision has them. The index stays as it is.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::outcome::Outcome;
use super::select::Selected;
use super::session::{Attempt, Session};
use crate::base::conversation::ConversationId;
use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, some_of};
use crate::change::errors::not_writable;
use crate::change::write::checkout::{Checkout, checkouts};
use crate::change::write::operation::Operation;
use crate::change::write::step::FileSwap;
use crate::conversation::{Authorship, GoingLines, is_recorded};
use crate::git::Attributes;
use crate::git::{Mode, TreeEntry};
use crate::patch::{Diff, Hunk, Text};
use crate::source::{PastState, RawFile, RawKind};

/// The journal must hold every byte that is overwritten.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) struct RestoreRequest {
    /// A checkpoint or a revision.
    pub source: String,
    /// Files and folders.
    pub paths: Vec<RelPath>,
    /// Whether it may overwrite uncommitted lines of another hand's.
    pub accept: bool,
}

/// What each path is to hold. `None` deletes the file.
type RestoredFiles = BTreeMap<RelPath, Option<TreeEntry>>;

pub(crate) fn restore(session: &Session, request: &RestoreRequest) -> Result<Outcome> {
    session.run(|attempt| {
        let mut source = PastState::find(attempt.workspace, &request.source)?;
        let name = clip(&request.source, 60).escape_debug().to_string();
        let mut wanted = look_up(attempt, &mut source, &name, &request.paths)?;
        leave_out_unchanged(attempt, &mut wanted, &request.paths)?;
        let mut files = file_swaps(attempt, &source, &wanted)?;
        spare_hidden_files(attempt, &mut files, &request.paths)?;
        if files.is_empty() {
            let other = if attempt.outcome.notes.is_empty() {
                ""
            } else {
                "other "
            };
            let note = format!("The {other}files are already as they are at {name}.");
            attempt.outcome.notes.push(note);
            return Ok(());
        }
        if !request.accept {
            check_own_lines(attempt, &files)?;
        }
        attempt.outcome.paths = files.iter().map(|step| step.path.clone()).collect();
        attempt.outcome.names_all_files = true;
        let deleted = files.iter().filter(|step| step.after.is_none());
        let deleted: Vec<_> = deleted.map(|step| &step.path).collect();
        if !deleted.is_empty() {
            let note = format!(
                "Not at {name}, and so deleted: {}.",
                some_of(deleted.iter())
            );
            attempt.outcome.notes.push(note);
        }
        let Some(transaction) = attempt.transaction else {
            return Ok(());
        };
        let place = match &files[..] {
            [only] => only.path.to_string(),
            _ => count(files.len(), "file"),
        };
        let mut operation = Operation::new(format!("restore {place} from {name}"));
        operation.add_all(files);
        let selected = Selected::of_outcome(attempt)?;
        attempt.outcome.operation = Some(transaction.perform(operation)?);
        selected.report_remaining(attempt);
        Ok(())
    })
}

/// Finds the source's files at and below `paths`. A file that it lacks is deleted only if it is named itself.
fn look_up(
    attempt: &mut Attempt,
    source: &mut PastState,
    name: &str,
    paths: &[RelPath],
) -> Result<RestoredFiles> {
    let mut wanted = RestoredFiles::new();
    let mut unknown = Vec::new();
    for path in paths {
        source.check_recorded(path)?;
        let files = source.tree.files(path)?;
        if files.is_empty() {
            check_deletable(attempt, name, path)?;
            wanted.insert(path.clone(), None);
        }
        for (file, entry) in files {
            if entry.mode == Mode::Submodule && file == *path {
                return Err(ErrorKind::Unsupported.error(
                    format!("{path} is a repository of its own, which morsel does not change."),
                    "Use `git submodule update` for it.",
                ));
            }
            if !source.has_recorded(&file) {
                unknown.push(file);
            } else if entry.mode != Mode::Submodule {
                wanted.insert(file, Some(entry));
            }
        }
    }
    if !unknown.is_empty() {
        attempt.outcome.notes.push(format!(
            "Left alone, since {name} has only their names: {}.",
            some_of(unknown.iter())
        ));
    }
    Ok(wanted)
}

/// A source lacks ignored files whether or not they existed then, so only a file that git sees may be deleted.
fn check_deletable(attempt: &Attempt, name: &str, path: &RelPath) -> Result<()> {
    let only = std::slice::from_ref(path);
    let is_seen = attempt.repo.index_entries(only)?.contains_key(path)
        || attempt.repo.changed_files(only)?.contains(path);
    if is_seen && attempt.root.raw(path)?.is_some() {
        return Ok(());
    }
    Err(ErrorKind::NotFound.error(
        format!("There is no {path} at {name}."),
        message!("Check `paths` and `source`. <git_discard> removes new folders."),
    ))
}

/// Spares the checkout of the files that git knows to be as wanted, and refuses those that must not be written.
fn leave_out_unchanged(
    attempt: &Attempt,
    wanted: &mut RestoredFiles,
    paths: &[RelPath],
) -> Result<()> {
    let entries = attempt.repo.index_entries(paths)?;
    let changed: HashSet<_> = attempt.repo.changed_files(paths)?.into_iter().collect();
    let mut unchanged = Vec::new();
    for (path, entry) in wanted.iter() {
        let Some(indexed) = entries.get(path) else {
            continue;
        };
        let is_as_indexed = entry.as_ref() == Some(&indexed.entry);
        match indexed.hold {
            Some(hold) if !indexed.is_trusted => return Err(not_writable(path, hold)),
            // Outside a sparse checkout, or marked so that git overlooks its edits.
            Some(hold) if paths.contains(path) && !attempt.root.has(path) => {
                return Err(not_writable(path, hold));
            }
            Some(_) if !paths.contains(path) => unchanged.push(path.clone()),
            None if is_as_indexed && !changed.contains(path) => unchanged.push(path.clone()),
            _ => {}
        }
    }
    for path in unchanged {
        wanted.remove(&path);
    }
    Ok(())
}

fn file_swaps(
    attempt: &Attempt,
    source: &PastState,
    wanted: &RestoredFiles,
) -> Result<Vec<FileSwap>> {
    let root = attempt.root;
    if wanted.keys().map(|path| root.raw_size(path)).sum::<u64>() > MAX_BYTES {
        return Err(ErrorKind::TooLarge.error(
            "The files pass the limit of 1 GiB that one undo can hold.",
            "Name fewer files.",
        ));
    }
    let befores = wanted.keys().map(|path| root.raw(path));
    let befores = befores.collect::<Result<Vec<_>>>()?;
    let mut files = Vec::new();
    for ((path, entry), before) in wanted.iter().zip(&befores) {
        files.push(Checkout {
            path,
            entry: entry.as_ref(),
            replaces: before.as_ref(),
        });
    }
    let writer = attempt
        .writer()?
        .in_overlay(source.repo.clone().needing_filters());
    let afters = checkouts(&writer, &files, Attributes::OnDisk)?;
    let mut swaps = Vec::new();
    for ((path, before), mut after) in wanted.keys().zip(befores).zip(afters) {
        // A file that was private becomes so again, and one that has been made private since stays so.
        if let Some(RawKind::File(bits)) = after.as_mut().map(|file| &mut file.kind)
            && let Some(earlier) = source.private_permissions(path)
        {
            *bits = if before.is_some() {
                *bits & (earlier | 0o700)
            } else {
                earlier
            };
        }
        if before != after {
            swaps.push(FileSwap {
                path: path.clone(),
                before,
                after,
            });
        }
    }
    Ok(swaps)
}

/// A folder does not take the untracked files in it that are denied or ignored: the caller may not know that they exist.
/// Their own paths do.
fn spare_hidden_files(
    attempt: &mut Attempt,
    files: &mut Vec<FileSwap>,
    paths: &[RelPath],
) -> Result<()> {
    let tracked = attempt.repo.index_entries(paths)?;
    let listed: HashSet<_> = attempt.repo.changed_files(paths)?.into_iter().collect();
    let mut spared = Vec::new();
    for step in std::mem::take(files) {
        let path = &step.path;
        let is_denied = attempt.root.is_denied(path);
        let is_untracked = step.before.is_some() && !tracked.contains_key(path);
        if is_untracked && (is_denied || !listed.contains(path)) && !paths.contains(path) {
            spared.push(step.path);
            continue;
        }
        if is_denied {
            let warning = format!("{path} is on the deny list, and is part of this write.");
            attempt.outcome.warnings.push(warning);
        }
        files.push(step);
    }
    if !spared.is_empty() {
        attempt.outcome.notes.push(format!(
            "Left alone, as untracked and denied or ignored: {}. A file's own path takes it.",
            some_of(spared.iter())
        ));
    }
    Ok(())
}

/// Refuses to overwrite uncommitted lines that the recorded steps show to be another conversation's, or a person's.
fn check_own_lines(attempt: &Attempt, files: &[FileSwap]) -> Result<()> {
    let workspace = attempt.workspace;
    let (Some(caller), true) = (workspace.conversation(), is_recorded(workspace)) else {
        return Ok(());
    };
    let paths: Vec<_> = files.iter().map(|step| step.path.clone()).collect();
    let mut authorship = Authorship::read(workspace)?;
    let committed = committed_versions(attempt, &paths)?;
    let mut foreign = Vec::new();
    for (step, committed) in files.iter().zip(committed) {
        let committed = committed.as_ref();
        if authorship.arrivals.contains(&step.path)
            || overwrites_anothers_lines(&mut authorship, caller, step, committed)?
            || undoes_anothers_deletion(&mut authorship, caller, step, committed)
            || undoes_anothers_chmod(&mut authorship, caller, step, committed)
        {
            foreign.push(&step.path);
        }
    }
    if foreign.is_empty() {
        return Ok(());
    }
    let message = format!(
        "That would overwrite uncommitted changes which this conversation did not make, in {}.",
        some_of(foreign.iter())
    );
    let hint = message!(
        "<git_discard> with `since` takes back only its own lines. If the others are to go too,"
    );
    Err(ErrorKind::Conflict.error(message, hint).lifted_by("accept"))
}

fn overwrites_anothers_lines(
    authorship: &mut Authorship,
    caller: &ConversationId,
    step: &FileSwap,
    committed: Option<&RawFile>,
) -> Result<bool> {
    let Some(now) = &step.before else {
        return Ok(false);
    };
    let uncommitted = lines_not_in(now, committed);
    let overwritten = lines_not_in(now, step.after.as_ref());
    let going = GoingLines {
        indexes: &Vec::from_iter(uncommitted.intersection(&overwritten).copied()),
        replaced_by: step.after.as_ref().map_or(&[], |after| &after.bytes),
    };
    let authors = authorship.of_lines(&step.path, &now.bytes, &going)?;
    let is_own = |index: &usize| {
        authors
            .writers
            .get(*index)
            .is_some_and(|author| author.is(caller))
    };
    Ok(!going.indexes.iter().all(is_own) || authors.has_rewritten_another_than(caller))
}

/// Whether the step brings back a committed file, or committed lines, that another hand has deleted.
fn undoes_anothers_deletion(
    authorship: &mut Authorship,
    caller: &ConversationId,
    step: &FileSwap,
    committed: Option<&RawFile>,
) -> bool {
    let (Some(committed), Some(restored)) = (committed, &step.after) else {
        return false;
    };
    if authorship.changed_only_by(&step.path, caller) {
        return false;
    }
    let Some(now) = &step.before else {
        return !authorship.author_of_existence(&step.path).is(caller);
    };
    let staying_away = lines_not_in(committed, Some(restored));
    let comes_back = |hunk: &Hunk| hunk.old.clone().any(|index| !staying_away.contains(&index));
    let diff = diff(committed, Some(now));
    if !diff.hunks.iter().any(comes_back) {
        return false;
    }
    match authorship.divide(&step.path, &diff) {
        Some(hunks) => hunks
            .iter()
            .any(|(hunk, share)| comes_back(hunk) && !share.author.is(caller)),
        None => true,
    }
}

/// Whether the step takes back an uncommitted change of mode that another hand has made.
fn undoes_anothers_chmod(
    authorship: &mut Authorship,
    caller: &ConversationId,
    step: &FileSwap,
    committed: Option<&RawFile>,
) -> bool {
    let (Some(now), Some(restored)) = (&step.before, &step.after) else {
        return false;
    };
    let mode = now.kind.mode();
    mode != restored.kind.mode()
        && committed.is_none_or(|committed| committed.kind.mode() != mode)
        && !authorship.changed_only_by(&step.path, caller)
        && !authorship.author_of_mode(&step.path).is(caller)
}

/// Each file as a checkout of HEAD would give it.
fn committed_versions(attempt: &Attempt, paths: &[RelPath]) -> Result<Vec<Option<RawFile>>> {
    let head = attempt.repo.head()?;
    let mut tree = match &head {
        Some(head) => attempt.repo.tree(head)?,
        None => return Ok(vec![None; paths.len()]),
    };
    let entries = paths.iter().map(|path| tree.entry(path));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let files = paths.iter().zip(&entries).map(|(path, entry)| Checkout {
        path,
        entry: entry.as_ref(),
        replaces: None,
    });
    checkouts(
        &attempt.writer()?,
        &files.collect::<Vec<_>>(),
        Attributes::OnDisk,
    )
}

/// The indexes of the lines of `file` that a diff to `other` removes.
fn lines_not_in(file: &RawFile, other: Option<&RawFile>) -> HashSet<usize> {
    let hunks = diff(file, other).hunks;
    hunks.iter().flat_map(|hunk| hunk.old.clone()).collect()
}

fn diff(old: &RawFile, new: Option<&RawFile>) -> Diff {
    let text = |bytes: &[u8]| Arc::new(Text::new(bytes));
    let new = new.map_or(&[][..], |new| &new.bytes);
    Diff::compute(text(&old.bytes), text(new))
}
