//! A page of conflicts, under the names of the two sides.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::conflict_row::{ConflictRow, FileRows, is_large};
use crate::base::error::{ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, end_line, put, some_of};
use crate::change::list::authors::SideHistory;
use crate::change::list::conflicts::ConflictedFile;
use crate::change::list::stopped::{ConflictSet, SideName};
use crate::git::{Oid, Stopped};
use crate::patch::{Id, Merge, MergeSide};
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::Workspace;
use crate::source::role::Role;

/// The characters of each side that a listing shows where all of them do not fit, and where that does not either.
const CUT_SIDE_CHARS: usize = 4000;
const SHORTEST_SIDE_CHARS: usize = 600;

#[derive(Serialize)]
pub(crate) struct ConflictListing {
    pub in_progress: Option<String>,
    current: SideName,
    incoming: SideName,
    pub total: usize,
    conflicts: Vec<ConflictRow>,
    /// Unmerged files whose markers were all edited away.
    ready: Vec<RelPath>,
    /// The subject at a branch's tip says little of the branch, so a merge leaves the subjects out of its text.
    #[serde(skip)]
    is_of_branches: bool,
}

/// Which conflicts to list.
#[derive(Default)]
pub(crate) struct WantedConflicts<'a> {
    pub paths: &'a [RelPath],
    pub ids: &'a [String],
    pub offset: usize,
}

pub(crate) fn list_conflicts(
    workspace: &Workspace,
    set: &ConflictSet,
    wanted: &WantedConflicts,
    pager: &Pager,
) -> Result<Page<ConflictListing>> {
    let within = PathSet::new(wanted.paths);
    let files: Vec<_> = set
        .files
        .iter()
        .filter(|file| within.has(&file.path) || within.has(file.shown_path()))
        .collect();
    // A text that is cut short here must be too long for any level, and a character takes up to four bytes.
    let most_bytes = pager
        .budget
        .most_bytes()
        .max(4 * CUT_SIDE_CHARS)
        .saturating_add(8);
    let rows = only_named(rows_of(workspace, set, &files, most_bytes)?, wanted.ids)?;
    let ready: Vec<_> = files
        .iter()
        .filter(|file| file.is_ready)
        .map(|file| file.path.clone())
        .collect();
    let notes = notes_on(set, files.len());
    // The least detail must let any one conflict fit.
    let levels = [
        usize::MAX,
        CUT_SIDE_CHARS,
        SHORTEST_SIDE_CHARS.min(pager.budget.room() / 6),
    ];
    pager.list(
        Entries::new("Conflicts", wanted.offset, rows.len()),
        &levels,
        |range, chars| {
            let conflicts: Vec<_> = rows[range].iter().map(|row| row.clipped(chars)).collect();
            let cut_note = if !conflicts.iter().any(|row| row.cut) {
                Message::default()
            } else if set.is_in_memory() {
                message!("Some sides are cut; <read_file> with `revision` has them whole.")
            } else {
                message!("Some sides are cut; <git_list_conflicts> with `ids` shows one whole.")
            };
            let listing = ConflictListing {
                in_progress: set.in_progress(),
                current: set.current.clone(),
                incoming: set.incoming.clone(),
                total: rows.len(),
                conflicts,
                ready: ready.clone(),
                is_of_branches: set.is_of_branches(),
            };
            Page::new(listing).note(cut_note).notes(notes.clone())
        },
    )
}

fn rows_of(
    workspace: &Workspace,
    set: &ConflictSet,
    files: &[&ConflictedFile],
    most_bytes: usize,
) -> Result<Vec<ConflictRow>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let roles = workspace.roles(&files.iter().map(|file| &file.path).collect::<Vec<_>>());
    let described = files
        .iter()
        .zip(&roles)
        .filter(|(file, role)| **role != Role::Generated && !is_large(file));
    let paths: Vec<_> = described.map(|(file, _)| file.path.clone()).collect();
    let mut histories = Merge::<SideHistory>::default();
    if let Some(commits) = &set.commits
        && !paths.is_empty()
    {
        let repo = workspace.repo()?;
        for side in MergeSide::CHANGED {
            // A single change that is replayed is named already.
            if side == MergeSide::Current || set.is_of_branches() {
                histories[side] = SideHistory::read(&repo, &commits.base, &commits[side], &paths)?;
            }
        }
    }
    let mut rows = Vec::new();
    for (file, role) in files.iter().zip(roles) {
        rows.extend(
            FileRows {
                workspace,
                file,
                role,
                histories: &histories,
                most_bytes,
            }
            .rows(),
        );
    }
    Ok(rows)
}

/// The rows whose IDs begin with one of `ids`; all of them if there are no `ids`.
fn only_named(mut rows: Vec<ConflictRow>, ids: &[String]) -> Result<Vec<ConflictRow>> {
    for id in ids {
        if !rows.iter().any(|row| row.id.as_str().starts_with(id)) {
            return Err(ErrorKind::Stale.error(
                format!("No conflict is {}.", clip(id, 40)),
                message!("List them again, without `ids`."),
            ));
        }
    }
    rows.retain(|row| ids.is_empty() || ids.iter().any(|id| row.id.as_str().starts_with(id)));
    Ok(rows)
}

/// What every page says of the things that it does not list.
fn notes_on(set: &ConflictSet, listed_files: usize) -> Vec<Message> {
    let mut notes = Vec::new();
    if set.outside > 0 {
        notes.push(message!(
            "Outside the root: {}.",
            count(set.outside, "unmerged file")
        ));
    }
    if listed_files < set.files.len() {
        notes.push(message!(
            "Outside `paths`: {}.",
            count(set.files.len() - listed_files, "unmerged file")
        ));
    }
    if let Some(stash) = set.stopped.as_ref().and_then(Stopped::autostash) {
        notes.push(message!(
            "Uncommitted work waits in the autostash {}.",
            stash.short()
        ));
    }
    notes
}

impl Body for ConflictListing {
    fn write(&self, out: &mut String) {
        match &self.in_progress {
            Some(operation) => put!(out, "{operation}: {}", count(self.total, "conflict")),
            None => put!(out, "{}", count(self.total, "conflict")),
        }
        if self.total > 0 {
            put!(out, "current is {}", self.describe(&self.current));
            put!(out, "incoming is {}", self.describe(&self.incoming));
        }
        let mut named_commits = HashSet::new();
        let mut first_with_lines = HashMap::<Vec<&String>, &Id>::new();
        let mut last_path = None;
        for row in &self.conflicts {
            put!(out, "{}", heading(row, last_path == Some(&row.path)));
            last_path = Some(&row.path);
            if row.shown.is_empty() {
                continue;
            }
            let lines = row.shown.iter().map(|block| &block.lines).collect();
            let first = *first_with_lines.entry(lines).or_insert(&row.id);
            if *first == row.id {
                write_sides(out, row, &mut named_commits);
            } else {
                put!(out, "the same as {first}");
            }
        }
        if !self.ready.is_empty() {
            put!(
                out,
                "Ready, to take as `worktree`: {}.",
                some_of(self.ready.iter())
            );
        }
    }
}

impl ConflictListing {
    /// "main (1a2b3c4d5e) Its subject".
    fn describe(&self, side: &SideName) -> String {
        let mut words = clip(&side.name, 80).into_owned();
        if let Some(sha) = &side.sha
            && sha.short() != side.name
        {
            words += &format!(" ({})", sha.short());
        }
        if let Some(subject) = &side.subject
            && !self.is_of_branches
        {
            words += &format!(" {}", clip(subject, 60));
        }
        words
    }
}

/// "ID path:line symbol (note) in commit". The path is left out where the row above has it.
fn heading(row: &ConflictRow, is_same_path: bool) -> String {
    let ConflictRow { id, path, .. } = row;
    let mut words = match row.line {
        Some(line) if is_same_path => format!("{id} L{line}"),
        Some(line) => format!("{id} {path}:{line}"),
        None => format!("{id} {path}"),
    };
    if let Some(symbol) = &row.symbol {
        words += &format!(" {symbol}");
    }
    if let Some(note) = &row.note {
        words += &format!(" ({note})");
    }
    if let Some(commit) = &row.commit {
        words += &format!(" in {commit}");
    }
    words
}

/// A commit's subject is given only the first time that the commit is named.
fn write_sides<'a>(out: &mut String, row: &'a ConflictRow, named_commits: &mut HashSet<&'a Oid>) {
    for block in &row.shown {
        let behind = match row.commit_behind(block.side) {
            Some(commit) if named_commits.insert(&commit.sha) => {
                format!(" ({} {})", commit.sha.short(), commit.subject)
            }
            Some(commit) => format!(" ({})", commit.sha.short()),
            None => String::new(),
        };
        let none = if block.lines.is_empty() { " none" } else { "" };
        put!(out, "{}{behind}:{none}", block.heading);
        out.push_str(&block.lines);
        end_line(out);
    }
}
