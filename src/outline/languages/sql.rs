//! SQL: what each `CREATE` statement makes. The dialects agree on little else.

use std::iter::Peekable;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::lex::{Lexer, Syntax, Token, TokenKind};
use crate::outline::limits::MAX_DEFINITIONS;
use crate::outline::lines::lines;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "sql",
    extensions: &["sql", "psql", "ddl"],
    syntax: Syntax::Sql,
    grammar: Some(|| tree_sitter_sequel::LANGUAGE.into()),
    reader: OutlineReader::Scanner(scan),
    ..PLAIN
};

const KINDS: [&str; 15] = [
    "aggregate",
    "database",
    "domain",
    "event",
    "function",
    "index",
    "package",
    "policy",
    "procedure",
    "schema",
    "sequence",
    "table",
    "trigger",
    "type",
    "view",
];

/// So many tokens may stand between `CREATE` and the kind, as in `OR REPLACE DEFINER = a@b`.
const MAX_MODIFIERS: usize = 16;

struct SqlScanner<'a, I: Iterator<Item = Token>> {
    text: &'a str,
    tokens: Peekable<I>,
    /// Whether `GO` parts the script. The code of a procedure then runs to the end of its batch.
    has_batches: bool,
}

fn scan(text: &str) -> Vec<Found> {
    let has_batches = lines(text).any(|(_, line)| line.trim_end().eq_ignore_ascii_case("go"));
    let mut scanner = SqlScanner {
        text,
        tokens: Lexer::new(text, Syntax::Sql)
            .filter(Token::is_code)
            .peekable(),
        has_batches,
    };
    let mut found = Vec::new();
    let mut previous = Token::START;
    while found.len() <= MAX_DEFINITIONS
        && let Some(token) = scanner.tokens.next()
    {
        if is(text, &token, &["create"]) && (token.indent.is_some() || previous.is(b';')) {
            found.extend(scanner.create(token));
            previous = Token::START;
        } else {
            previous = token;
        }
    }
    found
}

/// Whether the token is one of `words`, in any case.
fn is(text: &str, token: &Token, words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| token.word(text).eq_ignore_ascii_case(word))
}

impl<I: Iterator<Item = Token>> SqlScanner<'_, I> {
    /// What the statement makes whose `CREATE` is `first`.
    fn create(&mut self, first: Token) -> Option<Found> {
        let text = self.text;
        let is_past = |token: &Token| {
            token.is(b';') || token.is(b'(') || is(text, token, &["as", "for", "on", "with"])
        };
        let modifiers = std::iter::from_fn(|| self.tokens.next_if(|token| !is_past(token)));
        let kind_of = |token: Token| {
            KINDS
                .into_iter()
                .find(|kind| is(text, &token, &[kind]))
                .or_else(|| is(text, &token, &["proc"]).then_some("procedure"))
        };
        let kind = modifiers.take(MAX_MODIFIERS).find_map(kind_of)?;
        while self
            .tokens
            .next_if(|token| {
                is(
                    text,
                    token,
                    &["if", "not", "exists", "concurrently", "body", "trigger"],
                )
            })
            .is_some()
        {}
        let mut name = self.name_part()?;
        let start = name.start;
        let mut owner = None;
        while self.tokens.next_if(|token| token.is(b'.')).is_some() {
            owner = Some(start..name.end);
            name = self.name_part()?;
        }
        let has_code = matches!(
            kind,
            "event" | "function" | "package" | "procedure" | "trigger"
        );
        let (parameters_end, end) = self.rest(name, has_code, kind == "package");
        let head_end = if has_code || kind == "index" {
            parameters_end
        } else {
            None
        };
        let head = first.start..head_end.unwrap_or(name.end);
        Some(Found {
            kind,
            span: first.start..end,
            head,
            name: name.range(),
            owner,
            ..Found::default()
        })
    }

    fn name_part(&mut self) -> Option<Token> {
        let text = self.text;
        self.tokens.next_if(|token| {
            matches!(token.kind, TokenKind::Word | TokenKind::Literal) && !is(text, token, &["on"])
        })
    }

    /// Where the first round bracket on the name's line closes, and where the statement ends.
    fn rest(&mut self, name: Token, has_code: bool, is_package: bool) -> (Option<usize>, usize) {
        let text = self.text;
        // Some dialects end a statement with `GO`, a slash or a delimiter of the script's choosing.
        let begins_next = |token: &Token, blocks: usize| {
            token.indent == Some(0)
                && (token.is(b'/')
                    || is(text, token, &["go", "delimiter"])
                    || (blocks == 0 && is(text, token, &["create"])))
        };
        let mut last = name;
        let mut parameters_end = None;
        let mut in_head = true;
        let mut brackets = 0usize;
        // How many `BEGIN`s and `CASE`s are open.
        let mut blocks = 0usize;
        // Among declarations, a semicolon does not end the statement.
        let mut declares = is_package;
        // T-SQL: the code runs to the next `GO`.
        let mut fills_batch = false;
        while let Some(token) = self
            .tokens
            .next_if(|token| !begins_next(token, blocks + usize::from(fills_batch)))
        {
            // A body in quotes is another dialect's.
            fills_batch |= self.has_batches
                && has_code
                && blocks + brackets == 0
                && is(text, &last, &["as"])
                && token.kind == TokenKind::Word;
            in_head &= brackets > 0
                || (token.indent.is_none() && !is(text, &token, &["begin", "as", "for"]));
            match token.kind {
                TokenKind::Mark(b'(') => brackets += 1,
                TokenKind::Mark(b')') => {
                    brackets = brackets.saturating_sub(1);
                    if brackets == 0 && std::mem::take(&mut in_head) {
                        parameters_end = Some(token.end);
                    }
                }
                TokenKind::Mark(b';') if blocks == 0 && !declares && !fills_batch => {
                    return (parameters_end, token.end);
                }
                TokenKind::Word if has_code && brackets == 0 => {
                    let mut is_next = |words: &[&str]| {
                        self.tokens.peek().is_some_and(|next| is(text, next, words))
                    };
                    if is(text, &token, &["end"])
                        && !is_next(&["if", "loop", "while", "repeat", "for"])
                    {
                        blocks = blocks.saturating_sub(1);
                    } else if is(text, &token, &["begin", "case"]) && !is(text, &last, &["end"]) {
                        blocks += usize::from(!is_next(&["tran", "transaction"]));
                        declares = is_package;
                    } else if blocks == 0
                        && is(text, &token, &["declare", "is"])
                        && !is_next(&["not", "null", "distinct"])
                    {
                        declares = true;
                    }
                }
                _ => {}
            }
            last = token;
        }
        (parameters_end, last.end)
    }
}
