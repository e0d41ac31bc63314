//! PHP: namespaces, types, functions, methods and constants.

use tree_sitter::Node;

use crate::outline::entry::{LanguageEntry, Namesake, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Expr, InString, Meaning, NO_NAMING, Namespaces, Naming, NodeExt, Signature, UseKind,
    WordList,
};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "php",
    extensions: &["php", "phtml"],
    interpreters: &["php"],
    syntax: Syntax::Php,
    separator: "::",
    grammar: Some(|| tree_sitter_php::LANGUAGE_PHP.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    is_native_name,
    identifier_kinds: &["name"],
    naming: &NAMING,
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &["class", "enum", "interface", "namespace", "trait"],
    &["function"],
);

const QUERY: &str = r#"
(namespace_definition name: _ @name) @definition.namespace
(class_declaration name: _ @name) @definition.class
(interface_declaration name: _ @name) @definition.interface
(trait_declaration name: _ @name) @definition.trait
(enum_declaration name: _ @name) @definition.enum

(function_definition name: _ @name) @definition.function
(method_declaration name: _ @name) @definition.method
(const_declaration (const_element . (name) @name)) @definition.constant

(formal_parameters) @opaque
"#;

/// `App\Order` names the `Order` that follows `namespace App;`. That statement does not span what follows it, so the
/// namespace is not among the definition's parents.
fn is_native_name(symbol: &str, namesake: &Namesake<'_>) -> bool {
    let Some((namespace, name)) = symbol.trim_start_matches('\\').rsplit_once('\\') else {
        return false;
    };
    if !(namesake.answers_to)(name) {
        return false;
    }
    let line = namesake.definition.line;
    let above = namesake
        .in_file
        .iter()
        .rfind(|each| each.kind == "namespace" && each.line <= line);
    above.is_some_and(|above| above.name == namespace)
}

static NAMING: Naming = Naming {
    family: "php",
    declare,
    expr,
    // A callable is a string: `'load'`, `[$this, 'load']`, `'Loader::load'`.
    word_in_string: |file, offset| {
        let after =
            file.text[offset..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let is_start = file.text[..offset].ends_with(['\'', '"', ':', '@']);
        InString::any_name_if(is_start && after.starts_with(['\'', '"']))
    },
    type_keywords: WordList("class interface trait enum"),
    mixin_keywords: WordList("use"),
    is_implicit_member: |name| name.starts_with("__"),
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "trait_declaration"
        | "enum_declaration"
        | "anonymous_class" => {
            let bases = [
                node.parts_inside("base_clause"),
                node.parts_inside("class_interface_clause"),
            ];
            file.declare_type(node, name, &bases.concat());
        }
        // A class has the methods of the traits that it uses.
        "use_declaration" => {
            let mut traits = node.parts();
            traits.retain(|part| part.kind() != "use_list");
            file.extend(file.scope_around(node), &traits);
        }
        "method_declaration" | "function_definition" => {
            file.declare_function(node, name, Namespaces::METHOD, Signature::default());
            if file.text_of(name) == "__construct" {
                file.mark_constructor();
            }
        }
        "property_element" | "property_promotion_parameter" => {
            let class = file.enclosing(node, |kind| kind.has_members());
            if let Some((class, name)) = class.zip(name.and_then(NodeExt::first_part)) {
                file.declare(
                    class,
                    name,
                    Namespaces::FIELD,
                    Meaning::Value(Expr::Unknown),
                );
            }
        }
        "namespace_use_clause" => {
            if let Some((path, alias)) = node.first_part().zip(node.field("alias")) {
                let imported = file.type_name(path).within(Namespaces::ALL);
                file.import(alias, None, imported);
            }
        }
        "object_creation_expression" => {
            if let Some(class) = node.part_of_kind("name") {
                file.refer(class, file.type_name(class), UseKind::Call);
            }
        }
        _ => {}
    }
}

fn expr(file: &Builder, node: Node) -> Expr {
    let is_static_property = file.text[..node.start_byte()].ends_with("::");
    match node.kind() {
        "variable_name" if is_static_property => {
            file.member(Expr::Unknown, node.first_part(), Namespaces::FIELD)
        }
        "variable_name" => Expr::Local,
        "member_access_expression" | "nullsafe_member_access_expression" => {
            let name = node.field("name").filter(|name| name.kind() == "name");
            file.member(Expr::Unknown, name, Namespaces::FIELD)
        }
        _ => file.expr_by_punctuation(node),
    }
}
