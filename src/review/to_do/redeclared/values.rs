//! Finds the fields that have another type, and the names that stand for another type of function.

use super::model::{Redeclared, RedeclaredKind};
use super::versions::{ParsedVersions, head};
use crate::outline::{Definition, FunctionHead};
use crate::patch::Change;

impl ParsedVersions<'_> {
    pub(super) fn of_fields(&self, holder: Change<&Definition>) -> Vec<Redeclared> {
        let (Some(old_reader), Some(new_reader)) = (&self.readers.before, &self.readers.after)
        else {
            return Vec::new();
        };
        let olds = old_reader.typed_fields(&holder.before.name, holder.before.line);
        let mut found = Vec::new();
        for new in new_reader.typed_fields(&holder.after.name, holder.after.line) {
            let symbol = format!("{}.{}", self.outline.qualified_name(holder.after), new.name);
            let Some(old) = olds.iter().find(|old| old.name == new.name) else {
                continue;
            };
            // An outline has a field that holds a function's body among the methods.
            let mut listed = self.by_name.after.get(&symbol).into_iter().flatten();
            if old.r#type == new.r#type || listed.any(|each| each.is_callable()) {
                continue;
            }
            let fields = Change {
                before: old,
                after: &new,
            };
            let as_functions = old_reader
                .function(old.name, old.line)
                .zip(new_reader.function(new.name, new.line));
            let heads = match as_functions {
                Some((before, after)) => Change { before, after },
                None => fields.map(|field| FunctionHead {
                    is_property: true,
                    result: field.r#type.clone(),
                    ..FunctionHead::default()
                }),
            };
            found.push(Redeclared {
                symbol,
                name: new.name.to_owned(),
                line: new.line,
                kind: RedeclaredKind::Value,
                called_as: vec![new.name.to_owned()],
                signatures: fields.map(|field| format!("{}: {}", field.name, field.r#type)),
                heads: Some(heads),
                ..Redeclared::default()
            });
        }
        found
    }

    /// A method whose name was that of a field, which is read with no call.
    pub(super) fn of_former_field(&self, method: &Definition) -> Option<Redeclared> {
        let after = head(&self.readers.after, method)?;
        let before = FunctionHead {
            is_property: true,
            ..after.clone()
        };
        Some(self.function(method, method.name.clone(), Some(Change { before, after })))
    }

    /// Such as `type Hook = (row: Row) => void`. Its values are called by other names than its own.
    pub(super) fn of_function_type(&self, both: Change<&Definition>) -> Option<Redeclared> {
        if both.after.kind != "type" {
            return None;
        }
        let heads = Change {
            before: head(&self.readers.before, both.before)?,
            after: head(&self.readers.after, both.after)?,
        };
        (heads.before != heads.after).then(|| Redeclared {
            symbol: self.outline.qualified_name(both.after),
            name: both.after.name.clone(),
            line: both.after.line,
            kind: RedeclaredKind::Value,
            signatures: both.map(|each| each.signature.clone()),
            heads: Some(heads),
            ..Redeclared::default()
        })
    }
}
