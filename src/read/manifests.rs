//! Where a project's code begins, as its manifests and the customs of its language have it.

use std::collections::HashSet;

use serde_json::Value;

use crate::base::path::RelPath;
use crate::base::wording::{put, some_of};
use crate::source::Workspace;
use crate::source::role::Role;

const MAX_MANIFESTS: usize = 40;
const MAX_ENTRY_POINTS: usize = 8;
const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// Those of `paths` that are entry points, the packages with the most source first.
pub(super) fn entry_points(
    workspace: &Workspace,
    paths: &[&RelPath],
    roles: &[Role],
) -> Vec<RelPath> {
    let with_role = |wanted| {
        paths
            .iter()
            .zip(roles)
            .filter(move |(_, role)| **role == wanted)
            .map(|(path, _)| *path)
    };
    let source: HashSet<_> = with_role(Role::Source).collect();
    let is_manifest = |path: &&RelPath| {
        matches!(
            path.folder_and_name().1,
            b"package.json" | b"Cargo.toml" | b"pyproject.toml" | b"go.mod"
        )
    };
    let mut manifests: Vec<_> = with_role(Role::Config).filter(is_manifest).collect();
    manifests.sort_by_key(|path| path.and_folders().count());
    manifests.truncate(MAX_MANIFESTS);
    let folder_of = |path: &RelPath| RelPath::new(path.folder_and_name().0);
    manifests.sort_by_cached_key(|path| {
        let folder = folder_of(path);
        std::cmp::Reverse(source.iter().filter(|file| file.is_within(&folder)).count())
    });
    let mut found = Vec::new();
    for manifest in manifests
        .into_iter()
        .filter(|path| !workspace.root().is_denied(path))
    {
        let text = workspace
            .root()
            .read_bytes(manifest, MAX_MANIFEST_BYTES)
            .unwrap_or_default();
        let named = named_files(
            manifest.folder_and_name().1,
            &crate::source::decode(&text).unwrap_or_default(),
        );
        let files = named
            .iter()
            .map(|name| folder_of(manifest).join(&RelPath::new(name.trim_start_matches("./"))));
        let files: Vec<_> = files.filter(|path| source.contains(path)).collect();
        // Beside an entry point in `src` or `cmd`, a loose file is only a loader or a library.
        let is_loose = |path: &RelPath| folder_of(path) == folder_of(manifest);
        found.extend(
            files
                .iter()
                .filter(|path| !is_loose(path) || files.iter().all(is_loose))
                .cloned(),
        );
    }
    found.extend(
        with_role(Role::Source)
            .filter(|path| is_main_by_custom(path))
            .cloned(),
    );
    let mut seen = HashSet::new();
    found.retain(|path| source.contains(path) && seen.insert(path.clone()));
    found.truncate(MAX_ENTRY_POINTS);
    found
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

/// The files that a manifest may mean, from its own folder.
fn named_files(manifest: &[u8], text: &str) -> Vec<String> {
    let quoted = || {
        text.lines()
            .filter_map(|line| Some((line.split_once('=')?.0.trim(), line.split('"').nth(1)?)))
    };
    match manifest {
        b"package.json" => {
            let package: Value = serde_json::from_str(text).unwrap_or_default();
            let main_export = &package["exports"]["."];
            let fields = [
                &package["bin"],
                &package["source"],
                &package["main"],
                main_export,
                &package["exports"],
            ];
            let values = fields.into_iter().flat_map(|field| {
                field
                    .as_object()
                    .map_or(vec![field], |map| map.values().take(3).collect())
            });
            // What is published is built, from a file of the same name in `src`.
            let sources = |name: &str| {
                let stem = name
                    .replacen("dist/", "src/", 1)
                    .split(".js")
                    .next()
                    .unwrap_or_default()
                    .to_owned();
                [name.to_owned(), format!("{stem}.ts"), format!("{stem}.js")]
            };
            values
                .filter_map(Value::as_str)
                .chain(["src/index.js"])
                .flat_map(sources)
                .collect()
        }
        b"Cargo.toml" => {
            let named = quoted()
                .filter(|(key, _)| *key == "path")
                .map(|(_, path)| path);
            named
                .chain(["src/main.rs", "src/lib.rs"])
                .map(str::to_owned)
                .collect()
        }
        b"pyproject.toml" => {
            let modules = quoted().filter_map(|(key, value)| match value.split_once(':') {
                Some((module, _)) => Some(module.replace('.', "/")),
                None => (key == "name").then(|| value.to_lowercase().replace('-', "_")),
            });
            let files = modules
                .flat_map(|module| [format!("{module}.py"), format!("{module}/__init__.py")]);
            files
                .flat_map(|file| [format!("src/{file}"), file])
                .collect()
        }
        _ => {
            let module = text
                .lines()
                .find_map(|line| line.strip_prefix("module "))
                .unwrap_or_default();
            module
                .trim()
                .rsplit('/')
                .take(2)
                .flat_map(|name| {
                    [
                        format!("cmd/{name}/main.go"),
                        format!("cmd/{name}/{name}.go"),
                        format!("{name}.go"),
                    ]
                })
                .collect()
        }
    }
}
