//! What the name of a type tells by itself: the standard types of each language, and its habits of naming. Pure.

use super::shapes::{ARRAY, TUPLE, TypeShape};
use crate::outline::EvidentType;

/// A parameter of one of these types takes whatever it took before.
pub(super) const ANY_TYPES: [&str; 7] = ["any", "Any", "unknown", "object", "Object", "mixed", "?"];
const INTEGER_TYPES: [&str; 21] = [
    "int", "integer", "long", "short", "number", "uint", "int32", "int64", "uint32", "uint64",
    "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "size_t",
];
const FLOAT_TYPES: [&str; 5] = ["float", "double", "f32", "f64", "float64"];
const SEQUENCE_TYPES: [&str; 11] = [
    ARRAY,
    "Vec",
    "List",
    "ArrayList",
    "Collection",
    "Set",
    "Sequence",
    "Iterable",
    "list",
    "tuple",
    "set",
];
const OTHER_PLAIN_TYPES: [&str; 9] = [
    "char",
    "byte",
    "bytes",
    "rune",
    "symbol",
    "void",
    "null",
    "undefined",
    "none",
];
/// A result that comes in one of these, and did not before, has to be used in another way.
pub(super) const WRAPPERS: [&str; 17] = [
    ARRAY,
    TUPLE,
    "*",
    "Option",
    "Optional",
    "Result",
    "Promise",
    "Future",
    "CompletableFuture",
    "Task",
    "Vec",
    "List",
    "list",
    "Map",
    "dict",
    "tuple",
    "Stream",
];
/// TypeScript works these out from other types, so their spelling says little.
const COMPUTED_TYPES: [&str; 11] = [
    "Partial",
    "Required",
    "Readonly",
    "Omit",
    "Pick",
    "Exclude",
    "Extract",
    "NonNullable",
    "ReturnType",
    "Awaited",
    "Record",
];
/// The standard types, each with those that may take its values too.
pub(super) const WIDER_TYPES: [(&str, &str); 22] = [
    ("String", "str CharSequence"),
    ("PathBuf", "Path"),
    ("Vec", ARRAY),
    ("int", "float long double"),
    ("char", "int"),
    ("ArrayList", "List Collection Iterable"),
    ("LinkedList", "List Deque Queue Collection Iterable"),
    ("List", "Sequence Collection Iterable IEnumerable"),
    ("list", "Sequence Collection Iterable"),
    ("tuple", "Sequence Collection Iterable"),
    ("Tuple", "Sequence Collection Iterable"),
    ("Sequence", "Collection Iterable"),
    ("Collection", "Iterable"),
    ("Set", "Collection Iterable ReadonlySet"),
    ("dict", "Mapping MutableMapping"),
    ("Dict", "Mapping MutableMapping"),
    (ARRAY, "ReadonlyArray Iterable"),
    ("Exception", "Throwable BaseException"),
    ("Element", "Node EventTarget"),
    ("HTMLElement", "Node EventTarget"),
    ("ShadowRoot", "Node EventTarget"),
    ("Node", "EventTarget"),
];

/// As opposed to a mark, such as `*`.
pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

/// Whether the language has it built in, and it holds nothing else.
pub(super) fn is_plain(name: &str) -> bool {
    let lower = name.to_lowercase();
    plain_type(name) != EvidentType::Unknown
        || FLOAT_TYPES
            .iter()
            .chain(&OTHER_PLAIN_TYPES)
            .any(|plain| *plain == lower)
}

/// Such as `Partial<Options>`, `Options['size']` and `keyof Options`.
pub(super) fn is_computed(shape: &TypeShape) -> bool {
    match shape {
        TypeShape::Named(name, arguments) => {
            let is_indexed = matches!(arguments[..], [TypeShape::Literal(..)]);
            COMPUTED_TYPES.contains(name) || is_indexed
        }
        TypeShape::Other(parts) => parts
            .iter()
            .any(|part| matches!(*part, "keyof" | "typeof" | "extends")),
        _ => false,
    }
}

/// The kind of literal that a type is for, if any.
pub(super) fn plain_type(name: &str) -> EvidentType {
    match name.to_lowercase().as_str() {
        "str" | "string" | "charsequence" => EvidentType::Text,
        "bool" | "boolean" => EvidentType::Boolean,
        name if INTEGER_TYPES.contains(&name) => EvidentType::Integer,
        _ => EvidentType::Unknown,
    }
}

/// By the usual ways to name one: `T`, `TData`, and Python's `_T_co` or `_ValueT`.
pub(super) fn is_type_variable(name: &str) -> bool {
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

/// Whether only a bound says what a type takes, as for `T` and `impl Into<String>`.
pub(super) fn is_generic(name: &str) -> bool {
    is_type_variable(name) || name.starts_with("impl ")
}

/// `Result` for `io::Result<u8>`.
pub(super) fn outermost(name: &str) -> Option<&str> {
    TypeShape::of(name).name()
}

/// Whether a function with this result can fail, in a way that its caller has to look at.
pub(super) fn is_fallible(result: &str) -> bool {
    outermost(result) == Some("Result") || result.trim_end_matches(')').ends_with("error")
}

/// Whether two types differ, and yet are used much alike, as `String` and `&str` or `Vec<u8>` and `&[u8]` are.
pub(super) fn are_akin(one: &str, other: &str) -> bool {
    let [
        (Some(one), is_one_borrowed),
        (Some(other), is_other_borrowed),
    ] = [one, other].map(|text| match TypeShape::of(text) {
        TypeShape::Named("&", inner) => (inner.first().and_then(TypeShape::name), true),
        shape => (shape.name(), false),
    })
    else {
        return false;
    };
    if one == other {
        return is_one_borrowed != is_other_borrowed;
    }
    let is_number = |name| plain_type(name) == EvidentType::Integer || FLOAT_TYPES.contains(&name);
    let is_text = |name| plain_type(name) == EvidentType::Text;
    let both = [one, other];
    both.into_iter().all(is_number)
        || both.into_iter().all(is_text)
        || both.iter().all(|name| SEQUENCE_TYPES.contains(name))
}

/// Whether a result has to be unwrapped or awaited before anything can be done with it.
pub(super) fn hides_its_value(result: &str) -> bool {
    is_fallible(result) || matches!(outermost(result), Some("Option" | "Optional" | "Promise"))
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
