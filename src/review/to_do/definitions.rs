//! Sorts the definitions of an edited file by what became of them: removed, given another signature, or edited.

use std::collections::{HashMap, HashSet};

use super::edited::EditedFile;
use crate::outline::{CallReader, Definition, FunctionHead, Outline};
use crate::patch::Change;

const FUNCTION_KINDS: [&str; 3] = ["function", "method", "constructor"];
/// These only group other definitions, or are run by a framework. No code names them.
const UNNAMED_KINDS: [&str; 5] = ["impl", "namespace", "extension", "test", "export"];

/// A definition that its file no longer has, or that left with the file's old path.
pub(super) struct RemovedDefinition {
    pub symbol: String,
    pub name: String,
    /// Its line in the old version.
    pub line: usize,
    /// The name of the definition that took its place.
    pub renamed_to: Option<String>,
}

/// A function whose declaration changed.
pub(super) struct Redeclared {
    pub symbol: String,
    pub name: String,
    /// Its line in the new version.
    pub line: usize,
    /// The names by which it is called: its own, and for a constructor that of its class.
    pub called_as: Vec<String>,
    pub signatures: Change<String>,
    /// `None` where they cannot be read.
    pub heads: Option<Change<FunctionHead>>,
    /// The other functions of that name in the new version.
    pub overloads: Vec<FunctionHead>,
}

#[derive(Default)]
pub(super) struct DefinitionChanges {
    pub removed: Vec<RemovedDefinition>,
    pub redeclared: Vec<Redeclared>,
    /// The qualified name and the line of each definition that holds a change, those that existed before first.
    pub edited: Vec<(String, usize)>,
    /// The definitions that are new in the file.
    pub added: Vec<Definition>,
}

type ByName<'a> = HashMap<String, Vec<&'a Definition>>;

pub(super) fn changes(file: &EditedFile, outlines: Change<&Outline>) -> DefinitionChanges {
    let by_name = outlines.map(by_qualified_name);
    let is_moved = file.paths.before != file.paths.after;
    let mut added = Vec::new();
    for (symbol, definitions) in &by_name.after {
        if is_moved || !by_name.before.contains_key(symbol) {
            added.extend(definitions);
        }
    }
    added.sort_by_key(|definition: &&Definition| definition.line);
    DefinitionChanges {
        removed: removed(file, outlines.before, &by_name.after, &added),
        redeclared: redeclared(file, outlines.after, &by_name),
        edited: edited(file, outlines.after, &by_name.before),
        added: added.into_iter().cloned().collect(),
    }
}

fn by_qualified_name(outline: &Outline) -> ByName<'_> {
    let mut by_name = ByName::new();
    for each in outline
        .definitions()
        .iter()
        .filter(|each| is_named_by_code(each))
    {
        by_name
            .entry(outline.qualified_name(each))
            .or_default()
            .push(each);
    }
    by_name
}

fn is_named_by_code(definition: &Definition) -> bool {
    let is_letter = |each: char| each.is_alphanumeric() || "_$#?!".contains(each);
    !UNNAMED_KINDS.contains(&definition.kind) && definition.name.chars().all(is_letter)
}

/// A type that is gone stands for its members.
fn removed(
    file: &EditedFile,
    old: &Outline,
    remaining: &ByName,
    added: &[&Definition],
) -> Vec<RemovedDefinition> {
    let is_moved = file.paths.before != file.paths.after;
    let mut gone_names: HashSet<String> = HashSet::new();
    let mut removed = Vec::new();
    for definition in old
        .definitions()
        .iter()
        .filter(|each| is_named_by_code(each))
    {
        let symbol = old.qualified_name(definition);
        if (remaining.contains_key(&symbol) && !is_moved) || !gone_names.insert(symbol.clone()) {
            continue;
        }
        let owner = symbol.strip_suffix(&definition.name).unwrap_or_default();
        if gone_names.contains(owner.trim_end_matches(['.', ':'])) {
            continue;
        }
        removed.push(RemovedDefinition {
            symbol,
            name: definition.name.clone(),
            line: definition.line,
            renamed_to: successor(file, definition, added),
        });
    }
    removed
}

/// The name of the new definition that stands where `old` stood, and is declared alike apart from its name.
fn successor(file: &EditedFile, old: &Definition, added: &[&Definition]) -> Option<String> {
    let index = file.hunks.partition_point(|hunk| hunk.old.end < old.line);
    let hunk = file.hunks.get(index)?;
    let first = added.partition_point(|new| new.line <= hunk.new.start);
    let mut in_hunk = added[first..]
        .iter()
        .take_while(|new| new.line <= hunk.new.end);
    let is_only_its_line = hunk.old.len() == 1 && hunk.new.len() == 1;
    let new = in_hunk.find(|new| {
        let is_alike = old.signature.replace(&old.name, &new.name) == new.signature;
        new.kind == old.kind && new.name != old.name && (is_alike || is_only_its_line)
    })?;
    Some(new.name.clone())
}

fn redeclared(file: &EditedFile, outline: &Outline, by_name: &Change<ByName>) -> Vec<Redeclared> {
    let mut pairs = Vec::new();
    for (symbol, news) in &by_name.after {
        let Some(olds) = by_name.before.get(symbol) else {
            continue;
        };
        for both in pair_up(file, olds, news) {
            pairs.push((symbol, both));
        }
    }
    pairs.sort_by_key(|(_, both)| (both.after.line, both.before.line));
    if pairs.is_empty() {
        return Vec::new();
    }
    let readers = file
        .texts
        .as_ref()
        .map(|text| CallReader::new(file.language()?, text));
    let head = |reader: &Option<CallReader>, function: &Definition| {
        reader.as_ref()?.function(&function.name, function.line)
    };
    let mut found = Vec::new();
    for (symbol, Change { before, after }) in pairs {
        let heads = head(&readers.before, before).zip(head(&readers.after, after));
        let heads = heads.map(|(before, after)| Change { before, after });
        let are_heads_alike = heads
            .as_ref()
            .is_none_or(|heads| heads.before == heads.after);
        if are_heads_alike && !differ(&before.signature, &after.signature) {
            continue;
        }
        let mut called_as = vec![after.name.clone()];
        let is_constructor = after.kind == "constructor"
            || ["__init__", "constructor"].contains(&after.name.as_str());
        if is_constructor && let Some(class) = after.parent {
            called_as.push(outline.definitions()[class].name.clone());
            called_as.extend(["super", "this"].map(str::to_owned));
        }
        let others = by_name.after[symbol]
            .iter()
            .filter(|other| other.line != after.line);
        found.push(Redeclared {
            symbol: symbol.clone(),
            name: after.name.clone(),
            line: after.line,
            called_as,
            signatures: Change { before, after }.map(|each| each.signature.clone()),
            heads,
            overloads: others
                .filter_map(|other| head(&readers.after, other))
                .collect(),
        });
    }
    found
}

/// A function that left `from` and came to `to` as `new`, if it takes other parameters there.
pub(super) fn redeclared_on_the_way(
    old: &RemovedDefinition,
    from: &EditedFile,
    new: &Definition,
    to: &EditedFile,
) -> Option<Redeclared> {
    // A declaration that the old text has word for word spares the two parses.
    if !FUNCTION_KINDS.contains(&new.kind) || from.texts.before.contains(&new.signature) {
        return None;
    }
    let head = |file: &EditedFile, text: &str, line| {
        CallReader::new(file.language()?, text)?.function(&new.name, line)
    };
    let heads = Change {
        before: head(from, &from.texts.before, old.line)?,
        after: head(to, &to.texts.after, new.line)?,
    };
    if heads.before == heads.after {
        return None;
    }
    let old_line = from.texts.before.lines().nth(old.line - 1)?;
    Some(Redeclared {
        symbol: old.symbol.clone(),
        name: new.name.clone(),
        line: new.line,
        called_as: vec![new.name.clone()],
        signatures: Change {
            before: old_line.trim().trim_end_matches([' ', '{', ':']).to_owned(),
            after: new.signature.clone(),
        },
        heads: Some(heads),
        overloads: Vec::new(),
    })
}

/// Pairs the functions of one name whose declarations may have changed. Of overloads, those that only one version has
/// are paired in their order, and one that was dropped is compared with the first that is left.
fn pair_up<'a>(
    file: &EditedFile,
    olds: &[&'a Definition],
    news: &[&'a Definition],
) -> Vec<Change<&'a Definition>> {
    let is_function = |each: &&Definition| FUNCTION_KINDS.contains(&each.kind);
    if !olds.iter().chain(news).all(is_function) {
        return Vec::new();
    }
    if let (&[before], &[after]) = (olds, news) {
        // An outline cuts a long signature short, so only the parameters themselves can show a change at its end.
        let may_differ = before.signature != after.signature
            || (after.signature.contains('…')
                && !file.hunks_in(after.line..=after.end_line).is_empty());
        return if may_differ {
            vec![Change { before, after }]
        } else {
            Vec::new()
        };
    }
    let is_among = |each: &Definition, others: &[&Definition]| {
        others
            .iter()
            .any(|other| !differ(&other.signature, &each.signature))
    };
    let mut unmatched = news.iter().filter(|new| !is_among(new, olds));
    let mut pairs = Vec::new();
    for &before in olds.iter().filter(|old| !is_among(old, news)) {
        let after = *unmatched.next().unwrap_or(&news[0]);
        pairs.push(Change { before, after });
    }
    pairs
}

/// Whether two signatures differ in more than layout, quotes, and Rust's `mut` before a parameter's name.
fn differ(old: &str, new: &str) -> bool {
    let bare = |text: &str| {
        text.replace("(mut ", "(")
            .replace(", mut ", ",")
            .replace("( mut ", "(")
            .replace(char::is_whitespace, "")
            .replace(",)", ")")
            .replace('\'', "\"")
    };
    bare(old) != bare(new)
}

/// A function stands for the functions inside it, which no test can call.
fn edited(file: &EditedFile, outline: &Outline, old_names: &ByName) -> Vec<(String, usize)> {
    let mut seen = HashSet::new();
    let mut edited = Vec::new();
    for hunk in &file.hunks {
        // A removal lies between two lines, and concerns only what holds both.
        let is_removal = hunk.new.is_empty();
        for line in hunk.new.start + 1..=hunk.new.end + usize::from(is_removal) {
            let mut holder = outline.enclosing(line);
            holder.take_if(|each| is_removal && each.start_line == line);
            let Some(mut definition) = holder else {
                continue;
            };
            while let Some(parent) = definition.parent.map(|index| &outline.definitions()[index])
                && FUNCTION_KINDS.contains(&parent.kind)
            {
                definition = parent;
            }
            if is_named_by_code(definition) && seen.insert(definition.line) {
                edited.push((outline.qualified_name(definition), definition.line));
            }
        }
    }
    edited.sort_by_key(|(symbol, _)| !old_names.contains_key(symbol));
    edited
}
