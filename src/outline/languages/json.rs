//! JSON and its dialects: the keys outside arrays. A data dump is too large for a syntax tree.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::lex::{Balanced, Repair, Syntax, Token, TokenKind};
use crate::outline::limits::{MAX_DEFINITIONS, MAX_DEPTH};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "json",
    extensions: &["json", "jsonc", "json5", "webmanifest"],
    file_names: &[
        ".babelrc",
        ".eslintrc",
        "composer.lock",
        "flake.lock",
        "Pipfile.lock",
    ],
    syntax: Syntax::Json,
    grammar: Some(|| tree_sitter_json::LANGUAGE.into()),
    reader: OutlineReader::Scanner(scan),
    is_code: false,
    ..PLAIN
};

fn scan(text: &str) -> Vec<Found> {
    let mut tokens = Balanced::new(text, Syntax::Json, Repair::No);
    let found = keys(&mut tokens);
    if !tokens.is_damaged() {
        return found;
    }
    let repaired = keys(&mut Balanced::new(
        text,
        Syntax::Json,
        Repair::ByIndentation,
    ));
    // A text with no indentation loses keys by that repair.
    if repaired.len() >= found.len() {
        repaired
    } else {
        found
    }
}

fn keys(tokens: &mut Balanced<'_>) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    // For each object that is open, the index of the key whose value is being read.
    let mut objects: Vec<Option<usize>> = Vec::new();
    // How deep inside an array, whose items would repeat their keys, or past the limit of nesting.
    let mut passed = 0usize;
    let mut previous = Token::START;
    let mut end_before_previous = 0;
    for token in tokens.filter(Token::is_code) {
        let mut close = |key: Option<usize>, end: usize| {
            if let Some(key) = key {
                found[key].span.end = end;
            }
        };
        match token.kind {
            TokenKind::Mark(b'{') if passed == 0 && objects.len() < MAX_DEPTH => objects.push(None),
            TokenKind::Mark(b'{' | b'[') => passed += 1,
            TokenKind::Mark(b'}' | b']') if passed > 0 => passed -= 1,
            _ if passed > 0 => {}
            TokenKind::Mark(b'}') => close(objects.pop().flatten(), previous.end),
            TokenKind::Mark(b',') => close(objects.last_mut().and_then(Option::take), previous.end),
            TokenKind::Mark(b':')
                if matches!(previous.kind, TokenKind::Word | TokenKind::Literal)
                    && !objects.is_empty() =>
            {
                // The key before this one is still open if its comma is missing.
                close(objects.pop().flatten(), end_before_previous);
                objects.push(Some(found.len()));
                let name = previous.range();
                found.push(Found {
                    kind: "key",
                    span: name.clone(),
                    head: name.clone(),
                    name,
                    ..Found::default()
                });
                if found.len() > MAX_DEFINITIONS {
                    break;
                }
            }
            _ => {}
        }
        end_before_previous = previous.end;
        previous = token;
    }
    found
}
