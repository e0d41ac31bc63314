//! What the lexer gives.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    /// A string, a number or a regex.
    Literal,
    /// One byte of punctuation.
    Mark(u8),
    Comment,
    /// A preprocessor line, with its continuations.
    Directive,
    /// Text that `Balanced` leaves out.
    Dropped,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Its column, if it is the first on its line.
    pub(crate) indent: Option<u32>,
}

impl Token {
    /// Stands before the first token of a text.
    pub(crate) const START: Self = Self {
        kind: TokenKind::Mark(b';'),
        start: 0,
        end: 0,
        indent: None,
    };

    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn is(&self, mark: u8) -> bool {
        self.kind == TokenKind::Mark(mark)
    }

    pub(crate) fn is_code(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Word | TokenKind::Literal | TokenKind::Mark(_)
        )
    }

    /// Its text if it is a word, else nothing.
    pub(crate) fn word<'a>(&self, text: &'a str) -> &'a str {
        if self.kind == TokenKind::Word {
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

pub(crate) fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

/// Consumes a block whose opening brace has just been read.
pub(crate) fn closing_brace(tokens: &mut impl Iterator<Item = Token>) -> Option<Token> {
    let mut depth = 1;
    tokens.find(|token| {
        depth += i32::from(token.is(b'{')) - i32::from(token.is(b'}'));
        depth == 0
    })
}
