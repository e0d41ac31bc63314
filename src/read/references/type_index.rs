//! A cheap guess at the types that a text declares and extends, made without parsing it. It may name too many.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::path::RelPath;
use crate::outline::names::{Conformance, Naming, WordList};

/// The head of a declaration is read no further than this, and the fields of a Go struct no further than that.
const MAX_HEAD_BYTES: usize = 300;
const MAX_STRUCT_BYTES: usize = 4000;
/// What follows one of these is a base or a constraint, which the text does not declare.
const ENDING_WORDS: WordList = WordList("extends implements with where permits do");

/// The files of one family of languages, by the names of types.
#[derive(Default)]
pub(super) struct TypeIndex {
    /// Those that may declare the type, or add members to it.
    pub declaring: FxHashMap<String, Vec<RelPath>>,
    /// Those that may declare a type which has it for a base.
    pub extending: FxHashMap<String, Vec<RelPath>>,
    /// The names that may be aliases, in the languages whose names are not resolved.
    pub aliases: FxHashSet<String>,
}

/// The names of types in one text.
#[derive(Default)]
pub(super) struct TypeNames {
    declared: Vec<String>,
    bases: Vec<String>,
    aliases: Vec<String>,
}

impl TypeIndex {
    pub fn add(&mut self, path: &RelPath, names: TypeNames) {
        for name in names.declared {
            self.declaring.entry(name).or_default().push(path.clone());
        }
        self.aliases.extend(names.aliases);
        for name in names.bases {
            self.extending.entry(name).or_default().push(path.clone());
        }
    }
}

impl TypeNames {
    pub fn of(text: &str, naming: &Naming) -> Self {
        let mut names = Self::default();
        for head in after_keywords(text, naming.type_keywords, MAX_HEAD_BYTES) {
            read_head(head, &mut names.declared);
            if naming.conformance != Conformance::Structural {
                // The head ends with a brace, or with a line that ends in a colon or is followed by an empty one.
                let ends = ["{", ":\n", "\n\n", ";"]
                    .iter()
                    .filter_map(|end| head.find(end));
                names
                    .bases
                    .extend(words(&head[..ends.min().unwrap_or(head.len())]).skip(1));
            }
        }
        // `include Closable` in Ruby, and `use Closable;` in PHP.
        for rest in after_keywords(text, naming.mixin_keywords, MAX_HEAD_BYTES) {
            names
                .bases
                .extend(words(rest.lines().next().unwrap_or(rest)));
        }
        if naming.conformance == Conformance::Structural {
            for body in after_keywords(text, WordList("struct"), MAX_STRUCT_BYTES) {
                names.bases.extend(embedded_types(body));
            }
        }
        if !naming.resolves {
            names.aliases = aliases(text);
        }
        for list in [&mut names.declared, &mut names.bases] {
            list.sort();
            list.dedup();
        }
        names
    }
}

/// At most so many bytes after each place where one of the keywords stands as a whole word.
fn after_keywords(text: &str, keywords: WordList, max_bytes: usize) -> Vec<&str> {
    let mut found = Vec::new();
    for keyword in keywords.words() {
        for start in memchr::memmem::find_iter(text.as_bytes(), keyword) {
            let after = &text[start + keyword.len()..];
            if !text[..start].ends_with(is_letter) && !after.starts_with(is_letter) {
                found.push(&after[..after.floor_char_boundary(max_bytes)]);
            }
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c| !is_letter(c))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
}

/// `A` of `typealias A = B`, `using A = B`, `type A = B`, `typedef B A;` and `import B as A`.
fn aliases(text: &str) -> Vec<String> {
    let statement = |rest| str::split(rest, [';', '\n']).next().unwrap_or(rest);
    let mut found = Vec::new();
    for rest in after_keywords(text, WordList("typealias using type"), MAX_HEAD_BYTES) {
        if let Some((name, _)) = statement(rest).split_once('=') {
            found.extend(words(name).next());
        }
    }
    for rest in after_keywords(text, WordList("typedef"), MAX_HEAD_BYTES) {
        found.extend(words(statement(rest)).last());
    }
    for rest in after_keywords(text, WordList("import"), MAX_HEAD_BYTES) {
        if let Some((_, name)) = statement(rest).split_once(" as ") {
            found.extend(words(name).next());
        }
    }
    found
}

/// The words of those fields of a Go struct that are only a type.
fn embedded_types(after_keyword: &str) -> Vec<String> {
    let body = after_keyword.split("\n}").next().unwrap_or(after_keyword);
    let mut found = Vec::new();
    for field in body.split(['\n', ';', '{', '}']) {
        let code = field.split(['/', '`', '[']).next().unwrap_or(field);
        if code.split_whitespace().count() == 1 {
            found.extend(words(code));
        }
    }
    found
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Notes the words as far as the name of the declared type can stand.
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

    fn names_in(text: &str) -> TypeNames {
        let naming = Naming {
            type_keywords: WordList("class impl"),
            ..crate::outline::names::NO_NAMING
        };
        TypeNames::of(text, &naming)
    }

    #[test]
    fn bases_are_read_to_the_end_of_the_head() {
        assert_eq!(
            names_in("class A(\n  m.B,\n  C):\n  d = 1").bases,
            ["B", "C", "m"]
        );
        assert_eq!(
            embedded_types(" {\n\t*db.Pool // why\n\tsize int\n}\nLater"),
            ["db", "Pool"]
        );
    }

    #[test]
    fn the_declared_name_is_found_and_its_bases_are_not() {
        let names = |text| names_in(text).declared.join(" ");
        assert_eq!(names("class Pool<T> extends Base {"), "Pool");
        assert_eq!(names("class Db::Pool < Base\nsubclass Other"), "Db Pool");
        assert_eq!(names("class API Pool : public Base"), "API Pool");
        assert_eq!(
            names("impl<F: Fn() -> u8> Close\n    for Pool<F> {"),
            "Close Pool for"
        );
    }
}
