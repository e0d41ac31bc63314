//! Holds `src/` to its layers: no import runs upward, and no files import each other in a loop.
//!
//! An import is any path in a file's code, followed through re-exports to the file that defines the item.
//! Unit tests may import what they like.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// From the top down. A file may import from its own layer and from those below it.
/// Folders in one row stand side by side, and do not import each other.
const LAYERS: &[&[&str]] = &[
    &["bin/", "lib.rs"],
    &["toolbox.rs", "hooks.rs"],
    &["tools/"],
    &["tools/spec/"],
    &["review/"],
    &["read/", "change/"],
    &["change/history/"],
    &["change/ops/", "change/show/"],
    &["change/merging/"],
    &["change/write/"],
    &["change/plan/"],
    &["change/list/"],
    &["change/errors.rs"],
    &["conversation/"],
    &["source/"],
    &["git/"],
    &["reply/"],
    &["patch/"],
    &["outline/"],
    &["base/"],
];

/// For each file, the files that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_import_runs_upward() {
    let faults = upward_imports(&imports(&sources()));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_loop() {
    let faults = loops(&imports(&sources()));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Rust cannot keep a method of `git/` to one module above it, so this test does.
#[test]
fn only_a_transaction_changes_the_index_the_refs_and_the_work_tree() {
    let writes = "swap set_stages intend_to_add leave_out_of_checkout update_refs point_head set_upstream \
        put_operation_file insert_stash_entry drop_stash_entry put_raw";
    let sources = sources();
    for method in writes.split_whitespace() {
        let call = regex::Regex::new(&format!(r"(writer|root)\s*\.{method}\(")).unwrap();
        let callers: Vec<_> = sources
            .iter()
            .filter(|(_, text)| call.is_match(text))
            .map(|(file, _)| file)
            .collect();
        let are_inside = callers.iter().all(|file| file.starts_with("change/write/"));
        assert!(!callers.is_empty() && are_inside, "{method}: {callers:?}");
    }
}

#[test]
fn faults_are_seen_through_groups_aliases_and_re_exports() {
    let files = [
        ("lib.rs", "mod base; mod git;"),
        ("base/mod.rs", "mod path;"),
        ("base/path.rs", "fn f() { crate::git::Repo::open() }"),
        ("git/mod.rs", "mod refs; mod repo; pub use repo::Repo;"),
        (
            "git/refs.rs",
            "use super::{Repo as R}; // crate::base::path",
        ),
        (
            "git/repo.rs",
            "use crate::{git::{self}}; fn f() { git::refs::g('\"') }",
        ),
    ];
    let imports = imports(&files.map(|(name, text)| (name.into(), text.into())).into());
    assert_eq!(upward_imports(&imports), ["base/path.rs -> git/repo.rs"]);
    assert_eq!(
        loops(&imports),
        ["git/refs.rs -> git/repo.rs -> git/refs.rs"]
    );
}

fn upward_imports(imports: &Imports) -> Vec<String> {
    let layer = |file: &str| {
        let rows = LAYERS.iter().enumerate();
        rows.flat_map(|(row, folders)| folders.iter().map(move |folder| (row, *folder)))
            .filter(|(_, folder)| file.starts_with(folder))
            .max_by_key(|(_, folder)| folder.len())
            .unwrap_or_else(|| panic!("{file} is in no layer"))
    };
    let mut faults = Vec::new();
    for (file, targets) in imports {
        for target in targets {
            if layer(target) != layer(file) && layer(target).0 <= layer(file).0 {
                faults.push(format!("{file} -> {target}"));
            }
        }
    }
    faults
}

/// The shortest loop through each file that is in one, each loop once.
fn loops(imports: &Imports) -> Vec<String> {
    let mut found = BTreeMap::new();
    for start in imports.keys() {
        let mut routes = vec![vec![start.as_str()]];
        let mut seen = BTreeSet::new();
        let mut next = 0;
        while let Some(route) = routes.get(next).cloned() {
            let targets = &imports[route[route.len() - 1]];
            if targets.contains(start) {
                let text = format!("{} -> {start}", route.join(" -> "));
                found.entry(BTreeSet::from_iter(route)).or_insert(text);
                break;
            }
            for target in targets.iter().filter(|target| seen.insert(*target)) {
                routes.push([&route[..], &[target.as_str()]].concat());
            }
            next += 1;
        }
    }
    found.into_values().collect()
}

/// The text of each file, by its path under `src/`.
fn sources() -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut folders = vec![Path::new("src").to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.to_str().unwrap()["src/".len()..].replace('\\', "/");
            if path.file_stem().is_some_and(|stem| stem == "tests") {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else if name.ends_with(".rs") {
                files.insert(name, fs::read_to_string(path).unwrap());
            }
        }
    }
    files
}

/// The paths that one file mentions.
#[derive(Default)]
struct Module<'a> {
    file: &'a str,
    paths: Vec<Vec<&'a str>>,
    /// What each name that a `use` brings in stands for.
    names: BTreeMap<&'a str, Vec<&'a str>>,
}

/// By module path, such as `["git", "repo"]`. The binary's root is `["bin", "morsel"]`.
type Modules<'a> = BTreeMap<Vec<&'a str>, Module<'a>>;

fn imports(sources: &BTreeMap<String, String>) -> Imports {
    let mut modules = Modules::new();
    for (file, text) in sources {
        let mut place: Vec<_> = file.trim_end_matches(".rs").split('/').collect();
        place.pop_if(|last| matches!(*last, "mod" | "lib" | "main"));
        let mut module = Module {
            file,
            ..Module::default()
        };
        let words = words(text);
        let mut rest = &words[..];
        while let [word, after @ ..] = rest {
            match rest {
                ["mod", "tests", "{", ..] => break,
                ["use", ..] => rest = read_path(after, Vec::new(), true, &mut module),
                // `pub(in path)` grants access, and imports nothing.
                ["(", "in", _, ..] => rest = &rest[3..],
                [_, "::", ..] if is_name(word) => {
                    rest = read_path(rest, Vec::new(), false, &mut module)
                }
                _ => rest = after,
            }
        }
        modules.insert(place, module);
    }
    let mut imports = Imports::new();
    for (place, module) in &modules {
        let targets = module
            .paths
            .iter()
            .filter_map(|path| resolve(&modules, place, path, 0));
        let files = targets
            .filter(|target| target.1)
            .map(|target| modules[&target.0].file);
        let others = files.filter(|file| *file != module.file).map(str::to_owned);
        imports.insert(module.file.to_owned(), others.collect());
    }
    imports
}

/// Reads `a::b::{c, d as e}` into `module`, and returns the words that follow it.
fn read_path<'a, 'w>(
    mut words: &'w [&'a str],
    mut path: Vec<&'a str>,
    is_use: bool,
    module: &mut Module<'a>,
) -> &'w [&'a str] {
    while let [name, "::", rest @ ..] = words {
        path.push(name);
        words = rest;
    }
    if words[0] == "{" {
        while words[0] != "}" && words[1] != "}" {
            words = read_path(&words[1..], path.clone(), is_use, module);
        }
        return &words[if words[0] == "}" { 1 } else { 2 }..];
    }
    if words[0] != "self" {
        path.push(words[0]);
    }
    let (name, rest) = match words {
        [_, "as", alias, rest @ ..] => (*alias, rest),
        _ => (path[path.len() - 1], &words[1..]),
    };
    if is_use {
        module.names.insert(name, path.clone());
    }
    module.paths.push(path);
    rest
}

/// The module that `path` leads to from `from`, and whether it names an item there rather than the module itself.
fn resolve<'a>(
    modules: &Modules<'a>,
    from: &[&'a str],
    path: &[&'a str],
    hops: usize,
) -> Option<(Vec<&'a str>, bool)> {
    let mut place = from.to_vec();
    for (index, &name) in path.iter().enumerate() {
        let child = [&place[..], &[name]].concat();
        match name {
            "crate" => place.truncate(if from.first() == Some(&"bin") { 2 } else { 0 }),
            "super" => drop(place.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => place = child,
            _ => match modules.get(&place)?.names.get(name) {
                // `use regex::regex` would be followed for ever.
                Some(origin) if hops < 8 => {
                    let whole = [origin, &path[index + 1..]].concat();
                    return resolve(modules, &place, &whole, hops + 1);
                }
                // A path that starts with an unknown name is of another crate, or of this file.
                _ => return (index > 0).then_some((place, true)),
            },
        }
    }
    Some((place, false))
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphanumeric() || first == '_')
}

/// The names and marks of Rust code, without comments and literals.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let past = |from: usize, end: &str| {
            text[from..]
                .find(end)
                .map_or(text.len(), |at| from + at + end.len())
        };
        let mut length = first.len_utf8();
        if text.starts_with("//") {
            length = past(0, "\n");
        } else if text.starts_with("#\"") {
            length = past(2, "\"#");
        } else if text.starts_with("r\"") {
            length = past(2, "\"");
        } else if text.starts_with("'\\") {
            length = past(3, "'");
        } else if text.starts_with("'\"'") {
            length = 3;
        } else if first == '"' {
            while text.as_bytes()[length] != b'"' {
                length += if text.as_bytes()[length] == b'\\' {
                    2
                } else {
                    1
                };
            }
            length += 1;
        } else if !first.is_whitespace() {
            if text.starts_with("::") {
                length = 2;
            } else if is_name(text) {
                length = text.len()
                    - text
                        .trim_start_matches(|each: char| each.is_alphanumeric() || each == '_')
                        .len();
            }
            words.push(&text[..length]);
        }
        text = &text[length..];
    }
    words
}
