//! What the imports and exports of JavaScript and TypeScript bind, and which file a specifier means.

use tree_sitter::Node;

use crate::base::path::RelPath;
use crate::outline::manifest::Manifest;
use crate::outline::names::{
    Builder, DEFAULT_EXPORT, Expr, Importer, Meaning, Namespaces, NodeExt, Origin, Reach, ScopeId,
    Signature, UseKind, WHOLE_EXPORT, WordList,
};

const EXTENSIONS: WordList = WordList("ts tsx mts cts js jsx mjs cjs d.ts d.mts d.cts");
/// React Native's bundler prefers `a.ios.ts` to `a.ts`.
const PLATFORMS: WordList = WordList("ios android native web");
const NODE_MODULES: WordList = WordList(
    "assert async_hooks buffer child_process cluster crypto dgram dns events fs http http2 https module net os path \
    perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib",
);
/// `window` and `globalThis` are left out, since their members may be the root's own functions.
const GLOBALS: WordList = WordList(
    "Array ArrayBuffer Awaited BigInt Boolean Buffer Date Error Intl JSON Map Math NonNullable Number Object Omit \
    Partial Pick Promise Readonly ReadonlyArray ReadonlyMap ReadonlySet Reflect RegExp Required Set String Symbol \
    TypeError URL Uint8Array WeakMap WeakSet console",
);
/// A `tsconfig.json` is followed through so many `extends`.
const MAX_EXTENDED: usize = 8;

pub(super) fn declare(file: &mut Builder, statement: Node) {
    let module = statement
        .field("source")
        .map(|source| Expr::Module(file.unquoted(source)));
    let is_export = statement.kind() == "export_statement";
    if statement.has_token("default") {
        declare_default_export(file, statement);
    } else if statement.has_token("=") {
        export_whole(file, statement, file.expr(statement.first_part()));
    } else if statement.has_token("*") {
        let scope = file.scope_around(statement);
        file.names[scope].globs.extend(module.clone());
    }
    let mut pending = statement.parts();
    while let Some(node) = pending.pop() {
        let imported = match (node.kind(), module.clone()) {
            ("import_clause" | "named_imports" | "export_clause", _) => {
                pending.extend(node.parts());
                continue;
            }
            ("identifier", Some(module)) => {
                let mut word = file.word(node, Namespaces::ALL);
                word.text = DEFAULT_EXPORT.to_owned();
                module.member(word)
            }
            ("namespace_import" | "namespace_export", Some(module)) => module,
            ("import_require_clause", _) => node.field("source").map_or(Expr::Unknown, |source| {
                Expr::Required(file.unquoted(source))
            }),
            ("import_specifier" | "export_specifier", Some(module)) => {
                file.member(module, node.field("name"), Namespaces::ALL)
            }
            ("export_specifier", None) => file.expr(node.field("name")).within(Namespaces::ALL),
            _ => continue,
        };
        let name = node.field("name").or(node.first_part()).unwrap_or(node);
        let binding = file.import(name, node.field("alias"), imported);
        if is_export {
            binding.reach = Reach::Export;
        }
    }
}

fn declare_default_export(file: &mut Builder, statement: Node) {
    let exported = statement.field("declaration").or(statement.field("value"));
    let meaning = match exported {
        Some(function) if is_function(function) && function.field("name").is_none() => {
            Meaning::Function(Signature::default())
        }
        Some(declared) if statement.field("declaration").is_some() => {
            Meaning::Alias(file.expr(declared.field("name")).within(Namespaces::ALL))
        }
        _ => alias_or_value(file.expr(exported).within(Namespaces::ALL)),
    };
    let mut cursor = statement.walk();
    if let Some(keyword) = statement
        .children(&mut cursor)
        .find(|child| child.kind() == "default")
    {
        file.declare(
            file.scope_around(statement),
            keyword,
            Namespaces::ALL,
            meaning,
        )
        .reach = Reach::Export;
    }
}

fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function"
    )
}

/// An export of something that has a name is that thing. Any other value is a thing of its own.
fn alias_or_value(exported: Expr) -> Meaning {
    match exported {
        Expr::Name(_) | Expr::Member(..) | Expr::Module(_) | Expr::Required(_) => {
            Meaning::Alias(exported)
        }
        _ => Meaning::Value(exported),
    }
}

fn export_whole(file: &mut Builder, node: Node, exported: Expr) {
    for name in [WHOLE_EXPORT, DEFAULT_EXPORT] {
        file.bind(
            ScopeId::FILE,
            name,
            node,
            Namespaces::ALL,
            Meaning::Alias(exported.clone()),
        )
        .reach = Reach::Export;
    }
}

/// CommonJS: `module.exports = load`, `module.exports = { load }` and `exports.load = …`.
pub(super) fn declare_assigned_export(file: &mut Builder, assignment: Node) {
    let (Some(target), Some(value)) = (assignment.field("left"), assignment.field("right")) else {
        return;
    };
    if matches!(
        file.text_of(target.field("object")),
        "exports" | "module.exports"
    ) {
        export_member(file, target.field("property"), value);
    } else if file.text_of(target) != WHOLE_EXPORT {
        // Any other assignment exports nothing.
    } else if value.kind() == "object" {
        for item in value.parts() {
            let name = item.field("key").or(item.field("name")).unwrap_or(item);
            let exported = match item.field("value").map(|value| file.expr(value)) {
                Some(named @ (Expr::Name(_) | Expr::Member(..) | Expr::Required(_))) => named,
                None if item == name => file.expr(name),
                _ => file.member(file.expr(value), Some(name), Namespaces::VALUE),
            };
            if item.kind() == "spread_element" {
                let spread = file.expr(item.first_part());
                file.names[ScopeId::FILE].globs.push(spread);
                continue;
            }
            let text = file.word(name, Namespaces::ALL).text;
            file.bind(
                ScopeId::FILE,
                &text,
                name,
                Namespaces::ALL,
                Meaning::Alias(exported),
            )
            .reach = Reach::Export;
        }
    } else if is_function(value)
        && let Some(name) = value.field("name")
    {
        // The function's name is bound inside it, where a lookup from the name's own place finds it.
        export_whole(file, assignment, file.expr(name));
    } else {
        export_whole(file, assignment, file.expr(value));
    }
}

fn export_member(file: &mut Builder, name: Option<Node>, value: Node) {
    let Some(name) = name else { return };
    let meaning = if is_function(value) {
        Meaning::Function(Signature::default())
    } else {
        alias_or_value(file.expr(value))
    };
    if let Meaning::Alias(exported) = meaning {
        let text = file.text_of(name);
        file.refer(name, exported.clone(), UseKind::Other);
        file.bind(
            ScopeId::FILE,
            text,
            name,
            Namespaces::ALL,
            Meaning::Alias(exported),
        )
        .reach = Reach::Export;
    } else {
        file.declare(ScopeId::FILE, name, Namespaces::VALUE, meaning)
            .reach = Reach::Export;
    }
}

/// `require("./load")()` and `lazy(() => import("./Page"))` use a module's default export, and give it no name.
pub(super) fn note_nameless_import(file: &mut Builder, call: Node) {
    let Some(keyword) = call.field("function") else {
        return;
    };
    match (file.text_of(keyword), file.ancestor_kind(1)) {
        ("require", "variable_declarator" | "member_expression" | "expression_statement") => {}
        ("require", "call_expression" | "new_expression") => {
            file.refer(keyword, file.expr(call), UseKind::Call);
        }
        ("require", _) => {
            file.refer(keyword, file.expr(call), UseKind::Import);
        }
        ("import", "arrow_function" | "return_statement" | "arguments") => {
            let mut word = file.word(keyword, Namespaces::ALL);
            word.text = DEFAULT_EXPORT.to_owned();
            file.refer(keyword, file.expr(call).member(word), UseKind::Import);
        }
        _ => {}
    }
}

pub(super) fn find_unbound(_: &Importer, name: &str) -> Vec<Origin> {
    if GLOBALS.has(name) {
        vec![Origin::Standard("globalThis".to_owned())]
    } else {
        Vec::new()
    }
}

/// The file's name, and for an index also its folder's, its package's, and the ends of `"."` and `"../"`.
pub(super) fn import_marks(importer: &Importer) -> Vec<String> {
    let name = String::from_utf8_lossy(importer.path.folder_and_name().1).into_owned();
    let stem = name.split('.').next().unwrap_or_default();
    let mut marks = vec![
        format!("/{stem}"),
        format!("'{stem}'"),
        format!("\"{stem}\""),
    ];
    let package = importer.manifests_above("package.json").into_iter().next();
    let folder = importer.folder();
    if stem == "index"
        || package
            .as_ref()
            .is_some_and(|each| each.entry_points.iter().any(|file| file.ends_with(&name)))
    {
        marks.push(format!(
            "/{}",
            String::from_utf8_lossy(folder.folder_and_name().1)
        ));
        marks.extend([".'", ".\"", "./'", "./\""].map(str::to_owned));
        marks.extend(package.and_then(|manifest| manifest.name.clone()));
    }
    marks
}

pub(super) fn find_module(importer: &Importer, specifier: &str) -> Vec<Origin> {
    // A bundler may take options after the path: `./worker?inline`.
    let specifier = specifier.split('?').next().unwrap_or(specifier);
    if specifier.starts_with('.') {
        let path = importer.folder().reach(specifier);
        let found = module_at(importer, &path);
        return if found.is_empty() {
            find_export(importer, &path.reach("package.json"), ".")
        } else {
            found
        };
    }
    for candidate in aliased_paths(importer, specifier) {
        let found = module_at(importer, &candidate);
        if !found.is_empty() {
            return found;
        }
    }
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier
        .split('/')
        .take(parts)
        .collect::<Vec<_>>()
        .join("/");
    if specifier.starts_with("node:") || NODE_MODULES.has(&name) {
        return vec![Origin::Standard(specifier.to_owned())];
    }
    find_in_package(importer, &name, &format!(".{}", &specifier[name.len()..]))
}

/// `subpath`, such as `.` or `./utils`, of the package that is imported as `name`.
fn find_in_package(importer: &Importer, name: &str, subpath: &str) -> Vec<Origin> {
    let mut listed = None;
    for place in importer.files_above("package.json") {
        let Some(manifest) = importer.files.manifest(&place) else {
            return Vec::new();
        };
        if let Some(dependency) = manifest
            .dependencies
            .iter()
            .find(|each| each.imported_as == name)
        {
            if let Some(folder) = &dependency.folder {
                return find_export(
                    importer,
                    &place.folder().reach(folder).reach("package.json"),
                    subpath,
                );
            }
            listed = Some(dependency.package.clone());
            break;
        }
    }
    let in_root = importer
        .files
        .declaring_package("package.json", listed.as_deref().unwrap_or(name));
    match listed {
        Some(package) if in_root.is_empty() => vec![Origin::Dependency(package)],
        _ => in_root
            .iter()
            .flat_map(|place| find_export(importer, place, subpath))
            .collect(),
    }
}

/// The source of what a package in the root exports as `subpath`.
fn find_export(importer: &Importer, manifest: &RelPath, subpath: &str) -> Vec<Origin> {
    let folder = manifest.folder();
    let Some(manifest) = importer.files.manifest(manifest) else {
        return vec![Origin::Unknown];
    };
    let mut published: Vec<_> = manifest
        .exports
        .iter()
        .flat_map(|each| each.apply(subpath))
        .collect();
    published.push(subpath.to_owned());
    let mut sources = Vec::new();
    for file in &published {
        let stem = Manifest::source_stem(file);
        // A build may add a folder for each format: `dist/esm/a.js` comes from `src/a.ts`.
        let without_format = stem
            .strip_prefix("src/")
            .and_then(|inside| inside.split_once('/'));
        let without_format = without_format.map(|(_, rest)| format!("src/{rest}"));
        sources.push(stem);
        sources.extend(without_format);
    }
    sources.push(format!("src/{subpath}"));
    let first_found = |paths: &[String]| {
        let mut modules = paths
            .iter()
            .map(|path| module_at(importer, &folder.reach(path)));
        modules.find(|found| !found.is_empty())
    };
    // What is found only in a build's folder may be a copy of some source, so it proves nothing.
    first_found(&sources).unwrap_or_else(|| {
        let mut found = first_found(&published).unwrap_or_default();
        if !published
            .iter()
            .any(|path| path.trim_start_matches("./").starts_with("lib/"))
        {
            found.push(Origin::Unknown);
        }
        found
    })
}

/// The files of the module at `path`: its source, its declarations, and its versions for other platforms.
fn module_at(importer: &Importer, path: &RelPath) -> Vec<Origin> {
    let spelt = path.to_argument();
    // TypeScript imports `a.ts` as `a.js`.
    let stem = match spelt.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.has(extension) => stem,
        _ => &spelt,
    };
    for stem in [stem.to_owned(), format!("{spelt}/index")] {
        let mut found = Vec::new();
        let platforms = PLATFORMS
            .words()
            .map(|platform| format!("{stem}.{platform}"));
        for variant in [stem.clone()].into_iter().chain(platforms) {
            for extension in EXTENSIONS.words() {
                let file = RelPath::default().reach(&format!("{variant}.{extension}"));
                if importer.files.exists(&file) {
                    found.push(Origin::File(file));
                }
            }
        }
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// The paths that a bare specifier stands for by `imports` in `package.json`, or by `paths` and `baseUrl` in the nearest
/// `tsconfig.json` and those beside it, such as `tsconfig.app.json`.
fn aliased_paths(importer: &Importer, specifier: &str) -> Vec<RelPath> {
    let mut found = Vec::new();
    if let Some(place) = importer.files_above("package.json").first()
        && let Some(manifest) = importer.files.manifest(place)
    {
        for target in manifest
            .aliases
            .iter()
            .flat_map(|alias| alias.apply(specifier))
        {
            found.extend(
                [Manifest::source_stem(&target), target].map(|path| place.folder().reach(&path)),
            );
        }
    }
    let is_config = |path: &&RelPath| {
        let name = path.folder_and_name().1;
        (name.starts_with(b"tsconfig") || name.starts_with(b"jsconfig")) && name.ends_with(b".json")
    };
    for folder in importer.path.and_folders().skip(1) {
        let mut configs: Vec<_> = importer
            .files
            .in_folder(&folder)
            .iter()
            .filter(is_config)
            .collect();
        configs.sort_by_key(|path| path.as_bytes().len());
        for config in &configs {
            found.extend(paths_by_config(importer, config, specifier));
        }
        if !configs.is_empty() {
            break;
        }
    }
    found
}

fn paths_by_config(importer: &Importer, config: &RelPath, specifier: &str) -> Vec<RelPath> {
    // The nearest file of the chain that has a setting decides it.
    let mut aliases = None;
    let mut base_folder = None;
    let mut pending = vec![config.clone()];
    for _ in 0..MAX_EXTENDED {
        let Some(place) = pending.pop() else { break };
        let Some(manifest) = importer.files.manifest(&place) else {
            continue;
        };
        if aliases.is_none() && !manifest.aliases.is_empty() {
            aliases = Some((place.folder(), manifest.aliases.clone()));
        }
        if base_folder.is_none() {
            base_folder = manifest
                .base_folder
                .as_ref()
                .map(|folder| place.folder().reach(folder));
        }
        for extended in manifest.extends.iter().filter(|path| path.starts_with('.')) {
            pending.push(
                place
                    .folder()
                    .reach(&format!("{}.json", extended.trim_end_matches(".json"))),
            );
        }
    }
    let mut found = Vec::new();
    if let Some((folder, mut aliases)) = aliases {
        // The pattern with the longest start before its `*` goes first.
        aliases
            .sort_by_key(|alias| std::cmp::Reverse(alias.pattern.find('*').unwrap_or(usize::MAX)));
        let from = base_folder.as_ref().unwrap_or(&folder);
        found.extend(
            aliases
                .iter()
                .flat_map(|alias| alias.apply(specifier))
                .map(|target| from.reach(&target)),
        );
    }
    found.extend(base_folder.map(|folder| folder.reach(specifier)));
    found
}
