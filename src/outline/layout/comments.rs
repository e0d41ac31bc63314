//! What a comment contributes to a text's form: its words, and as much of its place as a tool could read.
//!
//! A comment beside code is tied to the tokens of its line, as `# type: ignore` must be. A comment that does not read
//! as prose may be a directive, such as `// eslint-disable-next-line`, and is tied to the next line of code too.

use std::ops::{Range, RangeInclusive};

use super::rules::{CodeToken, LayoutRules};

/// Words by which tools know their comments, and which would pass for prose. `coding` is Python's, in lines 1 and 2.
const TOOL_WORDS: [&str; 12] = [
    "noqa",
    "nosec",
    "nosonar",
    "nolint",
    "nosemgrep",
    "noinspection",
    "eslint",
    "istanbul",
    "ignore",
    "suppress",
    "disable",
    "coding",
];

/// A comment as it stands in the text.
pub(super) struct WrittenComment<'a> {
    pub text: &'a str,
    pub rows: RangeInclusive<usize>,
    pub column: usize,
    /// The index of the token after it.
    pub next_token: usize,
    pub is_above_blank_line: bool,
}

/// A comment as it is compared.
#[derive(PartialEq)]
pub(super) struct PlacedComment<'a> {
    lines: Vec<&'a str>,
    /// The positions of the tokens that share a line with it. For none, it is empty and lies where the comment does.
    beside: Range<usize>,
    /// A blank line parts a comment from the declaration that it would document, or that cgo would compile it for.
    is_above_blank_line: bool,
    directive: Option<DirectivePlace>,
}

#[derive(PartialEq)]
struct DirectivePlace {
    /// Go reads `//go:generate` only at the margin.
    is_at_margin: bool,
    /// A shebang and an encoding count only in the first two lines.
    top_row: Option<usize>,
    rows_to_code: usize,
    /// The positions of the tokens of the next line of code.
    next_line: Range<usize>,
}

/// `tokens` are all those of the text, and `end` is the position after the last.
pub(super) fn place<'a>(
    comment: &WrittenComment<'a>,
    tokens: &[CodeToken<'_>],
    end: usize,
    rules: &LayoutRules,
) -> PlacedComment<'a> {
    let position = |index: usize| tokens.get(index).map_or(end, |token| token.position);
    let positions_on = |rows: &RangeInclusive<usize>| {
        let first = tokens.partition_point(|token| token.rows.end() < rows.start());
        let past = tokens.partition_point(|token| token.rows.start() <= rows.end());
        position(first)..position(past)
    };
    let beside = positions_on(&comment.rows);
    let mut directive = None;
    if !is_prose(comment.text) {
        let row = *comment.rows.start();
        let code_row = match tokens.get(comment.next_token) {
            Some(token) => *token.rows.start(),
            None => *comment.rows.end(),
        };
        directive = Some(DirectivePlace {
            is_at_margin: comment.column == 0,
            top_row: (row < 2).then_some(row),
            rows_to_code: code_row - row,
            next_line: positions_on(&(code_row..=code_row)),
        });
    }
    let next = position(comment.next_token);
    PlacedComment {
        lines: compared_lines(comment.text, rules),
        is_above_blank_line: beside.is_empty() && comment.is_above_blank_line,
        beside: beside.start.min(next)..beside.end.max(next),
        directive,
    }
}

/// The comment without the white space at its end, and before each `*` that leads a line.
fn compared_lines<'a>(text: &'a str, rules: &LayoutRules) -> Vec<&'a str> {
    let mut openings = rules.exact_comments.iter();
    if openings.any(|opening| text.starts_with(opening)) {
        return vec![text];
    }
    let mut lines = Vec::new();
    for line in text.trim_end_matches([' ', '\t', '\r']).lines() {
        let bare = line.trim_start_matches([' ', '\t']);
        lines.push(if bare.starts_with('*') { bare } else { line });
    }
    lines
}

/// Whether a comment opens with a space and a plain word, and that line names no tool.
fn is_prose(comment: &str) -> bool {
    let body = comment.trim_start_matches(['/', '*', '#', '!']);
    let opening = body.trim_start_matches(|each: char| each.is_whitespace() || each == '*');
    let Some(first_word) = opening.split_whitespace().next() else {
        return true;
    };
    let first_line = opening.lines().next().unwrap_or_default().to_lowercase();
    let mut letters = first_word.trim_end_matches([',', '.']).chars();
    body.starts_with(char::is_whitespace)
        && letters.all(|each| each.is_alphanumeric() || "_`'".contains(each))
        && !TOOL_WORDS.iter().any(|word| first_line.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_that_a_tool_may_read_is_no_prose() {
        for directive in [
            "#!/usr/bin/env python",
            "# type: ignore",
            "# noqa",
            "# -*- coding: latin-1 -*-",
            "//go:build linux",
            "// +build linux",
            "// @ts-expect-error",
            "/* c8 ignore next */",
            "// some-tool-of-tomorrow",
        ] {
            assert!(!is_prose(directive), "{directive}");
        }
        for prose in [
            "# Sends it.",
            "/// Returns a",
            "/**\n * Hello, you\n */",
            "//",
        ] {
            assert!(is_prose(prose), "{prose}");
        }
    }
}
