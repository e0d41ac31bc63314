//! Finds what has to be called in another way after a change: functions, and types that are constructed.

use std::collections::BTreeSet;

use super::edited::{ByName, EditedFile, FUNCTION_KINDS};
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::names::{UseKind, WantedWords};
use crate::outline::{
    CallReader, DeclaredParameter, Definition, FunctionHead, ImplicitConstructor, Outline, Passing,
};
use crate::patch::Change;
use crate::read::references::{Subject, Usage};

const MAX_SIGNATURE_CHARS: usize = 200;
const CONSTRUCTED_KINDS: [&str; 6] = ["class", "struct", "record", "enum", "interface", "type"];

#[derive(PartialEq)]
pub(super) enum RedeclaredKind {
    Function,
    /// A type whose implicit constructor changed.
    Type,
    /// An interface that has a new required field. Its literals are found by a field that it required all along, which
    /// is the one that `name` and `line` give.
    Shape,
    /// A member that subtypes now have to define. `name` and `line` give its type.
    Required {
        member: String,
    },
}

/// Something whose uses have to follow its new declaration.
pub(super) struct Redeclared {
    pub symbol: String,
    pub name: String,
    /// Its line in the new version.
    pub line: usize,
    pub kind: RedeclaredKind,
    /// The names by which it is called: its own, and for a constructor that of its class.
    pub called_as: Vec<String>,
    pub signatures: Change<String>,
    /// `None` where they cannot be read.
    pub heads: Option<Change<FunctionHead>>,
    /// The other functions of that name in the new version.
    pub overloads: Vec<FunctionHead>,
}

impl Redeclared {
    pub fn is_constructor(&self) -> bool {
        self.kind != RedeclaredKind::Function || self.called_as.len() > 1
    }

    /// Whether the language calls it with no mention of its name, as Python does `__call__`, and old calls may not fit.
    pub fn has_implicit_callers(&self) -> bool {
        let counts = self
            .heads
            .as_ref()
            .map(|heads| heads.as_ref().map(|head| head.parameters.len()));
        let is_special =
            self.name.starts_with("__") && self.name.ends_with("__") && !self.is_constructor();
        is_special && counts.is_some_and(|counts| counts.before != counts.after)
    }

    /// Whether a use is worth a look at its file.
    pub fn is_concerned_with(&self, usage: &Usage) -> bool {
        match self.kind {
            RedeclaredKind::Required { .. } => usage.relation.is_some(),
            _ => usage.kind != UseKind::Import,
        }
    }

    /// What to trace for it, in the file at `path`.
    pub fn subject(&self, path: &RelPath) -> Subject {
        let symbol = match &self.kind {
            RedeclaredKind::Function | RedeclaredKind::Type => self.symbol.clone(),
            RedeclaredKind::Shape => format!("{}.{}", self.symbol, self.name),
            RedeclaredKind::Required { member } => {
                let owner = self.symbol.strip_suffix(member).unwrap_or_default();
                owner.trim_end_matches(['.', ':']).to_owned()
            }
        };
        // A call that fits no overload is a use of them all, so they are traced as one.
        let has_overloads = self.kind == RedeclaredKind::Function && !self.overloads.is_empty();
        Subject {
            line: (!has_overloads).then_some(self.line),
            ..Subject::new(path.clone(), symbol)
        }
    }
}

/// Those of one file, in the order of their lines.
pub(super) fn find(
    file: &EditedFile,
    outlines: Change<&Outline>,
    by_name: &Change<ByName>,
) -> Vec<Redeclared> {
    let lines = file.texts.as_ref().map(|text| Vec::from_iter(text.lines()));
    let mut functions = Vec::new();
    for (symbol, news) in &by_name.after {
        if let Some(olds) = by_name.before.get(symbol) {
            functions.extend(pair_up(file, &lines, olds, news));
        }
    }
    let mut types = Vec::new();
    for symbol in edited_types(file, outlines) {
        if let Some(&[before]) = by_name.before.get(&symbol).map(Vec::as_slice)
            && let Some(&[after]) = by_name.after.get(&symbol).map(Vec::as_slice)
        {
            let constructors = Change {
                before: constructors_of(outlines.before, before),
                after: constructors_of(outlines.after, after),
            };
            if constructors.before.is_empty()
                || constructors.after.is_empty()
                || after.kind == "record"
            {
                types.push((Change { before, after }, constructors));
            }
        }
    }
    let members = perhaps_required(file, outlines.after, by_name);
    if functions.is_empty() && types.is_empty() && members.is_empty() {
        return Vec::new();
    }

    let pairs = functions.iter().chain(types.iter().map(|(both, _)| both));
    let wanted = WantedWords::of(pairs.map(|both| both.after.name.clone()));
    let versions = ParsedVersions {
        readers: file
            .texts
            .as_ref()
            .map(|text| CallReader::new(file.language()?, text, &wanted)),
        outline: outlines.after,
        by_name,
    };
    let mut found = Vec::new();
    for both in functions {
        found.extend(versions.of_function(both));
    }
    for (both, constructors) in types {
        found.extend(versions.of_type(both, &constructors));
        found.extend(versions.of_shape(both));
    }
    for member in members {
        found.extend(versions.of_required(member));
    }
    found.sort_by(|one, other| {
        (one.line, &one.signatures.before).cmp(&(other.line, &other.signatures.before))
    });
    found
}

/// The qualified names of the types in which the change edits a field or a constructor.
fn edited_types(file: &EditedFile, outlines: Change<&Outline>) -> BTreeSet<String> {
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
            let is_part = is_constructor(holder) || matches!(holder.kind, "constant" | "variable");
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

/// The new or edited methods of the interfaces and abstract classes that were there before.
fn perhaps_required<'a>(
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

fn is_constructor(definition: &Definition) -> bool {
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

/// Both versions of a file, with the definitions of the new one.
struct ParsedVersions<'a> {
    readers: Change<Option<CallReader<'a>>>,
    outline: &'a Outline,
    by_name: &'a Change<ByName<'a>>,
}

impl ParsedVersions<'_> {
    fn of_function(&self, Change { before, after }: Change<&Definition>) -> Option<Redeclared> {
        let heads = head(&self.readers.before, before).zip(head(&self.readers.after, after));
        let heads = heads.map(|(before, after)| Change { before, after });
        let are_heads_alike = heads
            .as_ref()
            .is_none_or(|heads| heads.before == heads.after);
        if are_heads_alike && !differ(&before.signature, &after.signature) {
            return None;
        }
        let mut function = self.function(after, before.signature.clone(), heads);
        // Where an overload was dropped, the one that it is compared with takes its own calls as before.
        let mut olds = self
            .by_name
            .before
            .get(&function.symbol)
            .into_iter()
            .flatten();
        if olds.any(|old| old.line != before.line && old.signature == after.signature) {
            function.overloads.extend(head(&self.readers.after, after));
        }
        Some(function)
    }

    fn function(
        &self,
        new: &Definition,
        old_signature: String,
        heads: Option<Change<FunctionHead>>,
    ) -> Redeclared {
        let symbol = self.outline.qualified_name(new);
        let mut called_as = vec![new.name.clone()];
        if is_constructor(new)
            && let Some(class) = new.parent
        {
            called_as.push(self.outline.definitions()[class].name.clone());
            called_as.extend(["super", "this"].map(str::to_owned));
        }
        let mut overloads = Vec::new();
        for other in self.by_name.after.get(&symbol).into_iter().flatten() {
            if other.line != new.line {
                overloads.extend(head(&self.readers.after, other));
            }
        }
        Redeclared {
            symbol,
            name: new.name.clone(),
            line: new.line,
            kind: RedeclaredKind::Function,
            called_as,
            signatures: Change {
                before: old_signature,
                after: new.signature.clone(),
            },
            heads,
            overloads,
        }
    }

    /// A type whose fields changed, or that got its first constructor or lost its last.
    fn of_type(
        &self,
        both: Change<&Definition>,
        constructors: &Change<Vec<&Definition>>,
    ) -> Vec<Redeclared> {
        let mut olds = implicit_constructors(&self.readers.before, both.before);
        let news = implicit_constructors(&self.readers.after, both.after);
        // A record keeps its implicit constructor beside any others.
        let is_record = both.after.kind == "record";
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
                    .find(|old| old.name == new.name)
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
                overloads: constructors
                    .after
                    .iter()
                    .filter_map(|other| head(&self.readers.after, other))
                    .collect(),
            });
        }
        found
    }

    fn of_shape(&self, both: Change<&Definition>) -> Option<Redeclared> {
        let olds = self
            .readers
            .before
            .as_ref()?
            .required_fields(&both.before.name, both.before.line);
        let news = self
            .readers
            .after
            .as_ref()?
            .required_fields(&both.after.name, both.after.line);
        let is_old = |name: &str| olds.iter().any(|(old, _)| *old == name);
        let &(kept, line) = news.iter().find(|(name, _)| is_old(name))?;
        if news.iter().all(|(name, _)| is_old(name)) {
            return None;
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
        Some(Redeclared {
            symbol: self.outline.qualified_name(both.after),
            name: kept.to_owned(),
            line,
            kind: RedeclaredKind::Shape,
            called_as: vec![kept.to_owned()],
            signatures: heads.as_ref().map(|head| spelt(&both.after.name, head)),
            heads: Some(heads),
            overloads: Vec::new(),
        })
    }

    fn of_required(&self, member: &Definition) -> Option<Redeclared> {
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
        Some(Redeclared {
            symbol,
            name: owner.name.clone(),
            line: owner.line,
            kind: RedeclaredKind::Required {
                member: member.name.clone(),
            },
            called_as: vec![owner.name.clone(), member.name.clone()],
            signatures: Change {
                before: String::new(),
                after: member.signature.clone(),
            },
            heads: None,
            overloads: Vec::new(),
        })
    }
}

fn parameter(name: &str, passing: Passing) -> DeclaredParameter {
    DeclaredParameter {
        name: name.to_owned(),
        passing,
        ..DeclaredParameter::default()
    }
}

fn head(reader: &Option<CallReader>, function: &Definition) -> Option<FunctionHead> {
    reader.as_ref()?.function(&function.name, function.line)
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

/// A function that left `old_line` of `from` and came to `to` as `new`, if it takes other parameters there.
pub(super) fn on_the_way(
    symbol: &str,
    old_line: usize,
    from: &EditedFile,
    new: &Definition,
    to: &EditedFile,
) -> Option<Redeclared> {
    // A declaration that the old text has word for word spares the two parses.
    if !FUNCTION_KINDS.contains(&new.kind) || from.texts.before.contains(&new.signature) {
        return None;
    }
    let wanted = WantedWords::of([new.name.clone()]);
    let head = |file: &EditedFile, text: &str, line| {
        CallReader::new(file.language()?, text, &wanted)?.function(&new.name, line)
    };
    let heads = Change {
        before: head(from, &from.texts.before, old_line)?,
        after: head(to, &to.texts.after, new.line)?,
    };
    if heads.before == heads.after {
        return None;
    }
    let old_head = from.texts.before.lines().nth(old_line - 1)?;
    Some(Redeclared {
        symbol: symbol.to_owned(),
        name: new.name.clone(),
        line: new.line,
        kind: RedeclaredKind::Function,
        called_as: vec![new.name.clone()],
        signatures: Change {
            before: old_head.trim().trim_end_matches([' ', '{', ':']).to_owned(),
            after: new.signature.clone(),
        },
        heads: Some(heads),
        overloads: Vec::new(),
    })
}

/// Pairs the functions of one name whose declarations may have changed. Of overloads, those that only one version has
/// are paired in their order, and one that was dropped is compared with the one that is nearest in its number of parameters.
fn pair_up<'a>(
    file: &EditedFile,
    lines: &Change<Vec<&str>>,
    olds: &[&'a Definition],
    news: &[&'a Definition],
) -> Vec<Change<&'a Definition>> {
    let is_function = |each: &&Definition| FUNCTION_KINDS.contains(&each.kind);
    if !olds.iter().chain(news).all(is_function) {
        return Vec::new();
    }
    // A method that becomes a property may get a setter of the same name.
    if (olds.len() == 1 || news.len() == 1)
        && !differ(&olds[0].signature, &news[0].signature)
        && decorators(&lines.before, olds[0]) != decorators(&lines.after, news[0])
    {
        return vec![Change {
            before: olds[0],
            after: news[0],
        }];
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
        let distance = |new: &&&Definition| {
            new.signature
                .matches(',')
                .count()
                .abs_diff(before.signature.matches(',').count())
        };
        let nearest = news.iter().min_by_key(distance).unwrap_or(&news[0]);
        let after = *unmatched.next().unwrap_or(nearest);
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

/// The lines above a function's name that begin with `@`.
fn decorators<'a>(lines: &[&'a str], function: &Definition) -> Vec<&'a str> {
    let above = lines
        .get(function.start_line - 1..function.line - 1)
        .unwrap_or_default();
    above
        .iter()
        .map(|line| line.trim())
        .filter(|line| line.starts_with('@'))
        .collect()
}
