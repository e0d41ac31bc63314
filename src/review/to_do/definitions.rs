//! Sorts the definitions of an edited file by what became of them: removed, hidden, given another signature, or edited.

use std::collections::{HashMap, HashSet};

use super::edited::{ByName, EditedFile, FUNCTION_KINDS, owner_in};
use super::members::{self, AddedDefinition, LostImport, NarrowedDefinition, RemovedDefinition};
use super::redeclared::{self, Redeclared, RedeclaredKind};
use crate::outline::{Definition, Outline};
use crate::patch::Change;
use crate::source::Workspace;

/// These only group other definitions, or are run by a framework. No code names them.
const UNNAMED_KINDS: [&str; 6] = ["impl", "namespace", "extension", "test", "export", "rule"];

#[derive(Default)]
pub(super) struct DefinitionChanges {
    pub removed: Vec<RemovedDefinition>,
    pub lost_imports: Vec<LostImport>,
    pub narrowed: Vec<NarrowedDefinition>,
    pub redeclared: Vec<Redeclared>,
    /// The qualified name and the line of each definition that holds a change, those that existed before first.
    pub edited: Vec<(String, usize)>,
    pub added: Vec<AddedDefinition>,
}

pub(super) fn changes(workspace: &Workspace, file: &EditedFile) -> DefinitionChanges {
    let Some(outlines) = file.outlines(workspace) else {
        return DefinitionChanges::default();
    };
    let outlines = outlines.as_ref().map(|outline| &**outline);
    let by_name = outlines.map(by_qualified_name);
    let is_moved = file.paths.before != file.paths.after;
    let mut added = Vec::new();
    for (symbol, definitions) in &by_name.after {
        if is_moved || !by_name.before.contains_key(symbol) {
            added.extend(definitions.iter().map(|definition| AddedDefinition {
                symbol: symbol.clone(),
                definition: (*definition).clone(),
            }));
        }
    }
    added.sort_by_key(|each: &AddedDefinition| each.definition.line);
    let mut removed = removed(file, outlines.before, &by_name, &added);
    let unlisted = members::changes(file, outlines, &by_name);
    removed.extend(unlisted.removed);
    let mut redeclared = redeclared::find(file, outlines, &by_name, &unlisted.former_fields);
    // What implements a renamed member is reported for the old name.
    let new_names: HashSet<&str> = removed
        .iter()
        .filter_map(|each| each.renamed_to.as_deref())
        .collect();
    redeclared.retain(|each| !matches!(&each.kind, RedeclaredKind::Required { member, .. } if new_names.contains(member.as_str())));
    DefinitionChanges {
        removed,
        lost_imports: unlisted.lost_imports,
        narrowed: unlisted.narrowed,
        redeclared,
        edited: edited(file, outlines.after, &by_name.before),
        added,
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
    by_name: &Change<ByName>,
    added: &[AddedDefinition],
) -> Vec<RemovedDefinition> {
    let is_moved = file.paths.before != file.paths.after;
    let mut gone_names: HashSet<String> = HashSet::new();
    let mut removed: Vec<RemovedDefinition> = Vec::new();
    let mut indices: HashMap<String, usize> = HashMap::new();
    for definition in old
        .definitions()
        .iter()
        .filter(|each| is_named_by_code(each))
    {
        // The qualified name of a test's own helper has the test's title, which no code spells.
        let is_of_test = definition
            .parent
            .is_some_and(|parent| old.definitions()[parent].kind == "test");
        let symbol = old.qualified_name(definition);
        if is_of_test
            || (by_name.after.contains_key(&symbol) && !is_moved)
            || !gone_names.insert(symbol.clone())
        {
            continue;
        }
        let owner = owner_in(&symbol, &definition.name);
        // A class whose last constructor is gone has an implicit one, with which its calls are compared.
        let is_named_as_class =
            definition.kind == "constructor" && owner.ends_with(&definition.name);
        let holder = indices.get(owner).copied();
        if is_named_as_class || (holder.is_none() && gone_names.contains(owner)) {
            continue;
        }
        let mut gone = RemovedDefinition {
            symbol: symbol.clone(),
            name: definition.name.clone(),
            line: definition.line,
            is_overloaded: definition.is_callable() && by_name.before[&symbol].len() > 1,
            renamed_to: None,
            members: Vec::new(),
        };
        match holder {
            Some(index) => removed[index].members.push(gone),
            None => {
                gone.renamed_to = successor(file, definition, owner, added);
                if !definition.is_callable() {
                    indices.insert(symbol.clone(), removed.len());
                }
                removed.push(gone);
            }
        }
    }
    removed
}

/// The name of the new definition that stands where `old` stood, and is declared alike apart from its name.
fn successor(
    file: &EditedFile,
    old: &Definition,
    owner: &str,
    added: &[AddedDefinition],
) -> Option<String> {
    let index = file.hunks.partition_point(|hunk| hunk.old.end < old.line);
    let hunk = file.hunks.get(index)?;
    let first = added.partition_point(|new| new.definition.line <= hunk.new.start);
    let mut in_hunk = added[first..]
        .iter()
        .take_while(|new| new.definition.line <= hunk.new.end);
    let is_only_its_line = hunk.old.len() == 1 && hunk.new.len() == 1;
    let new = in_hunk.find(
        |AddedDefinition {
             symbol,
             definition: new,
         }| {
            let is_alike = old.signature.replace(&old.name, &new.name) == new.signature;
            new.kind == old.kind
                && new.name != old.name
                && owner_in(symbol, &new.name) == owner
                && (is_alike || is_only_its_line)
        },
    )?;
    Some(new.definition.name.clone())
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
