//! The words of a line, and the part in which two identifiers differ.

/// To exchange one of these changes what a program does, whether it is a keyword, a constant, or a part of a name such
/// as `assertTrue`. Case is ignored.
const MEANINGFUL: [&str; 30] = [
    "true",
    "false",
    "yes",
    "no",
    "on",
    "off",
    "none",
    "null",
    "nullptr",
    "nil",
    "undefined",
    "nan",
    "inf",
    "infinity",
    "and",
    "or",
    "xor",
    "not",
    "in",
    "is",
    "if",
    "else",
    "while",
    "break",
    "continue",
    "return",
    "eq",
    "ne",
    "lt",
    "gt",
];

pub(super) fn is_letter(each: char) -> bool {
    each.is_alphanumeric() || each == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|each| !is_letter(each))
        .filter(|word| !word.is_empty())
}

/// Each word with its offset in `text`.
pub(super) fn words_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words(text).map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// The offsets at which `text` has `word`, and not as a part of a longer one.
pub(super) fn whole_words(text: &str, word: &str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |start| {
        !text[..*start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    })
}

/// What follows each of those places, up to the end of `text`.
pub(super) fn after_each<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    whole_words(text, word).map(move |start| &text[start + word.len()..])
}

/// Whether a word is spelt as constants are, like `O_RDONLY`.
pub(super) fn is_in_capitals(word: &str) -> bool {
    word.chars().filter(|each| each.is_uppercase()).count() > 1
        && !word.contains(char::is_lowercase)
}

/// Whether the reader must see each place where this word, or part of a name, was exchanged.
pub(super) fn is_meaningful(word: &str) -> bool {
    word.starts_with(char::is_numeric)
        || MEANINGFUL
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
}

/// `HTTPServer_name` as `HTTP`, `Server`, `_` and `name`.
fn parts(identifier: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = identifier.char_indices().collect();
    let mut parts = Vec::new();
    let mut start = 0;
    for index in 1..letters.len() {
        let (offset, letter) = letters[index];
        let (_, previous) = letters[index - 1];
        let is_before_lower = letters
            .get(index + 1)
            .is_some_and(|(_, next)| next.is_lowercase());
        let opens_word = letter.is_uppercase() && (!previous.is_uppercase() || is_before_lower);
        if opens_word || letter == '_' || previous == '_' {
            parts.push(&identifier[start..offset]);
            start = offset;
        }
    }
    parts.push(&identifier[start..]);
    parts
}

/// The words in which two identifiers differ: `Cursor` and `Caret` for `ColCursor` and `ColCaret`. It is the whole
/// identifiers where a word was only added or removed, or where the style of writing changed too.
pub(super) fn differing_parts<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let old_parts = parts(old);
    let new_parts = parts(new);
    let pairs = old_parts.iter().zip(&new_parts);
    let prefix: usize = pairs
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len())
        .sum();
    let pairs = old_parts.iter().rev().zip(new_parts.iter().rev());
    let suffix: usize = pairs
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len())
        .sum();
    if prefix + suffix >= old.len().min(new.len()) {
        return (old, new);
    }
    let old_part = &old[prefix..old.len() - suffix];
    let new_part = &new[prefix..new.len() - suffix];
    let style = |part: &str| (part.starts_with(char::is_uppercase), is_in_capitals(part));
    if style(old_part) != style(new_part) || without_style(old_part) == without_style(new_part) {
        return (old, new);
    }
    (old_part, new_part)
}

/// The same for `maxSize`, `MaxSize` and `MAX_SIZE`.
pub(super) fn without_style(part: &str) -> String {
    part.replace('_', "").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_differ_in_whole_words() {
        for (old, new, expected) in [
            ("ColCursor", "ColCaret", ("Cursor", "Caret")),
            ("cursor_pos", "caret_pos", ("cursor", "caret")),
            ("HTTPServer", "HTTPHost", ("Server", "Host")),
            ("assertTrue", "assertFalse", ("True", "False")),
            ("load", "load_all", ("load", "load_all")),
            ("fooBar", "foo_bar", ("fooBar", "foo_bar")),
            ("cursor_x", "Caret_x", ("cursor_x", "Caret_x")),
            ("größe_x", "maß_x", ("größe", "maß")),
        ] {
            assert_eq!(differing_parts(old, new), expected);
        }
    }
}
