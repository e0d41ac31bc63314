//! How JavaScript and TypeScript declare classes, namespaces, object literals and the types of functions.

use super::expressions::{expected_type, predicate_of};
use crate::outline::names::{
    Builder, Expr, Meaning, Namespaces, NodeExt, Parameter, Reach, ScopeId, ScopeKind, Signature,
    UseKind, Word, WordList,
};
use tree_sitter::Node;

/// The functions with which Jest, Vitest and Bun replace a module.
const MOCKERS: WordList = WordList("mock doMock unstable_mockModule module");
const TYPE_OR_VALUE: Namespaces = Namespaces::TYPE.and(Namespaces::VALUE);
pub(super) const MEMBER: Namespaces = Namespaces::VALUE.and(Namespaces::FIELD);

pub(super) fn declare_type(file: &mut Builder, node: Node) {
    let name = node.field("name").filter(|name| name.child_count() == 0);
    match node.kind() {
        "type_alias_declaration" => {
            if let Some(name) = name {
                let meant = match node.field("value") {
                    Some(function) if function.kind() == "function_type" => {
                        Meaning::function(signature(file, function))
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
pub(super) fn declare_unnamed_type(file: &mut Builder, node: Node) {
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

pub(super) fn signature(file: &Builder, function: Node) -> Signature {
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
    Signature {
        returns: file.expr(function.field("return_type")).instance(),
        returns_receiver: file.text_of(function.field("return_type").and_then(NodeExt::first_part))
            == "this",
        guards: predicate_of(file, function),
        parameters: listed.into_iter().map(parameter).collect(),
        is_variadic: true,
        ..Signature::default()
    }
}
