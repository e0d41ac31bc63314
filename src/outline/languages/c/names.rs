//! The classes, members and local variables of C and C++. Other definitions are known from the outline.

use std::borrow::Cow;

use tree_sitter::Node;

use crate::outline::names::{
    Builder, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind, Signature, WordList,
};

pub(super) static NAMING: Naming = Naming {
    family: "c",
    declare,
    shorten: |text, wanted| without_export_macros(text, &|word| wanted.has(word)),
    type_keywords: WordList("class struct"),
    has_overloads: true,
    has_prototypes: true,
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "class_specifier" | "struct_specifier" | "union_specifier"
            if node.field("body").is_some() =>
        {
            let mut bases = node.parts_inside("base_class_clause");
            bases.retain(|base| base.kind() != "access_specifier");
            file.declare_type(node, node.field("name").map(last_name), &bases);
        }
        _ if may_be_expression(file, node) => {}
        "function_definition" | "field_declaration" | "declaration" | "parameter_declaration" => {
            for declarator in node.fields("declarator") {
                declare_one(file, node, declarator);
            }
        }
        "compound_statement" | "for_statement" | "lambda_expression" => {
            file.open(ScopeKind::Block, node);
        }
        // The parameters of a function that is being defined belong to its own scope.
        "parameter_list"
            if file.names[file.scope_around(node)].kind != ScopeKind::Function
                || file.ancestor_kind(2) == "parameter_declaration" =>
        {
            file.open(ScopeKind::Block, node);
        }
        _ => {}
    }
}

/// Inside a function, the grammar reads a declaration into `Grid grid(rows * cols);` and `archive & cols;`.
fn may_be_expression(file: &Builder, node: Node) -> bool {
    match node.kind() {
        "parameter_declaration" => {
            file.ancestor_kind(3) == "declaration" && file.ancestor_kind(4) == "compound_statement"
        }
        "declaration" => {
            let declarator = node.field("declarator");
            file.ancestor_kind(1) == "compound_statement"
                && declarator.is_some_and(|each| each.kind() == "reference_declarator")
        }
        _ => false,
    }
}

/// `Pool` of `db::Pool<T>`.
fn last_name(mut name: Node) -> Node {
    while let Some(inner) = name.field("name") {
        name = inner;
    }
    name
}

fn declare_one<'a>(file: &mut Builder<'a>, declaration: Node<'a>, declarator: Node) {
    let mut path = declarator;
    let mut parameters = None;
    while path.kind().ends_with("declarator") {
        // In `int (*close)(void)`, the name is a variable.
        parameters = match path.kind() {
            "parenthesized_declarator" => None,
            _ => path.field("parameters").or(parameters),
        };
        match path.field("declarator").or(path.last_part()) {
            Some(inner) => path = inner,
            None => return,
        }
    }
    let name = Some(last_name(path)).filter(|name| name.kind().ends_with("identifier"));
    let outer = file.names[file.scope_around(declaration)].kind;
    let Some(parameters) = parameters else {
        if outer != ScopeKind::Module && !file.text_of(declaration).starts_with("extern") {
            file.declare_variable(declaration, name);
        }
        return;
    };
    // `void db::Pool::close() {}` adds to `Pool`.
    let qualifiers = std::iter::successors(Some(path), |path| path.field("name"));
    let class = qualifiers.filter_map(|path| path.field("scope")).last();
    let is_definition = declaration.kind() == "function_definition";
    if is_definition && let Some(class) = class {
        file.open_extension(declaration, file.type_name(class));
    }
    let holder = &file.names[file.scope_around(declaration)];
    if !holder.kind.has_members() {
        if is_definition {
            file.open(ScopeKind::Function, declaration);
        }
        return;
    }
    let is_constructor = holder.name == file.text_of(name);
    let count = if file.text_of(parameters) == "(void)" {
        0
    } else {
        parameters.parts().len()
    };
    let namespaces = if is_constructor {
        Namespaces::NONE
    } else {
        Namespaces::ALL
    };
    file.declare_function(declaration, name, namespaces, Signature::counted(count));
    if is_constructor && name.is_some() {
        file.mark_constructor();
    }
}

/// The text without the macro of `class LIB_API Pool`, which the grammar would take for the class's name.
fn without_export_macros<'a>(text: &'a str, is_wanted: &dyn Fn(&str) -> bool) -> Cow<'a, str> {
    let mut shorter = String::new();
    let mut copied = 0;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let mut words = line.split_whitespace();
        if let (Some("class" | "struct"), Some(second), Some(third)) =
            (words.next(), words.next(), words.next())
            && second.chars().all(|c| c.is_ascii_uppercase() || c == '_')
            && third.starts_with(char::is_alphabetic)
            // In `class A final` and `struct FILE file;`, the capitals are the name.
            && (third.starts_with(char::is_uppercase) || (third != "final" && line.trim_end().ends_with('{') && !line.contains(['=', '('])))
            && !is_wanted(second)
            && let Some(column) = line.find(second)
        {
            shorter += &text[copied..line_start + column];
            copied = line_start + column + second.len();
        }
        line_start += line.len();
    }
    if copied == 0 {
        text.into()
    } else {
        (shorter + &text[copied..]).into()
    }
}
