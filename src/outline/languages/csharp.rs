//! C#: namespaces, types and their members.

use tree_sitter::Node;

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Extensions, InString, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind, Signature,
    Spelling, UseKind, WordList,
};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "csharp",
    extensions: &["cs", "csx"],
    syntax: Syntax::CSharp,
    grammar: Some(|| tree_sitter_c_sharp::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    conditions: Conditions::PREPROCESSOR,
    naming: &NAMING,
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &[
        "class",
        "extension",
        "interface",
        "namespace",
        "record",
        "struct",
        "union",
    ],
    &[],
);

const QUERY: &str = r#"
(namespace_declaration name: _ @name) @definition.namespace
(file_scoped_namespace_declaration name: _ @name) @definition.namespace
(class_declaration name: _ @name) @definition.class
(struct_declaration name: _ @name) @definition.struct
(union_declaration name: _ @name) @definition.union
(interface_declaration name: _ @name) @definition.interface
(enum_declaration name: _ @name) @definition.enum
(record_declaration name: _ @name) @definition.record
(delegate_declaration name: _ @name) @definition.type

(method_declaration name: _ @name) @definition.method
(constructor_declaration name: _ @name parameters: _ @head) @definition.constructor
(destructor_declaration "~" @name name: _ @name) @definition.method
(operator_declaration "operator" @name operator: _ @name) @definition.method
(conversion_operator_declaration "operator" @name type: _ @name) @definition.method
((local_function_statement name: _ @name) @definition.function (#child-of? "global_statement"))

(property_declaration name: _ @name @head) @definition.property
(indexer_declaration "this" @name parameters: _ @head) @definition.property
(event_declaration name: _ @name @head) @definition.event
(event_field_declaration (variable_declaration (variable_declarator name: _ @name))) @definition.event
((field_declaration (modifier) @word (variable_declaration (variable_declarator name: _ @name))) @definition.constant
  (#any-of? @word "const"))

(block) @opaque
"#;

static NAMING: Naming = Naming {
    family: "csharp",
    declare,
    type_keywords: WordList("class interface struct record"),
    word_in_string: |file, offset| {
        InString::any_name_if_given_to(
            WordList("GetMethod GetProperty GetField"),
            file.text,
            offset,
        )
    },
    other_spellings: |_, binding| match binding.name.strip_suffix("Attribute") {
        Some(short) if !short.is_empty() => vec![Spelling::Word(short.to_owned())],
        _ => Vec::new(),
    },
    has_overloads: true,
    // A `partial` class is declared in several files.
    extensions: Extensions::Anywhere,
    is_implicit_member: |name| {
        matches!(
            name,
            "ToString" | "Equals" | "GetHashCode" | "Dispose" | "GetEnumerator"
        )
    },
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    let signature = || {
        Signature::counted(
            node.field("parameters")
                .map_or(0, |list| list.parts().len()),
        )
    };
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "struct_declaration"
        | "record_declaration" => {
            let mut bases = node.parts_inside("base_list");
            bases.retain(|base| base.kind() != "argument_list");
            file.declare_type(node, name, &bases);
        }
        "method_declaration" | "local_function_statement" => {
            file.declare_function(node, name, Namespaces::METHOD, signature());
        }
        "constructor_declaration" => {
            file.declare_function(node, name, Namespaces::NONE, signature());
            file.mark_constructor();
        }
        "object_creation_expression" => {
            if let Some(class) = node
                .field("type")
                .filter(|class| class.kind() == "identifier")
            {
                file.refer(class, file.type_name(class), UseKind::Call);
            }
        }
        "block"
        | "lambda_expression"
        | "delegate_declaration"
        | "indexer_declaration"
        | "operator_declaration" => {
            file.open(ScopeKind::Block, node);
        }
        "property_declaration" | "event_declaration" | "variable_declarator" | "parameter" => {
            file.declare_variable(node, name)
        }
        _ => {}
    }
}
