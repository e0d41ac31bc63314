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
    Unknown,
}

impl CallReader<'_> {
    pub(super) fn evident_type(&self, value: Node) -> EvidentType {
        let text = self.text_of(value);
        let written = match value.kind() {
            "identifier" => self.declared_type(value),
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
