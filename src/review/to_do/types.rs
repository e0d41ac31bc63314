//! Compares types by their spelling. Pure.

use std::collections::{BTreeSet, HashSet};

use crate::outline::{CallArgument, EvidentType};
use crate::review::words::is_letter;

/// A parameter of one of these types takes whatever it took before.
const ANY_TYPES: [&str; 5] = ["any", "unknown", "object", "interface{}", "mixed"];
/// Words of a type that do not change what it takes.
const IDLE_WORDS: [&str; 5] = ["final", "readonly", "const", "dyn", "_"];
/// The same in a hint that the language does not check, where they only spell a union or leave a type open.
const IDLE_HINT_WORDS: [&str; 4] = ["optional", "union", "none", "any"];
const INTEGER_TYPES: [&str; 21] = [
    "int", "integer", "long", "short", "number", "uint", "int32", "int64", "uint32", "uint64",
    "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "size_t",
];

/// The standard types, each with those that take its values too.
const WIDER_TYPES: [(&str, &[&str]); 16] = [
    ("&String", &["&str"]),
    ("&PathBuf", &["&Path"]),
    ("&Vec", &["&["]),
    ("&mutVec", &["&mut[", "&["]),
    ("String", &["CharSequence"]),
    ("int", &["float"]),
    ("ArrayList", &["List", "Collection", "Iterable"]),
    (
        "LinkedList",
        &["List", "Deque", "Queue", "Collection", "Iterable"],
    ),
    (
        "List",
        &["Sequence", "Collection", "Iterable", "IEnumerable"],
    ),
    ("list", &["Sequence", "Collection", "Iterable"]),
    ("HashSet", &["Set", "Collection", "Iterable"]),
    ("Set", &["Collection", "Iterable", "ReadonlySet"]),
    ("HashMap", &["Map"]),
    ("dict", &["Mapping", "MutableMapping"]),
    ("Array", &["ReadonlyArray", "Iterable"]),
    ("*File", &["Reader", "Writer"]),
];

/// How types are compared.
pub(super) struct TypeRules<'a> {
    /// Whether they are mere hints, as in Python, which are often spelt anew with the same meaning.
    pub are_hints: bool,
    /// The types that the change removed or renamed. Code that still names one is reported for that.
    pub removed: &'a HashSet<String>,
}

/// Whether a parameter takes an argument, from the worst answer to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Acceptance {
    No,
    Perhaps,
    Yes,
}

impl TypeRules<'_> {
    /// Whether a value of the type `given` evidently is one of the type `wanted`. A type that is not written is no
    /// obstacle.
    pub fn takes(&self, given: &str, wanted: &str) -> bool {
        if given.is_empty() || wanted.is_empty() || given == wanted {
            return true;
        }
        if let (Some(given), Some(wanted)) = (object_fields(given), object_fields(wanted)) {
            let is_kept = |field: &ObjectField| wanted.iter().any(|each| each.name == field.name);
            return given.iter().all(is_kept) && self.has_fields(&given, &wanted);
        }
        let mut given = parts(given);
        let mut wanted = parts(wanted);
        let is_any = |member: &[&str]| ANY_TYPES.contains(&member.concat().to_lowercase().as_str());
        if wanted.split(|part| *part == "|").any(is_any) {
            return true;
        }
        if self.are_hints && matches!(wanted[..], [only] if is_type_variable(only)) {
            return true;
        }
        if self.are_hints {
            return self
                .hinted_names(&given)
                .is_subset(&self.hinted_names(&wanted));
        }
        if given.len() > 1 && wanted.len() > 1 {
            given.retain(|part| !is_type_variable(part));
            wanted.retain(|part| !is_type_variable(part));
        }
        let is_same = |given: &[&str], wanted: &[&str]| {
            let is_alike = |(old, new): (&&str, &&str)| {
                old == new || self.removed.contains(*old) || self.removed.contains(*new)
            };
            let (shorter, longer) = if given.len() < wanted.len() {
                (given, wanted)
            } else {
                (wanted, given)
            };
            // Further type arguments spell out what were their defaults, as in `Server<A>` and `Server<A, Tokio>`.
            if let [start @ .., ">"] = shorter
                && longer.len() > shorter.len()
                && longer.last() == Some(&">")
                && longer[start.len()].starts_with(is_letter)
            {
                return start.iter().zip(longer).all(is_alike);
            }
            given.len() == wanted.len() && given.iter().zip(wanted).all(is_alike)
        };
        let mut members = given.split(|part| *part == "|");
        members.all(|given| {
            wanted
                .split(|part| *part == "|")
                .any(|wanted| is_same(given, wanted))
        })
    }

    /// The same for a result, which may have more fields than its caller looks at.
    pub fn gives(&self, result: &str, expected: &str) -> bool {
        match (object_fields(result), object_fields(expected)) {
            (Some(given), Some(wanted)) => self.has_fields(&given, &wanted),
            _ => self.takes(result, expected),
        }
    }

    fn has_fields(&self, given: &[ObjectField], wanted: &[ObjectField]) -> bool {
        wanted.iter().all(
            |field| match given.iter().find(|each| each.name == field.name) {
                Some(own) => {
                    (field.is_optional || !own.is_optional) && self.takes(own.r#type, field.r#type)
                }
                None => field.is_optional,
            },
        )
    }

    fn hinted_names(&self, parts: &[&str]) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for part in parts {
            let name = part.to_lowercase();
            let is_idle = self.removed.contains(*part)
                || is_type_variable(part)
                || IDLE_HINT_WORDS.contains(&name.as_str());
            if part.starts_with(is_letter) && !is_idle {
                names.insert(name);
            }
        }
        names
    }

    /// Whether an argument that was of the type `old` is also of the type `new`.
    pub fn still_takes(&self, argument: &CallArgument, old: &str, new: &str) -> Acceptance {
        if self.takes(old, new) {
            return Acceptance::Yes;
        }
        // A union that lost a member.
        let is_narrowed = self.takes(new, old);
        match &argument.r#type {
            EvidentType::Written(own) if self.takes(own, new) => Acceptance::Yes,
            EvidentType::Integer if plain_type(new) == EvidentType::Integer => Acceptance::Yes,
            _ if is_generic(new) || may_be_wider(old, new) => Acceptance::Perhaps,
            EvidentType::Unknown if is_narrowed => Acceptance::Perhaps,
            EvidentType::Written(_) | EvidentType::Unknown => Acceptance::No,
            literal
                if is_narrowed && parts(new).iter().any(|part| plain_type(part) == *literal) =>
            {
                Acceptance::Yes
            }
            _ => Acceptance::No,
        }
    }

    /// Whether an argument is of the type `wanted`, by its own type alone.
    pub fn accepts(&self, argument: &CallArgument, wanted: &str) -> Acceptance {
        let given = match &argument.r#type {
            EvidentType::Written(own) if self.takes(own, wanted) => return Acceptance::Yes,
            EvidentType::Written(own) => plain_type(own),
            literal => literal.clone(),
        };
        let wanted = plain_type(wanted);
        if given == EvidentType::Unknown || wanted == EvidentType::Unknown {
            Acceptance::Perhaps
        } else if given == wanted {
            Acceptance::Yes
        } else {
            Acceptance::No
        }
    }
}

/// A field of a type such as `{ size: number; name?: string }`.
struct ObjectField<'a> {
    name: &'a str,
    is_optional: bool,
    r#type: &'a str,
}

/// `None` unless it is such a type. White space is all that parts some of its fields, so it is split at their colons.
fn object_fields(text: &str) -> Option<Vec<ObjectField<'_>>> {
    let inside = text.strip_prefix('{')?.strip_suffix('}')?;
    let mut fields: Vec<ObjectField> = Vec::new();
    let mut depth = 0usize;
    let mut type_start = 0;
    for (offset, letter) in inside.char_indices() {
        match letter {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if inside[..offset].ends_with('=') => {}
            ')' | ']' | '}' | '>' => depth = depth.checked_sub(1)?,
            ':' if depth == 0 => {
                let key = inside[..offset].trim_end_matches('?');
                let name_start = key.trim_end_matches(is_letter).len();
                if name_start == key.len() || name_start < type_start {
                    return None;
                }
                if let Some(previous) = fields.last_mut() {
                    previous.r#type = inside[type_start..name_start].trim();
                }
                type_start = offset + 1;
                fields.push(ObjectField {
                    name: &key[name_start..],
                    is_optional: key.len() < offset,
                    r#type: inside[type_start..].trim(),
                });
            }
            _ => {}
        }
    }
    Some(fields)
}

/// The kind of literal that a type is for, if any.
fn plain_type(name: &str) -> EvidentType {
    match name.to_lowercase().as_str() {
        "str" | "string" | "charsequence" => EvidentType::Text,
        "bool" | "boolean" => EvidentType::Boolean,
        name if INTEGER_TYPES.contains(&name) => EvidentType::Integer,
        _ => EvidentType::Unknown,
    }
}

/// By the usual ways to name one: `T`, `TData`, and Python's `_T_co` or `_ValueT`.
fn is_type_variable(name: &str) -> bool {
    match name.as_bytes() {
        [letter] => letter.is_ascii_uppercase(),
        [b'T', second, third, ..] => second.is_ascii_uppercase() && third.is_ascii_lowercase(),
        [b'_', ..] => name
            .trim_end_matches("_co")
            .trim_end_matches("_contra")
            .ends_with('T'),
        _ => false,
    }
}

/// Whether `new` begins as a type does that is wider than `old`. What they hold is not compared.
fn may_be_wider(old: &str, new: &str) -> bool {
    let head = |name: &str| {
        let parts = parts(name);
        let end = parts
            .iter()
            .position(|part| !matches!(*part, "&" | "*" | "mut"));
        parts[..end.map_or(0, |end| end + 1)].concat()
    };
    let (old, new) = (head(old), head(new));
    WIDER_TYPES
        .iter()
        .any(|(narrow, wider)| *narrow == old && wider.contains(&new.as_str()))
}

/// Whether only a bound says what a type takes, as for `T` and `impl Into<String>`.
pub(super) fn is_generic(name: &str) -> bool {
    is_type_variable(name) || name.starts_with("impl ")
}

/// `Result` for `io::Result<u8>`.
pub(super) fn outermost(name: &str) -> Option<&str> {
    parts(name).first().copied()
}

/// Whether a function with this result can fail, in a way that its caller has to look at.
pub(super) fn is_fallible(result: &str) -> bool {
    outermost(result) == Some("Result") || result.trim_end_matches(')').ends_with("error")
}

/// Whether Java's compiler may make callers handle an exception. It does not for the common ones that signal a bug.
pub(super) fn is_checked(exception: &str) -> bool {
    let unchecked = [
        "Illegal",
        "Runtime",
        "Null",
        "Unsupported",
        "Unchecked",
        "Index",
        "NumberFormat",
        "NoSuchElement",
    ];
    !exception.ends_with("Error") && !unchecked.iter().any(|start| exception.starts_with(start))
}

/// The words and marks of a type, without qualifiers such as `std::io::`, and without Rust's lifetimes.
fn parts(mut text: &str) -> Vec<&str> {
    let mut parts: Vec<&str> = Vec::new();
    while let Some(first) = text.chars().next() {
        let letters_from =
            |start: usize| text.len() - text[start..].trim_start_matches(is_letter).len();
        // A quote opens a lifetime in `'a`, and a literal type in `'a'`.
        let is_lifetime =
            first == '\'' && letters_from(1) > 1 && !text[letters_from(1)..].starts_with('\'');
        let length = letters_from(usize::from(is_lifetime)).max(first.len_utf8());
        let (part, rest) = text.split_at(length);
        text = rest;
        let qualified = rest.strip_prefix("::").or(rest.strip_prefix('.'));
        if let Some(name) = qualified.filter(|name| is_letter(first) && name.starts_with(is_letter))
        {
            text = name;
        } else if part == ">" && parts.last() == Some(&"<") {
            parts.pop();
        } else if part == "|" && matches!(parts.last(), None | Some(&"(" | &"<")) {
            // A union that spans lines may begin with its bar.
        } else if !is_lifetime
            && !first.is_whitespace()
            && !",;\"".contains(first)
            && !IDLE_WORDS.contains(&part)
        {
            parts.push(part);
        }
    }
    parts
}
