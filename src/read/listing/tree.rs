//! The tree below a folder, with crowded folders closed to fit.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::tree_rows::{FileTree, TreeLeaf, TreeRow};
use super::tree_summary::summary;
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::read::notes::{no_file_matches, skipped};
use crate::reply::{Budget, Entries, Fold, Page, Pager, unfold};
use crate::source::{Glob, Kind, Workspace};

/// The numbers in the note on closed folders may grow as folders open.
const NOTE_MARGIN: usize = 4;

pub(crate) struct TreeRequest<'a> {
    pub path: RelPath,
    pub glob: Option<&'a str>,
    pub levels: usize,
    pub offset: usize,
}

/// What a walk of the folder found.
struct WalkedTree {
    /// The files, and with no glob the empty folders, in the order of their paths.
    leaves: Vec<TreeLeaf>,
    unreadable_folders: Vec<RelPath>,
}

struct TreeLister {
    /// The reply without its entries.
    blank: FileTree,
    levels: usize,
    budget: Budget,
    notes: Message,
}

pub(crate) fn list(
    workspace: &Workspace,
    request: &TreeRequest,
    pager: &Pager,
) -> Result<Page<FileTree>> {
    let mut folder = request.path.clone();
    if !workspace.root().is_folder(&folder)? {
        folder = RelPath::new(folder.folder_and_name().0);
    }
    let walked = walk(workspace, request, &folder)?;
    let mut notes = Message::default();
    if walked.leaves.is_empty() {
        notes.push_sentence(request.glob.map_or("No files.".to_owned(), no_file_matches));
        notes.push_sentence(skipped(
            "ignored path",
            &workspace.ignored(std::slice::from_ref(&request.path)),
        ));
    }
    notes.push_sentence(skipped("unreadable folder", &walked.unreadable_folders));

    let prefix = Fold::<TreeLeaf>::prefix_of(&folder);
    let top = || Fold::new(&prefix, &walked.leaves).children();
    let blank = FileTree {
        folder,
        ..FileTree::default()
    };
    let mut lister = TreeLister {
        blank,
        levels: request.levels,
        budget: pager.budget,
        notes,
    };
    let all = unfold(
        top(),
        0,
        |fold, _| lister.may_open(fold).then_some(()),
        |_, _| 0,
    );
    lister.blank.total = all.len();
    if request.offset == 0 {
        if let Some(whole) = lister.fitting(&all)
            && pager.needs_no_summary(&whole)
        {
            return Ok(whole);
        }
        if pager.brief().is_some() {
            return Ok(summary(
                workspace,
                lister.blank,
                walked.leaves.clone(),
                request.levels,
                pager,
            )
            .note(lister.notes));
        }
        if let Some(page) = lister.partly_opened(top()) {
            return Ok(page);
        }
    }
    let top = top();
    let entries = Entries::new("Entries", request.offset, top.len());
    pager.paged(entries, |range| {
        let is_part = range.len() < top.len();
        let page = lister.page(&top[range]);
        if is_part {
            page.lead(message!("`glob` narrows them."))
        } else {
            page
        }
    })
}

impl TreeLister {
    fn may_open(&self, fold: &Fold<TreeLeaf>) -> bool {
        fold.folder.is_some() && fold.level < self.levels
    }

    fn page(&self, folds: &[Fold<TreeLeaf>]) -> Page<FileTree> {
        let entries: Vec<_> = folds.iter().map(TreeRow::of).collect();
        let closed = folds
            .iter()
            .zip(&entries)
            .filter(|(fold, _)| self.may_open(fold));
        let files_in_closed: Vec<_> = closed.map(|(_, row)| row.files.unwrap_or(0)).collect();
        let mut page = Page::new(FileTree {
            entries,
            ..self.blank.clone()
        });
        if !files_in_closed.is_empty() {
            page = page.note(message!(
                "{} with {} shown as a count; give one as `path` to list it.",
                count(files_in_closed.len(), "folder"),
                count(files_in_closed.iter().sum(), "file")
            ));
        }
        page.note(self.notes.clone())
    }

    fn fitting(&self, folds: &[Fold<TreeLeaf>]) -> Option<Page<FileTree>> {
        // No line is free, so a longer list is not worth writing out.
        if folds.len() > self.budget.room() {
            return None;
        }
        self.budget.first_fitting([self.page(folds)])
    }

    /// The tree with as many folders open as fit: shallow before deep, and small before crowded. `None` if not even
    /// its top level does.
    fn partly_opened(&self, top: Vec<Fold<TreeLeaf>>) -> Option<Page<FileTree>> {
        let closed = self.fitting(&top)?;
        let room = self
            .budget
            .less(self.budget.cost(&closed.text()) + NOTE_MARGIN)
            .room();
        let priority = |fold: &Fold<TreeLeaf>, children: &[Fold<TreeLeaf>]| {
            let order = (fold.level, children.len(), fold.entries.as_ptr());
            (self.may_open(fold) && children.len() <= room).then_some(Reverse(order))
        };
        let cost = |fold: &Fold<TreeLeaf>, children: &[Fold<TreeLeaf>]| {
            TreeRow::cost(children.iter(), fold.level, self.budget)
        };
        Some(
            self.fitting(&unfold(top, room, priority, cost))
                .unwrap_or(closed),
        )
    }
}

fn walk(workspace: &Workspace, request: &TreeRequest, folder: &RelPath) -> Result<WalkedTree> {
    let glob = Glob::new(workspace.root(), request.glob)?;
    let walked = workspace.walk(&request.path, |visit| {
        let is_wanted = match visit.kind {
            Kind::Folder => request.glob.is_none(),
            _ => glob.picks(visit.path, folder),
        };
        is_wanted.then_some((visit.kind, visit.size))
    })?;
    let parents: HashSet<_> = walked
        .found
        .iter()
        .map(|(path, _)| path.folder_and_name().0)
        .collect();
    let mut leaves = Vec::new();
    for (path, (kind, size)) in &walked.found {
        if !parents.contains(path.as_bytes()) {
            leaves.push(TreeLeaf {
                path: path.clone(),
                kind: *kind,
                size: *size,
                role: None,
            });
        }
    }
    Ok(WalkedTree {
        leaves,
        unreadable_folders: walked.unreadable,
    })
}
