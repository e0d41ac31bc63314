//! A cheap guess at the types that a text declares, made without parsing it. It may name too many.

use crate::outline::names::WordList;

/// The head of a declaration is read no further than this.
const MAX_HEAD_BYTES: usize = 300;
/// What follows one of these is a base or a constraint, which the text does not declare.
const ENDING_WORDS: WordList = WordList("extends implements with where permits do");

/// The words that follow one of `keywords`, as far as the name of the declared type can stand.
pub(super) fn declared_type_names(text: &str, keywords: WordList) -> Vec<String> {
    let mut names = Vec::new();
    for keyword in keywords.words() {
        for start in memchr::memmem::find_iter(text.as_bytes(), keyword) {
            let after = &text[start + keyword.len()..];
            if !text[..start].ends_with(is_letter) && !after.starts_with(is_letter) {
                read_head(
                    &after[..after.floor_char_boundary(MAX_HEAD_BYTES)],
                    &mut names,
                );
            }
        }
    }
    names.sort();
    names.dedup();
    names
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn read_head(mut rest: &str, names: &mut Vec<String>) {
    let mut open_angles = 0;
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            _ if rest.starts_with("::") || rest.starts_with("->") => length = 2,
            // Ruby's `class A < B`.
            '<' if rest.starts_with("< ") => return,
            '<' => open_angles += 1,
            '>' => open_angles -= 1,
            _ if open_angles > 0 => {}
            '{' | '(' | ';' | '=' | ',' | ':' => return,
            // Only Rust's `impl Trait` goes on in the next line, with `for Type`.
            '\n' if !rest.trim_start().starts_with("for ") => return,
            _ if is_letter(next) => {
                length = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
                if ENDING_WORDS.has(&rest[..length]) {
                    return;
                }
                names.push(rest[..length].to_owned());
            }
            _ => {}
        }
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_declared_name_is_found_and_its_bases_are_not() {
        let names = |text| declared_type_names(text, WordList("class impl")).join(" ");
        assert_eq!(names("class Pool<T> extends Base {"), "Pool");
        assert_eq!(names("class Db::Pool < Base\nsubclass Other"), "Db Pool");
        assert_eq!(names("class API Pool : public Base"), "API Pool");
        assert_eq!(
            names("impl<F: Fn() -> u8> Close\n    for Pool<F> {"),
            "Close Pool for"
        );
    }
}
