//! Where a function goes that is used as a value, and not called.

use tree_sitter::Node;

use super::reader::CallReader;
use crate::outline::names::{NodeExt, WordList};

/// The nodes that put a qualifier before a name, as in `pool.close` and `Pool::close`.
const PATH_KINDS: WordList = WordList(
    "member_expression selector_expression scoped_identifier field_access attribute generic_function",
);
/// The helpers of tests that take a function of any type.
const TEST_HELPERS: WordList = WordList("expect expectTypeOf mocked fn spyOn ValueOf TypeOf");

/// From the one that asks the most of a function to the one that asks the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ValueDestination {
    /// A parameter, a field, a result or a variable whose type is declared somewhere.
    Typed,
    /// One that takes the function's own type, such as a new variable, or one that is not understood.
    Untyped,
    /// It is only exported.
    Nowhere,
}

impl CallReader<'_> {
    /// Where the function `name` on `line` goes.
    pub fn destination(&self, name: &str, line: usize) -> ValueDestination {
        let each = self.words(name, line).map(|word| self.destination_of(word));
        each.min().unwrap_or(ValueDestination::Untyped)
    }

    fn destination_of(&self, word: Node) -> ValueDestination {
        let mut value = word;
        while let Some(outer) = value.parent()
            && outer.last_part() == Some(value)
            && (PATH_KINDS.has(outer.kind())
                || matches!(outer.kind(), "expression_list" | "literal_element"))
        {
            value = outer;
        }
        let Some(outer) = value.parent() else {
            return ValueDestination::Untyped;
        };
        let is_typed = match outer.kind() {
            "export_specifier" | "export_statement" => return ValueDestination::Nowhere,
            "arguments" | "argument_list" => !self.is_for_test_helper(outer),
            "variable_declarator"
            | "var_spec"
            | "let_declaration"
            | "const_item"
            | "static_item"
            | "public_field_definition" => outer.field("type").is_some(),
            // A key in quotes is one of a map, whose values often have any type.
            "keyed_element" => !self.text_of(outer).starts_with('"'),
            "pair" | "object" | "array" => has_typed_literal_around(outer),
            "assignment_expression" => !self.text_of(outer).contains("exports"),
            "method_reference"
            | "assignment_statement"
            | "literal_value"
            | "field_initializer"
            | "jsx_expression"
            | "expression_list" => true,
            // Where a result is never inferred, the function around it declares one.
            "return_statement" => !self.language.entry().unwritten_result.is_empty(),
            _ => false,
        };
        if is_typed {
            ValueDestination::Typed
        } else {
            ValueDestination::Untyped
        }
    }

    fn is_for_test_helper(&self, arguments: Node) -> bool {
        let callee = arguments.parent().and_then(|call| call.field("function"));
        let name = callee.and_then(|callee| self.text_of(callee).rsplit('.').next());
        name.is_some_and(|name| TEST_HELPERS.has(name))
    }
}

/// Whether the outermost of some nested objects and arrays is an argument, or the value of a variable with a type.
fn has_typed_literal_around(inner: Node) -> bool {
    let mut around = std::iter::successors(inner.parent(), Node::parent);
    let holder = around.find(|node| !matches!(node.kind(), "pair" | "object" | "array"));
    holder.is_some_and(|holder| holder.kind() == "arguments" || holder.field("type").is_some())
}
