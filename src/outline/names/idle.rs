//! Cuts the idle code out of a text before it is parsed, which is most of the time that a search takes.
//!
//! Code is idle if it has no wanted word, and binds no name that is seen outside it. That is a comment, the body of a
//! function, or a statement in a body that only calls something. Every line keeps its number.

use std::ops::Range;

use super::syntax::WordList;
use super::wanted::WantedWords;
use crate::outline::lex::{Balanced, Repair, Syntax, Token, TokenKind};

/// A statement that begins with one of these is no mere call, though it may look like one.
const STATEMENT_KEYWORDS: WordList = WordList(
    "if for while switch match catch synchronized try function func fn async let const var super this import require",
);
/// A line that ends in one of these goes on in the next.
const PREFIX_KEYWORDS: WordList = WordList(
    "await new typeof void delete return throw yield in of as extends function class go defer let",
);

/// How to tell a language's idle code by its tokens.
pub(crate) struct IdleRules {
    pub syntax: Syntax,
    /// Whether a `{` after these tokens opens code whose names hold only inside it.
    pub opens_body: fn(Statement) -> bool,
    /// Whether the last of these tokens shows that a name outside the function is given a value or a type.
    pub binds_outside: fn(Statement) -> bool,
}

/// The tokens of a statement so far. Of a pair of brackets it has only the two brackets.
#[derive(Clone, Copy)]
pub(crate) struct Statement<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl<'a> Statement<'a> {
    /// The spelling of the token that has so many after it. It is empty if there is none.
    pub fn before_end(self, after_it: usize) -> &'a str {
        match self.tokens.len().checked_sub(after_it + 1) {
            Some(index) => &self.text[self.tokens[index].range()],
            None => "",
        }
    }

    pub fn spellings(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.tokens
            .iter()
            .map(move |token| &self.text[token.range()])
    }

    /// Whether it is like `a.b(…).c(…)`, `await a(…)` or `a!(…)`.
    fn is_mere_call(self) -> bool {
        let mut spellings = self.spellings().skip_while(|first| *first == "await");
        if spellings
            .next()
            .is_none_or(|first| STATEMENT_KEYWORDS.has(first))
        {
            return false;
        }
        let mut previous = "";
        for spelling in spellings {
            if previous != "." && !matches!(spelling, "." | "(" | ")" | "!" | "?") {
                return false;
            }
            previous = spelling;
        }
        previous == ")" && self.tokens[0].kind == TokenKind::Word
    }
}

/// The state inside one pair of brackets.
#[derive(Default)]
struct Bracketed {
    content_start: usize,
    is_body: bool,
    /// The lengths of `tokens` and of `cuts` when it opened.
    first_token: usize,
    first_cut: usize,
    /// Whether the present statement is known to have begun with its first token.
    has_whole_statement: bool,
}

struct Cut {
    range: Range<usize>,
    /// What stands in its place, before its line ends.
    filler: &'static str,
}

struct IdleFinder<'a> {
    text: &'a str,
    rules: &'a IdleRules,
    /// The offsets of the wanted words, in order.
    wanted: Vec<usize>,
    /// The offset of the latest token that binds a name outside its function.
    last_binding: Option<usize>,
    /// The present statement of each level, the outermost first.
    tokens: Vec<Token>,
    level: Bracketed,
    outer: Vec<Bracketed>,
    /// In order. None holds another.
    cuts: Vec<Cut>,
}

/// `None` if nothing can be cut, or the brackets do not pair up.
pub(super) fn without_idle_code(
    text: &str,
    rules: &IdleRules,
    wanted: &WantedWords,
) -> Option<String> {
    if matches!(wanted, WantedWords::All) {
        return None;
    }
    let mut finder = IdleFinder {
        text,
        rules,
        wanted: wanted.find_in(text).map(|word| word.start).collect(),
        last_binding: None,
        tokens: Vec::new(),
        level: Bracketed::default(),
        outer: Vec::new(),
        cuts: Vec::new(),
    };
    finder.wanted.sort_unstable();
    let mut tokens = Balanced::new(text, rules.syntax, Repair::No);
    for token in tokens.by_ref() {
        finder.take(token);
    }
    if tokens.is_damaged() || finder.cuts.is_empty() {
        return None;
    }
    let mut shorter = String::new();
    let mut copied = 0;
    for Cut { range, filler } in finder.cuts {
        shorter.push_str(text[copied..range.start].trim_end_matches([' ', '\t']));
        shorter.push_str(filler);
        let line_ends = memchr::memchr_iter(b'\n', text[range.clone()].as_bytes());
        shorter.extend(line_ends.map(|_| '\n'));
        copied = range.end;
    }
    Some(shorter + &text[copied..])
}

fn is_assertion(callee: &str) -> bool {
    callee
        .strip_prefix("assert")
        .is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

impl IdleFinder<'_> {
    fn statement(&self) -> Statement<'_> {
        Statement {
            text: self.text,
            tokens: &self.tokens[self.level.first_token..],
        }
    }

    fn take(&mut self, token: Token) {
        match token.kind {
            TokenKind::Comment => self.cut_if_idle(token.range(), " "),
            TokenKind::Directive | TokenKind::Dropped => {}
            TokenKind::Mark(b'(' | b'[' | b'{') => self.open(token),
            TokenKind::Mark(b')' | b']' | b'}') => self.close(token),
            TokenKind::Mark(b';') => self.end_statement(""),
            _ => {
                if self.begins_statement(token) {
                    self.end_statement(";");
                }
                self.tokens.push(token);
                if (self.rules.binds_outside)(self.statement()) {
                    self.last_binding = Some(token.start);
                }
            }
        }
    }

    /// Whether a word begins a line, after one that is complete with no semicolon.
    fn begins_statement(&self, token: Token) -> bool {
        let has_optional_semicolons = matches!(self.rules.syntax, Syntax::JavaScript | Syntax::Go);
        if !has_optional_semicolons || token.kind != TokenKind::Word || token.indent.is_none() {
            return false;
        }
        match self.statement().tokens.last() {
            Some(last) if last.kind == TokenKind::Word => {
                !PREFIX_KEYWORDS.has(last.word(self.text))
            }
            Some(last) => last.kind == TokenKind::Literal || last.is(b')') || last.is(b']'),
            None => true,
        }
    }

    fn end_statement(&mut self, filler: &'static str) {
        let statement = self.statement();
        if self.level.is_body
            && self.level.has_whole_statement
            && let [first, .., last] = statement.tokens
            && statement.is_mere_call()
            // TypeScript's `assertPool(value)` gives its argument a type.
            && !(self.rules.syntax == Syntax::JavaScript && is_assertion(first.word(self.text)))
        {
            self.cut_if_idle(first.start..last.end, filler);
        }
        self.tokens.truncate(self.level.first_token);
        self.level.has_whole_statement = true;
    }

    fn open(&mut self, bracket: Token) {
        // Right after a wanted word it may hold that word's arguments, as in Go's `Point{1, 2}`.
        let follows_wanted = self.tokens.last().is_some_and(|last| {
            last.end == bracket.start && self.wanted.binary_search(&last.start).is_ok()
        });
        let is_body =
            bracket.is(b'{') && !follows_wanted && (self.rules.opens_body)(self.statement());
        self.tokens.push(bracket);
        let inner = Bracketed {
            content_start: bracket.end,
            is_body,
            first_token: self.tokens.len(),
            first_cut: self.cuts.len(),
            has_whole_statement: true,
        };
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    fn close(&mut self, bracket: Token) {
        self.end_statement("");
        if self.level.is_body {
            self.cut_if_idle(self.level.content_start..bracket.start, "");
        }
        self.level = self.outer.pop().unwrap_or_default();
        if bracket.is(b'}') {
            // It may have ended a statement, or only a part of one, such as a pattern.
            self.tokens.truncate(self.level.first_token);
            self.level.has_whole_statement = false;
        } else {
            self.tokens.push(bracket);
        }
    }

    fn cut_if_idle(&mut self, range: Range<usize>, filler: &'static str) {
        let next_wanted = self.wanted.partition_point(|start| *start < range.start);
        let has_wanted = self
            .wanted
            .get(next_wanted)
            .is_some_and(|start| *start < range.end);
        let binds = self.last_binding.is_some_and(|start| start >= range.start);
        if range.is_empty() || has_wanted || binds {
            return;
        }
        // The comments after a statement are read before its end is known.
        let own = &self.cuts[self.level.first_cut..];
        let inside =
            self.level.first_cut + own.partition_point(|cut| cut.range.start < range.start);
        let after = self.level.first_cut + own.partition_point(|cut| cut.range.start < range.end);
        self.cuts.splice(inside..after, [Cut { range, filler }]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: IdleRules = IdleRules {
        syntax: Syntax::JavaScript,
        opens_body: |head| head.before_end(0) == ")",
        binds_outside: |head| head.before_end(0) == "exports",
    };

    fn cut(text: &str) -> Option<String> {
        without_idle_code(text, &RULES, &WantedWords::of(["save".to_owned()]))
    }

    #[test]
    fn a_body_goes_unless_it_has_a_wanted_word_or_binds_outside() {
        let text = "a() { x = 1 // c\n }\nb() { save }\nc() { exports.d = 1 }\nclass E { f }";
        let expected = "a() {\n}\nb() { save }\nc() { exports.d = 1 }\nclass E { f }";
        assert_eq!(cut(text).unwrap(), expected);
    }

    #[test]
    fn of_the_statements_in_a_body_only_calls_go() {
        let text = "a() {\nlog(1).x(2) // c\nconst p = f(3)\nawait g(4);\np.save()\nreturn h(5)\n}";
        let expected = "a() {\n; \nconst p = f(3)\n;\np.save()\nreturn h(5)\n}";
        assert_eq!(cut(text).unwrap(), expected);
    }

    #[test]
    fn nothing_is_cut_where_brackets_do_not_pair_up() {
        assert_eq!(cut("a() { x }\nb() { (y }"), None);
    }
}
