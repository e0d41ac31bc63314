//! Finds the removed definitions that no outline lists: fields, variants and short variables.

use std::collections::{BTreeMap, HashSet};

use super::definitions::RemovedDefinition;
use super::edited::EditedFile;
use crate::outline::Outline;
use crate::outline::names::{Names, Reach, ScopeId, WantedWords};
use crate::review::words::words;

/// The line of each member and top-level name, by the name of its type, or `""`, and its own.
type OuterNames = BTreeMap<(String, String), usize>;

/// Those of `file`, whose old outline is `old`. A type that is gone stands for its members.
pub(super) fn removed(file: &EditedFile, old: &Outline) -> Vec<RemovedDefinition> {
    let old_lines: Vec<&str> = file.texts.before.split('\n').collect();
    let mut removed_words: HashSet<&str> = HashSet::new();
    for hunk in &file.hunks {
        removed_words.extend(
            old_lines[hunk.old.clone()]
                .iter()
                .flat_map(|line| words(line)),
        );
    }
    if removed_words.is_empty() {
        return Vec::new();
    }
    let wanted = WantedWords::of(removed_words.iter().map(|word| (*word).to_owned()));
    let read = |text: &str| Names::of(file.language()?, text, &wanted);
    let (Some(before), Some(after)) = (read(&file.texts.before), read(&file.texts.after)) else {
        return Vec::new();
    };
    let remaining = outer_names(&after);
    let holders: HashSet<&str> = after
        .scope_ids()
        .map(|id| after[id].name.as_str())
        .collect();
    let listed: HashSet<&str> = old
        .definitions()
        .iter()
        .map(|each| each.name.as_str())
        .collect();
    let mut removed = Vec::new();
    for (key, line) in outer_names(&before) {
        let (holder, name) = &key;
        let has_holder = holder.is_empty() || holders.contains(holder.as_str());
        let is_gone = removed_words.contains(name.as_str()) && !remaining.contains_key(&key);
        if is_gone && has_holder && !listed.contains(name.as_str()) {
            removed.push(RemovedDefinition {
                symbol: if holder.is_empty() {
                    name.clone()
                } else {
                    format!("{holder}.{name}")
                },
                name: name.clone(),
                line,
                renamed_to: None,
            });
        }
    }
    removed
}

fn outer_names(names: &Names) -> OuterNames {
    let mut found = OuterNames::new();
    for binding in names.binding_ids().map(|id| &names[id]) {
        let holder = &names[binding.scope].name;
        let key = if binding.scope == ScopeId::FILE {
            (String::new(), binding.name.clone())
        } else if binding.reach == Reach::Member && !holder.is_empty() {
            (holder.clone(), binding.name.clone())
        } else {
            continue;
        };
        if !binding.is_alias() {
            found.entry(key).or_insert(binding.line);
        }
    }
    found
}
