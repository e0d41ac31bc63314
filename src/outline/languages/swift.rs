//! Swift: types, extensions, functions and properties.

use tree_sitter::Node;

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Extensions, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind, Signature, WordList,
};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "swift",
    extensions: &["swift"],
    interpreters: &["swift"],
    syntax: Syntax::Swift,
    grammar: Some(|| tree_sitter_swift::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    conditions: Conditions::PREPROCESSOR,
    naming: &NAMING,
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &["actor", "class", "enum", "extension", "protocol", "struct"],
    &["func"],
);

const QUERY: &str = r#"
(class_declaration declaration_kind: "struct" name: _ @name) @definition.struct
(class_declaration declaration_kind: "enum" name: _ @name) @definition.enum
(class_declaration declaration_kind: "extension" name: _ @name) @definition.extension
(class_declaration name: _ @name) @definition.class
(protocol_declaration name: _ @name) @definition.protocol
[(typealias_declaration name: _ @name) (associatedtype_declaration name: _ @name)] @definition.type

[(function_declaration name: _ @name) (protocol_function_declaration name: _ @name)] @definition.function
(init_declaration name: _ @name) @definition.constructor
[(deinit_declaration "deinit" @name) (subscript_declaration "subscript" @name)] @definition.method
([
  (property_declaration name: (pattern (simple_identifier) @name))
  (protocol_property_declaration name: (pattern (simple_identifier) @name))
] @definition.property (#top-level?))

(statements) @local
"#;

static NAMING: Naming = Naming {
    family: "swift",
    declare,
    type_keywords: WordList("class struct enum actor protocol extension"),
    has_overloads: true,
    extensions: Extensions::Anywhere,
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    let parts_of_kind = |kind| -> Vec<_> {
        node.parts()
            .into_iter()
            .filter(|part| part.kind() == kind)
            .collect()
    };
    match node.kind() {
        "class_declaration" if node.has_token("extension") => {
            let owner = name.map(|name| file.type_name(name)).unwrap_or_default();
            let scope = file.open_extension(node, owner);
            file.extend(scope, &parts_of_kind("inheritance_specifier"));
        }
        "class_declaration" | "protocol_declaration" => {
            file.declare_type(node, name, &parts_of_kind("inheritance_specifier"));
        }
        "function_declaration" | "protocol_function_declaration" | "init_declaration" => {
            let signature = Signature::counted(parts_of_kind("parameter").len());
            file.declare_function(node, name, Namespaces::METHOD, signature);
            if node.kind() == "init_declaration" {
                file.mark_constructor();
            }
        }
        "statements" | "lambda_literal" | "subscript_declaration" => {
            file.open(ScopeKind::Block, node);
        }
        "property_declaration" | "protocol_property_declaration" => {
            file.declare_variable(
                node,
                name.and_then(|pattern| pattern.field("bound_identifier")),
            );
        }
        "parameter" => {
            file.declare_variable(node, name.filter(|name| name.kind() == "simple_identifier"))
        }
        _ => {}
    }
}
