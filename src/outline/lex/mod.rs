//! A fast, forgiving lexer. It knows just enough of a language to tell code from comments and strings.

mod balance;
mod literal;

use std::ops::Range;

pub(super) use balance::{Balanced, Repair, split_directive};

/// How a language writes comments and strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    C,
    CSharp,
    Css,
    Go,
    Java,
    JavaScript,
    Json,
    Kotlin,
    Php,
    Python,
    Rust,
    Scala,
    Sql,
    Swift,
    /// `#` comments and plain strings.
    Hash,
    /// `--` comments and plain strings.
    Dashes,
    /// Prose or tags, which are never lexed.
    Markup,
}

impl Syntax {
    /// What opens a comment that runs to the end of its line.
    pub(super) fn line_comment(self) -> Option<&'static str> {
        match self {
            Self::Css | Self::Markup => None,
            Self::Hash | Self::Python => Some("#"),
            Self::Dashes | Self::Sql => Some("--"),
            _ => Some("//"),
        }
    }

    pub(super) fn has_block_comments(self) -> bool {
        !matches!(
            self,
            Self::Dashes | Self::Hash | Self::Python | Self::Markup
        )
    }

    fn nests_comments(self) -> bool {
        matches!(self, Self::Kotlin | Self::Rust | Self::Scala | Self::Swift)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// A string, a number or a regex.
    Literal,
    /// One byte of punctuation.
    Mark(u8),
    Comment,
    /// A preprocessor line, with its continuations.
    Directive,
    /// Text that [`Balanced`] leaves out.
    Dropped,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) start: usize,
    pub(super) end: usize,
    /// Its column, if it is the first on its line.
    pub(super) indent: Option<u32>,
}

impl Token {
    /// Stands before the first token of a text.
    pub(super) const START: Self = Self {
        kind: Kind::Mark(b';'),
        start: 0,
        end: 0,
        indent: None,
    };

    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub(super) fn is(&self, mark: u8) -> bool {
        self.kind == Kind::Mark(mark)
    }

    pub(super) fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Literal | Kind::Mark(_))
    }

    /// Its text if it is a word, else nothing.
    pub(super) fn word<'a>(&self, text: &'a str) -> &'a str {
        if self.kind == Kind::Word {
            &text[self.range()]
        } else {
            ""
        }
    }
}

const WORD_BYTES: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

pub(super) fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

/// Consumes a block whose opening brace has just been read.
pub(super) fn closing_brace(tokens: &mut impl Iterator<Item = Token>) -> Option<Token> {
    let mut depth = 1;
    tokens.find(|token| {
        depth += i32::from(token.is(b'{')) - i32::from(token.is(b'}'));
        depth == 0
    })
}

/// The tokens of a text, in linear time whatever the text. They begin and end on character boundaries.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    syntax: Syntax,
    at: usize,
    /// The last token that was code.
    previous: Token,
    /// How many string interpolations lie around this lexer.
    holes: u8,
    /// A search for the end of a regex has failed up to here.
    no_regex_before: usize,
    /// In a damaged file, a lost quote should cost only its own line.
    short_strings: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, syntax: Syntax) -> Self {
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

    pub(super) fn starting_at(self, at: usize) -> Self {
        Self { at, ..self }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }

    /// The end of the run of bytes from `at` that pass the test.
    fn run(&self, at: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest(at);
        at + rest
            .iter()
            .position(|&byte| !test(byte))
            .unwrap_or(rest.len())
    }

    fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', self.rest(at)).map_or(self.text.len(), |offset| at + offset)
    }

    /// Just past the next `close`, or the end of the text.
    fn past(&self, at: usize, close: &[u8]) -> usize {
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

    fn scan(&mut self, start: usize, starts_line: bool) -> (Kind, usize) {
        let (byte, next) = (self.byte(start), self.byte(start + 1));
        let syntax = self.syntax;
        if syntax == Syntax::Php && (start == 0 || (byte, next) == (b'?', b'>')) {
            return (Kind::Literal, self.past(start, b"<?"));
        }
        if is_word_byte(byte) {
            let mut end = self.run(start, is_word_byte);
            if !byte.is_ascii_digit() {
                return self
                    .prefixed_string(start, end)
                    .map_or((Kind::Word, end), |end| (Kind::Literal, end));
            }
            while syntax == Syntax::C
                && self.byte(end) == b'\''
                && self.byte(end + 1).is_ascii_hexdigit()
            {
                end = self.run(end + 1, is_word_byte);
            }
            return (Kind::Literal, end);
        }
        match (byte, next) {
            (b'/', b'*') if syntax.has_block_comments() => (Kind::Comment, self.comment_end(start)),
            (b'/', b'/') if self.is_in_address(start) => (Kind::Literal, start + 2),
            (b'/', b'/') if syntax.line_comment() == Some("//") => {
                (Kind::Comment, self.line_end(start))
            }
            (b'-', b'-') if syntax.line_comment() == Some("--") => {
                (Kind::Comment, self.line_end(start))
            }
            (b'#', _) if syntax.line_comment() == Some("#") => {
                (Kind::Comment, self.line_end(start))
            }
            (b'#', _) if syntax == Syntax::Php && next != b'[' => {
                (Kind::Comment, self.line_end(start))
            }
            (b'#', _) if starts_line && self.is_directive(start) => {
                (Kind::Directive, self.directive_end(start))
            }
            (b'"' | b'\'' | b'`' | b'/' | b'#' | b'@' | b'<' | b'[', _) => self
                .literal(start)
                .map_or((Kind::Mark(byte), start + 1), |end| (Kind::Literal, end)),
            _ => (Kind::Mark(byte), start + 1),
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
        let (mut at, mut depth) = (start + 2, 1);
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
