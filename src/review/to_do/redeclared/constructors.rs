//! Finds the types that have to be constructed in another way, since their fields or their constructors changed.

use std::collections::BTreeSet;

use super::model::{Redeclared, RedeclaredKind};
use super::versions::{ParsedVersions, head};
use crate::base::wording::clip;
use crate::outline::{
    CallReader, DeclaredParameter, Definition, FunctionHead, ImplicitConstructor, Outline, Passing,
};
use crate::patch::Change;
use crate::review::to_do::edited::{ByName, EditedFile};

const MAX_SIGNATURE_CHARS: usize = 200;
/// The literals of a type that requires no field are looked for by so many of its optional ones.
const MAX_KEYS: usize = 12;
pub(super) const CONSTRUCTED_KINDS: [&str; 7] = [
    "class",
    "struct",
    "record",
    "enum",
    "interface",
    "trait",
    "type",
];

pub(super) struct EditedType<'a> {
    pub definitions: Change<&'a Definition>,
    /// Those that are written out.
    pub constructors: Change<Vec<&'a Definition>>,
}

impl<'a> EditedType<'a> {
    pub fn new(outlines: Change<&'a Outline>, definitions: Change<&'a Definition>) -> Self {
        Self {
            definitions,
            constructors: Change {
                before: constructors_of(outlines.before, definitions.before),
                after: constructors_of(outlines.after, definitions.after),
            },
        }
    }
}

/// The types in which the change edits a field or a constructor.
pub(super) fn edited_types<'a>(
    file: &EditedFile,
    outlines: Change<&'a Outline>,
    by_name: &Change<ByName<'a>>,
) -> Vec<EditedType<'a>> {
    let mut types = Vec::new();
    for symbol in edited_names(file, outlines) {
        if let Some(&[before]) = by_name.before.get(&symbol).map(Vec::as_slice)
            && let Some(&[after]) = by_name.after.get(&symbol).map(Vec::as_slice)
        {
            types.push(EditedType::new(outlines, Change { before, after }));
        }
    }
    types
}

/// Their qualified names.
fn edited_names(file: &EditedFile, outlines: Change<&Outline>) -> BTreeSet<String> {
    let mut symbols = BTreeSet::new();
    let changed = file.changed_lines();
    for (outline, lines) in [
        (outlines.before, changed.before),
        (outlines.after, changed.after),
    ] {
        for (number, _) in lines {
            let Some(mut holder) = outline.enclosing(number) else {
                continue;
            };
            let owner = holder
                .parent
                .map(|parent| outline.definitions()[parent].kind);
            let is_part = (owner == Some("trait") && !holder.is_callable())
                || owner == Some("interface")
                || is_constructor(holder)
                || matches!(holder.kind, "constant" | "variable");
            if is_part && let Some(parent) = holder.parent {
                holder = &outline.definitions()[parent];
            }
            if CONSTRUCTED_KINDS.contains(&holder.kind) {
                symbols.insert(outline.qualified_name(holder));
            }
        }
    }
    symbols
}

pub(super) fn is_constructor(definition: &Definition) -> bool {
    definition.kind == "constructor"
        || ["__init__", "constructor"].contains(&definition.name.as_str())
}

fn constructors_of<'a>(outline: &'a Outline, class: &Definition) -> Vec<&'a Definition> {
    let all = outline.definitions();
    let first = all.partition_point(|each| each.start_line < class.start_line);
    let inside = all[first..]
        .iter()
        .take_while(|each| each.start_line <= class.end_line);
    let is_own = |member: &Definition| member.parent.is_some_and(|parent| all[parent] == *class);
    inside
        .filter(|member| is_constructor(member) && is_own(member))
        .collect()
}

impl ParsedVersions<'_> {
    pub(super) fn of_edited_type(&self, edited: &EditedType) -> Vec<Redeclared> {
        let both = edited.definitions;
        let mut found = self.of_type(both, &edited.constructors);
        found.extend(self.of_shape(both));
        found.extend(self.of_required_fields(both));
        found.extend(self.of_fields(both));
        found.extend(self.of_function_type(both));
        found
    }

    /// A type whose fields changed, or that got its first constructor or lost its last.
    fn of_type(
        &self,
        both: Change<&Definition>,
        constructors: &Change<Vec<&Definition>>,
    ) -> Vec<Redeclared> {
        // A record keeps its implicit constructor beside any others.
        let is_record = both.after.kind == "record";
        if !is_record && !constructors.before.is_empty() && !constructors.after.is_empty() {
            return Vec::new();
        }
        let mut olds = implicit_constructors(&self.readers.before, both.before);
        let news = implicit_constructors(&self.readers.after, both.after);
        if !is_record && let Some(first) = constructors.after.first() {
            let Some(after) = head(&self.readers.after, first) else {
                return Vec::new();
            };
            let before = olds.pop().map_or_else(takes_anything, |old| old.head);
            let heads = Change {
                before: FunctionHead {
                    has_receiver: after.has_receiver,
                    result: after.result.clone(),
                    ..before
                },
                after,
            };
            return vec![self.function(
                first,
                spelt(&both.before.name, &heads.before),
                Some(heads),
            )];
        }
        let mut found = Vec::new();
        for new in news {
            let old_head = match constructors.before.first() {
                Some(written) if !is_record => {
                    head(&self.readers.before, written).map(|written| FunctionHead {
                        parameters: written.parameters,
                        ..FunctionHead::default()
                    })
                }
                _ => olds
                    .iter()
                    .find(|old| old.name == new.name || both.after.kind != "enum")
                    .map(|old| old.head.clone()),
            };
            let Some(before) = old_head.filter(|old| *old != new.head) else {
                continue;
            };
            let mut symbol = self.outline.qualified_name(both.after);
            if both.after.kind == "enum" {
                symbol = format!("{symbol}::{}", new.name);
            }
            let heads = Change {
                before,
                after: new.head,
            };
            found.push(Redeclared {
                symbol,
                line: new.line,
                kind: RedeclaredKind::Type,
                called_as: vec![new.name.clone()],
                signatures: heads.as_ref().map(|head| spelt(&new.name, head)),
                name: new.name,
                heads: Some(heads),
                may_be_wrapped: self.file.uses_lombok(),
                overloads: constructors
                    .after
                    .iter()
                    .filter_map(|other| head(&self.readers.after, other))
                    .collect(),
                ..Redeclared::default()
            });
        }
        found
    }

    /// One for each field by which the literals of the type are found: one that it required all along, or else its first
    /// optional ones.
    fn of_shape(&self, both: Change<&Definition>) -> Vec<Redeclared> {
        let (Some(old_reader), Some(new_reader)) = (&self.readers.before, &self.readers.after)
        else {
            return Vec::new();
        };
        let olds = old_reader.required_fields(&both.before.name, both.before.line);
        let news = new_reader.required_fields(&both.after.name, both.after.line);
        let is_old = |name: &str| olds.iter().any(|(old, _)| *old == name);
        if news.iter().all(|(name, _)| is_old(name)) {
            return Vec::new();
        }
        let mut keys = Vec::from_iter(news.iter().copied().find(|(name, _)| is_old(name)));
        if keys.is_empty()
            && self
                .file
                .language()
                .is_some_and(|language| language.naming().is_dynamic)
        {
            let fields = new_reader.typed_fields(&both.after.name, both.after.line);
            let optional = fields
                .iter()
                .filter(|field| news.iter().all(|(name, _)| *name != field.name));
            keys.extend(
                optional
                    .take(MAX_KEYS)
                    .map(|field| (field.name, field.line)),
            );
        }
        let heads = Change {
            before: &olds,
            after: &news,
        }
        .map(|fields| {
            let mut head = FunctionHead::default();
            for (name, _) in fields {
                head.parameters.push(parameter(name, Passing::NameOnly));
            }
            head.parameters.push(parameter("…", Passing::NamedRest));
            head
        });
        let by_key = |(key, line): (&str, usize)| Redeclared {
            symbol: self.outline.qualified_name(both.after),
            name: key.to_owned(),
            line,
            kind: RedeclaredKind::Shape,
            called_as: vec![key.to_owned()],
            signatures: heads.as_ref().map(|head| spelt(&both.after.name, head)),
            heads: Some(heads.clone()),
            ..Redeclared::default()
        };
        keys.into_iter().map(by_key).collect()
    }
}

fn parameter(name: &str, passing: Passing) -> DeclaredParameter {
    DeclaredParameter {
        name: name.to_owned(),
        passing,
        ..DeclaredParameter::default()
    }
}

fn implicit_constructors(
    reader: &Option<CallReader>,
    class: &Definition,
) -> Vec<ImplicitConstructor> {
    match reader {
        Some(reader) => reader.implicit_constructors(&class.name, class.line),
        None => Vec::new(),
    }
}

/// Stands in for an inherited constructor, whose parameters are not known.
fn takes_anything() -> FunctionHead {
    FunctionHead {
        parameters: vec![
            parameter("…", Passing::Rest),
            parameter("…", Passing::NamedRest),
        ],
        ..FunctionHead::default()
    }
}

/// A signature for a constructor that has none in the text, such as `Point(x: int, y: int)`.
fn spelt(name: &str, head: &FunctionHead) -> String {
    let mut parameters = Vec::new();
    for parameter in &head.parameters {
        let mut words = vec![parameter.name.as_str(), &parameter.r#type];
        words.retain(|word| !word.is_empty());
        if !words.is_empty() {
            parameters.push(words.join(": "));
        }
    }
    clip(
        &format!("{name}({})", parameters.join(", ")),
        MAX_SIGNATURE_CHARS,
    )
    .into_owned()
}
