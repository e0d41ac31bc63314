//! The words inside identifiers, as in `HTTPServer` and `my_server`.

/// Whether a word begins at `at`, as "Server" does in `HTTPServer` and `my_server`.
pub(super) fn starts_word(text: &[u8], at: usize) -> bool {
    let Some(before) = text[..at].last() else {
        return true;
    };
    if !before.is_ascii_alphabetic() {
        return true;
    }
    let goes_on_in_lower_case = text.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    text[at].is_ascii_uppercase() && (before.is_ascii_lowercase() || goes_on_in_lower_case)
}

/// The words of an identifier, in lower case.
pub(super) fn words(identifier: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut is_in_word = false;
    for (at, character) in identifier.char_indices() {
        if !character.is_alphanumeric() {
            is_in_word = false;
            continue;
        }
        let begins_word = character.is_ascii_uppercase() && starts_word(identifier.as_bytes(), at);
        match words.last_mut() {
            Some(word) if is_in_word && !begins_word => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        is_in_word = true;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitals_and_marks_part_words() {
        assert_eq!(
            words("parseHTTPRequest_v2"),
            ["parse", "http", "request", "v2"]
        );
        assert_eq!(words("__Größe"), ["größe"]);
    }
}
