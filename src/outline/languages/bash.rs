//! Shell scripts: functions, and variables in upper case.

use std::borrow::Cow;
use std::ops::Range;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;
use crate::outline::lines::lines;
use crate::outline::mask::overwritten;
use crate::outline::names::{InString, NO_NAMING, Naming};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "bash",
    extensions: &["sh", "bash", "zsh", "ksh", "bats", "ebuild"],
    file_names: &[
        ".bashrc",
        ".bash_profile",
        ".bash_aliases",
        ".profile",
        ".zshrc",
        ".zprofile",
        "PKGBUILD",
        "APKBUILD",
    ],
    interpreters: &["sh", "bash", "dash", "zsh", "ksh", "ash"],
    syntax: Syntax::Hash,
    grammar: Some(|| tree_sitter_bash::LANGUAGE.into()),
    mask,
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: None,
    },
    identifier_kinds: &["variable_name"],
    naming: &NAMING,
    ..PLAIN
};

const QUERY: &str = r#"
(function_definition name: (word) @name) @definition.function

((declaration_command) @wrapper (#child-of? "program"))
((variable_assignment name: (variable_name) @name) @definition.constant
  (#child-of? "program" "declaration_command") (#top-level?) (#upper-case? @name))
"#;

/// An extended pattern is followed no further than this.
const MAX_PATTERN_BYTES: usize = 256;

/// Hides what the grammar misreads.
fn mask(text: &str) -> Cow<'_, str> {
    let masks = [
        without_later_here_documents,
        without_false_end_words,
        without_extended_globs,
        without_operators_in_expansions,
    ];
    let mut masked = Cow::Borrowed(text);
    for mask in masks {
        if let Cow::Owned(changed) = mask(&masked) {
            masked = changed.into();
        }
    }
    masked
}

/// The grammar ends a here-document at any line that begins with its end word, such as `EOF_MARK` for `EOF`. This
/// overwrites the first letter of such lines.
fn without_false_end_words(text: &str) -> Cow<'_, str> {
    let mut initials = Vec::new();
    // These count only once the document is seen to end, since a `<<` may have been something else.
    let mut initials_in_document = Vec::new();
    let mut end_word = None;
    for (start, line) in lines(text) {
        let bare = line.trim_start();
        let Some(word) = end_word else {
            end_word = here_document_word(line);
            continue;
        };
        if bare == word {
            end_word = None;
            initials.append(&mut initials_in_document);
        } else if bare.starts_with(word) {
            let initial = start + line.len() - bare.len();
            initials_in_document.push(initial..initial + 1);
        }
    }
    overwritten(text, &initials, '.')
}

/// The end word of the here-document that `line` opens: `EOF` of `cat <<-'EOF'`.
fn here_document_word(line: &str) -> Option<&str> {
    // In arithmetic, `<<` is a shift.
    if line.contains("((") || line.trim_start().starts_with('#') {
        return None;
    }
    let (_, after) = line.split_once("<<")?;
    let word = after
        .trim_start_matches(['-', ' ', '"', '\'', '\\'])
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()?;
    word.starts_with(char::is_alphabetic).then_some(word)
}

/// Overwrites Bash's extended patterns, such as `@(a|b)`, most of which the grammar does not know.
fn without_extended_globs(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut patterns: Vec<Range<usize>> = Vec::new();
    for open in memchr::memchr_iter(b'(', bytes) {
        let is_in_last = patterns.last().is_some_and(|last| open <= last.end);
        let follows_operator = match bytes[..open] {
            [.., before, b'@' | b'!' | b'?' | b'*' | b'+'] => before != b'$' && before != b'\\',
            _ => false,
        };
        if follows_operator
            && !is_in_last
            && let Some(length) = pattern_length(&bytes[open..])
            && length > "()".len()
        {
            patterns.push(open - 1..open + length);
        }
    }
    overwritten(text, &patterns, 'x')
}

/// The length of the `(…)` that `bytes` begin with, if it has no white space, quote or brace.
fn pattern_length(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0;
    for (index, byte) in bytes.iter().take(MAX_PATTERN_BYTES).enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(index + 1),
            b')' => depth -= 1,
            b'"' | b'\'' | b'`' | b'\\' | b'{' | b'}' => return None,
            _ if byte.is_ascii_whitespace() => return None,
            _ => {}
        }
    }
    None
}

/// A string may be run as a command, as in `trap 'clean_up' EXIT`.
static NAMING: Naming = Naming {
    family: "shell",
    word_in_string: |_, _| InString::AnyName,
    ..NO_NAMING
};

/// The grammar takes the `;` of `${x:+$x;}` for the end of a command. This overwrites such operators in each `${…}` that
/// holds no command.
fn without_operators_in_expansions(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut operators: Vec<Range<usize>> = Vec::new();
    for open in memchr::memmem::find_iter(bytes, b"${") {
        let inside = &bytes[open + 2..bytes.len().min(open + MAX_PATTERN_BYTES)];
        let Some(end) = inside.iter().position(|byte| b"{}(`\n".contains(byte)) else {
            continue;
        };
        // `${ command; }` and `${| command; }` do hold one.
        if inside[end] != b'}' || matches!(inside[0], b' ' | b'\t' | b'|') {
            continue;
        }
        for (index, byte) in inside[..end].iter().enumerate() {
            if b";&|<>".contains(byte) {
                operators.push(open + 2 + index..open + 3 + index);
            }
        }
    }
    overwritten(text, &operators, 'x')
}

/// The grammar knows one here-document for each line. Of `cat <<A <<B`, this blanks `<<B` and the text that ends with `B`.
fn without_later_here_documents(text: &str) -> Cow<'_, str> {
    let mut blanked = Vec::new();
    let mut rest = lines(text);
    while let Some((start, line)) = rest.next() {
        let operators = here_document_operators(line);
        if operators.len() < 2 {
            continue;
        }
        let mut ends = Vec::new();
        for (_, word) in &operators {
            match rest.find(|(_, line)| line.trim_start() == *word) {
                Some((end_start, end_line)) => ends.push(end_start + end_line.len()),
                None => return overwritten(text, &blanked, ' '),
            }
        }
        for (operator, _) in &operators[1..] {
            blanked.push(start + operator.start..start + operator.end);
        }
        blanked.push(ends[0] + 1..ends[ends.len() - 1]);
    }
    overwritten(text, &blanked, ' ')
}

/// Where each `<<WORD` outside quotes is in `line`, with its word.
fn here_document_operators(line: &str) -> Vec<(Range<usize>, &str)> {
    let mut operators = Vec::new();
    for (start, _) in line.match_indices("<<").take(8) {
        let (before, operator) = line.split_at(start);
        let is_quoted = ['"', '\'']
            .iter()
            .any(|quote| before.matches(*quote).count() % 2 == 1);
        if is_quoted || before.contains("((") || before.trim_start().starts_with('#') {
            continue;
        }
        if let Some(word) = here_document_word(operator)
            && let Some(offset) = operator.find(word)
        {
            let after = operator[offset + word.len()..].trim_start_matches(['"', '\'']);
            operators.push((start..line.len() - after.len(), word));
        }
    }
    operators
}
