//! Reads query files. They are in tree-sitter's notation, but its own compiler takes 10 to 500 ms for each of them,
//! longer than most outlines take in all.

use std::mem::take;
use std::num::NonZeroU16;

use super::pattern::{Capture, ChildTest, Pattern, Predicate, Shape};

/// What a match means, from the capture on the whole pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RuleRole {
    /// `@definition.KIND`
    Definition(&'static str),
    /// `@declaration.KIND`: listed unless a sibling of that name has a body.
    Declaration(&'static str),
    /// `@holder.KIND`: listed if it holds definitions.
    Holder(&'static str),
    /// `@attached`: part of the definition that follows, as an attribute is.
    Attached,
    /// `@wrapper`: its first child's span and signature begin here, as with `export`.
    Wrapper,
    /// `@local`: what it holds is not at the top level.
    Local,
    /// `@opaque`: nothing inside is listed.
    Opaque,
    /// `@plain`: no later pattern applies.
    Plain,
}

pub(super) struct Rule {
    pub(super) pattern: Pattern,
    pub(super) role: RuleRole,
    pub(super) predicates: Vec<Predicate>,
    /// What its `@word` may be.
    pub(super) allowed: Vec<&'static str>,
}

pub(super) struct OutlineQuery {
    rules: Vec<Rule>,
    /// For each kind of node, the rules that can match it, in the order of the file.
    by_kind: Vec<Vec<usize>>,
    pub(super) body_field: Option<NonZeroU16>,
}

impl OutlineQuery {
    /// The files are part of the program, and tested. A mistake in one is a bug, and panics.
    pub(super) fn new(grammar: &tree_sitter::Language, sources: &[&'static str]) -> Self {
        let mut words: Vec<&'static str> =
            sources.iter().flat_map(|source| words(source)).collect();
        words.reverse();
        let mut reader = QueryParser {
            grammar,
            words,
            predicates: Vec::new(),
            allowed: Vec::new(),
            role: None,
        };
        let by_kind = vec![Vec::new(); grammar.node_kind_count()];
        let mut query = Self {
            rules: Vec::new(),
            by_kind,
            body_field: grammar.field_id_for_name("body"),
        };
        while !reader.words.is_empty() {
            let pattern = reader.pattern();
            for kind in pattern.kinds() {
                query.by_kind[usize::from(kind)].push(query.rules.len());
            }
            let role = reader.role.take().expect("every pattern has a role");
            query.rules.push(Rule {
                pattern,
                role,
                predicates: take(&mut reader.predicates),
                allowed: take(&mut reader.allowed),
            });
        }
        query
    }

    pub(super) fn rules_for(&self, kind: u16) -> impl Iterator<Item = &Rule> {
        self.by_kind
            .get(usize::from(kind))
            .into_iter()
            .flatten()
            .map(|&index| &self.rules[index])
    }
}

fn words(mut rest: &'static str) -> impl Iterator<Item = &'static str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        while rest.starts_with(';') {
            rest = rest.split_once('\n')?.1.trim_ascii_start();
        }
        let length = match rest.bytes().next()? {
            b'(' | b')' | b'[' | b']' => 1,
            b'"' => rest[1..].find('"')? + 2,
            _ => rest
                .bytes()
                .position(|byte| byte.is_ascii_whitespace() || b"()[]".contains(&byte))?,
        };
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}

struct QueryParser<'a> {
    grammar: &'a tree_sitter::Language,
    /// Last first.
    words: Vec<&'static str>,
    predicates: Vec<Predicate>,
    allowed: Vec<&'static str>,
    role: Option<RuleRole>,
}

impl QueryParser<'_> {
    fn next(&mut self) -> &'static str {
        self.words.pop().expect("the query goes on")
    }

    fn eat(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| *next == word).is_some()
    }

    fn kind(&self, name: &str, is_named: bool) -> u16 {
        let kind = self.grammar.id_for_node_kind(name, is_named);
        assert!(kind != 0, "the grammar has no node {name}");
        kind
    }

    fn field(&self, name: &str) -> NonZeroU16 {
        self.grammar
            .field_id_for_name(name)
            .unwrap_or_else(|| panic!("the grammar has no field {name}"))
    }

    fn pattern(&mut self) -> Pattern {
        let shape = match self.next() {
            "[" => Shape::Any(
                std::iter::from_fn(|| (!self.eat("]")).then(|| self.pattern())).collect(),
            ),
            "(" if matches!(self.words.last(), Some(&("(" | "["))) => {
                let inner = self.pattern();
                assert!(
                    self.steps().is_empty(),
                    "only predicates may follow a pattern in a group"
                );
                return inner;
            }
            "(" => {
                let name = self.next();
                Shape::Node {
                    kind: (name != "_").then(|| self.kind(name, true)),
                    steps: self.steps(),
                }
            }
            "_" => Shape::Node {
                kind: None,
                steps: Vec::new(),
            },
            text => Shape::Node {
                kind: Some(self.kind(text.trim_matches('"'), false)),
                steps: Vec::new(),
            },
        };
        let is_optional = self.eat("?");
        let mut captures = Vec::new();
        while let Some(word) = self.words.pop_if(|next| next.starts_with('@')) {
            match role(word) {
                Some(role) => self.role = Some(role),
                None => captures.push(capture(word)),
            }
        }
        Pattern {
            shape,
            is_optional,
            captures,
        }
    }

    /// The children and predicates up to the closing bracket.
    fn steps(&mut self) -> Vec<ChildTest> {
        let mut steps = Vec::new();
        while !self.eat(")") {
            if let [.., name, "("] = self.words[..]
                && name.starts_with('#')
            {
                self.next();
                self.predicate();
            } else if let Some(word) = self.words.pop_if(|next| next.starts_with('!')) {
                steps.push(ChildTest::Lacks(self.field(&word[1..])));
            } else if let Some(word) = self.words.pop_if(|next| next.ends_with(':')) {
                steps.push(ChildTest::Field(
                    self.field(word.trim_end_matches(':')),
                    self.pattern(),
                ));
            } else if self.eat(".") {
                steps.push(ChildTest::First(self.pattern()));
            } else {
                steps.push(ChildTest::Child(self.pattern()));
            }
        }
        steps
    }

    fn predicate(&mut self) {
        let words = std::iter::from_fn(|| Some(self.next()).filter(|word| *word != ")"));
        let words: Vec<_> = words.map(|word| word.trim_matches('"')).collect();
        let predicate = match words[..] {
            ["#any-of?", "@word", ref values @ ..] => return self.allowed.extend(values),
            ["#upper-case?", "@name"] => Predicate::UpperCase,
            ["#multiline?"] => Predicate::Multiline,
            ["#top-level?"] => Predicate::TopLevel,
            ["#wrapped-in?", kind] => Predicate::WrappedIn(self.kind(kind, true)),
            ["#child-of?", ref kinds @ ..] => {
                Predicate::ChildOf(kinds.iter().map(|kind| self.kind(kind, true)).collect())
            }
            _ => panic!("unknown predicate {words:?}"),
        };
        self.predicates.push(predicate);
    }
}

fn role(word: &'static str) -> Option<RuleRole> {
    Some(match word.split_once('.').unwrap_or((word, "")) {
        ("@definition", kind) => RuleRole::Definition(kind),
        ("@declaration", kind) => RuleRole::Declaration(kind),
        ("@holder", kind) => RuleRole::Holder(kind),
        ("@attached", _) => RuleRole::Attached,
        ("@wrapper", _) => RuleRole::Wrapper,
        ("@local", _) => RuleRole::Local,
        ("@opaque", _) => RuleRole::Opaque,
        ("@plain", _) => RuleRole::Plain,
        _ => return None,
    })
}

fn capture(word: &str) -> Capture {
    match word {
        "@name" => Capture::Name,
        "@owner" => Capture::Owner,
        "@body" => Capture::Body,
        "@head" => Capture::Head,
        "@word" => Capture::Word,
        _ => panic!("unknown capture {word}"),
    }
}
