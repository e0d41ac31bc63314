//! Lock files, as the packages whose versions changed. Pure.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

type Packages = Vec<(String, String)>;
type Parser = fn(&str) -> Option<Packages>;

const PARSERS: [(&str, Parser); 7] = [
    ("Cargo.lock uv.lock poetry.lock pdm.lock", toml),
    ("package-lock.json npm-shrinkwrap.json", npm),
    ("pnpm-lock.yaml", pnpm),
    ("yarn.lock", yarn),
    ("go.sum go.work.sum", go),
    ("Gemfile.lock", bundler),
    (
        "composer.lock Pipfile.lock bun.lock deno.lock flake.lock mix.lock pubspec.lock Podfile.lock",
        |_| None,
    ),
];

/// The versions of one package that went and came, each list joined by `/`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct PackageChange {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<String>,
}

impl fmt::Display for PackageChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, "{} {old}→{new}", self.name),
            (Some(old), None) => write!(f, "-{} {old}", self.name),
            (None, new) => write!(f, "+{} {}", self.name, new.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Format(Parser);

impl Format {
    pub fn of(file_name: &str) -> Option<Self> {
        PARSERS
            .iter()
            .find(|(names, _)| names.split(' ').any(|name| name == file_name))
            .map(|(_, parser)| Self(*parser))
    }

    /// Changed versions first, then packages that came or went. None if a side cannot be read.
    pub fn changes(self, old: &str, new: &str) -> Option<Vec<PackageChange>> {
        let mut versions = BTreeMap::<String, [BTreeSet<String>; 2]>::new();
        for (side, text) in [old, new]
            .into_iter()
            .enumerate()
            .filter(|(_, text)| !text.is_empty())
        {
            for (name, version) in self.0(text)? {
                versions.entry(name).or_default()[side].insert(version);
            }
        }
        let only = |side: &BTreeSet<String>, other: &BTreeSet<String>| {
            Some(
                side.difference(other)
                    .map(String::as_str)
                    .collect::<Vec<_>>()
                    .join("/"),
            )
            .filter(|all| !all.is_empty())
        };
        let changed = versions.into_iter().filter(|(_, [old, new])| old != new);
        let mut changes: Vec<_> = changed
            .map(|(name, [old, new])| PackageChange {
                name,
                old: only(&old, &new),
                new: only(&new, &old),
            })
            .collect();
        changes.sort_by_key(|change| (change.new.is_none(), change.old.is_none()));
        Some(changes)
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

fn toml(text: &str) -> Option<Packages> {
    let packages = text.split("[[package]]").skip(1).filter_map(|table| {
        let lines = table.lines().take_while(|line| !line.starts_with('['));
        let value = |key: &str| {
            lines
                .clone()
                .find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))
        };
        Some((
            unquoted(value("name")?).to_owned(),
            unquoted(value("version")?).to_owned(),
        ))
    });
    Some(packages.collect())
}

fn npm(text: &str) -> Option<Packages> {
    #[derive(Deserialize)]
    struct Lock {
        packages: Option<BTreeMap<String, Versioned>>,
        #[serde(default)]
        dependencies: BTreeMap<String, Nested>,
    }
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<String>,
    }
    /// The first format nests each package's own dependencies.
    #[derive(Deserialize)]
    struct Nested {
        version: Option<String>,
        #[serde(default)]
        dependencies: BTreeMap<String, Nested>,
    }
    let lock: Lock = serde_json::from_str(text).ok()?;
    if let Some(packages) = lock.packages {
        let named = |(path, package): (String, Versioned)| {
            Some((
                path.rsplit("node_modules/")
                    .next()
                    .filter(|name| !name.is_empty())?
                    .to_owned(),
                package.version?,
            ))
        };
        return Some(packages.into_iter().filter_map(named).collect());
    }
    let (mut packages, mut pending) = (Vec::new(), Vec::from_iter(lock.dependencies));
    while let Some((name, package)) = pending.pop() {
        packages.extend(package.version.map(|version| (name, version)));
        pending.extend(package.dependencies);
    }
    Some(packages)
}

/// `name` and the rest of `name@rest`, where the name may begin with `@` itself.
fn split_at_sign(text: &str) -> Option<(&str, &str)> {
    let sign = text.get(1..)?.find('@')? + 1;
    Some((&text[..sign], &text[sign + 1..]))
}

/// Keys read `name@1.0(peer@2)`, `/name@1.0` or, in the oldest format, `/name/1.0_peer@2`.
fn pnpm(text: &str) -> Option<Packages> {
    let section = text
        .lines()
        .skip_while(|line| line.trim_end() != "packages:")
        .skip(1);
    let keys = section
        .take_while(|line| line.is_empty() || line.starts_with(' '))
        .filter_map(|line| {
            let key = line
                .strip_prefix("  ")
                .filter(|key| !key.starts_with(' '))?
                .trim_end_matches(" {}");
            let key = unquoted(key.strip_suffix(':')?)
                .trim_start_matches('/')
                .split('(')
                .next()?;
            let name_end = key
                .match_indices(['/', '@'])
                .nth(if key.starts_with('@') { 2 } else { 0 })?
                .0;
            Some((
                key[..name_end].to_owned(),
                key[name_end + 1..].split('_').next()?.to_owned(),
            ))
        });
    Some(keys.collect())
}

fn yarn(text: &str) -> Option<Packages> {
    let (mut packages, mut name) = (Vec::new(), None);
    for line in text.lines() {
        if let Some(version) = ["  version ", "  version: "]
            .iter()
            .find_map(|key| line.strip_prefix(key))
        {
            packages.extend(
                name.take()
                    .map(|name: &str| (name.to_owned(), unquoted(version).to_owned())),
            );
        } else if !line.starts_with([' ', '#']) {
            name = split_at_sign(line.trim_start_matches('"')).map(|(name, _)| name);
        }
    }
    Some(packages)
}

/// A version that has only its `go.mod` summed is not built, and counts only for a module that has no other.
fn go(text: &str) -> Option<Packages> {
    let sums = text.lines().filter_map(|line| {
        line.split_whitespace()
            .next()
            .zip(line.split_whitespace().nth(1))
    });
    let built: BTreeSet<_> = sums
        .clone()
        .filter(|(_, version)| !version.ends_with("/go.mod"))
        .map(|sum| sum.0)
        .collect();
    let counted =
        sums.filter(|(module, version)| !version.ends_with("/go.mod") || !built.contains(module));
    Some(
        counted
            .map(|(module, version)| {
                (
                    module.to_owned(),
                    version.trim_end_matches("/go.mod").to_owned(),
                )
            })
            .collect(),
    )
}

fn bundler(text: &str) -> Option<Packages> {
    let gems = text.lines().filter_map(|line| {
        let (name, version) = line
            .strip_prefix("    ")
            .filter(|gem| !gem.starts_with(' '))?
            .split_once(" (")?;
        Some((name.to_owned(), version.trim_end_matches(')').to_owned()))
    });
    Some(gems.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_names_the_package_that_moved() {
        let cases = [
            (
                "Cargo.lock",
                "a",
                "version = 4\n[[package]]\nname = \"a\"\nversion = \"V\"\n[[package]]\nname = \"b\"\nversion = \"3\"\n",
            ),
            (
                "uv.lock",
                "a",
                "[[package]]\r\nname = \"a\"\r\nversion = \"V\"\r\n[package.metadata]\r\nname = \"V\"\r\n",
            ),
            (
                "package-lock.json",
                "@s/a",
                r#"{"packages": {"": {"version": "V", "dependencies": {"b": "^1"}}, "node_modules/b/node_modules/@s/a": {"version": "V"}}}"#,
            ),
            (
                "package-lock.json",
                "a",
                r#"{"dependencies": {"b": {"version": "3", "dependencies": {"a": {"version": "V"}}}}}"#,
            ),
            (
                "pnpm-lock.yaml",
                "@s/a",
                "packages:\n\n  '@s/a@V':\n    resolution: {}\nsnapshots:\n  x@V: {}\n",
            ),
            (
                "pnpm-lock.yaml",
                "a_b",
                "packages:\n  /a_b@V(@t/p@V):\n    dev: true\n",
            ),
            (
                "pnpm-lock.yaml",
                "@s/a",
                "packages:\n  /@s/a/V_react@V:\n    dev: true\n",
            ),
            (
                "yarn.lock",
                "@s/a",
                "# yarn lockfile v1\n\n\"@s/a@^1\", \"@s/a@^2\":\n  version \"V\"\n",
            ),
            (
                "yarn.lock",
                "a",
                "__metadata:\n  version: V\n\n\"a@npm:^1\":\n  version: V\n",
            ),
            (
                "go.sum",
                "x.org/a",
                "x.org/a 0.V/go.mod h1:A=\nx.org/a V h1:B=\nx.org/a V/go.mod h1:C=\n",
            ),
            (
                "Gemfile.lock",
                "a",
                "GEM\n  specs:\n    a (V)\n      b (>= V)\n",
            ),
        ];
        for (file, name, text) in cases {
            let changes = Format::of(file)
                .unwrap()
                .changes(&text.replace('V', "1.0"), &text.replace('V', "2.0"));
            let shown: Vec<_> = changes.unwrap().iter().map(ToString::to_string).collect();
            assert_eq!(shown, [format!("{name} 1.0→2.0")], "{text}");
        }
    }

    #[test]
    fn a_version_that_stays_is_not_named() {
        let changes = Format::of("go.sum")
            .unwrap()
            .changes("a 1 h\na 2 h\nb 1 h\n", "a 1 h\na 3 h\nc 1 h\n")
            .unwrap();
        assert_eq!(
            changes.iter().map(ToString::to_string).collect::<Vec<_>>(),
            ["a 2→3", "+c 1", "-b 1"]
        );
    }
}
