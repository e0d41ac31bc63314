//! Rust's paths and `use` declarations, and the files that modules and crates lie in.
//!
//! A module is spelt here as `crate`, as `super` or `super/super`, as `mod:a/b` for `mod b;` inside `mod a { }`, or as
//! `path:x.rs` for one with a `#[path]` attribute. `::a` is the crate `a`.

use tree_sitter::Node;

use crate::base::path::RelPath;
use crate::outline::names::{
    Builder, Expr, Importer, Meaning, Names, Namespaces, NodeExt, Origin, ScopeId, ScopeKind,
    UseKind, WordList,
};

const STANDARD_CRATES: WordList = WordList("std core alloc proc_macro");
const PRELUDE: WordList = WordList(
    "Option Some None Result Ok Err Vec String Box Clone Copy Default Drop Eq PartialEq Ord PartialOrd From Into \
    TryFrom TryInto AsRef AsMut Iterator IntoIterator DoubleEndedIterator ExactSizeIterator Extend FromIterator \
    ToOwned ToString Send Sync Sized Unpin Fn FnMut FnOnce Future drop size_of bool char str f32 f64 \
    i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize",
);
/// Each file directly in one of these folders is a crate of its own.
const TARGET_FOLDERS: WordList = WordList("bin tests examples benches");
/// Modules nest no deeper than this, and a `use` tree neither.
const MAX_NESTING: usize = 24;

/// A single name, which may be `self` or `Self`.
pub(super) fn name_or_self(file: &Builder, node: Node, namespaces: Namespaces) -> Expr {
    let own_type = || {
        file.enclosing(node, ScopeKind::has_members)
            .map_or(Expr::Unknown, Expr::Scope)
    };
    match file.text_of(node) {
        "self" => own_type().instance(),
        "Self" => own_type(),
        _ => Expr::Name(file.word(node, namespaces)),
    }
}

/// What stands before the first `::` of a path.
pub(super) fn path_start(file: &Builder, node: Node) -> Expr {
    let own_module = file
        .enclosing(node, |kind| kind == ScopeKind::Module)
        .unwrap_or(ScopeId::FILE);
    match file.text_of(node) {
        "crate" => Expr::Module("crate".to_owned()),
        "self" => Expr::Scope(own_module),
        "super" => parent_of(file, Expr::Scope(own_module)),
        _ if node.child_count() == 0 => name_or_self(file, node, Namespaces::TYPE),
        _ => file.expr(node).within(Namespaces::TYPE),
    }
}

fn parent_of(file: &Builder, module: Expr) -> Expr {
    match module {
        Expr::Scope(scope) => {
            let mut around = file.names.outwards_from(scope).skip(1);
            let parent = around.find(|id| file.names[*id].kind == ScopeKind::Module);
            parent.map_or_else(|| Expr::Module("super".to_owned()), Expr::Scope)
        }
        Expr::Module(spelt) => Expr::Module(spelt + "/super"),
        _ => Expr::Unknown,
    }
}

/// `a::b`, whose last name is in `namespaces`.
pub(super) fn path(file: &Builder, node: Node, namespaces: Namespaces) -> Expr {
    let Some(name) = node.field("name") else {
        return Expr::Unknown;
    };
    match node.field("path") {
        Some(holder) if name.kind() == "super" => parent_of(file, path_start(file, holder)),
        Some(holder) => file.member(path_start(file, holder), Some(name), namespaces),
        None => Expr::Module(format!("::{}", file.text_of(name))),
    }
}

pub(super) fn declare(file: &mut Builder, statement: Node) {
    if let Some(name) = statement.field("name") {
        // `extern crate a;` only repeats what the manifest says, unless it renames the crate.
        if let Some(alias) = statement.field("alias") {
            file.import(name, Some(alias), path_start(file, name));
        }
        return;
    }
    if let Some(tree) = statement.field("argument") {
        declare_tree(file, tree, None, 0);
    }
}

/// Binds what one branch of a `use` names, below the path `prefix`.
fn declare_tree(file: &mut Builder, tree: Node, prefix: Option<Expr>, depth: usize) {
    if depth > MAX_NESTING {
        return;
    }
    match tree.kind() {
        "use_list" => {
            for item in tree.parts() {
                declare_tree(file, item, prefix.clone(), depth + 1);
            }
        }
        "scoped_use_list" => {
            let prefix = note_path(file, tree.field("path"), prefix, Namespaces::TYPE);
            if let Some(list) = tree.field("list") {
                declare_tree(file, list, prefix, depth + 1);
            }
        }
        "use_wildcard" => {
            let module = note_path(file, tree.first_part(), prefix, Namespaces::TYPE);
            let scope = file.scope_around(tree);
            file.names[scope].globs.extend(module);
            let statement = file.text[..tree.start_byte()].rsplit([';', '}']).next();
            file.names[scope].globs_compete |=
                statement.is_some_and(|start| start.contains("#[cfg"));
        }
        _ => {
            let alias = tree.field("alias");
            let path = if alias.is_some() {
                tree.field("path")
            } else {
                Some(tree)
            };
            let Some(imported) = note_path(file, path, prefix, Namespaces::ALL) else {
                return;
            };
            // `use Read as _` binds no name.
            if file.text_of(alias) == "_" {
                return;
            }
            if let Some(alias) = alias {
                file.import(alias, None, imported);
            } else if let Some(word) = imported.last_word().cloned() {
                let last = tree.field("name").unwrap_or(tree);
                file.bind(
                    file.scope_around(tree),
                    &word.text,
                    last,
                    word.namespaces,
                    Meaning::Alias(imported),
                );
            }
        }
    }
}

/// What `path` refers to below `prefix`. Each of its names is noted as an import.
fn note_path(
    file: &mut Builder,
    path: Option<Node>,
    prefix: Option<Expr>,
    last: Namespaces,
) -> Option<Expr> {
    let outwards = std::iter::successors(path, |node| node.field("path")).take(MAX_NESTING);
    let paths: Vec<_> = outwards.collect();
    let mut meant = prefix;
    for (index, path) in paths.into_iter().enumerate().rev() {
        let name = path.field("name").unwrap_or(path);
        let namespaces = if index == 0 { last } else { Namespaces::TYPE };
        let so_far = match meant {
            Some(holder) if name.kind() == "self" => holder,
            Some(holder) if name.kind() == "super" => parent_of(file, holder),
            Some(holder) => file.member(holder, Some(name), namespaces),
            None => path_start(file, path).within(namespaces),
        };
        file.refer(name, so_far.clone(), UseKind::Import);
        meant = Some(so_far);
    }
    meant
}

/// `mod db;`, whose items lie in another file.
pub(super) fn declare_module_file(file: &mut Builder, item: Node) {
    let Some(name) = item.field("name") else {
        return;
    };
    let scope = file.scope_around(item);
    let mut spelt = file.word(name, Namespaces::TYPE).text;
    for outer in file
        .names
        .outwards_from(scope)
        .filter(|id| *id != ScopeId::FILE)
    {
        spelt = format!("{}/{spelt}", file.names[outer].name);
    }
    let mut modules = Vec::new();
    let mut has_usual_file = true;
    let before = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    for attribute in before.take_while(|node| node.kind() == "attribute_item" || node.is_extra()) {
        let text = file.text_of(attribute).replace(' ', "");
        if text.starts_with("#[")
            && let Some((_, rest)) = text.split_once("path=\"")
        {
            modules.push(Expr::Module(format!(
                "path:{}",
                rest.split('"').next().unwrap_or(rest)
            )));
            // Under `cfg_attr`, the path holds only on some platforms.
            has_usual_file &= text.starts_with("#[cfg_attr");
        }
    }
    if has_usual_file {
        modules.push(Expr::Module(format!("mod:{spelt}")));
    }
    file.declare(
        scope,
        name,
        Namespaces::TYPE,
        Meaning::Value(Expr::Either(modules)),
    );
}

pub(super) fn find_module(importer: &Importer, spelt: &str) -> Vec<Origin> {
    if let Some(name) = spelt.strip_prefix("::") {
        return find_unbound(importer, name);
    }
    let files = if spelt == "crate" {
        crate_roots(importer)
    } else if spelt.starts_with("super") {
        let mut modules = vec![importer.path.clone()];
        for _ in spelt.split('/') {
            modules = modules
                .iter()
                .flat_map(|module| parents(importer, module))
                .collect();
        }
        modules
    } else {
        child_files(importer, importer.path, spelt)
    };
    files.into_iter().map(Origin::File).collect()
}

/// The files of a module that `parent` declares.
fn child_files(importer: &Importer, parent: &RelPath, spelt: &str) -> Vec<RelPath> {
    let candidates = match spelt.split_once(':') {
        Some(("path", path)) => vec![parent.folder().reach(path)],
        Some((_, name)) => {
            // `a.rs` keeps its modules in `a/`. A crate's root and a `mod.rs` keep them beside themselves.
            let own_folder =
                RelPath::new(parent.as_bytes().strip_suffix(b".rs").unwrap_or_default());
            let folders = [own_folder, parent.folder()];
            let in_folder = |folder: &RelPath| {
                [format!("{name}.rs"), format!("{name}/mod.rs")].map(|file| folder.reach(&file))
            };
            folders.iter().flat_map(in_folder).collect()
        }
        None => Vec::new(),
    };
    Vec::from_iter(
        candidates
            .into_iter()
            .find(|path| path != parent && importer.files.exists(path)),
    )
}

/// The files that declare `module` with a `mod` item. Both a library and a binary may.
fn parents(importer: &Importer, module: &RelPath) -> Vec<RelPath> {
    let stem = match module.folder_and_name() {
        (folder, b"mod.rs") => RelPath::new(folder),
        _ => RelPath::new(module.as_bytes().strip_suffix(b".rs").unwrap_or_default()),
    };
    let folder = stem.folder();
    let name = String::from_utf8_lossy(stem.folder_and_name().1).into_owned();
    let declares_it = |candidate: &RelPath| {
        let is_mentioned = [
            format!("mod {name};"),
            format!("mod r#{name};"),
            format!("{name}.rs\""),
        ]
        .iter()
        .any(|text| importer.files.mentions(candidate, text));
        let names = if is_mentioned {
            importer.files.names(candidate)
        } else {
            None
        };
        names.is_some_and(|names| {
            let mut modules = declared_modules(&names).into_iter();
            modules.any(|spelt| child_files(importer, candidate, spelt).contains(module))
        })
    };
    let named_after_folder = RelPath::new([folder.as_bytes(), b".rs"].concat());
    let mut usual = vec![
        named_after_folder,
        folder.reach("mod.rs"),
        folder.reach("lib.rs"),
        folder.reach("main.rs"),
    ];
    usual.retain(|path| path != module && importer.files.exists(path) && declares_it(path));
    if !usual.is_empty() || is_crate_root(module) {
        return usual;
    }
    let neighbours = importer.files.in_folder(&folder).iter();
    let is_rust = |path: &&RelPath| path.as_bytes().ends_with(b".rs") && *path != module;
    neighbours
        .filter(is_rust)
        .filter(|path| declares_it(path))
        .take(4)
        .cloned()
        .collect()
}

/// The spellings of the modules that a file declares at its top level.
fn declared_modules(names: &Names) -> Vec<&str> {
    let mut found = Vec::new();
    for id in names
        .binding_ids()
        .filter(|id| names[*id].scope == ScopeId::FILE)
    {
        if let Meaning::Value(Expr::Either(modules)) = &names[id].meaning {
            for module in modules {
                if let Expr::Module(spelt) = module {
                    found.push(spelt.as_str());
                }
            }
        }
    }
    found
}

/// Whether a file is named as Cargo expects the root of a crate to be.
fn is_crate_root(path: &RelPath) -> bool {
    matches!(
        path.folder_and_name().1,
        b"lib.rs" | b"main.rs" | b"build.rs"
    )
}

fn crate_roots(importer: &Importer) -> Vec<RelPath> {
    let mut roots = Vec::new();
    let mut level = vec![importer.path.clone()];
    for _ in 0..MAX_NESTING {
        let mut above = Vec::new();
        for module in level {
            let declaring = parents(importer, &module);
            if declaring.is_empty() && (is_crate_root(&module) || is_target(importer, &module)) {
                roots.push(module);
            }
            above.extend(declaring);
        }
        above.sort();
        above.dedup();
        level = above;
    }
    roots
}

/// Whether Cargo builds a file as a crate of its own, by its folder or because the manifest names it.
fn is_target(importer: &Importer, path: &RelPath) -> bool {
    if TARGET_FOLDERS.has(&String::from_utf8_lossy(path.folder().folder_and_name().1)) {
        return true;
    }
    importer.files_above("Cargo.toml").iter().any(|place| {
        let manifest = importer.files.manifest(place);
        manifest.is_some_and(|manifest| {
            manifest
                .entry_points
                .iter()
                .any(|file| place.folder().reach(file) == *path)
        })
    })
}

/// A crate, or a name of the prelude.
pub(super) fn find_unbound(importer: &Importer, name: &str) -> Vec<Origin> {
    if STANDARD_CRATES.has(name) || PRELUDE.has(name) {
        return vec![Origin::Standard("std".to_owned())];
    }
    let library_of = |place: &RelPath| {
        let library = importer
            .files
            .manifest(place)
            .and_then(|manifest| manifest.library.clone());
        library.map_or(Origin::Unknown, |library| {
            Origin::File(place.folder().reach(&library))
        })
    };
    let mut package = None;
    // The package's own manifest comes first. With `workspace = true`, the one above it says the rest.
    for place in importer.files_above("Cargo.toml") {
        let Some(manifest) = importer.files.manifest(&place) else {
            return vec![Origin::Unknown];
        };
        for dependency in manifest
            .dependencies
            .iter()
            .filter(|each| each.imported_as == name)
        {
            if let Some(folder) = &dependency.folder {
                return vec![library_of(
                    &place.folder().reach(folder).reach("Cargo.toml"),
                )];
            }
            if package.is_none() || dependency.package.replace('-', "_") != name {
                package = Some(dependency.package.clone());
            }
        }
        if package.is_none() && manifest.imported_as.as_deref() == Some(name) {
            return vec![library_of(&place)];
        }
    }
    let in_root = importer
        .files
        .declaring_package("Cargo.toml", package.as_deref().unwrap_or(name));
    match package {
        Some(package) if in_root.is_empty() => vec![Origin::Dependency(package)],
        // Two names for one package are two releases of it, and this one has no path.
        Some(package) if has_other_name(importer, &package, name) => {
            vec![Origin::Dependency(package)]
        }
        _ => in_root.iter().map(library_of).collect(),
    }
}

/// Whether the importer's own manifest takes `package` from a folder, under another name than `name`.
fn has_other_name(importer: &Importer, package: &str, name: &str) -> bool {
    let own = importer.manifests_above("Cargo.toml").into_iter().next();
    own.is_some_and(|manifest| {
        let mut all = manifest.dependencies.iter();
        all.any(|each| each.package == package && each.imported_as != name && each.folder.is_some())
    })
}
