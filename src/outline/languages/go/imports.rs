//! What Go's imports bind, and which folder a package lies in.

use tree_sitter::Node;

use crate::base::path::RelPath;
use crate::outline::names::{Builder, Expr, Importer, NodeExt, Origin, ScopeId, WordList};

/// The first parts of the standard library's import paths.
const STANDARD_PACKAGES: WordList = WordList(
    "archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt \
    go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort \
    strconv strings structs sync syscall testing text time unicode unique unsafe weak",
);
const BUILT_INS: WordList = WordList(
    "append bool byte cap clear close complex copy delete error float32 float64 imag int int8 int16 int32 int64 len \
    make max min new panic print println real recover rune string uint uint8 uint16 uint32 uint64 uintptr",
);

pub(super) fn declare_import(file: &mut Builder, spec: Node) {
    let Some(path) = spec.field("path").map(|path| file.unquoted(path)) else {
        return;
    };
    match spec.field("name") {
        None => file.names.unnamed_imports.push(path),
        Some(dot) if dot.kind() == "dot" => {
            file.names[ScopeId::FILE].globs.push(Expr::Module(path))
        }
        Some(name) => {
            file.import(name, None, Expr::Module(path));
        }
    }
}

/// A package in the root is known by its folder.
pub(super) fn find_module(importer: &Importer, path: &str) -> Vec<Origin> {
    let files = importer.files;
    let package =
        |folder: RelPath| Origin::Package(String::from_utf8_lossy(folder.as_bytes()).into_owned());
    let manifests = importer.files_above("go.mod");
    let mut is_required = false;
    // The module is the longest start of the path that a `go.mod` names.
    for module in RelPath::new(path)
        .and_folders()
        .filter(|module| !module.is_root())
    {
        let module = module.to_argument();
        let inside = &path[module.len().min(path.len())..];
        let mut homes = files.declaring_package("go.mod", &module);
        // Copies of one module, such as examples, each mean themselves.
        if homes.iter().any(|home| manifests.contains(home)) {
            homes.retain(|home| manifests.contains(home));
        }
        let mut folders: Vec<_> = homes.iter().map(RelPath::folder).collect();
        for place in manifests.iter().take(1) {
            let dependencies = files
                .manifest(place)
                .map(|manifest| manifest.dependencies.clone());
            for dependency in dependencies
                .into_iter()
                .flatten()
                .filter(|each| each.imported_as == module)
            {
                is_required |= dependency.folder.is_none();
                folders.extend(
                    dependency
                        .folder
                        .map(|folder| place.folder().reach(&folder)),
                );
                folders.push(place.folder().reach("vendor").reach(&module));
            }
        }
        let found = folders.iter().map(|folder| folder.reach(inside));
        let found: Vec<_> = found
            .filter(|folder| files.is_folder(folder))
            .map(package)
            .collect();
        if !found.is_empty() {
            return found;
        }
        if is_required {
            return vec![Origin::Dependency(module)];
        }
    }
    if STANDARD_PACKAGES.has(path.split('/').next().unwrap_or(path)) {
        return vec![Origin::Standard(path.to_owned())];
    }
    Vec::new()
}

/// The Go files of a folder that have `name` anywhere.
fn files_with<'a>(
    importer: &'a Importer,
    folder: &RelPath,
    name: &'a str,
) -> impl Iterator<Item = &'a RelPath> + use<'a> {
    let files = importer.files;
    let in_go = files
        .in_folder(folder)
        .iter()
        .filter(|path| path.as_bytes().ends_with(b".go"));
    in_go.filter(move |path| files.mentions(path, name))
}

/// The files of a folder that declare `name` at their top level, and whose package passes `is_meant`.
fn declaring(
    importer: &Importer,
    folder: &RelPath,
    name: &str,
    is_meant: impl Fn(&str) -> bool,
) -> Vec<Origin> {
    let mut found = Vec::new();
    for path in files_with(importer, folder, name) {
        if let Some(names) = importer.files.names(path)
            && is_meant(&names.package)
            && names
                .bound(ScopeId::FILE, name)
                .iter()
                .any(|id| !names[*id].is_alias())
        {
            found.push(Origin::TopLevelOf(path.clone()));
        }
    }
    found
}

fn can_be_imported(package: &str) -> bool {
    package != "main" && !package.ends_with("_test")
}

pub(super) fn find_in_package(importer: &Importer, folder: &str, name: &str) -> Vec<Origin> {
    declaring(importer, &RelPath::new(folder), name, can_be_imported)
}

/// An imported package, something in another file of the importer's own, or a built-in.
pub(super) fn find_unbound(importer: &Importer, name: &str) -> Vec<Origin> {
    let imports = &importer.names.unnamed_imports;
    for path in imports
        .iter()
        .filter(|path| usual_names(path).contains(&name))
    {
        let origins = find_module(importer, path);
        let is_other_name = |origin: &Origin| matches!(origin, Origin::Package(folder) if !is_called(importer, folder, name));
        if !origins.is_empty() && !origins.iter().all(is_other_name) {
            return origins;
        }
    }
    let own = declaring(importer, &importer.folder(), name, |package| {
        package == importer.names.package
    });
    if !own.is_empty() {
        return own;
    }
    if BUILT_INS.has(name) {
        return vec![Origin::Standard("builtin".to_owned())];
    }
    // A package need not be named as its folder is.
    let all = imports.iter().flat_map(|path| find_module(importer, path));
    all.filter(
        |origin| matches!(origin, Origin::Package(folder) if is_called(importer, folder, name)),
    )
    .collect()
}

/// The names that the package at an import path has by custom: `yaml` for `gopkg.in/yaml.v3` and `a.io/go-yaml/v2`.
pub(super) fn usual_names(path: &str) -> Vec<&str> {
    let is_version = |part: &str| {
        part.strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let last = path.rsplit('/').next().unwrap_or(path);
    let named = path
        .rsplit('/')
        .find(|part| !is_version(part))
        .unwrap_or(path);
    let bare = named.split('.').next().unwrap_or(named);
    vec![
        last,
        bare.trim_start_matches("golang-")
            .trim_start_matches("go-")
            .trim_end_matches("-go"),
    ]
}

/// Whether the package in `folder` calls itself `name`.
fn is_called(importer: &Importer, folder: &str, name: &str) -> bool {
    let clause = format!("package {name}");
    let mut candidates = files_with(importer, &RelPath::new(folder), &clause);
    candidates.any(|path| {
        importer
            .files
            .names(path)
            .is_some_and(|names| names.package == name)
    })
}
