//! Compares a definition that left its file, its type or its name with what it became.

use super::constructors::{CONSTRUCTED_KINDS, EditedType};
use super::model::Redeclared;
use super::versions::ParsedVersions;
use crate::outline::CallReader;
use crate::outline::names::WantedWords;
use crate::patch::Change;
use crate::review::to_do::edited::{EditedFile, FUNCTION_KINDS};
use crate::review::to_do::members::{AddedDefinition, RemovedDefinition};
use crate::source::Workspace;

/// What has to be used in another way, now that `old` of `from` is `new` of `to`.
pub(in crate::review::to_do) fn on_the_way(
    workspace: &Workspace,
    (from, old): (&EditedFile, &RemovedDefinition),
    (to, new): (&EditedFile, &AddedDefinition),
) -> Option<Vec<Redeclared>> {
    let after = &new.definition;
    let is_function = FUNCTION_KINDS.contains(&after.kind);
    let lines = Change {
        before: &from.texts.before,
        after: &to.texts.after,
    }
    .map(|text| Vec::from_iter(text.lines()));
    let declaration = if is_function {
        after.signature.clone()
    } else {
        lines.after.get(after.line - 1..after.end_line)?.join("\n")
    };
    // A declaration that the old text has word for word spares the two parses.
    let is_as_it_was = from
        .texts
        .before
        .contains(&declaration.replace(&after.name, &old.name));
    if is_as_it_was || !(is_function || CONSTRUCTED_KINDS.contains(&after.kind)) {
        return None;
    }
    let outlines = Change {
        before: from.outlines(workspace)?.before,
        after: to.outlines(workspace)?.after,
    };
    let mut olds = outlines.before.definitions().iter();
    let before = olds.find(|each| each.line == old.line && each.name == old.name)?;
    let wanted = WantedWords::of([old.name.clone(), after.name.clone()]);
    let versions = ParsedVersions {
        readers: Change {
            before: CallReader::new(from.language()?, &from.texts.before, &wanted),
            after: CallReader::new(to.language()?, &to.texts.after, &wanted),
        },
        file: to,
        lines: &lines,
        outline: &outlines.after,
        by_name: &Change::default(),
    };
    let both = Change { before, after };
    if is_function {
        let function = versions.of_function(both)?;
        let heads = function.heads.as_ref()?;
        return (heads.before != heads.after).then(|| vec![function]);
    }
    let outlines = outlines.as_ref().map(|outline| &**outline);
    Some(versions.of_edited_type(&EditedType::new(outlines, both)))
}
