//! Scala: types, objects, functions and properties.

use tree_sitter::Node;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind, Signature, WordList,
};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "scala",
    extensions: &["scala", "sc", "sbt"],
    interpreters: &["scala"],
    syntax: Syntax::Scala,
    grammar: Some(|| tree_sitter_scala::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    naming: &NAMING,
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &[
        "class",
        "enum",
        "extension",
        "given",
        "object",
        "package",
        "trait",
    ],
    &["class", "def", "object"],
);

const QUERY: &str = r#"
(package_clause name: _ @name body: _) @definition.module
(class_definition name: _ @name) @definition.class
[(object_definition name: _ @name) (package_object name: _ @name)] @definition.object
(trait_definition name: _ @name) @definition.trait
(enum_definition name: _ @name) @definition.enum
(given_definition name: _ @name) @definition.given
(type_definition name: _ @name) @definition.type

[(function_definition name: _ @name) (function_declaration name: _ @name)] @definition.function
([(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name) (val_declaration name: _ @name)]
  @definition.variable (#top-level?))

[(block) (indented_block) (lambda_expression)] @local
"#;

static NAMING: Naming = Naming {
    family: "jvm",
    declare,
    type_keywords: WordList("class trait object enum"),
    has_overloads: true,
    is_implicit_member: |name| {
        matches!(
            name,
            "toString" | "equals" | "hashCode" | "apply" | "unapply"
        )
    },
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    match node.kind() {
        "class_definition" | "trait_definition" | "object_definition" | "enum_definition" => {
            file.declare_type(
                node,
                name,
                &types_among(node.parts_inside("extends_clause")),
            );
        }
        // `new Store { … }`
        "instance_expression" if node.part_of_kind("template_body").is_some() => {
            file.declare_type(node, None, &types_among(node.parts()));
        }
        "given_definition" => {
            file.declare_type(node, name, &types_among(node.fields("return_type")));
        }
        // A method is called without brackets too, and a `val` can implement it.
        "function_definition" | "function_declaration" => {
            let signature = Signature::counted(node.parts_inside("parameters").len());
            file.declare_function(node, name, Namespaces::ALL, signature);
        }
        "block" | "indented_block" | "lambda_expression" => {
            file.open(ScopeKind::Block, node);
        }
        "val_definition" | "var_definition" | "val_declaration" | "var_declaration"
        | "parameter" | "class_parameter" => {
            file.declare_variable(
                node,
                name.or(node.field("pattern"))
                    .filter(|name| name.kind() == "identifier"),
            );
        }
        _ => {}
    }
}

/// The types of `A(1) with B`.
fn types_among(parts: Vec<Node>) -> Vec<Node> {
    let mut types = Vec::new();
    for part in parts {
        match part.kind() {
            "compound_type" => types.extend(part.parts()),
            _ => types.push(part),
        }
    }
    types.retain(|each| each.kind().contains("type"));
    types
}
