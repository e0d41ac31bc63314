//! What Python's expressions and annotations refer to.

use super::strings::is_spelt_as_type;
use crate::outline::names::{Builder, Expr, Namespaces, NodeExt, ScopeKind, WordList};
use tree_sitter::Node;

pub(super) const POINTERS: WordList =
    WordList("Optional Type type Final ClassVar Annotated InitVar");
pub(super) const CONTAINERS: WordList =
    WordList("list List set Set frozenset FrozenSet deque Deque");

pub(super) fn expr(file: &Builder, node: Node) -> Expr {
    match node.kind() {
        "identifier" => name_or_self(file, node),
        "attribute" => file.member(
            file.receiver(node.field("object")),
            node.field("attribute"),
            Namespaces::ALL,
        ),
        "member_type" => file.member(
            file.expr(node.first_part()),
            node.last_part(),
            Namespaces::ALL,
        ),
        "dotted_name" => {
            let mut parts = node.parts().into_iter().take(8);
            let first = file.expr(parts.next());
            parts.fold(first, |holder, name| {
                file.member(holder, Some(name), Namespaces::ALL)
            })
        }
        "call" => call(file, node),
        "type" | "parenthesized_expression" | "await" => file.expr(node.first_part()),
        "assignment" => file.expr(node.field("right")),
        "generic_type" => generic(
            file,
            node.first_part(),
            &node.parts_inside("type_parameter"),
        ),
        "subscript" => subscript(file, node),
        "boolean_operator" | "union_type" => either(file, &node.parts()),
        "binary_operator" if node.has_token("|") => either(file, &node.parts()),
        "conditional_expression" => Expr::Either(vec![
            file.expr(node.first_part()),
            file.expr(node.last_part()),
        ]),
        "none" => Expr::Nothing,
        "string" => quoted_type(file, node).unwrap_or(Expr::BuiltIn),
        "list" | "set" | "list_comprehension" | "set_comprehension" => Expr::Unknown.container(),
        "dictionary"
        | "dictionary_comprehension"
        | "tuple"
        | "integer"
        | "float"
        | "true"
        | "false" => Expr::BuiltIn,
        _ => Expr::Unknown,
    }
}

fn name_or_self(file: &Builder, node: Node) -> Expr {
    if file.text_of(node) == "Self"
        && let Some(class) = file.enclosing(node, ScopeKind::has_members)
    {
        return Expr::Scope(class);
    }
    Expr::Name(file.word(node, Namespaces::ALL))
}

pub(super) fn either(file: &Builder, choices: &[Node]) -> Expr {
    Expr::Either(choices.iter().map(|each| file.expr(*each)).collect())
}

fn call(file: &Builder, node: Node) -> Expr {
    let callee = node.field("function");
    if file.text_of(callee) == "super"
        && let Some(class) = file.enclosing(node, ScopeKind::has_members)
    {
        return Expr::Bases(class);
    }
    let arguments = match node.field("arguments") {
        Some(list) if list.kind() == "argument_list" => {
            let given = list.parts();
            let is_spread = given.iter().any(|each| each.kind().ends_with("splat"));
            (!is_spread).then_some(given.len())
        }
        // A generator is the only argument.
        _ => Some(1),
    };
    // `Pool[int](…)` calls the class.
    let class = callee
        .filter(|callee| callee.kind() == "subscript")
        .and_then(|callee| callee.field("value"));
    let name = file.text_of(class).rsplit('.').next().unwrap_or_default();
    if is_spelt_as_type(name) && !CONTAINERS.has(name) && !POINTERS.has(name) {
        return file.expr(class).called(arguments);
    }
    file.expr(callee).called(arguments)
}

/// `pools[0]` takes an item, and `Optional[Pool]` is a type. Only the capital tells them apart.
fn subscript(file: &Builder, node: Node) -> Expr {
    let value = node.field("value");
    let indices = node.fields("subscript");
    let name = file.text_of(value).rsplit('.').next().unwrap_or_default();
    if is_spelt_as_type(name) || CONTAINERS.has(name) || POINTERS.has(name) {
        generic(file, value, &indices)
    } else if indices.iter().any(|index| index.kind() == "slice") {
        Expr::Unknown
    } else {
        file.expr(value).item()
    }
}

fn generic(file: &Builder, head: Option<Node>, arguments: &[Node]) -> Expr {
    if file.text_of(head).ends_with("Union") {
        return either(file, arguments);
    }
    file.expr(head)
        .generic(file.expr(arguments.first().copied()))
}

/// The type that a string in an annotation spells: `"Pool"`. A longer one, such as `"list[Pool]"`, is unknown.
fn quoted_type(file: &Builder, string: Node) -> Option<Expr> {
    if !matches!(string.parent()?.kind(), "type" | "subscript") {
        return None;
    }
    let word = file.word(string, Namespaces::ALL);
    if word.text.chars().all(|c| c.is_alphanumeric() || c == '_') {
        Some(Expr::Name(word))
    } else {
        Some(Expr::Unknown)
    }
}
