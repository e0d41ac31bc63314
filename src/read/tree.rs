//! The tree below a folder, with crowded folders closed to fit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use serde::Serialize;

use super::manifests::{entry_points, write_entry_points};
use super::notes::{no_file_matches, skipped};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::reply::{Body, Entries, Fold, HasPath, Page, Pager, unfold};
use crate::source::role::{Role, by_role};
use crate::source::{Glob, Kind, Workspace};

/// The numbers in the note on closed folders may grow as folders open.
const NOTE_MARGIN: usize = 4;
const SUMMARY_NOTES_COST: usize = 200;
/// A summary gives the size only of a file that is too long to read whole without a thought.
const NOTABLE_BYTES: u64 = 20_000;
/// A tree is only the way to the next call, so it gets less than other summaries.
const SUMMARY_TOKENS: usize = 700;

pub(crate) struct TreeRequest<'a> {
    pub path: RelPath,
    pub glob: Option<&'a str>,
    pub levels: usize,
    pub offset: usize,
}

#[derive(Clone, Serialize)]
pub(crate) struct FileTree {
    entries: Vec<TreeRow>,
    total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entry_points: Vec<RelPath>,
    #[serde(skip)]
    folder: RelPath,
}

#[derive(Clone, Serialize)]
struct TreeRow {
    path: RelPath,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    /// For a folder, the files anywhere below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<usize>,
    /// In a summary, those files by role.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    roles: BTreeMap<Role, usize>,
}

pub(crate) fn list(
    workspace: &Workspace,
    request: &TreeRequest,
    pager: &Pager,
) -> Result<Page<FileTree>> {
    let (root, path, budget) = (workspace.root(), &request.path, pager.budget);
    let folder = if root.is_folder(path)? {
        path.clone()
    } else {
        RelPath::new(path.folder_and_name().0)
    };
    let (leaves, unreadable) = leaves(workspace, request, &folder)?;
    let why_none = leaves.is_empty().then(|| {
        let what = request.glob.map_or("No files.".to_owned(), no_file_matches);
        let ignored = skipped(
            "ignored path",
            &workspace.ignored(std::slice::from_ref(path)),
        );
        [what]
            .into_iter()
            .chain(ignored)
            .collect::<Vec<_>>()
            .join(" ")
    });
    let prefix = if folder.is_root() {
        Vec::new()
    } else {
        [folder.as_bytes(), b"/"].concat()
    };
    let own = || Fold::new(&prefix, &leaves).children();
    let may_open = |fold: &Fold<TreeRow>| fold.folder.is_some() && fold.level < request.levels;
    let all = unfold(own(), 0, |fold, _| may_open(fold).then_some(()), |_, _| 0);
    let show = |folds: &[Fold<TreeRow>]| {
        let closed: Vec<_> = folds
            .iter()
            .filter(|fold| may_open(fold))
            .map(TreeRow::of)
            .collect();
        let files = count(closed.iter().filter_map(|entry| entry.files).sum(), "file");
        let closing = format!(
            "{} with {files} shown as a count; give one as `path` to list it.",
            count(closed.len(), "folder")
        );
        let entries = folds.iter().map(TreeRow::of).collect();
        Page::new(FileTree {
            entries,
            total: all.len(),
            entry_points: Vec::new(),
            folder: folder.clone(),
        })
        .notes([
            why_none.clone(),
            (!closed.is_empty()).then_some(closing),
            skipped("unreadable folder", &unreadable),
        ])
    };
    let fitting = |folds: &[Fold<TreeRow>]| {
        budget.first_fitting((folds.len() <= budget.room()).then(|| show(folds)))
    };
    let top = own();
    if request.offset == 0 {
        match fitting(&all) {
            Some(whole) if pager.needs_no_summary(&whole) => return Ok(whole),
            _ if pager.brief().is_some() => {
                let tree = FileTree {
                    entries: Vec::new(),
                    total: all.len(),
                    entry_points: Vec::new(),
                    folder: folder.clone(),
                };
                let note = skipped("unreadable folder", &unreadable);
                return Ok(summary(workspace, request, tree, leaves.clone(), pager).note(note));
            }
            _ => {}
        }
        if let Some(closed) = fitting(&top) {
            let room = budget
                .less(budget.cost(&closed.text()) + NOTE_MARGIN)
                .room();
            // Shallow before deep, and small before crowded.
            let priority = |fold: &Fold<TreeRow>, children: &[Fold<TreeRow>]| {
                let order = (fold.level, children.len(), fold.entries.as_ptr());
                (may_open(fold) && children.len() <= room).then_some(Reverse(order))
            };
            let opened = unfold(own(), room, priority, |fold, children| {
                let mut lines = String::new();
                children
                    .iter()
                    .for_each(|child| TreeRow::of(child).write(&mut lines, fold.level));
                budget.cost(&lines)
            });
            return Ok(fitting(&opened).unwrap_or(closed));
        }
    }
    let whole = format!("{}; `glob` narrows them", top.len());
    let entries = Entries::new("Entries", request.offset, top.len()).called(whole);
    pager.paged(entries, |range| show(&top[range]))
}

/// The tree opened where the source is, and the rest as counts by role.
fn summary(
    workspace: &Workspace,
    request: &TreeRequest,
    mut tree: FileTree,
    mut leaves: Vec<TreeRow>,
    pager: &Pager,
) -> Page<FileTree> {
    let paths: Vec<_> = leaves.iter().map(|leaf| &leaf.path).collect();
    let (roles, activity) = workspace.with_activity(|| workspace.roles(&paths));
    tree.entry_points = entry_points(workspace, &paths, &roles);
    let mut totals = BTreeMap::new();
    for (leaf, role) in leaves
        .iter_mut()
        .zip(roles)
        .filter(|(leaf, _)| leaf.kind != Kind::Folder)
    {
        *totals.entry(role).or_default() += 1;
        leaf.roles.insert(role, 1);
        leaf.size = leaf.size.filter(|size| *size >= NOTABLE_BYTES);
    }
    let leading = totals.keys().next().copied();
    let is_leading = |leaf: &TreeRow| leaf.roles.keys().next() == leading.as_ref();
    // Opening a folder is worth what it holds of the leading role, busy files above all, for each line that it takes.
    let priority = |fold: &Fold<TreeRow>, children: &[Fold<TreeRow>]| {
        let main = fold.entries.iter().filter(|leaf| is_leading(leaf));
        let worth: f64 = main.map(|leaf| 1.0 + 4.0 * activity.of(&leaf.path)).sum();
        let is_worth_it = worth > 0.0 && fold.level < request.levels;
        is_worth_it.then(|| (1000.0 * worth / (children.len() as f64).sqrt()) as u64)
    };
    let prefix = if tree.folder.is_root() {
        Vec::new()
    } else {
        [tree.folder.as_bytes(), b"/"].concat()
    };
    let budget = pager.summary_budget().at_most(SUMMARY_TOKENS);
    // What is hidden, and the loose files further down, are only counted unless they have the leading role.
    let is_told = |fold: &Fold<TreeRow>| {
        let is_hidden = fold.entries[0].path.as_bytes()[prefix.len()..].starts_with(b".");
        let is_loose_below = fold.folder.is_none() && fold.level > 1;
        !(is_hidden || is_loose_below) || fold.entries.iter().any(is_leading)
    };
    let cost = |folds: &[Fold<TreeRow>]| {
        let mut lines = String::new();
        folds
            .iter()
            .filter(|fold| is_told(fold))
            .take(budget.room())
            .for_each(|fold| TreeRow::of(fold).write(&mut lines, fold.level));
        budget.cost(&lines)
    };
    let mut top = Fold::new(&prefix, &leaves).children();
    let all_top = top.len();
    top.retain(is_told);
    // Loose files may not crowd out the folders.
    if cost(&top) > budget.room() / 2 {
        top.sort_by_cached_key(|fold| {
            (
                fold.folder.is_none(),
                fold.entries
                    .iter()
                    .flat_map(|leaf| leaf.roles.keys())
                    .min()
                    .copied(),
            )
        });
        let half = budget.room() / 2;
        top.truncate(
            (1..=top.len().min(half))
                .take_while(|count| cost(&top[..*count]) <= half)
                .count(),
        );
    }
    let unlisted_top = all_top - top.len();
    let room = budget
        .room()
        .saturating_sub(cost(&top) + SUMMARY_NOTES_COST);
    let mut opened = unfold(top, room, priority, |_, children| cost(children));
    let all = unlisted_top + opened.len();
    opened.retain(is_told);
    pager.summary(0, opened.len(), |shown| {
        let entries = opened[..shown].iter().map(TreeRow::of).collect();
        let unlisted = all - shown;
        Page::new(FileTree {
            entries,
            ..tree.clone()
        })
        .note(format!(
            "A summary of {}: {}. Give a folder as `path` to list it.",
            count(totals.values().sum(), "file"),
            by_role(&totals)
        ))
        .note(
            (unlisted > 0)
                .then(|| format!("Not listed: {unlisted} more files and folders beside these.")),
        )
    })
}

/// The files, and with no glob the empty folders, in the order of their paths; and the unreadable folders.
fn leaves(
    workspace: &Workspace,
    request: &TreeRequest,
    folder: &RelPath,
) -> Result<(Vec<TreeRow>, Vec<RelPath>)> {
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
    let leaves = walked
        .found
        .iter()
        .filter(|(path, _)| !parents.contains(path.as_bytes()));
    let leaves = leaves.map(|(path, (kind, size))| TreeRow {
        path: path.clone(),
        kind: *kind,
        size: *size,
        files: (*kind == Kind::Folder).then_some(0),
        roles: BTreeMap::new(),
    });
    Ok((leaves.collect(), walked.unreadable))
}

impl HasPath for TreeRow {
    fn path(&self) -> &RelPath {
        &self.path
    }
}

impl TreeRow {
    fn of(fold: &Fold<Self>) -> Self {
        let Some([folder @ .., b'/']) = fold.folder else {
            return Self {
                roles: BTreeMap::new(),
                ..fold.entries[0].clone()
            };
        };
        let files = fold
            .entries
            .iter()
            .filter(|entry| entry.kind != Kind::Folder)
            .count();
        let mut roles = BTreeMap::new();
        fold.entries
            .iter()
            .flat_map(|entry| entry.roles.keys())
            .for_each(|role| *roles.entry(*role).or_default() += 1);
        Self {
            roles,
            path: RelPath::new(folder),
            kind: Kind::Folder,
            size: None,
            files: Some(files),
        }
    }

    fn write(&self, out: &mut String, indent: usize) {
        let detail = match (self.kind, self.size, self.files) {
            (Kind::Folder, ..) if !self.roles.is_empty() => format!("/ ({})", by_role(&self.roles)),
            (Kind::Folder, _, files) => format!("/ ({})", count(files.unwrap_or(0), "file")),
            (Kind::Symlink, ..) => " (symlink)".to_owned(),
            (Kind::Special, ..) => " (not a regular file)".to_owned(),
            (Kind::File, None, _) => String::new(),
            (Kind::File, Some(size @ ..1000), _) => format!(" {size}"),
            (Kind::File, Some(size @ ..999_500), _) => format!(" {}K", (size + 500) / 1000),
            (Kind::File, Some(size), _) => format!(" {}M", (size + 500_000) / 1_000_000),
        };
        put!(
            out,
            "{:indent$}{}{detail}",
            "",
            RelPath::new(self.path.folder_and_name().1)
        );
    }
}

impl Body for FileTree {
    fn write(&self, out: &mut String) {
        if !self.folder.is_root() {
            put!(out, "in {}/:", self.folder);
        }
        let mut open: Vec<&[u8]> = Vec::new();
        for entry in &self.entries {
            let below = entry
                .path
                .folder_and_name()
                .0
                .get(self.folder.as_bytes().len()..)
                .unwrap_or_default();
            let folders: Vec<_> = below
                .split_str("/")
                .filter(|name| !name.is_empty())
                .collect();
            let shared = open
                .iter()
                .zip(&folders)
                .take_while(|(a, b)| a == b)
                .count();
            for (indent, name) in folders.iter().enumerate().skip(shared) {
                put!(out, "{:indent$}{}/", "", RelPath::new(*name));
            }
            entry.write(out, folders.len());
            open = folders;
        }
        write_entry_points(out, &self.entry_points);
    }
}
