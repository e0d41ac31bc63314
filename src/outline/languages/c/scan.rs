//! C and C++: splits a file into declarations and follows its scopes. Macros are never expanded, so no grammar fits.

use super::head::{Declared, Head, is_macro_name};
use crate::outline::found::{Found, Listed};
use crate::outline::lex::{
    Balanced, Repair, Syntax, Token, TokenKind, closing_brace, is_word_byte, split_directive,
};
use crate::outline::limits::{MAX_DEFINITIONS, MAX_DEPTH};

/// A longer run of tokens is data, not a declaration.
const MAX_TOKENS: usize = 4096;

/// A namespace, a linkage block or the body of a type.
struct OpenBlock {
    index: Option<usize>,
    /// For a type, the declaration that goes on after its closing brace.
    outer: Option<Vec<Token>>,
}

struct CScanner<'a> {
    text: &'a str,
    tokens: Balanced<'a>,
    found: Vec<Found>,
    scopes: Vec<OpenBlock>,
    /// The declaration so far. A block in it is reduced to its two braces.
    head: Vec<Token>,
    /// How many of its round and square brackets are open.
    depth: usize,
    /// Whether the head is only macro calls so far.
    is_macros: bool,
    /// Whether it has had an initialiser, and if so whether after a `=`.
    value: Option<bool>,
    /// How many of the head's tokens came before the latest `#if`.
    before_if: usize,
    /// The head's length and depth at an `#else` that offers another version of it.
    before_else: Option<(usize, usize)>,
    /// The type whose body stands in this declaration.
    defined_type: Option<usize>,
    /// `int f(a) int a;` turns out to be a definition if a bare block comes next. With the count of finds before it.
    old_style: Option<(Found, usize)>,
}

pub(super) fn scan(text: &str) -> Vec<Found> {
    let run = |repair| {
        let mut scanner = CScanner {
            text,
            tokens: Balanced::new(text, Syntax::C, repair),
            found: Vec::new(),
            scopes: Vec::new(),
            head: Vec::new(),
            depth: 0,
            is_macros: true,
            value: None,
            before_if: 0,
            before_else: None,
            defined_type: None,
            old_style: None,
        };
        while scanner.found.len() <= MAX_DEFINITIONS
            && let Some(token) = scanner.tokens.next()
        {
            scanner.take(token);
        }
        scanner
    };
    let first = run(Repair::No);
    if first.tokens.is_damaged() {
        run(Repair::ByIndentation).found
    } else {
        first.found
    }
}

impl CScanner<'_> {
    fn take(&mut self, token: Token) {
        match token.kind {
            TokenKind::Directive => self.directive(token),
            TokenKind::Comment | TokenKind::Dropped => {}
            TokenKind::Mark(b'{') if self.depth > 0 => self.pass_block(token),
            TokenKind::Mark(b'{') => self.open(token),
            TokenKind::Mark(b'}') => self.close(token),
            TokenKind::Mark(b';') if self.depth == 0 => self.finish(token.end),
            TokenKind::Mark(b':') if self.depth == 0 && self.follows_access_word(token) => {
                self.reset()
            }
            // A bracket that was never closed: what follows is a new declaration.
            TokenKind::Mark(b')' | b']') if token.start == token.end && self.depth <= 1 => {
                self.reset()
            }
            _ => self.push(token),
        }
    }

    fn push(&mut self, token: Token) {
        if self.depth == 0 {
            let word = token.word(self.text);
            let lacks_semicolon = self.defined_type.is_some()
                && matches!(word, "class" | "enum" | "struct" | "union");
            if lacks_semicolon || (self.is_macros && self.begins_afresh(token)) {
                self.reset();
            }
            self.is_macros &= is_macro_name(word) || word.starts_with("__") || token.is(b'(');
        }
        match token.kind {
            TokenKind::Mark(b'(' | b'[') => self.depth += 1,
            TokenKind::Mark(b')' | b']') => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.head.len() < MAX_TOKENS {
            self.head.push(token);
        }
    }

    /// Whether a gap parts this token from macro calls that had no semicolon.
    fn begins_afresh(&self, token: Token) -> bool {
        let begins_line = token.kind == TokenKind::Word && token.indent.is_some();
        let last = match self.head.last() {
            Some(last) if begins_line => last,
            _ => return false,
        };
        let gap = &self.text[last.end..token.start];
        self.head.len() == MAX_TOKENS || gap.bytes().filter(|&byte| byte == b'\n').nth(1).is_some()
    }

    fn follows_access_word(&self, colon: Token) -> bool {
        let word = self.head.last().map_or("", |last| last.word(self.text));
        matches!(
            word,
            "public" | "protected" | "private" | "signals" | "slots" | "Q_SIGNALS" | "Q_SLOTS"
        ) && !self.text[colon.end..].starts_with(':')
    }

    /// Forgets the declaration so far.
    fn reset(&mut self) {
        self.head.clear();
        self.depth = 0;
        self.is_macros = true;
        self.defined_type = None;
        self.value = None;
        self.before_if = 0;
        self.before_else = None;
    }

    /// The closing brace of the block that was just opened.
    fn block_end(&mut self) -> Token {
        closing_brace(&mut self.tokens).unwrap_or(Token {
            start: self.text.len(),
            end: self.text.len(),
            ..Token::START
        })
    }

    /// The end of the function body that was just opened. Of what it holds, only types are listed.
    fn body_end(&mut self) -> usize {
        let (mut depth, mut begins_statement) = (1, true);
        while let Some(token) = self.tokens.next() {
            match token.kind {
                TokenKind::Mark(b'{') => depth += 1,
                TokenKind::Mark(b'}') if depth == 1 => return token.end,
                TokenKind::Mark(b'}') => depth -= 1,
                TokenKind::Word if begins_statement && self.opens_local_type(token) => {
                    self.local_type(token)
                }
                TokenKind::Comment | TokenKind::Directive | TokenKind::Dropped => continue,
                _ => {}
            }
            begins_statement = matches!(token.kind, TokenKind::Mark(b';' | b'{' | b'}'))
                || (begins_statement && matches!(token.word(self.text), "const" | "static"));
        }
        self.text.len()
    }

    fn opens_local_type(&self, key: Token) -> bool {
        if !matches!(key.word(self.text), "class" | "enum" | "struct" | "union") {
            return false;
        }
        let mut ahead = self
            .tokens
            .ahead()
            .filter(|token| !matches!(token.word(self.text), "class" | "final"));
        let is_in_head = |token: &Token| {
            matches!(
                token.kind,
                TokenKind::Word | TokenKind::Mark(b':' | b',' | b'<' | b'>')
            )
        };
        ahead
            .next()
            .is_some_and(|name| name.kind == TokenKind::Word)
            && ahead.next().is_some_and(|next| {
                next.is(b'{')
                    || (next.is(b':')
                        && ahead
                            .take(32)
                            .find(|token| !is_in_head(token))
                            .is_some_and(|end| end.is(b'{')))
            })
    }

    fn local_type(&mut self, key: Token) {
        self.reset();
        self.push(key);
        let outside = self.scopes.len();
        let mut has_opened = false;
        while (!has_opened || self.scopes.len() > outside)
            && let Some(token) = self.tokens.next()
        {
            has_opened |= token.is(b'{');
            self.take(token);
        }
    }

    fn pass_block(&mut self, open: Token) {
        let close = self.block_end();
        self.push(open);
        self.push(close);
    }

    fn class_name(&self) -> Option<&str> {
        let scope = self.scopes.last().filter(|scope| scope.outer.is_some())?;
        Some(
            scope
                .index
                .map_or("", |index| &self.text[self.found[index].name.clone()]),
        )
    }

    /// Takes a `{` outside any bracket, by what the declaration so far says that it opens.
    fn open(&mut self, brace: Token) {
        let old_style = self.old_style.take();
        if self.head.is_empty() {
            let end = self.block_end().end;
            if let Some((function, count)) = old_style {
                self.found.truncate(count);
                self.found.push(Found {
                    span: function.span.start..end,
                    listed: Listed::Always,
                    ..function
                });
            }
            return;
        }
        // Judging a head once for each of its many initialisers would take quadratic time.
        let may_open_body = self
            .head
            .last()
            .is_some_and(|last| last.is(b')') || last.is(b'}'));
        let is_constraint = self
            .head
            .last()
            .is_some_and(|last| last.word(self.text) == "requires");
        if is_constraint
            || self
                .value
                .is_some_and(|is_assigned| is_assigned || !may_open_body)
        {
            return self.pass_block(brace);
        }
        let declared = if self.head.len() < MAX_TOKENS {
            Head::new(self.text, &self.head).before_block()
        } else {
            Declared::Unknown
        };
        match declared {
            Declared::Scope(found) if self.scopes.len() < MAX_DEPTH => self.enter(found, None),
            Declared::Type(found)
                if self.scopes.len() < MAX_DEPTH && self.defined_type.is_none() =>
            {
                self.head.push(brace);
                let outer = std::mem::take(&mut self.head);
                self.enter(Some(found), Some(outer));
            }
            Declared::Value { is_assigned } => {
                self.value = Some(is_assigned);
                self.pass_block(brace);
            }
            Declared::Function(function) => {
                let end = self.body_end();
                self.found.push(Found {
                    span: function.span.start..end,
                    ..function
                });
                self.reset();
            }
            Declared::Handler => {
                let end = self.block_end().end;
                if let Some(function) = self.found.last_mut() {
                    function.span.end = end;
                }
                self.reset();
            }
            _ => {
                self.block_end();
                self.reset();
            }
        }
    }

    fn enter(&mut self, found: Option<Found>, outer: Option<Vec<Token>>) {
        let is_enum = found.as_ref().is_some_and(|found| found.kind == "enum");
        self.scopes.push(OpenBlock {
            index: found.is_some().then_some(self.found.len()),
            outer,
        });
        self.found.extend(found);
        self.reset();
        if is_enum {
            let brace = self.block_end();
            self.close(brace);
        }
    }

    fn close(&mut self, brace: Token) {
        self.reset();
        let Some(scope) = self.scopes.pop() else {
            return;
        };
        if let Some(index) = scope.index {
            self.found[index].span.end = brace.end;
        }
        // A type whose semicolon is missing must not swallow what follows.
        let is_cut_off = |next: Token| {
            next.indent.is_some() && self.text[brace.end..next.start].matches('\n').count() > 1
        };
        if let Some(outer) = scope.outer
            && !self.tokens.ahead().next().is_some_and(is_cut_off)
        {
            self.head = outer;
            self.is_macros = false;
            self.defined_type = scope.index;
            self.push(brace);
        }
    }

    /// Takes the declaration so far, which a semicolon has ended at `end`.
    fn finish(&mut self, end: usize) {
        if self.head.is_empty() || self.head.len() >= MAX_TOKENS {
            return self.reset();
        }
        let head = Head::new(self.text, &self.head);
        if let Some(function) = head.old_style_function() {
            self.old_style = Some((function, self.found.len()));
        }
        let commas = head.commas();
        if !commas.is_empty() && self.defined_type.is_none() {
            let each = one_by_one(&self.head, &commas);
            let declared = each.iter().filter_map(|tokens| {
                Head::new(self.text, tokens).before_semicolon(self.class_name(), end)
            });
            let declared: Vec<_> = declared.collect();
            self.found.extend(declared);
            return self.reset();
        }
        let declared = head.before_semicolon(self.class_name(), end);
        match (
            self.defined_type.map(|index| &mut self.found[index]),
            declared,
        ) {
            (Some(body), Some(alias)) if alias.kind == "type" => {
                body.span.end = end;
                if body.name.is_empty() {
                    (body.name, body.head) = (alias.name, alias.head);
                } else if self.text[body.name.clone()] != self.text[alias.name.clone()] {
                    self.found.push(alias);
                }
            }
            (Some(body), variable) => {
                if body.name.is_empty() {
                    self.found.extend(variable);
                }
            }
            (None, declared) => self.found.extend(declared),
        }
        self.reset();
    }

    /// Of several versions of one head, the first counts.
    fn directive(&mut self, directive: Token) {
        match split_directive(&self.text[directive.range()]) {
            ("define", rest) => self.define(directive, rest),
            ("if" | "ifdef" | "ifndef", _) => self.before_if = self.head.len(),
            ("else" | "elif", _) if self.head.len() > self.before_if && !self.is_macros => {
                self.before_else
                    .get_or_insert((self.head.len(), self.depth));
            }
            ("endif", _) => {
                if let Some((length, _)) = self
                    .before_else
                    .take()
                    .filter(|(_, depth)| *depth == self.depth)
                {
                    self.head.truncate(length);
                }
            }
            _ => {}
        }
    }

    /// A macro with parameters or a value; a bare flag, such as an include guard, says nothing.
    fn define(&mut self, directive: Token, rest: &str) {
        let start = directive.end - rest.len();
        let length = rest
            .bytes()
            .position(|byte| !is_word_byte(byte))
            .unwrap_or(rest.len());
        let value = rest[length..].trim();
        if value.is_empty() || value.starts_with("/*") || value.starts_with("//") {
            return;
        }
        let parameters = if rest[length..].starts_with('(') {
            rest.find(')')
        } else {
            None
        };
        let name = start..start + length;
        let head = directive.start..parameters.map_or(name.end, |close| start + close + 1);
        self.found.push(Found {
            kind: "macro",
            span: directive.range(),
            head,
            name,
            ..Found::default()
        });
    }
}

/// `int a(int), *b;` as `int a(int)` and `int *b`.
fn one_by_one(tokens: &[Token], commas: &[usize]) -> Vec<Vec<Token>> {
    let words = tokens
        .iter()
        .take_while(|token| token.kind == TokenKind::Word)
        .count();
    let ends_in_name = tokens
        .get(words)
        .is_none_or(|next| !next.is(b'*') && !next.is(b'&'));
    let shared = &tokens[..words.saturating_sub(usize::from(ends_in_name))];
    let ends = commas.iter().skip(1).copied().chain([tokens.len()]);
    let later = commas
        .iter()
        .zip(ends)
        .map(|(comma, end)| [shared, &tokens[comma + 1..end]].concat());
    [tokens[..commas[0]].to_vec()]
        .into_iter()
        .chain(later)
        .filter(|tokens| !tokens.is_empty())
        .collect()
}
