//! Reads the spelling of a type into a tree, in one form for all languages. Pure.

use crate::review::words::is_letter;

/// What lies deeper in a type is only compared word for word, and so is a longer union.
const MAX_DEPTH: usize = 8;
const MAX_MEMBERS: usize = 64;
/// Words before a type that do not change what it takes.
const IDLE_WORDS: [&str; 4] = ["final", "readonly", "const", "dyn"];
/// Words that begin a type of several words.
const TYPE_KEYWORDS: [&str; 5] = ["chan", "impl", "keyof", "typeof", "new"];
/// The marks before a type that make another of it: a reference, a pointer, a slice, and Go's further arguments.
const PREFIXES: [&str; 5] = ["&mut ", "&", "*", "[]", "..."];
/// The name of the shape of `T[]`, `[]T`, `[T]` and `Array<T>`.
pub(super) const ARRAY: &str = "[]";
pub(super) const TUPLE: &str = "()";

#[derive(Debug, PartialEq)]
pub(super) enum TypeShape<'a> {
    /// A name without its qualifier, or a mark such as `*`, with the types that it is applied to.
    Named(&'a str, Vec<TypeShape<'a>>),
    Union(Vec<TypeShape<'a>>),
    Intersection(Vec<TypeShape<'a>>),
    /// Such as `{ size: number; name?: string }`.
    Object(Vec<ObjectField<'a>>),
    /// A string without its quotes, or a number.
    Literal(LiteralKind, &'a str),
    /// The words and marks of any other type, such as that of a function.
    Other(Vec<&'a str>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LiteralKind {
    Text,
    Integer,
}

#[derive(Debug, PartialEq)]
pub(super) struct ObjectField<'a> {
    pub name: &'a str,
    pub is_optional: bool,
    pub shape: TypeShape<'a>,
}

impl<'a> TypeShape<'a> {
    pub fn of(text: &'a str) -> Self {
        Self::at_depth(text, 0)
    }

    fn at_depth(text: &'a str, depth: usize) -> Self {
        let text = without_idle_words(text);
        let shape = if depth < MAX_DEPTH {
            Self::compound(text, depth + 1).or_else(|| Self::single(text, depth + 1))
        } else {
            None
        };
        shape.unwrap_or_else(|| Self::Other(parts(text)))
    }

    fn all(texts: Vec<&'a str>, depth: usize) -> Vec<Self> {
        texts
            .into_iter()
            .map(|text| Self::at_depth(text, depth))
            .collect()
    }

    /// A function, a union or an intersection.
    fn compound(text: &'a str, depth: usize) -> Option<Self> {
        let members = split_outside_brackets(text, "|");
        if split_outside_brackets(text, "=>").len() > 1 || members.len() > MAX_MEMBERS {
            return Some(Self::Other(parts(text)));
        }
        // TypeScript's `value is Row` is a boolean that tells the compiler more.
        if split_outside_brackets(text, " is ").len() > 1 {
            return Some(Self::Named("boolean", Vec::new()));
        }
        if members.len() > 1 {
            return Some(Self::Union(Self::all(members, depth)));
        }
        let members = split_outside_brackets(text, " & ");
        (members.len() > 1).then(|| Self::Intersection(Self::all(members, depth)))
    }

    fn single(text: &'a str, depth: usize) -> Option<Self> {
        let inner = |text| Self::at_depth(text, depth);
        let list = |text| {
            let mut items = split_outside_brackets(text, ",");
            items.retain(|item| !is_lifetime(item));
            Self::all(items, depth)
        };
        if let Some(borrowed) = text.strip_prefix("&'") {
            let rest = borrowed.trim_start_matches(is_letter).trim_start();
            return Some(match rest.strip_prefix("mut ") {
                Some(rest) => Self::Named("&mut ", vec![inner(rest)]),
                None => Self::Named("&", vec![inner(rest)]),
            });
        }
        for mark in PREFIXES {
            if let Some(rest) = text.strip_prefix(mark).filter(|rest| !rest.is_empty()) {
                return Some(Self::Named(mark, vec![inner(rest)]));
            }
        }
        if let Some(item) = text.strip_suffix("[]").filter(|item| !item.is_empty()) {
            return Some(Self::Named(ARRAY, vec![inner(item)]));
        }
        if let Some(value) = text.strip_suffix('?').filter(|value| !value.is_empty()) {
            return Some(Self::Union(vec![
                inner(value),
                Self::Named("null", Vec::new()),
            ]));
        }
        if let Some(literal) = Self::literal(text) {
            return Some(literal);
        }
        if let Some(inside) = enclosed(text, '{') {
            return Some(Self::Object(object_fields(inside, depth)?));
        }
        if let Some(inside) = enclosed(text, '(') {
            let items = split_outside_brackets(inside, ",")
                .into_iter()
                .map(without_result_name);
            let mut items = Self::all(items.collect(), depth);
            return Some(match items.len() {
                1 => items.remove(0),
                _ => Self::Named(TUPLE, items),
            });
        }
        if let Some(inside) = enclosed(text, '[') {
            let items = list(inside);
            let name = if items.len() == 1 { ARRAY } else { TUPLE };
            return Some(Self::Named(name, items));
        }
        let is_in_path = |each: char| is_letter(each) || matches!(each, '.' | ':');
        let rest = text.trim_start_matches(is_in_path);
        let path = &text[..text.len() - rest.len()];
        let name = path
            .rsplit(['.', ':'])
            .next()
            .filter(|name| !name.is_empty())?;
        let arguments = match rest {
            "" => Vec::new(),
            _ => list(enclosed(rest, '<').or(enclosed(rest, '['))?),
        };
        Some(match (name, arguments) {
            ("Array", item) => Self::Named(ARRAY, item),
            ("Annotated", mut parts) if !parts.is_empty() => parts.remove(0),
            ("Union", members) if rest.starts_with('[') => Self::Union(members),
            ("Literal", members) if rest.starts_with('[') => Self::Union(members),
            ("Optional", mut members) if rest.starts_with('[') => {
                members.push(Self::Named("None", Vec::new()));
                Self::Union(members)
            }
            (name, arguments) => Self::Named(name, arguments),
        })
    }

    /// A string or an integer, as a value or as a type.
    pub fn literal(text: &'a str) -> Option<Self> {
        for quote in ['"', '\''] {
            if let Some(inside) = text
                .strip_prefix(quote)
                .and_then(|rest| rest.strip_suffix(quote))
            {
                return Some(Self::Literal(LiteralKind::Text, inside));
            }
        }
        let is_integer = text.parse::<i128>().is_ok();
        is_integer.then_some(Self::Literal(LiteralKind::Integer, text))
    }

    /// The members of a union, or else the type itself.
    pub fn members(&self) -> Vec<&Self> {
        match self {
            Self::Union(members) => members.iter().flat_map(Self::members).collect(),
            single => vec![single],
        }
    }

    /// `Result` for `io::Result<u8>`.
    pub fn name(&self) -> Option<&'a str> {
        match self {
            Self::Named(name, _) => Some(name),
            _ => None,
        }
    }
}

fn without_idle_words(text: &str) -> &str {
    // A union that spans lines may begin with its bar.
    let mut text = text.trim().trim_start_matches('|').trim_start();
    while let Some((first, rest)) = text.split_once(' ')
        && IDLE_WORDS.contains(&first)
    {
        text = rest;
    }
    text
}

/// `int` of `size int`, as Go may name each of a function's results.
fn without_result_name(text: &str) -> &str {
    match text.trim().split_once(' ') {
        Some((name, rest))
            if name.chars().all(is_letter)
                && !TYPE_KEYWORDS.contains(&name)
                && rest.starts_with(|first| is_letter(first) || matches!(first, '*' | '[')) =>
        {
            rest
        }
        _ => text,
    }
}

fn is_lifetime(text: &str) -> bool {
    let name = text.trim().strip_prefix('\'');
    name.is_some_and(|name| name.chars().all(is_letter))
}

/// Each character of `text` that lies in no brackets, with its offset. A closing bracket is among them.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0usize;
    text.char_indices().filter(move |&(offset, letter)| {
        match letter {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if text[..offset].ends_with(['=', '-']) => {}
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}

/// The pieces that are not blank.
fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (offset, _) in outside_brackets(text) {
        if offset >= start && text[offset..].starts_with(separator) {
            pieces.push(&text[start..offset]);
            start = offset + separator.len();
        }
    }
    pieces.push(&text[start..]);
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces
}

/// What lies inside, if the whole text is in one pair of brackets.
fn enclosed(text: &str, opening: char) -> Option<&str> {
    let inside = text.strip_prefix(opening)?;
    let (end, _) = outside_brackets(text).next()?;
    (end == text.len() - 1).then(|| &inside[..end - 1])
}

/// White space is all that parts some fields, so they are split at their colons.
fn object_fields(inside: &str, depth: usize) -> Option<Vec<ObjectField<'_>>> {
    let mut fields = Vec::new();
    let mut end = inside.len();
    let colons = Vec::from_iter(outside_brackets(inside).filter(|(_, letter)| *letter == ':'));
    for (colon, _) in colons.into_iter().rev() {
        let key = inside[..colon].trim_end_matches('?');
        let name_start = key.trim_end_matches(is_letter).len();
        if name_start == key.len() {
            return None;
        }
        let text = inside.get(colon + 1..end)?.trim_end();
        let text = text
            .trim_end_matches("readonly")
            .trim_end_matches([' ', ';', ',']);
        fields.push(ObjectField {
            name: &key[name_start..],
            is_optional: key.len() < colon,
            shape: TypeShape::at_depth(text, depth),
        });
        end = name_start;
    }
    fields.reverse();
    Some(fields)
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
            && part != "_"
        {
            parts.push(part);
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_type_have_one_shape() {
        for (one, other) in [
            ("Array<number>", "readonly number[]"),
            ("(| A | B)[]", "Array<A|B>"),
            ("t.Optional[int]", "int | None"),
            ("&'a mut io::Reader<'a>", "&mut Reader"),
            ("{ a?: 'x'; b: () => void }", "{a?: \"x\", b: () => void,}"),
        ] {
            assert_eq!(TypeShape::of(one), TypeShape::of(other));
        }
        assert_ne!(TypeShape::of("() => A | B"), TypeShape::of("(() => A) | B"));
    }

    #[test]
    fn any_text_has_a_shape() {
        let pieces = [
            "<", ">", "[", "]", "{", "}", "(", ")", ":", "|", "é", "'", "&", "?", "=", " ",
        ];
        for number in 0..pieces.len().pow(4) {
            let digits = [0, 4, 8, 12].map(|shift| pieces[(number >> shift) % pieces.len()]);
            let text = digits.concat();
            assert!(!TypeShape::of(&text).members().is_empty(), "{text}");
        }
        let deep = "A<".repeat(50_000) + &">".repeat(50_000);
        assert_eq!(TypeShape::of(&deep).name(), Some("A"));
    }
}
