//! Warnings about code that merges or reorders without a conflict, and may still not work.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, some_of};
use crate::change::merging::Replay;
use crate::git::{Swap, TreeEntry};
use crate::outline::{Language, Outline};
use crate::patch::Change;
use crate::source::{Root, decode};

/// Parsing is slow beside the write itself, so each check reads only this much text.
const MAX_CHECKED_BYTES: u64 = 4 << 20;
/// Kinds of definition that a file may well have twice under one name.
const REOPENED: [&str; 5] = ["impl", "namespace", "module", "extension", "prototype"];

/// One version of a source file.
struct Code {
    language: Language,
    text: String,
}

/// Reads source files until it has read its share.
struct CodeReader<'a, 'r> {
    replay: &'a mut Replay<'r>,
    root: &'a Root,
    bytes: u64,
}

impl CodeReader<'_, '_> {
    fn read(&mut self, path: &RelPath, entry: Option<&TreeEntry>) -> Result<Option<Code>> {
        let Some(entry) = entry.filter(|entry| entry.mode.is_regular()) else {
            return Ok(None);
        };
        let language = Language::detect(path.as_bytes(), b"").filter(|language| language.is_code());
        let Some(language) = language else {
            return Ok(None);
        };
        // A warning quotes names from the file.
        if self.bytes > MAX_CHECKED_BYTES || self.root.hides_content(path) {
            return Ok(None);
        }
        let objects = &mut self.replay.sandbox.builder.objects;
        self.bytes += objects.size(&entry.oid)?;
        if self.bytes > MAX_CHECKED_BYTES {
            return Ok(None);
        }
        let text = decode(&objects.read(&entry.oid)?).map(|text| text.to_string());
        Ok(text.map(|text| Code { language, text }))
    }
}

impl Code {
    /// How often it defines each qualified name, such as `Pool.acquire`.
    fn counts(&self) -> HashMap<String, usize> {
        let mut counts = HashMap::new();
        if let Ok(outline) = Outline::of(self.language, &self.text) {
            for definition in outline.definitions() {
                if !REOPENED.contains(&definition.kind) {
                    *counts
                        .entry(outline.qualified_name(definition))
                        .or_default() += 1;
                }
            }
        }
        counts
    }

    /// The bare names of its definitions. A member with a one-word name, such as `get`, is left out: a use of that word
    /// is more likely one of some other type's.
    fn defined_names(&self) -> HashSet<String> {
        let Ok(outline) = Outline::of(self.language, &self.text) else {
            return HashSet::new();
        };
        let has_several_words =
            |name: &str| name.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        let telling = outline.definitions().iter().filter(|definition| {
            let is_member = definition.parent.is_some() || definition.owner.is_some();
            !REOPENED.contains(&definition.kind)
                && (!is_member || has_several_words(&definition.name))
        });
        telling.map(|definition| definition.name.clone()).collect()
    }

    /// The identifiers in its code, outside comments and strings.
    fn words(&self) -> HashSet<String> {
        self.language
            .words_in_code(&self.text)
            .map(str::to_owned)
            .collect()
    }
}

/// A file that the first `merges` of the replay merged by lines, with its version on each side.
struct MergedFile {
    current: TreeEntry,
    incoming: TreeEntry,
    result: TreeEntry,
}

/// A warning for each merged file that defines a name twice, where neither side did. That happens when both sides add
/// one function, in two places.
pub(in crate::change::history) fn defined_twice(
    replay: &mut Replay,
    root: &Root,
    merges: usize,
) -> Result<Vec<Message>> {
    let files = merged_files(replay, merges)?;
    let mut reader = CodeReader {
        replay,
        root,
        bytes: 0,
    };
    let mut warnings = Vec::new();
    for (path, file) in files {
        let Some(result) = reader.read(&path, Some(&file.result))? else {
            continue;
        };
        let mut twice: BTreeMap<_, _> = result
            .counts()
            .into_iter()
            .filter(|(_, count)| *count > 1)
            .collect();
        for side in [&file.current, &file.incoming] {
            if twice.is_empty() {
                break;
            }
            match reader.read(&path, Some(side))? {
                Some(side) => {
                    let counts = side.counts();
                    twice.retain(|name, _| counts.get(name).is_none_or(|count| *count == 1));
                }
                None => twice.clear(),
            }
        }
        if !twice.is_empty() {
            let names = some_of(twice.keys());
            warnings.push(message!(
                "As merged, {} defines {} twice, which neither side did.",
                path,
                names
            ));
        }
    }
    Ok(warnings)
}

fn merged_files(replay: &Replay, merges: usize) -> Result<BTreeMap<RelPath, MergedFile>> {
    let mut pairs = Vec::new();
    for merge in &replay.merges[..merges] {
        pairs.push(Change {
            before: &merge.trees.base,
            after: &merge.trees.incoming,
        });
        pairs.push(Change {
            before: &merge.trees.current,
            after: &merge.result,
        });
    }
    let mut files = BTreeMap::<RelPath, MergedFile>::new();
    for both in replay.writer.swaps_between(&pairs)?.chunks(2) {
        let brought: HashMap<_, _> = both[0]
            .iter()
            .map(|swap| (&swap.path, &swap.after))
            .collect();
        for swap in &both[1] {
            let (Some(current), Some(result), Some(Some(incoming))) =
                (&swap.before, &swap.after, brought.get(&swap.path))
            else {
                continue;
            };
            if result == incoming {
                continue;
            }
            // Over a series of commits, the current side is the file before the first of them.
            let current = files
                .get(&swap.path)
                .map_or(current, |earlier| &earlier.current);
            let file = MergedFile {
                current: current.clone(),
                incoming: incoming.clone(),
                result: result.clone(),
            };
            files.insert(swap.path.clone(), file);
        }
    }
    Ok(files)
}

/// A warning for each commit that begins to use a name which only a later one defines. `changes` has what each of the
/// commits changes, and `subjects` what it is called.
pub(in crate::change::history) fn used_too_early(
    replay: &mut Replay,
    root: &Root,
    subjects: &[&str],
    changes: &[Vec<Swap>],
) -> Result<Vec<Message>> {
    let mut reader = CodeReader {
        replay,
        root,
        bytes: 0,
    };
    // The names that any file had before some commit changed it, or that an earlier commit defined.
    let mut known = HashSet::new();
    // For each other name, the first commit that used it.
    let mut first_use: HashMap<String, usize> = HashMap::new();
    let mut too_early = BTreeMap::<(usize, usize), BTreeSet<String>>::new();
    for (index, swaps) in changes.iter().enumerate() {
        let mut defined = HashSet::new();
        for swap in swaps {
            let Some(after) = reader.read(&swap.path, swap.after.as_ref())? else {
                continue;
            };
            let mut names = after.defined_names();
            if let Some(before) = reader.read(&swap.path, swap.before.as_ref())? {
                names = &names - &before.defined_names();
                known.extend(
                    before
                        .words()
                        .into_iter()
                        .filter(|word| !first_use.contains_key(word)),
                );
            }
            defined.extend(names);
            for word in after.words() {
                if !known.contains(&word) {
                    first_use.entry(word).or_insert(index);
                }
            }
        }
        for name in defined {
            if let Some(user) = first_use.remove(&name).filter(|user| *user < index) {
                too_early
                    .entry((user, index))
                    .or_default()
                    .insert(name.clone());
            }
            known.insert(name);
        }
    }
    let quoted = |index: usize| format!("{:?}", clip(subjects[index], 60));
    let warnings = too_early.into_iter().map(|((user, definer), names)| {
        message!(
            "{} uses {}, which only the later {} defines.",
            quoted(user),
            some_of(names.iter()),
            quoted(definer)
        )
    });
    Ok(warnings.collect())
}
