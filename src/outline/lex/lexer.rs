//! Splits a text into words, marks, comments and directives. Literals are in a file of their own.

use super::syntax::Syntax;
use super::token::{Token, TokenKind, is_word_byte};

/// The tokens of a text, in linear time whatever the text. They begin and end on character boundaries.
#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    pub(super) text: &'a str,
    pub(super) syntax: Syntax,
    pub(super) at: usize,
    /// The last token that was code.
    pub(super) previous: Token,
    /// How many string interpolations lie around this lexer.
    pub(super) holes: u8,
    /// A search for the end of a regex has failed up to here.
    pub(super) no_regex_before: usize,
    /// In a damaged file, a lost quote should cost only its own line.
    pub(super) short_strings: bool,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, syntax: Syntax) -> Self {
        Self {
            text,
            syntax,
            at: 0,
            previous: Token::START,
            holes: 0,
            no_regex_before: 0,
            short_strings: false,
        }
    }

    pub(crate) fn starting_at(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub(super) fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    pub(super) fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }

    /// The end of the run of bytes from `at` that pass the test.
    pub(super) fn run(&self, at: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest(at);
        at + rest
            .iter()
            .position(|&byte| !test(byte))
            .unwrap_or(rest.len())
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', self.rest(at)).map_or(self.text.len(), |offset| at + offset)
    }

    /// Just past the next `close`, or the end of the text.
    pub(super) fn past(&self, at: usize, close: &[u8]) -> usize {
        memchr::memmem::find(self.rest(at), close)
            .map_or(self.text.len(), |offset| at + offset + close.len())
    }

    /// Moves to the next token, and gives its column if a line break came first.
    fn skip_space(&mut self) -> Option<u32> {
        let mut indent = (self.at == 0).then_some(0u32);
        loop {
            match self.byte(self.at) {
                b' ' => indent = indent.map(|column| column + 1),
                b'\t' => indent = indent.map(|column| column / 8 * 8 + 8),
                b'\n' => indent = Some(0),
                b'\r' | 0x0b | 0x0c => {}
                b'\\' if self.byte(self.at + 1) == b'\n' => self.at += 1,
                b'\\' if self.rest(self.at + 1).starts_with(b"\r\n") => self.at += 2,
                _ => return indent,
            }
            self.at += 1;
        }
    }

    /// The kind and the end of the token that begins at `start`.
    fn scan(&mut self, start: usize, starts_line: bool) -> (TokenKind, usize) {
        let (byte, next) = (self.byte(start), self.byte(start + 1));
        let syntax = self.syntax;
        if syntax == Syntax::Php && (start == 0 || (byte, next) == (b'?', b'>')) {
            return (TokenKind::Literal, self.past(start, b"<?"));
        }
        if is_word_byte(byte) {
            let mut end = self.run(start, is_word_byte);
            if !byte.is_ascii_digit() {
                return self
                    .prefixed_string(start, end)
                    .map_or((TokenKind::Word, end), |end| (TokenKind::Literal, end));
            }
            while syntax == Syntax::C
                && self.byte(end) == b'\''
                && self.byte(end + 1).is_ascii_hexdigit()
            {
                end = self.run(end + 1, is_word_byte);
            }
            return (TokenKind::Literal, end);
        }
        match (byte, next) {
            (b'/', b'*') if syntax.has_block_comments() => {
                (TokenKind::Comment, self.comment_end(start))
            }
            (b'/', b'/') if self.is_in_address(start) => (TokenKind::Literal, start + 2),
            (b'/', b'/') if syntax.line_comment() == Some("//") => {
                (TokenKind::Comment, self.line_end(start))
            }
            (b'-', b'-') if syntax.line_comment() == Some("--") => {
                (TokenKind::Comment, self.line_end(start))
            }
            (b'#', _) if syntax.line_comment() == Some("#") => {
                (TokenKind::Comment, self.line_end(start))
            }
            (b'#', _) if syntax == Syntax::Php && next != b'[' => {
                (TokenKind::Comment, self.line_end(start))
            }
            (b'#', _) if starts_line && self.is_directive(start) => {
                (TokenKind::Directive, self.directive_end(start))
            }
            (b'"' | b'\'' | b'`' | b'/' | b'#' | b'@' | b'<' | b'[', _) => self
                .literal(start)
                .map_or((TokenKind::Mark(byte), start + 1), |end| {
                    (TokenKind::Literal, end)
                }),
            _ => (TokenKind::Mark(byte), start + 1),
        }
    }

    /// `https://` in JSX text opens no comment.
    fn is_in_address(&self, slashes: usize) -> bool {
        let before = &self.text[..slashes];
        self.syntax == Syntax::JavaScript
            && (before.ends_with("http:") || before.ends_with("https:"))
    }

    fn is_directive(&self, start: usize) -> bool {
        match self.syntax {
            Syntax::C | Syntax::CSharp => true,
            Syntax::Swift => ["#if", "#else", "#endif"]
                .iter()
                .any(|name| self.text[start..].starts_with(name)),
            _ => false,
        }
    }

    fn comment_end(&self, start: usize) -> usize {
        let nests = self.syntax.nests_comments();
        let mut at = start + 2;
        let mut depth = 1;
        // Just past the latest `/*`, whose star cannot also be that of a `*/`.
        let mut fresh = at;
        while let Some(offset) = memchr::memchr(b'/', self.rest(at)) {
            let slash = at + offset;
            at = slash + 1;
            if slash > fresh && self.byte(slash - 1) == b'*' {
                depth -= 1;
                if depth == 0 {
                    return at;
                }
            } else if nests && self.byte(at) == b'*' {
                depth += 1;
                fresh = at + 1;
            }
        }
        self.text.len()
    }

    fn directive_end(&self, start: usize) -> usize {
        if self.syntax != Syntax::C {
            return self.line_end(start);
        }
        let mut at = start;
        while let Some(offset) = memchr::memchr3(b'\n', b'/', b'"', self.rest(at)) {
            at += offset;
            at = match (self.byte(at), self.byte(at + 1)) {
                (b'\n', _)
                    if self.text[..at]
                        .trim_end_matches([' ', '\t', '\r'])
                        .ends_with('\\') =>
                {
                    at + 1
                }
                (b'\n', _) => return at,
                (b'/', b'*') => self.comment_end(at),
                (b'/', b'/') => self.line_end(at),
                (b'"', _) => self.short_string(at),
                _ => at + 1,
            };
        }
        self.text.len()
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let indent = self.skip_space();
        let start = self.at;
        if start >= self.text.len() {
            return None;
        }
        let (kind, end) = self.scan(start, indent.is_some());
        let token = Token {
            kind,
            start,
            end,
            indent,
        };
        self.at = end;
        if token.is_code() {
            self.previous = token;
        }
        Some(token)
    }
}
