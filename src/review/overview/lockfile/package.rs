//! One entry of a lock file, whatever its format.

use std::collections::BTreeSet;

use serde_json::Value;

/// The keys under which the formats say where a package comes from.
const SOURCE_KEYS: [&str; 17] = [
    "source",
    "registry",
    "index",
    "url",
    "resolved",
    "resolution",
    "tarball",
    "git",
    "repo",
    "remote",
    "commit",
    "revision",
    "ref",
    "reference",
    "resolved_reference",
    "directory",
    "path",
];
const CHECKSUM_KEYS: [&str; 6] = [
    "checksum",
    "hash",
    "hashes",
    "integrity",
    "sha256",
    "shasum",
];
/// The tables of a package that describe other packages, or no code at all.
const OTHER_TABLES: [&str; 9] = [
    "dependencies",
    "dev-dependencies",
    "optional-dependencies",
    "optionalDependencies",
    "peerDependencies",
    "metadata",
    "funding",
    "support",
    "bin",
];

#[derive(Default)]
pub(super) struct LockedPackage {
    pub name: String,
    pub version: String,
    /// Which of the version's files the entry is for, where a format has an entry for each.
    pub part: &'static str,
    /// Whether it only pins a checksum of a version that is not built, or only says who uses another entry.
    pub is_unused: bool,
    /// The folder that it is installed in, or the project that asks for it, where a format says so.
    pub place: Option<String>,
    pub sources: BTreeSet<String>,
    pub checksums: BTreeSet<String>,
}

impl LockedPackage {
    pub fn new(name: &str, version: &str) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            ..Self::default()
        }
    }

    /// The package that a table of JSON or TOML describes. One that has no version, as a git checkout may, gets `*`.
    pub fn of_table(name: &str, table: &Value) -> Self {
        let version = table["version"].as_str().unwrap_or("*");
        let mut package = Self::new(name, version.trim_start_matches("=="));
        let mut pending = vec![("", table)];
        while let Some((key, value)) = pending.pop() {
            match value {
                Value::String(text) => package.note(key, text),
                Value::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
                Value::Object(fields) if !OTHER_TABLES.contains(&key) => {
                    pending.extend(fields.iter().map(|(key, value)| (key.as_str(), value)));
                }
                _ => {}
            }
        }
        package
    }

    /// All of its addresses that a new version should leave as it is. That is more than their [`origin`]: the scheme,
    /// the package that a tarball of npm is of, and the branch of a git source.
    pub fn lasting_addresses(&self) -> impl Iterator<Item = (String, &str)> {
        self.sources.iter().filter_map(|source| {
            let (scheme, _) = source.split_once("://")?;
            let address = source.split('#').next()?;
            let mut lasting = format!("{scheme} {}", origin(source)?);
            if address.contains("/-/") && address.ends_with(".tgz") {
                lasting = address.replace(&self.version, "");
            } else if let Some((_, query)) = address.split_once('?')
                && scheme.contains("git")
            {
                let (key, value) = query.split_once('=').unwrap_or((query, ""));
                lasting += key;
                if key != "tag" && !value.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                    lasting += &value.replace(&self.version, "");
                }
            }
            Some((lasting, source.as_str()))
        })
    }

    /// Keeps `value` if its key is that of a source or a checksum.
    pub fn note(&mut self, key: &str, value: &str) {
        if SOURCE_KEYS.contains(&key) {
            self.sources.insert(value.to_owned());
        } else if CHECKSUM_KEYS.contains(&key) {
            self.checksums.insert(value.to_owned());
        }
    }
}

/// The part of a source's address that a new version does not change: the repository for git, or else the host.
pub(super) fn origin(source: &str) -> Option<&str> {
    let (scheme, address) = source.split_once("://")?;
    let address = address.split(['#', '?']).next()?;
    let host = address.split('/').next()?;
    let is_git = scheme.contains("git") || address.ends_with(".git");
    if is_git && !scheme.starts_with("registry") {
        return Some(address);
    }
    // The archive of a commit on GitHub.
    for archive in ["/tar.gz/", "/zipball/"] {
        if let Some((repository, _)) = address.split_once(archive) {
            return Some(repository);
        }
    }
    Some(host)
}
