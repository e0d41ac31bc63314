//! C#: namespaces, types and their members.

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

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
