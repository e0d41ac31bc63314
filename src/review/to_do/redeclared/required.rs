//! Finds the members that an interface or an abstract class newly requires of its subtypes.

use super::model::{Redeclared, RedeclaredKind};
use super::versions::ParsedVersions;
use crate::outline::{CallReader, Definition, Language, Outline};
use crate::patch::Change;
use crate::review::to_do::edited::{ByName, EditedFile};

/// The new or edited methods of the interfaces and abstract classes that were there before.
pub(super) fn perhaps_required<'a>(
    file: &EditedFile,
    outline: &'a Outline,
    by_name: &Change<ByName>,
) -> Vec<&'a Definition> {
    let has_abstract_methods = file.texts.after.contains("abstractmethod");
    let mut members = Vec::new();
    for member in outline
        .definitions()
        .iter()
        .filter(|each| each.is_callable())
    {
        let Some(owner) = member.parent.map(|index| &outline.definitions()[index]) else {
            continue;
        };
        let may_be_abstract = matches!(owner.kind, "trait" | "interface")
            || member.signature.contains("abstract ")
            || has_abstract_methods;
        if may_be_abstract
            && !file.hunks_in(member.start_line..=member.line).is_empty()
            && by_name.before.contains_key(&outline.qualified_name(owner))
        {
            members.push(member);
        }
    }
    members
}

impl ParsedVersions<'_> {
    pub(super) fn of_required(&self, member: &Definition) -> Option<Redeclared> {
        let symbol = self.outline.qualified_name(member);
        let is_abstract = |reader: &Option<CallReader>, each: &Definition| {
            reader
                .as_ref()
                .is_some_and(|reader| reader.is_abstract(&each.name, each.line))
        };
        let mut olds = self.by_name.before.get(&symbol).into_iter().flatten();
        if !is_abstract(&self.readers.after, member)
            || olds.any(|old| is_abstract(&self.readers.before, old))
        {
            return None;
        }
        let owner = &self.outline.definitions()[member.parent?];
        let mut siblings = Vec::new();
        if self.file.language().is_some_and(Language::has_type_hints) {
            for other in self.outline.definitions() {
                let was_there = || {
                    self.by_name
                        .before
                        .contains_key(&self.outline.qualified_name(other))
                };
                if other.parent == member.parent
                    && was_there()
                    && is_abstract(&self.readers.after, other)
                {
                    siblings.push(other.name.clone());
                }
            }
        }
        Some(required(
            owner,
            symbol,
            &member.name,
            member.signature.clone(),
            siblings,
        ))
    }

    /// What an interface or a trait newly asks of its types, other than methods.
    pub(super) fn of_required_fields(&self, both: Change<&Definition>) -> Vec<Redeclared> {
        let (Some(old_reader), Some(new_reader)) = (&self.readers.before, &self.readers.after)
        else {
            return Vec::new();
        };
        let olds = old_reader.required_fields(&both.before.name, both.before.line);
        let mut found = Vec::new();
        for (name, line) in new_reader.required_fields(&both.after.name, both.after.line) {
            let symbol = format!("{}.{name}", self.outline.qualified_name(both.after));
            let mut listed = self.by_name.after.get(&symbol).into_iter().flatten();
            if olds.iter().all(|(old, _)| *old != name) && !listed.any(|each| each.is_callable()) {
                found.push(required(
                    both.after,
                    symbol,
                    name,
                    self.lines.after[line - 1].trim().to_owned(),
                    Vec::new(),
                ));
            }
        }
        found
    }
}

fn required(
    owner: &Definition,
    symbol: String,
    member: &str,
    signature: String,
    siblings: Vec<String>,
) -> Redeclared {
    Redeclared {
        symbol,
        name: owner.name.clone(),
        line: owner.line,
        kind: RedeclaredKind::Required {
            member: member.to_owned(),
            siblings,
        },
        called_as: vec![owner.name.clone(), member.to_owned()],
        signatures: Change {
            before: String::new(),
            after: signature,
        },
        ..Redeclared::default()
    }
}
