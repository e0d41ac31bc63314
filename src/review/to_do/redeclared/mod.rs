//! Finds what has to be called in another way after a change: functions, and types that are constructed.
//!
//! `functions` compares heads, `constructors` what a type's own declaration takes, `required` what it asks of subtypes,
//! and `values` the types of its fields. `successors` has them compare a definition that was moved or renamed.

mod constructors;
mod functions;
mod model;
mod required;
mod successors;
mod values;
mod versions;

use constructors::edited_types;
use functions::pair_up;
pub(super) use model::{Redeclared, RedeclaredKind};
use required::perhaps_required;
pub(super) use successors::on_the_way;
use versions::ParsedVersions;

use super::edited::{ByName, EditedFile};
use crate::outline::names::WantedWords;
use crate::outline::{CallReader, Outline};
use crate::patch::Change;

/// Those of one file, in the order of their lines. `former_fields` are the lines of the methods that were fields.
pub(super) fn find(
    file: &EditedFile,
    outlines: Change<&Outline>,
    by_name: &Change<ByName>,
    former_fields: &[usize],
) -> Vec<Redeclared> {
    let lines = file.texts.as_ref().map(|text| Vec::from_iter(text.lines()));
    let mut functions = Vec::new();
    for (symbol, news) in &by_name.after {
        if let Some(olds) = by_name.before.get(symbol) {
            functions.extend(pair_up(file, &lines, olds, news));
        }
    }
    let types = edited_types(file, outlines, by_name);
    let members = perhaps_required(file, outlines.after, by_name);
    let mut getters = Vec::from_iter(outlines.after.definitions());
    getters.retain(|each| {
        former_fields.contains(&each.line)
            && each.is_callable()
            && !by_name
                .before
                .contains_key(&outlines.after.qualified_name(each))
    });
    if functions.is_empty() && types.is_empty() && members.is_empty() && getters.is_empty() {
        return Vec::new();
    }

    let pairs = functions
        .iter()
        .chain(types.iter().map(|each| &each.definitions));
    let wanted = WantedWords::of(pairs.map(|both| both.after.name.clone()));
    let versions = ParsedVersions {
        readers: file
            .texts
            .as_ref()
            .map(|text| CallReader::new(file.language()?, text, &wanted)),
        file,
        lines: &lines,
        outline: outlines.after,
        by_name,
    };
    let mut found = Vec::new();
    for both in functions {
        match versions.of_overload_heads(both) {
            Some(heads) => found.extend(heads),
            None => found.extend(versions.of_function(both)),
        }
    }
    for each in &types {
        found.extend(versions.of_edited_type(each));
    }
    for method in getters {
        found.extend(versions.of_former_field(method));
    }
    for member in members {
        found.extend(versions.of_required(member));
    }
    found.sort_by(|one, other| {
        (one.line, &one.signatures.before).cmp(&(other.line, &other.signatures.before))
    });
    found
}
