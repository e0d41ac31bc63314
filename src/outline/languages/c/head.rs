//! What one C or C++ declaration declares, judged by its shape, since any word may be a macro.

use std::ops::Range;

use crate::outline::found::{Found, Listed};
use crate::outline::lex::{Token, TokenKind};

/// What a block belongs to.
pub(super) enum Declared {
    /// A namespace, or nothing with a name.
    Scope(Option<Found>),
    Type(Found),
    Function(Found),
    /// A `catch` after a function's `try` block.
    Handler,
    /// An initialiser, with or without `=`: the declaration goes on.
    Value {
        is_assigned: bool,
    },
    Unknown,
}

/// One token, or a bracket with all that it holds.
#[derive(Clone, Copy)]
struct TokenGroup {
    first: usize,
    last: usize,
}

/// A name and the parameter list after it, as indexes of parts.
struct Declarator {
    name: Range<usize>,
    first: usize,
    parameters: usize,
}

/// The tokens of a declaration, up to its block or its semicolon. Its methods take indexes of `parts`.
pub(super) struct Head<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// Without a leading `template <…>`.
    parts: Vec<TokenGroup>,
}

pub(super) fn is_macro_name(word: &str) -> bool {
    word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Words that take brackets but name no function.
#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(word,
        "" | "alignas" | "_Alignas" | "asm" | "__asm" | "__asm__" | "_Atomic" | "__attribute" | "__attribute__"
        | "__declspec" | "decltype" | "explicit" | "noexcept" | "_Pragma" | "__pragma" | "requires" | "sizeof"
        | "static_assert" | "_Static_assert" | "throw" | "typeof" | "__typeof" | "__typeof__"
        | "if" | "for" | "while" | "switch" | "return"
    ) || is_type_word(word)
}

#[rustfmt::skip]
fn is_type_word(word: &str) -> bool {
    matches!(word,
        "auto" | "bool" | "char" | "const" | "double" | "float" | "int" | "long" | "short" | "signed" | "unsigned"
        | "void" | "volatile"
    )
}

impl<'a> Head<'a> {
    pub(super) fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        let mut head = Self {
            text,
            tokens,
            parts: Vec::with_capacity(tokens.len()),
        };
        let mut angles_pair = true;
        let mut first = 0;
        while first < tokens.len() {
            let before = head
                .parts
                .len()
                .checked_sub(1)
                .map_or("", |index| head.word(index));
            let last = match tokens[first].kind {
                TokenKind::Mark(b'(' | b'[' | b'{') => {
                    closing(tokens, first, false).unwrap_or(tokens.len() - 1)
                }
                TokenKind::Mark(b'<') if angles_pair && !matches!(before, "" | "operator") => {
                    let close = closing(tokens, first, true);
                    angles_pair = close.is_some();
                    close.unwrap_or(first)
                }
                _ => first,
            };
            head.parts.push(TokenGroup { first, last });
            if before == "template" && tokens[first].is(b'<') {
                head.parts.clear();
            }
            first = last + 1;
        }
        head
    }

    /// The indexes of the tokens that part several declarators.
    pub(super) fn commas(&self) -> Vec<usize> {
        if self.position("operator").is_some() {
            return Vec::new();
        }
        let commas = (0..self.parts.len()).filter(|index| self.is(*index, b','));
        commas.map(|index| self.parts[index].first).collect()
    }

    fn token(&self, index: usize) -> Token {
        self.parts
            .get(index)
            .map_or(Token::START, |part| self.tokens[part.first])
    }

    fn word(&self, index: usize) -> &'a str {
        self.token(index).word(self.text)
    }

    fn is(&self, index: usize, mark: u8) -> bool {
        self.token(index).is(mark)
    }

    fn end(&self, index: usize) -> usize {
        self.tokens[self.parts[index].last].end
    }

    /// What a bracket holds.
    fn inside(&self, index: usize) -> &'a [Token] {
        let TokenGroup { first, last } = self.parts[index];
        self.tokens.get(first + 1..last).unwrap_or_default()
    }

    fn position(&self, word: &str) -> Option<usize> {
        (0..self.parts.len()).find(|&index| self.word(index) == word)
    }

    fn is_lone_colon(&self, index: usize) -> bool {
        self.is(index, b':') && !self.is(index + 1, b':') && !self.is(index.wrapping_sub(1), b':')
    }

    /// The `=` of an initialiser.
    fn assignment(&self) -> Option<usize> {
        let operator = self
            .operator()
            .map_or(0..0, |operator| operator.first..operator.parameters);
        (0..self.parts.len()).find(|index| self.is(*index, b'=') && !operator.contains(index))
    }

    fn found(&self, kind: &'static str, name: Range<usize>, head_end: usize) -> Found {
        let span = self.tokens[0].start..self.tokens[self.tokens.len() - 1].end;
        Found {
            kind,
            span,
            head: self.token(0).start..head_end,
            name,
            ..Found::default()
        }
    }

    pub(super) fn before_block(&self) -> Declared {
        let Some(last) = self.parts.len().checked_sub(1) else {
            return Declared::Unknown;
        };
        if self.word(0) == "catch" {
            return Declared::Handler;
        }
        if self.token(last).kind == TokenKind::Literal
            && self.word(last.wrapping_sub(1)) == "extern"
        {
            return Declared::Scope(None);
        }
        if self.assignment().is_some() {
            return Declared::Value { is_assigned: true };
        }
        if let Some(keyword) = self.position("namespace") {
            return Declared::Scope(self.namespace(keyword));
        }
        if let Some(found) = self.type_with_body() {
            return Declared::Type(found);
        }
        let is_named = !self.word(last).is_empty() || self.is(last, b'<') || self.is(last, b'[');
        match self.declarator(self.parts.len()) {
            // `Foo() : member{1}`
            Some(found)
                if is_named && (found.parameters..last).any(|at| self.is_lone_colon(at)) =>
            {
                Declared::Value { is_assigned: false }
            }
            Some(found) => Declared::Function(self.function(&found)),
            None if is_named && last > 0 => Declared::Value { is_assigned: false },
            None => Declared::Unknown,
        }
    }

    /// `class` is the name of the type whose body this declaration stands in.
    pub(super) fn before_semicolon(&self, class: Option<&str>, end: usize) -> Option<Found> {
        let assignment = self.assignment();
        let limit = assignment.unwrap_or(self.parts.len());
        let last = limit.checked_sub(1)?;
        let found = if self.position("typedef").is_some() {
            Found {
                listed: Listed::UnlessDefined,
                ..self.found("type", self.declared_name(limit)?, end)
            }
        } else if assignment.is_some() && matches!(self.word(0), "using" | "concept") {
            self.found("type", self.token(1).range(), end)
        } else if matches!(self.word(0), "using" | "friend" | "namespace" | "template") {
            return None;
        } else if let Some(declarator) = self
            .declarator(limit)
            .filter(|found| self.is_prototype(found, class))
        {
            // A class's declarations are its interface, and overloads share a name.
            let listed = if class.is_some() {
                Listed::Always
            } else {
                Listed::UnlessDefined
            };
            Found {
                listed,
                ..self.function(&declarator)
            }
        } else if class.is_none() && self.text[self.token(assignment?).start..end].contains('\n') {
            self.found("variable", self.declared_name(limit)?, self.end(last))
        } else {
            return None;
        };
        Some(Found {
            span: found.span.start..end,
            ..found
        })
    }

    /// `int f(a, b) int a`, up to the first semicolon.
    pub(super) fn old_style_function(&self) -> Option<Found> {
        let list = (1..self.parts.len()).rfind(|&index| self.is_old_style_list(index))?;
        let declarator = self.declarator_at(list)?;
        Some(self.found("function", declarator.name, self.end(list)))
    }

    fn is_old_style_list(&self, index: usize) -> bool {
        if !self.is(index, b'(') || self.word(index + 1).is_empty() {
            return false;
        }
        let (names, after) = (
            self.inside(index),
            &self.tokens[self.parts[index].last + 1..],
        );
        let is_list = names
            .iter()
            .enumerate()
            .all(|(at, each)| [each.kind == TokenKind::Word, each.is(b',')][at % 2]);
        let is_parameter = |token: &Token| {
            names
                .iter()
                .step_by(2)
                .any(|name| name.word(self.text) == token.word(self.text))
        };
        is_list && after.iter().take(16).any(is_parameter)
    }

    fn namespace(&self, keyword: usize) -> Option<Found> {
        let first = keyword + 1;
        let mut last = first;
        while self.is(last + 1, b':') && !self.word(last + 3).is_empty() {
            last += 3;
        }
        if self.word(first).is_empty() {
            return None;
        }
        Some(self.found(
            "namespace",
            self.token(first).start..self.end(last),
            self.end(last),
        ))
    }

    fn type_with_body(&self) -> Option<Found> {
        let key_of = |index| {
            ["struct", "class", "union", "enum"]
                .into_iter()
                .find(|key| *key == self.word(index))
        };
        let key = (0..self.parts.len()).rfind(|&index| key_of(index).is_some())?;
        let kind = if self.word(key.wrapping_sub(1)) == "enum" {
            "enum"
        } else {
            key_of(key)?
        };
        let end = (key..self.parts.len())
            .find(|&index| self.is_lone_colon(index))
            .unwrap_or(self.parts.len());
        let mut name = None;
        for index in key + 1..end {
            let word = self.word(index);
            let is_marked = is_macro_name(word) || word.starts_with("__") || word == "alignas";
            if word.is_empty() {
                let follows_word = !self.word(index - 1).is_empty();
                match self.token(index).kind {
                    TokenKind::Mark(b':' | b'<') => {}
                    TokenKind::Mark(b'(') if follows_word => {}
                    TokenKind::Mark(b'[') if name.is_none() => {}
                    _ => return None,
                }
            } else if self.is(index + 1, b'(') {
                // An attribute, unless this is a function that returns the type.
                if !is_marked || (name.is_some() && self.has_parameters(index + 1)) {
                    return None;
                }
            } else if word != "final"
                && !(is_marked && name.is_some_and(|at| !is_macro_name(self.word(at))))
            {
                name = Some(index);
            }
        }
        let range = name.map_or(0..0, |index| self.token(index).range());
        let owner = name.and_then(|index| self.owner(index));
        Some(Found {
            owner,
            ..self.found(kind, range, self.end(self.parts.len() - 1))
        })
    }

    /// The first name that a typedef or a variable declares.
    fn declared_name(&self, limit: usize) -> Option<Range<usize>> {
        let limit = (0..limit)
            .find(|&index| self.is(index, b','))
            .unwrap_or(limit);
        let pointer = |index: usize| {
            let inside = if self.is(index, b'(') {
                self.inside(index)
            } else {
                &[]
            };
            let is_pointer = inside.first().is_some_and(|first| first.is(b'*'));
            let is_declarator = is_pointer || self.is(index + 1, b'(') || self.is(index + 1, b'[');
            let before_list = inside
                .split(|token| token.is(b'(') || token.is(b'['))
                .next()?;
            before_list
                .iter()
                .rfind(|token| token.kind == TokenKind::Word && is_declarator)
                .map(Token::range)
        };
        let is_name = |index: &usize| {
            let is_attribute = self.is(index + 1, b'(') && !self.has_parameters(index + 1);
            !is_reserved(self.word(*index)) && !is_attribute
        };
        (0..limit)
            .find_map(pointer)
            .or_else(|| Some(self.token((0..limit).rfind(is_name)?).range()))
    }

    fn operator(&self) -> Option<Declarator> {
        let first = self.position("operator")?;
        let parameters = (first + 2..self.parts.len()).find(|&index| self.is(index, b'('))?;
        let has_attribute =
            self.is(parameters - 1, b'[') && !self.inside(parameters - 1).is_empty();
        let end = self.end(parameters - 1 - usize::from(has_attribute));
        Some(Declarator {
            name: self.token(first).start..end,
            first,
            parameters,
        })
    }

    /// The likeliest `name(…)` before `limit`: macros before and after it look much the same.
    fn declarator(&self, limit: usize) -> Option<Declarator> {
        if let Some(operator) = self
            .operator()
            .filter(|operator| operator.parameters < limit)
        {
            return Some(operator);
        }
        let mut best: Option<(u8, Declarator)> = None;
        for index in 0..limit {
            let is_past =
                self.is_lone_colon(index) || self.is(index, b'-') || self.word(index) == "requires";
            if is_past && best.is_some() {
                break;
            }
            let Some(found) = self.declarator_at(index) else {
                continue;
            };
            let name = &self.text[found.name.clone()];
            let score = 3 * u8::from(!is_macro_name(name))
                + 2 * u8::from(self.has_parameters(found.parameters))
                + u8::from(!name.starts_with("__"));
            if best.as_ref().is_none_or(|(top, _)| score >= *top) {
                best = Some((score, found));
            }
        }
        best.map(|(_, found)| found)
    }

    /// The name whose parameter list is at `parameters`, if that is one.
    fn declarator_at(&self, parameters: usize) -> Option<Declarator> {
        if !self.is(parameters, b'(') || self.is(parameters + 1, b'(') {
            return None;
        }
        let mut first = parameters.checked_sub(1)?;
        if self.is(first, b'(') {
            return self.bracketed_name(first).map(|name| Declarator {
                name,
                first,
                parameters,
            });
        }
        // `name<T>(…)`, and `name OF((…))` from before prototypes.
        let is_wrapped = self
            .inside(parameters)
            .first()
            .is_some_and(|token| token.is(b'('));
        if self.is(first, b'<') || (is_wrapped && is_macro_name(self.word(first))) {
            first = first.checked_sub(1)?;
        }
        if is_reserved(self.word(first)) {
            return None;
        }
        let end = self.end(first);
        first -= usize::from(self.is(first.wrapping_sub(1), b'~'));
        Some(Declarator {
            name: self.token(first).start..end,
            first,
            parameters,
        })
    }

    /// The function in `(name)(…)`, `MAKE(name)(…)` or `(*name(…))(…)`; a plain pointer is none.
    fn bracketed_name(&self, index: usize) -> Option<Range<usize>> {
        let inside = self.inside(index);
        let before = self.token(index.wrapping_sub(1));
        let is_made =
            is_macro_name(before.word(self.text)) && before.end == self.token(index).start;
        match inside {
            [first, ..] if is_made && first.kind == TokenKind::Word => {
                Some(before.start..self.end(index))
            }
            [name] if name.kind == TokenKind::Word => Some(name.range()),
            _ => inside
                .windows(2)
                .find(|pair| pair[0].kind == TokenKind::Word && pair[1].is(b'('))
                .map(|pair| pair[0].range()),
        }
    }

    /// Whether a bracket holds what only a parameter list would: nothing, or a type.
    fn has_parameters(&self, index: usize) -> bool {
        let inside = self.inside(index);
        let declares = |pair: &[Token]| {
            pair[0].kind == TokenKind::Word
                && matches!(
                    pair[1].kind,
                    TokenKind::Word | TokenKind::Mark(b'*' | b'&' | b'<')
                )
        };
        inside
            .first()
            .is_none_or(|first| is_type_word(first.word(self.text)))
            || inside.windows(2).any(declares)
    }

    /// As opposed to a macro call, an annotated field, or a variable with constructor arguments.
    fn is_prototype(&self, declarator: &Declarator, class: Option<&str>) -> bool {
        let name = &self.text[declarator.name.clone()];
        if name.starts_with("operator") || class == Some(name.trim_start_matches('~')) {
            return true;
        }
        let is_value = self
            .inside(declarator.parameters)
            .first()
            .is_some_and(|first| first.kind == TokenKind::Literal);
        let is_unlikely = is_macro_name(name) || name.starts_with("__");
        declarator.first > 0
            && !is_value
            && (!is_unlikely || self.has_parameters(declarator.parameters))
    }

    fn function(&self, declarator: &Declarator) -> Found {
        let after = declarator.parameters..self.parts.len();
        let last = after
            .clone()
            .find(|&index| self.is_lone_colon(index))
            .unwrap_or(after.end)
            - 1;
        let owner = self.owner(declarator.first);
        let kind = if owner.is_some() {
            "method"
        } else {
            "function"
        };
        Found {
            owner,
            ..self.found(kind, declarator.name.clone(), self.end(last))
        }
    }

    /// The `A<T>::B` before the name at `index`.
    fn owner(&self, index: usize) -> Option<Range<usize>> {
        let mut first = index;
        while first >= 3 && self.is(first - 1, b':') && self.is(first - 2, b':') {
            let word = if self.is(first - 3, b'<') {
                first.wrapping_sub(4)
            } else {
                first - 3
            };
            if is_reserved(self.word(word)) {
                break;
            }
            first = word;
        }
        (first < index).then(|| self.token(first).start..self.end(index - 3))
    }
}

/// The index of the token that closes the bracket at `open`.
fn closing(tokens: &[Token], open: usize, is_angle: bool) -> Option<usize> {
    // `a < b` compares.
    let is_spaced = |at: usize| {
        tokens[at - 1].end < tokens[at].start
            && tokens
                .get(at + 1)
                .is_some_and(|next| tokens[at].end < next.start)
    };
    let (mut depth, mut angles) = (0, 0);
    (open..tokens.len()).find(|&index| {
        match tokens[index].kind {
            TokenKind::Mark(b'(' | b'[' | b'{') => depth += 1,
            TokenKind::Mark(b')' | b']' | b'}') => depth -= 1,
            TokenKind::Mark(b'<')
                if is_angle && depth == 0 && (index == open || !is_spaced(index)) =>
            {
                angles += 1
            }
            TokenKind::Mark(b'>') if is_angle && depth == 0 && !tokens[index - 1].is(b'-') => {
                angles -= 1
            }
            _ => {}
        }
        depth == 0 && angles == 0
    })
}
