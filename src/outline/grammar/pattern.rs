//! Patterns, and whether a node matches one.

use std::num::NonZeroU16;
use std::ops::Range;

use tree_sitter::Node;

#[derive(Clone, Copy)]
pub(super) enum Capture {
    /// If several nodes have it, the name runs from the first to the last.
    Name,
    /// What the definition belongs to without lying inside it.
    Owner,
    /// The signature ends before it. By default it is the field `body`.
    Body,
    /// The signature ends with it.
    Head,
    /// Its text must be one of the rule's `#any-of?` values.
    Word,
}

/// The captured ranges, in the parsed text.
#[derive(Clone, Default)]
pub(super) struct Captures([Option<Range<usize>>; 5]);

impl Captures {
    pub(super) fn get(&self, capture: Capture) -> Option<Range<usize>> {
        self.0[capture as usize].clone()
    }
}

pub(super) enum Predicate {
    /// The name has no small letters.
    UpperCase,
    Multiline,
    /// Not inside a function or a `@local` node.
    TopLevel,
    /// The outermost `@wrapper` around the node is of this kind.
    WrappedIn(u16),
    ChildOf(Vec<u16>),
}

pub(super) struct Pattern {
    pub(super) shape: Shape,
    pub(super) is_optional: bool,
    pub(super) captures: Vec<Capture>,
}

pub(super) enum Shape {
    /// Of any kind if it has none.
    Node {
        kind: Option<u16>,
        steps: Vec<ChildTest>,
    },
    Any(Vec<Pattern>),
}

pub(super) enum ChildTest {
    Field(NonZeroU16, Pattern),
    Lacks(NonZeroU16),
    /// The first named child.
    First(Pattern),
    /// The first child that matches.
    Child(Pattern),
}

impl Pattern {
    /// The kinds of node that it can match.
    pub(super) fn kinds(&self) -> Vec<u16> {
        match &self.shape {
            Shape::Node { kind, .. } => kind.iter().copied().collect(),
            Shape::Any(choices) => choices.iter().flat_map(Self::kinds).collect(),
        }
    }

    /// Adds to `captures` only if the node matches. `accept` judges the text of a `@word`.
    pub(super) fn matches(
        &self,
        node: Node<'_>,
        captures: &mut Captures,
        accept: &impl Fn(Range<usize>) -> bool,
    ) -> bool {
        let is_match = match &self.shape {
            Shape::Any(choices) => choices
                .iter()
                .any(|choice| choice.matches(node, captures, accept)),
            Shape::Node { kind, .. } if kind.is_some_and(|kind| kind != node.kind_id()) => false,
            Shape::Node { steps, .. } => {
                let mut trial = captures.clone();
                let is_match = steps
                    .iter()
                    .all(|step| step.holds(node, &mut trial, accept));
                if is_match {
                    *captures = trial;
                }
                is_match
            }
        };
        let is_word = |capture: &Capture| matches!(capture, Capture::Word);
        if !is_match || (self.captures.iter().any(is_word) && !accept(node.byte_range())) {
            return false;
        }
        for &capture in &self.captures {
            let slot = &mut captures.0[capture as usize];
            let start = slot.as_ref().map_or(node.start_byte(), |earlier| {
                earlier.start.min(node.start_byte())
            });
            *slot = Some(start..node.end_byte());
        }
        true
    }
}

impl ChildTest {
    fn holds(
        &self,
        node: Node<'_>,
        captures: &mut Captures,
        accept: &impl Fn(Range<usize>) -> bool,
    ) -> bool {
        let (child, pattern) = match self {
            Self::Lacks(field) => return node.child_by_field_id(field.get()).is_none(),
            Self::Field(field, pattern) => (node.child_by_field_id(field.get()), pattern),
            Self::First(pattern) => (node.named_child(0), pattern),
            Self::Child(pattern) => {
                let is_match = |child| pattern.matches(child, captures, accept);
                return node.children(&mut node.walk()).any(is_match) || pattern.is_optional;
            }
        };
        child.is_some_and(|child| pattern.matches(child, captures, accept)) || pattern.is_optional
    }
}
