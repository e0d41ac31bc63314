//! One pass over a syntax tree, without recursion, that applies a query to each node.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::pattern::{Capture, Captures, Predicate};
use super::query::{OutlineQuery, Rule, RuleRole};
use super::skeleton::Skeleton;
use crate::outline::found::{Found, Listed};

/// What attributes and wrappers pass on to the next node.
#[derive(Clone, Copy)]
struct Lead {
    start: usize,
    /// The start and the kind of the outermost wrapper.
    wrapper: Option<(usize, u16)>,
}

/// What a node tells its children.
#[derive(Clone, Copy, Default)]
struct Parent {
    kind: u16,
    is_local: bool,
}

struct Walker<'a> {
    query: &'a OutlineQuery,
    skeleton: &'a Skeleton<'a>,
    /// Where in the skeleton the tree's text begins.
    base: usize,
    lead: Option<Lead>,
    found: Vec<Found>,
}

/// What `query` finds in `tree`, which is a parse of the skeleton from the offset `base` on.
pub(super) fn definitions(
    query: &OutlineQuery,
    tree: &Tree,
    skeleton: &Skeleton<'_>,
    base: usize,
) -> Vec<Found> {
    let mut walker = Walker {
        query,
        skeleton,
        base,
        lead: None,
        found: Vec::new(),
    };
    let mut cursor = tree.walk();
    let mut parents: Vec<Parent> = Vec::new();
    loop {
        if let Some(parent) =
            walker.visit(cursor.node(), parents.last().copied().unwrap_or_default())
            && cursor.goto_first_child()
        {
            parents.push(parent);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return walker.found;
            }
            parents.pop();
            walker.lead = None;
        }
    }
}

impl Walker<'_> {
    /// What the node is to its children, unless they are to be skipped.
    fn visit(&mut self, node: Node<'_>, parent: Parent) -> Option<Parent> {
        if !node.is_named() || (node.is_extra() && !node.is_error()) {
            return None;
        }
        let lead = self.lead.take();
        let mut inner = Parent {
            kind: node.kind_id(),
            is_local: parent.is_local,
        };
        let matched = self
            .query
            .rules_for(inner.kind)
            .find_map(|rule| Some((rule, self.try_rule(rule, node, parent, lead)?)));
        let Some((rule, captures)) = matched else {
            return Some(inner);
        };
        let lead = lead.unwrap_or(Lead {
            start: node.start_byte(),
            wrapper: None,
        });
        let (kind, listed) = match rule.role {
            RuleRole::Definition(kind) => (kind, Listed::Always),
            RuleRole::Declaration(kind) => (kind, Listed::UnlessDefined),
            RuleRole::Holder(kind) => (kind, Listed::IfHolder),
            RuleRole::Attached => {
                self.lead = Some(lead);
                return None;
            }
            RuleRole::Wrapper => {
                self.lead = Some(Lead {
                    wrapper: lead.wrapper.or(Some((node.start_byte(), inner.kind))),
                    ..lead
                });
                return Some(inner);
            }
            RuleRole::Local => {
                return Some(Parent {
                    is_local: true,
                    ..inner
                });
            }
            RuleRole::Opaque => return None,
            RuleRole::Plain => return Some(inner),
        };
        inner.is_local |= matches!(kind, "function" | "method" | "constructor" | "test");
        self.record(node, &captures, lead, kind, listed);
        Some(inner)
    }

    /// Adds the definition that a rule has matched at `node`.
    fn record(
        &mut self,
        node: Node<'_>,
        captures: &Captures,
        lead: Lead,
        kind: &'static str,
        listed: Listed,
    ) {
        let end = code_end(node);
        let body = || {
            Some(
                node.child_by_field_id(self.query.body_field?.get())?
                    .byte_range(),
            )
        };
        let head_end = captures.get(Capture::Head).map(|head| head.end);
        let head_end = head_end.or_else(|| Some(captures.get(Capture::Body).or_else(body)?.start));
        // Without a `@name`, the whole head is the name.
        let name = captures
            .get(Capture::Name)
            .or(head_end.map(|end| node.start_byte()..end));
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            let head_start = lead.wrapper.map_or(node.start_byte(), |(start, _)| start);
            self.found.push(Found {
                kind,
                span: self.in_source(lead.start..end),
                head: self.in_source(head_start..head_end.unwrap_or(end)),
                name: self.in_source(name),
                owner: captures
                    .get(Capture::Owner)
                    .map(|owner| self.in_source(owner)),
                listed,
            });
        }
    }

    /// The captures of `rule`, if its pattern matches `node` and its predicates hold.
    fn try_rule(
        &self,
        rule: &Rule,
        node: Node<'_>,
        parent: Parent,
        lead: Option<Lead>,
    ) -> Option<Captures> {
        let mut captures = Captures::default();
        let is_allowed = |word| rule.allowed.contains(&self.text(word));
        if !rule.pattern.matches(node, &mut captures, &is_allowed) {
            return None;
        }
        let holds = |predicate: &Predicate| match predicate {
            Predicate::UpperCase => captures.get(Capture::Name).is_some_and(|name| {
                let name = self.text(name);
                name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
            }),
            Predicate::Multiline => {
                // Only the start is searched, or nested values on one long line would take quadratic time.
                let source = self.skeleton.source[self.in_source(node.byte_range())].as_bytes();
                source.len() > 1024 || source.trim_ascii_end().contains(&b'\n')
            }
            Predicate::TopLevel => !parent.is_local,
            Predicate::WrappedIn(kind) => lead
                .and_then(|lead| lead.wrapper)
                .is_some_and(|(_, outer)| outer == *kind),
            Predicate::ChildOf(kinds) => kinds.contains(&parent.kind),
        };
        rule.predicates.iter().all(holds).then_some(captures)
    }

    fn text(&self, range: Range<usize>) -> &str {
        self.skeleton
            .text
            .get(self.base + range.start..self.base + range.end)
            .unwrap_or_default()
    }

    fn in_source(&self, range: Range<usize>) -> Range<usize> {
        let start = self.skeleton.start_in_source(self.base + range.start);
        start
            ..self
                .skeleton
                .end_in_source(self.base + range.end)
                .max(start)
    }
}

/// Comments at the end of a node belong to what follows it.
fn code_end(node: Node<'_>) -> usize {
    let is_comment = |child: &Node<'_>| child.is_extra() && !child.is_error();
    let mut cursor = node.walk();
    if !cursor.goto_last_child() || !is_comment(&cursor.node()) {
        return node.end_byte();
    }
    node.children(&mut cursor)
        .filter(|child| !is_comment(child))
        .last()
        .unwrap_or(node)
        .end_byte()
}
