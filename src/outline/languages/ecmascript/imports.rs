//! What the imports and exports of JavaScript and TypeScript bind.

use tree_sitter::Node;

use crate::outline::names::{
    Builder, DEFAULT_EXPORT, Expr, Meaning, Namespaces, NodeExt, Reach, ScopeId, Signature,
    UseKind, WHOLE_EXPORT,
};

pub(super) fn declare(file: &mut Builder, statement: Node) {
    let module = statement
        .field("source")
        .map(|source| Expr::Module(file.unquoted(source)));
    let is_export = statement.kind() == "export_statement";
    if statement.has_token("default") {
        declare_default_export(file, statement);
    } else if statement.has_token("=") {
        export_whole(file, statement, file.expr(statement.first_part()));
    } else if statement.has_token("*") {
        let scope = file.scope_around(statement);
        file.names[scope].globs.extend(module.clone());
    }
    let mut pending = statement.parts();
    while let Some(node) = pending.pop() {
        let imported = match (node.kind(), module.clone()) {
            ("import_clause" | "named_imports" | "export_clause", _) => {
                pending.extend(node.parts());
                continue;
            }
            ("identifier", Some(module)) => {
                let mut word = file.word(node, Namespaces::ALL);
                word.text = DEFAULT_EXPORT.to_owned();
                module.member(word)
            }
            ("namespace_import" | "namespace_export", Some(module)) => module,
            ("import_require_clause", _) => node.field("source").map_or(Expr::Unknown, |source| {
                Expr::Required(file.unquoted(source))
            }),
            ("import_specifier" | "export_specifier", Some(module)) => {
                file.member(module, node.field("name"), Namespaces::ALL)
            }
            ("export_specifier", None) => file.expr(node.field("name")).within(Namespaces::ALL),
            _ => continue,
        };
        let name = node.field("name").or(node.first_part()).unwrap_or(node);
        let binding = file.import(name, node.field("alias"), imported);
        if is_export {
            binding.reach = Reach::Export;
        }
    }
}

fn declare_default_export(file: &mut Builder, statement: Node) {
    let exported = statement.field("declaration").or(statement.field("value"));
    let meaning = match exported {
        Some(function) if is_function(function) && function.field("name").is_none() => {
            Meaning::function(Signature::default())
        }
        Some(declared) if statement.field("declaration").is_some() => {
            Meaning::Alias(file.expr(declared.field("name")).within(Namespaces::ALL))
        }
        _ => alias_or_value(file.expr(exported).within(Namespaces::ALL)),
    };
    let mut cursor = statement.walk();
    if let Some(keyword) = statement
        .children(&mut cursor)
        .find(|child| child.kind() == "default")
    {
        file.declare(
            file.scope_around(statement),
            keyword,
            Namespaces::ALL,
            meaning,
        )
        .reach = Reach::Export;
    }
}

fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function"
    )
}

/// An export of something that has a name is that thing. Any other value is a thing of its own.
fn alias_or_value(exported: Expr) -> Meaning {
    match exported {
        Expr::Name(_) | Expr::Member(..) | Expr::Module(_) | Expr::Required(_) => {
            Meaning::Alias(exported)
        }
        _ => Meaning::Value(exported),
    }
}

fn export_whole(file: &mut Builder, node: Node, exported: Expr) {
    for name in [WHOLE_EXPORT, DEFAULT_EXPORT] {
        file.bind(
            ScopeId::FILE,
            name,
            node,
            Namespaces::ALL,
            Meaning::Alias(exported.clone()),
        )
        .reach = Reach::Export;
    }
}

/// CommonJS: `module.exports = load`, `module.exports = { load }` and `exports.load = …`.
pub(super) fn declare_assigned_export(file: &mut Builder, assignment: Node) {
    let (Some(target), Some(value)) = (assignment.field("left"), assignment.field("right")) else {
        return;
    };
    if matches!(
        file.text_of(target.field("object")),
        "exports" | "module.exports"
    ) {
        export_member(file, target.field("property"), value);
    } else if file.text_of(target) != WHOLE_EXPORT {
        // Any other assignment exports nothing.
    } else if value.kind() == "object" {
        for item in value.parts() {
            let name = item.field("key").or(item.field("name")).unwrap_or(item);
            let exported = match item.field("value").map(|value| file.expr(value)) {
                Some(named @ (Expr::Name(_) | Expr::Member(..) | Expr::Required(_))) => named,
                None if item == name => file.expr(name),
                _ => file.member(file.expr(value), Some(name), Namespaces::VALUE),
            };
            if item.kind() == "spread_element" {
                let spread = file.expr(item.first_part());
                file.names[ScopeId::FILE].globs.push(spread);
                file.names[ScopeId::FILE].globs_compete = true;
                continue;
            }
            let text = file.word(name, Namespaces::ALL).text;
            file.bind(
                ScopeId::FILE,
                &text,
                name,
                Namespaces::ALL,
                Meaning::Alias(exported),
            )
            .reach = Reach::Export;
        }
    } else if is_function(value)
        && let Some(name) = value.field("name")
    {
        // The function's name is bound inside it, where a lookup from the name's own place finds it.
        export_whole(file, assignment, file.expr(name));
    } else {
        export_whole(file, assignment, file.expr(value));
    }
}

fn export_member(file: &mut Builder, name: Option<Node>, value: Node) {
    let Some(name) = name else { return };
    let meaning = if is_function(value) {
        Meaning::function(Signature::default())
    } else {
        alias_or_value(file.expr(value))
    };
    if let Meaning::Alias(exported) = meaning {
        let text = file.text_of(name);
        file.refer(name, exported.clone(), UseKind::Other);
        file.bind(
            ScopeId::FILE,
            text,
            name,
            Namespaces::ALL,
            Meaning::Alias(exported),
        )
        .reach = Reach::Export;
    } else {
        file.declare(ScopeId::FILE, name, Namespaces::VALUE, meaning)
            .reach = Reach::Export;
    }
}

/// `require("./load")()` and `lazy(() => import("./Page"))` use a module's default export, and give it no name.
pub(super) fn note_nameless_import(file: &mut Builder, call: Node) {
    let Some(keyword) = call.field("function") else {
        return;
    };
    match (file.text_of(keyword), file.ancestor_kind(1)) {
        ("require", "variable_declarator" | "member_expression" | "expression_statement") => {}
        ("require", "call_expression" | "new_expression") => {
            file.refer(keyword, file.expr(call), UseKind::Call);
        }
        ("require", _) => {
            file.refer(keyword, file.expr(call), UseKind::Import);
        }
        ("import", "arrow_function" | "return_statement" | "arguments") => {
            let mut word = file.word(keyword, Namespaces::ALL);
            word.text = DEFAULT_EXPORT.to_owned();
            file.refer(keyword, file.expr(call).member(word), UseKind::Import);
        }
        _ => {}
    }
}
