//! Takes changes out of the work tree: unstaged ones, or those of a commit. Bytes that were not selected stay.

use std::collections::{BTreeSet, HashMap};

use super::alignments::FinalTimes;
use super::choose::{SelectionSet, choose};
use super::discard_rules;
use super::outcome::{self, Outcome, SyntaxCheck};
use super::reverse;
use super::select::Selected;
use super::session::{Attempt, Session};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::{PathSet, RelPath};
use crate::change::errors::not_writable;
use crate::change::list::file::FilePatches;
use crate::change::list::sides::Sides;
use crate::change::plan::lookup::where_to_look;
use crate::change::plan::selection::Selection;
use crate::change::plan::timeline::Timeline;
use crate::change::write::operation::Operation;
use crate::change::write::{blobs, work_tree};
use crate::git::{Comparison, Mode, Status};
use crate::patch::{Moment, Placement, Time};
use crate::source::RawFile;

/// What stays comes first, so the new work tree is the files before the selection.
const KEPT: Time = 1;
const CHOSEN: Time = 2;
const NOW: Moment = Moment::Time(CHOSEN);
const AFTERWARDS: Moment = Moment::Time(KEPT);

/// The journal must hold every byte that is overwritten.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) fn discard(session: &Session, selection: &Selection) -> Result<Outcome> {
    session.run(|attempt| {
        if let Some(since) = &selection.since {
            return discard_since(attempt, selection, since);
        }
        check_size_early(attempt, selection)?;
        let selected = Selected::take(attempt, &[selection], Sides::Unstaged, None)?;
        reverse::check_no_moved_file_is_lost(attempt, &selected.files, selection)?;
        let timeline = take_out(attempt, &selected.files, &HashMap::new(), "discard")?;
        if attempt.transaction.is_some() {
            selected.keep_ids(
                attempt,
                &timeline,
                FinalTimes {
                    head: 0,
                    index: 0,
                    work_tree: KEPT,
                },
            );
        }
        Ok(())
    })
}

fn discard_since(attempt: &mut Attempt, selection: &Selection, since: &str) -> Result<()> {
    let reversing = reverse::select(attempt, selection, since)?;
    take_out(attempt, &reversing.files, &reversing.exact, "discard")?;
    Ok(())
}

/// Takes some of the patches of `revision` out of the work tree.
pub(crate) fn revert(session: &Session, selection: &Selection, revision: &str) -> Result<Outcome> {
    session.run(|attempt| {
        if selection.since.is_some() {
            return Err(Error::invalid(
                message!("`since` does not go with `revision`."),
                "Give one of them.",
            ));
        }
        let side = attempt.repo.compare_revision(revision)?;
        let mut files = attempt.loader.files(&side, &[])?;
        let choice = SelectionSet {
            sides: Sides::Commits,
            selections: &[selection],
            hinted: &[],
        };
        choose(attempt, &mut files, &choice)?;
        files.retain(FilePatches::is_chosen);
        // What has happened to those files since, up to the work tree.
        let staged = attempt.repo.compare_status(Status::Staged)?;
        let (Comparison::Trees { new, .. }, Comparison::Staged { head }) = (side, staged.clone())
        else {
            return Ok(());
        };
        let mut paths = attempt.outcome.paths.clone();
        for later in [
            Comparison::Trees {
                old: new,
                new: head,
            },
            staged,
            Comparison::Unstaged,
        ] {
            let mut scan = attempt.loader.scan(&later, &paths);
            let found = attempt.loader.finish(&mut scan)?;
            if let Some(path) = scan.conflicted.first() {
                return Err(not_writable(path, "has a merge conflict"));
            }
            paths.extend(found.iter().map(|file| file.change.path.clone()));
            files.extend(found);
        }
        // Git lists no edits of a file that it was told to overlook.
        let entries = attempt.repo.index_entries(&paths)?;
        if let Some((path, hold)) = paths
            .iter()
            .find_map(|path| Some((path, entries.get(path)?.hold?)))
        {
            return Err(not_writable(path, hold));
        }
        let selected = Selected::of_listed(&files);
        take_out(attempt, &files, &HashMap::new(), "revert")?;
        if attempt.transaction.is_some() {
            selected.report_remaining(attempt);
        }
        Ok(())
    })
}

/// `exact` has the files that are to get these very bytes and permissions, and not those of a checkout.
fn take_out<'a>(
    attempt: &mut Attempt,
    files: &'a [FilePatches],
    exact: &HashMap<RelPath, RawFile>,
    verb: &str,
) -> Result<Timeline<'a>> {
    let mut timeline = Timeline::new(
        files,
        Placement::Unbroken,
        &mut |_, patch, _| patch.times(|_| CHOSEN, KEPT),
        &|dependency| {
            let message = format!(
                "A later change to {} builds on the selected one.",
                files[dependency.early].change.path
            );
            ErrorKind::Conflict.error(message, "Revert the later change first, or edit the file.")
        },
    )?;
    timeline.check_paths(KEPT)?;
    let (transitions, mut bytes) = (timeline.transitions(NOW, AFTERWARDS), 0);
    discard_rules::check(&transitions, NOW, AFTERWARDS)?;
    for transition in transitions {
        if let Some(version) = transition
            .before
            .iter()
            .chain(&transition.after)
            .find(|version| version.mode == Mode::Submodule)
        {
            let message = format!(
                "{} is a repository of its own, which morsel does not change.",
                version.path
            );
            return Err(ErrorKind::Unsupported.error(
                message,
                "Leave it out, and use `git submodule update` for it.",
            ));
        }
        bytes += transition
            .before
            .map_or(0, |version| attempt.root.raw_size(&version.path));
    }
    check_size(bytes)?;
    let check = SyntaxCheck::start(&timeline, [(NOW, AFTERWARDS, "the work tree".to_owned())]);
    if let Some(transaction) = attempt.transaction {
        blobs::store(&transaction.writer, &mut timeline, KEPT)?;
        let mut files = work_tree::swaps(transaction, &timeline, NOW, AFTERWARDS)?;
        for swap in &mut files {
            if let Some(raw) = exact.get(&swap.path) {
                swap.after = Some(raw.clone());
            }
        }
        files.retain(|swap| swap.before != swap.after);
        if !files.is_empty() {
            let mut operation = Operation::new(attempt.outcome.summary(verb));
            operation.add_all(files);
            attempt.outcome.operation = Some(transaction.perform(operation)?);
        }
    } else {
        attempt.outcome.preview = outcome::preview(&timeline, NOW, AFTERWARDS);
    }
    attempt.outcome.warnings.extend(check.warnings());
    Ok(timeline)
}

/// Refuses by the sizes on disk, before any of it is read, where the files that the selection changes are known.
fn check_size_early(attempt: &Attempt, selection: &Selection) -> Result<()> {
    if selection.filter.is_given() {
        return Ok(());
    }
    let mut paths: BTreeSet<_> = where_to_look(&attempt.loader, &[selection])
        .1
        .into_iter()
        .flatten()
        .collect();
    if !selection.paths.is_empty() {
        let wanted = PathSet::new(&selection.paths);
        paths.extend(
            attempt
                .repo
                .changed_files(&selection.paths)?
                .into_iter()
                .filter(|path| wanted.has(path)),
        );
    }
    check_size(paths.iter().map(|path| attempt.root.raw_size(path)).sum())
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        let message = "The selected files pass the limit of 1 GiB that one undo can hold.";
        return Err(ErrorKind::TooLarge.error(message, "Select fewer files."));
    }
    Ok(())
}
