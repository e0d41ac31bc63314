//! How JavaScript and TypeScript declare and use names.

use tree_sitter::Node;

use super::expressions::{
    MAX_CONTEXT_LEVELS, TAG, expected_type, expr, given_to_callback, handed_to, is_module,
    word_in_string,
};
use super::{idle, imports, modules};
use crate::outline::names::{
    Argument, Builder, Conformance, Expr, Meaning, MemberLookup, NO_NAMING, Namespaces, Naming,
    NodeExt, Parameter, Reach, ScopeId, ScopeKind, Signature, UseKind, Word, WordList,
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
    glob_marks: &["export *", "export*", "export type *", "exports"],
    import_words: WordList("require import default"),
    declaration_files: WordList(".d.ts .d.mts .d.cts"),
    member_lookup: MemberLookup::Nowhere,
    conformance: Conformance::DeclaredOrStructural,
    is_dynamic: true,
    globs_bind: false,
    defines_by_assignment: true,
    constructor_words: WordList("super this"),
    is_implicit_member: |name| matches!(name, "toString" | "toJSON" | "valueOf" | "then"),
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

/// The functions with which Jest, Vitest and Bun replace a module.
const MOCKERS: WordList = WordList("mock doMock unstable_mockModule module");
const TYPE_OR_VALUE: Namespaces = Namespaces::TYPE.and(Namespaces::VALUE);
const MEMBER: Namespaces = Namespaces::VALUE.and(Namespaces::FIELD);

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
        "assignment_expression" => imports::declare_assigned_export(file, node),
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

fn signature(file: &Builder, function: Node) -> Signature {
    let mut listed = function
        .field("parameters")
        .map(NodeExt::parts)
        .unwrap_or_default();
    listed.retain(|parameter| file.text_of(parameter.field("pattern")) != "this");
    let value_of = |parameter: Node| file.expr(parameter.field("type")).instance();
    let parameter = |node: Node| {
        let declared = node.field("type").and_then(NodeExt::first_part);
        let inner = declared.map(|declared| declared.parts_inside("formal_parameters"));
        Parameter {
            value: value_of(node),
            callback: inner.into_iter().flatten().map(value_of).collect(),
            ..Parameter::default()
        }
    };
    // `node is Named`, or `asserts node is Named`.
    let mut inside_result =
        std::iter::successors(function.field("return_type"), |node| node.first_part()).take(3);
    let predicate = inside_result.find(|node| node.kind() == "type_predicate");
    Signature {
        returns: file.expr(function.field("return_type")).instance(),
        returns_receiver: file.text_of(function.field("return_type").and_then(NodeExt::first_part))
            == "this",
        guards: predicate.map(|predicate| file.expr(predicate.field("type")).instance()),
        parameters: listed.into_iter().map(parameter).collect(),
        is_variadic: true,
        ..Signature::default()
    }
}

/// What a variable, a field or a key stands for, by its declared type or else by its value.
fn meaning_of(file: &Builder, declaration: Node) -> Meaning {
    let declared = declaration.field("type");
    let given = declared
        .and_then(NodeExt::first_part)
        .or(declaration.field("value"));
    match given.map(|node| node.kind()) {
        Some("arrow_function" | "function_expression" | "function_type") => Meaning::Function(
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
            Meaning::Function(signature(file, node)),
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
        Meaning::Function(signature)
    };
    declare_member(file, node.field("name"), meaning);
    if file.text_of(node.field("name")) == "constructor" {
        file.mark_constructor();
    }
    file.open(ScopeKind::Function, node);
}

fn declare_type(file: &mut Builder, node: Node) {
    let name = node.field("name").filter(|name| name.child_count() == 0);
    match node.kind() {
        "type_alias_declaration" => {
            if let Some(name) = name {
                let meant = match node.field("value") {
                    Some(function) if function.kind() == "function_type" => {
                        Meaning::Function(signature(file, function))
                    }
                    value => Meaning::Value(file.expr(value)),
                };
                file.declare(file.scope_around(node), name, Namespaces::TYPE, meant);
            }
            file.open(ScopeKind::Block, node);
        }
        "internal_module" | "module" => declare_namespace(file, node),
        "interface_declaration" => {
            let scope = file.declare_holder(ScopeKind::Interface, node, name, Namespaces::TYPE);
            let bases = node.parts_inside("extends_type_clause");
            file.names[scope].bases = bases.into_iter().map(|base| file.expr(base)).collect();
        }
        "enum_declaration" => {
            let scope = file.declare_holder(ScopeKind::Type, node, name, TYPE_OR_VALUE);
            // Inside the enum, a member needs no `Enum.` before it.
            for item in node.parts_inside("enum_body") {
                let member = item.field("name").unwrap_or(item);
                let alias = Meaning::Alias(file.member(
                    Expr::Scope(scope),
                    Some(member),
                    Namespaces::VALUE,
                ));
                file.bind(
                    scope,
                    file.text_of(member),
                    member,
                    Namespaces::VALUE,
                    alias,
                )
                .reach = Reach::Lexical;
            }
            for member in node
                .field("body")
                .map(|body| body.fields("name"))
                .unwrap_or_default()
            {
                file.declare(
                    scope,
                    member,
                    Namespaces::ALL,
                    Meaning::Value(Expr::BuiltIn),
                );
            }
        }
        _ => {
            let mut bases = Vec::new();
            for part in node.parts_inside("class_heritage") {
                match part.kind() {
                    "extends_clause" => bases.extend(part.fields("value")),
                    "implements_clause" => bases.extend(part.parts()),
                    _ => bases.push(part),
                }
            }
            let scope = file.declare_holder(ScopeKind::Type, node, name, TYPE_OR_VALUE);
            file.names[scope].bases = bases.into_iter().map(|base| file.expr(base)).collect();
        }
    }
}

/// `namespace A.B` declares `A`, and `B` inside it.
fn declare_namespace(file: &mut Builder, node: Node) {
    let mut names = Vec::new();
    let mut path = node.field("name");
    while let Some(longer) = path.filter(|path| path.field("property").is_some()) {
        names.push(longer.field("property"));
        path = longer.field("object");
    }
    names.push(path.filter(|name| name.child_count() == 0));
    for name in names.into_iter().rev() {
        let earlier = file
            .names
            .bound(file.scope_around(node), file.text_of(name))
            .to_vec();
        let scope = file.declare_holder(ScopeKind::Module, node, name, TYPE_OR_VALUE);
        for id in earlier {
            if let Meaning::Holder(part) = file.names[id].meaning {
                see_earlier_part(file, node, scope, part);
            }
        }
    }
}

/// A namespace sees what an earlier part of it exports. What is exported is not noted, so each name may mean more.
fn see_earlier_part(file: &mut Builder, node: Node, scope: ScopeId, part: ScopeId) {
    if file.names[part].kind != ScopeKind::Module {
        return;
    }
    let names: Vec<_> = file.names.names_in(part).map(str::to_owned).collect();
    for text in names {
        let word = Word {
            text: text.clone(),
            offset: node.start_byte(),
            namespaces: Namespaces::ALL,
        };
        let meant = Expr::Either(vec![Expr::Scope(part).member(word), Expr::Unknown]);
        file.bind(scope, &text, node, Namespaces::ALL, Meaning::Alias(meant));
    }
}

/// An object literal, `{ size: number }`, or `A & B`.
fn declare_unnamed_type(file: &mut Builder, node: Node) {
    if node.kind() == "intersection_type" {
        // `A & B & C` nests, and is one type with three bases. A literal among them gives its members directly.
        if file.ancestor_kind(1) != "intersection_type" {
            let scope = file.open(ScopeKind::Interface, node);
            let mut pending = node.parts();
            while let Some(part) = pending.pop() {
                match part.kind() {
                    "intersection_type" => pending.extend(part.parts()),
                    "object_type" => {}
                    _ => {
                        let base = file.expr(part);
                        file.names[scope].bases.push(base);
                    }
                }
            }
            name_after_alias(file, scope);
        }
    } else if node.kind() == "object_type" {
        if file.ancestor_kind(1) != "intersection_type" {
            let scope = file.open(ScopeKind::Interface, node);
            name_after_alias(file, scope);
        }
    } else {
        let expected = expected_type(file, node);
        note_mocked_exports(file, node);
        let scope = file.open(ScopeKind::Object, node);
        file.names[scope].bases.extend(expected);
        let mut after_keys = node
            .parts()
            .into_iter()
            .skip_while(|part| part.kind() == "spread_element");
        file.names[scope].globs_compete = after_keys.any(|part| part.kind() == "spread_element");
        for name in node
            .parts()
            .into_iter()
            .filter(|part| part.kind() == "shorthand_property_identifier")
        {
            let variable = file.expr(name);
            file.refer(name, variable.clone(), UseKind::Other);
            file.declare(scope, name, MEMBER, Meaning::Value(variable));
        }
    }
}

/// The keys of the object that the factory of `vi.mock("./db", () => ({ load() {} }))` gives are the module's exports.
fn note_mocked_exports(file: &mut Builder, object: Node) {
    let is_result = match file.ancestor_kind(1) {
        "return_statement" => true,
        "parenthesized_expression" => file.ancestor_kind(2) == "arrow_function",
        _ => false,
    };
    if !is_result {
        return;
    }
    let mut from_factory = file
        .ancestors()
        .skip_while(|outer| !matches!(outer.kind(), "arrow_function" | "function_expression"));
    let Some(call) = from_factory
        .nth(2)
        .filter(|outer| outer.kind() == "call_expression")
    else {
        return;
    };
    drop(from_factory);
    let callee = file.text_of(call.field("function")).rsplit('.').next();
    let module = match call.field("arguments").and_then(NodeExt::first_part) {
        _ if !callee.is_some_and(|name| MOCKERS.has(name)) => return,
        Some(specifier) if specifier.kind() == "string" => Expr::Module(file.unquoted(specifier)),
        imported => file.expr(imported),
    };
    for item in object.parts() {
        let key = item.field("key").or(item.field("name")).unwrap_or(item);
        if key.kind().contains("property_identifier") {
            let export = file.member(module.clone(), Some(key), Namespaces::VALUE);
            file.refer(key, export, UseKind::Other);
        }
    }
}

fn name_after_alias(file: &mut Builder, scope: ScopeId) {
    if let Some(alias) = file
        .ancestor(1)
        .filter(|outer| outer.kind() == "type_alias_declaration")
    {
        file.names[scope].name = file.text_of(alias.field("name")).to_owned();
    }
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
