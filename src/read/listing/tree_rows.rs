//! A tree of files as a reply has it, and its text form.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Serialize;

use super::packages::PackageListing;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::read::manifests::write_entry_points;
use crate::reply::{Body, Budget, Fold, HasPath};
use crate::source::Kind;
use crate::source::role::{Role, by_role, tally_roles};

#[derive(Clone, Default, Serialize)]
pub(crate) struct FileTree {
    pub(super) entries: Vec<TreeRow>,
    /// How many entries an unlimited budget would give.
    pub(super) total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) entry_points: Vec<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) readme: Option<RelPath>,
    #[serde(flatten)]
    pub(super) packages: Option<PackageListing>,
    /// The folder that is listed.
    #[serde(skip)]
    pub(super) folder: RelPath,
}

/// A file, or a folder whose files are not listed.
#[derive(Clone, Serialize)]
pub(super) struct TreeRow {
    pub path: RelPath,
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    /// For a folder, the files anywhere below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
    /// In a summary, those files by role.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    roles: BTreeMap<Role, usize>,
}

/// A file or an empty folder, as the walk found it.
#[derive(Clone)]
pub(super) struct TreeLeaf {
    pub path: RelPath,
    pub kind: Kind,
    pub size: Option<u64>,
    /// Known only in a summary.
    pub role: Option<Role>,
}

impl HasPath for TreeLeaf {
    fn path(&self) -> &RelPath {
        &self.path
    }
}

impl TreeRow {
    pub fn of(fold: &Fold<TreeLeaf>) -> Self {
        let Some([folder @ .., b'/']) = fold.folder else {
            let TreeLeaf {
                path, kind, size, ..
            } = fold.entries[0].clone();
            return Self {
                path,
                kind,
                size,
                files: (kind == Kind::Folder).then_some(0),
                roles: BTreeMap::new(),
            };
        };
        Self {
            path: RelPath::new(folder),
            kind: Kind::Folder,
            size: None,
            files: Some(
                fold.entries
                    .iter()
                    .filter(|leaf| leaf.kind != Kind::Folder)
                    .count(),
            ),
            roles: tally_roles(fold.entries.iter().filter_map(|leaf| leaf.role)),
        }
    }

    /// What the lines of `folds` take of the budget.
    pub fn cost<'a>(
        folds: impl Iterator<Item = &'a Fold<'a, TreeLeaf>>,
        indent: usize,
        budget: Budget,
    ) -> usize {
        let mut lines = String::new();
        // No line is free, so more than this cannot fit.
        for fold in folds.take(budget.room()) {
            Self::of(fold).write(&mut lines, indent);
        }
        budget.cost(&lines)
    }

    fn write(&self, out: &mut String, indent: usize) {
        let detail = match (self.kind, self.size) {
            (Kind::Folder, _) if !self.roles.is_empty() => format!("/ ({})", by_role(&self.roles)),
            (Kind::Folder, _) => format!("/ ({})", count(self.files.unwrap_or(0), "file")),
            (Kind::Symlink, _) => " (symlink)".to_owned(),
            (Kind::Special, _) => " (not a regular file)".to_owned(),
            (Kind::File, None) => String::new(),
            (Kind::File, Some(size @ ..1000)) => format!(" {size}"),
            (Kind::File, Some(size @ ..999_500)) => format!(" {}K", (size + 500) / 1000),
            (Kind::File, Some(size)) => format!(" {}M", (size + 500_000) / 1_000_000),
        };
        put!(
            out,
            "{:indent$}{}{detail}",
            "",
            RelPath::new(self.path.folder_and_name().1)
        );
    }
}

impl FileTree {
    /// Each entry under the folders that lead to it, which are written once for all their entries.
    fn write_entries(&self, out: &mut String) {
        let mut open_folders: Vec<&[u8]> = Vec::new();
        for entry in &self.entries {
            let (parent, _) = entry.path.folder_and_name();
            let below = parent
                .get(self.folder.as_bytes().len()..)
                .unwrap_or_default();
            let folders: Vec<_> = below
                .split_str("/")
                .filter(|name| !name.is_empty())
                .collect();
            let already_open = open_folders
                .iter()
                .zip(&folders)
                .take_while(|(a, b)| a == b)
                .count();
            for (indent, name) in folders.iter().enumerate().skip(already_open) {
                put!(out, "{:indent$}{}/", "", RelPath::new(*name));
            }
            entry.write(out, folders.len());
            open_folders = folders;
        }
    }
}

impl Body for FileTree {
    fn write(&self, out: &mut String) {
        if !self.folder.is_root() {
            put!(out, "in {}/:", self.folder);
        }
        self.write_entries(out);
        if let Some(listing) = &self.packages {
            put!(out, "main packages:");
            for package in &listing.packages {
                package.write(out);
            }
            listing.write_others(out);
        } else {
            write_entry_points(out, &self.entry_points);
        }
        if let Some(readme) = &self.readme
            && self.entries.iter().all(|entry| entry.path != *readme)
        {
            put!(out, "readme: {readme}");
        }
    }
}
