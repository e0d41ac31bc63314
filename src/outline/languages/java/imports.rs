//! What Java's imports bind, and which file has a class.

use tree_sitter::Node;

use crate::base::path::RelPath;
use crate::outline::names::{
    Builder, Expr, Importer, Namespaces, NodeExt, Origin, ScopeId, UseKind, WordList,
};

const STANDARD_PACKAGES: WordList = WordList("java javax jdk sun");
/// The commoner types of `java.lang`, which need no import.
const JAVA_LANG: WordList = WordList(
    "Appendable AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassLoader Cloneable \
    Comparable Deprecated Double Enum Error Exception Float IllegalArgumentException IllegalStateException Integer \
    Iterable Long Math NullPointerException Number Object Override Process Runnable Runtime RuntimeException Short \
    String StringBuffer StringBuilder SuppressWarnings System Thread ThreadLocal Throwable \
    UnsupportedOperationException Void",
);
const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

/// The names of `a.b.C`, in order.
pub(super) fn path_names(path: Option<Node>) -> Vec<Node> {
    let outwards = std::iter::successors(path, |node| node.field("scope")).take(32);
    let mut names: Vec<_> = outwards
        .map(|node| node.field("name").unwrap_or(node))
        .collect();
    names.reverse();
    names
}

/// An import is a chain of members, which starts at the package that has no name.
pub(super) fn declare_import(file: &mut Builder, statement: Node) {
    let names = path_names(statement.first_part());
    let is_glob = statement.part_of_kind("asterisk").is_some();
    let mut imported = Expr::Module(String::new());
    for (index, name) in names.iter().enumerate() {
        let is_bound = index + 1 == names.len() && !is_glob;
        let namespaces = if is_bound && statement.has_token("static") {
            Namespaces::ALL
        } else {
            Namespaces::TYPE
        };
        imported = file.member(imported, Some(*name), namespaces);
        if is_bound {
            file.import(*name, None, imported.clone()).namespaces = namespaces;
        } else {
            file.refer(*name, imported.clone(), UseKind::Import);
        }
    }
    if is_glob {
        file.names[ScopeId::FILE].globs.push(imported);
    }
}

/// A package is known by its dotted name, and may lie in several folders.
pub(super) fn find_in_package(importer: &Importer, package: &str, name: &str) -> Vec<Origin> {
    let whole = if package.is_empty() {
        name.to_owned()
    } else {
        format!("{package}.{name}")
    };
    let named_so = importer.files.ending_in(&format!("{name}.java"));
    let in_root = classes_among(
        importer,
        named_so.into_iter().cloned().collect(),
        package,
        name,
    );
    if !in_root.is_empty() {
        return in_root;
    }
    if !name.starts_with(char::is_uppercase) {
        return vec![Origin::PossiblePackage(whole)];
    }
    if STANDARD_PACKAGES.has(package.split('.').next().unwrap_or(package)) {
        return vec![Origin::Standard(package.to_owned())];
    }
    if JAVA_LANG.has(name) {
        return Vec::new();
    }
    // A class may share the file of another, or be written in another language.
    let declaring = importer.files.declaring_type(importer.path, name);
    let in_root = classes_among(importer, declaring.clone(), package, name);
    if !in_root.is_empty()
        || declaring
            .iter()
            .any(|path| !path.as_bytes().ends_with(b".java"))
    {
        return in_root;
    }
    for manifest in importer.manifests_above("pom.xml") {
        let is_in_group = |group: &str| {
            whole
                .strip_prefix(group)
                .is_some_and(|rest| rest.starts_with('.'))
        };
        // The project's own group has classes that a build generates, and these may extend the root's.
        let is_other_group =
            |group: &str| is_in_group(group) && !importer.names.package.starts_with(group);
        if let Some(listed) = manifest
            .dependencies
            .iter()
            .find(|each| is_other_group(&each.imported_as))
        {
            return vec![Origin::Dependency(listed.imported_as.clone())];
        }
    }
    Vec::new()
}

/// Those of `files` that declare the class. Where several modules have a copy, the importer's own has the one.
fn classes_among(
    importer: &Importer,
    mut files: Vec<RelPath>,
    package: &str,
    name: &str,
) -> Vec<Origin> {
    files.retain(|path| {
        let names = if importer.files.mentions(path, package) {
            importer.files.names(path)
        } else {
            None
        };
        names.is_some_and(|names| {
            let mut bound = names.bound(ScopeId::FILE, name).iter();
            names.package == package && bound.any(|id| !names[*id].is_alias())
        })
    });
    // Main code does not see the classes of tests.
    let is_in_tests = |path: &RelPath| path.to_argument().contains("src/test/");
    if !is_in_tests(importer.path) && !files.iter().all(is_in_tests) {
        files.retain(|path| !is_in_tests(path));
    }
    if files.len() > 1 {
        let build_files = BUILD_FILES
            .iter()
            .flat_map(|name| importer.files_above(name));
        let module = build_files
            .map(|path| path.folder())
            .max()
            .unwrap_or_default();
        if files.iter().any(|path| path.is_within(&module)) {
            files.retain(|path| path.is_within(&module));
        }
    }
    files.into_iter().map(Origin::TopLevelOf).collect()
}

/// A class of the same package or of `java.lang`, or the start of a package's name.
pub(super) fn find_unbound(importer: &Importer, name: &str) -> Vec<Origin> {
    if !name.starts_with(char::is_uppercase) {
        return vec![Origin::PossiblePackage(name.to_owned())];
    }
    let mut found = find_in_package(importer, &importer.names.package, name);
    found.retain(|origin| matches!(origin, Origin::TopLevelOf(_)));
    if found.is_empty() && JAVA_LANG.has(name) {
        found.push(Origin::Standard("java.lang".to_owned()));
    }
    found
}
