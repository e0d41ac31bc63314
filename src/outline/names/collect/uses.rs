//! What a leaf of the tree is to a wanted name: a use of some kind, or a word in a comment or a string.

use tree_sitter::Node;

use super::{Collector, is_required};
use crate::outline::names::expression::{children, is_name, part};
use crate::outline::names::model::{Expr, Family, Use, UseKind};
use crate::outline::names::rules::{Field, has};

impl<'t> Collector<'_, 't> {
    pub(super) fn leaf(&mut self, node: Node<'t>) {
        let word = &self.text[node.byte_range()];
        let parts_words = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
        let has_wanted = word
            .split(parts_words)
            .chain([word])
            .any(|each| !each.is_empty() && (self.wanted)(each));
        if !has_wanted
            || self
                .around
                .last()
                .is_some_and(|outer| outer.kind().ends_with("comment"))
        {
            return;
        }
        let is_quoted = |node: &Node| {
            node.kind().contains("string")
                || node.kind().contains("heredoc")
                || has("jsx_text regex_pattern", node.kind())
        };
        let is_comment = node.kind().contains("comment")
            || self
                .around
                .iter()
                .rev()
                .take(3)
                .any(|outer| outer.kind().ends_with("comment"));
        if is_name(node)
            || !(is_comment || is_quoted(&node) || self.around.last().is_some_and(is_quoted))
        {
            if (self.wanted)(word) {
                return self.note_use(node, word);
            }
            if self.reader.is_some() || is_name(node) {
                return;
            }
        }
        // A quoted type, a name in `__all__` and one in a format string of Rust are code.
        let is_type = self.around.iter().rev().take(6).any(|outer| {
            outer.kind() == "type"
                || (outer.kind() == "assignment"
                    && self.text[outer.byte_range()].starts_with("__all__"))
        });
        let is_code = !is_comment
            && (is_type || !(is_quoted(&node) || self.around.last().is_some_and(is_quoted)));
        let (mut line, mut offset) = (node.start_position().row + 1, node.start_byte());
        for piece in word.split_inclusive(parts_words) {
            let name = piece.trim_end_matches(parts_words);
            if !name.is_empty() && (self.wanted)(name) {
                let is_captured = self.names.family == Some(Family::Rust)
                    && self.text[..offset].ends_with('{')
                    && piece.ends_with(['}', ':']);
                if is_code || (is_captured && !is_comment) {
                    let is_bare = self.reader.is_some() && !self.text[..offset].ends_with('.');
                    let expr = if is_bare {
                        Expr::Name(name.to_owned(), offset)
                    } else {
                        Expr::Unknown
                    };
                    self.names.uses.push(Use {
                        name: name.to_owned(),
                        line,
                        kind: UseKind::Other,
                        expr,
                        needs_member: false,
                        arguments: None,
                    });
                } else {
                    *(if is_comment {
                        &mut self.names.in_comments
                    } else {
                        &mut self.names.in_strings
                    }) += 1;
                }
            }
            (line, offset) = (
                line + usize::from(piece.ends_with('\n')),
                offset + piece.len(),
            );
        }
    }

    fn note_use(&mut self, node: Node<'t>, word: &str) {
        let offset = node.start_byte();
        let imported = self.imported.get(&offset).cloned();
        if self.declaring.contains(&offset) && imported.is_none() {
            return;
        }
        let is_called = node.is_named() && self.text[node.end_byte()..].starts_with('(');
        let kind = if is_called {
            UseKind::Call
        } else {
            UseKind::Other
        };
        let mut found = Use {
            name: word.to_owned(),
            line: node.start_position().row + 1,
            kind,
            expr: Expr::Unknown,
            needs_member: false,
            arguments: None,
        };
        if let (Some(reader), [.., above, outer]) = (self.reader, &self.around[..]) {
            let rules = reader.rules;
            let is_field = |(kinds, field): (&str, Field), outer: Node, node: Node| {
                has(kinds, outer.kind()) && part(outer, field) == Some(node)
            };
            let is_member = rules
                .members
                .iter()
                .any(|(kinds, _, member)| is_field((kinds, member), *outer, node));
            let (whole, holder) = if is_member && outer.kind() != "method_invocation" {
                (*outer, *above)
            } else {
                (node, *outer)
            };
            let is_go_key = outer.kind() == "literal_element"
                && above.kind() == "keyed_element"
                && part(*above, "<") == Some(*outer);
            let is_key = rules.keys.iter().any(|key| is_field(*key, *outer, node));
            found.expr = match reader.expr(Some(if is_member { *outer } else { node })) {
                _ if is_key || is_go_key => Expr::Unknown,
                _ if outer.kind() == "token_tree" => reader.in_tokens(node, 0),
                Expr::Call(callee) if is_member => *callee,
                expr => expr,
            };
            found.needs_member = is_key
                || has("field_expression", outer.kind()) && is_member
                || (rules.family == Family::Rust
                    && self.text[..offset].ends_with('.')
                    && !self.text[..offset].ends_with(".."));
            if rules
                .calls
                .iter()
                .any(|call| is_field(*call, holder, whole))
                && holder.kind() != "cast_expression"
            {
                (found.kind, found.arguments) = (
                    UseKind::Call,
                    part(holder, "arguments").map(|list| children(list).len()),
                );
            } else if node.kind() == "type_identifier"
                || self
                    .around
                    .iter()
                    .rev()
                    .take(4)
                    .any(|outer| outer.kind() == "type")
            {
                found.kind = UseKind::Type;
            }
        }
        if let Some(meaning) = imported {
            found.needs_member = false;
            found.kind = if self
                .around
                .iter()
                .rev()
                .take(2)
                .any(|outer| outer.kind() == "object_pattern")
                && !is_required(&meaning)
            {
                UseKind::Other
            } else {
                UseKind::Import
            };
            found.expr = meaning;
        }
        self.names.uses.push(found);
    }
}
