//! Compares the packages of two versions of a lock file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::package::{LockedPackage, origin};
use crate::base::wording::clip_middle;
use crate::patch::Change;

const MAX_SOURCE_CHARS: usize = 100;

/// What changed of one package. Several versions of it are joined by `/`.
#[derive(Clone, Default, Serialize)]
pub(crate) struct PackageChange {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<String>,
    /// Where it came from and where it comes from now, if a new version does not explain the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_source: Option<String>,
    /// Whether the same version has another checksum, or a new version has none where the old had one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    checksum_changed: bool,
}

impl PackageChange {
    fn has_new_source(&self) -> bool {
        self.old_source.is_some() || self.new_source.is_some()
    }

    /// Notes a new version's address that is like no old one's, and the loss of its checksum.
    fn compare_addresses(&mut self, entries: &Change<Vec<&LockedPackage>>) {
        let old: BTreeMap<String, &str> = entries
            .before
            .iter()
            .flat_map(|entry| entry.lasting_addresses())
            .collect();
        let mut new = entries
            .after
            .iter()
            .flat_map(|entry| entry.lasting_addresses());
        if let Some(old_source) = old.values().next()
            && let Some((_, new_source)) = new.find(|(lasting, _)| !old.contains_key(lasting))
        {
            self.compare_sources(
                &BTreeSet::from([*old_source]),
                &BTreeSet::from([new_source]),
            );
        }
        let has_checksum = entries
            .as_ref()
            .map(|entries| entries.iter().any(|entry| !entry.checksums.is_empty()));
        self.checksum_changed = has_checksum.before && !has_checksum.after;
    }

    /// Notes the first source that only `old` has, and the first that only `new` has.
    fn compare_sources(&mut self, old: &BTreeSet<&str>, new: &BTreeSet<&str>) {
        let shown = |source: &&str| clip_middle(source, MAX_SOURCE_CHARS).into_owned();
        self.old_source = old.difference(new).next().map(shown);
        self.new_source = new.difference(old).next().map(shown);
    }
}

impl fmt::Display for PackageChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match (&self.old, &self.new) {
            (Some(old), Some(new)) if old == new => write!(f, "{name} {new}")?,
            (Some(old), Some(new)) => write!(f, "{name} {old}→{new}")?,
            (Some(old), None) => write!(f, "-{name} {old}")?,
            (None, new) => write!(f, "+{name} {}", new.as_deref().unwrap_or_default())?,
        }
        let mut remarks = Vec::new();
        match (&self.old_source, &self.new_source) {
            (Some(old), Some(new)) => remarks.push(format!("source {old} → {new}")),
            (Some(old), None) => remarks.push(format!("no longer from {old}")),
            (None, Some(new)) => remarks.push(format!("from {new}")),
            (None, None) => {}
        }
        if self.checksum_changed {
            remarks.push("checksum changed".to_owned());
        }
        if remarks.is_empty() {
            return Ok(());
        }
        write!(f, " ({})", remarks.join(", "))
    }
}

/// Other sources and checksums come first, since they are what a review must not miss. Then come changed versions, and
/// then the packages that came or went.
pub(super) fn between(old: &[LockedPackage], new: &[LockedPackage]) -> Vec<PackageChange> {
    let mut by_name: BTreeMap<&str, Change<Vec<&LockedPackage>>> = BTreeMap::new();
    for package in old {
        by_name
            .entry(&package.name)
            .or_default()
            .before
            .push(package);
    }
    for package in new {
        by_name
            .entry(&package.name)
            .or_default()
            .after
            .push(package);
    }
    let known_origins = origins(old.iter());
    let mut changes = Vec::new();
    for (name, entries) in by_name {
        changes.extend(same_versions(name, &entries));
        let Some(mut change) = other_versions(name, &entries) else {
            changes.extend(other_version_in_place(name, &entries));
            continue;
        };
        let new_origins = origins(entries.after.iter().copied());
        if !entries.before.is_empty() && change.new.is_some() {
            change.compare_sources(&origins(entries.before.iter().copied()), &new_origins);
            if !change.has_new_source() {
                change.compare_addresses(&entries);
            }
        } else if !old.is_empty() {
            change.compare_sources(&known_origins, &new_origins);
            change.old_source = None;
        }
        changes.push(change);
    }
    changes.sort_by_key(|change| {
        let is_plain = !change.has_new_source() && !change.checksum_changed;
        (is_plain, change.new.is_none(), change.old.is_none())
    });
    changes
}

/// The versions of one package that went and came.
fn other_versions(name: &str, entries: &Change<Vec<&LockedPackage>>) -> Option<PackageChange> {
    let versions = entries.as_ref().map(|entries| {
        let used = entries.iter().filter(|entry| !entry.is_unused);
        used.map(|entry| entry.version.as_str())
            .collect::<BTreeSet<_>>()
    });
    if versions.before == versions.after {
        return None;
    }
    let only_in = |these: &BTreeSet<&str>, those: &BTreeSet<&str>| {
        let own: Vec<&str> = these.difference(those).copied().collect();
        (!own.is_empty()).then(|| own.join("/"))
    };
    Some(PackageChange {
        name: name.to_owned(),
        old: only_in(&versions.before, &versions.after),
        new: only_in(&versions.after, &versions.before),
        ..PackageChange::default()
    })
}

/// The first place that now has another of the package's versions, all of which the file had before.
fn other_version_in_place(
    name: &str,
    entries: &Change<Vec<&LockedPackage>>,
) -> Option<PackageChange> {
    let mut old_versions = BTreeMap::new();
    for entry in &entries.before {
        old_versions.extend(entry.place.as_ref().map(|place| (place, &entry.version)));
    }
    entries.after.iter().find_map(|entry| {
        let old = *old_versions.get(entry.place.as_ref()?)?;
        (*old != entry.version).then(|| PackageChange {
            name: name.to_owned(),
            old: Some(old.clone()),
            new: Some(entry.version.clone()),
            ..PackageChange::default()
        })
    })
}

/// The versions of one package that stayed, but with another source or checksum.
fn same_versions(name: &str, entries: &Change<Vec<&LockedPackage>>) -> Vec<PackageChange> {
    let mut by_version: BTreeMap<(&str, &str), Change<Vec<&LockedPackage>>> = BTreeMap::new();
    for entry in &entries.before {
        by_version
            .entry((&entry.version, entry.part))
            .or_default()
            .before
            .push(entry);
    }
    for entry in &entries.after {
        by_version
            .entry((&entry.version, entry.part))
            .or_default()
            .after
            .push(entry);
    }
    let mut changes = Vec::new();
    for ((version, _), entries) in by_version {
        if entries.before.is_empty() || entries.after.is_empty() {
            continue;
        }
        let checksums = entries.as_ref().map(|entries| {
            entries
                .iter()
                .flat_map(|entry| &entry.checksums)
                .collect::<BTreeSet<_>>()
        });
        let mut change = PackageChange {
            name: name.to_owned(),
            old: Some(version.to_owned()),
            new: Some(version.to_owned()),
            checksum_changed: checksums.before != checksums.after,
            ..PackageChange::default()
        };
        // Another host says it in fewer words than two whole addresses do.
        let hosts = entries
            .as_ref()
            .map(|entries| origins(entries.iter().copied()));
        change.compare_sources(&hosts.before, &hosts.after);
        if !change.has_new_source() {
            let whole = entries
                .as_ref()
                .map(|entries| sources(entries.iter().copied()));
            change.compare_sources(&whole.before, &whole.after);
        }
        if change.has_new_source() || change.checksum_changed {
            changes.push(change);
        }
    }
    changes
}

fn sources<'a>(entries: impl Iterator<Item = &'a LockedPackage>) -> BTreeSet<&'a str> {
    entries
        .flat_map(|entry| &entry.sources)
        .map(String::as_str)
        .collect()
}

fn origins<'a>(entries: impl Iterator<Item = &'a LockedPackage>) -> BTreeSet<&'a str> {
    sources(entries).into_iter().filter_map(origin).collect()
}
