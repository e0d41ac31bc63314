//! The type of an argument, where the code right around it shows that.

use tree_sitter::Node;

use super::reader::CallReader;
use crate::outline::names::NodeExt;

/// So many statements above an argument are searched for its declaration.
const MAX_SEARCHED: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EvidentType {
    /// A string literal.
    Text,
    Integer,
    Boolean,
    /// The type after `new`, or the one that a variable or parameter is declared with.
    Written(String),
    /// An object literal that shows all its keys, or the attributes of a JSX element.
    Object(Vec<String>),
    /// A part of a pattern, which takes a value instead of giving one.
    Pattern,
    Unknown,
}

impl CallReader<'_> {
    pub(super) fn evident_type(&self, value: Node) -> EvidentType {
        let text = self.text_of(value);
        let written = match value.kind() {
            "identifier" => self
                .tested_type(value)
                .or_else(|| self.declared_type(value)),
            "object" => return self.object_type(value),
            "object_creation_expression" | "cast_expression" => value.field("type"),
            "new_expression" => value.field("constructor"),
            // Python's `b"…"` and Rust's are bytes.
            kind if kind.contains("string") && !text.starts_with('b') => return EvidentType::Text,
            "true" | "false" | "boolean_literal" => return EvidentType::Boolean,
            _ if text.bytes().all(|byte| byte.is_ascii_digit()) => return EvidentType::Integer,
            _ => None,
        };
        match written {
            Some(node) if self.text_of(node) != "var" => EvidentType::Written(self.type_text(node)),
            _ => EvidentType::Unknown,
        }
    }

    /// That of an object literal or a JSX element.
    pub(super) fn object_type(&self, literal: Node) -> EvidentType {
        match self.keys_of(literal) {
            Some(keys) => EvidentType::Object(keys.into_iter().map(str::to_owned).collect()),
            None => EvidentType::Unknown,
        }
    }

    /// The keys of an object literal or a JSX element. `None` if a spread or a computed key hides some.
    pub(super) fn keys_of(&self, literal: Node) -> Option<Vec<&str>> {
        let mut keys = Vec::new();
        for part in literal.parts() {
            if self
                .text_of(part)
                .trim_start_matches('{')
                .starts_with(['.', '['])
            {
                return None;
            }
            if literal.field("name") != Some(part) {
                let key = part
                    .field("key")
                    .or(part.field("name"))
                    .or(part.first_part());
                keys.push(self.text_of(key.unwrap_or(part)).trim_matches(['"', '\'']));
            }
        }
        if literal.kind() == "jsx_opening_element" {
            keys.push("children");
        }
        Some(keys)
    }

    /// The type that an `if` around a variable tests it for, by `isinstance` or `instanceof`.
    fn tested_type<'t>(&self, variable: Node<'t>) -> Option<Node<'t>> {
        let mut inner = variable;
        while let Some(outer) = inner.parent() {
            if outer.field("consequence") == Some(inner)
                && let Some(mut test) = outer.field("condition")
            {
                if test.kind() == "parenthesized_expression" {
                    test = test.first_part()?;
                }
                let mut operands = Vec::new();
                if self.text_of(test).starts_with("isinstance(") {
                    operands = test.parts_inside("argument_list");
                } else if test.kind() == "binary_expression" && test.has_token("instanceof") {
                    operands = test.parts();
                }
                if let [tested, r#type] = operands[..]
                    && self.text_of(tested) == self.text_of(variable)
                {
                    return Some(r#type);
                }
            }
            inner = outer;
        }
        None
    }

    /// The type in the nearest declaration of a variable, if that has one.
    fn declared_type<'t>(&self, variable: Node<'t>) -> Option<Node<'t>> {
        let name = self.text_of(variable);
        let mut searched = 0;
        let mut inner = variable;
        while let Some(outer) = inner.parent() {
            let mut earlier = outer.parts();
            earlier.retain(|part| part.end_byte() <= inner.start_byte());
            for part in earlier.into_iter().rev() {
                searched += 1;
                if searched > MAX_SEARCHED {
                    return None;
                }
                let mut declarations = vec![part];
                declarations.extend(part.parts());
                for declaration in declarations {
                    if self.declares(declaration, name) {
                        return declaration.field("type").or(part.field("type"));
                    }
                }
            }
            inner = outer;
        }
        None
    }

    /// Whether a node is the declaration of `name`, or an assignment to it.
    fn declares(&self, node: Node, name: &str) -> bool {
        let kind = node.kind();
        let is_declaration = [
            "parameter",
            "declarator",
            "let_decl",
            "var_decl",
            "var_spec",
            "assignment",
        ]
        .iter()
        .any(|word| kind.contains(word));
        if !is_declaration || kind.ends_with("parameters") || kind.ends_with("list") {
            return false;
        }
        let target = ["name", "pattern", "left"]
            .iter()
            .find_map(|field| node.field(field))
            .or(node.first_part());
        target.is_some_and(|target| self.text_of(target) == name)
    }
}
