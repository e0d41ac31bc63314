//! What the expressions and types of JavaScript and TypeScript refer to.

use tree_sitter::Node;

use crate::outline::names::{
    Argument, Builder, Expr, InString, Namespaces, NodeExt, ScopeKind, WordList,
};

/// The context of an object literal is looked for so many nodes up.
pub(super) const MAX_CONTEXT_LEVELS: usize = 8;

/// The methods of an array that call their first argument with each item.
const VISITING_METHODS: WordList =
    WordList("forEach map flatMap filter find findLast findIndex some every sort");
/// The kinds of node that hand on no value that stands directly in them.
const KEEPERS: WordList = WordList(
    "member_expression subscript_expression expression_statement unary_expression class_heritage extends_clause \
    import_specifier import_clause export_specifier export_statement type_query throw_statement \
    for_in_statement template_substitution",
);

/// The kind of name that a small tag of JSX has. The language has no macros, so their kind is free for it.
pub(super) const TAG: Namespaces = Namespaces::MACRO;

pub(super) fn expr(file: &Builder, node: Node) -> Expr {
    let field = |name| file.expr(node.field(name));
    match node.kind() {
        "identifier"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Expr::Name(file.word(node, Namespaces::VALUE)),
        "type_identifier" => Expr::Name(file.word(node, Namespaces::TYPE)),
        "property_identifier" | "private_property_identifier" => {
            file.member(Expr::Unknown, Some(node), Namespaces::VALUE)
        }
        "statement_identifier" => Expr::Local,
        "this" | "this_type" | "super" => this_or_super(file, node),
        "member_expression" => {
            let name = node.field("property");
            // `#size` can only be a member of a class around it.
            let class = if file.text_of(name).starts_with('#') {
                file.enclosing(node, |kind| kind == ScopeKind::Type)
            } else {
                None
            };
            let holder = match class {
                Some(class)
                    if node
                        .field("object")
                        .is_none_or(|object| object.child_count() == 0) =>
                {
                    Expr::Scope(class).instance()
                }
                _ => file.receiver(node.field("object")),
            };
            file.member(holder, name, Namespaces::VALUE)
        }
        "nested_identifier" => {
            let holder = field("object").within(Namespaces::ALL);
            file.member(holder, node.field("property"), Namespaces::ALL)
        }
        "nested_type_identifier" => file.member(
            field("module").within(Namespaces::ALL),
            node.field("name"),
            Namespaces::TYPE,
        ),
        "subscript_expression" => indexed(file, node.field("object"), node.field("index")),
        "lookup_type" => indexed(
            file,
            node.first_part(),
            node.last_part().and_then(NodeExt::first_part),
        ),
        "call_expression" => call(file, node),
        "new_expression" => field("constructor").constructed(argument_count(node)),
        // `<div>` is no variable, but a member of `IntrinsicElements`.
        "jsx_opening_element" | "jsx_self_closing_element" | "jsx_closing_element" => {
            match field("name") {
                Expr::Name(word) if word.text.starts_with(char::is_lowercase) => {
                    Expr::Unknown.member(word).within(TAG)
                }
                component if node.kind() == "jsx_closing_element" => component,
                component => component.called(None),
            }
        }
        "as_expression" if node.parts().len() > 1 => file.expr(node.last_part()).instance(),
        "as_expression"
        | "satisfies_expression"
        | "type_annotation"
        | "constraint"
        | "parenthesized_expression"
        | "parenthesized_type"
        | "await_expression"
        | "non_null_expression"
        | "readonly_type"
        | "type_query"
        | "literal_type" => file.expr(node.first_part()),
        "generic_type" => {
            let first = node.parts_inside("type_arguments").first().copied();
            field("name").generic(file.expr(first))
        }
        "union_type" => Expr::Either(
            node.parts()
                .into_iter()
                .map(|each| file.expr(each))
                .collect(),
        ),
        "ternary_expression" => Expr::Either(vec![field("consequence"), field("alternative")]),
        "binary_expression" if node.has_token("||") || node.has_token("??") => {
            Expr::Either(vec![field("left"), field("right")])
        }
        "assignment_expression" => field("right"),
        "array_type" => file.expr(node.first_part()).instance().container(),
        "array" => Expr::Unknown.container(),
        "object" | "object_type" | "intersection_type" | "class" => {
            Expr::ScopeAt(node.start_byte())
        }
        "null" | "undefined" => Expr::Nothing,
        "predefined_type" => match file.text_of(node) {
            "string" | "number" | "boolean" => Expr::BuiltIn,
            "void" | "never" => Expr::Nothing,
            _ => Expr::Unknown,
        },
        "string" | "template_string" | "number" | "regex" | "true" | "false" => Expr::BuiltIn,
        _ => Expr::Unknown,
    }
}

/// Whether it is what `require("x")` or `import("x")` gives.
pub(super) fn is_module(expr: &Expr) -> bool {
    matches!(expr, Expr::Module(_) | Expr::Required(_))
}

/// In a method, `this` is its class. In any other `function` it is whatever the caller makes it.
fn this_or_super(file: &Builder, node: Node) -> Expr {
    let is_own = |kind| {
        matches!(
            kind,
            ScopeKind::Function | ScopeKind::Type | ScopeKind::Interface
        )
    };
    let Some(mut scope) = file.enclosing(node, is_own) else {
        return Expr::Unknown;
    };
    // TypeScript may declare it as a parameter.
    if node.kind() == "this" && !file.names.bound(scope, "this").is_empty() {
        return Expr::Name(file.word(node, Namespaces::VALUE));
    }
    if file.names[scope].kind == ScopeKind::Function {
        scope = file.names[scope].parent.unwrap_or(scope);
    }
    match file.names[scope].kind {
        ScopeKind::Type if node.kind() == "super" => Expr::Bases(scope),
        ScopeKind::Type | ScopeKind::Interface | ScopeKind::Object => Expr::Scope(scope).instance(),
        _ => Expr::Unknown,
    }
}

/// `pool["close"]` is a member, and `pools[0]` an item.
fn indexed(file: &Builder, holder: Option<Node>, index: Option<Node>) -> Expr {
    match index {
        Some(key) if key.kind() == "string" => {
            file.member(file.expr(holder), index, Namespaces::VALUE)
        }
        _ => file.expr(holder).item(),
    }
}

fn call(file: &Builder, node: Node) -> Expr {
    let first = node.field("arguments").and_then(NodeExt::first_part);
    let specifier = first
        .filter(|first| first.kind() == "string")
        .map(|string| file.unquoted(string));
    match (file.text_of(node.field("function")), specifier) {
        ("require", Some(specifier)) => Expr::Required(specifier),
        ("import", Some(specifier)) => Expr::Module(specifier),
        _ => {
            let callee = node.field("function");
            let result = file.expr(callee).called(argument_count(node));
            match file.text_of(callee.and_then(|callee| callee.field("property"))) {
                "filter" => narrowed(result, guarded_by(file, first).map(Expr::container)),
                "find" | "findLast" => narrowed(result, guarded_by(file, first)),
                _ => result,
            }
        }
    }
}

fn narrowed(declared: Expr, guarded: Option<Expr>) -> Expr {
    match guarded {
        Some(guarded) => Expr::Either(vec![declared, guarded]),
        None => declared,
    }
}

/// A value of the type that a callback may test for.
fn guarded_by(file: &Builder, callback: Option<Node>) -> Option<Expr> {
    let callback = callback?;
    match callback.kind() {
        "identifier" | "member_expression" => Some(Expr::Guarded(Box::new(file.expr(callback)))),
        _ => predicate_of(file, callback),
    }
}

/// A value of `Named`, for a function whose result is `node is Named` or `asserts node is Named`.
pub(super) fn predicate_of(file: &Builder, function: Node) -> Option<Expr> {
    let inside_result =
        std::iter::successors(function.field("return_type"), |node| node.first_part());
    let predicate = inside_result
        .take(3)
        .find(|node| node.kind() == "type_predicate")?;
    Some(file.expr(predicate.field("type")).instance())
}

fn argument_count(call: Node) -> Option<usize> {
    let given = call
        .field("arguments")
        .map(NodeExt::parts)
        .unwrap_or_default();
    let is_spread = given.iter().any(|each| each.kind() == "spread_element");
    (!is_spread).then_some(given.len())
}

/// The type that the context of the present node, an object literal, declares for it.
pub(super) fn expected_type(file: &Builder, object: Node) -> Option<Expr> {
    let around: Vec<_> = file.ancestors().take(MAX_CONTEXT_LEVELS).collect();
    expected_in(file, object, &around)
}

/// What the context of a function declares for its parameter at `index`. `around` has the nodes above the function.
pub(super) fn given_to_callback(
    file: &Builder,
    function: Node,
    around: &[Node],
    index: usize,
) -> Expr {
    let Some(expected) = expected_in(file, function, around) else {
        return Expr::Unknown;
    };
    let item = match &expected {
        Expr::Parameter {
            callee,
            argument: Argument::Position(0),
        } if index == 0 => callee.item_for_callback(VISITING_METHODS),
        _ => None,
    };
    item.unwrap_or_else(|| expected.parameter(Argument::Position(index)))
}

/// Where the value of a name goes, or that of its call. `None` if it is only looked at, or only names a variable.
pub(super) fn handed_to(file: &Builder, name: Node) -> Option<Expr> {
    if name.kind() == "type_identifier" {
        return None;
    }
    let around: Vec<_> = file.ancestors().take(MAX_CONTEXT_LEVELS).collect();
    let mut value = name;
    for (level, outer) in around.iter().enumerate() {
        let is = |field| outer.field(field) == Some(value);
        match outer.kind() {
            "member_expression" if is("property") => value = *outer,
            "new_expression" | "call_expression" | "await_expression" | "non_null_expression" => {
                value = *outer;
            }
            // `as unknown as Pool`
            "as_expression" if file.ancestor_kind(level + 2) == "as_expression" => value = *outer,
            "variable_declarator" if outer.field("type").is_none() => return None,
            "assignment_expression" if is("left") => return None,
            "binary_expression" if !outer.has_token("||") && !outer.has_token("??") => return None,
            kind if KEEPERS.has(kind) => return None,
            _ => return Some(expected_in(file, value, &around[level..]).unwrap_or_default()),
        }
    }
    Some(Expr::Unknown)
}

/// `around` has the nodes above `value`, the innermost first.
fn expected_in(file: &Builder, value: Node, around: &[Node]) -> Option<Expr> {
    let (outer, above) = around.split_first()?;
    let declared = |node: Option<Node>| Some(file.expr(node?).instance());
    match outer.kind() {
        "variable_declarator"
        | "public_field_definition"
        | "required_parameter"
        | "optional_parameter" => declared(outer.field("type")),
        "satisfies_expression" | "as_expression" if outer.parts().len() > 1 => {
            declared(outer.last_part())
        }
        "arrow_function" => declared(outer.field("return_type")),
        "return_statement" => {
            let function = file
                .ancestors()
                .find(|node| node.field("parameters").is_some() || node.kind() == "arrow_function");
            declared(function?.field("return_type"))
        }
        "parenthesized_expression"
        | "ternary_expression"
        | "binary_expression"
        | "as_expression" => expected_in(file, *outer, above),
        "array" => Some(expected_in(file, *outer, above)?.item()),
        "pair" => {
            let (object, further) = above.split_first()?;
            let holder = expected_in(file, *object, further)?;
            Some(file.member(holder, outer.field("key"), Namespaces::VALUE))
        }
        "arguments" => {
            let call = above.first()?;
            let callee = file.expr(call.field("function").or(call.field("constructor")));
            Some(file.expected_by(callee, *outer, value))
        }
        "assignment_expression" => Some(file.expr(outer.field("left"))),
        _ => None,
    }
}

/// A whole string that names a member: `pool["close"]`, `Pick<Pool, "close">`, `"close" in pool`, `spyOn(pool, "close")`.
pub(super) fn word_in_string(file: &Builder, offset: usize) -> InString {
    // Angular's `template: "…"` is code of its component.
    let is_template =
        |node: Node| node.kind() == "pair" && file.text_of(node.field("key")) == "template";
    if file.ancestors().take(3).any(is_template)
        && file
            .ancestors()
            .take(7)
            .any(|node| node.kind() == "decorator")
    {
        return InString::AnyName;
    }
    let mut around = file
        .ancestors()
        .skip_while(|node| node.kind() == "string_fragment");
    let Some(string) = around
        .next()
        .filter(|string| string.start_byte() + 1 == offset)
    else {
        return InString::Text;
    };
    let is_whole = file
        .unquoted(string)
        .chars()
        .all(|c| c.is_alphanumeric() || c == '_' || c == '$');
    let is_name = match around.next() {
        Some(outer) if outer.kind() == "binary_expression" => outer.has_token("in"),
        Some(outer) if outer.kind() == "arguments" => {
            let callee = file.text_of(around.next().and_then(|call| call.field("function")));
            ["spyOn", "stub", "spy", "defineProperty"]
                .iter()
                .any(|name| callee.ends_with(name))
        }
        Some(outer) if outer.kind() == "literal_type" => around
            .take(8)
            .any(|node| matches!(node.kind(), "type_arguments" | "lookup_type")),
        Some(outer) => outer.kind() == "subscript_expression",
        None => false,
    };
    InString::any_name_if(is_whole && is_name)
}
