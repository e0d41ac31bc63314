//! The packages of a repository and where their code begins, as manifests and the customs of each language have it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::base::path::RelPath;
use crate::base::wording::{put, some_of};
use crate::outline::Manifest;
use crate::source::Workspace;
use crate::source::role::Role;

/// Of more manifests, those nearest to the root are read.
const MAX_MANIFESTS: usize = 500;
const MAX_ENTRY_POINTS: usize = 8;
const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// A folder that has a manifest.
pub(crate) struct Package {
    pub folder: RelPath,
    /// `None` for a manifest that only gathers a workspace, and for one that does not parse.
    pub name: Option<String>,
    pub description: Option<String>,
    pub entry_points: Vec<RelPath>,
    /// The names of the repository's other packages that this one depends on.
    pub siblings: Vec<String>,
    /// How many source files are below its folder, those of nested packages included.
    pub source_files: usize,
}

/// The packages whose manifests are among `paths`, those with the most source first. `roles` has the role of each path.
pub(crate) fn packages(workspace: &Workspace, paths: &[&RelPath], roles: &[Role]) -> Vec<Package> {
    let source: HashSet<_> = with_role(paths, roles, Role::Source).collect();
    let mut source_files = HashMap::<RelPath, usize>::new();
    for folder in source.iter().flat_map(|path| path.and_folders().skip(1)) {
        *source_files.entry(folder).or_default() += 1;
    }
    let mut manifest_paths: Vec<_> = with_role(paths, roles, Role::Config)
        .filter(|path| Manifest::declares_package(path.folder_and_name().1))
        .filter(|path| !workspace.root().hides_content(path))
        .collect();
    manifest_paths.sort_by_key(|path| path.and_folders().count());
    manifest_paths.truncate(MAX_MANIFESTS);
    let manifests: Vec<_> = manifest_paths
        .iter()
        .map(|path| read_manifest(workspace, path).unwrap_or_default())
        .collect();
    let names: HashSet<_> = manifests
        .iter()
        .filter_map(|each| each.name.as_ref())
        .collect();

    let mut packages = Vec::new();
    for (path, manifest) in manifest_paths.into_iter().zip(&manifests) {
        let folder = path.folder();
        let mut siblings = Vec::new();
        for dependency in &manifest.dependencies {
            let name = &dependency.package;
            let is_sibling = names.contains(name) && manifest.name.as_ref() != Some(name);
            if is_sibling && !siblings.contains(name) {
                siblings.push(name.clone());
            }
        }
        packages.push(Package {
            name: manifest.name.clone(),
            description: manifest.description.clone(),
            entry_points: existing_entry_points(manifest, &folder, &source),
            siblings,
            source_files: source_files.get(&folder).copied().unwrap_or(0),
            folder,
        });
    }
    packages.sort_by_key(|package| Reverse(package.source_files));
    packages
}

/// Those of `paths` that are entry points, the packages with the most source first.
pub(super) fn entry_points(
    workspace: &Workspace,
    paths: &[&RelPath],
    roles: &[Role],
) -> Vec<RelPath> {
    let mut found = Vec::new();
    for package in packages(workspace, paths, roles) {
        found.extend(package.entry_points);
    }
    let source = with_role(paths, roles, Role::Source);
    found.extend(source.filter(|path| is_main_by_custom(path)).cloned());
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.clone()));
    found.truncate(MAX_ENTRY_POINTS);
    found
}

fn with_role<'a>(
    paths: &[&'a RelPath],
    roles: &[Role],
    wanted: Role,
) -> impl Iterator<Item = &'a RelPath> {
    let pairs = paths.iter().zip(roles);
    pairs
        .filter(move |(_, role)| **role == wanted)
        .map(|(path, _)| *path)
}

fn read_manifest(workspace: &Workspace, path: &RelPath) -> Option<Manifest> {
    let bytes = workspace.root().read_bytes(path, MAX_MANIFEST_BYTES)?;
    Manifest::parse(path.folder_and_name().1, &crate::source::decode(&bytes)?)?.ok()
}

fn existing_entry_points(
    manifest: &Manifest,
    folder: &RelPath,
    source: &HashSet<&RelPath>,
) -> Vec<RelPath> {
    let mut files = Vec::new();
    for name in &manifest.entry_points {
        let path = folder.join(&RelPath::new(name.trim_start_matches("./")));
        if source.contains(&path) && !files.contains(&path) {
            files.push(path);
        }
    }
    // Beside an entry point in `src` or `cmd`, a file in the package's own folder is only a loader or a library.
    let is_nested = |path: &RelPath| path.folder_and_name().0 != folder.as_bytes();
    if files.iter().any(is_nested) {
        files.retain(is_nested);
    }
    files
}

pub(super) fn write_entry_points(out: &mut String, paths: &[RelPath]) {
    if !paths.is_empty() {
        put!(out, "entry points: {}", some_of(paths.iter()));
    }
}

fn is_main_by_custom(path: &RelPath) -> bool {
    let from_end: Vec<_> = path.as_bytes().rsplit(|byte| *byte == b'/').collect();
    match from_end[..] {
        [
            b"main.go" | b"main.rs" | b"__main__.py" | b"main.c" | b"main.cpp",
            ..,
        ] => true,
        [name, command, b"cmd", ..] => name.strip_suffix(b".go") == Some(command),
        _ => false,
    }
}
