//! Reads what an expression or a type refers to.

use tree_sitter::Node;

use super::model::{Expr, Family};
use super::rules::{Field, Rules, has};

/// A longer chain is not followed.
const MAX_DEPTH: usize = 24;
const BUILT_IN: &str = "string list dictionary set tuple integer float string_literal interpreted_string_literal template_string \
    number array regex primitive_type array_type slice_type tuple_type map_type integral_type boolean_type";

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub rules: &'static Rules,
    pub text: &'a str,
}

pub(super) fn part<'t>(node: Node<'t>, field: Field) -> Option<Node<'t>> {
    match field {
        "" => None,
        "<" => children(node).into_iter().next(),
        ">" => children(node).pop(),
        _ => node.child_by_field_name(field),
    }
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

pub(super) fn is_name(node: Node) -> bool {
    node.child_count() == 0
        && (node.kind().contains("identifier") || has("self this super crate", node.kind()))
}

impl<'a> Reader<'a> {
    pub fn word(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    pub fn expr(&self, node: Option<Node>) -> Expr {
        self.read(node, 0).unwrap_or_default()
    }

    pub fn name(&self, word: &str, offset: usize) -> Expr {
        match word {
            _ if word == self.rules.own[0] => Expr::OwnType(offset).called(),
            _ if word == self.rules.own[1] => Expr::OwnType(offset),
            "super" if self.rules.family != Family::Rust => Expr::Bases(offset),
            _ => Expr::Name(word.to_owned(), offset),
        }
    }

    fn read(&self, node: Option<Node>, depth: usize) -> Option<Expr> {
        let node = node.filter(|_| depth < MAX_DEPTH)?;
        let (kind, rules) = (node.kind(), self.rules);
        let inner = |field: Field| self.read(part(node, field), depth + 1);
        if is_name(node) {
            return Some(self.name(self.word(node), node.start_byte()));
        }
        if let Some((_, holder, member)) = rules.members.iter().find(|(kinds, ..)| has(kinds, kind))
        {
            let member = part(node, member)?;
            let reached = match part(node, holder) {
                // Before `::`, this is the module.
                Some(holder) if holder.kind() == "self" && kind.starts_with("scoped") => {
                    Expr::Name("self".to_owned(), holder.start_byte()).member(self.word(member))
                }
                Some(_) => inner(holder).unwrap_or_default().member(self.word(member)),
                None => Expr::Name(self.word(member).to_owned(), member.start_byte()),
            };
            return Some(if kind == "method_invocation" {
                reached.called()
            } else {
                reached
            });
        }
        if let Some((_, field)) = rules.calls.iter().find(|(kinds, _)| has(kinds, kind)) {
            let argument = || self.read(part(part(node, "arguments")?, "<"), depth + 1);
            return match (rules.family, self.word(part(node, field)?)) {
                (Family::Script, "require" | "import") => Some(Expr::Module(
                    self.unquoted(part(part(node, "arguments")?, "<")?),
                )),
                (Family::Go, "new") => Some(argument()?.called()),
                _ => Some(inner(field)?.called()),
            };
        }
        if let Some((_, field)) = rules.wrappers.iter().find(|(kinds, _)| has(kinds, kind)) {
            return inner(field);
        }
        match kind {
            "generic_type" | "subscript" => {
                let (head, arguments) = (part(node, "<")?, part(node, ">")?);
                let first = if kind == "subscript" {
                    part(node, "subscript")
                } else {
                    children(arguments)
                        .into_iter()
                        .find(|each| each.kind() != "lifetime")
                };
                match self.word(head).rsplit(['.', ':']).next()? {
                    name if has(rules.pointers, name) => self.read(first, depth + 1),
                    "Option" | "Result" if rules.family == Family::Rust => Some(Expr::Wrapped(
                        Box::new(self.read(first, depth + 1).unwrap_or_default()),
                    )),
                    name if kind == "subscript" && !name.starts_with(char::is_uppercase) => None,
                    "Union" | "Omit" | "Pick" | "ReturnType" | "InstanceType" | "Awaited" => None,
                    _ => inner("<"),
                }
            }
            "union_type" | "binary_operator" => {
                let sides: Vec<_> = children(node)
                    .into_iter()
                    .filter(|side| !has("None null undefined", self.word(*side)))
                    .collect();
                self.read(
                    sides.first().copied().filter(|_| sides.len() == 1),
                    depth + 1,
                )
            }
            "as_expression" => Some(inner(">")?.called()),
            "try_expression" => Some(Expr::Unwrapped(Box::new(inner("<")?))),
            // Python lets a type be quoted.
            "string"
                if node
                    .parent()
                    .is_some_and(|parent| has("type subscript", parent.kind())) =>
            {
                let name = self.unquoted(node);
                name.chars()
                    .all(|c| c.is_alphanumeric() || c == '_')
                    .then(|| Expr::Name(name, node.start_byte()))
            }
            "predefined_type" => {
                has("string number boolean", self.word(node)).then_some(Expr::BuiltIn)
            }
            _ => has(BUILT_IN, kind).then_some(Expr::BuiltIn),
        }
    }

    pub fn unquoted(&self, node: Node) -> String {
        self.word(node).trim_matches(['"', '\'', '`']).to_owned()
    }

    /// A name among the bare tokens of a Rust macro, with the path or the receiver that stands before it.
    pub fn in_tokens(&self, node: Node, depth: usize) -> Expr {
        let word = self.word(node);
        let Some(mark) = node
            .prev_sibling()
            .filter(|mark| has(". ::", self.word(*mark)) && depth < MAX_DEPTH)
        else {
            return self.name(word, node.start_byte());
        };
        let before = mark.prev_sibling();
        let callee = before
            .filter(|group| self.word(*group).starts_with('('))
            .and_then(|group| group.prev_sibling());
        let holder = match (
            before.filter(|node| is_name(*node)),
            callee.filter(|node| is_name(*node)),
        ) {
            (Some(holder), _) => self.in_tokens(holder, depth + 1),
            (_, Some(callee)) => self.in_tokens(callee, depth + 1).called(),
            _ => Expr::Unknown,
        };
        holder.member(word)
    }
}
