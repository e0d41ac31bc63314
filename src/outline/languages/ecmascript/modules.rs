//! Which file a specifier of JavaScript or TypeScript means.

use crate::base::path::RelPath;
use crate::outline::manifest::Manifest;
use crate::outline::names::{Importer, Origin, WordList};

const EXTENSIONS: WordList = WordList("ts tsx mts cts js jsx mjs cjs d.ts d.mts d.cts");
/// React Native's bundler prefers `a.ios.ts` to `a.ts`.
const PLATFORMS: WordList = WordList("ios android native web");
const NODE_MODULES: WordList = WordList(
    "assert async_hooks buffer child_process cluster crypto dgram dns events fs http http2 https module net os path \
    perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib \
    assert/strict dns/promises fs/promises path/posix path/win32 readline/promises stream/promises stream/web \
    timers/promises util/types",
);
/// `window` and `globalThis` are left out, since their members may be the root's own functions.
const GLOBALS: WordList = WordList(
    "Array ArrayBuffer Awaited BigInt Boolean Buffer Date Error Intl JSON Map Math NonNullable Number Object Omit \
    Partial Pick Promise Readonly ReadonlyArray ReadonlyMap ReadonlySet Reflect RegExp Required Set String Symbol \
    TypeError URL Uint8Array WeakMap WeakSet console",
);
/// A `tsconfig.json` is followed through so many `extends`.
const MAX_EXTENDED: usize = 8;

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
        return find_relative(importer, specifier);
    }
    let aliased = find_aliased(importer, specifier);
    if !aliased.is_empty() {
        return aliased;
    }
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier
        .split('/')
        .take(parts)
        .collect::<Vec<_>>()
        .join("/");
    if specifier.starts_with("node:") || NODE_MODULES.has(specifier) {
        return vec![Origin::Standard(specifier.to_owned())];
    }
    find_in_package(importer, &name, &format!(".{}", &specifier[name.len()..]))
}

fn find_relative(importer: &Importer, specifier: &str) -> Vec<Origin> {
    let path = importer.folder().reach(specifier);
    let mut found = Vec::new();
    // `.`, `..` and `./lib/` can only be folders.
    if !specifier.ends_with(['.', '/']) {
        found = files_of_module(importer, &path.to_argument());
    }
    let manifest = path.reach("package.json");
    if found.is_empty() && importer.files.exists(&manifest) {
        found = find_export(importer, &manifest, ".");
    }
    if found.is_empty() {
        found = files_of_module(importer, &path.reach("index").to_argument());
    }
    found
}

/// The first of `paths` at which there is a module.
fn first_module(importer: &Importer, paths: impl IntoIterator<Item = RelPath>) -> Vec<Origin> {
    let mut modules = paths.into_iter().map(|path| module_at(importer, &path));
    modules.find(|found| !found.is_empty()).unwrap_or_default()
}

fn add_new(origins: &mut Vec<Origin>, more: Vec<Origin>) {
    for origin in more {
        if !origins.contains(&origin) {
            origins.push(origin);
        }
    }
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
    // Each condition, such as `node` or `browser`, may have a file of its own.
    let mut found = Vec::new();
    for file in &published {
        let sources = sources_of(file).into_iter().map(|path| folder.reach(&path));
        add_new(&mut found, first_module(importer, sources));
    }
    let is_in_lib = |path: &String| path.trim_start_matches("./").starts_with("lib/");
    let only_declares = |origin: &Origin| matches!(origin, Origin::File(path) if path.to_argument().contains(".d."));
    if found.iter().all(only_declares) {
        for file in published.iter().filter(|file| is_in_lib(file)) {
            add_new(&mut found, module_at(importer, &folder.reach(file)));
        }
    }
    if found.is_empty() {
        let mut sources = sources_of(subpath);
        sources.push(format!("src/{subpath}"));
        found = first_module(importer, sources.iter().map(|path| folder.reach(path)));
    }
    if found.is_empty() {
        // What is found only in a build's folder may be a copy of some source, so it proves nothing.
        published.push(subpath.to_owned());
        found = first_module(importer, published.iter().map(|path| folder.reach(path)));
        if !published.iter().any(is_in_lib) {
            found.push(Origin::Unknown);
        }
    }
    found
}

/// The paths from which a published file may have been built. A build may add a folder for each format, so that
/// `dist/esm/a.js` comes from `src/a.ts`.
fn sources_of(published: &str) -> Vec<String> {
    let stem = Manifest::source_stem(published);
    let inside_format = stem
        .strip_prefix("src/")
        .and_then(|inside| inside.split_once('/'));
    let without_format = inside_format.map(|(_, rest)| format!("src/{rest}"));
    [stem].into_iter().chain(without_format).collect()
}

/// The files of the module at `path`, or else of its folder's index.
fn module_at(importer: &Importer, path: &RelPath) -> Vec<Origin> {
    let found = files_of_module(importer, &path.to_argument());
    if found.is_empty() {
        files_of_module(importer, &path.reach("index").to_argument())
    } else {
        found
    }
}

/// A module's source, its declarations, and its versions for other platforms.
fn files_of_module(importer: &Importer, spelt: &str) -> Vec<Origin> {
    // TypeScript imports `a.ts` as `a.js`.
    let stem = match spelt.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.has(extension) => stem,
        _ => spelt,
    };
    let mut found = Vec::new();
    let platforms = PLATFORMS
        .words()
        .map(|platform| format!("{stem}.{platform}"));
    for variant in [stem.to_owned()].into_iter().chain(platforms) {
        for extension in EXTENSIONS.words() {
            let file = RelPath::default().reach(&format!("{variant}.{extension}"));
            if importer.files.exists(&file) {
                found.push(Origin::File(file));
            }
        }
    }
    found
}

/// What a bare specifier stands for by `imports` in `package.json`, or by `paths` and `baseUrl` in the nearest
/// `tsconfig.json` and those beside it, such as `tsconfig.app.json`. Where those disagree, none is proven.
fn find_aliased(importer: &Importer, specifier: &str) -> Vec<Origin> {
    let mut found = Vec::new();
    if let Some(place) = importer.files_above("package.json").first()
        && let Some(manifest) = importer.files.manifest(place)
    {
        for target in manifest
            .aliases
            .iter()
            .flat_map(|alias| alias.apply(specifier))
        {
            let paths =
                [Manifest::source_stem(&target), target].map(|path| place.folder().reach(&path));
            add_new(&mut found, first_module(importer, paths));
        }
    }
    if !found.is_empty() {
        return found;
    }
    let is_config = |path: &&RelPath| {
        let name = path.folder_and_name().1;
        (name.starts_with(b"tsconfig") || name.starts_with(b"jsconfig")) && name.ends_with(b".json")
    };
    for folder in importer.path.and_folders().skip(1) {
        let configs: Vec<_> = importer
            .files
            .in_folder(&folder)
            .iter()
            .filter(is_config)
            .collect();
        for config in &configs {
            let mut by_config =
                first_module(importer, paths_by_config(importer, config, specifier));
            if !found.is_empty() && by_config.iter().any(|origin| !found.contains(origin)) {
                by_config.push(Origin::Unknown);
            }
            add_new(&mut found, by_config);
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
