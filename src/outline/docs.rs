//! Where a file's doc comments and docstrings are, so that a read can fold them.

use std::ops::RangeInclusive;

use super::lex::{Lexer, Syntax, Token, TokenKind};
use super::lines::LineCounter;
use super::parse::Outline;

/// The lines of each doc comment and docstring in `text` that has several, in order. The comment that opens a file
/// counts too. No line of them has any code.
pub(crate) fn doc_spans(outline: &Outline, text: &str) -> Vec<RangeInclusive<usize>> {
    let syntax = match outline.language {
        Some(language) if language.is_code() => language.entry().syntax,
        _ => return Vec::new(),
    };
    let mut lines = LineCounter::new(text);
    let mut spans: Vec<RangeInclusive<usize>> = Vec::new();
    let mut last_code: Option<Token> = None;
    let mut head = DefinitionHead::default();
    for token in Lexer::new(text, syntax) {
        let rest_of_line = || text[token.end..].lines().next().unwrap_or_default();
        let may_be_doc = matches!(token.kind, TokenKind::Comment | TokenKind::Literal);
        if may_be_doc && token.indent.is_some() && rest_of_line().trim().is_empty() {
            let first = lines.at(token.start);
            let last = lines.at(token.end - 1);
            let is_doc = match token.kind {
                TokenKind::Comment => {
                    !is_directive(&text[token.start..token.end])
                        && (last_code.is_none() || is_above_name(outline, first))
                }
                _ => {
                    syntax.has_docstrings()
                        && last_code.is_none_or(|last| head.has_ended_with(last))
                }
            };
            match spans.last_mut() {
                _ if !is_doc => {}
                Some(span) if span.end() + 1 == first && token.kind == TokenKind::Comment => {
                    *span = *span.start()..=last
                }
                _ => spans.push(first..=last),
            }
        }
        // PHP's opening tag is lexed as a literal and a word, and is no code of the file's own.
        let is_opening_tag = syntax == Syntax::Php && token.end <= "<?php".len();
        if token.is_code() && !is_opening_tag {
            last_code = Some(token);
            head.follow(token, text);
        }
    }
    spans.retain(|span| span.start() < span.end());
    spans
}

/// Whether a comment is for a compiler, a linter or the shell. It changes what the code means, so it is no doc.
fn is_directive(comment: &str) -> bool {
    const STARTS: [&str; 22] = [
        "go:",
        "+build",
        "export ",
        "nolint",
        "<reference",
        "<amd-",
        "@ts-",
        "@flow",
        "@jsx",
        "eslint",
        "prettier-ignore",
        "biome-ignore",
        "__PURE__",
        "@__PURE__",
        "frozen_string_literal:",
        "typed:",
        "rubocop:",
        "shellcheck ",
        "-*-",
        "NOLINT",
        "clang-format",
        "swiftlint:",
    ];
    let words = comment.trim_start_matches(['/', '*', '#', ' ']);
    let is_cgo_preamble = words.contains("#cgo ") || words.contains("#include ");
    comment.starts_with("#!")
        || is_cgo_preamble
        || STARTS.iter().any(|start| words.starts_with(start))
}

/// Whether `line` belongs to a definition, and comes before its name.
fn is_above_name(outline: &Outline, line: usize) -> bool {
    outline
        .enclosing(line)
        .is_some_and(|definition| line < definition.line)
}

/// Follows Python's `def …:` and `class …:`, to tell a docstring from a string after any other colon.
#[derive(Default)]
struct DefinitionHead {
    /// How many brackets are open, while in a head.
    depth: Option<usize>,
    /// Where the colon of the latest head is.
    colon: Option<usize>,
}

impl DefinitionHead {
    fn follow(&mut self, token: Token, text: &str) {
        self.depth = match (self.depth, token.kind) {
            _ if matches!(token.word(text), "def" | "class") => Some(0),
            (Some(depth), TokenKind::Mark(b'(' | b'[' | b'{')) => Some(depth + 1),
            (Some(depth), TokenKind::Mark(b')' | b']' | b'}')) => depth.checked_sub(1),
            (Some(0), TokenKind::Mark(b':')) => {
                self.colon = Some(token.start);
                None
            }
            (depth, _) => depth,
        };
    }

    fn has_ended_with(&self, token: Token) -> bool {
        self.colon == Some(token.start)
    }
}
