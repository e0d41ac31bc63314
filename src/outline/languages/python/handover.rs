//! Where Python passes, returns or stores the value of a name.

use tree_sitter::Node;

use crate::outline::names::{Argument, Builder, Expr, NodeExt, WordList};

/// The place that takes a value is looked for so many nodes up.
const MAX_LEVELS: usize = 8;
/// The kinds of node that take a value to a place of which nothing is known.
const CARRIERS: WordList =
    WordList("list tuple set pair expression_list yield lambda default_parameter");

/// A value of the type that is expected of a name, or of its call. `None` if it is only looked at, or only names a variable.
pub(super) fn handed_to(file: &Builder, name: Node) -> Option<Expr> {
    let mut value = name;
    for (level, outer) in (1..).zip(file.ancestors().take(MAX_LEVELS)) {
        let is = |field| outer.field(field) == Some(value);
        match outer.kind() {
            "attribute" if is("attribute") => value = outer,
            "call"
            | "await"
            | "parenthesized_expression"
            | "boolean_operator"
            | "conditional_expression" => value = outer,
            "assignment" if is("left") => return None,
            "assignment" => return assigned_to(file, outer),
            "argument_list" => {
                // The bases of a class are such a list too.
                let callee = file.ancestor(level + 1)?.field("function")?;
                if matches!(file.text_of(callee), "isinstance" | "issubclass" | "super") {
                    return None;
                }
                return Some(file.expected_by(file.expr(callee), outer, value));
            }
            "keyword_argument" if is("name") => return None,
            "keyword_argument" => {
                let callee = file.expr(file.ancestor(level + 2)?.field("function"));
                let keyword = file.text_of(outer.field("name")).to_owned();
                return Some(callee.parameter(Argument::Keyword(keyword)));
            }
            "return_statement" => {
                let mut around = file.ancestors();
                let function = around.find(|each| each.kind() == "function_definition")?;
                return Some(file.expr(function.field("return_type")).instance());
            }
            kind if CARRIERS.has(kind) => break,
            _ => return None,
        }
    }
    Some(Expr::Unknown)
}

fn assigned_to(file: &Builder, assignment: Node) -> Option<Expr> {
    let target = assignment.field("left")?;
    match assignment.field("type") {
        Some(declared) => Some(file.expr(declared).instance()),
        None if target.kind() == "identifier" => None,
        None => Some(file.expr(target)),
    }
}
