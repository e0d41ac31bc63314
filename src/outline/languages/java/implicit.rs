//! The uses in Java that do not spell the name of what they use.

use tree_sitter::Node;

use crate::outline::names::{
    Binding, Builder, Expr, ImplicitCall, Importer, InString, Lambda, Namespaces, NodeExt, Reach,
    ScopeId, ScopeKind, Spelling, Statement, UseKind, WordList,
};

/// Methods and annotations that take the name of a member as a string.
const TAKERS_OF_NAMES: WordList =
    WordList("getMethod getDeclaredMethod getField getDeclaredField MethodSource FieldSource");

/// The name of a member, as reflection, JUnit and keys such as Spring's `destroyMethod` take it.
pub(super) fn word_in_string(file: &Builder, offset: usize) -> InString {
    for outer in file.ancestors().take(6) {
        let takes_names = match outer.kind() {
            "annotation" => TAKERS_OF_NAMES.has(file.text_of(outer.field("name"))),
            "element_value_pair" => {
                let key = file.text_of(outer.field("key"));
                key.contains("Method") || key == "mappedBy"
            }
            _ => false,
        };
        if takes_names {
            return InString::AnyName;
        }
    }
    InString::any_name_if_given_to(TAKERS_OF_NAMES, file.text, offset)
}

/// Notes the constructors that a node runs without a `new`. Its own scope, if it has one, is open.
pub(super) fn note_calls(file: &mut Builder, node: Node) {
    match node.kind() {
        "enum_constant" => {
            let arguments = node.parts_inside("argument_list").len();
            note_call(file, node, Expr::Scope, arguments);
        }
        // A constructor that does not begin with `super(…)` or `this(…)` begins with `super()`.
        "constructor_declaration" => {
            let body = node.field("body");
            if body.is_some_and(|body| {
                body.part_of_kind("explicit_constructor_invocation")
                    .is_none()
            }) {
                note_call(file, node, Expr::Bases, 0);
            }
        }
        // So does the one that a class gets which declares none.
        "class_declaration" if node.field("superclass").is_some() => {
            let body = node.field("body");
            if body.is_some_and(|body| body.part_of_kind("constructor_declaration").is_none()) {
                note_call(file, node, Expr::Bases, 0);
            }
        }
        // `@Tag("x")` gives the element `value` its value, so that element is to an annotation as a constructor to a class.
        "annotation_type_element_declaration" if file.text_of(node.field("name")) == "value" => {
            file.mark_constructor();
        }
        "annotation" => {
            let arguments = node.parts_inside("annotation_argument_list");
            if let ([only], Some(path)) = (&arguments[..], node.field("name"))
                && only.kind() != "element_value_pair"
            {
                let annotation = file.expr(path).within(Namespaces::TYPE);
                file.refer(
                    path.field("name").unwrap_or(path),
                    annotation,
                    UseKind::Call,
                );
            }
        }
        _ => {}
    }
}

/// `class_of` gives the class that is called, from the scope of the type around the node.
fn note_call(file: &mut Builder, node: Node, class_of: fn(ScopeId) -> Expr, arguments: usize) {
    if let Some(name) = node.field("name")
        && let Some(own_type) = file.enclosing(name, ScopeKind::has_members)
    {
        file.names.implicit_calls.push(ImplicitCall {
            line: name.start_position().row + 1,
            class: class_of(own_type),
            arguments,
        });
    }
}

/// Notes a lambda or a method reference, with the type that is declared for the place where it stands.
pub(super) fn note_lambda(file: &mut Builder, node: Node) {
    if matches!(node.kind(), "lambda_expression" | "method_reference")
        && let Some(expected) = expected_of(file, node)
    {
        let line = node.start_position().row + 1;
        file.names.lambdas.push(Lambda { line, expected });
    }
}

fn expected_of(file: &Builder, lambda: Node) -> Option<Expr> {
    let declared_by = |node: Node| Some(file.expr(node.field("type")?).instance());
    let mut value = lambda;
    for (level, outer) in (1..).zip(file.ancestors()) {
        match outer.kind() {
            "parenthesized_expression" | "ternary_expression" => value = outer,
            "variable_declarator" => return declared_by(file.ancestor(level + 1)?),
            "cast_expression" => return declared_by(outer),
            "assignment_expression" => return Some(file.expr(outer.field("left"))),
            "return_statement" => {
                let is_function =
                    |each: &Node| matches!(each.kind(), "method_declaration" | "lambda_expression");
                return declared_by(file.ancestors().find(is_function)?);
            }
            "argument_list" => {
                let callee = match file.expr(file.ancestor(level + 1)) {
                    Expr::Call { callee, .. } | Expr::New { class: callee, .. } => callee,
                    _ if file.ancestor_kind(level + 1) == "enum_constant" => {
                        Box::new(Expr::Scope(file.scope_around(outer)))
                    }
                    _ => return None,
                };
                return Some(file.expected_by(callee.head().clone(), outer, value));
            }
            _ => return None,
        }
    }
    None
}

/// Whether a statement returns a lambda or a method reference. The type that it implements is named outside its body.
pub(super) fn returns_lambda(statement: Statement) -> bool {
    let last_two = (statement.before_end(1), statement.before_end(0));
    matches!(last_two, ("-", ">") | (":", ":")) && statement.spellings().next() == Some("return")
}

/// Lombok gives a field accessors and a builder's method. Kotlin and Groovy write an accessor as a property.
pub(super) fn other_spellings(importer: &Importer, member: &Binding) -> Vec<Spelling> {
    let files = importer.files;
    if member.reach != Reach::Member {
        return Vec::new();
    }
    if member.is_variable() && files.mentions(importer.path, "lombok") {
        let name = &member.name;
        let mut words = Spelling::accessors(name);
        words.push(name.clone());
        // The setter of `isAdmin` is `setAdmin`, and `@Singular` adds to `tags` by `tag`.
        if let Some(rest) = name.strip_prefix("is")
            && rest.starts_with(char::is_uppercase)
        {
            words.push(format!("set{rest}"));
        }
        if files.mentions(importer.path, "@Singular") {
            words.extend(name.strip_suffix('s').map(str::to_owned));
        }
        return words.into_iter().map(Spelling::Word).collect();
    }
    let mut after_prefixes = ["get", "set", "is"]
        .iter()
        .filter_map(|prefix| member.name.strip_prefix(prefix));
    match after_prefixes.find(|rest| rest.starts_with(char::is_uppercase)) {
        Some(rest)
            if member.signature().is_some()
                && (files.has_any(".kt") || files.has_any(".groovy")) =>
        {
            // `getURLPath` is `urlPath`.
            let capitals = rest.len()
                - rest
                    .trim_start_matches(|c: char| c.is_ascii_uppercase())
                    .len();
            let lowered = if capitals > 1 && capitals < rest.len() {
                capitals - 1
            } else {
                capitals
            };
            let property = rest[..lowered].to_ascii_lowercase() + &rest[lowered..];
            vec![Spelling::WordInOtherLanguage(property)]
        }
        _ => Vec::new(),
    }
}
