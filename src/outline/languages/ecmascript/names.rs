//! How JavaScript and TypeScript declare and use names.

use tree_sitter::Node;

use super::expressions::{
    MAX_CONTEXT_LEVELS, TAG, expr, given_to_callback, handed_to, is_module, word_in_string,
};
use super::types::{MEMBER, declare_type, declare_unnamed_type, signature};
use super::{idle, imports, modules};
use crate::outline::names::{
    Argument, Builder, Conformance, Expr, Meaning, MemberLookup, NO_NAMING, Namespaces, Naming,
    NodeExt, ScopeId, ScopeKind, UseKind, WordList,
};

const SHARED: Naming = Naming {
    family: "ecmascript",
    declare,
    expr,
    word_in_string,
    handed_to,
    idle: Some(idle::TYPED),
    type_keywords: WordList("class interface"),
    resolves: true,
    find_module: modules::find_module,
    find_unbound: modules::find_unbound,
    import_marks: modules::import_marks,
    possible_globals: WordList(
        "fetch Headers Request Response FormData Blob File AbortController URLSearchParams TextDecoder TextEncoder \
        ReadableStream WritableStream TransformStream WebSocket EventSource crypto performance process structuredClone \
        atob btoa describe it test expect beforeEach afterEach beforeAll afterAll vi jest",
    ),
    glob_marks: &["export *", "export*", "export type *", "exports"],
    import_words: WordList("require import default"),
    mock_folder: Some("__mocks__"),
    declaration_files: WordList(".d.ts .d.mts .d.cts"),
    member_lookup: MemberLookup::Nowhere,
    conformance: Conformance::DeclaredOrStructural,
    is_dynamic: true,
    globs_bind: false,
    defines_by_assignment: true,
    constructor_words: WordList("super this"),
    is_implicit_member: |name| matches!(name, "toString" | "toJSON" | "valueOf" | "then"),
    merges_declarations: true,
    partial_types: WordList("Partial Pick Omit"),
    pointers: WordList("Promise Readonly Partial Required NonNullable Awaited Omit Pick"),
    containers: WordList("Array ReadonlyArray Set ReadonlySet"),
    plain_types: WordList("Map ReadonlyMap WeakMap WeakSet Date RegExp URL"),
    keeping_methods: WordList("filter slice concat sort reverse values"),
    taking_methods: WordList("find pop shift at"),
    ..NO_NAMING
};

#[cfg(feature = "lang-typescript")]
pub(in crate::outline::languages) static TYPESCRIPT: Naming = SHARED;

/// With no declared types, any assignment can change what a variable holds, or add a field.
#[cfg(feature = "lang-javascript")]
pub(in crate::outline::languages) static JAVASCRIPT: Naming = Naming {
    declare: |file, node| {
        declare(file, node);
        if node.kind() == "assignment_expression" {
            declare_assignment(file, node);
        }
    },
    idle: Some(idle::UNTYPED),
    // A type of JSDoc: `@param {Pool} pool`.
    is_name_in_comment: |text, offset| {
        let near = &text[text.floor_char_boundary(offset.saturating_sub(200))..offset];
        let line = near.rsplit('\n').next().unwrap_or(near);
        line.rsplit_once('{')
            .is_some_and(|(tag, inside)| tag.contains('@') && !inside.contains(['}', '@']))
    },
    ..SHARED
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            file.declare_function(
                node,
                node.field("name"),
                Namespaces::VALUE,
                signature(file, node),
            );
        }
        "function_expression" | "generator_function" => declare_function_expression(file, node),
        "arrow_function" | "catch_clause" => {
            let around: Vec<_> = file.ancestors().take(MAX_CONTEXT_LEVELS).collect();
            let scope = file.open(ScopeKind::Block, node);
            if let Some(only) = node.field("parameter") {
                let given = given_to_callback(file, node, &around, 0);
                bind_pattern(file, scope, Some(only), Meaning::Value(given));
            }
        }
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            declare_method(file, node)
        }
        "class_declaration"
        | "abstract_class_declaration"
        | "class"
        | "interface_declaration"
        | "enum_declaration"
        | "type_alias_declaration"
        | "internal_module"
        | "module" => declare_type(file, node),
        "object" | "object_type" | "intersection_type" => declare_unnamed_type(file, node),
        "statement_block" if matches!(file.ancestor_kind(1), "internal_module" | "module") => {}
        "statement_block"
        | "for_statement"
        | "switch_body"
        | "function_type"
        | "constructor_type"
        | "call_signature"
        | "construct_signature"
        | "index_signature"
        | "conditional_type" => {
            file.open(ScopeKind::Block, node);
        }
        "for_in_statement" => declare_loop(file, node),
        "variable_declarator" => declare_variable(file, node),
        "formal_parameters" => declare_parameters(file, node),
        "public_field_definition"
        | "field_definition"
        | "property_signature"
        | "enum_assignment"
        | "pair" => {
            let name = node
                .field("name")
                .or(node.field("property"))
                .or(node.field("key"));
            declare_member(file, name, meaning_of(file, node));
        }
        "type_parameter" | "mapped_type_clause" | "infer_type" => {
            if let Some(name) = node.part_of_kind("type_identifier") {
                file.declare_type_parameter(name, file.expr(node.field("constraint")));
            }
        }
        "binary_expression" if node.has_token("instanceof") => {
            if let Some(variable) = node.field("left") {
                file.may_also_hold(variable, file.expr(node.field("right")).instance());
            }
        }
        // In a static method, `this` is the class.
        "new_expression" => {
            if let Some(keyword) = node
                .field("constructor")
                .filter(|class| class.kind() == "this")
            {
                file.refer(keyword, file.expr(keyword).head().clone(), UseKind::Call);
            }
        }
        "jsx_attribute" => note_property(file, node),
        "import_statement" | "export_statement" => imports::declare(file, node),
        "assignment_expression" => {
            imports::declare_assigned_export(file, node);
            note_destructuring(file, node);
        }
        "call_expression" => {
            imports::note_nameless_import(file, node);
            note_guard(file, node);
            if let Some(keyword) = node
                .field("function")
                .filter(|callee| callee.kind() == "super")
            {
                file.refer(keyword, file.expr(keyword), UseKind::Call);
            }
        }
        _ => {}
    }
}

/// A call in a condition may be a type guard, which shows its argument to be of another type.
fn note_guard(file: &mut Builder, call: Node) {
    let is_condition = match file.ancestor_kind(1) {
        "parenthesized_expression"
        | "unary_expression"
        | "binary_expression"
        | "ternary_expression" => true,
        "expression_statement" => file.text_of(call).starts_with("assert"),
        _ => false,
    };
    if is_condition
        && let Some(tested) = call.field("arguments").and_then(NodeExt::first_part)
        && matches!(tested.kind(), "identifier" | "member_expression")
    {
        let guard = file.expr(call.field("function"));
        file.may_also_hold(tested, Expr::Guarded(Box::new(guard)));
    }
}

/// What a variable, a field or a key stands for, by its declared type or else by its value.
fn meaning_of(file: &Builder, declaration: Node) -> Meaning {
    let declared = declaration.field("type");
    let given = declared
        .and_then(NodeExt::first_part)
        .or(declaration.field("value"));
    match given.map(|node| node.kind()) {
        Some("arrow_function" | "function_expression" | "function_type") => Meaning::function(
            given
                .map(|function| signature(file, function))
                .unwrap_or_default(),
        ),
        _ if declared.is_some() => Meaning::Value(file.expr(declared).instance()),
        _ => Meaning::Value(file.expr(given)),
    }
}

/// `for (… of …)` binds the items of a value, and `for (… in …)` its keys.
fn declare_loop<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let scope = file.open(ScopeKind::Block, node);
    if node.field("kind").is_some() && node.has_token("of") {
        let item = file.expr(node.field("right")).item();
        bind_pattern(file, scope, node.field("left"), Meaning::Value(item));
    } else if node.field("kind").is_none() {
        assign_unknown(file, node.field("left"));
    } else {
        bind_pattern(
            file,
            scope,
            node.field("left"),
            Meaning::Value(Expr::BuiltIn),
        );
    }
}

/// Notes that the variables which a pattern assigns to may now hold anything.
fn assign_unknown(file: &mut Builder, pattern: Option<Node>) {
    let mut pending = Vec::from_iter(pattern);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                file.may_also_hold(node, Expr::Unknown)
            }
            kind if kind.ends_with("pattern") => pending.extend(node.parts()),
            _ => {}
        }
    }
}

/// The name of a function expression holds only inside it.
fn declare_function_expression<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let scope = file.open(ScopeKind::Function, node);
    if let Some(name) = node.field("name") {
        file.declare(
            scope,
            name,
            Namespaces::VALUE,
            Meaning::function(signature(file, node)),
        );
    }
}

fn declare_member(file: &mut Builder, name: Option<Node>, meaning: Meaning) {
    if let Some(name) = name.filter(|name| name.kind() != "computed_property_name") {
        let scope = file.scope_around(name);
        let is_tag = file.names[scope].name.starts_with("Intrinsic");
        let namespaces = if is_tag { MEMBER.and(TAG) } else { MEMBER };
        file.declare(scope, name, namespaces, meaning);
    }
}

fn declare_method(file: &mut Builder, node: Node) {
    let signature = signature(file, node);
    let meaning = if node.has_token("get") {
        Meaning::Value(signature.returns)
    } else if node.has_token("set") {
        Meaning::Value(Expr::Nothing)
    } else {
        Meaning::function(signature)
    };
    declare_member(file, node.field("name"), meaning);
    if file.text_of(node.field("name")) == "constructor" {
        file.mark_constructor();
    }
    file.open(ScopeKind::Function, node);
}

fn declare_variable(file: &mut Builder, declarator: Node) {
    // `var` belongs to the whole function.
    let scope = if file.ancestor_kind(1) == "variable_declaration" {
        let function = file
            .ancestors()
            .find(|outer| outer.field("parameters").is_some() || outer.kind() == "arrow_function");
        function.map_or(ScopeId::FILE, |function| file.scope_around(function))
    } else {
        file.scope_around(declarator)
    };
    bind_pattern(
        file,
        scope,
        declarator.field("name"),
        meaning_of(file, declarator),
    );
}

fn declare_parameters(file: &mut Builder, list: Node) {
    let scope = file.scope_around(list);
    let around: Vec<_> = file.ancestors().take(MAX_CONTEXT_LEVELS).collect();
    for (index, parameter) in list.parts().into_iter().enumerate() {
        let pattern = parameter.field("pattern").unwrap_or(parameter);
        let value = match (parameter.field("type"), &around[..]) {
            (None, [function, above @ ..]) if function.kind() == "arrow_function" => {
                given_to_callback(file, *function, above, index)
            }
            (declared, _) => file.expr(declared).instance(),
        };
        bind_pattern(file, scope, Some(pattern), Meaning::Value(value.clone()));
        // Its decorator is evaluated outside the function.
        if parameter.field("decorator").is_some() {
            for id in file.names.bound(scope, file.text_of(pattern)).to_vec() {
                file.names[id].visible_from = pattern.start_byte();
            }
        }
        // `constructor(private pool: Pool)` declares a field too.
        let is_field = parameter.part_of_kind("accessibility_modifier").is_some()
            || parameter.has_token("readonly");
        if is_field && let Some(class) = file.names[scope].parent {
            file.declare(class, pattern, MEMBER, Meaning::Value(value));
        }
    }
}

/// Binds the variables of a pattern. Those that take a module or one of its members are imports.
fn bind_pattern(file: &mut Builder, scope: ScopeId, pattern: Option<Node>, meaning: Meaning) {
    let mut pending = Vec::from_iter(pattern.map(|pattern| (pattern, meaning)));
    while let Some((pattern, meaning)) = pending.pop() {
        match (pattern.kind(), meaning) {
            ("identifier" | "shorthand_property_identifier_pattern", Meaning::Value(value))
                if is_module(value.start()) =>
            {
                file.refer(pattern, value.clone(), UseKind::Import);
                file.bind(
                    scope,
                    file.text_of(pattern),
                    pattern,
                    Namespaces::ALL,
                    Meaning::Alias(value),
                );
            }
            ("identifier" | "shorthand_property_identifier_pattern" | "this", meaning) => {
                file.declare(scope, pattern, Namespaces::VALUE, meaning);
            }
            ("object_pattern", Meaning::Value(holder)) => {
                for item in pattern.parts() {
                    let key = item.field("key").or(item.field("left")).unwrap_or(item);
                    let mut value = Expr::Unknown;
                    if key.kind().contains("property_identifier") {
                        value = file.member(holder.clone(), Some(key), Namespaces::VALUE);
                        let kind = if is_module(&holder) {
                            UseKind::Import
                        } else {
                            UseKind::Other
                        };
                        file.refer(key, value.clone(), kind);
                    }
                    pending.push((item.field("value").unwrap_or(key), Meaning::Value(value)));
                }
            }
            ("assignment_pattern" | "rest_pattern", _) => {
                pending.extend(
                    pattern
                        .first_part()
                        .map(|inner| (inner, Meaning::Value(Expr::Unknown))),
                );
            }
            ("array_pattern", _) => {
                pending.extend(
                    pattern
                        .parts()
                        .into_iter()
                        .map(|item| (item, Meaning::Value(Expr::Unknown))),
                );
            }
            _ => {}
        }
    }
}

/// `size` in `<List size={3} />` is a member of the component's first parameter.
fn note_property(file: &mut Builder, attribute: Node) {
    let component = file.expr(file.ancestor(1).and_then(|element| element.field("name")));
    if let Some(name) = attribute.first_part() {
        let property = file.member(
            component.parameter(Argument::Position(0)),
            Some(name),
            Namespaces::FIELD,
        );
        file.refer(name, property, UseKind::Other);
    }
}

/// `pool = …` gives the variable one more value that it may hold, and `this.pool = …` gives the class a field.
fn declare_assignment(file: &mut Builder, assignment: Node) {
    let Some(target) = assignment.field("left") else {
        return;
    };
    let value = file.expr(assignment.field("right"));
    match file.expr(target) {
        Expr::Name(_) => file.may_also_hold(target, value),
        Expr::Member(holder, word) => {
            if let Expr::Instance(class) = *holder
                && let Expr::Scope(class) = *class
            {
                file.bind(class, &word.text, target, MEMBER, Meaning::Value(value));
            }
        }
        _ => assign_unknown(file, Some(target)),
    }
}

/// `({ size } = pool)` reads a member, and assigns to a variable.
fn note_destructuring(file: &mut Builder, assignment: Node) {
    let Some(pattern) = assignment
        .field("left")
        .filter(|left| left.kind() == "object_pattern")
    else {
        return;
    };
    let holder = file.expr(assignment.field("right"));
    for item in pattern.parts() {
        let key = item.field("key").or(item.field("left")).unwrap_or(item);
        if key.kind().contains("property_identifier") {
            file.refer(
                key,
                file.member(holder.clone(), Some(key), Namespaces::VALUE),
                UseKind::Other,
            );
        }
        if key.kind() == "shorthand_property_identifier_pattern" {
            file.refer(
                key,
                Expr::Name(file.word(key, Namespaces::VALUE)),
                UseKind::Other,
            );
        }
    }
}
