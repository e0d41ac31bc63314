//! Reads the packages out of each format of lock file.

use std::collections::BTreeSet;

use serde_json::Value;

use super::changes::{self, PackageChange};
use super::package::LockedPackage;
use crate::base::path::RelPath;

/// `None` for a text that is not in the format.
type LockReader = fn(&str) -> Option<Vec<LockedPackage>>;

#[derive(Clone, Copy)]
pub(crate) struct LockFormat(LockReader);

impl LockFormat {
    pub fn of(path: &RelPath) -> Option<Self> {
        let (_, name) = path.folder_and_name();
        Some(Self(match name {
            b"Cargo.lock" | b"uv.lock" | b"poetry.lock" | b"pdm.lock" => toml,
            b"package-lock.json" | b"npm-shrinkwrap.json" => npm,
            b"pnpm-lock.yaml" => pnpm,
            b"yarn.lock" => yarn,
            b"go.sum" | b"go.work.sum" => go,
            b"Gemfile.lock" => bundler,
            b"composer.lock" => composer,
            b"Pipfile.lock" => pipenv,
            b"bun.lock" | b"deno.lock" | b"flake.lock" | b"mix.lock" | b"pubspec.lock"
            | b"Podfile.lock" => |_| None,
            _ => return None,
        }))
    }

    /// `None` if a version of the file cannot be read, or neither has a package that is understood.
    pub fn changes(self, old: &str, new: &str) -> Option<Vec<PackageChange>> {
        let read = |text: &str| {
            if text.is_empty() {
                Some(Vec::new())
            } else {
                self.0(text)
            }
        };
        let old = read(old)?;
        let new = read(new)?;
        if old.is_empty() && new.is_empty() {
            return None;
        }
        Some(changes::between(&old, &new))
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// The packages of a list of tables that each have a `name`.
fn named_tables(list: &Value) -> impl Iterator<Item = LockedPackage> {
    let tables = list.as_array().into_iter().flatten();
    tables.filter_map(|table| Some(LockedPackage::of_table(table["name"].as_str()?, table)))
}

fn toml(text: &str) -> Option<Vec<LockedPackage>> {
    let lock: Value = toml_edit::de::from_str(text).ok()?;
    Some(named_tables(&lock["package"]).collect())
}

fn composer(text: &str) -> Option<Vec<LockedPackage>> {
    let lock: Value = serde_json::from_str(text).ok()?;
    Some(
        named_tables(&lock["packages"])
            .chain(named_tables(&lock["packages-dev"]))
            .collect(),
    )
}

fn pipenv(text: &str) -> Option<Vec<LockedPackage>> {
    let lock: Value = serde_json::from_str(text).ok()?;
    let mut packages = Vec::new();
    for (group, tables) in lock.as_object()? {
        for (name, table) in tables.as_object()? {
            if group != "_meta" {
                packages.push(LockedPackage::of_table(name, table));
            } else if name == "sources" {
                packages.extend(named_tables(table));
            }
        }
    }
    Some(packages)
}

fn npm(text: &str) -> Option<Vec<LockedPackage>> {
    let lock: Value = serde_json::from_str(text).ok()?;
    let mut packages = Vec::new();
    if let Some(by_folder) = lock["packages"].as_object() {
        // The folder "" is the project itself.
        for (folder, table) in by_folder.iter().filter(|(folder, _)| !folder.is_empty()) {
            let name = folder.rsplit("node_modules/").next()?;
            packages.push(LockedPackage {
                place: Some(folder.clone()),
                ..LockedPackage::of_table(name, table)
            });
        }
        return Some(packages);
    }
    // The first format nests each package's own dependencies.
    let mut pending = vec![&lock];
    while let Some(parent) = pending.pop() {
        for (name, table) in parent["dependencies"].as_object().into_iter().flatten() {
            packages.push(LockedPackage::of_table(name, table));
            pending.push(table);
        }
    }
    Some(packages)
}

/// The file may hold several YAML documents, each with its own `packages`.
fn pnpm(text: &str) -> Option<Vec<LockedPackage>> {
    let mut packages: Vec<LockedPackage> = Vec::new();
    let mut is_in_packages = false;
    let mut is_in_resolution = false;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let content = line.trim();
        let indentation = line.len() - line.trim_start().len();
        if indentation == 0 {
            is_in_packages = content == "packages:";
        } else if is_in_packages && indentation == 2 {
            packages.push(pnpm_package(content)?);
        } else if is_in_packages {
            if indentation == 4 {
                is_in_resolution = content.starts_with("resolution:");
            }
            if !is_in_resolution {
                continue;
            }
            for field in content.split(['{', ',', '}']) {
                if let Some((key, value)) = field.trim().split_once(": ") {
                    packages.last_mut()?.note(key, unquoted(value));
                }
            }
        }
    }
    packages.extend(pnpm_direct_dependencies(text));
    Some(packages)
}

/// Under `importers`, each project says which version of each of its own dependencies it has.
fn pnpm_direct_dependencies(text: &str) -> Vec<LockedPackage> {
    let mut packages = Vec::new();
    let mut is_in_importers = false;
    let mut project = "";
    let mut name = "";
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (key, value) = line.split_once(':').unwrap_or((line, ""));
        match line.len() - line.trim_start().len() {
            0 => is_in_importers = key == "importers",
            2 => project = key,
            6 => name = unquoted(key),
            8 if is_in_importers && key.trim() == "version" => {
                let version = unquoted(value).split('(').next().unwrap_or_default();
                packages.push(LockedPackage {
                    is_unused: true,
                    place: Some(project.to_owned()),
                    ..LockedPackage::new(name, version)
                });
            }
            _ => {}
        }
    }
    packages
}

/// Keys read `name@1.0(peer@2):`, `/name@1.0:` or, in the oldest format, `/name/1.0_peer@2:`.
fn pnpm_package(key: &str) -> Option<LockedPackage> {
    let key = unquoted(key.trim_end_matches(" {}").strip_suffix(':')?);
    let key = key.trim_start_matches('/').split('(').next()?;
    // A scope, as in `@types/node`, has both marks before the one that ends the name.
    let marks_in_name = if key.starts_with('@') { 2 } else { 0 };
    let Some((name_end, _)) = key.match_indices(['/', '@']).nth(marks_in_name) else {
        return Some(LockedPackage::new(key, "*"));
    };
    let version = key[name_end + 1..].split('_').next()?;
    Some(LockedPackage::new(&key[..name_end], version))
}

/// Yarn 1 writes `  key "value"`, and later versions `  key: value`.
fn yarn(text: &str) -> Option<Vec<LockedPackage>> {
    let mut packages: Vec<LockedPackage> = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let Some(field) = line.strip_prefix("  ") else {
            // The name may begin with `@` itself. A heading with no range, as `__metadata:`, gets no name.
            let heading = line.trim_start_matches('"');
            let name_end = heading.match_indices('@').find(|(offset, _)| *offset > 0);
            let name = name_end.map_or("", |(offset, _)| &heading[..offset]);
            packages.push(LockedPackage::new(name, "*"));
            continue;
        };
        let Some((key, value)) = field.split_once(' ') else {
            continue;
        };
        let package = packages.last_mut()?;
        match key.trim_end_matches(':') {
            "version" => package.version = unquoted(value).to_owned(),
            key => package.note(key, unquoted(value)),
        }
    }
    packages.retain(|package| !package.name.is_empty());
    Some(packages)
}

/// A version that has only its `go.mod` summed is not built, and counts only for a module that has no other.
fn go(text: &str) -> Option<Vec<LockedPackage>> {
    const GO_MOD: &str = "/go.mod";
    let mut packages = Vec::new();
    let mut built = BTreeSet::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let [module, version, sum] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut package = LockedPackage::new(module, version.trim_end_matches(GO_MOD));
        package.checksums.insert(sum.to_owned());
        if version.ends_with(GO_MOD) {
            package.part = GO_MOD;
        } else {
            built.insert(module);
        }
        packages.push(package);
    }
    for package in &mut packages {
        package.is_unused = package.part == GO_MOD && built.contains(package.name.as_str());
    }
    Some(packages)
}

/// Each section names its source, and then its gems. `CHECKSUMS` lists them all again.
fn bundler(text: &str) -> Option<Vec<LockedPackage>> {
    let mut packages = Vec::new();
    let mut section = LockedPackage::default();
    for line in text.lines() {
        let content = line.trim();
        let indentation = line.len() - line.trim_start().len();
        if indentation == 0 {
            section = LockedPackage::default();
        } else if let Some((key, value)) = content.split_once(": ") {
            section.note(key, value);
        } else if let Some((name, rest)) = content.split_once(" (")
            && let Some((version, checksum)) = rest.split_once(')')
        {
            let mut package = LockedPackage::new(name, version);
            if let Some(checksum) = checksum.strip_prefix(" sha256=") {
                package.note("sha256", checksum);
                packages.push(package);
            } else if indentation == 4 {
                package.sources = section.sources.clone();
                packages.push(package);
            }
        }
    }
    Some(packages)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file of each format with the package `a`, which has the version `V`, the host `H` and the checksum `S`.
    const SAMPLES: [(&str, &str); 12] = [
        (
            "Cargo.lock",
            "version = 4\n[[package]]\nname = \"a\"\nversion = \"V\"\nsource = \"sparse+https://H/\"\nchecksum = \"S\"\n[[package]]\nname = \"b\"\nversion = \"3\"\n",
        ),
        (
            "uv.lock",
            "[[package]]\r\nname = \"a\"\r\nversion = \"V\"\r\nwheels = [{ url = \"https://H/a-V.whl\", hash = \"S\" }]\r\n[package.metadata]\r\nname = \"V\"\r\n",
        ),
        (
            "package-lock.json",
            r#"{"packages": {"": {"version": "V"}, "node_modules/b/node_modules/a": {"version": "V", "resolved": "https://H/a-V.tgz", "integrity": "S"}}}"#,
        ),
        (
            "package-lock.json",
            r#"{"dependencies": {"b": {"version": "3", "dependencies": {"a": {"version": "V", "resolved": "https://H/a", "integrity": "S"}}}}}"#,
        ),
        (
            "pnpm-lock.yaml",
            "---\npackages:\n  pnpm@9:\n    resolution: {}\n---\npackages:\n\n  'a@V':\n    resolution: {integrity: S, tarball: https://H/a}\nsnapshots:\n  x@V: {}\n",
        ),
        (
            "pnpm-lock.yaml",
            "packages:\n  /a/V_react@V:\n    resolution:\n      integrity: S\n      tarball: https://H/a\n    dev: true\n",
        ),
        (
            "yarn.lock",
            "# yarn lockfile v1\n\n\"a@^1\", \"a@^2\":\n  version \"V\"\n  resolved \"https://H/a\"\n  integrity S\n",
        ),
        (
            "yarn.lock",
            "__metadata:\n  version: V\n\n\"a@npm:^1\":\n  version: V\n  resolution: \"a@https://H/a\"\n  checksum: S\n",
        ),
        (
            "go.sum",
            "a 0.V/go.mod h1:A=\na V h1:B=\na V/go.mod h1:S=\n",
        ),
        (
            "Gemfile.lock",
            "gem\n  remote: https://H/\n  specs:\n    a (V)\n      b (>= V)\n\nchecksums\n  a (V) sha256=S\n",
        ),
        (
            "composer.lock",
            r#"{"packages": [{"name": "a", "version": "V", "dist": {"url": "https://H/a", "shasum": "S"}}]}"#,
        ),
        (
            "Pipfile.lock",
            r#"{"_meta": {"hash": {"sha256": "V"}}, "default": {"a": {"version": "==V", "index": "https://H/a", "hashes": ["S"]}}}"#,
        ),
    ];

    fn shown(file: &str, old: &str, new: &str) -> String {
        let format = LockFormat::of(&RelPath::new(file)).unwrap();
        let changes = format.changes(old, new).unwrap();
        let shown: Vec<String> = changes.iter().map(ToString::to_string).collect();
        shown.join(", ")
    }

    #[test]
    fn each_format_names_a_changed_version_host_and_checksum() {
        for (file, text) in SAMPLES {
            let with = |version, host, sum| {
                text.replace('V', version)
                    .replace('H', host)
                    .replace('S', sum)
            };
            let change = |new: String| shown(file, &with("1.0", "good.test", "x"), &new);
            assert_eq!(change(with("2.0", "good.test", "y")), "a 1.0→2.0", "{text}");
            assert_eq!(
                change(with("1.0", "good.test", "y")),
                "a 1.0 (checksum changed)",
                "{text}"
            );
            if text.contains('H') {
                let moved = "(source good.test → evil.test)";
                assert_eq!(
                    change(with("1.0", "evil.test", "x")),
                    format!("a 1.0 {moved}")
                );
                assert_eq!(
                    change(with("2.0", "evil.test", "y")),
                    format!("a 1.0→2.0 {moved}")
                );
            }
        }
    }

    #[test]
    fn a_new_version_does_not_explain_another_tarball_scheme_or_branch() {
        let npm = |version: &str, address: &str| {
            format!(
                r#"{{"packages": {{"node_modules/a": {{"version": "{version}", "resolved": "{address}"}}}}}}"#
            )
        };
        let old = npm("1.0", "https://r/a/-/a-1.0.tgz");
        assert_eq!(
            shown(
                "package-lock.json",
                &old,
                &npm("1.1", "https://r/a/-/a-1.1.tgz")
            ),
            "a 1.0→1.1"
        );
        for address in [
            "https://r/b/-/b-1.1.tgz",
            "https://r/a/-/a-0.1.tgz",
            "http://r/a/-/a-1.1.tgz",
        ] {
            assert_eq!(
                shown("package-lock.json", &old, &npm("1.1", address)),
                format!("a 1.0→1.1 (source https://r/a/-/a-1.0.tgz → {address})")
            );
        }
        let cargo = |version: &str, rest: &str| {
            format!("[[package]]\nname = 'a'\nversion = '{version}'\n{rest}\n")
        };
        let change = |old: &str, new: &str| shown("Cargo.lock", &cargo("1", old), &cargo("2", new));
        assert_eq!(
            change(
                "source = 'git+https://h/a?rev=ab#ab'",
                "source = 'git+https://h/a?rev=cd#cd'"
            ),
            "a 1→2"
        );
        assert_eq!(
            change(
                "source = 'git+https://h/a?branch=main'",
                "source = 'git+https://h/a?branch=x'"
            ),
            "a 1→2 (source git+https://h/a?branch=main → git+https://h/a?branch=x)"
        );
        assert_eq!(change("checksum = 'x'", ""), "a 1→2 (checksum changed)");
    }

    #[test]
    fn a_switch_to_a_version_that_the_file_already_has_is_named() {
        for (file, text) in [
            (
                "package-lock.json",
                r#"{"packages": {"node_modules/a": {"version": "V"}, "b/node_modules/a": {"version": "1"}, "c/node_modules/a": {"version": "2"}}}"#,
            ),
            (
                "pnpm-lock.yaml",
                "importers:\n  .:\n    dependencies:\n      a:\n        version: V(p@1)\npackages:\n  a@1: {}\n  a@2: {}\n",
            ),
        ] {
            assert_eq!(
                shown(file, &text.replace('V', "1"), &text.replace('V', "2")),
                "a 1→2"
            );
        }
    }

    #[test]
    fn a_scope_is_a_part_of_the_name() {
        for (file, text) in [
            ("pnpm-lock.yaml", "packages:\n  /@s/a_b@V(@t/p@V):\n"),
            ("pnpm-lock.yaml", "packages:\n  /@s/a_b/V_react@V:\n"),
            ("yarn.lock", "\"@s/a_b@^1\":\n  version \"V\"\n"),
        ] {
            let change = shown(file, &text.replace('V', "1"), &text.replace('V', "2"));
            assert_eq!(change, "@s/a_b 1→2");
        }
    }

    #[test]
    fn a_version_that_stays_is_not_named() {
        let change = shown("go.sum", "a 1 h\na 2 h\nb 1 h\n", "a 1 h\na 3 h\nc 1 h\n");
        assert_eq!(change, "a 2→3, +c 1, -b 1");
    }
}
