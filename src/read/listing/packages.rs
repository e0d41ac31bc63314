//! A repository of several packages, as summaries show it: what each is for, where its code begins, and what it uses.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::read::manifests::packages;
use crate::source::Workspace;
use crate::source::role::Role;

const PURPOSE_CHARS: usize = 90;
const NAMED_SIBLINGS: usize = 4;
const NAMED_ENTRY_POINTS: usize = 2;

#[derive(Clone, Serialize)]
pub(super) struct PackageRow {
    pub path: RelPath,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<String>,
    /// Without those of the packages inside it.
    source_files: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entry_points: Vec<RelPath>,
    /// The repository's other packages that it depends on, the largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uses: Vec<String>,
}

/// The packages below a folder, those with the most source first.
pub(super) struct PackageTable {
    pub rows: Vec<PackageRow>,
    index_by_folder: HashMap<RelPath, usize>,
}

impl PackageTable {
    /// `None` unless several of the packages among `paths` have source. `roles` has the role of each path.
    pub fn of(workspace: &Workspace, paths: &[&RelPath], roles: &[Role]) -> Option<Self> {
        let mut rows: Vec<PackageRow> = Vec::new();
        for package in packages(workspace, paths, roles) {
            // A folder may have two manifests, as a Python package that is written in Rust does.
            if let Some(name) = package.name
                && rows.iter().all(|row| row.path != package.folder)
            {
                rows.push(PackageRow {
                    path: package.folder,
                    name: one_line(&name),
                    purpose: package.description.as_deref().map(one_line),
                    source_files: 0,
                    entry_points: package.entry_points,
                    uses: package.siblings.iter().map(|name| one_line(name)).collect(),
                });
            }
        }
        let mut table = Self::indexed(rows);
        for (path, role) in paths.iter().zip(roles) {
            if *role == Role::Source
                && let Some(index) = table.index_of(path)
            {
                table.rows[index].source_files += 1;
            }
        }
        let mut rows = table.rows;
        rows.retain(|row| row.source_files > 0);
        // A workspace's own manifest often has a name, and no source but its scripts.
        let in_others: usize = rows
            .iter()
            .filter(|row| !row.path.is_root())
            .map(|row| row.source_files)
            .sum();
        rows.retain(|row| {
            !row.path.is_root() || !row.entry_points.is_empty() || row.source_files > in_others / 4
        });
        rows.sort_by_key(|row| std::cmp::Reverse(row.source_files));
        let names: Vec<_> = rows.iter().map(|row| row.name.clone()).collect();
        for row in &mut rows {
            row.uses.sort_by_key(|used| {
                names
                    .iter()
                    .position(|name| name == used)
                    .unwrap_or(usize::MAX)
            });
        }
        // One package with a few small tools beside it is better shown by its own folders.
        let total: usize = rows.iter().map(|row| row.source_files).sum();
        let is_spread = rows.len() > 1 && rows[0].source_files * 10 <= total * 9;
        is_spread.then(|| Self::indexed(rows))
    }

    fn indexed(rows: Vec<PackageRow>) -> Self {
        let index_by_folder = rows
            .iter()
            .enumerate()
            .map(|(index, row)| (row.path.clone(), index))
            .collect();
        Self {
            rows,
            index_by_folder,
        }
    }

    /// The innermost package that has the file.
    pub fn index_of(&self, path: &RelPath) -> Option<usize> {
        path.and_folders()
            .skip(1)
            .find_map(|folder| self.index_by_folder.get(&folder).copied())
    }

    /// The first `described` packages in full, and `named` more by their folders.
    pub fn listing(&self, described: usize, named: usize) -> PackageListing {
        let (packages, others) = self.rows.split_at(described.min(self.rows.len()));
        PackageListing {
            packages: packages.to_vec(),
            other_packages: others
                .iter()
                .take(named)
                .map(|row| row.path.clone())
                .collect(),
            total_packages: self.rows.len(),
        }
    }
}

/// A manifest's text, made safe to stand inside a line of a reply.
fn one_line(text: &str) -> String {
    let words: Vec<_> = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    clip(&words.join(" "), PURPOSE_CHARS).into_owned()
}

/// The packages of one reply.
#[derive(Clone, Serialize)]
pub(super) struct PackageListing {
    pub packages: Vec<PackageRow>,
    other_packages: Vec<RelPath>,
    total_packages: usize,
}

impl PackageListing {
    /// `also in crates/: cache, cli`, a line for each folder, and how many packages are not even named.
    pub fn write_others(&self, out: &mut String) {
        let mut by_parent = BTreeMap::<&[u8], Vec<String>>::new();
        for path in &self.other_packages {
            let (parent, name) = path.folder_and_name();
            by_parent
                .entry(parent)
                .or_default()
                .push(RelPath::new(name).to_string());
        }
        for (parent, names) in by_parent {
            put!(
                out,
                "more packages in {}/: {}",
                RelPath::new(parent),
                names.join(", ")
            );
        }
        let unnamed = self.total_packages - self.packages.len() - self.other_packages.len();
        if unnamed > 0 {
            put!(out, "and {}", count(unnamed, "smaller package"));
        }
    }
}

impl PackageRow {
    /// `crates/db/ (12 source): Pools connections. Entry src/lib.rs. Uses log, net +3.`
    pub fn write(&self, out: &mut String) {
        let mut about = String::new();
        if let Some(purpose) = &self.purpose {
            about += &format!(" {}.", purpose.trim_end_matches('.'));
        }
        if !self.entry_points.is_empty() {
            let entries = self.entry_points.iter().take(NAMED_ENTRY_POINTS);
            let entries: Vec<_> = entries
                .map(|path| self.relative(path).to_string())
                .collect();
            about += &format!(" Entry {}.", entries.join(", "));
        }
        if !self.uses.is_empty() {
            let (named, others) = self.uses.split_at(self.uses.len().min(NAMED_SIBLINGS));
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" +{}", others.len())
            };
            about += &format!(" Uses {}{more}.", named.join(", "));
        }
        // Most packages are called what their folder is, give or take a scope such as `@vue/`.
        let is_named_as_folder = self.name.rsplit(['/', ':']).next().map(str::as_bytes)
            == Some(self.path.folder_and_name().1);
        let name = if is_named_as_folder {
            String::new()
        } else {
            format!("{}, ", self.name)
        };
        let colon = if about.is_empty() { "" } else { ":" };
        put!(
            out,
            "{}/ ({name}{} source){colon}{about}",
            self.path,
            self.source_files
        );
    }

    /// The path of one of its files, from its own folder.
    pub fn relative(&self, path: &RelPath) -> RelPath {
        let below = &path.as_bytes()[self.path.as_bytes().len()..];
        RelPath::new(below.strip_prefix(b"/").unwrap_or(below))
    }
}

/// The README that stands in `folder` itself.
pub(super) fn readme(paths: &[&RelPath], folder: &RelPath) -> Option<RelPath> {
    let is_readme = |path: &&&RelPath| {
        let (parent, name) = path.folder_and_name();
        parent == folder.as_bytes() && name.to_ascii_lowercase().starts_with(b"readme")
    };
    // The shortest name is the original, not a translation such as `README.zh.md`.
    paths
        .iter()
        .filter(is_readme)
        .min_by_key(|path| path.as_bytes().len())
        .map(|path| (*path).clone())
}
