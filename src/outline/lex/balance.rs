//! Tokens whose brackets always pair up, whatever `#if` or a half-made edit did to them.

use super::{Lexer, Syntax, Token, TokenKind};

/// Whether indentation may overrule brackets. It is worth trusting only once the brackets have proved wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::outline) enum Repair {
    No,
    ByIndentation,
}

#[derive(Clone, Copy)]
struct OpenBracket {
    close: u8,
    /// Of the statement that opened it.
    indent: u32,
    /// A namespace, whose content is often not indented.
    is_flat: bool,
}

/// A missing bracket is supplied as a token of no width; a stray one comes as [`TokenKind::Dropped`].
pub(in crate::outline) struct Balanced<'a> {
    lexer: Lexer<'a>,
    repair: Repair,
    open: Vec<OpenBracket>,
    /// The bracket depth at each `#if` that is open.
    conditionals: Vec<usize>,
    /// Read, but waiting behind a supplied bracket.
    held: Option<Token>,
    last_end: usize,
    line_indent: u32,
    statement_indent: Option<u32>,
    statement_is_flat: bool,
    damaged: bool,
}

impl<'a> Balanced<'a> {
    pub(crate) fn new(text: &'a str, syntax: Syntax, repair: Repair) -> Self {
        Self {
            lexer: Lexer {
                short_strings: repair == Repair::ByIndentation,
                ..Lexer::new(text, syntax)
            },
            repair,
            open: Vec::new(),
            conditionals: Vec::new(),
            held: None,
            last_end: 0,
            line_indent: 0,
            statement_indent: None,
            statement_is_flat: false,
            damaged: false,
        }
    }

    /// Whether a bracket had to be supplied or dropped so far.
    pub(crate) fn is_damaged(&self) -> bool {
        self.damaged
    }

    /// The code that is yet to come, as it is written.
    pub(crate) fn ahead(&self) -> impl Iterator<Item = Token> + use<'a> {
        self.lexer.clone().filter(Token::is_code)
    }

    /// Every branch of an `#if` is read, unless it is dead or the branch before it left a bracket open.
    fn directive(&mut self, token: Token) -> Token {
        let (name, condition) = split_directive(&self.lexer.text[token.range()]);
        let depth = self.open.len();
        let until_else = match name {
            "if" | "ifdef" | "ifndef" => {
                self.conditionals.push(depth);
                if condition.split(['/', '\r']).next().map(str::trim_end) != Some("0") {
                    return token;
                }
                true
            }
            _ if name.starts_with("el")
                && self
                    .conditionals
                    .last()
                    .is_some_and(|&before| before != depth) =>
            {
                false
            }
            "endif" => {
                self.conditionals.pop();
                return token;
            }
            _ => return token,
        };
        let text = self.lexer.text;
        let mut nested = 0usize;
        for skipped in self
            .lexer
            .by_ref()
            .filter(|each| each.kind == TokenKind::Directive)
        {
            match split_directive(&text[skipped.range()]).0 {
                "if" | "ifdef" | "ifndef" => nested += 1,
                "endif" if nested > 0 => nested -= 1,
                "endif" => {
                    self.conditionals.pop();
                    break;
                }
                name if until_else && nested == 0 && name.starts_with("el") => break,
                _ => {}
            }
        }
        Token {
            kind: TokenKind::Dropped,
            end: self.lexer.at,
            ..token
        }
    }

    /// Whether the token shows that the innermost bracket should have been closed before it.
    fn lacks_closer_before(&self, token: &Token) -> bool {
        let Some(top) = self.open.last() else {
            return false;
        };
        if token.is(b'}') && top.close != b'}' {
            return true;
        }
        let indent = match token.indent {
            Some(indent) if self.repair == Repair::ByIndentation && !top.is_flat => indent,
            _ => return false,
        };
        if token.is(top.close) {
            indent < top.indent
        } else {
            indent <= top.indent && !self.is_label(token)
        }
    }

    /// Whether the token begins `case …:` or `public:`, which may stand as far left as its block does.
    fn is_label(&self, token: &Token) -> bool {
        let next = token.end + usize::from(self.lexer.byte(token.end) == b' ');
        let has_colon = self.lexer.byte(next) == b':' && self.lexer.byte(next + 1) != b':';
        let word = token.word(self.lexer.text);
        word == "case" || (!word.is_empty() && has_colon)
    }

    /// Whether a closing bracket closes nothing that is open.
    fn is_stray(&self, token: &Token) -> bool {
        self.open.last().is_none_or(|top| {
            let is_too_deep =
                token.is(b'}') && token.indent.is_some_and(|indent| indent > top.indent);
            !token.is(top.close)
                || (self.repair == Repair::ByIndentation && is_too_deep && !top.is_flat)
        })
    }

    fn supply_closer(&mut self) -> Option<Token> {
        let top = self.open.pop()?;
        self.damaged = true;
        self.statement_indent = None;
        Some(Token {
            kind: TokenKind::Mark(top.close),
            start: self.last_end,
            end: self.last_end,
            indent: None,
        })
    }

    /// Takes note of the brackets that a token of code opens or closes, and of where its statement began.
    fn follow(&mut self, token: Token) -> Token {
        self.line_indent = token.indent.unwrap_or(self.line_indent);
        let indent = self
            .line_indent
            .min(*self.statement_indent.get_or_insert(self.line_indent));
        match token.kind {
            TokenKind::Mark(b'(') => self.open.push(OpenBracket {
                close: b')',
                indent,
                is_flat: false,
            }),
            TokenKind::Mark(b'[') => self.open.push(OpenBracket {
                close: b']',
                indent,
                is_flat: false,
            }),
            TokenKind::Mark(b'{') => self.open.push(OpenBracket {
                close: b'}',
                indent,
                is_flat: self.statement_is_flat,
            }),
            TokenKind::Mark(b')' | b']' | b'}') if self.is_stray(&token) => {
                self.damaged = true;
                return Token {
                    kind: TokenKind::Dropped,
                    ..token
                };
            }
            TokenKind::Mark(b')' | b']' | b'}') => {
                self.statement_indent = self.open.pop().map(|top| top.indent)
            }
            TokenKind::Word if self.repair == Repair::ByIndentation => {
                self.statement_is_flat |=
                    matches!(token.word(self.lexer.text), "namespace" | "extern");
            }
            _ => {}
        }
        // What follows a label, or stands inside a bracket, is indented in its own right.
        if matches!(
            token.kind,
            TokenKind::Mark(b';' | b'{' | b'}' | b'(' | b'[')
        ) || self.ends_label(&token)
        {
            self.statement_indent = None;
            self.statement_is_flat = false;
        }
        self.last_end = token.end;
        token
    }

    fn ends_label(&self, token: &Token) -> bool {
        token.is(b':')
            && token.start > 0
            && super::is_word_byte(self.lexer.byte(token.start - 1))
            && matches!(self.lexer.byte(token.end), b'\r' | b'\n')
    }
}

impl Iterator for Balanced<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let Some(token) = self.held.take().or_else(|| self.lexer.next()) else {
            return self.supply_closer();
        };
        match token.kind {
            // Most tokens, and nothing to follow.
            TokenKind::Word | TokenKind::Literal if self.repair == Repair::No => {
                self.last_end = token.end;
                Some(token)
            }
            TokenKind::Comment => Some(token),
            TokenKind::Directive => Some(self.directive(token)),
            _ if self.lacks_closer_before(&token) => {
                self.held = Some(token);
                self.supply_closer()
            }
            _ => Some(self.follow(token)),
        }
    }
}

/// The name of a directive, and what follows it.
pub(in crate::outline) fn split_directive(line: &str) -> (&str, &str) {
    let line = line[1..].trim_start();
    let (name, rest) = line.split_at(
        line.bytes()
            .position(|byte| !byte.is_ascii_lowercase())
            .unwrap_or(line.len()),
    );
    (name, rest.trim_start())
}
